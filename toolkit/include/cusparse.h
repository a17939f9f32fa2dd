/* cuSPARSE. Link with -lcusparse. */
#ifndef CUSPARSE_H_
#define CUSPARSE_H_

#include "anywarp/sparse/types.h"

#ifdef __cplusplus
extern "C" {
#endif

cusparseStatus_t cusparseCreate(cusparseHandle_t* handle);
cusparseStatus_t cusparseDestroy(cusparseHandle_t handle);
cusparseStatus_t cusparseGetVersion(cusparseHandle_t handle, int* version);
cusparseStatus_t cusparseGetProperty(libraryPropertyType part, int* value);
const char* cusparseGetErrorName(cusparseStatus_t status);
const char* cusparseGetErrorString(cusparseStatus_t status);
cusparseStatus_t cusparseSetStream(cusparseHandle_t handle, cudaStream_t stream);
cusparseStatus_t cusparseGetStream(cusparseHandle_t handle, cudaStream_t* stream);
cusparseStatus_t cusparseSetPointerMode(cusparseHandle_t handle, cusparsePointerMode_t mode);
cusparseStatus_t cusparseGetPointerMode(cusparseHandle_t handle, cusparsePointerMode_t* mode);

cusparseStatus_t cusparseCreateMatDescr(cusparseMatDescr_t* kind);
cusparseStatus_t cusparseDestroyMatDescr(cusparseMatDescr_t kind);
cusparseStatus_t cusparseSetMatType(cusparseMatDescr_t kind, cusparseMatrixType_t type);
cusparseStatus_t cusparseSetMatFillMode(cusparseMatDescr_t kind, cusparseFillMode_t half);
cusparseStatus_t cusparseSetMatDiagType(cusparseMatDescr_t kind, cusparseDiagType_t diagonal);
cusparseStatus_t cusparseSetMatIndexBase(cusparseMatDescr_t kind, cusparseIndexBase_t base);
cusparseMatrixType_t cusparseGetMatType(const cusparseMatDescr_t kind);
cusparseFillMode_t cusparseGetMatFillMode(const cusparseMatDescr_t kind);
cusparseDiagType_t cusparseGetMatDiagType(const cusparseMatDescr_t kind);
cusparseIndexBase_t cusparseGetMatIndexBase(const cusparseMatDescr_t kind);

#include "anywarp/sparse/descriptors.h"
#include "anywarp/sparse/generic.h"
#include "anywarp/sparse/legacy.h"

#ifdef __cplusplus
}
#endif

#endif
