// Seeded matrices, larger and more ragged than the recorded ones, against the definitions of the results.
#include <cuda_runtime.h>
#include <cusolverRf.h>
#include <cusolverSp.h>

#include <algorithm>
#include <complex>
#include <cstdio>
#include <numeric>
#include <random>
#include <vector>

namespace {

using Number = std::complex<double>;
using std::vector;

std::mt19937 random_bits(1);
cusparseHandle_t handle;
cusparseMatDescr_t kind;
void* buffer;

int below(int limit) { return random_bits() % limit; }
Number any_number() { return {below(9) - 4.0, below(9) - 4.0}; }

template <class T>
T* managed(const vector<T>& values) {
  T* array;
  cudaMallocManaged(&array, (values.size() + 1) * sizeof(T));
  return std::copy(values.begin(), values.end(), array), array;
}

struct Dense {
  int rows, columns, stride;
  bool is_by_rows = below(2);
  Number* values;
  cusparseDnMatDescr_t descriptor;

  Dense(int rows, int columns) : rows(rows), columns(columns) {
    stride = (is_by_rows ? columns : rows) + below(2);
    vector<Number> all(stride * (is_by_rows ? rows : columns));
    std::generate(all.begin(), all.end(), any_number);
    cusparseCreateDnMat(&descriptor, rows, columns, stride, values = managed(all), CUDA_C_64F,
                        is_by_rows ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL);
  }

  Number& at(int row, int column) const { return values[is_by_rows ? row * stride + column : column * stride + row]; }
};

// Lines may be empty, unsorted, or hold a place twice. Sums of these numbers are exact.
template <class Index>
bool is_product_right() {
  const int lines = 8 + below(1500), length = 8 + below(300), width = 1 + below(3), base = below(2), format = below(4);
  const auto of_a = cusparseOperation_t(below(3)), of_b = cusparseOperation_t(below(3));
  vector<Index> starts{base}, majors, minors;
  vector<Number> values;
  for (int line = 0; line < lines; ++line, starts.push_back(minors.size() + base)) {
    for (int left = below(4) == 0 ? 0 : below(9); left > 0; --left)
      majors.push_back(line + base), minors.push_back(below(length) + base), values.push_back(any_number());
  }
  if (format == 3) std::shuffle(majors.begin(), majors.end(), random_bits);
  const bool is_csc = format == 1, is_turned = is_csc != (of_a != 0);
  const auto type = sizeof(Index) == 4 ? CUSPARSE_INDEX_32I : CUSPARSE_INDEX_64I;
  cusparseSpMatDescr_t a;
  if (format < 2) {
    (is_csc ? cusparseCreateCsc : cusparseCreateCsr)(&a, is_csc ? length : lines, is_csc ? lines : length,
                                                     values.size(), managed(starts), managed(minors), managed(values),
                                                     type, type, cusparseIndexBase_t(base), CUDA_C_64F);
  } else {
    cusparseCreateCoo(&a, lines, length, values.size(), managed(majors), managed(minors), managed(values), type,
                      cusparseIndexBase_t(base), CUDA_C_64F);
  }
  const int depth = is_turned ? lines : length;
  const Dense b(of_b ? width : depth, of_b ? depth : width), c(is_turned ? length : lines, width);
  const Number alpha = any_number(), beta = below(3) == 0 ? any_number() : below(2);
  vector<Number> expected(c.rows * width);
  for (int i = 0; i < c.rows * width; ++i) expected[i] = beta * c.at(i / width, i % width);
  for (size_t at = 0; at < values.size(); ++at) {
    const int row = (is_turned ? minors : majors)[at] - base, k = (is_turned ? majors : minors)[at] - base;
    for (int column = 0; column < width; ++column) {
      const Number factor = of_b == 0 ? b.at(k, column) : of_b == 1 ? b.at(column, k) : conj(b.at(column, k));
      expected[row * width + column] += alpha * (of_a == 2 ? conj(values[at]) : values[at]) * factor;
    }
  }
  if (cusparseSpMM(handle, of_a, of_b, &alpha, a, b.descriptor, &beta, c.descriptor, CUDA_C_64F, {}, buffer) ||
      cudaDeviceSynchronize())
    return false;
  for (int i = 0; i < c.rows * width; ++i) {
    if (expected[i] != c.at(i / width, i % width)) return false;
  }
  return true;
}

// At the pattern's places, the factors' product is the matrix.
bool are_factors_right(bool is_cholesky) {
  const int n = 2 + below(30);
  vector<int> starts{0}, places;
  vector<Number> values;
  for (int row = 0; row < n; ++row, starts.push_back(places.size())) {
    for (int column = 0; column < n; ++column) {
      if (column == row || below(4) == 0)
        places.push_back(column), values.push_back(column == row ? 200 : any_number());
    }
  }
  Number* const result = managed(values);
  const auto call = [&](auto function, auto info) {
    return function(handle, n, values.size(), kind, reinterpret_cast<cuDoubleComplex*>(result), managed(starts),
                    managed(places), info, {}, buffer);
  };
  csrilu02Info_t lu;
  csric02Info_t cholesky;
  cusparseCreateCsrilu02Info(&lu), cusparseCreateCsric02Info(&cholesky);
  if ((is_cholesky ? call(cusparseZcsric02_analysis, cholesky) || call(cusparseZcsric02, cholesky)
                   : call(cusparseZcsrilu02_analysis, lu) || call(cusparseZcsrilu02, lu)) ||
      cudaDeviceSynchronize())
    return false;
  vector<Number> all(n * n);
  for (int row = 0; row < n; ++row) {
    for (int at = starts[row]; at < starts[row + 1]; ++at) all[row * n + places[at]] = result[at];
  }
  for (int row = 0; row < n; ++row) {
    for (int at = starts[row]; at < starts[row + 1]; ++at) {
      const int column = places[at];
      Number sum;
      for (int k = 0; k <= std::min(row, column); ++k)
        sum += is_cholesky ? all[row * n + k] * conj(all[column * n + k])
                           : (k == row ? 1 : all[row * n + k]) * all[k * n + column];
      if (!(abs((is_cholesky && column > row ? result[at] : sum) - values[at]) < 1e-10)) return false;
    }
  }
  return true;
}

// Shuffled paths of `length` nodes. All orderings are permutations, and RCM's puts neighbours side by side.
int count_wrong_orderings(int n, int length) {
  vector<int> names(n), next(n), starts(n + 1), order(n);
  std::iota(names.begin(), names.end(), 0);
  std::iota(starts.begin(), starts.end(), 0);
  const vector<int> identity = names;
  std::shuffle(names.begin(), names.end(), random_bits);
  for (int i = 0; i < n; ++i) next[names[i]] = names[i + ((i + 1) % length != 0)];
  cusolverSpHandle_t solver;
  cusolverSpCreate(&solver);
  const auto is_wrong = [&](auto function, auto... options) {
    const int status = function(solver, n, n, kind, starts.data(), next.data(), options..., order.data());
    std::sort((names = order).begin(), names.end());
    return status != 0 || names != identity;
  };
  int wrong = is_wrong(cusolverSpXcsrsymamdHost) + is_wrong(cusolverSpXcsrmetisndHost, nullptr);
  if (is_wrong(cusolverSpXcsrsymrcmHost)) return wrong + 1;
  for (int i = 0; i < n; ++i) names[order[i]] = i;
  for (int i = 0; i < n; ++i) wrong += abs(names[i] - names[next[i]]) > 1;
  return wrong;
}

// Of order 2. `split` is where the second row starts.
struct Half {
  int split, first, second;
};

int set_up_with(Half l, Half u) {
  int starts[] = {0, 1, 2}, identity[] = {0, 1}, l_starts[] = {0, l.split, 2}, u_starts[] = {0, u.split, 2};
  int l_places[] = {l.first, l.second}, u_places[] = {u.first, u.second};
  double values[] = {1, 1};
  cusolverRfHandle_t rf;
  cusolverRfCreate(&rf);
  return cusolverRfSetupHost(2, 2, starts, identity, values, 2, l_starts, l_places, values, 2, u_starts, u_places,
                             values, identity, identity, rf);
}

}  // namespace

int main() {
  cusparseCreate(&handle), cusparseCreateMatDescr(&kind), cudaMalloc(&buffer, 1 << 20);
  int products = 0, factors = 0;
  for (int round = 0; round < 100; ++round) {
    products += !is_product_right<int>() + !is_product_right<int64_t>();
    factors += !are_factors_right(round % 2);
  }
  printf("products: %d wrong\nfactors: %d wrong\n", products, factors);
  printf("orderings: %d wrong\n", count_wrong_orderings(1, 1) + count_wrong_orderings(700, 7) +
                                      count_wrong_orderings(5000, 5000) + count_wrong_orderings(5000, 1));
  constexpr Half unit{1, 0, 1}, top{2, 0, 1}, left{1, 0, 0};
  cusparseSpMatDescr_t a;
  const int overflow = cusparseCreateBsr(&a, 1, 1, 1, 1L << 32, 1L << 32, buffer, buffer, buffer, CUSPARSE_INDEX_64I,
                                         CUSPARSE_INDEX_64I, {}, CUDA_R_32F, CUSPARSE_ORDER_ROW);
  printf("%d %d %d %d %d\n", set_up_with(top, unit), set_up_with(unit, left), set_up_with(unit, top), overflow,
         set_up_with(unit, unit));
}
