// Elimination within a given pattern and without pivoting: what would fall outside the pattern is dropped.
#pragma once

#include <optional>

#include "libraries/sparse/matrix.hpp"

namespace anywarp::libraries::sparse {

// Pivots no larger than `tolerance` become `value`.
struct Boost {
  double tolerance;
  AnyNumber value;
};

// The values of each call lie at the entries' slots.
class FixedPattern {
 public:
  // Fails unless the entries of this square matrix are sorted.
  FixedPattern(int64_t order, std::vector<Entry> entries);

  // The first row without a diagonal entry, or -1.
  int64_t missing_pivot() const;

  // These give the first row whose pivot is zero, or -1. L has a unit diagonal, which is not stored.
  template <class T>
  int64_t factorise_lu(T* values, std::optional<Boost> boost = {}, bool* has_boosted = nullptr) const;
  // Uses the lower half alone.
  template <class T>
  int64_t factorise_cholesky(T* values) const;

  // With the result of factorise_lu. No pivot may be missing.
  void solve(const double* values, double* side) const;

 private:
  std::vector<Entry> entries_;
  std::vector<int64_t> pivots_;  // Each one's slot, or -1.
};

}  // namespace anywarp::libraries::sparse
