// A worker's atomic additions that it has not made yet. Counting in a private copy of the counters takes no locked
// instruction, and no cache line goes from core to core. The copy covers one range, which grows to what is asked for.
#pragma once

#include <cstdint>

namespace anywarp::jit {

struct PendingSums {
  PendingSums();
  ~PendingSums();
  PendingSums(const PendingSums&) = delete;
  PendingSums& operator=(const PendingSums&) = delete;

  // Forgets what a launch that faulted has left.
  void start();

  // Compiled code reads these. What is due to a host address in the range lies `shift` bytes from it.
  uint64_t begin = 0, bytes = 0, shift = 0, may_grow = 0;
  // Told of counters that were outside the range, by the first and the last.
  void (*cover)(PendingSums& sums, uint64_t least, uint64_t most, uint64_t counter_bytes);
  // Makes the additions, and takes no more.
  void (*close)(PendingSums& sums);

  uint64_t asked_begin = 0, asked_end = 0, misses = 0, counter_bytes = 0;
  void* copy = nullptr;
};

}  // namespace anywarp::jit
