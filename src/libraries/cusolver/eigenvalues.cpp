// Symmetric and Hermitian eigenproblems, plain and generalised. LAPACK's divide and conquer serves every method.
#include "libraries/cusolver/dense.hpp"

namespace anywarp::libraries::sparse {
namespace {

// Of each argument in a routine's list, for its info.
struct Positions {
  int itype = 0, jobz = 0, range = 0, uplo = 0, n = 0, lda = 0, ldb = 0, high = 0, first = 0, last = 0;
};

struct Selection {
  cusolverEigRange_t range = CUSOLVER_EIG_RANGE_ALL;
  double low = 0, high = 0;
  int64_t first = 0, last = 0;  // Counted from 1.
};

struct Eigenproblem {
  cusolverEigMode_t jobz;
  cublasFillMode_t uplo;
  int64_t n;
  Dense a, w;
  std::optional<Dense> b;
  cusolverEigType_t itype = CUSOLVER_EIG_TYPE_1;
  Selection wanted;
  bool is_jacobi = false;

  void check(const Solver& solver, const Positions& at) const {
    solver.expect_choice(itype, CUSOLVER_EIG_TYPE_3, at.itype, "itype", CUSOLVER_EIG_TYPE_1);
    solver.expect_choice(jobz, CUSOLVER_EIG_MODE_VECTOR, at.jobz, "jobz");
    solver.expect_choice(wanted.range, CUSOLVER_EIG_RANGE_V, at.range, "range", CUSOLVER_EIG_RANGE_ALL);
    solver.expect_choice(uplo, CUBLAS_FILL_MODE_UPPER, at.uplo, "uplo");
    solver.expect_size(n, at.n, "n");
    solver.expect_stride(a, n, at.lda, "lda");
    if (b) solver.expect_stride(*b, n, at.ldb, "ldb");
    if (wanted.range == CUSOLVER_EIG_RANGE_V && n > 0)
      solver.expect(wanted.high > wanted.low, at.high, "vu, which must be above vl,", std::llround(wanted.high));
    if (wanted.range != CUSOLVER_EIG_RANGE_I) return;
    solver.expect(wanted.first >= 1 && wanted.first <= std::max<int64_t>(n, 1), at.first, "il", wanted.first);
    solver.expect(wanted.last >= std::min(n, wanted.first) && wanted.last <= n, at.last, "iu", wanted.last);
  }

  // `found` gets the number of eigenvalues. `when_nan` is the info for a matrix that holds a NaN.
  template <class T>
  int solve(const Memory& memory, int64_t index, int64_t& found, int when_nan) const {
    const bool has_vectors = jobz == CUSOLVER_EIG_MODE_VECTOR;
    const Dense own = a.in_batch(index);
    T* const matrix = own.half<T>(memory, uplo, n, Use::update);
    if (has_vectors) own.whole<T>(memory, n, n, Use::write);
    std::vector<RealPart<T>> values(n, NAN);
    const char job = has_vectors ? 'V' : 'N', half = letter_of(uplo);
    int outcome = 0;
    // LAPACKE's test for NaN would look at the other half too.
    std::vector<T> metric(b ? n * n : 0), copy(b ? n * n : 0);
    if (b) {
      T* const given = b->half<T>(memory, uplo, n, Use::update);
      const auto move = [&](char part, const T* from, int64_t from_stride, T* to, int64_t to_stride) {
        LAPACK(T, lacpy_work)(LAPACK_COL_MAJOR, part, n, n, from, from_stride, to, to_stride);
      };
      move(half, matrix, a.stride, copy.data(), n);
      move(half, given, b->stride, metric.data(), n);
      outcome = LAPACK_PAIR(T, sygvd, hegvd)(LAPACK_COL_MAJOR, itype, job, half, n, copy.data(), n, metric.data(), n,
                                             values.data());
      move(has_vectors ? 'A' : half, copy.data(), n, matrix, a.stride);
      move(half, metric.data(), n, given, b->stride);
    } else {
      outcome = LAPACK_PAIR(T, syevd, heevd)(LAPACK_COL_MAJOR, job, half, n, matrix, a.ld(), values.data());
    }
    const auto at_most = [&](double bound) {
      return std::ranges::count_if(values, [=](auto value) { return value <= bound; });
    };
    const auto [first, end] = wanted.range == CUSOLVER_EIG_RANGE_I ? std::pair(wanted.first - 1, wanted.last)
                              : wanted.range == CUSOLVER_EIG_RANGE_V
                                  ? std::pair(at_most(wanted.low), at_most(wanted.high))
                                  : std::pair(0L, n);
    found = end - first;
    // A GPU leaves the larger ones too, and NVIDIA's example reads them.
    std::copy_n(values.begin() + first, n - first,
                w.in_batch(index).whole<RealPart<T>>(memory, n - first, 1, Use::write));
    for (int64_t column = 0; has_vectors && first != 0 && column < found; ++column)
      std::copy_n(matrix + (first + column) * a.stride, n, matrix + column * a.stride);
    if (outcome < 0 && outcome != LAPACK_WORK_MEMORY_ERROR) return when_nan;
    return static_cast<int>(is_jacobi && outcome > n ? outcome - n : outcome);
  }

  // Gives the number of eigenvalues, for which it waits if the range is one of values.
  int64_t run(const Solver& solver, const Positions& at, const void* work, std::optional<int64_t> count = {}) const {
    check(solver, at);
    if ((n == 0 || count == 0) && !(is_jacobi && count)) solver.set_info(0);
    if (n == 0 || count == 0) return 0;
    require_workspace(work);
    const int when_nan = !is_jacobi ? 1 : count ? 0 : static_cast<int>(n) + 1;
    const auto found = std::make_shared<int64_t>();
    solver.run(
        a.type,
        [=, *this]<class T>(const Memory& memory, T, int64_t index) {
          return solve<T>(memory, index, *found, when_nan);
        },
        count.value_or(1));
    if (wanted.range != CUSOLVER_EIG_RANGE_V)
      return wanted.range == CUSOLVER_EIG_RANGE_I ? wanted.last - wanted.first + 1 : n;
    expect_success(cudaStreamSynchronize(solver.context.stream));
    return *found;
  }
};

constexpr Positions in_syev{.jobz = 1, .uplo = 2, .n = 3, .lda = 5};
constexpr Positions in_sygv{.itype = 1, .jobz = 2, .uplo = 3, .n = 4, .lda = 6, .ldb = 8};
constexpr Positions in_wide_syev{.jobz = 2, .uplo = 3, .n = 4, .lda = 7};

template <class Count>
Count& on_host(Count* found) {
  if (is_hidden_from_host(found))
    fail(invalid_value, "the number of eigenvalues must be in host memory, not the device's");
  return required(found, "the number of eigenvalues");
}

#define PLAIN                                                                                                    \
  cusolverDnHandle_t handle, cusolverEigMode_t jobz, cublasFillMode_t uplo, int n, T *a, int lda, RealPart<T>*w, \
      T *work, int, int *info
#define PENCIL                                                                                                    \
  cusolverDnHandle_t handle, cusolverEigType_t itype, cusolverEigMode_t jobz, cublasFillMode_t uplo, int n, T *a, \
      int lda, T *b, int ldb, RealPart<T>*w, T *work, int, int *info
#define RANGE RealPart<T> low, RealPart<T> high, int first, int last, int *found, RealPart<T>*w, T *work, int, int *info
#define MATRIX jobz, uplo, n, Dense::of(a, lda, int64_t{lda} * n), Dense::of(w, 0, n)

template <class T>
void syevd(PLAIN) {
  Eigenproblem{MATRIX}.run({handle, info}, in_syev, work);
}

template <class T, class... Count>
void syevj(PLAIN, syevjInfo_t params, Count... count) {
  required(params, "params").is_of_batch = sizeof...(count) != 0;
  (require_at_least(count, 0, "the batch count"), ...);
  Eigenproblem{MATRIX, {}, CUSOLVER_EIG_TYPE_1, {}, true}.run({handle, info}, in_syev, work, count...);
}

template <class T, class... Params>
void sygv(PENCIL, Params... params) {
  ((required(params, "params").is_of_batch = false), ...);
  Eigenproblem{MATRIX, Dense::of(b, ldb), itype, {}, sizeof...(params) != 0}.run({handle, info}, in_sygv, work);
}

template <class T>
void syevdx(cusolverDnHandle_t handle, cusolverEigMode_t jobz, cusolverEigRange_t range, cublasFillMode_t uplo, int n,
            T* a, int lda, RANGE) {
  int& result = on_host(found);
  result = Eigenproblem{MATRIX, {}, CUSOLVER_EIG_TYPE_1, {range, low, high, first, last}}.run(
      {handle, info}, {.jobz = 1, .range = 2, .uplo = 3, .n = 4, .lda = 6, .high = 8, .last = 10}, work);
}

template <class T>
void sygvdx(cusolverDnHandle_t handle, cusolverEigType_t itype, cusolverEigMode_t jobz, cusolverEigRange_t range,
            cublasFillMode_t uplo, int n, T* a, int lda, T* b, int ldb, RANGE) {
  int& result = on_host(found);
  result = Eigenproblem{MATRIX, Dense::of(b, ldb), itype, {range, low, high, first, last}}.run(
      {handle, info}, {1, 2, 3, 4, 5, 7, 9, 11, 12, 13}, work);
}

template <class... Count>
void wide_syev(cusolverDnHandle_t handle, cusolverDnParams_t, cusolverEigMode_t jobz, cublasFillMode_t uplo, int64_t n,
               cudaDataType type, void* a, int64_t lda, cudaDataType real, void* w, cudaDataType compute, WORKSPACES,
               Count... count) {
  const Solver solver(handle, info);
  solver.expect_types({type, compute}, real);
  (solver.expect_size(count, 16, "the batch count", 1), ...);
  Eigenproblem{jobz, uplo, n, {a, type, lda, lda * n}, {w, real, 0, n}}.run(solver, in_wide_syev, work, count...);
}

void wide_syevdx(cusolverDnHandle_t handle, cusolverDnParams_t, cusolverEigMode_t jobz, cusolverEigRange_t range,
                 cublasFillMode_t uplo, int64_t n, cudaDataType type, void* a, int64_t lda, void* low, void* high,
                 int64_t first, int64_t last, int64_t* found, cudaDataType real, void* w, cudaDataType compute,
                 WORKSPACES) {
  const Solver solver(handle, info);
  solver.expect_types({type, compute}, real);
  const auto bound = [&](void* value) {
    return range == CUSOLVER_EIG_RANGE_V ? load_number(&required(static_cast<char*>(value), "a bound"), real).real()
                                         : 0;
  };
  int64_t& result = on_host(found);
  result =
      Eigenproblem{jobz,
                   uplo,
                   n,
                   {a, type, lda},
                   {w, real},
                   {},
                   CUSOLVER_EIG_TYPE_1,
                   {range, bound(low), bound(high), first, last}}
          .run(solver, {.jobz = 2, .range = 3, .uplo = 4, .n = 5, .lda = 8, .high = 10, .first = 11, .last = 12}, work);
}

// The typed queries test n, and those of a generalised problem also the half, which comes before it.
template <size_t Position, bool TestsHalf>
constexpr auto size_by_order = give_size_after([](auto... arguments) {
  if (TestsHalf) require_half(std::get<Position - 1>(std::tie(arguments...)));
  require_at_least(std::get<Position>(std::tie(arguments...)), 0, "n");
});

constexpr auto size_of_wide_syev = give_size_after([](auto, auto, auto, auto, cudaDataType type, auto, auto,
                                                      cudaDataType real, auto...) { require_types({type}, real); });

}  // namespace

#define EIGENVALUES(X, T, sy, ...)                                    \
  ENTRY(Dn##X##sy##evd_bufferSize, 7, size_by_order<2, false>)        \
  ENTRY(Dn##X##sy##evd, 9, syevd<T>)                                  \
  ENTRY(Dn##X##sy##evdx_bufferSize, 13, size_by_order<3, false>)      \
  ENTRY(Dn##X##sy##evdx, 15, syevdx<T>)                               \
  ENTRY(Dn##X##sy##gvd_bufferSize, 10, size_by_order<3, true>)        \
  ENTRY(Dn##X##sy##gvd, 12, sygv<T>)                                  \
  ENTRY(Dn##X##sy##gvdx_bufferSize, 16, size_by_order<4, true>)       \
  ENTRY(Dn##X##sy##gvdx, 18, sygvdx<T>)                               \
  ENTRY(Dn##X##sy##evj_bufferSize, 8, size_by_order<2, false>)        \
  ENTRY(Dn##X##sy##evj, 10, syevj<T>)                                 \
  ENTRY(Dn##X##sy##evjBatched_bufferSize, 9, size_by_order<2, false>) \
  ENTRY(Dn##X##sy##evjBatched, 11, syevj<T, int>)                     \
  ENTRY(Dn##X##sy##gvj_bufferSize, 11, size_by_order<3, true>)        \
  ENTRY(Dn##X##sy##gvj, 13, sygv<T, syevjInfo_t>)
EACH_DENSE_TYPE(EIGENVALUES)
ENTRY(DnXsyevd_bufferSize, 12, size_of_wide_syev)
ENTRY(DnXsyevd, 15, wide_syev<>)
ENTRY(DnXsyevBatched_bufferSize, 13, size_of_wide_syev)
ENTRY(DnXsyevBatched, 16, wide_syev<int64_t>)
ENTRY(DnXsyevdx_bufferSize, 18, give_size<>)
ENTRY(DnXsyevdx, 21, wide_syevdx)

}  // namespace anywarp::libraries::sparse
