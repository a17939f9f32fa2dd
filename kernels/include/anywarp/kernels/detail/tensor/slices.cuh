// Shares a batch out among blocks: a tile of c for each, or, where tiles are too few, a slice of a tile's depth.
//
// The blocks of a sliced product all run at once. Each leaves its sums in the workspace and waits for the others; then
// it adds up a part of the tile, in float64 and always in the same order.
#pragma once

#include <cooperative_groups.h>

#include "../../workspace.cuh"
#include "instructions.cuh"
#include "sum_tile.cuh"
#include "trust.cuh"

namespace anywarp::kernels::detail {

// Tiles are never wider than they are tall, so a product with few rows is turned. With many, it is worth more that
// tiles follow one another along the rows of c.
inline bool is_upright(BatchSize size) { return size.rows >= lesser<Index>(size.columns, 1024); }
inline Batch upright(const Batch& batch) { return is_upright(size_of(batch)) ? batch : batch.transposed(); }

// The tiles of an upright product. They share out its columns evenly, in eights.
template <class Shape>
struct TileGrid {
  Index down, across, count;
  int tile_columns;

  explicit TileGrid(BatchSize size) : count(size.count) {
    if (!is_upright(size)) std::swap(size.rows, size.columns);
    down = ceil_div(size.rows, Shape::rows);
    across = ceil_div(size.columns, Shape::columns);
    tile_columns = int(lesser<Index>(round_up(ceil_div(size.columns, across), 8), Shape::columns));
  }

  Index tiles() const { return down * across * count; }
};

// Sums of squares over the results that a thread added up.
struct SliceEnergies {
  float slices = 0, totals = 0, results = 0;
};

template <class Shape>
struct SlicedBatch {
  static constexpr int area = greater(Shape::rows * Shape::columns, 4);

  Batch batch;
  int down, across, tile_columns;
  int slices, least_stages, short_slices;  // The slices after the short ones have a stage more.
  double* workspace;                       // For each block `area` sums; after those, a word for each block.

  __device__ __forceinline__ Product tile() const {
    constexpr int band = 8;
    const TilePosition position = banded_tile(tile_index(), down, across, band);
    return batch[blockIdx.y].part(Index{position.row} * Shape::rows, Index{position.column} * tile_columns, Shape::rows,
                                  tile_columns);
  }

  __device__ __forceinline__ Product slice_of(const Product& tile) const {
    const int slice = slice_index(), first = slice * least_stages + greater(slice - short_slices, 0);
    return tile.slice(Index{first} * Shape::depth, Index{least_stages + (slice >= short_slices)} * Shape::depth);
  }

  template <class T>
  __device__ __forceinline__ T* sums_of(int slice) const {
    return reinterpret_cast<T*>(workspace) + ((blockIdx.y * down * across + tile_index()) * slices + slice) * area;
  }

  // Takes a block's sums to c, whether it has a whole tile or a slice.
  template <class Sums>
  __device__ __forceinline__ void finish(const Product& tile, const Sums& sums) const {
    if (slices == 1) return sums.store(tile);
    sums.store_slice(tile, sums_of<double>(slice_index()));
    cooperative_groups::this_grid().sync();
    add_slices<double>(tile, true);
  }

  // A thread takes a few packs of four results. Where that leaves threads idle, several "ways" share out the slices.
  template <class T>
  __device__ __forceinline__ SliceEnergies add_slices(const Product& tile, bool store) const {
    constexpr int together = 16 / sizeof(T);
    const Product stored = in_stored_order(tile);
    const int row_packs = (int(stored.c.columns) + 3) / 4, packs = int(stored.c.rows) * row_packs;
    int ways = 1;
    while (ways < lesser(slices, warp_size) && 2 * ways * packs <= together * slices * Shape::threads) ways *= 2;
    const int lanes = warp_size / ways, way = lane_index() / lanes, spacing = Shape::threads / ways;
    const int share = together * spacing, mine = int(threadIdx.x) / warp_size * lanes + lane_index() % lanes;
    constexpr double factor = std::is_same_v<T, float> ? 1.0 + truncation_allowance : 1;  // Split sums are floats.
    const T* first_slice = sums_of<T>(0);
    SliceEnergies energies;
#pragma unroll 1
    for (int first = slice_index() * share; first < packs; first += slices * share) {
      double totals[together][4] = {};
#pragma unroll 2
      for (int slice = way; slice < slices; slice += ways) {
#pragma unroll
        for (int i = 0; i < together; i++) {
          const int pack = first + i * spacing + mine;
          const Pack<T, 4> sums = pack < packs ? load_pack<4>(first_slice + slice * area + 4 * pack) : Pack<T, 4>{};
#pragma unroll
          for (int n = 0; n < 4; n++) {
            totals[i][n] += sums.at[n];
            energies.slices += float(sums.at[n] * sums.at[n]);
          }
        }
      }
#pragma unroll 1
      for (int distance = lanes; distance < warp_size; distance *= 2) {
#pragma unroll
        for (int i = 0; i < 4 * together; i++) {
          totals[i / 4][i % 4] += __shfl_xor_sync(all_lanes, totals[i / 4][i % 4], distance);
        }
      }
#pragma unroll
      for (int i = 0; i < together; i++) {
        const int pack = first + i * spacing + mine, column = pack % row_packs * 4;
        if (way != 0 || pack >= packs) continue;
        float results[4];
#pragma unroll
        for (int n = 0; n < 4; n++) results[n] = float(totals[i][n] * factor);
        if (store) store_sums<4>(stored, pack / row_packs, column, results);
        energies.results += float(lesser(int(stored.c.columns) - column, 4));
        energies.totals += energy_of(results);
      }
    }
    return energies;
  }

  // Waits for every block of the grid, and tells whether any of them said yes.
  __device__ __forceinline__ bool any_block(bool yes) const {
    const unsigned blocks = gridDim.x * gridDim.y;
    int* votes = reinterpret_cast<int*>(workspace + blocks * area);
    if (threadIdx.x == 0) votes[blockIdx.y * gridDim.x + blockIdx.x] = yes;
    cooperative_groups::this_grid().sync();
    int any = 0;
    for (unsigned block = threadIdx.x; block < blocks; block += Shape::threads) any |= votes[block];
    return __syncthreads_or(any) != 0;
  }

  __device__ __forceinline__ int tile_index() const { return int(blockIdx.x % unsigned(down * across)); }
  __device__ __forceinline__ int slice_index() const { return int(blockIdx.x / unsigned(down * across)); }
};

// Shape::kernel() takes a SlicedBatch, and has a Shape::Storage in shared memory.
template <class Shape>
class SlicedPlan {
 public:
  SlicedPlan(BatchSize size, Index most_slices)
      : grid_(size),
        stages_(ceil_div(size.depth, Shape::depth)),
        slices_(ceil_div(stages_, ceil_div(stages_, most_slices))) {}

  const TileGrid<Shape>& grid() const { return grid_; }
  Index slices() const { return slices_; }
  Index blocks() const { return grid_.tiles() * slices_; }

  std::size_t workspace_bytes() const {
    return slices_ == 1 ? 0 : blocks() * (SlicedBatch<Shape>::area * sizeof(double) + sizeof(int));
  }

  void run(const Batch& batch, cudaStream_t stream) const {
    SlicedBatch<Shape> work{upright(batch),
                            int(grid_.down),
                            int(grid_.across),
                            grid_.tile_columns,
                            int(slices_),
                            int(stages_ / slices_),
                            int(slices_ - stages_ % slices_),
                            nullptr};
    const Launch launch{"sgemm", dim3(unsigned(grid_.down * grid_.across * slices_), unsigned(batch.count)),
                        Shape::launched_threads, stream, sizeof(typename Shape::Storage)};
    if (slices_ == 1) return launch.early(true, Shape::kernel(), work);
    const Workspace workspace("sgemm", workspace_bytes(), stream);
    work.workspace = workspace.at<double>();
    if (!launch.cooperatively(Shape::kernel(), work)) SlicedPlan(size_of(batch), 1).run(batch, stream);
  }

 private:
  TileGrid<Shape> grid_;
  Index stages_, slices_;
};

}  // namespace anywarp::kernels::detail
