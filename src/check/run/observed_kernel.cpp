#include "check/run/observed_kernel.hpp"

#include "debug/debug.hpp"
#include "device/settings.hpp"
#include "interpreter/interpreter.hpp"

namespace anywarp::check {
namespace {

using interpreter::Step;

thread_local Worker* current_worker = nullptr;

}  // namespace

ObservedKernel::ObservedKernel(const ptx::Kernel& original, uint32_t gap, Annotations& annotations)
    : watched(original, gap, annotations),
      code(interpreter::prepare(watched.kernel, this)),
      name_(ptx::readable_name(original.entry->name)),
      is_screened_(watched.can_be_screened && device::settings().engine != device::EngineChoice::interpreted) {}

void ObservedKernel::observe_with(Worker& worker) { current_worker = &worker; }

device::Variant* ObservedKernel::variant_for(const engine::Launch& launch) {
  auto geometry = jit::Geometry::traced(launch);
  if (!is_screened_ || !geometry) return nullptr;
  geometry->shared_gap = watched.gap;
  uint64_t instructions = 0;
  for (const ptx::Function* function : watched.kernel.functions) instructions += function->body.size();
  return &variants_.try_emplace(*geometry, watched.kernel, name_, *geometry, instructions).first->second;
}

void ObservedKernel::stop_screening(device::Variant& variant) {
  is_screened_ = false;
  variant.explain_interpreting("its compiled code cannot show that it has no mistake");
}

bool ObservedKernel::wants(const ptx::Function& function, const ptx::Instruction& instruction) const {
  return Worker::wants(watched, instruction, watched.traits_of(function, instruction));
}

interpreter::Pace ObservedKernel::reaching(const Step& waypoint) { return debug::reaching(waypoint); }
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

}  // namespace anywarp::check
