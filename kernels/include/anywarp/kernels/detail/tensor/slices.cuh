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

// Sums of squares over the results that a thread added up.
struct SliceEnergies {
  float slices = 0, totals = 0, results = 0;
};

// The workspace has `area` sums for each block, and after those a word for each.
template <class Shape>
class GridSlices {
 public:
  static constexpr int area = greater(Shape::rows * Shape::columns, 4);

  __device__ __forceinline__ GridSlices(const TiledBatch<Shape>& work, const Product& tile)
      : work_(work), tile_(tile) {}

  // Where this block leaves its slice: in stored order, with rows padded to whole packs of four.
  template <class T>
  __device__ __forceinline__ Matrix<T> mine() const {
    const Matrix<float> c = in_stored_order(tile_).c;
    const int pitch = (int(c.columns) + 3) / 4 * 4;
    return {sums_of<T>(work_.slice_index()), c.rows, pitch, pitch, 1};
  }

  // A block adds up its share of the tile, and a thread a pack of four results. Where that leaves threads idle, several
  // "ways" share out the slices. Their subtotals meet at the start of shared memory.
  template <class T>
  __device__ __forceinline__ SliceEnergies add(bool store) const {
    constexpr int together = 32 / sizeof(T), most_ways = 32, threads = Shape::threads;
    constexpr double factor = std::is_same_v<T, float> ? 1.0 + truncation_allowance : 1;  // Split sums are floats.
    auto& subtotals = shared_storage<Subtotals<threads>>();
    static_assert(sizeof subtotals <= sizeof(typename Shape::Storage));
    const int slices = work_.slices;
    const Product stored = in_stored_order(tile_);
    const unsigned row_packs = (unsigned(stored.c.columns) + 3) / 4, packs = unsigned(stored.c.rows) * row_packs;
    const unsigned share = (packs + slices - 1) / slices, abreast = lesser<unsigned>(share, threads);
    const unsigned ways = lesser<unsigned>(threads / abreast, lesser(slices, most_ways)), way = threadIdx.x / abreast;
    const unsigned end = lesser((work_.slice_index() + 1) * share, packs);
    SliceEnergies energies;
#pragma unroll 1
    for (unsigned first = work_.slice_index() * share; first < end; first += abreast) {
      const unsigned pack = first + threadIdx.x - way * abreast;
      const T* source = sums_of<T>(way) + 4 * pack;
      Pack<double, 4> subtotal{};
#pragma unroll 1
      for (int left = way < ways && pack < end ? slices - way : 0; left > 0; left -= together * ways) {
        Pack<T, 4> sums[together] = {};
#pragma unroll
        for (int i = 0; i < together; i++, source += ways * area) {
          if (int(i * ways) < left) sums[i] = load_pack<4>(source);
        }
#pragma unroll
        for (int i = 0; i < 4 * together; i++) {
          const T sum = sums[i / 4].at[i % 4];
          subtotal.at[i % 4] += sum;
          energies.slices += float(sum * sum);
        }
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
        const auto result = float(total * factor);
        float& target = stored.c.data[row * stored.c.row_stride + column];
        if (store) target = stored.blend(result, target);
        energies.results++;
        energies.totals += result * result;
      }
      __syncthreads();
    }
    return energies;
  }

  // Waits for every block of the grid, and tells whether any of them said yes.
  __device__ __forceinline__ bool any_block(bool yes) const {
    const unsigned blocks = gridDim.x;
    int* votes = reinterpret_cast<int*>(work_.workspace + blocks * area);
    if (threadIdx.x == 0) votes[blockIdx.x] = yes;
    cooperative_groups::this_grid().sync();
    int any = 0;
    for (unsigned block = threadIdx.x; block < blocks; block += Shape::threads) any |= votes[block];
    return __syncthreads_or(any) != 0;
  }

 private:
  template <class T>
  __device__ __forceinline__ T* sums_of(int slice) const {
    return reinterpret_cast<T*>(work_.workspace) + (work_.tile_index() * work_.slices + slice) * area;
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
  sums.store_slice(tile, slices.template mine<double>().data);
  cooperative_groups::this_grid().sync();
  slices.template add<double>(true);
}

}  // namespace anywarp::kernels::detail
