#include "check/host/ignored_errors.hpp"

#include <algorithm>

#include "check/host/gaps.hpp"
#include "support/sizes.hpp"

namespace anywarp::check::host {

void IgnoredErrors::sets_pointer(const void* result) {
  pointer_being_set_ = result;
  std::erase_if(allocations_, [&](const auto& entry) { return entry.first == result; });
}

bool IgnoredErrors::failed(std::string_view call, const device::Failure& failure) {
  if (failure.code == cudaErrorMemoryAllocation) {
    // The cause says how much was free, which differs between machines.
    const uint64_t bytes = failure.wanted_bytes;
    const std::string cause =
        fmt::format("{} failed ({})", call, bytes != 0 ? "asked for " + describe_size(bytes) : "out of memory");
    allocations_.emplace_back(pointer_being_set_, Failed{cause, HostStack::here()});
    return true;
  }
  if (!is_launch(call)) return false;
  const HostStack site = HostStack::here();
  const Failed launch{
      .cause = failure.cause_without_addresses(), .site = site, .had_result = call == device::launch_by_call};
  ++launches_.try_emplace(site.key(), launch).first->second.count;
  return true;
}

void IgnoredErrors::program_saw_error() {
  for (auto& [result, allocation] : allocations_) allocation.was_seen = true;
  for (const auto& [key, launch] : launches_)
    sink_(report::remark("a kernel did not run, and the program fetched its error: " + launch.cause));
  launches_.clear();
}

void IgnoredErrors::launches(const ptx::Kernel& kernel, std::span<const std::byte> parameters,
                             const HostStack& site) const {
  const auto is_null = [&](const ptx::Variable& parameter) {
    return parameter.size == sizeof(void*) &&
           std::ranges::count(parameters.subspan(parameter.address, parameter.size), std::byte{0}) == sizeof(void*) &&
           parameter.is_pointer;
  };
  for (const auto& [result, allocation] : allocations_) {
    if (allocation.was_seen || std::ranges::none_of(kernel.entry->parameters, is_null)) continue;
    report_null(allocation, fmt::format("kernel {} was then given", ptx::readable_name(kernel.entry->name)), site,
                true);
  }
}

bool IgnoredErrors::used_null(const std::string& user, const HostStack& site) const {
  const bool all_were_seen = std::ranges::all_of(allocations_, [](const auto& entry) { return entry.second.was_seen; });
  for (const auto& [result, allocation] : allocations_) {
    const bool is_suspect = all_were_seen ? result == allocations_.back().first : !allocation.was_seen;
    if (is_suspect) report_null(allocation, user + " then used", site, false);
  }
  return !allocations_.empty();
}

void IgnoredErrors::report_null(const Failed& allocation, const std::string& use, const HostStack& site,
                                bool may_be_meant) const {
  sink_({.kind = "ignored-error",
         .message = fmt::format("{}, and {} a null pointer", allocation.cause, use),
         .locations = {allocation.site.location("this failed"), site.location("the null pointer is used here")},
         .help = "test the result of the allocation, and its size",
         .key = "ignored-error" + allocation.site.key(),
         .needs_discarded_result = may_be_meant});
}

void IgnoredErrors::program_ends() const {
  for (const auto& [key, launch] : launches_) {
    sink_({.kind = "ignored-error",
           .message = "a launch failed and the program never asked: " + launch.cause,
           .locations = {launch.site.location("this kernel did not run")},
           .help = "test cudaGetLastError() after each launch: cudaDeviceSynchronize does not return this error",
           .key = "ignored-error" + key,
           .count = launch.count,
           .needs_discarded_result = launch.had_result});
  }
}

}  // namespace anywarp::check::host
