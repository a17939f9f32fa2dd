#include "compiler/cpu/shared_headers.hpp"

#include <algorithm>
#include <cctype>

#include "compiler/host/file_io.hpp"
#include "support/cache.hpp"
#include "support/text_files.hpp"

namespace anywarp::compiler {
namespace {

constexpr std::string_view sightings = "starts";
// Precompiling light headers costs as much as it saves in a few compilations.
constexpr size_t compilations_before_precompiling = 2;
constexpr int deepest_header = 4;
// A file that starts so comes from PyTorch's load_inline, and is there to be edited.
constexpr std::string_view start_of_load_inline =
    "#include <torch/types.h>\n#include <cuda.h>\n#include <cuda_runtime.h>\n";

void skip_blanks_and_comments(std::string_view& text) {
  for (size_t end = 0; !text.empty(); text.remove_prefix(std::min(end, text.size()))) {
    if (std::isspace(static_cast<unsigned char>(text[0]))) {
      end = 1;
    } else if (text.starts_with("/*")) {
      end = std::min(text.find("*/", 2), text.size()) + 2;
    } else if (text.starts_with("//") || text.starts_with("#pragma once")) {
      end = text.find('\n');
      if (contains(text.substr(0, end), "\\")) return;  // It may go on in the next line.
    } else {
      return;
    }
  }
}

// With their brackets or quotes. One that lies beside the file has its whole path.
Words leading_includes(const fs::path& file) {
  constexpr std::string_view directive = "#include";
  const std::string contents = files::text_of(read_file(file));
  std::string_view text = contents;
  Words names;
  while (skip_blanks_and_comments(text), text.starts_with(directive)) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t", directive.size()), text.size()));
    const size_t end = text.find_first_of(text.starts_with('<') ? ">\n" : "\"\n", 1);
    if (end == text.npos || !contains("<\"", text.substr(0, 1)) || text[end] == '\n') break;
    const fs::path beside = fs::absolute(file).parent_path() / text.substr(1, end - 1);
    std::error_code missing;
    const std::string real = text[0] == '"' ? fs::canonical(beside, missing) : fs::path();
    if (!real.empty() && (!fs::is_regular_file(real) || real.find_first_of("\"\n") != real.npos)) break;
    names.push_back(real.empty() ? std::string(text.substr(0, end + 1)) : '"' + real + '"');
    text.remove_prefix(end + 1);
  }
  return names;
}

}  // namespace

bool is_for_source_alone(const std::string& option) { return option.starts_with("-DTORCH_EXTENSION_NAME="); }

SharedHeaders::SharedHeaders(const fs::path& source, const Words& options) : source_(fs::absolute(source)) {
  for (const std::string& word : options) options_ += is_for_source_alone(word) ? "" : word + '\n';
  // What an option includes comes before the source's first line.
  if (std::ranges::any_of(options, [](const auto& word) { return matches_any(word, "-include* -imacros*"); })) return;
  fs::path file = source;
  // A file's own header often starts with the one that all share.
  for (int depth = 0; depth < deepest_header; ++depth) {
    const Words names = leading_includes(file);
    for (Words start = names; !start.empty(); start.pop_back()) {
      const bool ends_with_standard_header = start.back().starts_with('<') && !contains(start.back(), "/");
      if (!ends_with_standard_header || (depth == 0 && start.size() == names.size()))
        starts_.push_back("#include " + join(start, "\n#include ") + '\n');
    }
    if (names.empty() || !names[0].starts_with("\"/")) return;
    file = names[0].substr(1, names[0].size() - 2);
    if (std::error_code missing; !fs::is_regular_file(file, missing)) return;
  }
}

std::string SharedHeaders::known_start() const {
  const auto known = std::ranges::find_if(starts_, [&](const std::string& start) {
    return cache::load(sightings, cache::digest({options_, start})).has_value();
  });
  if (known != starts_.end()) return *known;
  if (!starts_.empty() && starts_[0].starts_with(start_of_load_inline)) return starts_[0];
  return !starts_.empty() && tally().size() >= compilations_before_precompiling ? starts_[0] : "";
}

// A stroke for each compilation of this source with its whole start.
std::string SharedHeaders::tally() const {
  return cache::load(sightings, cache::digest({options_, starts_[0], source_})).value_or("");
}

void SharedHeaders::count_compilation() const {
  if (!starts_.empty()) cache::store(sightings, cache::digest({options_, starts_[0], source_}), tally() + '|');
}

void SharedHeaders::remember() const {
  for (const std::string& start : starts_) cache::store(sightings, cache::digest({options_, start}), start);
}

}  // namespace anywarp::compiler
