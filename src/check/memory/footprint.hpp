// Which bytes of global memory some blocks have used, and how.
#pragma once

#include <array>
#include <deque>
#include <unordered_map>

#include "check/memory/history.hpp"

namespace anywarp::check {

enum Deed : uint8_t { plain_read, strong_read, plain_write, strong_write, deed_count };

// A bit for each byte of a page.
struct Plane {
  static constexpr unsigned word_bytes = 64, words = page_bytes / word_bytes;

  // Calls visit(word, bits).
  static void for_each_word(unsigned offset, unsigned bytes, auto visit) {
    const unsigned last = (offset + bytes - 1) / word_bytes;
    uint64_t bits = UINT64_MAX << offset % word_bytes;
    for (unsigned word = offset / word_bytes; word < last; ++word, bits = UINT64_MAX) visit(word, bits);
    visit(last, bits & UINT64_MAX >> -(offset + bytes) % word_bytes);
  }

  bool overlaps(unsigned offset, unsigned bytes) const {
    uint64_t common = 0;
    if (used != 0) for_each_word(offset, bytes, [&](unsigned word, uint64_t own) { common |= bits[word] & own; });
    return common != 0;
  }

  void mark(unsigned offset, unsigned bytes, uint32_t ordinal) {
    for_each_word(offset, bytes, [&](unsigned word, uint64_t own) {
      used |= uint64_t{1} << word;
      bits[word] |= own;
      ordinals[word] = std::max(ordinals[word], ordinal);
    });
  }

  uint64_t used = 0;  // A bit for each word that is not 0.
  std::array<uint64_t, words> bits{};
  std::array<uint32_t, words> ordinals{};  // Of one of the instructions that set each word.
};

class Footprint {
 public:
  struct Page {
    bool has(Deed deed) const { return planes[deed] && planes[deed]->used != 0; }
    bool overlaps(Deed deed, unsigned offset, unsigned bytes) const {
      return planes[deed] && planes[deed]->overlaps(offset, bytes);
    }
    Plane& plane(Deed deed) { return *(planes[deed] ? planes[deed] : planes[deed] = std::make_unique<Plane>()); }

    uint64_t number = 0;
    std::array<std::unique_ptr<Plane>, deed_count> planes;
    History history;
  };

  Page& page_at(uint64_t address) {
    Page* recent = table_[slot_of(address / page_bytes)];
    return recent && recent->number == address / page_bytes ? *recent : find_or_add(address / page_bytes);
  }
  // For an aligned access of at most 32 bytes.
  uint32_t written_of(uint64_t address, unsigned bytes);
  // When a kernel frees them.
  void forget(uint64_t address, uint64_t bytes);

  std::span<const std::unique_ptr<Page>> pages() const { return {pages_.data(), count_}; }
  // Keeps its memory for the next blocks. See History::recycle.
  void clear(bool keeps_records);

 private:
  size_t slot_of(uint64_t number) const { return number * 0x9e3779b97f4a7c15 >> 32 & (table_.size() - 1); }
  Page& find_or_add(uint64_t number);
  Page*& place_of(uint64_t number);

  std::vector<std::unique_ptr<Page>> pages_;  // Those in use, and then spare ones.
  size_t count_ = 0;
  std::vector<Page*> table_ = std::vector<Page*>(64);  // With open addressing.
};

}  // namespace anywarp::check
