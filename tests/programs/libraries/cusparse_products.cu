// cuSPARSE's generic products, in each format and type, with their edge cases. Labels end with the enums used.
// options: -lcusparse
// engines: auto
#include "sparse.cuh"

template <class Compute>
int spmv(cusparseOperation_t op, cusparseSpMatDescr_t a, cusparseDnVecDescr_t x, cusparseDnVecDescr_t y,
         float alpha = 2, float beta = 3, int algorithm = 0) {
  const auto call = [&](auto function, auto last) {
    return function(handle, op, factor<Compute>(alpha), a, x, factor<Compute>(beta), y, type_of<Compute>,
                    cusparseSpMVAlg_t(algorithm), last);
  };
  if (const int status = call(cusparseSpMV_bufferSize, &bytes)) return 100 + status;
  return call(cusparseSpMV, workspace());
}

template <class Compute>
int spmm(cusparseOperation_t op_a, cusparseOperation_t op_b, cusparseSpMatDescr_t a, cusparseDnMatDescr_t b,
         cusparseDnMatDescr_t c, float alpha = 2, float beta = 3, int algorithm = 0) {
  const auto call = [&](auto function, auto last) {
    return function(handle, op_a, op_b, factor<Compute>(alpha), a, b, factor<Compute>(beta), c, type_of<Compute>,
                    cusparseSpMMAlg_t(algorithm), last);
  };
  if (const int status = call(cusparseSpMM_bufferSize, &bytes)) return 100 + status;
  if (const int status = call(cusparseSpMM_preprocess, workspace())) return 200 + status;
  return call(cusparseSpMM, workspace());
}

template <class Compute>
int sddmm(cusparseOperation_t op_a, cusparseOperation_t op_b, cusparseDnMatDescr_t a, cusparseDnMatDescr_t b,
          cusparseSpMatDescr_t c, float beta = 3) {
  const auto call = [&](auto function, auto last) {
    return function(handle, op_a, op_b, factor<Compute>(2), a, b, factor<Compute>(beta), c, type_of<Compute>,
                    CUSPARSE_SDDMM_ALG_DEFAULT, last);
  };
  if (const int status = call(cusparseSDDMM_bufferSize, &bytes)) return 100 + status;
  if (const int status = call(cusparseSDDMM_preprocess, workspace())) return 200 + status;
  return call(cusparseSDDMM, workspace());
}

template <class T, class Index>
void test_formats(cusparseIndexBase_t base) {
  printf("== type %d, indices of %zu bytes, base %d\n", type_of<T>, sizeof(Index), base);
  for (const Format format : {csr, csc, coo, bsr, bsr_by_columns, blocked_ell, sliced_ell}) {
    const std::string name = format_names[format];
    for (const auto op : {N, T_, H}) {
      const int m = op == N ? 4 : 6, k = 10 - m;
      T *const x = counting<T>(32), *y = counting<T>(32);
      SEE(label("SpMV " + name, op), spmv<T>(op, sparse<T, Index>(format, base), dense(k, x), dense(m, y)), y, m);
      const auto order = op == T_ ? by_rows : by_columns;
      y = counting<T>(32);
      SEE(label("SpMM " + name, op),
          spmm<T>(op, N, sparse<T, Index>(format, base), dense(k, 2, x, order, 1), dense(m, 2, y, order)), y, 2 * m);
    }
    const auto c = sparse<T, Index>(format, base);
    SEE("SDDMM " + name, sddmm<T>(N, N, dense(4, 3, counting<T>(12), by_rows), dense(3, 6, counting<T>(18)), c),
        values_of<T>(c), 12);
  }
  for (const auto op : {N, T_, H})
    for (const auto order : {by_rows, by_columns}) {
      T *const x = counting<T>(32), *const y = counting<T>(32);
      const auto a = sparse<T, Index>(csr, base);
      SEE(label("SpMM of op(B)", op, order),
          spmm<T>(N, op, a, op == N ? dense(6, 2, x, order) : dense(2, 6, x, order), dense(4, 2, y, by_rows, 1)), y,
          12);
      const auto sample = [&] {
        return sddmm<T>(op, op, op == N ? dense(4, 3, x, order) : dense(3, 4, x, order),
                        op == N ? dense(3, 6, x, order, 1) : dense(6, 3, x, order, 1), a);
      };
      if (op == H && is_complex<T>) {
        SEE_UNDEFINED(label("SDDMM of op(A), op(B)", op, order), sample());
      } else {
        SEE(label("SDDMM of op(A), op(B)", op, order), sample(), values_of<T>(a), 7);
      }
    }
}

template <class A, class X, class Y, class Compute>
void test_types() {
  Y* y = counting<Y>(32);
  const std::string types = label("", type_of<A>, type_of<X>, type_of<Y>, type_of<Compute>);
  SEE("SpMV of" + types, spmv<Compute>(N, sparse<A>(csr), dense(6, counting<X>(6)), dense(4, y)), y, 4);
  y = counting<Y>(32);
  SEE("SpMM of" + types, spmm<Compute>(N, N, sparse<A>(csr), dense(6, 2, counting<X>(12)), dense(4, 2, y)), y, 8);
  const auto c = sparse<Y>(csr);
  SEE("SDDMM of" + types, sddmm<Compute>(N, N, dense(4, 2, counting<A>(8)), dense(2, 6, counting<X>(12)), c),
      values_of<Y>(c), 7);
}

void test_edges() {
  float *const x = counting<float>(64), *const nans = array<float>(vector<float>(32, NAN)), *y;
  const auto fresh = [&](int size) { return dense(size, y = counting<float>(32)); };
  const auto a = sparse<float>(csr);
  for (const Format format : {csr, csc, coo}) {
    const auto b = sparse<float>(format);
    SEE("alpha 0 with NaNs", spmv<float>(N, b, dense(6, nans), fresh(4), 0), y, 4);
    SEE("alpha 0, beta 1 with NaNs", spmv<float>(N, b, dense(6, nans), fresh(4), 0, 1), y, 4);
    SEE("beta 0 with NaNs", spmv<float>(N, b, dense(6, x), dense(4, y = array<float>({NAN, NAN, NAN, NAN})), 2, 0), y,
        4);
    SEE("SpMM, alpha 0 with NaNs", spmm<float>(N, N, b, dense(6, 2, nans), dense(4, 2, y = counting<float>(8)), 0), y,
        8);
    SEE("SpMM, beta 0 with NaNs",
        spmm<float>(N, N, b, dense(6, 2, x), dense(4, 2, y = array<float>(vector<float>(8, NAN))), 2, 0), y, 8);
    for (const int algorithm : {1, 2, 3, 4, 5, 6, 99})
      SEE(label("SpMV algorithm", format, algorithm), spmv<float>(N, b, dense(6, x), fresh(4), 2, 3, algorithm));
    for (const int algorithm : {1, 2, 3, 4, 5, 6, 12, 13, 14, 99}) {
      SEE(label("SpMM algorithm", format, algorithm),
          spmm<float>(N, N, b, dense(6, 2, x), dense(4, 2, y), 2, 3, algorithm));
    }
  }
  SEE("short x", spmv<float>(N, a, dense(5, x), fresh(4)));
  SEE("long y", spmv<float>(N, a, dense(6, x), fresh(5)));
  SEE("bad operation", spmv<float>(cusparseOperation_t(3), a, dense(6, x), fresh(4)));
  SEE("no matrix", spmv<float>(N, nullptr, dense(6, x), fresh(4)));
  SEE("no x", spmv<float>(N, a, nullptr, fresh(4)));
  SEE("no entries", spmv<float>(N, compressed(2, 3, {0, 0, 0}, {}, x), dense(3, x), fresh(2)), y, 2);
  SEE("no rows", spmv<float>(N, compressed(0, 3, {0}, {}, x), dense(3, x), fresh(0)), y, 1);
  SEE("no columns", spmv<float>(N, compressed(2, 0, {0, 0, 0}, {}, x), dense(0, x), fresh(2)), y, 2);
  SEE("unsorted", spmv<float>(N, compressed(2, 3, {0, 3, 4}, {2, 0, 1, 1}, x), dense(3, x), fresh(2)), y, 2);
  SEE("repeated", spmv<float>(N, compressed(2, 3, {0, 3, 4}, {0, 0, 1, 1}, x), dense(3, x), fresh(2)), y, 2);
  SEE("SpMM, short B", spmm<float>(N, N, a, dense(5, 2, x), dense(4, 2, y)));
  SEE("SpMM, wide C", spmm<float>(N, N, a, dense(6, 2, x), dense(4, 3, y)));
  SEE("SDDMM, short B", sddmm<float>(N, N, dense(4, 3, x), dense(2, 6, x), a));
  const auto of_nans = compressed(1, 2, {0, 2}, {0, 1}, y = array<float>({NAN, NAN}));
  SEE("SDDMM, beta 0 with NaNs", sddmm<float>(N, N, dense(1, 3, x), dense(3, 2, x), of_nans, 0), y, 2);

  const auto in = dense(6, x);
  const auto direct = [&](auto function, cusparseHandle_t with, const float* alpha, void* buffer) {
    return function(with, N, alpha, a, in, alpha, fresh(4), CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, buffer);
  };
  SEE("no handle", direct(cusparseSpMV, nullptr, factor<float>(2), workspace()));
  SEE("no alpha", direct(cusparseSpMV, handle, nullptr, workspace()));
  SEE("preprocess", direct(cusparseSpMV_preprocess, handle, factor<float>(2), workspace()));
  SEE("after it", direct(cusparseSpMV, handle, factor<float>(2), workspace()), y, 4);
  CHECK(cusparseSetPointerMode(handle, CUSPARSE_POINTER_MODE_DEVICE));
  SEE("device factors", direct(cusparseSpMV, handle, to_device<float>({5}), workspace()), y, 4);
  CHECK(cusparseSetPointerMode(handle, CUSPARSE_POINTER_MODE_HOST));
  SEE("no buffer", cusparseSpMV(handle, N, x, sparse<float>(csr), in, x, fresh(4), CUDA_R_32F, {}, nullptr));

  cudaStream_t stream;
  CHECK(cudaStreamCreate(&stream) || cusparseSetStream(handle, stream));
  const auto out = fresh(4);
  const auto b = sparse<float>(csr);
  SEE("in a graph", through_graph(stream, [&] { return spmv<float>(N, b, in, out); }, [&] { x[0] = 9; }), y, 4);
  CHECK(cusparseSetStream(handle, nullptr));
}

void test_batches() {
  float *const x = counting<float>(64), *y;
  const auto batch = [](cusparseDnMatDescr_t matrix, int count, int step) {
    CHECK(cusparseDnMatSetStridedBatch(matrix, count, step));
    return matrix;
  };
  const auto pair = [&](Format format, int count, int offset_step = 3) {
    cusparseSpMatDescr_t a;
    int* const columns = ints({0, 2, 1, 0, 1, 2});
    if (format == csr) {
      CHECK(cusparseCreateCsr(&a, 2, 3, 3, ints({0, 2, 3, 0, 1, 3}), columns, counting<float>(6), i32, i32, zero,
                              CUDA_R_32F));
      CHECK(cusparseCsrSetStridedBatch(a, count, offset_step, 3));
    } else if (format == coo) {
      CHECK(
          cusparseCreateCoo(&a, 2, 3, 3, ints({0, 0, 1, 0, 1, 1}), columns, counting<float>(6), i32, zero, CUDA_R_32F));
      CHECK(cusparseCooSetStridedBatch(a, count, 3));
    } else {
      CHECK(cusparseCreateBsr(&a, 1, 2, 1, 2, 2, ints({0, 1, 0, 1}), ints({1, 0}), counting<float>(8), i32, i32, zero,
                              CUDA_R_32F, by_rows));
      CHECK(cusparseBsrSetStridedBatch(a, count, 2, 1, 4));
    }
    return a;
  };
  for (const Format format : {csr, coo, bsr})
    for (const int counts : {222, 122, 212, 221, 223}) {
      const int k = format == bsr ? 4 : 3, first = counts / 100, second = counts / 10 % 10, third = counts % 10;
      SEE(label("SpMM batches", format, counts),
          spmm<float>(N, N, pair(format, first), batch(dense(k, 2, x), second, 8),
                      batch(dense(2, 2, y = counting<float>(16)), third, 5)),
          y, 9);
      if (format == coo || third == 3) continue;
      const auto c = pair(format, third, 0);
      SEE(label("SDDMM batches", format, counts),
          sddmm<float>(N, N, batch(dense(2, 2, x, by_rows), first, 4),
                       batch(dense(2, k, x), second, format == csr ? 10 : 9), c),
          values_of<float>(c), 8);
    }
}

template <class T>
void test_vectors() {
  T *const values = array<T>({1, 2, 3}), *const y = counting<T>(6), result{};
  cusparseSpVecDescr_t x;
  CHECK(cusparseCreateSpVec(&x, 6, 3, ints({5, 1, 3}), values, i32, one, type_of<T>));
  const auto all = dense(6, y);
  SEE("Axpby", cusparseAxpby(handle, factor<T>(2), x, factor<T>(3), all), y, 6);
  for (const auto op : {N, T_, H}) {
    SEE(label("SpVV_bufferSize", op), cusparseSpVV_bufferSize(handle, op, x, all, &result, type_of<T>, &bytes));
    SEE(label("SpVV", op), cusparseSpVV(handle, op, x, all, &result, type_of<T>, workspace()), &result, 1);
  }
  SEE("Rot", cusparseRot(handle, factor<T>(2), factor<T>(-1), x, all), values, 3, y, 6);
  SEE("Scatter", cusparseScatter(handle, x, all), y, 6);
  SEE("Gather", cusparseGather(handle, dense(6, counting<T>(6)), x), values, 3);
  SEE("Gather from fewer", cusparseGather(handle, dense(5, y), x));
  SEE("Scatter to more", cusparseScatter(handle, x, dense(7, y)));
  SEE("Axpby to fewer", cusparseAxpby(handle, factor<T>(2), x, factor<T>(3), dense(5, y)));
  SEE("Gather from halves", cusparseGather(handle, dense(6, counting<__half>(6)), x));
}

// C = alpha A B + beta C. `how` is 0 for the usual steps, 1 with an estimate of memory, and 2 for reuse.
template <class T>
int spgemm(int how, cusparseSpMatDescr_t a, cusparseSpMatDescr_t b, cusparseIndexBase_t base, int* offsets,
           int* columns, T* values, int64_t* counts, cusparseOperation_t op = N, float beta = 0) {
  cusparseSpMatDescr_t c;
  cusparseSpGEMMDescr_t plan;
  int64_t m, n;
  CHECK(cusparseSpMatGetSize(a, &m, counts, counts) || cusparseSpMatGetSize(b, counts, &n, counts));
  CHECK(cusparseCreateCsr(&c, m, n, 0, offsets, nullptr, nullptr, i32, i32, base, type_of<T>));
  CHECK(cusparseSpGEMM_createDescr(&plan));
  const auto algorithm = how == 1 ? CUSPARSE_SPGEMM_ALG3 : CUSPARSE_SPGEMM_DEFAULT;
  size_t size[5] = {};
  const auto room = [&](int index) { return zeros<char>(size[index] + 1); };
  const auto step = [&](auto function, auto... last) {
    return function(handle, op, N, factor<T>(2), a, b, factor<T>(beta), c, type_of<T>, algorithm, plan, last...);
  };
  const auto reuse = [&](auto function, auto... last) {
    return function(handle, op, N, a, b, c, algorithm, plan, last...);
  };
  if (how == 2) {
    if (const int status = reuse(cusparseSpGEMMreuse_workEstimation, size, nullptr)) return 100 + status;
    CHECK(reuse(cusparseSpGEMMreuse_workEstimation, size, room(0)));
    CHECK(reuse(cusparseSpGEMMreuse_nnz, size + 1, nullptr, size + 2, nullptr, size + 3, nullptr));
    CHECK(reuse(cusparseSpGEMMreuse_nnz, size + 1, room(1), size + 2, room(2), size + 3, room(3)));
  } else {
    if (const int status = step(cusparseSpGEMM_workEstimation, size, nullptr)) return 100 + status;
    if (const int status = step(cusparseSpGEMM_workEstimation, size, room(0))) return 200 + status;
    CHECK(cusparseSpGEMM_getNumProducts(plan, counts + 1));
    if (how == 1) {
      CHECK(step(cusparseSpGEMM_estimateMemory, 0.5f, size + 2, nullptr, nullptr));
      CHECK(step(cusparseSpGEMM_estimateMemory, 0.5f, size + 2, room(2), size + 1));
    } else if (const int status = step(cusparseSpGEMM_compute, size + 1, nullptr)) {
      return 300 + status;
    }
    if (const int status = step(cusparseSpGEMM_compute, size + 1, room(1))) return 400 + status;
  }
  CHECK(cusparseSpMatGetSize(c, &m, &n, counts) || cusparseCsrSetPointers(c, offsets, columns, values));
  if (how == 2) {
    CHECK(reuse(cusparseSpGEMMreuse_copy, size + 4, nullptr) || reuse(cusparseSpGEMMreuse_copy, size + 4, room(4)));
    CHECK(step(cusparseSpGEMMreuse_compute) || cudaDeviceSynchronize());
    values_of<T>(a)[0] = number<T>(-5);
  }
  const int status = how == 2 ? step(cusparseSpGEMMreuse_compute) : step(cusparseSpGEMM_copy);
  CHECK(cudaDeviceSynchronize() || cusparseSpGEMM_destroyDescr(plan));
  return status;
}

template <class T>
void test_sparse_products() {
  int *offsets, *columns;
  T* values;
  int64_t counts[2];
  const auto run = [&](int how, cusparseSpMatDescr_t a, cusparseSpMatDescr_t b, cusparseIndexBase_t base,
                       auto... rest) {
    counts[1] = 0;
    return spgemm(how, a, b, base, offsets = ints({}), columns = ints({}), values = counting<T>(9), counts, rest...);
  };
  const auto right = [] {
    return compressed(6, 3, {0, 2, 3, 5, 5, 5, 6}, {1, 2, 0, 0, 2, 2}, array<T>({1, 2, 3, 4, -1, 0}));
  };
#define SEE_PRODUCT(name, ...) SEE(name, run(__VA_ARGS__), counts, 2, offsets, 5, columns, 8, values, 8)
  for (const int how : {0, 1, 2}) SEE_PRODUCT(label("SpGEMM", how), how, sparse<T>(csr), right(), zero);
  SEE_PRODUCT("SpGEMM with beta", 0, sparse<T>(csr), right(), zero, N, 3);
  SEE_PRODUCT("SpGEMMreuse with beta", 2, sparse<T>(csr), right(), zero, N, 3);
  SEE_PRODUCT("SpGEMM of mixed bases", 0, sparse<T>(csr, one), right(), one);
  SEE_PRODUCT("SpGEMM of nothing", 0, compressed(4, 6, {0, 0, 0, 0, 0}, {}, values), right(), zero);
  SEE("SpGEMM transposed", run(0, sparse<T>(csr), right(), zero, T_));
  SEE("SpGEMM of coo", run(0, sparse<T>(coo), right(), zero));
  SEE("SpGEMM of wrong shapes", run(0, right(), right(), zero));
}

template <class Probes>
void with_handle(Probes probes) {
  run_probes([=] {
    CHECK(cusparseCreate(&handle));
    workspace();
    probes();
  });
}

int main() {
  with_handle([] {
    test_formats<float, int>(zero);
    test_formats<double, int64_t>(one);
    test_formats<cuComplex, int>(one);
  });
  with_handle([] {
    test_types<cuDoubleComplex, cuDoubleComplex, cuDoubleComplex, cuDoubleComplex>();
    test_types<__half, __half, __half, float>();
    test_types<__half, __half, float, float>();
    test_types<__nv_bfloat16, __nv_bfloat16, __nv_bfloat16, float>();
    test_types<__nv_bfloat16, __nv_bfloat16, float, float>();
    test_types<int8_t, int8_t, int, int>();
    test_types<int8_t, int8_t, float, float>();
    test_types<float, double, double, double>();
    test_types<float, cuComplex, cuComplex, cuComplex>();
    test_types<double, cuDoubleComplex, cuDoubleComplex, cuDoubleComplex>();
    test_types<float, float, float, double>();
    test_types<double, float, float, float>();
    test_types<__half, __half, __half, __half>();
    test_edges();
    test_batches();
  });
  with_handle([] {
    test_vectors<float>(), test_vectors<cuDoubleComplex>();
    test_sparse_products<float>(), test_sparse_products<cuDoubleComplex>();
  });
}

// recorded: NVIDIA H100 80GB HBM3, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda -lcusparse
