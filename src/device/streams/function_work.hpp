#pragma once

#include <functional>

#include "device/scheduling/task.hpp"

namespace anywarp::device {

// Each of these is work that calls one function.

// The program's own, on the callback thread, even after the device has failed. A graph's keeps its argument.
WorkPtr host_function(std::function<void()> function, const void* kept_argument = nullptr);

// A library's, on one worker. A memory fault in it breaks the device.
WorkPtr library_function(std::string name, std::function<void()> function, bool may_wait = false);

// For one that may wait, to call while it does: other work goes on beside it. False once the device has failed.
bool pause_library_function();

// For stream-ordered memory, which keeps its bytes as long as such work exists.
WorkPtr allocation_of(uint64_t address);
WorkPtr release_of(uint64_t address);
uint64_t memory_of(const Work& allocation_or_release);

}  // namespace anywarp::device
