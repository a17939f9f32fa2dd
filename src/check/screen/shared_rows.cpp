#include "check/screen/shared_rows.hpp"

namespace anywarp::check {
namespace {

// In the place of a thread: any that makes atomics.
constexpr uint32_t updaters = 1024, owners_in_epoch = 2048;

}  // namespace

void SharedRows::start_block(const std::map<uint64_t, Target*>& variables) {
  for (const auto& [offset, target] : variables) {
    written_.assign(offset, target->bytes, false);
    written_until_.resize(std::max<size_t>(written_until_.size(), target->number + 1));
    written_until_[target->number] = offset;
    owners_.resize(std::max<size_t>(owners_.size(), offset + target->bytes));
  }
}

bool SharedRows::follow_writing(const Row& row, Deed deed, bool needs_old_value, const Target& target, uint64_t end) {
  uint64_t& written_until = written_until_[target.number];
  if (needs_old_value) written_until = written_.find(written_until, target.begin + target.bytes, false);
  if (end <= written_until) return true;
  const bool is_dense = row.step == row.bytes;
  const uint64_t bytes = is_dense ? row.count * row.bytes : row.bytes;
  for (unsigned index = 0; index < (is_dense || row.step == 0 ? 1 : row.count); ++index) {
    const uint64_t begin = row.address + int64_t{row.step} * index;
    if (needs_old_value && written_.find(begin, begin + bytes, false) != begin + bytes) return false;
    if (deed != plain_read) written_.assign(begin, bytes, true);
  }
  return true;
}

// A table that a long loop only reads needs no list, and a histogram has few bins.
bool SharedRows::shorten(std::vector<Row>& rows) {
  if (&rows == &reads_) {
    has_dropped_reads_ = true;
    rows.clear();
    return true;
  }
  for (Row& update : updates_) update.thread = 0;
  std::ranges::sort(rows);
  rows.erase(std::ranges::unique(rows).begin(), rows.end());
  return rows.size() < most_rows / 2;
}

template <bool claims>
bool SharedRows::visit(const std::vector<Row>& rows, bool is_update, unsigned shift) {
  const uint32_t epoch = epoch_;
  uint32_t clashes = 0;
  const auto visit_cell = [&](uint32_t& owner, uint32_t own) {
    clashes |= static_cast<uint32_t>(owner >= epoch) & static_cast<uint32_t>(owner != own);
    if (claims) owner = own;
  };
  for (const Row& row : rows) {
    const uint32_t first = epoch + (is_update ? updaters : row.thread), rise = is_update ? 0 : 1, count = row.count;
    uint32_t* const owners = &owners_[row.address >> shift];
    if (row.step == 1 << shift && row.step == row.bytes) {
#pragma omp simd reduction(| : clashes)
      for (uint32_t index = 0; index < count; ++index) {
        clashes |= static_cast<uint32_t>(owners[index] >= epoch) &
                   static_cast<uint32_t>(owners[index] != first + rise * index);
        if (claims) owners[index] = first + rise * index;
      }
      continue;
    }
    // Two threads stand for all that use one element.
    for (uint32_t index = 0; index < (row.step == 0 ? std::min(count, 2U) : count); ++index) {
      for (uint32_t& owner : std::span(owners + (int64_t{row.step} * index >> shift), row.bytes >> shift))
        visit_cell(owner, first + rise * index);
    }
  }
  return clashes == 0;
}

bool SharedRows::pass_barrier() {
  bool is_apart = true;
  if (!writes_.empty() || !updates_.empty()) {
    unsigned sizes = 0;
    for (const auto* rows : {&reads_, &writes_, &updates_}) {
      for (const Row& row : *rows) sizes |= row.bytes;
    }
    const unsigned shift = std::countr_zero(sizes);
    epoch_ += owners_in_epoch;
    if (epoch_ == 0) {
      std::ranges::fill(owners_, 0);
      epoch_ = owners_in_epoch;
    }
    is_apart = !has_dropped_reads_ && visit<true>(writes_, false, shift) && visit<true>(updates_, true, shift) &&
               visit<false>(reads_, false, shift);
  }
  reads_.clear();
  writes_.clear();
  updates_.clear();
  has_dropped_reads_ = false;
  return is_apart;
}

}  // namespace anywarp::check
