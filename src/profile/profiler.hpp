// Runs launches and counts what they would cost a GPU.
#pragma once

#include "profile/footprint.hpp"
#include "report/profile/profile.hpp"

namespace anywarp::profile {

enum class Sampling { automatic, never, always };

// One thread at a time may call it.
class Profiler {
 public:
  Profiler(Sampling sampling, FindAllocation find_allocation);
  ~Profiler();

  bool may_sample(const engine::Launch& launch);

  // Serves this launch alone, on any number of workers. `done` is called when the result is destroyed. If it may
  // sample, `plain` runs the blocks that are not counted; else that is null.
  std::unique_ptr<engine::Executable> prepare(const engine::Launch& launch, std::span<const std::byte> parameters,
                                              const engine::Executable* plain,
                                              std::function<void(report::KernelProfile)> done);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace anywarp::profile
