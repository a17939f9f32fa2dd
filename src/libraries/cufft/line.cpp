// KISS FFT's time grows with the length's prime factors. Where those are large, Bluestein's method turns the
// transform into a convolution, whose length can be a power of two.
#include "libraries/cufft/line.hpp"

#include <algorithm>
#include <bit>
#include <numbers>

namespace anywarp::libraries {
namespace {

int64_t working_length(int64_t length) {
  constexpr int64_t largest_quick_factor = 31;
  int64_t rest = length;
  for (int64_t factor = 2; factor <= largest_quick_factor; ++factor) {
    while (rest % factor == 0) rest /= factor;
  }
  return rest == 1 ? length : static_cast<int64_t>(std::bit_ceil<uint64_t>(2 * length - 1));
}

}  // namespace

LineTransform::LineTransform(int64_t length, bool inverse)
    : length_(length), padded_length_(working_length(length)), fft_(padded_length_, inverse) {
  if (padded_length_ == length) return;
  for (auto* buffer : {&filter_, &padded_, &spectrum_}) buffer->resize(padded_length_);
  const double step = (inverse ? 1 : -1) * std::numbers::pi / static_cast<double>(length);
  for (int64_t i = 0; i < length; ++i) {
    chirp_.push_back(std::polar(1.0, step * static_cast<double>(i * i % (2 * length))));
    padded_[i] = padded_[(padded_length_ - i) % padded_length_] =
        std::conj(chirp_[i]) / static_cast<double>(padded_length_);
  }
  fft_.transform(padded_.data(), filter_.data());
}

void LineTransform::run(const Complex* from, Complex* to) {
  if (length_ == 1) {
    *to = *from;
  } else if (chirp_.empty()) {
    fft_.transform(from, to);
  } else {
    for (int64_t i = 0; i < padded_length_; ++i) padded_[i] = i < length_ ? from[i] * chirp_[i] : 0;
    fft_.transform(padded_.data(), spectrum_.data());
    // Between two conjugations, the transform is its own inverse.
    for (int64_t i = 0; i < padded_length_; ++i) spectrum_[i] = std::conj(spectrum_[i] * filter_[i]);
    fft_.transform(spectrum_.data(), padded_.data());
    for (int64_t i = 0; i < length_; ++i) to[i] = std::conj(padded_[i]) * chirp_[i];
  }
}

}  // namespace anywarp::libraries
