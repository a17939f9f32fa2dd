// The uses of one allocation that a later one may race with.
//
// As in FastTrack (Flanagan and Freund, 2009), each byte keeps its last plain write and the uses since then that no
// later one stands for. A use thus takes time for the pieces that it touches, however many streams and steps there are.
// While each step follows the one before, which is the usual case, the latest uses are not even sorted into pieces.
#pragma once

#include "check/host/check.hpp"
#include "check/host/interval_map.hpp"

namespace anywarp::check::host {

struct Record {
  std::shared_ptr<const Step> step;
  std::shared_ptr<const Use> use;
};

class History {
 public:
  History(device::Allocation allocation, const StreamOrder& order) : allocation(std::move(allocation)), order_(order) {}

  bool precedes(const Step& earlier, const Step& later) const {
    return later.clock.knows(earlier.moment) || order_.host().knows(earlier.moment);
  }
  // True only if all that is recorded precedes the step.
  bool is_over_for(const Step& step) const { return is_serial_ && (!latest_ || precedes(*latest_, step)); }

  using Rivals = std::vector<std::pair<Record, uint64_t>>;
  // Those of the same bytes, of which one is a write and `is_unordered` holds, each with the first such byte. Two
  // atomic uses count only if `with_atomics`.
  Rivals rivals_of(const Use& use, bool with_atomics, const std::function<bool(const Step&)>& is_unordered);
  void add(Record record);

  const device::Allocation allocation;
  size_t unawaited_uses = 0;
  bool is_freed = false;

 private:
  using Users = std::array<std::vector<Record>, 4>;  // By manner_of.

  static size_t manner_of(const Use& use) { return 2 * use.is_write + use.is_atomic; }
  void sort_in(const Record& record);
  void sort_in_all();

  const StreamOrder& order_;
  IntervalMap<Users> pieces_;
  std::vector<Record> unsorted_;
  std::shared_ptr<const Step> latest_;
  bool is_serial_ = true;
};

}  // namespace anywarp::check::host
