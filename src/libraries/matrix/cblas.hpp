// CBLAS for templates: BLAS(T, gemm) is the routine for the element type T.
#pragma once

#include <cblas.h>
#include <cublas_v2.h>

#include <complex>
#include <tuple>
#include <type_traits>

namespace anywarp::libraries {

template <class T>
constexpr bool is_complex = std::is_class_v<T>;

// The API's type as one that has arithmetic.
template <class T>
using Number = std::conditional_t<std::is_same_v<T, cuComplex>, std::complex<float>,
                                  std::conditional_t<std::is_same_v<T, cuDoubleComplex>, std::complex<double>, T>>;

template <class T>
using RealPart = decltype(std::abs(Number<T>{}));

template <class T>
Number<T>* numbers(T* pointer) {
  return reinterpret_cast<Number<T>*>(pointer);
}
template <class T>
const Number<T>* numbers(const T* pointer) {
  return reinterpret_cast<const Number<T>*>(pointer);
}

template <class T>
constexpr auto by_type(auto for_float, auto for_double, auto for_complex, auto for_double_complex) {
  constexpr size_t index = 2 * is_complex<T> + std::is_same_v<RealPart<T>, double>;
  return std::get<index>(std::tuple{for_float, for_double, for_complex, for_double_complex});
}

template <class T>
inline constexpr cudaDataType type_of = by_type<T>(CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F);
template <>
inline constexpr cudaDataType type_of<__half> = CUDA_R_16F;
template <>
inline constexpr cudaDataType type_of<__nv_bfloat16> = CUDA_R_16BF;

#define BLAS(T, name) by_type<T>(cblas_s##name, cblas_d##name, cblas_c##name, cblas_z##name)

// BLAS has a symmetric routine for real types where it has a Hermitian one for complex types.
#define BLAS_HERMITIAN(T, real, complex) by_type<T>(cblas_s##real, cblas_d##real, cblas_c##complex, cblas_z##complex)

template <class T>
T conjugate(T value) {
  if constexpr (is_complex<T>) {
    return std::conj(value);
  } else {
    return value;
  }
}

// CBLAS takes a real factor by value and a complex one by address.
template <class T>
auto factor(const T& value) {
  if constexpr (is_complex<T>) {
    return &value;
  } else {
    return value;
  }
}

inline CBLAS_TRANSPOSE to_cblas(cublasOperation_t operation) {
  if (operation == CUBLAS_OP_N) return CblasNoTrans;
  return operation == CUBLAS_OP_T ? CblasTrans : CblasConjTrans;
}
inline CBLAS_UPLO to_cblas(cublasFillMode_t half) { return half == CUBLAS_FILL_MODE_LOWER ? CblasLower : CblasUpper; }
inline CBLAS_DIAG to_cblas(cublasDiagType_t diagonal) {
  return diagonal == CUBLAS_DIAG_UNIT ? CblasUnit : CblasNonUnit;
}
inline CBLAS_SIDE to_cblas(cublasSideMode_t side) { return side == CUBLAS_SIDE_LEFT ? CblasLeft : CblasRight; }

}  // namespace anywarp::libraries
