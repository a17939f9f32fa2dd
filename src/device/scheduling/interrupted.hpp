// What a signal handler can learn of the instruction that faulted, and how it lets that one run alone.
#pragma once

#include <ucontext.h>

#include <csignal>
#include <cstdint>

namespace anywarp::device {

struct FaultingAccess {
  uint64_t instruction = 0;
  bool is_write = false;
};

// Ends a step that the fault has cut short.
FaultingAccess faulting_access(const siginfo_t& info, ucontext_t& interrupted);

// The thread gets SIGTRAP once it has run the instruction, unless that cannot run alone.
void begin_step(ucontext_t& interrupted);

// In the handler of SIGTRAP. False if the signal has another cause.
bool end_step(const siginfo_t& info, ucontext_t& interrupted);

}  // namespace anywarp::device
