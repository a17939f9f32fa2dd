// Chooses among the tensor-core kernels, by a model of their time.
//
// Times are in microseconds on an H200, which is an H100 with faster memory. They are fitted to what `bench/gpu/run.sh
// tuning` prints.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "hopper/plan.cuh"
#include "tensor/dots.cuh"
#include "tensor/fused.cuh"
#include "tensor/shallow.cuh"
#include "tensor/streamed.cuh"
#include "tensor/tiny.cuh"

namespace anywarp::kernels::detail {

using NarrowFusedShape = FusedShape<32, 4>;
using TinyExactShape = ExactShape<16, 16, 64, 16, 16, 4, 4, 4>;

struct TileCosts {
  double stage, tile;
};

// Where several things can bound a time, it is a little more than the greatest.
inline double bound_by(double first, double second, double third) {
  const auto fourth_power = [](double time) { return time * time * time * time; };
  return std::sqrt(std::sqrt(fourth_power(first) + fourth_power(second) + fourth_power(third)));
}

template <class KernelShape>
struct TileKernel {
  using Shape = KernelShape;
  using Plan = TilePlan<Shape>;

  TileCosts busy;         // What a block takes of a multiprocessor's time.
  TileCosts alone;        // How long it lasts, even if it has the multiprocessor to itself.
  double unpacked_store;  // What a tile takes more if the rows of c cannot be stored 16 bytes at a time.
  double unpacked_load;   // The share that it takes more for each operand that cannot be read so.
  double meeting;         // What it takes for slices to meet in the workspace.

  double time(const Plan& plan, BatchSize size, Index multiprocessors) const {
    const double blocks = plan.grid().tiles() * plan.slices();
    const double turns = std::ceil(blocks / multiprocessors), waves = std::ceil(turns / Shape::resident_blocks);
    const double stages = ceil_div(ceil_div(size.depth, Shape::depth), plan.slices());
    const double work = Shape::work(ceil_div(size.depth, plan.slices()), plan.grid().tile_columns) *
                        (Shape::compensates(size, plan.slices()) ? 1.2 : 1);
    const double unpacked = 1 + unpacked_load * ((size.depth % 4 != 0) + (size.rows % 4 != 0 || size.columns % 4 != 0));
    const double bytes = 4.0 * size.count * (double(size.rows + size.columns) * size.depth + size.rows * size.columns);
    const double sums = blocks * Shape::rows * Shape::columns;
    const double slicing = plan.clustered() ? 0.7 + 3e-6 * sums : meeting + 1.7e-6 * sums;
    return 3.1 + (plan.slices() > 1 ? slicing : 0) +
           bound_by(unpacked * turns * (work * busy.stage + busy.tile + (size.columns % 4 != 0) * unpacked_store),
                    unpacked * waves * (stages * alone.stage + alone.tile), bytes / 3.7e6);
  }
};

template <class Visit>
void for_each_tile_kernel(Visit visit) {
  visit(TileKernel<FusedShape<96, 3>>{{1.07, 1.47}, {0.46, 0.50}, 0.49, 0.02, 7.2});
  visit(TileKernel<FusedShape<80, 3>>{{0.78, 1.65}, {1.10, 0.29}, 0.54, 0.00, 6.9});
  visit(TileKernel<FusedShape<64, 3>>{{0.79, 0.61}, {0.64, 1.50}, 0.19, 0.16, 6.7});
  visit(TileKernel<FusedShape<48, 4>>{{0.70, 0.60}, {0.43, 1.51}, 0.25, 0.07, 6.9});
  visit(TileKernel<NarrowFusedShape>{{0.55, 0.57}, {0.43, 0.97}, 0.08, 0.10, 6.4});
  visit(TileKernel<StreamedShape<128, 3>>{{2.50, 0.80}, {0.16, 0.25}, 0.04, 0.01, 0});
  visit(TileKernel<StreamedShape<64, 4>>{{1.24, 0.60}, {0.13, 0.63}, 0.26, 0.00, 0});
  visit(TileKernel<StreamedShape<32, 4>>{{0.62, 0.27}, {0.47, 0.52}, 0.50, 0.02, 0});
  visit(TileKernel<ShallowShape<64, 64, 2, 3>>{{0.70, 0.23}, {0.98, 0.32}, 0.22, 0.02, 0});
  visit(TileKernel<ShallowShape<128, 32, 2, 3>>{{0.77, 0.22}, {1.16, 0.46}, 0.03, 0.15, 0});
  visit(TileKernel<ShallowShape<32, 32, 2, 8>>{{0.20, 0.09}, {1.07, 0.12}, 0.00, 0.19, 0});
  visit(TileKernel<ExactShape<64, 64, 32, 32, 32, 1, 3, 3>>{{0.69, 0.57}, {1.10, 1.22}, 0.07, 0.01, 2.8});
  visit(TileKernel<ExactShape<128, 32, 32, 32, 32, 1, 3, 3>>{{0.81, 0.56}, {1.12, 1.06}, 0.02, 0.08, 2.8});
  visit(TileKernel<ExactShape<32, 32, 64, 16, 32, 4, 3, 3>>{{0.51, 0.52}, {0.63, 0.75}, 0.08, 0.04, 2.8});
  visit(TileKernel<ExactShape<64, 16, 64, 32, 16, 4, 4, 2>>{{0.52, 0.16}, {0.61, 0.98}, 0.06, 0.04, 2.8});
  visit(TileKernel<ExactShape<32, 8, 128, 32, 8, 8, 4, 2>>{{0.43, 0.07}, {0.38, 1.37}, 0.10, 0.01, 3.1});
  visit(TileKernel<ExactShape<16, 8, 256, 16, 8, 8, 3, 2>>{{0.53, 0.02}, {0.31, 1.63}, 0.01, 0.02, 2.9});
  visit(TileKernel<TinyExactShape>{{0.18, 0.01}, {0.28, 0.71}, 0.02, 0.01, 2.9});
  visit(TileKernel<DotsShape<4>>{{0.74, 0.09}, {0.14, 0.33}, 0.04, 0.01, 2.9});
  visit(TileKernel<DotsShape<1>>{{0.36, 0.45}, {0.43, 0.04}, 0.10, 0.06, 3.3});
  visit(TileKernel<TinyShape>{{0.03, 0.03}, {0.09, 1.13}, 0.00, 0.00, 0});
}

// Calls `visit` with the number of each kernel that may take the batch, a plan for it, and that plan's time.
template <class Visit>
void for_each_tile_plan(BatchSize size, Visit visit) {
  const Index device = multiprocessors();
  int number = 0;
  for_each_tile_kernel([&](auto kernel) {
    using Shape = typename decltype(kernel)::Shape;
    number++;
    if (!Shape::suits(size)) return;
    // Where a side is less than a few tiles, one way may fill them far better.
    const bool either_way = Shape::rows > Shape::columns && Shape::columns > 32 &&
                            lesser(size.rows, size.columns) > Shape::rows / 2 && size.rows != size.columns;
    for (int other_way = 0; other_way <= int{either_way}; other_way++) {
      const Index tiles = TileGrid<Shape>(size, other_way).tiles(),
                  most = greater<Index>(size.depth / (2 * Shape::depth), 1);
      const Index room = Shape::sliceable ? greater<Index>(device * Shape::resident_blocks / tiles, 1) : 1;
      std::array<Index, 6> wishes = {
          1, Shape::most_clustered_slices, device / 2 / tiles, device / tiles, 2 * device / tiles, room};
      std::sort(wishes.begin(), wishes.end());
      Index tried = 0;
      for (const Index wish : wishes) {
        if (wish <= tried) continue;
        const TilePlan<Shape> plan(size, lesser(lesser(wish, room), most), other_way);
        if (plan.slices() > tried) visit(number, plan, kernel.time(plan, size, device));
        tried = plan.slices();
      }
    }
  });
}

inline bool may_presplit(BatchSize size) { return may_split(size) && size.depth <= hopper::Panels::max_depth; }

// `use` is also told the time of a slab.
template <class Use>
void with_summation(BatchSize size, Use use) {
  const Index area = size.rows * size.columns;
  if (area >= 3800 * 3800 && size.depth >= 2048) return use(hopper::QuickSummation{}, 1.01);
  if (!needs_compensation(area, size.depth)) return use(hopper::ShortSummation{}, 1.08);
  use(hopper::CarefulSummation{}, 1.36);
}

inline double presplit_time(BatchSize size) {
  const Index tiles =
      ceil_div(size.rows, hopper::cluster_rows) * hopper::cluster_size * ceil_div(size.columns, hopper::Slab::lines);
  const double slabs = ceil_div(size.depth, hopper::Slab::depth);
  const double splitting = 2.9e-6 * double(size.rows + size.columns) * double(size.depth + 95);
  double tile = 0;
  with_summation(size, [&](auto, double slab) { tile = 3 + slabs * slab; });
  return size.count * (8.2 + splitting + ceil_div(tiles, multiprocessors()) * tile);
}

template <class Use>
void with_presplit_plan(BatchSize size, Use use) {
  with_summation(size, [&](auto sum, double) { use(hopper::PresplitPlan<decltype(sum)>{hopper::Panels(size)}); });
}

struct TensorChoice {
  static constexpr int presplit = 0;

  int kernel;
  Index slices;
  bool other_way;
  double time;
};

inline TensorChoice choose_tensor_plan(BatchSize size) {
  TensorChoice best{TensorChoice::presplit, 1, false, may_presplit(size) ? presplit_time(size) : INFINITY};
  for_each_tile_plan(size, [&](int kernel, const auto& plan, double time) {
    if (time < best.time) best = {kernel, plan.slices(), plan.other_way(), time};
  });
  return best;
}

// Calls `use` with the plan that the model finds fastest.
template <class Use>
void with_tensor_plan(BatchSize size, Use use) {
  // The model takes as long as a small product does.
  thread_local std::tuple<Index, Index, Index, Index, int> last_asked;
  thread_local TensorChoice choice;
  const std::tuple asked{size.rows, size.columns, size.depth, size.count, current_device()};
  if (asked != last_asked) choice = choose_tensor_plan(size);
  last_asked = asked;
  if (choice.kernel == TensorChoice::presplit) return with_presplit_plan(size, use);
  int number = 0;
  for_each_tile_kernel([&](auto kernel) {
    if (++number == choice.kernel) use(typename decltype(kernel)::Plan(size, choice.slices, choice.other_way));
  });
}

}  // namespace anywarp::kernels::detail
