#include "check/memory/ledger.hpp"

#include <cstring>

namespace anywarp::check {
namespace {

bool is_write(unsigned deed) { return deed >= plain_write; }
bool is_strong(unsigned deed) { return deed == strong_read || deed == strong_write; }
bool conflict(unsigned one, unsigned other) {
  return (is_write(one) || is_write(other)) && !(is_strong(one) && is_strong(other));
}

// Calls visit(word, offset, bytes) for each stretch of set bits within a word.
void for_each_stretch(const Plane& plane, auto visit) {
  for (uint64_t words = plane.used; words != 0; words &= words - 1) {
    const unsigned word = std::countr_zero(words);
    for (uint64_t bits = plane.bits[word]; bits != 0; bits &= bits + (bits & -bits)) {
      const unsigned first = std::countr_zero(bits);
      visit(word, word * Plane::word_bytes + first, std::countr_one(bits >> first));
    }
  }
}

// Whether one instruction has used all of the page.
bool is_uniform(const Plane& plane) {
  uint64_t differences = 0;
  for (unsigned word = 0; word < Plane::words; ++word)
    differences |= ~plane.bits[word] | (plane.ordinals[word] ^ plane.ordinals[0]);
  return differences == 0;
}

void add_plane(std::unique_ptr<Plane>& whole, const Plane& part) {
  if (!whole) whole = std::make_unique<Plane>();
  whole->used |= part.used;
  for (uint64_t words = part.used; words != 0; words &= words - 1) {
    const unsigned word = std::countr_zero(words);
    whole->bits[word] |= part.bits[word];
    whole->ordinals[word] = std::max(whole->ordinals[word], part.ordinals[word]);
  }
}

// The C library would give these back to the system after each launch, and fresh pages cost more than copying them.
class SparePages {
 public:
  std::unique_ptr<std::byte[]> take() {
    const std::lock_guard lock(mutex_);
    if (pages_.empty()) return std::make_unique_for_overwrite<std::byte[]>(page_bytes);
    auto page = std::move(pages_.back());
    pages_.pop_back();
    return page;
  }
  void give(std::unique_ptr<std::byte[]> page) {
    const std::lock_guard lock(mutex_);
    pages_.push_back(std::move(page));
  }

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<std::byte[]>> pages_;
};

SparePages& spare_pages() {
  static auto& pages = *new SparePages;
  return pages;
}

}  // namespace

Ledger::Page::~Page() {
  if (saved) spare_pages().give(std::move(saved));
}

Ledger::Page& Ledger::Clerk::page(uint64_t number) {
  Page*& recent = recent_[number * 0x9e3779b97f4a7c15 >> 57];
  if (recent && recent->number == number) return *recent;
  Shard& shard = ledger_.shard_of(number);
  const std::lock_guard lock(shard.mutex);
  const auto [entry, is_new] = shard.pages.try_emplace(number);
  if (is_new) entry->second.number = number;
  return *(recent = &entry->second);
}

void Ledger::Clerk::save(uint64_t address, uint64_t place) {
  Page& own = page(address / page_bytes);
  const std::lock_guard lock(own.mutex);
  if (own.place) return;
  auto* start = reinterpret_cast<std::byte*>(place - address % page_bytes);
  own.saved = spare_pages().take();
  std::memcpy(own.saved.get(), start, page_bytes);
  own.place = start;
}

// A block's own deeds may overlap, so all are compared before any is added.
bool Ledger::Clerk::add(const Footprint& footprint) {
  bool is_apart = true;
  for (const auto& added : footprint.pages()) {
    Page& own = page(added->number);
    const std::lock_guard lock(own.mutex);
    for (unsigned deed = 0; deed < deed_count; ++deed) {
      const Plane* plane = added->planes[deed].get();
      for (unsigned other = 0; plane && other < deed_count; ++other) {
        const Plane* theirs = conflict(deed, other) ? own.planes[other].get() : nullptr;
        for (uint64_t words = theirs ? plane->used & theirs->used : 0; words != 0; words &= words - 1)
          is_apart &= (plane->bits[std::countr_zero(words)] & theirs->bits[std::countr_zero(words)]) == 0;
      }
    }
    for (unsigned deed = 0; deed < deed_count; ++deed) {
      if (!added->has(static_cast<Deed>(deed))) continue;
      add_plane(own.planes[deed], *added->planes[deed]);
      if (auto& deeds = ledger_.shard_of(own.number).deeds; (deeds >> deed & 1) == 0) deeds |= 1U << deed;
    }
  }
  return is_apart;
}

void Ledger::restore() const {
  for (const Shard& shard : shards_) {
    for (const auto& [number, page] : shard.pages) {
      for (const Deed deed : {plain_write, strong_write}) {
        if (!page.planes[deed]) continue;
        for_each_stretch(*page.planes[deed], [&, &page = page](unsigned /*word*/, unsigned offset, unsigned bytes) {
          std::memcpy(page.place + offset, &page.saved[offset], bytes);
        });
      }
    }
  }
}

std::vector<Use::Range> Ledger::ranges_of(Deed deed) const {
  // Beyond this many, ranges that touch are joined although their lines differ.
  constexpr size_t most_exact_ranges = 1024;
  std::vector<std::pair<uint64_t, const Plane*>> planes;
  for (const Shard& shard : shards_) {
    if ((shard.deeds >> deed & 1) == 0) continue;
    for (const auto& [number, page] : shard.pages) {
      if (page.planes[deed]) planes.emplace_back(number, page.planes[deed].get());
    }
  }
  std::ranges::sort(planes);
  std::vector<Use::Range> ranges;
  for (const auto& numbered : planes) {
    const Plane& plane = *numbered.second;
    const auto add = [&](unsigned word, unsigned offset, unsigned bytes) {
      const uint64_t begin = numbered.first * page_bytes + offset;
      const bool joins = !ranges.empty() && ranges.back().end == begin &&
                         (ranges.back().line == plane.ordinals[word] || ranges.size() > most_exact_ranges);
      if (!joins) ranges.push_back({{begin, begin}, plane.ordinals[word]});
      ranges.back().end += bytes;
    };
    is_uniform(plane) ? add(0, 0, page_bytes) : for_each_stretch(plane, add);
  }
  return ranges;
}

}  // namespace anywarp::check
