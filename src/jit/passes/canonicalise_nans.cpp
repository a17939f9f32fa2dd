// A GPU's f32 arithmetic has one NaN, 0x7fffffff. A CPU makes another and passes payloads on, so on x86 a program would
// print "-nan". Mending each operation would cost a third of the speed; a NaN stays one, so mending the last is enough.
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "jit/passes/passes.hpp"

namespace anywarp::jit {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

using Values = SmallSetVector<Value*, 32>;

constexpr uint32_t canonical_nan = 0x7fffffff;

bool changes_only_sign(const Value* value) {
  const auto* intrinsic = dyn_cast<IntrinsicInst>(value);
  return isa<UnaryOperator>(value) ||
         (intrinsic && is_contained({Intrinsic::fabs, Intrinsic::copysign}, intrinsic->getIntrinsicID()));
}

bool widens_half(const Value* value) { return isa<FPExtInst>(value) && value->getType()->isFloatTy(); }

bool is_arithmetic(const Value* value) {
  if (widens_half(value)) return true;
  return value->getType()->isFloatTy() && isa<BinaryOperator, IntrinsicInst>(value) && !changes_only_sign(value);
}

class Mender {
 public:
  explicit Mender(Unit& unit) : unit_(unit) {
    for (Instruction& instruction : instructions(*unit.function)) {
      if (widens_half(&instruction)) skip_mending_of_half(instruction.getOperandUse(0));
      if (is_arithmetic(&instruction)) computed_.insert(&instruction);
    }
    spread(computed_);
    for (Value* value : computed_) {
      const auto is_foreign = [&](const Use& use) {
        return passes_on(use) && !computed_.contains(use) && !is_plain_number(use);
      };
      if (changes_only_sign(value) || any_of(cast<User>(value)->operands(), is_foreign)) mixed_.insert(value);
    }
    spread(mixed_);
  }

  void run() {
    SmallVector<Use*> pending;
    for (Value* value : computed_) {
      for (Use& use : value->uses()) {
        if (sees_bits(use)) pending.push_back(&use);
      }
    }
    for (DenseSet<Value*> followed; !pending.empty();) {
      Use& use = *pending.pop_back_val();
      if (!mixed_.contains(use)) {
        mend(use);
      } else if (followed.insert(use).second) {
        for (Use& source : cast<User>(use)->operands()) {
          if (passes_on(source) && computed_.contains(source)) pending.push_back(&source);
        }
      }
    }
  }

 private:
  // Any NaN will do for a half that is widened again.
  static void skip_mending_of_half(Use& half) {
    Value *single = nullptr, *bits = nullptr;
    if (match(half.get(), m_BitCast(m_Select(m_SpecificFCmp(FCmpInst::FCMP_UNO, m_Value(single), m_Deferred(single)),
                                             m_SpecificInt(0x7fff), m_Value(bits)))) &&
        match(bits, m_BitCast(m_FPTrunc(m_Specific(single)))))
      half = cast<Instruction>(bits)->getOperand(0);
  }

  bool passes_on(const Use& use) const {
    const User* user = use.getUser();
    if (isa<SelectInst>(user)) return use.getOperandNo() != 0;
    if (unit_.primitives.is(user, Op::permute)) return use.getOperandNo() == 0;
    return isa<PHINode, BitCastInst>(user) || (changes_only_sign(user) && !isa<Function>(use));
  }

  bool sees_bits(const Use& use) const {
    const Primitive primitive = unit_.primitives.of(use.getUser());
    const bool is_math_library = primitive.op == Op::pure_lanes && !primitive.form;
    const bool is_float_input = use->getType()->isFloatTy() && !isa<FPExtInst>(use.getUser());
    return !passes_on(use) && !is_float_input && !is_math_library;
  }

  static bool is_plain_number(const Value* value) {
    if (const auto* bits = dyn_cast<ConstantInt>(value))
      return !APFloat(APFloat::IEEEsingle(), bits->getValue()).isNaN();
    return isa<ConstantFP>(value) && !cast<ConstantFP>(value)->isNaN();
  }

  void spread(Values& values) const {
    for (size_t index = 0; index < values.size(); ++index) {
      for (Use& use : values[index]->uses()) {
        if (passes_on(use)) values.insert(use.getUser());
      }
    }
  }

  static void mend(Use& use) {
    auto* user = cast<Instruction>(use.getUser());
    IRBuilder<> ir(isa<PHINode>(user) ? cast<PHINode>(user)->getIncomingBlock(use)->getTerminator() : user);
    Value* number = ir.CreateBitCast(use, ir.getFloatTy());
    Value* bits = ir.CreateSelect(ir.CreateFCmpUNO(number, number), ir.getInt32(canonical_nan),
                                  ir.CreateBitCast(use, ir.getInt32Ty()));
    use = ir.CreateBitCast(bits, use->getType());
  }

  Unit& unit_;
  Values computed_;  // May be a NaN of the CPU's.
  Values mixed_;     // May also be bits that have to stay as they are.
};

}  // namespace

void canonicalise_nans(Unit& unit) { Mender(unit).run(); }

}  // namespace anywarp::jit
