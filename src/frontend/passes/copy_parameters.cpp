// Without optimisation, LLVM's back end aborts where a pointer into a kernel's struct parameter is kept for later. So
// a parameter whose address is used for more than loads becomes a local variable, which the checker can bound too.
// A __grid_constant__ one must stay where it is. The back end loses its address unless that is taken at the start.
#include "frontend/passes/passes.hpp"

namespace anywarp::frontend {
namespace {

bool is_only_loaded(const llvm::Value& pointer) {
  return llvm::all_of(pointer.users(), [](const llvm::User* user) {
    return llvm::isa<llvm::LoadInst>(user) || (llvm::isa<llvm::GetElementPtrInst>(user) && is_only_loaded(*user));
  });
}

}  // namespace

void copy_parameters(llvm::Module& module) {
  for (llvm::Function& kernel : module) {
    if (kernel.isDeclaration() || kernel.getCallingConv() != llvm::CallingConv::PTX_Kernel) continue;
    for (llvm::Argument& parameter : kernel.args()) {
      const bool is_grid_constant = kernel.getAttributes().hasParamAttr(parameter.getArgNo(), "nvvm.grid_constant");
      if (!parameter.hasByValAttr() || is_only_loaded(parameter)) continue;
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
