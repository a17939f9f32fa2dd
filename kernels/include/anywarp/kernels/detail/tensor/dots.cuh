// Matrix multiply for a few long dot products, which would fill a corner of a tensor core. A thread takes every so-many
// terms of each, in float64.
#pragma once

#include "instructions.cuh"
#include "tile_plan.cuh"

namespace anywarp::kernels::detail {

template <class Shape, int Count>
__device__ __forceinline__ void read_terms(Matrix<const float> operand, int first, float (&terms)[Count][Shape::rows]) {
  const Index between_terms = Shape::threads * operand.column_stride;
#pragma unroll
  for (int line = 0; line < Shape::rows; line++) {
    const float* source = &operand(line, first);
    const int left = line < int(operand.rows) ? int(operand.columns) - first : 0;
#pragma unroll
    for (int n = 0; n < Count; n++, source += between_terms) terms[n][line] = n * Shape::threads < left ? *source : 0;
  }
}

template <class Shape>
__global__ void __launch_bounds__(Shape::threads, Shape::resident_blocks) dots_kernel(TiledBatch<Shape> work) {
  if constexpr (has_tensor_cores) {
    constexpr int side = Shape::rows, together = Shape::depth / Shape::threads;
    auto& storage = shared_storage<typename Shape::Storage>().sums;
    const Product tile = work.tile(), slice = work.slice_of(tile);
    admit_next_kernel();
    await_earlier_kernel();
    double sums[side][side] = {};
    for (int first = threadIdx.x; first < int(slice.depth()); first += Shape::depth) {
      float a[together][side], b[together][side];
      read_terms<Shape>(slice.a, first, a);
      read_terms<Shape>(slice.b, first, b);
#pragma unroll
      for (int n = 0; n < together; n++) {
#pragma unroll
        for (int i = 0; i < side * side; i++) sums[i / side][i % side] += double{a[n][i / side]} * b[n][i % side];
      }
    }
#pragma unroll
    for (int i = 0; i < 16; i++) {  // The sums are stored in packs of four.
      const double sum = i / 4 < side && i % 4 < side ? warp_sum(sums[i / 4 % side][i % side]) : 0;
      if (lane_index() == 0) storage.at(tile, threadIdx.x / warp_size, i / 4, i % 4) = sum;
    }
    __syncthreads();
    finish_tile(work, tile, storage);
  }
}

template <int Side>
struct DotsShape : SliceableShape {
  static constexpr int rows = Side, columns = Side, threads = 256, launched_threads = threads, stages = 1,
                       resident_blocks = 2;
  static constexpr int depth = 16 / Side * threads;  // A thread has 32 values in flight.
  union Storage {
    SumTile<double, 4, 4, threads / warp_size, threads> sums;
    Subtotals<threads> subtotals;
  };

  static bool suits(BatchSize size) { return greater(size.rows, size.columns) <= 2 * Side; }
  static double work(Index tile_depth, int /*tile_columns*/) { return double(tile_depth) / depth; }  // In stages.
  static auto kernel() { return dots_kernel<DotsShape>; }
};

}  // namespace anywarp::kernels::detail
