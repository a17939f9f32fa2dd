// From one format to another, dense ones among them. Values move as bytes.
#include <algorithm>
#include <cstring>

#include "libraries/cusparse/call.hpp"

namespace anywarp::libraries::sparse {
namespace {

class Cells {
 public:
  Cells(const Memory& memory, const Matrix& matrix, Use use)
      : size_(element_size(matrix.type)),
        first_(static_cast<char*>(memory.locate(matrix.data, matrix.extent, size_, use))) {}

  char* operator[](int64_t slot) const { return first_ + slot * size_; }
  void copy(int64_t slot, const char* from) const { std::memcpy((*this)[slot], from, size_); }
  void clear(Extent extent) const {
    for (int64_t line = 0; line < extent.columns; ++line)
      std::fill_n((*this)[line * extent.stride], extent.rows * size_, 0);
  }

 private:
  size_t size_;
  char* first_;
};

int64_t slot_in(const DenseMatrix& matrix, int64_t row, int64_t column) {
  return matrix.order == CUSPARSE_ORDER_ROW ? row * matrix.stride + column : column * matrix.stride + row;
}

std::vector<Entry> nonzeros(const Memory& memory, const DenseMatrix& dense, bool by_columns) {
  const Cells cells(memory, dense.stored(0), Use::read);
  std::vector<Entry> entries;
  for (int64_t i = 0; i < dense.rows * dense.columns; ++i) {
    const int64_t row = by_columns ? i % dense.rows : i / dense.columns;
    const int64_t column = by_columns ? i / dense.rows : i % dense.columns, slot = slot_in(dense, row, column);
    if (load_number(cells[slot], dense.type) != 0.0) entries.push_back({row, column, slot});
  }
  return entries;
}

// The entries' slots are places in `values`.
void store_entries(const Memory& memory, const std::vector<Entry>& entries, const Matrix& values, SparseMatrix to) {
  to.stored = std::ssize(entries);
  to.store_pattern(memory, entries);
  const Cells in(memory, values, Use::read), out(memory, to.value_array(), Use::write);
  for (int64_t at = 0; at < to.stored; ++at) out.copy(at, in[entries[at].slot]);
}

void require_movable(cudaDataType type, cudaDataType other) {
  const bool is_short = type == CUDA_R_16F || type == CUDA_R_16BF || type == CUDA_R_8I;
  require_types(type == other && (is_short || is_blas_type(type)), {type, other});
}

template <class Last>
void to_dense(Call call, cusparseConstSpMatDescr_t a, cusparseDnMatDescr_t b, int algorithm, Last last) {
  const SparseMatrix from = required(a, "A");
  const DenseMatrix to = required(b, "B");
  require_one_of(algorithm, 0, 0, "algorithm");
  require_format(from, {CUSPARSE_FORMAT_CSR, CUSPARSE_FORMAT_CSC, CUSPARSE_FORMAT_COO});
  require_shape(to, from.rows, from.columns, "B");
  require_movable(from.type, to.type);
  if constexpr (std::is_same_v<Last, size_t*>) return Call::take_buffer(last);
  call.enqueue([=](const Memory& memory) {
    const Cells in(memory, from.value_array(), Use::read), out(memory, to.stored(0), Use::write);
    out.clear(to.stored(0).extent);
    for (const auto& [row, column, slot] : from.entries(memory)) out.copy(slot_in(to, row, column), in[slot]);
  });
}

void check_from_dense(cusparseConstDnMatDescr_t a, cusparseSpMatDescr_t b, int algorithm) {
  require_one_of(algorithm, 0, 0, "algorithm");
  require_format(required(b, "B"),
                 {CUSPARSE_FORMAT_CSR, CUSPARSE_FORMAT_CSC, CUSPARSE_FORMAT_COO, CUSPARSE_FORMAT_BLOCKED_ELL});
  require_shape(required(a, "A"), b->rows, b->columns, "A");
  require_movable(a->type, b->type);
}

void size_from_dense(Call, cusparseConstDnMatDescr_t a, cusparseSpMatDescr_t b, int algorithm, size_t* bytes) {
  check_from_dense(a, b, algorithm);
  Call::take_buffer(bytes);
}

void analyse_dense(Call call, cusparseConstDnMatDescr_t a, cusparseSpMatDescr_t b, int algorithm, void*) {
  check_from_dense(a, b, algorithm);
  if (b->format == CUSPARSE_FORMAT_BLOCKED_ELL) return;  // The program has chosen the blocks.
  call.await([&](const Memory& memory) {
    const std::vector<Entry> entries = nonzeros(memory, *a, b->is_by_columns());
    b->stored = std::ssize(entries);
    if (b->format != CUSPARSE_FORMAT_COO) b->store_offsets(memory, entries);
  });
}

void from_dense(Call call, cusparseConstDnMatDescr_t a, cusparseSpMatDescr_t b, int algorithm, void*) {
  check_from_dense(a, b, algorithm);
  call.enqueue([from = *a, to = *b](const Memory& memory) {
    if (to.format == CUSPARSE_FORMAT_BLOCKED_ELL) {
      const Cells in(memory, from.stored(0), Use::read), out(memory, to.value_array(), Use::write);
      for (const auto& [row, column, slot] : to.entries(memory)) out.copy(slot, in[slot_in(from, row, column)]);
      return;
    }
    const std::vector<Entry> entries = nonzeros(memory, from, to.is_by_columns());
    if (std::ssize(entries) != to.stored)
      fail(invalid_value, "A has {} nonzeros, but its analysis left room for {}", entries.size(), to.stored);
    store_entries(memory, entries, from.stored(0), to);
  });
}

template <class T>
void count_nonzeros(Call call, cusparseDirection_t direction, int m, int n, cusparseMatDescr_t kind, const T* a,
                    int lda, int* counts, int* total) {
  require_general(kind);
  require_one_of(direction, 0, CUSPARSE_DIRECTION_COLUMN, "cusparseDirection_t");
  require_at_least(std::min(m, n), 0, "a dimension");
  require_at_least(lda, m, "lda");
  call.compute(total, CUDA_R_32I, [=](const Memory& memory) {
    const bool by_rows = direction == CUSPARSE_DIRECTION_ROW;
    const std::vector<Entry> entries = nonzeros(memory, {m, n, lda, a, type_of<T>}, true);
    int* const out = memory.writes(counts, {by_rows ? m : n});
    std::fill_n(out, by_rows ? m : n, 0);
    for (const Entry& entry : entries) ++out[by_rows ? entry.row : entry.column];
    return static_cast<double>(entries.size());
  });
}

template <class Last>
void csr_to_csc(Call call, int m, int n, int count, const void* values, const int* offsets, const int* indices,
                void* csc_values, int* csc_offsets, int* csc_indices, cudaDataType type, cusparseAction_t action,
                cusparseIndexBase_t base, cusparseCsr2CscAlg_t, Last last) {
  require_one_of(action, 0, CUSPARSE_ACTION_NUMERIC, "cusparseAction_t");
  require_movable(type, type);
  const auto from = SparseMatrix::csr(m, n, count, offsets, indices, base, values, type);
  const auto to = SparseMatrix::csr(n, m, count, csc_offsets, csc_indices, base, csc_values, type);
  call.finish(last, [=](const Memory& memory) {
    std::vector<Entry> entries = from.entries(memory);
    transpose(entries);
    sort_by_rows(entries);
    if (action == CUSPARSE_ACTION_SYMBOLIC) return to.store_pattern(memory, entries);
    store_entries(memory, entries, from.value_array(), to);
  });
}

void coo_to_csr(Call call, const int* rows, int count, int m, int* offsets, cusparseIndexBase_t base) {
  call.enqueue([=, to = SparseMatrix::csr(m, 0, count, offsets, nullptr, base)](const Memory& memory) {
    const Indices in_row(memory, {rows}, count, base);
    std::vector<Entry> entries;
    for (int at = 0; at < count; ++at) {
      entries.push_back({in_row.below(m, at, "row"), 0, at});
      if (at > 0 && in_row[at] < in_row[at - 1])
        fail(invalid_value, "the sparse operand is malformed: entry {} has a lower row than the one before", at);
    }
    to.store_offsets(memory, entries);
  });
}

void csr_to_coo(Call call, const int* offsets, int count, int m, int* rows, cusparseIndexBase_t base) {
  call.enqueue([=, from = SparseMatrix::csr(m, 0, count, offsets, nullptr, base)](const Memory& memory) {
    const Indices starts = from.offsets(memory, m, count), in_row(memory, {rows}, count, base, Use::write);
    for (int64_t row = 0, at = 0; at < count; ++row) {
      for (; at < starts[row + 1]; ++at) in_row.set(at, row);
    }
  });
}

// The routines for blocks take the number of entries from the last offset.
SparseMatrix counted(const Memory& memory, SparseMatrix matrix, int64_t lines) {
  const Indices starts(memory, matrix.outer, lines + 1, matrix.base);
  // If the last is too low, it is the one to blame.
  const int64_t count = std::max({starts[lines], starts[std::max<int64_t>(lines - 1, 0)], int64_t{0}});
  matrix.stored = count * matrix.block_height * matrix.block_width;
  return matrix;
}

SparseMatrix blocked(cusparseDirection_t direction, int64_t down, int64_t across, int64_t side, SparseMatrix arrays) {
  require_one_of(direction, 0, CUSPARSE_DIRECTION_COLUMN, "cusparseDirection_t");
  require_at_least(side, 1, "a block's size");
  arrays.format = CUSPARSE_FORMAT_BSR;
  std::tie(arrays.rows, arrays.columns) = std::pair(down * side, across * side);
  arrays.block_height = arrays.block_width = side;
  arrays.block_order = direction == CUSPARSE_DIRECTION_ROW ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL;
  return arrays;
}

constexpr auto place_of = [](const Entry& entry) { return std::pair(entry.row, entry.column); };

// The blocks that hold an entry, as a CSR matrix's entries.
std::vector<Entry> blocks_of(std::vector<Entry> entries, int side) {
  for (Entry& entry : entries) entry = {entry.row / side, entry.column / side, 0};
  sort_by_rows(entries);
  entries.erase(std::ranges::unique(entries, {}, place_of).begin(), entries.end());
  return entries;
}

SparseMatrix block_pattern(cusparseDirection_t direction, int m, int n, int side, const int* offsets,
                           const int* indices, cusparseMatDescr_t kind) {
  require_one_of(direction, 0, CUSPARSE_DIRECTION_COLUMN, "cusparseDirection_t");
  require_at_least(side, 1, "a block's size");
  return SparseMatrix::csr((int64_t{m} + side - 1) / side, (int64_t{n} + side - 1) / side, 0, offsets, indices,
                           require_general(kind));
}

void count_blocks(Call call, cusparseDirection_t direction, int m, int n, cusparseMatDescr_t kind, const int* offsets,
                  const int* indices, int side, cusparseMatDescr_t bsr_kind, int* bsr_offsets, int* total) {
  const auto from = SparseMatrix::csr(m, n, 0, offsets, indices, require_general(kind));
  const SparseMatrix to = block_pattern(direction, m, n, side, bsr_offsets, nullptr, bsr_kind);
  const auto work = [=](const Memory& memory) {
    const std::vector<Entry> blocks = blocks_of(counted(memory, from, m).entries(memory), side);
    to.store_offsets(memory, blocks);
    return static_cast<double>(blocks.size());
  };
  total ? call.compute(total, CUDA_R_32I, work) : call.enqueue(work);
}

template <class T>
void csr_to_bsr(Call call, cusparseDirection_t direction, int m, int n, cusparseMatDescr_t kind, const T* values,
                const int* offsets, const int* indices, int side, cusparseMatDescr_t bsr_kind, T* bsr_values,
                int* bsr_offsets, int* bsr_indices) {
  const auto from = SparseMatrix::csr(m, n, 0, offsets, indices, require_general(kind), values, type_of<T>);
  const SparseMatrix to = block_pattern(direction, m, n, side, bsr_offsets, bsr_indices, bsr_kind);
  call.enqueue([=](const Memory& memory) {
    const SparseMatrix source = counted(memory, from, m);
    const std::vector<Entry> entries = source.entries(memory), blocks = blocks_of(entries, side);
    to.store_pattern(memory, blocks);
    const int64_t area = int64_t{side} * side, total = std::ssize(blocks) * area;
    const T* const in = memory.reads(values, {source.stored});
    T* const out = memory.writes(bsr_values, {total});
    std::fill_n(out, total, T{});
    for (const auto& [row, column, slot] : entries) {
      const auto block = std::ranges::lower_bound(blocks, std::pair(row / side, column / side), {}, place_of);
      const auto [major, minor] = direction == CUSPARSE_DIRECTION_ROW ? std::pair(row, column) : std::pair(column, row);
      out[(block - blocks.begin()) * area + major % side * side + minor % side] = in[slot];
    }
  });
}

template <class T>
void bsr_to_csr(Call call, cusparseDirection_t direction, int down, int across, cusparseMatDescr_t kind,
                const T* values, const int* offsets, const int* indices, int side, cusparseMatDescr_t csr_kind,
                T* csr_values, int* csr_offsets, int* csr_indices) {
  const SparseMatrix from =
      blocked(direction, down, across, side,
              SparseMatrix::csr(down, across, 0, offsets, indices, require_general(kind), values, type_of<T>));
  const auto to = SparseMatrix::csr(from.rows, from.columns, 0, csr_offsets, csr_indices, require_general(csr_kind),
                                    csr_values, type_of<T>);
  call.enqueue([=](const Memory& memory) {
    const SparseMatrix source = counted(memory, from, down);
    std::vector<Entry> entries = source.entries(memory);
    sort_by_rows(entries);
    store_entries(memory, entries, source.value_array(), to);
  });
}

}  // namespace

ENTRY(SparseToDense_bufferSize, 4, to_dense<size_t*>)
ENTRY(SparseToDense, 4, to_dense<void*>)
ENTRY(DenseToSparse_bufferSize, 4, size_from_dense)
ENTRY(DenseToSparse_analysis, 4, analyse_dense)
ENTRY(DenseToSparse_convert, 4, from_dense)
ENTRY(Csr2cscEx2_bufferSize, 14, csr_to_csc<size_t*>)
ENTRY(Csr2cscEx2, 14, csr_to_csc<void*>)
ENTRY(Xcoo2csr, 5, coo_to_csr)
ENTRY(Xcsr2coo, 5, csr_to_coo)
ENTRY(Xcsr2bsrNnz, 10, count_blocks)
#define CONVERSIONS(X, T) \
  ENTRY(X##nnz, 8, count_nonzeros<T>) ENTRY(X##csr2bsr, 12, csr_to_bsr<T>) ENTRY(X##bsr2csr, 12, bsr_to_csr<T>)
EACH_TYPE(CONVERSIONS)

}  // namespace anywarp::libraries::sparse
