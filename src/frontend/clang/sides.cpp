// clang objects only once to a call, and takes it as it stands after that, so a call is allowed by marking it as
// objected to. Templates' signatures are always read blind, since SFINAE would hide that clang chose otherwise.
#include "frontend/clang/sides.hpp"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/DeclFriend.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Sema/SemaCUDA.h>

namespace anywarp::frontend {
namespace {

namespace diag = clang::diag;
namespace tok = clang::tok;

bool is_use_across(const Remark& remark, Space callee) {
  return remark.id == diag::err_ref_bad_target && remark.numbers[0] == static_cast<int>(callee) &&
         remark.numbers[1] == 0;
}

bool is_from_either_side(const Remark& remark) { return remark.numbers[3] == static_cast<int>(Space::both); }

bool takes_address(const Remark& remark, Tokens& tokens) {
  const size_t name = tokens.index_of(remark.place);
  // An operator's address is always `&Class::operator`.
  if (tokens.is(name, tok::kw_operator)) {
    size_t start = name;
    while (tokens.is(start - 1, tok::coloncolon) && tokens.is(start - 2, tok::identifier)) start -= 2;
    return start != name && tokens.is(start - 1, tok::amp);
  }
  if (!remark.declaration->getIdentifier() || !tokens.is_word(name, remark.name)) return false;
  size_t next = tokens.is(name + 1, tok::less) ? tokens.after_angles(name + 1) : name + 1;
  if (tokens.is(name - 1, tok::l_paren) && tokens.is(next, tok::r_paren)) ++next;
  return !tokens.is(next, tok::l_paren);
}

bool says_constexpr(const Remark& candidate, Tokens& tokens) {
  const size_t name = tokens.index_of(candidate.place);
  if (name == Tokens::none) return false;
  return llvm::any_of(llvm::seq(tokens.statement_start(name), name),
                      [&](size_t index) { return tokens.is(index, tok::kw_constexpr); });
}

bool has_member_only_for(clang::CUDAFunctionTarget side, const clang::CXXRecordDecl* record, clang::SemaCUDA& cuda) {
  if (!record || !record->hasDefinition() || record->isDependentContext()) return false;
  const auto is_for_side = [&](const clang::Decl* member) {
    return member->getAsFunction() && cuda.IdentifyTarget(member->getAsFunction()) == side;
  };
  const auto has_none = [&](const clang::CXXRecordDecl* each) { return llvm::none_of(each->decls(), is_for_side); };
  return !has_none(record->getDefinition()) || !record->getDefinition()->forallBases(has_none);
}

}  // namespace

bool is_host_call_from_either_side(const Remark& remark) {
  return is_use_across(remark, Space::host) && is_from_either_side(remark);
}

bool is_for_both_sides_if_relaxed(const clang::FunctionDecl& function) {
  return function.isConstexpr() && !function.isDefaulted() && !clang::isLambdaCallOperator(&function);
}

bool reads_builtin_variable(const clang::Decl& function) {
  const auto* owner = llvm::dyn_cast<clang::CXXRecordDecl>(function.getDeclContext());
  return owner && owner->getIdentifier() && owner->getName().starts_with("__anywarp_builtin_");
}

bool Sides::has_members_across(const clang::FunctionDecl& caller, llvm::ArrayRef<clang::TemplateArgument> arguments) {
  using Side = clang::CUDAFunctionTarget;
  const Side own = sema_.CUDA().IdentifyTarget(&caller);
  if (own != Side::Host && own != Side::Device) return false;
  return llvm::any_of(arguments, [&](const clang::TemplateArgument& argument) {
    if (argument.getKind() == clang::TemplateArgument::Pack)
      return has_members_across(caller, argument.pack_elements());
    if (argument.getKind() != clang::TemplateArgument::Type) return false;
    const clang::QualType type = argument.getAsType();
    return has_member_only_for(
        own == Side::Host ? Side::Device : Side::Host,
        type->isPointerOrReferenceType() ? type->getPointeeCXXRecordDecl() : type->getAsCXXRecordDecl(), sema_.CUDA());
  });
}

void Sides::blind(clang::FunctionDecl* function, const Context& context) {
  if (!function) return;
  if (const auto* described = function->getDescribedFunctionTemplate(); described && !function->isImplicit())
    blinded_templates_.insert(described->getCanonicalDecl());
  for_contexts_.emplace_back(sema_, *function, has_members_across(*function, context.template_arguments()));
}

void Sides::allow_call(const clang::FunctionDecl* caller, clang::SourceLocation place) {
  if (caller) sema_.CUDA().LocsWithCUDACallDiags.insert({caller, place});
}

// The parser puts the bodies in a class aside until its end, and shows their tokens only as it does so.
clang::FunctionDecl* Sides::function_being_read() const {
  if (!sema_.CurContext->isRecord()) return sema_.getCurFunctionDecl(/*AllowLambda=*/true);
  clang::Decl* last = nullptr;
  for (clang::Decl* member : sema_.CurContext->decls()) last = member;
  if (const auto* guest = llvm::dyn_cast_or_null<clang::FriendDecl>(last)) last = guest->getFriendDecl();
  return last ? last->getAsFunction() : nullptr;
}

void Sides::see(const clang::Token& token) {
  if (!for_statements_.empty()) {
    const bool has_ended = std::exchange(has_statement_ended_, token.is(tok::semi));
    while (!for_statements_.empty() &&
           (sema_.CurContext->isFileContext() || (has_ended && sema_.CurContext == &for_statements_.back().function())))
      for_statements_.pop_back();
  }
  const clang::SourceLocation place = token.getLocation();
  if (crossings_.host_calls.contains(place) || crossings_.device_uses.contains(place))
    allow_call(function_being_read(), place);
  if (!crossings_.choices.contains(place)) return;
  if (clang::FunctionDecl* function = function_being_read()) {
    for_statements_.emplace_back(sema_, *function, /*to_members=*/true);
    has_statement_ended_ = false;
  }
}

void Sides::prepare_instance(clang::FunctionDecl& instance) {
  // It has been copied from a blind template.
  if (const auto* primary = instance.getPrimaryTemplate();
      primary && blinded_templates_.contains(primary->getCanonicalDecl()))
    instance.setImplicit(false);
  if (instance.getTemplateSpecializationKind() == clang::TSK_ExplicitInstantiationDefinition) {
    for (const auto& [call, callee] : crossings_.host_calls) allow_call(&instance, call);
  }
  if (crossings_.device_uses.empty() && crossings_.choices.empty()) return;
  const clang::FunctionDecl* pattern = instance.getTemplateInstantiationPattern();
  const auto is_within = [&](clang::SourceLocation place) {
    return pattern && sema_.SourceMgr.isPointWithin(place, pattern->getBeginLoc(), pattern->getEndLoc());
  };
  for (const clang::SourceLocation place : llvm::make_filter_range(crossings_.device_uses, is_within))
    allow_call(&instance, place);
  if (llvm::any_of(crossings_.choices, is_within)) for_contexts_.emplace_back(sema_, instance, /*to_members=*/true);
}

void Sides::atTemplateBegin(const clang::Sema& /*sema*/, const Context& context) {
  if (context.Kind == Context::Memoization) return;
  clang::FunctionDecl* function = context.Entity ? context.Entity->getAsFunction() : nullptr;
  context_starts_.push_back(for_contexts_.size());
  switch (context.Kind) {
    case Context::TemplateInstantiation:
      if (function) prepare_instance(*function);
      break;
    case Context::DefaultTemplateArgumentInstantiation:
    case Context::TypeAliasTemplateInstantiation:
    case Context::ConstraintsCheck:
      // These are read as if they stood in the function that uses them.
      blind(sema_.getCurFunctionDecl(/*AllowLambda=*/true), context);
      [[fallthrough]];
    case Context::ExplicitTemplateArgumentSubstitution:
    case Context::DeducedTemplateArgumentSubstitution: blind(function, context); break;
    default: break;
  }
}

void Sides::atTemplateEnd(const clang::Sema& /*sema*/, const Context& context) {
  if (context.Kind == Context::Memoization) return;
  while (for_contexts_.size() > context_starts_.back()) for_contexts_.pop_back();
  context_starts_.pop_back();
}

// A call that depends on no template parameter has been noted for the template itself.
bool Sides::is_only_in_instances(clang::SourceLocation place) const {
  return llvm::all_of(sema_.DeviceDeferredDiags, [&](const auto& entry) {
    const auto& [function, waiting] = entry;
    return (function->isTemplateInstantiation() && !function->isTemplated()) ||
           llvm::none_of(waiting, [&](const auto& each) { return each.first == place; });
  });
}

// nvcc looks for such uses only in calls that it can resolve without instantiating a template.
bool Sides::allows_device_use(const Remark& remark, Tokens& tokens) const {
  if (!is_use_across(remark, Space::device)) return false;
  if (reads_builtin_variable(*remark.declaration)) return is_from_either_side(remark);
  if (takes_address(remark, tokens) || is_for_both_sides_if_relaxed(*remark.declaration->getAsFunction())) return true;
  return (remark.is_in_instance || !remark.is_in_function) && is_only_in_instances(remark.place);
}

bool Sides::learn_from(const Complaint& complaint, Tokens& tokens) {
  if (is_host_call_from_either_side(complaint))
    return crossings_.host_calls.emplace(complaint.place, complaint.declared_at).second;
  if (allows_device_use(complaint, tokens)) return crossings_.device_uses.insert(complaint.place).second;
  const auto is_allowed_across = [&](const Remark& note) {
    if (note.id != diag::note_ovl_candidate_bad_target) return false;
    const bool is_of_device = note.numbers[3] == static_cast<int>(Space::device);
    return complaint.is_unevaluated || (is_of_device && (complaint.is_in_instance || says_constexpr(note, tokens)));
  };
  const bool is_choice =
      complaint.id == diag::err_addr_ovl_no_viable || llvm::any_of(complaint.notes, is_allowed_across);
  return is_choice && crossings_.choices.insert(complaint.place).second;
}

}  // namespace anywarp::frontend
