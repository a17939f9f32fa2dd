// A *region* is the code from the kernel's start, or from a barrier, up to the next barriers. Each becomes a loop:
//
//   for (;;) {                                  one phase
//     for (gang = 0; gang < gangs;)
//       switch (state[gang]) {
//         case k: do { restore; region k; save; state[gang] = next; } while (++gang < gangs && state[gang] == k);
//       }
//     if (all have finished) return;
//   }
//
// A phase runs each gang once, which is what a barrier asks for. While any gang has only yielded, phases skip those
// that wait at a real barrier. Scheduled code has further stops, after which it returns at the end of the phase.
//
// Code that follows a stop which may be passed by would be copied into both regions. So an *inner* stop starts none:
// the gang comes back into the middle of the region that it left.
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

#include "jit/passes/passes.hpp"
#include "jit/passes/saved_values.hpp"

namespace anywarp::jit {

using namespace llvm;

namespace {

constexpr uint32_t finished = 0;
// Past this many copies of the kernel, all stops become inner ones.
constexpr size_t most_growth = 4;

// Where gangs stop: a block that holds nothing else, and the one that they resume in.
struct Stop {
  BasicBlock* block;
  BasicBlock* resumption;
};

class Splitter {
 public:
  explicit Splitter(Unit& unit) : unit_(unit), function_(*unit.function), ir_(unit.context) {}

  void run() {
    BasicBlock* entry = &function_.getEntryBlock();
    BasicBlock* start = SplitBlock(entry, entry->getFirstNonPHIOrDbgOrAlloca());
    isolate_stops(Op::barrier, StopPlace::Kind::whole_block_barrier);
    first_yield_ = stops_.size() + 1;
    isolate_stops(Op::yield, StopPlace::Kind::yield);
    first_return_ = stops_.size() + 1;
    isolate_stops(Op::numbered_barrier, StopPlace::Kind::numbered_barrier);
    first_inner_ = stops_.size() + 1;
    isolate_stops(Op::give_way, StopPlace::Kind::turn_over);
    saved_.emplace(unit_, map_to_vector(stops_, [](const Stop& stop) { return stop.resumption; }));
    unit_.gang_frame_bytes = saved_->frame_bytes();

    if (size_of_regions(start) > most_growth * function_.getInstructionCount()) first_inner_ = 1;
    find_sole_exits(start);
    entry->getTerminator()->eraseFromParent();
    ir_.SetInsertPoint(entry);
    build_scheduler();
    BasicBlock* first_region = build_region(start, finished);
    ir_.SetInsertPoint(entry);
    if (unit_.is_scheduled) {
      ir_.CreateCondBr(ir_.CreateIsNotNull(get(field(ir_.getInt8Ty(), offsetof(Context, resumes)))), next_state_,
                       first_region);
    } else {
      ir_.CreateBr(first_region);
    }
    for (uint32_t state = 1; state < first_inner_; ++state) {
      BasicBlock* region = build_region(stops_[state - 1].resumption, state);
      if (!is_whole_[state]) dispatch_->addCase(ir_.getInt32(state), region);
      BranchInst::Create(region, ways_in_[state]);
    }
    EliminateUnreachableBlocks(function_);
    shorten_lifetimes();
  }

 private:
  struct Variable {
    Value* address = nullptr;
    Type* type = nullptr;
  };
  // A way into a region.
  struct Entrance {
    BasicBlock* original;  // Where the gang resumes.
    BasicBlock* block;     // Restores its values.
  };
  using Blocks = SmallSetVector<BasicBlock*, 16>;
  struct Restore {
    LoadInst* load;
    BasicBlock* head;
  };

  void isolate_stops(Op op, StopPlace::Kind kind) {
    SmallVector<Instruction*> calls;
    for (Instruction& instruction : instructions(function_)) {
      if (unit_.primitives.is(&instruction, op)) calls.push_back(&instruction);
    }
    for (Instruction* call : calls) {
      BasicBlock* block = SplitBlock(call->getParent(), call);
      stops_.push_back({block, SplitBlock(block, call->getNextNode())});
      state_of_[block] = stops_.size();
      if (unit_.is_scheduled) unit_.stops.push_back({kind, op == Op::yield ? 0 : point_of(*call)});
      call->eraseFromParent();
    }
  }

  Variable field(Type* type, size_t offset) {
    return {ir_.CreatePtrAdd(function_.getArg(0), ir_.getInt64(offset)), type};
  }
  Value* get(const Variable& variable) { return ir_.CreateLoad(variable.type, variable.address); }
  void set(const Variable& variable, Value* value) { ir_.CreateStore(value, variable.address); }
  void set(const Variable& variable, int value) { set(variable, ConstantInt::get(variable.type, value)); }
  Value* state_address(Value* gang) {
    static_assert(offsetof(WarpState, stop) == 0);
    return ir_.CreatePtrAdd(
        states_, ir_.CreateNUWMul(gang, ir_.getInt64(unit_.is_scheduled ? sizeof(WarpState) : sizeof(uint32_t))));
  }
  BasicBlock* new_block() { return BasicBlock::Create(unit_.context, "", &function_); }

  // Moves to the next gang and gives it, or else ends the phase.
  Value* advance(BasicBlock* after_last) {
    Value* next = ir_.CreateNUWAdd(get(gang_), ir_.getInt64(1));
    set(gang_, next);
    BasicBlock* more = new_block();
    ir_.CreateCondBr(ir_.CreateICmpULT(next, end_gang_), more, after_last);
    ir_.SetInsertPoint(more);
    return next;
  }

  Variable variable(Type* type) {
    const Variable made{IRBuilder<>(&function_.getEntryBlock(), function_.getEntryBlock().begin()).CreateAlloca(type),
                        type};
    if (type->isIntegerTy()) set(made, 0);
    return made;
  }

  void build_scheduler() {
    frames_ = load_invariant(ir_, ir_.getPtrTy(), function_.getArg(0), offsetof(Context, frames));
    gang_ = variable(ir_.getInt64Ty());
    counted_votes_ = variable(ir_.getInt32Ty());
    const Variable only_yielded = variable(ir_.getInt1Ty());
    entrance_ = variable(ir_.getInt32Ty());
    votes_ = variable(ir_.getInt32Ty());
    any_waits_ = variable(ir_.getInt1Ty());
    any_yielded_ = variable(ir_.getInt1Ty());
    if (unit_.is_scheduled) {
      states_ = get(field(ir_.getPtrTy(), offsetof(Context, warps)));
      set(gang_, get(field(ir_.getInt64Ty(), offsetof(Context, first_warp))));
      end_gang_ = get(field(ir_.getInt64Ty(), offsetof(Context, end_warp)));
      must_return_ = field(ir_.getInt8Ty(), offsetof(Context, must_return));
    } else {
      states_ = variable(ArrayType::get(ir_.getInt32Ty(), unit_.gangs)).address;
      end_gang_ = ir_.getInt64(unit_.gangs);
    }

    phase_end_ = new_block();
    next_state_ = new_block();
    BasicBlock* next_phase = new_block();
    BasicBlock* done = new_block();
    BasicBlock* skip = new_block();
    ReturnInst::Create(unit_.context, ir_.getInt64(0), done);

    ir_.SetInsertPoint(phase_end_);
    Value* goes_on = stops_.empty() ? ir_.getFalse() : ir_.CreateOr(get(any_yielded_), get(any_waits_));
    if (unit_.is_scheduled) goes_on = ir_.CreateAnd(goes_on, ir_.CreateIsNull(get(must_return_)));
    ir_.CreateCondBr(goes_on, next_phase, done);

    ir_.SetInsertPoint(next_phase);
    Value* yielded = get(any_yielded_);
    set(only_yielded, yielded);
    set(any_waits_, ir_.CreateAnd(yielded, get(any_waits_)));
    set(any_yielded_, 0);
    set(counted_votes_, get(votes_));
    set(votes_, ir_.CreateSelect(yielded, get(votes_), ir_.getInt32(0)));
    set(gang_, 0);
    ir_.CreateBr(next_state_);

    ir_.SetInsertPoint(next_state_);
    Value* state = ir_.CreateLoad(ir_.getInt32Ty(), state_address(get(gang_)));
    if (first_yield_ <= stops_.size()) {
      state = ir_.CreateSelect(ir_.CreateAnd(get(only_yielded), ir_.CreateICmpULT(state, ir_.getInt32(first_yield_))),
                               ir_.getInt32(finished), state);
    }
    dispatch_ = ir_.CreateSwitch(state, skip);

    ir_.SetInsertPoint(skip);
    advance(phase_end_);
    ir_.CreateBr(next_state_);
  }

  Blocks region_from(BasicBlock* start) const {
    Blocks blocks;
    blocks.insert(start);
    for (size_t index = 0; index < blocks.size(); ++index) {
      const uint32_t state = state_of_.lookup(blocks[index]);
      if (state == finished || state >= first_inner_) blocks.insert_range(successors(blocks[index]));
    }
    return blocks;
  }

  size_t size_of_regions(BasicBlock* start) const {
    size_t size = 0;
    for (uint32_t state = 0; state < first_inner_; ++state) {
      for (const BasicBlock* block : region_from(state == finished ? start : stops_[state - 1].resumption))
        size += block->size();
    }
    return size;
  }

  // A region is whole if every gang comes to it, from a whole region with no other way out. That needs no states.
  void find_sole_exits(BasicBlock* start) {
    std::vector<std::set<uint32_t>> exits(first_inner_);
    for (uint32_t state = 0; state < first_inner_; ++state) {
      for (const BasicBlock* block : region_from(state == finished ? start : stops_[state - 1].resumption)) {
        if (state_of_.contains(block) || isa<ReturnInst>(block->getTerminator()))
          exits[state].insert(state_of_.lookup(block));
      }
      ways_in_.push_back(state == finished ? nullptr : new_block());
    }
    is_whole_.assign(stops_.size() + 1, !unit_.is_scheduled && first_inner_ > stops_.size());
    for (uint32_t state = first_yield_; state <= stops_.size(); ++state) is_whole_[state] = false;
    const auto keeps_gangs_together = [&](uint32_t state) { return is_whole_[state] && exits[state].size() == 1; };
    for (bool has_changed = true; std::exchange(has_changed, false);) {
      for (uint32_t state = 0; state < first_inner_; ++state) {
        for (const uint32_t next : exits[state]) {
          if (next == finished || !is_whole_[next] || keeps_gangs_together(state)) continue;
          is_whole_[next] = false;
          has_changed = true;
        }
      }
    }
    sole_exits_.resize(first_inner_);
    for (uint32_t state = 0; state < first_inner_; ++state) {
      if (keeps_gangs_together(state) && is_whole_[*exits[state].begin()]) sole_exits_[state] = *exits[state].begin();
    }
  }

  BasicBlock* go_on_together(uint32_t next) {
    const IRBuilder<>::InsertPointGuard guard(ir_);
    BasicBlock* block = new_block();
    ir_.SetInsertPoint(block);
    set(counted_votes_, get(votes_));
    for (const Variable& variable : {votes_, gang_, any_waits_}) set(variable, 0);
    next == finished ? static_cast<Value*>(ir_.CreateRet(ir_.getInt64(0))) : ir_.CreateBr(ways_in_[next]);
    return block;
  }

  // Each region's copy of an inner stop has a state of its own.
  uint32_t claim_state(uint32_t stop) {
    if (claimed_stops_.insert(stop).second) return stop;
    unit_.stops.push_back(StopPlace(unit_.stops[stop - 1]));
    return unit_.stops.size();
  }

  // Copies the region that begins at `start`, and gives the way into its loop. `state` is `finished` for the first.
  BasicBlock* build_region(BasicBlock* start, uint32_t state) {
    const Blocks originals = region_from(start);
    ValueToValueMapTy copy_of;
    SmallVector<BasicBlock*> copies;
    for (BasicBlock* original : originals)
      copy_of[original] = copies.emplace_back(CloneBasicBlock(original, copy_of, "", &function_));
    const bool has_inner_stops =
        any_of(originals, [&](const BasicBlock* block) { return state_of_.lookup(block) >= first_inner_; });

    BasicBlock* head = new_block();
    BasicBlock* latch = new_block();
    ir_.SetInsertPoint(head);
    Value* gang = get(gang_);
    Value* frame = ir_.CreatePtrAdd(frames_, ir_.CreateNUWMul(gang, ir_.getInt64(saved_->frame_bytes())));
    Value* number = ir_.CreateTrunc(gang, ir_.getInt32Ty());
    SmallVector<Entrance> entrances{{start, new_block()}};
    SwitchInst* choice = ir_.CreateSwitch(get(entrance_), entrances[0].block);
    const auto way_in = [&](uint32_t entrance) {
      BasicBlock* block = new_block();
      IRBuilder<> at(block);
      at.CreateStore(at.getInt32(entrance), entrance_.address);
      return at.CreateBr(head)->getParent();
    };
    BasicBlock* main_way = way_in(0);

    SmallVector<StoreInst*> saves;
    for (const auto [original, copy] : zip(originals, copies)) {
      for (PHINode& phi : copy->phis()) {
        phi.removeIncomingValueIf([&](unsigned index) { return !originals.contains(phi.getIncomingBlock(index)); },
                                  false);
      }
      const uint32_t stop = state_of_.lookup(original);
      if (stop == finished && !isa<ReturnInst>(copy->getTerminator())) continue;
      const uint32_t next = stop >= first_inner_ ? claim_state(stop) : stop;
      if (stop >= first_inner_) {
        dispatch_->addCase(ir_.getInt32(next), way_in(entrances.size()));
        choice->addCase(ir_.getInt32(entrances.size()), new_block());
        entrances.push_back({stops_[stop - 1].resumption, choice->getSuccessor(entrances.size())});
      }
      copy->getTerminator()->eraseFromParent();
      ir_.SetInsertPoint(copy);
      if (stop != finished) save_and_stop(stop, frame, saves);
      if (!stops_.empty() && !sole_exits_[state] && (next != state || state == finished || has_inner_stops))
        ir_.CreateStore(ir_.getInt32(next), state_address(gang));
      ir_.CreateBr(latch);
    }
    remapInstructionsInBlocks(copies, copy_of);

    ir_.SetInsertPoint(latch);
    Value* next_gang = advance(sole_exits_[state] ? go_on_together(*sole_exits_[state]) : phase_end_);
    Value* is_same = is_whole_[state]    ? nullptr
                     : state != finished ? ir_.CreateICmpEQ(ir_.CreateLoad(ir_.getInt32Ty(), state_address(next_gang)),
                                                            ir_.getInt32(state))
                     : has_inner_stops   ? ir_.CreateIsNull(get(entrance_))
                                         : nullptr;
    is_same ? ir_.CreateCondBr(is_same, main_way, next_state_) : ir_.CreateBr(main_way);

    const size_t first_restore = restores_.size();
    MapVector<Instruction*, SmallVector<BasicBlock*, 1>> restored_in;
    for (const auto [original, block] : entrances) {
      BranchInst::Create(cast<BasicBlock>(copy_of[original]), block);
      for (Instruction* value : saved_->live_at(original)) restored_in[value].push_back(block);
    }
    const SmallPtrSet<BasicBlock*, 16> inside(copies.begin(), copies.end());
    for (const auto& [value, blocks] : restored_in)
      restore(*value, cast_or_null<Instruction>(copy_of.lookup(value)), blocks, inside, frame, number);
    for (BasicBlock* copy : copies) finish_block(*copy, number);
    drop_idle_saves(saves, ArrayRef(restores_).drop_front(first_restore));
    return main_way;
  }

  void save_and_stop(uint32_t stop, Value* frame, SmallVectorImpl<StoreInst*>& saves) {
    exits_.insert(ir_.GetInsertBlock());
    for (Instruction* value : saved_->live_at(stops_[stop - 1].resumption)) {
      if (!saved_->is_recomputed(value)) saves.push_back(ir_.CreateAlignedStore(value, slot(frame, value), Align(1)));
    }
    set(stop < first_yield_ ? any_waits_ : stop < first_return_ ? any_yielded_ : must_return_, 1);
  }

  Value* slot(Value* frame, const Instruction* value) {
    return ir_.CreatePtrAdd(frame, ir_.getInt64(saved_->offset_of(value)));
  }

  Value* recompute(Value* value, Value* gang) {
    auto* instruction = dyn_cast<Instruction>(value);
    if (!instruction || instruction->getParent()->isEntryBlock()) return value;
    if (unit_.primitives.is(value, Op::gang)) return gang;
    Instruction* copy = instruction->clone();
    for (Use& operand : copy->operands()) operand = recompute(operand, gang);
    return ir_.Insert(copy);
  }

  // `copy` is the value's new definition inside the region, if a loop brings it there.
  void restore(Instruction& value, Instruction* copy, ArrayRef<BasicBlock*> entrances,
               const SmallPtrSetImpl<BasicBlock*>& inside, Value* frame, Value* gang) {
    SSAUpdater updater;
    updater.Initialize(value.getType(), "");
    for (BasicBlock* entrance : entrances) {
      ir_.SetInsertPoint(entrance->getTerminator());
      Value* restored = nullptr;
      if (saved_->is_recomputed(&value)) {
        restored = recompute(&value, gang);
      } else {
        restored =
            restores_.emplace_back(ir_.CreateAlignedLoad(value.getType(), slot(frame, &value), Align(1)), entrance)
                .load;
      }
      if (!copy && entrances.size() == 1)
        return value.replaceUsesWithIf(
            restored, [&](const Use& use) { return inside.contains(cast<Instruction>(use.getUser())->getParent()); });
      updater.AddAvailableValue(entrance, restored);
    }
    if (copy) updater.AddAvailableValue(copy->getParent(), copy);
    for (Use& use : make_early_inc_range((copy ? *copy : value).uses())) {
      BasicBlock* block = cast<Instruction>(use.getUser())->getParent();
      if (inside.contains(block) && (!copy || isa<PHINode>(use.getUser()) || block != copy->getParent()))
        updater.RewriteUse(use);
    }
  }

  void finish_block(BasicBlock& block, Value* gang) {
    for (Instruction& instruction : make_early_inc_range(block)) {
      ir_.SetInsertPoint(&instruction);
      const Op op = unit_.primitives.of(&instruction).op;
      if (const auto* phi = dyn_cast<PHINode>(&instruction); phi && phi->hasConstantValue()) {
        instruction.replaceAllUsesWith(phi->hasConstantValue());
      } else if (op == Op::gang || op == Op::read_votes) {
        instruction.replaceAllUsesWith(op == Op::gang ? gang : get(counted_votes_));
      } else if (op == Op::fault_if) {
        ir_.CreateRet(instruction.getOperand(1));
        block.getTerminator()->eraseFromParent();
        instruction.eraseFromParent();
        return;
      } else if (op == Op::add_votes) {
        set(votes_, ir_.CreateAdd(get(votes_), instruction.getOperand(0)));
      } else {
        continue;
      }
      instruction.eraseFromParent();
    }
  }

  static void drop_idle_saves(ArrayRef<StoreInst*> saves, ArrayRef<Restore> restores) {
    DenseMap<const Value*, const Value*> offset_of;
    for (const Restore& restore : restores)
      offset_of[restore.load] = cast<User>(restore.load->getPointerOperand())->getOperand(1);
    for (StoreInst* save : saves) {
      if (offset_of.lookup(save->getValueOperand()) == cast<User>(save->getPointerOperand())->getOperand(1))
        save->eraseFromParent();
    }
  }

  // A restored value is loaded just before its first use, so that a gang's state need not fit in registers.
  void shorten_lifetimes() {
    const DominatorTree dominators(function_);
    const LoopInfo loops(dominators);
    for (const auto [load, head] : restores_) {
      Instruction* first = nullptr;
      for (const Use& use : load->uses()) {
        auto* user = cast<Instruction>(use.getUser());
        if (const auto* phi = dyn_cast<PHINode>(user)) user = phi->getIncomingBlock(use)->getTerminator();
        first = first ? dominators.findNearestCommonDominator(first, user) : user;
      }
      if (!first) continue;
      while (loops.getLoopDepth(first->getParent()) > loops.getLoopDepth(head)) {
        first = dominators.getNode(first->getParent())->getIDom()->getBlock()->getTerminator();
      }
      // Among the saves, one may overwrite this value's place.
      load->moveBefore(exits_.contains(first->getParent()) ? first->getParent()->getFirstInsertionPt()
                                                           : first->getIterator());
    }
  }

  Unit& unit_;
  Function& function_;
  IRBuilder<> ir_;
  std::vector<Stop> stops_;  // A gang that waits at stops_[k] has state k + 1.
  DenseMap<const BasicBlock*, uint32_t> state_of_;
  uint32_t first_yield_ = 0, first_return_ = 0, first_inner_ = 0;
  // These three are by state, with `finished` for the first region.
  std::vector<bool> is_whole_;
  std::vector<std::optional<uint32_t>> sole_exits_;  // If that is whole too.
  std::vector<BasicBlock*> ways_in_;
  DenseSet<uint32_t> claimed_stops_;
  std::optional<SavedValues> saved_;
  std::vector<Restore> restores_;
  SmallPtrSet<const BasicBlock*, 16> exits_;

  Variable gang_, entrance_, any_waits_, any_yielded_, must_return_, votes_, counted_votes_;
  Value *frames_ = nullptr, *states_ = nullptr, *end_gang_ = nullptr;
  BasicBlock *phase_end_ = nullptr, *next_state_ = nullptr;
  SwitchInst* dispatch_ = nullptr;
};

}  // namespace

void split_regions(Unit& unit) { Splitter(unit).run(); }

}  // namespace anywarp::jit
