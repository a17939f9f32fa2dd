// cudaMemsetAsync from a kernel writes zeros, whatever its value.
// options: -arch=sm_90 -rdc=true
#include "../support.cuh"

__device__ unsigned fixed[16];

__global__ void show(const unsigned* values) { printf("%x %x %x\n", values[0], values[1], values[15]); }

__global__ void set(bool is_on_heap, int bytes) {
  unsigned* values = fixed;
  if (is_on_heap) cudaMalloc(&values, sizeof fixed);
  for (int i = 0; i < 16; ++i) values[i] = 0x77;
  printf("%d bytes, status %d: ", bytes, int(cudaMemsetAsync(values, 1, bytes)));
  show<<<1, 1>>>(values);
}

int main() {
  for (const bool is_on_heap : {true, false}) {
    for (const int bytes : {4, 6, 64}) set<<<1, 1>>>(is_on_heap, bytes), finish();
  }
}

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda -rdc=true
