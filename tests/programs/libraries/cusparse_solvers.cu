// cuSPARSE's triangular and banded solvers, and its incomplete factorisations.
// options: -lcusparse
// engines: auto
#include "sparse.cuh"

// Both triangles are stored, so each solver must pass over the other.
template <class T>
cusparseSpMatDescr_t square(Format format, int half, int diagonal,
                            vector<float> numbers = {2, 1, 3, 4, -1, 1, 2, 8, 1, 2}) {
  int* const columns = ints({0, 2, 0, 1, 3, 0, 1, 2, 2, 3});
  T* const values = array<T>(numbers);
  cusparseSpMatDescr_t a;
  if (format == csr)
    CHECK(cusparseCreateCsr(&a, 4, 4, 10, ints({0, 2, 5, 8, 10}), columns, values, i32, i32, zero, type_of<T>));
  if (format == csc)
    CHECK(cusparseCreateCsc(&a, 4, 4, 10, ints({0, 2, 5, 8, 10}), columns, values, i32, i32, zero, type_of<T>));
  if (format == coo)
    CHECK(
        cusparseCreateCoo(&a, 4, 4, 10, ints({0, 0, 1, 1, 1, 2, 2, 2, 3, 3}), columns, values, i32, zero, type_of<T>));
  if (format == bsr)
    CHECK(cusparseCreateBsr(&a, 2, 2, 2, 2, 2, ints({0, 1, 2}), ints({0, 1}), values, i32, i32, zero, type_of<T>,
                            by_rows));
  if (format == sliced_ell) {
    CHECK(cusparseCreateSlicedEll(&a, 4, 4, 6, 8, 2, ints({0, 4, 8}), ints({0, 0, -1, 1, 2, 2, -1, 3}),
                                  array<T>({2, 3, 0, 4, 8, 1, 0, 2}), i32, i32, zero, type_of<T>));
  }
  CHECK(cusparseSpMatSetAttribute(a, CUSPARSE_SPMAT_FILL_MODE, &half, sizeof half));
  CHECK(cusparseSpMatSetAttribute(a, CUSPARSE_SPMAT_DIAG_TYPE, &diagonal, sizeof diagonal));
  return a;
}

template <class T>
struct VectorSolver {
  cusparseOperation_t op;
  cusparseSpMatDescr_t a;
  cusparseDnVecDescr_t x, y;
  cusparseSpSVDescr_t plan = nullptr;

  template <class Function, class... Last>
  int call(Function function, Last... last) {
    if (!plan) CHECK(cusparseSpSV_createDescr(&plan));
    return function(handle, op, factor<T>(2), a, x, y, type_of<T>, CUSPARSE_SPSV_ALG_DEFAULT, plan, last...);
  }
  int analyse() {
    if (const int status = call(cusparseSpSV_bufferSize, &bytes)) return 100 + status;
    const int status = call(cusparseSpSV_analysis, zeros<char>(bytes + 1));
    return cudaDeviceSynchronize(), status ? 200 + status : 0;
  }
  int solve() { return call(cusparseSpSV_solve); }
  int run() {
    const int status = analyse();
    return status ? status : solve();
  }
};

template <class T>
int spsm(cusparseOperation_t op_a, cusparseOperation_t op_b, cusparseSpMatDescr_t a, cusparseDnMatDescr_t b,
         cusparseDnMatDescr_t c, T* diagonal = nullptr) {
  cusparseSpSMDescr_t plan;
  CHECK(cusparseSpSM_createDescr(&plan));
  const auto call = [&](auto function, auto... last) {
    return function(handle, op_a, op_b, factor<T>(2), a, b, c, type_of<T>, CUSPARSE_SPSM_ALG_DEFAULT, plan, last...);
  };
  if (const int status = call(cusparseSpSM_bufferSize, &bytes)) return 100 + status;
  if (const int status = call(cusparseSpSM_analysis, zeros<char>(bytes + 1))) return 200 + status;
  if (diagonal) CHECK(cusparseSpSM_updateMatrix(handle, plan, diagonal, CUSPARSE_SPSM_UPDATE_DIAGONAL));
  const int status = call(cusparseSpSM_solve);
  CHECK(cudaDeviceSynchronize() || cusparseSpSM_destroyDescr(plan));
  return status;
}

template <class T>
void test_triangles() {
  T *const x = counting<T>(16), *y;
  for (const Format format : {csr, csc, coo, bsr, sliced_ell})
    for (const auto op : {N, T_, H}) {
      const int half = format == csr ? op == T_ : format == coo, diagonal = format == coo && op == N;
      SEE(label("SpSV", format, op),
          (VectorSolver<T>{op, square<T>(format, half, diagonal), dense(4, x), dense(4, y = counting<T>(4))}.run()), y,
          4);
      SEE(label("SpSM", format, op),
          spsm<T>(op, N, square<T>(format, !half, diagonal), dense(4, 2, x, by_rows, 1),
                  dense(4, 2, y = counting<T>(8))),
          y, 8);
    }
  for (const auto op : {T_, H})
    SEE(label("SpSM of op(B)", op), spsm<T>(N, op, square<T>(csr, 0, 0), dense(2, 4, x), dense(4, 2, y, by_rows)), y,
        8);
  SEE("SpSM with a new diagonal",
      spsm<T>(N, N, square<T>(csr, 0, 0), dense(4, 2, x), dense(4, 2, y), array<T>({1, 2, 4, 8})), y, 8);
}

void test_triangle_edges() {
  using Solver = VectorSolver<float>;
  float *const x = counting<float>(8), *const y = counting<float>(8);
  const auto in = dense(4, x), out = dense(4, y);
  SEE("in place", (Solver{N, square<float>(csr, 0, 0), out, out}.run()), y, 4);
  SEE("zero pivot", (Solver{N, square<float>(csr, 0, 0, {2, 1, 3, 0, -1, 1, 2, 8, 1, 2}), in, out}.run()), y, 4);
  SEE("missing pivot", (Solver{N, compressed(4, 4, {0, 1, 2, 3, 4}, {0, 0, 2, 3}, x), in, out}.run()), y, 4);
  SEE("unsorted",
      (Solver{N, compressed(4, 4, {0, 1, 3, 6, 7}, {0, 1, 0, 2, 0, 1, 3}, array<float>({1, 2, 3, 4, 5, 6, 8})), in, out}
           .run()),
      y, 4);
  SEE("not square", (Solver{N, sparse<float>(csr), in, out}.run()));
  SEE("short x", (Solver{N, square<float>(csr, 0, 0), dense(3, x), out}.run()));
  SEE("other type", (Solver{N, square<double>(csr, 0, 0), in, out}.run()));
  SEE("no analysis", (Solver{N, square<float>(csr, 0, 0), in, out}.solve()));
  for (const Format format : {csr, coo})
    for (const auto op : {N, T_}) {
      Solver solver{op, square<float>(format, 0, 0), in, out};
      CHECK(solver.analyse());
      float* const values = values_of<float>(solver.a);
      values[0] = 4, values[2] = 5;
      SEE(label("changed after the analysis", format, op), solver.solve(), y, 4);
      SEE("updated",
          cusparseSpSV_updateMatrix(handle, solver.plan, values, CUSPARSE_SPSV_UPDATE_GENERAL) || solver.solve(), y, 4);
      SEE("new diagonal",
          cusparseSpSV_updateMatrix(handle, solver.plan, array<float>({1, 2, 4, 8}), CUSPARSE_SPSV_UPDATE_DIAGONAL) ||
              solver.solve(),
          y, 4);
      CHECK(cusparseSpSV_destroyDescr(solver.plan));
    }
  cudaStream_t stream;
  CHECK(cudaStreamCreate(&stream) || cusparseSetStream(handle, stream));
  Solver solver{N, square<float>(csr, 0, 0), in, out};
  CHECK(solver.analyse());
  SEE("in a graph", through_graph(stream, [&] { return solver.solve(); }, [&] { x[0] = 9; }), y, 4);
  CHECK(cusparseSetStream(handle, nullptr));
}

constexpr auto policy = CUSPARSE_SOLVE_POLICY_USE_LEVEL;

// Each step's status, and after the last two the pivot's status and place.
#define INCOMPLETE(X, T, name, Name, ...)                                                                            \
  [&](const char* text, vector<int> offsets, vector<int> at, vector<float> numbers, int base, bool boosts = false) { \
    name##Info_t info;                                                                                               \
    cusparseMatDescr_t kind;                                                                                         \
    CHECK(cusparseCreate##Name##Info(&info) || cusparseCreateMatDescr(&kind));                                       \
    CHECK(cusparseSetMatIndexBase(kind, cusparseIndexBase_t(base)));                                                 \
    T* const values = array<T>(numbers, 0);                                                                          \
    if constexpr (is_complex<T>) ((Real<T>*)values)[3] = 1, ((Real<T>*)values)[7] = -1;                              \
    int *const starts = indices<int>(offsets, base), *const columns = indices<int>(at, base), steps[7] = {}, size;   \
    const auto call = [&](auto function, auto... last) {                                                             \
      return function(handle, offsets.size() - 1, at.size(), kind, values, starts, columns, info, last...);          \
    };                                                                                                               \
    const auto run = [&] {                                                                                           \
      __VA_ARGS__;                                                                                                   \
      steps[0] = call(cusparse##X##name##_bufferSize, &size);                                                        \
      steps[1] = call(cusparse##X##name##_analysis, policy, workspace());                                            \
      steps[2] = cusparseX##name##_zeroPivot(handle, info, steps + 3);                                               \
      steps[4] = call(cusparse##X##name, policy, workspace());                                                       \
      steps[5] = cusparseX##name##_zeroPivot(handle, info, steps + 6);                                               \
      return cusparseDestroy##Name##Info(info);                                                                      \
    };                                                                                                               \
    SEE(#X #name + std::string(text), run(), steps, 7, values, (int)at.size());                                      \
  }

template <class Test>
void test_incomplete(Test test, bool has_edges) {
  const vector<int> offsets = {0, 3, 6, 9, 12}, at = {0, 1, 3, 0, 1, 2, 1, 2, 3, 0, 2, 3};
  test("", offsets, at, {4, 2, 1, 2, 5, 1, 1, 6, 2, 1, 2, 7}, 0);
  test(" boosted", offsets, at, {4, 2, 1, 2, 1, 1, 1, 6, 2, 1, 2, 7}, 1, true);
  if (!has_edges) return;
  test(" with a zero pivot", offsets, at, {4, 2, 1, 2, 1, 1, 1, 6, 2, 1, 2, 7}, 1);
  test(" with a negative pivot", offsets, at, {4, 2, 1, 2, -3, 1, 1, 6, 2, 1, 2, 7}, 0);
  test(" with a missing pivot", {0, 2, 4, 6}, {0, 1, 0, 2, 1, 2}, {4, 2, 2, 1, 1, 6}, 0);
  test(" of the lower half", {0, 1, 3, 5}, {0, 0, 1, 1, 2}, {4, 2, 5, 1, 6}, 0);
  test(" of nothing", {0}, {}, {}, 0);
}

#define FACTORISATIONS(X, T)                                                                                 \
  test_incomplete(INCOMPLETE(X, T, csrilu02, Csrilu02,                                                       \
                             CHECK(cusparse##X##csrilu02_numericBoost(handle, info, boosts, new double(1.5), \
                                                                      new T(number<T>(8))))),                \
                  sizeof(T) == 4);                                                                           \
  test_incomplete(INCOMPLETE(X, T, csric02, Csric02, if (boosts) values[4] = number<T>(2)), sizeof(T) == 4);

// The corners that lie outside the matrix hold zeros, as the documentation asks.
#define BANDS(X, T)                                                                                                    \
  {                                                                                                                    \
    T *low, *middle, *high, *b;                                                                                        \
    const auto call = [&](bool interleaved, auto function, auto... arguments) {                                        \
      low = array<T>(interleaved ? vector<float>{0, 0, 1, 2, 3, 1, 2, 1} : vector<float>{0, 5, 2, 1, 0, 2, 1, 1});     \
      high = array<T>(interleaved ? vector<float>{1, 2, 3, 1, 2, 1, 0, 0} : vector<float>{1, 2, 1, 0, 3, 1, 2, 0});    \
      middle = array<T>({4, 6, 5, 8, 7, 5, 6, 4}), b = counting<T>(10);                                                \
      return function(arguments...);                                                                                   \
    };                                                                                                                 \
    const auto one_matrix = [&](auto function, int m, int n, int ldb, auto last) {                                     \
      return call(false, [&] { return function(handle, m, n, low, middle, high, b, ldb, last); });                     \
    };                                                                                                                 \
    const auto strided = [&](auto function, int m, int count, int step, auto last) {                                   \
      return call(false, [&] { return function(handle, m, low, middle, high, b, count, step, last); });                \
    };                                                                                                                 \
    const auto interleaved = [&](auto function, int algorithm, int m, int count, auto last) {                          \
      return call(true, [&] { return function(handle, algorithm, m, low, middle, high, b, count, last); });            \
    };                                                                                                                 \
    const auto five = [&](auto function, int algorithm, int m, int count, auto last) {                                 \
      return call(true, [&] {                                                                                          \
        return function(handle, algorithm, m, array<T>({0, 0, 0, 0, 1, 2, 1, 1}), low, middle, high,                   \
                        array<T>({2, 1, 1, 2}), b, count, last);                                                       \
      });                                                                                                              \
    };                                                                                                                 \
    SEE(#X " sizes", one_matrix(cusparse##X##gtsv2_bufferSizeExt, 4, 2, 5, &bytes) ||                                  \
                         one_matrix(cusparse##X##gtsv2_nopivot_bufferSizeExt, 4, 2, 5, &bytes) ||                      \
                         strided(cusparse##X##gtsv2StridedBatch_bufferSizeExt, 4, 2, 4, &bytes) ||                     \
                         interleaved(cusparse##X##gtsvInterleavedBatch_bufferSizeExt, 0, 4, 2, &bytes) ||              \
                         five(cusparse##X##gpsvInterleavedBatch_bufferSizeExt, 0, 4, 2, &bytes));                      \
    SEE("gtsv2", one_matrix(cusparse##X##gtsv2, 4, 2, 5, workspace()), b, 10, middle, 4);                              \
    SEE("gtsv2_nopivot", one_matrix(cusparse##X##gtsv2_nopivot, 4, 2, 5, workspace()), b, 10, middle, 4);              \
    SEE("gtsv2StridedBatch", strided(cusparse##X##gtsv2StridedBatch, 4, 2, 4, workspace()), b, 8, middle, 4);          \
    for (const int algorithm : {0, 1, 2})                                                                              \
      SEE("gtsvInterleavedBatch", interleaved(cusparse##X##gtsvInterleavedBatch, algorithm, 4, 2, workspace()), b, 8); \
    SEE("gpsvInterleavedBatch", five(cusparse##X##gpsvInterleavedBatch, 0, 4, 2, workspace()), b, 8);                  \
    for (const int m : {-1, 0, 1, 2, 3}) {                                                                             \
      if (sizeof(T) != 4) break;                                                                                       \
      SEE(label("gtsv2, m", m), one_matrix(cusparse##X##gtsv2, m, 1, 5, workspace()));                                 \
      SEE(label("gtsv2_nopivot, m", m), one_matrix(cusparse##X##gtsv2_nopivot, m, 1, 5, workspace()));                 \
      SEE(label("gtsv2, n", m), one_matrix(cusparse##X##gtsv2, 4, m, 4, workspace()));                                 \
      SEE(label("gtsv2, ldb", m), one_matrix(cusparse##X##gtsv2, 3, 1, m, workspace()));                               \
      SEE(label("strided, m", m), strided(cusparse##X##gtsv2StridedBatch, m, 2, 4, workspace()));                      \
      SEE(label("strided, count", m), strided(cusparse##X##gtsv2StridedBatch, 4, m, 4, workspace()));                  \
      SEE(label("strided, step", m), strided(cusparse##X##gtsv2StridedBatch, 3, 2, m, workspace()));                   \
      SEE(label("interleaved, m", m), interleaved(cusparse##X##gtsvInterleavedBatch, 0, m, 2, workspace()));           \
      SEE(label("interleaved, count", m), interleaved(cusparse##X##gtsvInterleavedBatch, 0, 4, m, workspace()));       \
      SEE(label("interleaved, algorithm", m), interleaved(cusparse##X##gtsvInterleavedBatch, m, 4, 2, workspace()));   \
      SEE(label("five, m", m), five(cusparse##X##gpsvInterleavedBatch, 0, m, 2, workspace()));                         \
      SEE(label("five, algorithm", m), five(cusparse##X##gpsvInterleavedBatch, m, 4, 2, workspace()));                 \
    }                                                                                                                  \
  }

void test_singular_bands() {
  float *const low = array<float>({0, 1, 1}), *const high = array<float>({1, 1, 0}), *b = counting<float>(3);
  float* const middle = array<float>({0, 2, 3});
  SEE("gtsv2 pivots", cusparseSgtsv2(handle, 3, 1, low, middle, high, b, 3, workspace()), b, 3);
  int is_finite;
  const auto solve = [&](auto function, float* diagonal) {
    const int status = function(handle, 3, 1, low, diagonal, high, b = counting<float>(3), 3, workspace());
    return cudaDeviceSynchronize(), is_finite = std::isfinite(b[0] + b[1] + b[2]), status;
  };
  SEE("gtsv2_nopivot needs a pivot", solve(cusparseSgtsv2_nopivot, middle), &is_finite, 1);
  SEE("gtsv2 of a singular matrix", solve(cusparseSgtsv2, array<float>({1, 2, 1})), &is_finite, 1);
}

int main() {
  run_probes([] {
    CHECK(cusparseCreate(&handle));
    test_triangles<float>(), test_triangles<cuDoubleComplex>();
    test_triangle_edges();
    EACH_TYPE(FACTORISATIONS)
    EACH_TYPE(BANDS)
    test_singular_bands();
  });
}

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda -lcusparse
