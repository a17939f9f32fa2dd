// Turns a memory fault in device work into a result.
#pragma once

#include <cstdint>
#include <optional>

namespace anywarp::device {

struct MemoryFault {
  std::optional<uint64_t> address;  // In this process. The processor gives none for an address that cannot exist.
};

// Puts our handler in front of whichever is installed, since a program may set its own at any time. Faults outside
// device work go on to that one. Under the API lock.
void install_fault_handler();

// Runs `body` with default floating-point modes. A fault leaves it at once, running no destructor.
std::optional<MemoryFault> run_guarded(void (*body)(void*), void* argument);

// Within `body`: leaves it as a fault at this address would, with no signal for a debugger to stop at.
[[noreturn]] void leave_as_if_faulting(uint64_t address);

template <class Body>
std::optional<MemoryFault> run_guarded(Body body) {
  return run_guarded([](void* argument) { (*static_cast<Body*>(argument))(); }, &body);
}

}  // namespace anywarp::device
