// One worker's time within a launch. It ticks when the worker turns to another block, and at each synchronisation.
#pragma once

#include <algorithm>
#include <vector>

#include "check/order/record.hpp"

namespace anywarp::check {

class Timeline {
 public:
  uint64_t now() const { return clock_; }
  uint64_t tick() { return ++clock_; }
  // Records can then no longer hold the time.
  bool has_run_out() const { return clock_ >> clock_bits != 0; }

  void enter(uint64_t block) { stretches_.push_back({entered_ = tick(), block}); }
  // Since when the current block has run without a break.
  uint64_t entered() const { return entered_; }
  uint64_t block_of(Record record) const {
    return record.clock >= entered_ ? stretches_.back().value : at(stretches_, record);
  }

  // Before each access. A record has room for only the lower bits of a site, so the clock ticks when the others change.
  void reach(uint32_t site) {
    if (site >> site_bits != site_runs_.back().value) [[unlikely]]
      site_runs_.push_back({tick(), site >> site_bits});
  }
  uint32_t site_of(Record record) const { return at(site_runs_, record) << site_bits | record.site; }

  // Global accesses before this time are not compared with later ones.
  uint64_t horizon() const { return horizon_; }
  void move_horizon() { horizon_ = tick(); }
  // Once no block is under way, and none is to be compared with an earlier one.
  void forget() {
    move_horizon();
    stretches_.clear();
    site_runs_.erase(site_runs_.begin(), site_runs_.end() - 1);
  }

 private:
  struct Span {
    uint64_t start, value;
  };

  static uint64_t at(const std::vector<Span>& spans, Record record) {
    return std::prev(std::ranges::upper_bound(spans, uint64_t{record.clock}, {}, &Span::start))->value;
  }

  uint64_t clock_ = 1, entered_ = 0, horizon_ = 1;
  std::vector<Span> stretches_, site_runs_{Span{0, 0}};
};

}  // namespace anywarp::check
