#include "check/screen/global_rows.hpp"

namespace anywarp::check {

uint32_t& GlobalRows::slot_of(const Key& key) {
  for (size_t slot = (key.base + key.warp) * 0x9e3779b97f4a7c15 >> (64 - table_bits);;
       slot = (slot + 1) % table_.size()) {
    const uint32_t index = table_[slot] - first_number_;
    if (index >= entries_.size() || entries_[index].key == key) return table_[slot];
  }
}

GlobalRows::Entry& GlobalRows::entry_of(const Key& key) {
  // The latest are kept, since a store often follows its load closely.
  constexpr size_t kept = 256;
  if (entries_.size() == most_entries) settle(most_entries - kept);
  uint32_t& slot = slot_of(key);
  if (slot - first_number_ < entries_.size()) return entries_[slot - first_number_];
  slot = first_number_ + entries_.size();
  ++distinct_rows;
  return entries_.emplace_back(Entry{key, {}, {}});
}

// Calls visit(page, offset, bytes).
[[gnu::always_inline]] inline void GlobalRows::for_each_piece(const Key& key, ptx::LaneMask lanes, auto visit) {
  for (uint64_t rest = lanes; rest != 0; rest &= rest + (rest & -rest)) {
    const unsigned lane = std::countr_zero(rest), bytes = std::countr_one(rest >> lane) * key.bytes;
    const uint64_t address = key.base + uint64_t{lane} * key.bytes;
    const unsigned offset = address % page_bytes, before = std::min(bytes, page_bytes - offset);
    visit(footprint_.page_at(address), offset, before);
    if (before != bytes) visit(footprint_.page_at(address + before), 0, bytes - before);
  }
}

void GlobalRows::settle(const Entry& entry) {
  const auto [read, polled, written, updated] = entry.lanes;
  // Most rows are only read.
  if ((written | updated) == 0) {
    has_done_[plain_read] = true;
    return for_each_piece(entry.key, read, [&](Footprint::Page& page, unsigned offset, unsigned bytes) {
      is_apart_ &= !page.overlaps(plain_write, offset, bytes) && !page.overlaps(strong_write, offset, bytes);
      page.plane(plain_read).mark(offset, bytes, entry.ordinals[plain_read]);
    });
  }
  const auto avoid = [&](Deed deed, ptx::LaneMask lanes) {
    if (!has_done_[deed]) return;
    for_each_piece(entry.key, lanes, [&](const Footprint::Page& page, unsigned offset, unsigned bytes) {
      is_apart_ &= !page.overlaps(deed, offset, bytes);
    });
  };
  avoid(plain_read, written | updated);
  avoid(strong_write, read | written);
  avoid(plain_write, read | written | updated);
  for (const Deed deed : {plain_read, plain_write, strong_write}) {
    has_done_[deed] |= entry.lanes[deed] != 0;
    for_each_piece(entry.key, entry.lanes[deed], [&](Footprint::Page& page, unsigned offset, unsigned bytes) {
      page.plane(deed).mark(offset, bytes, entry.ordinals[deed]);
    });
  }
}

// The oldest entries.
void GlobalRows::settle(size_t count) {
  constexpr size_t most_pages = 1024;
  for (const Entry& entry : std::span(entries_).first(count)) settle(entry);
  first_number_ += entries_.size();
  if (first_number_ > UINT32_MAX / 2) {
    table_ = {};
    first_number_ = 1;
  }
  const std::vector<Entry> kept(entries_.begin() + static_cast<ptrdiff_t>(count), entries_.end());
  entries_.clear();
  for (const Entry& entry : kept) entry_of(entry.key) = entry;
  if (footprint_.pages().size() < most_pages) return;
  is_apart_ &= clerk_.add(footprint_);
  footprint_.clear(true);
}

bool GlobalRows::finish_block() {
  settle(entries_.size());
  return is_apart_;
}

bool GlobalRows::finish() {
  finish_block();
  return clerk_.add(footprint_) && is_apart_;
}

}  // namespace anywarp::check
