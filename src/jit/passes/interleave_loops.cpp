// In a grid-stride loop one gang touches a few cache lines and then jumps far ahead, which no hardware prefetcher
// follows. Yielding after each round lets the block's gangs read their neighbouring lines together, and a prefetch
// asks for those of a later round.
#include "jit/analysis/shapes.hpp"
#include "jit/analysis/strides.hpp"
#include "jit/passes/passes.hpp"

namespace anywarp::jit {

using namespace llvm;

namespace {

constexpr int64_t rounds_ahead = 4;

// Memory is quickest in runs of some kilobytes, so one of a few neighbouring blocks asks for the others' lines too.
void prefetch_round(Unit& unit, Instruction& access, const Shape& shape, Value* step, IRBuilder<>& before) {
  constexpr int64_t long_run = 4096, most_neighbours = 4;
  const int64_t run = shape.offset(1) * unit.geometry.block.count();
  const int64_t neighbours =
      run > 0 ? std::bit_floor<uint64_t>(std::clamp<int64_t>(long_run / run, 1, most_neighbours)) : 1;
  Value* leads = before.CreateIsNull(before.CreateAnd(unit.function->getArg(1), neighbours - 1));
  Value* ahead = before.CreateMul(step, before.getInt64(rounds_ahead));
  for (int64_t neighbour = 0; neighbour < neighbours; ++neighbour) {
    Value* distance =
        before.CreateAdd(ahead, before.CreateSelect(leads, before.getInt64(neighbour * run), before.getInt64(0)));
    IRBuilder<> ir(&access);
    unit.primitives.call(ir, {Op::prefetch}, ir.getVoidTy(),
                         {access.getOperand(0), ir.CreateAdd(access.getOperand(1), distance)});
  }
}

}  // namespace

bool interleave_loops(Unit& unit, const Shapes& shapes) {
  bool changed = false;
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
        prefetch_round(unit, access, shape, step, before);
      }
    }
    if (strides && !has_barrier && unit.gangs > 1) {
      IRBuilder<> ir(loop->getLoopLatch()->getTerminator());
      unit.primitives.call(ir, {Op::yield}, ir.getVoidTy());
    }
    changed |= strides;
  }
  return changed;
}

}  // namespace anywarp::jit
