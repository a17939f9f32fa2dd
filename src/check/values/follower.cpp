#include "check/values/follower.hpp"

#include "ptx/semantics/values.hpp"

namespace anywarp::check {

using interpreter::Step;
using ptx::semantics::for_each_lane;

void Follower::start_block(const BlockState& block) {
  BlockValues& values = blocks_[block];
  values.warps.resize(block.home->warp_count);
  if (!values.shared_taints.empty()) values.shared_taints.clear();
  for (WarpValues& warp : values.warps) {
    warp.local.undefined.clear();
    if (std::exchange(warp.is_followed, false)) warp = {};
  }
}

Follower::WarpValues& Follower::start_following(const Step& step, WarpValues& warp) {
  step.follow(warp.is_followed = true);
  return warp;
}

bool Follower::is_settled(const Taint& taint, const BlockState& block, unsigned warp) const {
  return taint.cause->kind == Cause::Kind::pending_product &&
         scene_.ordering.precedes_warp(taint.cause->product, block.order, warp, Need::acquired);
}

void Follower::follow(const Step& step, BlockState& block) {
  using enum ptx::Kind;
  const ptx::Instruction& instruction = step.instruction;
  WarpValues& warp = values_of(step, block);
  RegisterShadows& registers = warp.registers;
  if (instruction.guard)
    require(step, block, registers.find(step.depth, instruction.guard->reg, step.present), step.present,
            Effect::steers);
  if (step.active == 0) return;
  if (instruction.address)
    require(step, block, registers.find(step, instruction.address->base), step.active, Effect::addresses);
  switch (instruction.kind) {
    case compute:
    case to_generic:
    case from_generic:
    case in_space: return this->compute(step, block);
    case collective: return follow_collective(step, warp);
    case call: return follow_call(step, block);
    case indexed_branch:
    case atomic:
      for (const ptx::Operand& source : instruction.sources)
        require(step, block, registers.find(step, source), step.active,
                instruction.kind == atomic ? Effect::stored : Effect::steers);
      break;
    case operation:
      if (instruction.opcode == "mma") finish_product(step, block);
      if (instruction.product) return;
      break;
    default: break;
  }
  registers.define_results(step);
  if (instruction.space == ptx::Space::param && (instruction.kind == load || instruction.kind == store))
    follow_parameter(step, block);
}

void Follower::follow_parameter(const Step& step, BlockState& block) {
  const ptx::Instruction& instruction = step.instruction;
  WarpValues& warp = values_of(step, block);
  const Parameter parameter = scene_.kernel.traits_of(step.function(), instruction).parameter;
  if (parameter.index == 0) return;
  PrivateBytes& bytes = warp.parameters.try_emplace({step.depth + parameter.is_callees, parameter.index}).first->second;
  const unsigned count = (instruction.results.size() + instruction.sources.size()) * bits_of(instruction.types[0]) / 8;
  const uint64_t offset = instruction.address->offset;
  LaneBytes undefined{};
  if (instruction.kind == ptx::Kind::store) {
    const Taint taint = stored(step, block, undefined);
    if (!taint.cause) return bytes.assign(step.active, offset, count, 0, {});
    return for_each_lane(step.active,
                         [&](unsigned lane) { bytes.assign(1U << lane, offset, count, undefined[lane], taint); });
  }
  Taint taint;
  for (unsigned lane = 0; !bytes.taints.empty() && lane < ptx::warp_size; ++lane) {
    undefined[lane] = step.active >> lane & 1 ? bytes.undefined_of(lane, offset, count) : 0;
    if (undefined[lane] != 0) taint.join(bytes.taint_at(offset + std::countr_zero(undefined[lane])));
  }
  if (taint.cause) load_results(step, warp, step.active, undefined, taint);
}

// Only a function without a body needs a rule.
void Follower::follow_call(const Step& step, BlockState& block) {
  const ptx::Instruction& call = step.instruction;
  WarpValues& warp = values_of(step, block);
  require(step, block, warp.registers.find(step, call.sources[0]), step.active, Effect::addresses);
  const ptx::Function* callee = call.sources[0].function;
  if (!callee || !callee->body.empty()) return;
  Shadow arguments;
  for (int index = 0; const ptx::Variable* argument : call.arguments) {
    const PrivateBytes& bytes = warp.parameters[{step.depth + 1, ++index}];
    for (unsigned byte = 0; byte < std::min<uint64_t>(argument->size, bytes.undefined.size()); ++byte) {
      if ((bytes.undefined[byte] & step.active) == 0) continue;
      arguments.lanes |= bytes.undefined[byte] & step.active;
      arguments.taint.join({bytes.taint_at(byte).cause});
    }
  }
  if (arguments.lanes != 0)
    require(step, block, &arguments, step.active, callee->library ? Effect::computed : Effect::passed);
  if (call.returns.empty()) return;
  PrivateBytes& result = warp.parameters[{step.depth + 1, -1}];
  result.assign(step.active, 0, call.returns[0]->size, 0, {});
  if (arguments.lanes != 0) result.assign(arguments.lanes, 0, call.returns[0]->size, UINT32_MAX, arguments.taint);
}

}  // namespace anywarp::check
