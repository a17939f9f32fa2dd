// A block that needs more registers than a multiprocessor has runs here, and fails to launch on a GPU. Only ptxas knows
// the number, but the optimised code gives a lower bound.
//
// Nothing moves a loaded value's load, or the making of a loop-carried value, past the head of a loop or a barrier. So
// at such a point, whatever is still to be combined with later values must be in registers. Several of those may be
// computed from one value, and then be computed again: so each counts only if it leads back to such a root by a path of
// its own.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

#include "frontend/passes/passes.hpp"

namespace anywarp::frontend {
namespace {

// Any block has this many for each thread, and no thread has more than the other.
constexpr unsigned registers_of_largest_block = 64, most_registers_of_thread = 255;

bool is_pinned(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  return llvm::isa<llvm::PHINode>(instruction) || instruction.mayReadOrWriteMemory() || (call && call->isConvergent());
}

bool is_block_barrier(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call && call->getIntrinsicID() == llvm::Intrinsic::nvvm_barrier_cta_sync_aligned_all;
}

// Many counters and pointers of one loop may become one.
bool is_counter(const llvm::PHINode& phi, const llvm::Loop& loop) {
  return llvm::any_of(phi.incoming_values(), [&](const llvm::Value* value) {
    const auto* next = llvm::dyn_cast<llvm::Instruction>(value);
    const auto is_step = [&](const llvm::Value* operand) { return operand == &phi || loop.isLoopInvariant(operand); };
    return next && loop.contains(next) && !phi.getType()->isFPOrFPVectorTy() && !is_pinned(*next) &&
           llvm::all_of(next->operands(), is_step);
  });
}

// Of one point, and a part of the code that it dominates.
class Pressure {
 public:
  Pressure(const llvm::LoopInfo& loops, const llvm::DataLayout& layout, bool is_at_barrier)
      : loops_(loops), layout_(layout), is_at_barrier_(is_at_barrier) {}

  void carry(const llvm::PHINode& phi) {
    claim_root(&phi);
    later_.insert(&phi);
  }

  // Each after those that dominate it.
  void pass(const llvm::Instruction& instruction) {
    const auto is_later = [&](const llvm::Value* operand) { return later_.contains(operand); };
    if (!is_pinned(instruction) && llvm::none_of(instruction.operands(), is_later)) return;
    later_.insert(&instruction);
    if (llvm::isa<llvm::PHINode>(instruction)) return;
    for (const llvm::Value* operand : instruction.operands()) {
      if (!is_later(operand)) claim_root(operand);
    }
  }

  unsigned registers() const { return bits_ / 32; }

 private:
  uint64_t bits_of(const llvm::Value* value) const {
    return value->getType()->isSized() ? layout_.getTypeSizeInBits(value->getType()).getFixedValue() : 0;
  }

  bool is_root(const llvm::Instruction& instruction) const {
    constexpr unsigned global_memory = 1, shared_memory = 3;
    if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) {
      const llvm::Loop* loop = loops_.getLoopFor(phi->getParent());
      return loop && loop->getHeader() == phi->getParent() && !is_counter(*phi, *loop);
    }
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
    if (!load) return false;
    // Parameters and constants are operands of a GPU's instructions, and what is read-only may be loaded later.
    const llvm::Value* object = llvm::getUnderlyingObject(load->getPointerOperand(), 0);
    const auto* argument = llvm::dyn_cast<llvm::Argument>(object);
    if (argument && (argument->hasByValAttr() || (is_at_barrier_ && argument->onlyReadsMemory()))) return false;
    const unsigned space = object->getType()->getPointerAddressSpace();
    return space == 0 || space == global_memory || space == shared_memory;
  }

  // The bits of a vector's elements are claimed as they are taken out.
  bool claim_root(const llvm::Value* value, uint64_t narrowest = UINT64_MAX, unsigned depth = 0) {
    constexpr unsigned longest_path = 64;
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
    if (!instruction || depth == longest_path || later_.contains(value)) return false;
    uint64_t& claimed = claimed_[value];
    narrowest = std::min(narrowest, bits_of(value) - claimed);
    if (narrowest == 0) return false;
    claimed += narrowest;
    if (is_root(*instruction)) {
      bits_ += narrowest;
      return true;
    }
    return (!is_pinned(*instruction) || llvm::isa<llvm::PHINode>(instruction)) &&
           llvm::any_of(instruction->operands(),
                        [&](const llvm::Value* operand) { return claim_root(operand, narrowest, depth + 1); });
  }

  const llvm::LoopInfo& loops_;
  const llvm::DataLayout& layout_;
  bool is_at_barrier_;
  llvm::DenseSet<const llvm::Value*> later_;  // What cannot be computed before the point.
  llvm::DenseMap<const llvm::Value*, uint64_t> claimed_;
  uint64_t bits_ = 0;
};

unsigned least_registers_of(llvm::Function& kernel) {
  const llvm::DominatorTree dominators(kernel);
  const llvm::LoopInfo loops(dominators);
  unsigned least = 0;
  const auto measure = [&](Pressure& pressure, const llvm::Instruction& point, const llvm::Loop* loop) {
    constexpr size_t most_instructions = 8192;  // Keeps the time linear. A part gives a lower bound too.
    size_t count = 0;
    const llvm::DomTreeNode* root = dominators.getNode(point.getParent());
    for (auto node = llvm::df_begin(root); node != llvm::df_end(root) && count < most_instructions;) {
      const llvm::BasicBlock& block = *node->getBlock();
      if (loop && !loop->contains(&block)) {
        node.skipChildren();
        continue;
      }
      for (auto next = *node == root ? point.getIterator() : block.begin();
           next != block.end() && ++count < most_instructions; ++next)
        pressure.pass(*next);
      ++node;
    }
    least = std::max(least, pressure.registers());
  };
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    Pressure pressure(loops, kernel.getDataLayout(), false);
    for (const llvm::PHINode& phi : loop->getHeader()->phis()) pressure.carry(phi);
    measure(pressure, *loop->getHeader()->getFirstNonPHIIt(), loop);
  }
  for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
    if (!is_block_barrier(instruction) || !dominators.isReachableFromEntry(instruction.getParent())) continue;
    Pressure pressure(loops, kernel.getDataLayout(), true);
    measure(pressure, instruction, nullptr);
  }
  return least;
}

}  // namespace

std::vector<SourceFacts::Pressure> bound_registers(llvm::Module& module, unsigned most_registers) {
  std::vector<SourceFacts::Pressure> pressures;
  for (llvm::Function& kernel : module) {
    if (kernel.isDeclaration() || kernel.getCallingConv() != llvm::CallingConv::PTX_Kernel) continue;
    // Under a limit, the compiler spills what does not fit.
    if (kernel.hasFnAttribute("nvvm.maxntid")) continue;
    const unsigned allowed = kernel.getFnAttributeAsParsedInteger("nvvm.maxnreg", most_registers);
    const unsigned least = std::min({least_registers_of(kernel), allowed, most_registers_of_thread});
    if (least > registers_of_largest_block) pressures.push_back({kernel.getName().str(), least});
  }
  return pressures;
}

}  // namespace anywarp::frontend
