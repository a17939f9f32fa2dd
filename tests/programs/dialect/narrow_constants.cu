// Floats that do not fit their integers, where the compiler knows their values as it reads the source.
// options: -w
#include <cstdio>

#define SCALED(value) ((value) * 255.0f)

constexpr float bright = 306.0f;

struct Pixel {
  unsigned char red = bright;
  short depth = -1e9;
};

template <class T>
__device__ T largest() {
  return T(1e30f);
}

__global__ void store(long long* out) {
  const float known = -3.5f;
  *out++ = (unsigned char)306.0f;
  *out++ = (signed char)-200.0;
  *out++ = (unsigned char)bright;
  *out++ = (unsigned char)known;
  *out++ = (unsigned)known;
  *out++ = (unsigned short)SCALED(300);
  *out++ = static_cast<int>(5e9);
  *out++ = (int)-5e9f;
  *out++ = (int)__builtin_huge_valf();
  *out++ = (unsigned long long)-1.0;
  *out++ = largest<int>();
  *out++ = largest<long long>();
  *out++ = largest<short>();
  *out++ = Pixel().red;
  *out++ = Pixel().depth;
  *out++ = make_uchar4(306.0f, 0, 0, 0).x;
  int least = 1e10;
  *out++ = least;
  const int limits[] = {(int)1e10, (int)-1e10};
  *out++ = limits[threadIdx.x];
  unsigned char sum = 200;
  sum += 106.0f;
  *out++ = sum;
}

int main() {
  constexpr int count = 19;
  long long* out;
  cudaMallocManaged(&out, count * sizeof *out);
  for (int index = 0; index < count; ++index) out[index] = 777;
  store<<<1, 1>>>(out);
  cudaDeviceSynchronize();
  for (int index = 0; index < count; ++index) printf("%d: %lld\n", index, out[index]);
}

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda -w
