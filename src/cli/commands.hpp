// Each command takes the words after its name and gives the exit status. A failure is thrown as a compiler::Error.
#pragma once

#include "compiler/text.hpp"

namespace anywarp::cli {

using compiler::Words;

struct Command {
  std::string_view name;
  std::string_view summary;
  int (*run)(const Words& arguments);
  std::string (*help)();
};

extern const Command run_command;
extern const Command debug_command;
extern const Command check_command;
extern const Command profile_command;
extern const Command cc_command;
extern const Command exec_command;
extern const Command editor_command;
extern const Command info_command;
extern const Command cache_command;

// Prints the findings in a log as `check` does, but no verdict: the runs may have been cut short.
void print_findings_so_far(const std::filesystem::path& log);

// One line: where the cache is, and how full.
std::string cache_summary();

}  // namespace anywarp::cli
