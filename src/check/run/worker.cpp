#include "check/run/worker.hpp"

#include <fmt/core.h>

#include "check/order/races.hpp"
#include "check/run/faults.hpp"

namespace anywarp::check {

using interpreter::Step;

Worker::Worker(const engine::Launch& launch, const WatchedKernel& kernel, const report::Location& launch_site,
               const Sink* sink, Reached& reached, KernelHeap& heap, Ledgers& ledgers)
    : scene_{launch, kernel, Sites(kernel), Reporter(launch, launch_site, sink)},
      reached_(reached),
      heap_(heap),
      clerk_(ledgers.all),
      early_clerk_(ledgers.early),
      bounds_(reached, scene_.reporter),
      signals_(scene_.ordering),
      follower_(scene_) {
  for (CheckSet bit = 1; const KnownCheck& check : all_checks()) {
    checks_.push_back((kernel.interested_checks & bit) != 0 ? check.make(scene_) : nullptr);
    bit *= 2;
  }
}

// A call of malloc is announced only once it has its result, but the passing of its argument has the same line.
bool Worker::wants(const WatchedKernel& kernel, const ptx::Instruction& instruction, const Traits& traits) {
  return traits.on_execution != 0 || traits.signal != Signal::none || traits.is_shuffle ||
         traits.manner_of_read != Manner::plain ||
         (kernel.uses_heap && instruction.kind == ptx::Kind::store && traits.parameter.is_callees);
}

void Worker::for_each_check(CheckSet checks, auto call) {
  for (; checks != 0; checks &= checks - 1) call(*checks_[std::countr_zero(checks)]);
}

void Worker::block_started(const engine::Block& home) {
  if (home.slot >= scene_.blocks.size()) scene_.blocks.resize(home.slot + 1);
  if (!scene_.blocks[home.slot]) scene_.blocks[home.slot] = std::make_unique<BlockState>();
  BlockState& block = *scene_.blocks[home.slot];
  block.home = &home;
  block.cluster = &scene_.blocks[home.cluster->blocks[0]->slot]->own_cluster;
  block.own_cluster.released[0] = block.own_cluster.released[1] = {};
  block.own_cluster.has_met = false;
  block.in_odd_cluster_round = {};
  block.is_early = scene_.launch.may_start_early;
  if (!block.barriers.empty()) block.barriers.clear();
  for (const auto& [offset, target] : bounds_.shared_variables()) {
    block.written.assign(offset, target->bytes, false);
    block.written_until.resize(std::max<size_t>(block.written_until.size(), target->number + 1));
    block.written_until[target->number] = offset;
    block.pages.resize(std::max<size_t>(block.pages.size(), (offset + target->bytes) / page_bytes + 1));
  }
  scene_.ordering.start_block(block.order, home.number, home.warp_count);
  follower_.start_block(block);
  for_each_check(scene_.kernel.interested_checks, [&](Check& check) { check.block_started(block); });
  current_ = nullptr;
  ++blocks_under_way_;
}

void Worker::block_finished(const engine::Block& home) {
  BlockState& block = enter(home);
  for_each_check(scene_.kernel.interested_checks, [&](Check& check) { check.block_finished(block); });
  block.home = nullptr;
  current_ = nullptr;
  --blocks_under_way_;
  if (!scene_.reporter.is_trial() || home.rank + 1 != home.cluster->blocks.size()) return;
  const bool is_apart = clerk_.add(block.cluster->footprint);
  block.cluster->footprint.clear(blocks_under_way_ == 0);
  if (blocks_under_way_ == 0) scene_.ordering.forget();
  if (!is_apart || scene_.ordering.time.has_run_out()) give_up_trial();
}

BlockState& Worker::turn_to(const engine::Block& home) {
  scene_.ordering.time.enter(home.number);
  return *(current_ = scene_.blocks[home.slot].get());
}

Event Worker::event_of(const Step& step) {
  BlockState& block = enter(step.block);
  Site& site = scene_.sites.of(step);
  scene_.ordering.time.reach(site.number);
  return {step, site, site.traits, block};
}

void Worker::following(const Step& step) { follower_.follow(step, enter(step.block)); }

void Worker::executing(const Step& step) {
  const Event event = event_of(step);
  const Traits& traits = event.traits;
  for_each_check(traits.on_execution, [&](Check& check) { check.executing(event); });
  if (traits.signal != Signal::none) signals_.executing(event);
  if (traits.is_shuffle && step.active != 0) follower_.arrive_at_shuffle(event);
  if (traits.manner_of_read != Manner::plain) follower_.start_operation();
  if (traits.parameter.is_callees) last_argument_ = &event.site;
}

void Worker::executed(const Step& step) {
  const Event event = event_of(step);
  if (event.traits.signal != Signal::none) signals_.executed(event);
  if (event.traits.manner_of_read == Manner::product) follower_.finish_product(step, event.block);
  for_each_check(event.traits.on_execution, [&](Check& check) { check.executed(event); });
}

void Worker::accessing(const Step& step, const interpreter::Access& access) {
  if (access.space == ptx::Space::param) return;
  const Event own = event_of(step);
  const AccessEvent event{own, access, access.owner == &step.block ? own.block : *scene_.blocks[access.owner->slot]};
  if (access.space == ptx::Space::local)
    return bounds_.resolve(
        event, [&](const Target& target, const Runs& runs) { follower_.access_local(event, target, runs); });
  for_each_check(event.traits.on_access, [&](Check& check) { check.accessing(event); });
  bounds_.resolve(event, [&](const Target& target, const Runs& runs) {
    if ((event.traits.is_scaffolding || scene_.kernel.is_tritons) && event.is_shared())
      return follower_.access_shared(event, target, runs);
    if (event.traits.is_strong) signals_.before(event, runs);
    event.is_shared() ? access_shared(event, target, runs) : access_global(event, target, runs);
    if (event.traits.is_strong || event.traits.signal != Signal::none) signals_.after(event, runs);
  });
}

void Worker::access_shared(const AccessEvent& event, const Target& target, const Runs& runs) {
  RaceCheck races(event, target, scene_, checks_);
  for (const Run& run : runs) races.visit(run, event.owner.pages[run.address / page_bytes]);
  follower_.access_shared(event, target, runs);
}

void Worker::access_global(const AccessEvent& event, const Target& target, const Runs& runs) {
  const Traits& traits = event.traits;
  const bool is_trial = scene_.reporter.is_trial();
  // What blocks learn from each other depends on their order.
  if (is_trial && traits.is_strong && !is_counter(event.step.instruction, traits)) give_up_trial();
  Footprint& footprint = is_trial ? event.block.cluster->footprint : footprint_;
  follower_.access_global(event, target, runs, footprint);
  RaceCheck races(event, target, scene_, checks_);
  const Deed deed = races.deed();
  for (const Run& run : runs) {
    const unsigned offset = run.address % page_bytes, bytes = run.elements * runs.bytes;
    Footprint::Page& page = footprint.page_at(run.address);
    races.visit(run, page);
    if (is_trial && !event.is_load() && !page.has(deed)) clerk_.save(run.address, scene_.launch.locate(run.address));
    // A launch that waits lets others read what it has written.
    if (!is_trial && !event.is_load()) target.region->mark_written(run.address, bytes);
    page.plane(deed).mark(offset, bytes, event.site.blamed_ordinal);
    if (event.block.is_early)
      early_footprint_.page_at(run.address).plane(deed).mark(offset, bytes, event.site.blamed_ordinal);
  }
  if (event.is_load()) return;
  target.stores.widest_scalar = std::max<unsigned>(target.stores.widest_scalar, traits.scalar_bytes);
  target.stores.latest_bytes = std::max(target.stores.latest_bytes, runs.bytes);
}

// A matrix instruction is one deed of its whole warp, so it counts as a barrier of that.
void Worker::lanes_met(const Step& step) {
  BlockState& block = enter(step.block);
  const Party party{block.order, step.warp, step.active, step.live()};
  for_each_check(scene_.kernel.interested_checks,
                 [&](Check& check) { check.lanes_met(block, step.warp, step.active); });
  if (step.instruction.kind != ptx::Kind::collective && step.instruction.source.origin != Origin::scaffolding)
    return scene_.ordering.meeting(party);
  scene_.ordering.contact(party);
  follower_.meet(step, block);
}

void Worker::barrier_released(const engine::Block& home, const engine::Barrier& barrier) {
  BlockState& block = enter(home);
  for_each_check(scene_.kernel.interested_checks, [&](Check& check) { check.barrier_released(block, barrier); });
  if (!std::exchange(block.is_at_scaffolding, false))
    scene_.ordering.barrier(block.order, barrier.arrived, barrier.waiting, home.live_warps);
}

uint64_t Worker::call(ptx::Service service, std::span<const uint64_t> arguments, const engine::ThreadId& caller) {
  if (scene_.reporter.is_trial() && service != ptx::Service::attribute) give_up_trial();
  for_each_check(scene_.kernel.interested_checks, [&](Check& check) { check.serving(service, arguments, caller); });
  if (service != ptx::Service::malloc && service != ptx::Service::free)
    return scene_.launch.services->call(service, arguments, caller);
  const KernelHeap::Call call{reached_.allocations, scene_.reporter, *last_argument_, caller};
  if (service == ptx::Service::malloc) return heap_.allocate(call, arguments[0]);
  if (const RegionPtr region = heap_.find(arguments[0])) {
    footprint_.forget(arguments[0], std::max<uint64_t>(region->allocation.bytes, 1));
    bounds_.forget(arguments[0]);
  }
  heap_.free(call, arguments[0]);
  return 0;
}

void Worker::report_fault(const engine::Fault& fault) {
  bool is_explained = bounds_.has_stopped_launch();
  for_each_check(scene_.kernel.interested_checks, [&](Check& check) { is_explained |= check.explain(fault); });
  if (!is_explained) report_unexplained(fault, scene_.reporter);
}

void Worker::finish() {
  clerk_.add(footprint_);
  early_clerk_.add(early_footprint_);
  for (const auto& block : scene_.blocks) {
    if (block) clerk_.add(block->own_cluster.footprint);
  }
  if (scene_.reporter.is_trial()) return;
  if (scene_.ordering.time.has_run_out()) {
    scene_.reporter.say(report::gap(
        report::gap_kinds::limit,
        fmt::format("a launch passed 2^{} barriers, shuffles, fences and blocks, after which races are not found",
                    clock_bits)));
  }
  scene_.reporter.finish();
}

}  // namespace anywarp::check
