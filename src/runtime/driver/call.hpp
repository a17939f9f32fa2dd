// The driver API is a thin layer on the runtime's. Codes, handles and layouts are the same in both.
#pragma once

#include "cuda.h"
#include "runtime/call.hpp"

namespace anywarp::runtime {

// The runtime's last error stays as it was.
template <class Call>
CUresult forward(Call call) {
  const cudaError_t last_error = this_thread().last_error;
  const cudaError_t status = call();
  this_thread().last_error = last_error;
  return static_cast<CUresult>(status);
}

template <class... Parameters, class... Arguments>
CUresult forward(cudaError_t (*function)(Parameters...), Arguments... arguments) {
  return forward([&] { return function(arguments...); });
}

template <class Body>
CUresult driver_call(Body body, const char* name = __builtin_FUNCTION()) {
  return forward([&] { return api_call(body, name); });
}

template <class To, class From>
To* twin(From* pointer) {
  static_assert(sizeof(To) == sizeof(From));
  return reinterpret_cast<To*>(pointer);
}

// A device's primary context. One from cuCtxCreate has a serial number in the higher bits too.
inline CUcontext context_of(int device) { return reinterpret_cast<CUcontext>(uintptr_t{1} + device); }

}  // namespace anywarp::runtime
