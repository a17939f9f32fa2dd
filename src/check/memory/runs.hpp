// A warp's access as a few runs of lanes, so that checks need not look at each lane.
#pragma once

#include <span>

#include "interpreter/observer.hpp"

namespace anywarp::check {

// Neighbouring lanes that use neighbouring elements, or all the same one. It lies within one page.
struct Run {
  uint64_t address;
  uint8_t lane, lanes;
  uint8_t elements;  // 1, or as many as it has lanes.

  ptx::LaneMask mask() const { return ptx::all_lanes >> (ptx::warp_size - lanes) << lane; }
};

constexpr unsigned page_bytes = 4096;

class Runs {
 public:
  Runs(const interpreter::Access& access, ptx::LaneMask lanes);

  const Run* begin() const { return runs_; }
  const Run* end() const { return runs_ + count_; }

  // Calls visit(address, lanes).
  void for_each_address(auto visit) const {
    for (const Run& run : *this) {
      for (unsigned index = 0; index < run.elements; ++index)
        visit(run.address + index * bytes, run.elements == 1 ? run.mask() : 1U << (run.lane + index));
    }
  }

  const unsigned bytes;
  uint64_t least = UINT64_MAX, most = 0;  // Addresses.
  bool is_aligned = true;

 private:
  void add(Run run);

  unsigned count_ = 0;
  Run runs_[ptx::warp_size];
};

}  // namespace anywarp::check
