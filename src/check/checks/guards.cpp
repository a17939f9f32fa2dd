// `if (*best < x) atomicMax(best, x)` is right whatever the plain look sees. If the atomic offers more than was
// tested, it may be skipped although it would have won.
#include <fmt/core.h>

#include "check/check.hpp"
#include "ptx/semantics/values.hpp"

namespace anywarp::check {
namespace {

class Guards final : public Check {
 public:
  using Check::Check;

  static Interest interest(const ptx::Instruction& instruction, const Traits& traits,
                           const WatchedKernel& /*watched*/) {
    const auto is_extremum = [](const ptx::Instruction& atomic) {
      return atomic.kind == ptx::Kind::atomic && (atomic.has("min") || atomic.has("max")) &&
             is_integer(atomic.types[0]);
    };
    if (!traits.guarded_atomic) return {.in_execution = is_extremum(instruction), .is_met_by_screen = true};
    return {.in_execution = is_extremum(*traits.guarded_atomic) &&
                            instruction.types[0] == traits.guarded_atomic->types[0] && !instruction.has("eq") &&
                            !instruction.has("ne")};
  }

  void executing(const Event& event) override {
    const interpreter::Step& step = event.step;
    std::vector<Test>& warps = tests_[event.block];
    warps.resize(step.block.warp_count);
    Test& test = warps[step.warp];
    if (event.traits.guarded_atomic) {
      test.site = &event.site;
      test.lanes = step.active;
      return ptx::semantics::for_each_lane(
          step.active, [&](unsigned lane) { test.values[lane] = step.source(event.traits.tested_source, lane); });
    }
    if (!test.site || test.site->traits.guarded_atomic != &step.instruction) return;
    if (scene.launch.grid.count() * scene.launch.block.count() == 1) return;
    ptx::semantics::for_each_lane(std::exchange(test.lanes, 0) & step.active, [&](unsigned lane) {
      const ptx::Type type = step.instruction.types[0];
      const auto ordered = [&](uint64_t bits) {
        return (bits << (64 - bits_of(type))) ^ uint64_t { is_signed(type) } << 63;
      };
      const uint64_t tested = ordered(test.values[lane]), offered = ordered(step.source(0, lane));
      if (step.instruction.has("max") ? tested < offered : tested > offered) warn(event, *test.site, lane);
    });
  }

 private:
  struct Test {
    const Site* site = nullptr;
    LaneMask lanes = 0;
    std::array<uint64_t, ptx::warp_size> values{};
  };

  void warn(const Event& event, const Site& test, unsigned lane) {
    reporter.report("guard", &test, &event.site, [&] {
      return report::Finding{
          .kind = "race",
          .is_error = false,
          .message =
              "the plain look before an atomic tests another value than the atomic offers, so the result "
              "depends on the order of the threads",
          .locations = {Reporter::locate(test, "tested by " + reporter.name_thread(event, lane)),
                        Reporter::locate(event.site, "and offered here")},
          .help = "compare with the value that is offered, or leave the look out"};
    });
  }

  ByBlock<std::vector<Test>> tests_;
};

const Registered<Guards> guards;

}  // namespace
}  // namespace anywarp::check
