// What the kinds of group are built from.
#pragma once
#pragma clang system_header

#define __ANYWARP_METHOD __device__ __ANYWARP_INLINE

namespace __anywarp {

__ANYWARP_DEVICE unsigned lane() { return __nvvm_read_ptx_sreg_laneid(); }
__ANYWARP_DEVICE unsigned block_size() { return blockDim.x * blockDim.y * blockDim.z; }
__ANYWARP_DEVICE unsigned rank_in_block() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
__ANYWARP_DEVICE unsigned long long blocks_in_grid() { return (unsigned long long)gridDim.x * gridDim.y * gridDim.z; }
__ANYWARP_DEVICE unsigned long long block_in_grid() {
  return ((unsigned long long)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}

// Shuffles a value of any trivially copyable type, a word at a time.
template <class _Value, class _Shuffle>
__ANYWARP_DEVICE _Value shuffle_words(_Value value, _Shuffle shuffle) {
  unsigned words[(sizeof value + 3) / 4] = {};
  __builtin_memcpy(words, (const void*)&value, sizeof value);
#pragma unroll
  for (unsigned i = 0; i < sizeof words / 4; ++i) words[i] = shuffle(words[i]);
  __builtin_memcpy((void*)&value, words, sizeof value);
  return value;
}
#define __ANYWARP_SHUFFLE_ANY(value, expression) \
  __anywarp::shuffle_words(value, [=](unsigned word) __attribute__((always_inline, nodebug)) { return expression; })

// A barrier in memory for groups that the hardware has none for. Zero is its initial state.
struct counting_barrier {
  unsigned arrived, generation;
};

// One thread speaks for each party. The last to arrive wraps the count to zero and starts the next generation.
#define __ANYWARP_COUNTING_BARRIER(group, scope)                                                                 \
  __ANYWARP_DEVICE unsigned arrive_in_##group(counting_barrier& barrier, unsigned parties) {                     \
    unsigned generation, earlier;                                                                                \
    asm volatile("ld.relaxed." scope ".u32 %0, [%1];" : "=r"(generation) : "l"(&barrier.generation) : "memory"); \
    asm volatile("atom.acq_rel." scope ".inc.u32 %0, [%1], %2;"                                                  \
                 : "=r"(earlier)                                                                                 \
                 : "l"(&barrier.arrived), "r"(parties - 1)                                                       \
                 : "memory");                                                                                    \
    if (earlier == parties - 1)                                                                                  \
      asm volatile("red.release." scope ".add.u32 [%0], 1;" ::"l"(&barrier.generation) : "memory");              \
    return generation;                                                                                           \
  }                                                                                                              \
  __ANYWARP_DEVICE void wait_in_##group(counting_barrier& barrier, unsigned generation) {                        \
    unsigned now;                                                                                                \
    do {                                                                                                         \
      asm volatile("ld.acquire." scope ".u32 %0, [%1];" : "=r"(now) : "l"(&barrier.generation) : "memory");      \
    } while (now == generation);                                                                                 \
  }
__ANYWARP_COUNTING_BARRIER(block, "cta")
__ANYWARP_COUNTING_BARRIER(grid, "gpu")
#undef __ANYWARP_COUNTING_BARRIER

__ANYWARP_DEVICE bool is_cooperative() {
  unsigned workspace;
  asm("mov.u32 %0, %%envreg2;" : "=r"(workspace));
  return workspace != 0;
}

// Launches on different streams may overlap, so each takes its own.
__ANYWARP_DEVICE counting_barrier& grid_barrier() {
  static __device__ counting_barrier barriers[256];
  unsigned long long launch;
  asm("mov.u64 %0, %%gridid;" : "=l"(launch));
  return barriers[launch % 256];
}

__ANYWARP_DEVICE unsigned arrive_at_grid_barrier() {
  if (!is_cooperative()) __trap();
  __syncthreads();
  return rank_in_block() == 0 ? arrive_in_grid(grid_barrier(), blocks_in_grid()) : 0;
}

__ANYWARP_DEVICE void wait_at_grid_barrier(unsigned generation) {
  if (rank_in_block() == 0) wait_in_grid(grid_barrier(), generation);
  __syncthreads();
}

__ANYWARP_DEVICE void sync_grid() { wait_at_grid_barrier(arrive_at_grid_barrier()); }

// The barriers of the tiles of 64 to 1024 threads, numbered like a binary heap.
__ANYWARP_METHOD counting_barrier* tile_barriers() {
  __shared__ counting_barrier barriers[32];
  return barriers;
}

__ANYWARP_DEVICE void sync_warps(unsigned threads) {
  __syncwarp();
  counting_barrier& barrier = tile_barriers()[(1024 + rank_in_block()) / threads];
  if (lane() == 0) wait_in_block(barrier, arrive_in_block(barrier, threads / 32));
  __syncwarp();
}

}  // namespace __anywarp
