// A wait with the wrong parity passes at once, for a phase that the warp has used before. That alone is legal. Mostly a
// race follows, but the warp may also run so far ahead that its partner misses a phase and waits for ever. The stale
// wait then explains the deadlock.
#include "check/check.hpp"

namespace anywarp::check {
namespace {

class StalePhases final : public Check {
 public:
  using Check::Check;

  static Interest interest(const ptx::Instruction& instruction, const Traits& traits, const WatchedKernel& watched) {
    return {.in_execution = traits.signal == Signal::mbarrier_test,
            .in_access = watched.has_mbarriers && (instruction.address || traits.is_of_async_proxy)};
  }

  void block_started(BlockState& block) override { warps_[block].assign(block.home->warp_count, {}); }

  void accessing(const AccessEvent& event) override {
    Warp& warp = warps_[event.block][event.step.warp];
    const Signal signal = event.traits.signal;
    if (signal == Signal::mbarrier_test) warp.tested = event.access.addresses[std::countr_zero(event.access.lanes)];
    if (signal == Signal::mbarrier_update) ++warp.arrivals;
    if (signal != Signal::none || !warp.stale_wait || !event.is_shared()) return;
    if (!wait_) {
      wait_ = warp.stale_wait;
      use_ = &event.site;
      thread_ = reporter.name_thread(event, std::countr_zero(event.step.active));
    }
    warp.stale_wait = nullptr;
  }

  void executed(const Event& event) override {
    if ((*static_cast<const LaneMask*>(event.step.result_row(0)) & event.step.active) == 0) return;
    Warp& warp = warps_[event.block][event.step.warp];
    const Passage own{event.block.barriers[warp.tested].count, warp.arrivals};
    const auto [last, is_first] = warp.passages.try_emplace(warp.tested, own);
    if (!is_first && last->second.phases == own.phases && last->second.arrivals != own.arrivals)
      warp.stale_wait = &event.site;
    last->second = own;
  }

  bool explain(const engine::Fault& fault) override {
    if (fault.kind != engine::Fault::Kind::deadlock || !wait_) return false;
    if (reporter.has_reported_race()) return true;
    reporter.report("stale phase", wait_, use_, [&] {
      return report::Finding{.kind = "race",
                             .message = "a wait on an mbarrier passes for a phase that the warp has used already",
                             .locations = {Reporter::locate(*use_, "so " + thread_ + " comes here too early"),
                                           Reporter::locate(*wait_, "the wait")},
                             .notes = {"other threads then missed a phase, and wait for ever"},
                             .help = "flip the parity each time the slot is used"};
    });
    return true;
  }

 private:
  struct Passage {
    uint64_t phases, arrivals;
  };

  struct Warp {
    uint32_t tested = 0;
    uint64_t arrivals = 0;
    std::map<uint32_t, Passage> passages;  // The latest, by mbarrier.
    const Site* stale_wait = nullptr;
  };

  ByBlock<std::vector<Warp>> warps_;
  const Site *wait_ = nullptr, *use_ = nullptr;
  std::string thread_;
};

const Registered<StalePhases> stale_phases;

}  // namespace
}  // namespace anywarp::check
