// cusolverRf: given one LU factorisation, those of other matrices with its pattern and pivots. It has no stream.
#include <cusolverRf.h>

#include <algorithm>

#include "libraries/cusolver/sparse.hpp"
#include "libraries/sparse/fixed_pattern.hpp"

struct cusolverRfCommon {
  cusolverRfMatrixFormat_t format = CUSOLVERRF_MATRIX_FORMAT_CSR;
  cusolverRfUnitDiagonal_t diagonal = CUSOLVERRF_UNIT_DIAGONAL_STORED_L;
  double zero = 0, boost = 0;
  bool has_boosted = false;
  // Hints.
  cusolverRfFactorization_t factorisation = CUSOLVERRF_FACTORIZATION_ALG0;
  cusolverRfTriangularSolve_t solver = CUSOLVERRF_TRIANGULAR_SOLVE_ALG1;
  cusolverRfResetValuesFastMode_t fast_mode = CUSOLVERRF_RESET_VALUES_FAST_MODE_OFF;

  // L and U as one matrix, by rows and without L's diagonal.
  int64_t order = 0;
  std::vector<anywarp::libraries::sparse::Entry> entries;
  std::vector<double> values;
};

namespace anywarp::libraries::sparse {
namespace {

using Rf = cusolverRfCommon;

SparseMatrix part_of(int n, int count, const int* offsets, const int* indices, const double* values) {
  require_at_least(n, 1, "n");
  return SparseMatrix::csr(n, n, count, offsets, indices, CUSPARSE_INDEX_BASE_ZERO, values, CUDA_R_64F);
}

Rf& set_up_already(Rf* handle) {
  if (context_at(handle).order == 0) fail(invalid_value, "the handle has not been set up");
  return *handle;
}

// Sorted, and for L without the diagonal.
std::vector<Entry> half_of(const Memory& memory, const SparseMatrix& factor, bool is_upper) {
  const char* const name = is_upper ? "U" : "L";
  std::vector<Entry> entries = factor.entries(memory);
  for (const auto& [row, column, slot] : entries) {
    if (is_upper ? column < row : column > row)
      fail(invalid_value, "{} is malformed: entry {} lies on the other side of the diagonal", name, slot);
  }
  sort_by_rows(entries);
  const int64_t row = FixedPattern(factor.rows, entries).missing_pivot();
  if (is_upper && row >= 0) fail(invalid_value, "U is malformed: row {} has no entry on the diagonal", row);
  if (!is_upper) std::erase_if(entries, [](const Entry& entry) { return entry.row == entry.column; });
  return entries;
}

#define PART(name) int name##_count, int *name##_offsets, int *name##_indices, double *name##_values
#define MATRIX_PART(name) part_of(n, name##_count, name##_offsets, name##_indices, name##_values)

template <bool IsHost>
void set_up_refactorisation(int n, PART(a), PART(l), PART(u), int* p, int* q, Rf* handle) {
  Rf& rf = context_at(handle);
  const SparseMatrix a = MATRIX_PART(a), lower = MATRIX_PART(l), upper = MATRIX_PART(u);
  if (rf.format != CUSOLVERRF_MATRIX_FORMAT_CSR || rf.diagonal == CUSOLVERRF_UNIT_DIAGONAL_STORED_U ||
      rf.diagonal == CUSOLVERRF_UNIT_DIAGONAL_ASSUMED_U)
    refuse(CUSOLVER_STATUS_NOT_SUPPORTED, "only CSR matrices, with the unit diagonal in L, are supported");
  Place{nullptr, IsHost}.await([&](const Memory& memory) {
    a.entries(memory);
    inverse_of(memory, p, n, "P");
    inverse_of(memory, q, n, "Q");
    std::vector<Entry> entries = half_of(memory, lower, false);
    for (const auto& [row, column, slot] : half_of(memory, upper, true))
      entries.push_back({row, column, l_count + slot});
    sort_by_rows(entries);
    std::vector<double> values(l_count + int64_t{u_count});
    std::copy_n(memory.reads(l_values, {l_count}), l_count, values.begin());
    std::copy_n(memory.reads(u_values, {u_count}), u_count, values.begin() + l_count);
    rf.values = std::move(values);
    rf.entries = std::move(entries);
    rf.order = n;
  });
}

void reset_values(int n, PART(a), int* p, int* q, Rf* handle) {
  Rf& rf = set_up_already(handle);
  if (n != rf.order) fail(invalid_value, "n is {}, but the handle was set up for {}", n, rf.order);
  await(nullptr, [&, a = MATRIX_PART(a)](const Memory& memory) {
    const std::vector<int64_t> rows = inverse_of(memory, p, n, "P"), columns = inverse_of(memory, q, n, "Q");
    const double* const given = memory.reads(a_values, {a_count});
    const auto place = [](const Entry& entry) { return std::pair(entry.row, entry.column); };
    std::ranges::fill(rf.values, 0);
    for (const auto& [row, column, slot] : a.entries(memory)) {
      const auto found = std::ranges::equal_range(rf.entries, std::pair(rows[row], columns[column]), {}, place);
      if (found.empty()) fail(invalid_value, "entry {} of A lies outside the pattern of L and U", slot);
      rf.values[found.front().slot] += given[slot];
    }
  });
}

void refactorise(Rf* handle) {
  Rf& rf = set_up_already(handle);
  rf.has_boosted = false;
  const int64_t row =
      FixedPattern(rf.order, rf.entries).factorise_lu(rf.values.data(), Boost{rf.zero, rf.boost}, &rf.has_boosted);
  if (row >= 0) fail(CUSOLVER_STATUS_ZERO_PIVOT, "the pivot of row {} is zero", row);
}

void solve_refactorised(Rf* handle, int* p, int* q, int sides, double*, int ldw, double* x, int ldx) {
  const Rf& rf = set_up_already(handle);
  if (sides != 1) fail(invalid_value, "nrhs is {}, but must be 1", sides);
  require_at_least(std::min(ldw, ldx), rf.order, "each leading dimension");
  await(nullptr, [&](const Memory& memory) {
    const std::vector<int64_t> rows = inverse_of(memory, p, rf.order, "P"),
                               columns = inverse_of(memory, q, rf.order, "Q");
    double* const values = memory.updates(x, {rf.order});
    std::vector<double> work(rf.order);
    for (int64_t i = 0; i < rf.order; ++i) work[rows[i]] = values[i];
    FixedPattern(rf.order, rf.entries).solve(rf.values.data(), work.data());
    for (int64_t i = 0; i < rf.order; ++i) values[i] = work[columns[i]];
  });
}

template <auto... Members>
constexpr auto get_settings = [](Rf* handle, auto*... results) {
  ((required(results, "a result") = static_cast<std::decay_t<decltype(*results)>>(context_at(handle).*Members)), ...);
};
template <auto... Members>
constexpr auto set_settings = [](Rf* handle, auto... values) { ((context_at(handle).*Members = values), ...); };

}  // namespace

#define SETTINGS(Name, count, ...) \
  ENTRY(RfGet##Name, count, get_settings<__VA_ARGS__>) ENTRY(RfSet##Name, count, set_settings<__VA_ARGS__>)
SETTINGS(MatrixFormat, 2, &Rf::format, &Rf::diagonal)
SETTINGS(NumericProperties, 2, &Rf::zero, &Rf::boost)
SETTINGS(Algs, 2, &Rf::factorisation, &Rf::solver)
SETTINGS(ResetValuesFastMode, 1, &Rf::fast_mode)
ENTRY(RfGetNumericBoostReport, 1, get_settings<&Rf::has_boosted>)
ENTRY(RfCreate, 0, create_context<Rf>)
ENTRY(RfDestroy, 0, destroy_context<Rf>)
ENTRY(RfSetupHost, 15, set_up_refactorisation<true>)
ENTRY(RfSetupDevice, 15, set_up_refactorisation<false>)
ENTRY(RfResetValues, 7, reset_values)
ENTRY(RfAnalyze, 0, set_up_already)
ENTRY(RfRefactor, 0, refactorise)
ENTRY(RfSolve, 7, solve_refactorised)

}  // namespace anywarp::libraries::sparse
