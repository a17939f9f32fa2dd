// A warpgroup's product starts when its last warp is there. CUTLASS's first Hopper tutorial relies on that.
// options: -arch=compute_90a -code=sm_90a
#include "../support.cuh"

__global__ void multiply(int late_warp, float* sums) {
  __shared__ alignas(128) unsigned tile[512];
  for (int i = threadIdx.x; i < 512; i += 128) tile[i] = 0;
  __syncthreads();
  if (threadIdx.x / 32 == late_warp) {
    for (int i = 0; i < 20; ++i) __nanosleep(1000);
    for (int i = threadIdx.x % 32; i < 512; i += 32) tile[i] = 0x3c003c00;  // Two ones.
  }
  const uint64_t descriptor = __cvta_generic_to_shared(tile) >> 4 | 8ULL << 16 | 16ULL << 32;
  float d[4] = {};
  asm volatile(
      "fence.proxy.async;\n"
      "wgmma.fence.sync.aligned;\n"
      "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %4, 1, 1, 1, 0, 0;\n"
      "wgmma.commit_group.sync.aligned;\n"
      "wgmma.wait_group.sync.aligned 0;"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "l"(descriptor)
      : "memory");
  atomicAdd(&sums[threadIdx.x / 32], d[0] + d[1] + d[2] + d[3]);
}

int main() {
  for (int late_warp = 0; late_warp < 4; ++late_warp) {
    OnDevice<float> sums(4);
    multiply<<<1, 128>>>(late_warp, sums);
    for (const float sum : sums.values()) printf("%g ", sum);
    printf("\n");
  }
}

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 --extended-lambda -arch=compute_90a -code=sm_90a
