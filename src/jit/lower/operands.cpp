// Reading and writing operands.
#include "jit/lower/lowering.hpp"

namespace anywarp::jit {

using namespace llvm;

Type* Lowering::storage_type(ptx::Type type) {
  return type == ptx::Type::pred ? ir.getInt1Ty() : ir.getIntNTy(std::max(32U, ptx::bits_of(type)));
}

Value* Lowering::read(const ptx::Operand& operand) {
  IntegerType* type = ir.getIntNTy(ptx::bits_of(operand.type));
  Value* value = nullptr;
  switch (operand.kind) {
    using enum ptx::Operand::Kind;
    case reg: value = read_register(operand.reg, storage_type(operand.type)); break;
    case immediate: value = ir.getInt64(operand.bits); break;
    case special: value = this->special(operand.special); break;
    case variable: value = ir.CreateAdd(address_of(*operand.variable), ir.getInt64(operand.bits)); break;
    case function: value = import(ir.getInt64Ty(), unit.imports.index_of(*operand.function)); break;
  }
  return ir.CreateZExtOrTrunc(value, type);
}

Value* Lowering::to_storage(Value* value, ptx::Type type) {
  value = ir.CreateBitCast(value, ir.getIntNTy(value->getType()->getPrimitiveSizeInBits()));
  return ir.CreateIntCast(value, storage_type(type), ptx::is_signed(type));
}

void Lowering::write(const ptx::Operand& operand, Value* value) {
  frame_->registers[operand.reg].last_write =
      ir.CreateStore(to_storage(value, operand.type), register_slot(operand.reg));
}

Value* Lowering::read_register(uint32_t index, Type* type) {
  StoreInst* write = frame_->registers[index].last_write;
  if (write && write->getParent() == ir.GetInsertBlock() && write->getValueOperand()->getType() == type)
    return write->getValueOperand();
  return ir.CreateLoad(type, register_slot(index));
}

// LLVM takes quadratic time to promote the variables of a long block.
void Lowering::drop_unread_registers() {
  for (const Register& each : frame_->registers) {
    if (!each.slot || any_of(each.slot->users(), IsaPred<LoadInst>)) continue;
    while (!each.slot->use_empty()) each.slot->user_back()->eraseFromParent();
    each.slot->eraseFromParent();
  }
}

AllocaInst* Lowering::register_slot(uint32_t index) {
  AllocaInst*& slot = frame_->registers[index].slot;
  if (!slot) {
    slot = prologue_.CreateAlloca(storage_type(frame_->function->registers[index]));
    prologue_.CreateStore(Constant::getNullValue(slot->getAllocatedType()), slot);
  }
  return slot;
}

AllocaInst* Lowering::parameter_slot(const ptx::Variable& variable) {
  AllocaInst*& slot = frame_->parameters[&variable];
  if (!slot) {
    slot = prologue_.CreateAlloca(ArrayType::get(ir.getInt8Ty(), variable.size));
    slot->setAlignment(Align(16));
    prologue_.CreateMemSet(slot, ir.getInt8(0), variable.size, Align(16));
  }
  return slot;
}

Value* Lowering::address_of(const ptx::Variable& variable) {
  switch (variable.space) {
    case ptx::Space::shared: return ir.getInt64(unit.kernel.shared_offsets.at(&variable));
    case ptx::Space::local: return ir.getInt64(frame_->local_offset + variable.address);
    case ptx::Space::param:
      if (frame_->caller) decline("the address of a device function's parameter");
      return ir.getInt64(variable.address);
    default: return import(ir.getInt64Ty(), unit.imports.index_of(variable));
  }
}

CallInst* Lowering::call(const Primitive& primitive, Type* result, ArrayRef<Value*> arguments) {
  CallInst* call = unit.primitives.call(ir, primitive, result, arguments);
  set_site(*call, site_);
  return call;
}

// Hands an instruction to its LaneFunction. Its sources follow `arguments`.
void Lowering::call_lanes(Op op, const ptx::Instruction& instruction, SmallVector<Value*> arguments) {
  for (const ptx::Operand& source : instruction.sources) arguments.push_back(to_storage(read(source), source.type));
  SmallVector<Type*> types;
  for (const ptx::Operand& result : instruction.results) types.push_back(storage_type(result.type));
  Value* results = call({op, instruction.space, false, &instruction}, StructType::get(unit.context, types), arguments);
  for (const auto [index, result] : enumerate(instruction.results))
    write(result, ir.CreateExtractValue(results, index));
}

Value* Lowering::field(Type* type, size_t offset) {
  return load_invariant(prologue_, type, unit.function->getArg(0), offset);
}

Value* Lowering::import(Type* type, unsigned index) {
  return load_invariant(prologue_, type, field(ir.getPtrTy(), offsetof(Context, imports)), index * sizeof(uint64_t));
}

}  // namespace anywarp::jit
