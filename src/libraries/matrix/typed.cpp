#include "libraries/matrix/typed.hpp"

#include <algorithm>
#include <climits>

#include "libraries/matrix/arguments.hpp"

namespace anywarp::libraries {
namespace {

// Calls `action` with a value of the C++ type that stands for `type`.
auto with_type(cudaDataType type, auto action) {
  switch (type) {
    case CUDA_R_8I: return action(int8_t{});
    case CUDA_R_32I: return action(int32_t{});
    case CUDA_R_64I: return action(int64_t{});
    case CUDA_R_16F: return action(__half{});
    case CUDA_R_16BF: return action(__nv_bfloat16{});
    case CUDA_R_32F: return action(float{});
    case CUDA_R_64F: return action(double{});
    case CUDA_C_32F: return action(std::complex<float>{});
    case CUDA_C_64F: return action(std::complex<double>{});
    case CUDA_C_8I: refuse(CUBLAS_STATUS_NOT_SUPPORTED, "complex integers are not supported");
    case CUDA_R_8F_E4M3:
    case CUDA_R_8F_E5M2: refuse(CUBLAS_STATUS_NOT_SUPPORTED, "fp8 elements are not supported");
    default: fail(CUBLAS_STATUS_NOT_SUPPORTED, "elements of cudaDataType {} are not supported", static_cast<int>(type));
  }
}

template <class T>
constexpr bool has_parts = requires(T value) { value.real(); };

template <class To, class From>
To convert(From value) {
  if constexpr (has_parts<From> && !has_parts<To>) {
    return convert<To>(value.real());
  } else if constexpr (std::is_class_v<From> && !has_parts<From>) {
    return convert<To>(static_cast<float>(value));
  } else if constexpr (std::is_same_v<To, int32_t>) {
    return static_cast<int32_t>(std::llrint(value));  // Sums wrap around.
  } else if constexpr (std::is_integral_v<To>) {
    using Limits = std::numeric_limits<To>;
    return static_cast<To>(std::clamp<double>(std::rint(value), Limits::min(), static_cast<double>(Limits::max())));
  } else {
    return To(value);
  }
}

template <class To, class From>
void convert_matrix(To* to, int64_t to_stride, const From* from, int64_t from_stride, Extent extent) {
  for (int64_t column = 0; column < extent.columns; ++column, to += to_stride, from += from_stride) {
    std::transform(from, from + extent.rows, to, [](From value) { return convert<To>(value); });
  }
}

}  // namespace

size_t element_size(cudaDataType type) {
  return with_type(type, [](auto element) { return sizeof element; });
}

AnyNumber load_number(const void* from, cudaDataType type) {
  return with_type(type, [&]<class T>(T) { return convert<AnyNumber>(*static_cast<const T*>(from)); });
}

void store_number(void* to, cudaDataType type, AnyNumber value) {
  with_type(type, [&]<class T>(T) { *static_cast<T*>(to) = convert<T>(value); });
}

void require_scalar(const void* pointer, bool on_device, const char* name, int status) {
  if (!pointer) fail(status, "{} is null", name);
  if (on_device ? is_hidden_from_device(pointer) : is_hidden_from_host(pointer)) {
    fail(status, "{} is in {} memory, but the pointer mode is {}_POINTER_MODE_{}", name, on_device ? "host" : "device",
         status == CUBLAS_STATUS_INVALID_VALUE ? "CUBLAS" : "CUSPARSE", on_device ? "DEVICE" : "HOST");
  }
}

Factor::Factor(const void* pointer, cudaDataType type, bool on_device, const char* name, int status) : type_(type) {
  require_scalar(pointer, on_device, name, status);
  if (on_device) {
    on_device_ = pointer;
    return;
  }
  value_ = load_number(pointer, type);
}

AnyNumber Factor::value(const Memory& memory) const {
  return on_device_ ? load_number(memory.locate(on_device_, {}, element_size(type_), Use::read), type_) : value_;
}

template <class T>
Elements<T>::Elements(const Memory& memory, const Matrix& matrix, Use use)
    : matrix_(matrix), original_(memory.locate(matrix.data, matrix.extent, element_size(matrix.type), use)) {
  with_type(matrix.type, [&]<class Stored>(Stored) {
    const Extent& extent = matrix.extent;
    // OpenBLAS finds a vector's far end with a product of ints, and refuses or mishandles an increment of 0.
    const bool is_far = (extent.columns - 1) * extent.stride > INT_MAX / 2,
               repeats = extent.stride == 0 && use == Use::read;
    if (std::is_same_v<Stored, T> && !(extent.rows == 1 && (is_far || repeats))) return;
    copy_.resize(extent.rows * extent.columns);
    if (use == Use::write) return;
    convert_matrix(copy_.data(), extent.rows, static_cast<const Stored*>(original_), extent.stride, extent);
  });
}

template <class T>
void Elements<T>::store() {
  if (copy_.empty()) return;
  const Extent& extent = matrix_.extent;
  with_type(matrix_.type, [&]<class Stored>(Stored) {
    convert_matrix(static_cast<Stored*>(original_), extent.stride, copy_.data(), extent.rows, extent);
  });
}

template class Elements<float>;
template class Elements<double>;
template class Elements<std::complex<float>>;
template class Elements<std::complex<double>>;

cudaDataType factor_type(cublasComputeType_t compute, cudaDataType a, cudaDataType b, cudaDataType c) {
  for (const cudaDataType type : {a, b, c}) element_size(type);
  const auto is = [&](cudaDataType inputs, cudaDataType output) { return a == inputs && b == inputs && c == output; };
  // Programs from before cuBLAS 11 pass a cudaDataType.
  if (static_cast<int>(compute) == CUDA_R_32F) compute = CUBLAS_COMPUTE_32F;
  switch (compute) {
    case CUBLAS_COMPUTE_16F:
    case CUBLAS_COMPUTE_16F_PEDANTIC:
      if (is(CUDA_R_16F, CUDA_R_16F)) return c;
      break;
    case CUBLAS_COMPUTE_32I:
    case CUBLAS_COMPUTE_32I_PEDANTIC:
      if (is(CUDA_R_8I, CUDA_R_32I)) return c;
      break;
    case CUBLAS_COMPUTE_64F:
    case CUBLAS_COMPUTE_64F_PEDANTIC:
      if (is(CUDA_R_64F, CUDA_R_64F) || is(CUDA_C_64F, CUDA_C_64F)) return c;
      break;
    case CUBLAS_COMPUTE_32F:
    case CUBLAS_COMPUTE_32F_PEDANTIC:
    case CUBLAS_COMPUTE_32F_FAST_16F:
    case CUBLAS_COMPUTE_32F_FAST_16BF:
    case CUBLAS_COMPUTE_32F_FAST_TF32:
      if (is(CUDA_C_32F, CUDA_C_32F) || is(CUDA_R_8I, CUDA_R_32F)) return c;
      for (const auto type : {CUDA_R_16F, CUDA_R_16BF, CUDA_R_32F}) {
        if (is(type, type) || is(type, CUDA_R_32F)) return CUDA_R_32F;
      }
  }
  fail(CUBLAS_STATUS_NOT_SUPPORTED, "compute type {} does not go with the data types {} (A), {} (B) and {} (C)",
       static_cast<int>(compute), static_cast<int>(a), static_cast<int>(b), static_cast<int>(c));
}

}  // namespace anywarp::libraries
