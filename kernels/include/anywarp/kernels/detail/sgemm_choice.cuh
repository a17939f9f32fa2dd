// Chooses among the tensor-core kernels, by a model of their time.
//
// Times are in microseconds on an H100. They are fitted to what `bench/gpu/run.sh
// tuning` prints, so that the choice loses least.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <tuple>

#include "hopper/plan.cuh"
#include "tensor/dots.cuh"
#include "tensor/fused.cuh"
#include "tensor/shallow.cuh"
#include "tensor/streamed.cuh"
#include "tensor/tiny.cuh"

namespace anywarp::kernels::detail {

using NarrowFusedShape = FusedShape<32, 4>;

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
  double across_depth;    // The same for each operand whose lines do not run along the depth in memory.
  double meeting;         // What it takes for slices to meet in the workspace.
  double bandwidth;       // In TB/s.

  double time(const Plan& plan, BatchSize size, Index multiprocessors) const {
    const double blocks = plan.grid().tiles() * plan.slices();
    if (plan.clustered() && plan.slices() > 2) multiprocessors -= multiprocessors / 11;  // Those fill no cluster.
    const double turns = std::ceil(blocks / multiprocessors),
                 whole_waves = std::ceil(turns / Shape::resident_blocks) - 1;
    const double stages = ceil_div(ceil_div(size.depth, Shape::depth), plan.slices());
    const double work = Shape::work(ceil_div(size.depth, plan.slices()), plan.grid().tile_columns);
    const auto awkwardness = [&](Index lines, bool along_depth) {
      return unpacked_load * ((along_depth ? size.depth : lines) % 4 != 0) + across_depth * !along_depth;
    };
    const double reading =
        1 + awkwardness(size.rows, size.a_along_depth) + awkwardness(size.columns, size.b_along_depth);
    const double bytes = 4.0 * size.count * (double(size.rows + size.columns) * size.depth + size.rows * size.columns);
    constexpr double cached_bytes = 25e6;
    const double memory = 1e-6 * bytes / bandwidth / (bytes < cached_bytes ? 2.52 : 1);
    const double sums = blocks * Shape::rows * Shape::columns;
    const double slicing = plan.clustered() ? 1.5 + 3.1e-6 * sums : meeting + 3.9e-6 * sums;
    const auto wave = [&](double its_turns, double its_blocks) {
      return bound_by(reading * its_turns * (work * busy.stage + busy.tile + (size.columns % 4 != 0) * unpacked_store),
                      reading * (stages * alone.stage + alone.tile), memory * its_blocks / blocks);
    };
    // A last wave that leaves memory idle cannot make up for those that it bounds.
    const double places = multiprocessors * Shape::resident_blocks;
    return 1.7 + (plan.slices() > 1 ? slicing : 0) + whole_waves * wave(Shape::resident_blocks, places) +
           wave(turns - whole_waves * Shape::resident_blocks, blocks - whole_waves * places);
  }
};

template <class Visit>
void for_each_tile_kernel(Visit visit) {
  visit(TileKernel<FusedShape<128, 3>>{{0.32, 0.50}, {0.99, 1.43}, 1.46, 0.14, 0.01, 2.6, 3.33});
  visit(TileKernel<FusedShape<96, 3>>{{0.85, 1.41}, {0.28, 0.39}, 0.52, 0.04, 0.02, 2.0, 3.39});
  visit(TileKernel<FusedShape<80, 3>>{{0.67, 1.32}, {0.65, 0.28}, 0.63, 0.04, 0.03, 3.1, 3.01});
  visit(TileKernel<FusedShape<64, 4>>{{0.70, 0.91}, {0.01, 1.65}, 0.55, 0.05, 0.02, 3.5, 3.01});
  visit(TileKernel<FusedShape<48, 4>>{{0.63, 0.89}, {0.01, 1.41}, 0.53, 0.05, 0.03, 3.8, 2.91});
  visit(TileKernel<NarrowFusedShape>{{0.53, 1.18}, {0.04, 0.24}, 0.68, 0.03, 0.04, 3.4, 2.92});
  visit(TileKernel<StreamedShape<128, 3>>{{2.61, 0.62}, {1.06, 1.23}, 0.01, 0.04, 0.02, 0.0, 4.18});
  visit(TileKernel<StreamedShape<64, 4>>{{1.09, 0.77}, {0.43, 0.34}, 0.21, 0.03, 0.01, 0.0, 4.10});
  visit(TileKernel<StreamedShape<32, 4>>{{0.41, 0.76}, {0.65, 0.13}, 0.42, 0.03, 0.00, 0.0, 3.40});
  visit(TileKernel<ShallowShape<64, 64, 2, 3>>{{0.56, 0.34}, {1.17, 0.01}, 0.22, 0.07, 0.02, 0.0, 2.89});
  visit(TileKernel<ShallowShape<128, 32, 2, 3>>{{0.77, 0.23}, {1.59, 0.25}, 0.16, 0.22, 0.00, 0.0, 3.98});
  visit(TileKernel<ShallowShape<32, 32, 2, 8>>{{0.20, 0.10}, {1.23, 0.14}, 0.00, 0.24, 0.01, 0.0, 3.05});
  visit(TileKernel<ExactShape<128, 32, 32, 32, 32, 1, 3, 3>>{{0.68, 0.61}, {1.12, 1.26}, 0.01, 0.18, 0.00, 1.4, 2.82});
  visit(TileKernel<SmallExactShape>{{0.45, 0.70}, {0.78, 1.31}, 0.01, 0.10, 0.00, 3.1, 4.14});
  visit(TileKernel<ExactShape<64, 16, 64, 32, 16, 4, 4, 2>>{{0.38, 0.41}, {0.70, 1.63}, 0.01, 0.09, 0.00, 3.8, 2.83});
  visit(TileKernel<ExactShape<32, 8, 128, 32, 8, 8, 4, 2>>{{0.47, 0.13}, {0.64, 1.16}, 0.00, 0.02, 0.00, 3.2, 3.42});
  visit(TileKernel<ExactShape<16, 8, 256, 16, 8, 8, 3, 2>>{{0.45, 0.22}, {0.73, 1.11}, 0.01, 0.09, 0.06, 3.5, 2.65});
  visit(TileKernel<TinyExactShape>{{0.17, 0.30}, {0.38, 0.57}, 0.01, 0.09, 0.06, 3.1, 3.13});
  visit(TileKernel<DotsShape<4, 4, 4, 256, 2>>{{0.22, 1.05}, {0.73, 0.01}, 0.01, 0.01, 0.01, 3.2, 2.75});
  visit(TileKernel<DotsShape<4, 2, 4, 128, 6>>{{0.33, 0.02}, {0.35, 1.10}, 0.01, 0.00, 0.04, 4.2, 3.26});
  visit(TileKernel<DotsShape<4, 1, 8, 128, 6>>{{0.54, 0.02}, {0.83, 0.60}, 0.02, 0.06, 0.10, 1.3, 4.55});
  visit(TileKernel<DotsShape<4, 1, 8, 256, 3>>{{0.30, 0.68}, {0.81, 0.02}, 0.92, 0.04, 0.11, 2.7, 2.81});
  visit(TileKernel<DotsShape<1, 1, 16, 256, 2>>{{0.34, 0.28}, {0.52, 0.03}, 0.08, 0.26, 0.05, 5.8, 11.65});
  visit(TileKernel<DotsShape<32, 1, 16, 256, 4>>{{0.37, 1.13}, {1.56, 0.01}, 0.01, 0.02, 0.02, 4.5, 4.94});
  visit(TileKernel<TinyShape>{{0.03, 0.03}, {0.05, 0.67}, 0.00, 0.01, 0.01, 0.0, 3.74});
}

// Small clusters, and counts that fill the device; in rising order.
template <class Shape>
std::array<Index, 9> slices_to_try(Index tiles, Index depth, Index device) {
  // Slices that meet in a grid run all at once. Those of a second kernel may take two waves of workspace.
  const Index places = device * Shape::resident_blocks, waves = Shape::settled_afterwards ? 2 : 1;
  const Index room = Shape::sliceable ? waves * places / tiles : 1;
  const Index cluster = tiles < 2 * places ? Shape::most_clustered_slices : 1;
  const Index most = lesser(greater(room, cluster), depth / (2 * Shape::depth));
  std::array<Index, 9> counts = {
      1, 2, 3, 4, Shape::most_clustered_slices, device / 2 / tiles, device / tiles, 2 * device / tiles, room};
  for (Index& count : counts) count = greater<Index>(lesser(count, most), 1);
  std::sort(counts.begin(), counts.end());
  return counts;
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
      const Index tiles = TileGrid<Shape>(size, other_way).tiles();
      Index tried = 0;
      for (const Index slices : slices_to_try<Shape>(tiles, size.depth, device)) {
        if (slices <= tried) continue;
        const TilePlan<Shape> plan(size, slices, other_way);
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
  if (area >= 3800 * 3800 && size.depth >= 2048) return use(hopper::QuickSummation{}, 1.02);
  if (!needs_compensation(area, size.depth)) return use(hopper::ShortSummation{}, 0.99);
  use(hopper::CarefulSummation{}, 1.40);
}

inline double presplit_time(BatchSize size) {
  const Index tiles =
      ceil_div(size.rows, hopper::cluster_rows) * hopper::cluster_size * ceil_div(size.columns, hopper::Slab::lines);
  const double slabs = ceil_div(size.depth, hopper::Slab::depth);
  const double splitting = 3.1e-6 * double(size.rows + size.columns) * double(size.depth + 65);
  double tile = 0;
  with_summation(size, [&](auto, double slab) { tile = 3.3 + 0.8 * (size.columns % 4 != 0) + slabs * slab; });
  return size.count * (7.2 + splitting + ceil_div(tiles, multiprocessors()) * tile);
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

// The model takes as long as a small product does, so its answers are kept.
inline TensorChoice remembered_choice(BatchSize size) {
  constexpr std::size_t most_kept = 1024;
  thread_local std::map<std::tuple<Index, Index, Index, Index, bool, bool, int>, TensorChoice> answers;
  const std::tuple asked{size.rows,          size.columns,       size.depth,      size.count,
                         size.a_along_depth, size.b_along_depth, current_device()};
  if (const auto found = answers.find(asked); found != answers.end()) return found->second;
  if (answers.size() == most_kept) answers.clear();
  return answers[asked] = choose_tensor_plan(size);
}

// Calls `use` with the plan that the model finds fastest.
template <class Use>
void with_tensor_plan(BatchSize size, Use use) {
  const TensorChoice choice = remembered_choice(size);
  if (choice.kernel == TensorChoice::presplit) return with_presplit_plan(size, use);
  int number = 0;
  for_each_tile_kernel([&](auto kernel) {
    if (++number == choice.kernel) use(typename decltype(kernel)::Plan(size, choice.slices, choice.other_way));
  });
}

}  // namespace anywarp::kernels::detail
