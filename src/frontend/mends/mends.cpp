#include "frontend/mends/mends.hpp"

#include <clang/Basic/DiagnosticAST.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>

namespace anywarp::frontend {
namespace {

namespace diag = clang::diag;
namespace tok = clang::tok;

struct Mend {
  unsigned id;
  void (*apply)(Tokens&, const Complaint&);
};

constexpr Mend mends[] = {
    {diag::err_requires_positive_value, drop_bad_unroll},
    {diag::err_asm_invalid_escape, escape_register_names},
    {diag::err_asm_invalid_operand_number, escape_register_names},
    {diag::err_cuda_ovl_target, merge_spaces_of_declarations},
    {diag::err_member_decl_does_not_match, merge_spaces_of_member},
    {diag::err_function_template_spec_no_match, merge_spaces_of_specialisation},
    {diag::err_explicit_instantiation_not_known, merge_spaces_of_specialisation},
    {diag::err_deduction_guide_target_attr, drop_spaces_of_guide},
    {diag::err_ovl_no_viable_function_in_init, share_empty_special_member},
    {diag::err_ref_bad_target, share_empty_special_member},
    {diag::err_ref_bad_target_global_initializer, share_empty_special_member},
    {diag::err_ovl_no_viable_function_in_init, share_without_constructor},
    {diag::err_ref_bad_target, share_without_constructor},
    {diag::err_shared_var_init, share_without_constructor},
    {diag::err_cuda_nonstatic_constdev, drop_device_of_shared},
    {diag::err_ref_bad_target, merge_spaces_of_destructor},
    {diag::err_ovl_no_viable_function_in_call, name_static_argument_by_type},
    {diag::err_ovl_no_viable_member_function_in_call, name_static_argument_by_type},
    {diag::err_cuda_extern_shared, define_extern_shared},
    {diag::err_missing_dependent_template_keyword, mark_dependent_template},
    {diag::err_template_kw_missing, mark_dependent_template},
    {diag::err_ovl_unresolvable, mark_dependent_template},
    {diag::err_bound_member_function, mark_dependent_template},
    {diag::err_expected_expression, mark_dependent_template},
    {diag::err_typename_missing, mark_dependent_type},
    {diag::err_found_in_dependent_base, qualify_member_of_base},
    {diag::err_constexpr_local_var_non_literal_type, drop_idle_constexpr},
    {diag::err_variable_object_no_init, fill_variable_array},
    {diag::err_typecheck_pointer_arith_void_type, step_void_pointer},
    {diag::err_missing_type_specifier, give_main_a_type},
};

}  // namespace

void mend_beforehand(Tokens& tokens) {
  for (size_t index = 0; index < tokens.size(); ++index) {
    switch (tokens[index].getKind()) {
      case tok::less:
      case tok::lessless:
      case tok::lesslessless: join_chevrons(tokens, index); break;
      case tok::annot_pragma_loop_hint: drop_idle_unroll(tokens, index); break;
      case tok::kw_constexpr: relax_host_constexpr(tokens, index); break;
      case tok::kw_asm: mend_assembly(tokens, index); break;
      default: break;
    }
  }
}

bool mend_after(const std::vector<Complaint>& complaints, Tokens& tokens) {
  const size_t before = tokens.edit_count();
  // Any place that needs a constant has an error of its own, so this one goes by the notes. It comes first because an
  // array whose size it mends needs nothing else.
  for (const Complaint& complaint : complaints) name_static_member_by_type(tokens, complaint);
  if (tokens.edit_count() != before) return true;
  for (const Complaint& complaint : complaints) {
    for (const Mend& mend : mends) {
      if (mend.id == complaint.id) mend.apply(tokens, complaint);
    }
  }
  return tokens.edit_count() != before;
}

}  // namespace anywarp::frontend
