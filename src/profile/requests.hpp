// What one warp's access costs an H100's memory system, as Nsight Compute counts it. The rules were fitted to the
// recordings in tests/profile.
#pragma once

#include <bit>

#include "ptx/lanes.hpp"

namespace anywarp::profile {

// The baseline of x86-64 has no instruction for this.
inline unsigned count_of(ptx::LaneMask lanes) {
  return lanes == ptx::all_lanes ? ptx::warp_size : std::popcount(lanes);
}

struct Lanes {
  ptx::LaneMask mask;
  const uint64_t* addresses;  // By lane.
  unsigned bytes;

  template <class Body>
  void each(Body body) const {
    for (ptx::LaneMask left = mask; left != 0; left &= left - 1) body(std::countr_zero(left));
  }
  unsigned count() const { return count_of(mask); }
  uint64_t first() const { return addresses[std::countr_zero(mask)]; }
};

struct Cost {
  unsigned actual = 0, ideal = 0;
};

// The distinct 32-byte sectors of a global request.
struct Sectors {
  Sectors() = default;
  explicit Sectors(const Lanes& lanes);

  Cost cost;
  unsigned distinct_addresses = 0, cache_lines = 0;
  uint64_t numbers[ptx::warp_size];  // `cost.actual` of them, ascending.
};

enum class SharedOperation : uint8_t {
  load,
  store,
  atomic,
  increment,         // Lanes with one address are counted and added together.
  compare_and_swap,  // It has twice the operands.
  emulated_atomic,   // A loop of a load and a compare-and-swap.
};

Cost wavefronts(const Lanes& lanes, SharedOperation operation);

// Most requests of an instruction are its last one moved along, and then cost the same. It serves one kind of memory.
class LatestRequest {
 public:
  const Sectors& sectors(const Lanes& lanes);
  Cost wavefronts(const Lanes& lanes, SharedOperation operation);

 private:
  // Becomes this request. True if that is a move by a multiple of `unit`.
  bool move_to(const Lanes& lanes, unsigned unit);

  ptx::LaneMask mask_ = 0;
  unsigned bytes_ = 0;
  uint64_t first_ = 0, distances_[ptx::warp_size] = {};
  Sectors sectors_{};
  Cost wavefronts_;
};

}  // namespace anywarp::profile
