// Answers nvcc's __nv_is_extended_*_lambda_* traits. They are macros that name the constants of a class template in
// anywarp/mends.h, and those get their values here, as it is instantiated.
#include <clang/AST/ASTLambda.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>

#include "frontend/actions/actions.hpp"

namespace anywarp::frontend {
namespace {

template <class Space>
bool is_marked(const clang::FunctionDecl& function) {
  return llvm::any_of(function.specific_attrs<Space>(), [](const Space* mark) { return !mark->isImplicit(); });
}

// A lambda without marks has the side of the function around it.
bool is_in_host_code(const clang::CXXRecordDecl& closure) {
  const auto* function = llvm::dyn_cast<clang::FunctionDecl>(closure.getDeclContext());
  if (!function || function->hasAttr<clang::CUDAGlobalAttr>()) return false;
  if (is_marked<clang::CUDADeviceAttr>(*function)) return is_marked<clang::CUDAHostAttr>(*function);
  return !clang::isLambdaCallOperator(function) ||
         is_in_host_code(*llvm::cast<clang::CXXMethodDecl>(function)->getParent());
}

class ParameterFinder : public clang::DynamicRecursiveASTVisitor {
  bool VisitDeclRefExpr(clang::DeclRefExpr* use) override { return !llvm::isa<clang::ParmVarDecl>(use->getDecl()); }
};

bool states_return_type(const clang::CXXMethodDecl& call) {
  return !call.getDeclaredReturnType()->getContainedAutoType() &&
         ParameterFinder().TraverseTypeLoc(call.getFunctionTypeLoc().getReturnLoc());
}

}  // namespace

void describe_lambda(clang::TagDecl& tag) {
  const auto* traits = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(&tag);
  if (!traits || traits->getName() != "__anywarp_lambda") return;
  const clang::CXXRecordDecl* closure = traits->getTemplateArgs()[0].getAsType()->getAsCXXRecordDecl();
  if (!closure || !closure->isLambda() || !is_in_host_code(*closure)) return;
  const clang::CXXMethodDecl& call = *closure->getLambdaCallOperator();
  if (!is_marked<clang::CUDADeviceAttr>(call)) return;
  const auto affirm = [&](llvm::StringRef name) {
    clang::ASTContext& context = tag.getASTContext();
    auto* constant = traits->lookup(&context.Idents.get(name)).find_first<clang::EnumConstantDecl>();
    constant->setInitVal(context, ++constant->getInitVal());
  };
  if (is_marked<clang::CUDAHostAttr>(call)) return affirm("is_for_both_sides");
  affirm("is_for_device");
  if (states_return_type(call)) affirm("states_return_type");
}

}  // namespace anywarp::frontend
