// A sparse matrix in any of cuSPARSE's formats. Its arrays are the program's, so each index is tested as it is used.
#pragma once

#include "libraries/sparse/arguments.hpp"

namespace anywarp::libraries::sparse {

// An array of indices or offsets.
struct IndexArray {
  const void* data = nullptr;
  cusparseIndexType_t type = CUSPARSE_INDEX_32I;
  int64_t batch_step = 0;

  size_t width() const { return type == CUSPARSE_INDEX_64I ? 8 : 4; }
};

// Such an array in hand, counted from 0 whatever its base.
class Indices {
 public:
  Indices(const Memory& memory, const IndexArray& array, int64_t count, int base, Use use = Use::read)
      : data_(memory.locate(array.data, {count}, array.width(), use)), is_wide_(array.width() == 8), base_(base) {
    if (array.type == CUSPARSE_INDEX_16U) fail(invalid_value, "indices of 16 bits are not supported");
  }

  int64_t operator[](int64_t at) const {
    return (is_wide_ ? static_cast<int64_t*>(data_)[at] : int64_t{static_cast<int32_t*>(data_)[at]}) - base_;
  }

  // For a library. They have not had their base taken off.
  template <class Index>
  const Index* stored() const {
    return static_cast<const Index*>(data_);
  }

  int64_t below(int64_t limit, int64_t at, const char* name) const {
    const int64_t index = (*this)[at];
    if (static_cast<uint64_t>(index) >= static_cast<uint64_t>(limit)) [[unlikely]]
      fail_outside(name, at, index + base_, base_, limit);
    return index;
  }

  void set(int64_t at, int64_t index) const {
    if (is_wide_) {
      static_cast<int64_t*>(data_)[at] = index + base_;
    } else {
      static_cast<int32_t*>(data_)[at] = static_cast<int32_t>(index + base_);
    }
  }

  // As the offsets of `lines` lines with `total` entries.
  void require_offsets(int64_t lines, int64_t total, bool may_end_early) const;

 private:
  [[noreturn]] static void fail_outside(const char* name, int64_t at, int64_t index, int base, int64_t limit);

  void* data_;
  bool is_wide_;
  int base_;
};

// `slot` is its place among the values.
struct Entry {
  int64_t row, column, slot;
};

struct SparseMatrix {
  cusparseFormat_t format;
  int64_t rows, columns;
  int64_t stored;    // The number of values, with any padding.
  IndexArray outer;  // The offsets, or COO's rows.
  IndexArray inner;
  const void* values;
  cusparseIndexBase_t base;
  cudaDataType type;
  int64_t block_height = 1, block_width = 1;  // A slice is one column wide.
  cusparseOrder_t block_order = CUSPARSE_ORDER_ROW;
  int64_t sliced_entries = 0;
  bool reads_padding = false;  // Of Blocked ELL, as blocks of the first column.
  bool may_end_early = false;  // The last offset may leave entries unused.
  int batch = 1;
  int64_t batch_step = 0;
  cusparseFillMode_t half = CUSPARSE_FILL_MODE_LOWER;
  cusparseDiagType_t diagonal = CUSPARSE_DIAG_TYPE_NON_UNIT;

  static SparseMatrix csr(int64_t rows, int64_t columns, int64_t count, const int* offsets, const int* indices,
                          cusparseIndexBase_t base, const void* values = nullptr, cudaDataType type = CUDA_R_32F);

  SparseMatrix in_batch(int index) const;
  Matrix value_array() const { return {values, type, {stored, 1, stored}}; }
  bool is_by_columns() const { return format == CUSPARSE_FORMAT_CSC; }

  // In the order in which they are stored. Fails, naming the entry, if the matrix is malformed.
  std::vector<Entry> entries(const Memory& memory) const;

  // The same without the list.
  void for_each_entry(const Memory& memory, auto visit) const {
    if (format == CUSPARSE_FORMAT_COO) {
      const Indices in_row(memory, outer, stored, base), in_column(memory, inner, stored, base);
      for (int64_t at = 0; at < stored; ++at)
        visit(Entry{in_row.below(rows, at, "row"), in_column.below(columns, at, "column"), at});
    } else if (format == CUSPARSE_FORMAT_CSR || is_by_columns()) {
      const bool by_columns = is_by_columns();
      const int64_t lines = by_columns ? columns : rows, length = by_columns ? rows : columns;
      const Indices starts = offsets(memory, lines, stored), places(memory, inner, stored, base);
      for (int64_t line = 0, at = 0; at < stored && line < lines; ++line) {
        for (const int64_t end = starts[line + 1]; at < end; ++at) {
          const int64_t place = places.below(length, at, by_columns ? "row" : "column");
          visit(by_columns ? Entry{place, line, at} : Entry{line, place, at});
        }
      }
    } else {
      for (const Entry& entry : entries_of_blocks(memory)) visit(entry);
    }
  }

  // Tested. A matrix without entries need not have them.
  Indices offsets(const Memory& memory, int64_t lines, int64_t total) const;

  // Writes the index arrays of a CSR, CSC or COO matrix, whose entries are in the format's order.
  void store_pattern(const Memory& memory, const std::vector<Entry>& entries) const;
  void store_offsets(const Memory& memory, const std::vector<Entry>& entries) const;

 private:
  std::vector<Entry> entries_of_blocks(const Memory& memory) const;
};

// Stable, by row and then by column.
void sort_by_rows(std::vector<Entry>& entries);
void transpose(std::vector<Entry>& entries);

}  // namespace anywarp::libraries::sparse
