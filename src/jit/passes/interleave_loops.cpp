// In a grid-stride loop one gang touches a few cache lines and then jumps far ahead, which no hardware prefetcher
// follows. Yielding after each round lets the block's gangs read their neighbouring lines together, and a prefetch
// asks for those of a later round.
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "jit/analysis/shapes.hpp"
#include "jit/analysis/strides.hpp"
#include "jit/passes/passes.hpp"

namespace anywarp::jit {

using namespace llvm;

namespace {

constexpr int64_t rounds_ahead = 4;

struct Stream {
  Instruction* access;
  Value* step;
  int64_t run;  // What the block reads in a round.
};

// Memory is quickest in runs of some kilobytes, so one of a few neighbouring blocks asks for the lines of all of them.
void prefetch_round(Unit& unit, const Stream& stream) {
  constexpr int64_t long_run = 4096, most_neighbours = 4;
  const int64_t neighbours =
      stream.run > 0 ? std::bit_floor<uint64_t>(std::clamp<int64_t>(long_run / stream.run, 1, most_neighbours)) : 1;
  IRBuilder<> ir(stream.access);
  Value* ahead = ir.CreateAdd(stream.access->getOperand(1), ir.CreateMul(stream.step, ir.getInt64(rounds_ahead)));
  for (int64_t neighbour = 0; neighbour < neighbours; ++neighbour) {
    if (neighbour == 1) {
      Value* leads = ir.CreateIsNull(ir.CreateAnd(unit.function->getArg(1), neighbours - 1));
      ir.SetInsertPoint(SplitBlockAndInsertIfThen(leads, stream.access->getIterator(), false));
    }
    unit.primitives.call(ir, {Op::prefetch}, ir.getVoidTy(),
                         {stream.access->getOperand(0), ir.CreateAdd(ahead, ir.getInt64(neighbour * stream.run))});
  }
}

}  // namespace

bool interleave_loops(Unit& unit, const Shapes& shapes) {
  SmallVector<Stream> streams;
  for (const Loop* loop : shapes.structure.loops.getLoopsInPreorder()) {
    bool strides = false;
    bool has_barrier = false;
    IRBuilder<> before(loop->getLoopPreheader()->getTerminator());
    for (BasicBlock* block : loop->blocks()) {
      for (Instruction& access : *block) {
        const Primitive primitive = unit.primitives.of(&access);
        has_barrier |= stops_warp(primitive.op);
        if ((primitive.op != Op::load && primitive.op != Op::store) ||
            !access.getOperand(1)->getType()->isIntegerTy(64))
          continue;
        const Shape& shape = shapes.of(access.getOperand(1));
        Value* step =
            shape.is_varying || shape.is_flat() ? nullptr : step_per_round(*loop, access.getOperand(1), before);
        if (!step || !depends_on_grid(unit, step)) continue;
        strides = true;
        const auto is_same = [&](const Stream& known) { return known.access->getOperand(1) == access.getOperand(1); };
        if (none_of(streams, is_same))
          streams.push_back({&access, step, shape.offset(1) * static_cast<int64_t>(unit.geometry.block.count())});
      }
    }
    if (strides && !has_barrier && unit.gangs > 1) {
      IRBuilder<> ir(loop->getLoopLatch()->getTerminator());
      unit.primitives.call(ir, {Op::yield}, ir.getVoidTy());
    }
  }
  for (const Stream& stream : streams) prefetch_round(unit, stream);
  if (!streams.empty()) restore_form(unit);
  return !streams.empty();
}

}  // namespace anywarp::jit
