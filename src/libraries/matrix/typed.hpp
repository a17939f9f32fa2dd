// Matrices and factors whose element type is known only at run time.
#pragma once

#include <cublas_v2.h>

#include <complex>
#include <vector>

#include "libraries/common/stream_work.hpp"

namespace anywarp::libraries {

// Fails for a type that is not supported.
size_t element_size(cudaDataType type);

// Holds any supported element exactly.
using AnyNumber = std::complex<double>;

AnyNumber load_number(const void* from, cudaDataType type);
void store_number(void* to, cudaDataType type, AnyNumber value);

struct Matrix {
  const void* data;
  cudaDataType type;
  Extent extent;

  Matrix advanced(int64_t elements) const {
    return {static_cast<const char*>(data) + elements * static_cast<int64_t>(element_size(type)), type, extent};
  }
};

// Fails unless a scalar is in memory that the pointer mode can reach. With a `status`, the call is cuSPARSE's.
void require_scalar(const void* pointer, bool on_device, const char* name, int status = CUBLAS_STATUS_INVALID_VALUE);

// alpha or beta. One in host memory is read at the call, and one in device memory when the work runs.
class Factor {
 public:
  Factor(const void* pointer, cudaDataType type, bool on_device, const char* name,
         int status = CUBLAS_STATUS_INVALID_VALUE);
  AnyNumber value(const Memory& memory) const;
  bool is_known_as(double number) const { return !on_device_ && value_ == number; }
  bool may_be_zero() const { return on_device_ || value_ == 0.0; }

 private:
  const void* on_device_ = nullptr;
  cudaDataType type_;
  AnyNumber value_;
};

template <class T>
T as(AnyNumber value) {
  if constexpr (std::is_class_v<T>) {
    return T(value);
  } else {
    return static_cast<T>(value.real());
  }
}

// A device matrix as elements of type T: the matrix itself if OpenBLAS can use it as that, else a packed copy.
template <class T>
class Elements {
 public:
  Elements(const Memory& memory, const Matrix& matrix, Use use);

  // Rounds a copy back into the matrix.
  void store();

  T* data() { return copy_.empty() ? static_cast<T*>(original_) : copy_.data(); }
  int stride() const { return static_cast<int>(copy_.empty() ? matrix_.extent.stride : matrix_.extent.rows); }
  T& operator()(int64_t row, int64_t column) { return data()[column * stride() + row]; }

 private:
  Matrix matrix_;
  void* original_;
  std::vector<T> copy_;
};

// Calls `action` with a value of the type in which elements of `type` are computed.
auto with_arithmetic(cudaDataType type, auto action) {
  if (type == CUDA_C_32F) return action(std::complex<float>{});
  if (type == CUDA_C_64F) return action(std::complex<double>{});
  return type == CUDA_R_64F || type == CUDA_R_32I ? action(double{}) : action(float{});
}

// What is done to a result that is first multiplied by beta.
inline Use use_with(AnyNumber beta) { return beta == 0.0 ? Use::write : Use::update; }

// The type of a product's alpha and beta. Fails unless cuBLAS documents the combination.
cudaDataType factor_type(cublasComputeType_t compute, cudaDataType a, cudaDataType b, cudaDataType c);

}  // namespace anywarp::libraries
