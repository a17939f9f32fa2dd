// The transform of one line of complex numbers, in time n log n for any length.
#pragma once

#include <complex>
#include <kissfft/kissfft.hh>
#include <vector>

namespace anywarp::libraries {

using Complex = std::complex<double>;

// It holds scratch space, so each thread needs a copy.
class LineTransform {
 public:
  LineTransform(int64_t length, bool inverse);

  // `from` and `to` must not overlap.
  void run(const Complex* from, Complex* to);

 private:
  int64_t length_, padded_length_;
  kissfft<double> fft_;
  std::vector<Complex> chirp_, filter_, padded_, spectrum_;  // Empty unless the length has a large prime factor.
};

}  // namespace anywarp::libraries
