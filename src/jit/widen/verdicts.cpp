// Decides a condition for a whole gang with a few scalar comparisons. `column < width` holds in every lane if it holds
// for the greatest column, and most gangs are of one mind, so most never compute a mask.
#include <llvm/IR/PatternMatch.h>

#include "jit/widen/widener.hpp"

namespace anywarp::jit {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

constexpr unsigned deepest_condition = 8;
constexpr unsigned most_judged_segments = 4;

bool has_short_reach(const Shape& shape) {
  if (shape.is_varying || shape.base_count() > most_judged_segments || shape.known.getBitWidth() < 32) return false;
  return all_of(shape.offsets, [](int64_t offset) { return isInt<24>(offset); });
}

}  // namespace

bool Widener::can_judge(const Value* condition, unsigned depth) const {
  if (shapes_.of(condition).is_uniform()) return true;
  if (const auto* comparison = dyn_cast<ICmpInst>(condition)) {
    return all_of(comparison->operand_values(), [&](const Value* side) { return has_short_reach(shapes_.of(side)); });
  }
  const bool combines = match(condition, m_LogicalOp()) || match(condition, m_Not(m_Value()));
  return combines && depth < deepest_condition &&
         all_of(cast<User>(condition)->operand_values(), [&](const Value* part) { return can_judge(part, depth + 1); });
}

Widener::Verdict Widener::judge(const Value* condition) {
  if (shapes_.of(condition).is_uniform()) return {scalar(condition), ir_.CreateNot(scalar(condition))};
  if (const auto* comparison = dyn_cast<ICmpInst>(condition)) return judge_comparison(*comparison);
  const Value* left = nullptr;
  const Value* right = nullptr;
  if (match(condition, m_Not(m_Value(left)))) return judge(left).negated();
  const bool is_and = match(condition, m_LogicalAnd(m_Value(left), m_Value(right)));
  if (!is_and) match(condition, m_LogicalOr(m_Value(left), m_Value(right)));
  const Verdict a = is_and ? judge(left) : judge(left).negated();
  const Verdict b = is_and ? judge(right) : judge(right).negated();
  const Verdict both{ir_.CreateAnd(a.always, b.always), ir_.CreateOr(a.never, b.never)};
  return is_and ? both : both.negated();
}

Widener::Verdict Widener::judge_comparison(const ICmpInst& comparison) {
  const Value* a = comparison.getOperand(0);
  const Value* b = comparison.getOperand(1);
  ICmpInst::Predicate predicate = comparison.getPredicate();
  if (ICmpInst::isGT(predicate) || ICmpInst::isGE(predicate)) {
    std::swap(a, b);
    predicate = ICmpInst::getSwappedPredicate(predicate);
  }
  Value* is_valid = ir_.CreateAnd(validity(a), validity(b));
  Verdict verdict{is_valid, is_valid};
  const unsigned segment = std::min(shapes_.of(a).segment, shapes_.of(b).segment);
  for (unsigned first = 0; first < unit_.lanes; first += segment) {
    unsigned begin = first, end = first + segment;
    while (begin < end && !may_be_active(begin)) ++begin;
    while (begin < end && !may_be_active(end - 1)) --end;
    if (begin == end) continue;
    const auto bounds = [&](const Value* side) {
      const auto [least, greatest] = shapes_.of(side).reach(begin, end - begin);
      Value* base = in_lane(side, begin);
      return std::pair(ir_.CreateAdd(base, ConstantInt::getSigned(base->getType(), least)),
                       ir_.CreateAdd(base, ConstantInt::getSigned(base->getType(), greatest)));
    };
    const auto [a_low, a_high] = bounds(a);
    const auto [b_low, b_high] = bounds(b);
    Verdict own{};
    if (comparison.isEquality()) {
      // The differences lie in an interval, which may wrap around.
      Value* width = ir_.CreateAdd(ir_.CreateSub(a_high, a_low), ir_.CreateSub(b_high, b_low));
      own = {ir_.CreateAnd(ir_.CreateIsNull(width), ir_.CreateICmpEQ(a_low, b_low)),
             ir_.CreateICmpUGT(ir_.CreateSub(b_high, a_low), width)};
      if (predicate == ICmpInst::ICMP_NE) own = own.negated();
    } else {
      const auto at_most = comparison.isSigned() ? ICmpInst::ICMP_SLE : ICmpInst::ICMP_ULE;
      Value* no_wrap = ir_.CreateAnd(ir_.CreateICmp(at_most, a_low, a_high), ir_.CreateICmp(at_most, b_low, b_high));
      own = {ir_.CreateAnd(no_wrap, ir_.CreateICmp(predicate, a_high, b_low)),
             ir_.CreateAnd(no_wrap, ir_.CreateNot(ir_.CreateICmp(predicate, a_low, b_high)))};
    }
    verdict = {ir_.CreateAnd(verdict.always, own.always), ir_.CreateAnd(verdict.never, own.never)};
  }
  return verdict;
}

// The lanes of a condition that can be judged, computed only here.
Chunks Widener::undecided_vector(const Value* condition) {
  if (!condition->getType()->isIntegerTy(1) || shapes_.of(condition).is_uniform())
    return seldom_needed_vector(condition);
  return apply_to_chunks(cast<Instruction>(*condition), [&](const Value* part) { return undecided_vector(part); });
}

}  // namespace anywarp::jit
