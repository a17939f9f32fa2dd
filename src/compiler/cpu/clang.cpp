#include "compiler/cpu/clang.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compiler/cpu/foreign_toolkit.hpp"
#include "compiler/host/file_io.hpp"
#include "compiler/host/installation.hpp"
#include "compiler/host/process.hpp"
#include "frontend/frontend.hpp"

namespace anywarp::compiler {
namespace {

// Makes host code launch through cudaLaunchKernel. An older clangd must know the version.
constexpr const char* launch_convention = "-target-sdk-version=11.0";

// Without a --cuda-path clang looks for a toolkit and reads its version.
Words basic_options() {
  Words options = {"--cuda-path=/dev/null", "-Qunused-arguments", "-Wno-unknown-warning-option",
                   "-Wno-ignored-optimization-argument"};
  if (const auto folder = installation::carried_clang_resources())
    options.push_back("-resource-dir=" + folder->string());
  return options;
}

Words language_options(const Options& options, Language language) {
  if (language == Language::c) {
    // GCC before 14 only warns of these.
    return {"-x",
            "c",
            "-Wno-error=implicit-function-declaration",
            "-Wno-error=implicit-int",
            "-Wno-error=int-conversion",
            "-Wno-error=incompatible-pointer-types",
            "-Wno-error=incompatible-function-pointer-types",
            "-Wno-error=parentheses",
            "-Wno-error=return-mismatch"};
  }
  const Words cxx = {"-std=gnu++" + options.standard,
                     // Later versions give templates other symbols than GCC and nvcc do.
                     "-fclang-abi-compat=17",
                     // What nvcc and GCC let pass.
                     "-Wno-c++11-narrowing", "-Wno-register", "-Wno-reserved-user-defined-literal",
                     "-Wno-missing-template-arg-list-after-template-kw", "-Wno-invalid-constexpr",
                     "-Wno-invalid-specialization", "-Wno-elaborated-enum-base", "-Wno-dtor-name",
                     "-Wno-error=parentheses", "-Wno-error=non-pod-varargs", "-Wno-error=return-mismatch"};
  if (language == Language::cxx) return Words{"-x", "c++"} + cxx;
  return cxx + Words{"-x", "cuda", "-nocudainc", "-nocudalib", "--cuda-feature=+ptx87", "-Wno-unknown-cuda-version",
                     "-Xclang", launch_convention,
                     // A missing return or a pointer cast must not erase code that nvcc would keep.
                     "-fno-strict-return", "-fno-strict-aliasing",
                     // clang's own list is of one pass.
                     "-Xclang", "-U__CUDA_ARCH_LIST__", "-Xclang",
                     "-D__CUDA_ARCH_LIST__=" + cpu_architectures(options.architectures).list()};
}

Words header_folders() {
  return {"-isystem", installation::headers(),       "-isystem", installation::cccl_headers(),
          "-isystem", installation::kernel_headers()};
}

Words common_options(const Options& options, Language language) {
  Words common = basic_options() + language_options(options, language) + Words{"-D__ANYWARP__=1", "-D__NVCC__"};
  common += header_folders();
  if (language != Language::cuda) {  // A CUDA source has these from its prelude.
    common += {"-D__CUDACC_VER_MAJOR__=13", "-D__CUDACC_VER_MINOR__=0", "-D__CUDACC_VER_BUILD__=88",
               "-D__CUDA_API_VER_MAJOR__=13", "-D__CUDA_API_VER_MINOR__=0"};
  }
  if (options.arithmetic().is_fast) common.emplace_back("-D__ANYWARP_FAST_MATH__");
  // Thrust and CUB would take the first as leave to launch from device code.
  if (options.is_relocatable && language == Language::cuda) common += {"-D__CUDACC_RDC__", "-DCCCL_DISABLE_CDP"};
  common += options.preprocessor;
  // Build systems name the stand-in's folder. It holds the same headers, which would lose their place as the system's.
  std::erase(common, "-I" + (installation::toolkit_stand_in() / "include").string());
  return common;
}

// clang would fuse a product and a sum of constants even for a processor that cannot, where GCC rounds twice. On
// Arm it would fuse at any level of optimisation, and a program would print other digits than on x86-64.
Words host_contraction(const Words& host_options) {
  const auto may_fuse = [](const auto& word) { return matches_any(word, "-march=* -mfma -Ofast -ffast-math"); };
  return std::ranges::any_of(host_options, may_fuse) ? Words{} : Words{"-ffp-contract=off"};
}

// As with nvcc, host options that shape the language hold for device code too, and no others.
Words device_view(const Words& host_options) {
  constexpr std::string_view with_value = "-[DUI] -isystem -iquote -idirafter -include -imacros --sysroot";
  constexpr std::string_view shared =
      "-[DUI]* -i* --sysroot* --target=* -stdlib=* --gcc-* -pthread -fopenmp -f*signed-char -fshort-* -fwrapv "
      "-f*exceptions -f*rtti -ftemplate-* -fconstexpr-* -f*char8_t -fms-extensions -f*-prefix-map=*";
  Words kept;
  for (size_t at = 0; at < host_options.size(); ++at) {
    const auto& word = host_options[at];
    if (matches_any(word, "-march=* -mcpu=* -mavx* -msse* -mssse3 -mfma -mf16c -mbmi* -mpopcnt")) {
      kept += {"-Xarch_host", word};
    } else if (matches_any(word, shared) || (at > 0 && matches_any(host_options[at - 1], with_value))) {
      kept.push_back(word);
    }
  }
  return kept;
}

}  // namespace

Words clang_command() { return Words{installation::clang(), "-fcolor-diagnostics"} + basic_options(); }

Words clang_identity() {
  Words identity = {file_stamp(installation::libraries() / frontend::library_name), file_stamp(installation::clang())};
  for (const auto& target : folder_entries("/usr/lib/gcc")) identity += folder_entries("/usr/lib/gcc/" + target);
  for (const char* name : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"}) identity.push_back(variable(name));
  return identity;
}

Words host_pass(const Options& options, Language language) {
  // Objects may end up in a shared library, whatever their options say.
  Words words = common_options(options, language) + Words{"-fPIC"} + host_contraction(options.host);
  // Findings and advice name the lines of host calls.
  if (options.for_checking || options.for_profiling) words += {"-gline-tables-only", "-fno-optimize-sibling-calls"};
  if (language == Language::cuda)
    words += {"--cuda-host-only", "--cuda-gpu-arch=sm_" + cpu_architectures(options.architectures).runs.suffix()};
  // GCC's -Wall has it for C++.
  if (options.warnings.gcc_all && language != Language::c) words.emplace_back("-Wsign-compare");
  return words + options.host;
}

Words device_pass(const Options& options, const Architecture& architecture) {
  const frontend::Arithmetic arithmetic = options.arithmetic();
  Words words = common_options(options, Language::cuda) + device_view(options.host);
  words += {"--cuda-device-only", "--cuda-gpu-arch=sm_" + architecture.suffix(), "-O2",
            arithmetic.fuses ? "-ffp-contract=fast" : "-ffp-contract=off",
            // Else passing a variable that only some lanes have set, as to a shuffle, would prove that all have set it.
            "-Xclang", "-no-enable-noundef-analysis"};
  words += options.for_debugging ? Words{"-g", "-fstandalone-debug", "-Xclang", "-debug-info-kind=standalone"}
                                 : Words{"-gline-directives-only"};
  if (arithmetic.flushes_subnormals) words += {"-fgpu-flush-denormals-to-zero", "-D__ANYWARP_FLUSH_TO_ZERO__"};
  if (architecture.variant == "a")
    words.push_back(fmt::format("-D__CUDA_ARCH_SPECIFIC__={}0", architecture.capability));
  if (!architecture.variant.empty())
    words.push_back(fmt::format("-D__CUDA_ARCH_FAMILY_SPECIFIC__={}0", architecture.capability));
  return words;
}

Words editor_pass(const Options& options, Language language) {
  Words words;
  const Words all = common_options(options, language) + device_view(options.host);
  for (size_t at = 0; at < all.size(); ++at) {
    // These shape only code, and an older clang refuses their values.
    if (matches_any(all[at], "-fclang-abi-compat=* --cuda-feature=*")) continue;
    // A project's commands may name NVIDIA's toolkit.
    const bool is_apart = all[at] == "-isystem";
    const bool is_folder = is_apart || all[at].starts_with("-I");
    if (is_folder && foreign_toolkit::is_header((is_apart ? all[at + 1] : all[at].substr(2)) + "/cuda_runtime.h")) {
      at += is_apart;
      continue;
    }
    words.push_back(all[at]);
  }
  // clangd gives a header the command of a source, without its -std if their languages differ.
  if (language == Language::cuda) words += {"-Xclang", "-std=gnu++" + options.standard};
  return words;
}

Words editor_prelude() {
  return basic_options() +
         Words{"--cuda-host-only",
               "-nocudainc",
               "-nocudalib",
               "-Xclang",
               launch_convention,
               "-include",
               installation::headers() / "anywarp/editor.h"} +
         header_folders();
}

}  // namespace anywarp::compiler
