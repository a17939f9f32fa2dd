// An mbarrier that expects fewer bytes than its copies bring ends its phase while one of them is still in flight.
#include "check/check.hpp"
#include "engine/memory_barrier.hpp"

namespace anywarp::check {
namespace {

class ShortCounts final : public Check {
 public:
  using Check::Check;

  static Interest interest(const ptx::Instruction& /*instruction*/, const Traits& traits,
                           const WatchedKernel& /*watched*/) {
    const bool is_wanted = traits.signal == Signal::mbarrier_test || traits.signal == Signal::mbarrier_update ||
                           traits.signal == Signal::mbarrier_tracking;
    return {.in_execution = is_wanted, .in_access = is_wanted};
  }

  void block_started(BlockState& block) override { copies_[block].clear(); }

  void accessing(const AccessEvent& event) override {
    if (!event.is_shared()) return;
    const uint32_t offset = event.access.addresses[std::countr_zero(event.access.lanes)];
    used_.emplace_back(&event.owner, offset);
    if (event.traits.signal == Signal::mbarrier_tracking) copies_[event.owner][offset] = {&event.site, std::nullopt};
  }

  void executed(const Event& event) override {
    for (const auto& [owner, offset] : std::exchange(used_, {})) {
      const auto found = copies_[*owner].find(offset);
      if (found == copies_[*owner].end()) continue;
      Copy& copy = found->second;
      const uint64_t phase = owner->barriers[offset].count;
      if (std::exchange(copy.phase, phase).value_or(phase) == phase) continue;
      if (owner->home->in_flight.has_load_for(*reinterpret_cast<engine::MemoryBarrier*>(owner->home->shared + offset)))
        report(*copy.site, event);
    }
  }

 private:
  struct Copy {
    const Site* site;
    std::optional<uint64_t> phase;
  };

  void report(const Site& copy, const Event& event) {
    // Threads that run ahead of a barrier spoil its counts too.
    if (reporter.has_reported_race()) return;
    reporter.report("short count", &copy, &copy, [&] {
      return report::Finding{
          .kind = "race",
          .message = "the phase of an mbarrier ends while a copy that it tracks is still in flight",
          .locations = {Reporter::locate(copy, "issued here"), Reporter::locate(event.site, "the phase is over here")},
          .help = "give expect_tx the bytes of all the phase's copies, before its last arrival"};
    });
  }

  ByBlock<std::map<uint32_t, Copy>> copies_;  // The latest, by mbarrier.
  std::vector<std::pair<BlockState*, uint32_t>> used_;
};

const Registered<ShortCounts> short_counts;

}  // namespace
}  // namespace anywarp::check
