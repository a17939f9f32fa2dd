#include "check/run/checked_launch.hpp"

#include "check/run/summary.hpp"
#include "interpreter/interpreter.hpp"

namespace anywarp::check {
namespace {

using engine::BlockQueue;
using engine::Standing;
using interpreter::Step;

thread_local Worker* current_worker = nullptr;

// All that a trial's blocks have to do with the rest of the device.
class Trial final : public BlockQueue, public engine::Surroundings, public engine::Overlap {
 public:
  Trial(const engine::Launch& launch, const BlockQueue& real, unsigned workers)
      : BlockQueue({0, launch.clusters().count()}, workers), overlap_(*launch.overlap), real_(real) {}

  Range take(uint64_t most) override {
    checkpoint();
    return BlockQueue::take(most);
  }
  void checkpoint() override {
    if (real_.stopped()) stop();
  }

  Outlook report(Standing standing, Outlook /*known*/) override {
    if (standing > Standing::busy && !stopped()) give_up_trial();
    return {};
  }

  void release_block() override {}
  bool has_earlier_work_ended() const override { return overlap_.has_earlier_work_ended(); }

 private:
  const engine::Overlap& overlap_;
  const BlockQueue& real_;
};

// A launch that waits lets the host and other launches run.
class TurnTaking final : public engine::Surroundings {
 public:
  TurnTaking(engine::Surroundings& real, Worker& worker, const std::atomic<uint64_t>& launches_started)
      : real_(real), worker_(worker), launches_started_(launches_started) {}

  Outlook report(Standing standing, Outlook known) override {
    const uint64_t before = launches_started_;
    const Outlook outlook = real_.report(standing, known);
    if (standing >= Standing::repeating || launches_started_ != before) worker_.forget_global_accesses();
    current_worker = &worker_;
    return outlook;
  }

 private:
  engine::Surroundings& real_;
  Worker& worker_;
  const std::atomic<uint64_t>& launches_started_;
};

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
    if (trial_) {
      Worker& worker = add_worker(nullptr);
      ++in_trial_;
      lock.unlock();
      run_as(worker, launch, *trial_, *trial_, *trial_, workspace);
      worker.finish();
      lock.lock();
      if (--in_trial_ != 0) return std::nullopt;
    }
    is_concluded_ = true;
    lock.unlock();
    std::optional<engine::Fault> fault;
    if (!trial_ || trial_->stopped()) fault = run_with_care(launch, blocks, workspace);
    setting_.done(sum_up(launch_, kernel_->watched, workers_, *ledgers_, setting_.allocations));
    return fault;
  }

 private:
  void begin(const engine::Launch& launch, const BlockQueue& blocks) const {
    constexpr unsigned assumed_workers = 16;
    ++setting_.launches_started;
    kernel_ = &setting_.observe(launch);
    launch_ = launch;
    launch_.kernel = &kernel_->watched.kernel;
    if (launch.clusters().count() > 1) trial_.emplace(launch, blocks, assumed_workers);
  }

  Worker& add_worker(const Sink* sink) const {
    return workers_.emplace_back(launch_, kernel_->watched, setting_.site, sink, reached_, setting_.heap, *ledgers_);
  }

  std::optional<engine::Fault> run_as(Worker& worker, engine::Launch launch, BlockQueue& blocks,
                                      engine::Surroundings& surroundings, engine::Overlap& overlap,
                                      engine::Workspace& workspace) const {
    launch.services = current_worker = &worker;
    launch.surroundings = &surroundings;
    launch.overlap = &overlap;
    return kernel_->code->run(launch, blocks, workspace);
  }

  std::optional<engine::Fault> run_with_care(const engine::Launch& launch, BlockQueue& blocks,
                                             engine::Workspace& workspace) const {
    if (trial_) {
      ledgers_->all.restore();
      workers_.clear();
      ledgers_.emplace();
    }
    Worker& worker = add_worker(&setting_.sink);
    TurnTaking turns(*launch.surroundings, worker, setting_.launches_started);
    std::optional<engine::Fault> fault = run_as(worker, launch, blocks, turns, *launch.overlap, workspace);
    if (fault) worker.report_fault(*fault);
    worker.finish();
    return fault;
  }

  const LaunchSetting setting_;
  // Not on the workers' stacks, which a memory fault abandons.
  mutable std::mutex mutex_;
  mutable const ObservedKernel* kernel_ = nullptr;
  mutable engine::Launch launch_;
  mutable Reached reached_;
  mutable std::optional<Trial> trial_;
  mutable std::optional<Ledgers> ledgers_{std::in_place};
  mutable std::deque<Worker> workers_;
  mutable unsigned in_trial_ = 0;
  mutable bool is_concluded_ = false;
};

}  // namespace

ObservedKernel::ObservedKernel(const ptx::Kernel& original, uint32_t gap, Annotations& annotations)
    : watched(original, gap, annotations), code(interpreter::prepare(watched.kernel, this)) {}

bool ObservedKernel::wants(const ptx::Function& function, const ptx::Instruction& instruction) const {
  return Worker::wants(watched, instruction, watched.traits_of(function, instruction));
}

void ObservedKernel::following(const Step& step) { current_worker->following(step); }
void ObservedKernel::executing(const Step& step) { current_worker->executing(step); }
void ObservedKernel::accessing(const Step& step, const interpreter::Access& access) {
  current_worker->accessing(step, access);
}
void ObservedKernel::executed(const Step& step) { current_worker->executed(step); }
void ObservedKernel::lanes_met(const Step& step) { current_worker->lanes_met(step); }
void ObservedKernel::barrier_released(const engine::Block& block, const engine::Barrier& barrier) {
  current_worker->barrier_released(block, barrier);
}
void ObservedKernel::block_started(const engine::Block& block) { current_worker->block_started(block); }
void ObservedKernel::block_finished(const engine::Block& block) { current_worker->block_finished(block); }

std::unique_ptr<engine::Executable> checked_launch(LaunchSetting setting) {
  return std::make_unique<CheckedLaunch>(std::move(setting));
}

}  // namespace anywarp::check
