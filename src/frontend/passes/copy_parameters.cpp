// LLVM's back end crashes where a pointer into a kernel's struct parameter is compared or becomes part of a larger
// value, and without optimisation also where it is kept for later. Such a parameter becomes a local variable here,
// which the checker can bound too.
// A __grid_constant__ one must stay where it is. The back end loses its address unless that is taken at the start.
#include "frontend/passes/passes.hpp"

namespace anywarp::frontend {
namespace {

bool suits_back_end(const llvm::Value& pointer, bool is_optimised) {
  return llvm::all_of(pointer.users(), [&](const llvm::User* user) {
    if (llvm::isa<llvm::GetElementPtrInst>(user)) return suits_back_end(*user, is_optimised);
    return llvm::isa<llvm::LoadInst>(user) ||
           (is_optimised &&
            llvm::isa<llvm::StoreInst, llvm::CallInst, llvm::PHINode, llvm::SelectInst, llvm::CastInst>(user));
  });
}

}  // namespace

void copy_parameters(llvm::Module& module, bool is_optimised) {
  for (llvm::Function& kernel : module) {
    if (kernel.isDeclaration() || kernel.getCallingConv() != llvm::CallingConv::PTX_Kernel) continue;
    for (llvm::Argument& parameter : kernel.args()) {
      const bool is_grid_constant = kernel.getAttributes().hasParamAttr(parameter.getArgNo(), "nvvm.grid_constant");
      if (!parameter.hasByValAttr() || suits_back_end(parameter, is_optimised)) continue;
      llvm::IRBuilder<> builder(&*kernel.getEntryBlock().begin());
      if (is_grid_constant) {
        pass_through_move(builder, parameter, "");
        continue;
      }
      llvm::Type* type = parameter.getParamByValType();
      const llvm::Align alignment = parameter.getParamAlign().valueOrOne();
      llvm::AllocaInst* copy = builder.CreateAlloca(type, nullptr, parameter.getName() + ".copy");
      copy->setAlignment(alignment);
      parameter.replaceAllUsesWith(copy);
      builder.CreateMemCpy(copy, alignment, &parameter, alignment, module.getDataLayout().getTypeAllocSize(type));
    }
  }
}

}  // namespace anywarp::frontend
