// What the debugger's device code and its puppets have to agree on: see support/puppets.hpp.
#pragma once

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

namespace anywarp::frontend {

struct Outline {
  struct Variable {
    llvm::DILocalVariable* source;
    llvm::DIExpression* expression;  // From its address.
  };

  llvm::Function* function;
  std::vector<llvm::DILocation*> stubs;
  std::vector<Variable> variables;
  bool keeps_result = false;
};

// The checker follows values best in registers. gdb then sees copies of them, and cannot change them.
enum class Scalars { in_memory, in_registers };

// Changes unoptimised device code so that it tells where it is, and where its variables are.
std::vector<Outline> add_waypoints(llvm::Module& device, Scalars scalars);

// LLVM's bitcode, for the host. It takes over the descriptions of the device's global variables.
std::string make_puppets(llvm::Module& device, const std::vector<Outline>& outlines);

}  // namespace anywarp::frontend
