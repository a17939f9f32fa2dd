// clang's own attribute for __cluster_dims__ has narrower limits than nvcc's, and never reaches PTX. So the macro is an
// annotation. So is __maxnreg__, for which clang has none.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/IR/Module.h>

#include "frontend/actions/actions.hpp"

namespace anywarp::frontend {

void shape_clusters(clang::Sema& sema, clang::CodeGenerator& code) {
  llvm::Module& module = *code.GetModule();
  llvm::GlobalVariable* annotations = module.getNamedGlobal("llvm.global.annotations");
  if (!annotations) return;
  annotations->eraseFromParent();
  for (llvm::Function& function : module) {
    const clang::Decl* kernel = code.GetDeclForMangledName(function.getName());
    if (!kernel || function.getCallingConv() != llvm::CallingConv::PTX_Kernel) continue;
    for (const auto* shape : kernel->getMostRecentDecl()->specific_attrs<clang::AnnotateAttr>()) {
      if (shape->getAnnotation() == "maxnreg")
        function.addFnAttr("nvvm.maxnreg",
                           std::to_string((*shape->args_begin())->EvaluateKnownConstInt(sema.Context).getExtValue()));
      if (shape->getAnnotation() != "cluster_dims") continue;
      // Zeros leave the shape to the launch.
      std::vector<int64_t> extents(3, shape->args_size() > 0);
      for (size_t axis = 0; const clang::Expr* given : shape->args())
        extents.at(axis++) = given->EvaluateKnownConstInt(sema.Context).getExtValue();
      function.addFnAttr("nvvm.cluster_dim", fmt::format("{}", fmt::join(extents, ",")));
      const llvm::StringRef processor = function.getFnAttribute("target-cpu").getValueAsString();
      if (std::stoi(processor.drop_front(3).str()) >= 90) continue;
      sema.Diags.Report(shape->getLocation(), sema.Diags.getCustomDiagID(clang::DiagnosticsEngine::Error,
                                                                         "__cluster_dims__ needs -arch=sm_90"));
    }
  }
}

}  // namespace anywarp::frontend
