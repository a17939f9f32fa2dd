// What a GPU does and the libraries here do not. Prints each status.
#include <cublas_v2.h>
#include <cufftXt.h>
#include <curand.h>

#include <cstdio>

int main() {
  curandGenerator_t generator;
  curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_MRG32K3A);
  printf("%d ", curandSetGeneratorOrdering(generator, CURAND_ORDERING_PSEUDO_DYNAMIC));
  curandDestroyGenerator(generator);

  cublasHandle_t handle;
  const float one = 1;
  cublasCreate(&handle);
  printf("%d ", cublasSscal_64(handle, int64_t{1} << 32, &one, nullptr, 1));
  printf("%d ", cublasSgemmEx(handle, CUBLAS_OP_T, CUBLAS_OP_N, 4, 4, 4, &one, nullptr, CUDA_R_8F_E4M3, 4, nullptr,
                              CUDA_R_8F_E4M3, 4, &one, nullptr, CUDA_R_32F, 4));
  float* matrix;
  cudaMalloc(&matrix, 64 * sizeof(float));
  const auto multiply = [&](auto routine, float* result) {
    routine(handle, CUBLAS_OP_N, CUBLAS_OP_N, 4, 4, 4, &one, matrix, 8, matrix + 32, 8, &one, result, 8);
  };
  multiply(cublasSgemm_64, matrix + 4);  // Below A, between its columns.
  multiply(cublasSgemm, matrix + 5);
  cudaDeviceSynchronize();
  cublasDestroy(handle);
  printf("%d ", cublasSscal(handle, 4, &one, matrix, 1));

  cufftHandle plan;
  int gpus[] = {0, 1};
  cufftCreate(&plan);
  printf("%d\n", cufftXtSetGPUs(plan, 2, gpus));
}
