// Whose time an entry of a vector clock is.
#pragma once

#include "check/order/record.hpp"

namespace anywarp::check::agents {

// A member of a block is a thread's number, one of these, or for Manner::tracked the number of an mbarrier.
constexpr unsigned whole_warp(unsigned warp) { return 1024 + warp; }
constexpr unsigned reads_of_warp(unsigned warp) { return 1056 + warp; }
constexpr unsigned whole_block = 1088;

constexpr uint64_t of(uint64_t block, unsigned member, Manner manner = Manner::plain) {
  return block << 20 | static_cast<unsigned>(manner) << 16 | member;
}

}  // namespace anywarp::check::agents
