#include "check/run/checked_launch.hpp"

#include <condition_variable>

#include "check/run/summary.hpp"
#include "check/run/trial.hpp"
#include "device/kernels/interpreted_share.hpp"
#include "device/scheduling/fault_guard.hpp"
#include "device/settings.hpp"

namespace anywarp::check {
namespace {

using engine::BlockQueue;
using engine::Standing;

// A launch that waits lets the host and other launches run.
class TurnTaking final : public engine::Surroundings {
 public:
  TurnTaking(engine::Surroundings& real, Worker& worker, Reached& reached,
             const std::atomic<uint64_t>& launches_started)
      : real_(real), worker_(worker), reached_(reached), launches_started_(launches_started) {}

  Outlook report(Standing standing, Outlook known) override {
    if (standing != Standing::working) reached_.trust_host();
    const uint64_t before = launches_started_;
    const Outlook outlook = real_.report(standing, known);
    if (standing >= Standing::repeating || launches_started_ != before) worker_.forget_global_accesses();
    ObservedKernel::observe_with(worker_);
    return outlook;
  }

 private:
  engine::Surroundings& real_;
  Worker& worker_;
  Reached& reached_;
  const std::atomic<uint64_t>& launches_started_;
};

// An operation may read through a wild pointer before it lists its accesses. Other workers may be waiting for this one.
std::optional<engine::Fault> run_to_end(const engine::Executable& code, const engine::Launch& launch,
                                        BlockQueue& blocks, engine::Workspace& workspace) {
  std::optional<engine::Fault> fault;
  workspace.runner = nullptr;
  if (!device::run_guarded([&] { fault = code.run(launch, blocks, workspace); })) return fault;
  blocks.stop();
  const engine::Runner* runner = std::exchange(workspace.runner, nullptr);
  return engine::Fault{engine::Fault::Kind::illegal_address, {}, runner ? runner->faulting_place() : engine::Place{}};
}

class CheckedLaunch final : public engine::Executable {
 public:
  explicit CheckedLaunch(LaunchSetting setting) : setting_(std::move(setting)), reached_(setting_.allocations) {}

  // The last worker to leave the trial concludes the launch.
  std::optional<engine::Fault> run(const engine::Launch& given, BlockQueue& blocks,
                                   engine::Workspace& workspace) const override {
    std::unique_lock lock(mutex_);
    if (is_concluded_) return std::nullopt;
    if (!kernel_) begin(given, blocks);
    engine::Launch launch = given;
    launch.kernel = &kernel_->watched.kernel;
    // The gaps between local arrays must not make a recursion overflow.
    launch.stack_bytes += std::min<uint32_t>(3 * launch.stack_bytes, 16 << 10);
    while (trial_) {
      const bool may_be_repeated = variant_ != nullptr;
      take_part(launch, workspace, lock);
      if (--in_trial_ == 0) {
        if (!has_screen_doubted_) break;
        kernel_->stop_screening(*std::exchange(variant_, nullptr));
        take_back_trial();
        trial_.emplace(launch_, blocks);
        trial_ended_.notify_all();
        continue;
      }
      if (may_be_repeated) trial_ended_.wait(lock, [&] { return is_concluded_ || !variant_; });
      if (is_concluded_ || !may_be_repeated) return std::nullopt;
    }
    is_concluded_ = true;
    trial_ended_.notify_all();
    lock.unlock();
    std::optional<engine::Fault> fault;
    if (!trial_ || trial_->stopped()) fault = run_with_care(launch, blocks, workspace);
    setting_.done(sum_up(launch_, kernel_->watched, workers_, screens_, *ledgers_, setting_.allocations));
    return fault;
  }

 private:
  void begin(const engine::Launch& launch, const BlockQueue& blocks) const {
    ++setting_.launches_started;
    kernel_ = &setting_.observe(launch);
    launch_ = launch;
    launch_.kernel = &kernel_->watched.kernel;
    variant_ = kernel_->variant_for(launch);
    const bool waits_for_code = variant_ && device::settings().engine == device::EngineChoice::compiled;
    if (waits_for_code) variant_->await_outcome();
    if ((launch.clusters().count() > 1 || waits_for_code) && !device::settings().is_debugged)
      trial_.emplace(launch, blocks);
  }

  void take_part(engine::Launch launch, engine::Workspace& workspace, std::unique_lock<std::mutex>& lock) const {
    ++in_trial_;
    const auto code = [&] { return variant_ ? variant_->code() : nullptr; };
    if (!code()) {
      Worker& worker = add_worker(nullptr);
      lock.unlock();
      device::InterpretedShare share(*trial_, variant_);
      run_as(worker, launch, share, *trial_, *trial_, workspace);
      worker.finish();
      lock.lock();
    }
    if (!code() || trial_->stopped() || trial_->left() == 0) return;
    Screen& screen = screens_.emplace_back(launch_, kernel_->watched, reached_, ledgers_->all);
    lock.unlock();
    launch.tracer = &screen;
    launch.services = &screen;
    const bool has_stopped = run_to_end(*code(), launch, *trial_, workspace).has_value();
    const bool has_doubt = !screen.finish() || has_stopped;
    if (has_doubt) trial_->stop();
    lock.lock();
    has_screen_doubted_ |= has_doubt;
  }

  void take_back_trial() const {
    ledgers_->all.restore();
    workers_.clear();
    screens_.clear();
    ledgers_.emplace();
    has_screen_doubted_ = false;
  }

  Worker& add_worker(const Sink* sink) const {
    return workers_.emplace_back(launch_, kernel_->watched, setting_.site, sink, reached_, setting_.heap, *ledgers_);
  }

  std::optional<engine::Fault> run_as(Worker& worker, engine::Launch launch, BlockQueue& blocks,
                                      engine::Surroundings& surroundings, engine::Overlap& overlap,
                                      engine::Workspace& workspace) const {
    ObservedKernel::observe_with(worker);
    launch.services = &worker;
    launch.surroundings = &surroundings;
    launch.overlap = &overlap;
    return run_to_end(*kernel_->code, launch, blocks, workspace);
  }

  std::optional<engine::Fault> run_with_care(engine::Launch launch, BlockQueue& blocks,
                                             engine::Workspace& workspace) const {
    launch.is_repeatable = true;
    if (trial_) take_back_trial();
    Worker& worker = add_worker(&setting_.sink);
    TurnTaking turns(*launch.surroundings, worker, reached_, setting_.launches_started);
    std::optional<engine::Fault> fault = run_as(worker, launch, blocks, turns, *launch.overlap, workspace);
    if (fault) worker.report_fault(*fault);
    worker.finish();
    return fault;
  }

  const LaunchSetting setting_;
  // Not on the workers' stacks, which a memory fault abandons.
  mutable std::mutex mutex_;
  mutable std::condition_variable trial_ended_;
  mutable ObservedKernel* kernel_ = nullptr;
  mutable device::Variant* variant_ = nullptr;
  mutable engine::Launch launch_;
  mutable Reached reached_;
  mutable std::optional<Trial> trial_;
  mutable std::optional<Ledgers> ledgers_{std::in_place};
  mutable std::deque<Worker> workers_;
  mutable std::deque<Screen> screens_;
  mutable unsigned in_trial_ = 0;
  mutable bool is_concluded_ = false, has_screen_doubted_ = false;
};

}  // namespace

std::unique_ptr<engine::Executable> checked_launch(LaunchSetting setting) {
  return std::make_unique<CheckedLaunch>(std::move(setting));
}

}  // namespace anywarp::check
