// One kernel, for one block shape, on its way from PTX to machine code.
//
// A *gang* is the threads that run together as SIMD lanes: one warp or several. A *chunk* is the part of a gang that
// one vector value holds.
#pragma once

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

#include <map>
#include <set>
#include <stdexcept>
#include <string>

#include "engine/stack_layout.hpp"
#include "jit/artifact.hpp"
#include "jit/imports.hpp"
#include "jit/jit.hpp"
#include "jit/primitives.hpp"
#include "jit/target.hpp"

namespace anywarp::jit {

// Thrown for a kernel that is left to the interpreter.
struct Declined : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// How threads are packed into gangs.
struct Layout {
  unsigned lanes = ptx::warp_size;
  unsigned fused_blocks = 1;  // This many neighbours along x run as one block. They must not work together.

  bool follows_y = false;  // Neighbouring lanes differ in threadIdx.y, not x.
  bool operator==(const Layout&) const = default;
};

unsigned gang_count(engine::Dim3 block, Layout layout);

// An instruction as one chain of inlined calls reaches it. A point keeps its number when the kernel is lowered again.
class Points {
 public:
  // One instruction may be a point in several ways.
  enum class Role : uint8_t { instruction, loop_header, after_call };

  uint32_t number_of(const engine::Position& position, Role role);

  std::vector<engine::Position> positions;
  std::set<uint32_t> partings;  // Where lanes may have to leave for the interpreter, though it can be compiled.

 private:
  std::map<std::vector<uint32_t>, uint32_t> numbers_;
};

struct Unit {
  const ptx::Kernel& kernel;
  Geometry geometry;
  const Target& target;
  const Imports& imports;
  const engine::StackLayout stack{kernel};

  llvm::LLVMContext context;
  llvm::Module module{"kernel", context};
  llvm::Function* function = nullptr;  // Has the type of a BlockFunction throughout.
  Primitives primitives;

  bool sees_warps = false;  // Whether the kernel can tell which threads share a warp.
  bool flushes_in_hardware = false;
  bool counts_votes = false;  // At a barrier.
  bool follows_y = false;
  unsigned fused_blocks = 1;
  unsigned lanes = ptx::warp_size;  // Of a gang.
  unsigned gangs = 1;               // Of a block.
  uint64_t local_bytes = 0;         // Context::locals
  uint64_t gang_frame_bytes = 0;    // Context::frames, for each gang.
  // As in the Artifact.
  bool is_scheduled = false, interleaves_locals = false;
  // In the thread's code: atomics for PendingSums, and the accesses that may come after them.
  std::set<const llvm::Value*> deferred_sums, may_meet_sums;
  std::set<const llvm::Value*> in_memory_order;  // A chunk of their elements is its lanes' vectors end to end.
  Points points;
  std::vector<StopPlace> stops;
  std::map<std::string, unsigned> remarks;

  void remark(Site site, std::string_view text) {
    ++remarks[describe(place_of(kernel, site)) + ": " + std::string(text)];
  }
  [[noreturn]] void decline(Site site, std::string_view reason) const {
    throw Declined(std::string(reason) + " at " + describe(place_of(kernel, site)));
  }
};

// Whether the block's threads are in step throughout, so that its barriers have nothing to do.
inline bool is_one_gang(const Unit& unit) {
  return unit.gangs == 1 && !unit.is_scheduled && !unit.geometry.is_traced && !unit.counts_votes;
}

inline bool holds(const Unit& unit, const llvm::BasicBlock& block, Op op) {
  return llvm::any_of(block,
                      [&](const llvm::Instruction& instruction) { return unit.primitives.is(&instruction, op); });
}

}  // namespace anywarp::jit
