// How object files and -cubin or -fatbin files carry their PTX. Users keep these, so every later release must read
// every version.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace anywarp::container {

constexpr uint64_t magic = 0x0070726177796e61;  // "anywarp"
constexpr uint32_t version = 1;

// Of one section. Later releases may raise it, and never lower it.
constexpr uint64_t largest_ptx = uint64_t{1} << 30;

// `section_count` sections follow.
struct Header {
  uint64_t magic;
  uint32_t version;
  uint32_t section_count;
};

enum class SectionKind : uint32_t { optimised_ptx = 1, checking_ptx = 2, debugging_ptx = 3, debugged_checking_ptx = 4 };

// `bytes` of text follow, then zeros up to a multiple of 8. A reader skips kinds that it does not know.
struct Section {
  SectionKind kind;
  uint32_t reserved;
  uint64_t bytes;
};

inline std::string pack(const std::vector<std::pair<SectionKind, std::string_view>>& sections) {
  std::string bytes;
  const auto append = [&](const auto& record) { bytes.append(reinterpret_cast<const char*>(&record), sizeof record); };
  append(Header{magic, version, static_cast<uint32_t>(sections.size())});
  for (const auto& [kind, text] : sections) {
    append(Section{kind, 0, text.size()});
    bytes.append(text).append(-text.size() % 8, '\0');
  }
  return bytes;
}

// Ends optimised PTX that was built with --profile.
constexpr const char* profiling_mark = "// Built for anywarp profile.\n";

}  // namespace anywarp::container
