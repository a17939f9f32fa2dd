// A block that is one gang often knows every address in shared memory that it uses, as in the steps of a reduction, a
// scan or a sort. Its shared memory is then a row of vector variables, or *cells*, and its accesses are shuffles. That
// saves the stalls of loading what has just been stored in other pieces.
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "jit/passes/passes.hpp"

namespace anywarp::jit {

using namespace llvm;

namespace {

constexpr int64_t cell_word_bytes = 4;

struct SharedAccess {
  Instruction* instruction;
  int64_t first_word, words;
};

class Promoter {
 public:
  explicit Promoter(Unit& unit)
      : unit_(unit), ir_(unit.context), cell_words_(unit.target.chunk_lanes()), cell_type_(words(cell_words_)) {}

  bool find_accesses() {
    for (Instruction& base : instructions(*unit_.function)) {
      if (context_field_of(*unit_.function, &base) == offsetof(Context, shared) && !follow(base, 0)) return false;
    }
    // A word is spread over the lanes more quickly from memory.
    const size_t singles = count_if(accesses_, [](const SharedAccess& each) { return each.words == 1; });
    return !accesses_.empty() && 2 * singles <= accesses_.size();
  }

  void promote() {
    for (const SharedAccess& access : accesses_) {
      ir_.SetInsertPoint(access.instruction);
      isa<LoadInst>(access.instruction) ? access.instruction->replaceAllUsesWith(load(access)) : store(access);
      access.instruction->eraseFromParent();
    }
  }

 private:
  FixedVectorType* words(int64_t count) { return FixedVectorType::get(ir_.getInt32Ty(), count); }

  bool follow(Instruction& pointer, int64_t offset) {
    return all_of(pointer.uses(), [&](const Use& use) {
      auto* user = cast<Instruction>(use.getUser());
      if (const auto* step = dyn_cast<GetElementPtrInst>(user)) {
        APInt bytes(64, 0);
        return step->accumulateConstantOffset(user->getDataLayout(), bytes) &&
               follow(*user, offset + bytes.getSExtValue());
      }
      // Lanes with nothing to read are sent to the window's start.
      if (isa<SelectInst>(user)) return isa<LoadInst>(pointer);
      if (isa<LoadInst>(user)) return add(*user, user->getType(), offset);
      const auto* call = dyn_cast<IntrinsicInst>(user);
      const bool is_masked = call && call->getIntrinsicID() == Intrinsic::masked_store;
      return (is_masked || isa<StoreInst>(user)) && use.getOperandNo() == 1 &&
             add(*user, user->getOperand(0)->getType(), offset);
    });
  }

  bool add(Instruction& access, const Type* type, int64_t offset) {
    const int64_t bytes = type->getPrimitiveSizeInBits() / 8;
    if (type->getScalarSizeInBits() < 32 || offset % cell_word_bytes != 0 || offset < 0 ||
        offset + bytes > int64_t{engine::shared_window_bytes})
      return false;
    accesses_.push_back({&access, offset / cell_word_bytes, bytes / cell_word_bytes});
    return true;
  }

  // It starts with what the memory holds, which is hardly ever read.
  AllocaInst* cell(int64_t number) {
    AllocaInst*& variable = cells_[number];
    if (variable) return variable;
    BasicBlock& entry = unit_.function->getEntryBlock();
    IRBuilder<> ir(&entry, entry.begin());
    variable = ir.CreateAlloca(cell_type_);
    ir.SetInsertPoint(entry.getFirstNonPHIOrDbgOrAlloca());
    Value* window = load_invariant(ir, ir.getPtrTy(), unit_.function->getArg(0), offsetof(Context, shared));
    ir.CreateStore(load_invariant(ir, cell_type_, window, number * cell_words_ * cell_word_bytes), variable);
    return variable;
  }

  Value* load(const SharedAccess& access) {
    SmallVector<Value*> pieces;
    for (int64_t done = 0; done < access.words; done += cell_words_) {
      const int64_t first = access.first_word + done, count = std::min(cell_words_, access.words - done);
      Value* low = ir_.CreateLoad(cell_type_, cell(first / cell_words_));
      Value* high = ir_.CreateLoad(cell_type_, cell((first + count - 1) / cell_words_));
      pieces.push_back(ir_.CreateShuffleVector(low, high, createSequentialMask(first % cell_words_, count, 0)));
    }
    return ir_.CreateBitCast(pieces.size() == 1 ? pieces[0] : concatenateVectors(ir_, pieces),
                             access.instruction->getType());
  }

  void store(const SharedAccess& access) {
    Value* value = ir_.CreateBitCast(access.instruction->getOperand(0), words(access.words));
    Value* mask = isa<StoreInst>(access.instruction) ? ir_.CreateVectorSplat(1, ir_.getTrue())
                                                     : access.instruction->getOperand(2);
    const int64_t mask_lanes = cast<FixedVectorType>(mask->getType())->getNumElements();
    const int64_t end = access.first_word + access.words;
    for (int64_t number = access.first_word / cell_words_; number * cell_words_ < end; ++number) {
      SmallVector<int, 16> picks(cell_words_, PoisonMaskElem), lanes(cell_words_, mask_lanes);
      for (int64_t place = 0; place < cell_words_; ++place) {
        const int64_t word = number * cell_words_ + place - access.first_word;
        if (word < 0 || word >= access.words) continue;
        picks[place] = word;
        lanes[place] = word * mask_lanes / access.words;
      }
      Value* changes = ir_.CreateShuffleVector(mask, Constant::getNullValue(mask->getType()), lanes);
      Value* old = ir_.CreateLoad(cell_type_, cell(number));
      ir_.CreateStore(ir_.CreateSelect(changes, ir_.CreateShuffleVector(value, picks), old), cell(number));
    }
  }

  Unit& unit_;
  IRBuilder<> ir_;
  const int64_t cell_words_;
  FixedVectorType* cell_type_;
  std::vector<SharedAccess> accesses_;
  std::map<int64_t, AllocaInst*> cells_;
};

}  // namespace

void promote_shared(Unit& unit) {
  if (Promoter promoter(unit); is_one_gang(unit) && promoter.find_accesses()) promoter.promote();
}

}  // namespace anywarp::jit
