// Elimination within a given pattern and without pivoting: what would fall outside the pattern is dropped.
// The sparse libraries' incomplete factorisations choose their own pattern, so none of them gives this result.
#pragma once

#include <optional>

#include "libraries/sparse/matrix.hpp"

namespace anywarp::libraries::sparse {

// Pivots no larger than `tolerance` become `value`.
struct Boost {
  double tolerance;
  AnyNumber value;
};

class FixedPattern {
 public:
  // Fails unless the entries of this square matrix are sorted, and in its slots' order.
  FixedPattern(int64_t order, std::vector<Entry> entries);

  // The first row without a diagonal entry, or -1.
  int64_t missing_pivot() const;

  // These give the first row whose pivot is zero, or -1. L has a unit diagonal, which is not stored.
  template <class T>
  int64_t factorise_lu(T* values, std::optional<Boost> boost, bool* has_boosted = nullptr) const;
  // Uses the lower half alone.
  template <class T>
  int64_t factorise_cholesky(T* values) const;

 private:
  // Calls `action` with the slots in each column that two ranges of slots share.
  void for_common(int64_t one, int64_t one_end, int64_t other, int64_t other_end, auto action) const;
  bool has_pivot(int64_t row) const {
    return middles_[row] < starts_[row + 1] && entries_[middles_[row]].column == row;
  }

  std::vector<Entry> entries_;
  std::vector<int64_t> starts_, middles_;  // Each row's first slot, and its first that is not left of the diagonal.
};

}  // namespace anywarp::libraries::sparse
