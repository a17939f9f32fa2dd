// __ldg promises that the kernel does not write the bytes, and __restrict__ that no other pointer reaches them. Only a
// use after the write is a finding: no compiler breaks `out[i] = f(in[i])` on one array.
#include <fmt/core.h>

#include "check/check.hpp"

namespace anywarp::check {
namespace {

class Promises final : public Check {
 public:
  using Check::Check;

  static Interest interest(const ptx::Instruction& instruction, const Traits& traits,
                           const WatchedKernel& /*watched*/) {
    return {.in_execution = traits.pointer && traits.pointer->entry == &instruction && !traits.pointer->is_of_kernel,
            .in_earlier_write = instruction.address && (traits.pointer || instruction.has("nc")),
            .is_met_by_screen = true};
  }

  void executing(const Event& event) override {
    calls_[event.block][{event.traits.pointer->entry, event.step.warp}] = scene.ordering.time.tick();
  }

  void follows_write(const AccessEvent& event, unsigned lane, const Target& target, Record write) override {
    const Site& writer = scene.site_of(write);
    const auto tell = [&](const auto& how, const char* help) {
      reporter.report("broken promise", &writer, &event.site, [&] {
        report::Finding finding{.kind = "race",
                                .message = target.name_element(event.access.addresses[lane], event.access.bytes) +
                                           " is " + event.verb() + how(),
                                .locations = {reporter.locate(event, lane),
                                              Reporter::locate(writer, "written by " + scene.name_thread(write))},
                                .help = help};
        target.region->add_origin(finding);
        return finding;
      });
    };
    if (event.step.instruction.has("nc")) {
      return tell([] { return " through the read-only cache, though this kernel has written it"; },
                  "no barrier or fence brings that cache up to date: use a plain load in place of __ldg");
    }
    for (const Pointer* own = event.traits.pointer; own; own = own->argument) {
      for (const Pointer* other = writer.traits.pointer; other; other = other->argument) {
        if (own == other || own->entry != other->entry || !(own->is_restricted || other->is_restricted)) continue;
        if (!own->is_of_kernel && !is_in_same_call(event, *own, write)) continue;
        return tell(
            [&] {
              return fmt::format(" through {} after it was written through {}, which __restrict__ rules out", own->name,
                                 other->name);
            },
            "the compiler may change their order: pass different arrays, or take __restrict__ away");
      }
    }
  }

 private:
  bool is_in_same_call(const Event& event, const Pointer& pointer, Record write) {
    return write.warp() == event.step.warp && scene.ordering.time.block_of(write) == event.block.order.number &&
           write.clock >= calls_[event.block][{pointer.entry, event.step.warp}];
  }

  ByBlock<std::map<std::pair<const ptx::Instruction*, unsigned>, uint64_t>> calls_;  // When each warp's latest began.
};

const Registered<Promises> promises;

}  // namespace
}  // namespace anywarp::check
