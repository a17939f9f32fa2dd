// A check of kernels, beside those of addresses, races and values. Each is one file in checks/, which defines a class
// with a static `interest`, and a `Registered` of it. Each worker has its own object for each launch.
#pragma once

#include "check/memory/target.hpp"
#include "check/run/scene.hpp"

namespace anywarp::check {

// Which calls a check wants for an instruction.
struct Interest {
  bool in_execution = false, in_access = false, in_earlier_write = false;
  bool is_met_by_screen = false;  // What Screen demands of a block leaves it nothing to find there.
};

class Check {
 public:
  explicit Check(Scene& scene) : scene(scene), reporter(scene.reporter) {}
  virtual ~Check() = default;

  virtual void executing(const Event& /*event*/) {}
  // Only after an operation.
  virtual void executed(const Event& /*event*/) {}
  // For global and shared memory.
  virtual void accessing(const AccessEvent& /*event*/) {}
  // The lane's bytes were written earlier in the launch, and that is no race.
  virtual void follows_write(const AccessEvent& /*event*/, unsigned /*lane*/, const Target& /*target*/,
                             Record /*write*/) {}

  // The rest are called if it has an interest in any instruction.
  virtual void block_started(BlockState& /*block*/) {}
  virtual void block_finished(BlockState& /*block*/) {}
  virtual void lanes_met(BlockState& /*block*/, unsigned /*warp*/, LaneMask /*lanes*/) {}
  virtual void barrier_released(BlockState& /*block*/, const engine::Barrier& /*barrier*/) {}
  virtual void serving(ptx::Service /*service*/, std::span<const uint64_t> /*arguments*/,
                       const engine::ThreadId& /*caller*/) {}
  // True if its findings say why the launch stopped.
  virtual bool explain(const engine::Fault& /*fault*/) { return false; }

 protected:
  Scene& scene;
  Reporter& reporter;
};

struct KnownCheck {
  Interest (*interest)(const ptx::Instruction& instruction, const Traits& traits, const WatchedKernel& watched);
  std::unique_ptr<Check> (*make)(Scene& scene);
};

inline std::vector<KnownCheck>& all_checks() {
  static std::vector<KnownCheck> checks;
  return checks;
}

template <class Own>
struct Registered {
  Registered() noexcept {
    all_checks().push_back(
        {Own::interest, [](Scene& scene) -> std::unique_ptr<Check> { return std::make_unique<Own>(scene); }});
  }
};

// What a check keeps for each block under way.
template <class State>
class ByBlock {
 public:
  State& operator[](const BlockState& block) {
    if (block.home->slot >= states_.size()) states_.resize(block.home->slot + 1);
    return states_[block.home->slot];
  }

 private:
  std::deque<State> states_;
};

}  // namespace anywarp::check
