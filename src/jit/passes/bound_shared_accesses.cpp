// A worker's window is as large as any block's shared memory, but an access past this block's own has to fault.
#include <llvm/IR/InstIterator.h>

#include "jit/analysis/evolution.hpp"
#include "jit/passes/passes.hpp"

namespace anywarp::jit {

using namespace llvm;

namespace {

uint64_t bytes_of(const CallInst& access, const Primitive& primitive) {
  if (primitive.op == Op::atomic) return ptx::bits_of(primitive.form->types[0]) / 8;
  return payload_of(access, primitive.op).bytes();
}

bool has_generic_pointers(const ptx::Kernel& kernel) {
  return any_of(kernel.functions, [](const ptx::Function* function) {
    return any_of(function->body, [](const ptx::Instruction& instruction) {
      return instruction.kind == ptx::Kind::to_generic && instruction.space == ptx::Space::shared;
    });
  });
}

}  // namespace

bool bound_shared_accesses(Unit& unit) {
  // The checker tests every access itself.
  if (unit.geometry.is_traced && !unit.geometry.is_counted) return false;
  const bool tests_generic = has_generic_pointers(unit.kernel);
  const uint64_t least_limit = alignTo(unit.kernel.dynamic_shared_offset, engine::shared_granule);
  IRBuilder<> ir(unit.context);
  const auto field = [&](Type* type, size_t offset) {
    return load_invariant(ir, type, unit.function->getArg(0), offset);
  };
  Evolution evolution(unit);
  bool is_any_tested = false;
  for (Instruction& instruction : instructions(*unit.function)) {
    const Primitive primitive = unit.primitives.of(&instruction);
    const bool is_shared = primitive.space == ptx::Space::shared;
    if (!is_contained({Op::load, Op::store, Op::atomic}, primitive.op) ||
        (!is_shared && (primitive.space != ptx::Space::generic || !tests_generic)))
      continue;
    auto& access = cast<CallInst>(instruction);
    Value* offset = access.getArgOperand(primitive.op == Op::atomic ? 2 : 1);
    const uint64_t bytes = bytes_of(access, primitive);
    ScalarEvolution& scalars = evolution.scalars;
    if (is_shared && scalars.getUnsignedRangeMax(scalars.getSCEV(offset)).ule(least_limit - bytes)) continue;
    ir.SetInsertPoint(&access);
    if (!is_shared) {
      Value* bias = field(ir.getInt64Ty(), offsetof(Context, address_bias));
      offset = ir.CreateAdd(offset, ir.CreateSub(bias, field(ir.getInt64Ty(), offsetof(Context, shared))));
    }
    Value* limit = field(ir.getInt32Ty(), offsetof(Context, shared_bytes));
    Value* last = ir.CreateZExt(ir.CreateSub(limit, ir.getInt32(bytes)), offset->getType());
    const auto constant = [&](uint64_t number) { return ConstantInt::get(offset->getType(), number); };
    Value* is_outside = ir.CreateICmpUGT(offset, last);
    // This can often be decided when compiling.
    if (is_shared) is_outside = ir.CreateAnd(is_outside, ir.CreateICmpUGT(offset, constant(least_limit - bytes)));
    // Farther away lies other memory, or another block's.
    if (!is_shared || unit.kernel.sees_cluster) {
      is_outside = ir.CreateAnd(is_outside,
                                ir.CreateICmpULT(offset, constant(engine::shared_window_bytes + engine::read_slack)));
    }
    unit.primitives.call(
        ir, {Op::fault_if}, ir.getVoidTy(),
        {is_outside, ir.getInt64(fault_status(engine::Fault::Kind::illegal_address, site_of(access)))});
    is_any_tested = true;
  }
  return is_any_tested;
}

}  // namespace anywarp::jit
