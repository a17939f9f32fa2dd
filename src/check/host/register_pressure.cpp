// A block that surely needs more registers than a multiprocessor has. It runs here, and fails to launch on a GPU.
#include "check/host/check.hpp"

namespace anywarp::check::host {
namespace {

class RegisterPressure final : public Check {
 public:
  using Check::Check;

  void launches(const Step& step, const device::Kernel& kernel, const engine::Launch& launch,
                std::span<const std::byte> /*parameters*/) override {
    const uint64_t threads = launch.block.count();
    if (threads <= kernel.max_threads_for_registers()) return;
    program_.sink(
        {.kind = "too-many-registers",
         .is_error = false,
         .message = fmt::format("a block of {} threads that keep at least {} registers each does not fit a GPU, where "
                                "this launch fails with cudaErrorLaunchOutOfResources",
                                threads, kernel.least_registers()),
         .kernel = step.kernel,
         .locations = {step.site.location("launched here")},
         .notes = {fmt::format("a multiprocessor's 65536 registers are enough for {} such threads at the most",
                               kernel.max_threads_for_registers())},
         .help = fmt::format("use smaller blocks, or give the kernel __launch_bounds__({})", threads),
         .key = "too-many-registers" + step.site.key() + step.kernel});
  }
};

const Registration<RegisterPressure> register_pressure;

}  // namespace
}  // namespace anywarp::check::host
