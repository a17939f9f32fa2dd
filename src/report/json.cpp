// The log, the JSON report and SARIF. One file, since the library is slow to compile.
#include <fmt/core.h>

#include <bit>
#include <cstring>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "report/formats.hpp"
#include "report/kinds.hpp"
#include "report/log.hpp"
#include "support/files.hpp"

namespace anywarp::report {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Location, file, line, label, host_frames)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Finding, kind, is_error, message, kernel, locations, notes, help, key,
                                                count, needs_discarded_result, is_gap, family)

namespace {

using nlohmann::json;

// File names need not be UTF-8.
std::string dump(const json& value, int indent) {
  return value.dump(indent, ' ', false, json::error_handler_t::replace) + '\n';
}

void fold(Finding& first, const Finding& repeat) {
  const uint64_t count = first.count + repeat.count;
  if (first.needs_discarded_result && !repeat.needs_discarded_result) first = repeat;
  first.count = count;
}

Finding with_callers_listed(Finding finding) {
  for (const Location& location : std::exchange(finding.locations, {})) {
    finding.locations.push_back(location);
    for (const Line& caller : location.callers)
      finding.locations.push_back({caller.file, caller.line, "called from here"});
  }
  return finding;
}

const char* severity_of(const Finding& finding) { return finding.is_error ? "error" : "warning"; }

std::string as_uri(const std::string& file) {
  const std::string path = short_path(file);
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const unsigned char letter : path) {
    const bool is_plain = letter < 128 && (std::isalnum(letter) || std::strchr("/-._~", letter));
    uri += is_plain ? std::string(1, static_cast<char>(letter)) : fmt::format("%{:02X}", letter);
  }
  return uri;
}

// In SARIF, square brackets make a link and braces a placeholder.
json sarif_message(const std::string& plain) {
  std::string text;
  for (const char letter : plain) {
    if (letter == '[' || letter == ']') text += '\\';
    text.append(letter == '{' || letter == '}' ? 2 : 1, letter);
  }
  return {{"text", text}};
}

json sarif_locations(const Finding& finding) {
  json list = json::array();
  for (const Location& location : finding.locations) {
    if (location.file.empty() || location.line == 0) continue;
    list.push_back(
        {{"id", list.size()},
         {"message", sarif_message(location.label)},
         {"physicalLocation",
          {{"artifactLocation", {{"uri", as_uri(location.file)}}}, {"region", {{"startLine", location.line}}}}}});
  }
  return list;
}

json sarif_result(const Finding& finding) {
  std::string text = finding.message + '.';
  if (!finding.kernel.empty()) text += "\nNote: in " + finding.kernel;
  for (const std::string& note : finding.notes) text += "\nNote: " + note;
  if (!finding.help.empty()) text += "\nHelp: " + finding.help;
  json result = {{"ruleId", finding.kind},         {"level", severity_of(finding)},
                 {"message", sarif_message(text)}, {"occurrenceCount", finding.count},
                 {"locations", json::array()},     {"relatedLocations", json::array()}};
  for (const json& place : sarif_locations(finding))
    result[result["locations"].empty() ? "locations" : "relatedLocations"].push_back(place);
  return result;
}

json sarif_invocation(const Verdict& verdict) {
  json notifications = json::array();
  for (const Finding& gap : verdict.gaps) {
    notifications.push_back({{"descriptor", {{"id", gap.kind}}},
                             {"level", "error"},
                             {"message", sarif_message("Not judged: " + gap.message + '.')},
                             {"locations", sarif_locations(gap)}});
  }
  for (const std::string& remark : verdict.remarks)
    notifications.push_back({{"level", "note"}, {"message", sarif_message(remark + '.')}});
  return {{"executionSuccessful", verdict.gaps.empty()}, {"toolExecutionNotifications", notifications}};
}

json json_locations(const Finding& finding) {
  json list = json::array();
  for (const Location& location : finding.locations) {
    if (location.file.empty()) continue;
    list.push_back({{"file", location.file}, {"line", location.line}, {"label", location.label}});
  }
  return list;
}

}  // namespace

Log::Log(std::string path, std::string program) : path_(std::move(path)), program_(std::move(program)) {
  append(dump({{"started", program_}}, -1));
}

void Log::add(const Finding& finding) {
  auto& [unwritten, calls] = by_key_[finding.key];
  const uint64_t count = finding.count + (calls == 0 ? 0 : unwritten.count);
  const bool is_news = calls == 0 || (unwritten.needs_discarded_result && !finding.needs_discarded_result);
  if (is_news) unwritten = with_callers_listed(finding);
  unwritten.count = count;
  if (std::has_single_bit(++calls) || is_news) write_out(unwritten);
}

void Log::launches(const std::string& kernel) {
  if (kernels_.insert(kernel).second) append(dump({{"launched", kernel}}, -1));
}

void Log::close() {
  for (auto& [key, repeats] : by_key_) {
    if (repeats.unwritten.count != 0) write_out(repeats.unwritten);
  }
  if (!has_lost_a_line_) append(dump({{"ended", program_}}, -1));
}

bool Log::append(const std::string& line) {
  const std::error_code error = files::append(path_, line);
  if (error) fmt::print(stderr, "anywarp: cannot write to {} ({})\n", path_, error.message());
  has_lost_a_line_ |= static_cast<bool>(error);
  return !error;
}

void Log::write_out(Finding& finding) {
  if (!append(dump(finding, -1))) fmt::print(stderr, "anywarp: it was to hold this: {}\n", finding.message);
  finding.count = 0;
}

LogContents read_log(std::string_view log) {
  LogContents contents;
  Verdict& verdict = contents.verdict;
  std::vector<Finding> all;
  std::unordered_map<std::string, size_t> by_key;
  // A last line without its end was cut short, by something that left its program unfinished.
  for (size_t end = 0; (end = log.find('\n')) != std::string_view::npos; log.remove_prefix(end + 1)) {
    const json line = json::parse(log.substr(0, end), nullptr, false);
    if (!line.is_object()) {
      if (by_key.try_emplace("damage").second)
        all.push_back(gap(gap_kinds::limit, "the log of findings is damaged, as by a full disk, so some may be lost"));
    } else if (line.contains("started") || line.contains("ended")) {
      contents.programs[line.front().get<std::string>()] += line.contains("started") ? 1 : -1;
    } else if (line.contains("launched")) {
      contents.kernels.insert(line.front().get<std::string>());
    } else {
      auto finding = line.get<Finding>();
      const auto [first, is_new] = by_key.try_emplace(finding.key, all.size());
      is_new || finding.key.empty() ? all.push_back(std::move(finding)) : fold(all[first->second], finding);
    }
  }
  for (Finding& finding : all) {
    if (!finding.kind.empty()) {
      (finding.is_gap ? verdict.gaps : verdict.findings).push_back(std::move(finding));
    } else if (!finding.message.empty()) {
      verdict.remarks.push_back(finding.message);
    }
  }
  return contents;
}

std::string as_json(const Verdict& verdict) {
  json findings = json::array(), gaps = json::array();
  for (const Finding& finding : verdict.findings) {
    findings.push_back({{"kind", finding.kind},
                        {"severity", severity_of(finding)},
                        {"message", finding.message},
                        {"locations", json_locations(finding)},
                        {"kernel", finding.kernel},
                        {"notes", finding.notes},
                        {"help", finding.help},
                        {"count", finding.count}});
  }
  for (const Finding& gap : verdict.gaps)
    gaps.push_back({{"kind", gap.kind}, {"message", gap.message}, {"locations", json_locations(gap)}});
  return dump({{"version", 1},
               {"findings", findings},
               {"complete", gaps.empty()},
               {"not_judged", gaps},
               {"notes", verdict.remarks}},
              2);
}

std::string as_sarif(const Verdict& verdict, const std::string& tool_version) {
  json rules = json::array(), results = json::array();
  for (const Kind& kind : kinds) rules.push_back({{"id", kind.name}, {"shortDescription", {{"text", kind.meaning}}}});
  for (const Finding& finding : verdict.findings) results.push_back(sarif_result(finding));
  const json driver = {{"name", "anywarp"}, {"version", tool_version}, {"rules", rules}};
  // Regions are whole lines, so no column is given in any unit.
  const json run = {{"tool", {{"driver", driver}}},
                    {"invocations", json::array({sarif_invocation(verdict)})},
                    {"columnKind", "unicodeCodePoints"},
                    {"results", results}};
  return dump({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
               {"version", "2.1.0"},
               {"runs", json::array({run})}},
              2);
}

}  // namespace anywarp::report
