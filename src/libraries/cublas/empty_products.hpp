// What becomes of C = alpha P + beta C when alpha is 0, or the product P has no terms.
// BLAS then leaves P out. Most of a GPU's kernels multiply all the same, so a NaN or an infinity in either spreads.
#pragma once

#include "libraries/matrix/storage.hpp"
#include "libraries/matrix/typed.hpp"

namespace anywarp::libraries {

// Whether a GPU's library sees that it has nothing to do. It cannot read factors in device memory.
inline bool changes_nothing(const Factor& alpha, const Factor& beta, bool has_terms = true) {
  return (!has_terms || alpha.is_known_as(0)) && beta.is_known_as(1);
}

// For an alpha of 0 in the routines whose kernels a GPU chooses by size. Only some of those multiply.
inline void warn_if_spreading(const char* function, const Memory& memory, std::initializer_list<Matrix> inputs) {
  for (const Matrix& input : inputs) {
    Elements<AnyNumber> values(memory, input, Use::read);
    for (int64_t i = 0; i < input.extent.rows * input.extent.columns; ++i) {
      if (std::isfinite(std::abs(values(i % input.extent.rows, i / input.extent.rows)))) continue;
      return warn(
          function,
          "alpha is 0 and an input is not finite, so the result is undefined: a GPU gives NaN at some sizes, as here");
    }
  }
}

template <class T>
struct Sums {
  T* elements;
  Storage stored;
  bool has_terms = true, has_real_diagonal = false;

  // `routine` takes an alpha and a beta.
  template <class Alpha, class Beta>
  void update(Alpha alpha, Beta beta, auto routine) const {
    if (alpha != Alpha{} && has_terms) return routine(alpha, beta);
    std::vector<T> kept;
    for_each([&](T& element, bool) {
      kept.push_back(beta == Beta{} ? T{} : beta * element);
      element = {};
    });
    if (has_terms) routine(Alpha{1}, Beta{});
    for_each([&, next = kept.begin()](T& element, bool is_diagonal) mutable {
      element = alpha * element + *next++;
      if (has_real_diagonal && is_diagonal) element = std::real(element);
    });
  }

 private:
  void for_each(auto action) const {
    for (int64_t column = 0; column < stored.columns; ++column) {
      for (int64_t row = stored.first_row(column); row < stored.end_row(column); ++row)
        action(elements[stored.offset(row, column)], row == column);
    }
  }
};

}  // namespace anywarp::libraries
