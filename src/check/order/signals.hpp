// Tells Ordering what each instruction that synchronises does.
#pragma once

#include "check/run/event.hpp"

namespace anywarp::check {

class Signals {
 public:
  explicit Signals(Ordering& ordering) : ordering_(ordering) {}

  // These two are for instructions that have a Traits::signal.
  void executing(const Event& event);
  void executed(const Event& event);
  // These two surround the race check of a strong access.
  void before(const AccessEvent& event, const Runs& runs);
  void after(const AccessEvent& event, const Runs& runs);

  // It ran a fence of system scope, so the host may wait for a flag in place of the stream.
  bool signals_host = false;

 private:
  struct BarrierUse {
    BlockState* owner;
    uint32_t offset;
    LaneMask lanes;
  };

  void use_barrier(const AccessEvent& event, uint32_t offset, LaneMask lanes);
  void arrive_at_cluster_barrier(const Event& event);
  void pass_cluster_barrier(const Event& event, LaneMask lanes);

  Ordering& ordering_;
  std::vector<BarrierUse> barriers_;  // Of the instruction under way.
};

}  // namespace anywarp::check
