// An access past a block's shared memory faults, however its address is made. Each case needs a process of its own.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>

extern __shared__ int words[];

__global__ void in_steps(int* out, int) {
  const int t = threadIdx.x;
  words[t] = t;
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    __syncthreads();
    if (t < half) words[t] += words[t + half];
  }
  *out = words[0];
}

__global__ void in_loop(int* out, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x) words[i] = i;
  __syncthreads();
  *out = words[0];
}

__global__ void by_gather(int* out, int n) { out[threadIdx.x] = words[threadIdx.x * threadIdx.x % n]; }
__global__ void by_atomic(int*, int n) { atomicAdd(&words[threadIdx.x * 255 % n], 1); }

__global__ void by_pointer(int* out, int n) {
  int* volatile either = n > 0 ? words : out;
  either[threadIdx.x * n / 256] = 1;
}

int main() {
  const struct {
    const char* name;
    void (*kernel)(int*, int);
  } cases[] = {
      {"steps", in_steps}, {"loop", in_loop}, {"gather", by_gather}, {"atomic", by_atomic}, {"pointer", by_pointer}};
  for (const auto& each : cases) {
    for (const int count : {4096, 1024, 0}) {
      fflush(stdout);
      if (fork() != 0) {
        wait(nullptr);
        continue;
      }
      int* out;
      cudaMalloc(&out, 4096 * sizeof(int));
      each.kernel<<<1, 256, count * sizeof(int)>>>(out, 4096);
      printf("%s with %d words: %s\n", each.name, count, cudaGetErrorName(cudaDeviceSynchronize()));
      return 0;
    }
  }
}

// recorded: NVIDIA H100 80GB HBM3, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda
