#pragma once

#include "check/memory/footprint.hpp"

namespace anywarp::check {

// Neighbouring threads whose accesses lie evenly apart.
struct Row {
  uint64_t address;  // Of the first.
  int32_t step;
  uint16_t thread;
  uint8_t count;
  uint8_t bytes;

  uint64_t last() const { return address + int64_t{step} * (count - 1); }
  auto operator<=>(const Row&) const = default;
};

}  // namespace anywarp::check
