#include "profile/tally.hpp"

namespace anywarp::profile {
namespace {

using engine::Access;
using ptx::LaneMask;
using ptx::Space;
using ptx::warp_size;
using report::Counts;
using AccessKind = report::AccessProfile::Kind;

// These bound the memory of the two surveys, which steer only advice.
constexpr size_t most_atomic_targets = 1 << 16, most_surveyed_loads = 1 << 18;

AccessKind kind_of(const Access& access) {
  if (access.kind == Access::Kind::atomic) return AccessKind::atomic;
  return access.kind == Access::Kind::load ? AccessKind::load : AccessKind::store;
}

}  // namespace

Tally::Tally(const Sites& sites, const engine::Launch& launch, Footprint& footprint)
    : lines(sites.lines.size()),
      accesses(2 * size_t{sites.access_count}),
      block_shape_(launch.block),
      footprint_(footprint) {}

void Tally::start_block(uint64_t block) { running_[block].resize((block_shape_.count() + warp_size - 1) / warp_size); }

void Tally::finish_block(uint64_t block) {
  uint64_t idle = block_shape_.count();
  for (const Warp& warp : running_[block]) idle -= std::popcount(warp.workers);
  idle_threads += weight * idle;
  ++blocks;
  running_.erase(block);
  block_ = UINT64_MAX;
}

Tally::Warp& Tally::warp_of(const Visit& step) {
  if (step.block != block_) [[unlikely]] {
    block_ = step.block;
    warps_ = running_.at(block_).data();
  }
  return warps_[step.warp];
}

void Tally::execute(const Visit& step) {
  const Site& site = step.site;
  if (site.merger.is_absorbed) return;
  Counts& counts = lines[step.line];
  ++instructions;
  counts.warp_instructions += weight;
  counts.thread_instructions += weight * count_of(step.present);
  if (site.flop_counter) counts.*site.flop_counter += weight * site.flops * count_of(step.active);
  if (site.is_bulk_copy) counts.bulk_copies += weight * count_of(step.active);
  // Other threads may have read what was stored before a barrier.
  if (step.instruction.kind == ptx::Kind::barrier) warp_of(step).stores = {};
  if (site.is_work) warp_of(step).workers |= step.active;
  if (site.is_branch || step.present != step.live) charge_waiting(step, 1);
  if (site.is_branch) count_branch(step);
}

void Tally::lead_up_to(const Visit& step, unsigned count, bool is_work) {
  instructions += count;
  if (is_work) warp_of(step).workers |= step.present;
  if (step.present != step.live) charge_waiting(step, count);
}

void Tally::count_executions(const Site& site, double warps, double lanes) {
  Counts& counts = lines[site.line];
  counts.warp_instructions += warps;
  counts.thread_instructions += lanes;
  if (site.flop_counter) counts.*site.flop_counter += site.flops * lanes;
}

// Lanes that wait are charged to the innermost branch that parted those now running from others.
void Tally::charge_waiting(const Visit& step, unsigned count) {
  std::vector<Divergence>& open = warp_of(step).divergences;
  const LaneMask waiting = step.live & ~step.present;
  const auto is_over = [&](LaneMask lanes) { return (lanes & waiting) == 0 || step.present & ~lanes; };
  while (!open.empty() && is_over(open.back().lanes)) open.pop_back();
  if (!open.empty()) lines[open.back().line].waiting_lanes += weight * count * std::popcount(waiting);
}

void Tally::count_branch(const Visit& step) {
  lines[step.line].branches += weight;
  if (step.active == 0 || step.active == step.present) return;
  lines[step.line].divergent_branches += weight;
  warp_of(step).divergences.push_back({step.present, step.line});
}

void Tally::access(const Visit& step, const Access& access) {
  if (access.space == Space::local) lines[step.line].local_requests += weight;
  const bool is_shared = access.space == Space::shared;
  // Constant memory has a cache of its own.
  if (!is_shared && (access.space != Space::global || step.instruction.space == Space::constant)) return;
  const Site& site = step.site;
  if (site.is_bulk_copy) return count_bulk_copy(step, access);
  // The bytes of a copy that is cut short come one by one, and lie in the sector of the first.
  if (step.instruction.opcode == "cp" && access.bytes == 1) {
    if (access.addresses[std::countr_zero(access.lanes)] % step.instruction.sources[1].bits != 0) return;
  }
  if (site.merger.is_absorbed) return;
  std::unique_ptr<AccessTally>& tally = accesses[2 * site.access + is_shared];
  if (!tally) {
    const unsigned bytes = std::max(access.bytes, site.merger.bytes);
    tally = std::make_unique<AccessTally>(
        AccessTally{{.kind = kind_of(access), .is_shared = is_shared, .bytes = bytes}, step.line, access.bytes});
  }
  Lanes lanes{access.lanes, access.addresses, access.bytes};
  uint64_t aligned[warp_size];
  if (const unsigned bytes = site.merger.bytes; bytes != 0) {
    for (unsigned lane = 0; lane < warp_size; ++lane) aligned[lane] = lanes.addresses[lane] & -uint64_t{bytes};
    lanes = {lanes.mask, aligned, bytes};
  }
  if (step.instruction.kind == ptx::Kind::atomic) {
    lines[step.line].atomics += weight * lanes.count();
    lines[step.line].atomic_conflicts += weight * (lanes.count() - Sectors(lanes).distinct_addresses);
  }
  is_shared ? count_shared(step, lanes, *tally) : count_global(step, lanes, *tally);
}

// The copy engine makes no requests of a warp's kind, so only its bytes of global memory count.
void Tally::count_bulk_copy(const Visit& step, const Access& access) {
  if (access.space != Space::global) return;
  const Lanes lanes{access.lanes, access.addresses, access.bytes};
  const bool is_load = access.kind == Access::Kind::load;
  (is_load ? lines[step.line].bulk_load_bytes : lines[step.line].bulk_store_bytes) +=
      weight * access.bytes * lanes.count();
  if (!bulk_array_ || !bulk_array_->holds(lanes.first())) bulk_array_ = footprint_.array_at(lanes.first());
  const Sectors sectors(lanes);
  if (bulk_array_) (is_load ? bulk_array_->read : bulk_array_->written).add({sectors.numbers, sectors.cost.actual});
}

void Tally::count_shared(const Visit& step, Lanes lanes, AccessTally& tally) {
  const Site& site = step.site;
  if (site.is_aggregable && site.has_one_address) lanes.mask &= -lanes.mask;
  const Cost cost = tally.latest.wavefronts(lanes, site.shared_operation);
  Counts& counts = lines[step.line];
  counts.shared_requests += weight;
  counts.shared_wavefronts += weight * cost.actual;
  counts.shared_wavefronts_ideal += weight * cost.ideal;
  count_request(step, lanes, cost, tally);
}

void Tally::count_global(const Visit& step, const Lanes& lanes, AccessTally& tally) {
  if (!tally.array || !tally.array->holds(lanes.first())) tally.array = footprint_.array_at(lanes.first());
  const Sectors& sectors = tally.latest.sectors(lanes);
  Counts& counts = lines[step.line];
  const AccessKind kind = tally.counts.kind;
  if (kind == AccessKind::load) {
    counts.global_load_requests += weight;
    counts.global_load_sectors += weight * sectors.cost.actual;
    counts.global_load_sectors_ideal += weight * sectors.cost.ideal;
  } else if (kind == AccessKind::store) {
    counts.global_store_requests += weight;
    counts.global_store_sectors += weight * sectors.cost.actual;
    counts.global_store_sectors_ideal += weight * sectors.cost.ideal;
    note_store(step, lanes, tally);
  } else {
    note_atomic_targets(step.site, lanes, sectors.distinct_addresses == 1);
  }
  if (tally.array && kind != AccessKind::store) tally.array->read.add({sectors.numbers, sectors.cost.actual});
  if (tally.array && kind != AccessKind::load) tally.array->written.add({sectors.numbers, sectors.cost.actual});
  tally.counts.cache_lines += weight * sectors.cache_lines;
  count_request(step, lanes, sectors.cost, tally);
  if (step.block == 0) survey_first_block(step, lanes, tally);
}

void Tally::count_request(const Visit& step, const Lanes& lanes, Cost cost, AccessTally& tally) const {
  report::AccessProfile& counts = tally.counts;
  counts.requests += weight;
  counts.cost += weight * cost.actual;
  counts.ideal += weight * cost.ideal;
  report::Request& example = counts.example;
  if (std::pair(cost.actual - cost.ideal, lanes.count()) <=
      std::pair(example.cost - example.ideal, tally.example_lanes)) {
    return;
  }
  example = {.cost = cost.actual, .ideal = cost.ideal};
  example.offsets.fill(report::Request::idle);
  lanes.each([&](unsigned lane) { example.offsets[lane] = static_cast<int64_t>(lanes.addresses[lane]); });
  tally.example_lanes = lanes.count();
  tally.example_warp = step.warp;
  tally.example_array = tally.array;
}

void Tally::note_atomic_targets(const Site& site, const Lanes& lanes, bool has_one_address) {
  const auto note = [&](uint64_t address, unsigned updates) {
    if (atomic_targets.size() == most_atomic_targets && !atomic_targets.contains(address)) return;
    atomic_targets.try_emplace(address, 0, 2 * site.access).first->second.updates += weight * updates;
  };
  if (has_one_address) return note(lanes.first(), site.is_aggregable ? 1 : lanes.count());
  lanes.each([&](unsigned lane) { note(lanes.addresses[lane], 1); });
}

void Tally::note_store(const Visit& step, const Lanes& lanes, AccessTally& tally) {
  Warp& warp = warp_of(step);
  const std::pair store(lanes.first(), step.line);
  if (std::ranges::count(warp.stores, store) != 0) {
    tally.counts.rewrites += weight;
  } else {
    warp.stores[warp.store_count++ % warp.stores.size()] = store;
  }
}

void Tally::survey_first_block(const Visit& step, const Lanes& lanes, AccessTally& tally) {
  for (unsigned row = 0; row < std::min(block_shape_.y, 2U); ++row) {
    const unsigned thread = row * block_shape_.x, lane = thread % warp_size;
    if (thread / warp_size != step.warp || (lanes.mask >> lane & 1) == 0 || tally.row_starts[row]) continue;
    tally.row_starts[row] = lanes.addresses[lane];
  }
  if (tally.counts.kind != AccessKind::load || loaded_.size() >= most_surveyed_loads) return;
  tally.counts.loaded += lanes.count();
  lanes.each([&](unsigned lane) { tally.counts.loaded_first += loaded_.insert(lanes.addresses[lane]).second; });
}

}  // namespace anywarp::profile
