// Launch arithmetic and facts about the device, shared by all kernels.
#pragma once

#include <cstdint>

#include "../error.cuh"
#include "../views.cuh"

namespace anywarp::kernels::detail {

// anywarp's CPU device runs a warp as SIMD lanes. It wants neighbouring lanes on neighbouring elements, where a GPU
// wants 16 bytes a lane.
#ifdef __ANYWARP__
inline constexpr bool on_cpu = true;
#else
inline constexpr bool on_cpu = false;
#endif

inline constexpr int warp_size = 32;
inline constexpr unsigned all_lanes = 0xffffffff;
inline constexpr Index max_grid_x = 0x7fffffff, max_grid_y = 0xffff;
inline constexpr int max_devices = 256;

template <class T>
__host__ __device__ constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
__host__ __device__ constexpr T greater(T a, T b) {
  return a < b ? b : a;
}

__host__ __device__ constexpr Index ceil_div(Index count, Index unit) { return (count + unit - 1) / unit; }
__host__ __device__ constexpr Index round_up(Index count, Index unit) { return ceil_div(count, unit) * unit; }

// Elements that move in one instruction.
template <class T, int Size>
struct alignas(sizeof(T) * Size) Pack {
  T at[Size];
};

template <int Size, class T>
__device__ __forceinline__ Pack<T, Size> load_pack(const T* address) {
  return *reinterpret_cast<const Pack<T, Size>*>(address);
}

template <int Size, class T>
__device__ __forceinline__ void store_pack(T* address, Pack<T, Size> pack) {
  *reinterpret_cast<Pack<T, Size>*>(address) = pack;
}

// Whether `first`, and every multiple of `stride` after it, can start a pack.
template <int Size, class T>
__host__ __device__ bool holds_packs(const T* first, Index stride = 0) {
  return reinterpret_cast<std::uintptr_t>(first) % (sizeof(T) * Size) == 0 && stride % Size == 0;
}

// Stops the compiler from moving arithmetic on these registers across this point.
template <class T, int Count>
__device__ __forceinline__ void pin([[maybe_unused]] T (&values)[Count]) {
#ifndef __ANYWARP__
#pragma unroll
  for (T& value : values) {
    if constexpr (std::is_same_v<T, float>) asm volatile("" : "+f"(value)::"memory");
    if constexpr (std::is_same_v<T, double>) asm volatile("" : "+d"(value)::"memory");
    if constexpr (std::is_same_v<T, unsigned>) asm volatile("" : "+r"(value)::"memory");
  }
#endif
}

// `pointer + elements` in a chain of such sums, which the compiler would turn into slower multiplications.
template <class T>
__device__ __forceinline__ T* advanced(T* pointer, Index elements) {
  pointer += elements;
#ifndef __ANYWARP__
  asm("" : "+l"(pointer));
#endif
  return pointer;
}

// For blocks of one dimension. The shuffle shows the compiler that a warp's lanes agree, and so do not diverge.
__device__ __forceinline__ int warp_index() { return __shfl_sync(all_lanes, int(threadIdx.x / warp_size), 0); }
__device__ __forceinline__ int lane_index() { return int(threadIdx.x % warp_size); }

// Every lane gets the same bits.
template <class T>
__device__ __forceinline__ T warp_sum(T value) {
#pragma unroll
  for (int distance = warp_size / 2; distance > 0; distance /= 2) value += __shfl_xor_sync(all_lanes, value, distance);
  return value;
}

inline int current_device() {
  int device = 0;
  check(cudaGetDevice(&device), "finding the device");
  if (device >= max_devices) throw Error(cudaErrorInvalidDevice, "device %d: the limit is %d", device, max_devices);
  return device;
}

inline int device_attribute(cudaDeviceAttr attribute) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, attribute, current_device()), "querying the device");
  return value;
}

inline int multiprocessors() { return device_attribute(cudaDevAttrMultiProcessorCount); }

// A kernel that is launched early must call this before it touches global memory.
__device__ __forceinline__ void await_earlier_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

// Lets the next kernel of the stream take its place on the device, if it is launched early.
__device__ __forceinline__ void admit_next_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

struct Launch {
  const char* user;  // Starts the message of an error.
  dim3 grid, block;
  cudaStream_t stream;
  std::size_t shared_bytes = 0;
  unsigned cluster_size = 0;  // Along x; 0 for a kernel that knows nothing of clusters.

  // The kernel starts while the one before it in the stream winds down, which on an H100 saves 1.4 us. Only code that
  // was built for Hopper or later `awaits` that one.
  template <class... Parameters>
  void early(bool awaits, void (*kernel)(Parameters...), Parameters... arguments) const {
    cudaLaunchAttribute early{};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = awaits;
    check(with(early, kernel, arguments...), user);
  }

  // All blocks run at once, and may wait for one another. Returns false, having launched nothing, if they do not fit: a
  // stream may have only a part of the device.
  template <class... Parameters>
  [[nodiscard]] bool cooperatively(void (*kernel)(Parameters...), Parameters... arguments) const {
    cudaLaunchAttribute cooperative{};
    cooperative.id = cudaLaunchAttributeCooperative;
    cooperative.val.cooperative = 1;
    const cudaError_t status = with(cooperative, kernel, arguments...);
    if (status == cudaErrorCooperativeLaunchTooLarge) {
      cudaGetLastError();
      return false;
    }
    check(status, user);
    return true;
  }

 private:
  template <class... Parameters>
  cudaError_t with(cudaLaunchAttribute attribute, void (*kernel)(Parameters...), Parameters... arguments) const {
    constexpr std::size_t granted_unasked = 48 << 10;
    if (shared_bytes > granted_unasked) {
      check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, int(shared_bytes)), user);
    }
    cudaLaunchAttribute attributes[2] = {attribute, {}};
    attributes[1].id = cudaLaunchAttributeClusterDimension;
    attributes[1].val.clusterDim = {cluster_size, 1, 1};
    const cudaLaunchConfig_t config{grid, block, shared_bytes, stream, attributes, cluster_size > 0 ? 2U : 1U};
    return cudaLaunchKernelEx(&config, kernel, arguments...);
  }
};

template <class Kernel>
cudaFuncAttributes attributes_of(Kernel kernel) {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, kernel), "querying a kernel");
  return attributes;
}

}  // namespace anywarp::kernels::detail
