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
  lane,           // The thread's place in its gang.
  gang,           // The gang's place in its block.
  divide,         // (a, b), defined for all values.
  packed,         // (words...), whose halves or bytes a gang leaves in the order that they have.
  flush,          // (single, and maybe what twice it would have been) -> zero if it is subnormal. Only at first.
  pure_lanes,     // (LaneFunction, sources...) -> {results}
  lanes,          // The same, with side effects.
  collective,     // The same, across a warp.
  load,           // (base, offset) -> {elements}. A 32-bit offset is signed.
  store,          // (base, offset, elements...)
  atomic,         // (LaneFunction, base, offset, sources...) -> {results}
  prefetch,       // (base, offset)
  clock,          // (function)
  fault_if,       // (condition, status)
  permute,        // (value, lane of the warp)
  ballot,         // (predicate) -> the active lanes of the warp in which it holds.
  warp_barrier,   // (members, point)
  barrier,        // (point), for the whole block.
  yield,          // Lets the block's other gangs catch up.
  add_votes,      // (predicate), counted over the block up to the next barrier.
  read_votes,     // The count at the barrier just passed.
  count_lanes,    // The gang's active ones.
  of_first_lane,  // (value), in the gang's first active lane.
  stretch,        // (guard, instruction), for engine::Tracer::stretch.

  // Only in scheduled code.
  round,             // (point) marks a loop's header.
  give_way,          // (point) ends the warp's turn.
  numbered_barrier,  // (point)
  lacks_members,     // (members) -> whether an active lane would have to wait for others.
  read_state,        // (offset) -> a word of the WarpState.
  write_state,       // (offset, value), of the first active lane.
  call_out,          // (CallOut, point, sources...) -> {results}
  hand_over,         // The same, and a return follows.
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

// Whether the block's other warps get their turn here.
constexpr bool stops_warp(Op op) { return op == Op::barrier || op == Op::numbered_barrier || op == Op::give_way; }

// Of a call whose last argument is one.
inline uint32_t point_of(const llvm::Instruction& call) {
  const auto& arguments = llvm::cast<llvm::CallInst>(call);
  return llvm::cast<llvm::ConstantInt>(arguments.getArgOperand(arguments.arg_size() - 1))->getZExtValue();
}

// What one thread's load or store moves.
struct Payload {
  llvm::Type* element;
  unsigned count;

  unsigned bytes() const { return element->getIntegerBitWidth() / 8 * count; }
};

inline Payload payload_of(const llvm::CallInst& access, Op op) {
  if (op == Op::store) return {access.getArgOperand(2)->getType(), access.arg_size() - 2};
  return {access.getType()->getStructElementType(0), access.getType()->getStructNumElements()};
}

constexpr bool may_overlap(ptx::Space a, ptx::Space b) {
  return a == b || a == ptx::Space::generic || b == ptx::Space::generic;
}

void set_site(llvm::Instruction& instruction, Site site);
Site site_of(const llvm::Instruction& instruction);

// A field of the Context, or an entry of a table, that stays the same throughout a launch.
llvm::Value* load_invariant(llvm::IRBuilderBase& ir, llvm::Type* type, llvm::Value* base, uint64_t offset);
// The offset of the field that the value was loaded from, if it is one.
std::optional<uint64_t> context_field_of(const llvm::Function& function, const llvm::Value* value);

}  // namespace anywarp::jit
