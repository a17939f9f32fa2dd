// The blocks that one worker interprets for an observer. They end once the variant's compiled code is there.
#pragma once

#include "device/kernels/variant.hpp"

namespace anywarp::device {

class InterpretedShare final : public engine::BlockQueue {
 public:
  InterpretedShare(BlockQueue& blocks, Variant* variant) : BlockQueue({}, 1), blocks_(blocks), variant_(variant) {
    stand_for(blocks);
  }

  Range take(uint64_t most) override {
    constexpr Seconds too_short_to_compile{0.005};
    if (!variant_) return blocks_.take(most);
    if (variant_->code()) return {};
    const auto now = std::chrono::steady_clock::now();
    const Seconds spent = now - std::exchange(noted_, now);
    const Seconds expected = taken_ == 0 ? spent : spent / static_cast<double>(taken_) * static_cast<double>(left());
    variant_->note_interpreted(spent, expected);
    if (variant_->interpreted() > too_short_to_compile &&
        variant_->interpreted() + expected > variant_->cost_of_compiling)
      variant_->start_compiling();
    const Range range = blocks_.take(taken_ == 0 ? 1 : most);
    taken_ = range.end - range.begin;
    return range;
  }
  Range take_awaited() override { return blocks_.take_awaited(); }
  void checkpoint() override { blocks_.checkpoint(); }
  uint64_t left() const override { return blocks_.left(); }

 private:
  BlockQueue& blocks_;
  Variant* variant_;
  std::chrono::steady_clock::time_point noted_ = std::chrono::steady_clock::now();
  uint64_t taken_ = 0;
};

}  // namespace anywarp::device
