#include "debug/positions.hpp"

#include "interpreter/state.hpp"
#include "ptx/semantics/values.hpp"

namespace anywarp::debug {

using interpreter::Step;
using ptx::warp_size;
using ptx::semantics::for_each_lane;

Row::State BlockPositions::state_of(unsigned thread) const {
  const unsigned warp = thread / warp_size;
  if ((home->live_lanes[warp] >> thread % warp_size & 1) == 0) return Row::State::ended;
  if (!threads[thread]) return Row::State::not_started;
  return (home->ready_warps >> warp & 1) != 0 ? Row::State::ready : Row::State::at_barrier;
}

uint64_t Positions::cluster_of(uint64_t block) const {
  const engine::Dim3 index = launch_.grid.index_of(block), size = launch_.cluster;
  return launch_.clusters().number_of({index.x / size.x, index.y / size.y, index.z / size.z});
}

std::pair<BlockPositions&, bool> Positions::enter(const Step& step) {
  const engine::Block& own = step.block;
  const bool is_new = own.slot >= blocks_.size() || blocks_[own.slot].home != &own || !blocks_[own.slot].is_live();
  if (is_new) {
    blocks_.resize(std::max<size_t>(blocks_.size(), own.cluster->blocks.back()->slot + 1));
    for (const engine::Block* home : own.cluster->blocks)
      blocks_[home->slot] = {.home = home, .number = home->number, .threads{launch_.block.count(), nullptr}};
    started_clusters_ = std::max(started_clusters_, cluster_of(own.number) + 1);
  }
  BlockPositions& block = blocks_[own.slot];
  block.stacks = step.context.stacks;
  block.stack_bytes = step.context.stack_bytes;
  return {block, is_new};
}

const Position& Positions::arrive(BlockPositions& block, const Step& waypoint) {
  const Position** const lanes = &block.threads[waypoint.warp * warp_size];
  const Position* caller = lanes[std::countr_zero(waypoint.active)];
  while (caller && caller->depth >= waypoint.depth) caller = caller->caller;
  const auto [entry, is_new] = known_.try_emplace({caller, &waypoint.instruction});
  Position& position = entry->second;
  const ptx::Function& function = waypoint.function();
  if (is_new) {
    const puppets::Table& table = *tables_.at(function.module);
    position.puppet =
        &*std::ranges::find(std::span(table.puppets, table.puppet_count), function.name, &puppets::Puppet::symbol);
    position.stub = position.puppet->stubs + waypoint.instruction.sources[0].bits * puppets::stub::bytes;
    position.caller = caller;
  }
  // Functions without puppets may lie between it and its caller.
  position.depth = waypoint.depth;
  position.stack_end = waypoint.local_bytes();
  position.record = position.stack_end - function.local_bytes + waypoint.instruction.address->base.variable->address;
  for_each_lane(waypoint.active, [&](unsigned lane) {
    const Position* last = std::exchange(lanes[lane], &position);
    if (!last || last->stub != position.stub || last->caller != caller) block.arrivals[waypoint.warp] |= 1U << lane;
  });
  return position;
}

// A thread that leaves the kernel keeps its last position.
void Positions::leave(BlockPositions& block, const Step& waypoint) {
  for_each_lane(waypoint.active, [&](unsigned lane) {
    const Position*& position = block.threads[waypoint.warp * warp_size + lane];
    if (position && position->caller) position = position->caller;
  });
}

BlockPositions* Positions::find(uint64_t block) {
  const auto found = std::ranges::find_if(blocks_, [&](auto& each) { return each.number == block && each.is_live(); });
  return found == blocks_.end() ? nullptr : &*found;
}

Row::State Positions::state_of(Thread thread) {
  if (const BlockPositions* block = find(thread.block)) return block->state_of(thread.number);
  return cluster_of(thread.block) < started_clusters_ ? Row::State::ended : Row::State::not_started;
}

std::vector<Row> Positions::rows() const {
  std::vector<Row> rows;
  for (const BlockPositions& block : blocks_) {
    for (unsigned thread = 0; block.is_live() && thread < block.threads.size(); ++thread) {
      const Row::State state = block.state_of(thread);
      const std::byte* stub = state >= Row::State::not_started ? nullptr : block.threads[thread]->stub;
      if (thread == 0 || rows.back().state != state || rows.back().stub != stub)
        rows.push_back({{block.number, thread}, 0, state, stub});
      ++rows.back().count;
    }
  }
  std::ranges::stable_sort(rows, {}, [](const Row& row) { return row.first.block; });
  return rows;
}

}  // namespace anywarp::debug
