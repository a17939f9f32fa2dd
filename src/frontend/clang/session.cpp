// A source is preprocessed whole, mended, and parsed. If clang then objects to something that nvcc accepts, the mends
// learn from that and the pass starts again. Code is made only from the syntax tree of the last round.
#include "frontend/clang/session.hpp"

#include <clang/CodeGen/BackendUtil.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/Utils.h>
#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Serialization/ASTWriter.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

#include "frontend/actions/actions.hpp"
#include "frontend/clang/declarations.hpp"
#include "frontend/clang/diagnostics.hpp"
#include "frontend/clang/files.hpp"
#include "frontend/clang/program.hpp"
#include "frontend/clang/token_stream.hpp"
#include "frontend/clang/warnings.hpp"

namespace anywarp::frontend {
namespace {

constexpr int most_rounds = 12;
// The mends want to hear of many at once. Fewer are shown.
constexpr unsigned most_errors = 2000;

class WatchForTime : public clang::PPCallbacks {
 public:
  explicit WatchForTime(bool& tells_the_time) : tells_the_time_(tells_the_time) {}

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& macro, clang::SourceRange /*range*/,
                    const clang::MacroArgs* /*arguments*/) override {
    if (!macro.getMacroInfo()->isBuiltinMacro()) return;
    const llvm::StringRef text = name.getIdentifierInfo()->getName();
    tells_the_time_ |= text == "__DATE__" || text.starts_with("__TIME");
  }

 private:
  bool& tells_the_time_;
};

class NoteIncludes : public clang::PPCallbacks {
 public:
  NoteIncludes(const clang::SourceManager& sources, std::vector<clang::FileEntryRef>& files)
      : sources_(sources), files_(files) {}

  void InclusionDirective(clang::SourceLocation hash, const clang::Token& /*keyword*/, llvm::StringRef /*name*/,
                          bool /*is_angled*/, clang::CharSourceRange /*range*/, clang::OptionalFileEntryRef file,
                          llvm::StringRef /*folder*/, llvm::StringRef /*relative*/, const clang::Module* /*module*/,
                          bool /*is_imported*/, clang::SrcMgr::CharacteristicKind kind) override {
    if (file && kind == clang::SrcMgr::C_User && sources_.isWrittenInMainFile(hash)) files_.push_back(*file);
  }

 private:
  const clang::SourceManager& sources_;
  std::vector<clang::FileEntryRef>& files_;
};

class Round final : clang::ASTFrontendAction, Unit {
 public:
  Round(const Request& request, const clang::CompilerInvocation& invocation, Lessons& lessons, Report& report)
      : request_(request),
        lessons_(lessons),
        report_(report),
        compiler_(std::make_shared<clang::CompilerInvocation>(invocation)),
        diagnostics_(request, compiler_, report) {}

  // Whether there is a point in another.
  bool run(const std::function<std::string(Unit&)>& finish) {
    finish_ = finish;
    compiler_.setVirtualFileSystem(
        source_files(request_, compiler_.getPreprocessorOpts().ImplicitPCHInclude, report_.inputs, report_.absent));
    compiler_.createDiagnostics(&diagnostics_, /*ShouldOwnClient=*/false);
    if (compiler_.getLangOpts().CUDA) prepare_warnings(compiler_.getDiagnostics(), request_.warnings);
    compiler_.setVerboseOutputStream(std::make_unique<llvm::raw_null_ostream>());
    context_.setDiagnosticHandlerCallBack(Diagnostics::hear_llvm, &diagnostics_, /*RespectFilters=*/true);
    if (!compiler_.ExecuteAction(*this) && !report_.failure) report_.failure.emplace();
    return has_learnt_;
  }

  bool is_kept() const { return compiler_.getFrontendOpts().DisableFree; }

 private:
  bool precompiles() const { return request_.goal == Goal::precompiled_header; }

  clang::TranslationUnitKind getTranslationUnitKind() override {
    return precompiles() ? clang::TU_Prefix : clang::TU_Complete;
  }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& /*compiler*/,
                                                        llvm::StringRef /*file*/) override {
    auto declarations = std::make_unique<Declarations>();
    declarations_ = declarations.get();
    if (precompiles()) {
      header_writer_ = std::make_unique<clang::PCHGenerator>(
          compiler_.getPreprocessor(), compiler_.getModuleCache(), "", "", header_, compiler_.getCodeGenOpts(),
          compiler_.getFrontendOpts().ModuleFileExtensions, /*AllowASTWithErrors=*/false, /*IncludeTimestamps=*/false);
      declarations->listen_as(*header_writer_);
    }
    return declarations;
  }

  void ExecuteAction() override {
    clang::Preprocessor& preprocessor = compiler_.getPreprocessor();
    preprocessor.addPPCallbacks(std::make_unique<WatchForTime>(report_.tells_the_time));
    if (precompiles())
      preprocessor.addPPCallbacks(std::make_unique<NoteIncludes>(preprocessor.getSourceManager(), includes_));
    if (request_.program) apply_nvrtc_rules(preprocessor, *request_.program);
    report_.search_folders.clear();
    for (const auto& folder : compiler_.getHeaderSearchOpts().UserEntries)
      report_.search_folders.push_back(folder.Path);
    if (request_.goal == Goal::preprocessed) {
      llvm::raw_string_ostream text(report_.product);
      clang::DoPrintPreprocessedInput(preprocessor, &text, compiler_.getPreprocessorOutputOpts());
      return;
    }

    const bool is_device = compiler_.getLangOpts().CUDAIsDevice;
    compiler_.createSema(getTranslationUnitKind(), nullptr);
    clang::Sema& sema = compiler_.getSema();
    if (compiler_.getLangOpts().CUDA) add_warning_pragmas(preprocessor);
    TokenStream stream(sema, lessons_);
    diagnostics_.consult(&stream);
    const llvm::scope_exit forget([&] { diagnostics_.consult(nullptr); });
    // Only the rules of the language change: clang's relocatable objects would need NVIDIA's linker.
    compiler_.getLangOpts().GPURelocatableDeviceCode = request_.is_relocatable;
    ASTFrontendAction::ExecuteAction();
    compiler_.getLangOpts().GPURelocatableDeviceCode = false;
    if (precompiles() && !report_.failure) finish_library(sema);
    if (report_.failure) has_learnt_ = stream.learn_from(diagnostics_.complaints(), request_.program.has_value());
    if (compiler_.getLangOpts().CUDA && !sema.Diags.hasFatalErrorOccurred()) review_overloads(sema, stream);
    if (report_.failure) return;

    if (compiler_.getLangOpts().CUDA) warn_as_asked(sema, declarations_->all(), request_.warnings);
    if (is_device && !report_.failure) {
      trust_casts(sema.Context, declarations_->all());
      widen_conversions(sema.Context, declarations_->all());
    }
    if (report_.failure) return;
    if (precompiles()) return write_header(sema);
    if (!finish_) return;
    write_code(sema, diagnostics_.host_callees(lessons_));
    if (!report_.failure) report_.product = finish_(*this);
  }

  void review_overloads(clang::Sema& sema, TokenStream& stream) {
    const auto apply = [&](const Cures& cures) {
      const auto is_precompiled = [&](const clang::FunctionDecl* each) {
        return sema.SourceMgr.isLoadedSourceLocation(each->getFirstDecl()->getLocation());
      };
      if (llvm::any_of(cures.both_sides, is_precompiled)) {
        report_.blames_precompiled_header = true;
      } else if (stream.learn_from(cures)) {
        has_learnt_ = true;
        if (!report_.failure) report_.failure.emplace();
      }
    };
    apply(cures_for_wrong_choices(sema, declarations_->all()));
    if (report_.failure && !has_learnt_) apply(cures_for_failed_choices(sema, declarations_->all()));
  }

  void write_header(clang::Sema& sema) {
    // The source will include each again.
    for (const clang::FileEntryRef file : includes_) {
      if (!sema.PP.getHeaderSearchInfo().isFileMultipleIncludeGuarded(file)) return;
    }
    // It would lose the errors that wait to see whether device code uses their function.
    for (const auto& [function, waiting] : sema.DeviceDeferredDiags) {
      if (sema.getLangOpts().CUDAIsDevice && !waiting.empty() && !function->isTemplated() &&
          !sema.SourceMgr.isInSystemHeader(function->getLocation()))
        return;
    }
    header_writer_->InitializeSema(sema);
    header_writer_->HandleTranslationUnit(sema.Context);
    report_.product.assign(header_->Data.data(), header_->Data.size());
  }

  void write_code(clang::Sema& sema, const std::set<clang::SourceLocation>& host_callees) {
    if (compiler_.getLangOpts().CUDA && !compiler_.getLangOpts().CUDAIsDevice)
      hide_device_bodies(declarations_->used_functions());
    generator_ = clang::CreateLLVMCodeGen(compiler_, request_.source, context_);
    generator_->Initialize(sema.Context);
    declarations_->replay_to(*generator_);
    if (request_.for_debugging && compiler_.getLangOpts().CUDAIsDevice)
      describe_externs(declarations_->all(), *generator_);
    generator_->HandleTranslationUnit(sema.Context);
    if (report_.failure || !compiler_.getLangOpts().CUDA) return;
    if (!compiler_.getLangOpts().CUDAIsDevice) return trap_device_calls(*generator_);
    refuse_foreign_letters(sema, *generator_);
    shape_clusters(sema, *generator_);
    trap_host_calls(*generator_, host_callees);
    if (request_.goal == Goal::ptx) keep_variables(sema, *generator_);
  }

  llvm::Module& module() override { return *generator_->GetModule(); }

  std::unique_ptr<Declarer> declarer() override { return find_declarations(*generator_); }

  std::string object() override {
    llvm::SmallString<0> bytes;
    clang::emitBackendOutput(compiler_, compiler_.getCodeGenOpts(), compiler_.getTarget().getDataLayoutString(),
                             &module(), clang::Backend_EmitObj, llvm::vfs::getRealFileSystem(),
                             std::make_unique<llvm::raw_svector_ostream>(bytes));
    return std::string(bytes);
  }

  void EndSourceFileAction() override {
    // Freeing shows only in a short compilation, and a program that is started next may want the memory of a long one.
    constexpr size_t small_tree = 32 << 20;
    compiler_.getFrontendOpts().DisableFree = request_.is_last && !has_learnt_ && compiler_.hasASTContext() &&
                                              compiler_.getASTContext().getASTAllocatedMemory() < small_tree;
    if (is_kept()) return;
    generator_.reset();
    header_writer_.reset();
  }

  const Request& request_;
  Lessons& lessons_;
  Report& report_;
  std::function<std::string(Unit&)> finish_;
  llvm::LLVMContext context_;
  clang::CompilerInstance compiler_;
  Diagnostics diagnostics_;
  Declarations* declarations_ = nullptr;
  std::shared_ptr<clang::PCHBuffer> header_ = std::make_shared<clang::PCHBuffer>();
  std::unique_ptr<clang::PCHGenerator> header_writer_;
  std::unique_ptr<clang::CodeGenerator> generator_;
  std::vector<clang::FileEntryRef> includes_;
  bool has_learnt_ = false;
};

class FirstError : public clang::DiagnosticConsumer {
 public:
  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override {
    if (level >= clang::DiagnosticsEngine::Error && text.empty()) diagnostic.FormatDiagnostic(text);
  }
  llvm::SmallString<100> text;
};

std::unique_ptr<clang::CompilerInvocation> invocation_of(const Request& request, const Pass& pass, Report& report) {
  std::vector<const char*> words = {ANYWARP_CLANG_PROGRAM};
  for (const std::string& word : pass.options) words.push_back(word.c_str());
  // The driver would look for the source, which may be in memory.
  words.insert(words.end(), {request.goal == Goal::preprocessed ? "-E" : "-S", "/dev/null"});
  FirstError error;
  clang::DiagnosticOptions diagnostic_options;
  auto invocation = clang::createInvocation(
      words, {.Diags = clang::CompilerInstance::createDiagnostics(*llvm::vfs::getRealFileSystem(), diagnostic_options,
                                                                  &error, /*ShouldOwnClient=*/false)});
  if (!invocation || !error.text.empty()) {
    report.failure = {"clang refuses the options: " + std::string(error.text)};
    return nullptr;
  }

  clang::FrontendOptions& frontend = invocation->getFrontendOpts();
  frontend.Inputs = {{request.program ? program_file : request.source, frontend.Inputs[0].getKind()}};
  frontend.DisableFree = false;
  invocation->getDependencyOutputOpts() = {};
  invocation->getDiagnosticOpts().ErrorLimit = most_errors;
  invocation->getDiagnosticOpts().ShowColors = true;
  invocation->getLangOpts().CompilingPCH = request.goal == Goal::precompiled_header;
  invocation->getCodeGenOpts().MainFileName = llvm::sys::path::filename(request.source);
  invocation->getCodeGenOpts().DiscardValueNames = !request.for_checking && !request.for_debugging;
  // Else a constant that does not fit is poison before convert_as_hardware sees it.
  if (invocation->getLangOpts().CUDAIsDevice) invocation->getCodeGenOpts().StrictFloatCastOverflow = false;
  invocation->getCodeGenOpts().DisableFree = false;
  if (invocation->getLangOpts().CUDA && !invocation->getLangOpts().CUDAIsDevice)
    invocation->getCodeGenOpts().CudaGpuBinaryFileName = placeholder_file;
  invocation->getPreprocessorOpts().ImplicitPCHInclude = pass.precompiled_header;
  // The header has the options' macros, and may have changed them since.
  if (!pass.precompiled_header.empty()) invocation->getPreprocessorOpts().Macros.clear();
  // The cache has compared contents already.
  invocation->getPreprocessorOpts().DisablePCHOrModuleValidation = clang::DisableValidationForModuleKind::PCH;
  return invocation;
}

}  // namespace

Report run_pass(const Request& request, const Pass& pass, const std::function<std::string(Unit&)>& finish) {
  Report report;
  const auto invocation = invocation_of(request, pass, report);
  Lessons lessons;
  for (int count = 1; invocation; ++count) {
    report = {};
    auto round = std::make_unique<Round>(request, *invocation, lessons, report);
    const bool goes_on = round->run(finish) && count < most_rounds;
    if (round->is_kept()) llvm::BuryPointer(std::move(round));
    if (!goes_on) break;
  }
  return report;
}

}  // namespace anywarp::frontend
