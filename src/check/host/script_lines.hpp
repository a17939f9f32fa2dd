// The lines of a Python program from which a call of the API was made.
#pragma once

#include <string>
#include <vector>

namespace anywarp::check {

struct ScriptLine {
  const std::string* file;  // Kept for ever, once for each name.
  unsigned line;

  auto operator<=>(const ScriptLine&) const = default;
};

// It visits the lines that the calling thread is in, innermost first.
using ScriptWalker = void(void (*visit)(const char* file, unsigned line));
void set_script_walker(ScriptWalker* walk);

// Asks the interpreter, if it has offered to answer. That takes its lock, so the caller must not hold the API's.
void note_script_lines();

// Of this thread's latest call, innermost first.
const std::vector<ScriptLine>& script_lines();

}  // namespace anywarp::check
