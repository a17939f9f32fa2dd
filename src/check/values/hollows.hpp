// The bytes of global memory in which a launch has stored the unwritten parts of structs. They stay unwritten.
#pragma once

#include <unordered_map>

#include "check/memory/allocations.hpp"

namespace anywarp::check {

class Hollows {
 public:
  bool is_empty() const { return bits_.empty(); }

  // For an aligned store of at most 32 bytes. `undefined` has a bit for each.
  void store(uint64_t address, unsigned bytes, uint32_t undefined) {
    if (undefined == 0 && !bits_.contains(address / word_bytes)) return;
    uint64_t& bits = bits_[address / word_bytes];
    bits &= ~(uint64_t{WrittenBytes::all(bytes)} << address % word_bytes);
    bits |= uint64_t{undefined} << address % word_bytes;
  }

  // Once the launch's stores have been marked as written.
  void unmark(Allocations& allocations) const {
    RegionPtr region;
    for (auto [word, bits] : bits_) {
      for (; bits != 0; bits &= bits - 1) {
        const uint64_t address = word * word_bytes + std::countr_zero(bits);
        if (!region || !region->holds(address, 1)) region = allocations.holding(address);
        if (!region || !region->written) continue;
        region->written->assign(address - region->shadow_start(), 1, false);
        // The stores of a copy say nothing of how its members are aligned.
        region->stores.widest_scalar = std::max<unsigned>(region->stores.widest_scalar, widest_member);
        region->written_until = std::min<uint64_t>(region->written_until, address);
      }
    }
  }

 private:
  static constexpr unsigned word_bytes = 64, widest_member = 16;

  std::unordered_map<uint64_t, uint64_t> bits_;
};

}  // namespace anywarp::check
