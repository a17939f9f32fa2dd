#include "runtime/profiling/session.hpp"

#include <chrono>
#include <set>
#include <utility>

#include "check/host/gaps.hpp"
#include "check/host/host_location.hpp"
#include "device/settings.hpp"
#include "interpreter/interpreter.hpp"
#include "profile/profiler.hpp"
#include "report/profile/h100.hpp"
#include "report/profile/log.hpp"
#include "runtime/profiling/copies.hpp"
#include "runtime/profiling/timeline.hpp"

namespace anywarp::runtime::profiling {
namespace {

using Clock = std::chrono::steady_clock;
using device::Event;
using device::Stream;

// The first steps are logged one by one, so that a crash loses none; later ones in batches, which is quicker.
constexpr uint64_t steps_logged_singly = 200;
constexpr std::chrono::milliseconds batch_time{100};

std::optional<profile::Allocation> find_allocation(uint64_t address) {
  const auto found = device::memory().find(address);
  if (!found) return std::nullopt;
  return profile::Allocation{found->address, found->bytes, std::string(found->variable)};
}

profile::Sampling sampling_of(device::Sampling choice) {
  if (choice == device::Sampling::automatic) return profile::Sampling::automatic;
  return choice == device::Sampling::never ? profile::Sampling::never : profile::Sampling::always;
}

class ProfilingSession final : public device::Observer {
 public:
  ProfilingSession() : profiler_(sampling_of(device::settings().sampling), find_allocation) {
    unlogged_.running_processes = 1;
    unlogged_.started_processes = 1;
    write_log();
  }

  void end() {
    const std::lock_guard lock(mutex_);
    copies_.settle(unlogged_);
    if (!has_lost_counts_) --unlogged_.running_processes;
    write_log();
  }

  void note(const report::Finding& gap) {
    const std::lock_guard lock(mutex_);
    if (!gaps_.insert(gap.message).second) return;
    unlogged_.gaps.emplace_back(gap);
    write_log();
  }

  void broke(std::string_view subject, const device::Failure& failure) override {
    note(check::host::gap_of_broken_device(subject, failure));
  }

  void step_begins(const Stream& stream) override {
    const std::lock_guard lock(mutex_);
    copies_.settle(unlogged_);
    stream_ = &stream;
  }

  std::unique_ptr<engine::Executable> launches(const ptx::Kernel& kernel, std::span<const std::byte>) override {
    return interpreter::prepare(kernel);
  }

  device::Kernel::Plan plans(device::Kernel& kernel, const engine::Launch& launch,
                             std::span<const std::byte> parameters) override {
    const Stream* stream = stream_;  // Compiling lets other threads' steps in.
    device::Kernel::Plan plan;
    if (profiler_.may_sample(launch)) plan = kernel.plan_for_parts(launch);
    step_begins(*stream);
    plan.workers = std::min<uint64_t>(launch.clusters().count(), device::settings().threads);
    // The launch may be overtaken, and outlive its stream.
    auto done = [this, own = *stream,
                 site = check::host::HostStack::here().location("launched here")](report::KernelProfile counts) {
      counts.launch_site = site;
      const std::lock_guard lock(mutex_);
      const report::TimelineStep step{
          .kind = "kernel", .name = counts.name, .seconds = report::h100::Roofline(counts).seconds()};
      unlogged_.add(std::move(counts));
      end_step(step, own);
    };
    plan.own_code = profiler_.prepare(launch, parameters, plan.code, std::move(done));
    return plan;
  }

  void transfers(const device::Footprint& to, const device::Footprint* from) override {
    const std::lock_guard lock(mutex_);
    end_step(copies_.begin(to, from, unlogged_), *stream_);
  }

  void calls_library() override {
    const std::lock_guard lock(mutex_);
    ++unlogged_.library_calls;
    end_step({"library", "a library call"}, *stream_);
  }

  void allocated(const device::Allocation&) override {}
  void freed(const device::Allocation&) override {
    locked([&] { copies_.settle(unlogged_); });
  }
  void recorded(const Stream& stream, const Event& event) override {
    locked([&] { timeline_.record(stream, event); });
  }
  void stream_waits(const Stream& stream, const Event& event) override {
    locked([&] { timeline_.wait(stream, event); });
  }
  void host_waited(const Stream& stream) override {
    locked([&] { timeline_.host_waits(stream); });
  }
  void host_waited(const Event& event) override {
    locked([&] { timeline_.host_waits(event); });
  }
  void host_waited(const device::Context& context) override {
    locked([&] { timeline_.host_waits(context); });
  }
  bool host_faulted(uint64_t, bool, uint64_t) override { return false; }

 private:
  void locked(auto body) {
    const std::lock_guard lock(mutex_);
    body();
  }

  void end_step(report::TimelineStep step, const Stream& stream) {
    ++unlogged_.steps;
    if (++steps_ <= report::Profile::most_steps) unlogged_.timeline.push_back(timeline_.place(stream, std::move(step)));
    if (steps_ <= steps_logged_singly || Clock::now() - logged_at_ > batch_time) write_log();
  }

  void write_log() {
    has_lost_counts_ |= !report::append_profile(device::settings().profile_file, std::exchange(unlogged_, {}));
    logged_at_ = Clock::now();
  }

  profile::Profiler profiler_;  // Under the API lock.
  std::mutex mutex_;
  const Stream* stream_ = nullptr;  // Of the step under way.
  Copies copies_;
  Timeline timeline_;
  report::Profile unlogged_;
  std::set<std::string> gaps_;
  bool has_lost_counts_ = false;
  uint64_t steps_ = 0;
  Clock::time_point logged_at_;
};

ProfilingSession* profiling_session = nullptr;

}  // namespace

void start() {
  if (!device::observer && device::settings().profile_file) device::observer = profiling_session = new ProfilingSession;
}

void call_failed(std::string_view call, const device::Failure& failure) {
  if (!profiling_session) return;
  if (const auto gap = check::host::gap_of_failed_call(call, failure)) return profiling_session->note(*gap);
  if (!check::host::is_launch(call) || failure.cause.empty()) return;
  profiling_session->note(
      report::gap(report::gap_kinds::device_failed, "a kernel did not run: " + failure.cause_without_addresses()));
}

void program_ends() {
  if (profiling_session) profiling_session->end();
}

}  // namespace anywarp::runtime::profiling
