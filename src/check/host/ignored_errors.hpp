// Failed allocations whose null result is used, and failed launches that the program never asks about.
#pragma once

#include <map>
#include <span>

#include "check/host/host_location.hpp"
#include "device/failure.hpp"
#include "ptx/module.hpp"

namespace anywarp::check::host {

class IgnoredErrors {
 public:
  explicit IgnoredErrors(report::Sink sink) : sink_(std::move(sink)) {}

  // An allocation begins, which replaces any null that an earlier one left there.
  void sets_pointer(const void* result);
  // False if it is neither an allocation nor a launch.
  bool failed(std::string_view call, const device::Failure& failure);
  void program_saw_error();

  void launches(const ptx::Kernel& kernel, std::span<const std::byte> parameters, const HostStack& site) const;
  // False if no failed allocation explains it.
  bool used_null(const std::string& user, const HostStack& site) const;
  void program_ends() const;

 private:
  struct Failed {
    std::string cause;
    HostStack site;
    bool was_seen = false;
    bool had_result = false;
    uint64_t count = 0;
  };

  void report_null(const Failed& allocation, const std::string& use, const HostStack& site, bool may_be_meant) const;

  report::Sink sink_;
  const void* pointer_being_set_ = nullptr;
  std::vector<std::pair<const void*, Failed>> allocations_;  // With the place of the null pointer, oldest first.
  std::map<std::string, Failed> launches_;                   // By site.
};

}  // namespace anywarp::check::host
