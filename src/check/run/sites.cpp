#include "check/run/sites.hpp"

namespace anywarp::check {
namespace {

// Deeper calls are not told apart, so that a recursion has few sites.
constexpr size_t most_calls = 12;

void add_users_lines(engine::Place place, std::vector<report::Line>& lines) {
  const ptx::Module& module = *place.function->module;
  const ptx::SourceLine& source = place.instruction->source;
  const auto add = [&](const std::string& file, uint32_t line) {
    if (line != 0 && std::ranges::count(lines, report::Line{file, line}) == 0) lines.push_back({file, line});
  };
  if (source.is_users && module.files.contains(source.file)) add(module.files.at(source.file), source.line);
  for (uint32_t index = source.place; index != 0; index = module.facts.places[index].caller) {
    const SourceFacts::Place& inlined = module.facts.places[index];
    const SourceFacts::File& file = module.facts.files[inlined.file];
    if (file.origin == Origin::user) add(module.files.at(inlined.file + 1), inlined.line);
  }
}

}  // namespace

report::Location location_of(std::span<const engine::Place> calls) {
  std::vector<report::Line> lines;
  for (const engine::Place place : calls) add_users_lines(place, lines);
  if (!lines.empty())
    return {.file = lines[0].file, .line = lines[0].line, .callers = {lines.begin() + 1, lines.end()}};
  const auto [function, instruction] = calls.front();
  const auto file = function->module->files.find(instruction->source.file);
  if (file == function->module->files.end()) return {.line = instruction->ptx_line};
  return {file->second, instruction->source.line};
}

Site& Sites::in_call(const interpreter::Step& step) {
  const uint64_t path = step.depth > most_calls ? 1 : step.call_path();
  Site*& known = in_calls_[path * 0x9e3779b97f4a7c15 + reinterpret_cast<uint64_t>(&step.instruction)];
  return *(known ? known : known = &add(step.calls(), step.blame()));
}

Site& Sites::add(std::vector<engine::Place> calls, engine::Place blamed) {
  const Traits& traits = kernel_.traits_of(*calls[0].function, *calls[0].instruction);
  return all_.emplace_back(Site{static_cast<uint32_t>(all_.size()), traits, std::move(calls),
                                kernel_.traits_of(*blamed.function, *blamed.instruction).ordinal});
}

}  // namespace anywarp::check
