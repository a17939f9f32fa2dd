// An array that is cast to vectors is aligned for them, also where a helper makes the access.
#include <cstdio>

__device__ void load(const uint4* from, uint4 (&to)[1]) { to[0] = *from; }
__device__ __noinline__ void store(short* to, uint4 value) { *reinterpret_cast<uint4*>(to) = value; }
__device__ __noinline__ void pass_on(short* to, uint4 value) { store(to, value); }
__device__ __noinline__ int first(const short* values) { return values[0]; }

__global__ void kernel(const uint4* input, int index, int* sums) {
  short a[3] = {1}, inlined[17] = {}, b[3] = {2}, called[16] = {}, c[3] = {3}, walked[24] = {}, d[3] = {4};
  load(input, *reinterpret_cast<uint4(*)[1]>(&inlined[8]));
  pass_on(called + 8, *input);
  for (short* next = walked; next < walked + index + 7; next += 8) *reinterpret_cast<uint4*>(next) = *input;
  sums[0] = inlined[index], sums[1] = called[index], sums[2] = walked[index];
  sums[3] = first(a) + first(b) + first(c) + first(d);
}

int main() {
  short* input;
  int* sums;
  cudaMallocManaged(&input, 16);
  cudaMallocManaged(&sums, 16);
  for (short at = 0; at < 8; ++at) input[at] = 10 + at;
  kernel<<<1, 1>>>(reinterpret_cast<uint4*>(input), 9, sums);
  const cudaError_t status = cudaDeviceSynchronize();
  printf("%s %d %d %d %d\n", cudaGetErrorName(status), sums[0], sums[1], sums[2], sums[3]);
  cudaFree(input);
  cudaFree(sums);
}
// recorded: NVIDIA H100 80GB HBM3, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda
