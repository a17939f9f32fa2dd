// A thread that walks along a row of its own gathers one element in each round. Several rounds at a time need one
// record:
//
//   if (no store can meet another access)
//     for (groups = rounds / 8; groups > 0; --groups) { load 8; 8 rounds; store 8; }
//   the loop as it was, for the rounds that are left
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include <deque>

#include "jit/analysis/row_walks.hpp"
#include "jit/passes/passes.hpp"

namespace anywarp::jit {

using namespace llvm;

namespace {

class RoundJoiner {
 public:
  // Only adds instructions, so the analyses still hold for the next loop.
  RoundJoiner(Unit& unit, const RowWalk& walk, ScalarEvolution& evolution)
      : unit_(unit), walk_(walk), loop_(*walk.loop), ir_(loop_.getLoopPreheader()->getTerminator()) {
    SCEVExpander expander(evolution, "rows");
    expander.disableCanonicalMode();
    const auto expand = [&](const SCEV* value) { return expander.expandCodeFor(value, nullptr, ir_.GetInsertPoint()); };
    Value* repeats = expand(walk.repeats);
    rounds_ = ir_.CreateAdd(repeats, ConstantInt::get(repeats->getType(), 1));
    may_join_ = ir_.CreateICmpUGE(rounds_, ConstantInt::get(repeats->getType(), walk.joined_rounds));
    for (const auto [index, later] : enumerate(walk.accesses)) {
      for (const RowWalk::Access& earlier : ArrayRef(walk.accesses).take_front(index)) {
        if (!RowWalk::may_conflict(earlier, later)) continue;
        Value* distance = ir_.CreateSExt(expand(evolution.getMinusSCEV(later.start, earlier.start)), ir_.getInt64Ty());
        may_join_ = ir_.CreateAnd(may_join_, keep_order(earlier, later, distance));
      }
    }
  }

  void copy_loop() {
    BasicBlock *before = loop_.getLoopPreheader(), *latch = loop_.getLoopLatch(), *exit = loop_.getExitBlock();
    BasicBlock *head = new_block(), *after = new_block();
    BasicBlock* rest = before->splitBasicBlock(before->getTerminator());
    before->getTerminator()->eraseFromParent();
    ir_.SetInsertPoint(before);
    ir_.CreateCondBr(may_join_, head, rest);

    ir_.SetInsertPoint(head);
    PHINode* left = ir_.CreatePHI(rounds_->getType(), 2);
    left->addIncoming(rounds_, before);
    SmallVector<Value*> carried;
    for (PHINode& phi : loop_.getHeader()->phis()) {
      carried.push_back(ir_.CreatePHI(phi.getType(), 2));
      cast<PHINode>(carried.back())->addIncoming(phi.getIncomingValueForBlock(rest), before);
    }
    const SmallVector<Value*> firsts = carried;
    std::vector<ValueToValueMapTy> copies(walk_.joined_rounds);
    for (ValueToValueMapTy& copy_of : copies) copy_round(copy_of, carried);

    BasicBlock* last = ir_.GetInsertBlock();
    Constant* joined = ConstantInt::get(left->getType(), walk_.joined_rounds);
    Value* still_left = ir_.CreateSub(left, joined);
    left->addIncoming(still_left, last);
    ir_.CreateCondBr(ir_.CreateICmpUGE(still_left, joined), head, after);
    ir_.SetInsertPoint(after);
    ir_.CreateCondBr(ir_.CreateIsNull(still_left), exit, rest);
    for (PHINode& phi : exit->phis()) phi.addIncoming(in(copies.back(), phi.getIncomingValueForBlock(latch)), after);
    ir_.SetInsertPoint(rest, rest->begin());
    for (const auto [phi, first, next] : zip(loop_.getHeader()->phis(), firsts, carried)) {
      cast<PHINode>(first)->addIncoming(next, last);
      PHINode* resumed = ir_.CreatePHI(phi.getType(), 2);
      resumed->addIncoming(phi.getIncomingValueForBlock(rest), before);
      resumed->addIncoming(next, after);
      phi.setIncomingValueForBlock(rest, resumed);
    }
    for (const RowWalk::Access& access : walk_.accesses) {
      if (access.is_joined) join(access, copies);
    }
  }

 private:
  BasicBlock* new_block() { return BasicBlock::Create(unit_.context, "", unit_.function); }
  static Value* in(const ValueToValueMapTy& copy_of, Value* value) {
    return copy_of.count(value) ? &*copy_of.lookup(value) : value;
  }

  // Whether they never touch the same bytes within a group of rounds, or only in a way that joining leaves alone.
  Value* keep_order(const RowWalk::Access& earlier, const RowWalk::Access& later, Value* distance) {
    const bool are_in_step = earlier.step == later.step;
    Value* rounds = are_in_step ? ir_.getInt64(walk_.joined_rounds) : ir_.CreateZExt(rounds_, ir_.getInt64Ty());
    const auto span = [&](const RowWalk::Access& access) {
      return ir_.CreateAdd(ir_.CreateMul(rounds, ir_.getInt64(access.step)),
                           ir_.getInt64(std::max<int64_t>(0, access.bytes - access.step)));
    };
    Value* lie_apart = ir_.CreateOr(ir_.CreateICmpSGE(distance, span(earlier)),
                                    ir_.CreateICmpSLE(distance, ir_.CreateNeg(span(later))));
    const bool may_coincide = are_in_step && earlier.bytes == later.bytes && later.is_store && later.is_joined;
    return may_coincide ? ir_.CreateOr(lie_apart, ir_.CreateIsNull(distance)) : lie_apart;
  }

  // Appends it to the current block, and leaves in `carried` what the next round starts with.
  void copy_round(ValueToValueMapTy& copy_of, MutableArrayRef<Value*> carried) {
    SmallVector<BasicBlock*> blocks;
    for (BasicBlock* block : loop_.blocks())
      copy_of[block] = blocks.emplace_back(CloneBasicBlock(block, copy_of, "", unit_.function));
    for (const auto [phi, value] : zip(loop_.getHeader()->phis(), carried)) {
      cast<PHINode>(copy_of[&phi])->eraseFromParent();
      copy_of[&phi] = value;
    }
    remapInstructionsInBlocks(blocks, copy_of);
    for (const auto [phi, value] : zip(loop_.getHeader()->phis(), carried))
      value = in(copy_of, phi.getIncomingValueForBlock(loop_.getLoopLatch()));
    ir_.CreateBr(blocks.front());
    auto* latch = cast<BasicBlock>(copy_of[loop_.getLoopLatch()]);
    latch->getTerminator()->eraseFromParent();
    ir_.SetInsertPoint(latch);
  }

  // A load goes where the first was, and a store where the last was.
  void join(const RowWalk::Access& access, ArrayRef<ValueToValueMapTy> copies) {
    const auto calls =
        map_to_vector(copies, [&](const auto& copy_of) { return cast<CallInst>(in(copy_of, access.call)); });
    Primitive primitive = unit_.primitives.of(access.call);
    if (primitive.alignment == 0) primitive.alignment = access.bytes;
    SmallVector<Value*> arguments(calls.front()->arg_begin(), calls.front()->arg_begin() + 2);
    SmallVector<Type*> elements;
    for (CallInst* call : calls) {
      append_range(arguments, drop_begin(call->args(), 2));
      append_range(elements, call->getType()->subtypes());
    }
    ir_.SetInsertPoint(access.is_store ? calls.back() : calls.front());
    CallInst* joined = unit_.primitives.call(
        ir_, primitive, access.is_store ? ir_.getVoidTy() : StructType::get(unit_.context, elements), arguments);
    set_site(*joined, site_of(*access.call));
    for (const auto [round, call] : enumerate(calls)) {
      for (User* user : make_early_inc_range(call->users())) {
        auto* element = cast<ExtractValueInst>(user);
        ir_.SetInsertPoint(element);
        element->replaceAllUsesWith(
            ir_.CreateExtractValue(joined, round * elements.size() / calls.size() + element->getIndices()[0]));
        element->eraseFromParent();
      }
      call->eraseFromParent();
    }
  }

  Unit& unit_;
  const RowWalk& walk_;
  const Loop& loop_;
  IRBuilder<> ir_;
  Value *rounds_, *may_join_;
};

}  // namespace

bool join_rounds(Unit& unit, const Shapes& shapes) {
  RowWalks found(unit, shapes);
  std::deque<RoundJoiner> joiners;
  for (const RowWalk& walk : found.walks) joiners.emplace_back(unit, walk, found.evolution.scalars);
  for (RoundJoiner& joiner : joiners) joiner.copy_loop();
  if (!joiners.empty()) restore_form(unit);
  return !joiners.empty();
}

}  // namespace anywarp::jit
