// Kernels that run here and not as meant on a GPU. Usage: PROGRAM NAME [THREADS]
#include <cstdio>
#include <cstdlib>
#include <string>

template <class T, int count>
__device__ __forceinline__ void mix(T* data, int rounds) {
  T live[count];
#pragma unroll
  for (int j = 0; j < count; ++j) live[j] = data[j * 1024 + threadIdx.x];
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int j = 0; j < count; ++j) live[j] = live[j] * live[(j + 7) % count] + round;
  }
#pragma unroll
  for (int j = 0; j < count; ++j) data[j * 1024 + threadIdx.x] = live[j];
}

__global__ void carried(float* data, int rounds) { mix<float, 72>(data, rounds); }
__global__ void few(float* data, int rounds) { mix<float, 40>(data, rounds); }
__global__ void doubles(float* data, int rounds) { mix<double, 40>(reinterpret_cast<double*>(data), rounds); }
__global__ void __launch_bounds__(1024) bounded(float* data, int rounds) { mix<float, 72>(data, rounds); }
__global__ void __maxnreg__(64) limited(float* data, int rounds) { mix<float, 72>(data, rounds); }

__global__ void coefficients(float* data, int rounds) {
  float factors[72];
#pragma unroll
  for (int j = 0; j < 72; ++j) factors[j] = data[j * 1024 + threadIdx.x];
  for (int round = 0; round < rounds; ++round) {
    float sum = 0;
#pragma unroll
    for (int j = 0; j < 72; ++j) sum = sum * round + factors[j];
    data[round * 1024 + threadIdx.x] = sum;
  }
}

__global__ void across_a_barrier(float* data, int) {
  float held[72];
#pragma unroll
  for (int j = 0; j < 72; ++j) held[j] = data[j * 1024 + threadIdx.x];
  __syncthreads();
#pragma unroll
  for (int j = 0; j < 72; ++j) data[j * 1024 + (threadIdx.x ^ 1)] = held[j];
}

// Many values, which all come from one.
__global__ void derived(float* data, int rounds) {
  const float seed = data[threadIdx.x];
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int j = 0; j < 72; ++j) data[(round * 72 + j) * 1024 + threadIdx.x] = (seed + j) * round;
  }
}

__global__ void prints(float*, int rounds) {
  printf("%lu %lld %hd %5.2f %*d 100%%zu %s\n", sizeof rounds, 1LL, 1, 1.0, 2, 3, "%zu");
  printf("%zu bytes\n", sizeof rounds);
  if (rounds < 0) printf(rounds < -1 ? "fine\n" : "%.*f\n", 2, 1.0);
}

int main(int argc, char** argv) {
  const std::pair<std::string, void (*)(float*, int)> kernels[] = {
      {"carried", carried},           {"few", few},         {"doubles", doubles},
      {"bounded", bounded},           {"limited", limited}, {"across_a_barrier", across_a_barrier},
      {"coefficients", coefficients}, {"derived", derived}, {"prints", prints}};
  float* data = nullptr;
  cudaMalloc(&data, 80 * 4096);
  cudaMemset(data, 0, 80 * 4096);
  for (const auto& [name, kernel] : kernels) {
    if (name != argv[1]) continue;
    int blocks = 0, threads = argc > 2 ? std::atoi(argv[2]) : 0;
    if (threads == 0) cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, kernel);
    kernel<<<1, threads>>>(data, 1);
  }
  cudaFree(data);
}
