// Matrix multiply by one or a few vectors, which would fill a corner of a tensor core. A thread takes every so-many
// terms of a few dot products, in float64, and reads them straight into its registers.
//
// A warp's lanes stand side by side in memory: along the depth, or `abreast` over the lines of a.
#pragma once

#include "instructions.cuh"
#include "tile_plan.cuh"

namespace anywarp::kernels::detail {

template <class Shape, int Count, int Lines>
__device__ __forceinline__ void read_terms(Matrix<const float> operand, int first_line, int spacing, int first,
                                           float (&terms)[Count][Lines]) {
  const Index between_terms = Shape::ways * operand.column_stride;
#pragma unroll
  for (int i = 0; i < Lines; i++) {
    const int line = first_line + i * spacing;
    const float* source = &operand(line, first);
    const int left = line < int(operand.rows) ? int(operand.columns) - first : 0;
#pragma unroll
    for (int n = 0; n < Count; n++, source += between_terms) terms[n][i] = n * Shape::ways < left ? *source : 0;
  }
}

template <class Shape>
__global__ void __launch_bounds__(Shape::threads, Shape::resident_blocks) dots_kernel(TiledBatch<Shape> work) {
  if constexpr (has_tensor_cores) {
    constexpr int abreast = Shape::abreast, rows = Shape::rows / abreast, columns = Shape::columns;
    constexpr int together = Shape::depth / Shape::ways;
    auto& storage = shared_storage<typename Shape::Storage>().sums;
    const Product tile = work.tile(), slice = work.slice_of(tile);
    const int first_row = threadIdx.x % abreast;
    admit_next_kernel();
    await_earlier_kernel();
    double sums[rows][columns] = {};
    for (int first = threadIdx.x / abreast; first < int(slice.depth()); first += Shape::depth) {
      float a[together][rows], b[together][columns];
      read_terms<Shape>(slice.a, first_row, abreast, first, a);
      read_terms<Shape>(slice.b, 0, 1, first, b);
#pragma unroll
      for (int n = 0; n < together; n++) {
#pragma unroll
        for (int i = 0; i < rows * columns; i++) {
          sums[i / columns][i % columns] += double{a[n][i / columns]} * b[n][i % columns];
        }
      }
    }
#pragma unroll
    for (int i = 0; i < 4 * Shape::stored_rows / abreast; i++) {  // The sums are stored in packs of four.
      double sum = i / 4 < rows && i % 4 < columns ? sums[i / 4 % rows][i % 4 % columns] : 0;
      if (abreast == 1 && i / 4 < rows && i % 4 < columns) sum = warp_sum(sum);
      if (lane_index() < abreast) storage.at(tile, threadIdx.x / warp_size, first_row + i / 4 * abreast, i % 4) = sum;
    }
    __syncthreads();
    finish_tile(work, tile, storage);
  }
}

// A thread has Together terms of each of its lines in flight.
template <int Rows, int Columns, int Together, int Threads, int Resident>
struct DotsShape : SliceableShape {
  static constexpr int rows = Rows, columns = Columns, threads = Threads, launched_threads = threads, stages = 1;
  static constexpr int resident_blocks = Resident, stored_rows = greater(Rows, 4);
  static constexpr int abreast = Rows < warp_size ? 1 : warp_size, ways = Threads / abreast, depth = Together * ways;

  union Storage {
    SumTile<double, stored_rows, 4, threads / warp_size, threads> sums;
    Subtotals<threads> subtotals;
  };

  static bool suits(BatchSize size) {
    if (greater(size.rows, size.columns) <= 2 * Columns) return abreast == 1;
    const bool along_depth = size.rows < size.columns ? size.b_along_depth : size.a_along_depth;
    return Rows > 1 && lesser(size.rows, size.columns) <= Columns && along_depth == (abreast == 1);
  }
  static double work(Index tile_depth, int /*tile_columns*/) {
    return double(ceil_div(tile_depth, depth));
  }  // In stages.
  static auto kernel() { return dots_kernel<DotsShape>; }
};

}  // namespace anywarp::kernels::detail
