// What the dense routines share. Each has one body, for any type and sizes of 64 bits, which its typed forms call.
#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "libraries/cusolver/call.hpp"
#include "libraries/matrix/storage.hpp"
#include "libraries/sparse/lapack.hpp"

struct cusolverDnContext {
  cudaStream_t stream = nullptr;
  cusolverDeterministicMode_t mode = CUSOLVER_DETERMINISTIC_RESULTS;
};

namespace anywarp::libraries::sparse {

// LAPACK's methods stand in for Jacobi's, so the settings are hints.
struct JacobiInfo {
  bool is_of_batch = false;
};

struct Dense {
  const void* data;
  cudaDataType type;
  int64_t stride = 0;
  int64_t step = 0;  // To the next of a batch.

  template <class T>
  static Dense of(const T* data, int64_t stride = 0, int64_t step = 0) {
    return {data, type_of<T>, stride, step};
  }

  int ld() const { return static_cast<int>(stride); }
  Dense in_batch(int64_t index) const { return {Matrix{data, type}.advanced(index * step).data, type, stride}; }

  template <class T>
  T* whole(const Memory& memory, int64_t rows, int64_t columns, Use use) const {
    return static_cast<T*>(memory.locate(data, {rows, columns, stride}, sizeof(T), use));
  }

  template <class T>
  T* half(const Memory& memory, cublasFillMode_t uplo, int64_t order, Use use, cublasDiagType_t diagonal = {}) const {
    const Storage stored = Storage::triangle(Form::full, uplo, static_cast<int>(order), ld()).with_diagonal(diagonal);
    return static_cast<T*>(stored.locate(memory, data, sizeof(T), use));
  }
};

// One call of a routine. Most name a bad argument in `info` too, by its position.
struct Solver {
  cusolverDnContext& context;
  int* info;
  int sign = -1;

  Solver(cusolverDnHandle_t handle, int* result) : context(context_at(handle)), info(result) {}

  // With a position of 0, `info` stays as it is.
  void expect(bool holds, int position, const char* name, int64_t value) const;
  void expect_size(int64_t size, int position, const char* name, int64_t least = 0) const;
  void expect_stride(const Dense& matrix, int64_t rows, int position, const char* name) const {
    expect_size(matrix.stride, position, name, std::max<int64_t>(rows, 1));
  }
  void expect_choice(int value, int last, int position, const char* name, int first = 0) const {
    expect(value >= first && value <= last, position, name, value);
  }
  // Of all matrices and the computation, and then of the real values.
  void expect_types(std::initializer_list<cudaDataType> types, std::optional<cudaDataType> real = {}) const;

  void set_info(int value, int count = 1) const;

  // `work` takes the memory, a value of the element type, and an index in the batch. It gives that matrix's info.
  void run(cudaDataType type, auto work, int64_t count = 1) const {
    enqueue(context.stream, [=, results = info](const Memory& memory) {
      for (int64_t index = 0; index < count; ++index) {
        const int outcome = with_arithmetic(type, [&](auto zero) -> int { return work(memory, zero, index); });
        if (outcome == LAPACK_WORK_MEMORY_ERROR) throw std::bad_alloc();
        if (results) *memory.writes(results + index) = outcome;
      }
    });
  }
};

void require_types(std::initializer_list<cudaDataType> types, std::optional<cudaDataType> real = {});
inline void require_workspace(const void* work) { required(static_cast<const char*>(work), "the workspace"); }
inline char letter_of(cublasFillMode_t uplo) { return uplo == CUBLAS_FILL_MODE_LOWER ? 'L' : 'U'; }

// A query of the workspace, whose last pointer to an int or last two to a size_t take the size. A GPU's tests few of
// its arguments, and not always the handle.
template <bool NeedsHandle = true>
constexpr auto give_size = [](cusolverDnHandle_t handle, auto... arguments) {
  if (NeedsHandle) context_at(handle);
  int* count = nullptr;
  std::vector<size_t*> sizes;
  const auto take = [&]<class Argument>(Argument argument) {
    if constexpr (std::is_same_v<Argument, int*>) count = argument;
    if constexpr (std::is_same_v<Argument, size_t*>) sizes.push_back(argument);
  };
  (take(arguments), ...);
  if (sizes.empty()) required(count, "the size") = workspace_size;
  for (size_t* size : sizes) required(size, "the size") = workspace_size;
};

// The same, after `test` has seen the arguments that follow the handle.
constexpr auto give_size_after(auto test) {
  return [=](cusolverDnHandle_t handle, auto... arguments) {
    context_at(handle);
    test(arguments...);
    give_size<>(handle, arguments...);
  };
}

inline void require_half(cublasFillMode_t uplo) { require_one_of(uplo, 0, CUBLAS_FILL_MODE_UPPER, "cublasFillMode_t"); }

#define EACH_DENSE_TYPE(define)                                                                                 \
  define(S, float, sy, ormqr, orgqr) define(D, double, sy, ormqr, orgqr) define(C, cuComplex, he, unmqr, ungqr) \
      define(Z, cuDoubleComplex, he, unmqr, ungqr)

// The workspaces of a routine with sizes of 64 bits, and its info.
#define WORKSPACES void *work, size_t, void *, size_t, int *info

}  // namespace anywarp::libraries::sparse

struct syevjInfo : anywarp::libraries::sparse::JacobiInfo {};
struct gesvdjInfo : anywarp::libraries::sparse::JacobiInfo {};
