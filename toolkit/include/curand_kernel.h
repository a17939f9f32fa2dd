// cuRAND's device API, for XORWOW, Philox, MRG32k3a and Sobol.
#ifndef CURAND_KERNEL_H_
#define CURAND_KERNEL_H_

#include "anywarp/random/mrg32k3a.h"
#include "anywarp/random/philox.h"
#include "anywarp/random/poisson.h"
#include "anywarp/random/sobol.h"
#include "anywarp/random/transforms.h"
#include "anywarp/random/xorwow.h"
#include "curand.h"

__ANYWARP_HOST_DEVICE float2 curand_normal2(curandStateMRG32k3a* state) {
  const float first = curand_uniform(state);
  return __anywarp::box_muller(first, curand_uniform(state));
}

__ANYWARP_HOST_DEVICE double2 curand_normal2_double(curandStateMRG32k3a* state) {
  const double first = curand_uniform_double(state);
  return __anywarp::box_muller(first, curand_uniform_double(state));
}

// Box-Muller gives two values. The state keeps the second for the next call, if that asks for the same `kind`.
#define __ANYWARP_ONE_OF_PAIR(Real, suffix, kind, draw) \
  if (state->boxmuller_flag##suffix == kind) {          \
    state->boxmuller_flag##suffix = 0;                  \
    return state->boxmuller_extra##suffix;              \
  }                                                     \
  const Real##2 pair = draw;                            \
  state->boxmuller_flag##suffix = kind;                 \
  state->boxmuller_extra##suffix = pair.y;              \
  return pair.x;
#define __ANYWARP_NORMALS_OF(Real, State, suffix, exponential)                                                   \
  __ANYWARP_HOST_DEVICE Real curand_normal##suffix(State* state){__ANYWARP_ONE_OF_PAIR(                          \
      Real, suffix, 1,                                                                                           \
      curand_normal2##suffix(state))} __ANYWARP_HOST_DEVICE Real##2 curand_log_normal2##suffix(State* state,     \
                                                                                               Real mean,        \
                                                                                               Real deviation) { \
    const Real##2 pair = curand_normal2##suffix(state);                                                          \
    return {exponential(mean + deviation * pair.x), exponential(mean + deviation * pair.y)};                     \
  }                                                                                                              \
  __ANYWARP_HOST_DEVICE Real curand_log_normal##suffix(State* state, Real mean, Real deviation) {                \
    __ANYWARP_ONE_OF_PAIR(Real, suffix, 2, curand_log_normal2##suffix(state, mean, deviation))                   \
  }
#define __ANYWARP_NORMALS(State) \
  __ANYWARP_NORMALS_OF(float, State, , expf) __ANYWARP_NORMALS_OF(double, State, _double, exp)
#define __ANYWARP_DISTRIBUTIONS(State)                                                                         \
  __ANYWARP_HOST_DEVICE float curand_uniform(State* state) { return __anywarp::uniform_float(curand(state)); } \
  __ANYWARP_HOST_DEVICE float2 curand_normal2(State* state) {                                                  \
    const unsigned first = curand(state);                                                                      \
    return __anywarp::box_muller(first, curand(state));                                                        \
  }                                                                                                            \
  __ANYWARP_HOST_DEVICE double2 curand_normal2_double(State* state) {                                          \
    return __anywarp::box_muller(uint4{curand(state), curand(state), curand(state), curand(state)});           \
  }                                                                                                            \
  __ANYWARP_NORMALS(State)
__ANYWARP_DISTRIBUTIONS(curandStateXORWOW)
__ANYWARP_DISTRIBUTIONS(curandStatePhilox4_32_10)
__ANYWARP_NORMALS(curandStateMRG32k3a)
#undef __ANYWARP_NORMALS
#undef __ANYWARP_ONE_OF_PAIR
#undef __ANYWARP_NORMALS_OF
#undef __ANYWARP_DISTRIBUTIONS

__ANYWARP_HOST_DEVICE double curand_uniform_double(curandStateXORWOW* state) {
  const unsigned low = curand(state);
  return __anywarp::uniform_double(low, curand(state));
}

__ANYWARP_HOST_DEVICE double curand_uniform_double(curandStatePhilox4_32_10* state) {
  return __anywarp::uniform_double(curand(state));
}

__ANYWARP_HOST_DEVICE double2 curand_uniform2_double(curandStatePhilox4_32_10* state) {
  const uint4 bits = curand4(state);
  return {__anywarp::uniform_double(bits.x, bits.y), __anywarp::uniform_double(bits.z, bits.w)};
}

__ANYWARP_HOST_DEVICE float4 curand_uniform4(curandStatePhilox4_32_10* state) {
  const uint4 bits = curand4(state);
  return {__anywarp::uniform_float(bits.x), __anywarp::uniform_float(bits.y), __anywarp::uniform_float(bits.z),
          __anywarp::uniform_float(bits.w)};
}

__ANYWARP_HOST_DEVICE float4 curand_normal4(curandStatePhilox4_32_10* state) {
  const uint4 bits = curand4(state);
  const float2 first = __anywarp::box_muller(bits.x, bits.y), second = __anywarp::box_muller(bits.z, bits.w);
  return {first.x, first.y, second.x, second.y};
}

__ANYWARP_HOST_DEVICE float4 curand_log_normal4(curandStatePhilox4_32_10* state, float mean, float deviation) {
  const float2 first = curand_log_normal2(state, mean, deviation), second = curand_log_normal2(state, mean, deviation);
  return {first.x, first.y, second.x, second.y};
}

#define __ANYWARP_POISSON(State, method, uniform)                                                           \
  __ANYWARP_HOST_DEVICE unsigned curand_poisson(State* state, double mean) {                                \
    return __anywarp::poisson::method(state, mean);                                                         \
  }                                                                                                         \
  __ANYWARP_HOST_DEVICE unsigned curand_discrete(State* state, curandDiscreteDistribution_t distribution) { \
    if (distribution->length == 0)                                                                          \
      return __anywarp::poisson::by_normal(curand_normal_double(state), distribution->mean);                \
    return __anywarp::poisson::by_alias(uniform, distribution);                                             \
  }
__ANYWARP_POISSON(curandStateXORWOW, from_pseudo, __anywarp::uniform_double(curand(state)))
__ANYWARP_POISSON(curandStatePhilox4_32_10, from_pseudo, curand_uniform_double(state))
__ANYWARP_POISSON(curandStateMRG32k3a, from_pseudo, curand_uniform_double(state))
__ANYWARP_POISSON(curandStateSobol32, from_quasi, curand_uniform_double(state))
__ANYWARP_POISSON(curandStateSobol64, from_quasi, curand_uniform_double(state))
#undef __ANYWARP_POISSON

namespace __anywarp {
namespace poisson {

// It leaves alone a normal number that the state has kept.
__ANYWARP_HOST_DEVICE uint4 four_by_normal(curandStatePhilox4_32_10* state, double mean) {
  const double2 first = curand_normal2_double(state), second = curand_normal2_double(state);
  return {by_normal(first.x, mean), by_normal(first.y, mean), by_normal(second.x, mean), by_normal(second.y, mean)};
}

}  // namespace poisson
}  // namespace __anywarp

__ANYWARP_HOST_DEVICE uint4 curand_discrete4(curandStatePhilox4_32_10* state,
                                             curandDiscreteDistribution_t distribution) {
  if (distribution->length == 0) return __anywarp::poisson::four_by_normal(state, distribution->mean);
  return {curand_discrete(state, distribution), curand_discrete(state, distribution),
          curand_discrete(state, distribution), curand_discrete(state, distribution)};
}

__ANYWARP_HOST_DEVICE uint4 curand_poisson4(curandStatePhilox4_32_10* state, double mean) {
  if (mean > 4000) return __anywarp::poisson::four_by_normal(state, mean);
  return {curand_poisson(state, mean), curand_poisson(state, mean), curand_poisson(state, mean),
          curand_poisson(state, mean)};
}

#endif
