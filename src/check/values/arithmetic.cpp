// An instruction that only moves bits about is run on the shadows too. Any other spoils its whole result.
#include "check/values/follower.hpp"
#include "ptx/semantics/values.hpp"

namespace anywarp::check {
namespace {

using interpreter::Step;
using ptx::semantics::for_each_lane;

constexpr unsigned most_moved_operands = 8;

// How many of its first sources it moves; the rest say how. 0 if it does more than that.
size_t moved_sources(const ptx::Instruction& instruction) {
  constexpr std::pair<std::string_view, size_t> movers[] = {{"shl", 1},  {"shr", 1}, {"bfe", 1}, {"brev", 1},
                                                            {"prmt", 2}, {"shf", 2}, {"bfi", 2}, {"selp", 2}};
  if (instruction.kind != ptx::Kind::compute) return 0;
  if (instruction.opcode == "mov") return instruction.sources.size();
  if (instruction.opcode == "cvt")
    return instruction.modifiers.empty() && std::ranges::all_of(instruction.types, ptx::is_integer);
  const auto* found = std::ranges::find(movers, instruction.opcode, [](const auto& mover) { return mover.first; });
  return found == std::end(movers) ? 0 : found->second;
}

// Bits as a ptx::LaneFunction takes them.
struct alignas(64) OperandRow {
  void fill(const Shadow* shadow, ptx::Type type) {
    const ptx::Storage storage = storage_of(type);
    *this = {};
    if (shadow && storage == ptx::Storage::mask) narrow[0] = shadow->lanes;
    if (shadow && storage == ptx::Storage::wide) wide = shadow->bits;
    if (shadow && storage == ptx::Storage::narrow) std::ranges::copy(shadow->bits, narrow.begin());
  }

  Bits bits(ptx::Type type) const {
    if (storage_of(type) == ptx::Storage::wide) return wide;
    Bits all;
    for (unsigned lane = 0; lane < ptx::warp_size; ++lane)
      all[lane] = type == ptx::Type::pred ? narrow[0] >> lane & 1 : narrow[lane];
    return all;
  }

  void* data(ptx::Type type) { return storage_of(type) == ptx::Storage::wide ? static_cast<void*>(&wide) : &narrow; }

  Bits wide;
  std::array<uint32_t, ptx::warp_size> narrow;
};

// A defined 0 decides an `and`, and a defined 1 an `or`.
Bits combine(const Step& step, const Shadow* left, const Shadow* right) {
  const std::string_view opcode = step.instruction.opcode;
  Bits bits{};
  for_each_lane(step.active, [&](unsigned lane) {
    const uint64_t a = left ? left->bits[lane] : 0, b = right ? right->bits[lane] : 0;
    const auto leaves_open = [&](unsigned index) {
      return opcode == "and" ? step.source(index, lane) : opcode == "or" ? ~step.source(index, lane) : UINT64_MAX;
    };
    bits[lane] = (a & b) | (a != 0 ? a & leaves_open(1) : 0) | (b != 0 ? b & leaves_open(0) : 0);
  });
  return bits;
}

bool keeps_halves_apart(const ptx::Instruction& instruction) {
  const bool has_pairs = instruction.types.size() == 1 &&
                         (instruction.types[0] == ptx::Type::f16x2 || instruction.types[0] == ptx::Type::bf16x2);
  return has_pairs && instruction.kind == ptx::Kind::compute && instruction.opcode != "setp";
}

void spoil_halves(const Shadow& source, Bits& bits) {
  for_each_lane(source.lanes, [&](unsigned lane) {
    for (const uint64_t half : {0xffffU, 0xffff0000U}) bits[lane] |= (source.bits[lane] & half) != 0 ? half : 0;
  });
}

}  // namespace

void Follower::compute(const Step& step, BlockState& block) {
  const ptx::Instruction& instruction = step.instruction;
  RegisterShadows& registers = values_of(step, block).registers;
  const auto shadow_of = [&](const ptx::Operand& source) {
    const Shadow* shadow = registers.find(step, source);
    return shadow && !is_settled(shadow->taint, block, step.warp) ? shadow : nullptr;
  };
  if (std::ranges::none_of(instruction.sources, shadow_of)) return registers.define_results(step);

  const size_t results = instruction.results.size(), count = instruction.sources.size();
  const size_t moved = results + count <= most_moved_operands ? moved_sources(instruction) : 0;
  const bool is_bitwise = instruction.opcode == "and" || instruction.opcode == "or" || instruction.opcode == "xor";
  Taint taint;
  LaneMask spoilt = 0;
  for (size_t index = 0; index < count; ++index) {
    const Shadow* shadow = shadow_of(instruction.sources[index]);
    if (!shadow) continue;
    const bool spoils = index >= moved && !is_bitwise;
    taint.join({shadow->taint.cause, shadow->taint.may_be_padding && !spoils});
    if (!spoils) continue;
    require(step, block, shadow, step.active, Effect::computed);
    spoilt |= shadow->lanes & step.active;
  }

  if (is_bitwise) {
    const Bits bits = combine(step, shadow_of(instruction.sources[0]), shadow_of(instruction.sources[1]));
    return registers.assign(step.depth, instruction.results[0], step.active, bits, taint);
  }
  if (keeps_halves_apart(instruction)) {
    Bits bits{};
    for (const ptx::Operand& source : instruction.sources) {
      if (const Shadow* shadow = shadow_of(source)) spoil_halves(*shadow, bits);
    }
    return registers.assign(step.depth, instruction.results[0], step.active, bits, taint);
  }
  if (moved == 1 && count == 1 && results == 1 && instruction.opcode == "mov") {
    const Bits bits = shadow_of(instruction.sources[0])->bits;
    return registers.assign(step.depth, instruction.results[0], step.active, bits, taint);
  }
  if (moved == 0) {
    for (const ptx::Operand& result : instruction.results)
      registers.assign(step.depth, result, step.active, spoilt, taint);
    return;
  }
  OperandRow rows[most_moved_operands];
  void* operands[most_moved_operands];
  for (size_t index = 0; index < results + count; ++index) {
    const ptx::Operand& operand = index < results ? instruction.results[index] : instruction.sources[index - results];
    rows[index].fill(index < results ? nullptr : shadow_of(operand), operand.type);
    operands[index] = index < results + moved ? rows[index].data(operand.type) : step.source_row(index - results);
  }
  instruction.lanes(operands, step.active);
  for (size_t index = 0; index < results; ++index) {
    Bits bits = rows[index].bits(instruction.results[index].type);
    for_each_lane(spoilt, [&](unsigned lane) { bits[lane] = UINT64_MAX; });
    registers.assign(step.depth, instruction.results[index], step.active, bits, taint);
  }
}

}  // namespace anywarp::check
