#include "check/run/faults.hpp"

namespace anywarp::check {
namespace {

report::Finding describe_deadlock(const engine::cause::Deadlock& deadlock) {
  const auto has = [&](engine::Wait::For what) {
    return std::ranges::count(deadlock.waits, what, &engine::Wait::what) != 0;
  };
  const bool is_of_mask = has(engine::Wait::For::lanes) && !has(engine::Wait::For::memory);
  report::Finding finding{.kind = is_of_mask ? "warp-mask" : "deadlock"};
  std::set<std::string> listed;
  for (const engine::Wait& wait : deadlock.waits) {
    const report::Location place = Reporter::locate({&wait.place, 1}, "threads wait here");
    if (listed.insert(report::key_of(place)).second) finding.locations.push_back(place);
  }
  finding.help = is_of_mask ? "the mask names lanes that never make this call: compute it with __ballot_sync"
                            : "no thread that could end these waits is still running";
  if (deadlock.has_unstarted_blocks) {
    finding.help =
        "blocks wait for others that cannot start until they end: launch fewer, with cudaLaunchCooperativeKernel, or "
        "split the kernel";
  }
  return finding;
}

}  // namespace

void report_unexplained(const engine::Fault& fault, Reporter& reporter) {
  using enum engine::Fault::Kind;
  const bool is_race = std::holds_alternative<engine::cause::ChangedOperand>(fault.cause);
  if (fault.kind == unsupported || (is_race && reporter.has_reported_race())) return;
  report::Finding finding{.kind = is_race                                                         ? "race"
                                  : fault.kind == misaligned_address                              ? "misaligned"
                                  : fault.kind == assertion                                       ? "assertion"
                                  : fault.kind == illegal_address || fault.kind == stack_overflow ? "out-of-bounds"
                                                                                                  : "trap"};
  if (fault.place.function) finding.locations = {Reporter::locate({&fault.place, 1}, "the kernel stops here")};
  if (fault.kind == stack_overflow)
    finding.help = "end the recursion sooner, or raise cudaLimitStackSize with cudaDeviceSetLimit";
  if (fault.kind == deadlock) finding = describe_deadlock(std::get<engine::cause::Deadlock>(fault.cause));
  finding.message = describe(fault);
  reporter.report("fault", nullptr, nullptr, [&] { return finding; });
}

}  // namespace anywarp::check
