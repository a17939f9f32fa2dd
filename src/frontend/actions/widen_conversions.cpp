// clang folds a constant float that does not fit a narrow integer to that type's limit. nvcc's code converts to 32 bits
// and then cuts, as passes/convert_as_hardware.cpp tells, so the tree is made to say that.

#include "frontend/actions/actions.hpp"
#include "frontend/actions/code_visitor.hpp"

namespace anywarp::frontend {
namespace {

class ConversionWidener : public CodeVisitor {
 public:
  explicit ConversionWidener(clang::ASTContext& context) : context_(context) {}

  bool VisitCastExpr(clang::CastExpr* cast) override {
    if (cast->getCastKind() != clang::CK_FloatingToIntegral || context_.getIntWidth(cast->getType()) >= 32) return true;
    const clang::QualType wide =
        cast->getType()->isSignedIntegerOrEnumerationType() ? context_.IntTy : context_.UnsignedIntTy;
    cast->setSubExpr(clang::ImplicitCastExpr::Create(context_, wide, clang::CK_FloatingToIntegral, cast->getSubExpr(),
                                                     nullptr, clang::VK_PRValue, {}));
    cast->setCastKind(clang::CK_IntegralCast);
    return true;
  }

 private:
  clang::ASTContext& context_;
};

}  // namespace

void widen_conversions(clang::ASTContext& context, const std::vector<clang::Decl*>& declarations) {
  ConversionWidener widener(context);
  for (clang::Decl* declaration : declarations) widener.TraverseDecl(declaration);
}

}  // namespace anywarp::frontend
