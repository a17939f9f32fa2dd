// What cuBLAS and the like need to know of the runtime, beyond its API.
#include <atomic>
#include <utility>

#include "check/host/session.hpp"
#include "device/memory/address_space.hpp"
#include "device/memory/memory.hpp"
#include "device/observer.hpp"
#include "device/settings.hpp"
#include "ptx/semantics/simd.hpp"
#include "runtime/call.hpp"
#include "runtime/process.hpp"
#include "runtime/profiling/session.hpp"

using namespace anywarp;

// Only after a call of the API has succeeded, which proves that the settings are valid.
ANYWARP_EXPORT unsigned anywarp_thread_limit() { return device::settings().helping_threads(); }

ANYWARP_EXPORT ptx::SimdLevel anywarp_simd_level() { return ptx::simd_level(); }

ANYWARP_EXPORT std::atomic<int64_t>* anywarp_busy_library_threads() {
  static constinit std::atomic<int64_t> count = 0;
  return &count;
}

ANYWARP_EXPORT bool anywarp_is_hidden_from_host(const void* pointer) {
  return device::is_hidden_from_host(runtime::address_of(pointer));
}

// Memory that a stream or a graph is yet to allocate counts as the device's. Only after a call has succeeded.
ANYWARP_EXPORT bool anywarp_is_hidden_from_device(const void* pointer) {
  const uint64_t address = runtime::address_of(pointer);
  return device::address_space().bias != 0 && !device::is_hidden_from_host(address) && !device::memory().find(address);
}

// NVIDIA's libraries each hold a runtime of their own, so their failures are not the program's last error.
ANYWARP_EXPORT cudaError_t anywarp_exchange_last_error(cudaError_t error) {
  return std::exchange(runtime::this_thread().last_error, error);
}

// As loading a library's kernels does on a GPU, which captures allow.
ANYWARP_EXPORT cudaError_t anywarp_wait_for_context() {
  return runtime::api_call([](device::Context& current) { drain(current); });
}

// For a call of cuBLAS or the like that NVIDIA's library would have carried out.
ANYWARP_EXPORT void anywarp_note_unsupported(const char* function, const char* cause) {
  using namespace anywarp::runtime;
  if (is_forked_from_user()) return;
  check::host::call_failed(function, {cudaErrorNotSupported, cause});
  profiling::call_failed(function, {cudaErrorNotSupported, cause});
}
