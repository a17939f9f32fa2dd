// Most accesses follow only their own thread's, or a barrier. Many read what another thread has just read. These are
// told without a branch, for a row of cells at once.
#pragma once

#include <algorithm>

#include "check/order/record.hpp"

namespace anywarp::check {

struct QuickCheck {
  // False if it takes more thought. Otherwise `own` is the record to keep.
  template <bool is_load>
  bool passes(uint64_t write, uint64_t read, uint64_t& own) const {
    const uint64_t write_passes = is_settled(write, own, writes_since, known_write);
    const uint64_t read_passes = is_settled(read, own, entered, known_read);
    if (!is_load) return (write_passes & read_passes) != 0;
    const bool is_of_warp = ((read ^ own) & warp_bits()) == 0;
    const uint64_t is_rival = truth(((read ^ own) & manner_bits()) == 0) &
                              truth((read & clock_mask) >= (is_of_warp ? rivals_in_warp : rivals_in_block));
    const uint64_t is_known_rival = truth((read & ~lane_bits()) == known_rival);
    const uint64_t spread = is_known_rival != 0 ? rival_spread : is_of_warp ? uint64_t{in_warp} : uint64_t{in_block};
    own |= read_passes != 0 ? 0 : std::max(read >> others_shift, spread) << others_shift;
    return (write_passes & (read_passes | is_rival | is_known_rival)) != 0;
  }

  // For up to 32 cells, of which each lane has 2^shift. Changes nothing unless all pass.
  template <bool is_load>
  static bool all_pass(const QuickCheck& given, const uint64_t* writes, const uint64_t* reads, uint64_t* kept,
                       uint64_t first, uint64_t count, uint64_t shift) {
    const QuickCheck check = given;
    uint64_t records[32], failures = 0;
#pragma omp simd reduction(| : failures) simdlen(8)
    for (uint64_t index = 0; index < count; ++index) {
      uint64_t own = first + (index >> shift << thread_shift);
      failures |= truth(!check.passes<is_load>(writes[index], reads[index], own));
      records[index] = own;
    }
    if (failures != 0) return false;
#pragma omp simd simdlen(8)
    for (uint64_t index = 0; index < count; ++index) kept[index] = records[index];
    return true;
  }

  static uint64_t any_lane(Record record) { return word_of(record) & ~lane_bits(); }

  uint64_t since;                            // Older records do not count.
  uint64_t entered, barrier;                 // Those between the two are of this block, before its last barrier.
  uint64_t writes_since;                     // As `entered`, or never if a check wants to see earlier writes.
  uint64_t rivals_in_warp, rivals_in_block;  // Nothing has come between later reads and this one.
  // What the thorough check has found of some record, for any lane: that it comes before, or that it is a read that
  // does not.
  uint64_t known_write = 0, known_read = 0, known_rival = 0, rival_spread = 0;

 private:
  static constexpr uint64_t clock_mask = (uint64_t{1} << clock_bits) - 1;
  static constexpr unsigned thread_shift = clock_bits + site_bits, manner_shift = thread_shift + 10, others_shift = 62;

  static constexpr uint64_t truth(bool holds) { return holds ? 1 : 0; }
  static constexpr uint64_t lane_bits() { return uint64_t{31} << thread_shift; }
  static constexpr uint64_t warp_bits() { return lane_bits() << 5; }
  static constexpr uint64_t manner_bits() { return uint64_t{15} << manner_shift; }

  uint64_t is_settled(uint64_t record, uint64_t own, uint64_t own_since, uint64_t known) const {
    constexpr uint64_t asynchronous = static_cast<uint64_t>(Manner::copy) << manner_shift;
    const uint64_t time = record & clock_mask, others = record >> others_shift;
    const uint64_t is_of_block = truth(time >= own_since) & truth((record & asynchronous) == 0);
    const uint64_t is_own = truth((((record ^ own) & (lane_bits() | warp_bits())) | others) == 0);
    return truth(time < since) | truth((record & ~lane_bits()) == known) |
           (is_of_block & ((truth(time < barrier) & truth(others != in_grid)) | is_own));
  }
};

}  // namespace anywarp::check
