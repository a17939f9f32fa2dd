// Bad frees and copies.
#pragma once

#include "device/failure.hpp"

namespace anywarp::check::host {

// Whether the failure is that of a free, a copy or a fill with bad arguments.
bool is_misuse(std::string_view call, const device::Failure& failure);

}  // namespace anywarp::check::host
