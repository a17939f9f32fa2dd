/* cuSOLVER's sparse solvers and orderings, for CSR matrices. Link with -lcusolver. Those named Host take host memory.
 */
#ifndef CUSOLVERSP_H_
#define CUSOLVERSP_H_

#include "cublas_v2.h"
#include "cusolver_common.h"
#include "cusparse.h"

typedef struct cusolverSpContext* cusolverSpHandle_t;
typedef struct csrqrInfo* csrqrInfo_t;

#ifdef __cplusplus
extern "C" {
#endif

#define __ANYWARP_SP(name, ...) cusolverStatus_t cusolverSp##name(cusolverSpHandle_t handle, __VA_ARGS__);
#define __ANYWARP_PATTERN int nnz, const cusparseMatDescr_t kind, const int *offsets, const int *indices
#define __ANYWARP_CSR(T) int nnz, const cusparseMatDescr_t kind, const T *values, const int *offsets, const int *indices

cusolverStatus_t cusolverSpCreate(cusolverSpHandle_t* handle);
cusolverStatus_t cusolverSpDestroy(cusolverSpHandle_t handle);
__ANYWARP_SP(SetStream, cudaStream_t stream)
__ANYWARP_SP(GetStream, cudaStream_t* stream)

__ANYWARP_SP(XcsrissymHost, int m, int nnz, const cusparseMatDescr_t kind, const int* starts, const int* ends,
             const int* indices, int* is_symmetric)
__ANYWARP_SP(XcsrsymrcmHost, int n, __ANYWARP_PATTERN, int* order)
__ANYWARP_SP(XcsrsymmdqHost, int n, __ANYWARP_PATTERN, int* order)
__ANYWARP_SP(XcsrsymamdHost, int n, __ANYWARP_PATTERN, int* order)
__ANYWARP_SP(XcsrmetisndHost, int n, __ANYWARP_PATTERN, const int64_t* options, int* order)
__ANYWARP_SP(Xcsrperm_bufferSizeHost, int m, int n, __ANYWARP_PATTERN, const int* p, const int* q, size_t* bytes)
__ANYWARP_SP(XcsrpermHost, int m, int n, int nnz, const cusparseMatDescr_t kind, int* offsets, int* indices,
             const int* p, const int* q, int* map, void* buffer)

cusolverStatus_t cusolverSpCreateCsrqrInfo(csrqrInfo_t* info);
cusolverStatus_t cusolverSpDestroyCsrqrInfo(csrqrInfo_t info);
__ANYWARP_SP(XcsrqrAnalysisBatched, int m, int n, __ANYWARP_PATTERN, csrqrInfo_t info)

#define __ANYWARP_SOLVER(name, T, R) \
  __ANYWARP_SP(name, int n, __ANYWARP_CSR(T), const T* b, R tolerance, int reorder, T* x, int* singularity)
#define __ANYWARP_TYPED(X, T, R)                                                                                 \
  __ANYWARP_SOLVER(X##csrlsvluHost, T, R)                                                                        \
  __ANYWARP_SOLVER(X##csrlsvqrHost, T, R)                                                                        \
  __ANYWARP_SOLVER(X##csrlsvqr, T, R)                                                                            \
  __ANYWARP_SOLVER(X##csrlsvcholHost, T, R)                                                                      \
  __ANYWARP_SOLVER(X##csrlsvchol, T, R)                                                                          \
  __ANYWARP_SP(X##csrqrBufferInfoBatched, int m, int n, __ANYWARP_CSR(T), int count, csrqrInfo_t info,           \
               size_t* internal_bytes, size_t* bytes)                                                            \
  __ANYWARP_SP(X##csrqrsvBatched, int m, int n, __ANYWARP_CSR(T), const T* b, T* x, int count, csrqrInfo_t info, \
               void* buffer)
__ANYWARP_TYPED(S, float, float)
__ANYWARP_TYPED(D, double, double)
__ANYWARP_TYPED(C, cuComplex, float)
__ANYWARP_TYPED(Z, cuDoubleComplex, double)
#undef __ANYWARP_TYPED
#undef __ANYWARP_SOLVER

#ifdef __cplusplus
}
#endif

#endif
