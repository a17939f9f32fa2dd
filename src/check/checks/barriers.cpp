// All threads of a block must reach the same __syncthreads(), unless they exit. One that instead goes round it, and on
// to code that the waiting threads will run too, has not simply exited.
#include <fmt/core.h>

#include "check/check.hpp"
#include "check/kernel/control_flow.hpp"

namespace anywarp::check {
namespace {

class Barriers final : public Check {
 public:
  using Check::Check;

  // Barriers that are written in assembly, have a thread count or are unaligned may be reached from different places.
  static Interest interest(const ptx::Instruction& instruction, const Traits& traits,
                           const WatchedKernel& /*watched*/) {
    const bool is_aligned = instruction.opcode == "bar" || instruction.has("aligned");
    return {.in_execution = instruction.kind == ptx::Kind::barrier && is_aligned && !traits.is_assembly &&
                            instruction.sources.size() == 1 + instruction.results.size(),
            .in_access = traits.is_past_barriers,
            .is_met_by_screen = true};
  }

  void block_started(BlockState& block) override { visits_[block] = {}; }

  void executing(const Event& event) override {
    if (event.step.active == 0) return;
    Visits& visits = visits_[event.block];
    const Visit own = visit_of(event, event.step.active);
    if (!visits.first.site) {
      visits.first = own;
      return judge_passer(event.block, visits);
    }
    visits.first.arrivals += own.arrivals;
    if (visits.first.site != own.site)
      report("barrier-divergence", "threads of one block wait at different barriers", event.block, visits.first, own,
             "waits here");
  }

  void accessing(const AccessEvent& event) override {
    Visits& visits = visits_[event.block];
    visits.passer = visit_of(event, event.access.lanes);
    judge_passer(event.block, visits);
  }

  // Threads that run through a loop's rounds without its barrier may touch no memory before they exit.
  void barrier_released(BlockState& block, const engine::Barrier& barrier) override {
    auto& [first, previous, passer] = visits_[block];
    if (!first.site || (barrier.arrived >> first.thread / ptx::warp_size & 1) == 0) return;
    if (previous.arrivals > first.arrivals && previous.place().function == first.place().function &&
        paths_.is_skippable(*first.place().function, *first.place().instruction, *previous.place().instruction)) {
      report("barrier passed by", "some threads of a block wait at a barrier that others of the loop go round", block,
             first, {}, fmt::format("{} of {} threads came", first.arrivals, previous.arrivals));
    }
    previous = std::exchange(first, {});
  }

 private:
  struct Visit {
    const Site* site = nullptr;
    unsigned thread = 0, arrivals = 0;

    engine::Place place() const { return site->calls[0]; }
  };

  struct Visits {
    Visit first, previous;
    Visit passer;  // An access from which no path leads to a barrier.
  };

  static Visit visit_of(const Event& event, LaneMask lanes) {
    return {&event.site, event.thread(std::countr_zero(lanes)), static_cast<unsigned>(std::popcount(lanes))};
  }

  void judge_passer(const BlockState& block, const Visits& visits) {
    const auto& [first, previous, passer] = visits;
    if (!first.site || !passer.site || first.place().function != passer.place().function) return;
    if (paths_.leads(*first.place().function, *first.place().instruction, *passer.place().instruction))
      report("barrier passed by", "some threads of a block wait at a barrier that others go round", block, first,
             passer, "is already here");
  }

  // `remark` is about the other visit, if there is one.
  void report(const char* what, const char* message, const BlockState& block, Visit waiting, Visit other,
              const std::string& remark) {
    const bool is_passed_by = std::string_view(what) == "barrier passed by";
    reporter.report(what, waiting.site, is_passed_by ? waiting.site : other.site, [&] {
      const auto locate = [&](Visit visit, const std::string& deed) {
        return Reporter::locate(*visit.site, reporter.name_thread(block.order.number, visit.thread) + ' ' + deed);
      };
      report::Finding finding{
          .kind = "barrier-divergence",
          .message = message,
          .locations = {locate(waiting, "waits here")},
          .help = "move __syncthreads() out of the condition or loop that not all threads take alike"};
      other.site ? finding.locations.push_back(locate(other, remark)) : finding.notes.push_back(remark);
      return finding;
    });
  }

  ByBlock<Visits> visits_;
  Paths paths_;
};

const Registered<Barriers> barriers;

}  // namespace
}  // namespace anywarp::check
