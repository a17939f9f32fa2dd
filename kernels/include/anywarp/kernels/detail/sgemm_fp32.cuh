// Matrix multiply in plain FP32, for any GPU.
//
// A block computes a tile of c. The tiles that would leave the device part empty in the last round are sliced along K
// among all the blocks of that round, and a second kernel adds their slices up, always in the same order.
#pragma once

#include "../workspace.cuh"
#include "fp32_tile.cuh"

namespace anywarp::kernels::detail {

using LargeFp32Shape = Fp32Shape<128, 128, 16, 8, 8, 4, 128, 1>;
using SmallFp32Shape = Fp32Shape<64, 64, 16, 8, 4, 4, 64, 3>;

// The depths of the sliced tiles lie end to end, `span` apart, and each block takes the next `share` of them. That may
// be the end of one tile and the start of the next.
struct Slicing {
  unsigned whole_tiles, sliced_tiles;  // In this order.
  int span, share;
  float* partial_tiles;  // Dense. What sharing block b makes of sliced tile t is number b + t.

  __host__ __device__ unsigned first_block(unsigned tile) const { return unsigned(Index{tile} * span / share); }
  __host__ __device__ unsigned end_block(unsigned tile) const {
    return unsigned(ceil_div(Index{tile + 1} * span, share));
  }
  __host__ __device__ unsigned sharing_blocks() const { return sliced_tiles == 0 ? 0 : end_block(sliced_tiles - 1); }
};

template <class Shape, int Access>
__global__ void __launch_bounds__(Shape::threads, Shape::resident_blocks)
    sgemm_fp32_kernel(Batch batch, Slicing slicing) {
  const Product product = batch[blockIdx.y];
  __shared__ typename Fp32Tile<Shape, Access>::Stage stages[2];
  const bool sliced = blockIdx.x >= slicing.whole_tiles;
  const unsigned block = blockIdx.x - slicing.whole_tiles;
  const Index start = sliced ? Index{block} * slicing.share : 0;
  unsigned sliced_tile = unsigned(start / slicing.span);
  int first = int(start - Index{sliced_tile} * slicing.span), left = slicing.share;
  while (true) {
    Product tile = tile_of<Shape>(product, sliced ? slicing.whole_tiles + sliced_tile : blockIdx.x);
    if (sliced) {
      tile = tile.slice(first, left);
      float* partial = slicing.partial_tiles + (block + sliced_tile) * (Shape::rows * Shape::columns);
      tile = {1, tile.a, tile.b, 0, row_major(partial, tile.c.rows, Shape::columns)};
    }
    Fp32Tile<Shape, Access> sums;
    sums.accumulate(tile, stages, tile.depth() <= 3 * Shape::run ? Shape::run / 2 : Shape::run);
    sums.store(tile);
    left -= slicing.span - first;
    first = 0;
    if (!sliced || left <= 0 || ++sliced_tile == slicing.sliced_tiles) return;
    __syncthreads();
  }
}

inline constexpr int summing_threads = 256;

// A row of the grid takes one sliced tile.
template <class Shape>
__global__ void sum_slices_kernel(Product product, Slicing slicing) {
  constexpr int size = Shape::rows * Shape::columns, width = Shape::width;
  const Product tile = tile_of<Shape>(product, slicing.whole_tiles + blockIdx.y);
  const int element = (blockIdx.x * summing_threads + threadIdx.x) * width;
  const int row = element / Shape::columns, column = element % Shape::columns;
  if (row >= tile.c.rows) return;
  const float* partial = slicing.partial_tiles + blockIdx.y * size + element;
  float sums[width] = {};
  const unsigned first = slicing.first_block(blockIdx.y), end = slicing.end_block(blockIdx.y);
  await_earlier_kernel();
  for (unsigned block = first; block < end; block++) {
    const Pack<float, width> values = load_pack<width>(partial + block * size);
#pragma unroll
    for (int i = 0; i < width; i++) sums[i] += values.at[i];
  }
  store_sums<width>(tile, row, column, sums);
}

template <class Shape>
class Fp32Plan {
 public:
  explicit Fp32Plan(BatchSize size) {
    const auto [rows, columns, depth, count] = size;
    // Time is counted in what a round of blocks takes for one of depth.
    constexpr Index slice_cost = 48, summing_cost = 40;
    const Index tiles = ceil_div(rows, Shape::rows) * ceil_div(columns, Shape::columns);
    const Index round = Index{multiprocessors()} * Shape::resident_blocks, last_round = tiles % round;
    const Index padded_depth = round_up(depth, Shape::depth);
    slicing_ = {unsigned(tiles), 0, int(padded_depth), int(padded_depth), nullptr};
    if (last_round == 0 || count > 1) return;

    // Either each tile has blocks of its own and some may idle, or all take an equal share and most start twice.
    const Index own = share_of(depth, round / last_round), equal = share_of(last_round * padded_depth, round);
    const bool shares_equally = equal + slice_cost < own;
    if ((shares_equally ? equal + slice_cost : own) + summing_cost >= depth) return;
    slicing_ = {unsigned(tiles - last_round), unsigned(last_round),
                int(shares_equally ? padded_depth : round_up(depth, own)), int(shares_equally ? equal : own), nullptr};
  }

  std::size_t workspace_bytes() const {
    return (slicing_.sharing_blocks() + slicing_.sliced_tiles) * sizeof(float[Shape::rows][Shape::columns]);
  }

  void run(const Batch& batch, cudaStream_t stream) const {
    if (slicing_.sliced_tiles == 0) return launch(batch, nullptr, stream);
    const Workspace workspace("sgemm", workspace_bytes(), stream);
    launch(batch, workspace.at<float>(), stream);
  }

 private:
  static Index share_of(Index depth, Index blocks) {
    constexpr Index shortest_share = 32;
    return round_up(greater(ceil_div(depth, blocks), shortest_share), Shape::depth);
  }

  void launch(const Batch& batch, float* partial_tiles, cudaStream_t stream) const {
    Slicing slicing = slicing_;
    slicing.partial_tiles = partial_tiles;
    const bool packed = loads_in_packs<Shape::width>(batch.first.a) && loads_in_packs<Shape::width>(batch.first.b) &&
                        batch.a_stride % Shape::width == 0 && batch.b_stride % Shape::width == 0;
    const auto kernel = packed ? sgemm_fp32_kernel<Shape, Shape::width> : sgemm_fp32_kernel<Shape, 1>;
    const dim3 grid(slicing.whole_tiles + slicing.sharing_blocks(), unsigned(batch.count));
    kernel<<<grid, dim3(warp_size, Shape::warps), 0, stream>>>(batch, slicing);
    check(cudaGetLastError(), "sgemm");
    if (slicing.sliced_tiles == 0) return;
    const dim3 summing_grid(Shape::rows * Shape::columns / Shape::width / summing_threads, slicing.sliced_tiles);
    const bool awaits = attributes_of(sum_slices_kernel<Shape>).ptxVersion >= 90;
    Launch{"sgemm", summing_grid, summing_threads, stream}.early(awaits, sum_slices_kernel<Shape>, batch.first,
                                                                 slicing);
  }

  Slicing slicing_;
};

// Calls `use` with the plan for a product of this size.
template <class Use>
void with_fp32_plan(BatchSize size, Use use) {
  if (lesser(size.rows, size.columns) <= 64 || size.rows * size.columns < 500 * 500) {
    return use(Fp32Plan<SmallFp32Shape>(size));
  }
  use(Fp32Plan<LargeFp32Shape>(size));
}

}  // namespace anywarp::kernels::detail
