// Cooperative groups: ranks of partitions, shuffles out of range, and operations that do not commute.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cstdio>
namespace cg = cooperative_groups;
__managed__ int out[14][32];
__global__ void k() {
  const int t = threadIdx.x;
  auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  auto eight = cg::tiled_partition<8>(warp);
  auto odd = cg::binary_partition<32>(warp, t & 1);
  auto label = cg::labeled_partition(warp, 2 - t % 3);
  out[0][t] = 10 * odd.meta_group_rank() + odd.meta_group_size();
  out[1][t] = 10 * label.meta_group_rank() + label.meta_group_size();
  out[2][t] = eight.shfl(t, t + 1);
  auto all = cg::coalesced_threads();
  out[3][t] = all.shfl(t, all.thread_rank() + 1);
  out[4][t] = cg::inclusive_scan(eight, t, [](int a, int b) { return a; });
  out[5][t] = cg::reduce(eight, t, [](int a, int b) { return a; });
  out[6][t] = cg::exclusive_scan(eight, t + 1, cg::less<int>());
  out[7][t] = cg::reduce(odd, t, [](int a, int b) { return a; });
  out[8][t] = cg::inclusive_scan(odd, t, [](int a, int b) { return a; });
  out[9][t] = odd.shfl_down(t, 3);
  out[10][t] = cg::exclusive_scan(eight, 2, [](int a, int b) { return a * b; });
  out[11][t] = eight.shfl_xor(t, 9);
  out[12][t] = cg::reduce(warp, (signed char)(t + 100), cg::plus<signed char>());
  out[13][t] = 100 * cg::this_thread().meta_group_rank() + cg::this_thread().meta_group_size();
}
int main() {
  k<<<1, 32>>>();
  cudaDeviceSynchronize();
  const char* names[] = {"binary meta",
                         "labeled meta",
                         "tile shfl past end",
                         "coalesced shfl past end",
                         "scan keeps left",
                         "reduce keeps left",
                         "exclusive min",
                         "coalesced reduce keeps left",
                         "coalesced scan keeps left",
                         "shfl_down",
                         "exclusive product",
                         "xor 9",
                         "char sum",
                         "this_thread meta"};
  for (int r = 0; r < 14; ++r) {
    printf("%s:", names[r]);
    for (int t : {0, 1, 2, 3, 7, 8, 9, 30, 31}) printf(" %d", out[r][t]);
    printf("\n");
  }
}

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda
