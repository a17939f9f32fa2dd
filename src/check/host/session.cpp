#include "check/host/session.hpp"

#include <cerrno>
#include <utility>

#include "check/host/check.hpp"
#include "check/host/finding_copies.hpp"
#include "check/host/free_watch.hpp"
#include "check/host/gaps.hpp"
#include "debug/debug.hpp"
#include "device/health.hpp"
#include "device/scheduling/fault_guard.hpp"
#include "device/scheduling/scheduler.hpp"
#include "device/settings.hpp"
#include "report/log.hpp"

namespace anywarp::check::host {
namespace {

using device::Event;
using device::Footprint;
using device::MemoryKind;
using device::Owner;
using device::Stream;

Use use_of(const Footprint& footprint, bool is_write) {
  Use use{.is_write = is_write};
  for (uint64_t index = 0; index < footprint.height * footprint.depth; ++index) {
    const uint64_t begin = footprint.row(index), end = begin + footprint.width;
    if (index != 0 && begin <= use.ranges.back().end) {
      use.ranges.back().end = std::max(use.ranges.back().end, end);
    } else {
      use.ranges.push_back({{begin, end}});
    }
  }
  return use;
}

// Hands each event to the checker of kernels, and to the checks of the host.
class Session final : public device::Observer {
 public:
  using Lock = std::lock_guard<std::recursive_mutex>;

  Session() {
    for (const CheckMaker make : check_makers()) checks_.push_back(make(program_));
  }

  template <class... Parameters>
  void tell(void (Check::*event)(Parameters...), std::type_identity_t<Parameters>... arguments) {
    const Lock lock(program_.mutex);
    for (const auto& check : checks_) (*check.*event)(arguments...);
  }

  void allocated(const device::Allocation& allocation) override {
    if (allocation.owner == Owner::heap) return;
    device::install_fault_handler();
    if (allocation.kind != MemoryKind::device) debug::expect_faults(true);
    const HostStack site = HostStack::here();
    const bool starts_unwritten =
        !allocation.is_adopted && (allocation.owner == Owner::program || allocation.owner == Owner::array);
    kernels_.allocated({.address = allocation.address,
                        .bytes = allocation.bytes,
                        .variable = std::string(allocation.variable),
                        .is_written = !starts_unwritten,
                        .is_host_visible = allocation.kind != MemoryKind::device,
                        .has_margins = !allocation.is_adopted,
                        .site = allocation.variable.empty() ? site.location("allocated here") : report::Location{}});
    const Lock lock(program_.mutex);
    late_frees_.erase(allocation.address);
    program_.lifetimes.allocated(allocation, site);
    tell(&Check::allocated, allocation);
  }

  void freed(const device::Allocation& allocation) override {
    if (allocation.owner == Owner::heap) return kernels_.forget_heap(allocation.device);
    const HostStack site = HostStack::here();
    const Lock lock(program_.mutex);
    late_frees_[allocation.address] = site.location("freed here");
    catch_up();
    program_.lifetimes.freed(allocation.address, site);
    tell(&Check::freed, allocation);
  }

  void step_begins(const Stream& stream) override {
    const Lock lock(program_.mutex);
    catch_up();
    device_ = stream.context.device;
    const Clock& clock = program_.order.step_begins(stream);
    step_ =
        std::make_shared<Step>(Step{.moment = clock.tip(), .clock = clock, .is_in_default_stream = stream.is_legacy});
    uses_.clear();
  }

  void step_ends(bool is_overtaken) override {
    debug::step_ends();
    const Lock lock(program_.mutex);
    if (!step_) return;
    // It may have heard of steps beside it, through the kernel that waits.
    if (is_overtaken || (program_.is_out_of_order && (step_->habits.polls || step_->habits.acquires))) lose_track();
    tell(&Check::step_ended, std::exchange(step_, nullptr), std::exchange(uses_, {}));
    tell(&Check::host_waited);
  }

  bool has_programmatic_edge() override { return program_.order.has_programmatic_edge(); }

  device::Kernel::Plan plans(device::Kernel& kernel, const engine::Launch& launch,
                             std::span<const std::byte> parameters) override {
    {
      const Lock lock(program_.mutex);
      const auto [known, is_new] = habits_.try_emplace(kernel.code().entry->address);
      if (is_new) known->second = habits_of(kernel.code());
      Step& step = describe_step(Step::Kind::kernel);
      step.kernel = ptx::readable_name(kernel.code().entry->name);
      step.habits = known->second;
      program_.order.step_is_kernel(launch.may_start_early && step.habits.lets_through);
      log_.launches(step.kernel);
      tell(&Check::launches, step, kernel, launch, parameters);
      for (const AddressRange range : launch.unbiased) tell(&Check::reaches, range);
    }
    return Observer::plans(kernel, launch, parameters);
  }

  std::unique_ptr<engine::Executable> launches(const ptx::Kernel& kernel,
                                               std::span<const std::byte> /*parameters*/) override {
    auto code =
        kernels_.prepare(device_, step_->site.location("launched here"),
                         [this, step = step_](LaunchSummary summary) { kernel_ended(*step, std::move(summary)); });
    return debug::accompany(kernel, std::move(code));
  }

  void transfers(const Footprint& to, const Footprint* from) override {
    const Lock lock(program_.mutex);
    const Step& step = describe_step(from ? Step::Kind::copy : Step::Kind::fill);
    const report::Location location = step.site.location("copied here");
    tell(&Check::transfers, step, to, from);
    for (uint64_t index = 0; index < to.height * to.depth; ++index) {
      from && !program_.is_out_of_order ? kernels_.copied(to.row(index), from->row(index), to.width, location)
                                        : kernels_.written(to.row(index), to.width);
    }
    if (from && from->address != 0) note_use(*from, false);
    note_use(to, true);
  }

  void calls_library() override {
    const Lock lock(program_.mutex);
    library_call_ = describe_step(Step::Kind::library_call).site;
  }

  void library_accesses(const Footprint& array, bool reads, bool writes) override {
    const Lock lock(program_.mutex);
    const Rows rows{array.address, array.width, array.height, array.row_pitch};
    if (!kernels_.used_by_library(rows, reads, writes, library_call_.location("called here")))
      throw device::Failure{cudaErrorIllegalAddress, ""};
    // The call may be one that was overtaken.
    if (step_ && step_->kind == Step::Kind::library_call && !program_.is_out_of_order) note_use(array, writes);
  }

  void calls_host() override {
    const Lock lock(program_.mutex);
    program_.order.host_may_hear(std::exchange(step_, nullptr)->clock);
    tell(&Check::host_waited);
  }

  void allocates_in_order(uint64_t address) override { change_in_order(Step::Kind::allocation, address); }

  // The step is judged at once, while the memory is still there.
  void frees_in_order(uint64_t address) override {
    const Lock lock(program_.mutex);
    change_in_order(Step::Kind::release, address);
    step_ends(program_.is_out_of_order);
  }

  std::shared_ptr<device::Reference> refers_to(uint64_t address, device::Reference::Purpose purpose) override {
    const Lock lock(program_.mutex);
    for (const auto& check : checks_) {
      if (auto reference = check->refers_to(address, purpose)) return reference;
    }
    return nullptr;
  }

  void lent_to_host(uint64_t address) override { kernels_.written(address, UINT64_MAX); }

  void broke(std::string_view subject, const device::Failure& failure) override {
    program_.sink(gap_of_broken_device(subject, failure));
  }

  void recorded(const Stream& stream, const Event& event) override {
    change_order([&](StreamOrder& order) { order.recorded(stream, event); });
  }
  void stream_waits(const Stream& stream, const Event& event) override {
    change_order([&](StreamOrder& order) { order.stream_waits(stream, event); });
  }
  void graph_begins(const Stream& stream) override {
    change_order([&](StreamOrder& order) { order.graph_begins(stream); });
  }
  void node_begins(const Stream& stream, const device::Node& node) override {
    change_order([&](StreamOrder& order) { order.node_begins(stream, node); });
  }
  void graph_ends(const Stream& stream) override {
    change_order([&](StreamOrder& order) { order.graph_ends(stream); });
  }
  void host_waited(const Stream& stream) override { note_wait(stream); }
  void host_waited(const Event& event) override { note_wait(event); }
  void host_waited(const device::Context& context) override { note_wait(context); }
  void host_waited_for_staging(const Stream& stream) override {
    change_order([&](StreamOrder& order) { order.host_waited_for_all_but_last(stream); });
    tell(&Check::host_waited);
  }

  bool host_faulted(uint64_t address, bool is_write, uint64_t instruction) override {
    const HostStack site = HostStack::here(instruction);
    const Lock lock(program_.mutex);
    bool goes_on = false;
    for (const auto& check : checks_) goes_on |= check->host_faulted(address, is_write, site);
    tell(&Check::host_waited);
    if (!goes_on) debug::expect_faults(false);
    return goes_on;
  }

  bool wants_host_step() override {
    const Lock lock(program_.mutex);
    // gdb would take the step for its own.
    return !device::settings().is_debugged && std::ranges::any_of(checks_, &Check::wants_host_step);
  }

  void host_stepped() override { tell(&Check::host_stepped); }

  void call_failed(std::string_view call, const device::Failure& failure) {
    if (const auto gap = gap_of_failed_call(call, failure)) return program_.sink(*gap);
    if (!failure.cause.empty()) tell(&Check::call_failed, call, failure);
  }

  void program_ends() {
    const Lock lock(program_.mutex);
    tell(&Check::program_ends);
    // After a fault the program cannot free anything.
    if (device::health::fault() == cudaSuccess) kernels_.report_heap_leaks();
    log_.close();
  }

 private:
  // A kernel that has been overtaken may still use what is freed behind it.
  void catch_up() {
    program_.is_out_of_order = device::scheduler().has_overtaken_tasks();
    if (program_.is_out_of_order) return;
    for (auto& [address, site] : std::exchange(late_frees_, {})) kernels_.freed(address, std::move(site));
  }

  // Flags that nobody saw may have ordered all steps so far before any later one.
  void lose_track() {
    program_.is_out_of_order = true;
    uses_.clear();
    program_.order.forget();
    program_.sink(report::remark(
        "a kernel waited for the host or for another kernel, so it and the work behind it were not tested for races "
        "between streams"));
  }

  Step& describe_step(Step::Kind kind) {
    step_->kind = kind;
    step_->site = HostStack::here();
    return *step_;
  }

  void note_use(const Footprint& footprint, bool is_write) {
    Use use = use_of(footprint, is_write);
    if (use.ranges.empty() || footprint.width == 0) return;
    tell(&Check::reaches, {use.ranges.front().begin, use.ranges.back().end});
    uses_.push_back(std::make_shared<Use>(std::move(use)));
  }

  void change_in_order(Step::Kind kind, uint64_t address) {
    const Lock lock(program_.mutex);
    describe_step(kind);
    note_use({address, device::memory().find(address)->bytes}, true);
  }

  void kernel_ended(Step& step, LaunchSummary summary) {
    const Lock lock(program_.mutex);
    if (summary.used_null_pointer) tell(&Check::kernel_used_null, step);
    if (&step != step_.get()) {
      lose_track();
      return tell(&Check::host_waited);
    }
    step.signals_host = summary.signals_host;
    for (Use& use : summary.uses) {
      if (!use.ranges.empty()) uses_.push_back(std::make_shared<Use>(std::move(use)));
    }
  }

  void change_order(const auto& change) {
    const Lock lock(program_.mutex);
    change(program_.order);
  }

  void note_wait(const auto& subject) {
    change_order([&](StreamOrder& order) { order.host_waited(subject); });
    tell(&Check::host_waited);
  }

  report::Log log_{device::settings().findings_file, program_invocation_short_name};
  Program program_{.sink = [this](const report::Finding& finding) {
    const Lock lock(program_.mutex);
    log_.add(finding);
    copy_finding(finding);
    debug::stop_in_host(finding);
  }};
  Checker kernels_{program_.sink};
  std::vector<std::unique_ptr<Check>> checks_;
  std::map<uint64_t, KernelHabits> habits_;  // By the entry's address, which is never used again.
  std::map<uint64_t, report::Location> late_frees_;
  HostStack library_call_;

  // Of the step under way.
  std::shared_ptr<Step> step_;
  std::vector<std::shared_ptr<const Use>> uses_;
  int device_ = 0;
};

Session* session = nullptr;

}  // namespace

void start() {
  if (session || !device::settings().findings_file) return;
  device::observer = session = new Session;
  listen_to_frees([](AddressRange block) { session->tell(&Check::host_frees, block); });
}

void call_failed(std::string_view call, const device::Failure& failure) {
  if (session) session->call_failed(call, failure);
}

void sets_pointer(const void* result) {
  if (session) session->tell(&Check::sets_pointer, result);
}

void program_saw_error() {
  if (session) session->tell(&Check::program_saw_error);
}

void program_ends() {
  if (session) session->program_ends();
}

}  // namespace anywarp::check::host
