// Chooses among the tensor-core kernels, by a model of their time.
//
// Times are in microseconds on an H100, fitted to what `bench/gpu/run.sh tuning` prints.
#pragma once

#include <cmath>
#include <tuple>

#include "hopper/plan.cuh"
#include "tensor/dots.cuh"
#include "tensor/fused.cuh"
#include "tensor/shallow.cuh"

namespace anywarp::kernels::detail {

using NarrowFusedShape = FusedShape<64, 6>;
using TinyExactShape = ExactShape<16, 16, 64, 16, 16, 4, 4, 4>;

struct TileCosts {
  double stage, tile;
};

// Where several things can bound a time, it is a little more than the greatest.
inline double bound_by(double first, double second, double third) {
  const auto fourth_power = [](double time) { return time * time * time * time; };
  return std::sqrt(std::sqrt(fourth_power(first) + fourth_power(second) + fourth_power(third)));
}

template <template <class> class KernelPlan, class KernelShape>
struct TileKernel {
  using Shape = KernelShape;
  using Plan = KernelPlan<Shape>;

  TileCosts busy;         // What a block takes of a multiprocessor's time.
  TileCosts alone;        // How long it lasts, even if it has the multiprocessor to itself.
  double unpacked_store;  // What a tile takes more if the rows of c cannot be stored 16 bytes at a time.

  double time(const Plan& plan, BatchSize size, Index multiprocessors) const {
    const double blocks = plan.grid().tiles() * plan.slices();
    const double turns = std::ceil(blocks / multiprocessors), waves = std::ceil(turns / Shape::resident_blocks);
    const double stages = ceil_div(ceil_div(size.depth, Shape::depth), plan.slices());
    const double work = Shape::work(ceil_div(size.depth, plan.slices()), plan.grid().tile_columns);
    const double unpacked = 1 + 0.08 * ((size.depth % 4 != 0) + (size.rows % 4 != 0 || size.columns % 4 != 0));
    const double bytes = 4.0 * size.count * (double(size.rows + size.columns) * size.depth + size.rows * size.columns);
    const double slicing = plan.slices() == 1 ? 0 : 4.1 + 2.9e-6 * blocks * Shape::rows * Shape::columns;
    return 2.3 + slicing +
           bound_by(unpacked * turns * (work * busy.stage + busy.tile + (size.columns % 4 != 0) * unpacked_store),
                    unpacked * waves * (stages * alone.stage + alone.tile), bytes / 2.9e6);
  }
};

template <class Visit>
void for_each_tile_kernel(Visit visit) {
  visit(TileKernel<SlicedPlan, FusedShape<128, 4>>{{1.19, 5.73}, {1.06, 1.55}, 0.10});
  visit(TileKernel<SlicedPlan, NarrowFusedShape>{{0.82, 4.15}, {0.64, 3.34}, 0.21});
  visit(TileKernel<SlicedPlan, ExactShape<64, 64, 32, 32, 32, 1, 3, 3>>{{0.60, 0.70}, {1.06, 0.29}, 0.06});
  visit(TileKernel<SlicedPlan, ExactShape<128, 32, 32, 32, 32, 1, 3, 3>>{{0.72, 0.65}, {0.97, 0.35}, 0.15});
  visit(TileKernel<SlicedPlan, ExactShape<32, 32, 64, 16, 32, 4, 3, 3>>{{0.47, 0.77}, {0.54, 1.00}, 0.01});
  visit(TileKernel<SlicedPlan, ExactShape<64, 16, 64, 32, 16, 4, 4, 2>>{{0.49, 0.79}, {0.57, 0.96}, 0.01});
  visit(TileKernel<SlicedPlan, ExactShape<32, 8, 128, 32, 8, 8, 4, 2>>{{0.45, 0.28}, {0.37, 1.12}, 0.02});
  visit(TileKernel<SlicedPlan, ExactShape<16, 8, 256, 16, 8, 8, 3, 2>>{{0.5, 0.28}, {0.45, 1.12}, 0.02});
  visit(TileKernel<SlicedPlan, TinyExactShape>{{0.18, 0.29}, {0.28, 0.75}, 0.01});
  visit(TileKernel<SlicedPlan, DotsShape<4>>{{0.64, 0.40}, {0.6, 0.70}, 0.07});
  visit(TileKernel<SlicedPlan, DotsShape<1>>{{0.3, 0.56}, {0.42, 0.12}, 0.10});
  visit(TileKernel<ShallowPlan, ShallowShape<64, 64, 2, 3>>{{0.66, 0.24}, {1.08, 0.31}, 0.4});
  visit(TileKernel<ShallowPlan, ShallowShape<128, 32, 3, 2>>{{0.73, 0.41}, {1.19, 0.14}, 0.13});
  visit(TileKernel<ShallowPlan, ShallowShape<128, 32, 2, 3>>{{0.78, 0.20}, {1.15, 0.51}, 0.41});
  visit(TileKernel<ShallowPlan, ShallowShape<32, 32, 2, 8>>{{0.23, 0.11}, {1.24, 0.03}, 0.06});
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
    const Index tiles = TileGrid<Shape>(size).tiles(), most = greater<Index>(size.depth / (2 * Shape::depth), 1);
    Index tried = 0;
    for (const Index blocks : {tiles, device / 2, device, 2 * device, device * Shape::resident_blocks}) {
      const Index slices = lesser(lesser(blocks, greater(tiles, device * Shape::resident_blocks)) / tiles, most);
      if (slices <= tried) continue;
      const typename decltype(kernel)::Plan plan(size, slices);
      if (plan.slices() > tried) visit(number, plan, kernel.time(plan, size, device));
      tried = plan.slices();
    }
  });
}

inline bool may_presplit(BatchSize size) { return may_split(size) && size.depth <= hopper::Panels::max_depth; }

// An FP32 kernel slices K when c is small, and is then more accurate; to keep ahead of it, small and deep products take
// the careful summation. `use` is also told the time of a slab.
template <class Use>
void with_summation(BatchSize size, Use use) {
  const Index area = size.rows * size.columns;
  if (area >= 3800 * 3800 && size.depth >= 2048) return use(hopper::QuickSummation{}, 1.02);
  if (size.depth <= (area >= 2800 * 2800 ? 4096 : 512)) return use(hopper::ShortSummation{}, 1.05);
  use(hopper::CarefulSummation{}, 1.37);
}

inline double presplit_time(BatchSize size) {
  const Index tiles =
      ceil_div(size.rows, hopper::cluster_rows) * hopper::cluster_size * ceil_div(size.columns, hopper::Slab::lines);
  const double slabs = ceil_div(size.depth, hopper::Slab::depth);
  const double splitting = 4e-6 * double(size.rows + size.columns) * double(size.depth + 60);
  double tile = 0;
  with_summation(size, [&](auto, double slab) { tile = 3 + slabs * slab; });
  return size.count * (7 + splitting + ceil_div(tiles, multiprocessors()) * tile);
}

template <class Use>
void with_presplit_plan(BatchSize size, Use use) {
  with_summation(size, [&](auto sum, double) { use(hopper::PresplitPlan<decltype(sum)>{hopper::Panels(size)}); });
}

struct TensorChoice {
  static constexpr int presplit = 0;

  int kernel;
  Index slices;
  double time;
};

inline TensorChoice choose_tensor_plan(BatchSize size) {
  TensorChoice best{TensorChoice::presplit, 1, may_presplit(size) ? presplit_time(size) : INFINITY};
  for_each_tile_plan(size, [&](int kernel, const auto& plan, double time) {
    if (time < best.time) best = {kernel, plan.slices(), time};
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
    if (++number == choice.kernel) use(typename decltype(kernel)::Plan(size, choice.slices));
  });
}

}  // namespace anywarp::kernels::detail
