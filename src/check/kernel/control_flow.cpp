#include "check/kernel/control_flow.hpp"

namespace anywarp::check {
namespace {

bool goes_on(const ptx::Instruction& instruction) {
  using enum ptx::Kind;
  const ptx::Kind kind = instruction.kind;
  return instruction.guard || (kind != branch && kind != indexed_branch && kind != ret && kind != exit && kind != trap);
}

// Past any branches that are always taken forwards.
uint32_t destination(const ptx::Function& function, uint32_t index) {
  for (;;) {
    const ptx::Instruction& instruction = function.body[index];
    if (instruction.kind != ptx::Kind::branch || instruction.guard || instruction.targets[0] <= index) return index;
    index = instruction.targets[0];
  }
}

bool is_skippable_in_loop(const ptx::Function& function, size_t barrier, size_t from) {
  const std::vector<ptx::Instruction>& body = function.body;
  const auto where = [&](auto holds) {
    std::vector<bool> marks(body.size());
    for (size_t index = 0; index < body.size(); ++index) marks[index] = holds(index);
    return marks;
  };
  const auto only = [&](size_t one) { return where([&](size_t index) { return index == one; }); };
  const std::vector<bool> barriers = where([&](size_t index) { return body[index].kind == ptx::Kind::barrier; });
  const std::vector<bool> ends =
      where([&](size_t index) { return body[index].kind == ptx::Kind::ret || body[index].kind == ptx::Kind::exit; });
  for (size_t last = barrier; last < body.size(); ++last) {
    if (body[last].kind != ptx::Kind::branch || body[last].targets[0] > barrier) continue;
    const uint32_t first = body[last].targets[0];
    if (find_leading_to(function, only(last), barriers)[first] && !find_leading_to(function, ends, only(first))[from])
      return true;
  }
  return false;
}

}  // namespace

std::vector<bool> find_leading_to(const ptx::Function& function, const std::vector<bool>& goals,
                                  const std::vector<bool>& obstacles) {
  std::vector<bool> leads = goals;
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    for (size_t index = leads.size(); index-- != 0;) {
      if (leads[index] || (!obstacles.empty() && obstacles[index])) continue;
      const ptx::Instruction& instruction = function.body[index];
      leads[index] = (goes_on(instruction) && leads[index + 1]) ||
                     std::ranges::any_of(instruction.targets, [&](uint32_t target) -> bool { return leads[target]; });
      has_grown |= leads[index];
    }
  }
  return leads;
}

// A loop is taken to be the text between a backward branch and its target.
std::vector<bool> find_loop_exits(const ptx::Function& function) {
  const std::vector<ptx::Instruction>& body = function.body;
  std::vector<bool> exits(body.size());
  for (uint32_t last = 0; last < body.size(); ++last) {
    if (body[last].kind != ptx::Kind::branch || body[last].targets[0] > last) continue;
    const uint32_t first = body[last].targets[0];
    const auto leaves = [&](uint32_t next) { return next < first || destination(function, next) > last; };
    for (uint32_t index = first; index <= last; ++index) {
      if (body[index].kind != ptx::Kind::branch || !body[index].guard) continue;
      if (leaves(body[index].targets[0]) || leaves(index + 1)) exits[index] = true;
    }
  }
  return exits;
}

bool Paths::is_skippable(const ptx::Function& function, const ptx::Instruction& barrier, const ptx::Instruction& from) {
  const auto [entry, is_new] = skippable_.try_emplace({&barrier, &from});
  if (is_new)
    entry->second = is_skippable_in_loop(function, &barrier - function.body.data(), &from - function.body.data());
  return entry->second;
}

bool Paths::leads(const ptx::Function& function, const ptx::Instruction& from, const ptx::Instruction& to) {
  std::vector<bool>& leading = leading_to_[&to];
  if (leading.empty()) {
    leading.resize(function.body.size());
    leading[&to - function.body.data()] = true;
    leading = find_leading_to(function, leading);
  }
  return leading[&from - function.body.data()];
}

}  // namespace anywarp::check
