// What only device code has: fused multiply-add, math, shuffles and atomics. See define.inc.

__ANYWARP_DEVICE __ANYWARP_ONE __hfma(__ANYWARP_ONE a, __ANYWARP_ONE b, __ANYWARP_ONE c) {
  return __ANYWARP_WITH_BITS(__ANYWARP_FORMAT::fma(__ANYWARP_BITS(a), __ANYWARP_BITS(b), __ANYWARP_BITS(c)));
}
__ANYWARP_DEVICE __ANYWARP_ONE __hfma_sat(__ANYWARP_ONE a, __ANYWARP_ONE b, __ANYWARP_ONE c) {
  return __hadd_sat(__hfma(a, b, c), __ANYWARP_WITH_BITS(0));
}
__ANYWARP_DEVICE __ANYWARP_ONE __hfma_relu(__ANYWARP_ONE a, __ANYWARP_ONE b, __ANYWARP_ONE c) {
  return __hmax_nan(__hfma(a, b, c), __ANYWARP_WITH_BITS(0));
}

#define __ANYWARP_PAIR_FMA(suffix)                                                                    \
  __ANYWARP_DEVICE __ANYWARP_TWO __hfma2##suffix(__ANYWARP_TWO a, __ANYWARP_TWO b, __ANYWARP_TWO c) { \
    return {__hfma##suffix(a.x, b.x, c.x), __hfma##suffix(a.y, b.y, c.y)};                            \
  }
#ifdef __ANYWARP_PAIR_TYPE
__ANYWARP_DEVICE __ANYWARP_TWO __hfma2(__ANYWARP_TWO a, __ANYWARP_TWO b, __ANYWARP_TWO c) {
  asm("fma.rn." __ANYWARP_PAIR_TYPE " %0, %1, %2, %0;" : "+r"(__ANYWARP_WORD(c)) : "r"(__ANYWARP_WORD(a)), "r"(__ANYWARP_WORD(b)));
  return c;
}
#else
__ANYWARP_PAIR_FMA()
#endif
__ANYWARP_PAIR_FMA(_sat)
__ANYWARP_PAIR_FMA(_relu)
#undef __ANYWARP_PAIR_FMA

// Multiplies and adds complex numbers.
__ANYWARP_DEVICE __ANYWARP_TWO __hcmadd(__ANYWARP_TWO a, __ANYWARP_TWO b, __ANYWARP_TWO c) {
  return {__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))};
}

#define __ANYWARP_MATH(name, function)                         \
  __ANYWARP_DEVICE __ANYWARP_ONE h##name(__ANYWARP_ONE a) {    \
    return __ANYWARP_NARROW(function(__ANYWARP_WIDEN(a)), rn); \
  }                                                            \
  __ANYWARP_DEVICE __ANYWARP_TWO h2##name(__ANYWARP_TWO a) { return {h##name(a.x), h##name(a.y)}; }
__ANYWARP_MATH(ceil, ceilf)
__ANYWARP_MATH(floor, floorf)
__ANYWARP_MATH(rint, rintf)
__ANYWARP_MATH(trunc, truncf)
__ANYWARP_MATH(sqrt, sqrtf)
__ANYWARP_MATH(rsqrt, rsqrtf)
__ANYWARP_MATH(sin, sinf)
__ANYWARP_MATH(cos, cosf)
__ANYWARP_MATH(exp, expf)
__ANYWARP_MATH(exp2, exp2f)
__ANYWARP_MATH(exp10, exp10f)
__ANYWARP_MATH(log, logf)
__ANYWARP_MATH(log2, log2f)
__ANYWARP_MATH(log10, log10f)
__ANYWARP_MATH(tanh, tanhf)
__ANYWARP_MATH(tanh_approx, __tanhf)
__ANYWARP_MATH(rcp, __frcp_rn)
#undef __ANYWARP_MATH

#define __ANYWARP_SHUFFLE(name, Lane)                                                                   \
  __ANYWARP_DEVICE __ANYWARP_ONE name(unsigned mask, __ANYWARP_ONE a, Lane lane, int width = 32) {      \
    return __ANYWARP_WITH_BITS(name(mask, (unsigned)__ANYWARP_BITS(a), lane, width));                   \
  }                                                                                                     \
  __ANYWARP_DEVICE __ANYWARP_TWO name(unsigned mask, __ANYWARP_TWO a, Lane lane, int width = 32) {      \
    return __builtin_bit_cast(__ANYWARP_TWO, name(mask, __builtin_bit_cast(unsigned, a), lane, width)); \
  }
__ANYWARP_SHUFFLE(__shfl_sync, int)
__ANYWARP_SHUFFLE(__shfl_up_sync, unsigned)
__ANYWARP_SHUFFLE(__shfl_down_sync, unsigned)
__ANYWARP_SHUFFLE(__shfl_xor_sync, int)
#undef __ANYWARP_SHUFFLE

__ANYWARP_DEVICE __ANYWARP_ONE atomicAdd(__ANYWARP_ONE* address, __ANYWARP_ONE a) {
  return __ANYWARP_WITH_BITS(__ANYWARP_FORMAT::atomic_add((unsigned short*)address, __ANYWARP_BITS(a)));
}
// Atomic element by element, as on the hardware.
__ANYWARP_DEVICE __ANYWARP_TWO atomicAdd(__ANYWARP_TWO* address, __ANYWARP_TWO a) {
  return {atomicAdd(&address->x, a.x), atomicAdd(&address->y, a.y)};
}
