#include "device/kernels/kernel.hpp"

#include <algorithm>
#include <cmath>

#include "device/api_lock.hpp"
#include "device/health.hpp"
#include "device/kernels/changeover.hpp"
#include "device/limits.hpp"
#include "device/settings.hpp"
#include "interpreter/interpreter.hpp"

namespace anywarp::device {
namespace {

using namespace std::chrono_literals;

// Rough costs. They steer only speed, never results.
constexpr Seconds interpreted_instruction = 8ns, compiled_instruction = 1ns;  // For a whole warp.
constexpr Seconds least_share_of_worker = 4us;
constexpr Seconds worth_loading_compiler = 2ms;

// With more blocks for each worker, one that is interpreted hardly counts.
constexpr uint64_t few_blocks = 64;

// Any call counts, since it may recur or be one of many.
bool may_repeat(const ptx::Function& function) {
  for (size_t index = 0; index < function.body.size(); ++index) {
    const ptx::Instruction& instruction = function.body[index];
    if (std::ranges::any_of(instruction.targets, [&](uint32_t target) { return target <= index; })) return true;
    if (instruction.kind != ptx::Kind::call) continue;
    const ptx::Function* callee = instruction.sources[0].function;
    if (!callee || (!callee->body.empty() && !function.is_kernel)) return true;
  }
  return false;
}

}  // namespace

Kernel::Kernel(const ptx::Kernel& code, const char* symbol)
    : code_(code), symbol_(symbol), name_(ptx::readable_name(symbol)) {
  for (const ptx::Function* function : code.functions) {
    instructions_ += function->body.size();
    has_loops_ |= may_repeat(*function);
  }
  for (const auto& [kernel, registers] : code.entry->module->facts.pressures) {
    if (kernel == code.entry->name) least_registers_ = registers;
  }
  reset_attributes();
}

// A multiprocessor has four parts, each with its own warps and registers, and gives a thread those by eights.
uint32_t Kernel::max_threads_for_registers() const {
  constexpr uint32_t parts = 4, registers_of_part = 16384, unit = 8;
  const uint32_t registers = std::max(unit, (least_registers_ + unit - 1) / unit * unit);
  return std::min(max_threads(), registers_of_part / (32 * registers) * parts * 32);
}

uint32_t Kernel::max_threads() const {
  const uint32_t bound = code_.entry->max_threads;
  return bound != 0 ? std::min(bound, limits::threads_per_block) : limits::threads_per_block;
}

void Kernel::reset_attributes() {
  max_dynamic_shared_bytes = limits::shared_bytes - std::min(limits::shared_bytes, code_.static_shared_bytes);
  preferred_carveout = -1;
  required_cluster = code_.entry->required_cluster.value_or(std::array<uint32_t, 3>{});
  allows_large_clusters = cluster_policy = 0;
}

Kernel::Plan Kernel::plan(const engine::Launch& launch, std::span<const std::byte> parameters) {
  Variant& variant = variant_for(jit::Geometry(launch));
  if (auto settled = plan_if_settled(launch, variant, settings().engine == EngineChoice::compiled))
    return std::move(*settled);
  Plan plan = interpret(launch, variant, "it has not been compiled yet");
  const bool rehearses =
      has_loops_ && launch.clusters().count() < few_blocks * plan.workers && variant.has_larger_arguments(parameters);
  plan.own_code = change_over(*plan.code, variant, plan.workers, rehearses);
  return plan;
}

Kernel::Plan Kernel::plan_for_parts(const engine::Launch& launch) {
  jit::Geometry geometry(launch);
  geometry.is_wide = false;
  Variant& variant = variant_for(geometry);
  std::optional<Plan> settled =
      plan_if_settled(launch, variant, !is_brief(launch, variant) || settings().engine == EngineChoice::compiled);
  return settled ? std::move(*settled) : interpret(launch, variant, "its launch is brief");
}

Variant& Kernel::variant_for(const jit::Geometry& geometry) {
  return variants_.try_emplace(geometry, code_, name_, geometry, instructions_).first->second;
}

std::optional<Kernel::Plan> Kernel::plan_if_settled(const engine::Launch& launch, Variant& variant,
                                                    bool waits_for_compiler) {
  if (settings().engine == EngineChoice::interpreted) return interpret(launch, variant, "ANYWARP_ENGINE=interpreted");
  if (launch.unbiased.size() > jit::most_host_ranges) {
    return interpret(launch, variant,
                     fmt::format("it may use more than {} ranges of registered host memory", jit::most_host_ranges));
  }
  if (!variant.outcome() && (waits_for_compiler || (!variant.has_looked_in_cache() && !is_brief(launch, variant)))) {
    const ApiUnlocked unlocked;
    waits_for_compiler ? variant.compile_now() : variant.look_in_cache();
  }
  const jit::Outcome* outcome = variant.outcome();
  if (!outcome) return std::nullopt;
  if (!outcome->code) return interpret(launch, variant, outcome->decline_reason);
  return Plan{outcome->code.get(), workers_for(launch, compiled_instruction)};
}

bool Kernel::is_brief(const engine::Launch& launch, const Variant& variant) const {
  return variant.interpreted() + work_bound(launch) * interpreted_instruction < worth_loading_compiler;
}

// The most warp instructions that the launch can run.
double Kernel::work_bound(const engine::Launch& launch) const {
  if (has_loops_) return INFINITY;
  return static_cast<double>(launch.grid.count()) * std::ceil(launch.block.count() / 32.0) * instructions_;
}

unsigned Kernel::workers_for(const engine::Launch& launch, Seconds instruction) const {
  const double most = std::min<uint64_t>(launch.clusters().count(), settings().threads);
  return std::clamp(work_bound(launch) * instruction / least_share_of_worker, 1.0, most);
}

unsigned Kernel::workers_to_observe(const engine::Launch& launch) const {
  return workers_for(launch, interpreted_instruction);
}

Kernel::Plan Kernel::interpret(const engine::Launch& launch, Variant& variant, std::string_view reason) {
  if (settings().engine == EngineChoice::compiled) {
    refuse_kernel(
        name_, {cudaErrorNotSupported, fmt::format("ANYWARP_ENGINE=compiled, and it cannot be compiled: {}", reason)});
  }
  variant.explain_interpreting(reason);
  if (!interpreted_) interpreted_ = interpreter::prepare(code_);
  return {interpreted_.get(), workers_for(launch, interpreted_instruction)};
}

void refuse_kernel(std::string_view name, const Failure& failure) {
  health::break_device(fmt::format("kernel {}", name), failure);
  health::notice();
  throw Failure(failure);
}

}  // namespace anywarp::device
