// The last write and the last read of each cell of a page.
#pragma once

#include <memory>
#include <vector>

#include "check/memory/runs.hpp"
#include "check/order/record.hpp"

namespace anywarp::check {

class History {
 public:
  // A run that needed no cells when it was made, since it met no other.
  struct Postponed {
    Record first;  // Of its first lane.
    uint16_t offset;
    uint8_t bytes, lanes, elements;
    bool has_one_thread, is_write;
    bool is_sole;  // Each of its bytes has been used by one thread alone.
  };

  // Cells are as wide as the narrowest access to the page.
  void fit(unsigned bytes) {
    if (bytes >> shift_ == 0) [[unlikely]]
      refine(std::min(std::countr_zero(bytes), 4));
  }
  unsigned shift() const { return shift_; }

  // Each is a Record. A page that is only read has no cells for writes, and so on.
  const uint64_t* cells(bool of_writes) const {
    return cells_[of_writes].empty() ? no_cells : cells_[of_writes].data();
  }
  uint64_t* own_cells(bool of_writes) {
    if (cells_[of_writes].empty()) [[unlikely]]
      cells_[of_writes].resize(page_bytes >> shift_);
    return cells_[of_writes].data();
  }

  // For another page's use. Its records may stay if they are all too old to count.
  void recycle(bool keeps_records) {
    postponed.clear();
    uses_cells = has_lost_reads = false;
    if (!keeps_records || shift_ < 2) *this = {};
  }

  std::vector<Postponed> postponed;
  bool uses_cells = false;
  bool has_lost_reads = false;

 private:
  static constexpr uint64_t no_cells[page_bytes] = {};

  void refine(unsigned shift) {
    for (std::vector<uint64_t>& coarse : cells_) {
      std::vector<uint64_t> fine(coarse.empty() ? 0 : page_bytes >> shift);
      for (size_t index = 0; index < fine.size(); ++index) fine[index] = coarse[index >> (shift_ - shift)];
      coarse = std::move(fine);
    }
    shift_ = shift;
  }

  unsigned shift_ = 31;
  std::vector<uint64_t> cells_[2];
};

}  // namespace anywarp::check
