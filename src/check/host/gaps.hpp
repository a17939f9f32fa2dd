// The failures after which `check` and `profile` have not seen what a GPU would have run.
#pragma once

#include <optional>

#include "device/failure.hpp"
#include "report/finding.hpp"

namespace anywarp::check::host {

bool is_launch(std::string_view call);

// None for a failure that a GPU gives too.
std::optional<report::Finding> gap_of_failed_call(std::string_view call, const device::Failure& failure);

report::Finding gap_of_broken_device(std::string_view subject, const device::Failure& failure);

}  // namespace anywarp::check::host
