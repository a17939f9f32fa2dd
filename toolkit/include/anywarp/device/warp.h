// Shuffles, votes, matches and reductions among the lanes of a warp.
#pragma once

__ANYWARP_DEVICE unsigned __activemask() { return __nvvm_activemask(); }
__ANYWARP_DEVICE int __all_sync(unsigned mask, int predicate) { return __nvvm_vote_all_sync(mask, predicate); }
__ANYWARP_DEVICE int __any_sync(unsigned mask, int predicate) { return __nvvm_vote_any_sync(mask, predicate); }
__ANYWARP_DEVICE int __uni_sync(unsigned mask, int predicate) { return __nvvm_vote_uni_sync(mask, predicate); }
__ANYWARP_DEVICE unsigned __ballot_sync(unsigned mask, int predicate) {
  return __nvvm_vote_ballot_sync(mask, predicate);
}

// The last operand of shfl packs the segment's mask above the last lane that may be read.
#define __ANYWARP_SHUFFLE_WORD(name, Lane, mode, limit, T)                                                    \
  __ANYWARP_DEVICE T name##_sync(unsigned mask, T value, Lane lane, int width = 32) {                         \
    const int bits = __builtin_bit_cast(int, value);                                                          \
    return __builtin_bit_cast(T, __nvvm_shfl_sync_##mode##_i32(mask, bits, lane, (32 - width) << 8 | limit)); \
  }
#define __ANYWARP_SHUFFLE_PAIR(name, Lane, T)                                         \
  __ANYWARP_DEVICE T name##_sync(unsigned mask, T value, Lane lane, int width = 32) { \
    const unsigned long long bits = __builtin_bit_cast(unsigned long long, value);    \
    const unsigned low = name##_sync(mask, (unsigned)bits, lane, width);              \
    const unsigned high = name##_sync(mask, (unsigned)(bits >> 32), lane, width);     \
    return __builtin_bit_cast(T, (unsigned long long)high << 32 | low);               \
  }
// The forms without a mask date from before Volta. They are templates so that old programs may add their own.
#define __ANYWARP_SHUFFLE(name, Lane, mode, limit)                                        \
  __ANYWARP_SHUFFLE_WORD(name, Lane, mode, limit, int)                                    \
  __ANYWARP_SHUFFLE_WORD(name, Lane, mode, limit, unsigned)                               \
  __ANYWARP_SHUFFLE_WORD(name, Lane, mode, limit, float)                                  \
  __ANYWARP_SHUFFLE_PAIR(name, Lane, long)                                                \
  __ANYWARP_SHUFFLE_PAIR(name, Lane, unsigned long)                                       \
  __ANYWARP_SHUFFLE_PAIR(name, Lane, long long)                                           \
  __ANYWARP_SHUFFLE_PAIR(name, Lane, unsigned long long)                                  \
  __ANYWARP_SHUFFLE_PAIR(name, Lane, double)                                              \
  template <class _Value, class _Lane, class = decltype(name##_sync(0u, *(_Value*)0, 0))> \
  __ANYWARP_DEVICE _Value name(_Value value, _Lane lane, int width = 32) {                \
    return name##_sync(__activemask(), value, lane, width);                               \
  }
__ANYWARP_SHUFFLE(__shfl, int, idx, 31)
__ANYWARP_SHUFFLE(__shfl_up, unsigned, up, 0)
__ANYWARP_SHUFFLE(__shfl_down, unsigned, down, 31)
__ANYWARP_SHUFFLE(__shfl_xor, int, bfly, 31)
#undef __ANYWARP_SHUFFLE_WORD
#undef __ANYWARP_SHUFFLE_PAIR
#undef __ANYWARP_SHUFFLE

__ANYWARP_DEVICE int __all(int predicate) { return __all_sync(__activemask(), predicate); }
__ANYWARP_DEVICE int __any(int predicate) { return __any_sync(__activemask(), predicate); }
__ANYWARP_DEVICE unsigned __ballot(int predicate) { return __ballot_sync(__activemask(), predicate); }

#define __ANYWARP_MATCH(T, Bits, size)                                                         \
  __ANYWARP_DEVICE unsigned __match_any_sync(unsigned mask, T value) {                         \
    return __nvvm_match_any_sync_i##size(mask, __builtin_bit_cast(Bits, value));               \
  }                                                                                            \
  __ANYWARP_DEVICE unsigned __match_all_sync(unsigned mask, T value, int* all_equal) {         \
    return __nvvm_match_all_sync_i##size##p(mask, __builtin_bit_cast(Bits, value), all_equal); \
  }
__ANYWARP_MATCH(int, unsigned, 32)
__ANYWARP_MATCH(unsigned, unsigned, 32)
__ANYWARP_MATCH(float, unsigned, 32)
__ANYWARP_MATCH(long, long, 64)
__ANYWARP_MATCH(unsigned long, long, 64)
__ANYWARP_MATCH(long long, long, 64)
__ANYWARP_MATCH(unsigned long long, long, 64)
__ANYWARP_MATCH(double, long, 64)
#undef __ANYWARP_MATCH

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
#define __ANYWARP_REDUCE(name, T, operation)                          \
  __ANYWARP_DEVICE T __reduce_##name##_sync(unsigned mask, T value) { \
    return __nvvm_redux_sync_##operation(value, mask);                \
  }
__ANYWARP_REDUCE(add, int, add)
__ANYWARP_REDUCE(add, unsigned, add)
__ANYWARP_REDUCE(min, int, min)
__ANYWARP_REDUCE(min, unsigned, umin)
__ANYWARP_REDUCE(max, int, max)
__ANYWARP_REDUCE(max, unsigned, umax)
__ANYWARP_REDUCE(and, unsigned, and)
__ANYWARP_REDUCE(or, unsigned, or)
__ANYWARP_REDUCE(xor, unsigned, xor)
#undef __ANYWARP_REDUCE
#endif
