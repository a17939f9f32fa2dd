// From random bits to uniform and normal variates.
#pragma once

#include <math.h>

#include "../../vector_types.h"

namespace __anywarp {

// Uniform numbers lie in (0, 1].
__ANYWARP_HOST_DEVICE float uniform_float(unsigned bits) { return ((float)bits + 0.5f) / 4294967296.0f; }
__ANYWARP_HOST_DEVICE double uniform_double(unsigned bits) { return ((double)bits + 1) / 4294967296.0; }
__ANYWARP_HOST_DEVICE double uniform_double(unsigned low, unsigned high) {
  return ((double)(low ^ (unsigned long long)high << 21) + 0.5) / 9007199254740992.0;
}

__ANYWARP_HOST_DEVICE float2 box_muller(float first, float second) {
  const float radius = sqrtf(-2 * logf(first)), angle = second * (float)(2 * M_PI);
  return {radius * sinf(angle), radius * cosf(angle)};
}

__ANYWARP_HOST_DEVICE double2 box_muller(double first, double second) {
  const double radius = sqrt(-2 * log(first)), angle = second * (2 * M_PI);
  return {radius * sin(angle), radius * cos(angle)};
}

__ANYWARP_HOST_DEVICE float2 box_muller(unsigned first, unsigned second) {
  return box_muller(uniform_float(first), uniform_float(second));
}

__ANYWARP_HOST_DEVICE double2 box_muller(uint4 bits) {
  return box_muller(uniform_double(bits.x, bits.y), uniform_double(bits.z, bits.w));
}

// The normal distribution's quantile for a probability of at most a half.
template <class _Real>
__ANYWARP_HOST_DEVICE _Real lower_quantile(_Real probability) {
#ifdef __CUDA_ARCH__
  return normcdfinv(probability);
#else
  // Abramowitz and Stegun's 26.2.23, then Halley's method.
  if (probability == 0.5) return 0;
  const double t = sqrt(-2 * log((double)probability));
  double x = (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308))) - t;
  for (unsigned bytes = 0; bytes < sizeof(_Real); bytes += 4) {
    const double step = (erfc(-x * M_SQRT1_2) / 2 - probability) * sqrt(2 * M_PI) * exp(x * x / 2);
    x -= step / (1 + x * step / 2);
  }
  return (_Real)x;
#endif
}

}  // namespace __anywarp
