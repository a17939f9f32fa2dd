// Threads and whole warps return before later barriers and votes, which wait only for threads that have not exited.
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

__global__ void reverseTail(const int* in, int* out, int n) {
  __shared__ int stage[128];
  int t = threadIdx.x, base = blockIdx.x * 128;
  if (base + t >= n) return;
  stage[t] = in[base + t];
  __syncthreads();
  out[base + t] = stage[min(128, n - base) - 1 - t];
}

__global__ void shrinkingSum(const int* in, int* out) {
  __shared__ int part[256];
  int t = threadIdx.x;
  part[t] = in[t];
  __syncthreads();
  for (int d = 128; d > 0; d /= 2) {
    if (t >= d) return;
    part[t] += part[t + d];
    __syncthreads();
  }
  *out = part[0];
}

__global__ void survivors(unsigned* out) {
  if (threadIdx.x % 3 == 0) return;
  out[threadIdx.x] = __ballot_sync(0xffffffffu, 1);
}

int main() {
  const int n = 301;
  int* in = to_device(ramp<int>(n, 113));
  int* out = zeros<int>(n);
  unsigned* votes = zeros<unsigned>(64);
  reverseTail<<<3, 128>>>(in, out, n);
  finish();
  printf("reverse %08x\n", digest(to_host(out, n)));
  shrinkingSum<<<1, 256>>>(in, out);
  finish();
  printf("sum %d\n", to_host(out, 1)[0]);
  survivors<<<1, 64>>>(votes);
  finish();
  std::vector<unsigned> h = to_host(votes, 64);
  printf("votes %08x %08x\n", h[1], h[62]);
  CHECK(cudaFree(in));
  CHECK(cudaFree(out));
  CHECK(cudaFree(votes));
}

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda
