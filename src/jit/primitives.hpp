// The operations of one thread's code that LLVM has no word for. They are calls of undefined functions, which LLVM's
// own passes leave alone, until widening and splitting give them their code.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>

#include "jit/context.hpp"

namespace anywarp::jit {

enum class Op {
  none,
  lane,          // The thread's place in its gang.
  gang,          // The gang's place in its block.
  divide,        // (a, b), defined for all values.
  pure_lanes,    // (LaneFunction, sources...) -> {results}
  lanes,         // The same, with side effects.
  collective,    // The same, across a warp.
  load,          // (base, offset) -> {elements}. A 32-bit offset is signed.
  store,         // (base, offset, elements...)
  atomic,        // (LaneFunction, base, offset, sources...) -> {results}
  prefetch,      // (base, offset)
  clock,         // (function)
  fault_if,      // (condition, status)
  permute,       // (value, lane of the warp)
  ballot,        // (predicate) -> the active lanes of the warp in which it holds.
  warp_barrier,  // (members)
  barrier,
  yield,         // Lets the block's other gangs catch up.
  poll,          // Ends a round of a loop that waits for another thread, which must get its turn.
  settled_poll,  // The same, where the other lanes of the warp get theirs anyway.
  add_votes,     // (predicate), counted over the block up to the next barrier.
  read_votes,    // The count at the barrier just passed.
};

struct Primitive {
  Op op = Op::none;
  ptx::Space space = ptx::Space::generic;
  bool is_volatile = false;
  const ptx::Instruction* form = nullptr;  // An instruction of the spelling that this came from, where that matters.
  std::string_view library;                // Or the library function.
  unsigned alignment = 0;                  // Of an access, if it need not be aligned to its whole size.
};

class Primitives {
 public:
  llvm::CallInst* call(llvm::IRBuilderBase& ir, const Primitive& primitive, llvm::Type* result,
                       llvm::ArrayRef<llvm::Value*> arguments = {});

  // Op::none for anything else.
  Primitive of(const llvm::Value* value) const;
  bool is(const llvm::Value* value, Op op) const { return of(value).op == op; }

 private:
  llvm::DenseMap<const llvm::Function*, Primitive> declared_;
};

// Whether the threads of a warp meet here.
constexpr bool joins_warp(Op op) {
  return op == Op::collective || op == Op::permute || op == Op::warp_barrier || op == Op::ballot;
}

// Metadata on an Op::warp_barrier that was in a loop with several entries.
constexpr const char* irreducible_mark = "irreducible";

void set_site(llvm::Instruction& instruction, Site site);
Site site_of(const llvm::Instruction& instruction);

// A field of the Context, or an entry of a table, that stays the same throughout a launch.
llvm::Value* load_invariant(llvm::IRBuilderBase& ir, llvm::Type* type, llvm::Value* base, uint64_t offset);
// The offset of the field that the value was loaded from, if it is one.
std::optional<uint64_t> context_field_of(const llvm::Function& function, const llvm::Value* value);

}  // namespace anywarp::jit
