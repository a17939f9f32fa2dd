// A lane must be in its own member mask, and the lanes that a mask names must all give that mask.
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
        if (members[other] != members[lane]) report_difference(event, lane, other);
      });
    });
  }

 private:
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

  void report_difference(const Event& event, unsigned lane, unsigned other) {
    reporter.report("masks differ", &event.site, &event.site, [&] {
      return report::Finding{
          .kind = "warp-mask",
          .message = fmt::format("the mask {:#010x} of lane {} names lane {}, whose own mask is {:#010x}",
                                 event.step.members()[lane], lane, other, event.step.members()[other]),
          .locations = {Reporter::locate(event.site, "called by " + reporter.name_thread(event, lane))},
          .help = "all lanes that a mask names must make the call with that same mask"};
    });
  }
};

const Registered<Masks> masks;

}  // namespace
}  // namespace anywarp::check
