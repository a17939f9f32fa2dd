// From Joe and Kuo's "Constructing Sobol sequences with better two-dimensional projections" (2008). Boost has the
// first of their polynomials and initial numbers.
#include "libraries/curand/directions.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <bit>
#include <span>

#include "libraries/common/call.hpp"

#ifdef ANYWARP_HAS_SOBOL_TABLE
#include <boost/random/detail/sobol_table.hpp>
#endif

namespace anywarp::libraries {

#ifdef ANYWARP_HAS_SOBOL_TABLE
namespace {

using Table = boost::random::detail::qrng_tables::sobol;

template <class Bits, size_t Width>
void fill_directions(unsigned dimension, std::span<Bits, Width> vectors) {
  const unsigned polynomial = dimension == 0 ? 0 : Table::polynomial(dimension - 1);
  const size_t degree = dimension == 0 ? Width : std::bit_width(polynomial) - 1;
  for (size_t bit = 0; bit < degree; ++bit) {
    const Bits initial = dimension == 0 ? 1 : Table::minit(dimension - 1, bit);
    vectors[bit] = initial << (Width - 1 - bit);
  }
  for (size_t bit = degree; bit < Width; ++bit) {
    vectors[bit] = vectors[bit - degree] >> degree;
    for (size_t back = 1; back <= degree; ++back) {
      if (polynomial >> (degree - back) & 1) vectors[bit] ^= vectors[bit - back];
    }
  }
}

// The known vectors end at a page, and the pages where a GPU has the others cannot be read.
template <class Vectors>
Vectors* make_directions() {
  const size_t page = getpagesize(), known = Table::max_dimension * sizeof(Vectors), open = (known / page + 1) * page;
  void* const pages =
      mmap(nullptr, page + dimensions_on_gpu * sizeof(Vectors), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED || mprotect(pages, open, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
  auto* const all = reinterpret_cast<Vectors*>(static_cast<char*>(pages) + open - known);
  for (unsigned dimension = 0; dimension < Table::max_dimension; ++dimension)
    fill_directions(dimension, std::span(all[dimension]));
  return all;
}

}  // namespace

unsigned known_dimensions() { return Table::max_dimension; }
#else
unsigned known_dimensions() {
  fail(CURAND_STATUS_TYPE_ERROR, "Sobol's sequence needs anywarp to be built with Boost's headers");
}

namespace {

template <class Vectors>
Vectors* make_directions() {
  known_dimensions();
  return nullptr;
}

}  // namespace
#endif

curandDirectionVectors32_t* directions_32() {
  static auto* const all = make_directions<curandDirectionVectors32_t>();
  return all;
}

curandDirectionVectors64_t* directions_64() {
  static auto* const all = make_directions<curandDirectionVectors64_t>();
  return all;
}

}  // namespace anywarp::libraries
