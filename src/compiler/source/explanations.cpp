// Errors whose cause clang cannot know.
#include <fmt/core.h>

#include <algorithm>

#include "compiler/cpu/foreign_toolkit.hpp"
#include "compiler/source/characters.hpp"
#include "compiler/source/diagnostics.hpp"

namespace anywarp::compiler {
namespace {

struct Explanation {
  std::string_view message_part;
  std::string_view cause;
};

constexpr Explanation explanations[] = {
    {"kernel launch from __device__",
     "launching a kernel from device code (dynamic parallelism) is not supported on the CPU"},
    {"no template named 'texture'", "texture references were removed in CUDA 12; use a cudaTextureObject_t"},
    {"no template named 'surface'", "surface references were removed in CUDA 12; use a cudaSurfaceObject_t"},
    {"initialization is not supported for __shared__",
     "a __shared__ variable is never initialised: declare `alignas(T) __shared__ char bytes[N * sizeof(T)]` and cast "
     "it to T*"},
    {"variable-sized object may not be initialized",
     "declare the array without its initialiser and fill it afterwards, or use std::vector"},
    {"cannot jump from switch statement", "put braces round the statements of each case that declares a variable"},
    {"arithmetic on a pointer to void", "cast the pointer to char* first"},
    {"directives '#pragma unroll", "keep one #pragma unroll for the loop"},
    {"reference to __device__ function",
     "host code reaches device code here; mark the function __device__, or put that part under #ifdef __CUDA_ARCH__"},
    {" in __host__ __device__ function",
     "device code reaches host code here; put that part under #ifndef __CUDA_ARCH__"},
    {"'windows.h' file not found", "windows.h exists only on Windows"},
    {"'conio.h' file not found", "conio.h exists only on Windows"},
    {"'mpi.h' file not found", "add -ccbin mpicxx, or name MPI's headers with -I"},
    {"'omp.h' file not found", "OpenMP needs clang's runtime for it, Debian's libomp-22-dev"},
};

constexpr std::string_view names_in_cuda =
    "cuda[A-Z]* cu[A-Z]* CU[a-z_]* CUDA_* cublas[A-Z]* CUBLAS* cufft[A-Z]* CUFFT_* curand[A-Z_]* CURAND_* nvtx[A-Z]*";

std::string explain(const Diagnostic& error) {
  const std::string subject(between(error.message, "'", "'"));
  if (contains(error.message, "file not found") && matches_any(subject, "cub/* thrust/* cuda/*")) {
    return fmt::format("{} is neither on the include path nor part of today's Thrust, CUB and libcu++", subject);
  }
  if (contains(error.message, "file not found") && foreign_toolkit::is_header_name(subject)) {
    return fmt::format("NVIDIA's header {} is not supported on the CPU", subject);
  }
  if (contains(error.message, "<U+") || contains(error.message, "not valid UTF-8") ||
      contains(error.message, "expected \"FILENAME\"")) {
    return describe_stray_character(error.file);
  }
  for (const auto& [part, cause] : explanations) {
    if (contains(error.message, part)) return std::string(cause);
  }
  const auto is_from_device = [](const Remark& note) { return contains(note.message, "call to __host__ function"); };
  if (matches_any(subject, "cuda[A-Z]*") && std::ranges::any_of(error.notes, is_from_device)) {
    return fmt::format("calling {} from device code (dynamic parallelism) is not supported on the CPU", subject);
  }
  const bool is_unknown =
      contains(error.message, "undeclared identifier") || contains(error.message, "unknown type name");
  if (is_unknown && matches_any(subject, names_in_cuda)) {
    return fmt::format("if {} is part of CUDA, it is not supported on the CPU", subject);
  }
  return {};
}

}  // namespace

std::string explain_failure(const std::vector<Diagnostic>& errors) {
  for (const Diagnostic& error : errors) {
    if (const auto cause = explain(error); !cause.empty()) return ": " + cause;
  }
  return {};
}

}  // namespace anywarp::compiler
