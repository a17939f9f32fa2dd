// The result of compiling a kernel, as the disk cache keeps it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/position.hpp"

namespace anywarp::jit {

// A place at which scheduled code may return with a warp unfinished.
struct StopPlace {
  enum class Kind { whole_block_barrier, yield, numbered_barrier, turn_over };

  Kind kind;
  uint32_t point;
};

struct Artifact {
  std::string key;     // In the cache.
  std::string object;  // Empty if the kernel was declined.
  std::string decline_reason;
  std::vector<std::string> remarks;
  double seconds = 0;  // That compiling took.
  uint64_t local_bytes = 0;
  uint64_t gang_frame_bytes = 0;
  uint64_t gangs = 1;
  uint64_t fused_blocks = 1;

  // Scheduled code is run by the engine's scheduler. Any other runs each block from start to end in one call.
  bool is_scheduled = false;
  bool interleaves_locals = false;
  std::vector<engine::Position> points;  // The places that it names to its Runner.
  std::vector<StopPlace> stops;

  std::string encode() const;
  static Artifact decode(std::string_view bytes);
};

}  // namespace anywarp::jit
