// The exact kernel for products so small that shared memory would only delay them. A warp takes one instruction's worth
// of c, and reads the operands straight into its registers.
#pragma once

#include "tile_plan.cuh"

namespace anywarp::kernels::detail {

template <class Shape>
__global__ void __launch_bounds__(Shape::launched_threads) tiny_kernel(TiledBatch<Shape> work) {
  if constexpr (has_tensor_cores) {
    const TilePlace place = work.place_of(blockIdx.x * Shape::warps + warp_index());
    admit_next_kernel();
    if (place.product >= work.batch.count) return;
    const Product product = work.batch[place.product];
    const int line = lane_index() / 4, row = place.down * Shape::rows + line, left = place.across * Shape::columns;
    const int rows = int(product.c.rows), columns = int(product.c.columns), depth = int(product.depth());
    await_earlier_kernel();
    double sums[4] = {};
    for (int first = 0; first < depth; first += Shape::depth) {
      float upper[4], lower[4], b[4];
#pragma unroll
      for (int i = 0; i < 4; i++) {
        const int k = first + 4 * i + lane_index() % 4;
        upper[i] = k < depth && row < rows ? product.a(row, k) : 0;
        lower[i] = k < depth && row + 8 < rows ? product.a(row + 8, k) : 0;
        b[i] = k < depth && left + line < columns ? product.b(left + line, k) : 0;
      }
      mma_fp64(sums, {upper[0], lower[0], upper[1], lower[1]}, {b[0], b[1]});
      if (first + 8 < depth) mma_fp64(sums, {upper[2], lower[2], upper[3], lower[3]}, {b[2], b[3]});
    }
#pragma unroll
    for (int i = 0; i < 4; i++) {
      const int at_row = row + i / 2 * 8, at_column = left + lane_index() % 4 * 2 + i % 2;
      if (at_row >= rows || at_column >= columns) continue;
      float& result = product.c(at_row, at_column);
      result = product.blend(float(sums[i]), result);
    }
  }
}

struct TinyShape : DefaultShape {
  static constexpr int rows = 16, columns = 8, depth = 16, stages = 1, warps = 4, launched_threads = warps * warp_size;
  static constexpr int resident_blocks = 32;  // To the model, each warp is a block.
  struct Storage {};

  static bool suits(BatchSize size) { return size.depth <= 256 && lesser(size.rows, size.columns) <= 2 * rows; }
  static double work(Index tile_depth, int /*tile_columns*/) { return double(ceil_div(tile_depth, depth)); }
  static Index blocks(Index tiles) { return ceil_div(tiles, warps); }
  static auto kernel() { return tiny_kernel<TinyShape>; }
};

}  // namespace anywarp::kernels::detail
