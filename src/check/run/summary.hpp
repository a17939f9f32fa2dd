#pragma once

#include "check/run/worker.hpp"
#include "check/screen/screen.hpp"

namespace anywarp::check {

// Notes in the allocations what a launch has written, and lists its uses.
LaunchSummary sum_up(const engine::Launch& launch, const WatchedKernel& kernel, const std::deque<Worker>& workers,
                     const std::deque<Screen>& screens, const Ledgers& ledgers, Allocations& allocations);

}  // namespace anywarp::check
