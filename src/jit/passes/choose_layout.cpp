// More lanes in a gang spread the scalar work thinner, and give the processor independent chains to overlap, until
// the values no longer fit in registers.
#include <llvm/IR/InstIterator.h>

#include <bit>
#include <cmath>

#include "jit/analysis/shapes.hpp"
#include "jit/analysis/strides.hpp"
#include "jit/passes/passes.hpp"

namespace anywarp::jit {

using namespace llvm;

namespace {

constexpr unsigned most_lanes = 128;
constexpr unsigned most_vector_instructions = 900;  // Bounds the time to compile.
constexpr unsigned fused_row_threads = 2048;

struct Survey {
  Survey(const Unit& unit, const Shapes& shapes) {
    for (const Instruction& instruction : instructions(*unit.function)) {
      const Primitive primitive = unit.primitives.of(&instruction);
      const bool is_access = primitive.op == Op::load || primitive.op == Op::store;
      is_cooperative |= primitive.op == Op::barrier || primitive.space == ptx::Space::shared;
      is_scattered |= primitive.op == Op::atomic || (is_access && shapes.of(instruction.getOperand(1)).is_varying);
      if (is_access) vector_instructions += 3;
      if (!instruction.getType()->isVoidTy() && shapes.of(&instruction).is_varying &&
          !isa<BitCastInst, ExtractValueInst>(instruction))
        ++vector_instructions;
    }
    for (const Loop* loop : shapes.structure.loops.getLoopsInPreorder()) {
      has_loops = true;
      has_divergent_loops |= shapes.divergence.loses_lanes(*loop);
      if (loop->isInnermost()) live_values = std::max(live_values, values_kept_in(*loop, shapes));
    }
  }

  static unsigned values_kept_in(const Loop& loop, const Shapes& shapes) {
    SmallPtrSet<const Value*, 16> kept;
    for (const PHINode& phi : loop.getHeader()->phis()) kept.insert(&phi);
    for (const BasicBlock* block : loop.blocks()) {
      for (const Instruction& instruction : *block)
        kept.insert_range(make_filter_range(instruction.operand_values(), [&](const Value* operand) {
          return isa<Instruction>(operand) && loop.isLoopInvariant(operand);
        }));
    }
    unsigned words = 0;
    for (const Value* value : kept) {
      if (shapes.of(value).is_varying) words += value->getType()->getScalarSizeInBits() / 32;
    }
    return words;
  }

  bool is_cooperative = false;
  bool is_scattered = false;
  bool has_loops = false;
  bool has_divergent_loops = false;
  unsigned vector_instructions = 0;
  unsigned live_values = 0;
};

bool walks_own_row(const Shapes& shapes, const Loop& loop, const Value* offset) {
  const auto* sum = dyn_cast<AddOperator>(offset);
  if (!sum) return false;
  return all_of(sum->operands(), [&](const Value* term) {
    return loop.isLoopInvariant(term) || shapes.of(term).is_uniform() || walks_own_row(shapes, loop, term);
  });
}

// A gather costs each lane more than a plain load does, and lanes wait for the longest of their loops. Where that is
// most of the work, as in sparse matrices and graphs, threads are quicker one at a time.
bool is_quicker_alone(const Unit& unit, const Shapes& shapes) {
  constexpr double scattered_access = 2.5, scalar_instruction = 0.25,
                   vector_instruction = 0.04;  // Cycles for a thread.
  double alone = 0;
  double together = 0;
  for (const BasicBlock& block : *unit.function) {
    const Loop* loop = shapes.structure.loops.getLoopFor(&block);
    const double rounds = std::pow(8.0, shapes.structure.loops.getLoopDepth(&block));
    const double idling = loop && shapes.divergence.loses_lanes(*loop) ? 1.5 : 1;
    for (const Instruction& instruction : block) {
      const Op op = unit.primitives.of(&instruction).op;
      if (op == Op::barrier || op == Op::lanes || op == Op::pure_lanes) return false;
      if (isa<CastInst, ExtractValueInst, PHINode>(instruction)) continue;
      alone += rounds * scalar_instruction;
      together += rounds * idling * vector_instruction;
      if (op == Op::atomic || op == Op::divide || instruction.getOpcode() == Instruction::FDiv) alone += rounds * 4;
      if (op != Op::load && op != Op::store) continue;
      // What lies side by side for a warp lies far apart for one thread's loop.
      if (follows_lanes(shapes, instruction.getOperand(1))) {
        alone += loop ? rounds * scattered_access : 0;
      } else if (shapes.of(instruction.getOperand(1)).is_varying) {
        // Rows that threads walk side by side fall into the same few sets of the cache.
        if (loop && walks_own_row(shapes, *loop, instruction.getOperand(1))) together += rounds * scattered_access;
        // Each element of a vector is gathered by itself.
        together +=
            rounds * idling * scattered_access * (op == Op::load ? instruction.getType()->getStructNumElements() : 1);
      }
    }
  }
  return 1.5 * alone < together;
}

unsigned blocks_to_fuse(const Unit& unit, const Survey& survey) {
  const engine::Dim3 block = unit.geometry.block;
  if (!unit.geometry.is_wide || survey.is_cooperative || !std::has_single_bit(block.x)) return 1;
  // A block that cannot fill a warp shares it. A tile of a stream or stencil becomes part of long rows.
  if (block.count() < ptx::warp_size && survey.has_loops) return ptx::warp_size / block.x;
  return survey.has_loops || (survey.is_scattered && block.count() >= ptx::warp_size)
             ? 1
             : std::max(1U, fused_row_threads / block.x);
}

}  // namespace

Layout choose_layout(const Unit& unit, const Shapes& shapes) {
  if (unit.sees_warps) return {};
  if (is_quicker_alone(unit, shapes)) return {.lanes = 1};
  const Survey survey(unit, shapes);
  Layout layout{.fused_blocks = blocks_to_fuse(unit, survey)};
  const unsigned registers = unit.target.vector_registers();
  const unsigned limit = survey.has_divergent_loops || survey.is_scattered ? 64 : most_lanes;
  const auto lanes_run = [&](const Layout& candidate) {
    return gang_count(unit.geometry.block, candidate) * candidate.lanes;
  };
  for (Layout wider = layout; (wider.lanes *= 2) <= limit; layout = wider) {
    const unsigned chunks = wider.lanes / unit.target.chunk_lanes();
    if ((survey.live_values + 2) * chunks > registers || survey.vector_instructions * chunks > most_vector_instructions)
      break;
    if (lanes_run(wider) > lanes_run(layout) * 9 / 8) break;
  }

  return layout;
}

}  // namespace anywarp::jit
