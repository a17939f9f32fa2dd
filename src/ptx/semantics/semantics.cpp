// Finds the row whose pattern an instruction matches.
#include "ptx/semantics/semantics.hpp"

#include <algorithm>
#include <mutex>
#include <unordered_map>

#include "ptx/semantics/table.hpp"

namespace anywarp::ptx {
namespace {

using semantics::Form;
using semantics::Row;
using semantics::spelling_of;
using semantics::Table;

std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(head.size() + 1, text.size()));
  return head;
}

bool allows(std::string_view choice, std::string_view word) {
  if (choice.front() == '{' || choice.front() == '[') choice = choice.substr(1, choice.size() - 2);
  while (!choice.empty()) {
    if (take_until(choice, ',') == word) return true;
  }
  return false;
}

bool matches(const Row& row, const Syntax& syntax) {
  if (row.form.results.size() != syntax.result_count || row.form.sources.size() != syntax.source_count) return false;
  std::string_view pattern = row.pattern;
  if (take_until(pattern, '.') != syntax.opcode) return false;

  std::vector<std::string_view> modifiers(syntax.modifiers.begin(), syntax.modifiers.end());
  std::span<const Type> types = syntax.types;
  while (!pattern.empty()) {
    const std::string_view choice = take_until(pattern, '.');
    const auto modifier = std::ranges::find_if(modifiers, [&](std::string_view word) { return allows(choice, word); });
    if (modifier != modifiers.end()) {
      modifiers.erase(modifier);
    } else if (!types.empty() && allows(choice, spelling_of(types.front()))) {
      types = types.subspan(1);
    } else if (choice.front() != '[') {
      return false;
    }
  }
  return modifiers.empty() && types.empty();
}

// See type_of.
std::vector<Type> resolve(const semantics::TypeList& types, std::optional<Type> named) {
  std::vector<Type> resolved(types.begin(), types.end());
  for (Type& type : resolved) {
    const bool is_open = type >= Type::b8 && type <= Type::b64;
    if (is_open && named && bits_of(*named) == bits_of(type)) type = *named;
  }
  return resolved;
}

Meaning meaning_of(const Form& form, Kind kind, std::span<const Type> types) {
  return {.kind = kind,
          .results = resolve(form.results, types.empty() ? std::nullopt : std::optional(types.front())),
          .sources = resolve(form.sources, types.empty() ? std::nullopt : std::optional(types.back())),
          .writes_carry = form.writes_carry,
          .reads_carry = form.reads_carry,
          .has_members = form.has_members,
          .lanes = form.lanes,
          .shared_lanes = form.shared_lanes};
}

std::string key_of(const Syntax& syntax) {
  std::string key(syntax.opcode);
  for (std::string_view modifier : syntax.modifiers) key.append(".").append(modifier);
  for (Type type : syntax.types) key.append(":").append(spelling_of(type));
  return key + ' ' + std::to_string(syntax.result_count) + ' ' + std::to_string(syntax.source_count);
}

class Instructions {
 public:
  Instructions() {
    using namespace semantics;
    for (auto add_family : {add_moves, add_integer_arithmetic, add_carry_chains, add_logic, add_bit_fields,
                            add_float_arithmetic, add_half_arithmetic, add_approximations, add_approximate_reciprocals,
                            add_comparisons, add_conversions, add_packed_conversions, add_video}) {
      add_family(computations_);
    }
    add_collectives(collectives_);
    add_atomics(atomics_);
  }

  std::optional<Meaning> find(const Syntax& syntax) {
    std::string key = key_of(syntax);
    const std::lock_guard lock(mutex_);
    if (const auto known = found_.find(key); known != found_.end()) return known->second;
    std::optional<Meaning> meaning = search(syntax);
    if (meaning) found_.emplace(std::move(key), *meaning);
    return meaning;
  }

 private:
  // The first row wins, so a family lists its vector forms before the general rule that covers them too.
  std::optional<Meaning> search(const Syntax& syntax) const {
    for (auto [table, kind] : {std::pair(&computations_, Kind::compute), std::pair(&collectives_, Kind::collective),
                               std::pair(&atomics_, Kind::atomic)}) {
      for (const Row& row : table->rows()) {
        if (matches(row, syntax)) return meaning_of(row.form, kind, syntax.types);
      }
    }
    return std::nullopt;
  }

  Table computations_, collectives_, atomics_;
  std::mutex mutex_;
  std::unordered_map<std::string, Meaning> found_;
};

}  // namespace

std::optional<Meaning> find_meaning(const Syntax& syntax) {
  static auto* instructions = new Instructions;  // Never destroyed: kernels may be launched while the process exits.
  return instructions->find(syntax);
}

std::optional<Meaning> find_reduction(std::string_view operation, Type type, bool keeps_subnormals) {
  if (is_integer(type) && (operation == "and" || operation == "or" || operation == "xor"))
    type = bits_of(type) == 64 ? Type::b64 : bits_of(type) == 32 ? Type::b32 : type;
  const std::string_view modifiers[] = {operation, "noftz"};
  return find_meaning(
      {"atom", {modifiers, keeps_subnormals || type == Type::f16 || type == Type::bf16 ? 2U : 1U}, {&type, 1}, 1, 1});
}

}  // namespace anywarp::ptx
