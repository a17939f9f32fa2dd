// A comparison with a NaN is false, also with a signalling one, so a clamp made of setp and selp gives its bound.
#include <cstdio>

#define CLAMP(name, T, letter, type, test)                                                                   \
  __device__ T name(T x) {                                                                                   \
    asm("{.reg .pred p; setp." test "." type " p, %0, 2.0; selp." type " %0, %0, 2.0, p;}" : "+" letter(x)); \
    return x;                                                                                                \
  }
CLAMP(at_least, float, "f", "f32", "gt")
CLAMP(at_most, float, "f", "f32", "le")
CLAMP(at_least, double, "d", "f64", "ge")
CLAMP(at_most, double, "d", "f64", "lt")

template <class T>
__global__ void clamp(const T* in, T* out) {
  out[threadIdx.x] = at_least(in[threadIdx.x]);
  out[32 + threadIdx.x] = at_most(in[threadIdx.x]);
  out[64 + threadIdx.x] = at_least(in[0]);
}

template <class T>
void show(T signalling) {
  T* data = nullptr;
  cudaMallocManaged(&data, 128 * sizeof(T));
  for (int lane = 0; lane < 32; ++lane) data[lane] = lane == 0 ? signalling : lane;
  clamp<<<1, 32>>>(data, data + 32);
  cudaDeviceSynchronize();
  for (const T* row : {data + 32, data + 64, data + 96}) printf("%g %g %g\n", row[0], row[1], row[3]);
}

int main() {
  show(__builtin_nansf("1"));
  show(__builtin_nans("1"));
}

// recorded: NVIDIA H100 80GB HBM3, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda
