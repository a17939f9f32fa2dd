// A failed assert in a kernel.
#include <fmt/core.h>

#include "check/check.hpp"

namespace anywarp::check {
namespace {

class Assertions final : public Check {
 public:
  using Check::Check;

  static Interest interest(const ptx::Instruction& instruction, const Traits& /*traits*/,
                           const WatchedKernel& /*watched*/) {
    const ptx::Function* callee = instruction.kind == ptx::Kind::call ? instruction.sources[0].function : nullptr;
    return {.in_execution = callee && callee->service == ptx::Service::assert_fail, .is_met_by_screen = true};
  }

  void executing(const Event& event) override { site_ = &event.site; }

  void serving(ptx::Service service, std::span<const uint64_t> arguments, const engine::ThreadId& caller) override {
    if (service != ptx::Service::assert_fail || !site_) return;
    reporter.report("assertion", site_, site_, [&] {
      const auto text_at = [&](uint64_t address) {
        return reinterpret_cast<const char*>(scene.launch.locate(address));
      };
      const auto& [block, thread] = caller;
      const std::string label = fmt::format("failed in thread ({},{},{}) of block ({},{},{})", thread.x, thread.y,
                                            thread.z, block.x, block.y, block.z);
      report::Location place = Reporter::locate(*site_, label);
      if (place.file.empty()) place = {text_at(arguments[1]), static_cast<uint32_t>(arguments[2]), label};
      return report::Finding{.kind = "assertion",
                             .message = fmt::format("assert({}) failed", text_at(arguments[0])),
                             .locations = {place}};
    });
  }

  bool explain(const engine::Fault& fault) override { return site_ && fault.kind == engine::Fault::Kind::assertion; }

 private:
  const Site* site_ = nullptr;
};

const Registered<Assertions> assertions;

}  // namespace
}  // namespace anywarp::check
