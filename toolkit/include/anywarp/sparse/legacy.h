/* The routines of cuSPARSE that take plain arrays: sorts, conversions, incomplete factorisations and banded solvers. */
#pragma once

cusparseStatus_t cusparseCreateIdentityPermutation(cusparseHandle_t handle, int n, int* order);
cusparseStatus_t cusparseXcoo2csr(cusparseHandle_t handle, const int* rows, int nnz, int m, int* offsets,
                                  cusparseIndexBase_t base);
cusparseStatus_t cusparseXcsr2coo(cusparseHandle_t handle, const int* offsets, int nnz, int m, int* rows,
                                  cusparseIndexBase_t base);
cusparseStatus_t cusparseXcsr2bsrNnz(cusparseHandle_t handle, cusparseDirection_t direction, int m, int n,
                                     const cusparseMatDescr_t kind, const int* offsets, const int* indices,
                                     int block_size, const cusparseMatDescr_t bsr_kind, int* bsr_offsets, int* blocks);

#define __ANYWARP_FIRST cusparseHandle_t handle, int m, int n, int nnz
cusparseStatus_t cusparseXcoosort_bufferSizeExt(__ANYWARP_FIRST, const int* rows, const int* columns, size_t* bytes);
cusparseStatus_t cusparseXcoosortByRow(__ANYWARP_FIRST, int* rows, int* columns, int* order, void* buffer);
cusparseStatus_t cusparseXcoosortByColumn(__ANYWARP_FIRST, int* rows, int* columns, int* order, void* buffer);
cusparseStatus_t cusparseXcsrsort_bufferSizeExt(__ANYWARP_FIRST, const int* offsets, const int* indices, size_t* bytes);
cusparseStatus_t cusparseXcscsort_bufferSizeExt(__ANYWARP_FIRST, const int* offsets, const int* indices, size_t* bytes);
cusparseStatus_t cusparseXcsrsort(__ANYWARP_FIRST, const cusparseMatDescr_t kind, const int* offsets, int* indices,
                                  int* order, void* buffer);
cusparseStatus_t cusparseXcscsort(__ANYWARP_FIRST, const cusparseMatDescr_t kind, const int* offsets, int* indices,
                                  int* order, void* buffer);
#define __ANYWARP_SIDES                                                                                             \
  const void *values, const int *offsets, const int *indices, void *csc_values, int *csc_offsets, int *csc_indices, \
      cudaDataType type, cusparseAction_t action, cusparseIndexBase_t base, cusparseCsr2CscAlg_t algorithm
cusparseStatus_t cusparseCsr2cscEx2_bufferSize(__ANYWARP_FIRST, __ANYWARP_SIDES, size_t* bytes);
cusparseStatus_t cusparseCsr2cscEx2(__ANYWARP_FIRST, __ANYWARP_SIDES, void* buffer);
#undef __ANYWARP_SIDES
#undef __ANYWARP_FIRST

cusparseStatus_t cusparseCreateCsrilu02Info(csrilu02Info_t* info);
cusparseStatus_t cusparseDestroyCsrilu02Info(csrilu02Info_t info);
cusparseStatus_t cusparseXcsrilu02_zeroPivot(cusparseHandle_t handle, csrilu02Info_t info, int* position);
cusparseStatus_t cusparseCreateCsric02Info(csric02Info_t* info);
cusparseStatus_t cusparseDestroyCsric02Info(csric02Info_t info);
cusparseStatus_t cusparseXcsric02_zeroPivot(cusparseHandle_t handle, csric02Info_t info, int* position);

#define __ANYWARP_INCOMPLETE(X, T, name)                                                                           \
  cusparseStatus_t cusparse##X##name##_bufferSize(cusparseHandle_t handle, int m, int nnz,                         \
                                                  const cusparseMatDescr_t kind, T* values, const int* offsets,    \
                                                  const int* indices, name##Info_t info, int* bytes);              \
  cusparseStatus_t cusparse##X##name##_analysis(                                                                   \
      cusparseHandle_t handle, int m, int nnz, const cusparseMatDescr_t kind, const T* values, const int* offsets, \
      const int* indices, name##Info_t info, cusparseSolvePolicy_t policy, void* buffer);                          \
  cusparseStatus_t cusparse##X##name(cusparseHandle_t handle, int m, int nnz, const cusparseMatDescr_t kind,       \
                                     T* values, const int* offsets, const int* indices, name##Info_t info,         \
                                     cusparseSolvePolicy_t policy, void* buffer);
#define __ANYWARP_TRIDIAGONAL(name, T)                                                                               \
  cusparseStatus_t name##_bufferSizeExt(cusparseHandle_t handle, int m, int n, const T* dl, const T* d, const T* du, \
                                        const T* b, int ldb, size_t* bytes);                                         \
  cusparseStatus_t name(cusparseHandle_t handle, int m, int n, const T* dl, const T* d, const T* du, T* b, int ldb,  \
                        void* buffer);
#define __ANYWARP_TYPED(X, T)                                                                                          \
  __ANYWARP_INCOMPLETE(X, T, csrilu02)                                                                                 \
  __ANYWARP_INCOMPLETE(X, T, csric02)                                                                                  \
  __ANYWARP_TRIDIAGONAL(cusparse##X##gtsv2, T)                                                                         \
  __ANYWARP_TRIDIAGONAL(cusparse##X##gtsv2_nopivot, T)                                                                 \
  cusparseStatus_t cusparse##X##csrilu02_numericBoost(cusparseHandle_t handle, csrilu02Info_t info, int enable,        \
                                                      double* tolerance, T* value);                                    \
  cusparseStatus_t cusparse##X##gtsv2StridedBatch_bufferSizeExt(cusparseHandle_t handle, int m, const T* dl,           \
                                                                const T* d, const T* du, const T* x, int count,        \
                                                                int step, size_t* bytes);                              \
  cusparseStatus_t cusparse##X##gtsv2StridedBatch(cusparseHandle_t handle, int m, const T* dl, const T* d,             \
                                                  const T* du, T* x, int count, int step, void* buffer);               \
  cusparseStatus_t cusparse##X##gtsvInterleavedBatch_bufferSizeExt(cusparseHandle_t handle, int algorithm, int m,      \
                                                                   const T* dl, const T* d, const T* du, const T* x,   \
                                                                   int count, size_t* bytes);                          \
  cusparseStatus_t cusparse##X##gtsvInterleavedBatch(cusparseHandle_t handle, int algorithm, int m, T* dl, T* d,       \
                                                     T* du, T* x, int count, void* buffer);                            \
  cusparseStatus_t cusparse##X##gpsvInterleavedBatch_bufferSizeExt(cusparseHandle_t handle, int algorithm, int m,      \
                                                                   const T* ds, const T* dl, const T* d, const T* du,  \
                                                                   const T* dw, const T* x, int count, size_t* bytes); \
  cusparseStatus_t cusparse##X##gpsvInterleavedBatch(cusparseHandle_t handle, int algorithm, int m, T* ds, T* dl,      \
                                                     T* d, T* du, T* dw, T* x, int count, void* buffer);               \
  cusparseStatus_t cusparse##X##nnz(cusparseHandle_t handle, cusparseDirection_t direction, int m, int n,              \
                                    const cusparseMatDescr_t kind, const T* a, int lda, int* counts, int* total);      \
  cusparseStatus_t cusparse##X##csr2bsr(cusparseHandle_t handle, cusparseDirection_t direction, int m, int n,          \
                                        const cusparseMatDescr_t kind, const T* values, const int* offsets,            \
                                        const int* indices, int block_size, const cusparseMatDescr_t bsr_kind,         \
                                        T* bsr_values, int* bsr_offsets, int* bsr_indices);                            \
  cusparseStatus_t cusparse##X##bsr2csr(                                                                               \
      cusparseHandle_t handle, cusparseDirection_t direction, int block_rows, int block_columns,                       \
      const cusparseMatDescr_t kind, const T* values, const int* offsets, const int* indices, int block_size,          \
      const cusparseMatDescr_t csr_kind, T* csr_values, int* csr_offsets, int* csr_indices);
__ANYWARP_TYPED(S, float)
__ANYWARP_TYPED(D, double)
__ANYWARP_TYPED(C, cuComplex)
__ANYWARP_TYPED(Z, cuDoubleComplex)
#undef __ANYWARP_TYPED
#undef __ANYWARP_TRIDIAGONAL
#undef __ANYWARP_INCOMPLETE
