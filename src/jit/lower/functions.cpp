// Control flow and calls. Every call is inlined.
#include "jit/lower/lowering.hpp"
#include "jit/lower/rules.hpp"
#include "jit/passes/passes.hpp"

namespace anywarp::jit {

using namespace llvm;

namespace {

constexpr size_t most_instructions = 100'000;

}  // namespace

void lower(Unit& unit, Layout layout) {
  if (unit.function) unit.function->eraseFromParent();
  unit.remarks.clear();
  unit.lanes = layout.lanes;
  unit.fused_blocks = layout.fused_blocks;
  Lowering(unit).lower_kernel();
}

Lowering::Lowering(Unit& unit) : unit(unit), ir(unit.context), prologue_(unit.context) {}

// Notes what decides how threads and their memory are laid out.
void Lowering::survey() {
  using enum ptx::Kind;
  for (const ptx::Function* function : unit.kernel.functions) {
    for (const ptx::Instruction& instruction : function->body) {
      const ptx::Kind kind = instruction.kind;
      has_local_pointers_ |= instruction.space == ptx::Space::local && (kind == to_generic || kind == in_space);
      has_numbered_barriers_ |= kind == barrier && is_numbered(instruction);
      unit.sees_warps |=
          has_numbered_barriers_ || kind == load_matrix || kind == store_matrix || kind == memory_barrier_object;
      // Old code relies on volatile accesses within a warp being in step.
      unit.sees_warps |=
          kind == collective || kind == active_mask || kind == warp_barrier || instruction.has("volatile");
      for (const ptx::Operand& source : instruction.sources) {
        unit.sees_warps |= source.kind == ptx::Operand::Kind::special && source.special >= ptx::Special::laneid &&
                           source.special <= ptx::Special::lanemask_gt;
      }
    }
  }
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
  end_thread();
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
  for (uint32_t index = 0; index < body.size(); ++index) {
    site_ = {frame.index, index};
    if (const auto found = frame.labels.find(index); found != frame.labels.end()) start_block(found->second);
    lower_guarded(body[index]);
  }
  start_block(frame.after);
  drop_unread_registers();
  frame_ = caller;
}

void Lowering::lower_guarded(const ptx::Instruction& instruction) {
  if (!instruction.guard) return lower(instruction);
  Value* taken = read_register(instruction.guard->reg, ir.getInt1Ty());
  if (instruction.guard->negated) taken = ir.CreateNot(taken);
  BasicBlock* guarded = new_block();
  BasicBlock* next = new_block();
  ir.CreateCondBr(taken, guarded, next);
  ir.SetInsertPoint(guarded);
  lower(instruction);
  start_block(next);
}

void Lowering::lower(const ptx::Instruction& instruction) {
  using enum ptx::Kind;
  switch (instruction.kind) {
    case compute:
      if (!lower_by_rule(*this, instruction))
        call_lanes(Op::pure_lanes, instruction, {import(ir.getPtrTy(), unit.imports.index_of(instruction))});
      return;
    case collective: return lower_collective(instruction);
    case active_mask: return write(instruction.results[0], this->call({Op::ballot}, ir.getInt32Ty(), {ir.getTrue()}));
    case load:
    case store: return lower_access(instruction);
    case atomic: return lower_atomic(instruction);
    case to_generic:
    case from_generic:
    case in_space: return lower_space_conversion(instruction);
    case async_copy: return lower_async_copy(instruction);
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
    case exit: end_thread(); return ir.SetInsertPoint(new_block());
    case trap: return fault(engine::Fault::Kind::trap);
    case load_matrix:
    case store_matrix: return lower_matrix_access(instruction);
    case memory_barrier_object: return lower_memory_barrier(instruction);
    case barrier: return lower_barrier(instruction);
    case warp_barrier:
      this->call({Op::warp_barrier, {}, false, &instruction}, ir.getVoidTy(), {read(*instruction.members)});
      return;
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

void Lowering::lower_call(const ptx::Instruction& instruction) {
  const ptx::Function* callee = instruction.sources[0].function;
  if (instruction.sources[0].kind != ptx::Operand::Kind::function) decline("an indirect call");
  if (callee->library) return call_library(instruction, *callee);
  if (callee->service != ptx::Service::none) return call_service(instruction, callee->service);
  for (const Frame* frame = frame_; frame; frame = frame->caller) {
    if (frame->function == callee) decline("recursion");
  }

  Frame frame{.function = callee, .caller = frame_};
  frame.index = std::ranges::find(unit.kernel.functions, callee) - unit.kernel.functions.begin();
  frame.local_offset = alignTo(frame_->local_offset + frame_->function->local_bytes, callee->local_alignment);
  // The callee works on the caller's .param variables, which serve one call each.
  for (const auto [formal, actual] : zip(callee->parameters, instruction.arguments))
    frame.parameters[&formal] = parameter_slot(*actual);
  for (const auto [formal, actual] : zip(callee->returns, instruction.returns))
    frame.parameters[&formal] = parameter_slot(*actual);
  lower_body(frame);
}

void Lowering::call_library(const ptx::Instruction& instruction, const ptx::Function& callee) {
  const ptx::LibraryFunction& library = *callee.library;
  SmallVector<Value*> arguments{import(ir.getPtrTy(), unit.imports.index_of(library))};
  for (const auto [type, variable] : zip(library.sources, instruction.arguments)) {
    arguments.push_back(ir.CreateLoad(storage_type(type), parameter_slot(*variable)));
  }
  SmallVector<Type*> types;
  for (const ptx::Type type : library.results) types.push_back(storage_type(type));
  Value* results =
      call({.op = Op::pure_lanes, .library = callee.name}, StructType::get(unit.context, types), arguments);
  if (instruction.returns.empty()) return;
  uint64_t offset = 0;
  for (const auto [index, type] : enumerate(types)) {
    const uint64_t bytes = type->getIntegerBitWidth() / 8;
    offset = alignTo(offset, bytes);
    Value* slot = ir.CreatePtrAdd(parameter_slot(*instruction.returns[0]), ir.getInt64(offset));
    ir.CreateAlignedStore(ir.CreateExtractValue(results, index), slot, Align(1));
    offset += bytes;
  }
}

void Lowering::call_service(const ptx::Instruction& instruction, ptx::Service service) {
  if (instruction.arguments.size() > ServiceOperands::most_arguments) decline("a call with too many arguments");
  Type* wide = ir.getInt64Ty();
  SmallVector<Value*> arguments{import(ir.getPtrTy(), Imports::serve),
                                ir.CreatePtrToInt(unit.function->getArg(0), wide),
                                ir.getInt64(static_cast<unsigned>(service))};
  for (Value* index : block_) arguments.push_back(ir.CreateZExt(index, wide));
  for (Value* index : thread_) arguments.push_back(ir.CreateZExt(index, wide));
  arguments.push_back(ir.getInt64(instruction.arguments.size()));
  for (const ptx::Variable* variable : instruction.arguments) {
    Type* type = ir.getIntNTy(8 * std::min<uint64_t>(variable->size, 8));
    arguments.push_back(ir.CreateZExt(ir.CreateLoad(type, parameter_slot(*variable)), wide));
  }
  Value* result = ir.CreateExtractValue(call({Op::lanes}, StructType::get(wide), arguments), 0);
  for (const ptx::Variable* variable : instruction.returns) {
    ir.CreateStore(ir.CreateTrunc(result, ir.getIntNTy(8 * std::min<uint64_t>(variable->size, 8))),
                   parameter_slot(*variable));
  }
  if (service == ptx::Service::assert_fail) fault(engine::Fault::Kind::assertion);
}

void Lowering::fault(engine::Fault::Kind kind) {
  fault_if(ir.getTrue(), kind);
  ir.CreateRet(ir.getInt64(0));
  ir.SetInsertPoint(new_block());
}

void Lowering::fault_if(Value* condition, engine::Fault::Kind kind) {
  call({Op::fault_if}, ir.getVoidTy(), {condition, ir.getInt64(fault_status(kind, site_))});
}

void Lowering::end_thread() {
  if (has_numbered_barriers_) tell_block_state(Imports::leave_block);
  ir.CreateRet(ir.getInt64(0));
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
