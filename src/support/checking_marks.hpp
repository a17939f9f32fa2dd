// How the compiler marks the PTX that it makes for the checker. Stored executables hold these, so they never change.
#pragma once

#include <string_view>

namespace anywarp::checking_marks {

constexpr std::string_view last_line = "// anywarp: for checking\n";

// Each local array is a .local variable of its own, named by this prefix and its name, between two of the gaps.
constexpr std::string_view local_prefix = "__anywarp_local_";
constexpr std::string_view gap_prefix = "__anywarp_gap_";
// A variable in registers starts with a load from a .local one that nothing writes. A member of a struct, which may be
// copied without ever being set, has this prefix.
constexpr std::string_view member_prefix = "__anywarp_member_";
// The buffer of printf's arguments is a local array of this name.
constexpr std::string_view printed_name = "__printed";

// A function that has a __restrict__ parameter starts with a move of each pointer, whose line ends in one of these and
// the parameter's name.
constexpr std::string_view restrict_comment = "// anywarp: restrict ", pointer_comment = "// anywarp: pointer ";

}  // namespace anywarp::checking_marks
