#include "check/checker.hpp"

#include <fmt/core.h>

#include "check/array_names.hpp"
#include "check/memory/copies.hpp"
#include "check/memory/library_calls.hpp"
#include "check/run/checked_launch.hpp"

namespace anywarp::check {
namespace {

struct Lasting {
  ObservedKernel& observe(const engine::Launch& launch) {
    const uint32_t gap = affordable_gap(*launch.kernel, launch.dynamic_shared_bytes);
    auto& watched = kernels[{launch.kernel, launch.kernel->entry->address, gap}];
    if (watched) return *watched;
    if (!annotations.of(*launch.kernel->entry->module).is_for_checking() &&
        !is_triton_kernel(launch.kernel->entry->name)) {
      sink(
          report::remark("some kernels were built without --check, so their optimised code was checked: that may "
                         "miss bugs, and lines of host code may be missing"));
    }
    constexpr uint32_t narrow_gap = 1024;
    if (gap < narrow_gap && launch.kernel->shared_offsets.size() > 1) {
      sink(
          report::remark(fmt::format("the shared arrays of {} leave room for gaps of only {} bytes, so an overrun of "
                                     "one into the next may be missed",
                                     report::abridged(ptx::readable_name(launch.kernel->entry->name)), gap)));
    }
    watched = std::make_unique<ObservedKernel>(*launch.kernel, gap, annotations);
    return *watched;
  }

  Sink sink;
  Allocations allocations;
  std::atomic<uint64_t> launches_started = 0;
  Annotations annotations;
  std::map<int, KernelHeap> heaps;
  // An unloaded kernel's place may be used again, but not its entry's address.
  std::map<std::tuple<const ptx::Kernel*, uint64_t, uint32_t>, std::unique_ptr<ObservedKernel>> kernels;
};

}  // namespace

struct Checker::State : Lasting {};

Checker::Checker(Sink sink) : state_(std::make_unique<State>()) { state_->sink = std::move(sink); }

Checker::~Checker() = default;

void Checker::allocated(Allocation allocation) { state_->allocations.add(std::move(allocation)); }

void Checker::freed(uint64_t address, report::Location site) { state_->allocations.free(address, std::move(site)); }

void Checker::written(uint64_t address, uint64_t bytes) {
  if (const RegionPtr region = state_->allocations.holding(address)) region->mark_written(address, bytes);
}

void Checker::copied(uint64_t to, uint64_t from, uint64_t bytes, const report::Location& site) {
  follow_copy(state_->allocations, to, from, bytes, site, state_->sink);
}

bool Checker::used_by_library(const Rows& array, bool reads, bool writes, const report::Location& site) {
  return judge_library_array(state_->allocations, array, reads, writes, site, state_->sink);
}

std::unique_ptr<engine::Executable> Checker::prepare(int device, report::Location launch_site,
                                                     std::function<void(LaunchSummary)> done) {
  const auto observe = [this](const engine::Launch& launch) -> ObservedKernel& { return state_->observe(launch); };
  return checked_launch({observe, state_->sink, state_->allocations, state_->heaps[device], state_->launches_started,
                         std::move(launch_site), std::move(done)});
}

void Checker::forget_heap(int device) { state_->heaps[device].forget(state_->allocations); }

void Checker::report_heap_leaks() {
  for (const auto& [device, heap] : state_->heaps) heap.report_leaks(state_->sink);
}

}  // namespace anywarp::check
