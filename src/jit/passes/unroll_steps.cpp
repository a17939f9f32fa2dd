// The steps of a tree reduction or a scan depend on the block's size, which only this compiler knows. Unrolled, each
// has a constant stride and a constant bound, and so a shape.
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "jit/analysis/evolution.hpp"
#include "jit/passes/passes.hpp"

namespace anywarp::jit {

using namespace llvm;

namespace {

constexpr size_t most_steps = 11, most_unrolled_instructions = 1200;
constexpr size_t most_vector_products = 2048, longest_chain = 16;

// A loop with more sums than there are registers loads and stores each in every round. Unrolled, they form chains.
size_t rounds_of_products(const Unit& unit, const Loop& loop, size_t rounds) {
  if (loop.getNumBlocks() != 1) return 1;
  const size_t products =
      ptx::warp_size / unit.target.chunk_lanes() * count_if(*loop.getHeader(), [](const Instruction& each) {
        const auto* call = dyn_cast<IntrinsicInst>(&each);
        return call && call->getIntrinsicID() == Intrinsic::fma;
      });
  const size_t sums = ptx::warp_size / unit.target.chunk_lanes() * range_size(loop.getHeader()->phis());
  if (std::min(products, sums) < unit.target.vector_registers()) return 1;
  size_t count = longest_chain;
  while (count > 1 && (rounds == 0 || rounds % count != 0 || count * products > most_vector_products)) count /= 2;
  return count;
}

}  // namespace

void unroll_steps(Unit& unit, TargetMachine& machine) {
  if (unit.is_scheduled || unit.geometry.is_traced) return;
  Evolution evolution(unit);
  size_t unrolled = 0;
  bool is_any_unrolled = false;
  for (Loop* loop : evolution.loops.getLoopsInPreorder()) {
    const bool has_meeting = any_of(loop->blocks(), [&](const BasicBlock* block) {
      return holds(unit, *block, Op::barrier) || holds(unit, *block, Op::warp_barrier);
    });
    const size_t rounds = loop->isInnermost() ? evolution.scalars.getSmallConstantTripCount(loop) : 0;
    size_t size = 0;
    for (const BasicBlock* block : loop->blocks()) size += rounds * block->size();
    const bool has_steps =
        has_meeting && rounds != 0 && rounds <= most_steps && unrolled + size <= most_unrolled_instructions;
    const size_t count = has_steps ? rounds : has_meeting ? 1 : rounds_of_products(unit, *loop, rounds);
    addStringMetadataToLoop(loop, count > 1 || has_steps ? "llvm.loop.unroll.count" : "llvm.loop.unroll.disable",
                            count);
    if (has_steps) unrolled += size;
    is_any_unrolled |= count > 1 || has_steps;
  }
  if (is_any_unrolled) run_llvm(unit, machine, "loop-unroll,early-cse,instsimplify,adce,simplifycfg");
}

}  // namespace anywarp::jit
