// The dense routines' handle, settings and checks.
#include "libraries/cusolver/dense.hpp"

#include <climits>

struct cusolverDnParams {};

namespace anywarp::libraries::sparse {

void Solver::expect(bool holds, int position, const char* name, int64_t value) const {
  if (holds) return;
  if (position != 0) set_info(sign * position);
  fail(invalid_value, "{} cannot be {}", name, value);
}

void Solver::expect_size(int64_t size, int position, const char* name, int64_t least) const {
  if (size < least && position != 0) set_info(sign * position);
  require_at_least(size, least, name);
  if (size > INT_MAX) refuse(CUSOLVER_STATUS_NOT_SUPPORTED, "{} is {}, which is more than 31 bits hold", name, size);
}

void require_types(std::initializer_list<cudaDataType> types, std::optional<cudaDataType> real) {
  const cudaDataType first = *types.begin();
  const cudaDataType part = first == CUDA_C_32F ? CUDA_R_32F : first == CUDA_C_64F ? CUDA_R_64F : first;
  if ((part != CUDA_R_32F && part != CUDA_R_64F) || std::ranges::count(types, first) != std::ssize(types) ||
      real.value_or(part) != part)
    fail(invalid_value,
         "the arrays and the computation must all be in single precision or all in double, and of one kind");
}

void Solver::expect_types(std::initializer_list<cudaDataType> types, std::optional<cudaDataType> real) const try {
  require_types(types, real);
} catch (const Failure&) {
  set_info(0);
  throw;
}

void Solver::set_info(int value, int count) const {
  if (!info) return;
  enqueue(context.stream,
          [=, results = info](const Memory& memory) { std::fill_n(memory.writes(results, {count}), count, value); });
}

namespace {

void get_version(int* version) { required(version, "the result") = CUSOLVER_VERSION; }
void get_property(libraryPropertyType part, int* value) {
  required(value, "the result") = version_part(CUSOLVER_VERSION, part);
}

void set_mode(cusolverDnHandle_t handle, cusolverDeterministicMode_t mode) {
  if (mode != CUSOLVER_DETERMINISTIC_RESULTS && mode != CUSOLVER_ALLOW_NON_DETERMINISTIC_RESULTS)
    fail(CUSOLVER_STATUS_INTERNAL_ERROR, "{} is not a cusolverDeterministicMode_t", int{mode});
  context_at(handle).mode = mode;
}
void get_mode(cusolverDnHandle_t handle, cusolverDeterministicMode_t* mode) {
  required(mode, "the result") = context_at(handle).mode;
}

void choose_algorithm(cusolverDnParams_t params, cusolverDnFunction_t function, cusolverAlgMode_t algorithm) {
  required(params, "params");
  require_one_of(function, CUSOLVERDN_GETRF, CUSOLVERDN_SYEVBATCHED, "cusolverDnFunction_t");
  require_one_of(algorithm, CUSOLVER_ALG_0, CUSOLVER_ALG_2, "cusolverAlgMode_t");
}

void set_hint(const JacobiInfo* params, double) { required(params, "params"); }

// LAPACK converges in full: as if in one sweep, with nothing left.
template <class Figure, int Value>
void get_figure(cusolverDnHandle_t handle, const JacobiInfo* params, Figure* figure) {
  context_at(handle);
  if (required(params, "params").is_of_batch) fail(CUSOLVER_STATUS_NOT_SUPPORTED, "a batch keeps no such figure");
  required(figure, "the result") = Value;
}

}  // namespace

ENTRY(GetVersion, 0, get_version)
ENTRY(GetProperty, 1, get_property)
ENTRY(DnCreate, 0, create_context<cusolverDnContext>)
ENTRY(DnDestroy, 0, destroy_context<cusolverDnContext>)
ENTRY(DnSetStream, 1, set_stream)
ENTRY(DnGetStream, 1, get_stream)
ENTRY(DnSetDeterministicMode, 1, set_mode)
ENTRY(DnGetDeterministicMode, 1, get_mode)
ENTRY(DnCreateParams, 0, create<cusolverDnParams>)
ENTRY(DnDestroyParams, 0, destroy<cusolverDnParams>)
ENTRY(DnSetAdvOptions, 2, choose_algorithm)

#define JACOBI_INFO(Name, name)                           \
  ENTRY(DnCreate##Name##Info, 0, create<name##Info>)      \
  ENTRY(DnDestroy##Name##Info, 0, destroy<name##Info>)    \
  ENTRY(DnX##name##SetTolerance, 1, set_hint)             \
  ENTRY(DnX##name##SetMaxSweeps, 1, set_hint)             \
  ENTRY(DnX##name##SetSortEig, 1, set_hint)               \
  ENTRY(DnX##name##GetResidual, 2, get_figure<double, 0>) \
  ENTRY(DnX##name##GetSweeps, 2, get_figure<int, 1>)
JACOBI_INFO(Syevj, syevj)
JACOBI_INFO(Gesvdj, gesvdj)

}  // namespace anywarp::libraries::sparse
