#include "runtime/process.hpp"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>

#include <ctime>
#include <utility>

#include "check/host/session.hpp"
#include "debug/debug.hpp"
#include "device/health.hpp"
#include "device/kernels/compilation.hpp"
#include "device/kernels/printf.hpp"
#include "device/scheduling/scheduler.hpp"
#include "device/scheduling/threads.hpp"
#include "device/settings.hpp"
#include "runtime/call.hpp"
#include "runtime/profiling/session.hpp"

namespace anywarp::runtime {
namespace {

using namespace std::chrono_literals;

bool is_unusable_child = false;

bool is_in_use() { return !is_unusable_child && !device::started_devices().empty(); }

// No lock is taken across the fork: a child whose parent could have held one uses none of what they guard.
void in_child() {
  is_unusable_child |= !device::started_devices().empty();
  device::forget_threads();
}

[[gnu::constructor]] void at_load() {
  // Makes its statics now. A child would wait for ever for one that another thread was making during the fork.
  in_child();
  pthread_atfork(nullptr, nullptr, in_child);
}

void warn(const char* text) {
  if (device::error_reporting() != device::ErrorReporting::off) device::say(text);
}

// This runs after the destructors of everything that links the runtime.
[[gnu::destructor]] void at_exit() {
  if (is_unusable_child) return;
  if (is_in_use()) {
    if (!device::scheduler().settle(1ms)) {
      warn(
          "the program ended with device work still running, which is abandoned as on a GPU: wait for it with "
          "cudaDeviceSynchronize");
      device::health::break_device("", {cudaErrorCudartUnloading, ""});
      device::note_program_saw_error();
      device::scheduler().cancel_running();
      device::scheduler().settle(100ms);
    } else if (device::has_buffered_output()) {
      warn(
          "the program ended without waiting for a kernel that prints; that output is lost, as on a GPU: call "
          "cudaDeviceSynchronize");
    }
    device::compile_for_later_runs();
  }
  check::host::program_ends();
  profiling::program_ends();
  device::report_totals();
  debug::program_ends();
}

}  // namespace

bool is_forked_from_user() { return is_unusable_child; }

bool is_in_executable(const void* address) {
  Dl_info info{};
  link_map* object = nullptr;
  return dladdr1(address, &info, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) && object->l_name[0] == '\0';
}

void wind_down() {
  static bool has_waited = false;
  if (is_in_use() && !std::exchange(has_waited, true)) device::scheduler().settle(200ms);
}

}  // namespace anywarp::runtime

// Takes the place of the C library's. Tutorials time kernels with it, and our workers would count many times over: see
// docs/runtime.md.
ANYWARP_EXPORT clock_t clock() noexcept {
  static_assert(CLOCKS_PER_SEC == std::micro::den);
  return std::chrono::duration_cast<std::chrono::microseconds>(anywarp::device::program_processor_time()).count();
}
