// Runs kernels of one signature, and prints a digest of each output.
#pragma once

#include <cstdio>
#include <vector>

constexpr int count = 1 << 16;
#define KERNEL(name) extern "C" __global__ void name(const float* in, float* out, int n, int m)

__device__ int global_x() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ int global_y() { return blockIdx.y * blockDim.y + threadIdx.y; }

float *in, *out;

void launch(const char* name, void (*kernel)(const float*, float*, int, int), dim3 grid, dim3 block, int n, int m) {
  cudaMemcpy(out, in, count * sizeof(float), cudaMemcpyDeviceToDevice);
  kernel<<<grid, block, 4096>>>(in, out, n, m);
  std::vector<unsigned> words(count);
  cudaMemcpy(words.data(), out, count * sizeof(float), cudaMemcpyDeviceToHost);
  unsigned long long digest = 0;
  for (const unsigned word : words) digest = (digest ^ digest >> 29) * 0x9e3779b97f4a7c15 + word;
  printf("%s %d %d: %016llx %s\n", name, n, m, digest, cudaGetErrorName(cudaGetLastError()));
}
#define LAUNCH(kernel, ...) launch(#kernel, kernel, __VA_ARGS__)

void fill_input() {
  std::vector<float> values(count);
  for (unsigned i = 0; i < count; ++i) values[i] = (i * i * 2654435761u >> 8) * 0x1p-24f;
  cudaMalloc(&in, count * sizeof(float));
  cudaMalloc(&out, count * sizeof(float));
  cudaMemcpy(in, values.data(), count * sizeof(float), cudaMemcpyHostToDevice);
}
