// The sparse solvers, whole and in steps.
#include "libraries/cusolver/sparse.hpp"

namespace anywarp::libraries::sparse {

struct Steps {
  struct Progress {
    std::shared_ptr<const Factors> factors;

    const Factors& found() const {
      if (!factors) fail(invalid_value, "the factorisation was captured in a graph, which has not run");
      return *factors;
    }
  };

  bool is_analysed = false, is_factorised = false;
  std::shared_ptr<Progress> progress = std::make_shared<Progress>();  // For the work in the stream.
};

}  // namespace anywarp::libraries::sparse

struct csrluInfoHost : anywarp::libraries::sparse::Steps {};
struct csrqrInfoHost : anywarp::libraries::sparse::Steps {};
struct csrqrInfo : anywarp::libraries::sparse::Steps {};
struct csrcholInfoHost : anywarp::libraries::sparse::Steps {};
struct csrcholInfo : anywarp::libraries::sparse::Steps {};

namespace anywarp::libraries::sparse {
namespace {

template <class Info>
Place place_for(cusolverSpHandle_t handle, Info* info) {
  required(info, "info");
  return {context_at(handle).stream, !std::is_same_v<Info, csrqrInfo> && !std::is_same_v<Info, csrcholInfo>};
}

// On the device, Cholesky's counts from 1 where it breaks down.
int singularity_of(const Factors& factors, const Place& place, double tolerance) {
  return static_cast<int>(factors.zero_pivot(tolerance)) + (!place.is_host && factors.has_broken_down());
}

#define CSR(T) int count, cusparseMatDescr_t kind, const T *values, const int *offsets, const int *indices
#define MATRIX_OF(m, n) csr_matrix(m, n, count, kind, offsets, indices, values, type_of<T>)

template <class T, Method Chosen, bool IsHost>
void solve_at_once(cusolverSpHandle_t handle, int n, CSR(T), const T* b, double tolerance, int reorder, T* x,
                   int* singularity) {
  const Place place{context_at(handle).stream, IsHost};
  int& result = required(singularity, "singularity") = 0;
  const SparseMatrix a = MATRIX_OF(n, n);
  require_one_of(reorder, 0, 3, "way to reorder");
  place.await([&](const Memory& memory) {
    const auto factors = Factors::of(memory, a, {Chosen, reorder != 0});
    result = singularity_of(*factors, place, tolerance);
    factors->solve(memory, b, x);
  });
}

constexpr auto analyse_tall = [](cusolverSpHandle_t handle, int m, int n, int count, cusparseMatDescr_t kind,
                                 const int* offsets, const int* indices, auto* info) {
  const SparseMatrix a = csr_matrix(m, n, count, kind, offsets, indices);
  require_at_least(m, n, "m, since A may not be wider than it is tall,");
  place_for(handle, info).await([&](const Memory& memory) { a.entries(memory); });
  info->is_analysed = true;
};
constexpr auto analyse_square = [](cusolverSpHandle_t handle, int n, auto... rest) {
  analyse_tall(handle, n, n, rest...);
};

// The last two arguments take the sizes.
constexpr auto give_sizes = [](cusolverSpHandle_t handle, auto... arguments) {
  context_at(handle);
  const std::tuple all{arguments...};
  required(std::get<sizeof...(arguments) - 2>(all), "the size") = workspace_size;
  required(std::get<sizeof...(arguments) - 1>(all), "the size") = workspace_size;
};

void factorise(const Place& place, Steps& steps, const SparseMatrix& a, const Recipe& recipe) {
  if (!steps.is_analysed) fail(invalid_value, "the matrix has not been analysed");
  place.run(
      [=, progress = steps.progress](const Memory& memory) { progress->factors = Factors::of(memory, a, recipe); });
  steps.is_factorised = true;
}

std::shared_ptr<Steps::Progress> factorised(const Steps& steps) {
  if (!steps.is_factorised) fail(invalid_value, "the matrix has not been factorised");
  return steps.progress;
}

template <class T, class Info>
void factorise_cholesky(cusolverSpHandle_t handle, int n, CSR(T), Info* info, void*) {
  const Place place = place_for(handle, info);
  factorise(place, *info, MATRIX_OF(n, n), {Method::cholesky});
}

template <class T>
void factorise_lu(cusolverSpHandle_t handle, int n, CSR(T), csrluInfoHost_t info, double threshold, void*) {
  const Place place = place_for(handle, info);
  factorise(place, *info, MATRIX_OF(n, n), {Method::lu, false, threshold});
}

// Since the next step is not given the matrix, this one factorises it.
template <class T, class Info>
void set_up_qr(cusolverSpHandle_t handle, int m, int n, CSR(T), T shift, Info* info) {
  const Place place = place_for(handle, info);
  factorise(place, *info, MATRIX_OF(m, n), {Method::qr, false, 1, load_number(&shift, type_of<T>)});
}

constexpr auto solve_square = [](cusolverSpHandle_t handle, int, const void* b, void* x, auto* info, void*) {
  const Place place = place_for(handle, info);
  place.run([=, progress = factorised(*info)](const Memory& memory) { progress->found().solve(memory, b, x); });
};
constexpr auto solve_tall = [](cusolverSpHandle_t handle, int, auto... rest) { solve_square(handle, rest...); };

constexpr auto finish_qr = [](cusolverSpHandle_t handle, int, int n, int, const void* b, void* x, auto* info,
                              void* buffer) {
  factorised(required(info, "info"));
  if (b && x) solve_square(handle, n, b, x, info, buffer);
};

constexpr auto find_zero_pivot = [](cusolverSpHandle_t handle, auto* info, double tolerance, int* position) {
  const Place place = place_for(handle, info);
  place.await([&, progress = factorised(*info), &result = required(position, "the position")](const Memory&) {
    result = singularity_of(progress->found(), place, tolerance);
  });
};

void count_lu(cusolverSpHandle_t handle, int* of_l, int* of_u, csrluInfoHost_t info) {
  place_for(handle, info);
  required(of_l, "the result") = static_cast<int>(factorised(*info)->factors->count(false));
  required(of_u, "the result") = static_cast<int>(factorised(*info)->factors->count(true));
}

template <class T>
void extract_lu(cusolverSpHandle_t handle, int* p, int* q, cusparseMatDescr_t l_kind, T* l_values, int* l_offsets,
                int* l_indices, cusparseMatDescr_t u_kind, T* u_values, int* u_offsets, int* u_indices,
                csrluInfoHost_t info, void*) {
  place_for(handle, info).run([&](const Memory& memory) {
    const Factors& factors = *factorised(*info)->factors;
    factors.store_pivots(memory, p, q);
    factors.store(memory, false, csr_matrix(1, 1, 1, l_kind, l_offsets, l_indices, l_values, type_of<T>));
    factors.store(memory, true, csr_matrix(1, 1, 1, u_kind, u_offsets, u_indices, u_values, type_of<T>));
  });
}

template <class T>
void solve_batch(cusolverSpHandle_t handle, int m, int n, CSR(T), const T* b, T* x, int systems, csrqrInfo_t info,
                 void*) {
  const Place place = place_for(handle, info);
  if (!info->is_analysed) fail(invalid_value, "the matrix has not been analysed");
  require_at_least(systems, 1, "the batch count");
  place.run([=, first = MATRIX_OF(m, n)](const Memory& memory) {
    SparseMatrix a = first;
    for (int64_t system = 0; system < systems; ++system) {
      a.values = values + system * count;
      Factors::of(memory, a, {Method::qr, true})->solve(memory, b + system * m, x + system * n);
    }
  });
}

}  // namespace

ENTRY(SpCreate, 0, create_context<cusolverSpContext>)
ENTRY(SpDestroy, 0, destroy_context<cusolverSpContext>)
ENTRY(SpSetStream, 1, set_stream)
ENTRY(SpGetStream, 1, get_stream)

#define STEPS_INFO(Name, name) ENTRY(SpCreate##Name, 0, create<name>) ENTRY(SpDestroy##Name, 0, destroy<name>)
STEPS_INFO(CsrluInfoHost, csrluInfoHost)
STEPS_INFO(CsrqrInfoHost, csrqrInfoHost)
STEPS_INFO(CsrqrInfo, csrqrInfo)
STEPS_INFO(CsrcholInfoHost, csrcholInfoHost)
STEPS_INFO(CsrcholInfo, csrcholInfo)

ENTRY(SpXcsrluAnalysisHost, 6, analyse_square)
ENTRY(SpXcsrluNnzHost, 3, count_lu)
ENTRY(SpXcsrcholAnalysisHost, 6, analyse_square)
ENTRY(SpXcsrcholAnalysis, 6, analyse_square)
ENTRY(SpXcsrqrAnalysisHost, 7, analyse_tall)
ENTRY(SpXcsrqrAnalysis, 7, analyse_tall)
ENTRY(SpXcsrqrAnalysisBatched, 7, analyse_tall)

#define IN_BOTH_PLACES(X, T, Host, is_host)                                       \
  ENTRY(Sp##X##csrlsvqr##Host, 11, solve_at_once<T, Method::qr, is_host>)         \
  ENTRY(Sp##X##csrlsvchol##Host, 11, solve_at_once<T, Method::cholesky, is_host>) \
  ENTRY(Sp##X##csrcholBufferInfo##Host, 9, give_sizes)                            \
  ENTRY(Sp##X##csrcholFactor##Host, 8, factorise_cholesky<T, csrcholInfo##Host>)  \
  ENTRY(Sp##X##csrcholZeroPivot##Host, 3, find_zero_pivot)                        \
  ENTRY(Sp##X##csrcholSolve##Host, 5, solve_square)                               \
  ENTRY(Sp##X##csrqrBufferInfo##Host, 10, give_sizes)                             \
  ENTRY(Sp##X##csrqrSetup##Host, 9, set_up_qr<T, csrqrInfo##Host>)                \
  ENTRY(Sp##X##csrqrFactor##Host, 7, finish_qr)                                   \
  ENTRY(Sp##X##csrqrZeroPivot##Host, 3, find_zero_pivot)                          \
  ENTRY(Sp##X##csrqrSolve##Host, 6, solve_tall)
#define SPARSE_SOLVERS(X, T)                                         \
  IN_BOTH_PLACES(X, T, , false)                                      \
  IN_BOTH_PLACES(X, T, Host, true)                                   \
  ENTRY(Sp##X##csrlsvluHost, 11, solve_at_once<T, Method::lu, true>) \
  ENTRY(Sp##X##csrluBufferInfoHost, 9, give_sizes)                   \
  ENTRY(Sp##X##csrluFactorHost, 9, factorise_lu<T>)                  \
  ENTRY(Sp##X##csrluZeroPivotHost, 3, find_zero_pivot)               \
  ENTRY(Sp##X##csrluSolveHost, 5, solve_square)                      \
  ENTRY(Sp##X##csrluExtractHost, 12, extract_lu<T>)                  \
  ENTRY(Sp##X##csrqrBufferInfoBatched, 11, give_sizes)               \
  ENTRY(Sp##X##csrqrsvBatched, 12, solve_batch<T>)
EACH_TYPE(SPARSE_SOLVERS)

}  // namespace anywarp::libraries::sparse
