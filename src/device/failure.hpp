// How a call fails, and how the user hears of it.
#pragma once

#include <fmt/core.h>

#include <optional>
#include <string>
#include <string_view>

#include "anywarp/api/error.h"

namespace anywarp::device {

// A launch goes by one of these, whichever function makes it. The first kind has no result that the program could test.
constexpr const char *launch_by_chevrons = "a <<<...>>> launch", *launch_by_call = "a launch";

struct Failure {
  cudaError_t code;
  std::string cause;                   // In plain words. Empty if the user has been told already, or need not be.
  std::optional<const void*> subject;  // The pointer that it is about, which may be at fault for being null.
  uint64_t wanted_bytes = 0;           // Of an allocation for which there is no room.

  // Addresses differ from run to run, and reports must not.
  std::string cause_without_addresses() const;
};

[[noreturn]] void fail_with(cudaError_t code, fmt::string_view format, fmt::format_args arguments);

template <class... Arguments>
[[noreturn]] void fail(cudaError_t code, fmt::format_string<const Arguments&...> format,
                       const Arguments&... arguments) {
  fail_with(code, format, fmt::make_format_args(arguments...));
}

template <class... Arguments>
[[noreturn]] void fail_over(const void* pointer, fmt::format_string<const Arguments&...> format,
                            const Arguments&... arguments) {
  throw Failure{cudaErrorInvalidValue, fmt::vformat(format, fmt::make_format_args(arguments...)), pointer};
}

// One line on standard error, after "anywarp: ".
void say(std::string_view line);

// Says that `subject` failed, as ANYWARP_ERRORS allows.
void report(std::string_view subject, const Failure& failure);

void note_lost_launch();
void note_program_saw_error();

// At exit: the counts of folded lines, and launches that were lost unnoticed.
void report_totals();

}  // namespace anywarp::device
