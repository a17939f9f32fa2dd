// What the adaptors of PyTorch and the like need of the runtime, beyond its API.
#include "check/array_names.hpp"
#include "check/host/finding_copies.hpp"
#include "check/host/script_lines.hpp"
#include "device/memory/memory.hpp"
#include "device/observer.hpp"
#include "device/scheduling/scheduler.hpp"
#include "runtime/call.hpp"

using namespace anywarp;
using namespace anywarp::runtime;

// These two only after a call of the API has succeeded.
ANYWARP_EXPORT bool anywarp_is_observed() { return device::observer != nullptr; }
ANYWARP_EXPORT intptr_t anywarp_distance_to_bytes() { return device::address_space().bias; }

// Frees memory that on a GPU would only go back to the framework's pool. So this orders no streams, spoils no capture
// and reports no kernel's fault.
ANYWARP_EXPORT cudaError_t anywarp_free_pooled(void* pointer) {
  check::note_script_lines();
  return api_query([&] {
    const auto allocation = device::memory().find(address_of(pointer));
    if (!allocation || allocation->address != address_of(pointer)) return;  // It has ended with its context.
    if (!device::observer || device::scheduler().has_overtaken_tasks()) {
      for (Context* context : device::contexts()) drain(*context);
    }
    device::memory().free(allocation->address);
  });
}

ANYWARP_EXPORT void anywarp_name_array(const void* allocation, const char* noun, unsigned element_bytes,
                                       const int64_t* shape, unsigned rank, bool is_row_major) {
  if (device::observer && allocation)
    check::name_array(address_of(allocation), {noun, element_bytes, {shape, shape + rank}, is_row_major});
}

// For the launches until it is called again with an empty name.
ANYWARP_EXPORT void anywarp_name_argument(const void* allocation, const char* argument) {
  auto name = check::array_name(address_of(allocation));
  if (!name) return;
  name->argument = argument;
  check::name_array(address_of(allocation), std::move(*name));
}

ANYWARP_EXPORT void anywarp_set_script_walker(check::ScriptWalker* walk) { check::set_script_walker(walk); }

ANYWARP_EXPORT void anywarp_copy_findings_to(const char* file) { check::copy_findings_to(file); }

ANYWARP_EXPORT void anywarp_note_triton_kernel(const char* entry) { check::note_triton_kernel(entry); }
