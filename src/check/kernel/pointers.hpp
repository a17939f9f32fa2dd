// Which pointer parameter each register is computed from, in functions that have a __restrict__ one.
#pragma once

#include <deque>

#include "check/kernel/annotations.hpp"

namespace anywarp::check {

// A parameter of a function, at one place where that is inlined.
struct Pointer {
  std::string_view name;
  bool is_restricted = false;
  bool is_of_kernel = false;
  const ptx::Instruction* entry = nullptr;  // The same for the parameters of one call.
  const Pointer* argument = nullptr;        // The caller's, which it is computed from.
};

// By register; null where there is none, or there are several.
std::vector<const Pointer*> trace_pointers(const ptx::Function& function, const ModuleAnnotations& annotations,
                                           std::deque<Pointer>& pointers);

}  // namespace anywarp::check
