// What the front end's mends refer to.
#pragma once

template <class T>
using __anywarp_plain = __remove_cvref(T);

// The front end sets those that hold.
template <class Closure>
struct __anywarp_lambda {
  enum : bool { is_for_device = false, is_for_both_sides = false, states_return_type = false };
};
#define __nv_is_extended_device_lambda_closure_type(...) (!!::__anywarp_lambda<__VA_ARGS__>::is_for_device)
#define __nv_is_extended_host_device_lambda_closure_type(...) (!!::__anywarp_lambda<__VA_ARGS__>::is_for_both_sides)
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) \
  (!!::__anywarp_lambda<__VA_ARGS__>::states_return_type)

namespace __anywarp {

template <class T>
union unconstructed {
  T value;
  __host__ __device__ unconstructed() {}
  __host__ __device__ ~unconstructed() {}
};

// A void* that steps by bytes. `Held` is a reference if the pointer is a variable.
template <class Held>
struct byte_pointer {
  using Pointer = __remove_cvref(Held);
  Held pointer;

  friend __host__ __device__ __ANYWARP_INLINE Pointer operator+(byte_pointer at, long step) {
    return (char*)at.pointer + step;
  }
  friend __host__ __device__ __ANYWARP_INLINE Pointer operator+(long step, byte_pointer at) { return at + step; }
  __host__ __device__ __ANYWARP_INLINE Pointer operator-(long step) const { return *this + -step; }
  __host__ __device__ __ANYWARP_INLINE Held operator+=(long step) const { return pointer = *this + step; }
  __host__ __device__ __ANYWARP_INLINE Held operator-=(long step) const { return pointer = *this - step; }
  template <class Other>
  __host__ __device__ __ANYWARP_INLINE long operator-(byte_pointer<Other> start) const {
    return (char*)pointer - (char*)start.pointer;
  }
};

template <class Held>
__host__ __device__ __ANYWARP_INLINE byte_pointer<Held> as_bytes(Held&& pointer) {
  return {pointer};
}

}  // namespace __anywarp
