// The handle, and what every cuBLAS routine does with it.
#pragma once

#include "libraries/matrix/arguments.hpp"
#include "libraries/matrix/cblas.hpp"
#include "libraries/matrix/typed.hpp"

struct cublasContext {
  cudaStream_t stream = nullptr;
  cublasPointerMode_t pointer_mode = CUBLAS_POINTER_MODE_HOST;
  cublasMath_t math_mode = CUBLAS_DEFAULT_MATH;
  cublasAtomicsMode_t atomics_mode = CUBLAS_ATOMICS_NOT_ALLOWED;
  int multiprocessors = 0;
};

namespace anywarp::libraries {

// Fails unless the handle is from cublasCreate.
cublasContext& context_of(cublasHandle_t handle);

// A factor whose type is known.
template <class T>
struct TypedFactor : Factor {
  Number<T> operator()(const Memory& memory) const { return as<Number<T>>(value(memory)); }
};

// One call of a routine, which checks its arguments and then hands over its work.
struct Call {
  cublasContext& context;

  bool has_device_factors() const { return context.pointer_mode == CUBLAS_POINTER_MODE_DEVICE; }

  Factor factor_at(const void* pointer, cudaDataType type, const char* name) const {
    return {pointer, type, has_device_factors(), name};
  }

  template <class T>
  TypedFactor<T> factor_at(const T* pointer, const char* name) const {
    return {factor_at(pointer, type_of<T>, name)};
  }

  void enqueue(std::function<void(const Memory&)> work) const { libraries::enqueue(context.stream, std::move(work)); }

  // For work that gives one number. In host pointer mode this waits for it. No elements give 0, at once.
  void compute(void* result, cudaDataType type, bool is_empty,
               const std::function<AnyNumber(const Memory&)>& work) const;
};

// Matrices that lie `step` elements apart, or whose addresses are listed in device memory.
struct Batch {
  const void* data;
  cudaDataType type;
  int stride;
  long long step = 0;
  bool is_list = false;

  Matrix at(const Memory& memory, int index, Extent extent) const {
    if (is_list) return {*memory.reads(static_cast<const void* const*>(data) + index), type, extent};
    return Matrix{data, type, extent}.advanced(index * step);
  }
};

inline Batch listed(const void* list, cudaDataType type, int stride) { return {list, type, stride, 0, true}; }

}  // namespace anywarp::libraries
