// Poisson numbers by a GPU's methods. The ranges, constants and roundings are fitted to an H100's answers for states
// with chosen outputs.
#pragma once

#include "interpolator.h"
#include "sobol.h"

// A cell of Walker's alias table. The cells share (0, 1] equally, and each gives its alias from `split` on.
struct __anywarp_alias_cell {
  double split;
  unsigned alias;
};

// The cells are for the counts from `first` on. A large mean has none.
struct curandDiscreteDistribution_st {
  double mean;
  unsigned first, length;
  const __anywarp_alias_cell* cells;
};

namespace __anywarp {
namespace poisson {

__ANYWARP_HOST_DEVICE float approximate_exp(float x) { return interpolator::exp2((float)(x * M_LOG2E)); }
__ANYWARP_HOST_DEVICE float approximate_log(float x) { return (float)(interpolator::log2(x) * M_LN2); }

// nvcc fuses this product only in some surroundings, and not where curand_poisson is inlined in a kernel's loop.
__ANYWARP_HOST_DEVICE float unfused_product(float a, float b) {
#ifdef __CUDA_ARCH__
  return __fmul_rn(a, b);
#else
  return a * b;
#endif
}

// A GPU's expf.
__ANYWARP_HOST_DEVICE float exp_in_two_parts(float x) {
  const float high = (float)M_LOG2E, low = (float)(M_LOG2E - high), whole = floorf(x * high);
  return interpolator::exp2(fmaf(x, low, fmaf(x, high, -whole))) * interpolator::exp2(whole);
}

// Stirling's series, for a count that is not small.
__ANYWARP_HOST_DEVICE double log_factorial(double count) {
  const double square = count * count;
  return (count + 0.5) * log(count) - count + 0.91893853320467274178 +
         (1 - (1 - 2 / (7 * square)) / (30 * square)) / (12 * count);
}

// Knuth's method: how many uniform numbers e^mean can be multiplied by and stay above 1.
template <class _State>
__ANYWARP_HOST_DEVICE unsigned by_products(_State* state, float mean) {
  unsigned count = 0;
  for (float product = exp_in_two_parts(fmaxf(mean, 0)) * curand_uniform(state); product > 1; ++count)
    product *= curand_uniform(state);
  return count;
}

// The square of a logistic curve is close to the distribution function. Its inverse proposes a count, which is kept in
// proportion to the true probability.
template <class _State>
__ANYWARP_HOST_DEVICE unsigned by_rejection(_State* state, float mean) {
  const float slope = fmaf(1.43248034f, interpolator::rsqrt(mean - 0.12401f), 0.000253610749f);
  const float shift = fmaf(0.21096734f, interpolator::rsqrt(mean - 1.97381f), 0.942017317f);
  const float width = interpolator::reciprocal(slope), log_mean = approximate_log(mean);
  const auto curve = [=](float count) {
    const float root = 1 + approximate_exp(fmaf(slope, mean - count, -shift));
    return interpolator::reciprocal(root * root);
  };
  for (;;) {
    const float odds = interpolator::rsqrt(curand_uniform(state)) - 1, height = curand_uniform(state);
    if (odds <= 0) continue;
    const float count = floorf(mean - unfused_product(approximate_log(odds) + shift, width));
    const float bound = (curve(count + 1) - curve(count)) * 1.3f;
    if (count < 1 || bound <= 0) continue;
    if (height * bound < approximate_exp(fmaf(count, log_mean, -mean) - (float)log_factorial(count)))
      return (unsigned)count;
  }
}

// Converts as a GPU does, on the host too.
__ANYWARP_HOST_DEVICE unsigned by_normal(double normal, double mean) {
  const double count = sqrt(mean) * normal + mean + 0.5;
  return count == count ? (unsigned)fmin(count, 4294967295.0) : 0x80000000;
}

// The least count at which the distribution function reaches `probability`.
__ANYWARP_HOST_DEVICE unsigned by_inversion(double probability, double mean) {
  const double first = mean < 400 ? 0 : floor(mean - 12 * sqrt(mean));  // Those below add nothing.
  unsigned count = (unsigned)first;
  double term = exp(first == 0 ? -mean : first * log(mean) - mean - log_factorial(first));
  for (double below = 0; below + term < probability && below + term > below; term *= mean / ++count) below += term;
  return count;
}

__ANYWARP_HOST_DEVICE unsigned by_alias(double uniform, const curandDiscreteDistribution_st* table) {
  const unsigned place = (unsigned)fmin(uniform * table->length, table->length - 1.0);
  return table->first + (uniform < table->cells[place].split ? place : table->cells[place].alias);
}

template <class _State>
__ANYWARP_HOST_DEVICE unsigned from_pseudo(_State* state, double mean) {
  return mean < 64      ? by_products(state, (float)mean)
         : mean <= 4000 ? by_rejection(state, (float)mean)
                        : by_normal(curand_normal_double(state), mean);
}

template <class _State>
__ANYWARP_HOST_DEVICE unsigned from_quasi(_State* state, double mean) {
  return mean < 1000 ? by_inversion(middle_of_cell(curand(state)), mean) : by_normal(curand_normal_double(state), mean);
}

}  // namespace poisson
}  // namespace __anywarp
