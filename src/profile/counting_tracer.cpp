#include "profile/counting_tracer.hpp"

#include <utility>

namespace anywarp::profile {
namespace {

CountingTracer& counter_of(engine::Tracer& tracer) { return static_cast<CountingTracer&>(tracer); }

// The interpreter tells of no others.
bool is_reported(const ptx::Instruction& instruction) {
  return instruction.kind != ptx::Kind::hint && (instruction.targets.empty() || instruction.guard);
}

// Which lanes have exited must not depend on the order in which a warp's parts run.
bool hides_exits(const ptx::Instruction& instruction) {
  if (engine::is_return(instruction)) return instruction.guard.has_value();
  const auto& members = instruction.members;
  return members && (members->kind != ptx::Operand::Kind::immediate ||
                     static_cast<ptx::LaneMask>(members->bits) != ptx::all_lanes);
}

}  // namespace

std::optional<Stretches> Stretches::of(const ptx::Kernel& kernel, const Sites& sites) {
  const ptx::Function& entry = *kernel.entry;
  const auto is_callee = [&](const ptx::Function* function) { return function != &entry && !function->body.empty(); };
  if (std::ranges::any_of(kernel.functions, is_callee) || entry.local_bytes != 0 ||
      std::ranges::count_if(entry.body, engine::is_return) != 1 || std::ranges::any_of(entry.body, hides_exits))
    return std::nullopt;
  Stretches stretches{entry.body, sites.by_function.at(&entry), std::vector<Lead>(entry.body.size())};
  const std::vector<bool> ends = engine::find_ends_of_stretches(entry);
  Lead lead;
  for (uint32_t index = 0; index < entry.body.size(); ++index) {
    const Site& site = stretches.sites[index];
    if (engine::is_return(entry.body[index])) {
      stretches.exit = index;
    } else if (ends[index]) {
      stretches.leads[index] = std::exchange(lead, {});
    } else if (is_reported(entry.body[index]) && !site.merger.is_absorbed) {
      lead.sites.push_back(&site);
      lead.is_work |= site.is_work;
    }
  }
  return stretches;
}

CountingTracer::CountingTracer(const Stretches& stretches, engine::Dim3 block, Tally& tally)
    : stretches_(stretches), threads_(block.count()), tally_(tally), passes_(stretches.body.size()) {
  using ptx::warp_size;
  start_block = [](Tracer& tracer, uint64_t number, uint64_t shared_origin) {
    CountingTracer& self = counter_of(tracer);
    self.shared_origin_ = shared_origin;
    self.live_.assign((self.threads_ + warp_size - 1) / warp_size, ptx::all_lanes);
    self.live_.back() >>= -self.threads_ % warp_size;
    self.tally_.start_block(self.block_ = number);
  };
  finish_block = [](Tracer& tracer) {
    CountingTracer& self = counter_of(tracer);
    for (uint32_t warp = 0; warp < self.live_.size(); ++warp) self.let_exit(warp, self.live_[warp]);
    self.tally_.finish_block(self.block_);
    return true;
  };
  stretch = [](Tracer& tracer, uint32_t ordinal, uint32_t first, uint32_t lanes, uint32_t active) {
    if (lanes != 0) counter_of(tracer).take_stretch(ordinal, first / warp_size, lanes, active);
    return true;
  };
  row = [](Tracer& tracer, uint32_t ordinal, uint32_t first, uint32_t lanes, uint64_t address, int64_t step) {
    uint64_t addresses[warp_size];
#pragma omp simd linear(address : step)
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      addresses[lane] = address;
      address += step;
    }
    return tracer.scatter(tracer, ordinal, first, lanes, addresses);
  };
  scatter = [](Tracer& tracer, uint32_t ordinal, uint32_t first, uint32_t lanes, const uint64_t* addresses) {
    if (lanes != 0 && !counter_of(tracer).stretches_.sites[ordinal].merger.is_absorbed)
      counter_of(tracer).take_access(ordinal, first / warp_size, lanes, addresses);
    return true;
  };
}

void CountingTracer::finish() {
  for (size_t index = 0; index < passes_.size(); ++index) {
    const auto [warps, lanes] = std::exchange(passes_[index], {});
    if (warps == 0) continue;
    for (const Site* site : stretches_.leads[index].sites) tally_.count_executions(*site, warps, lanes);
  }
}

Visit CountingTracer::visit(uint32_t ordinal, uint32_t warp, ptx::LaneMask present, ptx::LaneMask active) const {
  const Site& site = stretches_.sites[ordinal];
  return {stretches_.body[ordinal], site, block_, warp, site.line, present, active, live_[warp]};
}

void CountingTracer::take_stretch(uint32_t ordinal, uint32_t warp, ptx::LaneMask present, ptx::LaneMask active) {
  const Visit step = visit(ordinal, warp, present, active);
  if (const Stretches::Lead& lead = stretches_.leads[ordinal]; !lead.sites.empty()) {
    passes_[ordinal].warps += tally_.weight;
    passes_[ordinal].lanes += tally_.weight * count_of(present);
    tally_.lead_up_to(step, lead.sites.size(), lead.is_work);
  }
  if (is_reported(step.instruction)) tally_.execute(step);
  // Lanes wait at the return for the rest of their warp, until those wait for them.
  if (active != 0 && (step.instruction.members || step.instruction.kind == ptx::Kind::barrier))
    let_exit(warp, step.live & ~present);
}

void CountingTracer::let_exit(uint32_t warp, ptx::LaneMask lanes) {
  if (lanes != 0) tally_.execute(visit(stretches_.exit, warp, lanes, lanes));
  live_[warp] &= ~lanes;
}

void CountingTracer::take_access(uint32_t ordinal, uint32_t warp, ptx::LaneMask lanes, const uint64_t* addresses) {
  using Kind = engine::Access::Kind;
  const Visit step = visit(ordinal, warp, lanes, lanes);
  const ptx::Instruction& instruction = step.instruction;
  const Kind kind = instruction.kind == ptx::Kind::load    ? Kind::load
                    : instruction.kind == ptx::Kind::store ? Kind::store
                                                           : Kind::atomic;
  const std::vector<ptx::Operand>& data = kind == Kind::store ? instruction.sources : instruction.results;
  const unsigned bytes = data.size() * ptx::bits_of(data[0].type) / 8;
  if (instruction.space != ptx::Space::generic)
    return tally_.access(step, {kind, instruction.space, bytes, lanes, addresses});
  uint64_t offsets[ptx::warp_size];
  ptx::LaneMask shared = 0;
  for (unsigned lane = 0; lane < ptx::warp_size; ++lane) {
    offsets[lane] = addresses[lane] - shared_origin_;
    shared |= ptx::LaneMask{offsets[lane] < engine::shared_window_bytes} << lane;
  }
  if ((lanes & shared) != 0) tally_.access(step, {kind, ptx::Space::shared, bytes, lanes & shared, offsets});
  if ((lanes & ~shared) != 0) tally_.access(step, {kind, ptx::Space::global, bytes, lanes & ~shared, addresses});
}

}  // namespace anywarp::profile
