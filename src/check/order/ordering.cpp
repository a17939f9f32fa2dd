#include "check/order/ordering.hpp"

#include "check/order/agents.hpp"
#include "ptx/semantics/values.hpp"

namespace anywarp::check {

using ptx::warp_size;
using ptx::semantics::for_each_lane;

void Ordering::start_block(BlockOrder& block, uint64_t number, unsigned warps) {
  block.number = number;
  block.start = time.tick();
  block.seen_in_grid = 0;
  block.warps.clear();
  block.warps.resize(warps);
}

void Ordering::forget() {
  time.forget();
  if (has_flags()) flags_.clear();
  trackings_.clear();
  proxied_ = {};
}

// A barrier also stands for the fence after a flag, as in CUDA's own example of a last block. And it passes fences on,
// so that one thread may set the flag for all.
void Ordering::barrier(BlockOrder& block, uint32_t arrived_warps, uint32_t waiting_warps, uint32_t live_warps) {
  const uint64_t now = time.tick();
  const bool is_whole = (live_warps & ~waiting_warps) == 0 && arrived_warps == waiting_warps;
  if (is_whole) block.last_whole_barrier = now;
  uint64_t seen_in_block = 0, seen_in_grid = 0;
  VectorClock known, fenced_near, fenced_far;
  for_each_lane(arrived_warps, [&](unsigned index) {
    const WarpOrder& warp = block.warps[index];
    share_landings(block, index, ptx::all_lanes);
    seen_in_block = std::max(seen_in_block, warp.seen_in_block);
    seen_in_grid = std::max(seen_in_grid, warp.seen_in_grid);
    for (const VectorClock* clock : {&warp.acquired, &warp.observed_near, &warp.observed_far}) known.join(*clock);
    fenced_near.join(warp.fenced_near);
    fenced_far.join(warp.fenced_far);
    const bool waits = (waiting_warps >> index & 1) != 0;
    if (!is_whole) known.advance(agents::of(block.number, agents::whole_warp(index)), waits ? now : warp.last_arrival);
  });
  for_each_lane(waiting_warps, [&](unsigned index) {
    WarpOrder& warp = block.warps[index];
    warp.last_barrier = warp.last_news = now;
    warp.seen_in_block = seen_in_block;
    warp.seen_in_grid = seen_in_grid;
    if (!fenced_near.is_empty()) warp.fenced_near = fenced_near;
    if (!fenced_far.is_empty()) warp.fenced_far = fenced_far;
    if (known.is_empty()) return;
    warp.acquired = known;
    warp.observed_near = warp.observed_far = {};
  });
}

void Ordering::meeting(const Party& party) {
  WarpOrder& warp = party.own();
  const uint64_t now = warp.last_meeting = time.tick();
  share_landings(party.block, party.warp, party.lanes);
  if (party.lanes == party.live) {
    warp.last_whole_meeting = warp.last_contact = now;
    return;
  }
  warp.meetings.resize(warp_size);
  LaneTimes known{};
  for_each_lane(party.lanes, [&](unsigned lane) {
    std::ranges::transform(known, warp.meetings[lane], known.begin(),
                           [](uint64_t a, uint64_t b) { return std::max(a, b); });
    known[lane] = now;
  });
  for_each_lane(party.lanes, [&](unsigned lane) { warp.meetings[lane] = known; });
}

VectorClock Ordering::release(const Party& party) {
  share_landings(party.block, party.warp, party.lanes);
  const WarpOrder& warp = party.own();
  const uint64_t now = time.tick();
  VectorClock own;
  const auto add = [&](unsigned member, uint64_t until) {
    if (until > party.block.start) own.advance(agents::of(party.block.number, member), until);
  };
  add(agents::whole_block, party.block.last_whole_barrier);
  add(agents::whole_warp(party.warp), party.lanes == party.live ? now : warp.last_whole_meeting);
  if (party.lanes != party.live) {
    add(agents::reads_of_warp(party.warp), warp.last_contact);
    for_each_lane(party.lanes, [&](unsigned lane) {
      add(party.warp * warp_size + lane, now);
      for (unsigned other = 0; other < warp.meetings.size(); ++other) {
        if (warp.meetings[lane][other] > warp.last_whole_meeting)
          add(party.warp * warp_size + other, warp.meetings[lane][other]);
      }
    });
  }
  for (const VectorClock* clock : {&warp.acquired, &warp.observed_near, &warp.observed_far}) own.join(*clock);
  return own;
}

VectorClock Ordering::whole_warps(const BlockOrder& block, uint32_t warps) {
  VectorClock clock;
  for_each_lane(warps, [&](unsigned index) {
    clock.advance(agents::of(block.number, agents::whole_warp(index)), time.tick());
    clock.join(block.warps[index].acquired);
  });
  return clock;
}

void Ordering::acquire(const Party& party, const VectorClock& released) {
  WarpOrder& warp = party.own();
  warp.acquired.join(released);
  warp.last_news = warp.seen_in_block = time.tick();
}

void Ordering::fence(const Party& party, bool is_block_scoped, bool acquires, bool releases) {
  WarpOrder& warp = party.own();
  if (acquires) warp.acquired.join(std::exchange(warp.observed_near, {}));
  if (acquires && !is_block_scoped) warp.acquired.join(std::exchange(warp.observed_far, {}));
  if (!releases) return;
  warp.fenced_near.join(release(party));
  if (!is_block_scoped) warp.fenced_far = warp.fenced_near;
}

void Ordering::observe(const Party& party, uint64_t flag, bool acquires, bool is_block_scoped) {
  const auto found = flags_.find(flag);
  if (found == flags_.end()) return;
  WarpOrder& warp = party.own();
  if (found->second.block == party.block.number)
    (acquires ? warp.acquired : warp.observed_near).join(found->second.near);
  (acquires && !is_block_scoped ? warp.acquired : warp.observed_far).join(found->second.far);
  warp.last_news = time.tick();
}

// An atomic passes on what the writes before it released.
void Ordering::publish(const Party& party, uint64_t flag, bool is_update, const VectorClock* released,
                       bool is_block_scoped) {
  const WarpOrder& warp = party.own();
  if (!is_update && has_flags()) flags_.erase(flag);
  if (!released && warp.fenced_near.is_empty()) return;
  Flag& own = flags_[flag];
  if (std::exchange(own.block, party.block.number) != party.block.number) own.near = {};
  own.near.join(released ? *released : warp.fenced_near);
  own.far.join(released && !is_block_scoped ? *released : warp.fenced_far);
}

void Ordering::note_sight(BlockOrder& block, unsigned index, Record write) const {
  WarpOrder& warp = block.warps[index];
  warp.seen_in_block = std::max<uint64_t>(warp.seen_in_block, write.clock);
  if (write.others == in_grid || time.block_of(write) != block.number)
    block.seen_in_grid = std::max<uint64_t>(block.seen_in_grid, write.clock);
  warp.seen_in_grid = block.seen_in_grid;
}

bool Ordering::is_covered(Record earlier, const VectorClock& clock, Need need, bool by_lane) const {
  if (clock.is_empty()) return false;
  const uint64_t block = time.block_of(earlier);
  const Manner manner = earlier.is_asynchronous() ? earlier.manner : Manner::plain;
  const auto is_past = [&](unsigned member) { return clock.of(agents::of(block, member, manner)) > earlier.clock; };
  if (manner == Manner::tracked) {
    const auto later = std::ranges::upper_bound(trackings_, uint64_t{earlier.clock}, {}, &Tracking::time);
    const auto own =
        std::ranges::find(later, trackings_.end(), static_cast<uint32_t>(earlier.thread), &Tracking::thread);
    return by_lane && own != trackings_.end() && is_past(own->barrier);
  }
  return is_past(agents::whole_warp(earlier.warp())) || is_past(agents::whole_block) ||
         (by_lane && is_past(earlier.thread)) ||
         (need == Need::finished && is_past(agents::reads_of_warp(earlier.warp())));
}

bool Ordering::is_known(Record earlier, const WarpOrder& warp, Need need, bool by_lane) const {
  if (is_covered(earlier, warp.acquired, need, by_lane)) return true;
  return need != Need::acquired && (is_covered(earlier, warp.observed_near, need, by_lane) ||
                                    is_covered(earlier, warp.observed_far, need, by_lane));
}

bool Ordering::precedes_warp(Record earlier, const BlockOrder& block, unsigned index, Need need) const {
  const WarpOrder& warp = block.warps[index];
  if (!earlier.is_asynchronous() && time.block_of(earlier) == block.number) {
    const uint64_t met = need == Need::finished ? warp.last_contact : warp.last_whole_meeting;
    if (earlier.clock < block.last_whole_barrier || (earlier.warp() == index && earlier.clock < met)) return true;
  }
  return is_known(earlier, warp, need, false);
}

bool Ordering::precedes(Record earlier, const BlockOrder& block, unsigned thread, Need need) const {
  const WarpOrder& warp = block.warps[thread / warp_size];
  if (earlier.manner != Manner::tracked && time.block_of(earlier) == block.number) {
    const bool is_of_warp = earlier.warp() == thread / warp_size;
    if (earlier.is_asynchronous()) {
      const unsigned kind = static_cast<unsigned>(earlier.manner) - static_cast<unsigned>(Manner::copy);
      const bool is_own = earlier.thread == thread && !warp.groups.empty();
      if (is_own && earlier.clock < warp.groups[kind].landed[earlier.lane()]) return true;
    } else {
      const uint64_t met = need == Need::finished ? warp.last_contact : warp.last_whole_meeting;
      if (earlier.thread == thread || earlier.clock < block.last_whole_barrier) return true;
      if (is_of_warp && earlier.clock < met) return true;
      if (is_of_warp && !warp.meetings.empty() && earlier.clock < warp.meetings[thread % warp_size][earlier.lane()])
        return true;
    }
  }
  return is_known(earlier, warp, need, true);
}

bool Ordering::others_precede(Record earlier, const WarpOrder& warp) {
  if (earlier.others == no_others || warp.seen_in_grid != 0) return true;
  if (earlier.others == in_grid) return false;
  if (earlier.clock < warp.last_barrier || warp.seen_in_block != 0) return true;
  return earlier.others == in_warp && earlier.clock < std::max(warp.last_meeting, warp.last_contact);
}

}  // namespace anywarp::check
