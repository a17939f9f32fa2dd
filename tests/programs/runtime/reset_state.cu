// What cudaDeviceReset forgets.
#include <cstdio>
#define SAY(...) printf("%s: %s\n", #__VA_ARGS__, cudaGetErrorName(__VA_ARGS__))
__device__ int plain = 1;
__managed__ int managed = 1;
__global__ void bump(bool is_awaited = true) {
  if (is_awaited) printf("plain %d managed %d\n", plain++, managed++);
}
int main() {
  cudaDeviceSetLimit(cudaLimitStackSize, 4096);
  cudaFuncSetAttribute(bump, cudaFuncAttributeMaxDynamicSharedMemorySize, 100000);
  cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync);
  void *d, *pooled;
  cudaMalloc(&d, 4);
  cudaMallocAsync(&pooled, 4, 0);
  static char host[4096];
  cudaHostRegister(host, 4096, 0);
  cudaMemPool_t pool;
  cudaDeviceGetDefaultMemPool(&pool, 0);
  unsigned long long keep = 77;
  cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep);
  bump<<<1, 1>>>();
  cudaDeviceSynchronize();
  SAY(cudaDeviceReset());
  bump<<<1, 1>>>();
  SAY(cudaDeviceSynchronize());
  size_t stack;
  unsigned flags;
  cudaDeviceGetLimit(&stack, cudaLimitStackSize);
  cudaGetDeviceFlags(&flags);
  cudaDeviceGetDefaultMemPool(&pool, 0);
  cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep);
  printf("stack %d flags %u threshold %llu\n", (int)stack, flags, keep);
  bump<<<1, 1, 100000>>>(false);
  SAY(cudaGetLastError());
  SAY(cudaHostUnregister(host));
  SAY(cudaMemset(pooled, 0, 4));
  SAY(cudaFree(pooled));
}

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda
