// What can be told about the host's own memory without having watched it being allocated.
#pragma once

#include <cstdint>

namespace anywarp::check::host {

bool is_mapped(uint64_t address, uint64_t bytes);

// True only if the address is certainly what glibc's malloc gave out, and that block is too small.
bool overruns_heap_block(uint64_t address, uint64_t bytes);

}  // namespace anywarp::check::host
