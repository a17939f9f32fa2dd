// One dimension of Sobol's sequence in Gray-code order: point i sums the direction vectors that the bits of
// i ^ (i >> 1) select.
#pragma once

#include "transforms.h"

struct curandStateSobol32 {
  unsigned i, x, c, direction_vectors[32];
};
struct curandStateSobol64 {
  unsigned long long i, x, c, direction_vectors[64];
};
struct curandStateScrambledSobol32 : curandStateSobol32 {};
struct curandStateScrambledSobol64 : curandStateSobol64 {};
typedef curandStateScrambledSobol32 curandStateScrambledSobol32_t;
typedef curandStateScrambledSobol64 curandStateScrambledSobol64_t;
typedef curandStateSobol32 curandStateSobol32_t;
typedef curandStateSobol64 curandStateSobol64_t;

namespace __anywarp {

// Above a half, the distance from 1 is kept instead, so that both tails are equally fine.
template <class _Bits>
__ANYWARP_HOST_DEVICE _Bits nearer_tail(_Bits bits) {
  return bits < (_Bits)~bits ? bits : ~bits;
}

__ANYWARP_HOST_DEVICE unsigned high_word(unsigned bits) { return bits; }
__ANYWARP_HOST_DEVICE unsigned high_word(unsigned long long bits) { return bits >> 32; }
__ANYWARP_HOST_DEVICE double middle_of_cell(unsigned bits) { return (bits + 0.5) / 4294967296.0; }
__ANYWARP_HOST_DEVICE double middle_of_cell(unsigned long long bits) {
  return ((bits >> 11) + 0.5) / 9007199254740992.0;
}

}  // namespace __anywarp

#define __ANYWARP_SOBOL(State, Bits, width, uniform)                                                                \
  __ANYWARP_HOST_DEVICE void skipahead(Bits count, State* state) {                                                  \
    state->i += count;                                                                                              \
    state->x = state->c;                                                                                            \
    int bit = 0;                                                                                                    \
    for (Bits gray = state->i ^ state->i >> 1; gray != 0; gray >>= 1, ++bit) {                                      \
      if (gray & 1) state->x ^= state->direction_vectors[bit];                                                      \
    }                                                                                                               \
  }                                                                                                                 \
  __ANYWARP_HOST_DEVICE void curand_init(const Bits* direction_vectors, Bits scramble, Bits offset, State* state) { \
    state->i = 0;                                                                                                   \
    state->c = scramble;                                                                                            \
    for (int bit = 0; bit < width; ++bit) state->direction_vectors[bit] = direction_vectors[bit];                   \
    skipahead(offset, state);                                                                                       \
  }                                                                                                                 \
  __ANYWARP_HOST_DEVICE void curand_init(const Bits* direction_vectors, Bits offset, State* state) {                \
    curand_init(direction_vectors, 0, offset, state);                                                               \
  }                                                                                                                 \
  __ANYWARP_HOST_DEVICE Bits curand(State* state) {                                                                 \
    const Bits point = state->x;                                                                                    \
    state->x ^= state->direction_vectors[__builtin_ctzll(++state->i | 1ull << (width - 1))];                        \
    return point;                                                                                                   \
  }                                                                                                                 \
  __ANYWARP_HOST_DEVICE float curand_uniform(State* state) {                                                        \
    return __anywarp::uniform_float(__anywarp::high_word(curand(state)));                                           \
  }                                                                                                                 \
  __ANYWARP_HOST_DEVICE double curand_uniform_double(State* state) { return __anywarp::uniform(curand(state)); }    \
  __ANYWARP_HOST_DEVICE float curand_normal(State* state) {                                                         \
    const unsigned point = __anywarp::high_word(curand(state)), tail = __anywarp::nearer_tail(point);               \
    const float value = __anywarp::lower_quantile(__anywarp::uniform_float(tail));                                  \
    return tail == point ? value : -value;                                                                          \
  }                                                                                                                 \
  __ANYWARP_HOST_DEVICE double curand_normal_double(State* state) {                                                 \
    const Bits point = curand(state), tail = __anywarp::nearer_tail(point);                                         \
    const double value = __anywarp::lower_quantile(__anywarp::middle_of_cell(tail));                                \
    return tail == point ? value : -value;                                                                          \
  }                                                                                                                 \
  __ANYWARP_HOST_DEVICE float curand_log_normal(State* state, float mean, float deviation) {                        \
    return expf(mean + deviation * curand_normal(state));                                                           \
  }                                                                                                                 \
  __ANYWARP_HOST_DEVICE double curand_log_normal_double(State* state, double mean, double deviation) {              \
    return exp(mean + deviation * curand_normal_double(state));                                                     \
  }
__ANYWARP_SOBOL(curandStateSobol32, unsigned, 32, uniform_double)
__ANYWARP_SOBOL(curandStateSobol64, unsigned long long, 64, middle_of_cell)
#undef __ANYWARP_SOBOL
