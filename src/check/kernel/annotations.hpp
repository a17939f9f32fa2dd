// What the comments and directives of a module's PTX say about its instructions.
#pragma once

#include <map>

#include "ptx/module.hpp"
#include "support/origin.hpp"

namespace anywarp::check {

struct Annotation {
  uint64_t expression = 0;       // The same for instructions with the same line, column and chain of inlining.
  Origin origin = Origin::user;  // Of the code itself, even if it is inlined into the user's.
  bool is_assembly = false;
  std::string_view comment;  // The front end's, at the end of its line.
};

class ModuleAnnotations {
 public:
  explicit ModuleAnnotations(const ptx::Module& module);

  Annotation of(const ptx::Instruction& instruction) const;
  bool is_for_checking() const { return is_for_checking_; }

 private:
  std::vector<uint32_t> assembly_edges_;  // The lines of the text at which inline assembly begins and ends.
  std::map<uint32_t, std::string_view> comments_;
  bool is_for_checking_;
};

class Annotations {
 public:
  const ModuleAnnotations& of(const ptx::Module& module);

 private:
  // By its first function's address, which is never used again, as the place of an unloaded module may be.
  std::map<uint64_t, ModuleAnnotations> by_module_;
};

}  // namespace anywarp::check
