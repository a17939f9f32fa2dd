#include "check/order/signals.hpp"

#include "engine/memory_barrier.hpp"

namespace anywarp::check {
namespace {

using Kind = interpreter::Access::Kind;

uint64_t flag_at(const AccessEvent& event, uint64_t address) {
  constexpr uint64_t in_shared = uint64_t{1} << 63;
  return event.is_shared() ? in_shared | event.owner.order.number << 20 | address : address;
}

// A phase may end whenever work lands, so its end is noticed and not told.
Phases& catch_up(BlockState& owner, uint32_t offset) {
  Phases& phases = owner.barriers[offset];
  const bool parity = reinterpret_cast<const engine::MemoryBarrier*>(owner.home->shared + offset)->phase != 0;
  if (parity == (phases.count % 2 == 1)) return phases;
  phases.completed = phases.released;
  ++phases.count;
  return phases;
}

LaneMask passing_lanes(const Event& event) {
  return *static_cast<const LaneMask*>(event.step.result_row(0)) & event.step.active;
}

}  // namespace

void Signals::executing(const Event& event) {
  const Party party = event.party();
  const Traits& traits = event.traits;
  if (party.lanes == 0) return;
  const auto spared = [&] { return static_cast<unsigned>(event.step.instruction.sources[0].bits); };
  switch (traits.signal) {
    case Signal::fence:
      signals_host |= traits.is_system_scoped;
      return ordering_.fence(party, traits.is_block_scoped, traits.acquires, traits.releases);
    case Signal::proxy_fence: return ordering_.proxy_fence(party);
    case Signal::barrier_arrival: party.own().last_arrival = ordering_.time.tick(); return;
    case Signal::scaffolding_barrier: event.block.is_at_scaffolding = true; return;
    case Signal::cluster_arrival: return arrive_at_cluster_barrier(event);
    case Signal::commit_copies: return ordering_.commit(party, Manner::copy);
    case Signal::wait_for_copies: return ordering_.wait(party, Manner::copy, spared());
    case Signal::wait_for_all_copies:
      ordering_.commit(party, Manner::copy);
      return ordering_.wait(party, Manner::copy, 0);
    case Signal::commit_stores:
      ordering_.commit(party, Manner::bulk_source);
      return ordering_.commit(party, Manner::bulk_destination);
    case Signal::wait_for_stores: ordering_.wait(party, Manner::bulk_destination, spared()); [[fallthrough]];
    case Signal::wait_for_sources: return ordering_.wait(party, Manner::bulk_source, spared());
    case Signal::commit_products: return ordering_.commit(party, Manner::product);
    default: return;
  }
}

void Signals::executed(const Event& event) {
  const Signal signal = event.traits.signal;
  for (const auto& [owner, offset, lanes] : barriers_) {
    if (signal == Signal::mbarrier_init) owner->barriers[offset] = {};
    const Phases& phases = catch_up(*owner, offset);
    if (signal == Signal::mbarrier_test && (passing_lanes(event) & lanes) != 0)
      ordering_.acquire(event.party(), phases.completed);
  }
  barriers_.clear();
  if (signal == Signal::cluster_wait) pass_cluster_barrier(event, passing_lanes(event));
  if (signal == Signal::dependency_wait) event.block.is_early &= passing_lanes(event) == 0;
  if (signal == Signal::wait_for_products && passing_lanes(event) != 0)
    ordering_.wait_for_warpgroup(event.party(), event.step.instruction.sources[0].bits);
}

void Signals::before(const AccessEvent& event, const Runs& runs) {
  const Traits& traits = event.traits;
  if (!traits.observes || traits.signal != Signal::none || !ordering_.has_flags()) return;
  runs.for_each_address([&](uint64_t address, LaneMask /*lanes*/) {
    ordering_.observe(event.party(), flag_at(event, address), traits.acquires, traits.is_block_scoped);
  });
}

void Signals::after(const AccessEvent& event, const Runs& runs) {
  const Traits& traits = event.traits;
  if (traits.signal != Signal::none)
    return runs.for_each_address([&](uint64_t offset, LaneMask lanes) { use_barrier(event, offset, lanes); });
  if (event.is_load()) return;
  const Party party = event.party();
  if (!traits.releases && !ordering_.has_flags() && party.own().fenced_near.is_empty()) return;
  signals_host |= traits.releases && traits.is_system_scoped;
  const VectorClock released = traits.releases ? ordering_.release(party) : VectorClock{};
  runs.for_each_address([&](uint64_t address, LaneMask /*lanes*/) {
    ordering_.publish(party, flag_at(event, address), event.access.kind == Kind::atomic,
                      traits.releases ? &released : nullptr, traits.is_block_scoped);
  });
}

// An mbarrier orders whatever its scope and semantics, since libraries give it the narrowest that works.
void Signals::use_barrier(const AccessEvent& event, uint32_t offset, LaneMask lanes) {
  barriers_.push_back({&event.owner, offset, lanes});
  const Signal signal = event.traits.signal;
  if (signal == Signal::mbarrier_init) return;
  VectorClock& released = catch_up(event.owner, offset).released;
  if (signal == Signal::mbarrier_test) return;
  if (event.access.issuer) lanes = 1U << *event.access.issuer;
  const Party party = event.party(lanes);
  released.join(ordering_.release(party));
  if (signal == Signal::mbarrier_copies) released.join(ordering_.copies_of(party));
  if (signal == Signal::mbarrier_tracking)
    released.join(ordering_.track(party.block, event.thread(std::countr_zero(lanes)), offset / sizeof(uint64_t)));
}

// A thread may arrive again before the others have gone on, so the rounds take turns in two clocks.
void Signals::arrive_at_cluster_barrier(const Event& event) {
  LaneMask& odd = event.block.in_odd_cluster_round[event.step.warp];
  odd ^= event.step.active;
  VectorClock& released = event.block.cluster->released[(odd & event.step.active) != 0];
  released.join(ordering_.release(event.party()));
  const engine::Block& home = event.step.block;
  const uint32_t exited = ~home.live_warps & ptx::all_lanes >> (ptx::warp_size - home.warp_count);
  released.join(ordering_.whole_warps(event.block.order, exited));
}

void Signals::pass_cluster_barrier(const Event& event, LaneMask lanes) {
  if (lanes == 0) return;
  ClusterState& cluster = *event.block.cluster;
  cluster.has_met = true;
  const Party party = event.party(lanes);
  ordering_.acquire(party, cluster.released[(event.block.in_odd_cluster_round[party.warp] & lanes) != 0]);
  party.own().seen_in_grid = party.block.seen_in_grid = ordering_.time.now();
}

}  // namespace anywarp::check
