// A NaN times a zero in an operand is a NaN, though BLAS may skip the zero. Each number counts the NaNs in a result.
// options: -lcublas
// engines: auto
// stderr: cublasStrmv: an input is not finite
// stderr: cublasCtpmv: an input is not finite
// stderr: cublasCtpsv: an input is not finite
// stderr: cublasZtrsm: an input is not finite
// stderr: cublasZtrmm: an input is not finite
#include <cublas_v2.h>

#include "managed.cuh"

constexpr auto left = CUBLAS_SIDE_LEFT, right = CUBLAS_SIDE_RIGHT;
constexpr auto non_unit = CUBLAS_DIAG_NON_UNIT;
constexpr int sizes[] = {5, 70}, most = 70 * 70;
static cublasHandle_t handle;

// One of `a` and `b` is all zeros. The other is all ones, but for its third element.
template <class T, class Routine>
void test(const char* name, Routine routine) {
  static T *const a = managed<T>({}, most), *const b = managed<T>({}, most), *const c = managed<T>({}, most);
  const T one = number<T>(1, 0);
  printf("%s:", name);
  for (const int n : sizes)
    for (const float odd : {NAN, INFINITY})
      for (const bool is_in_a : {true, false})
        for (const bool is_flipped : {false, true}) {
          for (int i = 0; i < n * n; ++i) {
            c[i] = one;
            (is_in_a ? a : b)[i] = i == 2 ? number<T>(odd, 0) : one;
            (is_in_a ? b : a)[i] = T{};
          }
          const T* result = c;
          CHECK(routine(n, is_flipped ? CUBLAS_OP_T : CUBLAS_OP_N,
                        is_flipped ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER, &one, a, b, c, result));
          finish();
          int count = 0;
          for (int i = 0; i < n * n; ++i) {
            if constexpr (is_complex<T>) {
              count += std::isnan(result[i].x) || std::isnan(result[i].y);
            } else {
              count += std::isnan(result[i]);
            }
          }
          // An H100 had more NaNs, by the size: in trmm, to the end of a tile of 32 or 64 rows. anywarp must warn.
          const bool is_product = strstr(name, "trm") || strstr(name, "tpmv");
          const bool is_system = strstr(name, "trs") || strstr(name, "tpsv");
          const bool is_undefined = !is_in_a && (is_product || (is_system && is_complex<T> && odd == INFINITY));
          is_undefined&& count != 0 ? printf(" undefined") : printf(" %d", count);
        }
  printf("\n");
}

#define TEST_WITH(before, T, name, ...)                                                                 \
  test<T>(#name, [](int n, cublasOperation_t op, cublasFillMode_t half, const T* one, T* a, T* b, T* c, \
                    const T*& result) { return before, cublas##name(handle, __VA_ARGS__); });
#define TEST(...) TEST_WITH((void)0, __VA_ARGS__)
#define IN_PLACE(...) TEST_WITH(result = b, __VA_ARGS__)
#define LOWER CUBLAS_FILL_MODE_LOWER
#define UNIT CUBLAS_DIAG_UNIT

#define ROUTINES(X, T, ger, symv, sbmv, spmv, spr2)                        \
  TEST(T, X##ger, n, n, one, a, 1, b, 1, c, n)                             \
  TEST(T, X##ger, n - 1, 2, one, a, 2, b, -2, c, n)                        \
  TEST(T, X##syr2, half, n, one, a, 1, b, 1, c, n)                         \
  TEST(T, X##spr2, half, n, one, a, 1, b, 1, c)                            \
  TEST(T, X##gemv, op, n, n, one, a, n, b, 1, one, c, 1)                   \
  TEST(T, X##gbmv, op, n, n, 2, 1, one, a, n, b, 1, one, c, 1)             \
  TEST(T, X##symv, half, n, one, a, n, b, 1, one, c, 1)                    \
  TEST(T, X##sbmv, half, n, 3, one, a, n, b, 1, one, c, 1)                 \
  TEST(T, X##spmv, LOWER, n, one, a, b, 1, one, c, 1)                      \
  IN_PLACE(T, X##trmv, LOWER, op, non_unit, n, a, n, b, 1)                 \
  IN_PLACE(T, X##tbmv, LOWER, op, non_unit, n, 3, a, n, b, 1)              \
  IN_PLACE(T, X##tpmv, LOWER, op, non_unit, n, a, b, 1)                    \
  IN_PLACE(T, X##trsv, LOWER, op, UNIT, n, a, n, b, 1)                     \
  IN_PLACE(T, X##tbsv, LOWER, op, UNIT, n, 3, a, n, b, 1)                  \
  IN_PLACE(T, X##tpsv, LOWER, op, UNIT, n, a, b, 1)                        \
  TEST(T, X##gemm, op, op, n, n, n, one, a, n, b, n, one, c, n)            \
  TEST(T, X##gemm, op, op, n, n, 1, one, a, n, b, n, one, c, n)            \
  TEST(T, X##symm, left, half, n, n, one, a, n, b, n, one, c, n)           \
  TEST(T, X##syr2k, LOWER, op, n, n, one, a, n, b, n, one, c, n)           \
  TEST(T, X##trmm, left, LOWER, op, non_unit, n, n, one, a, n, b, n, c, n) \
  IN_PLACE(T, X##trsm, left, LOWER, op, UNIT, n, n, one, a, n, b, n)       \
  IN_PLACE(T, X##trsm, right, LOWER, op, UNIT, n, n, one, a, n, b, n)      \
  TEST(T, X##dgmm, left, n, n, a, n, b, 1, c, n)

int main() {
  CHECK(cublasCreate(&handle));
  ROUTINES(S, float, ger, symv, sbmv, spmv, spr2)
  ROUTINES(D, double, ger, symv, sbmv, spmv, spr2)
  ROUTINES(C, cuComplex, geru, hemv, hbmv, hpmv, hpr2)
  ROUTINES(Z, cuDoubleComplex, gerc, hemv, hbmv, hpmv, hpr2)
}

// recorded: NVIDIA H100 80GB HBM3, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda -lcublas
