#include "compiler/source/rewrites.hpp"

#include <fmt/core.h>

#include "compiler/source/mends.hpp"

namespace anywarp::compiler {
namespace {

bool is_triple(const SourceText& text, size_t index, std::string_view token) {
  return text[index] == token && text[index + 1] == token && text[index + 2] == token;
}

void join_triple(SourceText& text, size_t index) {
  if (text[index + 2].data() == text[index].data() + 2) return;
  text.replace(index, std::string(3, text[index][0]));
  text.replace(index + 1, "");
  text.replace(index + 2, "");
}

// Where attributes and specifiers may be added to the declaration that holds `index`.
size_t specifiers_start(const SourceText& text, size_t index) {
  size_t start = text.statement_start(index);
  if (matches_any(std::string(text[start]), "public protected private")) start += 2;
  if (text[start] == "extern" && text[start + 1].starts_with('"')) start += 2;
  while (text[start] == "template" && text[start + 1] == "<") start = text.closing(start + 1) + 1;
  while (text[start] == "[") start = text.closing(start) + 1;
  return std::min(start, index);
}

void add_specifiers(const Place& name, const std::string& specifiers) {
  const auto& [text, token] = name;
  const size_t start = specifiers_start(text, token);
  if (!text.in_directive(token)) text.insert_before(start, specifiers + " ");
}

// For nvcc, what one declaration of a function says of __host__ and __device__ holds for all.
void repeat_execution_spaces(const Diagnostic& error, const FindPlace& find_place) {
  if (error.notes.empty() || contains(error.message, "__global__")) return;
  const auto later = find_place(error);
  const auto earlier = find_place(error.notes.back());
  if (later && earlier)
    add_specifiers(contains(error.message, "overload __host__ __device__") ? *later : *earlier, "__host__ __device__");
}

void repeat_device_on_member(const Diagnostic& error, const FindPlace& find_place) {
  const auto says_device = [](const Place& name) {
    return name.text.has_token(name.text.statement_start(name.token), name.token, "__device__");
  };
  const auto definition = find_place(error);
  for (const Remark& note : error.notes) {
    const auto declaration = note.message == "member declaration nearly matches" ? find_place(note) : std::nullopt;
    if (!definition || !declaration || says_device(*definition) == says_device(*declaration)) continue;
    add_specifiers(says_device(*definition) ? *declaration : *definition, "__device__");
    return;
  }
}

// For nvcc, a specialisation has its template's __host__ and __device__.
void repeat_spaces_on_specialisation(const Diagnostic& error, const FindPlace& find_place) {
  const auto specialisation = find_place(error);
  for (const Remark& note : error.notes) {
    const auto general = contains(note.message, "target attributes do not match") ? find_place(note) : std::nullopt;
    if (!specialisation || !general) continue;
    std::string missing;
    for (const char* space : {"__host__", "__device__", "__global__"}) {
      const auto says = [&](const Place& name) {
        return name.text.has_token(name.text.statement_start(name.token), name.token, space);
      };
      if (says(*general) && !says(*specialisation)) missing += fmt::format(" {}", space);
    }
    if (!missing.empty()) add_specifiers(*specialisation, missing);
    return;
  }
}

// `Traits<T>::call<N>(x)`, which clang reads as two comparisons.
void mark_dependent_template(const Diagnostic& error, const FindPlace& find_place) {
  const auto place = find_place(error);
  if (!place) return;
  SourceText& text = place->text;
  for (size_t name = place->token; name < text.size() && text[name] != ";"; ++name) {
    if (text[name - 1] != ":" || text[name - 2] != ":" || !text.is_word(name) || text[name + 1] != "<") continue;
    if (text[text.closing(name + 1) + 1] != "(") continue;
    text.insert_before(name, "template ");
    return;
  }
}

// A __host__ __device__ function may use host code as long as no kernel calls it. clang allows that of inline ones.
void defer_host_use(const Diagnostic& error, const FindPlace& find_place) {
  if (!error.message.ends_with("in __host__ __device__ function")) return;
  const Remark* outermost = &error;
  for (const Remark& note : error.notes) {
    if (note.message.starts_with("called by ")) outermost = &note;
  }
  const auto use = find_place(*outermost);
  if (!use) return;
  SourceText& text = use->text;
  std::optional<size_t> body;
  for (auto brace = text.enclosing_brace(use->token); brace; brace = text.enclosing_brace(*brace)) {
    if (text.has_token(text.statement_start(*brace), *brace, "(")) body = brace;
  }
  if (!body) return;
  const size_t start = text.statement_start(*body);
  for (const auto specifier : {inline_on_device, {"inline"}, {"__global__"}}) {
    if (text.has_token(start, *body, specifier)) return;
  }
  add_specifiers({text, *body}, std::string(inline_on_device));
}

// A lambda that captures by value would copy what a reference refers to, where it would have shared the variable.
bool may_be_captured(const SourceText& text, size_t first, size_t end) {
  for (size_t index = first; index < end; ++index) {
    const bool subscript = contains(")]", text[index - 1]) || (text.is_word(index - 1) && text[index - 1] != "return");
    if (text[index] == "[" && !subscript &&
        (text[index + 1] == "=" || text.is_word(index + 1) || text[index + 2] == ","))
      return true;
  }
  return false;
}

// nvcc runs no constructor for a __shared__ variable. `__shared__ T x[N];` becomes bytes and a reference to them.
void share_without_constructor(const Diagnostic& error, const FindPlace& find_place) {
  const auto variable = find_place(error);
  const auto block = variable ? variable->text.enclosing_brace(variable->token) : std::nullopt;
  if (!block) return;
  SourceText& text = variable->text;
  const size_t start = text.statement_start(variable->token);
  if (!text.has_token(start, variable->token, "__shared__") || may_be_captured(text, start, text.closing(*block)))
    return;

  std::vector<size_t> names;
  size_t end = start;
  for (; text[end] != ";"; ++end) {
    if (end >= text.size() || contains("={", text[end]) || (end > variable->token && text[end] == "(")) return;
    if (contains("([<", text[end])) end = text.closing(end);
    if (text.is_word(end) && contains("[,;", text[end + 1])) names.push_back(end);
  }

  for (size_t index = start; index < variable->token; ++index) {
    if (text[index] == "static" || text[index] == "__device__") text.replace(index, "");
    if (text[index] == "__shared__") text.replace(index, "typedef");
  }
  std::string references = ";";
  for (const size_t name : names) {
    text.replace(name, fmt::format("{}_type_", text[name]));
    references += fmt::format(
        " alignas({0}_type_) __shared__ char {0}_[sizeof({0}_type_)]; auto& {0} = *reinterpret_cast<{0}_type_*>({0}_);",
        text[name]);
  }
  text.replace(end, references);
}

void drop_idle_unroll(const Diagnostic& error, const FindPlace& find_place) {
  const auto follower = find_place(error);
  if (!follower) return;
  auto& [text, token] = *follower;
  size_t start = token;
  while (text.in_directive(start - 1) && text[start] != "#") --start;
  if (text[start + 1] != "pragma" || text[start + 2] != "unroll") return;
  for (; start < token; ++start) text.replace(start, "");
}

// `T a[n] = {0};`. The error points at a size.
void zero_variable_array(const Diagnostic& error, const FindPlace& find_place) {
  const auto size = find_place(error);
  if (!size) return;
  SourceText& text = size->text;
  for (size_t name = text.statement_start(size->token); name < size->token; ++name) {
    size_t initialiser = name + 1;
    while (text[initialiser] == "[") initialiser = text.closing(initialiser) + 1;
    const size_t brace = initialiser + (text[initialiser] == "=");
    if (!text.is_word(name) || initialiser <= size->token || text[brace] != "{") continue;

    const size_t end = text.closing(brace) + 1;
    for (size_t index = brace; index < end; ++index) {
      if (!matches_any(std::string(text[index]), "{ } 0 . 0f f false")) return;
    }
    if (text[end] != ";") return;
    for (size_t index = initialiser; index < end; ++index) text.replace(index, "");
    text.replace(end,
                 fmt::format("; static_assert(__is_trivial(__remove_all_extents(decltype({0}))), \"use std::vector\");"
                             " __builtin_memset({0}, 0, sizeof {0});",
                             text[name]));
    return;
  }
}

void give_main_a_type(const Diagnostic& error, const FindPlace& find_place) {
  if (const auto name = find_place(error); name && name->text[name->token] == "main")
    name->text.replace(name->token, "int main");
}

// `asm("..." :: "r"(a) "l"(b))`
void separate_asm_operands(const Diagnostic& error, const FindPlace& find_place) {
  const auto place = find_place(error);
  if (!place) return;
  auto& [text, constraint] = *place;
  if (!text[constraint].starts_with('"') || text[constraint - 1] != ")" || text[constraint + 1] != "(") return;
  const size_t start = text.statement_start(constraint);
  if (text.has_token(start, constraint, "asm") || text.has_token(start, constraint, "__asm__"))
    text.insert_before(constraint, ",");
}

// A `%` before a name, which nvcc passes on: `%laneid`, but not the operand `%n0`.
std::string with_doubled_percents(std::string_view literal) {
  std::string doubled;
  for (size_t at = 0; at < literal.size(); ++at) {
    doubled += literal[at];
    if (literal[at] != '%' || at + 2 >= literal.size()) continue;
    const unsigned char next = literal[at + 1], after = literal[at + 2];
    if (next == '%') ++at;
    if (next == '%' || (std::isalpha(next) && !(next == 'n' && std::isdigit(after)))) doubled += '%';
  }
  return doubled;
}

// `asm("mov.u32 %0, %laneid;" : "=r"(lane))`. The error, or its note in a macro, points into one of the literals.
void escape_register_names(const Diagnostic& error, const FindPlace& find_place) {
  Remark remark = error.notes.empty() ? static_cast<const Remark&>(error) : error.notes.back();
  while (remark.column > 1 && !find_place(remark)) --remark.column;
  const auto place = find_place(remark);
  if (!place) return;
  auto [text, literal] = *place;
  while (text[literal - 1].starts_with('"')) --literal;
  for (; text[literal].starts_with('"'); ++literal) text.replace(literal, with_doubled_percents(text[literal]));
}

struct Rewrite {
  std::string_view message_part;
  void (*apply)(const Diagnostic&, const FindPlace&);
};

constexpr Rewrite rewrites[] = {
    {" cannot overload __", repeat_execution_spaces},
    {"out-of-line definition of ", repeat_device_on_member},
    {"matches function template specialization", repeat_spaces_on_specialisation},
    {"missing 'template' keyword", mark_dependent_template},
    {"reference to overloaded function could not be resolved", mark_dependent_template},
    {"reference to __host__ function", defer_host_use},
    {"initialization is not supported for __shared__", share_without_constructor},
    {"loop to follow '#pragma unroll'", drop_idle_unroll},
    {"expected statement", drop_idle_unroll},
    {"variable-sized object may not be initialized", zero_variable_array},
    {"expected ')'", separate_asm_operands},
    {"invalid % escape in inline assembly", escape_register_names},
    {"a type specifier is required for all declarations", give_main_a_type},
};

}  // namespace

void rewrite_launches(SourceText& text) {
  for (size_t open = 0; open < text.size(); ++open) {
    if (!is_triple(text, open, "<") || text[open - 1] == "operator") continue;
    std::vector<size_t> braces;
    size_t close = open + 3;
    for (; close < text.size() && text[close] != ";" && !(is_triple(text, close, ">") && text[close + 3] != ">");
         ++close) {
      if (text[close] == "{" && (close == open + 3 || text[close - 1] == ",")) braces.push_back(close);
      if (contains("({[", text[close])) close = text.closing(close);
    }
    if (!is_triple(text, close, ">")) continue;
    join_triple(text, open);
    join_triple(text, close);
    for (const size_t brace : braces) text.insert_before(brace, "dim3");
  }
}

void rewrite_for(const Diagnostic& error, const FindPlace& find_place) {
  for (const Rewrite& rewrite : rewrites) {
    if (contains(error.message, rewrite.message_part)) rewrite.apply(error, find_place);
  }
}

}  // namespace anywarp::compiler
