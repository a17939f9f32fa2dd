// nvcc's options as clang spells them.
#pragma once

#include "compiler/cpu/architectures.hpp"

namespace anywarp::compiler {

// For the clang program, which links. Its -x and -std are still open.
Words clang_command();

// Changes when the front end, clang or the GCC whose standard library they use does, or the environment that they read.
Words clang_identity();

Words host_pass(const Options& options, Language language);
Words device_pass(const Options& options, const Architecture& architecture);

// For a clangd of any version from 14 on. The prelude suits any language, and has effect where that becomes CUDA.
Words editor_prelude();
Words editor_pass(const Options& options, Language language);

}  // namespace anywarp::compiler
