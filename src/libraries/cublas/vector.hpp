// Vectors whose element type is known only at run time.
#pragma once

#include "libraries/cublas/handle.hpp"
#include "libraries/matrix/storage.hpp"

namespace anywarp::libraries {

struct Vector {
  const void* data;
  cudaDataType type;
  int count, increment;
};

template <class T>
class VectorElements : public Elements<T> {
 public:
  VectorElements(const Memory& memory, const Vector& vector, Use use)
      : Elements<T>(memory, {vector.data, vector.type, strided(std::max(vector.count, 0), vector.increment)}, use),
        step_(vector.increment < 0 ? -this->stride() : this->stride()),
        start_(vector_start(this->data(), vector.count, step_)) {}

  template <class Stored>
  VectorElements(const Memory& memory, const Stored* data, int count, int increment, Use use)
      : VectorElements(memory, {data, type_of<Stored>, count, increment}, use) {}

  // The increment that goes with data().
  int step() const { return step_; }
  T& operator[](int64_t index) { return start_[index * step_]; }

 private:
  int step_;
  T* start_;
};

inline cudaDataType real_type(cudaDataType type) {
  return type == CUDA_C_32F ? CUDA_R_32F : type == CUDA_C_64F ? CUDA_R_64F : type;
}

// The type in which the Ex routines compute with such vectors.
inline cudaDataType execution_type(cudaDataType type) {
  if (type == CUDA_R_16F || type == CUDA_R_16BF) return CUDA_R_32F;
  if (real_type(type) == CUDA_R_32F || real_type(type) == CUDA_R_64F) return type;
  fail(CUBLAS_STATUS_NOT_SUPPORTED, "vectors of cudaDataType {} are not supported", static_cast<int>(type));
}

inline void require_type(cudaDataType type, cudaDataType needed, const char* name) {
  if (type == needed) return;
  fail(CUBLAS_STATUS_NOT_SUPPORTED, "{} has cudaDataType {}, but this x needs {}", name, static_cast<int>(type),
       static_cast<int>(needed));
}

}  // namespace anywarp::libraries
