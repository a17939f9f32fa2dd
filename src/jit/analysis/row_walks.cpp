#include "jit/analysis/row_walks.hpp"

#include <llvm/Analysis/LoopIterator.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/IntrinsicInst.h>

namespace anywarp::jit {

using namespace llvm;

namespace {

constexpr int64_t record_bytes = 32;
constexpr unsigned most_joined_rounds = 8;
constexpr size_t most_copied_instructions = 800, most_row_accesses = 8;  // They bound the time to compile.

bool is_read_by_lane(const Shapes& shapes, const Value* value, unsigned depth = 0) {
  if (!shapes.of(value).is_varying) return false;
  return depth == 8 || isa<ExtractValueInst>(value) || any_of(cast<User>(value)->operands(), [&](const Value* operand) {
           return is_read_by_lane(shapes, operand, depth + 1);
         });
}

// Rows whose lengths are read from memory, as a sparse matrix's are, leave most lanes idle.
bool is_ragged(const Shapes& shapes, const SCEV* repeats) {
  return SCEVExprContains(repeats, [&](const SCEV* part) {
    const auto* opaque = dyn_cast<SCEVUnknown>(part);
    return opaque && is_read_by_lane(shapes, opaque->getValue());
  });
}

}  // namespace

bool RowWalk::may_conflict(const Access& a, const Access& b) {
  return (a.is_store || b.is_store) && (a.is_joined || b.is_joined) && may_overlap(a.space, b.space);
}

RowWalks::RowWalks(const Unit& unit, const Shapes& shapes) : evolution(unit), unit_(unit), shapes_(shapes) {
  if (unit.is_scheduled || unit.geometry.is_traced || unit.lanes == 1) return;
  for (const Loop* loop : evolution.loops.getLoopsInPreorder()) {
    if (auto walk = loop->isInnermost() ? find(*loop) : std::nullopt) walks.push_back(std::move(*walk));
  }
}

std::optional<RowWalk::Access> RowWalks::describe(const Loop& loop, CallInst& call, const Primitive& primitive) {
  const bool is_store = primitive.op == Op::store;
  RowWalk::Access access{&call, primitive.space, is_store, payload_of(call, primitive.op).bytes()};
  Value* offset = call.getArgOperand(1);
  const SCEV* sequence = evolution.scalars.getSCEV(offset);
  if (evolution.scalars.isLoopInvariant(sequence, &loop)) {
    access.start = sequence;
  } else if (const auto* steps = dyn_cast<SCEVAddRecExpr>(sequence); steps && steps->getLoop() == &loop) {
    const auto* step = dyn_cast<SCEVConstant>(steps->getStepRecurrence(evolution.scalars));
    if (step && step->getAPInt().isIntN(16))
      access.start = steps->getStart(), access.step = step->getAPInt().getZExtValue();
  }
  const Shape& shape = shapes_.of(offset);
  const bool lies_apart = shape.is_varying || std::abs(shape.offset(1)) >= record_bytes;
  access.is_joined = access.step == access.bytes && access.bytes < record_bytes && lies_apart &&
                     evolution.dominators.dominates(call.getParent(), loop.getLoopLatch()) &&
                     (is_store || all_of(call.users(), IsaPred<ExtractValueInst>));
  return primitive.is_volatile ? std::nullopt : std::optional(access);
}

std::optional<RowWalk> RowWalks::find(const Loop& loop) {
  if (loop.getExitingBlock() != loop.getLoopLatch() || !loop.getExitBlock()) return std::nullopt;
  RowWalk walk{.loop = &loop, .joined_rounds = most_joined_rounds};
  size_t size = 0;
  LoopBlocksRPO blocks(const_cast<Loop*>(&loop));
  blocks.perform(&evolution.loops);
  for (BasicBlock* block : blocks) {
    size += block->size();
    for (Instruction& instruction : *block) {
      const Primitive primitive = unit_.primitives.of(&instruction);
      if (primitive.op == Op::load || primitive.op == Op::store) {
        const auto access = describe(loop, cast<CallInst>(instruction), primitive);
        if (!access) return std::nullopt;
        walk.accesses.push_back(*access);
        if (access->is_joined)
          walk.joined_rounds = std::min<unsigned>(walk.joined_rounds, record_bytes / access->bytes);
      } else if (instruction.mayHaveSideEffects() && primitive.op != Op::fault_if) {
        return std::nullopt;
      }
    }
  }
  walk.joined_rounds = std::bit_floor(std::min<size_t>(walk.joined_rounds, most_copied_instructions / size));
  if (walk.joined_rounds < 2 || walk.accesses.size() > most_row_accesses ||
      none_of(walk.accesses, [](const RowWalk::Access& access) { return access.is_joined; }))
    return std::nullopt;
  // A conflict has to be ruled out before the loop.
  for (const RowWalk::Access& a : walk.accesses) {
    for (const RowWalk::Access& b : walk.accesses) {
      if (RowWalk::may_conflict(a, b) && (!a.start || a.call->getArgOperand(0) != b.call->getArgOperand(0)))
        return std::nullopt;
    }
  }
  walk.repeats = evolution.scalars.getBackedgeTakenCount(&loop);
  const bool is_counted = !isa<SCEVCouldNotCompute>(walk.repeats) &&
                          walk.repeats->getType()->getIntegerBitWidth() >= 16 && !is_ragged(shapes_, walk.repeats);
  return is_counted ? std::optional(std::move(walk)) : std::nullopt;
}

}  // namespace anywarp::jit
