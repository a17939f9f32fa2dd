#include <unistd.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/launch.hpp"
#include "compiler/build.hpp"
#include "compiler/cpu/link.hpp"
#include "compiler/error.hpp"
#include "compiler/gpu/gpu.hpp"
#include "compiler/host/elf.hpp"
#include "compiler/host/file_io.hpp"
#include "compiler/host/installation.hpp"
#include "compiler/host/process.hpp"

namespace anywarp::cli {
namespace {

using namespace compiler;

std::string run_help() {
  return R"(Usage: anywarp run [--device auto|cpu|gpu] [NVCC OPTIONS] FILE... [-- ARGUMENTS]

Builds the sources and runs the program. FILE may also be an executable from `anywarp cc`.

  --device auto   The GPU if there is one and nvcc is installed, else the CPU. The default.
  --device cpu    The CPU. Nothing of NVIDIA's is used.
  --device gpu    The GPU, or an error.

The exit status is the program's, 128+N after signal N, or 125 if it could not be built or started.

Examples:
  anywarp run saxpy.cu
  anywarp run --device cpu -O3 -DTILE=32 matmul.cu -lcublas -- 1000
  anywarp run -x cu lesson.cpp
)";
}

void check_request(const Options& options) {
  if (options.goal != Goal::executable || !options.output.empty() || options.dependencies.wanted) {
    throw Error("run writes no files: use `anywarp cc` for -o, -c and the like");
  }
  // An option that only nvcc knows may have taken a value.
  if (!options.cpu_objection.empty()) return;
  for (size_t index = 1; index < options.inputs.size(); ++index) {
    const auto& [file, language] = options.inputs[index];
    if (std::error_code ignored; language == Language::linked && !fs::exists(file, ignored)) {
      throw Error("there is no file {}; arguments for the program go after --", file);
    }
  }
}

void announce(const std::string& device) {
  if (isatty(STDERR_FILENO)) tell("running on " + device);
}

bool is_prebuilt(const Input& input) { return input.language == Language::linked && elf::is_executable(input.file); }

fs::path accept_executable(const Request& request) {
  const std::string& file = request.options.inputs[0].file;
  if (request.options.inputs.size() > 1) throw Error("{} is an executable; its arguments go after --", file);
  const Words needed = elf::needed_libraries(read_file(file));
  refuse_foreign_binary(file);
  if (std::ranges::none_of(needed, [](const auto& name) { return name.starts_with("libanywarp_"); }) &&
      elf::has_section(read_file(file), ".nv_fatbin")) {
    throw Error("{} was built by nvcc: start it by itself on a GPU, or give anywarp its sources", file);
  }
  if (request.device == "gpu") throw Error("{} is already built, and not for the GPU: give anywarp its sources", file);
  announce("the CPU");
  return fs::absolute(file);
}

fs::path build(Workspace& workspace, const Request& request) {
  std::optional<GpuTarget> found;
  std::string why_not;
  try {
    if (request.device != "cpu") found = find_gpu_target(workspace);
  } catch (const Error& error) {
    why_not = error.what();
    if (request.device == "gpu") throw Error("cannot run on a GPU: {}", why_not);
    if (!installation::has_cpu_device()) tell("cannot run on a GPU: " + why_not);
  }
  fs::path executable =
      found ? build_for_gpu(workspace, request.options, *found) : build_for_cpu(workspace, request.options);
  announce(found ? "the GPU, " + found->gpu.name : why_not.empty() ? "the CPU" : "the CPU, as " + why_not);
  return executable;
}

int run(const Words& words) {
  const Request request = parse_request(words);
  if (request.options.show_help) {
    fmt::print("{}", run_help());
    return 0;
  }
  Workspace workspace;
  return build_and_run(workspace, request);
}

}  // namespace

Request parse_request(const Words& words) {
  Request request;
  const auto separator = std::ranges::find(words, "--");
  if (separator != words.end()) request.program_arguments.assign(separator + 1, words.end());
  Words compiler_words;
  for (auto word = words.begin(); word != separator; ++word) {
    if (*word == "--device") {
      request.device = word + 1 == separator ? "" : *++word;
    } else if (word->starts_with("--device=")) {
      request.device = word->substr(word->find('=') + 1);
    } else {
      compiler_words.push_back(*word);
    }
  }
  if (!matches_any(request.device, "auto cpu gpu"))
    throw Error("--device takes auto, cpu or gpu, not '{}'", request.device);
  request.options = parse_options(compiler_words);
  return request;
}

Words take_options(const Words& words, std::string_view names,
                   const std::function<void(const std::string& name, const std::string& value)>& take) {
  Words rest;
  auto word = words.begin();
  for (; word != words.end() && *word != "--"; ++word) {
    const size_t equals = word->find('=');
    const std::string name = word->substr(0, equals);
    if (!matches_any(name, names)) {
      rest.push_back(*word);
      continue;
    }
    if (equals == std::string::npos) ++word;
    if (word == words.end() || *word == "--") throw Error("{} needs a value", name);
    take(name, word->substr(equals + 1));
  }
  rest.insert(rest.end(), word, words.end());
  return rest;
}

bool take_flag(Words& words, std::string_view name) {
  const auto end = std::ranges::find(words, "--"), kept = std::remove(words.begin(), end, name);
  const bool was_there = kept != end;
  words.erase(kept, end);
  return was_there;
}

// A source may be executable by accident, as all files are on a Windows drive.
std::optional<fs::path> find_command(const std::string& word) {
  if (word.starts_with('-')) return std::nullopt;
  if (std::error_code ignored; !fs::is_regular_file(word, ignored)) return find_program(word);
  if (access(word.c_str(), X_OK) != 0) return std::nullopt;
  return elf::is_executable(word) || read_file(word).starts_with("#!") ? std::optional(fs::absolute(word))
                                                                       : std::nullopt;
}

Words take_command(Words& words, std::string_view own_options, std::string_view own_flag) {
  size_t at = 0;
  while (at < words.size() &&
         (words[at] == own_flag || matches_any(words[at].substr(0, words[at].find('=')), own_options))) {
    at += words[at] == own_flag || contains(words[at], "=") ? 1 : 2;
  }
  if (at >= words.size() || (words[at] != "--" && !find_command(words[at]))) return {};
  Words command(words.begin() + at + (words[at] == "--"), words.end());
  if (command.size() > 1 && command[1] == "--") command.erase(command.begin() + 1);
  words.resize(at);
  return command;
}

bool wants_colour() { return isatty(STDERR_FILENO) && variable("NO_COLOR").empty() && variable("TERM") != "dumb"; }

void confine_to_cpu(Request& request, std::string_view tool) {
  if (request.device == "gpu") throw Error("{} runs on the CPU", tool);
  installation::require_cpu_device();
  request.device = "cpu";
  adapt_python();
  if (auto& inputs = request.options.inputs; inputs.size() == 1 && !fs::exists(inputs[0].file)) {
    inputs[0].file = find_program(inputs[0].file).value_or(inputs[0].file);
  }
}

fs::path build_program(Workspace& workspace, const Request& request) {
  const Options& options = request.options;
  if (options.verbose) trace_tools();
  if (options.inputs.empty())
    throw Error("{}",
                options.cpu_objection.empty() ? "no file to run; try `anywarp run --help`" : options.cpu_objection);
  check_request(options);
  return is_prebuilt(options.inputs[0]) ? accept_executable(request) : build(workspace, request);
}

int build_and_run(Workspace& workspace, const Request& request) {
  const fs::path executable = build_program(workspace, request);
  const Input& first = request.options.inputs[0];
  // Programs look for their data beside argv[0], which is where a build by hand would have put them.
  fs::path name = first.file;
  if (!is_prebuilt(first)) name = (name.has_parent_path() ? name : "." / name).replace_extension();
  return run_program(executable, Words{name} + request.options.run_arguments + request.program_arguments);
}

const Command run_command = {"run", "Build a CUDA program and run it, on the GPU if there is one", run, run_help};

}  // namespace anywarp::cli
