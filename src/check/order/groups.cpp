// The part of Ordering that concerns asynchronous work. Groups end in the order of their commits, so a wait makes
// known all that was issued before some time.
#include "check/order/agents.hpp"
#include "check/order/ordering.hpp"
#include "ptx/semantics/values.hpp"

namespace anywarp::check {
namespace {

using ptx::warp_size;
using ptx::semantics::for_each_lane;

constexpr unsigned manners_with_groups = 4, most_commits = 1024;

// When the lane committed the latest group that a wait does not spare, or 0.
uint64_t time_awaited(const Groups& groups, unsigned lane, uint64_t groups_to_spare) {
  for (auto commit = groups.commits.rbegin(); commit != groups.commits.rend(); ++commit) {
    if ((commit->lanes >> lane & 1) != 0 && groups_to_spare-- == 0) return commit->time;
  }
  return 0;
}

}  // namespace

Groups& Ordering::groups_of(WarpOrder& warp, Manner manner) {
  warp.groups.resize(manners_with_groups);
  return warp.groups[static_cast<unsigned>(manner) - static_cast<unsigned>(Manner::copy)];
}

void Ordering::commit(const Party& party, Manner manner) {
  Groups& groups = groups_of(party.own(), manner);
  groups.commits.push_back({party.lanes, time.tick()});
  ++groups.count;
  if (groups.commits.size() > most_commits) groups.commits.pop_front();
}

void Ordering::wait(const Party& party, Manner manner, unsigned groups_to_spare) {
  Groups& groups = groups_of(party.own(), manner);
  for_each_lane(party.lanes, [&](unsigned lane) {
    const uint64_t awaited = time_awaited(groups, lane, groups_to_spare);
    if (awaited <= groups.landed[lane]) return;
    groups.landed[lane] = awaited;
    groups.unshared |= 1U << lane;
  });
}

// A product is the work of four warps. Once it is over, so are the reads that any of them made before it.
void Ordering::wait_for_warpgroup(const Party& party, unsigned groups_to_spare) {
  const uint64_t own_count = groups_of(party.own(), Manner::product).count;
  VectorClock landed;
  for (unsigned warp = party.warp / 4 * 4; warp < party.warp / 4 * 4 + 4; ++warp) {
    const Groups& groups = groups_of(party.block.warps[warp], Manner::product);
    const uint64_t awaited = time_awaited(groups, 0, std::max(groups.count + groups_to_spare, own_count) - own_count);
    landed.advance(agents::of(party.block.number, agents::whole_warp(warp), Manner::product), awaited);
    landed.advance(agents::of(party.block.number, agents::reads_of_warp(warp)), awaited);
  }
  acquire(party, landed);
}

void Ordering::share_landings(BlockOrder& block, unsigned index, LaneMask lanes) {
  WarpOrder& warp = block.warps[index];
  for (auto manner = static_cast<unsigned>(Manner::copy); Groups& groups : warp.groups) {
    const LaneMask news = groups.unshared & lanes;
    groups.unshared &= ~lanes;
    const auto add = [&](unsigned member, unsigned lane) {
      warp.acquired.advance(agents::of(block.number, member, static_cast<Manner>(manner)), groups.landed[lane]);
    };
    if (news == ptx::all_lanes && std::ranges::count(groups.landed, groups.landed[0]) == warp_size) {
      add(agents::whole_warp(index), 0);
    } else {
      for_each_lane(news, [&](unsigned lane) { add(index * warp_size + lane, lane); });
    }
    ++manner;
  }
}

VectorClock Ordering::copies_of(const Party& party) {
  VectorClock copies;
  const auto add = [&, now = time.tick()](unsigned member) {
    copies.advance(agents::of(party.block.number, member, Manner::copy), now);
  };
  party.lanes == party.live ? add(agents::whole_warp(party.warp))
                            : for_each_lane(party.lanes, [&](unsigned lane) { add(party.warp * warp_size + lane); });
  return copies;
}

VectorClock Ordering::track(const BlockOrder& block, unsigned thread, uint32_t barrier) {
  trackings_.push_back({time.tick(), thread, barrier});
  VectorClock issued;
  issued.advance(agents::of(block.number, barrier, Manner::tracked), time.now());
  return issued;
}

}  // namespace anywarp::check
