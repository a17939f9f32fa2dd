// Multiplies split operands on the tensor cores:  a * b = high * high + (high * low + low * high) * 2^-11.
//
// Tensor cores round their sums towards zero, a bias that grows with the length of the sum. So high * high is summed
// there in short runs only, and the runs are added up in ordinary FP32 while the tensor cores do the cross terms. Those
// weigh too little for their rounding to matter, and stay in the tensor cores from start to end.
//
// Blocks are persistent, and take tiles of 128 x 128. In each, one thread copies slabs and two warpgroups multiply, 64
// rows each. They leave a tile's sums in the place of its last slabs, for three more warps to judge and store while
// they go on. The two blocks of a cluster stand one above the other and share their slabs of b.
#pragma once

#include "slab_ring.cuh"
#include "store_patch.cuh"

namespace anywarp::kernels::detail::hopper {

// `Run` is the depth that the tensor cores sum alone. `Compensated` adds the runs up by Kahan's method.
template <int Run, bool Compensated>
struct Summation {
  static constexpr int run = Run;
  static constexpr bool compensated = Compensated;
  static constexpr int stage = Compensated ? Slab::depth : Run;  // How often the running sums may be sampled.
  static constexpr float least_terms = Run > 32 ? 256 : 48;  // From here on, a chain of FP32 additions errs as much.
};

inline constexpr int cluster_rows = cluster_size * Slab::lines;
inline constexpr int multiplying_warps = 2 * warpgroup_warps, storing_warps = warpgroup_warps - 1;
inline constexpr int multiply_threads = 3 * warpgroup_size;

#if ANYWARP_KERNELS_HOPPER
__device__ __forceinline__ RingStorage& storage() { return shared_storage<RingStorage>(); }
__device__ __forceinline__ unsigned room_for_sums() { return shared_address(&storage().room_for_sums); }
__device__ __forceinline__ unsigned sums_left() { return shared_address(&storage().sums_left); }

__device__ __forceinline__ PatchSums& patch_in(int slot, int warp) {
  static_assert(sizeof(Slab) == warpgroup_warps * sizeof(PatchSums));
  return reinterpret_cast<PatchSums*>(&storage().slabs[slot])[warp % warpgroup_warps];
}

// Calls `visit` with the first row and column of each tile that falls to this block, and with how many came before.
template <class Visit>
__device__ __forceinline__ void for_each_tile(const SplitProduct& work, Visit visit) {
  constexpr int band = 6;  // Makes the 66 tiles that an H100 has in flight about square.
  const int down = work.a.lines / cluster_rows, across = work.b.lines / Slab::lines;
  unsigned turn = 0;
  for (int index = blockIdx.y; index < down * across; index += gridDim.y) {
    const TilePosition tile = banded_tile(index, down, across, band);
    visit(tile.row * cluster_rows + blockIdx.x * Slab::lines, tile.column * Slab::lines, turn++);
  }
}

// Blocks that share slabs find them in the L2 cache only while they stay close together, and left alone they drift
// apart. So each waits for the others before a tile, but only briefly: nothing promises that they all run at once.
__device__ __forceinline__ void keep_pace(const SplitProduct& work, unsigned round) {
  constexpr int slabs_per_poll = 4;
  const unsigned tiles = work.a.lines / Slab::lines * (work.b.lines / Slab::lines);
  const unsigned due = lesser(round * gridDim.x * gridDim.y, tiles);
  unsigned begun = atomicAdd(work.tiles_begun, 1) + 1;
  for (int polls = work.slabs / slabs_per_poll; polls > 0 && begun < due; polls--)
    begun = load_relaxed(work.tiles_begun);
}

__device__ __forceinline__ void copy_slabs(const SplitProduct& work, SlabRing ring) {
  for_each_tile(work, [&](int row, int column, unsigned turn) {
    keep_pace(work, turn + 1);
    const Slab* a = work.a.slabs + row / Slab::lines * work.slabs;
    const Slab* b = work.b.slabs + column / Slab::lines * work.slabs;
#pragma unroll 1
    for (int slab = 0; slab < work.slabs; slab++) {
      ring.push(a + slab);
      ring.push_shared(b + slab, blockIdx.x);
    }
  });
  ring.drain();
}

// One warp's sums for a tile.
template <class Sum>
class TileSums {
  static constexpr int count = PatchSums::per_lane;
  static constexpr int step = 16;  // The depth of one instruction.
  static constexpr unsigned high = offsetof(Slab, high), low = offsetof(Slab, low);

 public:
  __device__ __forceinline__ void multiply(const SplitProduct& work, SlabRing& ring, int warp, int row, int column,
                                           unsigned turn) {
    const int stages = (int(work.product.depth()) + Sum::stage - 1) / Sum::stage, warpgroup = warp / warpgroup_warps;
    Sampling sampling(stages);
    float sampled_energy = 0;
    int old_a = 0, old_b = 0;
#pragma unroll
    for (float& total : total_) total = 0;
#pragma unroll 1
    for (int done = 0; done < stages;) {
      const int a_slot = ring.pop(), b_slot = ring.pop();
      const unsigned a = ring.address(a_slot) + warpgroup * (Slab::lines / 2) * sizeof(Slab::high[0]);
#pragma unroll
      for (int first = 0; first < Slab::depth; first += Sum::run) {
        start_run(a, ring.address(b_slot), first, first > 0 || done > 0);
        wgmma_wait<1>(run_);
        if (first == 0 && done > 0) {  // Only now are the cross terms of the slabs before known to be done.
          ring.release(old_a);
          ring.release(old_b);
        }
        add_run();
        if ((first + Sum::run) % Sum::stage != 0) continue;
        if (++done < stages && sampling.due(done)) sampled_energy += sampled_energy_of(total_);
      }
      old_a = a_slot;
      old_b = b_slot;
    }
    const Excursion excursion =
        sampling.excursion(warp_sum(sampled_energy), warp_sum(sampled_energy_of(total_)), Sum::stage);
    wgmma_wait<0>(cross_);
#pragma unroll
    for (int i = 0; i < count; i++) {
      const float small = fmaf(total_[i], truncation_allowance / low_weight, cross_[i]);
      total_[i] = Sum::compensated ? total_[i] + fmaf(small, low_weight, run_[i]) : fmaf(small, low_weight, total_[i]);
    }
    const Findings findings =
        PatchSums::unscale(total_, work.a.info + row + warp * PatchSums::rows, work.b.info + column, excursion);

    const int slot = warpgroup == 0 ? old_a : old_b;
    barrier_arrive(room_for_sums());
    barrier_wait(room_for_sums(), turn % 2);
    patch_in(slot, warp).put(total_);
    if (lane_index() == 0) storage().findings[warp] = findings;
    if (threadIdx.x % warpgroup_size == 0) storage().sums_slots[warpgroup] = slot;
    fence_async_units();
    barrier_arrive(sums_left());
  }

 private:
  __device__ __forceinline__ static unsigned operand(unsigned lines, unsigned half, int depth) {
    constexpr unsigned address_bits = 0x3fff;  // Drops the block's rank in the cluster.
    return (lines >> 4 & address_bits) + (half + 2 * depth) / 16;
  }

  __device__ __forceinline__ void start_run(unsigned a, unsigned b, int first, bool goes_on) {
    wgmma_begin();
#pragma unroll
    for (int k = first; k < first + Sum::run; k += step) {
      wgmma_halves(run_, operand(a, high, k), operand(b, high, k), (Sum::compensated && goes_on) || k > first);
    }
    wgmma_commit();
#pragma unroll
    for (int k = first; k < first + Sum::run; k += step) {
      wgmma_halves(cross_, operand(a, high, k), operand(b, low, k), goes_on || k > first);
      wgmma_halves(cross_, operand(a, low, k), operand(b, high, k), true);
    }
    wgmma_commit();
  }

  // With compensation, what the addition rounded away stays behind as the start of the next run.
  __device__ __forceinline__ void add_run() {
#pragma unroll
    for (int i = 0; i < count; i++) {
      const float before = total_[i];
      total_[i] += run_[i];
      if constexpr (Sum::compensated) run_[i] -= total_[i] - before;
    }
    pin(total_);
    if constexpr (Sum::compensated) pin(run_);
  }

  float total_[count] = {}, run_[count] = {}, cross_[count] = {};
};

__device__ __forceinline__ void store_tiles(const SplitProduct& work, SlabRing ring, int warp, float least_terms) {
  for_each_tile(work, [&](int row, int column, unsigned turn) {
    barrier_arrive(room_for_sums());
    TileJudge judge(work, row, column);
    barrier_wait(sums_left(), turn % 2);
    judge.weigh(storage().findings, least_terms);
#pragma unroll 1
    for (int patch = warp; patch < tile_patches; patch += storing_warps) {
      const int slot = storage().sums_slots[patch / warpgroup_warps];
      const PatchSums& sums = patch_in(slot, patch);
      if (judge.passes(sums, patch)) store_patch(work.product, sums, row + patch * PatchSums::rows, column);
      __syncwarp();
      ring.release(slot);  // A slot has twice as many readers as it holds patches.
      ring.release(slot);
    }
  });
}
#endif

// A row of the grid is a cluster. Outside the sm_90a pass the launch bound is one warp, which tells the host that the
// kernel has no body.
template <class Sum>
__global__ void __launch_bounds__(ANYWARP_KERNELS_HOPPER ? multiply_threads : warp_size, 1)
    multiply_kernel(SplitProduct work) {
#if ANYWARP_KERNELS_HOPPER
  SlabRing ring(shared_address(&storage()));
  if (threadIdx.x == 0) {
    barrier_init(room_for_sums(), (multiplying_warps + storing_warps) * warp_size);
    barrier_init(sums_left(), multiplying_warps * warp_size);
    ring.initialise(multiplying_warps);
  }
  cluster_arrive();
  cluster_wait();
  admit_next_kernel();
  await_earlier_kernel();

  const int warp = warp_index();
  if (warp < multiplying_warps) {
    grow_registers<224>();
    TileSums<Sum> sums;
    for_each_tile(work, [&](auto... tile) { sums.multiply(work, ring, warp, tile...); });
  } else {
    shrink_registers<56>();
    if (warp == multiplying_warps + storing_warps) {
      if (lane_index() == 0) copy_slabs(work, ring);
    } else {
      store_tiles(work, ring, warp - multiplying_warps, Sum::least_terms);
    }
  }
#endif
}

template <class Sum>
void launch_multiply(const SplitProduct& work, cudaStream_t stream) {
  const int tiles = work.a.lines / cluster_rows * (work.b.lines / Slab::lines);
  const dim3 grid(cluster_size, lesser(tiles, multiprocessors() / cluster_size));
  Launch{"sgemm", grid, multiply_threads, stream, sizeof(RingStorage), cluster_size}.early(true, multiply_kernel<Sum>,
                                                                                           work);
}

}  // namespace anywarp::kernels::detail::hopper
