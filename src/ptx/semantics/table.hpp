// The rows that say which forms exist and what each means.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "ptx/semantics/form.hpp"

namespace anywarp::ptx::semantics {

struct Row {
  std::string pattern;
  Form form;
};

// A pattern is spelled as in the PTX manual, with `{u32,s32}` for one of several words and `[rn]` for a word that may
// be left out. Types must come in the pattern's order, modifiers in any. The pattern may be given in pieces, which are
// joined by dots; empty ones are skipped.
class Table {
 public:
  void add(std::string_view pattern, const Form& form);
  void add(std::initializer_list<std::string_view> pieces, const Form& form);

  const std::vector<Row>& rows() const { return rows_; }

 private:
  std::vector<Row> rows_;
};

std::string_view spelling_of(Type type);

// "u32" for uint32_t.
template <class T>
std::string_view spelling_of() {
  constexpr Type type = type_of<T>();
  constexpr int bits_to_unsigned = static_cast<int>(Type::u8) - static_cast<int>(Type::b8);
  return spelling_of(std::is_unsigned_v<T> ? static_cast<Type>(static_cast<int>(type) + bits_to_unsigned) : type);
}

// The families, a file each.
void add_moves(Table& table);
void add_integer_arithmetic(Table& table);
void add_carry_chains(Table& table);
void add_logic(Table& table);
void add_bit_fields(Table& table);
void add_float_arithmetic(Table& table);
void add_comparisons(Table& table);
void add_conversions(Table& table);
void add_packed_conversions(Table& table);
void add_half_arithmetic(Table& table);
void add_approximations(Table& table);
void add_approximate_reciprocals(Table& table);
void add_video(Table& table);
void add_collectives(Table& table);
void add_atomics(Table& table);

}  // namespace anywarp::ptx::semantics
