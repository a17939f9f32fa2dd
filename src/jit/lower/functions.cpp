// Functions and their control flow.
#include "engine/tracer.hpp"
#include "jit/lower/lowering.hpp"
#include "jit/lower/rules.hpp"
#include "jit/passes/passes.hpp"

namespace anywarp::jit {

using namespace llvm;

namespace {

constexpr size_t most_instructions = 100'000;

bool needs_interpreter(const ptx::Instruction& instruction) {
  const bool is_of_rare_space = instruction.space == ptx::Space::constant || instruction.space == ptx::Space::param;
  return instruction.kind == ptx::Kind::stack || (instruction.kind == ptx::Kind::in_space && is_of_rare_space);
}

// Most launches overlap no other, and their code need not be scheduled for it.
bool is_idle_dependency(const ptx::Instruction& instruction, const Unit& unit) {
  return instruction.opcode == "griddepcontrol" &&
         !(instruction.has("wait") ? unit.geometry.starts_early : unit.kernel.releases_early);
}

}  // namespace

void lower(Unit& unit, Layout layout) {
  if (unit.function) unit.function->eraseFromParent();
  unit.remarks.clear();
  unit.lanes = layout.lanes;
  unit.fused_blocks = layout.fused_blocks;
  unit.follows_y = layout.follows_y;
  unit.deferred_sums = unit.may_meet_sums = unit.in_memory_order = {};
  Lowering(unit).lower_kernel();
}

Lowering::Lowering(Unit& unit) : unit(unit), ir(unit.context), prologue_(unit.context) {}

// Notes what decides how threads and their memory are laid out.
void Lowering::survey() {
  using enum ptx::Kind;
  // The interpreter reaches a caller's variables where they lie.
  has_local_pointers_ = unit.stack.is_unbounded || unit.stack.allocates;
  unit.is_scheduled |= has_local_pointers_ || unit.kernel.sees_cluster;
  for (const ptx::Function* function : unit.kernel.functions) {
    for (const ptx::Instruction& instruction : function->body) {
      if (is_idle_dependency(instruction, unit)) continue;
      const ptx::Kind kind = instruction.kind;
      has_local_pointers_ |= instruction.space == ptx::Space::local && (kind == to_generic || kind == in_space);
      unit.is_scheduled |=
          kind == operation || (kind == barrier && is_numbered(instruction)) || needs_interpreter(instruction);
      // Old code relies on volatile accesses within a warp being in step.
      unit.sees_warps |=
          kind == collective || kind == active_mask || kind == warp_barrier || instruction.has("volatile");
      for (const ptx::Operand& source : instruction.sources) {
        unit.sees_warps |= source.kind == ptx::Operand::Kind::special && source.special >= ptx::Special::laneid &&
                           source.special <= ptx::Special::lanemask_gt;
      }
    }
  }
  unit.sees_warps |= unit.is_scheduled || unit.geometry.is_traced;
  if (unit.is_scheduled && unit.geometry.is_traced) decline("threads that may wait cannot be traced");
}

void Lowering::lower_kernel() {
  auto* type =
      FunctionType::get(ir.getInt64Ty(), {ir.getPtrTy(), ir.getInt32Ty(), ir.getInt32Ty(), ir.getInt32Ty()}, false);
  unit.function = Function::Create(type, Function::ExternalLinkage, block_function_name, unit.module);
  prologue_.SetInsertPoint(new_block());
  BasicBlock* start = new_block();
  prologue_.SetInsertPoint(prologue_.CreateBr(start));
  ir.SetInsertPoint(start);

  survey();
  place_threads();
  place_locals();
  Frame frame{.function = unit.kernel.entry};
  lower_body(frame);
  ir.CreateRet(ir.getInt64(0));
}

// Leaves `ir` where the function returns to.
void Lowering::lower_body(Frame& frame) {
  const std::vector<ptx::Instruction>& body = frame.function->body;
  lowered_count_ += body.size();
  if (lowered_count_ > most_instructions) decline("more than 100,000 instructions after inlining");

  Frame* caller = std::exchange(frame_, &frame);
  frame.registers.resize(frame.function->registers.size());
  frame.after = new_block();
  for (const ptx::Instruction& instruction : body) {
    for (const uint32_t target : instruction.targets) label(target);
  }
  std::set<uint32_t> loop_headers;
  if (unit.is_scheduled) {
    const ptx::BlockOrder& order = liveness_of(*frame.function).order;
    for (const ptx::Placement& placement : order.placements) {
      if (placement.is_latch) loop_headers.insert(order.blocks[placement.block].begin);
    }
  }
  const auto ends_stretch =
      unit.geometry.is_counted ? engine::find_ends_of_stretches(*frame.function) : std::vector<bool>(body.size());
  for (uint32_t index = 0; index < body.size(); ++index) {
    site_ = {frame.index, frame.instruction = index};
    if (const auto found = frame.labels.find(index); found != frame.labels.end()) start_block(found->second);
    if (loop_headers.contains(index)) begin_round();
    if (ends_stretch[index]) call({Op::stretch}, ir.getVoidTy(), {guard_of(body[index]), ir.getInt32(index)});
    lower_guarded(body[index]);
  }
  start_block(frame.after);
  drop_unread_registers();
  frame_ = caller;
}

Value* Lowering::guard_of(const ptx::Instruction& instruction) {
  if (!instruction.guard) return ir.getTrue();
  Value* predicate = read_register(instruction.guard->reg, ir.getInt1Ty());
  return instruction.guard->negated ? ir.CreateNot(predicate) : predicate;
}

void Lowering::lower_guarded(const ptx::Instruction& instruction) {
  if (!instruction.guard) return lower(instruction);
  Value* taken = guard_of(instruction);
  BasicBlock* guarded = new_block();
  BasicBlock* next = new_block();
  ir.CreateCondBr(taken, guarded, next);
  ir.SetInsertPoint(guarded);
  lower(instruction);
  start_block(next);
}

void Lowering::lower(const ptx::Instruction& instruction) {
  using enum ptx::Kind;
  if (needs_interpreter(instruction)) {
    unit.remark(site_, "threads are interpreted from here on");
    return hand_over(Points::Role::instruction);
  }
  switch (instruction.kind) {
    case compute:
      if (!lower_by_rule(*this, instruction))
        call_lanes(Op::pure_lanes, instruction, {import(ir.getPtrTy(), unit.imports.index_of(instruction))});
      return;
    case collective: return lower_collective(instruction);
    case active_mask: return write(instruction.results[0], ballot(ir.getTrue()));
    case load:
    case store: return lower_access(instruction);
    case atomic: return lower_atomic(instruction);
    case to_generic:
    case from_generic:
    case in_space: return lower_space_conversion(instruction);
    case operation:
      if (!is_idle_dependency(instruction, unit)) return lower_operation(instruction);
      return instruction.results.empty() ? void() : write(instruction.results[0], ir.getTrue());
    case branch: ir.CreateBr(label(instruction.targets[0])); return ir.SetInsertPoint(new_block());
    case indexed_branch: {
      BasicBlock* outside = new_block();
      SwitchInst* choice = ir.CreateSwitch(read(instruction.sources[0]), outside);
      for (const auto [index, target] : enumerate(instruction.targets))
        choice->addCase(ir.getInt32(index), label(target));
      ir.SetInsertPoint(outside);
      return fault(engine::Fault::Kind::illegal_address);
    }
    case ptx::Kind::call: return lower_call(instruction);
    case ret: ir.CreateBr(frame_->after); return ir.SetInsertPoint(new_block());
    case exit: ir.CreateRet(ir.getInt64(0)); return ir.SetInsertPoint(new_block());
    case trap: return fault(engine::Fault::Kind::trap);
    case barrier: return lower_barrier(instruction);
    case warp_barrier: return meet(read(*instruction.members));
    case fence:
      // One worker runs the whole block.
      ir.CreateFence(AtomicOrdering::SequentiallyConsistent,
                     instruction.has("cta") ? SyncScope::SingleThread : SyncScope::System);
      return;
    case sleep:
    case hint: return;
    default: decline(instruction.spelling);
  }
}

void Lowering::fault(engine::Fault::Kind kind) {
  fault_if(ir.getTrue(), kind);
  ir.CreateRet(ir.getInt64(0));
  ir.SetInsertPoint(new_block());
}

void Lowering::fault_if(Value* condition, engine::Fault::Kind kind) {
  call({Op::fault_if}, ir.getVoidTy(), {condition, ir.getInt64(fault_status(kind, site_))});
}

void Lowering::start_block(BasicBlock* block) {
  ir.CreateBr(block);
  ir.SetInsertPoint(block);
}

BasicBlock* Lowering::new_block() { return BasicBlock::Create(unit.context, "", unit.function); }

BasicBlock* Lowering::label(uint32_t index) {
  BasicBlock*& block = frame_->labels[index];
  if (!block) block = new_block();
  return block;
}

}  // namespace anywarp::jit
