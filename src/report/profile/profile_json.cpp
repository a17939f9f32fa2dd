// The log and the JSON report. One file, since the library is slow to compile.
#include <fmt/core.h>

#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>

#include "report/profile/comparison.hpp"
#include "report/profile/formats.hpp"
#include "report/profile/h100.hpp"
#include "report/profile/log.hpp"
#include "report/profile/markup.hpp"
#include "report/profile/words.hpp"
#include "support/files.hpp"

namespace anywarp::report {

using Json = nlohmann::json;

// In the log each record is a list of its fields, which is short and quick to read.
#define ANYWARP_LOGGED(Type, ...)                                                                      \
  static void to_json(Json& list, const Type& record) {                                                \
    std::apply([&](const auto&... field) { list = Json::array({field...}); }, std::tie(__VA_ARGS__));  \
  }                                                                                                    \
  static void from_json(const Json& list, Type& record) {                                              \
    size_t index = 0;                                                                                  \
    std::apply([&](auto&... field) { (list.at(index++).get_to(field), ...); }, std::tie(__VA_ARGS__)); \
  }

static void to_json(Json& list, const Counts& counts) {
  for (const auto& [name, count] : named_counts) list.push_back(counts.*count);
}

static void from_json(const Json& list, Counts& counts) {
  for (size_t index = 0; const auto& [name, count] : named_counts) counts.*count = list.at(index++);
}

ANYWARP_LOGGED(LineProfile, record.file, record.line, record.counts)
ANYWARP_LOGGED(AccessProfile, record.file, record.line, record.kind, record.is_shared, record.bytes, record.variable,
               record.parameter, record.stride_x, record.stride_y, record.requests, record.cost, record.ideal,
               record.cache_lines, record.rewrites, record.hottest, record.addresses, record.loaded,
               record.loaded_first, record.example.offsets, record.example.cost, record.example.ideal,
               record.padding.rows, record.padding.columns, record.padding.better_columns)
ANYWARP_LOGGED(Shape, record.grid, record.block, record.launches)
ANYWARP_LOGGED(KernelProfile, record.symbol, record.name, record.definition.file, record.definition.line,
               record.launch_site.host_frames, record.launches, record.failed_launches, record.is_built_for_profiling,
               record.is_users, record.shapes, record.blocks, record.counted_blocks, record.threads,
               record.idle_threads, record.read_bytes, record.written_bytes, record.lines, record.accesses)
ANYWARP_LOGGED(CopyProfile, record.site.host_frames, record.to_device, record.count, record.bytes, record.round_trips,
               record.round_trip_bytes, record.fetch_site.host_frames, record.repeats, record.repeated_bytes)
ANYWARP_LOGGED(TimelineStep, record.kind, record.name, record.process, record.stream, record.start, record.seconds)
ANYWARP_LOGGED(Omission, record.kind, record.message)
ANYWARP_LOGGED(Profile, record.kernels, record.copies, record.timeline, record.steps, record.library_calls,
               record.running_processes, record.started_processes, record.gaps)

namespace {

// File names need not be UTF-8.
std::string text_of(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace) + '\n';
}

int64_t whole(double count) { return std::llround(count); }

Json with_counts(Json object, const Counts& counts) {
  for (const auto& [name, count] : named_counts) object[name] = whole(counts.*count);
  object["flops"] = whole(counts.flops());
  object["active_lane_share"] = counts.active_share();
  return object;
}

Json describe(const KernelProfile& kernel, const AccessProfile& access, Sources& sources) {
  Json offsets = Json::array();
  for (const int64_t offset : access.example.offsets)
    offsets.push_back(offset == Request::idle ? Json() : Json(offset));
  const std::string unit = access.is_shared ? "wavefronts" : "sectors";
  return {{"file", access.file},
          {"line", access.line},
          {"space", access.is_shared ? "shared" : "global"},
          {"kind", kind_of(access)},
          {"array", sources.array_name(kernel, access)},
          {"bytes", access.bytes},
          {"requests", whole(access.requests)},
          {unit, whole(access.cost)},
          {unit + "_ideal", whole(access.ideal)},
          {"worst_offsets", offsets}};
}

Json describe(const KernelProfile& kernel, Sources& sources) {
  Json lines = Json::array(), accesses = Json::array(), shapes = Json::array();
  for (const LineProfile& line : kernel.lines) {
    lines.push_back(with_counts({{"file", line.file}, {"line", line.line}}, line.counts));
  }
  for (const AccessProfile& access : kernel.accesses) accesses.push_back(describe(kernel, access, sources));
  for (const Shape& shape : kernel.shapes) {
    shapes.push_back({{"grid", shape.grid}, {"block", shape.block}, {"launches", shape.launches}});
  }
  const Counts total = kernel.total();
  const h100::Roofline roofline(kernel);
  return with_counts({{"name", kernel.name},
                      {"symbol", kernel.symbol},
                      {"launches", kernel.launches},
                      {"failed_launches", kernel.failed_launches},
                      {"shapes", shapes},
                      {"sampled", kernel.is_sampled()},
                      {"blocks", whole(kernel.blocks)},
                      {"counted_blocks", whole(kernel.counted_blocks)},
                      {"threads", whole(kernel.threads)},
                      {"idle_threads", whole(kernel.idle_threads)},
                      {"bytes_read", whole(kernel.read_bytes)},
                      {"bytes_written", whole(kernel.written_bytes)},
                      {"flops_per_byte", kernel.bytes() > 0 ? Json(total.flops() / kernel.bytes()) : Json()},
                      {"h100_lower_bound_seconds", roofline.seconds()},
                      {"bound_by", roofline.limit()},
                      {"notes", notes_on(kernel)},
                      {"lines", lines},
                      {"accesses", accesses}},
                     total);
}

Json describe(const Advice& advice) {
  Json locations = Json::array();
  for (const Location& place : advice.locations) {
    if (!place.file.empty()) locations.push_back({{"file", place.file}, {"line", place.line}, {"label", place.label}});
  }
  return {{"kind", advice.kind},
          {"message", advice.message},
          {"help", advice.help},
          {"kernel", advice.kernel},
          {"locations", locations}};
}

Json describe(const CopyProfile& copy) {
  return {{"file", copy.site.file},
          {"line", copy.site.line},
          {"direction", copy.to_device ? "to-device" : "to-host"},
          {"count", copy.count},
          {"bytes", copy.bytes},
          {"round_trips", copy.round_trips},
          {"round_trip_bytes", copy.round_trip_bytes},
          {"repeats", copy.repeats},
          {"repeated_bytes", copy.repeated_bytes}};
}

Json describe(const TimelineStep& step) {
  return {{"kind", step.kind},
          {"name", step.name},
          {"process", step.process},
          {"stream", step.stream},
          {"earliest_start", step.start},
          {"least_seconds", step.seconds}};
}

Json describe_each(const auto& items, auto&... context) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(describe(item, context...));
  return list;
}

}  // namespace

bool append_profile(const std::string& path, const Profile& part) {
  if (const std::error_code error = files::append(path, text_of(part, -1))) {
    fmt::print(stderr, "anywarp: cannot write to {} ({}), so the profile is incomplete\n", path, error.message());
    return false;
  }
  return true;
}

Profile read_profile(std::string_view log) {
  Profile profile;
  // A last line without its end was cut short.
  for (size_t end = 0; (end = log.find('\n')) != std::string_view::npos; log.remove_prefix(end + 1)) {
    profile.add(Json::parse(log.substr(0, end)).get<Profile>());
  }
  return profile;
}

Totals read_totals(std::string_view json) try {
  const Json report = Json::parse(json);
  if (report.at("version") != 1) throw std::invalid_argument("has version " + report["version"].dump() + ", not 1");
  Totals totals;
  for (const Json& kernel : report.at("kernels")) {
    totals.kernels.push_back({kernel.at("name"), kernel.at("launches")});
    // Older reports lack some.
    for (const auto& [name, count] : named_counts) totals.kernels.back().counts.*count = kernel.value(name, 0.0);
  }
  for (const Json& copy : report.at("copies")) totals.copied_bytes += copy.at("bytes").get<double>();
  if (!report.value("complete", true)) throw std::invalid_argument("is of an incomplete run");
  return totals;
} catch (const Json::parse_error& error) {
  throw std::invalid_argument(fmt::format("is not JSON, from byte {} on", error.byte));
} catch (const Json::exception&) {
  throw std::invalid_argument("is no report of `anywarp profile --json`");
}

std::string valid_utf8(const std::string& text) { return Json::parse(text_of(text, -1)); }

std::string as_json(const ProfileReport& report) {
  const Profile& profile = report.profile;
  return text_of({{"version", 1},
                  {"advice", describe_each(report.advice)},
                  {"kernels", describe_each(profile.kernels, report.sources)},
                  {"copies", describe_each(profile.copies)},
                  {"timeline", describe_each(profile.timeline)},
                  {"complete", profile.gaps.empty()},
                  {"notes", notes_on(profile)}},
                 2);
}

}  // namespace anywarp::report
