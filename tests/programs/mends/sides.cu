// Uses of the other side's functions that nvcc accepts and clang rejects.
// options: --expt-relaxed-constexpr -w
// clang-format off
#include <cstdio>
#include <type_traits>
#include <utility>

#if defined(__CUDA__) || defined(__NVPTX__) || defined(__PTX__) || !defined(__NVCC__)
#error Projects would not take the paths that they take under nvcc.
#endif

struct OnDevice { __device__ short operator()(int value) const { __syncwarp(); return 2 * value + threadIdx.y; } };
constexpr __device__ int thrice(int value) { return 3 * value; }
struct OnHost { char operator()(int) const { return 1; } };
__device__ int twice(int value) { return 2 * value; }
__device__ long either(long value) { return value; }
__device__ float either(float value) { return value; }
template <class T> __device__ T same(T value) { return value; }

// Calls that are never made.
template <class F> auto size_by_signature(F f, int) -> decltype(f(1), 0) { return sizeof(f(1)); }
template <class F> int size_by_signature(F, long) { return -1; }
template <class F> __device__ auto size_on_device(F f, int) -> decltype(f(1), 0) { return sizeof(f(1)); }
template <class F> __device__ int size_on_device(F, long) { return -1; }
template <class F> using Result = decltype(std::declval<F>()(1));
template <class F, class = Result<F>> bool is_callable(int) { return true; }
template <class F> bool is_callable(long) { return false; }
template <class F> struct Holder {
  F f;
  int size() const { decltype(f(1)) result{}; return sizeof result; }
};
struct InClass {
  int size() const { return sizeof(twice(1)); }
  int other_size() const { return sizeof(either(1L)); }
  bool has_address() const { auto address = &twice; return address != nullptr; }
};
int size_by_alias() { return sizeof(Result<OnDevice>); }

// Calls that only an instance shows, on paths that the host does not take.
template <class F> __host__ __device__ int call_if(bool wanted, F f) { return wanted ? f(4) : -1; }
template <class F> int call_on_host_if(bool wanted, F f) { return wanted ? f(4) : -2; }

inline __host__ __device__ int own_index() { return threadIdx.x + dim3(blockDim).x; }

template <int (*f)(int)> __global__ void show() {
  printf("%d %d %d %d\n", f(3), size_on_device(OnHost{}, 0), call_if(true, OnDevice{}), own_index());
}

int (*table[])(int) = {twice, same<int>};
template <class T> bool has_address() { T (*address)(T) = same<T>; return address != nullptr; }

#define KIND(closure) (100 * __nv_is_extended_device_lambda_closure_type(decltype(closure)) + \
                       10 * __nv_is_extended_host_device_lambda_closure_type(decltype(closure)) + \
                       __nv_is_extended_device_lambda_with_preserved_return_type(decltype(closure)))
template <class F> constexpr int kind_of(F f) { return KIND(f); }

__global__ void show_inner_lambda() {
  auto inner = [] __device__ {};
  printf("%d\n", KIND(inner));
}

int main(int count, char**) {
  printf("%d %d %d %d %d\n", size_by_signature(OnDevice{}, 0), is_callable<OnDevice>(0), is_callable<int>(0),
         Holder<OnDevice>{}.size(), size_by_alias());
  printf("%zu %d %d\n", sizeof(std::invoke_result_t<OnDevice, int>), InClass{}.size(), InClass{}.other_size());
  auto lane = [] __device__ (int) -> int { int id; asm("mov.u32 %0, %%laneid;" : "=r"(id)); __syncthreads(); return id; };
  printf("%d %d %d %d\n", call_if(count > 9, OnDevice{}), call_on_host_if(count > 9, OnDevice{}),
         call_if(count > 9, lane), thrice(count));

  auto plain_address = twice;
  auto member_address = &OnDevice::operator();
  float (*chosen_address)(float) = either;
  printf("%d %d %d %d %d %d\n", plain_address == table[0], member_address != nullptr, chosen_address != nullptr,
         table[count] != nullptr, has_address<char>(), InClass{}.has_address());

  auto plain = [] {};
  const auto device = [] __device__ { return 1; };
  auto both = [] __host__ __device__ () -> int { return 1; };
  auto stated = [] __device__ (int value) -> int { return value; };
  auto stated_by_parameter = [] __device__ (int value) -> decltype(value) { return value; };
  const auto& reference = device;
  printf("%d %d %d %d %d %d %d\n", KIND(plain), KIND(device), kind_of(both), kind_of(stated), KIND(stated_by_parameter),
         KIND(reference), KIND(count));
  fflush(stdout);
  show<twice><<<1, 1>>>();
  show<same<int>><<<1, 1>>>();
  show_inner_lambda<<<1, 1>>>();
  cudaDeviceSynchronize();
}

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda --expt-relaxed-constexpr -w
