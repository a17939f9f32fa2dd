// What a thread's code is likely to cost, in cycles for a thread.
//
// A gather costs each lane more than a plain load does, and lanes wait for the longest of their loops. Where that is
// most of the work, as in sparse matrices and graphs, threads are quicker one at a time.
#pragma once

#include "jit/analysis/shapes.hpp"

namespace anywarp::jit {

struct Costs {
  Costs(const Unit& unit, const Shapes& shapes);

  double alone = 0, together = 0;
  bool has_gathers = false;
};

// Whether it needs no machine instruction.
bool is_free(const llvm::Instruction& instruction);

}  // namespace anywarp::jit
