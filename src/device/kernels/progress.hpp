// Says on the terminal how a long run under `check` or `profile` is getting on. These are whole lines, ever rarer,
// since the program writes there too.
#pragma once

#include <string>

#include "engine/launch.hpp"

namespace anywarp::device {

// A launch that is under way. Made under the API lock.
class Progress {
 public:
  Progress(const std::string& kernel, const engine::BlockQueue& blocks);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

 private:
  uint64_t number_;
};

}  // namespace anywarp::device
