// Level 3 for symmetric, Hermitian and triangular matrices.
#include <span>

#include "libraries/cublas/empty_products.hpp"
#include "libraries/cublas/entry.hpp"
#include "libraries/cublas/zero_factors.hpp"

namespace anywarp::libraries {
namespace {

// The square matrix that multiplies one of m by n from `side`.
Storage square_beside(cublasSideMode_t side, cublasFillMode_t uplo, int m, int n, int lda) {
  require_choice(side, CUBLAS_SIDE_RIGHT, "cublasSideMode_t");
  return Storage::triangle(Form::full, uplo, side == CUBLAS_SIDE_LEFT ? m : n, lda);
}

template <class T, bool Hermitian>
void symm(Call call, cublasSideMode_t side, cublasFillMode_t uplo, int m, int n, const T* alpha, const T* a, int lda,
          const T* b, int ldb, const T* beta, T* c, int ldc) {
  const Storage stored = square_beside(side, uplo, m, n, lda);
  const Extent in_b = stored_extent(CUBLAS_OP_N, m, n, ldb, "B"), in_c = stored_extent(CUBLAS_OP_N, m, n, ldc, "C");
  if (m == 0 || n == 0) return;
  const auto scale = call.factor_at(alpha, "alpha"), keep = call.factor_at(beta, "beta");
  if (changes_nothing(scale, keep)) return;
  call.enqueue([=](const Memory& memory) {
    const auto routine = Hermitian ? BLAS_HERMITIAN(T, symm, hemm) : BLAS(T, symm);
    const Sums<Number<T>> sums{static_cast<Number<T>*>(memory.locate(c, in_c, sizeof(T), use_with(keep(memory)))),
                               Storage::whole(m, n, ldc)};
    sums.update(scale(memory), keep(memory), [&](auto by, auto kept) {
      routine(CblasColMajor, to_cblas(side), to_cblas(uplo), m, n, factor(by), stored.locate(memory, a, Use::read), lda,
              memory.reads(b, in_b), ldb, factor(kept), sums.elements, ldc);
    });
  });
}

// Some factors of the Hermitian routines are real.
template <class T, bool Hermitian>
using MirroredFactor = std::conditional_t<Hermitian, RealPart<T>, T>;

// An update of a triangle of C from matrices that are n by k after `trans`.
struct RankUpdate {
  Storage stored;
  Extent in_a, in_b;
  int terms;
  bool is_hermitian;
  CBLAS_TRANSPOSE operation;

  RankUpdate(bool is_hermitian, cublasFillMode_t uplo, cublasOperation_t trans, int n, int k, int lda, int ldb, int ldc)
      : stored(Storage::triangle(Form::full, uplo, n, ldc, 0, "C")),
        in_a(stored_extent(trans, n, k, lda, "A")),
        in_b(stored_extent(trans, n, k, ldb, "B")),
        terms(k),
        is_hermitian(is_hermitian),
        operation(trans == CUBLAS_OP_N ? CblasNoTrans
                  : is_hermitian       ? CblasConjTrans
                                       : CblasTrans) {}

  // `routine` takes the memory, alpha, beta and C.
  template <class T>
  void enqueue(Call call, const auto* alpha, const auto* beta, T* c, auto routine) const {
    const auto scale = call.factor_at(alpha, "alpha");
    const auto keep = call.factor_at(beta, "beta");
    if (changes_nothing(scale, keep, terms != 0)) return;
    call.enqueue([=, *this](const Memory& memory) {
      const Sums<Number<T>> sums{stored.locate(memory, c, use_with(keep(memory))), stored, terms != 0, is_hermitian};
      sums.update(scale(memory), keep(memory), [&](auto by, auto kept) { routine(memory, by, kept, sums.elements); });
    });
  }
};

template <class T, bool Hermitian>
void syrk(Call call, cublasFillMode_t uplo, cublasOperation_t trans, int n, int k,
          const MirroredFactor<T, Hermitian>* alpha, const T* a, int lda, const MirroredFactor<T, Hermitian>* beta,
          T* c, int ldc) {
  const RankUpdate update(Hermitian, uplo, trans, n, k, lda, lda, ldc);
  update.enqueue(call, alpha, beta, c, [=](const Memory& memory, auto scale, auto keep, auto* result) {
    const auto routine = std::get<Hermitian>(std::pair{BLAS(T, syrk), BLAS_HERMITIAN(T, syrk, herk)});
    routine(CblasColMajor, to_cblas(uplo), update.operation, n, k, factor(scale), memory.reads(a, update.in_a), lda,
            factor(keep), result, ldc);
  });
}

template <bool Hermitian, bool Is3m = false>
void syrk_ex(Call call, cublasFillMode_t uplo, cublasOperation_t trans, int n, int k,
             const MirroredFactor<cuComplex, Hermitian>* alpha, const void* a, cudaDataType a_type, int lda,
             const MirroredFactor<cuComplex, Hermitian>* beta, void* c, cudaDataType c_type, int ldc) {
  element_size(a_type);
  if (a_type != CUDA_C_32F || c_type != CUDA_C_32F)
    fail(CUBLAS_STATUS_NOT_SUPPORTED, "only matrices of CUDA_C_32F are supported");
  const RankUpdate update(Hermitian, uplo, trans, n, k, lda, lda, ldc);
  if (Is3m && update.terms == 0 && n > 0 && (call.has_device_factors() || *numbers(&required(beta, "beta")) != 1.0F))
    fail(CUBLAS_STATUS_NOT_SUPPORTED, "k is 0");
  syrk<cuComplex, Hermitian>(call, uplo, trans, n, k, alpha, static_cast<const cuComplex*>(a), lda, beta,
                             static_cast<cuComplex*>(c), ldc);
}

template <class T, bool Hermitian>
void syr2k(Call call, cublasFillMode_t uplo, cublasOperation_t trans, int n, int k, const T* alpha, const T* a, int lda,
           const T* b, int ldb, const MirroredFactor<T, Hermitian>* beta, T* c, int ldc) {
  const RankUpdate update(Hermitian, uplo, trans, n, k, lda, ldb, ldc);
  update.enqueue(call, alpha, beta, c, [=](const Memory& memory, auto scale, auto keep, auto* result) {
    const auto routine = std::get<Hermitian>(std::pair{BLAS(T, syr2k), BLAS_HERMITIAN(T, syr2k, her2k)});
    routine(CblasColMajor, to_cblas(uplo), update.operation, n, k, factor(scale), memory.reads(a, update.in_a), lda,
            memory.reads(b, update.in_b), ldb, factor(keep), result, ldc);
  });
}

// One triangle of a general product, made in panels of columns.
template <class T, bool Hermitian>
void syrkx(Call call, cublasFillMode_t uplo, cublasOperation_t trans, int n, int k, const T* alpha, const T* a, int lda,
           const T* b, int ldb, const MirroredFactor<T, Hermitian>* beta, T* c, int ldc) {
  const RankUpdate update(Hermitian, uplo, trans, n, k, lda, ldb, ldc);
  update.enqueue(call, alpha, beta, c, [=](const Memory& memory, auto scale, auto kept, auto* result) {
    constexpr int panel_width = 128;
    const Storage& stored = update.stored;
    const T *const left = memory.reads(a, update.in_a), *const right = memory.reads(b, update.in_b);
    const bool by_rows = trans == CUBLAS_OP_N;
    const CBLAS_TRANSPOSE mirror = Hermitian ? CblasConjTrans : CblasTrans;
    std::vector<Number<T>> panel(static_cast<size_t>(n) * std::min(n, panel_width));
    for (int64_t first = 0; first < n; first += panel_width) {
      const int64_t end = std::min<int64_t>(first + panel_width, n), top = stored.first_row(first);
      BLAS(T, gemm)(CblasColMajor, update.operation, by_rows ? mirror : CblasNoTrans,
                    static_cast<int>(stored.end_row(end - 1) - top), static_cast<int>(end - first), k, factor(scale),
                    left + top * (by_rows ? 1 : lda), lda, right + first * (by_rows ? 1 : ldb), ldb,
                    factor(Number<T>{}), &panel[top], n);
      for (int64_t column = first; column < end; ++column) {
        for (int64_t row = stored.first_row(column); row < stored.end_row(column); ++row) {
          auto& element = result[column * ldc + row];
          element = panel[(column - first) * n + row] + (kept == decltype(kept){} ? Number<T>{} : kept * element);
          if (Hermitian && row == column) element = std::real(element);
        }
      }
    }
  });
}

// C = alpha op(A) B, or the solution of op(A) C = alpha B, with A on either side. C may be B.
template <class T>
void triangular_matrices(Call call, bool solves, cublasSideMode_t side, cublasFillMode_t uplo, cublasOperation_t trans,
                         cublasDiagType_t diag, int m, int n, const T* alpha, Batch a, Batch b, Batch c, int count) {
  require_choice(trans, CUBLAS_OP_C, "cublasOperation_t");
  require_size(count, "the batch count");
  const Storage stored = square_beside(side, uplo, m, n, a.stride).with_diagonal(diag);
  const Extent in_b = stored_extent(CUBLAS_OP_N, m, n, b.stride, "B"),
               in_c = stored_extent(CUBLAS_OP_N, m, n, c.stride, "C");
  if (m == 0 || n == 0) return;
  call.enqueue([=, scale = call.factor_at(alpha, "alpha"), function = current_function()](const Memory& memory) {
    using Element = Number<T>;
    const Element by = scale(memory);
    for (int i = 0; i < count; ++i) {
      // Of a GPU's kernels, only these test for it.
      if (by == Element{} && c.is_list && (stored.rows > 32 || type_of<T> == CUDA_C_64F)) {
        Elements<Element> result(memory, c.at(memory, i, in_c), Use::write);
        for (int column = 0; column < n; ++column) std::fill_n(&result(0, column), m, by);
        continue;
      }
      Elements<Element> input(memory, b.at(memory, i, in_b), Use::read),
          result(memory, c.at(memory, i, in_c), Use::write);
      warn_if_not_finite(function, solves, input, in_b);
      for (int column = 0; column < n && input.data() != result.data(); ++column)
        std::copy_n(&input(0, column), m, &result(0, column));
      // BLAS would not multiply by 0.
      const Element first = by == Element{} ? 1 : by;
      const auto scale_by_zero = [&] {
        for (int64_t column = 0; column < n && by != first; ++column) {
          for (Element& element : std::span(&result(0, column), m)) element *= by;
        }
      };
      if (solves) scale_by_zero();
      (solves ? BLAS(T, trsm) : BLAS(T, trmm))(
          CblasColMajor, to_cblas(side), stored.half(), to_cblas(trans), stored.diagonal(), m, n, factor(first),
          stored.locate(memory, static_cast<const T*>(a.at(memory, i, {}).data), Use::read), a.stride, result.data(),
          c.stride);
      if (!solves) scale_by_zero();
      if (solves && by != first) warn_if_spreading(function, memory, {c.at(memory, i, in_c)});
    }
  });
}

template <class T>
void trmm(Call call, cublasSideMode_t side, cublasFillMode_t uplo, cublasOperation_t trans, cublasDiagType_t diag,
          int m, int n, const T* alpha, const T* a, int lda, const T* b, int ldb, T* c, int ldc) {
  triangular_matrices(call, false, side, uplo, trans, diag, m, n, alpha, {a, type_of<T>, lda}, {b, type_of<T>, ldb},
                      {c, type_of<T>, ldc}, 1);
}

template <class T>
void trsm(Call call, cublasSideMode_t side, cublasFillMode_t uplo, cublasOperation_t trans, cublasDiagType_t diag,
          int m, int n, const T* alpha, const T* a, int lda, T* b, int ldb) {
  const Batch in_place{b, type_of<T>, ldb};
  triangular_matrices(call, true, side, uplo, trans, diag, m, n, alpha, {a, type_of<T>, lda}, in_place, in_place, 1);
}

template <class T>
void trsm_batched(Call call, cublasSideMode_t side, cublasFillMode_t uplo, cublasOperation_t trans,
                  cublasDiagType_t diag, int m, int n, const T* alpha, const void* a, int lda, const void* b, int ldb,
                  int count) {
  const Batch in_place = listed(b, type_of<T>, ldb);
  triangular_matrices(call, true, side, uplo, trans, diag, m, n, alpha, listed(a, type_of<T>, lda), in_place, in_place,
                      count);
}

}  // namespace

#define MIRRORED(start, ...)                     \
  ROUTINE_V2(start##mm, 12, symm<__VA_ARGS__>)   \
  ROUTINE_V2(start##rk, 10, syrk<__VA_ARGS__>)   \
  ROUTINE_V2(start##r2k, 12, syr2k<__VA_ARGS__>) \
  ROUTINE(start##rkx, 12, syrkx<__VA_ARGS__>)
#define MATRIX_MATRIX_ROUTINES(X, T) \
  MIRRORED(X##sy, T, false)          \
  ROUTINE_V2(X##trmm, 13, trmm<T>)   \
  ROUTINE_V2(X##trsm, 11, trsm<T>)   \
  ROUTINE(X##trsmBatched, 12, trsm_batched<T>)
EACH_TYPE(MATRIX_MATRIX_ROUTINES)
MIRRORED(Che, cuComplex, true)
MIRRORED(Zhe, cuDoubleComplex, true)
ROUTINE(CsyrkEx, 12, syrk_ex<false>)
ROUTINE(Csyrk3mEx, 12, syrk_ex<false, true>)
ROUTINE(CherkEx, 12, syrk_ex<true>)
ROUTINE(Cherk3mEx, 12, syrk_ex<true, true>)

}  // namespace anywarp::libraries
