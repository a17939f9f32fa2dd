#include "frontend/clang/token_stream.hpp"

#include <clang/AST/DeclContextInternals.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Lex/Pragma.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaCUDA.h>

namespace anywarp::frontend {
namespace {

namespace tok = clang::tok;

// The parser may look a little past the end.
constexpr size_t spare_ends = 16;

// Marks the function that follows.
class ExcusePragma : public clang::PragmaHandler {
 public:
  ExcusePragma(llvm::StringRef name, bool& is_pending) : PragmaHandler(name), is_pending_(is_pending) {}
  void HandlePragma(clang::Preprocessor& /*preprocessor*/, clang::PragmaIntroducer /*start*/,
                    clang::Token& /*name*/) override {
    is_pending_ = true;
  }

 private:
  bool& is_pending_;
};

void hide_library_name(clang::Sema& sema, clang::DeclarationName name) {
  const auto is_librarys = [&](const clang::NamedDecl* each) {
    return sema.SourceMgr.isInSystemHeader(each->getLocation()) && !each->hasAttr<clang::CUDADeviceAttr>();
  };
  for (clang::NamedDecl* found : sema.Context.getTranslationUnitDecl()->lookup(name)) {
    if (!is_librarys(found)) continue;
    for (clang::Decl* each : found->redecls()) each->clearIdentifierNamespace();
  }
  clang::DeclContext* c_names = sema.Context.getExternCContextDecl();
  for (clang::NamedDecl* found : llvm::to_vector(c_names->lookup(name))) {
    if (is_librarys(found)) (*c_names->getLookupPtr())[name].remove(found);
  }
}

bool is_clash_with_library(const Remark& note, const clang::SourceManager& sources) {
  namespace diag = clang::diag;
  return llvm::is_contained<unsigned>({diag::note_previous_definition, diag::note_previous_declaration,
                                       diag::note_extern_c_global_conflict, diag::note_using_decl_target},
                                      note.id) &&
         sources.isInSystemHeader(note.place);
}

}  // namespace

class TokenStream::Pragmas : public clang::PPCallbacks {
 public:
  explicit Pragmas(bool& has_seen) : has_seen_(has_seen) {}
  void PragmaDirective(clang::SourceLocation /*place*/, clang::PragmaIntroducerKind /*kind*/) override {
    has_seen_ = true;
  }

 private:
  bool& has_seen_;
};

TokenStream::TokenStream(clang::Sema& sema, Lessons& lessons) : sema_(sema), lessons_(lessons) {
  sema.PP.setTokenWatcher([this](const clang::Token& token) { watch(token); });
  sema.PP.addPPCallbacks(std::make_unique<Pragmas>(has_seen_pragma_));
  for (const char* name : {"nv_exec_check_disable", "hd_warning_disable"})
    sema.PP.AddPragmaHandler(new ExcusePragma(name, is_excusing_));
  if (!sema.getLangOpts().CUDA) return;
  auto sides = std::make_unique<Sides>(sema, lessons.crossings);
  sides_ = sides.get();
  sema.TemplateInstCallbacks.push_back(std::move(sides));
}

TokenStream::~TokenStream() { sema_.PP.setTokenWatcher(nullptr); }

void TokenStream::watch(const clang::Token& token) {
  if (is_preprocessing_) return;
  if (!tokens_) {
    tokens_.emplace(sema_.PP, preprocess(token), lessons_.edits);
    if (sema_.getLangOpts().CPlusPlus) mend_beforehand(*tokens_);
    sema_.PP.EnterTokenStream(tokens_->edited(), /*DisableMacroExpansion=*/true, /*IsReinject=*/false);
    // The parser gets the first of these for the one that it was about to get.
    sema_.PP.Lex(const_cast<clang::Token&>(token));
    return;
  }
  const clang::SourceLocation place = token.getLocation();
  if (sides_) sides_->see(token);
  if (!depths_.empty() && depths_.back().first == place) {
    forcing_depth(depths_.back().second);
    depths_.pop_back();
  }
  if (lessons_.own_names.contains(place)) hide_library_name(sema_, token.getIdentifierInfo());
}

std::vector<clang::Token> TokenStream::preprocess(clang::Token token) {
  is_preprocessing_ = true;
  // Else it would shut down at the end of the file.
  sema_.PP.enableIncrementalProcessing(true);
  std::vector<clang::Token> tokens;
  for (unsigned depth = 0; token.isNot(tok::eof); sema_.PP.Lex(token)) {
    if (std::exchange(has_seen_pragma_, false) && forcing_depth() != depth)
      depths_.emplace_back(token.getLocation(), depth = forcing_depth());
    if (std::exchange(is_excusing_, false)) excused_.push_back(tokens.size());
    const bool is_directive = !tokens.empty() && tokens.back().is(tok::hash) && token.is(tok::identifier) &&
                              token.getIdentifierInfo()->isStr("pragma");
    if (!is_directive) {
      tokens.push_back(token);
      continue;
    }
    obey_directive(tokens.back().getLocation());
    tokens.pop_back();
  }
  // After a missing header, the parser would only add to the confusion.
  if (sema_.Diags.hasFatalErrorOccurred()) tokens.clear();
  tokens.insert(tokens.end(), spare_ends, token);
  sema_.PP.enableIncrementalProcessing(false);
  std::ranges::reverse(depths_);
  depths_.insert(depths_.begin(), {token.getLocation(), forcing_depth()});
  forcing_depth(0);
  is_preprocessing_ = false;
  return tokens;
}

// nvcc reads what its preprocessor wrote as a source again, so a macro may expand to `#pragma`.
void TokenStream::obey_directive(clang::SourceLocation place) {
  std::string text;
  clang::Token next;
  for (sema_.PP.Lex(next); !next.isAtStartOfLine() && !next.isAnnotation() && next.isNot(tok::eof); sema_.PP.Lex(next))
    text += sema_.PP.getSpelling(next) + ' ';
  std::vector<clang::Token> again = tokens_of(sema_.PP, "_Pragma(\"" + clang::Lexer::Stringify(text) + "\")", place);
  again.push_back(next);
  sema_.PP.EnterTokenStream(llvm::ArrayRef(again).copy(sema_.PP.getPreprocessorAllocator()), false, false);
}

unsigned TokenStream::forcing_depth(std::optional<unsigned> wanted) {
  unsigned depth = 0;
  while (sema_.getLangOpts().CUDA && sema_.CUDA().PopForceHostDevice()) ++depth;
  for (unsigned count = wanted.value_or(depth); count > 0; --count) sema_.CUDA().PushForceHostDevice();
  return depth;
}

bool TokenStream::is_excused_by_pragma(clang::SourceLocation place) {
  if (excused_.empty()) return false;
  const size_t index = tokens_->index_of(place);
  const auto after = std::ranges::upper_bound(excused_, index);
  if (index == Tokens::none || after == excused_.begin()) return false;
  // Braces among a constructor's initialisers are followed by more of the function.
  size_t end = after[-1];
  while (end < tokens_->size() && !tokens_->is(end, tok::semi)) {
    const bool is_brace = tokens_->is(end, tok::l_brace);
    end = tokens_->after(end);
    if (is_brace && !tokens_->is(end, tok::comma, tok::l_brace)) break;
  }
  return index < end;
}

bool TokenStream::is_in_device_function(clang::SourceLocation place) {
  if (!tokens_) return false;
  const Tokens& all = *tokens_;
  if (device_functions_.empty()) {
    device_functions_[0] = 0;
    for (size_t start = 0, end = 0; start < all.size(); start = end + 1) {
      end = all.statement_end(start);
      const auto says = [&](const char* space) { return all.find_attribute(start, end, space) != Tokens::none; };
      if (all.is(end, tok::l_brace) && (says("global") || (says("device") && !says("host"))))
        end = device_functions_[start] = all.after(end) - 1;
    }
  }
  const size_t index = tokens_->index_of(place);
  return index <= std::prev(device_functions_.upper_bound(index))->second;
}

bool TokenStream::learn_from(const std::vector<Complaint>& complaints, bool frees_library_names) {
  if (!tokens_) return false;
  bool has_learnt = false;
  for (const Complaint& complaint : complaints) {
    if (sides_) has_learnt |= sides_->learn_from(complaint, *tokens_);
    for (const Remark& note : complaint.notes) {
      if (frees_library_names && is_clash_with_library(note, sema_.SourceMgr) &&
          tokens_->is(tokens_->index_of(complaint.place), tok::identifier))
        has_learnt |= lessons_.own_names.insert(complaint.place).second;
    }
  }
  if (has_learnt && !lessons_.own_names.empty()) return true;
  return mend_after(complaints, *tokens_) || has_learnt;
}

bool TokenStream::learn_from(const Cures& cures) {
  if (!tokens_) return false;
  const auto count = [&] { return tokens_->edit_count() + lessons_.crossings.choices.size(); };
  const size_t before = count();
  lessons_.crossings.choices.insert(cures.blind_places.begin(), cures.blind_places.end());
  for (const clang::FunctionDecl* function : cures.both_sides) {
    const clang::FunctionTemplateDecl* general = function->getDescribedFunctionTemplate();
    while (general && general->getInstantiatedFromMemberTemplate())
      general = general->getInstantiatedFromMemberTemplate();
    const clang::FunctionDecl* pattern =
        general ? general->getTemplatedDecl() : function->getTemplateInstantiationPattern(/*ForDefinition=*/false);
    for (const clang::FunctionDecl* each : (pattern ? pattern : function)->redecls())
      add_both_spaces(*tokens_, tokens_->index_of(each->getLocation()));
  }
  return count() != before;
}

}  // namespace anywarp::frontend
