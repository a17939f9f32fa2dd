// The other side's overload is also chosen where only a call's type is asked for.
// clang-format off
#include <cstdio>
#include <type_traits>
#include <utility>

struct Functor {
  __device__ char operator()(int) const { return 1; }
  double operator()(long) const { return 2; }
};
template <class T> struct Getter {
  __device__ short get(T) const { return 1; }
  float get(long) const { return 2; }
};
__device__ char pick(int) { return 1; }
double pick(long) { return 2; }

template <class T> using Picked = decltype(pick(T()));
template <class T> auto by_signature(T value) -> decltype(pick(value));
template <class T> struct Trait { using type = decltype(std::declval<Getter<int>>().get(T())); };
using Global = decltype(pick(1));

#define SIZES(T) \
  printf("%d %d %d %d %d %d\n", int(sizeof(std::invoke_result_t<Functor, T>)), int(sizeof(Picked<T>)), \
         int(sizeof(by_signature(T()))), int(sizeof(typename Trait<T>::type)), int(sizeof(pick(T()))), int(sizeof(Global)))

// The passes must agree on its name.
template <class Result> __global__ void show() { printf("%d\n", int(sizeof(Result))); }

template <class T> __global__ void on_device() { SIZES(T); }

template <class T> void on_both() {
  SIZES(T);
  on_device<T><<<1, 1>>>();
  show<std::invoke_result_t<Functor, T>><<<1, 1>>>();
  puts(cudaGetErrorName(cudaDeviceSynchronize()));
}

__global__ void plain() {
  decltype(Getter<int>().get(1L)) value = pick(1);
  printf("%d %g\n", int(sizeof value), value);
}

int main() {
  on_both<int>();
  on_both<long>();
  const decltype(Functor()(1)) value = pick(1L);
  printf("%d %d\n", int(sizeof value), value);
  plain<<<1, 1>>>();
  puts(cudaGetErrorName(cudaDeviceSynchronize()));
}

// recorded: NVIDIA H100 80GB HBM3, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda
