// How a run under `check` or `profile` ends: never green unless all of it was seen.
#pragma once

#include <algorithm>

#include "report/finding.hpp"

namespace anywarp::cli {

constexpr std::string_view allow_incomplete = "--allow-incomplete";

// Lets the programs that start from now on say how they are getting on, if standard error is a terminal.
void offer_progress();

// Once the program has ended with `status`: the gap that a signal to it or to this process has left, if any. There is
// still a report to make, so the signal does not end this process.
std::vector<report::Finding> take_interruption(int status);

// What the reports say until the run has ended.
report::Finding not_ended_yet();
report::Finding nothing_ran(std::string_view deed);

// A status of the program's that is not 0 says more than 125 does, unless a refusal of ours is behind it.
int status_despite(const auto& gaps, int status) {
  constexpr int incomplete = 125;
  const auto is_refusal = [](const auto& gap) { return gap.kind == report::gap_kinds::unsupported; };
  return std::ranges::any_of(gaps, is_refusal) || (status == 0 && !gaps.empty()) ? incomplete : status;
}

}  // namespace anywarp::cli
