// A tridiagonal matrix in any of cuSPARSE's formats, perhaps with a fault, and whatever else a routine needs.
#pragma once

#include <cuda_runtime.h>
#include <cusolverDn.h>
#include <cusolverRf.h>
#include <cusolverSp_LOWLEVEL_PREVIEW.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <string>
#include <vector>

struct Case {
  std::string format = "csr", fault;
  int n = 6, base = 0;
  bool is_wide = false, on_host = false, fills_results = false;
};

// Results are left unwritten, and device memory is such that the host cannot touch it.
struct Operands : Case {
  std::vector<std::pair<void*, size_t>> arrays;
  std::string culprit;  // As the error must name it.
  int count = 0, order = n, *starts = nullptr, *places = nullptr;
  double* values = nullptr;
  cudaStream_t stream;
  cusparseHandle_t handle;
  cusolverSpHandle_t solver;
  cusolverDnHandle_t dense_solver;
  cusparseMatDescr_t kind;
  cusparseSpMatDescr_t a;
  cusparseSpVecDescr_t sparse_vector;
  void* buffer = nullptr;

  template <class T = double>
  T* room(size_t size) {
    void* array = on_host ? malloc(size * sizeof(T)) : nullptr;
    if (!on_host) cudaMalloc(&array, size * sizeof(T));
    if (fills_results) cudaMemset(array, 1, size * sizeof(T));
    arrays.emplace_back(array, size * sizeof(T));
    return static_cast<T*>(array);
  }

  template <class T>
  T* copy(const std::vector<T>& source) {
    T* const array = room<T>(source.size());
    cudaMemcpy(array, source.data(), source.size() * sizeof(T), cudaMemcpyDefault);
    return array;
  }

  template <class T = double>
  T* counting(size_t size, T first = 1) {
    std::vector<T> source(size);
    std::iota(source.begin(), source.end(), first);
    return copy(source);
  }

  double* numbers(const std::vector<double>& source) {
    return fault == "unwritten" ? room(source.size()) : copy(source);
  }

  // Positive definite.
  double* square() {
    std::vector<double> source(n * n, 1);
    for (int row = 0; row < n; ++row) source[row * (n + 1)] = n + row + 1;
    return numbers(source);
  }

  cusparseDnVecDescr_t vector(double* data) const {
    cusparseDnVecDescr_t made;
    return cusparseCreateDnVec(&made, order, data, CUDA_R_64F), made;
  }

  cusparseDnMatDescr_t matrix(int rows, int columns, double* data) const {
    cusparseDnMatDescr_t made;
    return cusparseCreateDnMat(&made, rows, columns, rows, data, CUDA_R_64F, CUSPARSE_ORDER_COL), made;
  }

  cusparseIndexType_t width() const { return is_wide ? CUSPARSE_INDEX_64I : CUSPARSE_INDEX_32I; }

  int* indices(const std::vector<int64_t>& source) {
    return is_wide ? reinterpret_cast<int*>(copy(source)) : copy(std::vector<int>(source.begin(), source.end()));
  }

  void spoil(std::vector<int64_t>& outer, std::vector<int64_t>& inner) {
    const auto set = [&](std::vector<int64_t>& array, size_t at, int64_t value) {
      const bool is_offset = &array == &outer && format != "coo";
      array[at] = value;
      culprit = (is_offset ? "offset " : "entry ") + std::to_string(at) + (is_offset ? " is " : " has ");
    };
    // Its low half is a sound index.
    if (fault == "far") set(inner, inner.size() / 2, is_wide ? (int64_t{1} << 32) + 1 : INT32_MAX);
    if (fault == "lowest") set(inner, 1, is_wide ? INT64_MIN : INT32_MIN);
    if (fault == "past") set(inner, format == "sliced" ? inner.size() - 2 : inner.size() - 1, n + base);
    if (fault == "before") set(inner, 0, base == 1 ? 0 : -2);  // -1 is padding.
    if (fault == "unsorted") std::swap(inner[2], inner[3]), culprit = "entry 3 is ";
    if (format == "blocked" || format == "vector") return;
    if (fault == "first") set(outer, 0, base - 1);
    if (fault == "last") set(outer, outer.size() - 1, outer.back() + 1);
    if (fault == "backwards" && format != "coo") set(outer, 2, outer[1] - 1);
    if (fault == "high") set(outer, 1, INT32_MAX);
    if (fault == "negative") set(outer, outer.size() - 1, -7);
  }

  ~Operands() {
    for (const auto& [array, size] : arrays) on_host ? free(array) : void(cudaFree(array));
    cudaFree(buffer);
  }

  explicit Operands(const Case& chosen) : Case(chosen) {
    const bool is_padded = format == "blocked" || format == "sliced";
    const int side = format == "bsr" || format == "blocked" ? 2 : 1;
    std::vector<int64_t> outer, inner;
    std::vector<double> entries;
    const auto add = [&](int row, int column) {
      const bool is_inside = column >= 0 && column < n;
      if (!is_inside && !is_padded) return;
      if (format == "coo") outer.push_back(row + base);
      inner.push_back(is_inside ? column + base : -1);
      entries.insert(entries.end(), side * side, !is_inside ? 0 : row == column ? 4 : -1);
    };
    const int height = format == "sliced" ? 2 : 1;
    for (int row = 0; row < n; row += height) {
      if (format != "coo") outer.push_back(inner.size() + base);
      for (int at = 0; at < (format == "vector" ? 1 : 3 * height); ++at)
        add(row + at % height, row + at % height + at / height - (format != "vector"));
    }
    if (format != "coo") outer.push_back(inner.size() + base);
    spoil(outer, inner);
    order = n * side, count = inner.size(), starts = indices(outer), places = indices(inner), values = numbers(entries);

    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cusparseCreate(&handle), cusolverSpCreate(&solver), cusolverDnCreate(&dense_solver), cusparseCreateMatDescr(&kind);
    cusparseSetStream(handle, stream), cusolverSpSetStream(solver, stream), cusolverDnSetStream(dense_solver, stream);
    cudaMalloc(&buffer, 1 << 12);
    const auto from = cusparseIndexBase_t(base);
    constexpr auto type = CUDA_R_64F;
    cusparseSetMatIndexBase(kind, from);
    if (format == "csr") cusparseCreateCsr(&a, n, n, count, starts, places, values, width(), width(), from, type);
    if (format == "csc") cusparseCreateCsc(&a, n, n, count, starts, places, values, width(), width(), from, type);
    if (format == "coo") cusparseCreateCoo(&a, n, n, count, starts, places, values, width(), from, type);
    if (format == "bsr")
      cusparseCreateBsr(&a, n, n, count, 2, 2, starts, places, values, width(), width(), from, type,
                        CUSPARSE_ORDER_ROW);
    if (format == "blocked") cusparseCreateBlockedEll(&a, order, order, 2, 6, places, values, width(), from, type);
    if (format == "sliced")
      cusparseCreateSlicedEll(&a, n, n, count - 2, count, 2, starts, places, values, width(), width(), from, type);
    if (format == "vector") cusparseCreateSpVec(&sparse_vector, n, count, places, values, width(), from, type);
  }
};
