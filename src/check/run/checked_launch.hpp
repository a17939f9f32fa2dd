// A launch is first run as a *trial*, on all cores. That proves it free of mistakes if each block is, and no two use
// the same bytes. At the first doubt, all that it wrote is put back, and one worker runs it again, in order, comparing
// every access with all before it. Findings come only from that run, so they are the same on any number of cores.
#pragma once

#include "check/run/worker.hpp"

namespace anywarp::check {

// A kernel as the interpreter runs it for whichever Worker the thread has.
class ObservedKernel final : interpreter::Observer {
 public:
  ObservedKernel(const ptx::Kernel& original, uint32_t gap, Annotations& annotations);

  const WatchedKernel watched;
  const std::unique_ptr<engine::Executable> code;

 private:
  bool wants(const ptx::Function& function, const ptx::Instruction& instruction) const override;
  void following(const interpreter::Step& step) override;
  void executing(const interpreter::Step& step) override;
  void accessing(const interpreter::Step& step, const interpreter::Access& access) override;
  void executed(const interpreter::Step& step) override;
  void lanes_met(const interpreter::Step& step) override;
  void barrier_released(const engine::Block& block, const engine::Barrier& barrier) override;
  void block_started(const engine::Block& block) override;
  void block_finished(const engine::Block& block) override;
};

struct LaunchSetting {
  std::function<const ObservedKernel&(const engine::Launch&)> observe;
  const Sink& sink;
  Allocations& allocations;
  KernelHeap& heap;
  std::atomic<uint64_t>& launches_started;
  report::Location site;
  std::function<void(LaunchSummary)> done;
};

std::unique_ptr<engine::Executable> checked_launch(LaunchSetting setting);

}  // namespace anywarp::check
