// Casts of half and bfloat16 to each integer type, on the device and on the host: they saturate.
// The recording is from a host whose char is signed.
// options: -Xcompiler -fsigned-char
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cmath>

#include "../support.cuh"

template <class Narrow>
__host__ __device__ void convert(Narrow x, long long* out) {
  const short assigned = x;
  unsigned char byte;
  byte = x;
  const long long results[] = {(bool)x,
                               (char)x,
                               (signed char)x,
                               byte,
                               assigned,
                               static_cast<unsigned short>(x),
                               int(x),
                               (unsigned)x,
                               (long)x,
                               (long long)x,
                               (long long)(unsigned long)x,
                               (long long)(unsigned long long)x,
                               x ? 1 : 0,
                               !x};
  memcpy(out, results, sizeof results);
}

template <class Narrow>
__global__ void convert_on_device(Narrow x, long long* out) {
  convert(x, out);
}

template <class Narrow>
void show(const char* name) {
  for (const float value : {0.f,     -0.f,     0.5f, -0.5f, 1.75f, -1.75f, 127.5f, 200.f,    -200.f,    300.f,
                            40000.f, -40000.f, 7e4f, 3e9f,  -3e9f, 1e19f,  1e30f,  INFINITY, -INFINITY, NAN}) {
    const OnDevice<long long> on_device(14);
    std::vector<long long> on_host(14);
    convert_on_device<<<1, 1>>>(Narrow(value), (long long*)on_device);
    convert(Narrow(value), on_host.data());
    printf("%s %g:", name, value);
    for (const long long result : on_device.values()) printf(" %lld", result);
    if (on_host != on_device.values()) {
      printf("; on the host:");
      for (const long long result : on_host) printf(" %lld", result);
    }
    printf("\n");
  }
}

int main() {
  show<__half>("half");
  show<__nv_bfloat16>("bfloat16");
}

// The values are those of host code that nvcc 13.0 builds.
// recorded: NVIDIA H100 80GB HBM3, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda
