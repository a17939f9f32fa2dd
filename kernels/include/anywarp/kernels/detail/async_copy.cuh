// Copies from global to shared memory that need no register, so that many can be in flight.
#pragma once

#include "launch.cuh"

namespace anywarp::kernels::detail {

__device__ __forceinline__ unsigned shared_address(const void* pointer) {
  return unsigned(__cvta_generic_to_shared(pointer));
}

// Starts to copy Count elements, or to write zeros if they are not `present`. Before Ampere it copies at once.
// What will be `Reread` stays in the L1 cache.
template <int Count, bool Reread = false, class T>
__device__ __forceinline__ void copy_async_or_zero(bool present, T* target, const T* source) {
#if __CUDA_ARCH__ >= 800
  constexpr int bytes = Count * sizeof(T);
  const int read = present ? bytes : 0;
  if constexpr (bytes == 16 && !Reread) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(target)), "l"(source), "r"(read)
                 : "memory");
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(shared_address(target)), "l"(source), "n"(bytes),
                 "r"(read)
                 : "memory");
  }
#else
  for (int i = 0; i < Count; i++) target[i] = present ? source[i] : T{};
#endif
}

// Makes a group of the copies that this thread has started since the last one.
__device__ __forceinline__ void commit_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

// Waits until only this thread's newest `Pending` groups are in flight.
template <int Pending>
__device__ __forceinline__ void await_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
#endif
}

// The block's dynamic shared memory.
template <class Storage>
__device__ __forceinline__ Storage& shared_storage() {
  extern __shared__ __align__(1024) unsigned char dynamic_shared_memory[];
  return *reinterpret_cast<Storage*>(dynamic_shared_memory);
}

// The same, for a whole warp. The shuffle keeps the compiler from working the address out again in every loop.
template <class Storage>
__device__ __forceinline__ Storage& held_shared_storage() {
  const unsigned address = __shfl_sync(all_lanes, shared_address(&shared_storage<Storage>()), 0);
  return *static_cast<Storage*>(__cvta_shared_to_generic(address));
}

}  // namespace anywarp::kernels::detail
