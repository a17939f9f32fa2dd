// A lane must be in its own member mask, and the lanes that a mask names must come with that mask. They may first
// make other calls, as in a loop whose mask grows.
#include <fmt/core.h>

#include "check/check.hpp"
#include "ptx/semantics/values.hpp"

namespace anywarp::check {
namespace {

class Masks final : public Check {
 public:
  using Check::Check;

  static Interest interest(const ptx::Instruction& instruction, const Traits& traits,
                           const WatchedKernel& /*watched*/) {
    return {.in_execution = instruction.members && !traits.has_full_mask, .is_met_by_screen = true};
  }

  void executing(const Event& event) override {
    const LaneMask active = event.step.active, *members = event.step.members();
    LaneMask judged = 0;
    ptx::semantics::for_each_lane(active, [&](unsigned lane) {
      if ((members[lane] >> lane & 1) == 0) return report_absence(event, lane);
      if (std::exchange(judged, members[lane]) == members[lane]) return;
      ptx::semantics::for_each_lane(members[lane] & active, [&](unsigned other) {
        if (members[other] != members[lane])
          doubts_[event.block].push_back({&event.site, event.step.warp, lane, other, members[lane], members[other]});
      });
    });
  }

  void block_started(BlockState& block) override { doubts_[block].clear(); }

  void lanes_met(BlockState& block, unsigned warp, LaneMask lanes) override {
    std::erase_if(doubts_[block], [&](const Doubt& doubt) {
      if (doubt.warp != warp || (lanes >> doubt.lane & 1) == 0) return false;
      if ((lanes >> doubt.other & 1) == 0) report_difference(block, doubt);
      return true;
    });
  }

 private:
  // A lane names another that has come with a different mask.
  struct Doubt {
    const Site* site;
    unsigned warp, lane, other;
    LaneMask members, others_members;
  };

  void report_absence(const Event& event, unsigned lane) {
    reporter.report("absent from its mask", &event.site, &event.site, [&] {
      return report::Finding{
          .kind = "warp-mask",
          .message = fmt::format("lane {} takes part with the mask {:#010x}, which leaves it out", lane,
                                 event.step.members()[lane]),
          .locations = {Reporter::locate(event.site, "called by " + reporter.name_thread(event, lane))},
          .help = "the mask must name every lane that makes the call: compute it with __ballot_sync"};
    });
  }

  void report_difference(const BlockState& block, const Doubt& doubt) {
    reporter.report("masks differ", doubt.site, doubt.site, [&] {
      const std::string thread = reporter.name_thread(block.order.number, doubt.warp * ptx::warp_size + doubt.lane);
      return report::Finding{
          .kind = "warp-mask",
          .message = fmt::format("the mask {:#010x} of lane {} names lane {}, whose own mask is {:#010x}",
                                 doubt.members, doubt.lane, doubt.other, doubt.others_members),
          .locations = {Reporter::locate(*doubt.site, "called by " + thread)},
          .help = "all lanes that a mask names must make the call with that same mask"};
    });
  }

  ByBlock<std::vector<Doubt>> doubts_;
};

const Registered<Masks> masks;

}  // namespace
}  // namespace anywarp::check
