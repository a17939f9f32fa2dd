#include <unistd.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/host_places.hpp"
#include "cli/launch.hpp"
#include "cli/report_file.hpp"
#include "cli/selection.hpp"
#include "cli/watched_run.hpp"
#include "compiler/error.hpp"
#include "compiler/host/elf.hpp"
#include "compiler/host/file_io.hpp"
#include "compiler/host/installation.hpp"
#include "compiler/host/process.hpp"
#include "report/formats.hpp"
#include "report/kinds.hpp"
#include "report/log.hpp"
#include "report/python_terms.hpp"
#include "support/text_files.hpp"

namespace anywarp::cli {
namespace {

using namespace compiler;
using report::Finding;

constexpr int found_errors = 66;
constexpr std::string_view own_options = "--json --sarif --kernel --suppress --suppressions --from-log";

std::string check_help() {
  std::string kinds;
  for (const report::Kind& kind : report::kinds) kinds += fmt::format("  {:<20} {}\n", kind.name, kind.meaning);
  return R"(Usage: anywarp check [OPTIONS] [NVCC OPTIONS] FILE... [-- ARGUMENTS]
       anywarp check [OPTIONS] COMMAND [ARGUMENTS]

Runs the program on the CPU and reports what is wrong with it. COMMAND is an executable, best built with
`anywarp cc --check`, or a command that starts such ones.

  --json FILE          Also write the findings as JSON.
  --sarif FILE         Also write them as SARIF 2.1.0. In both names, %p stands for the process number, and each rank
                       of an MPI job puts its number before the extension.
  --kernel PATTERN     Keep only the findings in kernels with such a name. Repeatable.
  --suppress RULE      Drop the findings that match all of kind=PATTERN, kernel=PATTERN and file=PATTERN, of which RULE
                       lists any, with commas between. Repeatable.
  --suppressions FILE  Read such rules, one to a line. Repeatable.
  --from-log FILE      Run nothing, and print the errors in a log that the pytest plug-in has kept for one test.
  --allow-incomplete   Keep the program's exit status although a part of the run was not judged.

Kinds:
)" + kinds +
         R"(
The exit status is 66 if an error was found, 125 if a part of the run was not judged, and otherwise as for
`anywarp run`.

Examples:
  anywarp check transpose.cu -- 100
  anywarp check --suppress 'kind=race,file=*/third_party/*' --sarif found.sarif main.cu
  anywarp check ctest --test-dir build
  anywarp check python train.py
)";
}

struct CheckOptions {
  std::optional<std::string> json, sarif, from_log;
  bool allows_incomplete = false;
  Selection selection;
  Words choices;  // The options that made the selection.
  Words rest;     // For building.
  Words command;  // In place of those.
};

CheckOptions parse_check_options(Words words) {
  CheckOptions options{.command = take_command(words, own_options, allow_incomplete)};
  options.rest = take_options(words, own_options, [&](const std::string& name, const std::string& value) {
    if (name == "--json") options.json = value;
    if (name == "--sarif") options.sarif = value;
    if (name == "--from-log") options.from_log = value;
    if (matches_any(name, "--kernel --suppress")) options.choices += {name, value};
    if (name == "--suppressions") options.choices += {name, fs::absolute(value)};
    if (name == "--kernel") options.selection.keep_kernel(value);
    if (name == "--suppress") options.selection.suppress(value);
    if (name == "--suppressions") options.selection.suppress_from_file(value);
  });
  options.allows_incomplete = take_flag(options.rest, allow_incomplete);
  return options;
}

int run_checked(Workspace& workspace, const CheckOptions& options, Request request) {
  if (!options.command.empty()) {
    const std::optional<fs::path> program = find_command(options.command[0]);
    if (!program) throw Error("there is no program {}", options.command[0]);
    if (!elf::is_executable(*program)) return run_program(*program, options.command);
    request.options = parse_request({*program}).options;
    request.program_arguments.assign(options.command.begin() + 1, options.command.end());
  }
  request.options.for_checking = true;
  return build_and_run(workspace, request);
}

// Whether the line has a call that allocates or launches, and does something with its result.
bool uses_result(const report::Location& location) {
  const Words lines = files::source_lines(location.file);
  if (location.line == 0 || location.line > lines.size()) return false;
  const std::string& line = lines[location.line - 1];
  for (const char* name : {"cudaMalloc", "cudaHostAlloc", "cudaLaunch", "cuMemAlloc", "cuLaunch"}) {
    const size_t call = line.find(name);
    if (call == std::string::npos) continue;
    std::string before = line.substr(0, call);
    before.erase(before.find_last_not_of(" \t:") + 1);
    return !before.empty() && !contains(";{})", before.substr(before.size() - 1)) && !before.ends_with("else");
  }
  return false;
}

// A program that gives up after an error or a refusal leaves its memory behind, which is no second mistake.
void excuse_leaks(report::Verdict& verdict) {
  const auto is_cause = [](const Finding& finding) { return finding.is_error && finding.kind != "leak"; };
  if (verdict.gaps.empty() && std::ranges::none_of(verdict.findings, is_cause)) return;
  for (Finding& finding : verdict.findings) finding.is_error &= finding.kind != "leak";
}

void note_unfinished_programs(const report::LogContents& log, report::Verdict& verdict) {
  if (log.programs.empty()) verdict.gaps.push_back(nothing_ran("checked"));
  for (const auto& [program, unfinished] : log.programs) {
    if (unfinished == 0) continue;
    verdict.gaps.push_back(report::gap(
        report::gap_kinds::unfinished,
        fmt::format("{} did not end normally, so the rest of its run, its leaks and its ignored errors are unknown",
                    program)));
  }
}

// A slip in the one pattern would drop every finding.
void note_idle_patterns(const Selection& selection, const report::LogContents& log, report::Verdict& verdict) {
  const Words idle = selection.idle_patterns(log.kernels);
  if (idle.empty()) return;
  const std::string message = "no kernel that was launched fits --kernel " + join(idle, " or ");
  if (idle == selection.patterns()) {
    verdict.gaps.push_back(report::gap(report::gap_kinds::nothing_ran, message));
  } else {
    verdict.remarks.push_back(message);
  }
}

report::Verdict judge(const fs::path& log_file, int status, const Selection& selection) {
  const std::vector<Finding> interruption = take_interruption(status);
  const report::LogContents log = report::read_log(read_file(log_file));
  report::Verdict verdict = log.verdict;
  verdict.gaps.insert(verdict.gaps.end(), interruption.begin(), interruption.end());
  note_unfinished_programs(log, verdict);
  note_idle_patterns(selection, log, verdict);
  std::ranges::for_each(verdict.findings, report::use_pythons_terms);
  resolve_host_places(verdict.findings);
  resolve_host_places(verdict.gaps);
  for (Finding& gap : verdict.gaps)
    std::erase_if(gap.locations, [](const report::Location& location) { return location.file.empty(); });
  std::erase_if(verdict.findings, [](const Finding& finding) {
    return finding.needs_discarded_result && uses_result(finding.locations.at(0));
  });
  if (status != 0) excuse_leaks(verdict);
  std::ranges::stable_partition(verdict.findings, &Finding::is_error);
  return verdict;
}

// After suppressions, which may name one instance.
void fold_instances(std::vector<Finding>& findings) {
  std::map<std::string, size_t> firsts;
  for (Finding& finding : std::exchange(findings, {})) {
    const auto [first, is_new] = firsts.try_emplace(finding.family, findings.size());
    is_new || finding.family.empty() ? findings.push_back(std::move(finding))
                                     : void(findings[first->second].count += finding.count);
  }
}

std::string counted(size_t count, const char* noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

void print_verdict(const report::Verdict& verdict, size_t dropped) {
  const bool in_colour = wants_colour();
  std::string text;
  for (const Finding& finding : verdict.findings) text += '\n' + report::as_text(finding, in_colour);
  for (const Finding& gap : verdict.gaps) text += '\n' + report::as_text(gap, in_colour, "not judged");
  // In one piece, since other ranks may be writing too.
  if (!text.empty()) fmt::print(stderr, "{}\n", text);
  for (const std::string& remark : verdict.remarks) tell("note: " + report::printable(remark));
  const size_t errors = std::ranges::count_if(verdict.findings, &Finding::is_error);
  tell(fmt::format("check {}found {} and {}{}", verdict.gaps.empty() ? "" : "is incomplete: in what it judged, it ",
                   counted(errors, "error"), counted(verdict.findings.size() - errors, "warning"),
                   dropped == 0 ? "" : fmt::format("; {} suppressed", dropped)));
}

int print_errors_in(const fs::path& log, const Selection& selection) {
  std::vector<Finding> errors = judge(log, 0, selection).findings;
  std::erase_if(errors, [&](const Finding& finding) { return !finding.is_error || selection.drops(finding); });
  for (const Finding& error : errors) fmt::print("{}\n", report::as_text(error, false));
  return errors.empty() ? 0 : found_errors;
}

int check(const Words& words) {
  const CheckOptions options = parse_check_options(words);
  if (options.from_log) return print_errors_in(*options.from_log, options.selection);
  Request request = parse_request(options.rest);
  if (request.options.show_help) {
    fmt::print("{}", check_help());
    return 0;
  }
  confine_to_cpu(request, "check");
  OutputGuard guard = guard_reports(request, options.command + options.selection.files_read());
  const ReportFile json(guard, "--json", options.json, "*.json");
  const ReportFile sarif(guard, "--sarif", options.sarif, "*.sarif *.json");
  const std::string version(installation::version());
  if (json) json.replace_earlier(report::as_json({.gaps = {not_ended_yet()}}));
  if (sarif) sarif.replace_earlier(report::as_sarif({.gaps = {not_ended_yet()}}, version));

  Workspace workspace;
  const fs::path log = workspace.scratch_file(".jsonl");
  write_file(log, "");
  setenv("ANYWARP_CHECK", fs::absolute(log).c_str(), 1);
  setenv("ANYWARP_CHECK_CHOICES", shell_line(options.choices).c_str(), 1);
  offer_progress();
  const int status = run_checked(workspace, options, request);

  report::Verdict verdict = judge(log, status, options.selection);
  const auto is_dropped = [&](const Finding& finding) { return options.selection.drops(finding); };
  const size_t dropped = std::erase_if(verdict.findings, is_dropped);
  fold_instances(verdict.findings);
  print_verdict(verdict, dropped);
  if (json) json.write(report::as_json(verdict));
  if (sarif) sarif.write(report::as_sarif(verdict, version));
  if (std::ranges::any_of(verdict.findings, &Finding::is_error)) return found_errors;
  return options.allows_incomplete ? status : status_despite(verdict.gaps, status);
}

}  // namespace

void print_findings_so_far(const fs::path& log) {
  std::vector<Finding> findings = judge(log, 0, {}).findings;
  fold_instances(findings);
  for (const Finding& finding : findings) fmt::print(stderr, "\n{}", report::as_text(finding, wants_colour()));
}

const Command check_command = {"check", "Run a CUDA program on the CPU and report races and memory errors", check,
                               check_help};

}  // namespace anywarp::cli
