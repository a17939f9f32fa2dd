// Small pieces of vector code that the rest of the widener builds on.
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/MDBuilder.h>

#include <llvm/Support/SaveAndRestore.h>

#include "jit/widen/widener.hpp"

namespace anywarp::jit {

using namespace llvm;

Chunks Widener::each_chunk(function_ref<Value*(unsigned)> make) {
  Chunks chunks;
  for (unsigned chunk = 0; chunk < chunk_count_; ++chunk) chunks.push_back(make(chunk));
  return chunks;
}

Value* Widener::concatenate(ArrayRef<Value*> vectors) {
  return vectors.size() == 1 ? vectors[0] : concatenateVectors(ir_, vectors);
}

Value* Widener::bits_of(ArrayRef<Value*> mask) {
  return ir_.CreateBitCast(concatenate(mask),
                           ir_.getIntNTy(mask.size() * cast<FixedVectorType>(mask[0]->getType())->getNumElements()));
}

Value* Widener::any(ArrayRef<Value*> mask) { return ir_.CreateIsNotNull(bits_of(ir_.CreateOr(mask))); }

Value* Widener::all(ArrayRef<Value*> mask) {
  Value* bits = bits_of(ir_.CreateAnd(mask));
  return ir_.CreateICmpEQ(bits, Constant::getAllOnesValue(bits->getType()));
}

Value* Widener::any_among(unsigned first, unsigned count) {
  if (count == unit_.lanes) return ir_.getTrue();
  if (count >= chunk_lanes_) return any(ArrayRef(mask_).slice(first / chunk_lanes_, count / chunk_lanes_));
  return ir_.CreateIsNotNull(
      ir_.CreateAnd(bits_of(mask_[first / chunk_lanes_]), maskTrailingOnes<uint64_t>(count) << first % chunk_lanes_));
}

Chunks Widener::both(const Chunks& a, const Chunks& b) {
  return each_chunk([&](unsigned chunk) { return ir_.CreateAnd(a[chunk], b[chunk]); });
}

bool Widener::is_full(ArrayRef<Value*> mask) {
  return all_of(mask,
                [](const Value* chunk) { return isa<Constant>(chunk) && cast<Constant>(chunk)->isAllOnesValue(); });
}

bool Widener::is_known(ArrayRef<Value*> mask) { return all_of(mask, IsaPred<Constant>); }

bool Widener::may_be_active(unsigned lane) const {
  const auto* known = dyn_cast<Constant>(mask_[lane / chunk_lanes_]);
  return !known || !known->getAggregateElement(lane % chunk_lanes_)->isNullValue();
}

// In the highest active one.
Value* Widener::of_last_lane(const Chunks& values) {
  if (is_known(mask_)) {
    unsigned last = unit_.lanes - 1;
    while (last > 0 && !may_be_active(last)) --last;
    return ir_.CreateExtractElement(values[last / chunk_lanes_], last % chunk_lanes_);
  }
  Value* last =
      ir_.CreateXor(ir_.CreateBinaryIntrinsic(Intrinsic::ctlz, bits_of(mask_), ir_.getTrue()), unit_.lanes - 1);
  return spilled_lane(values[0]->getType()->getScalarType(), spill(values, 0), last);
}

AllocaInst* Widener::variable(Type* type) {
  return IRBuilder<>(function_.getEntryBlock().getTerminator()).CreateAlloca(type);
}

// Stack space for a gang's values of 16 bytes, for use within one instruction.
Value* Widener::buffer(unsigned index) {
  while (buffers_.size() <= index) {
    buffers_.push_back(variable(ArrayType::get(ir_.getInt64Ty(), 2 * std::max<unsigned>(unit_.lanes, ptx::warp_size))));
    buffers_.back()->setAlignment(Align(64));
  }
  return buffers_[index];
}

Value* Widener::spill(ArrayRef<Value*> vectors, unsigned buffer_index) {
  for (const auto [index, vector] : enumerate(vectors)) {
    const uint64_t offset = index * vector->getType()->getPrimitiveSizeInBits() / 8;
    ir_.CreateAlignedStore(vector, ir_.CreatePtrAdd(buffer(buffer_index), ir_.getInt64(offset)),
                           commonAlignment(Align(64), offset));
  }
  return buffer(buffer_index);
}

Value* Widener::spilled_lane(Type* type, Value* buffer, Value* lane) {
  return ir_.CreateLoad(type, ir_.CreateGEP(type, buffer, ir_.CreateZExtOrTrunc(lane, ir_.getInt64Ty())));
}

// Lowest lane first.
void Widener::for_each_lane(ArrayRef<Value*> mask, function_ref<void(Value*)> body) {
  const unsigned width = mask.size() * cast<FixedVectorType>(mask[0]->getType())->getNumElements();
  if (is_full(mask)) return for_all_lanes(width, body);
  if (width > 64) {
    for_each_lane(mask.take_front(mask.size() / 2), body);
    return for_each_lane(mask.drop_front(mask.size() / 2),
                         [&](Value* lane) { body(ir_.CreateAdd(lane, ir_.getInt64(width / 2))); });
  }
  Value* lanes = ir_.CreateZExt(bits_of(mask), ir_.getInt64Ty());
  when(ir_.CreateIsNotNull(lanes), [&] {
    AllocaInst* pending = variable(ir_.getInt64Ty());
    ir_.CreateStore(lanes, pending);
    Block* top = new_block();
    ir_.CreateBr(top);
    ir_.SetInsertPoint(top);
    Value* left = ir_.CreateLoad(ir_.getInt64Ty(), pending);
    body(ir_.CreateBinaryIntrinsic(Intrinsic::cttz, left, ir_.getTrue()));
    left = ir_.CreateAnd(left, ir_.CreateSub(left, ir_.getInt64(1)));
    ir_.CreateStore(left, pending);
    Block* after = new_block();
    ir_.CreateCondBr(ir_.CreateIsNotNull(left), top, after);
    ir_.SetInsertPoint(after);
  });
}

void Widener::for_all_lanes(unsigned count, function_ref<void(Value*)> body) {
  constexpr size_t most_unrolled_loops = 12;  // Bounds the time to compile.
  const unsigned unrolled = std::min(count, !is_seldom_ && ++unrolled_loops_ <= most_unrolled_loops ? 8U : 1U);
  AllocaInst* counter = variable(ir_.getInt64Ty());
  ir_.CreateStore(ir_.getInt64(0), counter);
  Block* top = new_block();
  ir_.CreateBr(top);
  ir_.SetInsertPoint(top);
  Value* first = ir_.CreateLoad(ir_.getInt64Ty(), counter);
  for (unsigned lane = 0; lane < unrolled; ++lane) body(ir_.CreateAdd(first, ir_.getInt64(lane)));
  Value* next = ir_.CreateAdd(first, ir_.getInt64(unrolled));
  ir_.CreateStore(next, counter);
  Block* after = new_block();
  ir_.CreateCondBr(ir_.CreateICmpULT(next, ir_.getInt64(count)), top, after);
  ir_.SetInsertPoint(after);
}

Chunks Widener::choose(Value* condition, Odds odds, Arm if_true, Arm if_false) {
  if (const auto* known = dyn_cast<ConstantInt>(condition)) return known->isOne() ? if_true() : if_false();
  std::array blocks{new_block(), new_block()};
  ir_.CreateCondBr(condition, blocks[0], blocks[1],
                   odds == Odds::likely ? MDBuilder(unit_.context).createLikelyBranchWeights() : nullptr);
  Block* after = new_block();
  std::array<Chunks, 2> results;
  for (unsigned arm = 0; arm < 2; ++arm) {
    ir_.SetInsertPoint(blocks[arm]);
    const SaveAndRestore is_seldom(is_seldom_, is_seldom_ || (odds == Odds::likely && arm == 1));
    results[arm] = arm == 0 ? if_true() : if_false();
    blocks[arm] = ir_.GetInsertBlock();
    ir_.CreateBr(after);
  }
  ir_.SetInsertPoint(after);
  Chunks merged;
  for (const auto [first, second] : zip(results[0], results[1])) {
    PHINode* phi = ir_.CreatePHI(first->getType(), 2);
    phi->addIncoming(first, blocks[0]);
    phi->addIncoming(second, blocks[1]);
    merged.push_back(phi);
  }
  return merged;
}

void Widener::when(Value* condition, function_ref<void()> body) {
  choose(condition, Odds::even, [&] { return body(), Chunks{}; }, [] { return Chunks{}; });
}

BasicBlock* Widener::new_block() { return BasicBlock::Create(unit_.context, "", &function_); }

}  // namespace anywarp::jit
