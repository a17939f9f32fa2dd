// PTX ISA, "Floating-Point Instructions". The approximate transcendentals are in math/.
#include "ptx/semantics/floats.hpp"
#include "ptx/semantics/table.hpp"

namespace anywarp::ptx::semantics {
namespace {

// Runs `last` on the result of `first`.
Form followed_by(Form first, const Form& last) {
  first.lanes = keep([before = first.lanes, after = last.lanes](void* const* operands, LaneMask active) {
    before(operands, active);
    void* const in_place[] = {operands[0], operands[0]};
    after(in_place, active);
  });
  return first;
}

struct Operation {
  std::string_view opcode;
  std::string_view to_nearest;  // The modifiers that give the nearest result. Ours is exact for the approximate ones.
  bool may_saturate = false;
};

void add_rounding_modes(Table& table, const Operation& operation, std::string_view ending, const Form& form) {
  for (const RoundingMode& mode : rounding_modes) {
    const std::string_view modifiers = mode.rounding == Rounding::nearest ? operation.to_nearest : mode.to_float;
    const Form plain = rounded(form, mode.rounding);
    table.add({operation.opcode, modifiers, ending}, plain);
    if (operation.may_saturate) {
      table.add({operation.opcode, modifiers, "sat", ending},
                followed_by(plain, common([](float a) { return saturate(a); })));
    }
  }
}

// A product or quotient can round up to the least normal number only because subnormals are so coarse. A GPU flushes
// it all the same, which `twice`, the same operation with double the result, finds out.
float flush_if_tiny(float result, float twice) {
  const bool is_tiny = std::abs(twice) < 2 * std::numeric_limits<float>::min();
  return is_tiny ? std::copysign(0.0F, result) : canonical(result);
}

// div.approx multiplies by the reciprocal, which is zero where it would be subnormal.
float approximate_divisor(float b) { return std::abs(b) > 0x1p126F ? b * INFINITY : b; }

template <class Float>
void add_precision(Table& table) {
  constexpr bool is_single = sizeof(Float) == 4;
  auto add_rounded = [&](const Operation& operation, auto definition, auto with_ftz) {
    add_rounding_modes(table, operation, spelling_of<Float>(), common(definition));
    if constexpr (is_single) add_rounding_modes(table, operation, "ftz.f32", common(flushing(with_ftz)));
  };
  auto add_exact = [&](std::string_view name, auto definition) {
    table.add({name, spelling_of<Float>()}, common(definition));
    if constexpr (is_single) table.add({name, "ftz.f32"}, common(flushing(definition)));
  };

  auto sum = [](Float a, Float b) { return canonical(a + b); };
  auto difference = [](Float a, Float b) { return canonical(a - b); };
  auto root = [](Float a) { return canonical(std::sqrt(a)); };
  add_rounded({"add", "[rn]", is_single}, sum, sum);
  add_rounded({"sub", "[rn]", is_single}, difference, difference);
  add_rounded({"sqrt", is_single ? "{rn,approx}" : "rn"}, root, root);
  add_rounded(
      {"mul", "[rn]", is_single}, [](Float a, Float b) { return canonical(a * b); },
      [](float a, float b) { return flush_if_tiny(a * b, (a + a) * b); });
  for (const std::string_view opcode : {"fma", "mad"}) {
    add_rounded(
        {opcode, "rn", is_single}, [](Float a, Float b, Float c) { return canonical(std::fma(a, b, c)); },
        [](float a, float b, float c) { return flush_if_tiny(std::fma(a, b, c), std::fma(a + a, b, c + c)); });
  }
  add_rounded(
      {"div", is_single ? "{rn,full}" : "rn"}, [](Float a, Float b) { return canonical(a / b); },
      [](float a, float b) { return flush_if_tiny(a / b, (a + a) / b); });
  add_rounded(
      {"rcp", "rn"}, [](Float a) { return canonical(1 / a); }, [](float a) { return flush_if_tiny(1 / a, 2 / a); });

  if constexpr (is_single) {
    table.add({"div.approx", "f32"}, common([](float a, float b) { return canonical(a / approximate_divisor(b)); }));
    table.add({"div.approx", "ftz.f32"}, common(flushing([](float a, float b) {
                return flush_if_tiny(a / approximate_divisor(b), (a + a) / approximate_divisor(b));
              })));
  }
  add_exact("rsqrt.approx", [](Float a) { return canonical(1 / std::sqrt(a)); });
  add_exact("abs", [](Float a) { return std::abs(a); });
  add_exact("neg", [](Float a) { return -a; });
  add_exact("min", [](Float a, Float b) { return canonical(minimum(a, b)); });
  add_exact("max", [](Float a, Float b) { return canonical(maximum(a, b)); });
  table.add({"copysign", spelling_of<Float>()}, common([](Float sign, Float a) { return std::copysign(a, sign); }));
}

template <class Float>
void add_property_tests(Table& table) {
  auto add = [&](std::string_view property, bool (*holds)(Float)) {
    table.add({"testp", property, spelling_of<Float>()}, rare([holds](Float a) { return holds(a); }));
  };
  add("finite", [](Float a) { return std::isfinite(a); });
  add("infinite", [](Float a) { return std::isinf(a); });
  add("number", [](Float a) { return !std::isnan(a); });
  add("notanumber", [](Float a) { return std::isnan(a); });
  add("normal", [](Float a) { return std::isnormal(a) || a == 0; });
  add("subnormal", [](Float a) { return std::fpclassify(a) == FP_SUBNORMAL; });
}

}  // namespace

void add_float_arithmetic(Table& table) {
  add_precision<float>(table);
  add_precision<double>(table);
  table.add("rsqrt.approx.ftz.f64", rare(flushing([](double a) { return 1 / std::sqrt(a); })));
  for (const Extreme& extreme : extremes) {
    table.add({extreme.spelling, "f32"}, rare([&extreme](float a, float b) { return extreme(a, b); }));
    table.add({extreme.spelling, "ftz.f32"},
              rare([&extreme](float a, float b) { return extreme(flush_subnormal(a), flush_subnormal(b)); }));
  }
  add_property_tests<float>(table);
  add_property_tests<double>(table);
}

}  // namespace anywarp::ptx::semantics
