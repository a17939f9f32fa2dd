// A record is a line: two slashes, a letter for its kind, and fields that each follow a tab.
#include "support/source_facts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace anywarp {
namespace {

constexpr std::string_view heading = "// anywarp source facts\n";

std::string escaped(std::string_view text) {
  std::string plain;
  for (const unsigned char byte : text) {
    byte < ' ' || byte > '~' || byte == '%' ? plain += fmt::format("%{:02x}", byte) : plain += static_cast<char>(byte);
  }
  return plain;
}

class Fields {
 public:
  explicit Fields(std::string_view line) : rest_(line) {}

  uint32_t number() { return number_in(next(), 10); }

  std::string text() {
    std::string bytes;
    for (std::string_view field = next(); !field.empty();) {
      const bool is_escape = field[0] == '%' && field.size() >= 3;
      bytes += is_escape ? static_cast<char>(number_in(field.substr(1, 2), 16)) : field[0];
      field.remove_prefix(is_escape ? 3 : 1);
    }
    return bytes;
  }

 private:
  static uint32_t number_in(std::string_view digits, int base) {
    uint32_t value = 0;
    std::from_chars(digits.begin(), digits.end(), value, base);
    return value;
  }

  std::string_view next() {
    const size_t tab = rest_.find('\t');
    rest_.remove_prefix(tab == rest_.npos ? rest_.size() : tab + 1);
    return rest_.substr(0, rest_.find('\t'));
  }

  std::string_view rest_;
};

bool is_sound(const SourceFacts& facts) {
  for (size_t index = 1; index < facts.places.size(); ++index) {
    const SourceFacts::Place& place = facts.places[index];
    if (place.file >= facts.files.size() || place.function >= facts.functions.size() || place.caller >= index)
      return false;
  }
  return std::ranges::all_of(facts.variables, [&](const auto& each) { return each.place < facts.places.size(); });
}

}  // namespace

std::string as_comments(const SourceFacts& facts) {
  std::string text(heading);
  for (const auto& [path, origin] : facts.files)
    text += fmt::format("//f\t{}\t{}\n", escaped(path), static_cast<int>(origin));
  for (const std::string& name : facts.functions) text += fmt::format("//n\t{}\n", escaped(name));
  for (size_t index = 1; index < facts.places.size(); ++index) {
    const auto& [file, line, column, function, caller] = facts.places[index];
    text += fmt::format("//p\t{}\t{}\t{}\t{}\t{}\n", file, line, column, function, caller);
  }
  for (const auto& [symbol, owner, name, type, place] : facts.variables)
    text +=
        fmt::format("//v\t{}\t{}\t{}\t{}\t{}\n", escaped(symbol), escaped(owner), escaped(name), escaped(type), place);
  for (const auto& [kernel, registers] : facts.pressures)
    text += fmt::format("//r\t{}\t{}\n", escaped(kernel), registers);
  return text;
}

SourceFacts facts_in(std::string_view ptx) {
  SourceFacts facts;
  const size_t start = ptx.rfind(heading);
  if (start == ptx.npos) return facts;
  for (ptx.remove_prefix(start); ptx.starts_with("//");) {
    const std::string_view line = ptx.substr(0, ptx.find('\n'));
    ptx.remove_prefix(std::min(line.size() + 1, ptx.size()));
    Fields fields(line);
    if (line.starts_with("//f\t")) facts.files.push_back({fields.text(), static_cast<Origin>(fields.number())});
    if (line.starts_with("//n\t")) facts.functions.push_back(fields.text());
    if (line.starts_with("//p\t"))
      facts.places.push_back({fields.number(), fields.number(), fields.number(), fields.number(), fields.number()});
    if (line.starts_with("//v\t"))
      facts.variables.push_back({fields.text(), fields.text(), fields.text(), fields.text(), fields.number()});
    if (line.starts_with("//r\t")) facts.pressures.push_back({fields.text(), fields.number()});
  }
  return is_sound(facts) ? facts : SourceFacts{};
}

}  // namespace anywarp
