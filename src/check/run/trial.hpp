// All that a trial's blocks have to do with the rest of the device.
#pragma once

#include "check/run/reporter.hpp"

namespace anywarp::check {

class Trial final : public engine::BlockQueue, public engine::Surroundings, public engine::Overlap {
 public:
  Trial(const engine::Launch& launch, const BlockQueue& real)
      : BlockQueue({0, launch.clusters().count()}, assumed_workers), overlap_(*launch.overlap), real_(real) {}

  Range take(uint64_t most) override {
    checkpoint();
    return BlockQueue::take(most);
  }
  void checkpoint() override {
    if (real_.stopped()) stop();
  }

  Outlook report(engine::Standing standing, Outlook /*known*/) override {
    if (standing > engine::Standing::busy && !stopped()) give_up_trial();
    return {};
  }

  void release_block() override {}
  bool has_earlier_work_ended() const override { return overlap_.has_earlier_work_ended(); }

 private:
  static constexpr unsigned assumed_workers = 16;

  const engine::Overlap& overlap_;
  const BlockQueue& real_;
};

}  // namespace anywarp::check
