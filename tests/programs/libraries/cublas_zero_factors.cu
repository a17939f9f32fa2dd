// Where one NaN in A goes when alpha is 0, at sizes that a GPU gives to different kernels. Each number counts NaNs.
// options: -lcublas
// engines: auto
// stderr: cublasStrsm: alpha is 0 and an input is not finite
// stderr: cublasSgemm: alpha is 0 and an input is not finite
#include <cublas_v2.h>

#include "managed.cuh"

constexpr auto N = CUBLAS_OP_N;
constexpr auto lower = CUBLAS_FILL_MODE_LOWER;
constexpr auto left = CUBLAS_SIDE_LEFT;
constexpr auto non_unit = CUBLAS_DIAG_NON_UNIT;

template <class Routine>
void test(const char* name, Routine routine) {
  static cublasHandle_t handle;
  if (!handle) CHECK(cublasCreate(&handle));
  printf("%s:", name);
  for (const bool on_device : {false, true})
    for (const int n : {5, 40, 200}) {
      std::vector<float> values(n * n, 1);
      float *const b = to_device(values), *const c = to_device(values);
      values[2] = NAN;
      const std::vector<float> on_host = {0, 3};
      float *const a = to_device(values), *const factors = to_device(on_host);
      CHECK(cublasSetPointerMode(handle, cublasPointerMode_t(on_device)));
      const float* const alpha = on_device ? factors : on_host.data();
      CHECK(routine(handle, n, alpha, a, b, alpha + 1, c));
      values = to_host(c, n * n);
      const int count = std::count_if(values.begin(), values.end(), [](float value) { return value != value; });
      // An H200 had NaNs at sizes 5 and 200, and none at 40. anywarp must give them, and warn.
      const bool is_undefined =
          !strcmp(name, "trsm") || (on_device && (!strcmp(name, "gemm") || strstr(name, "Strided")));
      is_undefined&& IS_REFUSED(count != 0) ? printf(" undefined") : printf(" %d", count);
    }
  printf("\n");
}

#define TEST(name, ...)                                                                                               \
  test(#name, [](cublasHandle_t handle, int n, const float* alpha, float* a, float* b, const float* beta, float* c) { \
    return cublasS##name(handle, __VA_ARGS__);                                                                        \
  })
#define LIST(matrix) to_device(std::vector<float*>{matrix})

int main() {
  TEST(gemv, N, n, n, alpha, a, n, b, 1, beta, c, 1);
  TEST(gbmv, N, n, n, 2, 1, alpha, a, n, b, 1, beta, c, 1);
  TEST(symv, lower, n, alpha, a, n, b, 1, beta, c, 1);
  TEST(sbmv, lower, n, 3, alpha, a, n, b, 1, beta, c, 1);
  TEST(spmv, lower, n, alpha, a, b, 1, beta, c, 1);
  TEST(ger, n, n, alpha, a, 1, b, 1, c, n);
  TEST(syr, lower, n, alpha, a, 1, c, n);
  TEST(syr2, lower, n, alpha, a, 1, b, 1, c, n);
  TEST(gemm, N, N, n, n, n, alpha, a, n, b, n, beta, c, n);
  TEST(gemmBatched, N, N, n, n, n, alpha, LIST(a), n, LIST(b), n, beta, LIST(c), n, 1);
  TEST(gemmStridedBatched, N, N, n, n, n, alpha, a, n, 0, b, n, 0, beta, c, n, 0, 1);
  TEST(symm, left, lower, n, n, alpha, a, n, b, n, beta, c, n);
  TEST(syrk, lower, N, n, n, alpha, a, n, beta, c, n);
  TEST(syr2k, lower, N, n, n, alpha, a, n, b, n, beta, c, n);
  TEST(syrkx, lower, N, n, n, alpha, a, n, b, n, beta, c, n);
  TEST(trmm, left, lower, N, non_unit, n, n, alpha, a, n, b, n, c, n);
  TEST(trsm, left, lower, N, non_unit, n, n, alpha, a, n, c, n);
  TEST(trsmBatched, left, lower, N, non_unit, n, n, alpha, LIST(a), n, LIST(c), n, 1);
  TEST(geam, N, N, n, n, alpha, a, n, beta, b, n, c, n);
}

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda -lcublas
