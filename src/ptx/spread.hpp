#pragma once

#include <set>

#include "ptx/module.hpp"

namespace anywarp::ptx {

// Of its shared variables. All dynamic ones have the same.
std::set<uint32_t> distinct_offsets(const Kernel& kernel);

// The kernel with its shared variables moved apart, so that an overrun of one does not land in the next.
Kernel spread_shared_variables(const Kernel& kernel, uint32_t gap);

}  // namespace anywarp::ptx
