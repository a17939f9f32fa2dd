// The descriptors of the generic API. A routine here serves both the plain function and its Const form.
#include <climits>

#include "libraries/cusparse/call.hpp"

namespace anywarp::libraries::sparse {
namespace {

using Width = cusparseIndexType_t;
using Base = cusparseIndexBase_t;

// Takes pairs of a result and its value.
void give() {}
template <class Result>
void give(Result* result, auto value, auto... rest) {
  if constexpr (std::is_same_v<Result, void*>) {
    required(result, "a result") = const_cast<void*>(value);
  } else {
    required(result, "a result") = value;
  }
  give(rest...);
}

void require_values(const void* values, cudaDataType type) {
  require_one_of(type, CUDA_R_32F, CUDA_R_8F_E5M2, "cudaDataType");
  if (is_blas_type(type) && reinterpret_cast<uintptr_t>(values) % element_size(type) != 0)
    fail(invalid_value, "the values are not aligned as their type is");
}

void check(const SparseMatrix& matrix) {
  require_at_least(std::min(matrix.rows, matrix.columns), 0, "a dimension");
  require_at_least(matrix.stored, 0, "nnz");
  require_one_of(matrix.base, CUSPARSE_INDEX_BASE_ZERO, CUSPARSE_INDEX_BASE_ONE, "cusparseIndexBase_t");
  require_values(matrix.values, matrix.type);
  for (const Width width : {matrix.outer.type, matrix.inner.type})
    require_one_of(width, CUSPARSE_INDEX_16U, CUSPARSE_INDEX_64I, "cusparseIndexType_t");
  if (matrix.outer.type != matrix.inner.type) fail(not_supported, "the offsets and the indices have different types");
  if (matrix.inner.type == CUSPARSE_INDEX_32I && std::max(matrix.rows, matrix.columns) > INT_MAX)
    fail(invalid_value, "a dimension is more than indices of 32 bits can count");
  if (matrix.format != CUSPARSE_FORMAT_SLICED_ELLPACK && matrix.stored > __int128_t{matrix.rows} * matrix.columns)
    fail(invalid_value, "{} entries do not fit in {} by {}", matrix.stored, matrix.rows, matrix.columns);
}

void check(const DenseMatrix& matrix) {
  require_at_least(std::min(matrix.rows, matrix.columns), 0, "a dimension");
  require_one_of(matrix.order, CUSPARSE_ORDER_COL, CUSPARSE_ORDER_ROW, "cusparseOrder_t");
  require_at_least(matrix.stride, matrix.order == CUSPARSE_ORDER_ROW ? matrix.columns : matrix.rows, "ld");
  if (matrix.stride > INT_MAX && std::min(matrix.rows, matrix.columns) > 1)
    refuse(not_supported, "a leading dimension of {} is more than 31 bits hold", matrix.stride);
  require_values(matrix.values, matrix.type);
}

template <class Descriptor>
void make(Descriptor** result, const auto& operand) {
  check(operand);
  required(result, "the result") = new Descriptor{operand};
}

template <class Descriptor>
Descriptor& opened(Descriptor* descriptor) {
  return required(descriptor, "the descriptor");
}

template <class Descriptor>
Descriptor& opened(Descriptor* descriptor, cusparseFormat_t format) {
  if (opened(descriptor).format != format)
    fail(invalid_value, "the matrix has cusparseFormat_t {}, not {}", int{descriptor->format}, int{format});
  return *descriptor;
}

constexpr auto create_sparse_vector = [](auto result, int64_t size, int64_t count, const void* indices,
                                         const void* values, Width width, Base base, cudaDataType type) {
  make(result,
       SparseMatrix{CUSPARSE_FORMAT_COO, size, 1, count, {indices, width}, {indices, width}, values, base, type});
};

constexpr auto get_sparse_vector = [](auto descriptor, auto size, auto count, auto indices, auto values, auto width,
                                      auto base, auto type) {
  const SparseMatrix& x = opened(descriptor);
  give(size, x.rows, count, x.stored, indices, x.outer.data, values, x.values, width, x.outer.type, base, x.base, type,
       x.type);
};

constexpr auto create_vector = [](auto result, int64_t size, const void* values, cudaDataType type) {
  make(result, DenseMatrix{size, 1, size, values, type});
};

constexpr auto get_vector = [](auto descriptor, auto size, auto values, auto type) {
  const DenseMatrix& x = opened(descriptor);
  give(size, x.rows, values, x.values, type, x.type);
};

constexpr auto create_dense = [](auto result, int64_t rows, int64_t columns, int64_t stride, const void* values,
                                 cudaDataType type, cusparseOrder_t order) {
  make(result, DenseMatrix{rows, columns, stride, values, type, order});
};

constexpr auto get_dense = [](auto descriptor, auto rows, auto columns, auto stride, auto values, auto type,
                              auto order) {
  const DenseMatrix& a = opened(descriptor);
  give(rows, a.rows, columns, a.columns, stride, a.stride, values, a.values, type, a.type, order, a.order);
};

template <cusparseFormat_t Format>
constexpr auto create_listed = [](auto result, int64_t rows, int64_t columns, int64_t count, const void* outer,
                                  const void* inner, const void* values, Width outer_width, Width width, Base base,
                                  cudaDataType type) {
  make(result, SparseMatrix{Format, rows, columns, count, {outer, outer_width}, {inner, width}, values, base, type});
};

template <cusparseFormat_t Format>
constexpr auto get_listed = [](auto descriptor, auto rows, auto columns, auto count, auto outer, auto inner,
                               auto values, auto outer_width, auto width, auto base, auto type) {
  const SparseMatrix& a = opened(descriptor, Format);
  give(rows, a.rows, columns, a.columns, count, a.stored, outer, a.outer.data, inner, a.inner.data, values, a.values,
       outer_width, a.outer.type, width, a.inner.type, base, a.base, type, a.type);
};

// COO has one type of index for both arrays.
constexpr auto with_one_width(auto routine) {
  return [=](auto descriptor, auto rows, auto columns, auto count, auto outer, auto inner, auto values, auto width,
             auto... rest) { routine(descriptor, rows, columns, count, outer, inner, values, width, width, rest...); };
}

int64_t times(int64_t size, int64_t factor) {
  if (int64_t product = 0; !__builtin_mul_overflow(size, factor, &product)) return product;
  fail(invalid_value, "the sizes {} and {} multiply to more than 63 bits hold", size, factor);
}

constexpr auto create_bsr = [](auto result, int64_t down, int64_t across, int64_t blocks, int64_t height,
                               int64_t length, const void* offsets, const void* indices, const void* values,
                               Width offset_width, Width width, Base base, cudaDataType type, cusparseOrder_t order) {
  require_at_least(height, 1, "a block's size");
  if (height != length) fail(invalid_value, "the blocks are {} by {}, but must be square", height, length);
  require_one_of(order, CUSPARSE_ORDER_COL, CUSPARSE_ORDER_ROW, "cusparseOrder_t");
  make(result, SparseMatrix{CUSPARSE_FORMAT_BSR,
                            times(down, height),
                            times(across, length),
                            times(blocks, times(height, length)),
                            {offsets, offset_width},
                            {indices, width},
                            values,
                            base,
                            type,
                            height,
                            length,
                            order});
};

constexpr auto create_blocked_ell = [](auto result, int64_t rows, int64_t columns, int64_t side, int64_t kept,
                                       const void* indices, const void* values, Width width, Base base,
                                       cudaDataType type) {
  require_at_least(side, 1, "a block's size");
  if (rows % side != 0 || columns % side != 0 || kept % side != 0)
    fail(invalid_value, "the sizes must be multiples of the block's, {}", side);
  make(result, SparseMatrix{CUSPARSE_FORMAT_BLOCKED_ELL,
                            rows,
                            columns,
                            times(rows, kept),
                            {nullptr, width},
                            {indices, width},
                            values,
                            base,
                            type,
                            side,
                            side});
};

constexpr auto get_blocked_ell = [](auto descriptor, auto rows, auto columns, auto side, auto kept, auto indices,
                                    auto values, auto width, auto base, auto type) {
  const SparseMatrix& a = opened(descriptor, CUSPARSE_FORMAT_BLOCKED_ELL);
  give(rows, a.rows, columns, a.columns, side, a.block_width, kept, a.stored / std::max<int64_t>(a.rows, 1), indices,
       a.inner.data, values, a.values, width, a.inner.type, base, a.base, type, a.type);
};

constexpr auto create_sliced_ell = [](auto result, int64_t rows, int64_t columns, int64_t count, int64_t stored,
                                      int64_t height, const void* offsets, const void* indices, const void* values,
                                      Width offset_width, Width width, Base base, cudaDataType type) {
  require_at_least(height, 1, "a slice's size");
  require_at_least(stored, count, "the number of values");
  make(result, SparseMatrix{CUSPARSE_FORMAT_SLICED_ELLPACK,
                            rows,
                            columns,
                            stored,
                            {offsets, offset_width},
                            {indices, width},
                            values,
                            base,
                            type,
                            height,
                            1,
                            CUSPARSE_ORDER_COL,
                            count});
};

template <auto Member>
constexpr auto get = [](auto descriptor, auto result) { give(result, opened(descriptor).*Member); };
constexpr auto get_values = [](auto descriptor, auto result) { give(result, opened(descriptor).values); };
constexpr auto set_values = [](auto descriptor, const void* values) {
  require_values(values, opened(descriptor).type);
  descriptor->values = values;
};

void get_size(cusparseConstSpMatDescr_t descriptor, int64_t* rows, int64_t* columns, int64_t* count) {
  const SparseMatrix& a = opened(descriptor);
  give(rows, a.rows, columns, a.columns, count, a.stored);
  if (a.format == CUSPARSE_FORMAT_SLICED_ELLPACK) *count = a.sliced_entries;
  if (a.format == CUSPARSE_FORMAT_BLOCKED_ELL) *count = a.rows * a.columns * a.block_width;  // As on a GPU.
}

template <cusparseFormat_t Format>
void set_pointers(cusparseSpMatDescr_t descriptor, void* outer, void* inner, void* values) {
  SparseMatrix changed = opened(descriptor, Format);
  std::tie(changed.outer.data, changed.inner.data, changed.values) = std::tie(outer, inner, values);
  check(changed);
  *descriptor = {changed};
}

void set_batch(SparseMatrix& matrix, int count, int64_t outer_step, int64_t inner_step, int64_t step) {
  require_at_least(count, 1, "the batch count");
  require_at_least(std::min({outer_step, inner_step, step}), 0, "a batch's stride");
  std::tie(matrix.batch, matrix.outer.batch_step, matrix.inner.batch_step, matrix.batch_step) =
      std::tie(count, outer_step, inner_step, step);
}

void set_coo_batch(cusparseSpMatDescr_t descriptor, int count, int64_t step) {
  set_batch(opened(descriptor, CUSPARSE_FORMAT_COO), count, step, step, step);
}
void set_csr_batch(cusparseSpMatDescr_t descriptor, int count, int64_t offset_step, int64_t step) {
  set_batch(opened(descriptor, CUSPARSE_FORMAT_CSR), count, offset_step, step, step);
}
void set_bsr_batch(cusparseSpMatDescr_t descriptor, int count, int64_t offset_step, int64_t index_step, int64_t step) {
  set_batch(opened(descriptor, CUSPARSE_FORMAT_BSR), count, offset_step, index_step, step);
}

void set_dense_batch(cusparseDnMatDescr_t descriptor, int count, int64_t step) {
  require_at_least(count, 1, "the batch count");
  if (step != 0) require_at_least(step, opened(descriptor).rows * descriptor->columns, "the batch's stride");
  opened(descriptor).batch = count;
  descriptor->batch_step = step;
}

void get_dense_batch(cusparseConstDnMatDescr_t descriptor, int* count, int64_t* step) {
  const DenseMatrix& a = opened(descriptor);
  give(count, a.batch, step, a.batch_step);
}

int& attribute_value(cusparseSpMatAttribute_t attribute, void* value, size_t bytes) {
  require_one_of(attribute, CUSPARSE_SPMAT_FILL_MODE, CUSPARSE_SPMAT_DIAG_TYPE, "cusparseSpMatAttribute_t");
  if (bytes != sizeof(int)) fail(invalid_value, "the attribute has {} bytes, not {}", sizeof(int), bytes);
  return required(static_cast<int*>(value), "the value");
}

void get_attribute(cusparseConstSpMatDescr_t descriptor, cusparseSpMatAttribute_t attribute, void* value,
                   size_t bytes) {
  const SparseMatrix& a = opened(descriptor);
  attribute_value(attribute, value, bytes) = attribute == CUSPARSE_SPMAT_FILL_MODE ? int{a.half} : int{a.diagonal};
}

void set_attribute(cusparseSpMatDescr_t descriptor, cusparseSpMatAttribute_t attribute, void* value, size_t bytes) {
  const int choice = attribute_value(attribute, value, bytes);
  if (attribute == CUSPARSE_SPMAT_FILL_MODE) {
    opened(descriptor).half = static_cast<cusparseFillMode_t>(choice);
  } else {
    opened(descriptor).diagonal = static_cast<cusparseDiagType_t>(choice);
  }
}

}  // namespace

#define DESCRIPTORS(Const)                                                         \
  ENTRY(Create##Const##SpVec, 7, create_sparse_vector)                             \
  ENTRY(Const##SpVecGet, 7, get_sparse_vector)                                     \
  ENTRY(Create##Const##DnVec, 3, create_vector)                                    \
  ENTRY(Const##DnVecGet, 3, get_vector)                                            \
  ENTRY(Create##Const##DnMat, 6, create_dense)                                     \
  ENTRY(Const##DnMatGet, 6, get_dense)                                             \
  ENTRY(Create##Const##Csr, 10, create_listed<CUSPARSE_FORMAT_CSR>)                \
  ENTRY(Const##CsrGet, 10, get_listed<CUSPARSE_FORMAT_CSR>)                        \
  ENTRY(Create##Const##Csc, 10, create_listed<CUSPARSE_FORMAT_CSC>)                \
  ENTRY(Const##CscGet, 10, get_listed<CUSPARSE_FORMAT_CSC>)                        \
  ENTRY(Create##Const##Coo, 9, with_one_width(create_listed<CUSPARSE_FORMAT_COO>)) \
  ENTRY(Const##CooGet, 9, with_one_width(get_listed<CUSPARSE_FORMAT_COO>))         \
  ENTRY(Create##Const##Bsr, 13, create_bsr)                                        \
  ENTRY(Create##Const##BlockedEll, 9, create_blocked_ell)                          \
  ENTRY(Const##BlockedEllGet, 9, get_blocked_ell)                                  \
  ENTRY(Create##Const##SlicedEll, 12, create_sliced_ell)
DESCRIPTORS()
DESCRIPTORS(Const)

#define OPERAND(Kind)                                           \
  ENTRY(Destroy##Kind, 0, destroy<const cusparse##Kind##Descr>) \
  ENTRY(Kind##GetValues, 1, get_values)                         \
  ENTRY(Const##Kind##GetValues, 1, get_values)                  \
  ENTRY(Kind##SetValues, 1, set_values)
OPERAND(SpVec)
OPERAND(DnVec)
OPERAND(SpMat)
OPERAND(DnMat)

ENTRY(SpVecGetIndexBase, 1, get<&SparseMatrix::base>)
ENTRY(SpMatGetIndexBase, 1, get<&SparseMatrix::base>)
ENTRY(SpMatGetFormat, 1, get<&SparseMatrix::format>)
ENTRY(SpMatGetStridedBatch, 1, get<&SparseMatrix::batch>)
ENTRY(SpMatGetSize, 3, get_size)
ENTRY(SpMatGetAttribute, 3, get_attribute)
ENTRY(SpMatSetAttribute, 3, set_attribute)
ENTRY(CsrSetPointers, 3, set_pointers<CUSPARSE_FORMAT_CSR>)
ENTRY(CscSetPointers, 3, set_pointers<CUSPARSE_FORMAT_CSC>)
ENTRY(CooSetPointers, 3, set_pointers<CUSPARSE_FORMAT_COO>)
ENTRY(CooSetStridedBatch, 2, set_coo_batch)
ENTRY(CsrSetStridedBatch, 3, set_csr_batch)
ENTRY(BsrSetStridedBatch, 4, set_bsr_batch)
ENTRY(DnMatSetStridedBatch, 2, set_dense_batch)
ENTRY(DnMatGetStridedBatch, 2, get_dense_batch)

}  // namespace anywarp::libraries::sparse
