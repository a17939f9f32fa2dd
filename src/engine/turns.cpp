#include "engine/turns.hpp"

#include <bit>
#include <utility>

#include "ptx/semantics/values.hpp"

namespace anywarp::engine {
namespace {

using ptx::semantics::for_each_lane;

// A block that does not poll is hardly ever waiting, so its slice is many times as long.
constexpr uint32_t slice = 1 << 14, cost_of_polling_turn = 64, rounds_between_checkpoints = 16;

}  // namespace

void Turns::reset(const Launch& launch, Dim3 index) {
  const uint32_t threads = launch.block.count();
  block.index = index;
  block.number = launch.grid.number_of(index);
  block.warp_count = (threads + ptx::warp_size - 1) / ptx::warp_size;
  block.live_warps = block.ready_warps = ~WarpMask{0} >> (most_warps - block.warp_count);
  block.live_lanes.fill(ptx::all_lanes);
  block.live_lanes[block.warp_count - 1] >>= -threads % ptx::warp_size;
  if (std::exchange(block.has_used_barriers, false)) block.barriers = {};
  block.in_flight.clear();
  block.has_released_dependents = false;
  if (launch.kernel->sees_cluster) block.at_cluster_barrier = {};
  has_started_ = has_polled_ = false;
  idle_warps_ = slice_used_ = 0;
}

Turns::Visit Turns::visit(Runner& runner, const Launch& launch, BlockQueue& queue) {
  Visit visit{.has_worked = !has_started_};
  if (!std::exchange(has_started_, true) && runner.start(block)) block.live_warps = 0;
  while (block.live_warps != 0) {
    if (block.ready_warps == 0) {
      cause::Deadlock deadlock;
      list_waits(runner, deadlock);
      throw Fault{Fault::Kind::deadlock, deadlock};
    }
    const Round round = give_turns(runner, launch);
    visit.has_worked |= round.has_worked;
    if (block.live_warps == 0) break;
    if (round.is_held) return {Status::busy, true};
    if (++slice_used_ % rounds_between_checkpoints == 0 || round.has_long_turn) queue.checkpoint();
    if (slice_used_ >= slice || queue.stopped()) {
      slice_used_ = 0;
      return {Status::busy, visit.has_worked, std::exchange(has_polled_, false)};
    }
    if (round.was_idle && !round.has_worked) return {Status::idle, visit.has_worked};
  }
  block.in_flight.land_stores(launch);
  block.release_dependents(launch);
  return {Status::finished, true};
}

Turns::Round Turns::give_turns(Runner& runner, const Launch& launch) {
  Round round;
  bool has_polling_turn = false;
  for_each_lane(block.ready_warps, [&](unsigned warp) {
    const WarpMask own = WarpMask{1} << warp;
    const Stop stop = runner.resume(block, warp);
    round.has_worked |= stop.has_worked;
    round.was_idle |= stop.is_idle;
    round.is_held &= stop.is_held;
    has_polling_turn |= stop.has_polled;
    idle_warps_ = stop.has_worked ? idle_warps_ & ~own : stop.is_idle ? idle_warps_ | own : idle_warps_;
    switch (stop.reason) {
      case Stop::Reason::turn_over: round.has_long_turn |= !stop.is_idle; break;
      case Stop::Reason::blocked: block.ready_warps &= ~own; break;
      case Stop::Reason::barrier:
        arrive(runner, launch, warp, stop.arrival);
        release_if_complete(runner, block.barriers[stop.arrival.number], round);
        break;
      case Stop::Reason::exited:
        block.ready_warps &= ~own;
        block.live_warps &= ~own;
        round.has_worked = true;
        if (!block.has_used_barriers) break;
        for (Barrier& barrier : block.barriers) {
          if (barrier.waiting != 0) release_if_complete(runner, barrier, round);
        }
    }
  });
  has_polled_ |= has_polling_turn;
  if (has_polling_turn) slice_used_ += cost_of_polling_turn;
  return round;
}

void Turns::arrive(const Runner& runner, const Launch& launch, unsigned warp, const Arrival& arrival) {
  if (arrival.number >= block.barriers.size() || arrival.threads % ptx::warp_size != 0) {
    std::vector<Wait> waits;
    runner.list_waits(block, warp, waits);
    const Dim3 thread = launch.block.index_of(warp * ptx::warp_size + std::countr_zero(block.live_lanes[warp]));
    throw Fault{Fault::Kind::trap, cause::BadBarrier{arrival.number, arrival.threads}, waits.at(0).place,
                ThreadId{block.index, thread}};
  }
  Barrier& barrier = block.barriers[arrival.number];
  block.has_used_barriers = true;
  barrier.expected_warps = arrival.threads != 0 ? arrival.threads / ptx::warp_size : block.warp_count;
  barrier.votes.ayes += arrival.votes.ayes;
  barrier.votes.noes += arrival.votes.noes;
  ++barrier.arrivals;
  barrier.arrived |= WarpMask{1} << warp;
  if (!arrival.waits) return;
  barrier.waiting |= WarpMask{1} << warp;
  block.ready_warps &= ~barrier.waiting;
}

void Turns::release_if_complete(Runner& runner, Barrier& barrier, Round& round) {
  if (!barrier.is_complete(block.live_warps)) return;
  runner.barrier_released(block, barrier);
  for_each_lane(barrier.waiting, [&](unsigned warp) { block.votes[warp] = barrier.votes; });
  block.ready_warps |= barrier.waiting;
  // A loop may poll in one warp, and take the others round with it through a barrier.
  round.has_worked |= (barrier.arrived & idle_warps_) == 0;
  barrier = {};
}

void Turns::list_waits(const Runner& runner, cause::Deadlock& deadlock) const {
  std::vector<Wait> waits;
  for_each_lane(block.live_warps, [&](unsigned warp) { runner.list_waits(block, warp, waits); });
  for (const Wait& wait : waits) deadlock.add(wait);
}

}  // namespace anywarp::engine
