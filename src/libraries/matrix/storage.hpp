// Which elements of a triangular or banded matrix are stored, and where.
#pragma once

#include <algorithm>

#include "libraries/matrix/arguments.hpp"
#include "libraries/matrix/cblas.hpp"

namespace anywarp::libraries {

enum class Form { full, banded, packed };

struct Storage {
  Form form;
  int rows, columns, stride;
  int below, above;  // The number of diagonals on each side of the main one.
  bool is_lower = false, has_unit_diagonal = false;

  // These two check their arguments. `diagonals` counts only in a band, and `stride` not in a packed matrix.
  static Storage band(int rows, int columns, int below, int above, int stride);
  static Storage triangle(Form form, cublasFillMode_t uplo, int order, int stride, int diagonals = 0,
                          const char* name = "A");
  static Storage whole(int rows, int columns, int stride) { return {Form::full, rows, columns, stride, rows, columns}; }

  Storage with_diagonal(cublasDiagType_t diagonal) const;

  CBLAS_UPLO half() const { return is_lower ? CblasLower : CblasUpper; }
  CBLAS_DIAG diagonal() const { return has_unit_diagonal ? CblasUnit : CblasNonUnit; }

  int64_t first_row(int64_t column) const {
    return std::max<int64_t>(0, column - above + (has_unit_diagonal && is_lower));
  }
  int64_t end_row(int64_t column) const {
    return std::min<int64_t>(rows, column + below + 1 - (has_unit_diagonal && !is_lower));
  }
  int64_t offset(int64_t row, int64_t column) const;

  // Uses the stored elements alone: a program need not initialise the others, and may be writing to them.
  void* locate(const Memory& memory, const void* matrix, size_t element_size, Use use) const;

  template <class T>
  auto* locate(const Memory& memory, T* matrix, Use use) const {
    return numbers(static_cast<T*>(locate(memory, matrix, sizeof(T), use)));
  }
};

// The first element of a vector. With a negative increment it is the last one in memory.
template <class T>
T* vector_start(T* lowest, int64_t count, int64_t increment) {
  return increment < 0 && count > 0 ? lowest - (count - 1) * increment : lowest;
}

}  // namespace anywarp::libraries
