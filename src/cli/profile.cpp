#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "cli/commands.hpp"
#include "cli/host_places.hpp"
#include "cli/launch.hpp"
#include "cli/report_file.hpp"
#include "cli/watched_run.hpp"
#include "compiler/error.hpp"
#include "compiler/host/file_io.hpp"
#include "compiler/host/process.hpp"
#include "report/formats.hpp"
#include "report/profile/comparison.hpp"
#include "report/profile/formats.hpp"
#include "report/profile/log.hpp"
#include "report/profile/words.hpp"
#include "support/text_files.hpp"

namespace anywarp::cli {
namespace {

using namespace compiler;

std::string profile_help() {
  return R"(Usage: anywarp profile [OPTIONS] [NVCC OPTIONS] FILE... [-- ARGUMENTS]

Runs the program on the CPU, counts what each line would cost a GPU, and says what is most worth fixing.
FILE may also be an executable from `anywarp cc --profile`, or a command that starts such ones.

  --json FILE    Also write the counts and the advice as JSON.
  --html FILE    Also write a page with annotated source, a roofline, a timeline and pictures of the accesses.
  --sample WHEN  Count only some blocks of large grids: auto (once a kernel has run long; the default), never or always.
  --compare OLD  Show what has changed in each kernel since the report OLD, from --json.
  --fail-if-worse PERCENT
                 End with status 66 if a kernel's cost has grown by more than that since OLD.
  --allow-incomplete
                 Keep the program's exit status although a part of the run was not counted.

The exit status is 125 if a part of the run was not counted, and otherwise as for `anywarp run`.

Examples:
  anywarp profile transpose.cu
  anywarp profile --html report.html -O3 matmul.cu -- 1024
  anywarp profile --compare main.json --fail-if-worse 5 matmul.cu
)";
}

struct ProfileOptions {
  std::optional<std::string> json, html, old_report, allowed_growth;
  std::string sample = "auto";
};

constexpr int got_worse = 66;

struct Baseline {
  std::string file;
  report::Totals totals;
  std::optional<double> allowed_percent;
};

double percentage(std::string_view text) {
  double value = -1;
  const auto [end, error] = std::from_chars(text.begin(), text.end() - text.ends_with('%'), value);
  if (end != text.end() - text.ends_with('%') || !(value >= 0))
    throw Error("--fail-if-worse takes a percentage such as 5, not '{}'", text);
  return value;
}

std::optional<Baseline> baseline_of(const ProfileOptions& options) {
  if (!options.old_report) {
    if (options.allowed_growth) throw Error("--fail-if-worse needs --compare");
    return std::nullopt;
  }
  Baseline baseline{*options.old_report};
  if (options.allowed_growth) baseline.allowed_percent = percentage(*options.allowed_growth);
  try {
    baseline.totals = report::read_totals(files::text_of(read_file(baseline.file)));
  } catch (const std::invalid_argument& fault) {
    throw Error("--compare: {} {}", baseline.file, fault.what());
  }
  return baseline;
}

// Whether one is worse than allowed.
bool tell_changes(const Baseline& baseline, const report::Profile& counts) {
  const std::vector<report::Change> changes = report::compare(baseline.totals, report::totals_of(counts));
  fmt::print(stderr, "{}", report::as_text(changes, baseline.file));
  bool is_worse = false;
  for (const report::Change& change : changes) {
    if (!baseline.allowed_percent || !change.is_worse(*baseline.allowed_percent)) continue;
    tell(fmt::format("{} got worse by more than {:g}%", report::printable(change.name), *baseline.allowed_percent));
    is_worse = true;
  }
  return is_worse;
}

// Copies that different callers reach on one line become one, and the busiest kernels come first.
void resolve_and_order(report::Profile& profile) {
  std::vector<report::Location*> places;
  places.reserve(profile.kernels.size() + 2 * profile.copies.size());
  for (report::KernelProfile& kernel : profile.kernels) places.push_back(&kernel.launch_site);
  for (report::CopyProfile& copy : profile.copies) places.insert(places.end(), {&copy.site, &copy.fetch_site});
  std::vector<report::Finding> carriers;
  carriers.reserve(places.size());
  for (const report::Location* place : places) carriers.push_back({.locations = {*place}});
  resolve_host_places(carriers);
  for (size_t index = 0; const report::Finding& carrier : carriers)
    *places[index++] = {carrier.locations[0].file, carrier.locations[0].line};
  for (report::CopyProfile& copy : std::exchange(profile.copies, {})) profile.add(std::move(copy));

  const auto instructions = [](const report::KernelProfile& kernel) { return kernel.total().warp_instructions; };
  std::ranges::stable_sort(profile.kernels, std::greater(), instructions);
  for (report::KernelProfile& kernel : profile.kernels) {
    std::ranges::sort(kernel.lines, {}, [](const auto& line) { return std::tie(line.file, line.line); });
  }
}

void note_gaps(report::Profile& profile, const std::vector<report::Finding>& interruption) {
  profile.gaps.insert(profile.gaps.end(), interruption.begin(), interruption.end());
  if (profile.started_processes == 0) profile.gaps.emplace_back(nothing_ran("counted"));
  if (profile.running_processes > 0) {
    profile.gaps.emplace_back(
        report::gap(report::gap_kinds::unfinished,
                    "the program did not end normally, so its last launches and copies may be missing"));
  }
}

std::string conclusion(size_t advice) {
  if (advice == 0) return "found nothing worth fixing";
  return "found " + report::times(advice, "thing") + " worth fixing" +
         (advice > report::leading_advice ? "; --json and --html show all" : "");
}

int profile(const Words& words) {
  ProfileOptions options;
  const auto take = [&](const std::string& name, const std::string& value) {
    if (name == "--json") options.json = value;
    if (name == "--html") options.html = value;
    if (name == "--sample") options.sample = value;
    if (name == "--compare") options.old_report = value;
    if (name == "--fail-if-worse") options.allowed_growth = value;
  };
  constexpr std::string_view profile_options = "--json --html --sample --compare --fail-if-worse";
  Words rest = words;
  Words command = take_command(rest, profile_options, allow_incomplete);
  const bool allows_incomplete = take_flag(rest, allow_incomplete);
  if (!command.empty()) command.insert(command.begin() + 1, "--");
  Request request = parse_request(take_options(rest, profile_options, take) + command);
  if (request.options.show_help) {
    fmt::print("{}", profile_help());
    return 0;
  }
  if (!matches_any(options.sample, "auto never always")) {
    throw Error("--sample takes auto, never or always, not '{}'", options.sample);
  }
  confine_to_cpu(request, "profile");
  request.options.for_profiling = true;
  const std::optional<Baseline> baseline = baseline_of(options);
  OutputGuard guard = guard_reports(request, {});
  if (baseline) guard.protect({baseline->file});
  const ReportFile json(guard, "--json", options.json, "*.json");
  const ReportFile html(guard, "--html", options.html, "*.html *.htm");
  const std::string title = request.options.inputs.empty() ? "" : fs::path(request.options.inputs[0].file).filename();
  report::Sources sources;
  const report::Profile pending{.gaps = {not_ended_yet()}};
  if (json) json.replace_earlier(report::as_json({title, pending, {}, sources}));
  if (html) html.replace_earlier(report::as_html({title, pending, {}, sources}));

  Workspace workspace;
  const fs::path log = workspace.scratch_file(".jsonl");
  write_file(log, "");
  unsetenv("ANYWARP_CHECK");
  setenv("ANYWARP_PROFILE", fs::absolute(log).c_str(), 1);
  setenv("ANYWARP_PROFILE_SAMPLE", options.sample.c_str(), 1);
  offer_progress();
  const int status = build_and_run(workspace, request);

  const std::vector<report::Finding> interruption = take_interruption(status);
  report::Profile counts = report::read_profile(read_file(log));
  note_gaps(counts, interruption);
  resolve_and_order(counts);
  const std::vector<report::Advice> advice = report::advise(counts, sources);
  const report::ProfileReport whole{title, counts, advice, sources};
  fmt::print(stderr, "{}", report::as_text(whole, wants_colour()));
  tell((counts.gaps.empty() ? "profile " : "profile is incomplete: in what it counted, it ") +
       conclusion(advice.size()));
  if (json) json.write(report::as_json(whole));
  if (html) html.write(report::as_html(whole));
  const bool is_worse = baseline && tell_changes(*baseline, counts);
  const int own_status = allows_incomplete ? status : status_despite(counts.gaps, status);
  return own_status == 0 && is_worse ? got_worse : own_status;
}

}  // namespace

const Command profile_command = {"profile", "Run a CUDA program on the CPU and show which lines waste a GPU", profile,
                                 profile_help};

}  // namespace anywarp::cli
