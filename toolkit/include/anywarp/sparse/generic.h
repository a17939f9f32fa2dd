/* The operations of cuSPARSE's generic API. The steps of one operation share their first parameters. */
#pragma once

cusparseStatus_t cusparseAxpby(cusparseHandle_t handle, const void* alpha, cusparseConstSpVecDescr_t x,
                               const void* beta, cusparseDnVecDescr_t y);
cusparseStatus_t cusparseGather(cusparseHandle_t handle, cusparseConstDnVecDescr_t y, cusparseSpVecDescr_t x);
cusparseStatus_t cusparseScatter(cusparseHandle_t handle, cusparseConstSpVecDescr_t x, cusparseDnVecDescr_t y);
cusparseStatus_t cusparseRot(cusparseHandle_t handle, const void* c, const void* s, cusparseSpVecDescr_t x,
                             cusparseDnVecDescr_t y);
cusparseStatus_t cusparseSpVV_bufferSize(cusparseHandle_t handle, cusparseOperation_t op, cusparseConstSpVecDescr_t x,
                                         cusparseConstDnVecDescr_t y, const void* result, cudaDataType compute,
                                         size_t* bytes);
cusparseStatus_t cusparseSpVV(cusparseHandle_t handle, cusparseOperation_t op, cusparseConstSpVecDescr_t x,
                              cusparseConstDnVecDescr_t y, void* result, cudaDataType compute, void* buffer);

#define __ANYWARP_FIRST                                                                            \
  cusparseHandle_t handle, cusparseOperation_t op, const void *alpha, cusparseConstSpMatDescr_t a, \
      cusparseConstDnVecDescr_t x, const void *beta, cusparseDnVecDescr_t y, cudaDataType compute, \
      cusparseSpMVAlg_t algorithm
cusparseStatus_t cusparseSpMV_bufferSize(__ANYWARP_FIRST, size_t* bytes);
cusparseStatus_t cusparseSpMV_preprocess(__ANYWARP_FIRST, void* buffer);
cusparseStatus_t cusparseSpMV(__ANYWARP_FIRST, void* buffer);
#undef __ANYWARP_FIRST

#define __ANYWARP_OPERATIONS cusparseHandle_t handle, cusparseOperation_t op_a, cusparseOperation_t op_b
#define __ANYWARP_FIRST                                                                                                \
  __ANYWARP_OPERATIONS, const void *alpha, cusparseConstSpMatDescr_t a, cusparseConstDnMatDescr_t b, const void *beta, \
      cusparseDnMatDescr_t c, cudaDataType compute, cusparseSpMMAlg_t algorithm
cusparseStatus_t cusparseSpMM_bufferSize(__ANYWARP_FIRST, size_t* bytes);
cusparseStatus_t cusparseSpMM_preprocess(__ANYWARP_FIRST, void* buffer);
cusparseStatus_t cusparseSpMM(__ANYWARP_FIRST, void* buffer);
#undef __ANYWARP_FIRST

#define __ANYWARP_FIRST                                                                                                \
  __ANYWARP_OPERATIONS, const void *alpha, cusparseConstDnMatDescr_t a, cusparseConstDnMatDescr_t b, const void *beta, \
      cusparseSpMatDescr_t c, cudaDataType compute, cusparseSDDMMAlg_t algorithm
cusparseStatus_t cusparseSDDMM_bufferSize(__ANYWARP_FIRST, size_t* bytes);
cusparseStatus_t cusparseSDDMM_preprocess(__ANYWARP_FIRST, void* buffer);
cusparseStatus_t cusparseSDDMM(__ANYWARP_FIRST, void* buffer);
#undef __ANYWARP_FIRST

#define __ANYWARP_TRIANGULAR(Name, ...)                                                                               \
  cusparseStatus_t cusparse##Name##_createDescr(cusparse##Name##Descr_t* plan);                                       \
  cusparseStatus_t cusparse##Name##_destroyDescr(cusparse##Name##Descr_t plan);                                       \
  cusparseStatus_t cusparse##Name##_bufferSize(__VA_ARGS__, cudaDataType compute, cusparse##Name##Alg_t algorithm,    \
                                               cusparse##Name##Descr_t plan, size_t* bytes);                          \
  cusparseStatus_t cusparse##Name##_analysis(__VA_ARGS__, cudaDataType compute, cusparse##Name##Alg_t algorithm,      \
                                             cusparse##Name##Descr_t plan, void* buffer);                             \
  cusparseStatus_t cusparse##Name##_solve(__VA_ARGS__, cudaDataType compute, cusparse##Name##Alg_t algorithm,         \
                                          cusparse##Name##Descr_t plan);                                              \
  cusparseStatus_t cusparse##Name##_updateMatrix(cusparseHandle_t handle, cusparse##Name##Descr_t plan, void* values, \
                                                 cusparse##Name##Update_t part);
__ANYWARP_TRIANGULAR(SpSV, cusparseHandle_t handle, cusparseOperation_t op, const void* alpha,
                     cusparseConstSpMatDescr_t a, cusparseConstDnVecDescr_t x, cusparseDnVecDescr_t y)
__ANYWARP_TRIANGULAR(SpSM, __ANYWARP_OPERATIONS, const void* alpha, cusparseConstSpMatDescr_t a,
                     cusparseConstDnMatDescr_t b, cusparseDnMatDescr_t c)
#undef __ANYWARP_TRIANGULAR

cusparseStatus_t cusparseSpGEMM_createDescr(cusparseSpGEMMDescr_t* plan);
cusparseStatus_t cusparseSpGEMM_destroyDescr(cusparseSpGEMMDescr_t plan);
cusparseStatus_t cusparseSpGEMM_getNumProducts(cusparseSpGEMMDescr_t plan, int64_t* count);
#define __ANYWARP_FIRST                                                                                                \
  __ANYWARP_OPERATIONS, const void *alpha, cusparseConstSpMatDescr_t a, cusparseConstSpMatDescr_t b, const void *beta, \
      cusparseSpMatDescr_t c, cudaDataType compute, cusparseSpGEMMAlg_t algorithm, cusparseSpGEMMDescr_t plan
cusparseStatus_t cusparseSpGEMM_workEstimation(__ANYWARP_FIRST, size_t* bytes, void* buffer);
cusparseStatus_t cusparseSpGEMM_estimateMemory(__ANYWARP_FIRST, float fraction, size_t* bytes, void* buffer,
                                               size_t* compute_bytes);
cusparseStatus_t cusparseSpGEMM_compute(__ANYWARP_FIRST, size_t* bytes, void* buffer);
cusparseStatus_t cusparseSpGEMM_copy(__ANYWARP_FIRST);
cusparseStatus_t cusparseSpGEMMreuse_compute(__ANYWARP_FIRST);
#undef __ANYWARP_FIRST
#define __ANYWARP_FIRST                                                                                   \
  __ANYWARP_OPERATIONS, cusparseConstSpMatDescr_t a, cusparseConstSpMatDescr_t b, cusparseSpMatDescr_t c, \
      cusparseSpGEMMAlg_t algorithm, cusparseSpGEMMDescr_t plan
cusparseStatus_t cusparseSpGEMMreuse_workEstimation(__ANYWARP_FIRST, size_t* bytes, void* buffer);
cusparseStatus_t cusparseSpGEMMreuse_nnz(__ANYWARP_FIRST, size_t* bytes2, void* buffer2, size_t* bytes3, void* buffer3,
                                         size_t* bytes4, void* buffer4);
cusparseStatus_t cusparseSpGEMMreuse_copy(__ANYWARP_FIRST, size_t* bytes, void* buffer);
#undef __ANYWARP_FIRST
#undef __ANYWARP_OPERATIONS

#define __ANYWARP_FIRST \
  cusparseHandle_t handle, cusparseConstSpMatDescr_t a, cusparseDnMatDescr_t b, cusparseSparseToDenseAlg_t algorithm
cusparseStatus_t cusparseSparseToDense_bufferSize(__ANYWARP_FIRST, size_t* bytes);
cusparseStatus_t cusparseSparseToDense(__ANYWARP_FIRST, void* buffer);
#undef __ANYWARP_FIRST

#define __ANYWARP_FIRST \
  cusparseHandle_t handle, cusparseConstDnMatDescr_t a, cusparseSpMatDescr_t b, cusparseDenseToSparseAlg_t algorithm
cusparseStatus_t cusparseDenseToSparse_bufferSize(__ANYWARP_FIRST, size_t* bytes);
cusparseStatus_t cusparseDenseToSparse_analysis(__ANYWARP_FIRST, void* buffer);
cusparseStatus_t cusparseDenseToSparse_convert(__ANYWARP_FIRST, void* buffer);
#undef __ANYWARP_FIRST
