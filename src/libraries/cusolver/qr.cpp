// Dense QR factorisations, and the uses of their reflectors.
#include "libraries/cusolver/dense.hpp"

namespace anywarp::libraries::sparse {
namespace {

// LAPACKE's plain forms would refuse a NaN. `routine` takes a workspace and its size, and is first asked for that.
template <class T>
int with_workspace(auto routine) {
  T wanted{};
  routine(&wanted, -1);
  std::vector<T> work(std::max<size_t>(std::ceil(std::real(wanted) * 1.001), 1));
  return routine(work.data(), static_cast<int>(work.size()));
}

// They lie below the diagonal. LAPACK gets a copy, since it writes to the diagonal while it works.
template <class T>
std::vector<T> reflectors(const Memory& memory, const Dense& a, int64_t rows, int64_t count) {
  std::vector<T> all(std::max<int64_t>(rows * count, 1));
  for (int64_t column = 0; column < count; ++column) {
    const T* const first =
        memory.reads(static_cast<const T*>(a.data) + column * (a.stride + 1) + 1, {rows - column - 1});
    std::copy_n(first, rows - column - 1, all.begin() + column * (rows + 1) + 1);
  }
  return all;
}

void geqrf(const Solver& solver, int64_t m, int64_t n, Dense a, Dense tau, const void* work) {
  solver.expect_size(m, 1, "m");
  solver.expect_size(n, 2, "n");
  solver.expect_stride(a, m, 4, "lda");
  if (m == 0 || n == 0) return solver.set_info(0);
  require_workspace(work);
  solver.run(a.type, [=]<class T>(const Memory& memory, T, int64_t) {
    T *const values = a.whole<T>(memory, m, n, Use::update), *const factors =
                                                                 tau.whole<T>(memory, std::min(m, n), 1, Use::write);
    return with_workspace<T>([&](T* room, int size) {
      return LAPACK(T, geqrf_work)(LAPACK_COL_MAJOR, m, n, values, a.ld(), factors, room, size);
    });
  });
}

void ormqr(const Solver& solver, cublasSideMode_t side, cublasOperation_t trans, int m, int n, int k, Dense a,
           Dense tau, Dense c, const void* work) {
  const bool is_real = a.type == CUDA_R_32F || a.type == CUDA_R_64F, is_left = side == CUBLAS_SIDE_LEFT;
  const int order = is_left ? m : n;
  solver.expect_choice(side, CUBLAS_SIDE_RIGHT, 1, "side");
  solver.expect(trans == CUBLAS_OP_N || trans == (is_real ? CUBLAS_OP_T : CUBLAS_OP_C), 2, "trans", trans);
  solver.expect_size(m, 3, "m");
  solver.expect_size(n, 4, "n");
  solver.expect_choice(k, order, 5, "k");
  solver.expect_stride(a, order, 7, "lda");
  solver.expect_stride(c, m, 10, "ldc");
  if (m == 0 || n == 0 || k == 0) return solver.set_info(0);
  require_workspace(work);
  solver.run(a.type, [=]<class T>(const Memory& memory, T, int64_t) {
    std::vector<T> vectors = reflectors<T>(memory, a, order, k);
    T *const factors = tau.whole<T>(memory, k, 1, Use::read), *const values = c.whole<T>(memory, m, n, Use::update);
    return with_workspace<T>([&](T* room, int size) {
      return LAPACK_PAIR(T, ormqr_work, unmqr_work)(LAPACK_COL_MAJOR, is_left ? 'L' : 'R', "NTC"[trans], m, n, k,
                                                    vectors.data(), order, factors, values, c.ld(), room, size);
    });
  });
}

void orgqr(const Solver& solver, int m, int n, int k, Dense a, Dense tau, const void* work) {
  solver.expect_size(m, 1, "m");
  solver.expect_choice(n, m, 2, "n");
  solver.expect_choice(k, n, 3, "k");
  solver.expect_stride(a, m, 5, "lda");
  if (n == 0) return solver.set_info(0);
  require_workspace(work);
  solver.run(a.type, [=]<class T>(const Memory& memory, T, int64_t) {
    reflectors<T>(memory, a, m, k);  // Only these are read.
    T *const factors = tau.whole<T>(memory, k, 1, Use::read), *const values = a.whole<T>(memory, m, n, Use::write);
    return with_workspace<T>([&](T* room, int size) {
      return LAPACK_PAIR(T, orgqr_work, ungqr_work)(LAPACK_COL_MAJOR, m, n, k, values, a.ld(), factors, room, size);
    });
  });
}

template <class T>
void typed_geqrf(cusolverDnHandle_t handle, int m, int n, T* a, int lda, T* tau, T* work, int, int* info) {
  geqrf({handle, info}, m, n, Dense::of(a, lda), Dense::of(tau), work);
}

template <class T>
void typed_ormqr(cusolverDnHandle_t handle, cublasSideMode_t side, cublasOperation_t trans, int m, int n, int k,
                 const T* a, int lda, const T* tau, T* c, int ldc, T* work, int, int* info) {
  ormqr({handle, info}, side, trans, m, n, k, Dense::of(a, lda), Dense::of(tau), Dense::of(c, ldc), work);
}

template <class T>
void typed_orgqr(cusolverDnHandle_t handle, int m, int n, int k, T* a, int lda, const T* tau, T* work, int, int* info) {
  orgqr({handle, info}, m, n, k, Dense::of(a, lda), Dense::of(tau), work);
}

void wide_geqrf(cusolverDnHandle_t handle, cusolverDnParams_t, int64_t m, int64_t n, cudaDataType type, void* a,
                int64_t lda, cudaDataType tau_type, void* tau, cudaDataType compute, WORKSPACES) {
  Solver(handle, info).expect_types({type, tau_type, compute});
  geqrf({handle, info}, m, n, {a, type, lda}, {tau, type}, work);
}

constexpr auto size_of_wide_geqrf =
    give_size_after([](auto, auto, auto, cudaDataType type, auto...) { require_types({type}); });

}  // namespace

#define QR(X, T, sy, ormqr, orgqr)                       \
  ENTRY(Dn##X##geqrf_bufferSize, 5, give_size<>)         \
  ENTRY(Dn##X##geqrf, 8, typed_geqrf<T>)                 \
  ENTRY(Dn##X##ormqr##_bufferSize, 11, give_size<false>) \
  ENTRY(Dn##X##ormqr, 13, typed_ormqr<T>)                \
  ENTRY(Dn##X##orgqr##_bufferSize, 7, give_size<>)       \
  ENTRY(Dn##X##orgqr, 9, typed_orgqr<T>)
EACH_DENSE_TYPE(QR)
ENTRY(DnXgeqrf_bufferSize, 11, size_of_wide_geqrf)
ENTRY(DnXgeqrf, 14, wide_geqrf)

}  // namespace anywarp::libraries::sparse
