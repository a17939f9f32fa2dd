// From Joe and Kuo's "Constructing Sobol sequences with better two-dimensional projections" (2008). SciPy has their
// polynomials and initial numbers.
#include "libraries/curand/directions.hpp"

#include <array>
#include <bit>
#include <cstdint>
#include <random>
#include <span>
#include <utility>

#include "libraries/common/call.hpp"

#ifdef ANYWARP_SOBOL_DIR
// Each file is a header of 128 bytes, and then its array.
#define EMBED(name, file) \
  asm(".pushsection .rodata\n.balign 8\n" #name ": .incbin \"" ANYWARP_SOBOL_DIR "/" file "\", 128\n.popsection")
EMBED(sobol_polynomials, "poly.npy");
EMBED(sobol_initial_numbers, "vinit.npy");
#undef EMBED
extern "C" [[gnu::visibility("hidden")]] const uint64_t sobol_polynomials[21201], sobol_initial_numbers[18][21201];
#endif

namespace anywarp::libraries {
namespace {

#ifdef ANYWARP_SOBOL_DIR
void fill_directions(unsigned dimension, std::span<unsigned long long, 64> vectors) {
  const uint64_t polynomial = sobol_polynomials[dimension];
  const size_t width = vectors.size(), degree = dimension == 0 ? width : std::bit_width(polynomial) - 1;
  for (size_t bit = 0; bit < degree; ++bit)
    vectors[bit] = (dimension == 0 ? 1 : sobol_initial_numbers[bit][dimension]) << (width - 1 - bit);
  for (size_t bit = degree; bit < width; ++bit) {
    vectors[bit] = vectors[bit - degree] >> degree;
    for (size_t back = 1; back <= degree; ++back)
      vectors[bit] ^= vectors[bit - back] * (polynomial >> (degree - back) & 1);
  }
}
#else
void fill_directions(unsigned, std::span<unsigned long long, 64>) {
  refuse(CURAND_STATUS_TYPE_ERROR,
         "anywarp was built without the table of Sobol's sequence, which ./bootstrap fetches");
}
#endif

// Matousek's linear scrambling: each digit also flips a random choice of the later ones. NVIDIA has not published its
// choices, so these are others.
void scramble(std::mt19937_64& random, std::span<unsigned long long, 64> vectors) {
  std::array<uint64_t, 64> flips{};
  for (int digit = 0; digit < 64; ++digit) flips[digit] = (random() | 1ULL << 63) >> (63 - digit);
  for (unsigned long long& vector : vectors) {
    for (uint64_t digits = std::exchange(vector, 0); digits != 0; digits &= digits - 1)
      vector ^= flips[std::countr_zero(digits)];
  }
}

// The narrow ones are the upper halves of the first wide ones.
template <class Bits, bool IsScrambled>
auto* directions() {
  static auto* const all = [] {
    constexpr size_t width = 8 * sizeof(Bits);
    static Bits vectors[sobol_dimensions][width];
    std::mt19937_64 random(1);  // NOLINT(cert-msc*,bugprone-random-generator-seed): the same in each run.
    for (unsigned dimension = 0; dimension < sobol_dimensions; ++dimension) {
      curandDirectionVectors64_t wide;
      fill_directions(dimension, wide);
      if (IsScrambled) scramble(random, wide);
      for (size_t bit = 0; bit < width; ++bit) vectors[dimension][bit] = wide[bit] >> (64 - width);
    }
    return vectors;
  }();
  return all;
}

template <class Bits>
Bits* scramble_constants() {
  static auto* const all = [] {
    static Bits constants[sobol_dimensions];
    std::mt19937_64 random(2);  // NOLINT(cert-msc*,bugprone-random-generator-seed): the same in each run.
    for (Bits& constant : constants) constant = random() >> (64 - 8 * sizeof(Bits));
    return constants;
  }();
  return all;
}

}  // namespace

curandDirectionVectors32_t* directions_32(bool is_scrambled) {
  return is_scrambled ? directions<unsigned, true>() : directions<unsigned, false>();
}

curandDirectionVectors64_t* directions_64(bool is_scrambled) {
  return is_scrambled ? directions<unsigned long long, true>() : directions<unsigned long long, false>();
}

unsigned* scramble_constants_32() { return scramble_constants<unsigned>(); }
unsigned long long* scramble_constants_64() { return scramble_constants<unsigned long long>(); }

}  // namespace anywarp::libraries
