#include <algorithm>
#include <array>

#include "cli/commands.hpp"
#include "compiler/error.hpp"
#include "compiler/host/installation.hpp"
#include "compiler/host/process.hpp"
#include "support/cache.hpp"

namespace anywarp::cli {
namespace {

using namespace compiler;

constexpr int could_not_start = 125;
constexpr std::array commands = {&run_command,  &debug_command,  &check_command, &profile_command, &cc_command,
                                 &exec_command, &editor_command, &info_command,  &cache_command};

std::string overview() {
  std::string text = "anywarp runs unmodified CUDA programs, with or without a GPU.\n\nUsage: anywarp COMMAND ...\n\n";
  for (const Command* command : commands) text += fmt::format("  {:<9}{}\n", command->name, command->summary);
  return text + R"(
Examples:
  anywarp run saxpy.cu
  anywarp run -O3 main.cu kernels.cu -- 1024
  anywarp exec -- make test

`anywarp COMMAND --help` tells more, and `anywarp --version` gives the version.
)";
}

const Command& command_named(const std::string& name) {
  Words names;
  for (const Command* command : commands) {
    if (command->name == name) return *command;
    names.emplace_back(command->name);
  }
  if (matches_any(lower_case(name), "*.cu *.cpp"))
    throw Error("a command must come first: anywarp run {}", shell_line({name}));
  throw Error("unknown {} {}; the commands are {}", name.starts_with('-') ? "option" : "command", name,
              join(names, ", "));
}

int print(const std::string& text) {
  fmt::print("{}", text);
  return 0;
}

int dispatch(const Words& words) {
  const auto asks_for_help = [](const std::string& word) { return word == "--help" || word == "-h"; };
  if (words.empty()) {
    relay(overview());
    return could_not_start;
  }
  if (words[0] == "help" && words.size() > 1) return print(command_named(words[1]).help());
  if (words[0] == "help" || asks_for_help(words[0])) return print(overview());
  if (words[0] == "--version") return print(fmt::format("anywarp {}\n", installation::version()));

  const Command& command = command_named(words[0]);
  if (words.size() > 1 && asks_for_help(words[1])) return print(command.help());
  if (!cache::size_limit())
    throw Error("ANYWARP_CACHE_SIZE is '{}', not a size such as 2G", variable("ANYWARP_CACHE_SIZE"));
  return command.run({words.begin() + 1, words.end()});
}

}  // namespace
}  // namespace anywarp::cli

int main(int count, char** arguments) {
  using namespace anywarp::compiler;
  try {
    Words words(arguments + 1, arguments + count);
    if (fs::path(arguments[0]).filename() == "nvcc") words.insert(words.begin(), "cc");
    if (fs::path(arguments[0]).filename() == "anywarp-gdb") words.insert(words.begin(), "debug");
    pass_on_signals();
    return anywarp::cli::dispatch(words);
  } catch (const Interrupted& interruption) {
    // The front end's threads may still be at work.
    std::fflush(nullptr);
    std::_Exit(128 + interruption.signal);
  } catch (const std::exception& error) {
    tell(error.what());
    return anywarp::cli::could_not_start;
  }
}
