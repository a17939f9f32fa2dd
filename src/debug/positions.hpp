// Where each thread of a launch is, as its waypoints have told.
#pragma once

#include <deque>
#include <map>

#include "debug/mailbox.hpp"
#include "support/puppets.hpp"

namespace anywarp::debug {

// The puppets of a kernel's files.
using Tables = std::map<const ptx::Module*, puppets::Table*>;

// A stub, and the calls that have led to it.
struct Position {
  const puppets::Puppet* puppet = nullptr;
  const std::byte* stub = nullptr;
  const Position* caller = nullptr;
  uint32_t record = 0, stack_end = 0;  // Offsets in the thread's stack.
  uint32_t depth = 0;                  // Of calls, with those that have no puppet.
};

struct BlockPositions {
  const engine::Block* home = nullptr;
  uint64_t number = 0;
  std::byte* stacks = nullptr;
  uint32_t stack_bytes = 0;
  std::vector<const Position*> threads;                      // Null before a thread's first waypoint.
  std::array<ptx::LaneMask, engine::most_warps> arrivals{};  // They have come to a stub that has not been dealt with.

  bool is_live() const { return home && home->number == number && home->live_warps != 0; }
  Row::State state_of(unsigned thread) const;
};

class Positions {
 public:
  Positions(const engine::Launch& launch, const Tables& tables) : launch_(launch), tables_(tables) {}

  // Second, whether it has only just started.
  std::pair<BlockPositions&, bool> enter(const interpreter::Step& step);
  // For a waypoint that is not puppets::leaving.
  const Position& arrive(BlockPositions& block, const interpreter::Step& waypoint);
  static void leave(BlockPositions& block, const interpreter::Step& waypoint);

  // Null unless it has started and not ended.
  BlockPositions* find(uint64_t block);
  Row::State state_of(Thread thread);
  // Of all blocks that have started and not ended.
  std::vector<Row> rows() const;

 private:
  uint64_t cluster_of(uint64_t block) const;

  const engine::Launch& launch_;
  const Tables& tables_;
  std::deque<BlockPositions> blocks_;  // By slot.
  uint64_t started_clusters_ = 0;
  std::map<std::pair<const Position*, const ptx::Instruction*>, Position> known_;
};

}  // namespace anywarp::debug
