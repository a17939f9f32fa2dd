// Stands between clang's preprocessor and its parser. Like nvcc, it preprocesses the whole source first, so the mends
// see what macros have expanded to.
#pragma once

#include <map>
#include <set>

#include "frontend/clang/overloads.hpp"
#include "frontend/clang/sides.hpp"

namespace anywarp::frontend {

// What one round hands to the next. Tokens and places come out the same in each.
struct Lessons {
  Edits edits;
  Crossings crossings;
  // Where the program declares a name that the C library has too.
  std::set<clang::SourceLocation> own_names;
};

class TokenStream {
 public:
  // Takes over when the parser asks for its first token.
  TokenStream(clang::Sema& sema, Lessons& lessons);
  ~TokenStream();

  // Whether another round would differ. NVRTC has no C library, so there a program may take its names.
  bool learn_from(const std::vector<Complaint>& complaints, bool frees_library_names);

  // Whether another round would differ. Functions in a precompiled header cannot be changed.
  bool learn_from(const Cures& cures);

  // Whether the function around this place follows `#pragma nv_exec_check_disable`.
  bool is_excused_by_pragma(clang::SourceLocation place);

  bool allows_device_use(const Remark& remark) { return sides_->allows_device_use(remark, *tokens_); }

  // By the tokens, since clang gives some warnings only when it has left the function.
  bool is_in_device_function(clang::SourceLocation place);

 private:
  class Pragmas;

  void watch(const clang::Token& token);
  std::vector<clang::Token> preprocess(clang::Token token);
  void obey_directive(clang::SourceLocation place);
  unsigned forcing_depth(std::optional<unsigned> wanted = {});

  clang::Sema& sema_;
  Lessons& lessons_;
  std::optional<Tokens> tokens_;
  Sides* sides_ = nullptr;  // Of a CUDA source. clang owns it.
  bool is_preprocessing_ = false, has_seen_pragma_ = false, is_excusing_ = false;
  std::vector<size_t> excused_;                // The first tokens of such functions.
  std::map<size_t, size_t> device_functions_;  // From the first token to the last.
  // Where `#pragma clang force_cuda_host_device` changes its depth, last first.
  std::vector<std::pair<clang::SourceLocation, unsigned>> depths_;
};

}  // namespace anywarp::frontend
