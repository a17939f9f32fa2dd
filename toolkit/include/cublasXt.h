/* Level 3 of cuBLAS for matrices in host or device memory. Each call waits for its result. Link with -lcublas. */
#ifndef CUBLAS_XT_H_
#define CUBLAS_XT_H_

#include "cublas_v2.h"

typedef struct cublasXtContext* cublasXtHandle_t;
typedef enum { CUBLASXT_PINNING_DISABLED, CUBLASXT_PINNING_ENABLED } cublasXtPinnedMemMode_t;

#ifdef __cplusplus
extern "C" {
#endif

#define __BLAS_XT(name, ...) cublasStatus_t cublasXt##name(cublasXtHandle_t handle, __VA_ARGS__);
cublasStatus_t cublasXtCreate(cublasXtHandle_t* handle);
cublasStatus_t cublasXtDestroy(cublasXtHandle_t handle);
__BLAS_XT(DeviceSelect, int count, int devices[])
__BLAS_XT(SetBlockDim, int size)
__BLAS_XT(GetBlockDim, int* size)
__BLAS_XT(SetPinningMemMode, cublasXtPinnedMemMode_t mode)
__BLAS_XT(GetPinningMemMode, cublasXtPinnedMemMode_t* mode)

#define __BLAS_OPERANDS(T, Beta) \
  const T *alpha, const T *a, size_t lda, const T *b, size_t ldb, const Beta *beta, T *c, size_t ldc
#define __BLAS_RANK_K cublasFillMode_t uplo, cublasOperation_t trans, size_t n, size_t k
#define __BLAS_SIDE \
  cublasSideMode_t side, cublasFillMode_t uplo, cublasOperation_t trans, cublasDiagType_t diag, size_t m, size_t n
#define __BLAS_MIRRORED(start, T, Factor)                                                                       \
  __BLAS_XT(start##mm, cublasSideMode_t side, cublasFillMode_t uplo, size_t m, size_t n, __BLAS_OPERANDS(T, T)) \
  __BLAS_XT(start##rk, __BLAS_RANK_K, const Factor* alpha, const T* a, size_t lda, const Factor* beta, T* c,    \
            size_t ldc)                                                                                         \
  __BLAS_XT(start##r2k, __BLAS_RANK_K, __BLAS_OPERANDS(T, Factor))                                              \
  __BLAS_XT(start##rkx, __BLAS_RANK_K, __BLAS_OPERANDS(T, Factor))
#define __BLAS_ROUTINES(X, T)                                                                                       \
  __BLAS_XT(X##gemm, cublasOperation_t transa, cublasOperation_t transb, size_t m, size_t n, size_t k,              \
            __BLAS_OPERANDS(T, T))                                                                                  \
  __BLAS_XT(X##trsm, __BLAS_SIDE, const T* alpha, const T* a, size_t lda, T* b, size_t ldb)                         \
  __BLAS_XT(X##trmm, __BLAS_SIDE, const T* alpha, const T* a, size_t lda, const T* b, size_t ldb, T* c, size_t ldc) \
  __BLAS_MIRRORED(X##sy, T, T)
__BLAS_ROUTINES(S, float)
__BLAS_ROUTINES(D, double)
__BLAS_ROUTINES(C, cuComplex)
__BLAS_ROUTINES(Z, cuDoubleComplex)
__BLAS_MIRRORED(Che, cuComplex, float)
__BLAS_MIRRORED(Zhe, cuDoubleComplex, double)
#undef __BLAS_XT
#undef __BLAS_OPERANDS
#undef __BLAS_RANK_K
#undef __BLAS_SIDE
#undef __BLAS_MIRRORED
#undef __BLAS_ROUTINES

#ifdef __cplusplus
}
#endif

#endif
