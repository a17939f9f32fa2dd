// What `run`, `debug`, `check` and `profile` share.
#pragma once

#include <functional>

#include "compiler/cache/workspace.hpp"
#include "compiler/options/options.hpp"

namespace anywarp::cli {

struct Request {
  std::string device = "auto";
  compiler::Options options;
  compiler::Words program_arguments;
};

Request parse_request(const compiler::Words& words);

// Hands a command's own options, each with its value, to `take`, and gives the other words. `names` has spaces between.
compiler::Words take_options(const compiler::Words& words, std::string_view names,
                             const std::function<void(const std::string& name, const std::string& value)>& take);

// Removes an option that has no value, and says whether it was there.
bool take_flag(compiler::Words& words, std::string_view name);

// The program that a word names, if it is one and not a source.
std::optional<std::filesystem::path> find_command(const std::string& word);

// As with a sanitizer, all that follows a command is its own. Takes the command with that from the words, or nothing.
compiler::Words take_command(compiler::Words& words, std::string_view own_options, std::string_view own_flag);

// For a report on standard error.
bool wants_colour();

// Makes every Python that is started from now on use the CPU device.
void adapt_python();

// For a tool that watches the CPU device. The file may then also be a command on the PATH.
void confine_to_cpu(Request& request, std::string_view tool);

// What was built lasts as long as the workspace.
std::filesystem::path build_program(compiler::Workspace& workspace, const Request& request);
// Gives the program's exit status.
int build_and_run(compiler::Workspace& workspace, const Request& request);

}  // namespace anywarp::cli
