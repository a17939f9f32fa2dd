#include "check/kernel/traits.hpp"

#include <bit>
#include <unordered_map>
#include <utility>

#include "check/kernel/control_flow.hpp"
#include "check/kernel/spelling.hpp"

namespace anywarp::check {
namespace {

using ptx::Instruction;
using ptx::Kind;

bool is_register(const ptx::Operand& operand) { return operand.kind == ptx::Operand::Kind::reg; }

bool is_move(const Instruction& instruction) {
  const bool is_cast = instruction.kind == Kind::to_generic || instruction.kind == Kind::from_generic;
  return (instruction.opcode == "mov" || is_cast) && instruction.results.size() == 1 && instruction.sources.size() == 1;
}

// Where the values of each register can end up.
class Fates {
 public:
  enum Fate : uint8_t { used = 1, steers = 2, ends_loop = 4, is_guess = 8 };

  explicit Fates(const ptx::Function& function) : fates_(function.registers.size()) {
    const std::vector<bool> exits = find_loop_exits(function);
    while (std::exchange(has_grown_, false)) {
      for (size_t index = function.body.size(); index-- != 0;) trace(function.body[index], exits[index]);
    }
  }

  unsigned of(const ptx::Operand& result) const { return fates_[result.reg]; }
  unsigned of_results(const Instruction& instruction) const {
    unsigned all = 0;
    for (const ptx::Operand& result : instruction.results) all |= of(result);
    return all;
  }

 private:
  void add(uint32_t reg, unsigned fate) {
    has_grown_ |= ((fate | used) & ~fates_[reg]) != 0;
    fates_[reg] |= fate | used;
  }

  unsigned fate_of_source(const Instruction& instruction, size_t index) const {
    const unsigned later = of_results(instruction);
    if (is_move(instruction)) return later;
    // What is passed on or kept in local memory may steer out of our sight.
    const bool is_private = instruction.space == ptx::Space::param || instruction.space == ptx::Space::local;
    if (instruction.kind == Kind::store) return is_private ? steers : used;
    if (instruction.kind == Kind::atomic) return instruction.has("cas") && index == 0 ? is_guess : used;
    return instruction.kind == Kind::compute || instruction.kind == Kind::collective ? later : steers | later;
  }

  void trace(const Instruction& instruction, bool is_loop_exit) {
    if (instruction.guard) add(instruction.guard->reg, steers | (is_loop_exit ? ends_loop : 0));
    if (instruction.address && is_register(instruction.address->base)) {
      add(instruction.address->base.reg, steers);
    }
    for (size_t index = 0; index < instruction.sources.size(); ++index) {
      if (is_register(instruction.sources[index]))
        add(instruction.sources[index].reg, fate_of_source(instruction, index));
    }
  }

  std::vector<uint8_t> fates_;
  bool has_grown_ = true;
};

// Gives the same number to addresses that are computed alike, which the unoptimised code does anew each time.
class AddressNumbers {
 public:
  explicit AddressNumbers(const ptx::Function& function) : definitions_(function.registers.size()) {
    std::vector<bool> is_defined(definitions_.size());
    for (const Instruction& instruction : function.body) {
      for (const ptx::Operand& result : instruction.results) {
        const bool is_pure =
            instruction.results.size() == 1 && (instruction.kind == Kind::compute || is_move(instruction));
        definitions_[result.reg] = is_pure && !is_defined[result.reg] ? &instruction : nullptr;
        is_defined[result.reg] = true;
      }
    }
  }

  // Past any moves.
  uint32_t origin_of(uint32_t reg) const {
    for (int depth = 0; depth < 8 && definitions_[reg] && is_move(*definitions_[reg]); ++depth) {
      if (is_register(definitions_[reg]->sources[0])) reg = definitions_[reg]->sources[0].reg;
    }
    return reg;
  }

  uint64_t of(const Instruction& access) const { return mix(number(access.address->base, 8), access.address->offset); }

 private:
  static uint64_t mix(uint64_t a, uint64_t b) { return (std::rotl(a, 23) ^ b) * 0x9e3779b97f4a7c15 + 1; }

  uint64_t number(const ptx::Operand& operand, int depth) const {
    if (!is_register(operand)) {
      return mix(mix(reinterpret_cast<uint64_t>(operand.variable), operand.bits),
                 static_cast<uint64_t>(operand.special));
    }
    const Instruction* definition = depth == 0 ? nullptr : definitions_[operand.reg];
    if (!definition) return mix(1, operand.reg);
    if (is_move(*definition)) return number(definition->sources[0], depth - 1);
    uint64_t value = std::hash<std::string>{}(definition->spelling);
    for (const ptx::Operand& source : definition->sources) value = mix(value, number(source, depth - 1));
    return value;
  }

  std::vector<const Instruction*> definitions_;
};

// Doing it once more changes nothing, so code may skip it after a plain look at the value.
bool is_idempotent(const Instruction& atomic) {
  return atomic.has("min") || atomic.has("max") || atomic.has("or") || atomic.has("and") || atomic.has("cas");
}

std::unordered_map<const ptx::Variable*, Parameter> number_parameters(const ptx::Function& function) {
  std::unordered_map<const ptx::Variable*, Parameter> numbers;
  for (int index = 0; const ptx::Variable& parameter : function.parameters) numbers[&parameter] = {false, ++index};
  for (int index = 0; const ptx::Variable& result : function.returns) numbers[&result] = {false, --index};
  for (const Instruction& call : function.body) {
    for (int index = 0; const ptx::Variable* argument : call.arguments) numbers[argument] = {true, ++index};
    for (int index = 0; const ptx::Variable* result : call.returns) numbers[result] = {true, --index};
  }
  return numbers;
}

class TraitFinder {
 public:
  TraitFinder(const ptx::Function& function, const ModuleAnnotations& annotations, std::deque<Pointer>& pointers)
      : annotations_(annotations),
        fates_(function),
        addresses_(function),
        parameters_(number_parameters(function)),
        bases_(trace_pointers(function, annotations, pointers)) {
    for (const Instruction& instruction : function.body) {
      if (instruction.kind == Kind::atomic && is_idempotent(instruction))
        last_atomics_[addresses_.of(instruction)] = &instruction;
      if (instruction.kind == Kind::load && instruction.space != ptx::Space::param)
        ++loads_[annotations.of(instruction).expression];
    }
  }

  // In the order of the body.
  Traits of(const Instruction& instruction) {
    Traits traits = traits_of_spelling(instruction);
    const Annotation annotation = annotations_.of(instruction);
    const bool is_cudas = annotation.origin != Origin::user && annotation.origin != Origin::system;
    traits.is_librarys = annotation.origin == Origin::cub || (is_cudas && !instruction.source.is_users);
    traits.is_assembly = annotation.is_assembly;
    traits.is_scaffolding = annotation.origin == Origin::scaffolding;
    if (traits.is_scaffolding && instruction.kind != Kind::operation)
      traits.signal = instruction.kind == Kind::barrier ? Signal::scaffolding_barrier : Signal::none;
    if (instruction.kind == Kind::load) describe_load(instruction, annotation, traits);
    if (instruction.opcode == "setp") describe_comparison(instruction, traits);
    traits.observes = traits.is_strong && (fates_.of_results(instruction) & Fates::used) != 0;
    traits.may_be_widened = traits.is_strong && traits.scalar_bytes == 4 &&
                            (annotation.origin == Origin::libcudacxx || annotation.origin == Origin::cub);
    if (!annotation.comment.empty() && !instruction.results.empty())
      traits.pointer = bases_[instruction.results[0].reg];
    if (!instruction.address) return traits;
    const ptx::Operand& base = instruction.address->base;
    if (is_register(base)) traits.pointer = bases_[base.reg];
    if (const auto found = parameters_.find(base.variable); found != parameters_.end())
      traits.parameter = found->second;
    return traits;
  }

 private:
  void describe_load(const Instruction& load, Annotation annotation, Traits& traits) {
    const unsigned fate = fates_.of_results(load);
    traits.steering = fate & Fates::ends_loop ? Steering::ends_loop
                      : fate & Fates::steers  ? Steering::some
                                              : Steering::none;
    // `old = *p; ... atomicCAS(p, old, new)` and `if (x > *p) atomicMax(p, x)` are right whatever the load sees.
    const auto atomic = last_atomics_.find(addresses_.of(load));
    const bool precedes_atomic = atomic != last_atomics_.end() && atomic->second > &load;
    if (precedes_atomic) looks_[load.results[0].reg] = atomic->second;
    if (fate & Fates::is_guess || precedes_atomic) {
      traits.is_strong = true;
      traits.is_volatile = false;
    }
    const auto siblings = loads_.find(annotation.expression);
    if (load.results.size() > 1 || traits.scalar_bytes == 1) traits.copy = Copy::bytes_or_vector;
    if (siblings != loads_.end() && siblings->second > 1) traits.copy = Copy::members;
  }

  void describe_comparison(const Instruction& comparison, Traits& traits) const {
    for (unsigned index = 0; index < 2; ++index) {
      const ptx::Operand& source = comparison.sources[index];
      const auto look = is_register(source) ? looks_.find(addresses_.origin_of(source.reg)) : looks_.end();
      if (look == looks_.end() || look->second < &comparison) continue;
      traits.guarded_atomic = look->second;
      traits.tested_source = 1 - index;
    }
  }

  const ModuleAnnotations& annotations_;
  Fates fates_;
  AddressNumbers addresses_;
  std::unordered_map<const ptx::Variable*, Parameter> parameters_;
  std::vector<const Pointer*> bases_;
  std::unordered_map<uint64_t, const Instruction*> last_atomics_;  // By address.
  std::unordered_map<uint32_t, const Instruction*> looks_;         // The atomics, by the register of the look.
  std::unordered_map<uint64_t, unsigned> loads_;                   // By expression.
};

// Empty unless the question arises. An optimiser may merge the ends of paths that the source keeps apart.
std::vector<bool> find_before_barriers(const ptx::Function& function, const ModuleAnnotations& annotations) {
  const auto is_barrier = [](const Instruction& instruction) { return instruction.kind == Kind::barrier; };
  if (!function.is_kernel || !annotations.is_for_checking() || std::ranges::none_of(function.body, is_barrier))
    return {};
  std::vector<bool> may_wait;
  for (const Instruction& instruction : function.body) {
    const ptx::Function* callee = instruction.kind == Kind::call ? instruction.sources[0].function : nullptr;
    may_wait.push_back(is_barrier(instruction) ||
                       (instruction.kind == Kind::call && (!callee || !callee->body.empty())));
  }
  return find_leading_to(function, may_wait);
}

}  // namespace

FunctionTraits find_traits(const ptx::Function& function, const ModuleAnnotations& annotations) {
  FunctionTraits all;
  TraitFinder finder(function, annotations, all.pointers);
  const std::vector<bool> is_before_barrier = find_before_barriers(function, annotations);
  for (size_t index = 0; index < function.body.size(); ++index) {
    all.of_instruction.push_back(finder.of(function.body[index]));
    all.of_instruction.back().is_past_barriers = !is_before_barrier.empty() && !is_before_barrier[index];
  }
  return all;
}

bool reads_special(const ptx::Kernel& kernel, ptx::Special special) {
  for (const ptx::Function* function : kernel.functions) {
    for (const Instruction& instruction : function->body) {
      for (const ptx::Operand& source : instruction.sources) {
        if (source.kind == ptx::Operand::Kind::special && source.special == special) return true;
      }
    }
  }
  return false;
}

}  // namespace anywarp::check
