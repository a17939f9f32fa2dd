#pragma once

#include "check/kernel/traits.hpp"

namespace anywarp::check {

// Those that the instruction alone shows.
Traits traits_of_spelling(const ptx::Instruction& instruction);

}  // namespace anywarp::check
