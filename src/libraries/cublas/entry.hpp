// Defines cuBLAS's functions, with their several spellings.
#pragma once

#include "libraries/common/entry.hpp"
#include "libraries/cublas/handle.hpp"

namespace anywarp::libraries {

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

// cublasNAME has `count` parameters after the handle, and passes them to the function that follows.
#define ENTRY(name, ...) FORWARD(enter, cublas##name, __VA_ARGS__)
#define ALIAS(alias_name, name) extern "C" [[gnu::alias("cublas" #name)]] decltype(::cublas##name) cublas##alias_name;

// As ENTRY, with the further spellings _v2, _64, or all three.
#define ENTRY_V2(name, ...) ENTRY(name, __VA_ARGS__) ALIAS(name##_v2, name)
#define ROUTINE(name, ...) \
  ENTRY(name, __VA_ARGS__) namespace wide { ENTRY(name##_64, __VA_ARGS__) }
#define ROUTINE_V2(name, ...) ROUTINE(name, __VA_ARGS__) ALIAS(name##_v2, name) ALIAS(name##_v2_64, name##_64)

}  // namespace anywarp::libraries
