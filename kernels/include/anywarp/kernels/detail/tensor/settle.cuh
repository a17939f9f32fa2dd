// Takes the slices that the fused kernel left in the workspace to c.
//
// A cluster takes a patch of c, and adds its slices in float64 and in a fixed order. If one of them was not trusted,
// which the fused kernel marks with NaN, or if they cancel one another, the cluster computes the patch again exactly.
#pragma once

#include "exact.cuh"
#include "trust.cuh"

namespace anywarp::kernels::detail {

// Sums of squares over some results.
struct SliceEnergies {
  float slices = 0, totals = 0;
};

// Where the warps of a cluster pool their energies.
template <int Warps, int MostBlocks>
class SliceTallies {
 public:
  // Whether the slices of a patch cancel one another, or one is NaN. Waits for the whole cluster, and gives all its
  // threads the same answer.
  __device__ __forceinline__ bool cancel(SliceEnergies mine, int blocks, int rank, const Product& patch) {
    const Pack<float, 2> ours{warp_sum(mine.slices), warp_sum(mine.totals)};
    Pack<float, 2>* tally = &tallies_[rank * Warps + threadIdx.x / warp_size];
    if (blocks == 1) {
      if (lane_index() == 0) *tally = ours;
      __syncthreads();
    } else {
#if ANYWARP_KERNELS_HOPPER
      if (lane_index() < blocks) *cooperative_groups::this_cluster().map_shared_rank(tally, lane_index()) = ours;
      cooperative_groups::this_cluster().sync();
#endif
    }
    SliceEnergies all;
    for (int i = lane_index(); i < blocks * Warps; i += warp_size) {
      all = {all.slices + tallies_[i].at[0], all.totals + tallies_[i].at[1]};
    }
    // Each slice may have cancelled a little already, so the test is stricter where there are results enough.
    const auto results = float(int(patch.c.rows) * int(patch.c.columns));
    return cancels(warp_sum(all.totals), (results >= 256 ? 1.5F : 1) * warp_sum(all.slices), results);
  }

 private:
  Pack<float, 2> tallies_[MostBlocks * Warps];
};

// The workspace holds the batch's c once for each slice. Its rows are padded to whole packs of four.
struct SlicePlanes {
  float* data;
  int count;
  Index pitch, product_stride, stride;

  SlicePlanes(BatchSize size, Index slices, float* workspace)
      : data(workspace),
        count(int(slices)),
        pitch(round_up(size.columns, 4)),
        product_stride(size.rows * pitch),
        stride(size.count * product_stride) {}

  // The batch, with its bare sums going to the first plane.
  Batch redirect(Batch batch) const {
    batch.first = {1, batch.first.a, batch.first.b, 0, {data, batch.first.c.rows, batch.first.c.columns, pitch, 1}};
    batch.c_stride = product_stride;
    return batch;
  }
};

// The blocks of a cluster share out the packs of the patch. Where that leaves threads idle, several "ways" share out
// the slices.
template <class Shape>
class SliceAdder {
  static constexpr int row_packs = Shape::columns / 4, packs = Shape::rows * row_packs, threads = Shape::threads;
  static constexpr int own = greater(packs / threads, 1), together = 16 / own, warps = threads / warp_size;

 public:
  struct Storage {
    union {
      typename Shape::Storage exact;
      Pack<double, 4> subtotals[threads];
    };
    SliceTallies<warps, Shape::most_clustered_slices> tallies;
  };

  // Blocks are a power of two, and only one if a thread has several packs.
  __device__ __forceinline__ SliceAdder(const Product& patch, int blocks, int rank)
      : patch_(patch), blocks_(blocks), rank_(rank), abreast_(packs / own / blocks), way_(threadIdx.x / abreast_) {}

  __device__ __forceinline__ void add(const float* first, const SlicePlanes& planes, Storage& storage) {
    const int ways = threads / abreast_;
#pragma unroll 1
    for (int slice = way_; slice < planes.count; slice += together * ways) {
      Pack<float, 4> sums[own][together] = {};
#pragma unroll
      for (int i = 0; i < own; i++) {
        const float* source = first + slice * planes.stride + row(i) * planes.pitch + column();
#pragma unroll
        for (int j = 0; j < together; j++, source += ways * planes.stride) {
          if (exists(i) && slice + j * ways < planes.count) sums[i][j] = load_pack<4>(source);
        }
      }
#pragma unroll
      for (int j = 0; j < together; j++) {
        if (slice + j * ways >= planes.count) break;
#pragma unroll
        for (int n = 0; n < 4 * own; n++) {
          const float sum = sums[n / 4][j].at[n % 4];
          totals_[n / 4].at[n % 4] += sum;
          energies_.slices = fmaf(sum, sum, energies_.slices);
        }
      }
    }
    if (own == 1 && ways > 1) gather_ways(ways, storage);
#pragma unroll
    for (int n = 0; n < 4 * own; n++) {
      const auto result = float(totals_[n / 4].at[n % 4] * (1.0 + truncation_allowance));
      results_[n / 4][n % 4] = result;
      if (way_ == 0) energies_.totals = fmaf(result, result, energies_.totals);
    }
  }

  __device__ __forceinline__ bool trusted(Storage& storage) const {
    return !storage.tallies.cancel(energies_, blocks_, rank_, patch_);
  }

  __device__ __forceinline__ void store() const {
#pragma unroll
    for (int i = 0; i < own; i++) {
      if (way_ == 0 && exists(i)) store_sums<4>(patch_, row(i), column(), results_[i]);
    }
  }

 private:
  __device__ __forceinline__ int pack() const { return rank_ * abreast_ + int(threadIdx.x) - way_ * abreast_; }
  __device__ __forceinline__ int row(int i) const { return (pack() + i * threads) / row_packs; }
  __device__ __forceinline__ int column() const { return pack() % row_packs * 4; }
  __device__ __forceinline__ bool exists(int i) const {
    return row(i) < int(patch_.c.rows) && column() < int(patch_.c.columns);
  }

  __device__ __forceinline__ void gather_ways(int ways, Storage& storage) {
    storage.subtotals[threadIdx.x] = totals_[0];
    __syncthreads();
#pragma unroll 4
    for (int way = 1; way < (way_ == 0 ? ways : 0); way++) {
      const Pack<double, 4> more = storage.subtotals[way * abreast_ + threadIdx.x];
#pragma unroll
      for (int n = 0; n < 4; n++) totals_[0].at[n] += more.at[n];
    }
  }

  const Product& patch_;
  const int blocks_, rank_, abreast_, way_;
  Pack<double, 4> totals_[own] = {};
  float results_[own][4];
  SliceEnergies energies_;
};

// `work` is the exact kernel's for the same batch, so its slices are the blocks of a cluster.
template <class Shape>
__global__ void __launch_bounds__(Shape::threads, lesser(Shape::resident_blocks, 2 * 256 / Shape::threads))
    settle_kernel(TiledBatch<Shape> work, SlicePlanes planes) {
#if ANYWARP_KERNELS_HOPPER
  auto& storage = shared_storage<typename SliceAdder<Shape>::Storage>();
  const TilePlace place = work.place_of(work.tile_index());
  const int row = place.down * Shape::rows, column = place.across * Shape::columns;
  const Product patch = work.batch[place.product].part(row, column, Shape::rows, Shape::columns);
  SliceAdder<Shape> adder(patch, work.slices, work.slice_index());
  admit_next_kernel();
  if (work.slices > 1) cooperative_groups::this_cluster().sync();  // Only a block that has started may be written to.
  await_earlier_kernel();
  adder.add(planes.data + place.product * planes.product_stride + row * planes.pitch + column, planes, storage);
  if (adder.trusted(storage)) return adder.store();
  multiply_exactly<Shape>(work.slice_of(patch), storage.exact);
  work.slices == 1 ? storage.exact.sums.store(patch) : add_in_cluster(work, patch, storage.exact.sums);
#endif
}

template <class Shape>
void launch_settle_in(const Batch& batch, const SlicePlanes& planes, int most_blocks, cudaStream_t stream) {
  const auto down = int(ceil_div(batch.first.c.rows, Shape::rows)),
             across = int(ceil_div(batch.first.c.columns, Shape::columns));
  const auto patches = int(down * across * batch.count), stages = int(ceil_div(batch.first.depth(), Shape::depth));
  int blocks = 1;
  while (2 * blocks <= lesser(most_blocks, stages) && patches * blocks < multiprocessors()) blocks *= 2;
  const TiledBatch<Shape> work{
      batch, down, across, Shape::columns, blocks, stages / blocks, blocks - stages % blocks, {}, nullptr, 0};
  const Launch launch{"sgemm",
                      unsigned(patches * blocks),
                      Shape::threads,
                      stream,
                      sizeof(typename SliceAdder<Shape>::Storage),
                      blocks > 1 ? unsigned(blocks) : 0};
  launch.early(true, settle_kernel<Shape>, work, planes);
}

using LargeSettlingShape = ExactShape<64, 64, 32, 32, 16, 1, 3, 2>;

// Patches are as large as still fills the device. `batch` has a row-major c.
inline void launch_settle(const Batch& batch, const SlicePlanes& planes, cudaStream_t stream) {
  constexpr int cluster = SliceableShape::most_clustered_slices;
  const Index results = planes.stride / multiprocessors();
  if (results > 2 * 32 * 32) return launch_settle_in<LargeSettlingShape>(batch, planes, 1, stream);
  if (results > 64) return launch_settle_in<SmallExactShape>(batch, planes, cluster, stream);
  launch_settle_in<TinyExactShape>(batch, planes, cluster, stream);
}

}  // namespace anywarp::kernels::detail
