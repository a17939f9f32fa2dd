#include "frontend/clang/diagnostics.hpp"

#include <clang/Basic/DiagnosticSema.h>
#include <clang/Sema/Sema.h>
#include <clang/Sema/SemaCUDA.h>
#include <llvm/IR/DiagnosticPrinter.h>

#include "frontend/clang/warnings.hpp"

namespace anywarp::frontend {
namespace {

constexpr int most_errors_shown = 20;

Remark remark_of(const clang::Diagnostic& diagnostic) {
  using Engine = clang::DiagnosticsEngine;
  Remark remark{diagnostic.getID(), diagnostic.getLocation()};
  for (const clang::CharSourceRange& range : diagnostic.getRanges()) remark.ranges.push_back(range.getAsRange());
  for (unsigned index = 0; index < diagnostic.getNumArgs(); ++index) {
    const auto kind = diagnostic.getArgKind(index);
    const bool is_text = kind == Engine::ak_std_string;
    const uint64_t raw = is_text ? 0 : diagnostic.getRawArg(index);
    remark.numbers.push_back(kind == Engine::ak_sint || kind == Engine::ak_uint ? static_cast<int>(raw) : -1);
    if (!remark.name.empty() || (!is_text && raw == 0)) continue;
    if (is_text) remark.name = diagnostic.getArgStdStr(index);
    if (kind == Engine::ak_identifierinfo) remark.name = diagnostic.getArgIdentifier(index)->getName();
    if (kind == Engine::ak_declarationname)
      remark.name = clang::DeclarationName::getFromOpaqueInteger(raw).getAsString();
    if (kind == Engine::ak_nameddecl) {
      const auto* declaration = reinterpret_cast<const clang::NamedDecl*>(raw);
      remark.name = declaration->getNameAsString();
      remark.declared_at = declaration->getLocation();
      remark.declaration = declaration;
    }
  }
  return remark;
}

}  // namespace

Diagnostics::Diagnostics(const Request& request, clang::CompilerInstance& compiler, Report& report)
    : request_(request), compiler_(compiler), report_(report), printer_(stream_, compiler.getDiagnosticOpts()) {
  stream_.enable_colors(true);
}

void Diagnostics::BeginSourceFile(const clang::LangOptions& language, const clang::Preprocessor* preprocessor) {
  printer_.BeginSourceFile(language, preprocessor);
}

void Diagnostics::EndSourceFile() { printer_.EndSourceFile(); }

const clang::FunctionDecl* Diagnostics::current_function() const {
  return compiler_.hasSema() ? compiler_.getSema().getCurFunctionDecl(/*AllowLambda=*/true) : nullptr;
}

// The host compiler never sees that.
bool Diagnostics::is_in_device_code(const Remark& remark) const {
  const clang::FunctionDecl* function = current_function();
  if (!compiler_.getLangOpts().CUDA || !tokens_) return false;
  if (!function) return tokens_->is_in_device_function(remark.place);
  const auto target = compiler_.getSema().CUDA().IdentifyTarget(function);
  return target == clang::CUDAFunctionTarget::Device || target == clang::CUDAFunctionTarget::Global;
}

Severity Diagnostics::severity_of_host_call(const Remark& remark) const {
  const bool is_excused =
      compiler_.getSourceManager().isInSystemHeader(remark.place) || tokens_->is_excused_by_pragma(remark.place);
  return is_excused ? Severity::ignored : severity_of_number(warning_number::host_call, request_.warnings);
}

Severity Diagnostics::judge(Level level, const Remark& remark) {
  if (level >= Level::Error) return Severity::error;
  const clang::LangOptions& language = compiler_.getLangOpts();
  if (remark.id == clang::diag::err_switch_into_protected_scope)
    return is_in_device_code(remark) ? severity_of_number(546, request_.warnings) : Severity::error;
  if (remark.id == clang::diag::err_ref_bad_target) {
    // Within a function clang has dropped the call, so another round is needed.
    if (remark.is_in_function) return Severity::error;
    if (!is_host_call_from_either_side(remark))
      return tokens_ && tokens_->allows_device_use(remark) ? Severity::ignored : Severity::error;
    host_callees_.insert(remark.declared_at);
    return severity_of_host_call(remark);
  }
  if (remark.id == clang::diag::warn_unused_function && remark.declaration->getAsFunction()->isInlined())
    return Severity::ignored;
  if (remark.id >= clang::diag::DIAG_UPPER_LIMIT) return Severity::warning;
  const bool is_of_preprocessor = remark.id >= clang::diag::DIAG_START_LEX && remark.id < clang::diag::DIAG_START_PARSE;
  const std::string_view group = compiler_.getDiagnostics().getDiagnosticIDs()->getWarningOptionForDiag(remark.id);
  if (std::ranges::count(counterparts, group, &Counterpart::group) == 0) return Severity::ignored;
  // Only a device pass reads a device function.
  const bool is_read = is_of_preprocessor || language.CUDAIsDevice || !is_in_device_code(remark);
  return severity_of_warning(
      group, {.nvcc = is_read && language.CUDA, .gcc = is_of_preprocessor || (is_read && !language.CUDAIsDevice)},
      request_.warnings);
}

std::string Diagnostics::rendered(Level level, const clang::Diagnostic& diagnostic) {
  if (const clang::SourceLocation place = diagnostic.getLocation(); place.isValid()) {
    const clang::SourceManager& sources = diagnostic.getSourceManager();
    report_.blames_precompiled_header |=
        sources.isLoadedSourceLocation(sources.getFileLoc(place)) && (level != Level::Note || report_.failure);
  }
  printer_.HandleDiagnostic(level, diagnostic);
  return std::exchange(text_, {});
}

void Diagnostics::HandleDiagnostic(Level level, const clang::Diagnostic& diagnostic) {
  Remark remark = remark_of(diagnostic);
  if (const clang::FunctionDecl* function = current_function()) {
    remark.is_in_function = true;
    remark.is_in_instance = function->isTemplateInstantiation();
  }
  if (level == Level::Note) {
    if (shows_notes_) report_.messages.back().text += rendered(level, diagnostic);
    if (!keeps_notes_) return;
    complaints_.back().notes.push_back(remark);
    if (report_.failure) explain(complaints_.back(), compiler_.getSourceManager(), *report_.failure);
    return;
  }

  const Severity severity = judge(level, remark);
  const bool is_error = severity == Severity::error;
  keeps_notes_ = is_error || (remark.id == clang::diag::ext_vla_cxx_in_gnu_mode && is_in_device_code(remark));
  if (keeps_notes_)
    complaints_.push_back({remark, {}, compiler_.hasSema() && compiler_.getSema().isUnevaluatedContext()});
  if (is_error) {
    if (!report_.failure) report_.failure.emplace();
    if (compiler_.hasSourceManager()) explain(complaints_.back(), compiler_.getSourceManager(), *report_.failure);
  }
  if (is_error && is_host_call_from_either_side(remark) && severity_of_host_call(remark) == Severity::error) {
    // No round is to learn to allow it.
    complaints_.pop_back();
    keeps_notes_ = false;
  }
  errors_ += is_error;
  shows_notes_ = severity != Severity::ignored && errors_ <= most_errors_shown;
  if (!shows_notes_) return;
  llvm::SmallString<100> headline;
  diagnostic.FormatDiagnostic(headline);
  if (remark.place.isValid()) {
    const clang::SourceManager& sources = diagnostic.getSourceManager();
    headline += sources.getFileLoc(remark.place).printToString(sources);
  }
  report_.messages.push_back(
      {std::string(headline), rendered(is_error ? std::max(level, Level::Error) : Level::Warning, diagnostic)});
}

std::set<clang::SourceLocation> Diagnostics::host_callees(const Lessons& lessons) const {
  std::set<clang::SourceLocation> all = host_callees_;
  for (const auto& [call, callee] : lessons.crossings.host_calls) all.insert(callee);
  return all;
}

void Diagnostics::hear_llvm(const llvm::DiagnosticInfo* diagnostic, void* self) {
  if (diagnostic->getSeverity() != llvm::DS_Error) return;
  std::string text;
  llvm::raw_string_ostream stream(text);
  llvm::DiagnosticPrinterRawOStream printer(stream);
  diagnostic->print(printer);
  Report& report = static_cast<Diagnostics*>(self)->report_;
  report.messages.push_back({text, "error: " + llvm::StringRef(text).rtrim().str() + '\n'});
  if (!report.failure) report.failure.emplace();
}

}  // namespace anywarp::frontend
