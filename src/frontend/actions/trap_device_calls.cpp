// Host code may name a device function: see clang/sides.cpp. In nvcc's host object that is a stand-in which ends the
// program with status 1. Ours says why first. threadIdx and its kin have none, so a program that needs them fails to
// link.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "frontend/actions/actions.hpp"
#include "frontend/clang/sides.hpp"

namespace anywarp::frontend {
namespace {

bool is_only_for_device(const clang::FunctionDecl* function) {
  return function && function->hasAttr<clang::CUDADeviceAttr>() && !function->hasAttr<clang::CUDAHostAttr>();
}

}  // namespace

// clang would compile those that lie in a class for the host, with all their PTX.
void hide_device_bodies(const std::vector<clang::FunctionDecl*>& used) {
  for (clang::FunctionDecl* function : used) {
    clang::FunctionDecl* definition = function->getDefinition();
    if (!is_only_for_device(definition)) continue;
    if (!is_for_both_sides_if_relaxed(*definition)) {
      definition->setBody(nullptr);
      continue;
    }
    for (clang::FunctionDecl* each : definition->redecls())
      each->addAttr(clang::CUDAHostAttr::CreateImplicit(each->getASTContext()));
  }
}

void trap_device_calls(clang::CodeGenerator& code) {
  llvm::Module& module = *code.GetModule();
  for (llvm::Function& function : module) {
    const auto* callee = llvm::dyn_cast_or_null<clang::FunctionDecl>(code.GetDeclForMangledName(function.getName()));
    if (!is_only_for_device(callee)) continue;
    if (reads_builtin_variable(*callee)) {
      clear_function(function);
      function.setName("threadIdx, blockIdx, blockDim and gridDim exist only in device code");
      continue;
    }
    llvm::IRBuilder<> builder(redefine_function(function, "__anywarp_device_"));
    const auto print = module.getOrInsertFunction(
        "dprintf", llvm::FunctionType::get(builder.getInt32Ty(), {builder.getInt32Ty(), builder.getPtrTy()}, true));
    builder.CreateCall(print, {builder.getInt32(2),
                               builder.CreateGlobalString("anywarp: host code has called the __device__ function %s\n"),
                               builder.CreateGlobalString(callee->getQualifiedNameAsString())});
    builder.CreateCall(module.getOrInsertFunction("exit", builder.getVoidTy(), builder.getInt32Ty()),
                       builder.getInt32(1));
    builder.CreateUnreachable();
  }
}

}  // namespace anywarp::frontend
