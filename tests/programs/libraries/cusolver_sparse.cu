// cuSOLVER's sparse solvers, their separate steps, its orderings, and refactorisation.
// options: -lcusolver -lcusparse
// engines: auto
#include <cusolverRf.h>
#include <cusolverSp.h>
#include <cusolverSp_LOWLEVEL_PREVIEW.h>

#include "arrays.cuh"

cusolverSpHandle_t handle;
cusparseMatDescr_t kind;
size_t internal_bytes, bytes;

template <class T>
struct System {
  int *offsets, *columns, singularity = -9;
  T *values, *b = array<T>({8, -16, 24, 4, 8, 16, 0, -8}), *x = array<T>({});

  explicit System(int base = 0, float pivot = 5, float above = 2)
      : offsets(ints({0, 3, 6, 9, 12})),
        columns(ints({0, 1, 3, 0, 1, 2, 1, 2, 3, 0, 2, 3})),
        values(array<T>({4, above, 1, 2, pivot, 1, 1, 6, 2, 1, 2, 7, 5, 1, 1, 2, 5, 1, 1, 3, 2, 1, 1, 4}, 0)) {
    CHECK(cusparseSetMatIndexBase(kind, cusparseIndexBase_t(base)));
    for (int i = 0; i < 12; ++i) offsets[i] += base, columns[i] += base;
    values[2] = number<T>(1, 1), values[9] = number<T>(1, -1);
  }
  // Its third row and column hold zeros.
  System& singular() { return values[5] = values[6] = values[7] = values[8] = values[10] = {}, *this; }
};

#define MATRIX kind, s.values, s.offsets, s.columns
#define PATTERN kind, s.offsets, s.columns

template <class T, class Solver>
void test_solver(const std::string& name, Solver solver) {
  const auto solve = [&](System<T>& s, int reorder = 0, int m = 4, Real<T> tolerance = 1e-6) {
    return solver(handle, m, 12, MATRIX, s.b, tolerance, reorder, s.x, &s.singularity);
  };
  for (const int reorder : {0, 1, 2, 3, 4}) {
    System<T> s(reorder % 2);
    if (reorder == 0 || sizeof(T) == 4) SEE(label(name, reorder), solve(s, reorder), &s.singularity, 1, s.x, 4);
  }
  if (sizeof(T) != 4) return;
  System<T> s(0, 5, 3);
  SEE("  not symmetric", solve(s), &s.singularity, 1, s.x, 4);
  s = System<T>(1);
  SEE("  singular", solve(s.singular()), &s.singularity, 1);
  s = System<T>(0, -5);
  SEE("  indefinite", solve(s), &s.singularity, 1);
  s = System<T>();
  SEE("  a wide tolerance", solve(s, 0, 4, 100), &s.singularity, 1);
  SEE("  of order 0", solve(s, 0, 0));
  CHECK(cusparseSetMatType(kind, CUSPARSE_MATRIX_TYPE_SYMMETRIC));
  SEE("  a symmetric descriptor", solve(s));
  CHECK(cusparseSetMatType(kind, CUSPARSE_MATRIX_TYPE_GENERAL));
}

inline void* room(const char* where) { return *where ? malloc(bytes + 1) : workspace(); }

#define STEPS(X, T, Host)                                                                                     \
  for (const bool is_singular : {false, true}) {                                                              \
    System<T> s(1);                                                                                           \
    if (is_singular) s.singular();                                                                            \
    csrcholInfo##Host##_t chol;                                                                               \
    csrqrInfo##Host##_t qr;                                                                                   \
    void* buffer;                                                                                             \
    CHECK(cusolverSpCreateCsrcholInfo##Host(&chol) || cusolverSpCreateCsrqrInfo##Host(&qr));                  \
    SEE(#X " Cholesky " #Host,                                                                                \
        cusolverSpXcsrcholAnalysis##Host(handle, 4, 12, PATTERN, chol) ||                                     \
            cusolverSp##X##csrcholBufferInfo##Host(handle, 4, 12, MATRIX, chol, &internal_bytes, &bytes) ||   \
            cusolverSp##X##csrcholFactor##Host(handle, 4, 12, MATRIX, chol, buffer = room(#Host)) ||          \
            cusolverSp##X##csrcholZeroPivot##Host(handle, chol, 1e-6, &s.singularity) ||                      \
            cusolverSp##X##csrcholSolve##Host(handle, 4, s.b, s.x, chol, buffer),                             \
        &s.singularity, 1, s.x, is_singular ? 0 : 4);                                                         \
    SEE(#X " QR " #Host,                                                                                      \
        cusolverSpXcsrqrAnalysis##Host(handle, 4, 4, 12, PATTERN, qr) ||                                      \
            cusolverSp##X##csrqrBufferInfo##Host(handle, 4, 4, 12, MATRIX, qr, &internal_bytes, &bytes) ||    \
            cusolverSp##X##csrqrSetup##Host(handle, 4, 4, 12, MATRIX, number<T>(!is_singular), qr) ||         \
            cusolverSp##X##csrqrFactor##Host(handle, 4, 4, 12, nullptr, nullptr, qr, buffer = room(#Host)) || \
            cusolverSp##X##csrqrZeroPivot##Host(handle, qr, 1e-6, &s.singularity) ||                          \
            cusolverSp##X##csrqrSolve##Host(handle, 4, 4, s.b, s.x, qr, buffer),                              \
        &s.singularity, 1, s.x, is_singular ? 0 : 4);                                                         \
    if (!is_singular) {                                                                                       \
      SEE("  and at once",                                                                                    \
          cusolverSp##X##csrqrSetup##Host(handle, 4, 4, 12, MATRIX, number<T>(0), qr) ||                      \
              cusolverSp##X##csrqrFactor##Host(handle, 4, 4, 12, s.b + 4, s.x, qr, buffer),                   \
          s.x, 4);                                                                                            \
    }                                                                                                         \
    CHECK(cusolverSpDestroyCsrcholInfo##Host(chol) || cusolverSpDestroyCsrqrInfo##Host(qr));                  \
  }

template <class T>
struct Factors {
  int *p = ints({}), *q = ints({}), *l_offsets = ints({}), *l_columns = ints({}), *u_offsets = ints({}),
      *u_columns = ints({});
  T *l = array<T>({}), *u = array<T>({});
  int l_count = 0, u_count = 0;
};

#define FACTORISE(X, threshold)                                                                                      \
  cusolverSpCreateCsrluInfoHost(&lu) || cusolverSpXcsrluAnalysisHost(handle, 4, 12, PATTERN, lu) ||                  \
      cusolverSp##X##csrluBufferInfoHost(handle, 4, 12, MATRIX, lu, &internal_bytes, &bytes) ||                      \
      cusolverSp##X##csrluFactorHost(handle, 4, 12, MATRIX, lu, threshold, buffer = room("Host")) ||                 \
      cusolverSp##X##csrluZeroPivotHost(handle, lu, 1e-6, &s.singularity) ||                                         \
      cusolverSp##X##csrluSolveHost(handle, 4, s.b, s.x, lu, buffer) ||                                              \
      cusolverSpXcsrluNnzHost(handle, &f.l_count, &f.u_count, lu) ||                                                 \
      cusolverSp##X##csrluExtractHost(handle, f.p, f.q, kind, f.l, f.l_offsets, f.l_columns, kind, f.u, f.u_offsets, \
                                      f.u_columns, lu, buffer) ||                                                    \
      cusolverSpDestroyCsrluInfoHost(lu)

csrluInfoHost_t lu;

#define SOLVERS(X, T)                                                                                              \
  test_solver<T>(#X "lsvluHost", cusolverSp##X##csrlsvluHost);                                                     \
  test_solver<T>(#X "lsvqrHost", cusolverSp##X##csrlsvqrHost);                                                     \
  test_solver<T>(#X "lsvqr", cusolverSp##X##csrlsvqr);                                                             \
  test_solver<T>(#X "lsvcholHost", cusolverSp##X##csrlsvcholHost);                                                 \
  test_solver<T>(#X "lsvchol", cusolverSp##X##csrlsvchol);                                                         \
  STEPS(X, T, Host)                                                                                                \
  STEPS(X, T, )                                                                                                    \
  for (const int threshold : {0, 1}) {                                                                             \
    System<T> s(threshold, 0.5, 3);                                                                                \
    Factors<T> f;                                                                                                  \
    void* buffer;                                                                                                  \
    SEE(#X " LU", FACTORISE(X, threshold), &s.singularity, 1, s.x, 4, f.p, 4, f.q, 4, f.l_offsets, 5, f.l_columns, \
        f.l_count, f.l, f.l_count, f.u_offsets, 5, f.u_columns, f.u_count, f.u, f.u_count);                        \
  }                                                                                                                \
  for (const int n : {4, 3}) {                                                                                     \
    System<T> s;                                                                                                   \
    if (n == 3) s.offsets = ints({0, 2, 5, 7, 9}), s.columns = ints({0, 1, 0, 1, 2, 1, 2, 0, 2});                  \
    const int count = n == 3 ? 9 : 12;                                                                             \
    csrqrInfo_t qr;                                                                                                \
    SEE(#X " batched QR",                                                                                          \
        cusolverSpCreateCsrqrInfo(&qr) || cusolverSpXcsrqrAnalysisBatched(handle, 4, n, count, PATTERN, qr) ||     \
            cusolverSp##X##csrqrBufferInfoBatched(handle, 4, n, count, MATRIX, 2, qr, &internal_bytes, &bytes) ||  \
            cusolverSp##X##csrqrsvBatched(handle, 4, n, count, MATRIX, s.b, s.x, 2, qr, workspace()),              \
        s.x, 8);                                                                                                   \
  }

// Any order will do that gathers a path's neighbours, or that leaves the hub of a star to the end.
void test_orderings() {
  for (const int base : {0, 1}) {
    System<float> s(base);
    int is_symmetric = -9, *const order = ints({}), *const map = ints({10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21});
    const auto ask = [&] {
      return cusolverSpXcsrissymHost(handle, 4, 12, kind, s.offsets, s.offsets + 1, s.columns, &is_symmetric);
    };
    SEE("issym", ask(), &is_symmetric, 1);
    int *const p = ints({2, 0, 3, 1}), *const q = ints({1, 2, 0, 3});
    SEE("perm",
        cusolverSpXcsrperm_bufferSizeHost(handle, 4, 4, 12, PATTERN, p, q, &bytes) ||
            cusolverSpXcsrpermHost(handle, 4, 4, 12, PATTERN, p, q, map, room("Host")),
        s.offsets, 5, s.columns, 12, map, 12);
    SEE("issym", ask(), &is_symmetric, 1);
    const auto lay = [&](vector<int> offsets, vector<int> columns) {
      for (int i = 0; i < 13; ++i) s.offsets[i] = offsets[std::min(i, 5)] + base, s.columns[i] = columns[i] + base;
    };
    int facts[2];
    const auto judge = [&](int status) {
      vector<int> place(5, -1);
      for (int i = 0; i < 5; ++i) place.at(order[i]) = i;
      facts[0] = std::count(place.begin(), place.end(), -1) == 0, facts[1] = place[0] >= 3;
      return status;
    };
    lay({0, 5, 7, 9, 11, 13}, {0, 1, 2, 3, 4, 0, 1, 0, 2, 0, 3, 0, 4});
    SEE("symamd", judge(cusolverSpXcsrsymamdHost(handle, 5, 13, PATTERN, order)), facts, 2);
    SEE("symmdq", judge(cusolverSpXcsrsymmdqHost(handle, 5, 13, PATTERN, order)), facts, 2);
    SEE("metisnd", judge(cusolverSpXcsrmetisndHost(handle, 5, 13, PATTERN, nullptr, order)), facts, 2);
    lay({0, 3, 5, 8, 11, 13}, {0, 2, 3, 1, 3, 0, 2, 4, 0, 1, 3, 2, 4});
    const auto along_path = [&](int status) {
      return judge(status), facts[1] = order[2] == 0 && order[1] + order[3] == 5 && abs(order[0] - order[1]) == 2,
                            status;
    };
    SEE("symrcm", along_path(cusolverSpXcsrsymrcmHost(handle, 5, 13, PATTERN, order)), facts, 2);
    SEE("symrcm of order 0", cusolverSpXcsrsymrcmHost(handle, 0, 13, PATTERN, order));
  }
}

void test_refactorisation(bool on_host) {
  System<double> s(0, 0.5, 3);
  Factors<double> f;
  void* buffer;
  CHECK(FACTORISE(D, 1));
  cusolverRfHandle_t rf;
  double zero, boost;
  cusolverRfFactorization_t factorisation;
  cusolverRfTriangularSolve_t solver;
  cusolverRfMatrixFormat_t format;
  cusolverRfUnitDiagonal_t diagonal;
  cusolverRfResetValuesFastMode_t fast;
  cusolverRfNumericBoostReport_t report;
  TRY(cusolverRfCreate(&rf));
  TRY(cusolverRfGetNumericProperties(rf, &zero, &boost), zero, boost);
  TRY(cusolverRfGetAlgs(rf, &factorisation, &solver), factorisation, solver);
  TRY(cusolverRfGetMatrixFormat(rf, &format, &diagonal), format, diagonal);
  TRY(cusolverRfGetResetValuesFastMode(rf, &fast), fast);
  TRY(cusolverRfSetNumericProperties(rf, 0, 0) ||
      cusolverRfSetResetValuesFastMode(rf, CUSOLVERRF_RESET_VALUES_FAST_MODE_ON));
  TRY(cusolverRfSetAlgs(rf, CUSOLVERRF_FACTORIZATION_ALG0, CUSOLVERRF_TRIANGULAR_SOLVE_ALG1));
  TRY(cusolverRfSetMatrixFormat(rf, CUSOLVERRF_MATRIX_FORMAT_CSR, CUSOLVERRF_UNIT_DIAGONAL_ASSUMED_L));
  TRY((on_host ? cusolverRfSetupHost : cusolverRfSetupDevice)(4, 12, s.offsets, s.columns, s.values, f.l_count,
                                                              f.l_offsets, f.l_columns, f.l, f.u_count, f.u_offsets,
                                                              f.u_columns, f.u, f.p, f.q, rf));
  TRY(cusolverRfAnalyze(rf));
  const auto solve = [&](double* values) -> int {
    std::copy_n(s.b, 4, s.x);
    if (const int status = cusolverRfResetValues(4, 12, s.offsets, s.columns, values, f.p, f.q, rf))
      return 100 + status;
    if (const int status = cusolverRfRefactor(rf)) return 200 + status;
    return cusolverRfSolve(rf, f.p, f.q, 1, (double*)workspace(), 4, s.x, 4);
  };
  SEE("the same", solve(s.values), s.x, 4);
  SEE("another", solve(s.values + 12), s.x, 4);
  SEE("two right sides", cusolverRfSolve(rf, f.p, f.q, 2, (double*)workspace(), 4, s.b, 4), s.b, 8);
  SEE("singular", solve(s.singular().values));
  TRY(cusolverRfGetNumericBoostReport(rf, &report), report);
  TRY(cusolverRfDestroy(rf));
}

int main() {
  run_probes([] {
    cudaStream_t stream;
    CHECK(cusolverSpCreate(&handle) || cusparseCreateMatDescr(&kind));
    TRY(cusolverSpSetStream(handle, nullptr) || cusolverSpGetStream(handle, &stream), stream);
    EACH_TYPE(SOLVERS)
    test_orderings();
    test_refactorisation(true), test_refactorisation(false);
    TRY(cusolverSpDestroy(handle));
    UNDEFINED(cusolverSpDestroy(nullptr));
  });
}

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda -lcusolver -lcusparse
