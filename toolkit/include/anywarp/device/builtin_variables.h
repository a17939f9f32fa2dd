// threadIdx, blockIdx, blockDim, gridDim and warpSize.
// They are objects, not macros, because host code often has a variable of its own called blockDim or gridDim.
#pragma once

#ifdef __CUDA_ARCH__
#define __ANYWARP_READ(special_register)              \
  {                                                   \
    return __nvvm_read_ptx_sreg_##special_register(); \
  }
#else
#define __ANYWARP_READ(special_register) ;
#endif
#define __ANYWARP_COMPONENT(special_register, component)                 \
  __declspec(property(get = __read_##component)) unsigned int component; \
  __ANYWARP_DEVICE unsigned int __read_##component() __ANYWARP_READ(special_register##_##component)
#define __ANYWARP_BUILTIN_VARIABLE(name, special_register)                        \
  struct __anywarp_builtin_##name {                                               \
    __ANYWARP_COMPONENT(special_register, x)                                      \
    __ANYWARP_COMPONENT(special_register, y)                                      \
    __ANYWARP_COMPONENT(special_register, z)                                      \
    __device__ __ANYWARP_INLINE operator uint3() const { return uint3{x, y, z}; } \
    __device__ __ANYWARP_INLINE operator dim3() const { return dim3(x, y, z); }   \
  };                                                                              \
  static constexpr __device__ __anywarp_builtin_##name name{};

__ANYWARP_BUILTIN_VARIABLE(threadIdx, tid)
__ANYWARP_BUILTIN_VARIABLE(blockIdx, ctaid)
__ANYWARP_BUILTIN_VARIABLE(blockDim, ntid)
__ANYWARP_BUILTIN_VARIABLE(gridDim, nctaid)

#undef __ANYWARP_READ
#undef __ANYWARP_COMPONENT
#undef __ANYWARP_BUILTIN_VARIABLE

static constexpr int warpSize = 32;
