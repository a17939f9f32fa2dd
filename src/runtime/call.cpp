#include "runtime/call.hpp"

#include <atomic>
#include <utility>

#include "check/host/script_lines.hpp"
#include "check/host/session.hpp"
#include "debug/debug.hpp"
#include "device/api_lock.hpp"
#include "device/error_names.hpp"
#include "device/health.hpp"
#include "device/scheduling/scheduler.hpp"
#include "device/settings.hpp"
#include "runtime/context.hpp"
#include "runtime/process.hpp"
#include "runtime/profiling/session.hpp"

namespace anywarp::runtime {
namespace {

std::atomic<bool> has_been_called = false;

// The runtime looks for devices once, and the driver at each cuInit.
const device::Failure* runtime_failure = nullptr;

void initialise(const ThreadState& thread) try {
  device::look_for_devices_again();
  check::host::start();
  profiling::start();
  debug::start();
  device::device(0);
  has_been_called.store(true, std::memory_order_relaxed);
} catch (const device::Failure& failure) {
  if (failure.code == cudaErrorNoDevice && !thread.is_in_driver_call) runtime_failure = new device::Failure(failure);
  throw;
}

cudaError_t failed(const char* name, const device::Failure& failure) {
  device::report(name, failure);
  if (!is_forked_from_user()) {
    check::host::call_failed(name, failure);
    profiling::call_failed(name, failure);
  }
  return this_thread().last_error = failure.code;
}

cudaError_t handed_to_program(cudaError_t error) {
  if (error == cudaSuccess || error == cudaErrorNotReady || is_forked_from_user()) return error;
  device::note_program_saw_error();
  check::host::program_saw_error();
  return error;
}

}  // namespace

ThreadState& this_thread() {
  thread_local constinit ThreadState state;
  return state;
}

bool is_initialised() { return has_been_called.load(std::memory_order_relaxed); }

cudaError_t run_call(const char* name, Needs needs, cudaError_t (*body)(void*, Context*), void* closure) try {
  if (is_forked_from_user()) {
    fail(cudaErrorInitializationError,
         "this process was forked after its parent had used CUDA, which a GPU does not allow either");
  }
  const ThreadState& thread = this_thread();
  if (needs == Needs::context || thread.is_in_driver_call) refuse_in_callback();
  if (needs == Needs::context) check::note_script_lines();
  const std::lock_guard lock(device::api_mutex);
  if (runtime_failure && !thread.is_in_driver_call) throw device::Failure(*runtime_failure);
  if (!is_initialised()) initialise(thread);
  if (needs == Needs::nothing) return body(closure, nullptr);
  Context* context = thread.is_in_driver_call ? thread.context : &runtime_context();
  device::health::check();
  return body(closure, context ? context : &current_device().primary);
} catch (const device::Failure& failure) {
  return failed(name, failure);
} catch (const std::bad_alloc&) {
  return failed(name, {cudaErrorMemoryAllocation, "the host is out of memory"});
} catch (const std::exception& error) {
  return failed(name, {cudaErrorUnknown, fmt::format("a fault in anywarp itself: {}", error.what())});
}

void refuse_in_callback() {
  if (device::is_callback_thread()) fail(cudaErrorNotPermitted, "a host function or callback may not call CUDA");
}

void check_flags(unsigned flags, unsigned known) {
  if (flags & ~known) fail(cudaErrorInvalidValue, "unknown flags {:#x}", flags & ~known);
}

}  // namespace anywarp::runtime

using namespace anywarp;
using namespace anywarp::runtime;

// A want of devices is never forgotten.
cudaError_t cudaGetLastError() {
  cudaError_t& last = this_thread().last_error;
  return handed_to_program(last == cudaErrorNoDevice ? last : std::exchange(last, cudaSuccess));
}

cudaError_t cudaPeekAtLastError() { return handed_to_program(this_thread().last_error); }

const char* cudaGetErrorName(cudaError_t error) { return device::error_name(handed_to_program(error)); }

const char* cudaGetErrorString(cudaError_t error) { return device::error_text(handed_to_program(error)); }
