// The sources of single-precision arithmetic are behind fences, so that an operation with a constant is not left out.
// That matters until NaNs have their code, and to the end where the operation is what flushes a subnormal.
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "jit/passes/passes.hpp"

namespace anywarp::jit {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

// The code generator looks into these for constants.
bool may_hold_constant(const Value* value) {
  while (isa<BitCastInst, FreezeInst>(value)) value = cast<User>(value)->getOperand(0);
  if (const Value* word = getSplatValue(value)) return may_hold_constant(word);
  return !isa<LoadInst, PHINode>(value) && !match(value, m_Intrinsic<Intrinsic::fma>()) &&
         !match(value, m_CombineOr(m_FAdd(m_Value(), m_Value()), m_FMul(m_Value(), m_Value())));
}

}  // namespace

void drop_fences(Unit& unit) {
  for (Instruction& fence : make_early_inc_range(instructions(*unit.function))) {
    Value* source = nullptr;
    if (!match(&fence, m_Intrinsic<Intrinsic::arithmetic_fence>(m_Value(source))) ||
        (unit.flushes_in_hardware && may_hold_constant(source)))
      continue;
    if (match(source, m_Sqrt(m_Value()))) continue;  // That one guards a result.
    fence.replaceAllUsesWith(source);
    fence.eraseFromParent();
  }
}

}  // namespace anywarp::jit
