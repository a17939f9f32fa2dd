// nvcc judges a template's body mostly as it instantiates it, when it knows what the names mean. clang judges it first.
#include "frontend/mends/mends.hpp"

namespace anywarp::frontend {

namespace tok = clang::tok;

namespace {

size_t enclosing_brace(const Tokens& tokens, size_t index) {
  for (int depth = 0; index-- > 0;) {
    if (tokens.is(index, tok::r_brace)) ++depth;
    if (tokens.is(index, tok::l_brace) && depth-- == 0) return index;
  }
  return Tokens::none;
}

// Among the tokens that introduce a brace, outside their parentheses.
size_t find_before_brace(const Tokens& tokens, size_t brace, tok::TokenKind kind) {
  for (size_t depth = 0, index = brace; index-- > 0;) {
    if (tokens.is(index, tok::r_paren)) ++depth;
    if (depth == 0 && tokens.is(index, tok::semi, tok::l_brace, tok::r_brace, tok::l_paren)) break;
    if (depth == 0 && tokens.is(index, kind) && !tokens.is(index - 1, tok::kw_if)) return index;
    if (tokens.is(index, tok::l_paren)) --depth;
  }
  return Tokens::none;
}

}  // namespace

void mark_dependent_type(Tokens& tokens, const Complaint& complaint) {
  const size_t start = tokens.index_of(complaint.place);
  if (complaint.is_in_instance && tokens.is(start, tok::identifier, tok::coloncolon))
    tokens.insert_before(start, "typename");
}

void qualify_member_of_base(Tokens& tokens, const Complaint& complaint) {
  const size_t name = tokens.index_of(complaint.place);
  if (tokens.is(name, tok::identifier)) tokens.insert_before(name, "this->");
}

// A function with such a variable can never be evaluated as a constant, so only its being inline is left.
void drop_idle_constexpr(Tokens& tokens, const Complaint& complaint) {
  const size_t variable = tokens.index_of(complaint.place);
  if (variable == Tokens::none) return;
  size_t keyword = Tokens::none;
  bool is_inline = false;
  for (size_t brace = enclosing_brace(tokens, variable); brace != Tokens::none;
       brace = enclosing_brace(tokens, brace)) {
    if (keyword == Tokens::none) {
      keyword = find_before_brace(tokens, brace, tok::kw_constexpr);
      is_inline = find_before_brace(tokens, brace, tok::kw_inline) != Tokens::none;
    }
    if (keyword != Tokens::none && find_before_brace(tokens, brace, tok::kw_template) != Tokens::none)
      return tokens.replace(keyword, is_inline ? "" : "inline");
  }
}

}  // namespace anywarp::frontend
