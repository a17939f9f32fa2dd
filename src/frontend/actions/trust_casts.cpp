// Where a variable's address is cast to a wider type, clang keeps the variable's alignment and splits the access. nvcc
// trusts the cast, so `*(float4*)&tile[1]` ends a kernel with cudaErrorMisalignedAddress on an H100.
//
// clang does not look through a unary plus, so one is put on the pointer.
#include "frontend/actions/actions.hpp"
#include "frontend/actions/code_visitor.hpp"

namespace anywarp::frontend {
namespace {

class CastTruster : public CodeVisitor {
 public:
  explicit CastTruster(clang::ASTContext& context) : context_(context) {}

  bool VisitExplicitCastExpr(clang::ExplicitCastExpr* cast) override {
    clang::Expr* operand = cast->getSubExpr();
    const clang::QualType from = operand->getType(), to = cast->getType();
    if (cast->getCastKind() == clang::CK_BitCast && from->isPointerType() && to->isPointerType()) {
      if (is_wider(to->getPointeeType(), from->getPointeeType()))
        cast->setSubExpr(apply(clang::UO_Plus, operand, from));
    } else if (cast->getCastKind() == clang::CK_LValueBitCast && operand->isLValue() && is_wider(to, from)) {
      const clang::QualType pointer = context_.getPointerType(to);
      clang::Expr* address = clang::ImplicitCastExpr::Create(
          context_, pointer, clang::CK_BitCast, apply(clang::UO_AddrOf, operand, context_.getPointerType(from)),
          nullptr, clang::VK_PRValue, {});
      cast->setSubExpr(apply(clang::UO_Deref, apply(clang::UO_Plus, address, pointer), to));
    }
    return true;
  }

 private:
  unsigned alignment_of(clang::QualType type) const {
    const bool has_one = !type->isDependentType() && type->isObjectType() && !type->isIncompleteType();
    return has_one ? context_.getTypeAlign(type) : 0;
  }
  bool is_wider(clang::QualType to, clang::QualType from) const { return alignment_of(to) > alignment_of(from); }

  clang::Expr* apply(clang::UnaryOperatorKind operation, clang::Expr* operand, clang::QualType type) const {
    return clang::UnaryOperator::Create(context_, operand, operation, type,
                                        operation == clang::UO_Deref ? clang::VK_LValue : clang::VK_PRValue,
                                        clang::OK_Ordinary, operand->getExprLoc(), false, {});
  }

  clang::ASTContext& context_;
};

}  // namespace

void trust_casts(clang::ASTContext& context, const std::vector<clang::Decl*>& declarations) {
  CastTruster truster(context);
  for (clang::Decl* declaration : declarations) truster.TraverseDecl(declaration);
}

}  // namespace anywarp::frontend
