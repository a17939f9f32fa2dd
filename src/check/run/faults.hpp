#pragma once

#include "check/run/reporter.hpp"

namespace anywarp::check {

// Makes a finding of why a launch stopped, where no check has.
void report_unexplained(const engine::Fault& fault, Reporter& reporter);

}  // namespace anywarp::check
