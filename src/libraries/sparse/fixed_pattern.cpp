#include "libraries/sparse/fixed_pattern.hpp"

namespace anywarp::libraries::sparse {

FixedPattern::FixedPattern(int64_t order, std::vector<Entry> entries) : entries_(std::move(entries)) {
  int64_t at = 0;
  for (int64_t row = 0; row < order; ++row) {
    starts_.push_back(at);
    middles_.push_back(at);
    for (; at < std::ssize(entries_) && entries_[at].row == row; ++at) {
      if (at > starts_[row] && entries_[at].column <= entries_[at - 1].column)
        fail(invalid_value, "the sparse operand is malformed: entry {} is not right of the one before it in its row",
             at);
      middles_[row] += entries_[at].column < row;
    }
  }
  starts_.push_back(at);
}

int64_t FixedPattern::missing_pivot() const {
  for (int64_t row = 0; row < std::ssize(middles_); ++row) {
    if (!has_pivot(row)) return row;
  }
  return -1;
}

void FixedPattern::for_common(int64_t one, int64_t one_end, int64_t other, int64_t other_end, auto action) const {
  while (one < one_end && other < other_end) {
    const int64_t ahead = entries_[one].column - entries_[other].column;
    if (ahead == 0) action(one, other);
    one += ahead <= 0;
    other += ahead >= 0;
  }
}

template <class T>
int64_t FixedPattern::factorise_lu(T* values, std::optional<Boost> boost, bool* has_boosted) const {
  int64_t first_zero = -1;
  for (int64_t row = 0; row < std::ssize(middles_); ++row) {
    for (int64_t at = starts_[row]; at < middles_[row]; ++at) {
      const int64_t above = entries_[at].column;
      if (!has_pivot(above)) continue;
      values[at] /= values[middles_[above]];
      for_common(at + 1, starts_[row + 1], middles_[above], starts_[above + 1],
                 [&](int64_t own, int64_t other) { values[own] -= values[at] * values[other]; });
    }
    if (boost && has_pivot(row) && std::abs(values[middles_[row]]) <= boost->tolerance) {
      values[middles_[row]] = as<T>(boost->value);
      if (has_boosted) *has_boosted = true;
    }
    if (first_zero < 0 && (!has_pivot(row) || values[middles_[row]] == T{})) first_zero = row;
  }
  return first_zero;
}

template <class T>
int64_t FixedPattern::factorise_cholesky(T* values) const {
  int64_t first_zero = -1;
  for (int64_t row = 0; row < std::ssize(middles_); ++row) {
    for (int64_t at = starts_[row]; at < middles_[row] + has_pivot(row); ++at) {
      const int64_t above = entries_[at].column;
      for_common(starts_[row], at, starts_[above], middles_[above],
                 [&](int64_t own, int64_t other) { values[at] -= values[own] * conjugate(values[other]); });
      if (above == row || !has_pivot(above)) continue;
      const T pivot = values[middles_[above]];
      values[at] = std::isinf(std::real(pivot)) ? T{NAN} : values[at] / pivot;  // As on a GPU.
    }
    const auto square = has_pivot(row) ? std::real(values[middles_[row]]) : 0;
    if (has_pivot(row)) values[middles_[row]] = std::sqrt(std::abs(square));  // As on a GPU, which goes on.
    if (first_zero < 0 && !(square > 0)) first_zero = row;
  }
  return first_zero;
}

#define ELIMINATIONS(X, T)                                                                    \
  template int64_t FixedPattern::factorise_lu(Number<T>*, std::optional<Boost>, bool*) const; \
  template int64_t FixedPattern::factorise_cholesky(Number<T>*) const;
EACH_TYPE(ELIMINATIONS)

}  // namespace anywarp::libraries::sparse
