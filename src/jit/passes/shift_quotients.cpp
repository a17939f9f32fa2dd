#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

#include "jit/passes/passes.hpp"

namespace anywarp::jit {

using namespace llvm;

void shift_quotients(Unit& unit) {
  for (Instruction& instruction : make_early_inc_range(instructions(*unit.function))) {
    const Primitive primitive = unit.primitives.of(&instruction);
    const auto* constant = primitive.op == Op::divide ? dyn_cast<ConstantInt>(instruction.getOperand(1)) : nullptr;
    if (!constant || !constant->getValue().isPowerOf2() || constant->isNegative()) continue;
    Value* dividend = instruction.getOperand(0);
    if (ptx::is_signed(primitive.form->types[0]) && !isKnownNonNegative(dividend, unit.module.getDataLayout()))
      continue;
    IRBuilder<> ir(&instruction);
    const APInt& divisor = constant->getValue();
    instruction.replaceAllUsesWith(primitive.form->opcode == "rem" ? ir.CreateAnd(dividend, divisor - 1)
                                                                   : ir.CreateLShr(dividend, divisor.logBase2()));
    instruction.eraseFromParent();
  }
}

}  // namespace anywarp::jit
