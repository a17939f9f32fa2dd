// Batches of QR factorisations, and the least-squares solutions that come from them.
#include <algorithm>

#include "libraries/cublas/entry.hpp"

// LAPACK is part of OpenBLAS, but its C header is packaged apart.
using LapackFactorise = void(const int* m, const int* n, void* a, const int* lda, void* tau, void* work, int* info);
using LapackReflect = void(const char* side, const char* trans, const int* m, const int* n, const int* k, void* a,
                           const int* lda, const void* tau, void* c, const int* ldc, void* work, int* info, size_t,
                           size_t);
// NOLINTBEGIN(readability-identifier-naming)
extern "C" LapackFactorise sgeqr2_, dgeqr2_, cgeqr2_, zgeqr2_;
extern "C" LapackReflect sorm2r_, dorm2r_, cunm2r_, zunm2r_;
// NOLINTEND(readability-identifier-naming)

namespace anywarp::libraries {
namespace {

template <class T>
void householder(int m, int n, T* a, int lda, T* tau) {
  std::vector<T> work(n);
  int info = 0;
  by_type<T>(sgeqr2_, dgeqr2_, cgeqr2_, zgeqr2_)(&m, &n, a, &lda, tau, work.data(), &info);
  if constexpr (std::is_floating_point_v<T>) {
    // OpenBLAS may scale by a NaN as by 0.
    for (int64_t column = 0; column < std::min(m, n); ++column) {
      T* const top = a + column * lda;
      if (std::isnan(top[column])) std::fill(top + column, top + m, top[column]);
    }
  }
}

template <class T>
void geqrf(Call call, int m, int n, T* const a[], int lda, T* const tau[], int* host_info, int count) {
  on_host(host_info, "info") = m < 0 ? -1 : n < 0 ? -2 : lda < std::max(m, 1) ? -4 : count < 0 ? -7 : 0;
  require_size(count, "the batch count");
  const Extent in_a = stored_extent(CUBLAS_OP_N, m, n, lda, "A");
  if (m == 0 || n == 0) return;
  call.enqueue([=](const Memory& memory) {
    for (int i = 0; i < count; ++i)
      householder(m, n, memory.updates(*memory.reads(a + i), in_a), lda,
                  memory.writes(*memory.reads(tau + i), {std::min(m, n)}));
  });
}

template <class T>
void gels(Call call, cublasOperation_t trans, int m, int n, int columns, T* const a[], int lda, T* const c[], int ldc,
          int* host_info, int* info, int count) {
  on_host(host_info, "info") = m < 0                  ? -1
                               : columns < 0          ? -2
                               : n < 0                ? -3
                               : lda < std::max(m, 1) ? -5
                               : ldc < std::max(m, 1) ? -7
                               : count < 0            ? -8
                                                      : 0;
  require_size(count, "the batch count");
  const Extent in_a = stored_extent(CUBLAS_OP_N, m, n, lda, "A"),
               in_c = stored_extent(CUBLAS_OP_N, m, columns, ldc, "C");
  if (m == 0 || n == 0 || count == 0) return;
  if (trans != CUBLAS_OP_N || m < n)
    fail(CUBLAS_STATUS_NOT_SUPPORTED, "A must not be transposed or wider than it is tall");
  call.enqueue([=](const Memory& memory) {
    std::vector<Number<T>> tau(n), work(columns);
    for (int i = 0; i < count; ++i) {
      auto* const qr = numbers(memory.updates(*memory.reads(a + i), in_a));
      auto* const solution = numbers(memory.updates(*memory.reads(c + i), in_c));
      householder(m, n, qr, lda, tau.data());
      int first_zero = 0;
      by_type<T>(sorm2r_, dorm2r_, cunm2r_, zunm2r_)("L", is_complex<T> ? "C" : "T", &m, &columns, &n, qr, &lda,
                                                     tau.data(), solution, &ldc, work.data(), &first_zero, 1, 1);
      for (int row = n; row > 0; --row) {
        if (qr[(row - 1) * (int64_t{lda} + 1)] == Number<T>{}) first_zero = row;
      }
      BLAS(T, trsm)(CblasColMajor, CblasLeft, CblasUpper, CblasNoTrans, CblasNonUnit, n, columns, factor(Number<T>{1}),
                    qr, lda, solution, ldc);
      if (info) *memory.writes(info + i) = first_zero;
    }
  });
}

}  // namespace

#define QR_ROUTINES(X, T) ENTRY(X##geqrfBatched, 7, geqrf<T>) ENTRY(X##gelsBatched, 11, gels<T>)
EACH_TYPE(QR_ROUTINES)

}  // namespace anywarp::libraries
