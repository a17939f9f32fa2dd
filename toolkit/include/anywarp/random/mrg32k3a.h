// MRG32k3a, from L'Ecuyer's "Good parameters and implementations for combined multiple recursive random number
// generators" (1999). Each of its two recurrences is a 3 by 3 matrix modulo a prime, so n steps are its nth power.
#pragma once

#include "../../host_defines.h"

struct curandStateMRG32k3a {
  unsigned s1[3], s2[3];
  int boxmuller_flag, boxmuller_flag_double;
  float boxmuller_extra;
  double boxmuller_extra_double;
};
typedef curandStateMRG32k3a curandStateMRG32k3a_t;

namespace __anywarp {
namespace mrg {

const unsigned first_prime = 4294967087u, second_prime = 4294944443u;

struct column {
  unsigned a, b, c;
};
struct matrix {
  column a, b, c;
};

template <unsigned _Prime>
__ANYWARP_HOST_DEVICE unsigned dot(unsigned long long a, unsigned long long b, unsigned long long c, column v) {
  return (a * v.a % _Prime + b * v.b % _Prime + c * v.c % _Prime) % _Prime;
}

template <unsigned _Prime>
__ANYWARP_HOST_DEVICE column times(matrix m, column v) {
  return {dot<_Prime>(m.a.a, m.b.a, m.c.a, v), dot<_Prime>(m.a.b, m.b.b, m.c.b, v),
          dot<_Prime>(m.a.c, m.b.c, m.c.c, v)};
}

template <unsigned _Prime>
__ANYWARP_HOST_DEVICE void jump(unsigned* words, matrix m, unsigned long long count) {
  column v = {words[0], words[1], words[2]};
  for (; count != 0; count >>= 1) {
    if (count & 1) v = times<_Prime>(m, v);
    if (count > 1) m = {times<_Prime>(m, m.a), times<_Prime>(m, m.b), times<_Prime>(m, m.c)};
  }
  words[0] = v.a, words[1] = v.b, words[2] = v.c;
}

// From 1 to the first prime.
__ANYWARP_HOST_DEVICE unsigned next(curandStateMRG32k3a* state) {
  unsigned *const x = state->s1, *const y = state->s2;
  const unsigned first = (1403580ull * x[1] + 810728ull * (first_prime - x[0])) % first_prime;
  const unsigned second = (527612ull * y[2] + 1370589ull * (second_prime - y[0])) % second_prime;
  x[0] = x[1], x[1] = x[2], x[2] = first;
  y[0] = y[1], y[1] = y[2], y[2] = second;
  return first - second + (first > second ? 0 : first_prime);
}

}  // namespace mrg
}  // namespace __anywarp

// The result is stretched to fill 32 bits.
__ANYWARP_HOST_DEVICE unsigned curand(curandStateMRG32k3a* state) {
  const unsigned value = __anywarp::mrg::next(state);
  return value == __anywarp::mrg::first_prime ? ~0u : (unsigned)(value * 1.000000048662);
}

__ANYWARP_HOST_DEVICE double curand_uniform_double(curandStateMRG32k3a* state) {
  return __anywarp::mrg::next(state) * (1.0 / __anywarp::mrg::first_prime);
}

__ANYWARP_HOST_DEVICE float curand_uniform(curandStateMRG32k3a* state) { return (float)curand_uniform_double(state); }

__ANYWARP_HOST_DEVICE void skipahead(unsigned long long count, curandStateMRG32k3a* state) {
  using namespace __anywarp::mrg;
  jump<first_prime>(state->s1, {{0, 0, first_prime - 810728}, {1, 0, 1403580}, {0, 1, 0}}, count);
  jump<second_prime>(state->s2, {{0, 0, second_prime - 1370589}, {1, 0, 0}, {0, 1, 527612}}, count);
}

// Subsequences are 2^76 steps apart.
__ANYWARP_HOST_DEVICE void skipahead_subsequence(unsigned long long count, curandStateMRG32k3a* state) {
  using namespace __anywarp::mrg;
  jump<first_prime>(
      state->s1,
      {{82758667, 3672831523, 3672091415}, {1871391091, 69195019, 3528743235}, {4127413238, 1871391091, 69195019}},
      count);
  jump<second_prime>(state->s2,
                     {{1511326704, 4292754251, 3859662829},
                      {3759209742, 1511326704, 4292754251},
                      {1610795712, 3889917532, 3708466080}},
                     count);
}

// Sequences are 2^127 steps apart.
__ANYWARP_HOST_DEVICE void skipahead_sequence(unsigned long long count, curandStateMRG32k3a* state) {
  using namespace __anywarp::mrg;
  jump<first_prime>(
      state->s1,
      {{2427906178, 226153695, 1988835001}, {3580155704, 1230515664, 986791581}, {949770784, 3580155704, 1230515664}},
      count);
  jump<second_prime>(
      state->s2,
      {{1464411153, 32183930, 2824425944}, {277697599, 1464411153, 32183930}, {1610723613, 1022607788, 2093834863}},
      count);
}

// The halves of a seed other than 0 scale the paper's initial state.
__ANYWARP_HOST_DEVICE void curand_init(unsigned long long seed, unsigned long long subsequence,
                                       unsigned long long offset, curandStateMRG32k3a* state) {
  const unsigned long long low = 12345ull * (seed ? (unsigned)seed ^ 0x55555555u : 1),
                           high = 12345ull * (seed ? (unsigned)(seed >> 32) ^ 0xaaaaaaaau : 1);
  for (int i = 0; i < 3; ++i) {
    state->s1[i] = (i == 1 ? high : low) % __anywarp::mrg::first_prime;
    state->s2[i] = (i == 1 ? low : high) % __anywarp::mrg::second_prime;
  }
  state->boxmuller_flag = state->boxmuller_flag_double = 0;
  state->boxmuller_extra_double = state->boxmuller_extra = 0;
  skipahead_subsequence(subsequence, state);
  skipahead(offset, state);
}
