#include "check/host/session.hpp"

#include <cerrno>
#include <utility>

#include "check/host/call_mistakes.hpp"
#include "check/host/finding_copies.hpp"
#include "check/host/gaps.hpp"
#include "check/host/host_accesses.hpp"
#include "check/host/ignored_errors.hpp"
#include "check/host/stream_races.hpp"
#include "device/health.hpp"
#include "device/scheduling/fault_guard.hpp"
#include "device/scheduling/scheduler.hpp"
#include "device/settings.hpp"
#include "report/log.hpp"

namespace anywarp::check::host {
namespace {

using device::Allocation;
using device::Event;
using device::Footprint;
using device::MemoryKind;
using device::Owner;
using device::Stream;

check::Use use_of(const Footprint& footprint, bool is_write) {
  check::Use use{.is_write = is_write};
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

// Hands each event to the checks that want it.
class Session final : public device::Observer {
 public:
  // Recursive: a signal may come while this thread holds it.
  using Lock = std::lock_guard<std::recursive_mutex>;

  void allocated(const Allocation& allocation) override {
    if (allocation.owner == Owner::heap) return;
    device::install_fault_handler();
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
    const Lock lock(mutex_);
    lifetimes_.allocated(allocation, site);
    host_.allocated(allocation);
  }

  void freed(const Allocation& allocation) override {
    if (allocation.owner == Owner::heap) return kernels_.forget_heap(allocation.device);
    const HostStack site = HostStack::here();
    kernels_.freed(allocation.address, site.location("freed here"));
    const Lock lock(mutex_);
    lifetimes_.freed(allocation.address, site);
    races_.freed(allocation.address);
    host_.freed(allocation);
  }

  void frees_in_order(const Stream& stream, uint64_t address) override {
    const Lock lock(mutex_);
    races_.order.step_begins(stream);
    accessed({use_of({address, device::memory().find(address)->bytes}, true), "cudaFreeAsync", "", HostStack::here()});
  }

  std::unique_ptr<engine::Executable> launches(const ptx::Kernel& kernel,
                                               std::span<const std::byte> parameters) override {
    const HostStack site = HostStack::here();
    const Lock lock(mutex_);
    log_.launches(ptx::readable_name(kernel.entry->name));
    errors_.launches(kernel, parameters, site);
    return kernels_.prepare(device_, site.location("launched here"),
                            [this, site, &kernel](check::LaunchSummary summary) {
                              const std::string name = ptx::readable_name(kernel.entry->name);
                              const Lock later_lock(mutex_);
                              if (summary.used_null_pointer) errors_.used_null("kernel " + name, site);
                              for (check::Use& use : summary.uses)
                                accessed({std::move(use), "", name, site, summary.signals_host});
                            });
  }

  void transfers(const Footprint& to, const Footprint* from) override {
    const HostStack site = HostStack::here();
    const report::Location location = site.location("copied here");
    const Lock lock(mutex_);
    if (from) check_copy(to, *from, site, sink_);
    for (uint64_t index = 0; index < to.height * to.depth; ++index) {
      from && !is_out_of_order() ? kernels_.copied(to.row(index), from->row(index), to.width, location)
                                 : kernels_.written(to.row(index), to.width);
    }
    if (from) accessed({use_of(*from, false), "a copy", "", site});
    accessed({use_of(to, true), from ? "a copy" : "a fill", "", site});
  }

  void calls_library() override { library_call_ = HostStack::here(); }

  void library_accesses(const Footprint& array, bool reads, bool writes) override {
    const Lock lock(mutex_);
    const check::Rows rows{array.address, array.width, array.height, array.row_pitch};
    if (!kernels_.used_by_library(rows, reads, writes, library_call_.location("called here")))
      throw device::Failure{cudaErrorIllegalAddress, ""};
    accessed({use_of(array, writes), "a library call", "", library_call_});
  }

  void lent_to_host(uint64_t address) override { kernels_.written(address, UINT64_MAX); }

  void broke(std::string_view subject, const device::Failure& failure) override {
    sink_(gap_of_broken_device(subject, failure));
  }

  void calls_host() override {
    const Lock lock(mutex_);
    races_.calls_host();
  }

  void step_begins(const Stream& stream) override {
    device_ = stream.context.device;
    tell_order(&StreamOrder::step_begins, stream);
  }
  void recorded(const Stream& stream, const Event& event) override {
    tell_order(&StreamOrder::recorded, stream, event);
  }
  void stream_waits(const Stream& stream, const Event& event) override {
    tell_order(&StreamOrder::stream_waits, stream, event);
  }
  void graph_begins(const Stream& stream) override { tell_order(&StreamOrder::graph_begins, stream); }
  void node_begins(const Stream& stream, const device::Node& node) override {
    tell_order(&StreamOrder::node_begins, stream, node);
  }
  void graph_ends(const Stream& stream) override { tell_order(&StreamOrder::graph_ends, stream); }
  void host_waited(const Stream& stream) override { note_wait(stream); }
  void host_waited(const Event& event) override { note_wait(event); }
  void host_waited(const device::Context& context) override { note_wait(context); }

  bool host_faulted(uint64_t address, bool is_write, uint64_t instruction) override {
    constexpr uint64_t near_null = 1 << 20;
    const HostStack site = HostStack::here(instruction);
    const Lock lock(mutex_);
    if (address < near_null) errors_.used_null("the host", site);
    return races_.host_faulted(address, is_write, site) || host_.faulted(address, is_write, site);
  }

  bool wants_host_step() override {
    const Lock lock(mutex_);
    return races_.has_pages_to_close();
  }

  void host_stepped() override {
    const Lock lock(mutex_);
    races_.close_pages_again();
  }

  void call_failed(std::string_view call, const device::Failure& failure) {
    const Lock lock(mutex_);
    if (const auto gap = gap_of_failed_call(call, failure)) return log_.add(*gap);
    if (failure.cause.empty() || errors_.failed(call, failure) || !is_misuse(call, failure)) return;
    if (failure.subject == nullptr && errors_.used_null(std::string(call), HostStack::here())) return;
    report_misuse(call, failure, lifetimes_, sink_);
  }

  void sets_pointer(const void* result) {
    const Lock lock(mutex_);
    errors_.sets_pointer(result);
  }

  void program_saw_error() {
    const Lock lock(mutex_);
    errors_.program_saw_error();
  }

  void program_ends() {
    const Lock lock(mutex_);
    errors_.program_ends();
    // After a fault the program cannot free anything.
    if (device::health::fault() == cudaSuccess) {
      lifetimes_.report_leaks(sink_);
      kernels_.report_heap_leaks();
    }
    log_.close();
  }

 private:
  // Steps are heard of when they are queued, which is no longer when they run.
  static bool is_out_of_order() { return device::scheduler().has_overtaken_tasks(); }

  void accessed(StreamRaces::Access access) {
    if (!is_out_of_order()) return races_.accessed(std::move(access));
    if (std::exchange(has_told_of_overtaking_, true)) return;
    sink_(report::remark(
        "while a kernel waited for the host or for another kernel, races between streams were not looked for"));
  }

  void tell_order(auto method, const auto&... arguments) {
    const Lock lock(mutex_);
    (races_.order.*method)(arguments...);
  }

  void note_wait(const auto& subject) {
    const Lock lock(mutex_);
    races_.order.host_waited(subject);
    races_.host_waited();
  }

  std::recursive_mutex mutex_;
  report::Log log_{device::settings().findings_file, program_invocation_short_name};
  const report::Sink sink_ = [this](const report::Finding& finding) {
    const Lock lock(mutex_);
    log_.add(finding);
    copy_finding(finding);
  };
  check::Checker kernels_{sink_};
  Lifetimes lifetimes_;
  IgnoredErrors errors_{sink_};
  HostAccesses host_{lifetimes_, sink_};
  StreamRaces races_{sink_};
  bool has_told_of_overtaking_ = false;
  // Of the current step.
  int device_ = 0;
  HostStack library_call_;
};

Session* session = nullptr;

}  // namespace

void start() {
  if (!session && device::settings().findings_file) device::observer = session = new Session;
}

void call_failed(std::string_view call, const device::Failure& failure) {
  if (session) session->call_failed(call, failure);
}

void sets_pointer(const void* result) {
  if (session) session->sets_pointer(result);
}

void program_saw_error() {
  if (session) session->program_saw_error();
}

void program_ends() {
  if (session) session->program_ends();
}

}  // namespace anywarp::check::host
