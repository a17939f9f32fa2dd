#pragma once

#include <clang/AST/DeclFriend.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>

namespace anywarp::frontend {

// Visits only what can become code: no template and no type.
class CodeVisitor : public clang::DynamicRecursiveASTVisitor {
 public:
  bool TraverseDecl(clang::Decl* declaration) override {
    const bool may_hold_code =
        llvm::isa_and_nonnull<clang::DeclContext, clang::VarDecl, clang::FieldDecl, clang::FriendDecl>(declaration);
    return !may_hold_code || declaration->isTemplated() || clang::DynamicRecursiveASTVisitor::TraverseDecl(declaration);
  }
  bool TraverseTypeLoc(clang::TypeLoc /*type*/, bool /*qualifier*/) override { return true; }
};

}  // namespace anywarp::frontend
