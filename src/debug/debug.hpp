// `anywarp debug` inside the program. Without ANYWARP_DEBUG, these do nothing.
#pragma once

#include "interpreter/observer.hpp"
#include "report/finding.hpp"

namespace anywarp::debug {

// By their numbers in the grid and in the block.
struct Thread {
  uint64_t block = 0, number = 0;

  auto operator<=>(const Thread&) const = default;
};

// Before the first device starts. It observes the device, unless the checker does.
void start();
void program_ends();

// The rest is for the checker. This gives code for one launch, whose observer must pass on its waypoints.
std::unique_ptr<engine::Executable> accompany(const ptx::Kernel& kernel, std::unique_ptr<engine::Executable> code);
interpreter::Pace reaching(const interpreter::Step& waypoint);
void step_ends();
// While the checker closes pages to see the host use them, gdb must not stop at the signals.
void expect_faults(bool expects);

// Each finding stops the program once: in a thread of the kernel, or else in the host's call.
void stop_in_kernel(const report::Finding& finding, std::optional<Thread> culprit);
void stop_in_host(const report::Finding& finding);

}  // namespace anywarp::debug
