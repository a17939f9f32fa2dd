// Every shuffle form at every width, with out-of-range sources, 64-bit values, partial masks and calls from two
// branches.
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "../support.cuh"

constexpr unsigned kAll = 0xffffffffu;
constexpr int kRows = 8;
__global__ void fullWarp(long long* out, int width) {
  int t = threadIdx.x, lane = t % 32, v = 100 + 3 * t;
  long long* o = out + t * kRows;
  o[0] = __shfl_sync(kAll, v, 37, width);
  o[1] = __shfl_sync(kAll, v, lane - 1, width);
  o[2] = __shfl_up_sync(kAll, v, 3, width);
  o[3] = __shfl_down_sync(kAll, v, 5, width);
  o[4] = __shfl_xor_sync(kAll, v, 9, width);
  o[5] = __shfl_down_sync(kAll, ((long long)v << 35) + lane, lane % 4, width);
  o[6] = __double_as_longlong(__shfl_xor_sync(kAll, v * 0.125, 1, width));
  o[7] = __float_as_int(__shfl_up_sync(kAll, v * 0.5f, 0, width));
}

__global__ void partialWarp(long long* out) {
  int t = threadIdx.x, lane = t % 32, v = 100 + 3 * t;
  long long* o = out + t * kRows;
  if (lane & 1)
    o[0] = __shfl_xor_sync(0xaaaaaaaau, v, 6);
  else
    o[0] = __shfl_sync(0x55555555u, v, 30);
  if (lane >= 8 && lane < 16) o[1] = __shfl_up_sync(0x0000ff00u, v, 2, 8);
  if (lane == 3 || lane == 29) o[2] = __shfl_sync(0x20000008u, v, 32 - lane);
  if (lane == 17) o[3] = __shfl_sync(1u << 17, v, 17);
  o[4] = __shfl_down_sync(0xfu << (lane & ~3), v, 1, 4);
  if (lane < 11)
    o[5] = __shfl_xor_sync(kAll, v * 2, 31);
  else
    o[6] = __shfl_xor_sync(kAll, -v, 31);
}

static void print(const char* label, int width, const std::vector<long long>& h) {
  for (int r = 0; r < kRows; ++r) {
    std::vector<long long> row;
    for (int t = 0; t < 64; ++t) row.push_back(h[t * kRows + r]);
    printf("%s width %d form %d: %lld %lld %08x\n", label, width, r, row[3], row[63], digest(row));
  }
}

int main() {
  long long* out = zeros<long long>(64 * kRows);
  partialWarp<<<1, 64>>>(out);
  finish();
  print("partial", 32, to_host(out, 64 * kRows));
  for (int width = 2; width <= 32; width *= 2) {
    fullWarp<<<1, 64>>>(out, width);
    finish();
    print("full", width, to_host(out, 64 * kRows));
  }
  CHECK(cudaFree(out));
}

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda
