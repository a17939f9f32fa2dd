#include <fmt/core.h>
#include <sys/uio.h>
#include <unistd.h>

#include <thread>
#include <unordered_set>

#include "debug/guide.hpp"
#include "device/kernels/image.hpp"
#include "device/observer.hpp"
#include "device/scheduling/fault_guard.hpp"
#include "device/settings.hpp"
#include "interpreter/interpreter.hpp"
#include "interpreter/state.hpp"
#include "ptx/semantics/values.hpp"
#include "report/formats.hpp"

namespace anywarp::debug {

Mailbox anywarp_mailbox;

[[gnu::noinline]] void anywarp_rings() { asm volatile("" ::: "memory"); }

namespace {

thread_local Guide* current_guide = nullptr;

bool is_first_time(const std::string& key) {
  static auto& seen = *new std::unordered_set<std::string>;
  return seen.insert(key).second;
}

void stop_on_return() {
  anywarp_mailbox.answer = Answer::stop_in_host;
  anywarp_rings();
}

void stop_at_fault(const std::string& description, std::optional<Thread> culprit) {
  device::say("a kernel has failed: " + description);
  if (!current_guide->stop(culprit, true)) owes_stop = true;
}

class DebuggedLaunch final : public engine::Executable {
 public:
  DebuggedLaunch(const ptx::Kernel& kernel, std::unique_ptr<engine::Executable> code) : code_(std::move(code)) {
    for (const device::Image& image : device::images()) {
      if (!image.puppets) continue;
      Stage::connect(*image.puppets);
      for (const ptx::Module* module : kernel.modules) {
        if (module->text.data() == image.ptx().data()) tables_[module] = image.puppets;
      }
    }
    const auto is_users = [](const ptx::Instruction& instruction) { return instruction.source.is_users; };
    if (!tables_.contains(kernel.entry->module) && std::ranges::any_of(kernel.entry->body, is_users) &&
        is_first_time(kernel.entry->module->digest)) {
      device::say(fmt::format("kernel {} was not built with -G, so gdb cannot stop inside it",
                              report::abridged(ptx::readable_name(kernel.entry->name))));
    }
  }

  // Not at the end of `run`, which a memory fault skips.
  ~DebuggedLaunch() override {
    if (guide_) --anywarp_mailbox.launches_under_way;
  }

  std::optional<engine::Fault> run(const engine::Launch& given, engine::BlockQueue& blocks,
                                   engine::Workspace& workspace) const override {
    if (guide_) return std::nullopt;
    engine::Launch launch = given;
    launch.is_repeatable = true;
    // Variables that a GPU keeps in registers must not make a recursion overflow.
    launch.stack_bytes += std::min<uint32_t>(15 * launch.stack_bytes, 64 << 10);
    current_guide = &guide_.emplace(launch, tables_);
    ++anywarp_mailbox.launches_under_way;
    std::optional<engine::Fault> fault = code_->run(launch, blocks, workspace);
    // The checker has made a finding of it.
    if (!fault || device::settings().findings_file) return fault;
    std::optional<Thread> culprit;
    if (fault->thread)
      culprit = {launch.grid.number_of(fault->thread->block), launch.block.number_of(fault->thread->thread)};
    stop_at_fault(describe(*fault), culprit);
    return fault;
  }

 private:
  const std::unique_ptr<engine::Executable> code_;
  Tables tables_;
  mutable std::optional<Guide> guide_;
};

// Tries each address before the interpreter does, since gdb would stop at the signal, far from the kernel's line.
class ProbedKernel final : public engine::Executable, interpreter::Observer {
 public:
  explicit ProbedKernel(const ptx::Kernel& kernel) : code_(interpreter::prepare(kernel, this)) {}

  std::optional<engine::Fault> run(const engine::Launch& launch, engine::BlockQueue& blocks,
                                   engine::Workspace& workspace) const override {
    return code_->run(launch, blocks, workspace);
  }

 private:
  interpreter::Pace reaching(const interpreter::Step& waypoint) override { return debug::reaching(waypoint); }

  void accessing(const interpreter::Step& step, const interpreter::Access& access) override {
    if (access.space != ptx::Space::global) return;
    ptx::semantics::for_each_lane(access.lanes, [&](unsigned lane) {
      const uint64_t address = access.addresses[lane], place = step.context.launch->locate(address);
      if (is_readable(place)) return;
      const Thread thread{step.block.number, step.warp * ptx::warp_size + access.issuer.value_or(lane)};
      stop_at_fault(fmt::format("it used address {:#x}, which is {}", address, device::memory().describe(address)),
                    thread);
      device::leave_as_if_faulting(place);
    });
  }

  bool is_readable(uint64_t place) {
    const uint64_t page = place / engine::read_slack;
    if (readable_pages_.contains(page)) return true;
    char byte = 0;
    const iovec to{&byte, 1}, from{reinterpret_cast<void*>(place), 1};
    if (process_vm_readv(getpid(), &to, 1, &from, 1, 0) < 0 && errno == EFAULT) return false;
    readable_pages_.insert(page);
    return true;
  }

  const std::unique_ptr<engine::Executable> code_;
  std::unordered_set<uint64_t> readable_pages_;
};

// Being observed, the device runs one step at a time, in the program's order.
class DebugSession final : public device::Observer {
  std::unique_ptr<engine::Executable> launches(const ptx::Kernel& kernel,
                                               std::span<const std::byte> /*parameters*/) override {
    return accompany(kernel, std::make_unique<ProbedKernel>(kernel));
  }

  void step_ends(bool /*is_overtaken*/) override { debug::step_ends(); }
  bool tests_accesses() const override { return false; }
};

// False if there is nothing to stop for.
bool tell_finding(report::Finding finding) {
  if (!device::settings().is_debugged || finding.kind.empty() || finding.is_gap || finding.needs_discarded_result ||
      !is_first_time(finding.key + finding.kind + (finding.key.empty() ? finding.message : "")))
    return false;
  // The host's lines are not known until the report at the end.
  std::erase_if(finding.locations, [](const report::Location& location) { return location.file.empty(); });
  fmt::print(stderr, "{}", report::as_text(finding, false));
  return true;
}

}  // namespace

void start() {
  if (device::settings().is_debugged && !device::observer) device::observer = new DebugSession;
}

// gdb complains if the process is gone before it has resumed all of its threads.
void program_ends() {
  if (device::observer && device::settings().is_debugged) std::this_thread::sleep_for(std::chrono::milliseconds(30));
}

std::unique_ptr<engine::Executable> accompany(const ptx::Kernel& kernel, std::unique_ptr<engine::Executable> code) {
  if (!device::settings().is_debugged) return code;
  return std::make_unique<DebuggedLaunch>(kernel, std::move(code));
}

interpreter::Pace reaching(const interpreter::Step& waypoint) { return current_guide->reaching(waypoint); }

void stop_in_kernel(const report::Finding& finding, std::optional<Thread> culprit) {
  if (tell_finding(finding) && !current_guide->stop(culprit, false)) owes_stop = true;
}

void stop_in_host(const report::Finding& finding) {
  if (tell_finding(finding)) stop_on_return();
}

void expect_faults(bool expects) {
  static bool is_expecting = false;
  if (!device::settings().is_debugged || std::exchange(is_expecting, expects) == expects) return;
  anywarp_mailbox.answer = expects ? Answer::pass_faults : Answer::stop_at_faults;
  anywarp_rings();
}

void step_ends() {
  if (owes_stop.exchange(false)) stop_on_return();
}

}  // namespace anywarp::debug
