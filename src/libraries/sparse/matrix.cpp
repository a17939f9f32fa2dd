#include "libraries/sparse/matrix.hpp"

#include <algorithm>

#include "ptx/semantics/simd.hpp"

extern "C" anywarp::ptx::SimdLevel anywarp_simd_level();

namespace anywarp::libraries::sparse {
namespace {

// Without branches, since for short rows this is a fair part of a product.
template <class Index>
bool never_fall(const Index* offsets, int64_t lines) {
  int falls = 0;
#pragma omp simd reduction(| : falls)
  for (int64_t line = 0; line < lines; ++line) falls |= offsets[line + 1] < offsets[line] ? -1 : 0;
  return falls == 0;
}

}  // namespace

void Indices::fail_outside(const char* name, int64_t at, int64_t index, int base, int64_t limit) {
  fail(invalid_value, "the sparse operand is malformed: entry {} has the {} index {}, outside {} to {}", at, name,
       index, base, limit - 1 + base);
}

void Indices::require_offsets(int64_t lines, int64_t total, bool may_end_early) const {
  const auto malformed = [&](int64_t at, const char* rule, int64_t bound) {
    fail(invalid_value, "the sparse operand is malformed: offset {} is {}, but must be {} {}", at, (*this)[at] + base_,
         rule, bound + base_);
  };
  if ((*this)[0] != 0) malformed(0, "the base,", 0);
  const bool rises = is_wide_ ? never_fall(stored<int64_t>(), lines)
                              : ptx::clone_for<never_fall<int32_t>>(anywarp_simd_level())(stored<int32_t>(), lines);
  if (rises && (*this)[lines] == total) return;
  for (int64_t line = 1; line <= lines; ++line) {
    if ((*this)[line] < (*this)[line - 1]) malformed(line, "at least the one before,", (*this)[line - 1]);
    if ((*this)[line] > total) malformed(line, "at most", total);
  }
  if ((*this)[lines] != total && !may_end_early) malformed(lines, "the end of the entries,", total);
}

SparseMatrix SparseMatrix::csr(int64_t rows, int64_t columns, int64_t count, const int* offsets, const int* indices,
                               cusparseIndexBase_t base, const void* values, cudaDataType type) {
  require_at_least(std::min(rows, columns), 0, "a dimension");
  require_at_least(count, 0, "nnz");
  require_one_of(base, CUSPARSE_INDEX_BASE_ZERO, CUSPARSE_INDEX_BASE_ONE, "cusparseIndexBase_t");
  return {CUSPARSE_FORMAT_CSR, rows, columns, count, {offsets}, {indices}, values, base, type};
}

SparseMatrix SparseMatrix::in_batch(int index) const {
  SparseMatrix one = *this;
  if (batch == 1) return one;
  for (IndexArray* array : {&one.outer, &one.inner})
    array->data = static_cast<const char*>(array->data) + index * array->batch_step * array->width();
  one.values = value_array().advanced(index * batch_step).data;
  return one;
}

Indices SparseMatrix::offsets(const Memory& memory, int64_t lines, int64_t total) const {
  const bool is_absent = total == 0 && !outer.data;
  const Indices starts(memory, outer, is_absent ? 0 : lines + 1, base);
  if (!is_absent) starts.require_offsets(lines, total, may_end_early);
  return starts;
}

std::vector<Entry> SparseMatrix::entries(const Memory& memory) const {
  std::vector<Entry> all;
  for_each_entry(memory, [&](const Entry& entry) { all.push_back(entry); });
  return all;
}

std::vector<Entry> SparseMatrix::entries_of_blocks(const Memory& memory) const {
  std::vector<Entry> all;
  if (stored == 0 && !outer.data) return all;
  const int64_t bands = rows / block_height + (rows % block_height != 0), area = block_height * block_width;
  const auto is_padding = [&](const Indices& places, int64_t at) { return places[at] + base == -1; };
  if (format == CUSPARSE_FORMAT_SLICED_ELLPACK) {
    const Indices starts = offsets(memory, bands, stored), places(memory, inner, stored, base);
    for (int64_t band = 0; band < bands; ++band) {
      for (int64_t at = starts[band]; at < starts[band + 1]; ++at) {
        const int64_t row = band * block_height + (at - starts[band]) % block_height;
        if (row < rows && !is_padding(places, at)) all.push_back({row, places.below(columns, at, "column"), at});
      }
    }
    return all;
  }
  const Indices places(memory, inner, stored / area, base);
  const auto add_block = [&](int64_t band, int64_t at, int64_t first, int64_t down, int64_t across) {
    const int64_t left = reads_padding && is_padding(places, at)
                             ? 0
                             : places.below(columns / block_width, at, "block column") * block_width;
    for (int64_t row = 0; row < block_height; ++row) {
      for (int64_t column = 0; column < block_width; ++column)
        all.push_back({band * block_height + row, left + column, first + row * down + column * across});
    }
  };
  if (format == CUSPARSE_FORMAT_BSR) {
    const Indices starts = offsets(memory, bands, stored / area);
    const bool by_rows = block_order == CUSPARSE_ORDER_ROW;
    for (int64_t band = 0; band < bands; ++band) {
      for (int64_t at = starts[band]; at < starts[band + 1]; ++at)
        add_block(band, at, at * area, by_rows ? block_width : 1, by_rows ? 1 : block_height);
    }
    return all;
  }
  // Blocked ELL's values are one dense matrix, by rows.
  const int64_t width = stored / rows, in_band = width / block_width;
  for (int64_t at = 0; at < stored / area; ++at) {
    if (is_padding(places, at) && !reads_padding) continue;
    add_block(at / in_band, at, at / in_band * block_height * width + at % in_band * block_width, width, 1);
  }
  return all;
}

void SparseMatrix::store_offsets(const Memory& memory, const std::vector<Entry>& entries) const {
  const int64_t lines = is_by_columns() ? columns : rows;
  const Indices starts(memory, outer, lines + 1, base, Use::write);
  for (int64_t line = 0, at = 0; line <= lines; ++line) {
    while (at < std::ssize(entries) && (is_by_columns() ? entries[at].column : entries[at].row) < line) ++at;
    starts.set(line, at);
  }
}

void SparseMatrix::store_pattern(const Memory& memory, const std::vector<Entry>& entries) const {
  const auto store = [&](const IndexArray& array, int64_t Entry::* part) {
    const Indices places(memory, array, std::ssize(entries), base, Use::write);
    for (int64_t at = 0; at < std::ssize(entries); ++at) places.set(at, entries[at].*part);
  };
  format == CUSPARSE_FORMAT_COO ? store(outer, &Entry::row) : store_offsets(memory, entries);
  store(inner, is_by_columns() ? &Entry::row : &Entry::column);
}

void sort_by_rows(std::vector<Entry>& entries) {
  std::ranges::stable_sort(entries, {}, [](const Entry& entry) { return std::pair(entry.row, entry.column); });
}

void transpose(std::vector<Entry>& entries) {
  for (Entry& entry : entries) std::swap(entry.row, entry.column);
}

}  // namespace anywarp::libraries::sparse
