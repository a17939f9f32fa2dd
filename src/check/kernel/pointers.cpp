#include "check/kernel/pointers.hpp"

#include <utility>

#include "support/checking_marks.hpp"

namespace anywarp::check {
namespace {

bool may_carry_pointer(const ptx::Instruction& instruction) {
  constexpr std::string_view opcodes[] = {"mov", "cvta", "add", "sub", "mad", "selp", "and", "or"};
  return instruction.results.size() == 1 && std::ranges::count(opcodes, instruction.opcode) != 0;
}

}  // namespace

std::vector<const Pointer*> trace_pointers(const ptx::Function& function, const ModuleAnnotations& annotations,
                                           std::deque<Pointer>& pointers) {
  std::vector<const Pointer*> bases(function.registers.size());
  std::map<const ptx::Instruction*, Pointer*> marks;
  std::map<uint32_t, const ptx::Instruction*> entries;
  for (const ptx::Instruction& instruction : function.body) {
    const std::string_view comment = annotations.of(instruction).comment;
    const bool is_restricted = comment.starts_with(checking_marks::restrict_comment);
    if (!is_restricted && !comment.starts_with(checking_marks::pointer_comment)) continue;
    const uint32_t place = instruction.source.place;
    bases[instruction.results[0].reg] = marks[&instruction] =
        &pointers.emplace_back(Pointer{comment.substr(comment.rfind(' ') + 1), is_restricted,
                                       function.is_kernel && function.module->facts.places[place].caller == 0,
                                       entries.try_emplace(place, &instruction).first->second});
  }

  const Pointer several;
  const auto base_of = [&](const ptx::Operand& operand) {
    return operand.kind == ptx::Operand::Kind::reg ? bases[operand.reg] : nullptr;
  };
  for (bool has_grown = !marks.empty(); std::exchange(has_grown, false);) {
    for (const ptx::Instruction& instruction : function.body) {
      if (!may_carry_pointer(instruction) || marks.contains(&instruction)) continue;
      const Pointer*& result = bases[instruction.results[0].reg];
      const Pointer* const before = result;
      for (const ptx::Operand& source : instruction.sources) {
        const bool is_subtracted = instruction.opcode == "sub" && &source == &instruction.sources.back();
        if (const Pointer* base = base_of(source))
          result = is_subtracted || (result && result != base) ? &several : base;
      }
      has_grown |= result != before;
    }
  }
  std::ranges::replace(bases, &several, nullptr);
  for (const auto& [instruction, pointer] : marks) {
    // In a loop, a pointer may come from itself.
    const Pointer* argument = base_of(instruction->sources[0]);
    if (argument && argument->entry < pointer->entry) pointer->argument = argument;
  }
  return bases;
}

}  // namespace anywarp::check
