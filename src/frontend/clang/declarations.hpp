// Keeps what the parser has to tell a code generator, so that the syntax tree can be changed before one hears it.
#pragma once

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTMutationListener.h>
#include <clang/AST/DeclGroup.h>

#include <functional>

#include "frontend/actions/actions.hpp"

namespace anywarp::frontend {

class Declarations : public clang::ASTConsumer, clang::ASTMutationListener {
 public:
  // Those at the top level, and every function that was instantiated.
  const std::vector<clang::Decl*>& all() const { return all_; }

  const std::vector<clang::FunctionDecl*>& used_functions() const { return used_functions_; }

  void replay_to(clang::ASTConsumer& consumer) {
    // Making code loads more from a precompiled header, which lengthens the list.
    consumer_ = &consumer;
    for (const auto& event : std::exchange(events_, {})) event(consumer);
  }

  void listen_as(clang::ASTConsumer& listener) { listener_ = &listener; }

 private:
  using Consumer = clang::ASTConsumer;

  template <typename Result, typename Argument>
  void tell(Result (Consumer::*event)(Argument), Argument argument) {
    if (consumer_) {
      (consumer_->*event)(argument);
    } else {
      events_.emplace_back([=](Consumer& consumer) { (consumer.*event)(argument); });
    }
  }

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    all_.insert(all_.end(), group.begin(), group.end());
    tell(&Consumer::HandleTopLevelDecl, group);
    return true;
  }
  void HandleInterestingDecl(clang::DeclGroupRef group) override { tell(&Consumer::HandleInterestingDecl, group); }
  void HandleInlineFunctionDefinition(clang::FunctionDecl* function) override {
    tell(&Consumer::HandleInlineFunctionDefinition, function);
  }
  void HandleTagDeclDefinition(clang::TagDecl* tag) override {
    describe_lambda(*tag);
    tell(&Consumer::HandleTagDeclDefinition, tag);
  }
  void HandleTagDeclRequiredDefinition(const clang::TagDecl* tag) override {
    tell(&Consumer::HandleTagDeclRequiredDefinition, tag);
  }
  void CompleteTentativeDefinition(clang::VarDecl* variable) override {
    tell(&Consumer::CompleteTentativeDefinition, variable);
  }
  void HandleCXXStaticMemberVarInstantiation(clang::VarDecl* variable) override {
    tell(&Consumer::HandleCXXStaticMemberVarInstantiation, variable);
  }
  void HandleVTable(clang::CXXRecordDecl* record) override { tell(&Consumer::HandleVTable, record); }

  void DeclarationMarkedUsed(const clang::Decl* used) override {
    if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(used))
      used_functions_.push_back(const_cast<clang::FunctionDecl*>(function));
  }

  clang::ASTMutationListener* GetASTMutationListener() override {
    return listener_ ? listener_->GetASTMutationListener() : this;
  }
  clang::ASTDeserializationListener* GetASTDeserializationListener() override {
    return listener_ ? listener_->GetASTDeserializationListener() : nullptr;
  }

  std::vector<clang::Decl*> all_;
  std::vector<clang::FunctionDecl*> used_functions_;
  std::vector<std::function<void(Consumer&)>> events_;
  Consumer* consumer_ = nullptr;
  Consumer* listener_ = nullptr;
};

}  // namespace anywarp::frontend
