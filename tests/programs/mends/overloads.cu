// nvcc chooses among overloads without regard to their sides.
// options: --expt-relaxed-constexpr -w
// clang-format off
#include <cooperative_groups.h>
#include <cstdio>

namespace cg = cooperative_groups;

template <int n> __global__ void show() { printf("kernel %d\n", n); }
struct Stream { cudaStream_t handle = nullptr; };

// The other overload does not compile for the argument.
template <class T> struct Sketch {
  template <class Group> __device__ constexpr int clear(const Group& group);
  __host__ constexpr int clear(Stream stream = {});
};
template <class T> template <class Group> __device__ constexpr int Sketch<T>::clear(const Group& group) { return group.size(); }
template <class T> __host__ constexpr int Sketch<T>::clear(Stream) { return sizeof(T); }
template <class T> struct Owner {
  constexpr int clear(Stream stream = {}) { return sketch.clear(stream); }
  Sketch<T> sketch;
};

template <class S> int count(S stream) { return stream.handle == nullptr; }
__device__ int count(const cg::thread_block& block) { return block.size(); }
template <class T> __host__ __device__ int count_of(const T& which) { return count(which); }

// It compiles, but then nothing would ask for the kernel.
#define LAUNCHER(NAME, N) \
  template <class T> __device__ void NAME(const T&) {} \
  template <class T> void NAME(const T*) { show<N + sizeof(T)><<<1, 1>>>(); }
LAUNCHER(start, 10)
template <class T> constexpr void start_by_constexpr(const T* value) { start(value); }

template <int n> struct Base { void go(Stream) { show<n><<<1, 1>>>(); } };
template <int n> struct Derived : Base<n> {
  using Base<n>::go;
  template <class T> __device__ void go(T) {}
};
template <int n> struct ByConstness {
  __device__ void operator()() const {}
  void operator()() { show<n><<<1, 1>>>(); }
};
template <int n> struct Built {
  template <class T> __device__ Built(T) {}
  Built(Stream) { show<n><<<1, 1>>>(); }
};
template <int n> struct Static {
  __device__ static void go(long) {}
  static void go(int) { show<n><<<1, 1>>>(); }
};
namespace library {
template <int n> struct Plan {};
template <int n> void execute(Plan<n>) { show<n><<<1, 1>>>(); }
template <int n> void operator+(Plan<n>, int) { show<n + 1><<<1, 1>>>(); }
}
template <class T> __device__ void execute(T) {}
template <class T> __device__ void operator+(T, Stream) {}
template <int n> __device__ void operator+(library::Plan<n>, long) {}

// The result's type tells which was chosen.
__device__ char size(long) { return 0; }
double size(int) { return 0; }
__device__ short length(int) { return 0; }
float length(long) { return 0; }
template <class T> __host__ __device__ int sizes(T value) {
  decltype(length(value)) result{};
  return 10 * sizeof(size(value)) + sizeof result;
}

// Without the other side's, no overload is the best, or the result is of no use.
struct Named { int value; };
__device__ int vague(long) { return 1; }
__device__ int vague(float) { return 2; }
int vague(int) { return 3; }
template <class T> __device__ auto named(T value) { return value.missing; }
inline Named named(int value) { return {value}; }
template <class T> __device__ void refused(T) = delete;
inline int refused(int value) { return value; }
template <class T> constexpr int with_errors(T value) { return 100 * vague(value) + 10 * named(value).value + refused(value); }

// Either side may call these.
__device__ constexpr int relaxed(int) { return 1; }
__host__ constexpr int relaxed(long) { return 2; }
__host__ constexpr int only_host(int value) { return value + 1; }
template <class T> __host__ __device__ int relaxed_on_both(T value) { return 10 * relaxed(value) + only_host(value); }

__global__ void on_device(int one) {
  const cg::thread_block block = cg::this_thread_block();
  const auto in_lambda = [&] { return count(block); };
  printf("%d %d %d\n", Sketch<int>().clear(block), count_of(block), in_lambda());
  printf("%d %d\n", sizes(1), sizes(1L));
  printf("%d %d %d %d\n", relaxed(one), relaxed(long(one)), only_host(one), relaxed_on_both(long(one)));
}

int main(int one, char**) {
  printf("%d %d\n", Owner<double>().clear(), count_of(Stream{}));
  printf("%d %d %d\n", sizes(1), sizes(1L), with_errors(one + 3));
  printf("%d %d %d\n", relaxed(one), relaxed(long(one)), relaxed_on_both(one));
  on_device<<<1, 1>>>(one);
  cudaDeviceSynchronize();
  start_by_constexpr(&one);
  const auto in_lambda = [](auto stream) {
    Derived<20>().go(stream);
    ByConstness<30> functor;
    functor();
    Built<40> built(stream);
    Static<50>::go(1);
    execute(library::Plan<60>());
    library::Plan<70>() + 1;
  };
  in_lambda(Stream{});
  printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}

// recorded: NVIDIA H100 80GB HBM3, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda --expt-relaxed-constexpr -w
