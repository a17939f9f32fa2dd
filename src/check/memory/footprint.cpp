#include "check/memory/footprint.hpp"

namespace anywarp::check {

Footprint::Page*& Footprint::place_of(uint64_t number) {
  size_t slot = slot_of(number);
  while (table_[slot] && table_[slot]->number != number) slot = (slot + 1) & (table_.size() - 1);
  return table_[slot];
}

Footprint::Page& Footprint::find_or_add(uint64_t number) {
  if (Page* known = place_of(number)) return *known;
  if (4 * count_ > table_.size()) {
    table_.assign(2 * table_.size(), nullptr);
    for (const auto& page : pages()) place_of(page->number) = page.get();
  }
  if (count_ == pages_.size()) pages_.push_back(std::make_unique<Page>());
  Page& page = *pages_[count_++];
  page.number = number;
  return *(place_of(number) = &page);
}

uint32_t Footprint::written_of(uint64_t address, unsigned bytes) {
  const Page& page = page_at(address);
  uint64_t bits = 0;
  for (const Deed deed : {plain_write, strong_write})
    bits |= page.planes[deed] ? page.planes[deed]->bits[address % page_bytes / Plane::word_bytes] : 0;
  return bits >> address % Plane::word_bytes & UINT32_MAX >> (32 - bytes);
}

void Footprint::forget(uint64_t address, uint64_t bytes) {
  for (const uint64_t end = address + bytes; address < end; address += page_bytes - address % page_bytes) {
    Page& page = page_at(address);
    const unsigned offset = address % page_bytes, count = std::min<uint64_t>(page_bytes - offset, end - address);
    for (const auto& plane : page.planes) {
      if (plane) Plane::for_each_word(offset, count, [&](unsigned word, uint64_t own) { plane->bits[word] &= ~own; });
    }
    History& history = page.history;
    std::erase_if(history.postponed, [&](const History::Postponed& run) { return run.offset - offset < count; });
    if (!history.uses_cells) continue;
    const unsigned first = offset >> history.shift(), last = (offset + count - 1) >> history.shift();
    for (const bool of_writes : {false, true}) std::fill_n(history.own_cells(of_writes) + first, last - first + 1, 0);
  }
}

void Footprint::clear(bool keeps_records) {
  for (const auto& page : pages()) {
    page->history.recycle(keeps_records);
    for (const auto& plane : page->planes) {
      for (; plane && plane->used != 0; plane->used &= plane->used - 1)
        plane->bits[std::countr_zero(plane->used)] = plane->ordinals[std::countr_zero(plane->used)] = 0;
    }
  }
  table_.assign(std::bit_ceil(std::max<size_t>(64, 4 * count_)), nullptr);
  count_ = 0;
}

}  // namespace anywarp::check
