// Sorting a matrix's indices in place. The program's array of positions goes along, so that it can move the values.
#include <algorithm>
#include <numeric>

#include "libraries/cusparse/call.hpp"

namespace anywarp::libraries::sparse {
namespace {

void identity(Call call, int n, int* order) {
  require_at_least(n, 0, "n");
  call.enqueue([=](const Memory& memory) {
    int* const first = memory.writes(order, {n});
    std::iota(first, first + n, 0);
  });
}

void rearrange(const Memory& memory, const std::vector<Entry>& sorted, int* array) {
  if (!array) return;
  int* const values = memory.updates(array, {std::ssize(sorted)});
  const std::vector<int> old(values, values + sorted.size());
  std::ranges::transform(sorted, values, [&](const Entry& entry) { return old[entry.slot]; });
}

// A GPU's sorts the indices before it finds this.
void require_order(const int* order) {
  if (!order) fail(CUSPARSE_STATUS_INTERNAL_ERROR, "the array of positions is null");
}

void size_for_sort(Call, int m, int n, int count, const int*, const int*, size_t* bytes) {
  require_at_least(std::min({m, n, count}), 0, "a size");
  Call::take_buffer(bytes);
}

template <bool ByColumns>
void sort_coo(Call call, int m, int n, int count, int* rows, int* columns, int* order, void* buffer) {
  require_at_least(std::min({m, n, count}), 0, "a size");
  if (count == 0) return;
  for (const int* array : {rows, columns}) required(array, "an array");
  call.finish(buffer, [=](const Memory& memory) {
    // The base is not given, so either will do.
    SparseMatrix matrix = SparseMatrix::csr(m + 1L, n + 1L, count, rows, columns, CUSPARSE_INDEX_BASE_ZERO);
    matrix.format = CUSPARSE_FORMAT_COO;
    std::vector<Entry> entries = matrix.entries(memory);
    if (ByColumns) transpose(entries);
    sort_by_rows(entries);
    for (int* array : {rows, columns, order}) rearrange(memory, entries, array);
  });
  require_order(order);
}

template <bool ByColumns>
void sort_lines(Call call, int m, int n, int count, cusparseMatDescr_t kind, const int* offsets, int* indices,
                int* order, void* buffer) {
  SparseMatrix matrix = SparseMatrix::csr(m, n, count, offsets, indices, require_general(kind));
  if (ByColumns) matrix.format = CUSPARSE_FORMAT_CSC;
  if (count == 0) return;
  call.finish(buffer, [=](const Memory& memory) {
    std::vector<Entry> entries = matrix.entries(memory);
    if (ByColumns) transpose(entries);
    sort_by_rows(entries);
    rearrange(memory, entries, indices);
    rearrange(memory, entries, order);
  });
  require_order(order);
}

}  // namespace

ENTRY(CreateIdentityPermutation, 2, identity)
ENTRY(Xcoosort_bufferSizeExt, 6, size_for_sort)
ENTRY(Xcsrsort_bufferSizeExt, 6, size_for_sort)
ENTRY(Xcscsort_bufferSizeExt, 6, size_for_sort)
ENTRY(XcoosortByRow, 7, sort_coo<false>)
ENTRY(XcoosortByColumn, 7, sort_coo<true>)
ENTRY(Xcsrsort, 8, sort_lines<false>)
ENTRY(Xcscsort, 8, sort_lines<true>)

}  // namespace anywarp::libraries::sparse
