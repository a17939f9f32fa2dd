#include "libraries/matrix/storage.hpp"

namespace anywarp::libraries {

Storage Storage::band(int rows, int columns, int below, int above, int stride) {
  require_size(std::min(rows, columns), "a dimension of A");
  require_size(std::min(below, above), "the number of diagonals");
  if (const int64_t diagonals = int64_t{below} + above + 1; stride < diagonals) {
    fail(CUBLAS_STATUS_INVALID_VALUE, "the leading dimension of A is {}, but its band has {} diagonals", stride,
         diagonals);
  }
  return {Form::banded, rows, columns, stride, below, above};
}

Storage Storage::triangle(Form form, cublasFillMode_t uplo, int order, int stride, int diagonals, const char* name) {
  require_choice(uplo, CUBLAS_FILL_MODE_UPPER, "cublasFillMode_t");
  require_size(order, "n");
  const bool is_lower = uplo == CUBLAS_FILL_MODE_LOWER;
  const int width = form == Form::banded ? diagonals : order, below = is_lower ? width : 0, above = width - below;
  if (form == Form::banded) band(order, order, below, above, stride);
  if (form == Form::full) stored_extent(CUBLAS_OP_N, order, order, stride, name);
  return {form, order, order, stride, below, above, is_lower};
}

Storage Storage::with_diagonal(cublasDiagType_t diagonal) const {
  require_choice(diagonal, CUBLAS_DIAG_UNIT, "cublasDiagType_t");
  Storage changed = *this;
  changed.has_unit_diagonal = diagonal == CUBLAS_DIAG_UNIT;
  return changed;
}

int64_t Storage::offset(int64_t row, int64_t column) const {
  if (form == Form::full) return column * stride + row;
  if (form == Form::banded) return column * stride + above + row - column;
  return row + (is_lower ? column * (2 * int64_t{rows} - column - 1) : column * (column + 1)) / 2;
}

void* Storage::locate(const Memory& memory, const void* matrix, size_t element_size, Use use) const {
  for (int64_t column = 0; column < columns; ++column) {
    const int64_t first = first_row(column);
    memory.locate(static_cast<const char*>(matrix) + offset(first, column) * element_size, {end_row(column) - first},
                  element_size, use);
  }
  return memory.locate(matrix, {0}, element_size, use);
}

}  // namespace anywarp::libraries
