// cuBLAS's settings, transfers, combinations of types, integers, special numbers and groups.
// options: -lcublas
// engines: auto
#include <cublasXt.h>
#include <cuda_bf16.h>

#include <climits>

#include "managed.cuh"

constexpr auto N = CUBLAS_OP_N, T = CUBLAS_OP_T;
constexpr auto r8i = CUDA_R_8I, r32i = CUDA_R_32I, r16 = CUDA_R_16F, b16 = CUDA_R_16BF, r32 = CUDA_R_32F,
               r64 = CUDA_R_64F, c32 = CUDA_C_32F, c64 = CUDA_C_64F;
const cudaDataType all_types[] = {r8i, r32i, r16, b16, r32, r64, c32, c64};
const float one = 1, zero = 0;
cublasHandle_t handle;
float* device;

void test_settings() {
  int value = 0;
  cublasMath_t math;
  cublasAtomicsMode_t atomics;
  cublasPointerMode_t mode;
  cudaStream_t stream, got;
  if (is_due()) {
    printf("math modes:");
    for (int i = -1; i < 70; ++i) {
      if (cublasSetMathMode(handle, static_cast<cublasMath_t>(i)) != 0) continue;
      CHECK(cublasGetMathMode(handle, &math));
      math == i ? printf(" %d", i) : printf(" %d->%d", i, math);
    }
    printf("\n");
  }
  CHECK(cublasSetMathMode(handle, CUBLAS_DEFAULT_MATH));
  CHECK(cudaStreamCreate(&stream));
  TRY_AND_WAIT(cublasSetStream_v2(handle, stream) || cublasGetStream(handle, &got) || got != stream);
  TRY_AND_WAIT(cublasSetStream(handle, nullptr) || cublasGetStream_v2(handle, &got) || got != nullptr);
  TRY_AND_WAIT(cublasSetPointerMode_v2(handle, CUBLAS_POINTER_MODE_DEVICE) || cublasGetPointerMode(handle, &mode) ||
               !mode);
  TRY_AND_WAIT(cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST) || cublasGetPointerMode_v2(handle, &mode) ||
               mode);
  TRY_AND_WAIT(cublasGetAtomicsMode(handle, &atomics) || atomics);
  TRY_AND_WAIT(cublasGetSmCountTarget(handle, &value) || value);
  TRY_AND_WAIT(cublasSetSmCountTarget(handle, 4) || cublasGetSmCountTarget(handle, &value) || value != 4);
  TRY_AND_WAIT(cublasSetSmCountTarget(handle, -1));
  TRY_AND_WAIT(cublasSetSmCountTarget(handle, 100000));
  TRY_AND_WAIT(cublasSetSmCountTarget(handle, 0));
  TRY_AND_WAIT(cublasGetSmCountTarget(handle, nullptr));
  TRY_AND_WAIT(cublasGetMathMode(handle, nullptr));
  TRY_AND_WAIT(cublasGetAtomicsMode(handle, nullptr));
  TRY_AND_WAIT(cublasGetPointerMode(handle, nullptr));
  TRY_AND_WAIT(cublasGetStream(handle, nullptr));
  TRY_AND_WAIT(cublasSetStream(nullptr, nullptr));
  TRY_AND_WAIT(cublasSetWorkspace(nullptr, device, 4096));
  TRY_AND_WAIT(cublasSetWorkspace_v2(handle, (char*)device + 1, 4096));
  TRY_AND_WAIT(cublasSetWorkspace(handle, nullptr, 4096));
  TRY_AND_WAIT(cublasSetWorkspace(handle, nullptr, 0));
  TRY_AND_WAIT(cublasSetStream(handle, nullptr));
  TRY_AND_WAIT(cublasGetVersion(nullptr, &value) || value / 10000 != 13);
  TRY_AND_WAIT(cublasGetVersion_v2(handle, nullptr));
  TRY_AND_WAIT(cublasGetProperty(static_cast<libraryPropertyType>(3), &value));
  TRY_AND_WAIT(cublasGetProperty(MAJOR_VERSION, nullptr));
  TRY_AND_WAIT(cublasGetCudartVersion() / 1000);
  TRY_AND_WAIT(cublasDestroy(nullptr));
  if (is_due())
    for (const int status : {0, 1, 2, 3, 7, 8, 11, 13, 14, 15, 16})
      printf("%s: %s\n", cublasGetStatusName(cublasStatus_t(status)), cublasGetStatusString(cublasStatus_t(status)));
}

void test_xt_settings() {
  cublasXtHandle_t xt;
  cublasXtPinnedMemMode_t pinning;
  int devices[] = {0, 0, 99}, size;
  float a = 2, c = 1;
  CHECK(cublasXtCreate(&xt));
  TRY_AND_WAIT(cublasXtSgemm(xt, N, N, 1, 1, 1, &one, &a, 1, &a, 1, &one, &c, 1));
  TRY_AND_WAIT(cublasXtDeviceSelect(xt, 0, devices));
  TRY_AND_WAIT(cublasXtDeviceSelect(xt, 1, devices));
  TRY_AND_WAIT(cublasXtDeviceSelect(xt, 1, devices));
  TRY_AND_WAIT(cublasXtSetBlockDim(xt, 0));
  TRY_AND_WAIT(cublasXtSetBlockDim(xt, -1));
  TRY_AND_WAIT(cublasXtSetBlockDim(xt, 32) || cublasXtGetBlockDim(xt, &size) || size != 32);
  TRY_AND_WAIT(cublasXtGetPinningMemMode(xt, &pinning) || pinning);
  TRY_AND_WAIT(cublasXtSetPinningMemMode(xt, CUBLASXT_PINNING_ENABLED) || cublasXtGetPinningMemMode(xt, &pinning) ||
               !pinning);
  TRY_AND_WAIT(cublasXtSetPinningMemMode(xt, static_cast<cublasXtPinnedMemMode_t>(5)));
  TRY_AND_WAIT(cublasXtDestroy(xt));
  TRY_AND_WAIT(cublasXtCreate(&xt) ? -1 : cublasXtDeviceSelect(xt, 1, devices + 2));
  TRY_AND_WAIT(cublasXtDestroy(nullptr));
  TRY_AND_WAIT(cublasXtSetBlockDim(nullptr, 32));
  TRY_AND_WAIT(cudaGetLastError());
}

void test_transfers() {
  float host[16] = {1, 2, 3, 4, 5, 6, 7, 8}, *const shared = managed<float>({}), *pinned;
  CHECK(cudaMallocHost(&pinned, 64));
#define ROUND_TRIP(suffix, ...)                                                                 \
  if (is_due()) {                                                                               \
    float back[8] = {};                                                                         \
    const int status = cublasSetVector##suffix(3, 4, host, 2, device, 3, ##__VA_ARGS__) |       \
                       cublasGetVector##suffix(3, 4, device, 3, back, 1, ##__VA_ARGS__) |       \
                       cublasSetMatrix##suffix(2, 2, 4, host, 3, device, 5, ##__VA_ARGS__) |    \
                       cublasGetMatrix##suffix(2, 2, 4, device, 5, back + 3, 3, ##__VA_ARGS__); \
    show("transfers" #suffix, status, back, 8);                                                 \
  }
  ROUND_TRIP();
  ROUND_TRIP(_64);
  ROUND_TRIP(Async, nullptr);
  ROUND_TRIP(Async_64, nullptr);
  // NVIDIA's library keeps the error of a failed copy for its next asynchronous one.
  const auto alone = [&](int status) { return cublasSetMatrixAsync(1, 1, 4, pinned, 1, device, 1, nullptr), status; };
  float* const places[] = {host, pinned, device, shared, nullptr};
  const char* const names[] = {"host", "pinned", "device", "managed", "null"};
  for (int from = 0; from < 5; ++from) {
    for (int to = 0; to < 5; ++to) {
      if (!is_due()) continue;
      float *const source = places[from], *const target = places[to] ? places[to] + 8 : nullptr;
      printf("%s to %s:", names[from], names[to]);
      for (const int step : {1, 2}) {
        printf(" %d", alone(cublasSetVector(2, 4, source, step, target, 1)));
        printf(" %d", alone(cublasGetVector(2, 4, source, step, target, 1)));
        printf(" %d", alone(cublasSetMatrixAsync(1, 2, 4, source, step, target, 1, nullptr)));
        printf(" %d", alone(cublasGetMatrixAsync(1, 2, 4, source, step, target, 1, nullptr)));
      }
      printf(", then %d\n", cudaGetLastError());
      CHECK(cudaDeviceSynchronize());
    }
  }
  TRY_AND_WAIT(alone(cublasSetVector(-1, 4, host, 1, device, 1)));
  TRY_AND_WAIT(alone(cublasSetVector(0, 4, nullptr, 1, nullptr, 1)));
  TRY_AND_WAIT(alone(cublasSetVector(0, 4, host, 0, device, 0)));
  TRY_AND_WAIT(alone(cublasSetVector(0, 0, host, 1, device, 1)));
  TRY_AND_WAIT(alone(cublasSetVector(2, 0, host, 1, device, 1)));
  TRY_AND_WAIT(alone(cublasGetVector(2, 4, device, 1, host, -1)));
  TRY_AND_WAIT(alone(cublasSetMatrix(0, 2, 4, host, 0, device, 0)));
  TRY_AND_WAIT(alone(cublasSetMatrix(0, -1, 4, host, 1, device, 1)));
  TRY_AND_WAIT(alone(cublasSetMatrix(-1, 2, 4, host, 1, device, 1)));
  TRY_AND_WAIT(alone(cublasSetMatrix(4, 1, 4, host, 2, device, 4)));
  TRY_AND_WAIT(alone(cublasGetMatrix(4, 2, 4, device, 2, host, 4)));
  TRY_AND_WAIT(alone(cublasGetMatrix(4, 2, 4, device, 2, host, 2)));
  TRY_AND_WAIT(alone(cublasSetVector(4, 4, host, 1, device + (1 << 18) - 2, 1)));
  TRY_AND_WAIT(cudaGetLastError());
}

// Prints the combinations that are not CUBLAS_STATUS_NOT_SUPPORTED.
template <class Call>
void test_types(const char* name, const std::vector<int>& last_choices, Call call) {
  if (!is_due()) return;
  printf("%s:", name);
  for (const cudaDataType first : all_types) {
    for (const cudaDataType second : all_types) {
      for (const int last : last_choices) {
        const int status = call(first, second, last);
        if (status != CUBLAS_STATUS_NOT_SUPPORTED)
          printf(status ? " %d/%d/%d=%d" : " %d/%d/%d", first, second, last, status);
      }
    }
  }
  printf("\n");
  CHECK(cudaDeviceSynchronize());
}

void test_type_combinations() {
  const std::vector<int> types(std::begin(all_types), std::end(all_types)),
      computes{0, 64, 65, 68, 69, 70, 71, 72, 73, 74, 75, 77};
  double factor[2] = {1.0009765625, 0}, result[2];
  float *const a = device, *const b = device + 4096, *const c = device + 8192;
  using Type = cudaDataType;
  CHECK(cudaMemset(device, 0, 1 << 20));
  test_types("AxpyEx", types,
             [&](Type x, Type f, int e) { return cublasAxpyEx(handle, 4, factor, f, a, x, 1, c, x, 1, Type(e)); });
  test_types("AxpyEx x y", {r32},
             [&](Type x, Type y, int) { return cublasAxpyEx(handle, 4, factor, r32, a, x, 1, c, y, 1, r32); });
  test_types("ScalEx", types,
             [&](Type x, Type f, int e) { return cublasScalEx(handle, 4, factor, f, c, x, 1, Type(e)); });
  test_types("DotEx", types,
             [&](Type x, Type r, int e) { return cublasDotEx(handle, 4, a, x, 1, b, x, 1, result, r, Type(e)); });
  test_types("DotcEx", types,
             [&](Type x, Type r, int e) { return cublasDotcEx(handle, 4, a, x, 1, b, x, 1, result, r, Type(e)); });
  test_types("Nrm2Ex", types,
             [&](Type x, Type r, int e) { return cublasNrm2Ex(handle, 4, a, x, 1, result, r, Type(e)); });
  test_types("RotEx", types, [&](Type x, Type f, int e) {
    return cublasRotEx(handle, 4, b, x, 1, c, x, 1, factor, factor, f, Type(e));
  });
  test_types("GemmEx", computes, [&](Type in, Type out, int compute) {
    return cublasGemmEx(handle, T, N, 16, 16, 16, factor, a, in, 16, b, in, 16, factor, c, out, 16,
                        cublasComputeType_t(compute), CUBLAS_GEMM_DEFAULT);
  });
  test_types("GemmEx a b", {r32}, [&](Type left, Type right, int) {
    return cublasGemmEx(handle, T, N, 16, 16, 16, factor, a, left, 16, b, right, 16, factor, c, r32, 16,
                        CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
  });
  test_types("SgemmEx", {0}, [&](Type in, Type out, int) {
    return cublasSgemmEx(handle, T, N, 16, 16, 16, &one, a, in, 16, b, in, 16, &one, c, out, 16);
  });
  if (is_due()) {
    printf("algorithms:");
    for (const int algorithm : {-2, -1, 0, 23, 24, 98, 99, 115, 116, 1000})
      printf(" %d=%d", algorithm,
             cublasGemmEx(handle, T, N, 16, 16, 16, &one, a, r32, 16, b, r32, 16, &one, c, r32, 16, CUBLAS_COMPUTE_32F,
                          cublasGemmAlgo_t(algorithm)));
    printf("\n");
  }
}

void test_integers() {
  int8_t* const a = managed(std::vector<int8_t>(1 << 20, 127), 1 << 20);
  int* const c = managed<int>({}, 4096);
  for (const cudaDataType out : {r32i, r32}) {
    for (const int form : {0, 1, 2, 3}) {
      if (!is_due()) continue;
      printf("8 bits to type %d, %c%c:", out, "NT"[form / 2], "NT"[form % 2]);
      const char* const names[] = {"m", "n", "k", "lda", "ldb", "ldc", "a", "b", "c", "step"};
      for (int changed = 0; changed < 10; ++changed) {
        for (const int by : {1, 2, 4}) {
          int v[] = {16, 16, 16, 32, 32, 32, 0, 0, 0, 1024};
          v[changed] += by;
          const void* const factor = out == r32 ? (void*)&one : &v[0];
          const int status = cublasGemmStridedBatchedEx(
              handle, form / 2 ? T : N, form % 2 ? T : N, v[0], v[1], v[2], factor, a + v[6], r8i, v[3], v[9], a + v[7],
              r8i, v[4], v[9], factor, c + v[8], out, v[5], 1024, changed == 9 ? 2 : 1,
              out == r32 ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_32I, CUBLAS_GEMM_DEFAULT);
          if (status) printf(" %s+%d=%d", names[changed], by, status);
          CHECK(cudaDeviceSynchronize());
        }
      }
      printf("\n");
    }
  }
  const auto multiply = [&](const char* label, int k, int alpha, int beta, int start) {
    if (is_due()) {
      c[0] = start;
      show(label,
           cublasGemmEx(handle, T, N, 4, 4, k, &alpha, a, r8i, k, a, r8i, k, &beta, c, r32i, 4, CUBLAS_COMPUTE_32I,
                        CUBLAS_GEMM_DEFAULT),
           c, 1);
    }
  };
  multiply("a sum past 31 bits", 200000, 1, 0, 0);
  multiply("a product past 53 bits", 65536, INT_MAX, 0, 0);
  multiply("beta wraps", 4, 1, INT_MAX, INT_MAX - 2);
  multiply("beta wraps without alpha", 4, 0, 5, INT_MIN + 3);
}

void test_special_numbers() {
  const float inf = INFINITY;
  for (const std::vector<float>& values : std::vector<std::vector<float>>{{NAN, NAN, NAN, NAN},
                                                                          {0, 0, 0, 0},
                                                                          {NAN, 0, 0, NAN},
                                                                          {1, -inf, inf, NAN},
                                                                          {inf, inf, inf, inf},
                                                                          {NAN, inf, NAN, inf},
                                                                          {3e38f, 3e38f, 3.2e38f, 3.2e38f},
                                                                          {1, 1e-9f, 1, 2e-9f},
                                                                          {3e30f, 1, -3e30f, NAN},
                                                                          {2e19f, 2e19f, 1e-30f, -2e19f}}) {
    if (!is_due()) continue;
    float *const x = managed(values), sums[6];
    auto* const pairs = reinterpret_cast<cuComplex*>(x);
    int at[4];
    CHECK(cublasIsamax(handle, 4, x, 1, at) | cublasIsamin(handle, 4, x, 1, at + 1) |
          cublasIcamax(handle, 2, pairs, 1, at + 2) | cublasIcamin(handle, 2, pairs, 1, at + 3));
    CHECK(cublasSasum(handle, 4, x, 1, sums) | cublasSnrm2(handle, 4, x, 1, sums + 1) |
          cublasScnrm2(handle, 2, pairs, 1, sums + 2) | cublasSdot(handle, 4, x, 1, x, 1, sums + 3));
    show("numbers", 0, x, 4);
    show("  positions", 0, at, 4);
    show("  sums", 0, sums, 4);
  }
  for (const double size : {1e200, 1e-200, 1e-310, 2e-308, 3e-308, 1.5e308}) {
    if (!is_due()) continue;
    double length;
    show("Dnrm2", cublasDnrm2(handle, 2, managed<double>({size, size}), 1, &length), &length, 1);
  }
  for (std::vector<float> v :
       std::vector<std::vector<float>>{{3e30f, 4e30f}, {3e-30f, -4e-30f}, {inf, 1}, {NAN, 1}, {0, -2}}) {
    if (!is_due()) continue;
    v.resize(4);
    show("Srotg", cublasSrotg(handle, &v[0], &v[1], &v[2], &v[3]), v.data(), 4);
  }
  for (const float flag : {-2.f, -1.f, 0.f, 1.f, 2.f, -3.f, 0.5f}) {
    if (!is_due()) continue;
    float *const x = managed<float>({1, 2}), rotation[] = {flag, 3, 5, 7, 11};
    show("Srotm with flag " + std::to_string(flag), cublasSrotm(handle, 1, x, 1, x + 1, 1, rotation), x, 2);
  }
  if (is_due()) {
    float* const y = managed<float>({inf, 1, 0, 0, 0, 0});
    show("Csscal of infinity", cublasCsscal(handle, 1, &one, (cuComplex*)y, 1), y, 2);
    const cuComplex two{2, 0};
    show("Cscal of infinity", cublasCscal(handle, 1, &two, (cuComplex*)y, 1), y, 2);
    float* const z = managed<float>({NAN, 1, 0, 1, 0, 0, 0, 0});
    show("Sger with a zero in y", cublasSger(handle, 2, 2, &one, z, 1, z + 2, 1, z + 4, 2), z + 4, 4);
    float* const t = managed<float>({0, 1, 0, 2, 0, 4});
    show("Strsv with a zero pivot",
         cublasStrsv(handle, CUBLAS_FILL_MODE_LOWER, N, CUBLAS_DIAG_NON_UNIT, 2, t, 2, t + 4, 1), t + 4, 2);
  }
}

void test_aliases_and_singular_matrices() {
  float* const a = managed<float>({1, 2, 3, 4, 5, 6, 7, 8});
  TRY_AND_WAIT(cublasSgeam(handle, T, N, 2, 2, &one, a, 2, &one, a + 4, 2, a, 2));
  TRY_AND_WAIT(cublasSgeam(handle, T, N, 2, 2, &zero, a, 2, &one, a + 4, 2, a, 2));
  TRY_AND_WAIT(cublasSgeam(handle, N, N, 2, 2, &one, a + 4, 2, &zero, a, 3, a, 2));
  TRY_AND_WAIT(cublasSgeam(handle, N, N, 2, 2, &one, a + 4, 2, &zero, nullptr, 2, a, 2));
  TRY_AND_WAIT(cublasSgeam(handle, T, N, 0, 2, &one, nullptr, 2, &one, nullptr, 2, nullptr, 2));
  for (const std::vector<float>& values :
       std::vector<std::vector<float>>{{0, 0, 0, 0}, {1, 2, 2, 4}, {0, 0, 1, 2}, {0, 1, 1, 0}}) {
    if (!is_due()) continue;
    float *const matrix = managed(values), **const list = managed<float*>({matrix, matrix + 4, matrix + 8});
    int *const info = managed(std::vector<int>(8, -9)), host_info = -9;
    CHECK(cublasSmatinvBatched(handle, 2, list, 2, list + 1, 2, info, 1));
    CHECK(cublasSgetrfBatched(handle, 2, list, 2, info + 4, info + 1, 1));
    show("LU", 0, matrix, 4);
    CHECK(cublasSgetriBatched(handle, 2, list, 2, info + 4, list + 1, 2, info + 2, 1));
    CHECK(cublasSgelsBatched(handle, N, 2, 2, 1, list, 2, list + 2, 2, &host_info, info + 3, 1));
    show("  info and pivots", host_info, info, 6);
  }
}

void test_groups() {
  const auto run = [](const char* label, auto routine, auto size, auto element, int m, int count, int groups) {
    if (is_due()) {
      using Real = decltype(element);
      Real *const a = managed<Real>({1, 2, 3, 4, 5, 6, 7, 8}), *const c = managed<Real>({1, 1, 1, 1, 1, 1});
      Real **const inputs = managed<Real*>({a, a + 1, a + 2}), **const outputs = managed<Real*>({c, c + 2, c + 4});
      const decltype(size) rows[] = {m, 1}, ones[] = {1, 1}, twos[] = {2, 2}, counts[] = {count, 1};
      const cublasOperation_t forms[] = {N, T};
      const Real factors[] = {2, 3};
      show(label,
           routine(handle, forms, forms, rows, ones, twos, factors, inputs, twos, inputs, twos, factors, outputs, twos,
                   groups, counts),
           c, 6);
    }
  };
  run("Sgemm groups", cublasSgemmGroupedBatched, 0, 0.f, 2, 2, 2);
  run("Sgemm groups_64", cublasSgemmGroupedBatched_64, 0L, 0.f, 2, 2, 2);
  run("Dgemm groups_64", cublasDgemmGroupedBatched_64, 0L, 0.0, 2, 2, 2);
  run(
      "Gemm groups",
      [](auto h, auto ta, auto tb, auto m, auto n, auto k, auto alpha, auto a, auto lda, auto b, auto ldb, auto beta,
         auto c, auto ldc, int groups, auto counts) {
        return cublasGemmGroupedBatchedEx(h, ta, tb, m, n, k, alpha, (void**)a, r32, lda, (void**)b, r32, ldb, beta,
                                          (void**)c, r32, ldc, groups, counts, CUBLAS_COMPUTE_32F);
      },
      0, 0.f, 2, 2, 2);
  run("an empty product", cublasSgemmGroupedBatched, 0, 0.f, 0, 2, 2);
  run("an empty group", cublasSgemmGroupedBatched, 0, 0.f, 2, 0, 2);
  run("a negative size", cublasSgemmGroupedBatched, 0, 0.f, -1, 2, 2);
  run("a negative group", cublasSgemmGroupedBatched, 0, 0.f, 2, -1, 2);
  run("no groups", cublasSgemmGroupedBatched, 0, 0.f, 2, 2, 0);
  run("fewer than no groups", cublasSgemmGroupedBatched, 0, 0.f, 2, 2, -1);
}

void probe_all() {
  CHECK(cublasCreate(&handle));
  CHECK(cudaMalloc(&device, 1 << 20));
  test_settings();
  test_xt_settings();
  test_transfers();
  test_type_combinations();
  test_integers();
  test_special_numbers();
  test_aliases_and_singular_matrices();
  test_groups();
}

int main() { run_probes(probe_all); }

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda -lcublas
