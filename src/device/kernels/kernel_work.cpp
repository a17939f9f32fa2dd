#include "device/kernels/kernel_work.hpp"

#include <cstring>

#include "device/context.hpp"
#include "device/health.hpp"
#include "device/kernels/cluster_limits.hpp"
#include "device/kernels/launch_limits.hpp"
#include "device/kernels/progress.hpp"
#include "device/kernels/services.hpp"
#include "device/memory/unbiased_ranges.hpp"
#include "device/observer.hpp"
#include "device/scheduling/fault_guard.hpp"
#include "device/scheduling/surroundings.hpp"
#include "device/scheduling/worker.hpp"
#include "device/settings.hpp"
#include "engine/block.hpp"

namespace anywarp::device {
namespace {

cudaError_t code_of(engine::Fault::Kind kind) {
  using enum engine::Fault::Kind;
  switch (kind) {
    case illegal_address:
    case stack_overflow: return cudaErrorIllegalAddress;
    case misaligned_address: return cudaErrorMisalignedAddress;
    case assertion: return cudaErrorAssert;
    case trap: return cudaErrorLaunchFailure;
    case deadlock: return cudaErrorLaunchTimeout;
    case illegal_instruction: return cudaErrorIllegalInstruction;
    case unsupported: return cudaErrorNotSupported;
  }
  return cudaErrorUnknown;
}

std::string describe(const MemoryFault& fault, const Worker& worker, int64_t bias) {
  if (!fault.address) return "it used an address that is not device memory: a host pointer, or one never set";
  if (worker.is_near_shared_window(*fault.address)) return "it indexed far outside the block's shared memory";
  const uint64_t address = *fault.address - bias;
  return fmt::format("it used address {:#x}, which is {}", address, memory().describe(address));
}

}  // namespace

class KernelWork::Run final : public Task, engine::Overlap {
 public:
  Run(std::shared_ptr<const KernelWork> work, const engine::Launch& launch, Kernel::Plan plan,
      std::vector<engine::AddressRange> unbiased, const TaskPtr& ahead)
      : Task(Place::workers, plan.workers),
        blocks_({0, launch.clusters().count()}, plan.workers),
        work_(std::move(work)),
        launch_(launch),
        plan_(std::move(plan)),
        unbiased_(std::move(unbiased)),
        services_(launch_, work_->context_),
        ahead_(ahead),
        unreleased_blocks_(launch.grid.count()) {
    launch_.unbiased = unbiased_;
    launch_.services = &services_;
    launch_.overlap = this;
    starts_early = launch.starts_early;
    if (launch.kernel->releases_early) gate = std::make_shared<Task>();
    const auto launches = [](const ptx::Function* function) { return function->service == ptx::Service::launch; };
    if (std::ranges::any_of(launch.kernel->functions, launches))
      children = services_.children = std::make_shared<Children>(work_->context_, *launch.kernel);
    may_wait = work_->kernel_->has_loops();
    if (settings().progress_terminal) progress_.emplace(work_->kernel_->name(), blocks_);
  }

  void run(Worker& worker) override {
    if (const auto failure = run_blocks(worker)) {
      blocks_.stop();
      has_failed_ = true;
      health::break_device("kernel " + work_->kernel_->name(), *failure);
    } else if (!blocks_.stopped()) {
      has_run_ = true;
    }
  }

  void finish() override {
    if (!deadlock_.waits.empty()) report_deadlock();
    services_.hand_over_output();
    if (has_failed_ || (!has_run_ && health::fault() != cudaSuccess)) note_lost_launch();
    if (gate) scheduler().open(gate);
    progress_.reset();
    plan_ = {};
    work_.reset();
  }

  void cancel() override { blocks_.stop(); }

 private:
  void release_block() override {
    if (--unreleased_blocks_ == 0) scheduler().open(gate);
  }

  bool has_earlier_work_ended() const override {
    const TaskPtr ahead = ahead_.lock();
    return !ahead || ahead->is_done();
  }

  std::optional<Failure> run_blocks(Worker& worker) try {
    engine::Launch launch = launch_;
    launch.parameters = worker.stage_parameters(work_->parameters_);
    Surroundings surroundings(*this, plan_.runs_alone, !launch.unbiased.empty());
    launch.surroundings = &surroundings;
    std::optional<engine::Fault> fault;
    worker.runner = nullptr;
    if (const auto wild = run_guarded([&] { fault = plan_.code->run(launch, blocks_, worker); })) {
      const engine::Place place = worker.runner ? worker.runner->faulting_place() : engine::Place{};
      return Failure{cudaErrorIllegalAddress, (place.function ? "at " + describe(place) + " " : "") +
                                                  describe(*wild, worker, launch.address_bias)};
    }
    if (!fault) return std::nullopt;
    const auto* deadlock = std::get_if<engine::cause::Deadlock>(&fault->cause);
    if (!deadlock) return Failure{code_of(fault->kind), describe(*fault)};
    const std::lock_guard lock(deadlock_mutex_);
    for (const engine::Wait& wait : deadlock->waits) deadlock_.add(wait);
    deadlock_.has_unstarted_blocks |= deadlock->has_unstarted_blocks;
    return std::nullopt;
  } catch (const std::bad_alloc&) {
    return Failure{cudaErrorLaunchOutOfResources, "the host has too little memory for its registers and stacks"};
  } catch (const std::exception& error) {
    return Failure{cudaErrorUnknown, fmt::format("a fault in anywarp itself: {}", error.what())};
  }

  // Every launch that is caught in it is named, and with the waits of all its workers.
  void report_deadlock() {
    const Failure failure{cudaErrorLaunchTimeout, describe(engine::Fault{engine::Fault::Kind::deadlock, deadlock_})};
    has_failed_ = true;
    const std::string subject = "kernel " + work_->kernel_->name();
    if (!health::break_device(subject, failure)) report(subject, failure);
    scheduler().cancel_running();
  }

  engine::BlockQueue blocks_;
  std::shared_ptr<const KernelWork> work_;
  engine::Launch launch_;
  Kernel::Plan plan_;
  std::vector<engine::AddressRange> unbiased_;
  LaunchServices services_;
  std::optional<Progress> progress_;
  std::weak_ptr<Task> ahead_;
  std::atomic<uint64_t> unreleased_blocks_;
  std::mutex deadlock_mutex_;
  engine::cause::Deadlock deadlock_;
  std::atomic<bool> has_run_{false}, has_failed_{false};
};

KernelWork::KernelWork(Context& context, const void* stub, const LaunchShape& shape, void** arguments)
    : context_(context), stub_(stub), kernel_(context.modules.kernel(stub)), shape_(shape) {
  check_launch(*kernel_, shape);
  cluster_ = checked_cluster_of(*kernel_, shape);
  const ptx::Function& entry = *kernel_->code().entry;
  parameters_.resize(entry.parameter_bytes);
  for (size_t index = 0; const ptx::Variable& parameter : entry.parameters) {
    if (!arguments || !arguments[index])
      fail(cudaErrorInvalidValue, "{}: argument {} is missing", kernel_->name(), index + 1);
    std::memcpy(parameters_.data() + parameter.address, arguments[index++], parameter.size);
  }
}

TaskPtr KernelWork::make_task_behind(const TaskPtr& ahead) const {
  static uint64_t launches = 0;
  if (kernel_->is_unloaded)
    fail(cudaErrorInvalidResourceHandle, "the module or context of kernel {} is gone", kernel_->name());
  for (const ptx::Function* function : kernel_->code().functions) {
    context_.options.has_output_buffer |= function->service == ptx::Service::print;
    context_.options.has_heap |= function->service == ptx::Service::malloc;
  }
  std::vector<engine::AddressRange> unbiased = unbiased_ranges::needed_by(parameters_);
  // CUB asks for a dependent launch also of older code, which has no way to wait.
  const bool may_start_early = (shape_.may_start_early || (observer && observer->has_programmatic_edge())) &&
                               kernel_->code().entry->module->target >= 90;
  const engine::Launch launch{
      .kernel = &kernel_->code(),
      .grid = shape_.grid,
      .block = shape_.block,
      .cluster = kernel_->code().sees_cluster ? cluster_.value_or(engine::Dim3{}) : engine::Dim3{},
      .is_explicit_cluster = cluster_.has_value(),
      .dynamic_shared_bytes = static_cast<uint32_t>(shape_.dynamic_shared_bytes),
      .address_bias = address_space().bias_for(context_.device),
      .unbiased = unbiased,
      .device_memory = address_space().bias != 0 ? address_space().device : engine::AddressRange{},
      .most_resident_blocks = uint64_t{engine::multiprocessor_count} *
                              std::max(1, resident_blocks(*kernel_, shape_.block.count(), shape_.dynamic_shared_bytes)),
      .stack_bytes = static_cast<uint32_t>(context_.options.limits[cudaLimitStackSize]),
      .is_cooperative = shape_.is_cooperative,
      .may_start_early = may_start_early,
      .starts_early = ahead && shape_.may_start_early,
      .id = ++launches};
  Kernel::Plan plan = observer ? observer->plans(*kernel_, launch, parameters_) : kernel_->plan(launch, parameters_);
  if (plan.own_code) plan.code = plan.own_code.get();
  install_fault_handler();
  return std::make_shared<Run>(share(this), launch, std::move(plan), std::move(unbiased), ahead);
}

void** KernelWork::arguments() const {
  arguments_.clear();
  for (const ptx::Variable& parameter : kernel_->code().entry->parameters) {
    arguments_.push_back(const_cast<std::byte*>(parameters_.data() + parameter.address));
  }
  return arguments_.data();
}

}  // namespace anywarp::device
