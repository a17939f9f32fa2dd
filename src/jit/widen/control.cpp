// Control flow. Uniform branches stay; at the others both sides run in turn, each under its mask.
#include <llvm/IR/ProfDataUtils.h>

#include "jit/passes/passes.hpp"
#include "jit/widen/widener.hpp"

namespace anywarp::jit {

using namespace llvm;
using Lanes = Divergence::Lanes;

namespace {

// The vector instructions that may be written a second time, for gangs whose lanes all take a branch.
constexpr size_t duplication_budget = 1200;
constexpr size_t trivial_instructions = 3;

void for_each_part(const Wide& value, function_ref<void(Value*)> visit) {
  for (Value* base : value.bases) visit(base);
  if (value.is_valid) visit(value.is_valid);
  for (Value* chunk : value.chunks) visit(chunk);
}

}  // namespace

void widen(Unit& unit, const Shapes& shapes) {
  Function* scalar = unit.function;
  Function* wide = Function::Create(scalar->getFunctionType(), Function::ExternalLinkage, "", unit.module);
  Widener(unit, shapes, *wide).widen_function();
  wide->takeName(scalar);
  scalar->eraseFromParent();
  unit.function = wide;
}

Widener::Widener(Unit& unit, const Shapes& shapes, Function& into)
    : unit_(unit),
      shapes_(shapes),
      structure_(shapes.structure),
      function_(into),
      ir_(unit.context, InstSimplifyFolder(unit.module.getDataLayout())),
      chunk_lanes_(std::min(unit.lanes, unit.target.chunk_lanes())),
      chunk_count_(unit.lanes / chunk_lanes_) {}

void Widener::widen_function() {
  ir_.SetInsertPoint(new_block());
  Block* start = new_block();
  ir_.CreateBr(start);
  ir_.SetInsertPoint(start);
  for (const auto [scalar, own] : zip(unit_.function->args(), function_.args())) values_[&scalar] = {.bases = {&own}};
  widen_nest(unit_.function->getEntryBlock(), full_mask());
  ir_.CreateRet(ir_.getInt64(0));
}

void Widener::widen_nest(const Block& block, const Chunks& mask) {
  if (structure_.loops.isLoopHeader(&block)) return widen_loop(*structure_.loops.getLoopFor(&block), mask);
  widen_body(block, mask);
}

void Widener::widen_loop(const Loop& loop, const Chunks& entering) {
  if (!shapes_.divergence.loses_lanes(loop)) return widen_rounds_in_step(*loop.getHeader(), entering, Lanes::all);
  SmallVector<Block*> exiting;
  loop.getExitingBlocks(exiting);
  const auto is_judged = [&](const Block* block) {
    return can_judge(cast<BranchInst>(block->getTerminator())->getCondition());
  };
  const Block& header = *loop.getHeader();
  if (!is_known(entering) || !all_of(exiting, is_judged) || !gains_from_full_mask(header))
    return widen_masked_rounds(header, entering);
  widen_rounds_in_step(header, entering, Lanes::some);
  const Chunks remaining = load_mask(arrivals_[&header].mask);
  when(any(remaining), [&] { widen_masked_rounds(header, remaining); });
}

// The rounds up to the first that a lane leaves.
void Widener::widen_rounds_in_step(const Block& header, const Chunks& mask, Lanes lanes) {
  Block* top = new_block();
  ir_.CreateBr(top);
  ir_.SetInsertPoint(top);
  expect_arrivals(header, lanes);
  arrivals_[&header].next_round = top;
  arrivals_[&header].entered = mask;
  widen_body(header, mask);
  arrivals_[&header].next_round = nullptr;
}

void Widener::widen_masked_rounds(const Block& header, const Chunks& entering) {
  // The builder would fold a phi that has only its first value yet, so the mask goes through a variable.
  const Chunks carried = each_chunk([&](unsigned chunk) { return variable(entering[chunk]->getType()); });
  for (const auto [slot, first] : zip(carried, entering)) ir_.CreateStore(first, slot);
  Block* top = new_block();
  ir_.CreateBr(top);
  ir_.SetInsertPoint(top);
  const Chunks mask = load_mask(carried);
  expect_arrivals(header, Lanes::some);
  widen_body(header, mask);

  const Chunks remaining = load_mask(arrivals_[&header].mask);
  for (const auto [slot, next] : zip(carried, remaining)) ir_.CreateStore(next, slot);
  Block* after = new_block();
  ir_.CreateCondBr(any(remaining), top, after);
  ir_.SetInsertPoint(after);
}

Chunks Widener::load_mask(const Chunks& variables) {
  return each_chunk([&](unsigned chunk) {
    return ir_.CreateLoad(FixedVectorType::get(ir_.getInt1Ty(), chunk_lanes_), variables[chunk]);
  });
}

void Widener::widen_body(const Block& block, const Chunks& mask) {
  for (const PHINode& phi : block.phis()) {
    Wide value = phi_variables(phi);
    const auto load = [&](Value*& slot) {
      Type* type = cast<AllocaInst>(slot)->getAllocatedType();
      slot = ir_.CreateLoad(type, slot);
      if (shapes_.divergence.is_join(&block)) slot = ir_.CreateFreeze(slot);
    };
    for_each(value.bases, load);
    for_each(value.chunks, load);
    if (value.is_valid) load(value.is_valid);
    values_[&phi] = value;
  }
  mask_ = mask;
  for (const Instruction& instruction : make_range(block.getFirstNonPHIIt(), block.getTerminator()->getIterator()))
    widen(instruction);

  const auto later =
      make_filter_range(structure_[&block].children, [&](const Block* child) { return !structure_[child].is_arm; });
  for (const Block* child : later) {
    expect_arrivals(*child, shapes_.divergence.lanes_of(child));
    // Otherwise the values of an enclosing loop's last round would seem to be alive.
    for (const PHINode& phi : child->phis()) {
      for_each_part(phi_variables(phi), [&](Value* slot) {
        ir_.CreateStore(PoisonValue::get(cast<AllocaInst>(slot)->getAllocatedType()), slot);
      });
    }
  }
  widen_branch(block, mask);
  for (const Block* child : later) {
    const Arrival& arrival = arrivals_[child];
    Chunks own = mask;
    Value* is_reached = ir_.getTrue();
    if (arrival.lanes == Lanes::all_or_none) is_reached = ir_.CreateLoad(ir_.getInt1Ty(), arrival.is_reached);
    if (arrival.lanes == Lanes::some) {
      own = load_mask(arrival.mask);
      is_reached = any(own);
    }
    when(is_reached, [&] { widen_nest(*child, own); });
  }
}

void Widener::expect_arrivals(const Block& block, Lanes lanes) {
  Arrival& arrival = arrivals_[&block];
  arrival.lanes = lanes;
  if (lanes == Lanes::all_or_none) {
    arrival.is_reached = variable(ir_.getInt1Ty());
    ir_.CreateStore(ir_.getFalse(), arrival.is_reached);
  }
  if (lanes == Lanes::some) {
    Value* none = splat(ir_.getFalse());
    arrival.mask = each_chunk([&](unsigned) { return variable(none->getType()); });
    for (Value* slot : arrival.mask) ir_.CreateStore(none, slot);
  }
}

void Widener::widen_branch(const Block& block, const Chunks& mask) {
  const auto* branch = dyn_cast<BranchInst>(block.getTerminator());
  if (!branch) return unit_.is_scheduled ? retire_lanes(mask) : void();
  const Block* first = branch->getSuccessor(0);
  if (branch->isUnconditional()) return take_edge(block, *first, mask);
  const Block* second = branch->getSuccessor(1);
  if (!shapes_.divergence.has_branch(&block)) {
    const auto arm = [&](const Block* to) { return take_edge(block, *to, mask), Chunks{}; };
    choose(scalar(branch->getCondition()), Odds::even, [&] { return arm(first); }, [&] { return arm(second); });
    return;
  }

  if (!is_known(mask) || !can_judge(branch->getCondition()))
    return part_lanes(block, mask, vector(branch->getCondition()), is_full(mask));

  const Verdict verdict = judge(branch->getCondition());
  const auto together = [&](Value* all_go, const Block& to, Arm otherwise) {
    const bool is_copied = structure_[&to].is_arm && !structure_.is_back_edge(&block, &to);
    const auto fully = [&] { return take_edge(block, to, mask), Chunks{}; };
    return !is_copied || isa<Constant>(all_go) || gains_from_full_mask(to)
               ? choose(all_go, Odds::even, fully, otherwise)
               : otherwise();
  };
  together(verdict.always, *first, [&] {
    return together(verdict.never, *second,
                    [&] { return part_lanes(block, mask, undecided_vector(branch->getCondition()), false), Chunks{}; });
  });
}

void Widener::part_lanes(const Block& block, const Chunks& mask, const Chunks& holds, bool may_be_full) {
  const Block* first = block.getTerminator()->getSuccessor(0);
  const Block* second = block.getTerminator()->getSuccessor(1);
  Chunks first_mask = both(mask, holds);
  Chunks second_mask = both(mask, each_chunk([&](unsigned chunk) { return ir_.CreateNot(holds[chunk]); }));
  const auto rank = [&](const Block* to) {
    return std::tuple(structure_[to].ending != Structure::Ending::faults, structure_[to].is_arm,
                      structure_[to].position);
  };
  if (rank(second) < rank(first)) {
    std::swap(first, second);
    std::swap(first_mask, second_mask);
  }
  take_divergent_edge(block, *first, first_mask, may_be_full);
  if (structure_[first].ending == Structure::Ending::faults) return take_edge(block, *second, mask);
  take_divergent_edge(block, *second, second_mask, may_be_full);
}

// The mask may be empty.
void Widener::take_divergent_edge(const Block& from, const Block& to, const Chunks& mask, bool may_be_full) {
  if (!structure_[&to].is_arm || structure_.is_back_edge(&from, &to)) return take_edge(from, to, mask);
  const auto partly = [&] {
    const Odds odds = hasBranchWeightMD(*from.getTerminator()) ? Odds::likely : Odds::even;
    return choose(
        ir_.CreateNot(any(mask)), odds, [] { return Chunks{}; }, [&] { return take_edge(from, to, mask), Chunks{}; });
  };
  const auto fully = [&] { return take_edge(from, to, full_mask()), Chunks{}; };
  if (may_be_full && !is_known(mask) && gains_from_full_mask(to)) {
    choose(all(mask), Odds::even, fully, partly);
  } else {
    partly();
  }
}

bool Widener::gains_from_full_mask(const Block& block) {
  size_t size = 0;
  bool accesses_memory = false;
  for (SmallVector<const Block*> pending{&block}; !pending.empty();) {
    const Block* inside = pending.pop_back_val();
    append_range(pending, structure_[inside].children);
    size += chunk_count_ * count_if(*inside, [&](const Instruction& each) {
              return each.getType()->isVoidTy() ? !each.isTerminator() : shapes_.of(&each).is_varying;
            });
    accesses_memory |= any_of(*inside, [&](const Instruction& instruction) {
      const Op op = unit_.primitives.of(&instruction).op;
      return (op == Op::load || op == Op::store || op == Op::atomic) &&
             !shapes_.of(instruction.getOperand(op == Op::atomic ? 2 : 1)).is_uniform();
    });
  }
  if ((!accesses_memory && size > trivial_instructions * chunk_count_) || duplicated_ + size > duplication_budget)
    return false;
  duplicated_ += size;
  return true;
}

void Widener::take_edge(const Block& from, const Block& to, const Chunks& mask) {
  pass_phis(from, to, mask);
  if (structure_[&to].is_arm && !structure_.is_back_edge(&from, &to)) return widen_nest(to, mask);
  const Arrival& arrival = arrivals_.at(&to);
  if (arrival.next_round && (arrival.lanes == Lanes::all || mask == arrival.entered)) {
    ir_.CreateBr(arrival.next_round);
    return ir_.SetInsertPoint(new_block());
  }
  if (arrival.lanes == Lanes::all_or_none) ir_.CreateStore(ir_.getTrue(), arrival.is_reached);
  if (arrival.lanes != Lanes::some) return;

  for (const auto [slot, added] : zip(arrival.mask, mask))
    ir_.CreateStore(ir_.CreateOr(ir_.CreateLoad(added->getType(), slot), added), slot);
}

void Widener::pass_phis(const Block& from, const Block& to, const Chunks& mask) {
  const bool is_join = shapes_.divergence.is_join(&to) && !structure_.loops.isLoopHeader(&to);
  for (const PHINode& phi : to.phis()) {
    const Value* incoming = phi.getIncomingValueForBlock(&from);
    const Wide& slots = phi_variables(phi);
    for (const auto [index, slot] : enumerate(slots.bases))
      ir_.CreateStore(in_lane(incoming, index * shapes_.of(&phi).segment), slot);
    if (slots.is_valid) ir_.CreateStore(validity(incoming), slots.is_valid);
    if (slots.chunks.empty()) continue;
    for (auto [slot, value, lanes] : zip(slots.chunks, vector(incoming), mask)) {
      ir_.CreateStore(is_join ? ir_.CreateSelect(lanes, value, ir_.CreateLoad(value->getType(), slot)) : value, slot);
    }
  }
}

Wide& Widener::phi_variables(const PHINode& phi) {
  const auto [entry, is_new] = phi_variables_.try_emplace(&phi);
  Wide& slots = entry->second;
  if (!is_new) return slots;
  const Shape& shape = shapes_.of(&phi);
  for (unsigned index = 0; !shape.is_varying && index < shape.base_count(); ++index)
    slots.bases.push_back(variable(phi.getType()));
  if (!shape.is_varying && shape.is_guarded) slots.is_valid = variable(ir_.getInt1Ty());
  if (!shape.is_exact())
    slots.chunks = each_chunk([&](unsigned) { return variable(FixedVectorType::get(phi.getType(), chunk_lanes_)); });
  return slots;
}

}  // namespace anywarp::jit
