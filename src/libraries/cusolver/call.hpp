// What all of cuSOLVER's routines share.
#pragma once

#include <cusolverDn.h>

#include "libraries/sparse/arguments.hpp"

namespace anywarp::libraries::sparse {

template <class Context>
Context& context_at(Context* handle) {
  if (!handle) fail(CUSOLVER_STATUS_NOT_INITIALIZED, "the handle is null");
  return *handle;
}

template <class Context>
void create_context(Context** handle) {
  start_library();
  create(handle);
}

template <class Context>
void destroy_context(Context* handle) {
  context_at(handle);
  if (may_allocate()) wait_for_device();
  delete handle;
}

constexpr auto set_stream = [](auto handle, cudaStream_t stream) { context_at(handle).stream = stream; };
constexpr auto get_stream = [](auto handle, cudaStream_t* stream) {
  required(stream, "the result") = context_at(handle).stream;
};

// Here no routine needs a workspace, but a GPU's does: so one is asked for.
constexpr int workspace_size = 128;

cusolverStatus_t enter(const char* function, auto routine, auto... arguments) {
  return library_call<CUSOLVER_STATUS_ALLOC_FAILED, CUSOLVER_STATUS_EXECUTION_FAILED>(function,
                                                                                      [&] { routine(arguments...); });
}

#define ENTRY(name, ...) FORWARD(enter, cusolver##name, __VA_ARGS__)

}  // namespace anywarp::libraries::sparse
