// How addresses move from one round of a loop, or one block, to the next. Wrap-around is left aside: these only guide.
#pragma once

#include <llvm/Analysis/LoopInfo.h>

#include "jit/unit.hpp"

namespace anywarp::jit {

// Each emits a 64-bit number, or gives null if the value does not grow evenly.
llvm::Value* step_per_round(const llvm::Loop& loop, llvm::Value* value, llvm::IRBuilder<>& ir);
llvm::Value* step_per_block(const Unit& unit, llvm::Value* value, llvm::IRBuilder<>& ir);

// Whether the value may well count up from lane to lane, as a clamped or wrapped index does.
class Shapes;
bool follows_lanes(const Shapes& shapes, const llvm::Value* value, unsigned depth = 0);

// Whether the value is derived from the grid's size.
bool depends_on_grid(const Unit& unit, const llvm::Value* value, unsigned depth = 0);

}  // namespace anywarp::jit
