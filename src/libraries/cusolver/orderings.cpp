// Orders of a sparse matrix's rows that keep its factors small, and permuting it. All on host memory.
#include <metis.h>

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/cuthill_mckee_ordering.hpp>
#include <utility>

#include "libraries/cusolver/sparse.hpp"
#include "libraries/sparse/columns.hpp"

namespace anywarp::libraries::sparse {

std::vector<int64_t> inverse_of(const Memory& memory, const int* permutation, int64_t count, const char* name) {
  const Indices numbers(memory, {permutation}, count, 0);
  std::vector<int64_t> places(count, -1);
  for (int64_t at = 0; at < count; ++at) {
    if (std::exchange(places[numbers.below(count, at, name)], at) >= 0)
      fail(invalid_value, "{} is no permutation: entry {} repeats {}", name, at, numbers[at]);
  }
  return places;
}

namespace {

using Order = std::vector<int64_t>;

// The pattern of A and its transpose together, without the diagonal.
Columns<double> graph_of(const SparseMatrix& a, const Memory& memory) {
  std::vector<Entry> edges;
  for (const auto& [row, column, slot] : a.entries(memory)) {
    if (row != column) edges.insert(edges.end(), {{row, column, 0}, {column, row, 0}});
  }
  return by_columns<double>(a.rows, a.rows, edges, nullptr);
}

Order minimum_degree(const cs_dl& graph) {
  auto* const found = cs_dl_amd(1, &graph);
  if (!found) throw std::bad_alloc();
  Order order(found, found + graph.n);
  cs_dl_free(found);
  return order;
}

Order nested_dissection(const cs_dl& graph) {
  std::vector<idx_t> starts(graph.p, graph.p + graph.n + 1), neighbours(graph.i, graph.i + graph.p[graph.n]);
  std::vector<idx_t> order(graph.n), places(graph.n);
  auto count = static_cast<idx_t>(graph.n);
  if (METIS_NodeND(&count, starts.data(), neighbours.data(), nullptr, nullptr, order.data(), places.data()) != METIS_OK)
    fail(CUSOLVER_STATUS_INTERNAL_ERROR, "METIS failed");
  return {order.begin(), order.end()};
}

// A component at a time, since Boost's search of each would go through the whole graph.
Order reverse_cuthill_mckee(const cs_dl& graph) {
  const auto components = owned(cs_dl_scc(const_cast<cs_dl*>(&graph)), cs_dl_dfree);
  Order order(graph.n), places(graph.n);
  for (int64_t at = 0; at < graph.n; ++at) places[components->p[at]] = at;
  for (int64_t component = 0; component < components->nb; ++component) {
    const int64_t first = components->r[component], end = components->r[component + 1];
    boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS> part(end - first);
    for (int64_t place = first; place < end; ++place) {
      for (int64_t node = components->p[place], at = graph.p[node]; at < graph.p[node + 1]; ++at)
        boost::add_edge(place - first, places[graph.i[at]] - first, part);
    }
    boost::cuthill_mckee_ordering(part, std::reverse_iterator(order.begin() + end));
    for (int64_t place = first; place < end; ++place) order[place] = components->p[first + order[place]];
  }
  return order;
}

#define PATTERN int count, cusparseMatDescr_t kind, const int *offsets, const int *indices

template <Order (*Find)(const cs_dl&)>
void give_order(cusolverSpHandle_t handle, int n, PATTERN, int* order) {
  context_at(handle);
  const Memory host = Memory::of_host(invalid_value);
  const Order found = Find(*graph_of(csr_matrix(n, n, count, kind, offsets, indices), host));
  std::ranges::copy(found, host.writes(order, {n}));
}

// METIS's options are hints.
void order_by_metis(cusolverSpHandle_t handle, int n, PATTERN, const int64_t*, int* order) {
  give_order<nested_dissection>(handle, n, count, kind, offsets, indices, order);
}

void test_symmetry(cusolverSpHandle_t handle, int n, int count, cusparseMatDescr_t kind, const int* starts,
                   const int* ends, const int* indices, int* is_symmetric) {
  context_at(handle);
  const Memory host = Memory::of_host(invalid_value);
  const int base = csr_matrix(n, n, count, kind, starts, indices).base;
  const Indices firsts(host, {starts}, n, base), lasts(host, {ends}, n, base), places(host, {indices}, count, base);
  std::vector<std::pair<int64_t, int64_t>> entries, mirrored;
  for (int row = 0; row < n; ++row) {
    const int64_t first = firsts[row], end = lasts[row];
    if (first < 0 || end < first || end > count) {
      fail(invalid_value, "the sparse operand is malformed: row {} runs from offset {} to {}, of {} entries", row,
           first + base, end + base, count);
    }
    for (int64_t at = first; at < end; ++at) {
      entries.emplace_back(row, places.below(n, at, "column"));
      mirrored.emplace_back(places[at], row);
    }
  }
  std::ranges::sort(entries);
  std::ranges::sort(mirrored);
  required(is_symmetric, "the result") = entries == mirrored;
}

void size_for_permutation(cusolverSpHandle_t handle, int m, int n, PATTERN, const int*, const int*, size_t* bytes) {
  context_at(handle);
  csr_matrix(m, n, count, kind, offsets, indices);
  required(bytes, "the size") = workspace_size;
}

// Row i of the result is row p[i], and likewise its columns. `map` moves with the entries.
void permute(cusolverSpHandle_t handle, int m, int n, PATTERN, const int* p, const int* q, int* map, void*) {
  context_at(handle);
  const Memory host = Memory::of_host(invalid_value);
  const SparseMatrix a = csr_matrix(m, n, count, kind, offsets, indices);
  const Order rows = inverse_of(host, p, m, "P"), columns = inverse_of(host, q, n, "Q");
  const std::vector<int> old(host.updates(map, {count}), map + count);
  std::vector<Entry> entries = a.entries(host);
  for (Entry& entry : entries) entry = {rows[entry.row], columns[entry.column], entry.slot};
  sort_by_rows(entries);
  a.store_pattern(host, entries);
  std::ranges::transform(entries, map, [&](const Entry& entry) { return old[entry.slot]; });
}

}  // namespace

ENTRY(SpXcsrissymHost, 7, test_symmetry)
ENTRY(SpXcsrsymrcmHost, 6, give_order<reverse_cuthill_mckee>)
ENTRY(SpXcsrsymamdHost, 6, give_order<minimum_degree>)
ENTRY(SpXcsrsymmdqHost, 6, give_order<minimum_degree>)
ENTRY(SpXcsrmetisndHost, 7, order_by_metis)
ENTRY(SpXcsrperm_bufferSizeHost, 9, size_for_permutation)
ENTRY(SpXcsrpermHost, 10, permute)

}  // namespace anywarp::libraries::sparse
