#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "frontend/actions/actions.hpp"

namespace anywarp::frontend {

void clear_function(llvm::Function& function) {
  function.deleteBody();
  function.setComdat(nullptr);
  function.setAttributes(function.getAttributes().removeFnAttributes(function.getContext()));
}

llvm::BasicBlock* redefine_function(llvm::Function& function, const char* prefix) {
  clear_function(function);
  function.setLinkage(llvm::GlobalValue::InternalLinkage);
  function.setName(prefix + function.getName());
  // A call that is taken to have no effect would be deleted.
  for (llvm::User* user : function.users()) {
    if (auto* call = llvm::dyn_cast<llvm::CallBase>(user))
      call->setAttributes(call->getAttributes().removeFnAttributes(function.getContext()));
  }
  return llvm::BasicBlock::Create(function.getContext(), "", &function);
}

}  // namespace anywarp::frontend
