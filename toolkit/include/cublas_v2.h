/* cuBLAS. Link with -lcublas. Matrices are stored by columns. */
#ifndef CUBLAS_V2_H_
#define CUBLAS_V2_H_

#include "anywarp/blas/types.h"

#ifdef __cplusplus
extern "C" {
#endif

#define __ANYWARP_ALSO_V2(name, ...) cublasStatus_t cublas##name(__VA_ARGS__), cublas##name##_v2(__VA_ARGS__);
__ANYWARP_ALSO_V2(Create, cublasHandle_t* handle)
__ANYWARP_ALSO_V2(Destroy, cublasHandle_t handle)
__ANYWARP_ALSO_V2(GetVersion, cublasHandle_t handle, int* version)
__ANYWARP_ALSO_V2(SetStream, cublasHandle_t handle, cudaStream_t stream)
__ANYWARP_ALSO_V2(GetStream, cublasHandle_t handle, cudaStream_t* stream)
__ANYWARP_ALSO_V2(SetPointerMode, cublasHandle_t handle, cublasPointerMode_t mode)
__ANYWARP_ALSO_V2(GetPointerMode, cublasHandle_t handle, cublasPointerMode_t* mode)
__ANYWARP_ALSO_V2(SetWorkspace, cublasHandle_t handle, void* workspace, size_t bytes)
#undef __ANYWARP_ALSO_V2
cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode);
cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t* mode);
cublasStatus_t cublasSetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t mode);
cublasStatus_t cublasGetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t* mode);
cublasStatus_t cublasSetSmCountTarget(cublasHandle_t handle, int count);
cublasStatus_t cublasGetSmCountTarget(cublasHandle_t handle, int* count);
cublasStatus_t cublasGetProperty(libraryPropertyType part, int* value);
size_t cublasGetCudartVersion(void);
const char* cublasGetStatusName(cublasStatus_t status);
const char* cublasGetStatusString(cublasStatus_t status);

/* These have no form with 64-bit sizes. */
#define __ANYWARP_BLAS(name, ...) cublasStatus_t cublas##name(cublasHandle_t handle, __VA_ARGS__);
#define __ANYWARP_EXTENSIONS(X, T)                                                                                  \
  __ANYWARP_BLAS(X##tpttr, cublasFillMode_t uplo, int n, const T* packed, T* a, int lda)                            \
  __ANYWARP_BLAS(X##trttp, cublasFillMode_t uplo, int n, const T* a, int lda, T* packed)                            \
  __ANYWARP_BLAS(X##getrfBatched, int n, T* const a[], int lda, int* pivots, int* info, int count)                  \
  __ANYWARP_BLAS(X##getrsBatched, cublasOperation_t trans, int n, int columns, const T* const a[], int lda,         \
                 const int* pivots, T* const b[], int ldb, int* info, int count)                                    \
  __ANYWARP_BLAS(X##getriBatched, int n, const T* const a[], int lda, const int* pivots, T* const c[], int ldc,     \
                 int* info, int count)                                                                              \
  __ANYWARP_BLAS(X##matinvBatched, int n, const T* const a[], int lda, T* const c[], int ldc, int* info, int count) \
  __ANYWARP_BLAS(X##geqrfBatched, int m, int n, T* const a[], int lda, T* const tau[], int* info, int count)        \
  __ANYWARP_BLAS(X##gelsBatched, cublasOperation_t trans, int m, int n, int columns, T* const a[], int lda,         \
                 T* const c[], int ldc, int* info, int* device_info, int count)
#define __ANYWARP_ROTG(name, T, Real) __ANYWARP_BLAS(name, T* a, T* b, Real* cosine, T* sine)
#define __ANYWARP_ROTMG(name, T) __ANYWARP_BLAS(name, T* d1, T* d2, T* x1, const T* y1, T* parameters)
#define __ANYWARP_REAL(X, T)    \
  __ANYWARP_EXTENSIONS(X, T)    \
  __ANYWARP_ROTG(X##rotg, T, T) \
  __ANYWARP_ROTG(X##rotg_v2, T, T) __ANYWARP_ROTMG(X##rotmg, T) __ANYWARP_ROTMG(X##rotmg_v2, T)
#define __ANYWARP_COMPLEX(X, T, Real) \
  __ANYWARP_EXTENSIONS(X, T) __ANYWARP_ROTG(X##rotg, T, Real) __ANYWARP_ROTG(X##rotg_v2, T, Real)
__ANYWARP_REAL(S, float)
__ANYWARP_REAL(D, double)
__ANYWARP_COMPLEX(C, cuComplex, float)
__ANYWARP_COMPLEX(Z, cuDoubleComplex, double)
#undef __ANYWARP_BLAS
#undef __ANYWARP_EXTENSIONS
#undef __ANYWARP_ROTG
#undef __ANYWARP_ROTMG
#undef __ANYWARP_REAL
#undef __ANYWARP_COMPLEX

#define __BLAS_INT int
#define __BLAS_NAME(name) cublas##name
#include "anywarp/blas/routines.h"
#define __BLAS_INT int64_t
#define __BLAS_NAME(name) cublas##name##_64
#include "anywarp/blas/routines.h"

#ifdef __cplusplus
}
#endif

#if defined(__cplusplus) && !defined(__ANYWARP_NO_BLAS_OVERLOADS)
/* Before CUDA 11 the compute type was given as a data type. */
static inline cublasComputeType_t __anywarp_compute_type(cudaDataType type) {
  if (type == CUDA_R_16F) return CUBLAS_COMPUTE_16F;
  if (type == CUDA_R_32I) return CUBLAS_COMPUTE_32I;
  return type == CUDA_R_64F || type == CUDA_C_64F ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F;
}
static inline cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb,
                                          int m, int n, int k, const void* alpha, const void* a, cudaDataType a_type,
                                          int lda, const void* b, cudaDataType b_type, int ldb, const void* beta,
                                          void* c, cudaDataType c_type, int ldc, cudaDataType compute,
                                          cublasGemmAlgo_t algorithm) {
  return cublasGemmEx(handle, transa, transb, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c, c_type, ldc,
                      __anywarp_compute_type(compute), algorithm);
}
static inline cublasStatus_t cublasGemmBatchedEx(cublasHandle_t handle, cublasOperation_t transa,
                                                 cublasOperation_t transb, int m, int n, int k, const void* alpha,
                                                 const void* const a[], cudaDataType a_type, int lda,
                                                 const void* const b[], cudaDataType b_type, int ldb, const void* beta,
                                                 void* const c[], cudaDataType c_type, int ldc, int count,
                                                 cudaDataType compute, cublasGemmAlgo_t algorithm) {
  return cublasGemmBatchedEx(handle, transa, transb, m, n, k, alpha, a, a_type, lda, b, b_type, ldb, beta, c, c_type,
                             ldc, count, __anywarp_compute_type(compute), algorithm);
}
static inline cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, cublasOperation_t transa,
                                                        cublasOperation_t transb, int m, int n, int k,
                                                        const void* alpha, const void* a, cudaDataType a_type, int lda,
                                                        long long stride_a, const void* b, cudaDataType b_type, int ldb,
                                                        long long stride_b, const void* beta, void* c,
                                                        cudaDataType c_type, int ldc, long long stride_c, int count,
                                                        cudaDataType compute, cublasGemmAlgo_t algorithm) {
  return cublasGemmStridedBatchedEx(handle, transa, transb, m, n, k, alpha, a, a_type, lda, stride_a, b, b_type, ldb,
                                    stride_b, beta, c, c_type, ldc, stride_c, count, __anywarp_compute_type(compute),
                                    algorithm);
}
#endif

#endif
