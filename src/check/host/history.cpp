#include "check/host/history.hpp"

#include <unordered_set>
#include <utility>

namespace anywarp::check::host {
namespace {

bool has_same_ranges(const Use& left, const Use& right) {
  return std::ranges::equal(left.ranges, right.ranges, [](const Use::Range& one, const Use::Range& other) {
    return one.begin == other.begin && one.end == other.end;
  });
}

void keep_latest_of_each_chain(std::vector<Record>& records) {
  std::unordered_set<uint64_t> chains;
  std::vector<Record> kept;
  for (size_t index = records.size(); index-- > 0;) {
    if (chains.insert(records[index].step->moment.chain).second) kept.push_back(std::move(records[index]));
  }
  records.assign(kept.rbegin(), kept.rend());
  records.reserve(2 * records.size());
}

}  // namespace

History::Rivals History::rivals_of(const Use& use, bool with_atomics,
                                   const std::function<bool(const Step&)>& is_unordered) {
  sort_in_all();
  Rivals rivals;
  std::unordered_set<const Use*> seen;
  const auto look = [&](AddressRange piece, const Users& users) {
    for (const std::vector<Record>& records : users) {
      if (records.empty()) continue;
      const Use& manner = *records.front().use;
      if ((!manner.is_write && !use.is_write) || (manner.is_atomic && use.is_atomic && !with_atomics)) continue;
      for (const Record& record : records) {
        if (is_unordered(*record.step) && seen.insert(record.use.get()).second)
          rivals.emplace_back(record, piece.begin);
      }
    }
  };
  for (const Use::Range& range : use.ranges) pieces_.visit(range, look);
  return rivals;
}

void History::add(Record record) {
  constexpr size_t most_unsorted = 8;
  is_serial_ = is_over_for(*record.step);
  latest_ = record.step;
  if (!is_serial_) {
    sort_in_all();
    return sort_in(record);
  }
  std::erase_if(unsorted_, [&](const Record& earlier) {
    return manner_of(*earlier.use) == manner_of(*record.use) && has_same_ranges(*earlier.use, *record.use);
  });
  unsorted_.push_back(std::move(record));
  if (unsorted_.size() <= most_unsorted) return;
  sort_in(unsorted_.front());
  unsorted_.erase(unsorted_.begin());
}

void History::sort_in_all() {
  for (const Record& record : std::exchange(unsorted_, {})) sort_in(record);
}

void History::sort_in(const Record& record) {
  constexpr size_t few = 8;
  const Use& use = *record.use;
  for (const Use::Range& range : use.ranges) {
    if (use.is_write && !use.is_atomic) pieces_.erase(range);
    pieces_.edit(range, [&](Users& users) {
      std::vector<Record>& alike = users[manner_of(use)];
      if (!alike.empty() && precedes(*alike.back().step, *record.step)) alike.pop_back();
      if (alike.size() >= few && alike.size() == alike.capacity()) keep_latest_of_each_chain(alike);
      alike.push_back(record);
      return true;
    });
  }
}

}  // namespace anywarp::check::host
