// Adds up the slices of a tile, in float64 and always in the same order. Each of their blocks takes a part of the tile.
//
// A few slices are a cluster, and read one another's shared memory. Otherwise all blocks of the grid run at once: each
// leaves its sums in the workspace and waits for the others.
#pragma once

#include <cooperative_groups.h>

#include "instructions.cuh"
#include "sum_tile.cuh"
#include "tiles.cuh"

namespace anywarp::kernels::detail {

template <int Threads>
using Subtotals = Pack<double, 4>[Threads];

// The workspace has `area` sums for each block.
template <class Shape>
class GridSlices {
 public:
  static constexpr int area =
      greater(Shape::rows * round_up(Shape::columns, 4), round_up(Shape::rows, 4) * Shape::columns);

  __device__ __forceinline__ GridSlices(const TiledBatch<Shape>& work, const Product& tile)
      : work_(work), tile_(tile) {}

  // Where this block leaves its slice: in stored order, with rows padded to whole packs of four.
  __device__ __forceinline__ double* mine() const { return sums_of(work_.slice_index()); }

  // A block adds up its share of the tile, and a thread a pack of four results. Where that leaves threads idle, several
  // "ways" share out the slices. Their subtotals meet at the start of shared memory.
  __device__ __forceinline__ void add() const {
    constexpr int together = 4, most_ways = 32, threads = Shape::threads;
    auto& subtotals = shared_storage<Subtotals<threads>>();
    static_assert(sizeof subtotals <= sizeof(typename Shape::Storage));
    const int slices = work_.slices;
    const Product stored = in_stored_order(tile_);
    const unsigned row_packs = (unsigned(stored.c.columns) + 3) / 4, packs = unsigned(stored.c.rows) * row_packs;
    const unsigned share = (packs + slices - 1) / slices, abreast = lesser<unsigned>(share, threads);
    const unsigned ways = lesser<unsigned>(threads / abreast, lesser(slices, most_ways)), way = threadIdx.x / abreast;
    const unsigned end = lesser((work_.slice_index() + 1) * share, packs);
#pragma unroll 1
    for (unsigned first = work_.slice_index() * share; first < end; first += abreast) {
      const unsigned pack = first + threadIdx.x - way * abreast;
      const double* source = sums_of(way) + 4 * pack;
      Pack<double, 4> subtotal{};
#pragma unroll 1
      for (int left = way < ways && pack < end ? slices - way : 0; left > 0; left -= together * ways) {
        Pack<double, 4> sums[together] = {};
#pragma unroll
        for (int i = 0; i < together; i++, source += ways * area) {
          if (int(i * ways) < left) sums[i] = load_pack<4>(source);
        }
#pragma unroll
        for (int i = 0; i < 4 * together; i++) subtotal.at[i % 4] += sums[i / 4].at[i % 4];
      }
      subtotals[threadIdx.x] = subtotal;
      __syncthreads();
#pragma unroll 1
      for (unsigned i = threadIdx.x; i < 4 * lesser(abreast, end - first); i += threads) {
        double total = 0;
#pragma unroll 4
        for (unsigned from = 0; from < ways; from++) total += subtotals[from * abreast + i / 4].at[i % 4];
        const unsigned row = (first + i / 4) / row_packs, column = 4 * (first - row * row_packs) + i;
        if (column >= unsigned(stored.c.columns)) continue;
        float& target = stored.c.data[row * stored.c.row_stride + column];
        target = stored.blend(float(total), target);
      }
      __syncthreads();
    }
  }

 private:
  __device__ __forceinline__ double* sums_of(int slice) const {
    return work_.workspace + (work_.tile_index() * work_.slices + slice) * area;
  }

  const TiledBatch<Shape>& work_;
  const Product& tile_;
};

template <class Shape, class Sums>
__device__ __forceinline__ void add_in_cluster(const TiledBatch<Shape>& work, const Product& tile, Sums& sums) {
#if ANYWARP_KERNELS_HOPPER
  const auto cluster = cooperative_groups::this_cluster();
  sums.merge_layers(tile);
  cluster.sync();
  const Product stored = in_stored_order(tile);
  const unsigned columns = stored.c.columns, results = unsigned(stored.c.rows) * columns;
  for (unsigned i = work.slice_index() * Shape::threads + threadIdx.x; i < results; i += work.slices * Shape::threads) {
    const int row = i / columns, column = i % columns;
    const double* mine = stored_by_rows(tile) ? &sums.at(tile, 0, row, column) : &sums.at(tile, 0, column, row);
    double parts[Shape::most_clustered_slices] = {}, total = 0;
#pragma unroll
    for (int slice = 0; slice < Shape::most_clustered_slices; slice++) {
      if (slice < work.slices) parts[slice] = *cluster.map_shared_rank(mine, slice);
    }
    for (const double part : parts) total += part;
    float& target = stored.c.data[row * stored.c.row_stride + column];
    target = stored.blend(float(total), target);
  }
  cluster.sync();  // Shared memory ends with its block.
#endif
}

// Takes a block's float64 sums to c, whether it has a whole tile or a slice.
template <class Shape, class Sums>
__device__ __forceinline__ void finish_tile(const TiledBatch<Shape>& work, const Product& tile, Sums& sums) {
  if (work.slices == 1) return sums.store(tile);
  if (work.workspace == nullptr) return add_in_cluster(work, tile, sums);
  const GridSlices<Shape> slices(work, tile);
  sums.store_slice(tile, slices.mine());
  cooperative_groups::this_grid().sync();
  slices.add();
}

}  // namespace anywarp::kernels::detail
