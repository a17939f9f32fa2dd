// A launch is first run as a *trial*, on all cores. That proves it free of mistakes if each block is, and no two use
// the same bytes. At the first doubt, all that it wrote is put back, and one worker runs it again, in order, comparing
// every access with all before it. Findings come only from that run, so they are the same on any number of cores.
//
// A trial starts in the interpreter, and changes over to compiled code under a Screen. If that has a doubt, the trial
// starts again without it.
#pragma once

#include "check/run/observed_kernel.hpp"

namespace anywarp::check {

struct LaunchSetting {
  std::function<ObservedKernel&(const engine::Launch&)> observe;
  const Sink& sink;
  Allocations& allocations;
  KernelHeap& heap;
  std::atomic<uint64_t>& launches_started;
  report::Location site;
  std::function<void(LaunchSummary)> done;
};

std::unique_ptr<engine::Executable> checked_launch(LaunchSetting setting);

}  // namespace anywarp::check
