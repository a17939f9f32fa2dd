// Arithmetic and comparisons, for host and device. See define.inc.
// A float has more than twice the precision, so computing in float and rounding again gives the correctly rounded
// result.

__ANYWARP_HOST_DEVICE bool __hisnan(__ANYWARP_ONE a) {
  return (__ANYWARP_BITS(a) & 0x7fff) > __ANYWARP_FORMAT::infinity;
}
__ANYWARP_HOST_DEVICE int __hisinf(__ANYWARP_ONE a) {
  return (__ANYWARP_BITS(a) & 0x7fff) != __ANYWARP_FORMAT::infinity ? 0 : __ANYWARP_BITS(a) >> 15 ? -1 : 1;
}
__ANYWARP_HOST_DEVICE __ANYWARP_ONE __hneg(__ANYWARP_ONE a) { return __ANYWARP_NARROW(-__ANYWARP_WIDEN(a), rn); }
__ANYWARP_HOST_DEVICE __ANYWARP_ONE __habs(__ANYWARP_ONE a) { return __ANYWARP_NARROW(fabsf(__ANYWARP_WIDEN(a)), rn); }
__ANYWARP_HOST_DEVICE __ANYWARP_TWO __hneg2(__ANYWARP_TWO a) { return {__hneg(a.x), __hneg(a.y)}; }
__ANYWARP_HOST_DEVICE __ANYWARP_TWO __habs2(__ANYWARP_TWO a) { return {__habs(a.x), __habs(a.y)}; }

// `expression` is of the floats x and y.
#define __ANYWARP_OF_ONE(name, expression)                                     \
  __ANYWARP_HOST_DEVICE __ANYWARP_ONE name(__ANYWARP_ONE a, __ANYWARP_ONE b) { \
    const float x = __ANYWARP_WIDEN(a), y = __ANYWARP_WIDEN(b);                \
    return __ANYWARP_NARROW(expression, rn);                                   \
  }
#define __ANYWARP_BINARY(name, pair_name, expression)                               \
  __ANYWARP_OF_ONE(name, expression)                                                \
  __ANYWARP_HOST_DEVICE __ANYWARP_TWO pair_name(__ANYWARP_TWO a, __ANYWARP_TWO b) { \
    return {name(a.x, b.x), name(a.y, b.y)};                                        \
  }
#ifdef __ANYWARP_PAIR_TYPE
#define __ANYWARP_PACKED(name, pair_name, expression, opcode)                        \
  __ANYWARP_OF_ONE(name, expression)                                                 \
  __ANYWARP_HOST_DEVICE __ANYWARP_TWO pair_name(__ANYWARP_TWO a, __ANYWARP_TWO b) {  \
    asm(opcode __ANYWARP_PAIR_TYPE " %0, %0, %1;" : "+r"(__ANYWARP_WORD(a)) : "r"(__ANYWARP_WORD(b))); \
    return a;                                                                        \
  }
#else
#define __ANYWARP_PACKED(name, pair_name, expression, opcode) __ANYWARP_BINARY(name, pair_name, expression)
#endif
#define __ANYWARP_OPERATION(name, symbol, opcode)             \
  __ANYWARP_PACKED(name, name##2, x symbol y, opcode)         \
  __ANYWARP_PACKED(name##_rn, name##2_rn, x symbol y, opcode) \
  __ANYWARP_BINARY(name##_sat, name##2_sat, x symbol y > 0 ? fminf(x symbol y, 1) : 0.0f)
__ANYWARP_OPERATION(__hadd, +, "add.rn.")
__ANYWARP_OPERATION(__hsub, -, "sub.rn.")
__ANYWARP_OPERATION(__hmul, *, "mul.rn.")
__ANYWARP_BINARY(__hdiv, __h2div, x / y)
__ANYWARP_BINARY(__hmin, __hmin2, x < y || y != y || (x == y && __builtin_signbit(x)) ? x : y)
__ANYWARP_BINARY(__hmax, __hmax2, x > y || y != y || (x == y && __builtin_signbit(y)) ? x : y)
__ANYWARP_BINARY(__hmin_nan, __hmin2_nan,
                 x < y || x != x || (x == y && (!__ANYWARP_FORMAT::orders_zeros || __builtin_signbit(x))) ? x : y)
__ANYWARP_BINARY(__hmax_nan, __hmax2_nan,
                 x > y || x != x || (x == y && (!__ANYWARP_FORMAT::orders_zeros || __builtin_signbit(y))) ? x : y)

#define __ANYWARP_TRUTH(condition) __ANYWARP_WITH_BITS((condition) ? __ANYWARP_FORMAT::one : 0)
#define __ANYWARP_COMPARISON(name, condition)                                             \
  __ANYWARP_HOST_DEVICE bool __h##name(__ANYWARP_ONE a, __ANYWARP_ONE b) {                \
    const float x = __ANYWARP_WIDEN(a), y = __ANYWARP_WIDEN(b);                           \
    return condition;                                                                     \
  }                                                                                       \
  __ANYWARP_HOST_DEVICE bool __hb##name##2(__ANYWARP_TWO a, __ANYWARP_TWO b) {            \
    return __h##name(a.x, b.x) && __h##name(a.y, b.y);                                    \
  }                                                                                       \
  __ANYWARP_HOST_DEVICE unsigned __h##name##2_mask(__ANYWARP_TWO a, __ANYWARP_TWO b) {    \
    return (__h##name(a.x, b.x) ? 0xffffu : 0) | (__h##name(a.y, b.y) ? 0xffff0000u : 0); \
  }                                                                                       \
  __ANYWARP_HOST_DEVICE __ANYWARP_TWO __h##name##2(__ANYWARP_TWO a, __ANYWARP_TWO b) {    \
    return {__ANYWARP_TRUTH(__h##name(a.x, b.x)), __ANYWARP_TRUTH(__h##name(a.y, b.y))};  \
  }
#define __ANYWARP_COMPARISONS(name, condition) \
  __ANYWARP_COMPARISON(name, condition)        \
  __ANYWARP_COMPARISON(name##u, __builtin_isunordered(x, y) || (condition))
__ANYWARP_COMPARISONS(eq, x == y)
__ANYWARP_COMPARISONS(ne, x<y || x> y)
__ANYWARP_COMPARISONS(lt, x < y)
__ANYWARP_COMPARISONS(le, x <= y)
__ANYWARP_COMPARISONS(gt, x > y)
__ANYWARP_COMPARISONS(ge, x >= y)
__ANYWARP_HOST_DEVICE __ANYWARP_TWO __hisnan2(__ANYWARP_TWO a) { return __hneu2(a, a); }

#define __ANYWARP_OPERATOR __host__ __device__ __ANYWARP_INLINE
#define __ANYWARP_ARITHMETIC_OPERATOR(T, symbol, function)                                \
  __ANYWARP_OPERATOR T operator symbol(const T& a, const T& b) { return function(a, b); } \
  __ANYWARP_OPERATOR T& operator symbol## = (T & a, const T& b) { return a = function(a, b); }
#define __ANYWARP_STEP_OPERATOR(T, symbol, function, one)                      \
  __ANYWARP_OPERATOR T& operator symbol(T& a) { return a = function(a, one); } \
  __ANYWARP_OPERATOR T operator symbol(T& a, int) {                            \
    const T old = a;                                                           \
    return symbol a, old;                                                      \
  }
#define __ANYWARP_COMPARISON_OPERATOR(T, symbol, function) \
  __ANYWARP_OPERATOR bool operator symbol(const T& a, const T& b) { return function(a, b); }
#define __ANYWARP_OPERATORS(T, suffix, divide, compare, one) \
  __ANYWARP_ARITHMETIC_OPERATOR(T, +, __hadd##suffix)        \
  __ANYWARP_ARITHMETIC_OPERATOR(T, -, __hsub##suffix)        \
  __ANYWARP_ARITHMETIC_OPERATOR(T, *, __hmul##suffix)        \
  __ANYWARP_ARITHMETIC_OPERATOR(T, /, divide)                \
  __ANYWARP_STEP_OPERATOR(T, ++, __hadd##suffix, one)        \
  __ANYWARP_STEP_OPERATOR(T, --, __hsub##suffix, one)        \
  __ANYWARP_COMPARISON_OPERATOR(T, ==, compare##eq##suffix)  \
  __ANYWARP_COMPARISON_OPERATOR(T, !=, compare##neu##suffix) \
  __ANYWARP_COMPARISON_OPERATOR(T, <, compare##lt##suffix)   \
  __ANYWARP_COMPARISON_OPERATOR(T, <=, compare##le##suffix)  \
  __ANYWARP_COMPARISON_OPERATOR(T, >, compare##gt##suffix)   \
  __ANYWARP_COMPARISON_OPERATOR(T, >=, compare##ge##suffix)  \
  __ANYWARP_OPERATOR T operator+(const T& a) { return a; }   \
  __ANYWARP_OPERATOR T operator-(const T& a) { return __hneg##suffix(a); }
#ifndef __ANYWARP_NO_OPERATORS
__ANYWARP_OPERATORS(__ANYWARP_ONE, , __hdiv, __h, __ANYWARP_TRUTH(true))
#endif
#ifndef __ANYWARP_NO_PAIR_OPERATORS
__ANYWARP_OPERATORS(__ANYWARP_TWO, 2, __h2div, __hb, __ANYWARP_TWO(__ANYWARP_TRUTH(true), __ANYWARP_TRUTH(true)))
#endif

#undef __ANYWARP_OF_ONE
#undef __ANYWARP_PACKED
#undef __ANYWARP_BINARY
#undef __ANYWARP_OPERATION
#undef __ANYWARP_TRUTH
#undef __ANYWARP_COMPARISON
#undef __ANYWARP_COMPARISONS
#undef __ANYWARP_OPERATOR
#undef __ANYWARP_ARITHMETIC_OPERATOR
#undef __ANYWARP_STEP_OPERATOR
#undef __ANYWARP_COMPARISON_OPERATOR
#undef __ANYWARP_OPERATORS
