// What checks are told: an instruction of a warp, and the block that it belongs to.
#pragma once

#include "check/memory/footprint.hpp"
#include "check/memory/written_bytes.hpp"
#include "check/order/ordering.hpp"
#include "check/run/sites.hpp"

namespace anywarp::check {

// Of an mbarrier.
struct Phases {
  uint64_t count = 0;     // That are over.
  VectorClock completed;  // What those have released.
  VectorClock released;   // The phase under way too.
};

struct ClusterState {
  VectorClock released[2];  // At its barrier, in even and odd rounds.
  bool has_met = false;
  Footprint footprint;  // In a trial.
};

struct BlockState {
  const engine::Block* home = nullptr;
  BlockOrder order;
  ClusterState* cluster = nullptr;  // That of its first block.
  ClusterState own_cluster;
  std::array<LaneMask, engine::most_warps> in_odd_cluster_round{};
  bool is_at_scaffolding = false;  // The barrier under way orders nothing.
  bool is_early = false;           // It may be running beside the launch ahead.

  // These concern its shared memory.
  std::vector<History> pages;
  WrittenBytes written{engine::shared_window_bytes};
  std::vector<uint64_t> written_until;  // By variable. See Region::written_until.
  std::unordered_map<uint32_t, Phases> barriers;
};

struct Event {
  const interpreter::Step& step;
  Site& site;
  const Traits& traits;
  BlockState& block;

  unsigned thread(unsigned lane) const { return step.warp * ptx::warp_size + lane; }
  Party party(LaneMask lanes) const { return {block.order, step.warp, lanes, step.live()}; }
  Party party() const { return party(step.active); }
};

struct AccessEvent : Event {
  const interpreter::Access& access;
  BlockState& owner;  // Of the shared memory.

  unsigned thread_of_piece(unsigned lane) const { return thread(access.issuer.value_or(lane)); }
  bool is_load() const { return access.kind == interpreter::Access::Kind::load; }
  bool is_store() const { return access.kind == interpreter::Access::Kind::store; }
  bool is_shared() const { return access.space == ptx::Space::shared; }
  const char* verb() const { return is_load() ? "read" : is_store() ? "written" : "updated atomically"; }
};

}  // namespace anywarp::check
