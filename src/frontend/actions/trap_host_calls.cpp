// nvcc only warns where a __host__ __device__ function calls a host function, and libraries rely on that for paths that
// no kernel takes. A kernel that does take one goes on with garbage on a GPU. Here it fails an assertion.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "frontend/actions/actions.hpp"

namespace anywarp::frontend {

void trap_host_calls(clang::CodeGenerator& code, const std::set<clang::SourceLocation>& callees) {
  llvm::Module& module = *code.GetModule();
  for (llvm::Function& function : module) {
    const auto* callee = llvm::dyn_cast_or_null<clang::FunctionDecl>(code.GetDeclForMangledName(function.getName()));
    const auto is_named = [&](const clang::FunctionDecl* each) { return callees.contains(each->getLocation()); };
    if (!callee || callee->hasAttr<clang::CUDADeviceAttr>()) continue;
    // A precompiled header has forgotten which of the C++ library's calls cross sides.
    const bool is_of_library = callee->isFromASTFile() && callee->isUserProvided() && is_in_cxx_library(*callee);
    if (!is_of_library && llvm::none_of(callee->redecls(), is_named)) continue;

    const clang::PresumedLoc place = callee->getASTContext().getSourceManager().getPresumedLoc(callee->getLocation());
    llvm::IRBuilder<> builder(redefine_function(function, "__anywarp_host_"));
    llvm::Type* text = builder.getPtrTy();
    const auto fail = module.getOrInsertFunction("__assertfail", builder.getVoidTy(), text, text, builder.getInt32Ty(),
                                                 text, builder.getInt64Ty());
    builder.CreateCall(fail, {builder.CreateGlobalString("device code calls no host function"),
                              builder.CreateGlobalString(place.getFilename()), builder.getInt32(place.getLine()),
                              builder.CreateGlobalString(callee->getQualifiedNameAsString()), builder.getInt64(1)});
    builder.CreateUnreachable();
  }
}

}  // namespace anywarp::frontend
