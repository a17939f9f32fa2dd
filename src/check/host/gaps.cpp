#include "check/host/gaps.hpp"

#include <algorithm>

#include "check/host/host_location.hpp"
#include "device/error_names.hpp"

namespace anywarp::check::host {
namespace {

report::Finding refusal(const std::string& message) {
  report::Finding gap = report::gap(report::gap_kinds::unsupported, message);
  gap.locations = {HostStack::here().location("refused here")};
  return gap;
}

}  // namespace

bool is_launch(std::string_view call) { return call == device::launch_by_chevrons || call == device::launch_by_call; }

std::optional<report::Finding> gap_of_failed_call(std::string_view call, const device::Failure& failure) {
  constexpr cudaError_t own_refusals[] = {cudaErrorNotSupported, cudaErrorNoKernelImageForDevice, cudaErrorNoDevice,
                                          cudaErrorUnknown};
  if (failure.cause.empty() || std::ranges::count(own_refusals, failure.code) == 0) return std::nullopt;
  return refusal(fmt::format("{} was refused: {}", call, failure.cause_without_addresses()));
}

report::Finding gap_of_broken_device(std::string_view subject, const device::Failure& failure) {
  constexpr cudaError_t programs_faults[] = {cudaErrorIllegalAddress, cudaErrorMisalignedAddress,
                                             cudaErrorAssert,         cudaErrorLaunchFailure,
                                             cudaErrorLaunchTimeout,  cudaErrorIllegalInstruction};
  if (failure.code == cudaErrorCudartUnloading)
    return report::gap(report::gap_kinds::unfinished, "the program ended with device work still running");
  constexpr std::string_view prefix = "kernel ";
  const std::string name = subject.starts_with(prefix)
                               ? std::string(prefix) + report::abridged(std::string(subject.substr(prefix.size())))
                               : std::string(subject);
  if (std::ranges::count(programs_faults, failure.code) != 0) {
    return report::gap(
        report::gap_kinds::device_failed,
        fmt::format("{} failed with {}, so the device ran nothing after that", name, device::error_name(failure.code)));
  }
  return refusal(
      fmt::format("{} was refused, and all device work after it: {}", name, failure.cause_without_addresses()));
}

}  // namespace anywarp::check::host
