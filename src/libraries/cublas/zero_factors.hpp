// Some builds of OpenBLAS skip a column whose factor is zero. A GPU multiplies, so a NaN or an infinity in it spreads.
#pragma once

#include "libraries/common/call.hpp"
#include "libraries/cublas/vector.hpp"

namespace anywarp::libraries {

template <class T>
bool is_nan(T value) {
  return std::isnan(std::real(value)) || std::isnan(std::imag(value));
}

// Finite products are left out, since adding one would change the sign of a zero.
template <class T>
void add_if_nan(T& sum, T product) {
  if (is_nan(product)) sum += product;
}

// What the skipped columns add to the matrix times `factors`: zeros and NaNs. It is empty if no factor is zero.
template <class T>
std::vector<T> skipped_products(const Storage& stored, bool is_hermitian, const T* matrix, VectorElements<T>& factors) {
  std::vector<T> sums;
  for (int64_t column = 0; column < stored.columns; ++column) {
    if (factors[column] != T{}) continue;
    sums.resize(stored.rows);
    const int64_t top = stored.first_row(column), start = stored.offset(top, column);
    for (int64_t row = top; row < stored.end_row(column); ++row) {
      const T element = matrix[start + row - top];
      sums[row] += (is_hermitian && row == column ? std::real(element) : element) * T{};
    }
  }
  return sums;
}

template <class T>
void add_nans(VectorElements<T>& sums, const std::vector<T>& products) {
  for (size_t row = 0; row < products.size(); ++row) add_if_nan(sums[row], products[row]);
}

// In a triangular system, each new NaN goes on to the unknowns that depend on it.
template <class T>
void add_nans_to_solution(Storage stored, const T* matrix, VectorElements<T>& solution) {
  stored.has_unit_diagonal = true;
  for (int64_t step = 0; step < stored.columns; ++step) {
    const int64_t column = stored.is_lower ? step : stored.columns - 1 - step;
    const T unknown = solution[column];
    if (unknown != T{} && !is_nan(unknown)) continue;
    const int64_t top = stored.first_row(column), start = stored.offset(top, column);
    for (int64_t row = top; row < stored.end_row(column); ++row)
      add_if_nan(solution[row], matrix[start + row - top] * unknown);
  }
}

// For x or B beside a triangle. In a product, a GPU fills out each tile on the diagonal with zeros. In a complex
// system, some of its kernels multiply by 1, which turns an infinity's other part into a NaN.
template <class T>
void warn_if_not_finite(const char* function, bool solves, Elements<T>& operand, Extent extent) {
  if (solves && std::is_floating_point_v<T>) return;
  for (int64_t column = 0; column < extent.columns; ++column) {
    for (int64_t row = 0; row < extent.rows; ++row) {
      const T element = operand(row, column);
      const bool is_infinite = std::isinf(std::real(element)) || std::isinf(std::imag(element));
      if (!is_infinite && (solves || !is_nan(element))) continue;
      return warn(function, "an input is not finite, so the result is undefined: a GPU gives more NaNs at some sizes");
    }
  }
}

}  // namespace anywarp::libraries
