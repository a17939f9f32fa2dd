// Dense Cholesky factorisations, solutions and inverses from them, and inverses of triangles.
#include <climits>

#include "libraries/cusolver/dense.hpp"

namespace anywarp::libraries::sparse {
namespace {

// With `is_list`, the data is a list of matrices in device memory.
Dense chosen(const Memory& memory, Dense matrices, bool is_list, int64_t index) {
  if (is_list) matrices.data = *memory.reads(static_cast<const void* const*>(matrices.data) + index);
  return matrices;
}

void expect_half(const Solver& solver, cublasFillMode_t uplo, int64_t n, const Dense& a) {
  solver.expect_choice(uplo, CUBLAS_FILL_MODE_UPPER, 1, "uplo");
  solver.expect_size(n, 2, "n");
  solver.expect_stride(a, n, 4, "lda");
}

void potrf(const Solver& solver, cublasFillMode_t uplo, int64_t n, Dense a, bool is_list = false, int count = 1) {
  solver.expect_size(count, 0, "the batch count", 1);
  if (is_list) solver.set_info(0, count);
  expect_half(solver, uplo, n, a);
  if (n == 0) return solver.set_info(is_list ? INT_MAX : 0, count);
  solver.run(
      a.type,
      [=]<class T>(const Memory& memory, T, int64_t index) {
        T* const values = chosen(memory, a, is_list, index).half<T>(memory, uplo, n, Use::update);
        const int outcome = LAPACK(T, potrf_work)(LAPACK_COL_MAJOR, letter_of(uplo), n, values, a.ld());
        if (is_list && uplo == CUBLAS_FILL_MODE_UPPER) {  // A GPU works in the lower half, and leaves its result there.
          T* const lower = chosen(memory, a, true, index).half<T>(memory, CUBLAS_FILL_MODE_LOWER, n, Use::write);
          for (int64_t column = 0; column < n; ++column) {
            for (int64_t row = column + 1; row < n; ++row)
              lower[column * a.stride + row] = conjugate(values[row * a.stride + column]);
          }
        }
        // OpenBLAS takes a NaN for positive.
        for (int row = 0; row < (outcome != 0 ? outcome : n); ++row) {
          if (std::isnan(std::real(values[row * (a.stride + 1)]))) return row + 1;
        }
        return outcome;
      },
      count);
}

void potrs(const Solver& solver, cublasFillMode_t uplo, int64_t n, int64_t sides, Dense a, Dense b,
           bool is_list = false, int count = 1) {
  solver.expect_choice(uplo, CUBLAS_FILL_MODE_UPPER, 1, "uplo");
  solver.expect_size(n, 2, "n");
  solver.expect_size(sides, 3, "nrhs");
  solver.expect(!is_list || sides == 1, 3, "nrhs", sides);
  solver.expect_stride(a, n, 5, "lda");
  solver.expect_stride(b, n, 7, "ldb");
  solver.expect_size(count, 9, "the batch count", 1);
  solver.run(a.type, [=]<class T>(const Memory& memory, T, int64_t) {
    for (int index = 0; index < count && n != 0 && sides != 0; ++index) {
      LAPACK(T, potrs_work)(LAPACK_COL_MAJOR, letter_of(uplo), n, sides,
                            chosen(memory, a, is_list, index).half<T>(memory, uplo, n, Use::read), a.ld(),
                            chosen(memory, b, is_list, index).whole<T>(memory, n, sides, Use::update), b.ld());
    }
    return 0;
  });
}

void potri(const Solver& solver, cublasFillMode_t uplo, int n, Dense a, const void* work) {
  expect_half(solver, uplo, n, a);
  if (n == 0) return;
  require_workspace(work);
  solver.run(a.type, [=]<class T>(const Memory& memory, T, int64_t) {
    T* const values = a.half<T>(memory, uplo, n, Use::update);
    // A GPU's does not look for a zero pivot, and divides by it.
    for (int row = 0; row < n; ++row) {
      if (values[row * (a.stride + 1)] == T{}) values[row * (a.stride + 1)] = NAN;
    }
    return LAPACK(T, potri_work)(LAPACK_COL_MAJOR, letter_of(uplo), n, values, a.ld());
  });
}

// A batch names a bad argument by a positive number.
Solver for_batch(cusolverDnHandle_t handle, int* info) {
  Solver solver(handle, info);
  solver.sign = 1;
  return solver;
}

template <class T>
void typed_potrf(cusolverDnHandle_t handle, cublasFillMode_t uplo, int n, T* a, int lda, T*, int, int* info) {
  potrf({handle, info}, uplo, n, Dense::of(a, lda));
}

template <class T>
void typed_potri(cusolverDnHandle_t handle, cublasFillMode_t uplo, int n, T* a, int lda, T* work, int, int* info) {
  potri({handle, info}, uplo, n, Dense::of(a, lda), work);
}

template <class T>
void typed_potrs(cusolverDnHandle_t handle, cublasFillMode_t uplo, int n, int sides, const T* a, int lda, T* b, int ldb,
                 int* info) {
  potrs({handle, info}, uplo, n, sides, Dense::of(a, lda), Dense::of(b, ldb));
}

template <class T>
void batched_potrf(cusolverDnHandle_t handle, cublasFillMode_t uplo, int n, T** a, int lda, int* infos, int count) {
  potrf(for_batch(handle, infos), uplo, n, {a, type_of<T>, lda}, true, count);
}

template <class T>
void batched_potrs(cusolverDnHandle_t handle, cublasFillMode_t uplo, int n, int sides, T** a, int lda, T** b, int ldb,
                   int* info, int count) {
  potrs(for_batch(handle, info), uplo, n, sides, {a, type_of<T>, lda}, {b, type_of<T>, ldb}, true, count);
}

void wide_potrf(cusolverDnHandle_t handle, cusolverDnParams_t, cublasFillMode_t uplo, int64_t n, cudaDataType type,
                void* a, int64_t lda, cudaDataType compute, [[maybe_unused]] WORKSPACES) {
  Solver(handle, info).expect_types({type, compute});
  potrf({handle, info}, uplo, n, {a, type, lda});
}

void wide_potrs(cusolverDnHandle_t handle, cusolverDnParams_t, cublasFillMode_t uplo, int64_t n, int64_t sides,
                cudaDataType type, const void* a, int64_t lda, cudaDataType b_type, void* b, int64_t ldb, int* info) {
  Solver(handle, info).expect_types({type, b_type});
  potrs({handle, info}, uplo, n, sides, {a, type, lda}, {b, type, ldb});
}

void trtri(cusolverDnHandle_t handle, cublasFillMode_t uplo, cublasDiagType_t diagonal, int64_t n, cudaDataType type,
           void* data, int64_t lda, [[maybe_unused]] WORKSPACES) {
  const Solver solver(&required(handle, "the handle"), info);
  const Dense a{data, type, lda};
  solver.expect_choice(uplo, CUBLAS_FILL_MODE_UPPER, 1, "uplo");
  solver.expect_choice(diagonal, CUBLAS_DIAG_UNIT, 2, "diag");
  solver.expect_size(n, 3, "n");
  solver.expect_types({type});
  solver.expect_stride(a, n, 6, "lda");
  const bool is_unit = diagonal == CUBLAS_DIAG_UNIT;
  solver.run(type, [=]<class T>(const Memory& memory, T, int64_t) {
    T* const values = a.half<T>(memory, uplo, n, Use::update, diagonal);
    // A GPU's stores a unit diagonal.
    for (int64_t row = 0; row < n && is_unit; ++row) *memory.writes(static_cast<T*>(data) + row * (lda + 1)) = 1;
    return LAPACK(T, trtri_work)(LAPACK_COL_MAJOR, letter_of(uplo), is_unit ? 'U' : 'N', n, values, a.ld());
  });
}

constexpr auto size_of_potrf = give_size_after([](cublasFillMode_t uplo, auto...) { require_half(uplo); });
constexpr auto size_of_wide_potrf = give_size_after([](auto, cublasFillMode_t uplo, auto...) { require_half(uplo); });

}  // namespace

#define CHOLESKY(X, T)                                \
  ENTRY(Dn##X##potrf_bufferSize, 5, size_of_potrf)    \
  ENTRY(Dn##X##potrf, 7, typed_potrf<T>)              \
  ENTRY(Dn##X##potri_bufferSize, 5, give_size<false>) \
  ENTRY(Dn##X##potri, 7, typed_potri<T>)              \
  ENTRY(Dn##X##potrs, 8, typed_potrs<T>)              \
  ENTRY(Dn##X##potrfBatched, 6, batched_potrf<T>)     \
  ENTRY(Dn##X##potrsBatched, 9, batched_potrs<T>)
EACH_TYPE(CHOLESKY)
ENTRY(DnXpotrf_bufferSize, 9, size_of_wide_potrf)
ENTRY(DnXpotrf, 12, wide_potrf)
ENTRY(DnXpotrs, 11, wide_potrs)
ENTRY(DnXtrtri_bufferSize, 8, give_size<false>)
ENTRY(DnXtrtri, 11, trtri)

}  // namespace anywarp::libraries::sparse
