#pragma once

#include <cstdint>

namespace anywarp::runtime {

// Those that were loaded while a context from cuCtxCreate was current.
void unload_modules_of(uint64_t context);

}  // namespace anywarp::runtime
