// What every entry point shares: the lock, the thread's last error, and turning a Failure into a code and a message.
#pragma once

#include <type_traits>

#include "cuda_runtime_api.h"
#include "device/device.hpp"
#include "device/failure.hpp"

#define ANYWARP_EXPORT extern "C" [[gnu::visibility("default")]]

namespace anywarp::runtime {

using device::Context;
using device::Device;
using device::fail;
using device::fail_over;

struct ThreadState {
  cudaError_t last_error = cudaSuccess;
  Context* context = nullptr;           // The top of its stack: see context.hpp.
  int chosen_device = 0;                // By cudaSetDevice.
  bool is_in_driver_call = false;       // Unlike the runtime's calls, those make no context current.
  bool has_per_thread_default = false;  // During a call from a file built with --default-stream per-thread.
};

ThreadState& this_thread();

// By cuInit, or by any call of the runtime.
bool is_initialised();

enum class Needs { context, nothing };

// The context is null where none is needed.
cudaError_t run_call(const char* name, Needs needs, cudaError_t (*body)(void*, Context*), void* closure);

// A body returns nothing, or a status that is no failure, such as cudaErrorNotReady.
template <class Body, class... Arguments>
cudaError_t status_of(Body& body, Arguments&... arguments) {
  if constexpr (std::is_void_v<std::invoke_result_t<Body, Arguments&...>>) {
    body(arguments...);
    return cudaSuccess;
  } else {
    return body(arguments...);
  }
}

// Runs `body` with the thread's current context. A driver call may have none: the body is then given the primary
// context as it is, and whatever needs a live one, such as a default stream, fails.
template <class Body>
cudaError_t api_call(Body body, const char* name = __builtin_FUNCTION()) {
  const auto invoke = [](void* closure, Context* context) { return status_of(*static_cast<Body*>(closure), *context); };
  return run_call(name, Needs::context, invoke, &body);
}

// For a call that starts no context, and works after a kernel has failed.
template <class Body>
cudaError_t api_query(Body body, const char* name = __builtin_FUNCTION()) {
  const auto invoke = [](void* closure, Context*) { return status_of(*static_cast<Body*>(closure)); };
  return run_call(name, Needs::nothing, invoke, &body);
}

template <class T>
T& required(T* pointer, const char* name) {
  if (!pointer) fail_over(nullptr, "{} is a null pointer", name);
  return *pointer;
}

void refuse_in_callback();
void check_flags(unsigned flags, unsigned known);

inline uint64_t address_of(const void* pointer) { return reinterpret_cast<uint64_t>(pointer); }
inline void* pointer_to(uint64_t address) { return reinterpret_cast<void*>(address); }

}  // namespace anywarp::runtime
