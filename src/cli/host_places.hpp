#pragma once

#include "report/finding.hpp"

namespace anywarp::cli {

// Gives each location in host code the file and line of its innermost frame that the user wrote, and adds
// locations for the calls that led there. Drops the leaks that those frames show to be a pool's blocks.
void resolve_host_places(std::vector<report::Finding>& findings);

}  // namespace anywarp::cli
