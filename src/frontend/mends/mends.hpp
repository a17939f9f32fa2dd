// nvcc accepts some code that clang rejects. A mend edits its tokens, either beforehand, where the tokens alone show
// the case, or after clang has complained. It checks that the code is what it expects, and else lets the error stand.
#pragma once

#include "frontend/mends/tokens.hpp"

namespace clang {
class NamedDecl;
}

namespace anywarp::frontend {

// As clang's diagnostics number them.
enum class Space { device, kernel, host, both };

// One diagnostic of clang's.
struct Remark {
  unsigned id;
  clang::SourceLocation place;
  std::vector<clang::SourceRange> ranges;
  std::vector<int> numbers;           // Its arguments, with -1 for those of other types.
  std::string name;                   // The first of those that is a name.
  clang::SourceLocation declared_at;  // Of what that names.
  const clang::NamedDecl* declaration = nullptr;
  bool is_in_function = false;  // As clang reads or instantiates it, not as it judges the whole source.
  bool is_in_instance = false;
};

struct Complaint : Remark {
  std::vector<Remark> notes;
  bool is_unevaluated = false;
};

void mend_beforehand(Tokens& tokens);

// Whether any edit is new.
bool mend_after(const std::vector<Complaint>& complaints, Tokens& tokens);

// To the declaration of the function that is named here.
void add_both_spaces(Tokens& tokens, size_t name);

// Beforehand, each for the tokens of one kind.
void join_chevrons(Tokens& tokens, size_t open);
void drop_idle_unroll(Tokens& tokens, size_t hint);
void relax_host_constexpr(Tokens& tokens, size_t keyword);
void mend_assembly(Tokens& tokens, size_t keyword);

// After a complaint.
void drop_bad_unroll(Tokens& tokens, const Complaint& complaint);
void escape_register_names(Tokens& tokens, const Complaint& complaint);
void merge_spaces_of_declarations(Tokens& tokens, const Complaint& complaint);
void merge_spaces_of_member(Tokens& tokens, const Complaint& complaint);
void merge_spaces_of_specialisation(Tokens& tokens, const Complaint& complaint);
void drop_spaces_of_guide(Tokens& tokens, const Complaint& complaint);
void share_empty_special_member(Tokens& tokens, const Complaint& complaint);
void share_without_constructor(Tokens& tokens, const Complaint& complaint);
void drop_device_of_shared(Tokens& tokens, const Complaint& complaint);
void merge_spaces_of_destructor(Tokens& tokens, const Complaint& complaint);
void name_static_argument_by_type(Tokens& tokens, const Complaint& complaint);
void define_extern_shared(Tokens& tokens, const Complaint& complaint);
void mark_dependent_template(Tokens& tokens, const Complaint& complaint);
void mark_dependent_type(Tokens& tokens, const Complaint& complaint);
void qualify_member_of_base(Tokens& tokens, const Complaint& complaint);
void drop_idle_constexpr(Tokens& tokens, const Complaint& complaint);
void name_static_member_by_type(Tokens& tokens, const Complaint& complaint);
void fill_variable_array(Tokens& tokens, const Complaint& complaint);
void step_void_pointer(Tokens& tokens, const Complaint& complaint);
void give_main_a_type(Tokens& tokens, const Complaint& complaint);

}  // namespace anywarp::frontend
