// Defines the API's functions from their declarations, which saves repeating each list of parameters.
#pragma once

#include "libraries/cublas/handle.hpp"

namespace anywarp::libraries {

template <size_t Position, class... Parameters>
std::tuple_element_t<Position, std::tuple<Parameters...>> parameter_of(cublasStatus_t (&)(Parameters...));

template <class T>
auto narrowed_argument(T argument) {
  if constexpr (std::is_same_v<T, int64_t>) {
    return narrowed_size(argument);
  } else {
    return argument;
  }
}

template <class... Parameters>
[[gnu::noinline]] cublasStatus_t enter(const char* function, void (*routine)(Call, Parameters...),
                                       cublasHandle_t handle, auto... arguments) {
  return blas_call(function, [&] { routine(Call{context_of(handle)}, narrowed_argument(arguments)...); });
}

// For a routine that takes a pointer to integers: the type of those in the function being defined.
using Index = int;
namespace wide {
using Index = int64_t;
}  // namespace wide

#define ARGUMENTS_1(each, function) each(function, 0), each(function, 1)
#define ARGUMENTS_2(each, function) ARGUMENTS_1(each, function), each(function, 2)
#define ARGUMENTS_3(each, function) ARGUMENTS_2(each, function), each(function, 3)
#define ARGUMENTS_4(each, function) ARGUMENTS_3(each, function), each(function, 4)
#define ARGUMENTS_5(each, function) ARGUMENTS_4(each, function), each(function, 5)
#define ARGUMENTS_6(each, function) ARGUMENTS_5(each, function), each(function, 6)
#define ARGUMENTS_7(each, function) ARGUMENTS_6(each, function), each(function, 7)
#define ARGUMENTS_8(each, function) ARGUMENTS_7(each, function), each(function, 8)
#define ARGUMENTS_9(each, function) ARGUMENTS_8(each, function), each(function, 9)
#define ARGUMENTS_10(each, function) ARGUMENTS_9(each, function), each(function, 10)
#define ARGUMENTS_11(each, function) ARGUMENTS_10(each, function), each(function, 11)
#define ARGUMENTS_12(each, function) ARGUMENTS_11(each, function), each(function, 12)
#define ARGUMENTS_13(each, function) ARGUMENTS_12(each, function), each(function, 13)
#define ARGUMENTS_14(each, function) ARGUMENTS_13(each, function), each(function, 14)
#define ARGUMENTS_15(each, function) ARGUMENTS_14(each, function), each(function, 15)
#define ARGUMENTS_16(each, function) ARGUMENTS_15(each, function), each(function, 16)
#define ARGUMENTS_17(each, function) ARGUMENTS_16(each, function), each(function, 17)
#define ARGUMENTS_18(each, function) ARGUMENTS_17(each, function), each(function, 18)
#define ARGUMENTS_19(each, function) ARGUMENTS_18(each, function), each(function, 19)
#define ARGUMENTS_20(each, function) ARGUMENTS_19(each, function), each(function, 20)
#define ARGUMENTS_21(each, function) ARGUMENTS_20(each, function), each(function, 21)
#define ARGUMENTS_22(each, function) ARGUMENTS_21(each, function), each(function, 22)
#define PARAMETER(function, position) decltype(parameter_of<position>(::function)) argument##position
#define ARGUMENT(function, position) argument##position

// cublasNAME has `count` parameters after the handle, and passes them to the function that follows.
#define ENTRY(name, count, ...)                                                        \
  extern "C" cublasStatus_t cublas##name(ARGUMENTS_##count(PARAMETER, cublas##name)) { \
    return enter(__func__, __VA_ARGS__, ARGUMENTS_##count(ARGUMENT, cublas##name));    \
  }
#define ALIAS(alias_name, name) extern "C" [[gnu::alias("cublas" #name)]] decltype(::cublas##name) cublas##alias_name;

// As ENTRY, with the further spellings _v2, _64, or all three.
#define ENTRY_V2(name, ...) ENTRY(name, __VA_ARGS__) ALIAS(name##_v2, name)
#define ROUTINE(name, ...) \
  ENTRY(name, __VA_ARGS__) namespace wide { ENTRY(name##_64, __VA_ARGS__) }
#define ROUTINE_V2(name, ...) ROUTINE(name, __VA_ARGS__) ALIAS(name##_v2, name) ALIAS(name##_v2_64, name##_64)

#define EACH_REAL(define) define(S, float) define(D, double)
#define EACH_COMPLEX(define) define(C, cuComplex) define(Z, cuDoubleComplex)
#define EACH_TYPE(define) EACH_REAL(define) EACH_COMPLEX(define)

}  // namespace anywarp::libraries
