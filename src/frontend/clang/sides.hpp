// clang keeps the host's and the device's functions apart more strictly than nvcc. To nvcc a function's side plays no
// part in the choice among overloads, and only some uses of the other side's are errors. This makes clang agree.
#pragma once

#include <clang/Sema/Sema.h>
#include <clang/Sema/TemplateInstCallback.h>

#include <deque>
#include <map>
#include <set>

#include "frontend/clang/blindness.hpp"
#include "frontend/mends/mends.hpp"

namespace anywarp::frontend {

// The places where an earlier round found clang stricter.
struct Crossings {
  // From where a __host__ __device__ function calls a host function to where that is declared.
  std::map<clang::SourceLocation, clang::SourceLocation> host_calls;
  std::set<clang::SourceLocation> device_uses;
  // Where only the other side has an overload that fits.
  std::set<clang::SourceLocation> choices;
};

class Sides : public clang::TemplateInstantiationCallback {
 public:
  Sides(clang::Sema& sema, Crossings& crossings) : sema_(sema), crossings_(crossings) {}

  // As the parser gets each token.
  void see(const clang::Token& token);

  // Whether nvcc lets host code use a device function as the remark says.
  bool allows_device_use(const Remark& remark, Tokens& tokens) const;

  // Whether it is news.
  bool learn_from(const Complaint& complaint, Tokens& tokens);

 private:
  using Context = clang::Sema::CodeSynthesisContext;

  void initialize(const clang::Sema& /*sema*/) override {}
  void finalize(const clang::Sema& /*sema*/) override {}
  void atTemplateBegin(const clang::Sema& sema, const Context& context) override;
  void atTemplateEnd(const clang::Sema& sema, const Context& context) override;

  clang::FunctionDecl* function_being_read() const;
  bool has_members_across(const clang::FunctionDecl& caller, llvm::ArrayRef<clang::TemplateArgument> arguments);
  void blind(clang::FunctionDecl* function, const Context& context);
  void prepare_instance(clang::FunctionDecl& instance);
  void allow_call(const clang::FunctionDecl* caller, clang::SourceLocation place);
  bool is_only_in_instances(clang::SourceLocation place) const;

  clang::Sema& sema_;
  Crossings& crossings_;
  std::deque<Blindness> for_statements_;
  bool has_statement_ended_ = false;
  std::deque<Blindness> for_contexts_;
  std::vector<size_t> context_starts_;  // In for_contexts_.
  llvm::DenseSet<const clang::Decl*> blinded_templates_;
};

// A __host__ __device__ function calls a host function.
bool is_host_call_from_either_side(const Remark& remark);

// By nvcc's --expt-relaxed-constexpr, which always holds here.
bool is_for_both_sides_if_relaxed(const clang::FunctionDecl& function);

// It gives a part of threadIdx or of one of its kin.
bool reads_builtin_variable(const clang::Decl& function);

}  // namespace anywarp::frontend
