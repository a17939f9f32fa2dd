// clang describes a variable only where it is defined, and `extern __shared__` ones are defined nowhere.
#include "frontend/actions/actions.hpp"
#include "frontend/actions/code_visitor.hpp"

namespace anywarp::frontend {
namespace {

class ExternDescriber : public CodeVisitor {
 public:
  explicit ExternDescriber(clang::CodeGenerator& code) : code_(code) {}

  bool VisitVarDecl(clang::VarDecl* variable) override {
    const bool is_on_device = variable->hasAttr<clang::CUDASharedAttr>() ||
                              variable->hasAttr<clang::CUDADeviceAttr>() ||
                              variable->hasAttr<clang::CUDAConstantAttr>();
    if (is_on_device && variable->hasExternalStorage() && variable->isUsed() && !variable->getDefinition() &&
        !variable->getASTContext().getSourceManager().isInSystemHeader(variable->getLocation()))
      code_.CompleteExternalDeclaration(variable);
    return true;
  }

 private:
  clang::CodeGenerator& code_;
};

}  // namespace

void describe_externs(const std::vector<clang::Decl*>& declarations, clang::CodeGenerator& code) {
  ExternDescriber describer(code);
  for (clang::Decl* declaration : declarations) describer.TraverseDecl(declaration);
}

}  // namespace anywarp::frontend
