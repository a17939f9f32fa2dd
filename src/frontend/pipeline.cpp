// The passes over a source run side by side, each on a thread. The host's waits at its very end for the device's PTX.
#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>
#include <future>

#include "frontend/clang/session.hpp"
#include "frontend/guarded_thread.hpp"
#include "frontend/passes/pipeline.hpp"

namespace anywarp::frontend {
namespace {

// Outlives its caller if that is interrupted.
struct Compilation {
  Request request;
  Report device, host, others;
  std::optional<DeviceCode> device_code;
  std::promise<void> device_has_ended;
};

void run_device_pass(Compilation& compilation) {
  const Request& request = compilation.request;
  compilation.device = run_pass(request, *request.device, [&](Unit& unit) {
    compilation.device_code = make_device_code(unit.module(), request, *unit.declarer());
    return compilation.device_code->ptx;
  });
}

void run_host_pass(Compilation& compilation) {
  const Request& request = compilation.request;
  compilation.host = run_pass(request, *request.host, [&](Unit& unit) {
    bind_openmp(unit.module());
    if (!request.device) return unit.object();
    compilation.device_has_ended.get_future().wait();
    if (!compilation.device_code) return std::string();
    embed_device_code(unit.module(), *compilation.device_code);
    return unit.object();
  });
}

void check_other_architectures(Compilation& compilation) {
  for (const Pass& pass : compilation.request.other_architectures) {
    Report report = run_pass(compilation.request, pass, nullptr);
    report.inputs.merge(compilation.others.inputs);
    report.absent.merge(compilation.others.absent);
    compilation.others = std::move(report);
    if (compilation.others.failure) return;
  }
}

// Each pass reports what all of them see; this keeps one copy.
void gather(Report& report, std::set<std::string>& headlines, Result& result) {
  for (const Message& message : report.messages) {
    if (!headlines.contains(message.headline)) result.messages += message.text;
  }
  for (const Message& message : report.messages) headlines.insert(message.headline);
  const auto says_more = [](const Failure& failure) {
    return failure.needs_cxx17 || !failure.cause.empty() || !failure.missing_header.empty();
  };
  if (report.failure && !(result.failure && says_more(*result.failure))) result.failure = report.failure;
  result.inputs.merge(report.inputs);
  result.absent.merge(report.absent);
  if (result.search_folders.empty()) result.search_folders = report.search_folders;
  result.blames_precompiled_header |= report.blames_precompiled_header;
  result.tells_the_time |= report.tells_the_time;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] void anywarp_frontend_compile(const Request& request, Result& result) {
  // Else each pass grows its heap by a thousand system calls.
  if (request.owns_process) mallopt(M_TOP_PAD, 16 << 20);
  prepare_llvm();
  const auto names_target = [](const std::string& word) { return word.starts_with("--target="); };
  if (request.host && std::ranges::any_of(request.host->options, names_target)) prepare_other_processors();
  const auto shared = std::make_shared<Compilation>(request);
  const auto start = [&](bool is_wanted, void (*pass)(Compilation&)) {
    return is_wanted ? std::optional(GuardedThread([=] { pass(*shared); }, request.owns_process)) : std::nullopt;
  };
  const auto finish = [&](const std::optional<GuardedThread>& thread, Report& report) {
    if (const std::string reason = thread ? thread->wait(request.poll) : ""; !reason.empty()) report.failure = {reason};
  };
  const auto device = start(request.device.has_value(), run_device_pass);
  const auto host = start(request.host.has_value(), run_host_pass);
  const auto others = start(!request.other_architectures.empty(), check_other_architectures);
  finish(device, shared->device);
  if (shared->device.failure) shared->device_code.reset();
  shared->device_has_ended.set_value();
  finish(host, shared->host);
  finish(others, shared->others);

  std::set<std::string> headlines;
  for (Report* report : {&shared->host, &shared->device, &shared->others}) gather(*report, headlines, result);
  result.product = std::move(request.host ? shared->host : shared->device).product;
  if (shared->device_code) result.lowered_names = shared->device_code->lowered_names;
}

}  // namespace anywarp::frontend
