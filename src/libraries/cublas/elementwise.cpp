// Sums, scalings and copies of whole matrices.
#include "libraries/cublas/entry.hpp"
#include "libraries/matrix/storage.hpp"

namespace anywarp::libraries {
namespace {

// A term of geam. With a factor of 0 its matrix is not read, and may be null.
template <class T>
auto term(const Memory& memory, const Factor& scale, cublasOperation_t operation, const T* matrix, Extent extent) {
  const auto by = as<Number<T>>(scale.value(memory));
  const auto* const elements = by == Number<T>{} ? nullptr : numbers(memory.reads(matrix, extent));
  return [=](int64_t row, int64_t column) {
    if (!elements) return by;
    if (operation == CUBLAS_OP_N) return by * elements[column * extent.stride + row];
    const auto element = elements[row * extent.stride + column];
    return by * (operation == CUBLAS_OP_C ? conjugate(element) : element);
  };
}

template <class T>
void geam(Call call, cublasOperation_t transa, cublasOperation_t transb, int m, int n, const T* alpha, const T* a,
          int lda, const T* beta, const T* b, int ldb, T* c, int ldc) {
  const Extent in_a = stored_extent(transa, m, n, lda, "A"), in_b = stored_extent(transb, m, n, ldb, "B");
  const Extent in_c = stored_extent(CUBLAS_OP_N, m, n, ldc, "C");
  if (m == 0 || n == 0) return;
  if ((a == c && (transa != CUBLAS_OP_N || lda != ldc)) || (b == c && (transb != CUBLAS_OP_N || ldb != ldc))) {
    fail(CUBLAS_STATUS_INVALID_VALUE, "C may be an operand only if that is not transposed and has C's stride");
  }
  call.enqueue([=, scale_a = call.factor_at(alpha, type_of<T>, "alpha"),
                scale_b = call.factor_at(beta, type_of<T>, "beta")](const Memory& memory) {
    const auto first = term(memory, scale_a, transa, a, in_a), second = term(memory, scale_b, transb, b, in_b);
    auto* const sum = numbers(memory.writes(c, in_c));
    // In bands, so that the lines of a transposed operand stay in the cache.
    constexpr int64_t band = 64;
    for (int64_t top = 0; top < m; top += band) {
      for (int64_t column = 0; column < n; ++column) {
        for (int64_t row = top; row < std::min<int64_t>(top + band, m); ++row)
          sum[column * ldc + row] = first(row, column) + second(row, column);
      }
    }
  });
}

template <class T>
void dgmm(Call call, cublasSideMode_t side, int m, int n, const T* a, int lda, const T* x, int incx, T* c, int ldc) {
  require_choice(side, CUBLAS_SIDE_RIGHT, "cublasSideMode_t");
  const Extent in_a = stored_extent(CUBLAS_OP_N, m, n, lda, "A"), in_c = stored_extent(CUBLAS_OP_N, m, n, ldc, "C");
  if (m == 0 || n == 0) return;
  call.enqueue([=](const Memory& memory) {
    const bool by_row = side == CUBLAS_SIDE_LEFT;
    const int count = by_row ? m : n;
    const auto* const scales = vector_start(numbers(memory.reads(x, strided(count, incx))), count, incx);
    const auto* const from = numbers(memory.reads(a, in_a));
    auto* const to = numbers(memory.writes(c, in_c));
    for (int64_t column = 0; column < n; ++column) {
      for (int64_t row = 0; row < m; ++row)
        to[column * ldc + row] = from[column * lda + row] * scales[(by_row ? row : column) * incx];
    }
  });
}

template <class T>
void copy_triangle(Call call, const T* from, Storage source, T* to, Storage target) {
  call.enqueue([=](const Memory& memory) {
    const auto* const input = source.locate(memory, from, Use::read);
    auto* const output = target.locate(memory, to, Use::write);
    for (int64_t column = 0; column < source.columns; ++column) {
      const int64_t top = source.first_row(column);
      std::copy_n(input + source.offset(top, column), source.end_row(column) - top,
                  output + target.offset(top, column));
    }
  });
}

template <class T>
void tpttr(Call call, cublasFillMode_t uplo, int n, const T* packed, T* a, int lda) {
  copy_triangle(call, packed, Storage::triangle(Form::packed, uplo, n, 0), a,
                Storage::triangle(Form::full, uplo, n, lda));
}

template <class T>
void trttp(Call call, cublasFillMode_t uplo, int n, const T* a, int lda, T* packed) {
  copy_triangle(call, a, Storage::triangle(Form::full, uplo, n, lda), packed,
                Storage::triangle(Form::packed, uplo, n, 0));
}

}  // namespace

#define ELEMENTWISE(X, T)       \
  ROUTINE(X##geam, 12, geam<T>) \
  ROUTINE(X##dgmm, 9, dgmm<T>)  \
  ENTRY(X##tpttr, 5, tpttr<T>)  \
  ENTRY(X##trttp, 5, trttp<T>)
EACH_TYPE(ELEMENTWISE)

}  // namespace anywarp::libraries
