// One matrix of 4 by 6 in each of cuSPARSE's formats, and dense operands.
#pragma once

#include <cusparse.h>

#include "arrays.cuh"

constexpr auto N = CUSPARSE_OPERATION_NON_TRANSPOSE, T_ = CUSPARSE_OPERATION_TRANSPOSE,
               H = CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE;
constexpr auto i32 = CUSPARSE_INDEX_32I, i64 = CUSPARSE_INDEX_64I;
constexpr auto zero = CUSPARSE_INDEX_BASE_ZERO, one = CUSPARSE_INDEX_BASE_ONE;
constexpr auto by_rows = CUSPARSE_ORDER_ROW, by_columns = CUSPARSE_ORDER_COL;
inline cusparseHandle_t handle;
inline size_t bytes;

enum Format { csr, csc, coo, bsr, bsr_by_columns, blocked_ell, sliced_ell };
inline const char* const format_names[] = {"csr", "csc", "coo", "bsr", "bsr by columns", "blocked ell", "sliced ell"};

template <class Index>
Index* indices(vector<int> values, int base) {
  for (int& value : values) value += value < 0 ? 0 : base;
  return managed(vector<Index>(values.begin(), values.end()), 256);
}

template <class T, class Index = int>
cusparseSpMatDescr_t sparse(Format format, cusparseIndexBase_t base = zero) {
  const auto width = sizeof(Index) == 4 ? i32 : i64;
  const auto at = [&](vector<int> values) { return indices<Index>(values, base); };
  T *const values = array<T>({1, 2, 3, 4, 5, 6, 7}), *const blocks =
                                                         array<T>({1, 0, 2, 3, 0, 4, 5, 6, 7, 8, 0, 9, 1, 2, 3, 4});
  cusparseSpMatDescr_t a = nullptr;
  const auto type = type_of<T>;
  if (format == csr)
    CHECK(cusparseCreateCsr(&a, 4, 6, 7, at({0, 3, 3, 5, 7}), at({0, 2, 5, 1, 2, 0, 3}), values, width, width, base,
                            type));
  if (format == csc)
    CHECK(cusparseCreateCsc(&a, 4, 6, 7, at({0, 2, 3, 5, 6, 6, 7}), at({0, 3, 2, 0, 2, 3, 0}), values, width, width,
                            base, type));
  if (format == coo)
    CHECK(cusparseCreateCoo(&a, 4, 6, 7, at({0, 0, 0, 2, 2, 3, 3}), at({0, 2, 5, 1, 2, 0, 3}), values, width, base,
                            type));
  if (format == bsr || format == bsr_by_columns) {
    CHECK(cusparseCreateBsr(&a, 2, 3, 3, 2, 2, at({0, 2, 3}), at({0, 2, 1}), blocks, width, width, base, type,
                            format == bsr ? by_rows : by_columns));
  }
  if (format == blocked_ell)
    CHECK(cusparseCreateBlockedEll(&a, 4, 6, 2, 4, at({0, 2, 1, -1}), blocks, width, base, type));
  if (format == sliced_ell) {
    CHECK(cusparseCreateSlicedEll(&a, 4, 6, 7, 10, 2, at({0, 6, 10}), at({0, -1, 2, -1, 5, -1, 1, 0, 2, 3}),
                                  array<T>({1, 0, 2, 0, 3, 0, 4, 6, 5, 7}), width, width, base, type));
  }
  return a;
}

template <class T>
cusparseSpMatDescr_t compressed(int rows, int columns, vector<int> offsets, vector<int> at, T* values) {
  cusparseSpMatDescr_t a;
  CHECK(cusparseCreateCsr(&a, rows, columns, at.size(), ints(offsets), ints(at), values, i32, i32, zero, type_of<T>));
  return a;
}

template <class T>
cusparseDnVecDescr_t dense(int size, T* values) {
  cusparseDnVecDescr_t x;
  CHECK(cusparseCreateDnVec(&x, size, values, type_of<T>));
  return x;
}

template <class T>
cusparseDnMatDescr_t dense(int rows, int columns, T* values, cusparseOrder_t order = by_columns, int gap = 0) {
  cusparseDnMatDescr_t x;
  CHECK(cusparseCreateDnMat(&x, rows, columns, (order == by_rows ? columns : rows) + gap, values, type_of<T>, order));
  return x;
}

template <class T>
T* values_of(cusparseSpMatDescr_t a) {
  void* values;
  CHECK(cusparseSpMatGetValues(a, &values));
  return static_cast<T*>(values);
}

template <class T>
const T* factor(float value) {
  return new T(number<T>(value, value != 0 && value != 1));
}
