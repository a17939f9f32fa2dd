// Which earlier accesses happen before what a thread does now, after PTX's memory model.
//
// Barriers of a whole block or warp are single times. All else is vector clocks, whose agents are blocks, warps,
// threads and each one's asynchronous work: a release gives what its thread knows, and an acquire takes it. The lanes
// of a warp share what they have acquired.
#pragma once

#include <array>
#include <deque>
#include <unordered_map>
#include <utility>

#include "check/order/timeline.hpp"
#include "ptx/lanes.hpp"
#include "support/vector_clock.hpp"

namespace anywarp::check {

using ptx::LaneMask;
using LaneTimes = std::array<uint64_t, ptx::warp_size>;

// What an access asks of an earlier one. Each asks more than the one before.
enum class Need : uint8_t {
  finished,  // A write, of a read. A shuffle or a vote is enough, though it orders no memory.
  observed,  // A write or a strong read, of a write. A flag needs no fence after it, since no GPU runs these early.
  acquired,  // A plain read, of a write. It might come from a cache, or be moved by the compiler.
};

// A warp's asynchronous work of one manner.
struct Groups {
  struct Commit {
    LaneMask lanes;
    uint64_t time;
  };

  std::deque<Commit> commits;  // The latest few.
  uint64_t count = 0;
  LaneTimes landed{};     // What each lane issued before this time, it has waited for.
  LaneMask unshared = 0;  // Only they themselves know that.
};

struct WarpOrder {
  uint64_t last_barrier = 0, last_meeting = 0, last_whole_meeting = 0;
  uint64_t last_contact = 0;                     // Any collective counts.
  uint64_t last_news = 0;                        // Of other warps, or of asynchronous work.
  uint64_t last_arrival = 0;                     // At a barrier for which it did not wait.
  uint64_t seen_in_block = 0, seen_in_grid = 0;  // The latest flags that it knows of.
  std::vector<LaneTimes> meetings;               // By lane and lane. Empty while all lanes always met.
  std::vector<Groups> groups;                    // By manner, once it has any.
  VectorClock acquired;
  // These two pairs concern the warp's own block, and all blocks.
  VectorClock observed_near, observed_far;  // What its next fence acquires.
  VectorClock fenced_near, fenced_far;      // What its strong writes release.
};

struct BlockOrder {
  uint64_t number = 0;
  uint64_t start = 0, last_whole_barrier = 0;
  uint64_t seen_in_grid = 0;  // By any of its warps.
  std::vector<WarpOrder> warps;
};

// Lanes of one warp.
struct Party {
  BlockOrder& block;
  unsigned warp;
  LaneMask lanes, live;

  WarpOrder& own() const { return block.warps[warp]; }
};

class Ordering {
 public:
  void start_block(BlockOrder& block, uint64_t number, unsigned warps);
  // See Timeline::forget.
  void forget();

  void barrier(BlockOrder& block, uint32_t arrived_warps, uint32_t waiting_warps, uint32_t live_warps);
  void meeting(const Party& party);
  void contact(const Party& party) { party.own().last_contact = time.tick(); }

  // All that happens before the party's next instruction.
  VectorClock release(const Party& party);
  void acquire(const Party& party, const VectorClock& released);
  void fence(const Party& party, bool is_block_scoped, bool acquires, bool releases);
  void proxy_fence(const Party& party) { proxied_.join(release(party)); }

  // Strong accesses to a flag, which is any number that stands for its place.
  void observe(const Party& party, uint64_t flag, bool acquires, bool is_block_scoped);
  void publish(const Party& party, uint64_t flag, bool is_update, const VectorClock* released, bool is_block_scoped);
  bool has_flags() const { return !flags_.empty(); }
  // The warp has read, with a strong access, what this strong write wrote.
  void note_sight(BlockOrder& block, unsigned warp, Record write) const;

  void commit(const Party& party, Manner manner);
  void wait(const Party& party, Manner manner, unsigned groups_to_spare);
  void wait_for_warpgroup(const Party& party, unsigned groups_to_spare);
  // These give what an mbarrier is to release: the party's copies so far, or what the thread has just issued.
  VectorClock copies_of(const Party& party);
  VectorClock track(const BlockOrder& block, unsigned thread, uint32_t barrier);

  bool precedes(Record earlier, const BlockOrder& block, unsigned thread, Need need) const;
  // Whether it would, whichever lanes of the two warps they were.
  bool precedes_warp(Record earlier, const BlockOrder& block, unsigned warp, Need need) const;
  // For a record that precedes the warp: whether the accesses that it stands for do too.
  static bool others_precede(Record earlier, const WarpOrder& warp);
  bool is_covered(Record earlier, const VectorClock& clock, Need need, bool by_lane = true) const;
  bool is_proxied(Record earlier) const { return is_covered(earlier, proxied_, Need::acquired); }
  // Of exited warps too.
  VectorClock whole_warps(const BlockOrder& block, uint32_t warps);

  Timeline time;

 private:
  struct Flag {
    VectorClock near, far;
    uint64_t block = 0;  // That `near` is for.
  };

  struct Tracking {
    uint64_t time;
    uint32_t thread, barrier;
  };

  static Groups& groups_of(WarpOrder& warp, Manner manner);
  static void share_landings(BlockOrder& block, unsigned warp, LaneMask lanes);
  bool is_known(Record earlier, const WarpOrder& warp, Need need, bool by_lane) const;

  std::unordered_map<uint64_t, Flag> flags_;
  std::vector<Tracking> trackings_;
  VectorClock proxied_;  // What some proxy fence has come after.
};

}  // namespace anywarp::check
