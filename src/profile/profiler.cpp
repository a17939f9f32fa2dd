#include "profile/profiler.hpp"

#include "interpreter/interpreter.hpp"
#include "profile/stripes.hpp"
#include "profile/totals.hpp"

namespace anywarp::profile {
namespace {

using engine::BlockQueue;
using interpreter::Step;

// A kernel is counted in full until it has run this many warp instructions, which takes some seconds.
constexpr double exact_instructions = 1e8;
// An H100 holds no more at once, so no block of a larger grid can wait for all the others.
constexpr uint64_t most_resident_blocks = engine::multiprocessor_count * 32;

thread_local Tally* current_tally = nullptr;

// A kernel made ready once, for all its launches.
class CountedKernel final : public interpreter::Observer {
 public:
  explicit CountedKernel(const ptx::Kernel& kernel) : sites(kernel), code(interpreter::prepare(kernel, this)) {}

  bool wants(const ptx::Function& /*function*/, const ptx::Instruction& /*instruction*/) const override { return true; }
  void executing(const Step& step) override { current_tally->execute(step); }
  void accessing(const Step& step, const interpreter::Access& access) override { current_tally->access(step, access); }
  void block_started(const engine::Block& block) override { current_tally->start_block(block.number); }
  void block_finished(const engine::Block& block) override { current_tally->finish_block(block.number); }

  const Sites sites;
  const std::unique_ptr<engine::Executable> code;
  uint64_t instructions = 0;  // In earlier launches.
};

std::optional<engine::Fault> run_range(const engine::Executable& code, const engine::Launch& launch,
                                       BlockQueue::Range range, engine::Workspace& workspace) {
  BlockQueue queue(range, 1);
  return code.run(launch, queue, workspace);
}

class CountedLaunch final : public engine::Executable {
 public:
  CountedLaunch(CountedKernel& kernel, const engine::Launch& launch, std::span<const std::byte> parameters,
                const engine::Executable* plain, double allowance, const FindAllocation& find,
                std::function<void(report::KernelProfile)> done)
      : kernel_(kernel),
        launch_(launch),
        parameters_(parameters.begin(), parameters.end()),
        plain_(plain),
        stripes_(launch.clusters().count()),
        allowance_(allowance),
        done_(std::move(done)),
        footprint_(find) {
    launch_.parameters = parameters_.data();
  }

  ~CountedLaunch() override {
    if (tallies_.empty()) return;
    for (const Tally& tally : tallies_) kernel_.instructions += tally.instructions;
    report::KernelProfile profile = sum_up(tallies_, kernel_.sites, launch_, footprint_);
    profile.failed_launches = sound_runs_ != tallies_.size();
    done_(std::move(profile));
  }

  std::optional<engine::Fault> run(const engine::Launch& launch, BlockQueue& blocks,
                                   engine::Workspace& workspace) const override {
    {
      const std::lock_guard lock(mutex_);
      current_tally = &tallies_.emplace_back(kernel_.sites, launch, footprint_);
    }
    std::optional<engine::Fault> fault;
    if (!plain_) fault = kernel_.code->run(launch, blocks, workspace);
    for (uint64_t stripe = 0; plain_ && !fault && !blocks.stopped() && (stripe = next_stripe_++) < stripes_.count();) {
      fault = run_stripe(stripe, launch, workspace);
    }
    sound_runs_ += !fault;
    return fault;
  }

 private:
  std::optional<engine::Fault> run_stripe(uint64_t stripe, const engine::Launch& launch,
                                          engine::Workspace& workspace) const {
    Tally& tally = *current_tally;
    const BlockQueue::Range whole = stripes_[stripe];
    const double expected = tally.blocks == 0 ? 0 : 1.0 * tally.instructions / tally.blocks * launch.grid.count();
    const BlockQueue::Range counted = expected >= allowance_ ? BlockQueue::Range{whole.begin, whole.begin + 1} : whole;
    tally.weight = 1.0 * (whole.end - whole.begin) / (counted.end - counted.begin);
    std::optional<engine::Fault> fault = run_range(*kernel_.code, launch, counted, workspace);
    return fault || counted.end == whole.end ? fault : run_range(*plain_, launch, {counted.end, whole.end}, workspace);
  }

  CountedKernel& kernel_;
  engine::Launch launch_;
  std::vector<std::byte> parameters_;
  const engine::Executable* plain_;
  Stripes stripes_;
  double allowance_;
  std::function<void(report::KernelProfile)> done_;

  mutable Footprint footprint_;
  mutable std::mutex mutex_;
  mutable std::list<Tally> tallies_;  // Not on the workers' stacks, which a memory fault abandons.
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
