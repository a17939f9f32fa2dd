// Three-dimensional blocks whose sizes are not multiples of 32: warps follow the linear thread index and the last is
// partial.
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "../support.cuh"

__global__ void layout(unsigned* out) {
  extern __shared__ unsigned tag[];
  int size = blockDim.x * blockDim.y * blockDim.z;
  int t = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  int b = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  int lanes = min(warpSize, size - t / warpSize * warpSize);
  unsigned mask = lanes == 32 ? 0xffffffffu : (1u << lanes) - 1;
  unsigned mine = threadIdx.x + 100 * threadIdx.y + 10000 * threadIdx.z;
  tag[t] = mine + 1000000 * b;
  __syncthreads();
  unsigned* o = out + 3 * (b * size + t);
  o[0] = tag[size - 1 - t];
  o[1] = __ballot_sync(mask, threadIdx.y & 1);
  o[2] = __shfl_sync(mask, mine, lanes - 1);
}

int main() {
  for (dim3 block : {dim3(5, 3, 7), dim3(1, 1, 33), dim3(1, 37, 1), dim3(31, 11, 3), dim3(3, 3, 3), dim3(1, 1, 1)}) {
    int size = block.x * block.y * block.z, n = 3 * 12 * size;
    unsigned* out = zeros<unsigned>(n);
    layout<<<dim3(2, 3, 2), block, size * sizeof(unsigned)>>>(out);
    finish();
    std::vector<unsigned> h = to_host(out, n);
    printf("%ux%ux%u: %u %08x %u %08x\n", block.x, block.y, block.z, h[0], h[1], h[2], digest(h));
    CHECK(cudaFree(out));
  }
}

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda
