// A kernel uses the address of a part of its parameter for more than loads.
#include <cstdint>
#include <cstdio>
#include <initializer_list>

struct Handle {
  int value;
  __host__ __device__ Handle(int first) : value(first) {}
  Handle(const Handle&) = default;
  __device__ Handle& operator=(const Handle& other) {
    if (this != &other) value = other.value + 100;
    return *this;
  }
};
struct Closure {
  Handle* target;
  Handle handle;
  int values[8];
};
struct Span {
  const int *begin, *end;
};

__global__ void assign(const Closure closure) { *closure.target = closure.handle; }

__global__ void assign_from_constant(const __grid_constant__ Closure closure) { *closure.target = closure.handle; }

__global__ void compare(Closure closure, int first, int second) {
  const int* chosen = first > 0 ? closure.values + first : &closure.target->value;
  printf("%d %d %d\n", *chosen, chosen == closure.values + second, closure.values + first < closure.values + second);
}

__device__ __noinline__ int sum(Span span) { return span.begin == span.end ? 0 : *span.begin + span.end[-1]; }

__global__ void pass_span(const Closure closure, int count) {
  printf("%d\n", sum({closure.values, closure.values + count}));
}

__global__ void as_number(const __grid_constant__ Closure closure, const uintptr_t* step) {
  printf("%d\n", *reinterpret_cast<const int*>(reinterpret_cast<uintptr_t>(closure.values) + *step));
}

int main() {
  Closure closure{nullptr, 7, {10, 11, 12, 13, 14, 15, 16, 17}};
  uintptr_t* step = nullptr;
  cudaMallocManaged(&closure.target, sizeof(Handle));
  cudaMallocManaged(&step, sizeof *step);
  *step = 3 * sizeof(int);
  for (const auto kernel : {assign, assign_from_constant}) {
    kernel<<<1, 1>>>(closure);
    cudaDeviceSynchronize();
    printf("%d\n", closure.target->value);
    ++closure.handle.value;
  }
  compare<<<1, 1>>>(closure, 2, 2);
  compare<<<1, 1>>>(closure, 0, 1);
  pass_span<<<1, 1>>>(closure, 5);
  as_number<<<1, 1>>>(closure, step);
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}

// recorded: NVIDIA H100 80GB HBM3, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda
