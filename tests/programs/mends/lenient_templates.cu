// In a template, nvcc needs no `typename` before a constructor's call and no `this->` before a base's function, and
// lets a constexpr function have a variable that no constant can have.
#include <cstdio>
#include <vector>

struct Pair {
  __device__ Pair(int first, int second) : sum(first + second) {}
  int sum;
};
struct Traits {
  using type = Pair;
};

template <class T>
struct Base {
  __device__ T twice(T value) const { return 2 * value; }
};

template <class T, class Kinds>
struct Derived : Base<T> {
  __device__ T compute(T value) const {
    auto pair = Kinds::type(twice(value), 1);
    return pair.sum;
  }

  __host__ constexpr size_t count(Traits = {}) const {
    if constexpr (sizeof(T) > 1) {
      const std::vector<int> values(3);
      return values.size();
    }
    return 0;
  }
};

__global__ void kernel(int value) { printf("%d\n", Derived<int, Traits>().compute(value)); }

int main() {
  kernel<<<1, 1>>>(20);
  cudaDeviceSynchronize();
  printf("%zu\n", Derived<int, Traits>().count());
}
// recorded: NVIDIA H100 80GB HBM3, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda
