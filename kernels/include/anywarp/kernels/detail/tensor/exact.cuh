// Matrix multiply on the float64 tensor cores, which on an H100 are faster than its FP32 units.
//
// A product of two floats is exact in float64 and the sums round 2^29 times less, so the result is in effect rounded
// once, whatever the data. This takes the products that are too small or too thin to gain from splitting, and whatever
// the split kernels are not trusted with.
#pragma once

#include "instructions.cuh"
#include "stages.cuh"
#include "tile_plan.cuh"

namespace anywarp::kernels::detail {

template <class Shape>
__global__ void __launch_bounds__(Shape::threads, Shape::resident_blocks) exact_kernel(TiledBatch<Shape> work);

// A block's tile is Rows x Columns and a stage is Depth deep. A warp takes WarpRows x WarpColumns of the tile, and in a
// small tile one of several Layers of the depth.
template <int Rows, int Columns, int Depth, int WarpRows, int WarpColumns, int Layers, int StageCount, int Resident>
struct ExactShape : SliceableShape {
  static constexpr int rows = Rows, columns = Columns, depth = Depth, stages = StageCount, resident_blocks = Resident;
  static constexpr int warp_rows = WarpRows, warp_columns = WarpColumns, layers = Layers;
  static constexpr int warps_down = Rows / WarpRows, warps_across = Columns / WarpColumns;
  static constexpr int threads = warps_down * warps_across * Layers * warp_size, launched_threads = threads;

  union Storage {
    Stage<ExactShape> stages[StageCount];
    SumTile<double, Rows, Columns, Layers, threads> sums;
  };

  static bool suits(BatchSize /*size*/) { return true; }
  // In stages of the whole width.
  static double work(Index tile_depth, int tile_columns) {
    const int multiplied = Columns == 32 && tile_columns <= 24 ? 24 : Columns;
    return double(round_up(tile_depth, 8) * multiplied) / (Depth * Columns);
  }
  static auto kernel() { return exact_kernel<ExactShape>; }
};

// One warp's sums for one tile.
template <class Shape>
class ExactSums {
 public:
  static constexpr int step = 8, down = Shape::warp_rows / 16, across = Shape::warp_columns / 8;

  __device__ __forceinline__ explicit ExactSums(const Product& tile)
      : a_along_depth_(runs_along_depth(tile.a)), b_along_depth_(runs_along_depth(tile.b)) {
    const int warp = warp_index();
    row_ = warp % Shape::warps_down * Shape::warp_rows;
    column_ = warp / Shape::warps_down % Shape::warps_across * Shape::warp_columns;
    layer_ = warp / (Shape::warps_down * Shape::warps_across);
    columns_ = row_ < int(tile.c.rows) ? int(tile.c.columns) - column_ : 0;
  }

  __device__ __forceinline__ int row() const { return row_; }
  __device__ __forceinline__ int column() const { return column_; }
  __device__ __forceinline__ int layer() const { return layer_; }
  __device__ __forceinline__ bool idle() const { return columns_ <= 0; }
  __device__ __forceinline__ double at(int i, int j, int n) const { return sums_[i][j][n]; }

  // Visits the lane's sums, two neighbouring columns at a time.
  template <class Visit>
  __device__ __forceinline__ void for_each_pair(Visit visit) const {
    const int row = row_ + lane_index() / 4, column = column_ + lane_index() % 4 * 2;
#pragma unroll
    for (int i = 0; i < 2 * down; i++) {
#pragma unroll
      for (int j = 0; j < across; j++) {
        visit(row + 8 * i, column + 8 * j, sums_[i / 2][j][i % 2 * 2], sums_[i / 2][j][i % 2 * 2 + 1]);
      }
    }
  }

  // `left` is the depth from this stage on.
  template <class AnyStage>
  __device__ __forceinline__ void add(const AnyStage& stage, int left) {
    if (idle()) return;
    if constexpr (across == 4) {  // Tiles of 17 to 24 columns are common.
      if (columns_ <= 24) return add_steps<3>(stage, left);
    }
    if constexpr (across <= 4) {
      if (left >= Shape::depth) {
#pragma unroll
        for (int k = 0; k < Shape::depth; k += Shape::layers * step) add_step<across>(stage, k + layer_ * step);
        return;
      }
    }
    add_steps<across>(stage, left);
  }

 private:
  template <int Across, class AnyStage>
  __device__ __forceinline__ void add_steps(const AnyStage& stage, int left) {
#pragma unroll 1
    for (int k = layer_ * step; k < lesser(left, Shape::depth); k += Shape::layers * step) add_step<Across>(stage, k);
  }

  template <int Across, class AnyStage>
  __device__ __forceinline__ void add_step(const AnyStage& stage, int first) {
    const int line = lane_index() / 4, k = first + lane_index() % 4;
    double a[down][4];
#pragma unroll
    for (int n = 0; n < 4 * down; n++) {
      a[n / 4][n % 4] = stage.a.at(a_along_depth_, row_ + line + n / 4 * 16 + n % 2 * 8, k + n / 2 % 2 * 4);
    }
#pragma unroll
    for (int j = 0; j < Across; j++) {
      const double b[2] = {stage.b.at(b_along_depth_, column_ + line + 8 * j, k),
                           stage.b.at(b_along_depth_, column_ + line + 8 * j, k + 4)};
#pragma unroll
      for (int i = 0; i < down; i++) mma_fp64(sums_[i][j], a[i], b);
    }
  }

  bool a_along_depth_, b_along_depth_;
  int row_, column_, layer_, columns_;
  double sums_[down][across][4] = {};
};

template <class Shape>
__device__ __forceinline__ ExactSums<Shape> sum_exactly(const Product& tile, Stage<Shape>* places) {
  const int depth = int(tile.depth());
  StageRing<Shape> stages(tile, places);
  ExactSums<Shape> sums(tile);
#pragma unroll 1
  for (int stage = 1 - Shape::stages; stage * Shape::depth < depth; stage++) {
    if (stage >= 0) {
      await_copies<Shape::stages - 2>();
      __syncthreads();
    }
    stages.fetch_next();
    if (stage >= 0) sums.add(stages[stage], depth - stage * Shape::depth);
  }
  __syncthreads();
  return sums;
}

// Leaves the tile's sums in storage.sums.
template <class Shape>
__device__ __forceinline__ void multiply_exactly(const Product& tile, typename Shape::Storage& storage) {
  const ExactSums<Shape> sums = sum_exactly(tile, storage.stages);
  sums.for_each_pair([&](int row, int column, double first, double second) {
    storage.sums.at(tile, sums.layer(), row, column) = first;
    storage.sums.at(tile, sums.layer(), row, column + 1) = second;
  });
  __syncthreads();
}

template <class Shape>
__global__ void __launch_bounds__(Shape::threads, Shape::resident_blocks) exact_kernel(TiledBatch<Shape> work) {
  if constexpr (has_tensor_cores) {
    auto& storage = shared_storage<typename Shape::Storage>();
    const Product tile = work.tile(), slice = work.slice_of(tile);
    admit_next_kernel();
    await_earlier_kernel();
    multiply_exactly<Shape>(slice, storage);
    finish_tile(work, tile, storage.sums);
  }
}

}  // namespace anywarp::kernels::detail
