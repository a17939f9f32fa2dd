// Loads, stores, atomics and address spaces.
#include "jit/lower/lowering.hpp"

namespace anywarp::jit {

using namespace llvm;

namespace {

constexpr uint32_t word_bytes = 4;

const std::vector<ptx::Operand>& data_of(const ptx::Instruction& access) {
  return access.kind == ptx::Kind::load ? access.results : access.sources;
}

}  // namespace

void Lowering::place_locals() {
  const bool has_locals =
      any_of(unit.kernel.functions, [](const ptx::Function* each) { return each->local_bytes != 0; });
  if (has_locals || unit.is_scheduled) thread_local_bytes_ = unit.stack.bytes(unit.geometry.stack_bytes);
  unit.interleaves_locals = has_locals && !has_local_pointers_;
  const uint64_t gang_bytes = uint64_t{thread_local_bytes_} * unit.lanes;
  unit.local_bytes = gang_bytes * unit.gangs;
  gang_locals_ = ir.CreatePtrAdd(field(ir.getPtrTy(), offsetof(Context, locals)),
                                 ir.CreateMul(ir.CreateZExt(gang_, ir.getInt64Ty()), ir.getInt64(gang_bytes)));
}

Value* Lowering::address(const ptx::Instruction& instruction) {
  Value* base = ir.CreateZExt(read(instruction.address->base), ir.getInt64Ty());
  return ir.CreateAdd(base, ir.getInt64(instruction.address->offset));
}

Lowering::Place Lowering::place(ptx::Space space, Value* address) {
  const auto pointer = [&](size_t offset) { return field(ir.getPtrTy(), offset); };
  const auto narrow = [&] { return ir.CreateTrunc(address, ir.getInt32Ty()); };
  switch (space) {
    case ptx::Space::shared: return {pointer(offsetof(Context, shared)), narrow()};
    case ptx::Space::param: return {pointer(offsetof(Context, parameters)), narrow()};
    case ptx::Space::local:
      return {gang_locals_, ir.CreateAdd(ir.CreateMul(lane_, ir.getInt32(thread_local_bytes_)), narrow())};
    default: return {pointer(offsetof(Context, address_bias)), without_bias_if_host(address)};
  }
}

Value* Lowering::without_bias_if_host(Value* address) {
  if (!unit.geometry.reaches_host) return address;
  Value* is_host = ir.getFalse();
  for (size_t index = 0; index < most_host_ranges; ++index) {
    const auto end_of_range = [&](size_t which) {
      return field(ir.getInt64Ty(), offsetof(Context, unbiased) + index * sizeof(engine::AddressRange) + which);
    };
    Value* begin = end_of_range(offsetof(engine::AddressRange, begin));
    Value* bytes = ir.CreateSub(end_of_range(offsetof(engine::AddressRange, end)), begin);
    is_host = ir.CreateOr(is_host, ir.CreateICmpULT(ir.CreateSub(address, begin), bytes));
  }
  return ir.CreateSub(
      address, ir.CreateSelect(is_host, field(ir.getInt64Ty(), offsetof(Context, address_bias)), ir.getInt64(0)));
}

Value* Lowering::load_one(const Primitive& primitive, Type* type, Place where) {
  return ir.CreateExtractValue(call(primitive, StructType::get(type), {where.base, where.offset}), 0);
}

// The generic address of a space's address 0.
Value* Lowering::generic_start(ptx::Space space) {
  if (space == ptx::Space::global || space == ptx::Space::constant) return ir.getInt64(0);
  const Place start = place(space, ir.getInt64(0));
  Value* base = ir.CreateSub(ir.CreatePtrToInt(start.base, ir.getInt64Ty()),
                             field(ir.getInt64Ty(), offsetof(Context, address_bias)));
  return ir.CreateAdd(base, ir.CreateZExt(start.offset, ir.getInt64Ty()));
}

void Lowering::lower_space_conversion(const ptx::Instruction& instruction) {
  Value* from = ir.CreateZExt(read(instruction.sources[0]), ir.getInt64Ty());
  const auto within = [&](ptx::Space space) {
    const uint64_t bytes = space == ptx::Space::shared ? engine::shared_window_bytes : thread_local_bytes_;
    return ir.CreateICmpULT(ir.CreateSub(from, generic_start(space)), ir.getInt64(bytes));
  };
  Value* result = nullptr;
  if (instruction.kind == ptx::Kind::to_generic) {
    result = ir.CreateAdd(from, generic_start(instruction.space));
  } else if (instruction.kind == ptx::Kind::from_generic) {
    result = ir.CreateSub(from, generic_start(instruction.space));
  } else if (instruction.space == ptx::Space::global) {
    Value* below_cluster = ir.CreateSub(generic_start(ptx::Space::shared), ir.getInt64(engine::cluster_reach));
    Value* is_shared = unit.kernel.sees_cluster
                           ? ir.CreateICmpULT(ir.CreateSub(from, below_cluster), ir.getInt64(2 * engine::cluster_reach))
                           : within(ptx::Space::shared);
    result = ir.CreateNot(ir.CreateOr(is_shared, within(ptx::Space::local)));
  } else {
    result = within(instruction.space);
  }
  write(instruction.results[0], result);
}

void Lowering::lower_access(const ptx::Instruction& instruction) {
  const bool is_named = instruction.address->base.kind == ptx::Operand::Kind::variable;
  if (instruction.space == ptx::Space::param && is_named) return access_parameter(instruction);
  if (instruction.space == ptx::Space::local && !has_local_pointers_) return access_interleaved(instruction);

  const Place where = place(instruction.space, address(instruction));
  if (instruction.kind == ptx::Kind::store) {
    SmallVector<Value*> arguments{where.base, where.offset};
    for (const ptx::Operand& source : instruction.sources) arguments.push_back(read(source));
    if (instruction.has("release")) ir.CreateFence(AtomicOrdering::Release);
    call({Op::store, instruction.space, instruction.is_ordered()}, ir.getVoidTy(), arguments);
    return;
  }
  const SmallVector<Type*> types(instruction.results.size(), ir.getIntNTy(ptx::bits_of(instruction.results[0].type)));
  Value* elements = call({Op::load, instruction.space, instruction.may_poll()}, StructType::get(unit.context, types),
                         {where.base, where.offset});
  // A GPU reads nothing ahead of the branch that a flag decides, and much code counts on that in place of a fence.
  const bool may_read_flag = instruction.is_ordered() && instruction.space != ptx::Space::shared;
  if (instruction.has("acquire") || (may_read_flag && unit.target.has_weak_order()))
    ir.CreateFence(AtomicOrdering::Acquire);
  for (const auto [index, result] : enumerate(instruction.results))
    write(result, ir.CreateExtractValue(elements, index));
}

void Lowering::access_parameter(const ptx::Instruction& instruction) {
  const ptx::Variable& variable = *instruction.address->base.variable;
  const bool is_of_kernel = any_of(unit.kernel.entry->parameters, [&](const auto& own) { return &own == &variable; });
  uint64_t offset = instruction.address->base.bits + instruction.address->offset;
  for (const ptx::Operand& element : data_of(instruction)) {
    IntegerType* type = ir.getIntNTy(ptx::bits_of(element.type));
    const uint64_t end = offset + type->getBitWidth() / 8;
    if (end > variable.size || (is_of_kernel && instruction.kind == ptx::Kind::store))
      decline("an access outside a parameter");
    if (is_of_kernel) {
      write(element, load_invariant(prologue_, type, field(ir.getPtrTy(), offsetof(Context, parameters)),
                                    variable.address + offset));
    } else if (Value* slot = ir.CreatePtrAdd(parameter_slot(variable), ir.getInt64(offset));
               instruction.kind == ptx::Kind::load) {
      write(element, ir.CreateAlignedLoad(type, slot, Align(1)));
    } else {
      ir.CreateAlignedStore(read(element), slot, Align(1));
    }
    offset = end;
  }
}

// Local memory that no generic pointer reaches is laid out word by word across the lanes, as on a GPU, so that the
// same index in every lane is one vector access.
void Lowering::access_interleaved(const ptx::Instruction& instruction) {
  const std::vector<ptx::Operand>& data = data_of(instruction);
  const unsigned element_bytes = ptx::bits_of(data[0].type) / 8;
  const unsigned part_bytes = std::min(element_bytes, word_bytes);
  Type* part_type = ir.getIntNTy(8 * part_bytes);
  Value* start = ir.CreateTrunc(address(instruction), ir.getInt32Ty());
  Value* is_misaligned = ir.CreateIsNotNull(ir.CreateAnd(start, element_bytes * data.size() - 1));
  fault_if(is_misaligned, engine::Fault::Kind::misaligned_address);

  for (const auto [index, element] : enumerate(data)) {
    Type* type = ir.getIntNTy(8 * element_bytes);
    Value* value = instruction.kind == ptx::Kind::load ? Constant::getNullValue(type) : read(element);
    for (unsigned byte = 0; byte < element_bytes; byte += part_bytes) {
      Value* at = ir.CreateAdd(start, ir.getInt32(index * element_bytes + byte));
      Value* offset = ir.CreateAdd(ir.CreateMul(ir.CreateAnd(at, ~(word_bytes - 1)), ir.getInt32(unit.lanes)),
                                   ir.CreateMul(lane_, ir.getInt32(word_bytes)));
      if (part_bytes < word_bytes) offset = ir.CreateAdd(offset, ir.CreateAnd(at, word_bytes - 1));
      if (instruction.kind == ptx::Kind::load) {
        Value* part = load_one({Op::load, ptx::Space::local}, part_type, {gang_locals_, offset});
        value = ir.CreateOr(value, ir.CreateShl(ir.CreateZExt(part, type), 8 * byte));
      } else {
        call({Op::store, ptx::Space::local}, ir.getVoidTy(),
             {gang_locals_, offset, ir.CreateTrunc(ir.CreateLShr(value, 8 * byte), part_type)});
      }
    }
    if (instruction.kind == ptx::Kind::load) write(element, value);
  }
}

void Lowering::lower_atomic(const ptx::Instruction& instruction) {
  const Place where = place(instruction.space, address(instruction));
  const auto update = [&](bool is_shared) {
    Value* function = import(ir.getPtrTy(), unit.imports.index_of(instruction) + (is_shared ? 1 : 0));
    call_lanes(Op::atomic, instruction, {function, where.base, where.offset});
  };
  // Only a float sum differs between the spaces: the global one flushes subnormals.
  if (instruction.space != ptx::Space::generic || instruction.types[0] != ptx::Type::f32) {
    return update(instruction.space == ptx::Space::shared);
  }
  BasicBlock* in_shared = new_block();
  BasicBlock* in_global = new_block();
  BasicBlock* done = new_block();
  Value* offset = ir.CreateSub(where.offset, generic_start(ptx::Space::shared));
  ir.CreateCondBr(ir.CreateICmpULT(offset, ir.getInt64(engine::shared_window_bytes)), in_shared, in_global);
  for (BasicBlock* arm : {in_shared, in_global}) {
    ir.SetInsertPoint(arm);
    update(arm == in_shared);
    ir.CreateBr(done);
  }
  ir.SetInsertPoint(done);
}

}  // namespace anywarp::jit
