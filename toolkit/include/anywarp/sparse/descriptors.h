/* The descriptors of cuSPARSE's generic API. Most functions have a form for constant data, with Const in its name. */
#pragma once

#define __ANYWARP_DESCRIPTORS(Const, Q)                                                                                \
  cusparseStatus_t cusparseCreate##Const##SpVec(cusparse##Const##SpVecDescr_t* vector, int64_t size, int64_t nnz,      \
                                                Q void* indices, Q void* values, cusparseIndexType_t index_type,       \
                                                cusparseIndexBase_t base, cudaDataType type);                          \
  cusparseStatus_t cusparse##Const##SpVecGet(cusparse##Const##SpVecDescr_t vector, int64_t* size, int64_t* nnz,        \
                                             Q void** indices, Q void** values, cusparseIndexType_t* index_type,       \
                                             cusparseIndexBase_t* base, cudaDataType* type);                           \
  cusparseStatus_t cusparse##Const##SpVecGetValues(cusparse##Const##SpVecDescr_t vector, Q void** values);             \
  cusparseStatus_t cusparseCreate##Const##DnVec(cusparse##Const##DnVecDescr_t* vector, int64_t size, Q void* values,   \
                                                cudaDataType type);                                                    \
  cusparseStatus_t cusparse##Const##DnVecGet(cusparse##Const##DnVecDescr_t vector, int64_t* size, Q void** values,     \
                                             cudaDataType* type);                                                      \
  cusparseStatus_t cusparse##Const##DnVecGetValues(cusparse##Const##DnVecDescr_t vector, Q void** values);             \
  cusparseStatus_t cusparseCreate##Const##DnMat(cusparse##Const##DnMatDescr_t* matrix, int64_t rows, int64_t columns,  \
                                                int64_t ld, Q void* values, cudaDataType type, cusparseOrder_t order); \
  cusparseStatus_t cusparse##Const##DnMatGet(cusparse##Const##DnMatDescr_t matrix, int64_t* rows, int64_t* columns,    \
                                             int64_t* ld, Q void** values, cudaDataType* type,                         \
                                             cusparseOrder_t* order);                                                  \
  cusparseStatus_t cusparse##Const##DnMatGetValues(cusparse##Const##DnMatDescr_t matrix, Q void** values);             \
  cusparseStatus_t cusparse##Const##SpMatGetValues(cusparse##Const##SpMatDescr_t matrix, Q void** values);             \
  __ANYWARP_COMPRESSED(Const, Q, Csr)                                                                                  \
  __ANYWARP_COMPRESSED(Const, Q, Csc)                                                                                  \
  cusparseStatus_t cusparseCreate##Const##Coo(cusparse##Const##SpMatDescr_t* matrix, int64_t rows, int64_t columns,    \
                                              int64_t nnz, Q void* row_indices, Q void* column_indices,                \
                                              Q void* values, cusparseIndexType_t index_type,                          \
                                              cusparseIndexBase_t base, cudaDataType type);                            \
  cusparseStatus_t cusparse##Const##CooGet(cusparse##Const##SpMatDescr_t matrix, int64_t* rows, int64_t* columns,      \
                                           int64_t* nnz, Q void** row_indices, Q void** column_indices,                \
                                           Q void** values, cusparseIndexType_t* index_type,                           \
                                           cusparseIndexBase_t* base, cudaDataType* type);                             \
  cusparseStatus_t cusparseCreate##Const##Bsr(cusparse##Const##SpMatDescr_t* matrix, int64_t block_rows,               \
                                              int64_t block_columns, int64_t blocks, int64_t block_height,             \
                                              int64_t block_width, Q void* offsets, Q void* indices, Q void* values,   \
                                              cusparseIndexType_t offset_type, cusparseIndexType_t index_type,         \
                                              cusparseIndexBase_t base, cudaDataType type, cusparseOrder_t order);     \
  cusparseStatus_t cusparseCreate##Const##BlockedEll(cusparse##Const##SpMatDescr_t* matrix, int64_t rows,              \
                                                     int64_t columns, int64_t block_size, int64_t stored_columns,      \
                                                     Q void* indices, Q void* values, cusparseIndexType_t index_type,  \
                                                     cusparseIndexBase_t base, cudaDataType type);                     \
  cusparseStatus_t cusparse##Const##BlockedEllGet(cusparse##Const##SpMatDescr_t matrix, int64_t* rows,                 \
                                                  int64_t* columns, int64_t* block_size, int64_t* stored_columns,      \
                                                  Q void** indices, Q void** values, cusparseIndexType_t* index_type,  \
                                                  cusparseIndexBase_t* base, cudaDataType* type);                      \
  cusparseStatus_t cusparseCreate##Const##SlicedEll(                                                                   \
      cusparse##Const##SpMatDescr_t* matrix, int64_t rows, int64_t columns, int64_t nnz, int64_t stored,               \
      int64_t slice_size, Q void* offsets, Q void* indices, Q void* values, cusparseIndexType_t offset_type,           \
      cusparseIndexType_t index_type, cusparseIndexBase_t base, cudaDataType type);
#define __ANYWARP_COMPRESSED(Const, Q, Format)                                                                         \
  cusparseStatus_t cusparseCreate##Const##Format(cusparse##Const##SpMatDescr_t* matrix, int64_t rows, int64_t columns, \
                                                 int64_t nnz, Q void* offsets, Q void* indices, Q void* values,        \
                                                 cusparseIndexType_t offset_type, cusparseIndexType_t index_type,      \
                                                 cusparseIndexBase_t base, cudaDataType type);                         \
  cusparseStatus_t cusparse##Const##Format##Get(cusparse##Const##SpMatDescr_t matrix, int64_t* rows, int64_t* columns, \
                                                int64_t* nnz, Q void** offsets, Q void** indices, Q void** values,     \
                                                cusparseIndexType_t* offset_type, cusparseIndexType_t* index_type,     \
                                                cusparseIndexBase_t* base, cudaDataType* type);
__ANYWARP_DESCRIPTORS(, )
__ANYWARP_DESCRIPTORS(Const, const)
#undef __ANYWARP_COMPRESSED
#undef __ANYWARP_DESCRIPTORS

cusparseStatus_t cusparseDestroySpVec(cusparseConstSpVecDescr_t vector);
cusparseStatus_t cusparseSpVecGetIndexBase(cusparseConstSpVecDescr_t vector, cusparseIndexBase_t* base);
cusparseStatus_t cusparseSpVecSetValues(cusparseSpVecDescr_t vector, void* values);
cusparseStatus_t cusparseDestroyDnVec(cusparseConstDnVecDescr_t vector);
cusparseStatus_t cusparseDnVecSetValues(cusparseDnVecDescr_t vector, void* values);
cusparseStatus_t cusparseDestroyDnMat(cusparseConstDnMatDescr_t matrix);
cusparseStatus_t cusparseDnMatSetValues(cusparseDnMatDescr_t matrix, void* values);
cusparseStatus_t cusparseDnMatSetStridedBatch(cusparseDnMatDescr_t matrix, int count, int64_t step);
cusparseStatus_t cusparseDnMatGetStridedBatch(cusparseConstDnMatDescr_t matrix, int* count, int64_t* step);
cusparseStatus_t cusparseDestroySpMat(cusparseConstSpMatDescr_t matrix);
cusparseStatus_t cusparseSpMatGetFormat(cusparseConstSpMatDescr_t matrix, cusparseFormat_t* format);
cusparseStatus_t cusparseSpMatGetIndexBase(cusparseConstSpMatDescr_t matrix, cusparseIndexBase_t* base);
cusparseStatus_t cusparseSpMatGetSize(cusparseConstSpMatDescr_t matrix, int64_t* rows, int64_t* columns, int64_t* nnz);
cusparseStatus_t cusparseSpMatGetStridedBatch(cusparseConstSpMatDescr_t matrix, int* count);
cusparseStatus_t cusparseSpMatSetValues(cusparseSpMatDescr_t matrix, void* values);
cusparseStatus_t cusparseSpMatGetAttribute(cusparseConstSpMatDescr_t matrix, cusparseSpMatAttribute_t attribute,
                                           void* value, size_t bytes);
cusparseStatus_t cusparseSpMatSetAttribute(cusparseSpMatDescr_t matrix, cusparseSpMatAttribute_t attribute, void* value,
                                           size_t bytes);
cusparseStatus_t cusparseCsrSetPointers(cusparseSpMatDescr_t matrix, void* offsets, void* indices, void* values);
cusparseStatus_t cusparseCscSetPointers(cusparseSpMatDescr_t matrix, void* offsets, void* indices, void* values);
cusparseStatus_t cusparseCooSetPointers(cusparseSpMatDescr_t matrix, void* rows, void* columns, void* values);
cusparseStatus_t cusparseCooSetStridedBatch(cusparseSpMatDescr_t matrix, int count, int64_t step);
cusparseStatus_t cusparseCsrSetStridedBatch(cusparseSpMatDescr_t matrix, int count, int64_t offset_step, int64_t step);
cusparseStatus_t cusparseBsrSetStridedBatch(cusparseSpMatDescr_t matrix, int count, int64_t offset_step,
                                            int64_t index_step, int64_t value_step);
