// CXSparse for templates. It has double precision alone, in which single precision is computed too.
#pragma once

#include <cs.h>

#include <memory>

#include "libraries/sparse/matrix.hpp"

namespace anywarp::libraries::sparse {

// NOLINTNEXTLINE(bugprone-macro-parentheses): T is a type.
#define CS(T, name) std::get<is_complex<T>>(std::pair{&cs_dl_##name, &cs_cl_##name})

// Calls `action` with a value of the type in which CXSparse computes for `type`.
auto with_doubles(cudaDataType type, auto action) {
  return type == CUDA_C_32F || type == CUDA_C_64F ? action(std::complex<double>{}) : action(double{});
}

// Some of its releases spell complex numbers as C does.
template <class T>
auto* cs_values(T* values) {
  return reinterpret_cast<std::conditional_t<is_complex<T>, cs_complex_t, double>*>(values);
}

// It gives null when it has no memory.
template <class Object>
std::shared_ptr<Object> owned(Object* object, Object* (*release)(Object*)) {
  if (!object) throw std::bad_alloc();
  return {object, release};
}

template <class T>
using Columns = std::shared_ptr<std::conditional_t<is_complex<T>, cs_cl, cs_dl>>;

// Each column keeps its entries' order. Those of one place are added up.
template <class T>
Columns<T> by_columns(int64_t rows, int64_t columns, const std::vector<Entry>& entries, const T* values) {
  const Columns<T> list = owned(CS(T, spalloc)(rows, columns, std::ssize(entries), 1, 1), CS(T, spfree));
  for (const Entry& entry : entries) {
    list->i[list->nz] = entry.row;
    list->p[list->nz] = entry.column;
    reinterpret_cast<T*>(list->x)[list->nz++] = values ? values[entry.slot] : 1;
  }
  Columns<T> matrix = owned(CS(T, compress)(list.get()), CS(T, spfree));
  if (!CS(T, dupl)(matrix.get())) throw std::bad_alloc();
  return matrix;
}

// Sorted by rows. The slots are places in `matrix.x`.
std::vector<Entry> entries_of(const auto& matrix) {
  std::vector<Entry> entries;
  for (int64_t column = 0; column < matrix.n; ++column) {
    for (int64_t at = matrix.p[column]; at < matrix.p[column + 1]; ++at) entries.push_back({matrix.i[at], column, at});
  }
  sort_by_rows(entries);
  return entries;
}

}  // namespace anywarp::libraries::sparse
