// The files of a project, and the versions of one file, mostly start with the same heavy includes. Those that have been
// seen before are precompiled, along with the prelude.
#pragma once

#include "compiler/text.hpp"

namespace anywarp::compiler {

class SharedHeaders {
 public:
  // `options` are those of any one of the source's passes.
  SharedHeaders(const fs::path& source, const Words& options);

  // The longest start of the source that has been seen before, as #include lines; or nothing.
  std::string known_start() const;

  // Once the source has turned out to be heavy.
  void remember() const;

  // For a source whose headers are lighter: they are worth precompiling once it is being edited.
  void count_compilation() const;

 private:
  std::string tally() const;

  std::string options_, source_;
  Words starts_;  // The longest first.
};

// Whether no shared header depends on the option. PyTorch gives each version of an extension a name of its own.
bool is_for_source_alone(const std::string& option);

}  // namespace anywarp::compiler
