// Defines a 16-bit floating-point type and its pair, with all their functions. The includer names them:
//   __ANYWARP_FORMAT                 a struct with widen, narrow, fma, atomic_add and a few constants
//   __ANYWARP_ONE, __ANYWARP_TWO     the types, and with _RAW their plain C forms
//   __ANYWARP_NAMED(before, after)   the name of a function that spells out the type
//   __ANYWARP_PAIR_TYPE              the pair's type in PTX, if its arithmetic is to use that

#define __ANYWARP_WORD(pair) reinterpret_cast<unsigned&>(pair)

// clang-format off
#include "types.inc"
#include "conversions.inc"
#include "arithmetic.inc"
#ifdef __CUDACC__
#include "device.inc"
#endif
// clang-format on

#undef __ANYWARP_FORMAT
#undef __ANYWARP_ONE
#undef __ANYWARP_TWO
#undef __ANYWARP_ONE_RAW
#undef __ANYWARP_TWO_RAW
#undef __ANYWARP_NAMED
#undef __ANYWARP_PAIR_TYPE
#undef __ANYWARP_WORD
#undef __ANYWARP_NO_CONVERSIONS
#undef __ANYWARP_NO_OPERATORS
#undef __ANYWARP_NO_PAIR_OPERATORS
#undef __ANYWARP_BITS
#undef __ANYWARP_WITH_BITS
#undef __ANYWARP_WIDEN
#undef __ANYWARP_NARROW
