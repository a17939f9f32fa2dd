/* The steps of cuSOLVER's sparse factorisations, one at a time. */
#ifndef CUSOLVERSP_LOWLEVEL_PREVIEW_H_
#define CUSOLVERSP_LOWLEVEL_PREVIEW_H_

#include "cusolverSp.h"

typedef struct csrluInfoHost* csrluInfoHost_t;
typedef struct csrqrInfoHost* csrqrInfoHost_t;
typedef struct csrcholInfoHost* csrcholInfoHost_t;
typedef struct csrcholInfo* csrcholInfo_t;

#ifdef __cplusplus
extern "C" {
#endif

#define __ANYWARP_INFO(Name, name)                         \
  cusolverStatus_t cusolverSpCreate##Name(name##_t* info); \
  cusolverStatus_t cusolverSpDestroy##Name(name##_t info);
__ANYWARP_INFO(CsrluInfoHost, csrluInfoHost)
__ANYWARP_INFO(CsrqrInfoHost, csrqrInfoHost)
__ANYWARP_INFO(CsrcholInfoHost, csrcholInfoHost)
__ANYWARP_INFO(CsrcholInfo, csrcholInfo)
#undef __ANYWARP_INFO

__ANYWARP_SP(XcsrluAnalysisHost, int n, __ANYWARP_PATTERN, csrluInfoHost_t info)
__ANYWARP_SP(XcsrluNnzHost, int* l_count, int* u_count, csrluInfoHost_t info)
__ANYWARP_SP(XcsrcholAnalysisHost, int n, __ANYWARP_PATTERN, csrcholInfoHost_t info)
__ANYWARP_SP(XcsrcholAnalysis, int n, __ANYWARP_PATTERN, csrcholInfo_t info)
__ANYWARP_SP(XcsrqrAnalysisHost, int m, int n, __ANYWARP_PATTERN, csrqrInfoHost_t info)
__ANYWARP_SP(XcsrqrAnalysis, int m, int n, __ANYWARP_PATTERN, csrqrInfo_t info)

#define __ANYWARP_STEPS(X, T, R, Host)                                                                          \
  __ANYWARP_SP(X##csrcholBufferInfo##Host, int n, __ANYWARP_CSR(T), csrcholInfo##Host##_t info,                 \
               size_t* internal_bytes, size_t* bytes)                                                           \
  __ANYWARP_SP(X##csrcholFactor##Host, int n, __ANYWARP_CSR(T), csrcholInfo##Host##_t info, void* buffer)       \
  __ANYWARP_SP(X##csrcholZeroPivot##Host, csrcholInfo##Host##_t info, R tolerance, int* position)               \
  __ANYWARP_SP(X##csrcholSolve##Host, int n, const T* b, T* x, csrcholInfo##Host##_t info, void* buffer)        \
  __ANYWARP_SP(X##csrqrBufferInfo##Host, int m, int n, __ANYWARP_CSR(T), csrqrInfo##Host##_t info,              \
               size_t* internal_bytes, size_t* bytes)                                                           \
  __ANYWARP_SP(X##csrqrSetup##Host, int m, int n, __ANYWARP_CSR(T), T shift, csrqrInfo##Host##_t info)          \
  __ANYWARP_SP(X##csrqrFactor##Host, int m, int n, int nnz, T* b, T* x, csrqrInfo##Host##_t info, void* buffer) \
  __ANYWARP_SP(X##csrqrZeroPivot##Host, csrqrInfo##Host##_t info, R tolerance, int* position)                   \
  __ANYWARP_SP(X##csrqrSolve##Host, int m, int n, T* b, T* x, csrqrInfo##Host##_t info, void* buffer)
#define __ANYWARP_TYPED(X, T, R)                                                                                  \
  __ANYWARP_STEPS(X, T, R, )                                                                                      \
  __ANYWARP_STEPS(X, T, R, Host)                                                                                  \
  __ANYWARP_SP(X##csrluBufferInfoHost, int n, __ANYWARP_CSR(T), csrluInfoHost_t info, size_t* internal_bytes,     \
               size_t* bytes)                                                                                     \
  __ANYWARP_SP(X##csrluFactorHost, int n, __ANYWARP_CSR(T), csrluInfoHost_t info, R threshold, void* buffer)      \
  __ANYWARP_SP(X##csrluZeroPivotHost, csrluInfoHost_t info, R tolerance, int* position)                           \
  __ANYWARP_SP(X##csrluSolveHost, int n, const T* b, T* x, csrluInfoHost_t info, void* buffer)                    \
  __ANYWARP_SP(X##csrluExtractHost, int* p, int* q, const cusparseMatDescr_t l_kind, T* l_values, int* l_offsets, \
               int* l_indices, const cusparseMatDescr_t u_kind, T* u_values, int* u_offsets, int* u_indices,      \
               csrluInfoHost_t info, void* buffer)
__ANYWARP_TYPED(S, float, float)
__ANYWARP_TYPED(D, double, double)
__ANYWARP_TYPED(C, cuComplex, float)
__ANYWARP_TYPED(Z, cuDoubleComplex, double)
#undef __ANYWARP_TYPED
#undef __ANYWARP_STEPS

#ifdef __cplusplus
}
#endif

#endif
