// All that a trial's blocks have to do with the rest of the device.
#pragma once

#include "check/run/reporter.hpp"
#include "device/kernels/variant.hpp"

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

// The blocks of a trial that one worker interprets. They end once compiled code is there.
class InterpretedShare final : public engine::BlockQueue {
 public:
  InterpretedShare(Trial& trial, device::Variant* variant) : BlockQueue({}, 1), trial_(trial), variant_(variant) {
    stand_for(trial);
  }

  Range take(uint64_t most) override {
    constexpr device::Seconds too_short_to_compile{0.005};
    if (!variant_) return trial_.take(most);
    if (variant_->outcome() && variant_->outcome()->code) return {};
    const auto now = std::chrono::steady_clock::now();
    const device::Seconds spent = now - std::exchange(noted_, now);
    const device::Seconds expected =
        taken_ == 0 ? spent : spent / static_cast<double>(taken_) * static_cast<double>(left());
    variant_->note_interpreted(spent, expected);
    if (variant_->interpreted() > too_short_to_compile &&
        variant_->interpreted() + expected > variant_->cost_of_compiling)
      variant_->start_compiling();
    const Range range = trial_.take(taken_ == 0 ? 1 : most);
    taken_ = range.end - range.begin;
    return range;
  }
  Range take_awaited() override { return trial_.take(1); }
  void checkpoint() override { trial_.checkpoint(); }
  uint64_t left() const override { return trial_.left(); }

 private:
  Trial& trial_;
  device::Variant* variant_;
  std::chrono::steady_clock::time_point noted_ = std::chrono::steady_clock::now();
  uint64_t taken_ = 0;
};

}  // namespace anywarp::check
