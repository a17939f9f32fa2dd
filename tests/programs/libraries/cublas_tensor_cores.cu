// Products that a GPU gives to its tensor cores have their bits: rounded inputs, and sums that are cut off.
// For these shapes, cuBLAS takes k in one pass.
// options: -lcublas -lcublasLt
// engines: auto
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "../support.cuh"

struct Shape {
  int m, n, k;
  cublasOperation_t transa, transb;
};

enum class Route { gemm_ex, sgemm_in_tf32_mode, lt };

template <class T>
constexpr cudaDataType type_of = sizeof(T) == 4                   ? CUDA_R_32F
                                 : std::is_same<T, __half>::value ? CUDA_R_16F
                                                                  : CUDA_R_16BF;

template <class T>
T* random_matrix(size_t count, uint32_t state) {
  std::vector<T> values(count);
  for (T& value : values) {
    state = state * 1664525 + 1013904223;
    value = T(float(int32_t(state) >> 8) / (1 << 22));
  }
  return to_device(values);
}

template <class In, class Out, class Factor>
void multiply(Route route, cublasComputeType_t compute, Shape s, Factor alpha, In* a, In* b, Factor beta, Out* c) {
  static cublasHandle_t handle;
  if (!handle) CHECK(cublasCreate(&handle));
  const int lda = s.transa ? s.k : s.m, ldb = s.transb ? s.n : s.k;
  CHECK(
      cublasSetMathMode(handle, route == Route::sgemm_in_tf32_mode ? CUBLAS_TF32_TENSOR_OP_MATH : CUBLAS_DEFAULT_MATH));
  if (route == Route::gemm_ex) {
    CHECK(cublasGemmEx(handle, s.transa, s.transb, s.m, s.n, s.k, &alpha, a, type_of<In>, lda, b, type_of<In>, ldb,
                       &beta, c, type_of<Out>, s.m, compute, CUBLAS_GEMM_DEFAULT));
  } else if (route == Route::sgemm_in_tf32_mode) {
    CHECK(cublasSgemm(handle, s.transa, s.transb, s.m, s.n, s.k, (float*)&alpha, (float*)a, lda, (float*)b, ldb,
                      (float*)&beta, (float*)c, s.m));
  } else {
    cublasLtMatmulDesc_t product;
    cublasLtMatrixLayout_t of_a, of_b, of_c;
    CHECK(cublasLtMatmulDescCreate(&product, compute, type_of<Factor>));
    CHECK(cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_TRANSA, &s.transa, sizeof s.transa));
    CHECK(cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_TRANSB, &s.transb, sizeof s.transb));
    CHECK(cublasLtMatrixLayoutCreate(&of_a, type_of<In>, lda, s.transa ? s.m : s.k, lda));
    CHECK(cublasLtMatrixLayoutCreate(&of_b, type_of<In>, ldb, s.transb ? s.k : s.n, ldb));
    CHECK(cublasLtMatrixLayoutCreate(&of_c, type_of<Out>, s.m, s.n, s.m));
    CHECK(cublasLtMatmul((cublasLtHandle_t)handle, product, &alpha, a, of_a, b, of_b, &beta, c, of_c, c, of_c, nullptr,
                         nullptr, 0, 0));
  }
}

template <class In, class Out, class Factor = float>
void show(const char* name, cublasComputeType_t compute, Route route = Route::gemm_ex) {
  constexpr cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T;
  for (const Shape s : {Shape{256, 128, 128, N, T}, {512, 512, 256, N, N}}) {
    printf("%s %dx%dx%d %c%c:", name, s.m, s.n, s.k, "NT"[s.transa], "NT"[s.transb]);
    In *a = random_matrix<In>(s.m * s.k, 1), *b = random_matrix<In>(s.k * s.n, 2);
    for (const bool scales : {false, true}) {
      Out* c = random_matrix<Out>(s.m * s.n, 3);
      multiply(route, compute, s, Factor(scales ? 0.3F : 1.F), a, b, Factor(scales ? 1.7F : 0.F), c);
      const std::vector<Out> result = to_host(c, s.m * s.n);
      printf(" %08x %a", digest(result), float(result[0]));
      CHECK(cudaFree(c));
    }
    printf("\n");
    CHECK(cudaFree(a));
    CHECK(cudaFree(b));
  }
}

int main() {
  show<__half, float>("f16 to f32", CUBLAS_COMPUTE_32F);
  show<__half, __half>("f16", CUBLAS_COMPUTE_32F);
  show<__half, __half, __half>("f16 sums", CUBLAS_COMPUTE_16F);
  show<__nv_bfloat16, float>("bf16 to f32", CUBLAS_COMPUTE_32F);
  show<__nv_bfloat16, __nv_bfloat16>("bf16", CUBLAS_COMPUTE_32F);
  show<float, float>("as tf32", CUBLAS_COMPUTE_32F_FAST_TF32);
  show<float, float>("as f16", CUBLAS_COMPUTE_32F_FAST_16F);
  show<float, float>("as bf16", CUBLAS_COMPUTE_32F_FAST_16BF);
  show<float, float>("tf32 mode", CUBLAS_COMPUTE_32F, Route::sgemm_in_tf32_mode);
  show<__nv_bfloat16, float>("Lt bf16 to f32", CUBLAS_COMPUTE_32F, Route::lt);
  show<__half, __half, __half>("Lt f16 sums", CUBLAS_COMPUTE_16F, Route::lt);
  show<float, float>("Lt as tf32", CUBLAS_COMPUTE_32F_FAST_TF32, Route::lt);
}

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda -lcublas -lcublasLt
