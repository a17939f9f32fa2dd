// Singular value decompositions. LAPACK's stand in for the Jacobi, polar, approximate and randomised methods too.
#include <numeric>

#include "libraries/cusolver/dense.hpp"

namespace anywarp::libraries::sparse {
namespace {

struct Decomposition {
  int64_t m, n;
  Dense a, s, u, v;
};

// LAPACKE refuses a matrix with a NaN, by a negative info.
template <class T>
int unless_refused(int outcome, RealPart<T>* values, int64_t count) {
  if (outcome >= 0 || outcome == LAPACK_WORK_MEMORY_ERROR) return outcome;
  std::fill_n(values, count, NAN);
  return 1;
}

// `d.v` gets V's transpose, as in LAPACK.
void gesvd(const Solver& solver, char of_u, char of_v, const Decomposition& d, const void* work) {
  const auto& [m, n, a, s, u, v] = d;
  const auto is_job = [](char job) { return std::string_view("ASON").find(job) != std::string_view::npos; };
  const auto is_apart = [](char job) { return job == 'A' || job == 'S'; };
  solver.expect(is_job(of_u), 1, "jobu", of_u);
  solver.expect(is_job(of_v) && (of_u != 'O' || of_v != 'O'), 2, "jobvt", of_v);
  solver.expect_size(m, 3, "m");
  solver.expect_size(n, 4, "n");
  solver.expect_stride(a, m, 6, "lda");
  solver.expect_stride(u, is_apart(of_u) ? m : 1, 0, "ldu");
  solver.expect_stride(v, is_apart(of_v) ? n : 1, 11, "ldvt");
  if (m < n || n == 0) solver.set_info(0);
  if (m == 0 || n == 0) return;
  require_at_least(m, n, "m, since A may not be wider than it is tall,");
  require_workspace(work);
  solver.run(a.type, [=]<class T>(const Memory& memory, T, int64_t) {
    std::vector<RealPart<T>> unconverged(d.n);
    auto* const values = d.s.whole<RealPart<T>>(memory, d.n, 1, Use::write);
    const int outcome = LAPACK(T, gesvd)(
        LAPACK_COL_MAJOR, of_u, of_v, d.m, d.n, d.a.whole<T>(memory, d.m, d.n, Use::update), d.a.ld(), values,
        d.u.whole<T>(memory, d.m,
                     of_u == 'A'   ? d.m
                     : of_u == 'S' ? d.n
                                   : 0,
                     Use::write),
        d.u.ld(), d.v.whole<T>(memory, is_apart(of_v) ? d.n : 0, d.n, Use::write), d.v.ld(), unconverged.data());
    return unless_refused<T>(outcome, values, d.n);
  });
}

// How many singular values are wanted, and how many columns of U and of V.
struct Wanted {
  int64_t values, of_u, of_v;
  bool keeps_a = false;
};

Wanted wanted_of(const Decomposition& d, cusolverEigMode_t jobz, bool is_economical) {
  const int64_t rank = std::min(d.m, d.n);
  if (jobz == CUSOLVER_EIG_MODE_NOVECTOR) return {rank, 0, 0};
  return is_economical ? Wanted{rank, rank, rank} : Wanted{rank, d.m, d.n};
}

// `d.v` gets V itself. Each of `left_out`, if given, gets the norm of the values that are not wanted.
void decompose(const Solver& solver, const Decomposition& d, Wanted wanted, int64_t count = 1) {
  solver.run(
      d.a.type,
      [=]<class T>(const Memory& memory, T, int64_t index) {
        const int64_t m = d.m, n = d.n, rank = std::min(m, n), most = std::max(wanted.of_u, wanted.of_v);
        const int64_t of_u = most > rank ? m : most > 0 ? rank : 1, of_v = most > rank ? n : of_u;
        T* matrix = d.a.in_batch(index).whole<T>(memory, m, n, wanted.keeps_a ? Use::read : Use::update);
        std::vector<T> copy(wanted.keeps_a ? m * n : 0), u(m * of_u), v(of_v * n);
        if (wanted.keeps_a)
          LAPACK(T, lacpy_work)(LAPACK_COL_MAJOR, 'A', m, n, std::exchange(matrix, copy.data()), d.a.ld(), copy.data(),
                                m);
        std::vector<RealPart<T>> values(rank);
        const int outcome = unless_refused<T>(
            LAPACK(T, gesdd)(LAPACK_COL_MAJOR,
                             most > rank ? 'A'
                             : most > 0  ? 'S'
                                         : 'N',
                             m, n, matrix, wanted.keeps_a ? m : d.a.ld(), values.data(), u.data(), m, v.data(), of_v),
            values.data(), rank);
        std::copy_n(values.begin(), wanted.values,
                    d.s.in_batch(index).whole<RealPart<T>>(memory, wanted.values, 1, Use::write));
        T* const left = d.u.in_batch(index).whole<T>(memory, m, wanted.of_u, Use::write);
        T* const right = d.v.in_batch(index).whole<T>(memory, n, wanted.of_v, Use::write);
        for (int64_t i = 0; i < m * wanted.of_u; ++i) left[i / m * d.u.stride + i % m] = u[i];
        for (int64_t i = 0; i < n * wanted.of_v; ++i)
          right[i / n * d.v.stride + i % n] = conjugate(v[i % n * of_v + i / n]);
        return outcome;
      },
      count);
}

void expect_vectors(const Solver& solver, const Decomposition& d, cusolverEigMode_t jobz, int of_u, int of_v) {
  if (jobz == CUSOLVER_EIG_MODE_NOVECTOR) return;
  solver.expect_stride(d.u, d.m, of_u, "ldu");
  solver.expect_stride(d.v, d.n, of_v, "ldv");
}

void whole_svd(const Solver& solver, cusolverEigMode_t jobz, int economy, const Decomposition& d, const void* work) {
  solver.expect_choice(jobz, CUSOLVER_EIG_MODE_VECTOR, 1, "jobz");
  solver.expect_size(d.m, 0, "m");
  solver.expect_size(d.n, 0, "n");
  solver.expect_stride(d.a, d.m, 6, "lda");
  expect_vectors(solver, d, jobz, 0, 0);
  if (d.m == 0 || d.n == 0) return;
  require_workspace(work);
  decompose(solver, d, wanted_of(d, jobz, economy != 0));
}

#define TYPED_SVD int m, int n, T *a, int lda, RealPart<T>*s, T *u, int ldu, T *v, int ldv, T *work, int
#define TYPED_ARRAYS {m, n, Dense::of(a, lda), Dense::of(s), Dense::of(u, ldu), Dense::of(v, ldv)}

template <class T>
void typed_gesvd(cusolverDnHandle_t handle, signed char of_u, signed char of_v, TYPED_SVD, RealPart<T>*, int* info) {
  gesvd({handle, info}, of_u, of_v, TYPED_ARRAYS, work);
}

template <class T>
void gesvdj(cusolverDnHandle_t handle, cusolverEigMode_t jobz, int economy, TYPED_SVD, int* info, gesvdjInfo_t params) {
  whole_svd({handle, info}, jobz, economy, TYPED_ARRAYS, work);
  required(params, "params").is_of_batch = false;
}

void svd_of_batch(const Solver& solver, cusolverEigMode_t jobz, Decomposition d, int count, const void* work) {
  constexpr int largest_side = 32;
  solver.expect_choice(jobz, CUSOLVER_EIG_MODE_VECTOR, 1, "jobz");
  solver.expect_choice(static_cast<int>(d.m), largest_side, 2, "m");
  solver.expect_choice(static_cast<int>(d.n), largest_side, 3, "n");
  solver.expect_stride(d.a, d.m, 5, "lda");
  expect_vectors(solver, d, jobz, 8, 10);
  solver.expect_size(count, 0, "the batch count");
  if (d.m == 0 || d.n == 0 || count == 0) return solver.set_info(0);
  require_workspace(work);
  std::tie(d.a.step, d.s.step, d.u.step, d.v.step) =
      std::tuple(d.a.stride * d.n, std::min(d.m, d.n), d.u.stride * d.m, d.v.stride * d.n);
  decompose(solver, d, wanted_of(d, jobz, false), count);
}

template <class T>
void batched_gesvdj(cusolverDnHandle_t handle, cusolverEigMode_t jobz, TYPED_SVD, int* info, gesvdjInfo_t params,
                    int count) {
  svd_of_batch({handle, info}, jobz, TYPED_ARRAYS, count, work);
  required(params, "params").is_of_batch = true;
}

void largest_of_batch(const Solver& solver, cusolverEigMode_t jobz, int rank, const Decomposition& d, double* residuals,
                      int count, const void* work) {
  solver.expect_choice(jobz, CUSOLVER_EIG_MODE_VECTOR, 1, "jobz");
  solver.expect_choice(rank, static_cast<int>(d.n), 2, "rank");
  solver.expect_size(d.m, 3, "m", d.n);
  solver.expect_stride(d.a, d.m, 6, "lda");
  expect_vectors(solver, d, jobz, 11, 14);
  solver.expect_size(count, 0, "the batch count");
  if (rank == 0 || count == 0) return solver.set_info(0);
  require_workspace(work);
  if (is_hidden_from_host(residuals)) fail(invalid_value, "the residuals must be in host memory, not the device's");
  const int64_t vectors = jobz == CUSOLVER_EIG_MODE_VECTOR ? rank : 0;
  decompose(solver, d, {rank, vectors, vectors, true}, count);
  if (!residuals) return;
  expect_success(cudaStreamSynchronize(solver.context.stream));
  std::fill_n(residuals, count, 0);
}

template <class T>
void gesvda(cusolverDnHandle_t handle, cusolverEigMode_t jobz, int rank, int m, int n, const T* a, int lda,
            long long a_step, RealPart<T>* s, long long s_step, T* u, int ldu, long long u_step, T* v, int ldv,
            long long v_step, T* work, int, int* infos, double* residuals, int count) {
  largest_of_batch(
      {&required(handle, "the handle"), infos}, jobz, rank,
      {m, n, Dense::of(a, lda, a_step), Dense::of(s, 0, s_step), Dense::of(u, ldu, u_step), Dense::of(v, ldv, v_step)},
      residuals, count, work);
}

#define WIDE_SVD                                                                                                       \
  cudaDataType type, const void *a, int64_t lda, cudaDataType real, const void *s, cudaDataType u_type, const void *u, \
      int64_t ldu, cudaDataType v_type, const void *v, int64_t ldv, cudaDataType compute
#define WIDE_ARRAYS                                      \
  (require_types({type, u_type, v_type, compute}, real), \
   Decomposition{m, n, {a, type, lda}, {s, real}, {u, type, ldu}, {v, type, ldv}})

void wide_gesvd(cusolverDnHandle_t handle, cusolverDnParams_t, signed char of_u, signed char of_v, int64_t m, int64_t n,
                WIDE_SVD, WORKSPACES) {
  gesvd({handle, info}, of_u, of_v, WIDE_ARRAYS, work);
}

void size_of_wide_gesvd(cusolverDnHandle_t handle, cusolverDnParams_t, signed char, signed char, int64_t m, int64_t n,
                        WIDE_SVD, size_t* bytes, size_t* host_bytes) {
  require_at_least(WIDE_ARRAYS.m, n, "m, since A may not be wider than it is tall,");
  give_size<false>(handle, bytes, host_bytes);
}

void gesvdp(cusolverDnHandle_t handle, cusolverDnParams_t, cusolverEigMode_t jobz, int economy, int64_t m, int64_t n,
            WIDE_SVD, WORKSPACES, double* perturbation) {
  if (m < 0) fail(CUSOLVER_STATUS_INTERNAL_ERROR, "m is {}", m);
  whole_svd({handle, info}, jobz, economy, WIDE_ARRAYS, work);
  if (m == 0 || n == 0) Solver(handle, info).set_info(0);
  if (perturbation) *perturbation = 0;
}

#define RANDOMISED                                                                                         \
  cusolverDnHandle_t handle, cusolverDnParams_t, signed char of_u, signed char of_v, int64_t m, int64_t n, \
      int64_t rank, int64_t oversampling, int64_t iterations, WIDE_SVD

Wanted check_randomised(const Solver& solver, char of_u, char of_v, const Decomposition& d, int64_t rank,
                        int64_t oversampling, int64_t iterations) {
  for (const char job : {of_u, of_v}) solver.expect(job == 'S' || job == 'N', 0, "a job", job);
  solver.expect_size(std::min({rank, oversampling, iterations}), 0, "k, p or niters");
  for (const int64_t side : {d.m, d.n}) solver.expect_size(side, 0, "a dimension", rank + oversampling);
  solver.expect_stride(d.a, d.m, 0, "lda");
  solver.expect_stride(d.u, of_u == 'S' ? d.m : 1, 0, "ldu");
  solver.expect_stride(d.v, of_v == 'S' ? d.n : 1, 0, "ldv");
  return {rank, of_u == 'S' ? rank : 0, of_v == 'S' ? rank : 0};
}

void size_of_gesvdr(RANDOMISED, size_t* bytes, size_t* host_bytes) {
  check_randomised({handle, nullptr}, of_u, of_v, WIDE_ARRAYS, rank, oversampling, iterations);
  give_size<>(handle, bytes, host_bytes);
}

void gesvdr(RANDOMISED, WORKSPACES) {
  const Solver solver(handle, info);
  const Wanted wanted = check_randomised(solver, of_u, of_v, WIDE_ARRAYS, rank, oversampling, iterations);
  if (rank == 0) return solver.set_info(0);
  require_workspace(work);
  decompose(solver, WIDE_ARRAYS, wanted);
}

constexpr auto size_of_gesvdj =
    give_size_after([](auto, auto, int m, int n, auto...) { require_at_least(std::min(m, n), 0, "a dimension"); });

}  // namespace

#define SVD(X, T)                                                     \
  ENTRY(Dn##X##gesvd_bufferSize, 3, give_size<false>)                 \
  ENTRY(Dn##X##gesvd, 15, typed_gesvd<T>)                             \
  ENTRY(Dn##X##gesvdj_bufferSize, 13, size_of_gesvdj)                 \
  ENTRY(Dn##X##gesvdj, 15, gesvdj<T>)                                 \
  ENTRY(Dn##X##gesvdjBatched_bufferSize, 13, give_size<>)             \
  ENTRY(Dn##X##gesvdjBatched, 15, batched_gesvdj<T>)                  \
  ENTRY(Dn##X##gesvdaStridedBatched_bufferSize, 17, give_size<false>) \
  ENTRY(Dn##X##gesvdaStridedBatched, 20, gesvda<T>)
EACH_TYPE(SVD)
ENTRY(DnXgesvd_bufferSize, 19, size_of_wide_gesvd)
ENTRY(DnXgesvd, 22, wide_gesvd)
ENTRY(DnXgesvdp_bufferSize, 19, give_size<>)
ENTRY(DnXgesvdp, 23, gesvdp)
ENTRY(DnXgesvdr_bufferSize, 22, size_of_gesvdr)
ENTRY(DnXgesvdr, 25, gesvdr)

}  // namespace anywarp::libraries::sparse
