// From random bits to uniform, normal and Poisson variates.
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

// Inversion for a small mean; else Hörmann's transformed rejection with squeeze (1993).
template <class _Uniform>
__ANYWARP_HOST_DEVICE unsigned poisson(double mean, _Uniform uniform) {
  if (!(mean >= 10)) {
    unsigned count = 0;
    for (double rest = uniform(), term = exp(-mean); rest > term && term > 1e-18; term *= mean / ++count) rest -= term;
    return count;
  }
  const double b = 0.931 + 2.53 * sqrt(mean), a = 0.02483 * b - 0.059;
  for (;;) {
    const double u = uniform() - 0.5, v = uniform(), margin = 0.5 - fabs(u);
    const double count = floor((2 * a / margin + b) * u + mean + 0.43);
    if (margin >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2)) return (unsigned)count;
    if (count < 0 || (margin < 0.013 && v > margin)) continue;
    const double height = v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (margin * margin) + b);
    if (log(height) <= count * log(mean) - mean - lgamma(count + 1)) return (unsigned)count;
  }
}

}  // namespace __anywarp
