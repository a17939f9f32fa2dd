#include "jit/analysis/strides.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "jit/analysis/shapes.hpp"

namespace anywarp::jit {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

// With `from`, what one round adds to that phi.
Value* step_of(const Loop& loop, Value* value, IRBuilder<>& ir, const PHINode* from = nullptr, unsigned depth = 0) {
  if (loop.isLoopInvariant(value)) return from ? ir.CreateSExt(value, ir.getInt64Ty()) : ir.getInt64(0);
  if (value == from) return ir.getInt64(0);
  auto* instruction = cast<Instruction>(value);
  const auto operand = [&](unsigned index) {
    return depth < 12 ? step_of(loop, instruction->getOperand(index), ir, from, depth + 1) : nullptr;
  };
  if (auto* phi = dyn_cast<PHINode>(instruction); phi && !from && phi->getParent() == loop.getHeader()) {
    return step_of(loop, phi->getIncomingValueForBlock(loop.getLoopLatch()), ir, phi);
  }
  if (isa<SExtInst, ZExtInst, TruncInst>(instruction)) return operand(0);
  const unsigned opcode = instruction->getOpcode();
  const bool scales = !from && (opcode == Instruction::Mul || opcode == Instruction::Shl) &&
                      isa<ConstantInt>(instruction->getOperand(1));
  if (opcode != Instruction::Add && !scales) return nullptr;
  Value* first = operand(0);
  Value* second = scales ? ir.CreateSExt(instruction->getOperand(1), ir.getInt64Ty()) : operand(1);
  return first && second ? ir.CreateBinOp(cast<BinaryOperator>(instruction)->getOpcode(), first, second) : nullptr;
}

Value* block_step_of(const Unit& unit, Value* value, IRBuilder<>& ir, unsigned depth) {
  auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction) return ir.getInt64(value == unit.function->getArg(1));
  const Op op = unit.primitives.of(value).op;
  if (op == Op::lane || op == Op::gang || isa<LoadInst>(value)) return ir.getInt64(0);
  if (depth == 16 || !isa<BinaryOperator, CastInst>(value)) return nullptr;
  Value* first = block_step_of(unit, instruction->getOperand(0), ir, depth + 1);
  if (!first || isa<CastInst>(value)) return first;
  Value* second = block_step_of(unit, instruction->getOperand(1), ir, depth + 1);
  if (!second) return nullptr;

  const auto factor = [&](unsigned index) {
    return ir.CreateSExtOrTrunc(instruction->getOperand(index), ir.getInt64Ty());
  };
  const bool first_stays = match(first, m_Zero());
  const bool second_stays = match(second, m_Zero());
  if (first_stays && second_stays) return first;
  switch (instruction->getOpcode()) {
    case Instruction::Or:
    case Instruction::Add: return ir.CreateAdd(first, second);
    case Instruction::Sub: return ir.CreateSub(first, second);
    case Instruction::Shl: return second_stays ? ir.CreateShl(first, factor(1)) : nullptr;
    case Instruction::Mul:
      return second_stays ? ir.CreateMul(first, factor(1)) : first_stays ? ir.CreateMul(second, factor(0)) : nullptr;
    default: return nullptr;
  }
}

}  // namespace

bool depends_on_grid(const Unit& unit, const Value* value, unsigned depth) {
  if (const auto field = context_field_of(*unit.function, value))
    return *field - offsetof(Context, grid) < sizeof(engine::Dim3);
  return depth < 8 && isa<BinaryOperator, CastInst>(value) &&
         any_of(
             cast<User>(value)->operands(),
             [&](const Value* operand) { return depends_on_grid(unit, operand, depth + 1); });
}

Value* step_per_round(const Loop& loop, Value* value, IRBuilder<>& ir) { return step_of(loop, value, ir); }

Value* step_per_block(const Unit& unit, Value* value, IRBuilder<>& ir) { return block_step_of(unit, value, ir, 0); }

bool follows_lanes(const Shapes& shapes, const Value* value, unsigned depth) {
  const Shape& shape = shapes.of(value);
  if (!shape.is_varying) return !shape.is_flat();
  const auto* instruction = cast<Instruction>(value);
  const bool keeps_steps =
      isa<PHINode, SelectInst, MinMaxIntrinsic, SExtInst, ZExtInst, TruncInst>(instruction) ||
      match(instruction, m_Add(m_Value(), m_Value())) || match(instruction, m_Sub(m_Value(), m_Value())) ||
      match(instruction, m_And(m_Value(), m_Value())) || match(instruction, m_Mul(m_Value(), m_Constant())) ||
      match(instruction, m_Shl(m_Value(), m_Constant()));
  return keeps_steps && depth < 8 &&
         any_of(
             instruction->operands(),
             [&](const Value* operand) {
               return !operand->getType()->isIntegerTy(1) && follows_lanes(shapes, operand, depth + 1);
             });
}

}  // namespace anywarp::jit
