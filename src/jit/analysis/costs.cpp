#include "jit/analysis/costs.hpp"

#include <llvm/IR/IntrinsicInst.h>

#include <cmath>

#include "jit/analysis/row_walks.hpp"
#include "jit/analysis/strides.hpp"

namespace anywarp::jit {

using namespace llvm;

namespace {

bool walks_own_row(const Shapes& shapes, const Loop& loop, const Value* offset) {
  const auto* sum = dyn_cast<AddOperator>(offset);
  if (!sum) return false;
  return all_of(sum->operands(), [&](const Value* term) {
    return loop.isLoopInvariant(term) || shapes.of(term).is_uniform() || walks_own_row(shapes, loop, term);
  });
}

bool is_strided(const Shape& shape) { return !shape.is_varying && std::abs(shape.offset(1)) > 32; }

}  // namespace

bool is_free(const Instruction& instruction) {
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  return isa<BitCastInst, ExtractValueInst>(instruction) ||
         (call && call->getIntrinsicID() == Intrinsic::arithmetic_fence);
}

Costs::Costs(const Unit& unit, const Shapes& shapes) {
  constexpr double scattered_access = 2.5, scalar_instruction = 0.25, vector_instruction = 0.04;
  DenseMap<const Value*, double> joined_rounds;
  for (const RowWalks found(unit, shapes); const RowWalk& walk : found.walks) {
    // Stores are still made lane by lane, and rows of unequal length leave many single rounds.
    if (any_of(walk.accesses, [](const RowWalk::Access& access) { return access.is_store && access.is_joined; }) ||
        shapes.divergence.loses_lanes(*shapes.structure.loops.getLoopFor(walk.loop->getHeader())))
      continue;
    for (const RowWalk::Access& access : walk.accesses) {
      if (access.is_joined) joined_rounds[access.call] = walk.joined_rounds;
    }
  }
  for (const BasicBlock& block : *unit.function) {
    const Loop* loop = shapes.structure.loops.getLoopFor(&block);
    const double rounds = std::pow(8.0, shapes.structure.loops.getLoopDepth(&block));
    const double idling = loop && shapes.divergence.loses_lanes(*loop) ? 1.5 : 1;
    for (const Instruction& instruction : block) {
      const Op op = unit.primitives.of(&instruction).op;
      if (op == Op::barrier || op == Op::lanes || op == Op::pure_lanes) alone = INFINITY;
      if (isa<CastInst, PHINode>(instruction) || is_free(instruction)) continue;
      alone += rounds * scalar_instruction;
      together += rounds * idling * vector_instruction;
      if (op == Op::atomic || op == Op::divide || instruction.getOpcode() == Instruction::FDiv) alone += rounds * 4;
      if (op != Op::load && op != Op::store) continue;
      const Value* offset = instruction.getOperand(1);
      if (const double joined = joined_rounds.lookup(&instruction)) {
        together += rounds * idling * scattered_access / joined, has_gathers = true;
      } else if (follows_lanes(shapes, offset)) {
        // What lies side by side for a warp lies far apart for one thread's loop.
        alone += loop ? rounds * scattered_access : 0;
        if (is_strided(shapes.of(offset))) together += rounds * scattered_access / 2, has_gathers = true;
      } else if (shapes.of(offset).is_varying) {
        // Rows that threads walk side by side fall into the same few sets of the cache.
        if (loop && walks_own_row(shapes, *loop, offset)) together += rounds * scattered_access;
        together += rounds * idling * scattered_access, has_gathers = true;
      }
    }
  }
}

}  // namespace anywarp::jit
