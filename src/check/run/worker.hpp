// Hands the events of one worker's blocks to the checks.
#pragma once

#include "check/memory/bounds.hpp"
#include "check/memory/kernel_heap.hpp"
#include "check/memory/ledger.hpp"
#include "check/order/signals.hpp"
#include "check/values/follower.hpp"

namespace anywarp::check {

// What the workers of one run of a launch fill together.
struct Ledgers {
  Ledger all, early;
};

class Worker final : public engine::Services {
 public:
  // Without a sink it is a trial, in which each cluster is compared only with itself, and afterwards by its footprint.
  Worker(const engine::Launch& launch, const WatchedKernel& kernel, const report::Location& launch_site,
         const Sink* sink, Reached& reached, KernelHeap& heap, Ledgers& ledgers);

  // These are as for an interpreter::Observer.
  static bool wants(const WatchedKernel& kernel, const ptx::Instruction& instruction, const Traits& traits);
  void following(const interpreter::Step& step);
  void executing(const interpreter::Step& step);
  void accessing(const interpreter::Step& step, const interpreter::Access& access);
  void executed(const interpreter::Step& step);
  void lanes_met(const interpreter::Step& step);
  void barrier_released(const engine::Block& home, const engine::Barrier& barrier);
  void block_started(const engine::Block& home);
  void block_finished(const engine::Block& home);

  // Passes on all but malloc and free.
  uint64_t call(ptx::Service service, std::span<const uint64_t> arguments, const engine::ThreadId& caller) override;

  // When the host or another launch may have put the blocks' accesses in order.
  void forget_global_accesses() { scene_.ordering.time.move_horizon(); }
  void report_fault(const engine::Fault& fault);
  // Adds what is not yet in the ledgers.
  void finish();

  const Bounds& bounds() const { return bounds_; }
  const Hollows& hollows() const { return follower_.hollows; }
  bool signals_host() const { return signals_.signals_host; }

 private:
  BlockState& enter(const engine::Block& home) {
    return current_ && current_->home == &home ? *current_ : turn_to(home);
  }
  BlockState& turn_to(const engine::Block& home);
  Event event_of(const interpreter::Step& step);
  void for_each_check(CheckSet checks, auto call);
  void access_shared(const AccessEvent& event, const Target& target, const Runs& runs);
  void access_global(const AccessEvent& event, const Target& target, const Runs& runs);

  Scene scene_;
  Reached& reached_;
  KernelHeap& heap_;
  Ledger::Clerk clerk_, early_clerk_;
  Bounds bounds_;
  Signals signals_;
  Follower follower_;
  std::vector<std::unique_ptr<Check>> checks_;
  Footprint footprint_;  // Of all its blocks, unless it is a trial.
  Footprint early_footprint_;
  BlockState* current_ = nullptr;
  size_t blocks_under_way_ = 0;
  const Site* last_argument_ = nullptr;
};

}  // namespace anywarp::check
