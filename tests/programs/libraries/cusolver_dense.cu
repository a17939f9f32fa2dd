// cuSOLVER's dense routines: results in each type, then each doubtful argument and matrix in double precision.
// A line has the status, then info, then the arrays.
// options: -lcusolver
// engines: auto
#include <cusolverDn.h>

#include "arrays.cuh"

cusolverDnHandle_t usual_handle;
cusolverDnParams_t params;
syevjInfo_t syevj;
gesvdjInfo_t gesvdj;

// Two Hermitian, positive definite matrices of order 3 in A, with a fourth row for the routines that take one.
template <class T>
struct Problem {
  cusolverDnHandle_t handle = usual_handle;
  int m = 4, n = 3, k = 2, lda = 4, ldb = 5, count = 2, first = 2, last = 3, economy = 0, lwork = 0, found = -9;
  int64_t found_64 = -9;
  cublasFillMode_t uplo = CUBLAS_FILL_MODE_LOWER;
  cublasOperation_t trans = CUBLAS_OP_N;
  cublasSideMode_t side = CUBLAS_SIDE_LEFT;
  cublasDiagType_t diag = CUBLAS_DIAG_NON_UNIT;
  cusolverEigMode_t jobz = CUSOLVER_EIG_MODE_VECTOR;
  cusolverEigRange_t range = CUSOLVER_EIG_RANGE_I;
  cusolverEigType_t itype = CUSOLVER_EIG_TYPE_1;
  signed char jobu = 'A', jobv = 'A';
  Real<T> low = 1, high = 6;
  cudaDataType type = type_of<T>, real = type_of<Real<T>>;
  size_t bytes = 0, host_bytes = 0;
  double errors[2] = {};
  T *a, *b, *u, *v, *tau, **as, **bs, *work = static_cast<T*>(workspace());
  Real<T>* w;
  int *pivots, *info;
  int64_t* pivots_64;

  Problem() {
    static T* const memory = managed<T>({}, 1024);
    const float values[] = {2, 3, 1, 2, 3, 9, 2, -1, 1, 2, 7, 4, 5, 1, 0, 1, 1, 3, 1, 2, 0, 1, 2, 1};
    const float metric[] = {4, 1, 0, 3, 2, 1, 3, 1, 1, -2, 0, 1, 2, 5, 1};
    for (int i = 0; i < 1024; ++i) memory[i] = number<T>(i < 24 ? values[i] : i >= 64 && i < 79 ? metric[i - 64] : -7);
    a = memory, b = a + 64, u = b + 64, v = u + 64, tau = v + 64, w = (Real<T>*)(tau + 64);
    a[2] = number<T>(1, 1), a[8] = number<T>(1, -1);
    as = (T**)(tau + 128), bs = as + 2, as[0] = a, as[1] = a + 12, bs[0] = b, bs[1] = b + 5;
    pivots = (int*)(tau + 192), info = pivots + 4, pivots_64 = (int64_t*)(info + 4);
    for (int i = 0; i < 8; ++i) pivots_64[i / 2] = pivots[i] = i < 4 ? 3 : -9;
    std::fill_n(pivots_64, 3, 3), std::fill_n(w, 8, -7);
    tau[0] = number<T>(1.5, 0.5), tau[1] = number<T>(0.25), tau[2] = number<T>(1);
  }
  void* host_work() const { return malloc(host_bytes + 1); }
};

// Each word sets a member, or spoils A. The doubts that a routine does not list do not apply to it.
template <class T>
void change(Problem<T>& p, const std::string& word) {
  const std::string name = word.substr(0, word.find('='));
  const int value = atoi(word.c_str() + std::min(word.size(), name.size() + 1));
#define MEMBER(member) (p.member = name == #member ? decltype(p.member)(value) : p.member)
  MEMBER(m), MEMBER(n), MEMBER(k), MEMBER(lda), MEMBER(ldb), MEMBER(count), MEMBER(first), MEMBER(last),
      MEMBER(economy);
  MEMBER(uplo), MEMBER(trans), MEMBER(side), MEMBER(diag), MEMBER(jobz), MEMBER(range), MEMBER(itype), MEMBER(high),
      MEMBER(type), MEMBER(real);
  if (name == "jobu") p.jobu = word.back();
  if (name == "jobv") p.jobv = word.back();
  if (name == "handle") p.handle = nullptr;
  if (name == "pivots") p.pivots = nullptr, p.pivots_64 = nullptr;
  if (name == "singular") p.a[4] = p.a[5] = p.a[6] = p.a[7] = p.a[1] = p.a[9] = {};
  if (name == "indefinite") p.a[5] = p.a[17] = p.b[6] = number<T>(-1);
  if (name == "nan") p.a[5] = number<T>(NAN);
}

// Words after a "!" show only the status and info.
template <class T>
void test(const char* name, const char* doubts, int (*call)(Problem<T>&), void (*show)(Problem<T>&)) {
  const std::string all = std::is_same_v<T, double> ? std::string("plain ") + doubts + " handle " : "plain ";
  bool shows = true;
  for (size_t start = 0, end; (end = all.find(' ', start)) != std::string::npos; start = end + 1) {
    const std::string probe = all.substr(start, end - start);
    if (probe == "!") shows = false;
    if (probe == "!" || !is_due(name + (" " + probe))) continue;
    const bool crashes = strstr(name, "getrf")
                             ? probe == "m=-1" || probe == "n=-1"
                             : probe == "handle" && (!strcmp(name + 1, "potrf") || !strcmp(name + 1, "gesvdj"));
    Problem<T> p;
    change(p, probe.substr(0, probe.find(',')));
    for (size_t at = 0; (at = probe.find(',', at) + 1) != 0;) change(p, probe.substr(at, probe.find(',', at) - at));
    if (crashes) {
      SEE_UNDEFINED(name + (" " + probe), call(p));
      continue;
    }
    const int status = call(p);
    if (cudaDeviceSynchronize()) exit(1);
    printf("%s %s: %d, %d %d", name, probe.c_str(), status, p.info[0], p.info[1]);
    shows&& status == 0 ? show(p) : print_arrays();
  }
}

#define LIST(...) __VA_ARGS__
#define TEST(T, name, doubts, call, ...) \
  test<T>(#name, doubts, [](Problem<T>& p) -> int { return call; }, [](Problem<T>& p) { print_arrays(__VA_ARGS__); });
// A failure to give the size shows as a hundred more.
#define AFTER(size, call) (size ? 100 + size : call)
#define LEGACY(T, name, doubts, asks, takes, ...) \
  TEST(T, name, doubts,                           \
       AFTER(cusolverDn##name##_bufferSize(p.handle, LIST asks), cusolverDn##name(p.handle, LIST takes)), __VA_ARGS__)
// For the routines whose size is asked for with the same arguments.
#define SAME(T, name, doubts, both, ...) \
  LEGACY(T, name, doubts, (LIST both, &p.lwork), (LIST both, p.work, p.lwork, p.info), __VA_ARGS__)
#define JACOBI(T, name, doubts, both, last, ...)                                                             \
  LEGACY(T, name, doubts, (LIST both, &p.lwork, LIST last), (LIST both, p.work, p.lwork, p.info, LIST last), \
         __VA_ARGS__)
#define WIDE(T, name, doubts, both, ...)                        \
  LEGACY(T, name, doubts, (LIST both, &p.bytes, &p.host_bytes), \
         (LIST both, p.work, p.bytes, p.host_work(), p.host_bytes, p.info), __VA_ARGS__)

#define SQUARE " ! n=0 n=-1 lda=2 uplo=2 "
#define TALL " ! m=0 n=0 m=-1 n=-1 lda=3 "
#define EIGEN "uplo=1 jobz=0" SQUARE "jobz=2 nan"
#define RANGES \
  "range=1001 range=1003 range=1003,high=2 uplo=1,jobz=0" SQUARE "range=5 first=0 last=4 last=1 range=1003,high=1"
#define PENCIL "uplo=1 itype=2 itype=3 jobz=0" SQUARE "ldb=2 itype=4 indefinite"
#define SINGULAR p.w, 3, sizes(p.u), 20, sizes(p.v), 15

#define ROUTINES(X, T, sy, orm, org)                                                                                   \
  LEGACY(T, X##getrf, "m=2 pivots singular" TALL "nan pivots,singular", (p.m, p.n, p.a, p.lda, &p.lwork),              \
         (p.m, p.n, p.a, p.lda, p.work, p.pivots, p.info), p.a, 12, p.info - 4, 3)                                     \
  TEST(T, X##getrs, "trans=1 trans=2 pivots ! n=0 k=0 n=-1 k=-1 lda=2 ldb=2 trans=3 singular",                         \
       cusolverDn##X##getrs(p.handle, p.trans, p.n, p.k, p.a, p.lda, p.pivots, p.b, p.ldb, p.info), p.b, 9)            \
  SAME(T, X##potrf, "uplo=1" SQUARE "indefinite singular nan", (p.uplo, p.n, p.a, p.lda), p.a, 12)                     \
  SAME(T, X##potri, "uplo=1" SQUARE "singular", (p.uplo, p.n, p.a, p.lda), p.a, 12)                                    \
  TEST(T, X##potrs, "uplo=1" SQUARE "k=0 k=-1 ldb=2 singular",                                                         \
       cusolverDn##X##potrs(p.handle, p.uplo, p.n, p.k, p.a, p.lda, p.b, p.ldb, p.info), p.b, 9)                       \
  TEST(T, X##potrfBatched, "uplo=1" SQUARE "count=0 count=-1 indefinite",                                              \
       cusolverDn##X##potrfBatched(p.handle, p.uplo, p.n, p.as, p.lda, p.info, p.count), p.a, 24)                      \
  TEST(T, X##potrsBatched, "uplo=1" SQUARE "count=0 k=3 k=1 ldb=2",                                                    \
       cusolverDn##X##potrsBatched(p.handle, p.uplo, p.n, p.k - 1, p.as, p.lda, p.bs, p.ldb, p.info, p.count), p.b, 9) \
  LEGACY(T, X##geqrf, "m=2 m=3 singular" TALL "nan", (p.m, p.n, p.a, p.lda, &p.lwork),                                 \
         (p.m, p.n, p.a, p.lda, p.tau, p.work, p.lwork, p.info), p.a, 12, p.tau, 3)                                    \
  SAME(T, X##orm, "trans=1 side=1 k=0" TALL "trans=2 side=2 k=-1 k=5 ldb=3",                                           \
       (p.side, p.trans, p.m, p.n, p.k, p.a, p.lda, p.tau, p.b, p.ldb), p.b, 15)                                       \
  SAME(T, X##org, "k=0" TALL "m=2 k=4 k=-1", (p.m, p.n, p.k, p.a, p.lda, p.tau), p.a, 12)                              \
  LEGACY(T, X##gesvd,                                                                                                  \
         "jobu=S,jobv=S jobu=N jobv=N" TALL "m=2 jobu=O jobv=O jobu=O,jobv=O jobu=x jobu=a ldb=3 ldb=2,jobu=N",        \
         (p.m, p.n, &p.lwork),                                                                                         \
         (p.jobu, p.jobv, p.m, p.n, p.a, p.lda, p.w, p.u, p.ldb, p.v, p.ldb, p.work, p.lwork, nullptr, p.info),        \
         SINGULAR)                                                                                                     \
  JACOBI(T, X##gesvdj, "economy=1 m=2 m=2,economy=1" TALL "jobz=0 jobz=2 ldb=3",                                       \
         (p.jobz, p.economy, p.m, p.n, p.a, p.lda, p.w, p.u, p.ldb, p.v, p.ldb), (gesvdj), SINGULAR)                   \
  JACOBI(T, X##gesvdjBatched, "m=2" TALL "jobz=0 count=0 ldb=3 m=33,lda=33,ldb=33",                                    \
         (p.jobz, p.m, p.n, p.a, p.lda, p.w, p.u, p.ldb, p.v, p.ldb), (gesvdj, p.count), p.w, 6, sizes(p.u), 40,       \
         sizes(p.v), 30)                                                                                               \
  LEGACY(T, X##gesvdaStridedBatched, "jobz=0" TALL "k=0 k=4 m=2 count=0",                                              \
         (p.jobz, p.k, p.m, p.n, p.a, p.lda, 12, p.w, 3, p.u, p.ldb, 20, p.v, p.ldb, 15, &p.lwork, p.count),           \
         (p.jobz, p.k, p.m, p.n, p.a, p.lda, 12, p.w, 3, p.u, p.ldb, 20, p.v, p.ldb, 15, p.work, p.lwork, p.info,      \
          p.errors, p.count),                                                                                          \
         p.w, 2, p.w + 3, 2, sizes(p.u + 20), 9 * p.jobz, sizes(p.v + 15), 8 * p.jobz, p.errors, 2 * p.jobz)           \
  SAME(T, X##sy##evd, EIGEN, (p.jobz, p.uplo, p.n, p.a, p.lda, p.w), p.w, 3, sizes(p.a), 12 * p.jobz)                  \
  SAME(T, X##sy##evdx, RANGES,                                                                                         \
       (p.jobz, p.range, p.uplo, p.n, p.a, p.lda, p.low, p.high, p.first, p.last, &p.found, p.w), &p.found, 1, p.w,    \
       p.found, sizes(p.a), 4 * p.found * p.jobz)                                                                      \
  SAME(T, X##sy##gvd, PENCIL, (p.itype, p.jobz, p.uplo, p.n, p.a, p.lda, p.b, p.ldb, p.w), p.w, 3, sizes(p.a),         \
       12 * p.jobz, p.b, 13)                                                                                           \
  SAME(T, X##sy##gvdx, "itype=2 " RANGES,                                                                              \
       (p.itype, p.jobz, p.range, p.uplo, p.n, p.a, p.lda, p.b, p.ldb, p.low, p.high, p.first, p.last, &p.found, p.w), \
       &p.found, 1, p.w, p.found, sizes(p.a), 4 * p.found * p.jobz)                                                    \
  JACOBI(T, X##sy##evj, EIGEN, (p.jobz, p.uplo, p.n, p.a, p.lda, p.w), (syevj), p.w, 3, sizes(p.a), 12 * p.jobz)       \
  JACOBI(T, X##sy##evjBatched, EIGEN " count=0", (p.jobz, p.uplo, p.n, p.a, p.lda, p.w), (syevj, p.count), p.w, 6,     \
         sizes(p.a), 24 * p.jobz)                                                                                      \
  JACOBI(T, X##sy##gvj, PENCIL, (p.itype, p.jobz, p.uplo, p.n, p.a, p.lda, p.b, p.ldb, p.w), (syevj), p.w, 3,          \
         sizes(p.a), 12 * p.jobz)

template <class T>
void test_wide() {
  printf("== type %d\n", type_of<T>);
  LEGACY(
      T, Xgetrf, "m=2 pivots singular" TALL "type=2",
      (params, p.m, p.n, p.type, p.a, p.lda, p.type, &p.bytes, &p.host_bytes),
      (params, p.m, p.n, p.type, p.a, p.lda, p.pivots_64, p.type, p.work, p.bytes, p.host_work(), p.host_bytes, p.info),
      p.a, 12, (int64_t*)(p.info + 4), 3)
  TEST(T, Xgetrs, "trans=1 pivots ! n=0 n=-1 k=-1 lda=2 ldb=2 type=2",
       cusolverDnXgetrs(p.handle, params, p.trans, p.n, p.k, p.type, p.a, p.lda, p.pivots_64, p.type, p.b, p.ldb,
                        p.info),
       p.b, 9)
  WIDE(T, Xpotrf, "uplo=1" SQUARE "indefinite type=2", (params, p.uplo, p.n, p.type, p.a, p.lda, p.type), p.a, 12)
  TEST(T, Xpotrs, "uplo=1" SQUARE "k=-1 ldb=2",
       cusolverDnXpotrs(p.handle, params, p.uplo, p.n, p.k, p.type, p.a, p.lda, p.type, p.b, p.ldb, p.info), p.b, 9)
  WIDE(T, Xgeqrf, "m=2" TALL "type=2", (params, p.m, p.n, p.type, p.a, p.lda, p.type, p.tau, p.type), p.a, 12, p.tau, 3)
  WIDE(T, Xtrtri, "uplo=1 diag=1" SQUARE "diag=2 singular", (p.uplo, p.diag, p.n, p.type, p.a, p.lda), p.a, 12)
  WIDE(T, Xgesvd, "jobu=S,jobv=N" TALL "m=2 real=0",
       (params, p.jobu, p.jobv, p.m, p.n, p.type, p.a, p.lda, p.real, p.w, p.type, p.u, p.ldb, p.type, p.v, p.ldb,
        p.type),
       SINGULAR)
#define POLAR \
  params, p.jobz, p.economy, p.m, p.n, p.type, p.a, p.lda, p.real, p.w, p.type, p.u, p.ldb, p.type, p.v, p.ldb, p.type
  LEGACY(T, Xgesvdp, "economy=1 m=2" TALL "jobz=0", (POLAR, &p.bytes, &p.host_bytes),
         (POLAR, p.work, p.bytes, p.host_work(), p.host_bytes, p.info, p.errors), p.w, 3, sizes(p.u), (int)p.m,
         sizes(p.u + p.ldb), (int)p.m, sizes(p.v + p.ldb), 3, p.errors, 1)
  WIDE(T, Xgesvdr, "! k=0 k=3 m=-1 lda=3",
       (params, 'S', 'S', p.m, p.n, p.k, 1, 2, p.type, p.a, p.lda, p.real, p.w, p.type, p.u, p.ldb, p.type, p.v, p.ldb,
        p.type),
       p.w, 2, sizes(p.u), 9, sizes(p.v), 8)
  WIDE(T, Xsyevd, EIGEN " real=0", (params, p.jobz, p.uplo, p.n, p.type, p.a, p.lda, p.real, p.w, p.type), p.w, 3,
       sizes(p.a), 12 * p.jobz)
  WIDE(T, Xsyevdx, RANGES,
       (params, p.jobz, p.range, p.uplo, p.n, p.type, p.a, p.lda, &p.low, &p.high, p.first, p.last, &p.found_64, p.real,
        p.w, p.type),
       &p.found_64, 1, p.w, (int)p.found_64, sizes(p.a), 4 * (int)p.found_64 * p.jobz)
#define MANY params, p.jobz, p.uplo, p.n, p.type, p.a, p.lda, p.real, p.w, p.type
  LEGACY(T, XsyevBatched, EIGEN " count=0", (MANY, &p.bytes, &p.host_bytes, p.count),
         (MANY, p.work, p.bytes, p.host_work(), p.host_bytes, p.info, p.count), p.w, 6, sizes(p.a), 24 * p.jobz)
}

void test_settings() {
  int number, sweeps;
  double residual;
  cudaStream_t stream;
  cusolverDeterministicMode_t mode;
  const auto handle = usual_handle;
  TRY(cusolverGetVersion(&number), number / 1000);
  TRY(cusolverGetProperty(MAJOR_VERSION, &number), number);
  TRY(cusolverGetProperty(MINOR_VERSION, &number), number);
  TRY(cusolverGetProperty(libraryPropertyType(3), &number));
  TRY(cusolverDnGetStream(handle, &stream), stream);
  TRY(cusolverDnGetDeterministicMode(handle, &mode), mode);
  TRY(cusolverDnSetDeterministicMode(handle, CUSOLVER_ALLOW_NON_DETERMINISTIC_RESULTS) ||
          cusolverDnGetDeterministicMode(handle, &mode),
      mode);
  TRY(cusolverDnSetDeterministicMode(handle, cusolverDeterministicMode_t(0)));
  TRY(cusolverDnSetAdvOptions(params, CUSOLVERDN_GETRF, CUSOLVER_ALG_1));
  TRY(cusolverDnSetAdvOptions(params, cusolverDnFunction_t(9), CUSOLVER_ALG_0));
  TRY(cusolverDnXsyevjSetTolerance(syevj, 1e-12) || cusolverDnXsyevjSetMaxSweeps(syevj, 20) ||
      cusolverDnXsyevjSetSortEig(syevj, 1));
  TRY(cusolverDnXgesvdjSetTolerance(gesvdj, 1e-12) || cusolverDnXgesvdjSetMaxSweeps(gesvdj, 20) ||
      cusolverDnXgesvdjSetSortEig(gesvdj, 1));
  Problem<double> p;
  SEE("syevj", cusolverDnDsyevj(handle, p.jobz, p.uplo, 3, p.a, 4, p.w, p.work, 1 << 20, p.info, syevj), p.w, 3);
  TRY(cusolverDnXsyevjGetResidual(handle, syevj, &residual) || cusolverDnXsyevjGetSweeps(handle, syevj, &sweeps),
      residual < 1e-9, sweeps > 0 && sweeps <= 20);
  SEE("syevjBatched",
      cusolverDnDsyevjBatched(handle, p.jobz, p.uplo, 3, p.a + 12, 4, p.w, p.work, 1 << 20, p.info, syevj, 1), p.w, 3);
  TRY(cusolverDnXsyevjGetResidual(handle, syevj, &residual));
  TRY(cusolverDnXsyevjGetSweeps(handle, syevj, &sweeps));
  SEE("gesvdj",
      cusolverDnDgesvdj(handle, p.jobz, 0, 3, 3, p.b, 5, p.w, p.u, 3, p.v, 3, p.work, 1 << 20, p.info, gesvdj), p.w, 3);
  TRY(cusolverDnXgesvdjGetResidual(handle, gesvdj, &residual) || cusolverDnXgesvdjGetSweeps(handle, gesvdj, &sweeps),
      residual < 1e-9, sweeps > 0 && sweeps <= 20);
  p = {};
  SEE("no room for potrf", cusolverDnDpotrf(handle, p.uplo, 3, p.a, 4, p.work, 0, p.info), p.info, 1);
  SEE("no room for geqrf", cusolverDnDgeqrf(handle, 3, 3, p.a, 4, p.tau, p.work, 0, p.info), p.info, 1);
  SEE("no room for syevd", cusolverDnDsyevd(handle, p.jobz, p.uplo, 3, p.a, 4, p.w, p.work, 0, p.info), p.info, 1);
  SEE("no room for gesvd",
      cusolverDnDgesvd(handle, 'N', 'N', 3, 3, p.a, 4, p.w, p.u, 3, p.v, 3, p.work, 0, nullptr, p.info), p.info, 1);
  SEE("no params", cusolverDnXpotrs(handle, nullptr, p.uplo, 3, 1, p.type, p.a, 4, p.type, p.b, 5, p.info), p.info, 1);
  p = {};
  SEE("no info for getrs", cusolverDnDgetrs(handle, p.trans, 3, 1, p.a, 4, p.pivots, p.b, 5, nullptr), p.b, 3);
  CHECK(cudaStreamCreate(&stream) || cusolverDnSetStream(handle, stream));
  const auto solve = [&] {
    return cusolverDnDgetrf(handle, 3, 3, p.a, 4, p.work, p.pivots, p.info) ||
           cusolverDnDgetrs(handle, p.trans, 3, 1, p.a, 4, p.pivots, p.b, 5, p.info);
  };
  SEE("in a graph", through_graph(stream, solve, [&] { p.b[0] = 9; }), p.b, 3);
  TRY(cusolverDnDestroySyevjInfo(syevj) || cusolverDnDestroyGesvdjInfo(gesvdj) || cusolverDnDestroyParams(params));
  TRY(cusolverDnDestroy(handle));
  UNDEFINED(cusolverDnDestroy(nullptr));
  UNDEFINED(cusolverDnSetStream(nullptr, stream));
}

void singles() { ROUTINES(S, float, sy, ormqr, orgqr) ROUTINES(C, cuComplex, he, unmqr, ungqr) }
void doubles() { ROUTINES(D, double, sy, ormqr, orgqr) ROUTINES(Z, cuDoubleComplex, he, unmqr, ungqr) }
void wide() { test_wide<double>(), test_wide<cuComplex>(); }

int main() {
  for (void (*probes)() : {singles, doubles, wide, test_settings}) {
    run_probes([=] {
      CHECK(cusolverDnCreate(&usual_handle) || cusolverDnCreateParams(&params));
      CHECK(cusolverDnCreateSyevjInfo(&syevj) || cusolverDnCreateGesvdjInfo(&gesvdj));
      probes();
    });
  }
}

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda -lcusolver
