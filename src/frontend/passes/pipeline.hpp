// From the LLVM code that clang has written to PTX.
#pragma once

#include "frontend/frontend.hpp"

namespace llvm {
class Module;
}

namespace anywarp::frontend {

// With its index, the variable that holds the value of a name expression.
constexpr const char* name_variable = "__anywarp_name_";

struct DeviceCode {
  std::string ptx, checking_ptx, debugging_ptx, debugged_checking_ptx;
  std::string puppets;  // LLVM's bitcode.
  Words defined, used;  // Functions and variables that files share.
  Words lowered_names;
};

struct Declared {
  std::string name, type, function, file;
  unsigned line, column;
};

// Finds variables in the syntax tree, by the names that clang gave them in the code.
class Declarer {
 public:
  virtual ~Declarer() = default;
  virtual std::optional<Declared> global(const std::string& symbol) const = 0;
  virtual std::optional<Declared> parameter(const std::string& function, unsigned index) const = 0;
  virtual std::optional<Declared> local(const std::string& function, const std::string& name) const = 0;
};

// Before any other call.
void prepare_llvm();
// For host code that is to run on another machine.
void prepare_other_processors();

DeviceCode make_device_code(llvm::Module& module, const Request& request, const Declarer& declarer);

void bind_openmp(llvm::Module& host);

// Makes the host's module one that any linker can make a CUDA program of.
void embed_device_code(llvm::Module& host, const DeviceCode& code);

}  // namespace anywarp::frontend
