#pragma once

#include "check/run/worker.hpp"
#include "device/kernels/variant.hpp"

namespace anywarp::check {

// A kernel with its code: as the interpreter runs it for whichever Worker the thread has, and compiled for a Screen.
class ObservedKernel final : interpreter::Observer {
 public:
  ObservedKernel(const ptx::Kernel& original, uint32_t gap, Annotations& annotations);

  static void observe_with(Worker& worker);
  // Null if launches like this one cannot be screened.
  device::Variant* variant_for(const engine::Launch& launch);
  // Once a screen has doubted a launch.
  void stop_screening(device::Variant& variant);

  const WatchedKernel watched;
  const std::unique_ptr<engine::Executable> code;

 private:
  bool wants(const ptx::Function& function, const ptx::Instruction& instruction) const override;
  interpreter::Pace reaching(const interpreter::Step& waypoint) override;
  void following(const interpreter::Step& step) override;
  void executing(const interpreter::Step& step) override;
  void accessing(const interpreter::Step& step, const interpreter::Access& access) override;
  void executed(const interpreter::Step& step) override;
  void lanes_met(const interpreter::Step& step) override;
  void barrier_released(const engine::Block& block, const engine::Barrier& barrier) override;
  void block_started(const engine::Block& block) override;
  void block_finished(const engine::Block& block) override;

  const std::string name_;
  std::map<jit::Geometry, device::Variant> variants_;
  bool is_screened_;
};

}  // namespace anywarp::check
