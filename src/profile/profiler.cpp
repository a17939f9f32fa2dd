#include "profile/profiler.hpp"

#include "device/kernels/interpreted_share.hpp"
#include "device/settings.hpp"
#include "profile/counted_kernel.hpp"
#include "profile/stripes.hpp"
#include "profile/totals.hpp"

namespace anywarp::profile {
namespace {

using engine::BlockQueue;

// A kernel is counted in full until it has run this many warp instructions, which takes some seconds.
constexpr double exact_instructions = 1e8;
// An H100 holds no more at once, so no block of a larger grid can wait for all the others.
constexpr uint64_t most_resident_blocks = engine::multiprocessor_count * 32;

class CountedLaunch final : public engine::Executable {
 public:
  CountedLaunch(CountedKernel& kernel, const engine::Launch& launch, std::span<const std::byte> parameters,
                const engine::Executable* plain, double allowance, const FindAllocation& find,
                std::function<void(report::KernelProfile)> done)
      : kernel_(kernel),
        launch_(launch),
        parameters_(parameters.begin(), parameters.end()),
        plain_(plain),
        variant_(kernel.variant_for(launch)),
        stripes_(launch.clusters().count()),
        allowance_(allowance),
        done_(std::move(done)),
        footprint_(find) {
    launch_.parameters = parameters_.data();
  }

  ~CountedLaunch() override {
    if (tallies_.empty()) return;
    for (CountingTracer& tracer : tracers_) tracer.finish();
    for (const Tally& tally : tallies_) kernel_.instructions += tally.instructions;
    report::KernelProfile profile = sum_up(tallies_, kernel_.sites, launch_, footprint_);
    profile.failed_launches = sound_runs_ != tallies_.size();
    done_(std::move(profile));
  }

  std::optional<engine::Fault> run(const engine::Launch& launch, BlockQueue& blocks,
                                   engine::Workspace& workspace) const override {
    if (variant_ && device::settings().engine == device::EngineChoice::compiled) variant_->await_outcome();
    const Worker worker = add_worker(launch, workspace);
    std::optional<engine::Fault> fault;
    if (!plain_) fault = count(blocks, worker);
    for (uint64_t stripe = 0; plain_ && !fault && !blocks.stopped() && (stripe = next_stripe_++) < stripes_.count();) {
      fault = run_stripe(stripe, worker);
    }
    sound_runs_ += !fault;
    return fault;
  }

 private:
  struct Worker {
    engine::Launch launch;
    Tally& tally;
    engine::Workspace& workspace;
  };

  Worker add_worker(const engine::Launch& launch, engine::Workspace& workspace) const {
    const std::lock_guard lock(mutex_);
    Worker worker{launch, tallies_.emplace_back(kernel_.sites, launch, footprint_), workspace};
    if (variant_) worker.launch.tracer = &tracers_.emplace_back(*kernel_.stretches, launch.block, worker.tally);
    CountedKernel::count_into(worker.tally);
    return worker;
  }

  // Starts in the interpreter, and changes over once the code is there.
  std::optional<engine::Fault> count(BlockQueue& blocks, const Worker& worker) const {
    if (!variant_) return kernel_.interpreted->run(worker.launch, blocks, worker.workspace);
    if (!variant_->code()) {
      device::InterpretedShare share(blocks, variant_);
      std::optional<engine::Fault> fault = kernel_.interpreted->run(worker.launch, share, worker.workspace);
      if (fault || !variant_->code()) return fault;
    }
    return variant_->code()->run(worker.launch, blocks, worker.workspace);
  }

  std::optional<engine::Fault> run_stripe(uint64_t stripe, const Worker& worker) const {
    Tally& tally = worker.tally;
    const BlockQueue::Range whole = stripes_[stripe];
    const double expected = tally.blocks == 0 ? 0 : 1.0 * tally.instructions / tally.blocks * launch_.grid.count();
    const BlockQueue::Range counted = expected >= allowance_ ? BlockQueue::Range{whole.begin, whole.begin + 1} : whole;
    tally.weight = 1.0 * (whole.end - whole.begin) / (counted.end - counted.begin);
    BlockQueue first(counted, 1), rest({counted.end, whole.end}, 1);
    std::optional<engine::Fault> fault = count(first, worker);
    if (fault || counted.end == whole.end) return fault;
    engine::Launch untraced = worker.launch;
    untraced.tracer = nullptr;
    return plain_->run(untraced, rest, worker.workspace);
  }

  CountedKernel& kernel_;
  engine::Launch launch_;
  std::vector<std::byte> parameters_;
  const engine::Executable* plain_;
  device::Variant* variant_;
  Stripes stripes_;
  double allowance_;
  std::function<void(report::KernelProfile)> done_;

  mutable Footprint footprint_;
  mutable std::mutex mutex_;
  mutable std::list<Tally> tallies_;  // Not on the workers' stacks, which a memory fault abandons.
  mutable std::list<CountingTracer> tracers_;
  mutable std::atomic<uint64_t> next_stripe_{0}, sound_runs_{0};
};

}  // namespace

struct Profiler::State {
  CountedKernel& counted(const ptx::Kernel& kernel) {
    // An unloaded kernel's place may be used again, but not its entry's address.
    return kernels.try_emplace({&kernel, kernel.entry->address}, kernel).first->second;
  }

  Sampling sampling;
  FindAllocation find_allocation;
  std::map<std::pair<const ptx::Kernel*, uint64_t>, CountedKernel> kernels;
};

Profiler::Profiler(Sampling sampling, FindAllocation find_allocation)
    : state_(new State{sampling, std::move(find_allocation)}) {}

Profiler::~Profiler() = default;

bool Profiler::may_sample(const engine::Launch& launch) {
  // Stripes run one after another, so blocks that wait for later ones would wait for ever.
  const bool may_wait = launch.is_cooperative || state_->counted(*launch.kernel).sites.may_wait_for_blocks;
  return state_->sampling != Sampling::never && Stripes(launch.clusters().count()).count() != 0 &&
         (!may_wait || launch.grid.count() > most_resident_blocks);
}

std::unique_ptr<engine::Executable> Profiler::prepare(const engine::Launch& launch,
                                                      std::span<const std::byte> parameters,
                                                      const engine::Executable* plain,
                                                      std::function<void(report::KernelProfile)> done) {
  CountedKernel& kernel = state_->counted(*launch.kernel);
  const double allowance = state_->sampling == Sampling::always ? 0 : exact_instructions - kernel.instructions;
  return std::make_unique<CountedLaunch>(kernel, launch, parameters, plain, allowance, state_->find_allocation,
                                         std::move(done));
}

}  // namespace anywarp::profile
