// Cooperative groups tiles of several sizes with reductions, scans, partitions, tile barriers and an asynchronous copy.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "../support.cuh"

template <class T>
std::vector<T> ramp(size_t n, int period) {
  std::vector<T> v(n);
  for (size_t i = 0; i < n; ++i) v[i] = T((i * 7 + 3) % period);
  return v;
}

namespace cg = cooperative_groups;
constexpr int kRows = 11, kThreads = 128;
__global__ void tiles(const int* in, int* out, int* counter) {
  __shared__ int loaded[kThreads], swapped[kThreads];
  cg::thread_block block = cg::this_thread_block();
  cg::memcpy_async(block, loaded, in, sizeof loaded);
  cg::wait(block);
  int t = block.thread_rank(), v = loaded[kThreads - 1 - t];
  auto pairOfWarps = cg::tiled_partition<64>(block);
  auto warp = cg::tiled_partition<32>(block);
  auto eight = cg::tiled_partition<8>(warp);
  auto four = cg::tiled_partition<4>(block);
  auto put = [&](int row, int x) { out[row * kThreads + t] = x; };
  put(0, cg::reduce(warp, v, cg::plus<int>()));
  put(1, cg::reduce(eight, v, [](int a, int b) { return a ^ b; }));
  put(2, cg::reduce(pairOfWarps, v, cg::greater<int>()));
  put(3, cg::inclusive_scan(eight, v));
  put(4, cg::exclusive_scan(warp, v));
  put(5, four.shfl(v, 3) + 1000 * four.meta_group_rank());
  put(6, eight.ballot(v & 1));
  auto labelled = cg::labeled_partition(warp, v % 3);
  put(7, cg::reduce(labelled, v, cg::plus<int>()) * 100 + labelled.size());
  auto side = cg::binary_partition(warp, v > 40);
  put(8, side.thread_rank() + 100 * side.shfl(v, 0));
  swapped[t] = v;
  eight.sync();
  put(9, swapped[t ^ 7]);
  put(10, eight.match_any(v % 2));
  if (v % 4 == 1) {
    cg::coalesced_group active = cg::coalesced_threads();
    if (active.thread_rank() == 0) atomicAdd(counter, (int)active.size());
  }
}

int main() {
  int* in = to_device(ramp<int>(kThreads, 97));
  int* out = zeros<int>(kRows * kThreads);
  int* counter = zeros<int>(1);
  tiles<<<1, dim3(16, 8)>>>(in, out, counter);
  finish();
  for (int r = 0; r < kRows; ++r) {
    std::vector<int> h = to_host(out + r * kThreads, kThreads);
    printf("row %d: %d %d %08x\n", r, h[5], h[126], digest(h));
  }
  printf("counted %d\n", to_host(counter, 1)[0]);
  for (int* p : {in, out, counter}) CHECK(cudaFree(p));
}

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda
