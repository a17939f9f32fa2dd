// Copies of memory that nothing wrote.
#pragma once

#include "check/memory/allocations.hpp"

namespace anywarp::check {

constexpr uint64_t longest_padding = 32, largest_aligned_struct = 128;

// A copy within the device carries along what was written. One to the host is judged.
void follow_copy(Allocations& allocations, uint64_t to, uint64_t from, uint64_t bytes, const report::Location& site,
                 const Sink& sink);

// If the pattern of what is written shows why the rest is not.
void explain_shortfall(const Region& region, report::Finding& finding);

}  // namespace anywarp::check
