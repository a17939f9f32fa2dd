// Warp functions, counting barriers, atomics of every scope, and loads and stores with cache hints.
// The recording is from a host whose char is signed.
// options: -arch=sm_80 -Xcompiler -fsigned-char
#include "table.cuh"

// clang-format off
#define WARP(ROW) \
  ROW(__shfl_sync(all, a, lane * 7)) ROW(__shfl_sync(all, x, lane * 7)) ROW(__shfl_sync(all, wide, lane * 7)) \
  ROW(__shfl_sync(all, p, lane * 7)) ROW(__shfl_up_sync(all, a, 3)) ROW(__shfl_up_sync(all, x, 3)) \
  ROW(__shfl_up_sync(all, wide, 3)) ROW(__shfl_up_sync(all, p, 3)) ROW(__shfl_down_sync(all, a, 5)) \
  ROW(__shfl_down_sync(all, x, 5)) ROW(__shfl_down_sync(all, wide, 5)) ROW(__shfl_down_sync(all, p, 5)) \
  ROW(__shfl_xor_sync(all, a, 9)) ROW(__shfl_xor_sync(all, x, 9)) ROW(__shfl_xor_sync(all, wide, 9)) \
  ROW(__shfl_xor_sync(all, p, 9)) ROW(__shfl_sync(all, a, 11, 8)) ROW(__shfl_up_sync(all, a, 3, 8)) \
  ROW(__shfl_down_sync(all, a, 5, 8)) ROW(__shfl_xor_sync(all, a, 9, 8)) ROW(__shfl_sync(all, (char)a, 4)) \
  ROW(__shfl_sync(all, (size_t)wide, 4)) ROW(__ballot_sync(all, a & 4)) ROW(__all_sync(half, lane < 20)) \
  ROW(__any_sync(half, lane == 3)) ROW(__uni_sync(half, lane < 20)) ROW(__activemask()) \
  ROW(__match_any_sync(all, a % 5)) ROW(__match_any_sync(all, (double)(a % 3))) \
  ROW(__match_all_sync(half, lane / 24, &same)) ROW(same) ROW(__reduce_add_sync(half, a)) \
  ROW(__reduce_min_sync(half, a)) ROW(__reduce_max_sync(half, a)) ROW(__reduce_and_sync(half, a)) \
  ROW(__reduce_or_sync(half, a)) ROW(__reduce_xor_sync(half, a)) ROW(__reduce_min_sync(all, (int)a)) \
  ROW(__reduce_max_sync(all, (int)a)) ROW(__syncthreads_count(a & 1)) ROW((bool)__syncthreads_and(a != 0)) \
  ROW((bool)__syncthreads_or(thread == 70))

#define MEMORY(ROW) \
  ROW(__ldg((const signed char*)words + lane)) ROW(__ldg((const float4*)words + lane).z) \
  ROW(__ldg((const double2*)words + lane).y) ROW(__ldca((const short*)words + lane)) \
  ROW(__ldcg((const int*)words + lane)) ROW(__ldcs((const uint4*)words + lane).w) \
  ROW(__ldlu((const long long*)words + lane)) ROW(__ldcv((const uchar4*)words + lane).y) \
  ROW(__ldcs((const unsigned char*)words + lane)) ROW(__isGlobal(words)) ROW(__isShared(words)) \
  ROW(__isShared(staging)) ROW(__isConstant(coefficients)) \
  ROW(*(unsigned*)__cvta_shared_to_generic(__cvta_generic_to_shared(staging + lane)))

#define ATOMIC(ROW) \
  ROW(AFTER(int, atomicAdd(cell, b))) ROW(AFTER(float, atomicAdd(cell, x))) ROW(AFTER(double, atomicAdd(cell, p))) \
  ROW(AFTER(Wide, atomicAdd(cell, wide))) ROW(AFTER(unsigned, atomicSub(cell, b))) \
  ROW(AFTER(float, atomicExch(cell, x))) ROW(AFTER(Wide, atomicExch(cell, wide))) \
  ROW(AFTER(int, atomicMin(cell, b))) ROW(AFTER(unsigned, atomicMin(cell, b))) \
  ROW(AFTER(long long, atomicMax(cell, wide))) ROW(AFTER(Wide, atomicMax(cell, wide))) \
  ROW(AFTER(unsigned, atomicInc(cell, b))) ROW(AFTER(unsigned, atomicDec(cell, b))) \
  ROW(AFTER(int, atomicAnd(cell, b))) ROW(AFTER(Wide, atomicOr(cell, wide))) \
  ROW(AFTER(unsigned, atomicXor(cell, b))) ROW(AFTER(int, atomicCAS(cell, a + lane % 2, b))) \
  ROW(AFTER(Wide, atomicCAS(cell, a + lane % 2, wide))) ROW(AFTER(int, atomicAdd_block(cell, b))) \
  ROW(AFTER(float, atomicAdd_block(cell, x))) ROW(AFTER(double, atomicAdd_block(cell, p))) \
  ROW(AFTER(Wide, atomicAdd_block(cell, wide))) ROW(AFTER(unsigned, atomicSub_block(cell, b))) \
  ROW(AFTER(float, atomicExch_block(cell, x))) ROW(AFTER(Wide, atomicExch_block(cell, wide))) \
  ROW(AFTER(int, atomicMin_block(cell, b))) ROW(AFTER(unsigned, atomicMin_block(cell, b))) \
  ROW(AFTER(long long, atomicMax_block(cell, wide))) ROW(AFTER(Wide, atomicMax_block(cell, wide))) \
  ROW(AFTER(unsigned, atomicInc_block(cell, b))) ROW(AFTER(unsigned, atomicDec_block(cell, b))) \
  ROW(AFTER(int, atomicAnd_block(cell, b))) ROW(AFTER(Wide, atomicOr_block(cell, wide))) \
  ROW(AFTER(unsigned, atomicXor_block(cell, b))) ROW(AFTER(int, atomicCAS_block(cell, a + lane % 2, b))) \
  ROW(AFTER(Wide, atomicCAS_block(cell, a + lane % 2, wide))) ROW(AFTER(int, atomicAdd_system(cell, b))) \
  ROW(AFTER(float, atomicAdd_system(cell, x))) ROW(AFTER(double, atomicAdd_system(cell, p))) \
  ROW(AFTER(Wide, atomicAdd_system(cell, wide))) ROW(AFTER(unsigned, atomicSub_system(cell, b))) \
  ROW(AFTER(float, atomicExch_system(cell, x))) ROW(AFTER(Wide, atomicExch_system(cell, wide))) \
  ROW(AFTER(int, atomicMin_system(cell, b))) ROW(AFTER(unsigned, atomicMin_system(cell, b))) \
  ROW(AFTER(long long, atomicMax_system(cell, wide))) ROW(AFTER(Wide, atomicMax_system(cell, wide))) \
  ROW(AFTER(unsigned, atomicInc_system(cell, b))) ROW(AFTER(unsigned, atomicDec_system(cell, b))) \
  ROW(AFTER(int, atomicAnd_system(cell, b))) ROW(AFTER(Wide, atomicOr_system(cell, wide))) \
  ROW(AFTER(unsigned, atomicXor_system(cell, b))) ROW(AFTER(int, atomicCAS_system(cell, a + lane % 2, b))) \
  ROW(AFTER(Wide, atomicCAS_system(cell, a + lane % 2, wide))) \
  ROW(AFTER(unsigned short, atomicCAS(cell, (unsigned short)(a + lane % 2), (unsigned short)b))) \
  ROW(AFTER(char, (__stwb(cell, (char)b), 0))) ROW(AFTER(short, (__stcg(cell, (short)b), 0))) \
  ROW(AFTER(float, (__stcs(cell, (float)b), 0))) ROW(AFTER(double, (__stwt(cell, (double)b), 0)))
// clang-format on

using Wide = unsigned long long;

__constant__ int coefficients[4];

// Mixes what a call returns with what it leaves in the thread's own cell.
#define AFTER(T, call)                      \
  [&] {                                     \
    auto* cell = reinterpret_cast<T*>(out); \
    *cell = a;                              \
    const uint64_t old = bits_of(call);     \
    return 3 * old + bits_of(*cell);        \
  }()

#define KERNEL(name, list)                                                                                             \
  __global__ void name(uint64_t* out, int threads, const unsigned* words) {                                            \
    __shared__ unsigned staging[64];                                                                                   \
    const int thread = blockIdx.x * blockDim.x + threadIdx.x, lane = thread % warpSize;                                \
    const unsigned all = 0xffffffff, half = lane < 16 ? 0xffff : 0xffff0000, a = words[thread], b = words[thread ^ 5]; \
    const long long wide = (Wide)b << 32 | a;                                                                          \
    const float x = a % 1000;                                                                                          \
    const double p = b;                                                                                                \
    int same;                                                                                                          \
    staging[threadIdx.x] = a;                                                                                          \
    __syncthreads();                                                                                                   \
    out += thread;                                                                                                     \
    list(STORE_ROW)                                                                                                    \
  }
KERNEL(warp, WARP)
KERNEL(memory, MEMORY)
KERNEL(atomic, ATOMIC)

__global__ void contend(int* totals, float4* copied) {
  __shared__ int in_block;
  if (threadIdx.x == 0) in_block = 0;
  __syncthreads();
  atomicAdd_block(&in_block, threadIdx.x);
  atomicAdd_system(totals, 1);
  atomicMax(totals + 1, blockIdx.x * blockDim.x + threadIdx.x);
  __syncthreads();
  if (threadIdx.x == 0) atomicSub(totals + 2, in_block);
  if (threadIdx.x == 0) __stcs(copied + blockIdx.x, make_float4(1, 2, 3, blockIdx.x));
}

int main() {
  std::vector<unsigned> values(128);
  for (unsigned i = 0; i < values.size(); ++i) values[i] = (i + 1) * 0x9e3779b9;
  const OnDevice<unsigned> words(values);
  print_table(ROW_NAMES(WARP), warp, 128, words);
  print_table(ROW_NAMES(MEMORY), memory, 128, words);
  print_table(ROW_NAMES(ATOMIC), atomic, 128, words);

  OnDevice<int> totals(3);
  OnDevice<float4> copied(50);
  contend<<<50, 100>>>(totals, copied);
  printf("contended %d %d %d, stored %08x\n", totals.values()[0], totals.values()[1], totals.values()[2],
         digest(copied.values()));
}

// recorded: NVIDIA H100 80GB HBM3, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda
