// To nvcc a static member is a constant however it is reached: `this->size`, `tile.size()`. Before C++23, clang wants
// the object to be a constant too. `x.m` becomes `type of x::m`, which fails as under nvcc if m is not static.
#include <clang/Basic/DiagnosticAST.h>
#include <clang/Basic/DiagnosticSema.h>

#include "frontend/mends/mends.hpp"

namespace anywarp::frontend {

namespace tok = clang::tok;

namespace {

// As in `(*this).size` and in macros, where an access follows and it is no call's. Else none.
size_t parenthesis_around(const Tokens& tokens, size_t first, size_t end) {
  const size_t open = first - 1 - tokens.is(first - 1, tok::star);
  if (!tokens.is(open, tok::l_paren) || !tokens.is(end, tok::r_paren) ||
      tokens.is(open - 1, tok::identifier, tok::r_paren, tok::r_square))
    return Tokens::none;
  const bool is_used = tokens.is(end + 1, tok::period, tok::arrow, tok::l_square) ||
                       parenthesis_around(tokens, open, end + 1) != Tokens::none;
  return is_used ? open : Tokens::none;
}

void name_by_type(Tokens& tokens, size_t object) {
  if (!tokens.is(object, tok::identifier, tok::kw_this) ||
      tokens.is(object - 1, tok::coloncolon, tok::period, tok::arrow))
    return;
  size_t access = Tokens::none;
  for (size_t at = object + 1;; ++at) {
    while (tokens.is(at, tok::period, tok::arrow, tok::l_square)) {
      if (!tokens.is(at, tok::l_square)) access = at++;
      at = tokens.after(at + tokens.is(at, tok::kw_template));
    }
    const size_t open = parenthesis_around(tokens, object, at);
    if (open == Tokens::none) break;
    object = open;
  }
  if (access == Tokens::none) return;
  tokens.insert_before(object,
                       tokens.is(access, tok::arrow) ? "__anywarp_plain<decltype(*" : "__anywarp_plain<decltype(");
  tokens.replace(access, ")>::");
}

}  // namespace

// `f<tile.size()>()` only rules the template out, with no word of why.
void name_static_argument_by_type(Tokens& tokens, const Complaint& complaint) {
  const auto is_of_argument = [](const Remark& note) {
    return note.id == clang::diag::note_ovl_candidate_explicit_arg_mismatch_named ||
           note.id == clang::diag::note_ovl_candidate_explicit_arg_mismatch_unnamed;
  };
  size_t at = tokens.index_of(complaint.place);
  if (!tokens.language().CUDA || std::ranges::none_of(complaint.notes, is_of_argument)) return;
  while (tokens.is(at, tok::identifier, tok::coloncolon)) ++at;
  const size_t end = tokens.is(at, tok::less) ? tokens.after_angles(at) : Tokens::none;
  for (; end != Tokens::none && at < end; ++at) name_by_type(tokens, at);
}

void name_static_member_by_type(Tokens& tokens, const Complaint& complaint) {
  namespace diag = clang::diag;
  for (const Remark& note : complaint.notes) {
    if (!tokens.language().CUDA ||
        !llvm::is_contained({diag::note_constexpr_this, diag::note_constexpr_function_param_value_unknown,
                             diag::note_constexpr_var_init_unknown, diag::note_constexpr_var_init_non_constant,
                             diag::note_constexpr_ltor_non_constexpr, diag::note_constexpr_access_unknown_variable,
                             diag::note_constexpr_use_uninit_reference},
                            note.id))
      continue;
    name_by_type(tokens, tokens.index_of(note.place));
    // `const int n = tile.size();` is blamed only where n is used.
    const size_t constant = tokens.index_of(note.declared_at);
    if (note.id == diag::note_constexpr_var_init_non_constant && tokens.is(constant + 1, tok::equal) &&
        !tokens.is(constant - 1, tok::amp, tok::star))
      name_by_type(tokens, constant + 2);
  }
}

}  // namespace anywarp::frontend
