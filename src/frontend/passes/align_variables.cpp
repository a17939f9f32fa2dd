// Programs cast arrays of floats to vectors without aligning them. That works on a GPU, where nvcc keeps a local array
// in registers, and the first of a kernel's shared arrays starts at zero. So a variable gets the alignment that
// accesses claim for it, and only a misaligned offset into it faults. It runs again after optimisation, when pointers
// that helpers were given can be followed back.
#include <llvm/Analysis/ValueTracking.h>

#include "frontend/passes/passes.hpp"

namespace anywarp::frontend {

namespace {

class AlignmentClaims {
 public:
  void add(const llvm::Value* pointer, llvm::Align alignment) {
    llvm::SmallVector<const llvm::Value*> origins;
    llvm::getUnderlyingObjects(pointer, origins, nullptr, 0);
    for (const llvm::Value* origin : origins) {
      if (llvm::Align& known = claimed_[origin]; known < alignment) {
        known = alignment;
        pass_on(const_cast<llvm::Value*>(origin), alignment);
      }
    }
  }

 private:
  void pass_on(llvm::Value* origin, llvm::Align alignment) {
    if (auto* local = llvm::dyn_cast<llvm::AllocaInst>(origin))
      local->setAlignment(std::max(local->getAlign(), alignment));
    if (auto* global = llvm::dyn_cast<llvm::GlobalVariable>(origin);
        global && global->getAlign().valueOrOne() < alignment)
      global->setAlignment(alignment);
    if (const auto* parameter = llvm::dyn_cast<llvm::Argument>(origin)) {
      for (const llvm::User* user : parameter->getParent()->users()) {
        const auto* call = llvm::dyn_cast<llvm::CallBase>(user);
        if (call && call->getCalledFunction() == parameter->getParent())
          add(call->getArgOperand(parameter->getArgNo()), alignment);
      }
    }
  }

  llvm::DenseMap<const llvm::Value*, llvm::Align> claimed_;
};

}  // namespace

void align_variables(llvm::Module& module) {
  AlignmentClaims claims;
  for (llvm::Instruction* access : all_of_kind<llvm::Instruction>(module)) {
    if (llvm::Value* pointer = llvm::getLoadStorePointerOperand(access))
      claims.add(pointer, llvm::getLoadStoreAlignment(access));
    if (auto* copy = llvm::dyn_cast<llvm::MemCpyInst>(access)) {
      claims.add(copy->getRawDest(), copy->getDestAlign().valueOrOne());
      claims.add(copy->getRawSource(), copy->getSourceAlign().valueOrOne());
    }
  }
}

}  // namespace anywarp::frontend
