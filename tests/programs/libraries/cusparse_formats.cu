// cuSPARSE's handle and descriptors, its sorts, and its conversions between formats.
// options: -lcusparse
// engines: auto
#include "sparse.cuh"

constexpr auto r32 = CUDA_R_32F;

void test_handle() {
  int number = -1;
  cudaStream_t stream;
  cusparsePointerMode_t mode;
  cusparseHandle_t other;
  TRY(cusparseGetVersion(handle, &number), number / 1000);
  TRY(cusparseGetProperty(MAJOR_VERSION, &number), number);
  TRY(cusparseGetProperty(MINOR_VERSION, &number), number);
  TRY(cusparseGetProperty(libraryPropertyType(3), &number));
  TRY(cusparseGetStream(handle, &stream), stream);
  TRY(cusparseGetPointerMode(handle, &mode), mode);
  TRY(cusparseSetPointerMode(handle, cusparsePointerMode_t(2)));
  TRY(cusparseSetStream(nullptr, nullptr));
  TRY(cusparseCreate(nullptr));
  TRY(cusparseCreate(&other) || cusparseDestroy(other));
  TRY(cusparseDestroy(nullptr));
  for (int status = 0; status < 13; ++status)
    printf("%s: %s\n", cusparseGetErrorName(cusparseStatus_t(status)),
           cusparseGetErrorString(cusparseStatus_t(status)));
  cusparseMatDescr_t kind;
#define KIND \
  cusparseGetMatType(kind), cusparseGetMatFillMode(kind), cusparseGetMatDiagType(kind), cusparseGetMatIndexBase(kind)
  TRY(cusparseCreateMatDescr(&kind), KIND);
  TRY(cusparseSetMatType(kind, CUSPARSE_MATRIX_TYPE_TRIANGULAR) ||
          cusparseSetMatFillMode(kind, CUSPARSE_FILL_MODE_UPPER),
      KIND);
  TRY(cusparseSetMatDiagType(kind, CUSPARSE_DIAG_TYPE_UNIT) || cusparseSetMatIndexBase(kind, one), KIND);
  TRY(cusparseSetMatType(kind, cusparseMatrixType_t(4)));
  TRY(cusparseSetMatFillMode(kind, cusparseFillMode_t(2)));
  TRY(cusparseSetMatDiagType(kind, cusparseDiagType_t(2)));
  TRY(cusparseSetMatIndexBase(kind, cusparseIndexBase_t(2)));
  TRY(cusparseDestroyMatDescr(kind));
  TRY(cusparseDestroyMatDescr(nullptr));
  printf("%d %d %d %d %d %d, %d %d, %d %d, %d %d, %d %d %d %d %d %d, %d %d %d %d %d %d %d %d %d, %d %d %d %d %d\n",
         CUSPARSE_FORMAT_CSR, CUSPARSE_FORMAT_CSC, CUSPARSE_FORMAT_COO, CUSPARSE_FORMAT_BLOCKED_ELL,
         CUSPARSE_FORMAT_BSR, CUSPARSE_FORMAT_SLICED_ELLPACK, by_rows, by_columns, i32, i64,
         CUSPARSE_CSR2CSC_ALG_DEFAULT, CUSPARSE_CSR2CSC_ALG1, CUSPARSE_SPMV_COO_ALG1, CUSPARSE_SPMV_COO_ALG2,
         CUSPARSE_SPMV_CSR_ALG1, CUSPARSE_SPMV_CSR_ALG2, CUSPARSE_SPMV_SELL_ALG1, CUSPARSE_SPMV_BSR_ALG1,
         CUSPARSE_SPMM_COO_ALG1, CUSPARSE_SPMM_COO_ALG2, CUSPARSE_SPMM_COO_ALG3, CUSPARSE_SPMM_COO_ALG4,
         CUSPARSE_SPMM_CSR_ALG1, CUSPARSE_SPMM_CSR_ALG2, CUSPARSE_SPMM_CSR_ALG3, CUSPARSE_SPMM_BLOCKED_ELL_ALG1,
         CUSPARSE_SPMM_BSR_ALG1, CUSPARSE_SPGEMM_CSR_ALG_DETERMINITIC, CUSPARSE_SPGEMM_CSR_ALG_NONDETERMINITIC,
         CUSPARSE_SPGEMM_ALG1, CUSPARSE_SPGEMM_ALG2, CUSPARSE_SPGEMM_ALG3);
}

void test_descriptors() {
  int *const p = ints({}), *const q = p + 64, count;
  float* const v = counting<float>(64);
  int64_t m, n, k, l;
  void *first, *second, *third;
  const void *fixed, *fixed_too, *fixed_values;
  cusparseIndexType_t width, other_width;
  cusparseIndexBase_t base;
  cusparseOrder_t order;
  cusparseFormat_t format;
  cudaDataType type;

  cusparseSpVecDescr_t x;
  cusparseConstSpVecDescr_t fixed_x;
  TRY(cusparseCreateSpVec(&x, 3, 4, p, v, i32, zero, r32));
  TRY(cusparseCreateSpVec(&x, -1, 0, p, v, i32, zero, r32));
  TRY(cusparseCreateSpVec(&x, 5, 2, nullptr, v, i32, zero, r32));
  TRY(cusparseCreateSpVec(&x, 5, 2, p, v, i64, one, r32) || cusparseSpVecSetValues(x, v + 4));
  TRY(cusparseSpVecGet(x, &m, &n, &first, &second, &width, &base, &type), m, n, first == p, second == v + 4, width,
      base, type);
  TRY(cusparseSpVecGetValues(x, &first) || cusparseSpVecGetIndexBase(x, &base) || cusparseDestroySpVec(x),
      first == v + 4, base);
  TRY(cusparseCreateConstSpVec(&fixed_x, 6, 1, p, v, i32, zero, r32) || cusparseConstSpVecGetValues(fixed_x, &fixed),
      fixed == v);
  TRY(cusparseConstSpVecGet(fixed_x, &m, &n, &fixed, &fixed_values, &width, &base, &type), m, n, fixed == p, width);

  cusparseDnVecDescr_t y;
  cusparseConstDnVecDescr_t fixed_y;
  TRY(cusparseCreateDnVec(&y, -1, v, r32));
  TRY(cusparseCreateDnVec(&y, 0, nullptr, r32));
  TRY(cusparseCreateDnVec(&y, 3, nullptr, r32));
  TRY(cusparseCreateDnVec(&y, 3, (char*)v + 1, r32));
  TRY(cusparseCreateDnVec(&y, 3, v, cudaDataType(99)));
  TRY(cusparseCreateDnVec(nullptr, 3, v, r32));
  TRY(cusparseCreateDnVec(&y, 3, v, r32) || cusparseDnVecSetValues(y, v + 4) || cusparseDnVecGetValues(y, &first),
      first == v + 4);
  TRY(cusparseDnVecSetValues(y, nullptr));
  TRY(cusparseDnVecGet(y, &m, &first, &type) || cusparseDestroyDnVec(y), m, type);
  TRY(cusparseCreateConstDnVec(&fixed_y, 3, v, r32) || cusparseConstDnVecGetValues(fixed_y, &fixed), fixed == v);
  TRY(cusparseConstDnVecGet(fixed_y, &m, &fixed, &type), m, type);
  TRY(cusparseDestroyDnVec(nullptr));

  cusparseDnMatDescr_t b;
  cusparseConstDnMatDescr_t fixed_b;
  TRY(cusparseCreateDnMat(&b, 3, 4, 2, v, r32, by_columns));
  TRY(cusparseCreateDnMat(&b, 3, 4, 3, v, r32, by_rows));
  TRY(cusparseCreateDnMat(&b, 0, 4, 0, nullptr, r32, by_columns));
  TRY(cusparseCreateDnMat(&b, 3, -1, 3, v, r32, by_columns));
  TRY(cusparseCreateDnMat(&b, 3, 4, 4, nullptr, r32, by_columns));
  TRY(cusparseCreateDnMat(&b, 3, 4, 4, v, r32, cusparseOrder_t(0)));
  TRY(cusparseCreateDnMat(&b, 3, 4, 5, v, r32, by_rows) || cusparseDnMatGetStridedBatch(b, &count, &k), count, k);
  TRY(cusparseDnMatSetStridedBatch(b, 0, 20));
  TRY(cusparseDnMatSetStridedBatch(b, 2, -1));
  TRY(cusparseDnMatSetStridedBatch(b, 2, 0));
  TRY(cusparseDnMatSetStridedBatch(b, 2, 3));
  TRY(cusparseDnMatSetStridedBatch(b, 2, 20) || cusparseDnMatGetStridedBatch(b, &count, &k), count, k);
  TRY(cusparseDnMatSetValues(b, v + 4) || cusparseDnMatGetValues(b, &first), first == v + 4);
  TRY(cusparseDnMatGet(b, &m, &n, &k, &first, &type, &order) || cusparseDestroyDnMat(b), m, n, k, type, order);
  TRY(cusparseCreateConstDnMat(&fixed_b, 3, 4, 3, v, r32, by_columns) || cusparseConstDnMatGetValues(fixed_b, &fixed),
      fixed == v);
  TRY(cusparseConstDnMatGet(fixed_b, &m, &n, &k, &fixed, &type, &order), m, n, k, order);

  cusparseSpMatDescr_t a;
  cusparseConstSpMatDescr_t fixed_a;
  TRY(cusparseCreateCsr(&a, -1, 4, 0, p, q, v, i32, i32, zero, r32));
  TRY(cusparseCreateCsr(&a, 3, 4, -1, p, q, v, i32, i32, zero, r32));
  TRY(cusparseCreateCsr(&a, 3, 4, 13, p, q, v, i32, i32, zero, r32));
  TRY(cusparseCreateCsr(&a, 3, 4, 5, nullptr, q, v, i32, i32, zero, r32));
  TRY(cusparseCreateCsr(&a, 3, 4, 5, p, nullptr, v, i32, i32, zero, r32));
  TRY(cusparseCreateCsr(&a, 3, 4, 5, p, q, nullptr, i32, i32, zero, r32));
  TRY(cusparseCreateCsr(&a, 3, 4, 0, nullptr, nullptr, nullptr, i32, i32, zero, r32));
  TRY(cusparseCreateCsr(&a, 3, 4, 5, p, q, v, i64, i32, zero, r32));
  TRY(cusparseCreateCsr(&a, 3, 4, 5, p, q, v, i32, i64, zero, r32));
  TRY(cusparseCreateCsr(&a, 3, 4, 5, p, q, v, cusparseIndexType_t(1), cusparseIndexType_t(1), zero, r32));
  TRY(cusparseCreateCsr(&a, 3, 4, 5, p, q, v, cusparseIndexType_t(9), i32, zero, r32));
  TRY(cusparseCreateCsr(&a, 3, 4, 5, p, q, v, i32, i32, cusparseIndexBase_t(2), r32));
  TRY(cusparseCreateCsr(&a, 3, 1ll << 32, 5, p, q, v, i32, i32, zero, r32));
  TRY(cusparseCreateCsr(&a, 3, 4, 5, p, q, v, i32, i32, one, r32) || cusparseCsrSetPointers(a, q, p, v + 4));
  TRY(cusparseCsrGet(a, &m, &n, &k, &first, &second, &third, &width, &other_width, &base, &type), m, n, k, first == q,
      base);
  TRY(cusparseSpMatGetFormat(a, &format) || cusparseSpMatGetIndexBase(a, &base) ||
          cusparseSpMatGetStridedBatch(a, &count),
      format, base, count);
  TRY(cusparseSpMatSetValues(a, v) || cusparseConstSpMatGetValues(a, &fixed), fixed == v);
  TRY(cusparseCooGet(a, &m, &n, &k, &first, &second, &third, &width, &base, &type));
  TRY(cusparseCscSetPointers(a, p, q, v));
  TRY(cusparseCooSetStridedBatch(a, 2, 5));
  TRY(cusparseCsrSetStridedBatch(a, 0, 4, 5));
  TRY(cusparseSpMatGetAttribute(a, CUSPARSE_SPMAT_FILL_MODE, &count, 4), count);
  TRY(cusparseSpMatGetAttribute(a, CUSPARSE_SPMAT_DIAG_TYPE, &count, 4), count);
  TRY(cusparseSpMatGetAttribute(a, CUSPARSE_SPMAT_DIAG_TYPE, &m, 8));
  TRY(cusparseSpMatSetAttribute(a, cusparseSpMatAttribute_t(2), &count, 4));
  TRY(cusparseSpMatSetAttribute(a, CUSPARSE_SPMAT_FILL_MODE, &(count = 2), 4));
  TRY(cusparseDestroySpMat(a));
  TRY(cusparseCreateCsc(&a, 3, 4, 5, p, q, v, i32, i32, zero, r32) || cusparseCscSetPointers(a, q, p, v));
  TRY(cusparseCscGet(a, &m, &n, &k, &first, &second, &third, &width, &other_width, &base, &type), m, n, k, first == q);
  TRY(cusparseCreateCoo(&a, 3, 4, 5, p, q, v, i64, zero, r32) || cusparseCooSetPointers(a, q, p, v));
  TRY(cusparseCooGet(a, &m, &n, &k, &first, &second, &third, &width, &base, &type), m, n, k, first == q, width);
  TRY(cusparseCreateBsr(&a, 3, 4, 5, 2, 3, p, q, v, i32, i32, zero, r32, by_rows));
  TRY(cusparseCreateBsr(&a, 3, 4, 5, 0, 0, p, q, v, i32, i32, zero, r32, by_rows));
  TRY(cusparseCreateBlockedEll(&a, 5, 6, 2, 4, p, v, i32, zero, r32));
  for (const Format each : {bsr, blocked_ell, sliced_ell})
    TRY(cusparseSpMatGetSize(sparse<float>(each), &m, &n, &k), m, n, k);
  TRY(cusparseBlockedEllGet(sparse<float>(blocked_ell), &m, &n, &k, &l, &first, &second, &width, &base, &type), m, n, k,
      l);
  TRY(cusparseCreateConstCsr(&fixed_a, 3, 4, 5, p, q, v, i32, i32, zero, r32));
  TRY(cusparseConstCsrGet(fixed_a, &m, &n, &k, &fixed, &fixed_too, &fixed_values, &width, &other_width, &base, &type),
      m, n, k);
  TRY(cusparseCreateConstCsc(&fixed_a, 3, 4, 5, p, q, v, i32, i32, zero, r32));
  TRY(cusparseConstCscGet(fixed_a, &m, &n, &k, &fixed, &fixed_too, &fixed_values, &width, &other_width, &base, &type),
      m, n, k);
  TRY(cusparseCreateConstCoo(&fixed_a, 3, 4, 5, p, q, v, i32, zero, r32));
  TRY(cusparseConstCooGet(fixed_a, &m, &n, &k, &fixed, &fixed_too, &fixed_values, &width, &base, &type), m, n, k);
  TRY(cusparseCreateConstBlockedEll(&fixed_a, 4, 6, 2, 4, p, v, i32, zero, r32));
  TRY(cusparseConstBlockedEllGet(fixed_a, &m, &n, &k, &l, &fixed, &fixed_values, &width, &base, &type), m, n, k, l);
  TRY(cusparseCreateConstBsr(&fixed_a, 3, 4, 5, 2, 2, p, q, v, i32, i32, zero, r32, by_rows) ||
          cusparseSpMatGetFormat(fixed_a, &format),
      format);
  TRY(cusparseCreateConstSlicedEll(&fixed_a, 4, 6, 7, 10, 2, p, q, v, i32, i32, zero, r32) ||
          cusparseSpMatGetFormat(fixed_a, &format),
      format);
}

template <class T>
void test_dense() {
  for (const Format format : {csr, csc, coo, bsr, blocked_ell, sliced_ell})
    for (const auto order : {by_rows, by_columns}) {
      const auto base = order == by_rows ? one : zero;
      T* const all = counting<T>(32);
      auto a = sparse<T>(format, base);
      const auto b = dense(4, 6, all, order, 1);
      const auto expand = [&](auto function, auto last) {
        return function(handle, a, b, CUSPARSE_SPARSETODENSE_ALG_DEFAULT, last);
      };
      SEE(label("to dense, size", format, order), expand(cusparseSparseToDense_bufferSize, &bytes));
      SEE(label("to dense", format, order), expand(cusparseSparseToDense, workspace()), all, 30);

      int *const first = ints({0, 2, 1, 0}), *const second = ints({});
      T* const values = array<T>({});
      if (format == csr) CHECK(cusparseCreateCsr(&a, 4, 6, 0, first, nullptr, nullptr, i32, i32, base, type_of<T>));
      if (format == csc) CHECK(cusparseCreateCsc(&a, 4, 6, 0, first, nullptr, nullptr, i32, i32, base, type_of<T>));
      if (format == coo) CHECK(cusparseCreateCoo(&a, 4, 6, 0, nullptr, nullptr, nullptr, i32, base, type_of<T>));
      if (format == blocked_ell) CHECK(cusparseCreateBlockedEll(&a, 4, 6, 2, 4, first, values, i32, zero, type_of<T>));
      int64_t size[3] = {};
      const auto step = [&](auto function, auto last) {
        return function(handle, b, a, CUSPARSE_DENSETOSPARSE_ALG_DEFAULT, last);
      };
      const auto compress = [&]() -> int {
        if (const int status = step(cusparseDenseToSparse_bufferSize, &bytes)) return 100 + status;
        if (const int status = step(cusparseDenseToSparse_analysis, workspace())) return 200 + status;
        CHECK(cusparseSpMatGetSize(a, size, size + 1, size + 2));
        if (format == csr) CHECK(cusparseCsrSetPointers(a, first, second, values));
        if (format == csc) CHECK(cusparseCscSetPointers(a, first, second, values));
        if (format == coo) CHECK(cusparseCooSetPointers(a, first, second, values));
        return step(cusparseDenseToSparse_convert, workspace());
      };
      SEE(label("from dense", format, order), compress(), size, 3, first, 7, second, 7, values,
          format == blocked_ell ? 16 : 7);
    }
  SEE("to a smaller one", cusparseSparseToDense(handle, sparse<T>(csr), dense(4, 5, counting<T>(32)), {}, workspace()));
  SEE("to another type",
      cusparseSparseToDense(handle, sparse<T>(csr), dense(4, 6, counting<double>(32)), {}, workspace()));
}

void test_sorts() {
  cusparseMatDescr_t kind;
  CHECK(cusparseCreateMatDescr(&kind));
  int *rows, *columns, *order, *const offsets = ints({0, 3, 3, 6});
  const auto fresh = [&] {
    return rows = ints({2, 0, 2, 0, 1, 0}), columns = ints({3, 2, 0, 1, 2, 1}), order = ints({10, 11, 12, 13, 14, 15}),
           0;
  };
  SEE("identity", (fresh(), cusparseCreateIdentityPermutation(handle, 4, order)), order, 6);
  SEE("identity of -1", cusparseCreateIdentityPermutation(handle, -1, order));
  SEE("sizes", cusparseXcoosort_bufferSizeExt(handle, 3, 4, 6, rows, columns, &bytes) ||
                   cusparseXcsrsort_bufferSizeExt(handle, 3, 4, 6, offsets, columns, &bytes) ||
                   cusparseXcscsort_bufferSizeExt(handle, 4, 3, 6, offsets, columns, &bytes));
  SEE("by row", (fresh(), cusparseXcoosortByRow(handle, 3, 4, 6, rows, columns, order, workspace())), rows, 6, columns,
      6, order, 6);
  SEE("by column", (fresh(), cusparseXcoosortByColumn(handle, 3, 4, 6, rows, columns, order, workspace())), rows, 6,
      columns, 6, order, 6);
  SEE("csr", (fresh(), cusparseXcsrsort(handle, 3, 4, 6, kind, offsets, columns, order, workspace())), columns, 6,
      order, 6);
  SEE("csc", (fresh(), cusparseXcscsort(handle, 4, 3, 6, kind, offsets, columns, order, workspace())), columns, 6,
      order, 6);
  SEE("coo without an order", (fresh(), cusparseXcoosortByRow(handle, 3, 4, 6, rows, columns, nullptr, workspace())),
      rows, 6);
  SEE("csr without an order",
      (fresh(), cusparseXcsrsort(handle, 3, 4, 6, kind, offsets, columns, nullptr, workspace())), columns, 6);
  SEE("coo of nothing", cusparseXcoosortByRow(handle, 3, 4, 0, nullptr, nullptr, nullptr, workspace()));
  SEE("coo of -1", cusparseXcoosortByRow(handle, 3, 4, -1, rows, columns, order, workspace()));
  SEE("coo without a buffer", cusparseXcoosortByRow(handle, 3, 4, 6, rows, columns, order, nullptr));
  CHECK(cusparseSetMatIndexBase(kind, one));
  SEE("csr from 1",
      (fresh(), cusparseXcsrsort(handle, 3, 4, 6, kind, ints({1, 3, 4, 7}), columns = ints({4, 1, 2, 3, 1, 2}), order,
                                 workspace())),
      columns, 6, order, 6);
  for (const auto base : {zero, one}) {
    int* const out = ints({9, 9, 9, 9, 9, 9});
    SEE("coo2csr", cusparseXcoo2csr(handle, indices<int>({1, 1, 3, 3, 3}, base), 5, 5, out, base), out, 6);
    SEE("csr2coo", cusparseXcsr2coo(handle, out, 5, 5, rows, base), rows, 5);
    SEE("coo2csr of nothing", cusparseXcoo2csr(handle, rows, 0, 3, out, base), out, 6);
  }
  SEE("coo2csr of -1", cusparseXcoo2csr(handle, rows, -1, 3, order, zero));
  SEE("csr2coo of -1", cusparseXcsr2coo(handle, offsets, 6, -1, order, zero));
}

#define CONVERSIONS(X, T)                                                                                              \
  for (const int choice : {0, 1}) {                                                                                    \
    const auto base = cusparseIndexBase_t(choice);                                                                     \
    const auto direction = cusparseDirection_t(choice);                                                                \
    cusparseMatDescr_t from, to;                                                                                       \
    CHECK(cusparseCreateMatDescr(&from) || cusparseCreateMatDescr(&to) || cusparseSetMatIndexBase(from, base));        \
    int *const offsets = indices<int>({0, 3, 3, 5}, base), *const at = indices<int>({0, 2, 4, 1, 2}, base), count = 0; \
    int *const starts = ints({}), *const places = ints({}), *const last_starts = ints({}),                             \
               *const last_places = ints({});                                                                          \
    T *const values = array<T>({1, 2, 3, 4, 5}), *const out = counting<T>(32), *const last = counting<T>(32);          \
    const auto transpose = [&](auto function, auto end) {                                                              \
      return function(handle, 3, 5, 5, values, offsets, at, out, starts, places, type_of<T>,                           \
                      cusparseAction_t(!choice), base, CUSPARSE_CSR2CSC_ALG1, end);                                    \
    };                                                                                                                 \
    SEE(#X " csr2csc", transpose(cusparseCsr2cscEx2_bufferSize, &bytes) || transpose(cusparseCsr2cscEx2, workspace()), \
        starts, 6, places, 5, out, 5);                                                                                 \
    SEE("csr2bsrNnz", cusparseXcsr2bsrNnz(handle, direction, 3, 5, from, offsets, at, 2, to, starts, &count), &count,  \
        1, starts, 3);                                                                                                 \
    SEE("csr2bsr",                                                                                                     \
        cusparse##X##csr2bsr(handle, direction, 3, 5, from, values, offsets, at, 2, to, out, starts, places), places,  \
        5, out, 20);                                                                                                   \
    SEE("bsr2csr",                                                                                                     \
        cusparse##X##bsr2csr(handle, direction, 2, 3, to, out, starts, places, 2, from, last, last_starts,             \
                             last_places),                                                                             \
        last_starts, 5, last_places, 20, last, 20);                                                                    \
    SEE("nnz", cusparse##X##nnz(handle, direction, 3, 4, from, last, 4, starts, &count), &count, 1, starts, 4);        \
    SEE("blocks of 0", cusparseXcsr2bsrNnz(handle, direction, 3, 5, from, offsets, at, 0, to, starts, &count));        \
    SEE("nnz with a short lda", cusparse##X##nnz(handle, direction, 3, 4, from, last, 2, starts, &count));             \
  }

int main() {
  run_probes([] {
    CHECK(cusparseCreate(&handle));
    test_handle();
    test_descriptors();
    test_dense<float>(), test_dense<cuDoubleComplex>();
    test_sorts();
    EACH_TYPE(CONVERSIONS)
  });
}

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda -lcusparse
