// The arrays of calls to cuBLAS, cuRAND and cuFFT.
#pragma once

#include "check/memory/allocations.hpp"

namespace anywarp::check {

// False if the array is not all in one allocation that is in use.
bool judge_library_array(Allocations& allocations, const Rows& array, bool reads, bool writes,
                         const report::Location& site, const Sink& sink);

}  // namespace anywarp::check
