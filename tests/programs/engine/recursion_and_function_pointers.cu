// Divergent and mutual recursion, a barrier inside recursion, and device function pointers, one of them routed through
// the host.
#include <cuda_runtime.h>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "../support.cuh"

__device__ __noinline__ int paths(int a, int b) { return a == 0 || b == 0 ? 1 : paths(a - 1, b) + paths(a, b - 1); }
__device__ int pong(int n, int* trail);
__device__ __noinline__ int ping(int n, int* trail) {
  int mine = *trail + n;
  return n == 0 ? mine : pong(n - 1, &mine) + mine;
}
__device__ __noinline__ int pong(int n, int* trail) {
  *trail *= 2;
  return n == 0 ? -1 : 3 * ping(n - 1, trail);
}
__device__ __noinline__ int fold(int* s, int width) {
  if (width == 1) return s[0];
  int before = s[0];
  __syncthreads();
  if (threadIdx.x < width / 2) s[threadIdx.x] += s[threadIdx.x + width / 2];
  __syncthreads();
  return fold(s, width / 2) * 2 - before;
}

using Op = int (*)(int, int);
__device__ int add(int a, int b) { return a + b; }
__device__ int gcd(int a, int b) { return b == 0 ? a : gcd(b, a % b); }
__device__ int mixBits(int a, int b) { return (a << 3) ^ b; }
__device__ Op table[3] = {add, gcd, mixBits};
__global__ void calls(int* out, Op chosen) {
  __shared__ int s[64];
  int t = threadIdx.x, seed = t;
  int* o = out + 5 * t;
  o[0] = paths(t % 5, t % 6);
  o[1] = ping(t % 8, &seed);
  o[2] = table[t % 3](t + 12, 18);
  o[3] = chosen(t * 6, 84);
  s[t] = t;
  __syncthreads();
  o[4] = fold(s, 64);
}

int main() {
  CHECK(cudaDeviceSetLimit(cudaLimitStackSize, 2048));
  Op chosen = nullptr;
  CHECK(cudaMemcpyFromSymbol(&chosen, table, sizeof(Op), sizeof(Op)));
  int* out = zeros<int>(320);
  calls<<<1, 64>>>(out, chosen);
  finish();
  std::vector<int> h = to_host(out, 320);
  for (int k = 0; k < 5; ++k) printf("%d ", h[5 * 29 + k]);
  printf("%08x\n", digest(h));
  CHECK(cudaFree(out));
}

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda
