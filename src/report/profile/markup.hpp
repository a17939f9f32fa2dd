#pragma once

#include <string>
#include <string_view>

namespace anywarp::report {

// Safe between tags and within double quotes.
inline std::string escaped(std::string_view text) {
  std::string markup;
  for (const char letter : text) {
    switch (letter) {
      case '&': markup += "&amp;"; break;
      case '<': markup += "&lt;"; break;
      case '>': markup += "&gt;"; break;
      case '"': markup += "&quot;"; break;
      default: markup += static_cast<unsigned char>(letter) < ' ' && letter != '\t' ? ' ' : letter;
    }
  }
  return markup;
}

// With U+FFFD for bytes that are no part of a character.
std::string valid_utf8(const std::string& text);

}  // namespace anywarp::report
