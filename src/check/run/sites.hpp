// Instructions, each with the calls that led to it.
#pragma once

#include "check/kernel/watched_kernel.hpp"
#include "report/finding.hpp"

namespace anywarp::check {

struct Target;

struct Site {
  uint32_t number;
  const Traits& traits;
  std::vector<engine::Place> calls;  // The instruction first.
  uint32_t blamed_ordinal;           // See Step::blame.
  const Target* last_target = nullptr;
};

// Its innermost line in the user's code, and the user's lines that call that.
report::Location location_of(std::span<const engine::Place> calls);

class Sites {
 public:
  explicit Sites(const WatchedKernel& kernel) : kernel_(kernel), of_entry_(kernel.kernel.entry->body.size()) {}

  Site& of(const interpreter::Step& step) {
    if (step.depth != 0) return in_call(step);
    Site*& known = of_entry_[&step.instruction - kernel_.kernel.entry->body.data()];
    return *(known ? known : known = &add(step.calls(), step.blame()));
  }
  const Site& operator[](uint32_t number) const { return all_[number]; }

 private:
  Site& in_call(const interpreter::Step& step);
  Site& add(std::vector<engine::Place> calls, engine::Place blamed);

  const WatchedKernel& kernel_;
  std::deque<Site> all_;
  std::vector<Site*> of_entry_;
  std::unordered_map<uint64_t, Site*> in_calls_;
};

}  // namespace anywarp::check
