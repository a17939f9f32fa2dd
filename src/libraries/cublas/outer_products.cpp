// Level 2: adding the outer product of two vectors to a matrix.
#include "libraries/cublas/entry.hpp"
#include "libraries/cublas/vector.hpp"
#include "libraries/cublas/zero_factors.hpp"

namespace anywarp::libraries {
namespace {

template <class T, bool Conjugates>
void ger(Call call, int m, int n, const T* alpha, const T* x, int incx, const T* y, int incy, T* a, int lda) {
  const Extent in_a = stored_extent(CUBLAS_OP_N, m, n, lda, "A");
  require_increment(incx, "incx");
  require_increment(incy, "incy");
  if (m == 0 || n == 0) return;
  call.enqueue([=, scale = call.factor_at(alpha, "alpha")](const Memory& memory) {
    VectorElements<Number<T>> column(memory, x, m, incx, Use::read), row(memory, y, n, incy, Use::read);
    const auto routine = Conjugates ? BLAS_HERMITIAN(T, ger, gerc) : BLAS_HERMITIAN(T, ger, geru);
    const Number<T> by = scale(memory);
    auto* const matrix = numbers(memory.updates(a, in_a));
    if (by == Number<T>{}) return;
    routine(CblasColMajor, m, n, factor(by), column.data(), column.step(), row.data(), row.step(), matrix, lda);
    for (int i = 0; i < m; ++i) {
      const Number<T> product = column[i] * Number<T>{};
      for (int64_t j = 0; j < n && is_nan(product); ++j) {
        if (by * row[j] == Number<T>{}) matrix[i + j * lda] += product;
      }
    }
  });
}

struct OuterProduct {
  Storage stored;
  bool is_hermitian, has_two_terms;
};

// Goes by columns, which serves every storage and also the complex symmetric updates that BLAS lacks.
template <class T>
void update_triangle(Call call, OuterProduct product, Factor alpha, const T* x, int incx, const T* y, int incy, T* a) {
  const Storage stored = product.stored;
  const int n = stored.rows;
  require_increment(incx, "incx");
  require_increment(incy, "incy");
  if (alpha.is_known_as(0)) return;
  call.enqueue([=](const Memory& memory) {
    const auto scale = as<Number<T>>(alpha.value(memory));
    // These alone of a GPU's kernels test a factor in device memory.
    const bool is_tested = is_complex<T> || (std::is_same_v<T, float> && !product.has_two_terms);
    if (scale == Number<T>{} && product.is_hermitian && is_tested) return;
    std::vector<Number<T>> first(n), second(n);
    VectorElements<Number<T>> in_x(memory, x, n, incx, Use::read), in_y(memory, y, n, incy, Use::read);
    for (int i = 0; i < n; ++i) std::tie(first[i], second[i]) = std::tie(in_x[i], in_y[i]);
    auto* const matrix = stored.locate(memory, a, Use::update);
    const auto mirrored = [&](Number<T> value) { return product.is_hermitian ? conjugate(value) : value; };
    for (int column = 0; column < n; ++column) {
      const int64_t top = stored.first_row(column);
      const auto add = [&](Number<T> by, const std::vector<Number<T>>& vector) {
        const int length = static_cast<int>(stored.end_row(column) - top);
        auto* const sums = matrix + stored.offset(top, column);
        if (by != Number<T>{}) return BLAS(T, axpy)(length, factor(by), &vector[top], 1, sums, 1);
        for (int i = 0; i < length; ++i) sums[i] += by * vector[top + i];  // BLAS would not let a NaN spread.
      };
      add(scale * mirrored(second[column]), first);
      if (product.has_two_terms) add(mirrored(scale * first[column]), second);
      auto& diagonal = matrix[stored.offset(column, column)];
      if (product.is_hermitian) diagonal = std::real(diagonal);
    }
  });
}

template <class T, bool Hermitian, class Alpha>
void syr(Call call, cublasFillMode_t uplo, int n, const Alpha* alpha, const T* x, int incx, T* a, int lda) {
  update_triangle(call, {Storage::triangle(Form::full, uplo, n, lda), Hermitian, false},
                  call.factor_at(alpha, type_of<Alpha>, "alpha"), x, incx, x, incx, a);
}

template <class T, bool Hermitian>
void syr2(Call call, cublasFillMode_t uplo, int n, const T* alpha, const T* x, int incx, const T* y, int incy, T* a,
          int lda) {
  update_triangle(call, {Storage::triangle(Form::full, uplo, n, lda), Hermitian, true},
                  call.factor_at(alpha, type_of<T>, "alpha"), x, incx, y, incy, a);
}

template <class T>
void hpr(Call call, cublasFillMode_t uplo, int n, const RealPart<T>* alpha, const T* x, int incx, T* a) {
  update_triangle(call, {Storage::triangle(Form::packed, uplo, n, 0), true, false},
                  call.factor_at(alpha, type_of<RealPart<T>>, "alpha"), x, incx, x, incx, a);
}

template <class T>
void hpr2(Call call, cublasFillMode_t uplo, int n, const T* alpha, const T* x, int incx, const T* y, int incy, T* a) {
  update_triangle(call, {Storage::triangle(Form::packed, uplo, n, 0), true, true},
                  call.factor_at(alpha, type_of<T>, "alpha"), x, incx, y, incy, a);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define SYMMETRIC_UPDATES(X, T)           \
  ROUTINE_V2(X##syr, 7, syr<T, false, T>) \
  ROUTINE_V2(X##syr2, 9, syr2<T, false>)
#define REAL_UPDATES(X, T)             \
  ROUTINE_V2(X##ger, 9, ger<T, false>) \
  ROUTINE_V2(X##spr, 6, hpr<T>)        \
  ROUTINE_V2(X##spr2, 8, hpr2<T>)
#define COMPLEX_UPDATES(X, T)                      \
  ROUTINE_V2(X##geru, 9, ger<T, false>)            \
  ROUTINE_V2(X##gerc, 9, ger<T, true>)             \
  ROUTINE_V2(X##her, 7, syr<T, true, RealPart<T>>) \
  ROUTINE_V2(X##her2, 9, syr2<T, true>)            \
  ROUTINE_V2(X##hpr, 6, hpr<T>)                    \
  ROUTINE_V2(X##hpr2, 8, hpr2<T>)
// NOLINTEND(bugprone-macro-parentheses)
EACH_TYPE(SYMMETRIC_UPDATES)
EACH_REAL(REAL_UPDATES)
EACH_COMPLEX(COMPLEX_UPDATES)

}  // namespace anywarp::libraries
