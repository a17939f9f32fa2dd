// A block's accesses to shared memory since its last barrier. They are only listed, and compared at the next, if any of
// them writes.
#pragma once

#include "check/memory/target.hpp"
#include "check/screen/row.hpp"

namespace anywarp::check {

class SharedRows {
 public:
  void start_block(const std::map<uint64_t, Target*>& variables);

  // False if it reads what nothing wrote. `end` is where its highest access ends.
  bool add(const Row& row, Deed deed, bool needs_old_value, const Target& target, uint64_t end) {
    if (end > written_until_[target.number] && !follow_writing(row, deed, needs_old_value, target, end)) return false;
    std::vector<Row>& rows = deed == plain_read ? reads_ : deed == plain_write ? writes_ : updates_;
    rows.push_back(row);
    return rows.size() != most_rows || shorten(rows);
  }

  // False if two threads have met.
  bool pass_barrier();

 private:
  static constexpr size_t most_rows = 1 << 16;

  bool follow_writing(const Row& row, Deed deed, bool needs_old_value, const Target& target, uint64_t end);
  bool shorten(std::vector<Row>& rows);
  template <bool claims>
  bool visit(const std::vector<Row>& rows, bool is_update, unsigned shift);

  std::vector<Row> reads_, writes_, updates_;
  bool has_dropped_reads_ = false;
  WrittenBytes written_{engine::shared_window_bytes};
  std::vector<uint64_t> written_until_;  // By variable.
  // For each cell, `epoch_` plus the thread that writes it. Older ones do not count.
  std::vector<uint32_t> owners_;
  uint32_t epoch_ = 0;
};

}  // namespace anywarp::check
