// clang's command lines for one language and one set of options.
#pragma once

#include "compiler/cache/workspace.hpp"
#include "compiler/options/options.hpp"

namespace anywarp::compiler {

constexpr const char* nvcc_macro = "-D__NVCC__";

// For LLVM. Else a printf between two tests of one condition is copied for each outcome, and lanes print out of turn.
constexpr const char* printf_in_step = "-force-attribute=vprintf:convergent";

// The start of every command. Its -x and -std are still open.
Words clang_command();

// Changes when clang or the GCC whose standard library it uses does, or the environment that they read.
Words clang_identity();

// Of those that the user named, the one that the CPU device takes on. Tells the user if that is none of them.
Architecture cpu_architecture(const std::vector<Architecture>& requested);

struct Clang {
  Clang(Workspace& workspace, const Options& options, Language language, Architecture architecture);

  Words host_pass;
  Words device_pass;  // Empty unless the language is CUDA.

  Words user_folders;
  Words system_folders;
  Words hidden_headers;

  // All of the above, for the keys of steps.
  Words key;
};

}  // namespace anywarp::compiler
