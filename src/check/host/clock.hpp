// What a stream, an event or the host knows to be over.
//
// Steps that follow each other form a chain, and a clock holds the latest known time of each chain. Joining two would
// take time for each chain, which is too much with thousands of streams. So every change of a clock is a moment of its
// own chain: whoever knows that moment knows all that the clock then held, and most joins need no look at the rest.
#pragma once

#include <list>
#include <map>
#include <vector>

#include "support/vector_clock.hpp"

namespace anywarp::check::host {

struct Moment {
  uint64_t chain = 0, time = 0;
};

class Clock {
 public:
  Clock() = default;
  // Only one clock at a time may advance a chain.
  explicit Clock(uint64_t chain) : tip_{chain, 0} {}

  Moment tip() const { return tip_; }
  bool knows(Moment moment) const {
    return moment.time <= floor_ || (moment.chain == tip_.chain && moment.time <= tip_.time) ||
           moment.time <= times_.of(moment.chain);
  }

  void tick() { tip_.time = ++latest_time; }

  void join(const Clock& other) {
    if (knows(other.tip_)) return;
    const bool is_behind = other.knows(tip_);
    if (is_behind) {
      times_ = other.times_;
    } else if (!knows(other.base_)) {
      times_.join(other.times_);
    }
    times_.advance(other.tip_.chain, other.tip_.time);
    tick();
    base_ = is_behind ? other.tip_ : tip_;
  }

  // For one of the host's, which no other joins.
  void learn_everything() {
    *this = Clock(tip_.chain);
    floor_ = latest_time;
  }

 private:
  template <class>
  friend class Unawaited;

  static inline uint64_t latest_time = 0;

  VectorClock times_;  // Without the tip, so that a tick allocates nothing.
  Moment tip_;
  Moment base_;         // Since then, only its own chain has advanced.
  uint64_t floor_ = 0;  // It knows all up to this time.
};

// Things that last until one of the host's clocks knows their moments.
template <class Item>
class Unawaited {
 public:
  bool is_empty() const { return by_chain_.empty(); }
  void add(Moment moment, Item item) { by_chain_[moment.chain].emplace_back(moment.time, std::move(item)); }

  // Takes time only for the chains that have advanced.
  void take_known(const Clock& host, const auto& take) {
    std::vector<uint64_t> chains;
    if (host.floor_ == seen_.floor_) {
      host.times_.for_each_later(seen_.times_, [&](uint64_t chain) { chains.push_back(chain); });
    } else {
      for (const auto& entry : by_chain_) chains.push_back(entry.first);
    }
    seen_ = host;
    for (const uint64_t chain : chains) {
      const auto entry = by_chain_.find(chain);
      if (entry == by_chain_.end()) continue;
      for (auto& queue = entry->second; !queue.empty() && host.knows({chain, queue.front().first}); queue.pop_front())
        take(queue.front().second);
      if (entry->second.empty()) by_chain_.erase(entry);
    }
  }

 private:
  std::map<uint64_t, std::list<std::pair<uint64_t, Item>>> by_chain_;
  Clock seen_;
};

}  // namespace anywarp::check::host
