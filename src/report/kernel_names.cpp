// A library's kernel has the user's code among its template arguments, at any depth, beside the user's element types.
#include <algorithm>
#include <cctype>
#include <set>
#include <string_view>

#include "report/finding.hpp"

namespace anywarp::report {
namespace {

using Text = std::string_view;
constexpr Text lambda_mark = "::{lambda(", unnamed_namespace = "(anonymous namespace)::";

bool is_in(Text word, std::initializer_list<Text> words) { return std::ranges::count(words, word) != 0; }

Text first_word(Text text) {
  const auto is_letter = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter > 127;
  };
  return text.substr(0, std::ranges::find_if_not(text, is_letter) - text.begin());
}

// The first of the letters that lies in no brackets, or else the end.
size_t find_outside_brackets(Text text, Text letters) {
  size_t at = 0;
  for (int depth = 0; at < text.size() && (depth > 0 || letters.find(text[at]) == Text::npos); ++at)
    depth += (Text("<({[").find(text[at]) != Text::npos) - (Text(">)}]").find(text[at]) != Text::npos);
  return at;
}

bool is_of_library(Text type) { return is_in(first_word(type), {"Kokkos", "thrust", "cub", "RAJA", "cuda", "std"}); }

bool is_of_user(Text type) {
  if (type.starts_with(unnamed_namespace)) return true;
  const Text word = first_word(type), stem = word.substr(0, word.find_last_not_of("1234") + 1);
  return !word.empty() && !std::isdigit(static_cast<unsigned char>(word[0])) && !word.starts_with("__") &&
         !is_in(stem, {"void", "bool", "true", "false", "char", "uchar", "short", "ushort", "int", "uint", "long",
                       "ulong", "longlong", "ulonglong", "signed", "unsigned", "float", "double", "decltype"});
}

struct UsersTypes {
  std::vector<Text> all;
  std::set<Text> elements;
};

void gather(Text type, bool is_element, UsersTypes& found) {
  type.remove_prefix(std::min(type.find_first_not_of(' '), type.size()));
  is_element |= type.ends_with('*');
  type = type.substr(0, type.find_last_not_of("*& ") + 1);
  if (type.ends_with(" const")) type.remove_suffix(Text(" const").size());
  if (!is_of_library(type)) {
    if (is_of_user(type)) is_element ? void(found.elements.insert(type)) : found.all.push_back(type);
    return;
  }
  for (size_t open = 0; (open = find_outside_brackets(type, "<")) < type.size();) {
    const Text name = type.substr(0, open);
    const bool holds_elements =
        std::ranges::any_of(std::initializer_list<Text>{"_ptr", "pointer", "reference", "constant_iterator", "View",
                                                        "less", "greater", "plus"},
                            [&](Text ending) { return name.ends_with(ending); });
    for (type.remove_prefix(open); !type.empty() && type[0] != '>';) {
      type.remove_prefix(1);
      const size_t end = find_outside_brackets(type, ",>");
      gather(type.substr(0, end), holds_elements, found);
      type.remove_prefix(end);
    }
    type.remove_prefix(std::min<size_t>(1, type.size()));
  }
}

bool is_lambda(Text type) { return type.ends_with('}') && type.find(lambda_mark) != Text::npos; }

std::string describe_functor(Text type) {
  if (type.starts_with(unnamed_namespace)) type.remove_prefix(unnamed_namespace.size());
  if (!is_lambda(type)) return std::string(type);
  Text owner = type.substr(0, std::min(find_outside_brackets(type, "("), type.find(lambda_mark)));
  if (const size_t space = find_outside_brackets(owner, " "); space < owner.size()) owner.remove_prefix(space + 1);
  const Text number = type.substr(type.rfind('#'));
  return "lambda " + std::string(number.substr(0, number.size() - 1)) + " of " + std::string(owner);
}

std::string shortened(const std::string& name) {
  constexpr size_t longest = 80;
  return name.size() > longest ? name.substr(0, longest) + "..." : name;
}

}  // namespace

std::string abridged(const std::string& name) {
  Text kernel = name;
  if (kernel.starts_with("void ")) kernel.remove_prefix(Text("void ").size());
  if (!is_of_library(kernel)) return shortened(name);
  UsersTypes types;
  gather(kernel, false, types);
  std::erase_if(types.all, [&](Text type) { return types.elements.contains(type); });
  if (types.all.empty()) return shortened(name);
  const auto lambda = std::ranges::find_if(types.all, is_lambda);
  Text library = first_word(kernel);
  if (library == "thrust" || library == "cub") library = kernel.find("thrust::") != Text::npos ? "Thrust" : "CUB";
  return shortened(describe_functor(lambda != types.all.end() ? *lambda : types.all.front())) + " (through " +
         std::string(library) + ")";
}

}  // namespace anywarp::report
