// A kernel's pointers to its stack, its parameters and shared memory lie a fixed distance from the bytes. gdb knows
// nothing of that, so while a thread is shown there is a copy at the pointers' own addresses.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace anywarp::debug {

class Mirror {
 public:
  // Device memory can be written meanwhile too.
  Mirror(std::vector<std::span<std::byte>> parts, int64_t bias);
  Mirror(const Mirror&) = delete;
  // Takes back what the user has changed.
  ~Mirror();

 private:
  std::vector<std::span<std::byte>> parts_;
  int64_t bias_;
};

}  // namespace anywarp::debug
