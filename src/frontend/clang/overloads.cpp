// Where a call's name has a *rival*, an overload that clang will have dropped, the rival is weighed against the
// function that was chosen by the rules of C++ alone.
#include "frontend/clang/overloads.hpp"

#include <clang/AST/ASTLambda.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/Overload.h>
#include <llvm/Support/SaveAndRestore.h>

#include "frontend/actions/code_visitor.hpp"
#include "frontend/clang/blindness.hpp"
#include "frontend/clang/sides.hpp"
#include "support/origin.hpp"

namespace anywarp::frontend {
namespace {

using Side = clang::CUDAFunctionTarget;
using Overloads = llvm::SmallVector<clang::NamedDecl*, 8>;

Side opposite(Side side) { return side == Side::Host ? Side::Device : Side::Host; }

clang::FunctionDecl* function_of(clang::NamedDecl* overload) { return overload->getUnderlyingDecl()->getAsFunction(); }

Overloads overloads_in(const clang::DeclContext& scope, clang::DeclarationName name) {
  Overloads all;
  llvm::copy_if(scope.getRedeclContext()->lookup(name), std::back_inserter(all), function_of);
  return all;
}

class SideTeller {
 public:
  explicit SideTeller(clang::Sema& sema) : sema_(sema) {}

  Side of_pass() const { return sema_.getLangOpts().CUDAIsDevice ? Side::Device : Side::Host; }

  // Our headers count on clang's way, to pair their functions with those of the C and C++ libraries.
  bool is_only_for(Side side, const clang::FunctionDecl& function) {
    if (sema_.CUDA().IdentifyTarget(&function) != side || function.isImplicit() || function.isDefaulted() ||
        clang::isLambdaCallOperator(&function))
      return false;
    const clang::SourceManager& sources = sema_.SourceMgr;
    const clang::SourceLocation place = sources.getFileLoc(function.getLocation());
    if (!sources.isInSystemHeader(place)) return true;
    const auto [entry, is_new] = origins_.try_emplace(sources.getFileID(place));
    if (is_new) entry->second = origin_of(sources.getFilename(place));
    return entry->second == Origin::user;
  }

 private:
  clang::Sema& sema_;
  llvm::DenseMap<clang::FileID, Origin> origins_;
};

struct Call {
  clang::FunctionDecl* callee = nullptr;
  clang::DeclContext* scope = nullptr;  // In which its name was found.
  llvm::ArrayRef<clang::Expr*> arguments;
  clang::Expr* object = nullptr;  // Unless it is an operator's first argument.
  llvm::ArrayRef<clang::TemplateArgumentLoc> template_arguments;
  bool is_operator = false, is_unqualified = false;
};

class ChoiceReviewer : public CodeVisitor {
 public:
  explicit ChoiceReviewer(clang::Sema& sema) : sema_(sema), sides_(sema) {}

  Cures cures;

  bool TraverseDecl(clang::Decl* declaration) override {
    auto* function = llvm::dyn_cast_or_null<clang::FunctionDecl>(declaration);
    const llvm::SaveAndRestore within(caller_, function ? function : caller_);
    return CodeVisitor::TraverseDecl(declaration);
  }

  bool TraverseLambdaExpr(clang::LambdaExpr* lambda) override {
    const llvm::SaveAndRestore<clang::FunctionDecl*> within(caller_, lambda->getCallOperator());
    return CodeVisitor::TraverseLambdaExpr(lambda);
  }

  bool TraverseTypeLoc(clang::TypeLoc type, bool /*qualifier*/) override {
    const auto of_expression =
        type ? type.getUnqualifiedLoc().getAs<clang::DecltypeTypeLoc>() : clang::DecltypeTypeLoc();
    const llvm::SaveAndRestore within(is_unevaluated_, true);
    return !of_expression || TraverseStmt(of_expression.getUnderlyingExpr());
  }

  bool TraverseUnaryExprOrTypeTraitExpr(clang::UnaryExprOrTypeTraitExpr* size) override {
    const llvm::SaveAndRestore within(is_unevaluated_, true);
    return CodeVisitor::TraverseUnaryExprOrTypeTraitExpr(size);
  }

  bool VisitCXXConstructExpr(clang::CXXConstructExpr* construction) override {
    clang::CXXConstructorDecl* callee = construction->getConstructor();
    review(*construction, {callee, callee->getParent(), {construction->getArgs(), construction->getNumArgs()}});
    return true;
  }

  bool VisitCallExpr(clang::CallExpr* expression) override {
    Call call{.callee = expression->getDirectCallee(),
              .arguments = {expression->getArgs(), expression->getNumArgs()},
              .is_operator = llvm::isa<clang::CXXOperatorCallExpr>(expression)};
    clang::Expr* name = expression->getCallee()->IgnoreParenImpCasts();
    if (auto* member = llvm::dyn_cast<clang::MemberExpr>(name)) {
      call.scope = member->getFoundDecl()->getDeclContext();
      call.object = member->getBase();
      call.template_arguments = member->template_arguments();
    } else if (auto* free = llvm::dyn_cast<clang::DeclRefExpr>(name)) {
      call.scope = free->getFoundDecl()->getDeclContext();
      call.template_arguments = free->template_arguments();
      call.is_unqualified = !free->hasQualifier() && (call.is_operator || !call.scope->isRecord());
    }
    if (call.callee && call.scope) review(*expression, call);
    return true;
  }

 private:
  void review(const clang::Expr& expression, const Call& call) {
    if (!caller_ || expression.isInstantiationDependent() || call.callee->isInvalidDecl()) return;
    const Side own = sema_.CUDA().IdentifyTarget(caller_);
    const Side side = own == Side::Global ? Side::Device : own;
    // A callee of the other side shows that the caller was read blind.
    const bool has_both = side == Side::HostDevice || sides_.is_only_for(opposite(side), *call.callee);
    const Side kept = has_both ? sides_.of_pass() : side;
    // A function of one side may name any of the other's, but call only those that are constexpr.
    const auto is_rival = [&](clang::NamedDecl* each) {
      const clang::FunctionDecl& function = *function_of(each);
      return (has_both || is_unevaluated_ || function.isConstexpr()) && sides_.is_only_for(opposite(kept), function);
    };
    const bool looks_afar =
        is_unevaluated_ || (has_both && call.is_unqualified && sides_.is_only_for(kept, *call.callee));
    const std::pair key(call.callee, static_cast<int>(side));
    if (!looks_afar && !plain_calls_.insert(key).second) return;
    const Overloads overloads = looks_afar && call.is_unqualified
                                    ? visible_overloads(call)
                                    : overloads_in(*call.scope, call.callee->getDeclName());
    for (clang::NamedDecl* rival : llvm::make_filter_range(overloads, is_rival)) {
      plain_calls_.erase(key);
      if (!fits_better(*rival, call, expression.getExprLoc())) continue;
      if (is_for_both_sides_if_relaxed(*function_of(rival))) {
        cures.both_sides.insert(function_of(rival));
        continue;
      }
      if (!has_both) cures.blind_places.insert(expression.getExprLoc());
      for (clang::NamedDecl* each : overloads) {
        if (sides_.is_only_for(sides_.of_pass(), *function_of(each))) cures.both_sides.insert(function_of(each));
      }
    }
  }

  static llvm::SmallVector<clang::Expr*> as_written(llvm::ArrayRef<clang::Expr*> arguments) {
    llvm::SmallVector<clang::Expr*> written;
    for (clang::Expr* each : arguments) {
      if (!each->isDefaultArgument()) written.push_back(each->IgnoreUnlessSpelledInSource());
    }
    return written;
  }

  Overloads visible_overloads(const Call& call) {
    const clang::DeclarationName name = call.callee->getDeclName();
    Overloads all = overloads_in(*call.scope, name);
    clang::LookupResult nearest(sema_, name, {}, clang::Sema::LookupOrdinaryName);
    nearest.suppressDiagnostics();
    for (clang::DeclContext* scope = caller_; scope && nearest.empty(); scope = scope->getParent()) {
      if (scope->isFileContext()) sema_.LookupQualifiedName(nearest, scope);
    }
    llvm::copy_if(nearest, std::back_inserter(all), function_of);
    clang::ADLResult by_arguments;
    sema_.ArgumentDependentLookup(name, caller_->getLocation(), as_written(call.arguments), by_arguments);
    llvm::copy_if(by_arguments, std::back_inserter(all), function_of);
    return all;
  }

  void add_candidate(clang::NamedDecl& overload, const Call& call, clang::OverloadCandidateSet& candidates) {
    clang::TemplateArgumentListInfo given;
    for (const clang::TemplateArgumentLoc& each : call.template_arguments) given.addArgument(each);
    auto* general = llvm::dyn_cast<clang::FunctionTemplateDecl>(overload.getUnderlyingDecl());
    clang::TemplateArgumentListInfo* template_arguments = general && given.size() > 0 ? &given : nullptr;
    if (!general && given.size() > 0) return;
    const auto found = clang::DeclAccessPair::make(&overload, clang::AS_public);
    llvm::SmallVector<clang::Expr*> arguments = as_written(call.arguments);
    auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(function_of(&overload));
    if (method && method->isImplicitObjectMemberFunction() && (call.object || call.is_operator)) {
      const clang::Expr* object = call.object ? call.object->IgnoreUnlessSpelledInSource() : arguments.front();
      const auto rest = llvm::ArrayRef(arguments).drop_front(!call.object);
      const clang::QualType type = object->getType();
      const auto category =
          type->isPointerType() ? clang::Expr::Classification::makeSimpleLValue() : object->Classify(sema_.Context);
      // What `using` brings in counts as the derived class's.
      auto* owner = call.scope->isRecord() ? llvm::cast<clang::CXXRecordDecl>(call.scope) : method->getParent();
      if (general) {
        sema_.AddMethodTemplateCandidate(general, found, owner, template_arguments, type, category, rest, candidates);
      } else {
        sema_.AddMethodCandidate(method, found, owner, type, category, rest, candidates);
      }
    } else if (general) {
      sema_.AddTemplateOverloadCandidate(general, found, template_arguments, arguments, candidates);
    } else {
      sema_.AddOverloadCandidate(function_of(&overload), found, arguments, candidates);
    }
  }

  bool fits_better(clang::NamedDecl& rival, const Call& call, clang::SourceLocation place) {
    const clang::Sema::ContextRAII within(sema_, caller_);
    const Blindness blind(sema_, *caller_, /*to_members=*/true);
    clang::OverloadCandidateSet candidates(place, clang::OverloadCandidateSet::CSK_Normal);
    clang::NamedDecl* general = call.callee->getPrimaryTemplate();
    add_candidate(general ? *general : *call.callee, call, candidates);
    add_candidate(rival, call, candidates);
    if (candidates.size() != 2) return false;
    const clang::OverloadCandidate &chosen = candidates.begin()[0], &other = candidates.begin()[1];
    return chosen.Viable && other.Viable && chosen.Conversions.size() == other.Conversions.size() &&
           clang::isBetterOverloadCandidate(sema_, other, chosen, place, candidates.getKind());
  }

  clang::Sema& sema_;
  SideTeller sides_;
  clang::FunctionDecl* caller_ = nullptr;
  bool is_unevaluated_ = false;
  // Callees that have no rival in their scope, with the side of the caller.
  llvm::DenseSet<std::pair<const clang::FunctionDecl*, int>> plain_calls_;
};

// Finds the functions of this pass's side that have a rival beside them, and pass a test together with it.
class PairFinder : public clang::DynamicRecursiveASTVisitor {
 public:
  using Test = llvm::function_ref<bool(const clang::FunctionDecl& function, const clang::FunctionDecl& rival)>;

  PairFinder(clang::Sema& sema, Test test, Functions& found) : sema_(sema), sides_(sema), test_(test), found_(found) {
    ShouldVisitTemplateInstantiations = true;
  }

  bool TraverseStmt(clang::Stmt* /*statement*/) override { return true; }
  bool TraverseTypeLoc(clang::TypeLoc /*type*/, bool /*qualifier*/) override { return true; }

  bool VisitFunctionDecl(clang::FunctionDecl* function) override {
    if (!sides_.is_only_for(sides_.of_pass(), *function)) return true;
    Overloads rivals = overloads_in(*function->getDeclContext(), function->getDeclName());
    llvm::erase_if(rivals,
                   [&](auto* each) { return !sides_.is_only_for(opposite(sides_.of_pass()), *function_of(each)); });
    // Two that differ only in their sides were written for clang.
    const auto is_twin = [&](auto* each) {
      const clang::FunctionTemplateDecl* general = function->getPrimaryTemplate();
      return !sema_.IsOverload(general ? general->getTemplatedDecl() : function, function_of(each), false, false);
    };
    const auto passes = [&](auto* each) { return test_(*function, *function_of(each)); };
    if (llvm::any_of(rivals, passes) && llvm::none_of(rivals, is_twin)) found_.insert(function);
    return true;
  }

 private:
  clang::Sema& sema_;
  SideTeller sides_;
  Test test_;
  Functions& found_;
};

void find_pairs(clang::Sema& sema, const std::vector<clang::Decl*>& declarations, Functions& found,
                PairFinder::Test test) {
  PairFinder finder(sema, test, found);
  for (clang::Decl* declaration : std::vector(declarations)) finder.TraverseDecl(declaration);
}

bool takes_fewer(const clang::FunctionDecl& one, const clang::FunctionDecl& other) {
  const auto is_pack = [](const clang::ParmVarDecl* each) { return each->isParameterPack(); };
  return one.getNumParams() < other.getMinRequiredArguments() && !one.isVariadic() &&
         llvm::none_of(one.parameters(), is_pack);
}

}  // namespace

Cures cures_for_wrong_choices(clang::Sema& sema, const std::vector<clang::Decl*>& declarations) {
  ChoiceReviewer reviewer(sema);
  sema.Diags.setSuppressAllDiagnostics(true);
  // Weighing a rival may instantiate more, which lengthens the list.
  for (clang::Decl* declaration : std::vector(declarations)) reviewer.TraverseDecl(declaration);
  sema.Diags.setSuppressAllDiagnostics(false);

  // A trait such as std::invoke_result leaves no call to look at, but only a result's type can tell what it chose.
  find_pairs(sema, declarations, reviewer.cures.both_sides, [&](const auto& function, const auto& rival) {
    return (function.isReferenced() || sema.TUKind == clang::TU_Prefix) &&
           !sema.Context.hasSameType(function.getReturnType(), rival.getReturnType()) &&
           !takes_fewer(function, rival) && !takes_fewer(rival, function);
  });
  return std::move(reviewer.cures);
}

Cures cures_for_failed_choices(clang::Sema& sema, const std::vector<clang::Decl*>& declarations) {
  Cures cures;
  find_pairs(sema, declarations, cures.both_sides,
             [](const auto& /*function*/, const auto& /*rival*/) { return true; });
  return cures;
}

}  // namespace anywarp::frontend
