// The kinds of PTX for which LLVM's code is changed between clang and the optimiser.
#pragma once

#include "compiler/cache/workspace.hpp"

namespace anywarp::compiler {

// What the device pass is to do instead of -S.
Words unoptimised_ir_action();

// Optimisation deletes bugs, so the checker gets PTX in which only inlining and scalar replacement have been done.
std::string make_checking_ptx(Workspace& workspace, const fs::path& unoptimised_ir);

// Fully optimised, but with the loads and stores that nvcc would make where clang's usual ones differ.
std::string make_profiling_ptx(Workspace& workspace, const fs::path& unoptimised_ir);

// For cuModuleLoad, whose caller may write any variable by name. `device_pass` is the command that made the IR.
std::string make_loadable_ptx(Workspace& workspace, const fs::path& unoptimised_ir, const Words& device_pass);

// A program that is installed beside clang, such as "opt".
fs::path llvm_tool(const std::string& name);

}  // namespace anywarp::compiler
