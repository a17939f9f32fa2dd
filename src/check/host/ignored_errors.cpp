// Failed allocations whose null result is used, and failed launches that the program never asks about.
#include <algorithm>

#include "check/host/call_mistakes.hpp"
#include "check/host/check.hpp"
#include "check/host/gaps.hpp"
#include "support/sizes.hpp"

namespace anywarp::check::host {
namespace {

class IgnoredErrors final : public Check {
 public:
  using Check::Check;

  void sets_pointer(const void* result) override;
  void call_failed(std::string_view call, const device::Failure& failure) override;
  void program_saw_error() override;
  void launches(const Step& step, const device::Kernel& kernel, const engine::Launch& launch,
                std::span<const std::byte> parameters) override;
  void kernel_used_null(const Step& step) override { used_null(step.name(), step.site); }
  bool host_faulted(uint64_t address, bool is_write, const HostStack& site) override;
  void program_ends() override;

 private:
  struct Failed {
    std::string cause;
    HostStack site;
    bool was_seen = false;
    bool had_result = false;
    uint64_t count = 0;
  };

  void used_null(const std::string& user, const HostStack& site) const;
  void report_null(const Failed& allocation, const std::string& use, const HostStack& site, bool may_be_meant) const;

  const void* pointer_being_set_ = nullptr;
  std::vector<std::pair<const void*, Failed>> allocations_;  // With the place of the null pointer, oldest first.
  std::map<std::string, Failed> launches_;                   // By site.
};

void IgnoredErrors::sets_pointer(const void* result) {
  pointer_being_set_ = result;
  std::erase_if(allocations_, [&](const auto& entry) { return entry.first == result; });
  program_.has_failed_allocation = !allocations_.empty();
}

void IgnoredErrors::call_failed(std::string_view call, const device::Failure& failure) {
  if (failure.code == cudaErrorMemoryAllocation) {
    // The cause says how much was free, which differs between machines.
    const uint64_t bytes = failure.wanted_bytes;
    const std::string cause =
        fmt::format("{} failed ({})", call, bytes != 0 ? "asked for " + describe_size(bytes) : "out of memory");
    allocations_.emplace_back(pointer_being_set_, Failed{cause, HostStack::here()});
    program_.has_failed_allocation = true;
    return;
  }
  if (is_misuse(call, failure) && failure.subject == nullptr) used_null(std::string(call), HostStack::here());
  if (!is_launch(call)) return;
  const HostStack site = HostStack::here();
  const Failed launch{
      .cause = failure.cause_without_addresses(), .site = site, .had_result = call == device::launch_by_call};
  ++launches_.try_emplace(site.key(), launch).first->second.count;
}

void IgnoredErrors::program_saw_error() {
  for (auto& [result, allocation] : allocations_) allocation.was_seen = true;
  for (const auto& [key, launch] : launches_)
    program_.sink(report::remark("a kernel did not run, and the program fetched its error: " + launch.cause));
  launches_.clear();
}

void IgnoredErrors::launches(const Step& step, const device::Kernel& kernel, const engine::Launch& /*launch*/,
                             std::span<const std::byte> parameters) {
  const auto is_null = [&](const ptx::Variable& parameter) {
    return parameter.size == sizeof(void*) &&
           std::ranges::count(parameters.subspan(parameter.address, parameter.size), std::byte{0}) == sizeof(void*) &&
           parameter.is_pointer;
  };
  for (const auto& [result, allocation] : allocations_) {
    if (allocation.was_seen || std::ranges::none_of(kernel.code().entry->parameters, is_null)) continue;
    report_null(allocation, step.name() + " was then given", step.site, true);
  }
}

bool IgnoredErrors::host_faulted(uint64_t address, bool /*is_write*/, const HostStack& site) {
  constexpr uint64_t near_null = 1 << 20;
  if (address < near_null) used_null("the host", site);
  return false;
}

void IgnoredErrors::used_null(const std::string& user, const HostStack& site) const {
  const bool all_were_seen = std::ranges::all_of(allocations_, [](const auto& entry) { return entry.second.was_seen; });
  for (const auto& [result, allocation] : allocations_) {
    const bool is_suspect = all_were_seen ? result == allocations_.back().first : !allocation.was_seen;
    if (is_suspect) report_null(allocation, user + " then used", site, false);
  }
}

void IgnoredErrors::report_null(const Failed& allocation, const std::string& use, const HostStack& site,
                                bool may_be_meant) const {
  program_.sink({.kind = "ignored-error",
                 .message = fmt::format("{}, and {} a null pointer", allocation.cause, use),
                 .locations = {allocation.site.location("this failed"), site.location("the null pointer is used here")},
                 .help = "test the result of the allocation, and its size",
                 .key = "ignored-error" + allocation.site.key(),
                 .needs_discarded_result = may_be_meant});
}

void IgnoredErrors::program_ends() {
  for (const auto& [key, launch] : launches_) {
    program_.sink(
        {.kind = "ignored-error",
         .message = "a launch failed and the program never asked: " + launch.cause,
         .locations = {launch.site.location("this kernel did not run")},
         .help = "test cudaGetLastError() after each launch: cudaDeviceSynchronize does not return this error",
         .key = "ignored-error" + key,
         .count = launch.count,
         .needs_discarded_result = launch.had_result});
  }
}

const Registration<IgnoredErrors> ignored_errors;

}  // namespace
}  // namespace anywarp::check::host
