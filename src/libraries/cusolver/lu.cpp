// Dense LU factorisations, and solutions from them.
#include <numeric>

#include "libraries/cusolver/dense.hpp"

namespace anywarp::libraries::sparse {
namespace {

// LAPACK always pivots. This halves the columns until one is left, and gives the first zero pivot, counted from 1.
template <class T>
int eliminate(int m, int n, T* a, int64_t lda) {
  if (std::min(m, n) == 1) {
    if (a[0] == T{}) return 1;
    for (int row = 1; row < m; ++row) a[row] /= a[0];
    return 0;
  }
  const int left = std::min(m, n) / 2, ld = static_cast<int>(lda), early = eliminate(m, left, a, lda);
  T* const right = a + left * lda;
  BLAS(T, trsm)(CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasUnit, left, n - left, factor(T{1}), a, ld,
                right, ld);
  BLAS(T, gemm)(CblasColMajor, CblasNoTrans, CblasNoTrans, m - left, n - left, left, factor(T{-1}), a + left, ld, right,
                ld, factor(T{1}), right + left, ld);
  const int late = eliminate(m - left, n - left, right + left, lda);
  return early != 0 || late == 0 ? early : left + late;
}

template <class Pivot>
void getrf(const Solver& solver, int64_t m, int64_t n, Dense a, Pivot* pivots, const void* work) {
  solver.expect_size(m, 1, "m");
  solver.expect_size(n, 2, "n");
  if (a.stride < std::max<int64_t>(m, 1)) {  // A GPU's says so only in info.
    warn(current_function(), fmt::format("lda is {}, but must be at least {}: info is -4", a.stride, m));
    return solver.set_info(-4);
  }
  solver.expect_stride(a, m, 4, "lda");
  if (m == 0 || n == 0) return solver.set_info(0);
  require_workspace(work);
  solver.run(a.type, [=]<class T>(const Memory& memory, T, int64_t) {
    T* const values = a.whole<T>(memory, m, n, Use::update);
    if (!pivots) return eliminate(m, n, values, a.stride);
    std::vector<int> swaps(std::min(m, n));
    const int outcome = LAPACK(T, getrf_work)(LAPACK_COL_MAJOR, m, n, values, a.ld(), swaps.data());
    std::ranges::copy(swaps, memory.writes(pivots, {std::ssize(swaps)}));
    return outcome;
  });
}

template <class Pivot>
void getrs(const Solver& solver, cublasOperation_t trans, int64_t n, int64_t sides, Dense a, const Pivot* pivots,
           Dense b) {
  solver.expect_choice(trans, CUBLAS_OP_C, 0, "trans");
  solver.expect_size(n, 0, "n");
  solver.expect_size(sides, 0, "nrhs");
  solver.expect_stride(a, n, 0, "lda");
  solver.expect_stride(b, n, 0, "ldb");
  if (n == 0 || sides == 0) return;
  solver.run(a.type, [=]<class T>(const Memory& memory, T, int64_t) {
    std::vector<int> swaps(n);
    std::iota(swaps.begin(), swaps.end(), 1);
    const Pivot* const given = memory.reads(pivots, {pivots ? n : 0});
    for (int64_t row = 0; pivots && row < n; ++row) {
      if (given[row] < 1 || given[row] > n) fail(invalid_value, "pivot {} is {}, outside 1 to {}", row, given[row], n);
      swaps[row] = static_cast<int>(given[row]);
    }
    return LAPACK(T, getrs_work)(LAPACK_COL_MAJOR, "NTC"[trans], n, sides, a.whole<T>(memory, n, n, Use::read), a.ld(),
                                 swaps.data(), b.whole<T>(memory, n, sides, Use::update), b.ld());
  });
}

template <class T>
void typed_getrf(cusolverDnHandle_t handle, int m, int n, T* a, int lda, T* work, int* pivots, int* info) {
  getrf({handle, info}, m, n, Dense::of(a, lda), pivots, work);
}

template <class T>
void typed_getrs(cusolverDnHandle_t handle, cublasOperation_t trans, int n, int sides, const T* a, int lda,
                 const int* pivots, T* b, int ldb, int* info) {
  getrs({handle, info}, trans, n, sides, Dense::of(a, lda), pivots, Dense::of(b, ldb));
}

void wide_getrf(cusolverDnHandle_t handle, cusolverDnParams_t, int64_t m, int64_t n, cudaDataType type, void* a,
                int64_t lda, int64_t* pivots, cudaDataType compute, WORKSPACES) {
  Solver(handle, info).expect_types({type, compute});
  getrf({handle, info}, m, n, {a, type, lda}, pivots, work);
}

void wide_getrs(cusolverDnHandle_t handle, cusolverDnParams_t, cublasOperation_t trans, int64_t n, int64_t sides,
                cudaDataType type, const void* a, int64_t lda, const int64_t* pivots, cudaDataType b_type, void* b,
                int64_t ldb, int* info) {
  require_types({type, b_type});
  getrs({handle, info}, trans, n, sides, {a, type, lda}, pivots, {b, type, ldb});
}

}  // namespace

#define LU(X, T)                                 \
  ENTRY(Dn##X##getrf_bufferSize, 5, give_size<>) \
  ENTRY(Dn##X##getrf, 7, typed_getrf<T>)         \
  ENTRY(Dn##X##getrs, 9, typed_getrs<T>)
EACH_TYPE(LU)
ENTRY(DnXgetrf_bufferSize, 9, give_size<>)
ENTRY(DnXgetrf, 13, wide_getrf)
ENTRY(DnXgetrs, 12, wide_getrs)

}  // namespace anywarp::libraries::sparse
