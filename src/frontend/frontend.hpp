// The contract with the front end: one source in, one object or one PTX module out. It is clang and LLVM with nvcc's
// meaning, in a library that is loaded on demand. It starts no program and writes no file.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "frontend/warning_rules.hpp"

namespace anywarp::frontend {

using Words = std::vector<std::string>;

// clang reads a CUDA source once for the host and once for each architecture.
struct Pass {
  Words options;  // As clang's driver spells them, without the source.
  std::string precompiled_header;
};

// Of single precision in device code.
struct Arithmetic {
  bool flushes_subnormals = false;
  bool fuses = true;
  bool divides_exactly = true;
  bool takes_exact_roots = true;
  bool is_fast = false;
};

// A source in memory, under NVRTC's rules.
struct Program {
  std::string text;
  std::map<std::string, std::string> headers;  // By the exact name that includes them.
  bool sees_toolkit = false;
  Words name_expressions;
};

enum class Goal { object, ptx, preprocessed, precompiled_header };

struct Request {
  Goal goal = Goal::object;
  std::string source;
  std::optional<Program> program;

  // A precompiled header is of one pass.
  std::optional<Pass> host;
  std::optional<Pass> device;
  std::vector<Pass> other_architectures;  // Must compile, but give no code.

  std::string architecture;  // Of the device pass, as in "sm_90a".
  Arithmetic arithmetic;
  WarningRules warnings;
  unsigned most_registers = 255;  // That a GPU's compiler may give a thread.
  bool is_relocatable = false;
  bool compiles_fast = false;  // Device code is only inlined and tidied.
  bool for_checking = false;
  bool for_debugging = false;
  bool for_profiling = false;

  // Such a file looks absent. Any thread may ask.
  bool (*is_hidden)(const std::string& file) = nullptr;
  // Called every few milliseconds. If it throws, the work goes on unheeded until the process ends.
  void (*poll)() = nullptr;
  // The process is anywarp's own, so crashes may be caught.
  bool owns_process = false;
  // It ends soon, so memory need not be freed.
  bool is_last = false;
};

// What is known of an error beyond clang's words.
struct Failure {
  std::string cause;  // With its remedy, for the user.
  std::string missing_header;
  bool needs_cxx17 = false;
};

struct Result {
  std::optional<Failure> failure;
  std::string product;
  std::string messages;  // In colour.
  Words lowered_names;   // Of the name expressions; empty for one that names no kernel or variable.

  std::set<std::string> inputs;
  std::set<std::string> absent;  // Files and folders that would have been read, had they existed.
  Words search_folders;
  bool tells_the_time = false;
  bool blames_precompiled_header = false;  // A message that is shown points into it.
};

// Any number of threads may call it.
using Entry = void (*)(const Request& request, Result& result);
constexpr const char* library_name = "libanywarp_frontend.so";
constexpr const char* entry_name = "anywarp_frontend_compile";

}  // namespace anywarp::frontend
