// To clang, __host__ and __device__ tell functions apart. To nvcc, what one declaration says of them holds for all.
#include <clang/Basic/DiagnosticSema.h>

#include "frontend/mends/mends.hpp"

namespace anywarp::frontend {
namespace {

namespace diag = clang::diag;
namespace tok = clang::tok;

constexpr const char* spaces[] = {"host", "device", "global"};

size_t find_space(const Tokens& tokens, size_t name, const char* space) {
  return name == Tokens::none ? name
                              : tokens.find_attribute(tokens.statement_start(name), tokens.statement_end(name), space);
}

bool says(const Tokens& tokens, size_t name, const char* space) {
  return find_space(tokens, name, space) != Tokens::none;
}

void add_space(Tokens& tokens, size_t name, const char* space) {
  if (name != Tokens::none && !says(tokens, name, space))
    tokens.insert_before(tokens.specifiers_start(name), std::string("__attribute__((") + space + "))");
}

bool has_empty_body(const Tokens& tokens, size_t name) {
  const size_t body = tokens.statement_end(name);
  return tokens.is(body, tok::l_brace) && tokens.is(body + 1, tok::r_brace);
}

}  // namespace

void add_both_spaces(Tokens& tokens, size_t name) {
  add_space(tokens, name, "host");
  add_space(tokens, name, "device");
}

// Device code may call any constexpr function, but clang allows that only for those that name no space.
void relax_host_constexpr(Tokens& tokens, size_t keyword) {
  if (tokens.is(keyword - 1, tok::kw_if)) return;
  const size_t start = tokens.specifiers_start(keyword);
  size_t end = start;
  while (!tokens.is(end, tok::l_paren, tok::equal, tok::kw_operator, tok::semi, tok::l_brace, tok::eof))
    end = tokens.after(end + tokens.is(end, tok::kw___attribute, tok::kw_decltype));
  if (end < keyword || tokens.find_attribute(start, end, "device") != Tokens::none) return;
  const size_t host = tokens.find_attribute(start, end, "host");
  tokens.erase(host, host + Tokens::attribute_length);
}

void merge_spaces_of_declarations(Tokens& tokens, const Complaint& complaint) {
  const auto later = static_cast<Space>(complaint.numbers[0]), earlier = static_cast<Space>(complaint.numbers[2]);
  if (later == Space::kernel || earlier == Space::kernel || complaint.notes.empty()) return;
  add_both_spaces(tokens, tokens.index_of(earlier == Space::both ? complaint.place : complaint.notes[0].place));
}

void merge_spaces_of_member(Tokens& tokens, const Complaint& complaint) {
  const size_t definition = tokens.index_of(complaint.place);
  for (const Remark& note : complaint.notes) {
    const size_t declaration = tokens.index_of(note.place);
    if (note.id != diag::note_member_def_close_match || declaration == Tokens::none ||
        says(tokens, definition, "device") == says(tokens, declaration, "device"))
      continue;
    add_space(tokens, definition, "device");
    add_space(tokens, declaration, "device");
    return;
  }
}

// `A::~A() {}` draws no complaint until it is used.
void merge_spaces_of_destructor(Tokens& tokens, const Complaint& complaint) {
  const size_t definition = tokens.index_of(complaint.declared_at);
  if (!tokens.is(definition, tok::tilde) || !tokens.is(definition - 1, tok::coloncolon)) return;
  const std::string name = tokens.spelling(definition + 1);
  for (size_t at = definition; at-- > 0;) {
    if (!tokens.is(at, tok::tilde) || !tokens.is_word(at + 1, name) || !says(tokens, at, "device")) continue;
    for (const char* space : spaces) {
      if (says(tokens, at, space)) add_space(tokens, definition, space);
    }
    return;
  }
}

void merge_spaces_of_specialisation(Tokens& tokens, const Complaint& complaint) {
  const size_t special = tokens.index_of(complaint.place);
  for (const Remark& note : complaint.notes) {
    const size_t general = tokens.index_of(note.place);
    if (note.id != diag::note_cuda_ovl_candidate_target_mismatch || general == Tokens::none) continue;
    for (const char* space : spaces) {
      if (says(tokens, general, space)) add_space(tokens, special, space);
    }
    // One that is for the device too, where its template is not, leaves the template no choice.
    if (says(tokens, special, "device") && !says(tokens, general, "device")) {
      add_both_spaces(tokens, general);
      add_both_spaces(tokens, special);
    }
    return;
  }
}

void drop_spaces_of_guide(Tokens& tokens, const Complaint& complaint) {
  for (const char* space : spaces) {
    const size_t attribute = find_space(tokens, tokens.index_of(complaint.place), space);
    tokens.erase(attribute, attribute + Tokens::attribute_length);
  }
}

// A __device__ or __shared__ variable runs no constructor or destructor, so empty ones may be the host's.
void share_empty_special_member(Tokens& tokens, const Complaint& complaint) {
  const size_t variable = tokens.index_of(complaint.place);
  if (!says(tokens, variable, "device") && !says(tokens, variable, "constant") && !says(tokens, variable, "shared"))
    return;
  for (const Remark& note : complaint.notes) {
    const size_t name = tokens.index_of(note.place), open = name + 1 + tokens.is(name, tok::tilde);
    const bool is_special = note.id == diag::note_ovl_candidate_bad_target || tokens.is(name, tok::tilde);
    if (is_special && tokens.is(open, tok::l_paren) && tokens.is(open + 1, tok::r_paren) &&
        has_empty_body(tokens, name))
      add_both_spaces(tokens, name);
  }
}

}  // namespace anywarp::frontend
