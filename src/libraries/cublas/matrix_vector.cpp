// Level 2: a matrix times a vector, and triangular systems.
#include "libraries/cublas/empty_products.hpp"
#include "libraries/cublas/entry.hpp"
#include "libraries/cublas/vector.hpp"
#include "libraries/cublas/zero_factors.hpp"

namespace anywarp::libraries {
namespace {

// The strides of x and y are their increments.
void gemv_batches(Call call, cublasOperation_t trans, int m, int n, Factor alpha, Batch a, Batch x, Factor beta,
                  Batch y, int count) {
  if (m <= 0 || n <= 0 || count == 0) return;
  require_choice(trans, CUBLAS_OP_C, "cublasOperation_t");
  require_size(count, "the batch count");
  require_increment(y.stride, "incy");
  const Extent in_a = stored_extent(CUBLAS_OP_N, m, n, a.stride, "A");
  const int taken = trans == CUBLAS_OP_N ? n : m, given = trans == CUBLAS_OP_N ? m : n;
  call.enqueue([=](const Memory& memory) {
    with_arithmetic(y.type, [&]<class T>(T) {
      const T scale = as<T>(alpha.value(memory)), keep = as<T>(beta.value(memory));
      for (int i = 0; i < count; ++i) {
        Elements<T> matrix(memory, a.at(memory, i, in_a), Use::read);
        VectorElements<T> input(memory, {x.at(memory, i, {}).data, x.type, taken, x.stride}, Use::read);
        VectorElements<T> output(memory, {y.at(memory, i, {}).data, y.type, given, y.stride}, use_with(keep));
        BLAS(T, gemv)(CblasColMajor, to_cblas(trans), m, n, factor(scale), matrix.data(), matrix.stride(), input.data(),
                      input.step(), factor(keep), output.data(), output.step());
        output.store();
      }
    });
  });
}

template <class In, class Scalar = In, class Out = In>
void gemv_strided(Call call, cublasOperation_t trans, int m, int n, const Scalar* alpha, const In* a, int lda,
                  long long a_step, const In* x, int incx, long long x_step, const Scalar* beta, Out* y, int incy,
                  long long y_step, int count) {
  gemv_batches(call, trans, m, n, call.factor_at(alpha, type_of<Scalar>, "alpha"), {a, type_of<In>, lda, a_step},
               {x, type_of<In>, incx, x_step}, call.factor_at(beta, type_of<Scalar>, "beta"),
               {y, type_of<Out>, incy, y_step}, count);
}

template <class In, class Scalar = In, class Out = In>
void gemv_batched(Call call, cublasOperation_t trans, int m, int n, const Scalar* alpha, const void* a, int lda,
                  const void* x, int incx, const Scalar* beta, const void* y, int incy, int count) {
  gemv_batches(call, trans, m, n, call.factor_at(alpha, type_of<Scalar>, "alpha"), listed(a, type_of<In>, lda),
               listed(x, type_of<In>, incx), call.factor_at(beta, type_of<Scalar>, "beta"),
               listed(y, type_of<Out>, incy), count);
}

template <class T>
void gemv(Call call, cublasOperation_t trans, int m, int n, const T* alpha, const T* a, int lda, const T* x, int incx,
          const T* beta, T* y, int incy) {
  gemv_strided(call, trans, m, n, alpha, a, lda, 0, x, incx, 0, beta, y, incy, 0, 1);
}

enum class Reading { plain, transposed, mirrored };

// `routine` takes alpha, A, x, beta and y, ready for CBLAS.
template <class T>
void stored_product(Call call, Storage stored, Reading reading, const T* alpha, const T* a, const T* x, int incx,
                    const T* beta, T* y, int incy, auto routine) {
  require_increment(incx, "incx");
  require_increment(incy, "incy");
  if (stored.rows == 0 || stored.columns == 0) return;
  const auto scale = call.factor_at(alpha, "alpha"), keep = call.factor_at(beta, "beta");
  if (stored.form != Form::full && changes_nothing(scale, keep)) return;  // symv and hemv do not test for it.
  call.enqueue([=](const Memory& memory) {
    const bool transposes = reading == Reading::transposed;
    const int given = transposes ? stored.columns : stored.rows;
    VectorElements<Number<T>> input(memory, x, transposes ? stored.rows : stored.columns, incx, Use::read),
        output(memory, y, given, incy, use_with(keep(memory)));
    const Sums<Number<T>> sums{output.data(), Storage::whole(1, given, std::abs(output.step()))};
    sums.update(scale(memory), keep(memory), [&](auto by, auto kept) {
      const auto* const matrix = stored.locate(memory, a, Use::read);
      routine(factor(by), matrix, input, factor(kept), output);
      if (stored.form != Form::full && !transposes)
        add_nans(output, skipped_products(stored, reading == Reading::mirrored, matrix, input));
    });
    output.store();
  });
}

template <class T>
void gbmv(Call call, cublasOperation_t trans, int m, int n, int below, int above, const T* alpha, const T* a, int lda,
          const T* x, int incx, const T* beta, T* y, int incy) {
  require_choice(trans, CUBLAS_OP_C, "cublasOperation_t");
  stored_product(call, Storage::band(m, n, below, above, lda),
                 trans == CUBLAS_OP_N ? Reading::plain : Reading::transposed, alpha, a, x, incx, beta, y, incy,
                 [=](auto scale, auto* matrix, auto& input, auto keep, auto& output) {
                   BLAS(T, gbmv)(CblasColMajor, to_cblas(trans), m, n, below, above, scale, matrix, lda, input.data(),
                                 input.step(), keep, output.data(), output.step());
                 });
}

// For real types, this and the next two are the symmetric routines.
template <class T>
void hemv(Call call, cublasFillMode_t uplo, int n, const T* alpha, const T* a, int lda, const T* x, int incx,
          const T* beta, T* y, int incy) {
  stored_product(call, Storage::triangle(Form::full, uplo, n, n == 0 && lda == 0 ? 1 : lda), Reading::mirrored, alpha,
                 a, x, incx, beta, y, incy, [=](auto scale, auto* matrix, auto& input, auto keep, auto& output) {
                   BLAS_HERMITIAN(T, symv, hemv)(CblasColMajor, to_cblas(uplo), n, scale, matrix, lda, input.data(),
                                                 input.step(), keep, output.data(), output.step());
                 });
}

template <class T>
void hbmv(Call call, cublasFillMode_t uplo, int n, int k, const T* alpha, const T* a, int lda, const T* x, int incx,
          const T* beta, T* y, int incy) {
  stored_product(call, Storage::triangle(Form::banded, uplo, n, lda, k), Reading::mirrored, alpha, a, x, incx, beta, y,
                 incy, [=](auto scale, auto* matrix, auto& input, auto keep, auto& output) {
                   BLAS_HERMITIAN(T, sbmv, hbmv)(CblasColMajor, to_cblas(uplo), n, k, scale, matrix, lda, input.data(),
                                                 input.step(), keep, output.data(), output.step());
                 });
}

template <class T>
void hpmv(Call call, cublasFillMode_t uplo, int n, const T* alpha, const T* a, const T* x, int incx, const T* beta,
          T* y, int incy) {
  stored_product(call, Storage::triangle(Form::packed, uplo, n, 0), Reading::mirrored, alpha, a, x, incx, beta, y, incy,
                 [=](auto scale, auto* matrix, auto& input, auto keep, auto& output) {
                   BLAS_HERMITIAN(T, spmv, hpmv)(CblasColMajor, to_cblas(uplo), n, scale, matrix, input.data(),
                                                 input.step(), keep, output.data(), output.step());
                 });
}

// BLAS has none, so the vectors are taken as matrices of one column.
template <class T>
void complex_symv(Call call, cublasFillMode_t uplo, int n, const T* alpha, const T* a, int lda, const T* x, int incx,
                  const T* beta, T* y, int incy) {
  stored_product(call, Storage::triangle(Form::full, uplo, n, n == 0 && lda == 0 ? 1 : lda), Reading::mirrored, alpha,
                 a, x, incx, beta, y, incy, [=](auto scale, auto* matrix, auto& input, auto keep, auto& output) {
                   std::vector<Number<T>> column(n), result(n);
                   BLAS(T, copy)(n, input.data(), input.step(), column.data(), 1);
                   BLAS(T, copy)(n, output.data(), output.step(), result.data(), 1);
                   BLAS(T, symm)(CblasColMajor, CblasLeft, to_cblas(uplo), n, 1, scale, matrix, lda, column.data(), n,
                                 keep, result.data(), n);
                   BLAS(T, copy)(n, result.data(), 1, output.data(), output.step());
                 });
}

template <class T>
void triangular_vector(Call call, bool solves, Storage stored, cublasOperation_t trans, const T* a, T* x, int incx) {
  require_choice(trans, CUBLAS_OP_C, "cublasOperation_t");
  require_increment(incx, "incx");
  call.enqueue([=, function = current_function()](const Memory& memory) {
    VectorElements<Number<T>> vector(memory, x, stored.rows, incx, Use::update);
    if (stored.form != Form::banded)
      warn_if_not_finite<Number<T>>(function, solves, vector, strided(stored.rows, incx));
    const auto* const matrix = stored.locate(memory, a, Use::read);
    const auto apply = [&](auto routine, auto... operands) {
      std::vector<Number<T>> skipped;
      if (trans == CUBLAS_OP_N && !solves) skipped = skipped_products(stored, false, matrix, vector);
      routine(CblasColMajor, stored.half(), to_cblas(trans), stored.diagonal(), stored.rows, operands..., vector.data(),
              vector.step());
      add_nans(vector, skipped);
      if (trans == CUBLAS_OP_N && solves) add_nans_to_solution(stored, matrix, vector);
      vector.store();
    };
    switch (stored.form) {
      case Form::full: return apply(solves ? BLAS(T, trsv) : BLAS(T, trmv), matrix, stored.stride);
      case Form::banded:
        return apply(solves ? BLAS(T, tbsv) : BLAS(T, tbmv), stored.below + stored.above, matrix, stored.stride);
      case Form::packed: return apply(solves ? BLAS(T, tpsv) : BLAS(T, tpmv), matrix);
    }
  });
}

template <class T, bool Solves>
void with_triangle(Call call, cublasFillMode_t uplo, cublasOperation_t trans, cublasDiagType_t diag, int n, const T* a,
                   int lda, T* x, int incx) {
  triangular_vector(call, Solves, Storage::triangle(Form::full, uplo, n, lda).with_diagonal(diag), trans, a, x, incx);
}

template <class T, bool Solves>
void with_banded_triangle(Call call, cublasFillMode_t uplo, cublasOperation_t trans, cublasDiagType_t diag, int n,
                          int k, const T* a, int lda, T* x, int incx) {
  triangular_vector(call, Solves, Storage::triangle(Form::banded, uplo, n, lda, k).with_diagonal(diag), trans, a, x,
                    incx);
}

template <class T, bool Solves>
void with_packed_triangle(Call call, cublasFillMode_t uplo, cublasOperation_t trans, cublasDiagType_t diag, int n,
                          const T* a, T* x, int incx) {
  triangular_vector(call, Solves, Storage::triangle(Form::packed, uplo, n, 0).with_diagonal(diag), trans, a, x, incx);
}

}  // namespace

#define VECTOR_BATCHES(X, ...)                           \
  ROUTINE(X##gemvBatched, 12, gemv_batched<__VA_ARGS__>) \
  ROUTINE(X##gemvStridedBatched, 15, gemv_strided<__VA_ARGS__>)
#define TRIANGULAR(X, end, ...)                                \
  ROUTINE_V2(X##tr##end, 8, with_triangle<__VA_ARGS__>)        \
  ROUTINE_V2(X##tb##end, 9, with_banded_triangle<__VA_ARGS__>) \
  ROUTINE_V2(X##tp##end, 7, with_packed_triangle<__VA_ARGS__>)
#define GENERAL(X, T)              \
  ROUTINE_V2(X##gemv, 11, gemv<T>) \
  ROUTINE_V2(X##gbmv, 13, gbmv<T>) \
  VECTOR_BATCHES(X, T)             \
  TRIANGULAR(X, mv, T, false)      \
  TRIANGULAR(X, sv, T, true)
#define SYMMETRIC_PRODUCTS(X, T)   \
  ROUTINE_V2(X##symv, 10, hemv<T>) \
  ROUTINE_V2(X##sbmv, 11, hbmv<T>) \
  ROUTINE_V2(X##spmv, 9, hpmv<T>)
#define HERMITIAN_PRODUCTS(X, T)           \
  ROUTINE_V2(X##symv, 10, complex_symv<T>) \
  ROUTINE_V2(X##hemv, 10, hemv<T>)         \
  ROUTINE_V2(X##hbmv, 11, hbmv<T>)         \
  ROUTINE_V2(X##hpmv, 9, hpmv<T>)
EACH_TYPE(GENERAL)
EACH_REAL(SYMMETRIC_PRODUCTS)
EACH_COMPLEX(HERMITIAN_PRODUCTS)
VECTOR_BATCHES(HSH, __half, float, __half)
VECTOR_BATCHES(HSS, __half, float, float)
VECTOR_BATCHES(TST, __nv_bfloat16, float, __nv_bfloat16)
VECTOR_BATCHES(TSS, __nv_bfloat16, float, float)

}  // namespace anywarp::libraries
