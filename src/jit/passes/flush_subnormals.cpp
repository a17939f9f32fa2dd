// Under .ftz each source and each result is flushed, which is several times the work of the arithmetic. But most cannot
// be subnormal: they have been flushed already, or are whole multiples of a normal number, as are sums of products of
// halves and integers.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "jit/passes/passes.hpp"

namespace anywarp::jit {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

// What is known of a single, or of a word that holds one.
struct Grain {
  static constexpr int finest = -149, finest_normal = -126, of_half = -24, of_zero = 128;
  static Grain multiple_of(int exponent) { return {std::clamp(exponent, finest, of_zero), exponent >= finest_normal}; }
  Grain either(Grain other) const { return {std::min(exponent, other.exponent), is_normal && other.is_normal}; }
  bool operator==(const Grain&) const = default;

  int exponent = finest;   // It is a whole multiple of two to this power, if it is finite.
  bool is_normal = false;  // Or zero.
};

Grain grain_of_bits(uint32_t bits) {
  constexpr unsigned fraction_bits = 23;
  const int exponent = static_cast<int>(bits >> fraction_bits & 0xff);
  if (bits << 1 == 0) return Grain::multiple_of(Grain::of_zero);
  if (exponent == 0) return {};
  return {Grain::finest + exponent - 1 + std::countr_zero(bits | 1U << fraction_bits), true};
}

class Grains {
 public:
  // Starts from the best case and only ever gives up knowledge, until nothing changes.
  explicit Grains(const Unit& unit) : unit_(unit) {
    const ReversePostOrderTraversal<Function*> order(unit.function);
    for (unsigned round = 0, changes = 1; std::exchange(changes, 0) != 0; ++round) {
      for (const BasicBlock* block : order) {
        for (const Instruction& value : *block) {
          if (value.getType()->getPrimitiveSizeInBits() != 32) continue;
          const Grain before = of(&value);
          Grain grain = derive(value).either(before);
          // A product in a loop would get finer round by round.
          if (round > 2 && grain.exponent != before.exponent) grain.exponent = Grain::finest;
          changes += round == 0 || grain != before;
          grains_[&value] = grain;
        }
      }
    }
  }

  Grain of(const Value* value) const {
    if (const auto* number = dyn_cast<ConstantFP>(value))
      return grain_of_bits(number->getValue().bitcastToAPInt().getZExtValue());
    if (const auto* bits = dyn_cast<ConstantInt>(value)) return grain_of_bits(bits->getZExtValue());
    return isa<Instruction>(value) ? grains_.lookup_or(value, Grain::multiple_of(Grain::of_zero)) : Grain{};
  }

 private:
  Grain derive(const Instruction& value) const {
    const auto in = [&](unsigned index) { return of(value.getOperand(index)); };
    const auto product = [&] { return Grain::multiple_of(in(0).exponent + in(1).exponent); };
    const auto sum = [](Grain a, Grain b) { return Grain::multiple_of(a.either(b).exponent); };
    if (unit_.primitives.is(&value, Op::flush)) return {in(0).exponent, true};
    if (unit_.primitives.is(&value, Op::permute)) return in(0);
    const bool is_arithmetic = isa<BinaryOperator, IntrinsicInst>(value) &&
                               match(value.getOperand(0), m_Intrinsic<Intrinsic::arithmetic_fence>());
    if (is_arithmetic && unit_.flushes_in_hardware) return {.is_normal = true};
    switch (const auto* call = dyn_cast<IntrinsicInst>(&value); call ? call->getIntrinsicID() : 0) {
      case Intrinsic::fma: return sum(product(), in(2));
      case Intrinsic::arithmetic_fence:
      case Intrinsic::fabs:
      case Intrinsic::copysign: return in(0);
      case Intrinsic::minimumnum:
      case Intrinsic::maximumnum: return in(0).either(in(1));
      default: break;
    }
    switch (value.getOpcode()) {
      case Instruction::FAdd:
      case Instruction::FSub: return sum(in(0), in(1));
      case Instruction::FMul: return product();
      case Instruction::SIToFP:
      case Instruction::UIToFP: return Grain::multiple_of(0);
      case Instruction::FPExt: return Grain::multiple_of(Grain::of_half);
      case Instruction::FNeg:
      case Instruction::BitCast: return in(0);
      case Instruction::Select: return in(1).either(in(2));
      case Instruction::PHI: {
        Grain grain = in(0);
        for (const Value* incoming : value.operands()) grain = grain.either(of(incoming));
        return grain;
      }
      default: return {};
    }
  }

  const Unit& unit_;
  DenseMap<const Value*, Grain> grains_;
};

Value* flush(CallInst& call) {
  IRBuilder<> ir(&call);
  Value* value = call.getArgOperand(0);
  const bool has_twice = call.arg_size() == 2;
  const float limit = std::numeric_limits<float>::min() * (has_twice ? 2.0F : 1.0F);
  Value* measure = ir.CreateUnaryIntrinsic(Intrinsic::fabs, call.getArgOperand(has_twice ? 1 : 0));
  Value* is_tiny = ir.CreateFCmpOLT(measure, ConstantFP::get(value->getType(), limit));
  return ir.CreateSelect(is_tiny, ir.CreateCopySign(ConstantFP::getZero(value->getType()), value), value);
}

}  // namespace

void flush_subnormals(Unit& unit) {
  SmallVector<CallInst*> calls;
  for (Instruction& call : instructions(*unit.function)) {
    if (unit.primitives.is(&call, Op::flush)) calls.push_back(cast<CallInst>(&call));
  }
  if (calls.empty()) return;
  const Grains grains(unit);
  const auto are_needed =
      map_to_vector(calls, [&](CallInst* call) { return !grains.of(call->getArgOperand(0)).is_normal; });
  bool has_remarked = false;
  for (const auto [call, is_needed] : zip(calls, are_needed)) {
    if (is_needed && !unit.flushes_in_hardware && call->arg_size() == 2 && !std::exchange(has_remarked, true))
      unit.remark(site_of(*call), "subnormals are flushed by extra instructions");
    call->replaceAllUsesWith(is_needed ? flush(*call) : call->getArgOperand(0));
    call->eraseFromParent();
  }
}

}  // namespace anywarp::jit
