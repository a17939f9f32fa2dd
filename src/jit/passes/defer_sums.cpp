// An integer atomicAdd whose result is ignored may be made later, and joined with others, as long as nothing that is
// ordered after it can tell. With no fence or flag in the kernel, only the later accesses of its own block are.
#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/InstIterator.h>

#include "jit/analysis/shapes.hpp"
#include "jit/passes/passes.hpp"

namespace anywarp::jit {

using namespace llvm;

namespace {

// Each has to test its addresses.
constexpr size_t most_later_accesses = 16;

bool is_plain_sum(const Primitive& primitive, const Instruction& instruction) {
  return primitive.op == Op::atomic && primitive.space == ptx::Space::global && instruction.use_empty() &&
         primitive.form->has("add") && !primitive.form->has("sys") && ptx::is_integer(primitive.form->types[0]);
}

bool may_give_order(const Primitive& primitive, const Instruction& instruction) {
  if (isa<FenceInst>(instruction) || primitive.op == Op::lanes) return true;
  if (primitive.space == ptx::Space::shared) return false;
  const auto has = [&](std::string_view modifier) { return primitive.form->has(modifier); };
  return primitive.is_volatile ||
         (primitive.op == Op::atomic && (!instruction.use_empty() || has("release") || has("acq_rel")));
}

}  // namespace

void defer_sums(Unit& unit, const Shapes& shapes) {
  if (unit.is_scheduled || unit.geometry.is_traced) return;
  const LoopInfo& loops = shapes.structure.loops;
  std::set<const Value*> sums, later;
  df_iterator_default_set<const BasicBlock*> later_blocks;
  SmallVector<const Instruction*> followers;
  unsigned bits = 0, depth = 0;
  for (const Instruction& instruction : instructions(*unit.function)) {
    const Primitive primitive = unit.primitives.of(&instruction);
    if (may_give_order(primitive, instruction)) return;
    if (!is_plain_sum(primitive, instruction) || (bits != 0 && bits != ptx::bits_of(primitive.form->types[0])))
      continue;
    bits = ptx::bits_of(primitive.form->types[0]);
    depth = std::max(depth, loops.getLoopDepth(instruction.getParent()));
    sums.insert(&instruction);
    for (const Instruction* next = &instruction; (next = next->getNextNode());) followers.push_back(next);
    for (const BasicBlock* successor : successors(instruction.getParent())) {
      for (const BasicBlock* block : depth_first_ext(successor, later_blocks))
        append_range(followers, make_pointer_range(*block));
    }
  }
  for (const Instruction* instruction : followers) {
    const Primitive primitive = unit.primitives.of(instruction);
    if (!is_contained({Op::load, Op::store, Op::atomic}, primitive.op) || sums.contains(instruction) ||
        is_contained({ptx::Space::shared, ptx::Space::local, ptx::Space::param}, primitive.space))
      continue;
    later.insert(instruction);
    if (later.size() > most_later_accesses || loops.getLoopDepth(instruction->getParent()) > depth) return;
  }
  unit.deferred_sums = std::move(sums);
  unit.may_meet_sums = std::move(later);
}

}  // namespace anywarp::jit
