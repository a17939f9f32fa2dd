// Errors whose cause clang cannot know.
#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticSema.h>
#include <fmt/core.h>
#include <fnmatch.h>

#include "frontend/clang/diagnostics.hpp"
#include "support/lookalikes.hpp"

namespace anywarp::frontend {
namespace {

namespace diag = clang::diag;

struct Explanation {
  unsigned id;
  const char* name;  // A wildcard.
  std::string_view cause;
};

constexpr Explanation explanations[] = {
    {diag::err_cuda_device_kernel_launch_require_rdc, "*",
     "a launch from device code (dynamic parallelism) needs -rdc=true"},
    {diag::err_no_template, "texture", "texture references were removed in CUDA 12; use a cudaTextureObject_t"},
    {diag::err_no_template, "surface", "surface references were removed in CUDA 12; use a cudaSurfaceObject_t"},
    {diag::err_shared_var_init, "*", "a __shared__ variable is never initialised: let one thread assign to it"},
    {diag::err_variable_object_no_init, "*",
     "declare the array without its initialiser and fill it afterwards, or use std::vector"},
    {diag::err_switch_into_protected_scope, "*",
     "put braces round the statements of each case that declares a variable"},
    {diag::err_typecheck_pointer_arith_void_type, "*", "cast the pointer to char* first"},
    {diag::err_pp_file_not_found, "windows.h", "windows.h exists only on Windows"},
    {diag::err_pp_file_not_found, "conio.h", "conio.h exists only on Windows"},
    {diag::err_pp_file_not_found, "mpi.h", "add -ccbin mpicxx, or name MPI's headers with -I"},
    {diag::err_pp_file_not_found, "omp.h", "OpenMP needs clang's runtime for it, Debian's libomp-22-dev"},
};

constexpr const char* names_in_cuda[] = {"cuda[A-Z]*",    "cu[A-Z]*", "CU[a-z_]*",   "CUDA_*",
                                         "cublas[A-Z]*",  "CUBLAS*",  "cufft[A-Z]*", "CUFFT_*",
                                         "curand[A-Z_]*", "CURAND_*", "nvtx[A-Z]*"};

bool fits(const char* pattern, const std::string& name) { return fnmatch(pattern, name.c_str(), 0) == 0; }

// Looks from the error to the end of its line.
std::string stray_character(const Complaint& error, const clang::SourceManager& sources) {
  const clang::SourceLocation place = sources.getSpellingLoc(error.place);
  const auto [file, offset] = sources.getDecomposedLoc(place);
  const llvm::StringRef text = sources.getBufferData(file), line = text.substr(offset).split('\n').first;
  const clang::PresumedLoc shown = sources.getPresumedLoc(place);
  if (sources.getFileEntryRefForID(file) && text.take_front(4).contains('\0'))
    return fmt::format("{} has zero bytes, like UTF-16 without its byte-order mark; save it as UTF-8",
                       shown.getFilename());
  if (!llvm::is_contained({diag::err_character_not_allowed, diag::err_character_not_allowed_identifier,
                           diag::err_invalid_utf8, diag::err_pp_expects_filename},
                          error.id))
    return {};
  return describe_lookalike(shown.getFilename(), shown.getLine(), line);
}

std::string cause_of(const Complaint& error, const clang::SourceManager& sources) {
  if (std::string stray = stray_character(error, sources); !stray.empty()) return stray;
  for (const auto& [id, name, cause] : explanations) {
    if (error.id == id && fits(name, error.name)) return std::string(cause);
  }
  if (error.id == diag::err_ref_bad_target && error.numbers[1] == 0) {
    if (error.numbers[0] == static_cast<int>(Space::device))
      return "host code reaches device code here; mark the function __device__, or put that part under #ifdef "
             "__CUDA_ARCH__";
    if (error.numbers[3] == static_cast<int>(Space::both))
      return "device code reaches host code here; put that part under #ifndef __CUDA_ARCH__";
  }
  const auto is_wrong_side = [](const Remark& note) { return note.id == diag::note_ovl_candidate_bad_target; };
  if (fits("cuda[A-Z]*", error.name) && std::ranges::any_of(error.notes, is_wrong_side))
    return fmt::format(
        "calling {} from device code (dynamic parallelism) needs -rdc=true, and works for only some functions",
        error.name);
  const bool is_unknown = llvm::is_contained({diag::err_undeclared_var_use, diag::err_undeclared_var_use_suggest,
                                              diag::err_unknown_typename, diag::err_unknown_typename_suggest},
                                             error.id);
  if (is_unknown && std::ranges::any_of(names_in_cuda, [&](const char* pattern) { return fits(pattern, error.name); }))
    return fmt::format("if {} is part of CUDA, it is not supported on the CPU", error.name);
  return {};
}

}  // namespace

void explain(const Complaint& error, const clang::SourceManager& sources, Failure& failure) {
  if (error.place.isInvalid()) return;
  if (error.id == diag::err_pp_file_not_found) failure.missing_header = error.name;
  failure.needs_cxx17 |= sources.getFilename(sources.getFileLoc(error.place)).contains("cpp_dialect.");
  if (failure.cause.empty()) failure.cause = cause_of(error, sources);
}

}  // namespace anywarp::frontend
