// An nvcc command line, understood.
#pragma once

#include <optional>

#include "compiler/text.hpp"
#include "frontend/frontend.hpp"

namespace anywarp::compiler {

enum class Goal { executable, shared_library, static_library, device_link, object, ptx, preprocessed, dependencies };

// `linked` is an object or a library.
enum class Language { cuda, cxx, c, linked };

struct Input {
  std::string file;
  Language language;
};

struct Architecture {
  int capability;       // 86 for sm_86.
  std::string variant;  // "a" for sm_90a, "f" for sm_100f.

  std::string suffix() const { return std::to_string(capability) + variant; }
  auto operator<=>(const Architecture&) const = default;
};

struct DependencyFile {
  bool wanted = false;
  bool system_headers = true;
  bool phony_targets = false;
  std::string file;
  std::string target;
};

struct Options {
  Goal goal = Goal::executable;
  std::vector<Input> inputs;
  Words options_files;
  std::string output;
  std::string output_folder;
  std::string device_code_extension = ".ptx";  // Or .cubin or .fatbin, which hold the PTX in a container.
  std::optional<Language> forced_language;
  std::vector<Architecture> architectures;
  std::string standard = "17";
  std::string host_compiler;
  DependencyFile dependencies;

  // As clang spells them.
  Words preprocessor;  // For every source and pass.
  Words host;
  Words linker;

  // What an option says outright holds against --use_fast_math, in any order.
  std::optional<bool> flushes_subnormals, fuses, divides_exactly, takes_exact_roots;
  bool uses_fast_math = false;
  frontend::Arithmetic arithmetic() const {
    return {flushes_subnormals.value_or(uses_fast_math), fuses.value_or(true),
            divides_exactly.value_or(!uses_fast_math), takes_exact_roots.value_or(!uses_fast_math), uses_fast_math};
  }

  frontend::WarningRules warnings;
  Words assembler;                // For ptxas.
  unsigned most_registers = 255;  // Of a thread on a GPU. 0 if the options leave it unknown.
  bool is_relocatable = false;
  bool compiles_fast = false;

  Words libraries;
  Words library_folders;

  bool runs_result = false;
  Words run_arguments;

  bool for_checking = false;
  bool for_debugging = false;
  bool for_profiling = false;
  bool verbose = false;
  bool show_version = false;
  bool show_help = false;
  bool list_architectures = false;
  bool list_codes = false;

  // What a real nvcc gets: the options as they were written, without architectures.
  Words for_nvcc;
  // Why the CPU path must refuse this command line; nvcc may well accept it.
  std::string cpu_objection;
};

// As with nvcc, NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS add to the arguments.
Options parse_options(const Words& arguments);

// Throws an Error that names the first input that is missing or too large.
void check_inputs(const Options& options);

// "sm_86" or "compute_90a". Empty for names that leave the choice open, such as "native".
std::optional<Architecture> parse_architecture(const std::string& name);

constexpr int cpu_capabilities[] = {70, 72, 75, 80, 86, 87, 89, 90};
constexpr int default_cpu_capability = 80;
constexpr uint64_t largest_source = uint64_t{256} << 20;

}  // namespace anywarp::compiler
