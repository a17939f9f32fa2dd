// Another block's shared memory may be used only between that block's start and its end.
#include <fmt/core.h>

#include "check/check.hpp"

namespace anywarp::check {
namespace {

class ClusterLifetimes final : public Check {
 public:
  using Check::Check;

  static Interest interest(const ptx::Instruction& instruction, const Traits& /*traits*/,
                           const WatchedKernel& watched) {
    return {.in_access = watched.kernel.sees_cluster && instruction.address};
  }

  void block_started(BlockState& block) override { visits_[block].clear(); }

  void accessing(const AccessEvent& event) override {
    if (&event.owner == &event.block) return;
    // Asynchronous work is over when its mbarrier says so, and the use of that follows.
    const Record own{.clock = scene.ordering.time.now(),
                     .site = event.site.number,
                     .thread = event.thread_of_piece(std::countr_zero(event.access.lanes))};
    if (!event.block.cluster->has_met) report(event.owner, own, "have started", "first");
    visits_[event.owner][{event.block.order.number, event.step.warp}] = own;
  }

  void block_finished(BlockState& block) override {
    for (const auto& [visitor, visit] : visits_[block]) {
      bool is_awaited = false;
      for (unsigned warp = 0; warp < block.home->warp_count && !is_awaited; ++warp)
        is_awaited = scene.ordering.precedes(visit, block.order, warp * ptx::warp_size, Need::finished);
      if (!is_awaited) report(block, visit, "be running any more", "before the blocks end");
    }
  }

 private:
  void report(const BlockState& owner, Record visit, const char* state, const char* when) {
    const Site& site = scene.site_of(visit);
    reporter.report(state, &site, &site, [&] {
      return report::Finding{
          .kind = "race",
          .message = fmt::format("the shared memory of rank {} of a cluster is used, though that block may not {}",
                                 owner.home->rank, state),
          .locations = {Reporter::locate(site, "used by " + scene.name_thread(visit))},
          .help = fmt::format("call cluster.sync() {}", when)};
    });
  }

  ByBlock<std::map<std::pair<uint64_t, unsigned>, Record>> visits_;  // The latest by each other block's warps.
};

const Registered<ClusterLifetimes> cluster_lifetimes;

}  // namespace
}  // namespace anywarp::check
