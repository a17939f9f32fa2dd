// Loops over a warp's lanes, compiled once for each instruction set.
#pragma once

#include <bit>

#include "interpreter/state.hpp"
#include "ptx/semantics/simd.hpp"
#include "ptx/semantics/values.hpp"

namespace anywarp::interpreter {

using ptx::semantics::for_each_lane;
using ptx::semantics::lane_bits;

template <auto body>
decltype(body) for_this_processor() {
  return ptx::clone_for<body>(ptx::simd_level());
}

inline unsigned lowest_lane(LaneMask lanes) { return std::countr_zero(lanes); }

// All ones if the lane is in the mask.
template <class Word>
Word lane_selector(LaneMask lanes, unsigned lane) {
  return (lanes & lane_bits<Word>[lane]) != 0 ? ~Word{0} : 0;
}

// Computes every lane, active or not.
template <unsigned count = warp_size, class Word>
void write_row(Word* row, LaneMask active, auto value_of) {
  if (active == all_lanes >> (warp_size - count)) {
#pragma omp simd
    for (unsigned lane = 0; lane < count; ++lane) row[lane] = value_of(lane);  // NOLINT(bugprone-signed-char-misuse)
    return;
  }
#pragma omp simd
  for (unsigned lane = 0; lane < count; ++lane) {
    const Word written = lane_selector<Word>(active, lane);
    row[lane] = (static_cast<Word>(value_of(lane)) & written) | (row[lane] & ~written);
  }
}

inline void write_uniform(const Context& context, Slot slot, LaneMask active, uint64_t value) {
  if (slot.storage == ptx::Storage::wide) {
    write_row(context.row<uint64_t>(slot), active, [=](unsigned) { return value; });
  } else {
    write_row(context.row<uint32_t>(slot), active, [=](unsigned) { return static_cast<uint32_t>(value); });
  }
}

// Between two places of this storage.
void copy_lanes(void* to, const void* from, ptx::Storage storage, LaneMask active);

}  // namespace anywarp::interpreter
