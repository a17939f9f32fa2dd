// A worker's accesses to global memory. Those of a warp that give each lane the same element make one entry. Any two
// entries are judged as two blocks would be, by their bits.
#pragma once

#include "check/memory/allocations.hpp"
#include "check/memory/ledger.hpp"
#include "check/screen/row.hpp"

namespace anywarp::check {

class GlobalRows {
 public:
  GlobalRows(const engine::Launch& launch, Ledger& ledger) : launch_(launch), clerk_(ledger) {}

  // Lane l has the element at `base + l * bytes`. Where several threads share one, it counts as that of lane 0.
  struct Key {
    uint64_t base;
    uint16_t warp;
    uint8_t bytes;
    bool is_crowded;

    bool operator==(const Key&) const = default;
  };

  struct Entry {
    Key key;
    std::array<ptx::LaneMask, deed_count> lanes;
    std::array<uint32_t, deed_count> ordinals;
  };

  // It lasts until the next call.
  Entry& entry_of(const Key& key);
  // Before a write.
  void save(uint64_t address) {
    uint64_t& saved = saved_pages_[address / page_bytes * 0x9e3779b97f4a7c15 >> 56];
    if (std::exchange(saved, address / page_bytes) != address / page_bytes)
      clerk_.save(address, launch_.locate(address));
  }

  // These give false once two rows have met.
  bool finish_block();
  bool finish();

  uint64_t distinct_rows = 0;

 private:
  static constexpr unsigned table_bits = 12, most_entries = 1 << (table_bits - 1);

  uint32_t& slot_of(const Key& key);
  void settle(size_t count);
  void settle(const Entry& entry);
  void for_each_piece(const Key& key, ptx::LaneMask lanes, auto visit);

  const engine::Launch& launch_;
  Ledger::Clerk clerk_;
  Footprint footprint_;
  std::vector<Entry> entries_;
  // With open addressing. Each is an entry's number since the start, so those that are settled count as empty.
  std::array<uint32_t, 1 << table_bits> table_{};
  uint32_t first_number_ = 1;
  std::array<uint64_t, 256> saved_pages_{};
  std::array<bool, deed_count> has_done_{};
  bool is_apart_ = true;
};

}  // namespace anywarp::check
