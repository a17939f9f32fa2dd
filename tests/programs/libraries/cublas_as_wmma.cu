// cuBLAS gives narrow products to the tensor cores, so a kernel that takes k in order gets the same bits.
// options: -arch=sm_90 -lcublas
// engines: auto
#include <cublas_v2.h>
#include <cuda_bf16.h>
#include <mma.h>

#include "../support.cuh"

using namespace nvcuda::wmma;

constexpr int m = 80, n = 144, k = 208;

template <class In, class Sum>
__global__ void multiply(const In* a, const In* b, Sum* c) {
  fragment<matrix_a, 16, 16, 16, In, row_major> left;
  fragment<matrix_b, 16, 16, 16, In, col_major> right;
  fragment<accumulator, 16, 16, 16, Sum> sums;
  fill_fragment(sums, 0);
  for (int depth = 0; depth < k; depth += 16) {
    load_matrix_sync(left, a + 16 * blockIdx.x * k + depth, k);
    load_matrix_sync(right, b + 16 * blockIdx.y * k + depth, k);
    mma_sync(sums, left, right, sums);
  }
  store_matrix_sync(c + 16 * (blockIdx.y * m + blockIdx.x), sums, m, mem_col_major);
}

// Each row has a scale of its own, between 2^-spread and 2^spread.
template <class T>
std::vector<T> random_rows(int rows, int spread, uint32_t state) {
  std::vector<T> values;
  for (int i = 0; i < rows * k; ++i) {
    state = state * 1664525 + 1013904223;
    values.push_back(T(ldexpf(int32_t(state) >> 8, i / k * 7 % (2 * spread + 1) - spread - 22)));
  }
  return values;
}

template <class In, class Sum>
void compare(const char* name, cudaDataType in, cudaDataType out, cublasComputeType_t compute, int spread) {
  const OnDevice<In> a(random_rows<In>(m, spread, 1)), b(random_rows<In>(n, spread, 2));
  const OnDevice<Sum> by_kernel(m * n), by_library(m * n);
  multiply<In, Sum><<<dim3(m / 16, n / 16), 32>>>(a, b, by_kernel);
  cublasHandle_t handle;
  const Sum one = 1, zero = 0;
  CHECK(cublasCreate(&handle));
  CHECK(cublasGemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, m, n, k, &one, a, in, k, b, in, k, &zero, by_library, out, m,
                     compute, CUBLAS_GEMM_DEFAULT));
  const std::vector<Sum> ours = by_kernel.values(), theirs = by_library.values();
  int differing = 0;
  for (int i = 0; i < m * n; ++i) differing += float(ours[i]) != float(theirs[i]) && float(ours[i]) == float(ours[i]);
  printf("%s, spread %d: %d differ\n", name, spread, differing);
  CHECK(cublasDestroy(handle));
}

void show_rounded_inputs(const char* name, cublasMath_t mode) {
  const OnDevice<float> a(std::vector<float>(128 * 128, 1 + 0x1p-12F)), b(std::vector<float>(128 * 128, 1)),
      c(128 * 128);
  cublasHandle_t handle;
  const float one = 1, zero = 0;
  CHECK(cublasCreate(&handle));
  CHECK(cublasSetMathMode(handle, mode));
  CHECK(cublasSgemm(handle, CUBLAS_OP_T, CUBLAS_OP_N, 128, 128, 128, &one, a, 128, b, 128, &zero, c, 128));
  printf("%s: %.5f\n", name, c.values().back());
  CHECK(cublasDestroy(handle));
}

int main() {
  show_rounded_inputs("single precision", CUBLAS_DEFAULT_MATH);
  show_rounded_inputs("tf32", CUBLAS_TF32_TENSOR_OP_MATH);
  for (const int spread : {0, 12}) {
    compare<__half, float>("f16", CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_32F, spread);
    compare<__half, __half>("f16 sums", CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_16F, spread);
  }
  for (const int spread : {0, 45, 75})
    compare<__nv_bfloat16, float>("bf16", CUDA_R_16BF, CUDA_R_32F, CUBLAS_COMPUTE_32F, spread);
}

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda -lcublas
