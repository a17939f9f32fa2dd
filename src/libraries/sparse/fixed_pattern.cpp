// Eigen's IncompleteLU does the elimination. It has no say in what a pivot is, where cuSPARSE boosts small ones and
// goes on past negative ones: so its numbers are wrapped, and each division asks for its divisor.
#include "libraries/sparse/fixed_pattern.hpp"

#include <algorithm>
#include <climits>
#include <unsupported/Eigen/IterativeSolvers>

namespace anywarp::libraries::sparse {
namespace {

template <class T>
using Divisor = std::function<T(T pivot)>;

template <class T>
struct Wrapped {
  static inline thread_local const Divisor<T>* divisor;
  T value;

  Wrapped(int number = 0) : value(number) {}
  Wrapped(T number) : value(number) {}
  Wrapped operator*(Wrapped other) const { return value * other.value; }
  void operator-=(Wrapped other) { value -= other.value; }
  void operator/=(Wrapped pivot) { value /= (*divisor)(pivot.value); }
};

// One row and column larger than the entries need. IncompleteLU reads past the end of a row that ends before a later
// one, so all end in that column.
template <class Scalar>
void load_rows(Eigen::SparseMatrix<Scalar, Eigen::RowMajor>& matrix, int64_t order, const std::vector<Entry>& entries,
               const auto* values) {
  if (std::ssize(entries) + order >= INT_MAX)
    refuse(CUSPARSE_STATUS_NOT_SUPPORTED, "factors of {} entries are more than 31 bits count", entries.size());
  matrix.resize(order + 1, order + 1);
  matrix.reserve(std::ssize(entries) + order);
  for (int64_t row = 0, at = 0; row < order; ++row) {
    matrix.startVec(row);
    for (; at < std::ssize(entries) && entries[at].row == row; ++at)
      matrix.insertBack(row, entries[at].column) = values[entries[at].slot];
    matrix.insertBack(row, order);
  }
  matrix.finalize();
}

template <class T>
void eliminate(int64_t order, const std::vector<Entry>& entries, T* values, const Divisor<T>& divisor) {
  struct : Eigen::IncompleteLU<Wrapped<T>> {
    auto& matrix() { return this->m_lu; }
  } factors;
  load_rows(factors.matrix(), order, entries, values);
  Wrapped<T>::divisor = &divisor;
  factors.compute(factors.matrix());
  Wrapped<T>::divisor = nullptr;
  for (int64_t at = 0; at < std::ssize(entries); ++at)
    values[entries[at].slot] = factors.matrix().valuePtr()[at + entries[at].row].value;
}

}  // namespace

FixedPattern::FixedPattern(int64_t order, std::vector<Entry> entries)
    : entries_(std::move(entries)), pivots_(order, -1) {
  for (size_t at = 0; at < entries_.size(); ++at) {
    const auto [row, column, slot] = entries_[at];
    if (at > 0 && row == entries_[at - 1].row && column <= entries_[at - 1].column)
      fail(invalid_value, "the sparse operand is malformed: entry {} is not right of the one before it in its row",
           slot);
    if (row == column) pivots_[row] = slot;
  }
}

int64_t FixedPattern::missing_pivot() const {
  const auto found = std::ranges::find(pivots_, -1);
  return found == pivots_.end() ? -1 : found - pivots_.begin();
}

template <class T>
int64_t FixedPattern::factorise_lu(T* values, std::optional<Boost> boost, bool* has_boosted) const {
  const Divisor<T> boosted = [&](T pivot) {
    if (!boost || !(std::abs(pivot) <= boost->tolerance)) return pivot;
    if (has_boosted) *has_boosted = true;
    return as<T>(boost->value);
  };
  std::vector<Entry> used = entries_;  // A GPU passes over those below a missing pivot.
  std::erase_if(used, [&](const Entry& entry) { return entry.column < entry.row && pivots_[entry.column] < 0; });
  eliminate(std::ssize(pivots_), used, values, boosted);
  int64_t first_zero = -1;
  for (int64_t row = std::ssize(pivots_) - 1; row >= 0; --row) {
    if (pivots_[row] >= 0) values[pivots_[row]] = boosted(values[pivots_[row]]);
    if (pivots_[row] < 0 || values[pivots_[row]] == T{}) first_zero = row;
  }
  return first_zero;
}

// For a Hermitian matrix, U is the conjugate transpose of Cholesky's factor, with each row times its pivot's root.
template <class T>
int64_t FixedPattern::factorise_cholesky(T* values) const {
  std::vector<Entry> both;
  std::vector<T> numbers(2 * entries_.size());  // Each of U's is followed by its mirror image.
  for (const auto& [row, column, slot] : entries_) {
    numbers[2 * slot] = conjugate(numbers[2 * slot + 1] = values[slot]);
    if (column <= row) both.push_back({column, row, 2 * slot});
    if (column < row) both.push_back({row, column, 2 * slot + 1});
  }
  sort_by_rows(both);
  const Divisor<T> size_of = [](T pivot) {  // As on a GPU.
    return std::isinf(std::real(pivot)) ? T{NAN} : T{std::abs(std::real(pivot))};
  };
  eliminate(std::ssize(pivots_), both, numbers.data(), size_of);
  const auto square = [&](int64_t row) { return pivots_[row] < 0 ? 1 : std::real(numbers[2 * pivots_[row]]); };
  for (const auto& [row, column, slot] : entries_) {
    if (column == row) values[slot] = std::sqrt(std::abs(square(row)));
    if (column < row) values[slot] = conjugate(numbers[2 * slot]) / std::sqrt(std::real(size_of(square(column))));
  }
  for (int64_t row = 0; row < std::ssize(pivots_); ++row) {
    if (pivots_[row] < 0 || !(square(row) > 0)) return row;
  }
  return -1;
}

void FixedPattern::solve(const double* values, double* side) const {
  const auto order = std::ssize(pivots_);
  Eigen::SparseMatrix<double, Eigen::RowMajor> factors;
  load_rows(factors, order, entries_, values);
  factors.conservativeResize(order, order);
  Eigen::Map<Eigen::VectorXd> solution(side, order);
  factors.triangularView<Eigen::UnitLower>().solveInPlace(solution);
  factors.triangularView<Eigen::Upper>().solveInPlace(solution);
}

#define ELIMINATIONS(X, T)                                                                    \
  template int64_t FixedPattern::factorise_lu(Number<T>*, std::optional<Boost>, bool*) const; \
  template int64_t FixedPattern::factorise_cholesky(Number<T>*) const;
EACH_TYPE(ELIMINATIONS)

}  // namespace anywarp::libraries::sparse
