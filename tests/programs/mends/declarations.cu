// Declarations and constants that nvcc accepts and clang rejects.
// clang-format off
#include <cstdio>
#include <type_traits>

#define BOTH __host__ __device__
#define SIZE_OF_RESULT(call) sizeof(call)

struct Counter {
  int* count;
  BOTH Counter(int* count);
  BOTH ~Counter();
};
Counter::Counter(int* count) : count(count) {}
Counter::~Counter() { ++*count; }

struct Shape { static constexpr int rows = 2; static constexpr BOTH int size() { return 6; } };
template <int n> __device__ int constant() { return n; }
template <class T> struct Derived : T {
  __device__ int sum(const T& other) { return constant<this->rows>() + constant<other.size() + 1>(); }
};

__device__ __nv_pure__ short only_on_device(int) { return 1; }
double only_on_host(int);

template <class T> __global__ void show() {
  __device__ __shared__ T count;
  count = 0;
  { Counter counter(&count); }
  decltype(only_on_host(1)) half = 0.5;
  printf("%d %d %g\n", count, Derived<Shape>{}.sum({}), half);
}

int main() {
  show<int><<<1, 1>>>();
  cudaDeviceSynchronize();
  using Result = decltype(only_on_device(1));
  printf("%d %zu\n", std::is_same_v<Result, short>, SIZE_OF_RESULT(only_on_device(2)));
}

// recorded: NVIDIA H100 80GB HBM3, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda
