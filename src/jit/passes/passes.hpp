// The steps from PTX to machine code, in the order that pipeline.cpp runs them.
#pragma once

#include <string>

#include <llvm/Support/CodeGen.h>

#include "jit/unit.hpp"

namespace llvm {
class TargetMachine;
}

namespace anywarp::jit {

class Shapes;

// Makes Unit::function, the code of one thread, with every call inlined.
void lower(Unit& unit, Layout layout);

// Runs LLVM's passes, named as for `opt -passes`.
void run_llvm(Unit& unit, llvm::TargetMachine& machine, const char* passes);

// After a pass has changed control flow: puts its variables in registers, and loops in the form that Structure needs.
void restore_form(Unit& unit);

// Gives code to those of the flushes that can change their value.
void flush_subnormals(Unit& unit);

// Computes in 32 bits what is only used in 32, as shared addresses are. There, wrap-around changes no shape.
void narrow_arithmetic(Unit& unit);

// Unrolls short loops of a known length in which threads meet, or that add products to many sums.
void unroll_steps(Unit& unit, llvm::TargetMachine& machine);

// Divides by a power of two, such as the block's size, with a shift. That keeps shapes.
void shift_quotients(Unit& unit);

// Rewrites a pointer that a loop advances as its start plus a counter, which is uniform where the pointer is not.
void split_inductions(Unit& unit);

// Gives each path that ends in `return` one of its own, so that leaving threads need not meet.
void separate_returns(Unit& unit);

// Has loops that may wait tell the Runner, through the WarpState, what their rounds have done and whom they starve.
// Returns whether there are any.
bool note_rounds(Unit& unit, const Shapes& shapes);

// Gives a computed f32 NaN the bits that it has on a GPU, wherever they can be seen.
void canonicalise_nans(Unit& unit);

// Lets LLVM see the sources of single-precision arithmetic.
void drop_fences(Unit& unit);

// Replaces calls of the hot math functions by their code.
void inline_math(Unit& unit);

// Moves an access back into the arms of a branch if each arm's addresses have a shape. Returns whether there were any.
bool split_merged_accesses(Unit& unit, const Shapes& shapes);

// Whether lanes that follow threadIdx.y may need fewer gathers.
bool may_follow_y(const Unit& unit, const Shapes& shapes);

// The layouts that are likely to be quickest, judged from the code for gangs of one warp. The last will always do.
llvm::SmallVector<Layout, 2> choose_layouts(const Unit& unit, const Shapes& shapes);

// Makes one access of a thread's accesses to neighbouring elements. Returns whether there were any.
bool join_accesses(Unit& unit, const Shapes& shapes);

// Does the same for several rounds of a loop along a row. Returns whether there were any.
bool join_rounds(Unit& unit, const Shapes& shapes);

// Adds yields and prefetches to grid-stride loops. Returns whether there were any.
bool interleave_loops(Unit& unit, const Shapes& shapes);

// Asks early for the memory that later blocks will use. Returns whether it changed the code.
bool prefetch_streams(Unit& unit, const Shapes& shapes);

// Gives loops that few lanes may reach a scalar copy, which those run in turn. Returns whether there were any.
bool single_out_lanes(Unit& unit, const Shapes& shapes);

// Tests the accesses that may lie past the block's shared memory. Returns whether there were any.
bool bound_shared_accesses(Unit& unit);

// Chooses the atomic additions that may go into the worker's PendingSums.
void defer_sums(Unit& unit, const Shapes& shapes);

// Chooses the loads and stores of vectors whose elements need not be sorted.
void keep_memory_order(Unit& unit, const Shapes& shapes);

// Replaces the thread's code by a gang's. Barriers are still calls.
void widen(Unit& unit, const Shapes& shapes);

// Keeps shared memory in variables, where the block is one gang and knows all its addresses there.
void promote_shared(Unit& unit);

// Replaces the gang's code by a block's: each stretch between barriers becomes a loop over the gangs.
void split_regions(Unit& unit);

// Gives a mask a word for each lane, for processors with no mask registers.
void spread_masks(Unit& unit);

// Orders the products of many sums so that a few sums at a time stay in registers.
void tile_products(Unit& unit);

// For Unit::flushes_in_hardware. The last comes after LLVM's own passes.
bool suits_hardware_flushing(const Unit& unit);
bool is_flushed_by_hardware(const ptx::Instruction& instruction);
void flush_in_hardware(Unit& unit);

std::string generate(llvm::Module& module, llvm::TargetMachine& machine, llvm::CodeGenFileType kind);

// The whole pipeline. Gives an object file, or throws Declined.
std::string translate(Unit& unit, llvm::TargetMachine& machine);

}  // namespace anywarp::jit
