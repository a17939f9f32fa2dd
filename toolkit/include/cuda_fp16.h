/* IEEE half precision: __half and __half2. */
#ifndef __CUDA_FP16_H__
#define __CUDA_FP16_H__

#include "vector_types.h"

typedef struct __align__(2) {
  unsigned short x;
} __half_raw;
typedef struct __align__(4) {
  unsigned short x, y;
} __half2_raw;

#ifdef __cplusplus
#define __CUDA_FP16_TYPES_EXIST__

#include "anywarp/narrow_float/rounding.h"

namespace __anywarp {

struct half_format {
  static const unsigned short one = 0x3c00, infinity = 0x7c00;
  static const bool orders_zeros = true;

  __ANYWARP_HOST_DEVICE float widen(unsigned short bits) {
#ifdef __CUDA_ARCH__
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
#else
    const unsigned magnitude = bits & 0x7fff;
    if (magnitude > infinity) return same_bits<float>(0x7fffffff);
    const float value = magnitude == infinity ? HUGE_VALF
                        : magnitude < 0x400   ? (float)magnitude / (1 << 24)
                                              : same_bits<float>((magnitude << 13) + ((127 - 15) << 23));
    return bits >> 15 ? -value : value;
#endif
  }

  __ANYWARP_HOST_DEVICE unsigned short narrow(double value, rounding mode) {
#ifdef __CUDA_ARCH__
    if (mode == rn) {
      unsigned short bits;
      asm("cvt.rn.f16.f64 %0, %1;" : "=h"(bits) : "d"(value));
      return bits;
    }
#endif
    return round_to_16_bits(value, 10, mode);
  }

  __ANYWARP_HOST_DEVICE unsigned short narrow(float value, rounding mode) {
#ifdef __CUDA_ARCH__
    if (mode == rn) {
      unsigned short bits;
      asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
      return bits;
    }
#endif
    return narrow((double)value, mode);
  }

#ifdef __CUDACC__
  __ANYWARP_DEVICE unsigned short fma(unsigned short a, unsigned short b, unsigned short c) {
    unsigned short result;
    asm("fma.rn.f16 %0, %1, %2, %3;" : "=h"(result) : "h"(a), "h"(b), "h"(c));
    return result;
  }

  __ANYWARP_DEVICE unsigned short atomic_add(unsigned short* address, unsigned short value) {
    unsigned short old;
    asm volatile("atom.add.noftz.f16 %0, [%1], %2;" : "=h"(old) : "l"(address), "h"(value) : "memory");
    return old;
  }
#endif
};

}  // namespace __anywarp

#define __ANYWARP_FORMAT __anywarp::half_format
#ifdef __CUDA_ARCH__
#define __ANYWARP_PAIR_TYPE "f16x2"
#endif
#define __ANYWARP_ONE __half
#define __ANYWARP_TWO __half2
#define __ANYWARP_ONE_RAW __half_raw
#define __ANYWARP_TWO_RAW __half2_raw
#define __ANYWARP_NAMED(before, after) before##half##after
#ifdef __CUDA_NO_HALF_CONVERSIONS__
#define __ANYWARP_NO_CONVERSIONS
#endif
#ifdef __CUDA_NO_HALF_OPERATORS__
#define __ANYWARP_NO_OPERATORS
#endif
#ifdef __CUDA_NO_HALF2_OPERATORS__
#define __ANYWARP_NO_PAIR_OPERATORS
#endif
#include "anywarp/narrow_float/define.inc"

__ANYWARP_HOST_DEVICE __half2 __half2half2(__half a) { return __half2(a, a); }

#ifndef CUDA_NO_HALF
typedef __half half;
typedef __half2 half2;
#endif
typedef __half __nv_half, nv_half;
typedef __half2 __nv_half2, nv_half2;
typedef __half_raw __nv_half_raw;
typedef __half2_raw __nv_half2_raw;

#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)

#endif
#endif
