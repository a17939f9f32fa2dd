// A program's device functions that stand in for a transform's loads or stores.
#pragma once

#include "libraries/cufft/plans.hpp"

namespace anywarp::libraries {

// Launches a kernel that calls `callback` for each element of `signals`, the packed copy of which is in
// `callback.elements`. `array` is only passed on.
void launch_callback(const Plan& plan, const Callback& callback, const Signals& signals, void* array);

}  // namespace anywarp::libraries
