// The steps of a tree reduction or a scan depend on the block's size, which only this compiler knows. Unrolled, each
// has a constant stride and a constant bound, and so a shape.
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "jit/passes/passes.hpp"

namespace anywarp::jit {

using namespace llvm;

namespace {

constexpr size_t most_steps = 11, most_unrolled_instructions = 1200;

}  // namespace

void unroll_steps(Unit& unit, TargetMachine& machine) {
  if (unit.is_scheduled || unit.geometry.is_traced) return;
  Function& function = *unit.function;
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  const TargetLibraryInfoImpl no_library(unit.module.getTargetTriple());
  TargetLibraryInfo library(no_library);
  AssumptionCache assumptions(function);
  size_t unrolled = 0;
  ScalarEvolution evolution(function, library, assumptions, dominators, loops);
  for (Loop* loop : loops.getLoopsInPreorder()) {
    const bool has_meeting = any_of(loop->blocks(), [&](const BasicBlock* block) {
      return holds(unit, *block, Op::barrier) || holds(unit, *block, Op::warp_barrier);
    });
    const size_t steps = has_meeting && loop->isInnermost() ? evolution.getSmallConstantTripCount(loop) : 0;
    size_t size = 0;
    for (const BasicBlock* block : loop->blocks()) size += steps * block->size();
    const bool unrolls = steps != 0 && steps <= most_steps && unrolled + size <= most_unrolled_instructions;
    addStringMetadataToLoop(loop, unrolls ? "llvm.loop.unroll.count" : "llvm.loop.unroll.disable", unrolls ? steps : 1);
    if (unrolls) unrolled += size;
  }
  if (unrolled != 0) run_llvm(unit, machine, "loop-unroll,early-cse,instsimplify,adce,simplifycfg");
}

}  // namespace anywarp::jit
