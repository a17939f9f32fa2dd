// A gang reads a few cache lines and then spends many instructions on them, so the processor looks only a short way
// ahead. A worker runs neighbouring blocks in order, so what a later block will read is known, and is asked for now.
#include <llvm/IR/PatternMatch.h>

#include <set>

#include "jit/analysis/shapes.hpp"
#include "jit/analysis/strides.hpp"
#include "jit/passes/passes.hpp"

namespace anywarp::jit {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

constexpr int64_t line_bytes = 64;
constexpr int64_t bytes_ahead = 4096;
constexpr size_t few_streams = 3, most_streams = 16;

// The same for accesses that lie within a cache line of each other.
std::pair<const Value*, int64_t> stream_of(const Value* offset) {
  const Value* rest = nullptr;
  const APInt* term = nullptr;
  if (!match(offset, m_Add(m_Value(rest), m_APInt(term)))) return {offset, 0};
  return {rest, term->getSExtValue() / line_bytes};
}

// Whether the block's threads go through a long run together, round by round. Each gang then skips the others' parts.
bool is_sweep(const Unit& unit, const Shapes& shapes, const Loop& loop) {
  if (!loop.isOutermost() || !loop.isInnermost()) return false;
  IRBuilder<> before(loop.getLoopPreheader()->getTerminator());
  for (BasicBlock* block : loop.blocks()) {
    for (Instruction& access : *block) {
      const Op op = unit.primitives.of(&access).op;
      if ((op != Op::load && op != Op::store) || !access.getOperand(1)->getType()->isIntegerTy(64)) continue;
      const Shape& shape = shapes.of(access.getOperand(1));
      if (shape.is_varying || shape.is_flat()) continue;
      const auto* step = dyn_cast_or_null<ConstantInt>(step_per_round(loop, access.getOperand(1), before));
      if (step && step->getZExtValue() == shape.offset(1) * unit.geometry.block.count()) return true;
    }
  }
  return false;
}

}  // namespace

bool prefetch_streams(Unit& unit, const Shapes& shapes) {
  std::set<std::pair<const Value*, int64_t>> streams;
  SmallVector<Instruction*> of_unbroken_runs;
  SmallPtrSet<const Loop*, 4> sweeps;
  for (const Loop* loop : shapes.structure.loops) {
    if (is_sweep(unit, shapes, *loop)) sweeps.insert(loop);
  }
  for (BasicBlock* block : shapes.structure.order()) {
    const Loop* loop = shapes.structure.loops.getLoopFor(block);
    if (loop && !sweeps.contains(loop)) continue;
    for (Instruction& access : *block) {
      const Op op = unit.primitives.of(&access).op;
      if ((op != Op::load && op != Op::store) || !access.getOperand(1)->getType()->isIntegerTy(64)) continue;

      Value* offset = access.getOperand(1);
      const Shape& shape = shapes.of(offset);
      if (shape.is_varying || shape.is_flat() || streams.size() == most_streams ||
          !streams.insert(stream_of(offset)).second)
        continue;

      IRBuilder<> ir(&access);
      Value* step = loop ? nullptr : step_per_block(unit, offset, ir);
      if (step && match(step, m_Zero())) continue;
      // An index that was taken apart and put together again most likely runs on as its lanes do.
      Value* distance = step ? ir.CreateMul(step, ir.getInt64(unit.fused_blocks)) : ir.getInt64(bytes_ahead);
      bool is_unbroken = false;
      if (const auto* known = dyn_cast_or_null<ConstantInt>(step)) {
        // A tile has many rows, whose lines all wait in the cache.
        const int64_t rows = unit.fused_blocks > 1 ? 1 : unit.geometry.block.y * unit.geometry.block.z;
        const int64_t bytes = known->getSExtValue();
        is_unbroken = op == Op::load && unit.geometry.block.count() == unit.geometry.block.x &&
                      bytes == shape.offset(1) * unit.geometry.block.x;
        distance = ir.getInt64(bytes * std::max<int64_t>(1, bytes_ahead / rows / std::abs(bytes)));
      }
      CallInst* prefetch = unit.primitives.call(ir, {Op::prefetch}, ir.getVoidTy(),
                                                {access.getOperand(0), ir.CreateAdd(offset, distance)});
      if (is_unbroken) of_unbroken_runs.push_back(prefetch);
    }
  }
  // The processor follows a few of those better by itself.
  if (streams.size() <= few_streams) for_each(of_unbroken_runs, std::mem_fn(&Instruction::eraseFromParent));
  return !streams.empty();
}

}  // namespace anywarp::jit
