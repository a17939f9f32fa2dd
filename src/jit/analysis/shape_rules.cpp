// How each kind of instruction carries shapes from its operands to its result.
#include <llvm/IR/IntrinsicInst.h>

#include "jit/analysis/shapes.hpp"

namespace anywarp::jit {

using namespace llvm;

namespace {

// Offsets past this cannot be tested for wrap-around without wrapping themselves.
constexpr int64_t widest_checked_reach = 1 << 24;

// The low bits of a value, lane by lane, as far as those of its bases are known.
struct LowBits {
  LowBits(const Shape& shape, unsigned most) : shape(shape) {
    count = std::min({(shape.known.Zero | shape.known.One).countr_one(), most, 62U});
    residue = shape.known.One.getLoBits(count).getZExtValue();
  }
  explicit LowBits(const Shape& shape) : LowBits(shape, 64) {}

  int64_t operator[](unsigned lane) const { return static_cast<int64_t>(residue + shape.offset(lane)); }
  // Whether no lane carries into the unknown bits, which are then the same throughout a segment.
  bool hold_all_offsets() const {
    return all_of(seq(shape.lanes), [&](unsigned lane) { return (*this)[lane] >> count == 0; });
  }

  const Shape& shape;
  unsigned count;
  uint64_t residue;
};

KnownBits known_result(const Instruction& instruction, ArrayRef<Shape> in) {
  const Type* type = instruction.getType();
  const unsigned bits = type->isIntegerTy() ? type->getIntegerBitWidth() : 1;
  switch (instruction.getOpcode()) {
    case Instruction::Add: return KnownBits::add(in[0].known, in[1].known);
    case Instruction::Sub: return KnownBits::sub(in[0].known, in[1].known);
    case Instruction::Mul: return KnownBits::mul(in[0].known, in[1].known);
    case Instruction::And: return in[0].known & in[1].known;
    case Instruction::Or: return in[0].known | in[1].known;
    case Instruction::Xor: return in[0].known ^ in[1].known;
    case Instruction::Shl: return KnownBits::shl(in[0].known, in[1].known);
    case Instruction::LShr: return KnownBits::lshr(in[0].known, in[1].known);
    case Instruction::AShr: return KnownBits::ashr(in[0].known, in[1].known);
    case Instruction::UDiv: return KnownBits::udiv(in[0].known, in[1].known);
    case Instruction::URem: return KnownBits::urem(in[0].known, in[1].known);
    case Instruction::ZExt: return in[0].known.zext(bits);
    case Instruction::SExt: return in[0].known.sext(bits);
    case Instruction::Trunc: return in[0].known.trunc(bits);
    case Instruction::Select: return in[1].known.intersectWith(in[2].known);
    default: return {bits};
  }
}

// The operands of one instruction, cut into the same segments.
class Derivation {
 public:
  Derivation(const Instruction& instruction, SmallVector<Shape, 3> operands)
      : instruction_(instruction), in_(std::move(operands)) {
    const unsigned segment =
        min_element(in_, [](const Shape& a, const Shape& b) { return a.segment < b.segment; })->segment;
    for (Shape& operand : in_) operand = operand.with_segment(segment);
    flat_ = Shape::uniform(in_[0].lanes, known_result(instruction, in_));
    flat_.segment = segment;
    flat_.is_guarded = any_of(in_, [](const Shape& operand) { return operand.is_guarded; });
  }

  Shape result() const {
    if (all_of(in_, [](const Shape& operand) { return operand.is_flat(); })) return flat_;
    switch (instruction_.getOpcode()) {
      case Instruction::Add: return sum();
      case Instruction::Sub: return with_offsets([&](unsigned lane) { return offset(0, lane) - offset(1, lane); });
      case Instruction::Mul:
        return is_constant(1) ? scaled(0, constant(1)) : is_constant(0) ? scaled(1, constant(0)) : Shape{};
      case Instruction::Shl:
        return is_constant(1) && constant(1) < 64 ? scaled(0, uint64_t{1} << constant(1)) : Shape{};
      case Instruction::Trunc: return scaled(0, 1);
      case Instruction::SExt: return unless_wrapping(scaled(0, 1), true);
      case Instruction::ZExt: return unless_wrapping(scaled(0, 1), false);
      case Instruction::AShr: return shifted_right(true);
      case Instruction::LShr: return shifted_right(false);
      case Instruction::And: return bitwise(std::bit_and<>{});
      case Instruction::Or: return are_disjoint() ? sum() : bitwise(std::bit_or<>{});
      case Instruction::Xor: return bitwise(std::bit_xor<>{});
      case Instruction::ICmp: return compared();
      default: return {};
    }
  }

  // A flat index divided by a width: most gangs lie within one row.
  Shape divided(bool is_remainder) const {
    if (in_[0].is_flat() && in_[1].is_flat()) return flat_;
    if (!in_[1].is_flat() || !can_be_checked()) return {};
    Shape shape = scaled(0, is_remainder ? 1 : 0);
    shape.is_guarded = true;
    shape.check = Shape::Check::same_quotient;
    return shape;
  }

 private:
  uint64_t offset(unsigned operand, unsigned lane) const { return in_[operand].offset(lane); }
  bool is_constant(unsigned operand) const { return in_[operand].is_flat() && in_[operand].known.isConstant(); }
  uint64_t constant(unsigned operand) const { return in_[operand].known.getConstant().sextOrTrunc(64).getZExtValue(); }

  Shape with_offsets(function_ref<uint64_t(unsigned)> value) const {
    if (flat_.known.getBitWidth() > 64) return {};
    Shape shape = flat_;
    shape.set_offsets(value);
    return shape;
  }
  Shape sum() const {
    return with_offsets([&](unsigned lane) { return offset(0, lane) + offset(1, lane); });
  }
  Shape scaled(unsigned operand, uint64_t factor) const {
    return with_offsets([&](unsigned lane) { return offset(operand, lane) * factor; });
  }

  bool can_be_checked() const {
    const auto [least, greatest] = in_[0].reach(0, in_[0].lanes);
    return in_[0].known.getBitWidth() >= 32 && least > -widest_checked_reach && greatest < widest_checked_reach;
  }

  bool cannot_wrap(bool is_signed) const {
    const Shape& value = in_[0];
    const unsigned bits = value.known.getBitWidth();
    if (LowBits(value, bits - 1).hold_all_offsets()) return true;
    const auto [least, greatest] = value.reach(0, value.lanes);
    const auto fits = [&](const APInt& base, int64_t step) {
      const APInt lane = (is_signed ? base.sext(128) : base.zext(128)) + APInt(128, step, true);
      return is_signed ? lane.isSignedIntN(bits) : lane.isIntN(bits);
    };
    return fits(is_signed ? value.known.getSignedMinValue() : value.known.getMinValue(), least) &&
           fits(is_signed ? value.known.getSignedMaxValue() : value.known.getMaxValue(), greatest);
  }

  Shape unless_wrapping(Shape shape, bool is_signed) const {
    if (shape.is_varying || cannot_wrap(is_signed)) return shape;
    if (!can_be_checked()) return {};
    shape.is_guarded = true;
    shape.check = is_signed ? Shape::Check::signed_wrap : Shape::Check::unsigned_wrap;
    return shape;
  }

  Shape shifted_right(bool is_signed) const {
    if (!is_constant(1) || constant(1) >= 64) return {};
    const uint64_t count = constant(1);
    // The sign bit of every lane is the base's.
    if (count + 1 == in_[0].known.getBitWidth() && cannot_wrap(true) && cannot_wrap(false)) return flat_;
    const LowBits low(in_[0], in_[0].known.getBitWidth() - 1);
    if (count > low.count && !low.hold_all_offsets()) return {};
    return unless_wrapping(with_offsets([&](unsigned lane) { return low[lane] >> count; }), is_signed);
  }

  bool are_disjoint() const {
    return KnownBits::haveNoCommonBitsSet(in_[0].with_segment(1).known, in_[1].with_segment(1).known);
  }

  Shape bitwise(auto combine) const {
    const unsigned count = std::min(LowBits(in_[0]).count, LowBits(in_[1]).count);
    const LowBits a(in_[0], count);
    const LowBits b(in_[1], count);
    // A constant whose high bits are all alike keeps, flips or drops a carry as a whole.
    for (const unsigned mask : {1, 0}) {
      if (!is_constant(mask)) continue;
      const int64_t high = static_cast<int64_t>(constant(mask)) >> count;
      const LowBits& value = mask == 1 ? a : b;
      if (high == 0 || high == -1)
        return with_offsets([&](unsigned lane) { return combine(uint64_t(value[lane]), constant(mask)); });
    }
    if (!a.hold_all_offsets() || !b.hold_all_offsets()) return {};
    return with_offsets([&](unsigned lane) { return combine(a[lane], b[lane]); });
  }

  // `threadIdx.x < 64` is decided by bits that a warp shares.
  Shape compared() const {
    if (!in_[1].is_flat()) return {};
    const auto predicate = cast<ICmpInst>(instruction_).getPredicate();
    if (ICmpInst::isEquality(predicate)) return {};
    const bool is_first_above = ICmpInst::isLT(predicate) || ICmpInst::isGE(predicate);
    const unsigned aligned =
        is_first_above ? in_[1].known.countMinTrailingZeros() : in_[1].known.countMinTrailingOnes();
    return LowBits(in_[0], std::min(aligned, in_[0].known.getBitWidth() - 1)).hold_all_offsets() ? flat_ : Shape{};
  }

  const Instruction& instruction_;
  SmallVector<Shape, 3> in_;
  Shape flat_;
};

// The same in every lane of each segment, with nothing else known.
Shape unknown_but_flat(const Unit& unit, const Instruction& instruction, unsigned segment) {
  Shape shape = Shape::uniform(unit.lanes, known_result(instruction, {}));
  shape.segment = segment;
  return shape;
}

Shape of_lane(const Unit& unit) {
  Shape shape = Shape::uniform(unit.lanes, KnownBits::makeConstant(APInt(32, 0)));
  shape.set_offsets([](unsigned lane) { return lane; });
  return shape;
}

Shape of_gang(const Unit& unit) {
  KnownBits known(32);
  known.Zero.setBitsFrom(Log2_32_Ceil(unit.gangs));
  return Shape::uniform(unit.lanes, known);
}

Shape of_operation(const Unit& unit, const Shapes& shapes, const Instruction& instruction) {
  SmallVector<Shape, 3> operands;
  const auto* call = dyn_cast<CallInst>(&instruction);
  for (const Value* operand : call ? call->args() : instruction.operands()) {
    if (shapes.of(operand).is_varying) return {};
    operands.push_back(shapes.of(operand));
  }
  const Primitive primitive = unit.primitives.of(&instruction);
  const auto derive = [&] { return Derivation(instruction, operands); };
  const auto divide = [&] { return derive().divided(primitive.form->opcode == "rem"); };
  if (primitive.op != Op::divide) {
    if (Shape shape = derive().result(); !shape.is_varying) return shape;
  }
  // Otherwise it can still be done once for each row.
  bool is_flat = true;
  for (Shape& operand : operands) {
    const std::optional<Shape> flat = operand.flattened();
    is_flat &= flat.has_value();
    operand = flat.value_or(operand);
  }
  return primitive.op == Op::divide ? divide() : is_flat ? derive().result() : Shape{};
}

}  // namespace

Shape derive_shape(const Unit& unit, const Shapes& shapes, const Instruction& instruction) {
  const auto operand = [&](unsigned index) -> const Shape& { return shapes.of(instruction.getOperand(index)); };
  const auto per_row = [&](const Shape& source, unsigned longest) {
    const std::optional<Shape> flat = source.flattened();
    return flat && flat->is_exact() ? unknown_but_flat(unit, instruction, std::min(flat->segment, longest)) : Shape{};
  };
  switch (unit.primitives.of(&instruction).op) {
    case Op::lane: return of_lane(unit);
    case Op::gang: return of_gang(unit);
    case Op::load: return per_row(operand(1), unit.lanes);
    case Op::permute: return per_row(operand(1), ptx::warp_size);
    case Op::ballot: return unknown_but_flat(unit, instruction, ptx::warp_size);
    case Op::clock:
    case Op::count_lanes:
    case Op::of_first_lane:
    case Op::lacks_members:
    case Op::read_state:
    case Op::read_votes: return unknown_but_flat(unit, instruction, unit.lanes);
    case Op::pure_lanes:
      return all_of(instruction.operands(), [&](const Value* value) { return shapes.of(value).is_uniform(); })
                 ? unknown_but_flat(unit, instruction, unit.lanes)
                 : Shape{};
    case Op::divide:
    case Op::packed:
    case Op::none: break;
    default: return {};
  }
  if (isa<SelectInst>(instruction) && operand(0).is_uniform()) return operand(1).merged(operand(2));
  return of_operation(unit, shapes, instruction);
}

}  // namespace anywarp::jit
