/* cuSOLVER's dense routines. Link with -lcusolver. Matrices are stored by columns. */
#ifndef CUSOLVERDN_H_
#define CUSOLVERDN_H_

#include <stdint.h>
#include <stdio.h>

#include "cublas_v2.h"
#include "cusolver_common.h"

typedef struct cusolverDnContext* cusolverDnHandle_t;
typedef struct cusolverDnParams* cusolverDnParams_t;
typedef struct syevjInfo* syevjInfo_t;
typedef struct gesvdjInfo* gesvdjInfo_t;
typedef enum { CUSOLVERDN_GETRF, CUSOLVERDN_POTRF, CUSOLVERDN_SYEVBATCHED } cusolverDnFunction_t;

#ifdef __cplusplus
extern "C" {
#endif

#define __ANYWARP_DN(name, ...) cusolverStatus_t cusolverDn##name(cusolverDnHandle_t handle, __VA_ARGS__);
#define __ANYWARP_ALL(...) __VA_ARGS__

cusolverStatus_t cusolverDnCreate(cusolverDnHandle_t* handle);
cusolverStatus_t cusolverDnDestroy(cusolverDnHandle_t handle);
__ANYWARP_DN(SetStream, cudaStream_t stream)
__ANYWARP_DN(GetStream, cudaStream_t* stream)
__ANYWARP_DN(SetDeterministicMode, cusolverDeterministicMode_t mode)
__ANYWARP_DN(GetDeterministicMode, cusolverDeterministicMode_t* mode)
cusolverStatus_t cusolverDnCreateParams(cusolverDnParams_t* params);
cusolverStatus_t cusolverDnDestroyParams(cusolverDnParams_t params);
cusolverStatus_t cusolverDnSetAdvOptions(cusolverDnParams_t params, cusolverDnFunction_t function,
                                         cusolverAlgMode_t algorithm);

#define __ANYWARP_JACOBI_INFO(Name, name)                                                  \
  cusolverStatus_t cusolverDnCreate##Name##Info(name##Info_t* params);                     \
  cusolverStatus_t cusolverDnDestroy##Name##Info(name##Info_t params);                     \
  cusolverStatus_t cusolverDnX##name##SetTolerance(name##Info_t params, double tolerance); \
  cusolverStatus_t cusolverDnX##name##SetMaxSweeps(name##Info_t params, int sweeps);       \
  cusolverStatus_t cusolverDnX##name##SetSortEig(name##Info_t params, int sorts);          \
  __ANYWARP_DN(X##name##GetResidual, name##Info_t params, double* residual)                \
  __ANYWARP_DN(X##name##GetSweeps, name##Info_t params, int* sweeps)
__ANYWARP_JACOBI_INFO(Syevj, syevj)
__ANYWARP_JACOBI_INFO(Gesvdj, gesvdj)
#undef __ANYWARP_JACOBI_INFO

/* A routine and its query of the workspace's size, which share the lists `first` and `last`. Q is const in the query.
 */
#define __ANYWARP_SIZED(name, T, R, first, last)                                                  \
  cusolverStatus_t cusolverDn##name##_bufferSize(cusolverDnHandle_t handle, first(const, T, R),   \
                                                 int* lwork __ANYWARP_ALL last);                  \
  cusolverStatus_t cusolverDn##name(cusolverDnHandle_t handle, first(, T, R), T* work, int lwork, \
                                    int* info __ANYWARP_ALL last);
#define __ANYWARP_HALF(Q, T, R) cublasFillMode_t uplo, int n, T *a, int lda
#define __ANYWARP_ORMQR(Q, T, R)                                                                                  \
  cublasSideMode_t side, cublasOperation_t trans, int m, int n, int k, const T *a, int lda, const T *tau, Q T *c, \
      int ldc
#define __ANYWARP_ORGQR(Q, T, R) int m, int n, int k, Q T *a, int lda, const T *tau
#define __ANYWARP_SVD(Q, T, R) int m, int n, Q T *a, int lda, Q R *s, Q T *u, int ldu, Q T *v, int ldv
#define __ANYWARP_GESVDJ(Q, T, R) cusolverEigMode_t jobz, int economy, __ANYWARP_SVD(Q, T, R)
#define __ANYWARP_GESVDJ_BATCHED(Q, T, R) cusolverEigMode_t jobz, __ANYWARP_SVD(Q, T, R)
#define __ANYWARP_GESVDA(Q, T, R)                                                                                  \
  cusolverEigMode_t jobz, int rank, int m, int n, const T *a, int lda, long long a_step, Q R *s, long long s_step, \
      Q T *u, int ldu, long long u_step, Q T *v, int ldv, long long v_step
#define __ANYWARP_SYEV(Q, T, R) cusolverEigMode_t jobz, cublasFillMode_t uplo, int n, Q T *a, int lda, Q R *w
#define __ANYWARP_SYGV(Q, T, R)                                                                                    \
  cusolverEigType_t itype, cusolverEigMode_t jobz, cublasFillMode_t uplo, int n, Q T *a, int lda, Q T *b, int ldb, \
      Q R *w
#define __ANYWARP_SYEVDX(Q, T, R)                                                                                      \
  cusolverEigMode_t jobz, cusolverEigRange_t range, cublasFillMode_t uplo, int n, Q T *a, int lda, R vl, R vu, int il, \
      int iu, int *found, Q R *w
#define __ANYWARP_SYGVDX(Q, T, R)                                                                                  \
  cusolverEigType_t itype, cusolverEigMode_t jobz, cusolverEigRange_t range, cublasFillMode_t uplo, int n, Q T *a, \
      int lda, Q T *b, int ldb, R vl, R vu, int il, int iu, int *found, Q R *w

#define __ANYWARP_TYPED(X, T, R, sy, ormqr, orgqr)                                                                   \
  __ANYWARP_DN(X##getrf_bufferSize, int m, int n, T* a, int lda, int* lwork)                                         \
  __ANYWARP_DN(X##getrf, int m, int n, T* a, int lda, T* work, int* pivots, int* info)                               \
  __ANYWARP_DN(X##getrs, cublasOperation_t trans, int n, int nrhs, const T* a, int lda, const int* pivots, T* b,     \
               int ldb, int* info)                                                                                   \
  __ANYWARP_SIZED(X##potrf, T, R, __ANYWARP_HALF, ())                                                                \
  __ANYWARP_SIZED(X##potri, T, R, __ANYWARP_HALF, ())                                                                \
  __ANYWARP_DN(X##potrs, cublasFillMode_t uplo, int n, int nrhs, const T* a, int lda, T* b, int ldb, int* info)      \
  __ANYWARP_DN(X##potrfBatched, cublasFillMode_t uplo, int n, T* a[], int lda, int* infos, int count)                \
  __ANYWARP_DN(X##potrsBatched, cublasFillMode_t uplo, int n, int nrhs, T* a[], int lda, T* b[], int ldb, int* info, \
               int count)                                                                                            \
  __ANYWARP_DN(X##geqrf_bufferSize, int m, int n, T* a, int lda, int* lwork)                                         \
  __ANYWARP_DN(X##geqrf, int m, int n, T* a, int lda, T* tau, T* work, int lwork, int* info)                         \
  __ANYWARP_SIZED(X##ormqr, T, R, __ANYWARP_ORMQR, ())                                                               \
  __ANYWARP_SIZED(X##orgqr, T, R, __ANYWARP_ORGQR, ())                                                               \
  __ANYWARP_DN(X##gesvd_bufferSize, int m, int n, int* lwork)                                                        \
  __ANYWARP_DN(X##gesvd, signed char jobu, signed char jobvt, __ANYWARP_SVD(, T, R), T* work, int lwork, R* rwork,   \
               int* info)                                                                                            \
  __ANYWARP_SIZED(X##gesvdj, T, R, __ANYWARP_GESVDJ, (, gesvdjInfo_t params))                                        \
  __ANYWARP_SIZED(X##gesvdjBatched, T, R, __ANYWARP_GESVDJ_BATCHED, (, gesvdjInfo_t params, int count))              \
  __ANYWARP_DN(X##gesvdaStridedBatched_bufferSize, __ANYWARP_GESVDA(const, T, R), int* lwork, int count)             \
  __ANYWARP_DN(X##gesvdaStridedBatched, __ANYWARP_GESVDA(, T, R), T* work, int lwork, int* infos, double* residuals, \
               int count)                                                                                            \
  __ANYWARP_SIZED(X##sy##evd, T, R, __ANYWARP_SYEV, ())                                                              \
  __ANYWARP_SIZED(X##sy##evdx, T, R, __ANYWARP_SYEVDX, ())                                                           \
  __ANYWARP_SIZED(X##sy##gvd, T, R, __ANYWARP_SYGV, ())                                                              \
  __ANYWARP_SIZED(X##sy##gvdx, T, R, __ANYWARP_SYGVDX, ())                                                           \
  __ANYWARP_SIZED(X##sy##evj, T, R, __ANYWARP_SYEV, (, syevjInfo_t params))                                          \
  __ANYWARP_SIZED(X##sy##evjBatched, T, R, __ANYWARP_SYEV, (, syevjInfo_t params, int count))                        \
  __ANYWARP_SIZED(X##sy##gvj, T, R, __ANYWARP_SYGV, (, syevjInfo_t params))
__ANYWARP_TYPED(S, float, float, sy, ormqr, orgqr)
__ANYWARP_TYPED(D, double, double, sy, ormqr, orgqr)
__ANYWARP_TYPED(C, cuComplex, float, he, unmqr, ungqr)
__ANYWARP_TYPED(Z, cuDoubleComplex, double, he, unmqr, ungqr)

/* The routines with sizes of 64 bits, which are given each array's type. */
#define __ANYWARP_ARRAY(Q, name) cudaDataType name##_type, Q void *name
#define __ANYWARP_MATRIX(Q, name) __ANYWARP_ARRAY(Q, name), int64_t ld##name
#define __ANYWARP_SIZES size_t *device_bytes, size_t *host_bytes
#define __ANYWARP_WORK void *device_work, size_t device_bytes, void *host_work, size_t host_bytes, int *info
#define __ANYWARP_WIDE(name, first)                                                                               \
  __ANYWARP_DN(name##_bufferSize, cusolverDnParams_t params, first(const), cudaDataType compute, __ANYWARP_SIZES) \
  __ANYWARP_DN(name, cusolverDnParams_t params, first(), cudaDataType compute, __ANYWARP_WORK)
#define __ANYWARP_XSVD(Q) __ANYWARP_MATRIX(Q, a), __ANYWARP_ARRAY(Q, s), __ANYWARP_MATRIX(Q, u), __ANYWARP_MATRIX(Q, v)
#define __ANYWARP_XPOTRF(Q) cublasFillMode_t uplo, int64_t n, __ANYWARP_MATRIX(Q, a)
#define __ANYWARP_XGEQRF(Q) int64_t m, int64_t n, __ANYWARP_MATRIX(Q, a), __ANYWARP_ARRAY(Q, tau)
#define __ANYWARP_XGESVD(Q) signed char jobu, signed char jobvt, int64_t m, int64_t n, __ANYWARP_XSVD(Q)
#define __ANYWARP_XGESVDP(Q) cusolverEigMode_t jobz, int economy, int64_t m, int64_t n, __ANYWARP_XSVD(Q)
#define __ANYWARP_XGESVDR(Q)                                                                                        \
  signed char jobu, signed char jobv, int64_t m, int64_t n, int64_t rank, int64_t oversampling, int64_t iterations, \
      __ANYWARP_XSVD(Q)
#define __ANYWARP_XSYEVD(Q) cusolverEigMode_t jobz, __ANYWARP_XPOTRF(Q), __ANYWARP_ARRAY(Q, w)
#define __ANYWARP_XSYEVDX(Q)                                                                                         \
  cusolverEigMode_t jobz, cusolverEigRange_t range, __ANYWARP_XPOTRF(Q), void *vl, void *vu, int64_t il, int64_t iu, \
      int64_t *found, __ANYWARP_ARRAY(Q, w)
__ANYWARP_DN(Xgetrf_bufferSize, cusolverDnParams_t params, int64_t m, int64_t n, __ANYWARP_MATRIX(const, a),
             cudaDataType compute, __ANYWARP_SIZES)
__ANYWARP_DN(Xgetrf, cusolverDnParams_t params, int64_t m, int64_t n, __ANYWARP_MATRIX(, a), int64_t* pivots,
             cudaDataType compute, __ANYWARP_WORK)
__ANYWARP_DN(Xgetrs, cusolverDnParams_t params, cublasOperation_t trans, int64_t n, int64_t nrhs,
             __ANYWARP_MATRIX(const, a), const int64_t* pivots, __ANYWARP_MATRIX(, b), int* info)
__ANYWARP_WIDE(Xpotrf, __ANYWARP_XPOTRF)
__ANYWARP_DN(Xpotrs, cusolverDnParams_t params, cublasFillMode_t uplo, int64_t n, int64_t nrhs,
             __ANYWARP_MATRIX(const, a), __ANYWARP_MATRIX(, b), int* info)
__ANYWARP_DN(Xtrtri_bufferSize, cublasFillMode_t uplo, cublasDiagType_t diag, int64_t n, __ANYWARP_MATRIX(, a),
             __ANYWARP_SIZES)
__ANYWARP_DN(Xtrtri, cublasFillMode_t uplo, cublasDiagType_t diag, int64_t n, __ANYWARP_MATRIX(, a), __ANYWARP_WORK)
__ANYWARP_WIDE(Xgeqrf, __ANYWARP_XGEQRF)
__ANYWARP_WIDE(Xgesvd, __ANYWARP_XGESVD)
__ANYWARP_WIDE(Xgesvdr, __ANYWARP_XGESVDR)
__ANYWARP_DN(Xgesvdp_bufferSize, cusolverDnParams_t params, __ANYWARP_XGESVDP(const), cudaDataType compute,
             __ANYWARP_SIZES)
__ANYWARP_DN(Xgesvdp, cusolverDnParams_t params, __ANYWARP_XGESVDP(), cudaDataType compute, __ANYWARP_WORK,
             double* perturbation)
__ANYWARP_WIDE(Xsyevd, __ANYWARP_XSYEVD)
__ANYWARP_WIDE(Xsyevdx, __ANYWARP_XSYEVDX)
__ANYWARP_DN(XsyevBatched_bufferSize, cusolverDnParams_t params, __ANYWARP_XSYEVD(const), cudaDataType compute,
             __ANYWARP_SIZES, int64_t count)
__ANYWARP_DN(XsyevBatched, cusolverDnParams_t params, __ANYWARP_XSYEVD(), cudaDataType compute, __ANYWARP_WORK,
             int64_t count)
#undef __ANYWARP_TYPED
#undef __ANYWARP_ALL

#ifdef __cplusplus
}
#endif

#endif
