// What is done with the syntax tree of a source that has parsed. Each has a file of its name.
#pragma once

#include <clang/Basic/SourceManager.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Sema/Sema.h>
#include <llvm/IR/Function.h>

#include <set>

#include "frontend/passes/pipeline.hpp"
#include "frontend/warning_rules.hpp"

namespace anywarp::frontend {

// As each class is completed.
void describe_lambda(clang::TagDecl& tag);

// Before a header is precompiled.
void finish_library(clang::Sema& sema);

// Before code is made.
void warn_as_asked(clang::Sema& sema, const std::vector<clang::Decl*>& declarations, const WarningRules& rules);
void trust_casts(clang::ASTContext& context, const std::vector<clang::Decl*>& declarations);
void widen_conversions(clang::ASTContext& context, const std::vector<clang::Decl*>& declarations);
void hide_device_bodies(const std::vector<clang::FunctionDecl*>& used);  // See trap_device_calls.cpp.

// While the device's code is made.
void describe_externs(const std::vector<clang::Decl*>& declarations, clang::CodeGenerator& code);

// After the device's code is made.
void refuse_foreign_letters(clang::Sema& sema, clang::CodeGenerator& code);
void trap_host_calls(clang::CodeGenerator& code, const std::set<clang::SourceLocation>& callees);
void shape_clusters(clang::Sema& sema, clang::CodeGenerator& code);
std::unique_ptr<Declarer> find_declarations(clang::CodeGenerator& code);
void keep_variables(clang::Sema& sema, clang::CodeGenerator& code);

// After the host's code is made.
void trap_device_calls(clang::CodeGenerator& code);

// It lies somewhere within namespace std.
inline bool is_in_cxx_library(const clang::Decl& declaration) {
  const clang::DeclContext* scope = declaration.getDeclContext();
  while (scope && !scope->isStdNamespace()) scope = scope->getParent();
  return scope != nullptr;
}

// For the traps. The first leaves a declaration, and the second gives the one block of a private function.
void clear_function(llvm::Function& function);
llvm::BasicBlock* redefine_function(llvm::Function& function, const char* prefix);

}  // namespace anywarp::frontend
