// Bindings look up every function of the driver as they start, and some give up if one is missing. So one that we lack
// is found too, and fails by name when it is called.
#pragma once

#include <string>

namespace anywarp::runtime {

bool is_lacking_function(const std::string& name);

// A function that takes any arguments.
void* refusal_of(const std::string& name);

}  // namespace anywarp::runtime
