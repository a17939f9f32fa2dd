// LLVM's scalar evolution of one thread's code, with the analyses that it stands on.
#pragma once

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>

#include "jit/unit.hpp"

namespace anywarp::jit {

struct Evolution {
  explicit Evolution(const Unit& unit)
      : no_library(unit.module.getTargetTriple()),
        library(no_library),
        assumptions(*unit.function),
        dominators(*unit.function),
        loops(dominators),
        scalars(*unit.function, library, assumptions, dominators, loops) {}

  llvm::TargetLibraryInfoImpl no_library;
  llvm::TargetLibraryInfo library;
  llvm::AssumptionCache assumptions;
  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;
  llvm::ScalarEvolution scalars;
};

}  // namespace anywarp::jit
