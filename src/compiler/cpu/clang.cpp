#include "compiler/cpu/clang.hpp"

#include <algorithm>

#include "compiler/cpu/foreign_toolkit.hpp"
#include "compiler/error.hpp"
#include "compiler/host/file_io.hpp"
#include "compiler/host/installation.hpp"
#include "compiler/host/process.hpp"
#include "compiler/source/mends.hpp"

namespace anywarp::compiler {
namespace {

Words language_options(const Options& options, Language language, Architecture architecture) {
  if (language == Language::c) {
    // GCC before 14 only warns of these.
    return {"-x",
            "c",
            "-Wno-error=implicit-function-declaration",
            "-Wno-error=implicit-int",
            "-Wno-error=int-conversion",
            "-Wno-error=incompatible-function-pointer-types"};
  }
  // What nvcc and GCC let pass.
  const Words lenient = {"-std=gnu++" + options.standard,
                         "-Wno-c++11-narrowing",
                         "-Wno-register",
                         "-Wno-reserved-user-defined-literal",
                         "-Wno-vla-cxx-extension",
                         "-Wno-invalid-source-encoding",
                         "-Wno-missing-template-arg-list-after-template-kw",
                         "-Wno-error=non-pod-varargs",
                         "-Wno-error=return-mismatch"};
  if (language == Language::cxx) return Words{"-x", "c++"} + lenient;
  return lenient + Words{"-x", "cuda", "-nocudainc", "-nocudalib", "--cuda-gpu-arch=sm_" + architecture.suffix(),
                         "--cuda-feature=+ptx87",
                         // Makes host code launch through cudaLaunchKernel.
                         "-Xclang", "-target-sdk-version=12.8",
                         // A missing return or a pointer cast must not erase code that nvcc would keep.
                         "-fno-strict-return", "-fno-strict-aliasing", "-Wno-unknown-cuda-version", "-Wno-pass-failed",
                         "-Wno-cuda-compat"};
}

// clang would fuse a product and a sum of constants even for a processor that cannot, where GCC rounds twice.
Words host_contraction([[maybe_unused]] const Words& host_options) {
#ifdef __x86_64__
  const auto may_fuse = [](const auto& word) { return matches_any(word, "-march=* -mfma -Ofast -ffast-math"); };
  if (std::ranges::none_of(host_options, may_fuse)) return {"-ffp-contract=off"};
#endif
  return {};
}

// As with nvcc, host options that shape the language or the messages hold for device code too, and no others.
Words device_view(const Words& host_options) {
  constexpr std::string_view with_value = "-[DUI] -isystem -iquote -idirafter -include -imacros --sysroot";
  constexpr std::string_view shared =
      "-[DUIW]* -w -i* --sysroot* -stdlib=* --gcc-* -pedantic* -pthread -fopenmp -f*signed-char -fshort-* -fwrapv "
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

// Asks clang, so that CPATH and -Xcompiler count too. Folders that do not exist are included: they may appear.
Words search_folders(Workspace& workspace, const Words& command) {
  Words probe = command + Words{"-v", "-fsyntax-only", "/dev/null"};
  const Product listing = workspace.step(clang_identity() + probe, [&](const fs::path& output) {
    const auto [succeeded, text] = run_tool(probe);
    if (!contains(text, "End of search list.")) {
      for (const auto& line : split(without_colour(text), '\n')) {
        if (contains(line, "error: "))
          throw Error("clang refuses the options: {}", line.substr(line.find("error: ") + 7));
      }
      throw Error("{} does not work as clang: {}", command[0], text.substr(0, text.find('\n')));
    }
    Words folders;
    bool listed = false;
    for (const auto& line : split(text.substr(0, text.find("End of search list.")), '\n')) {
      if (line.starts_with("ignoring nonexistent")) folders.emplace_back(between(line + '\n', "\"", "\"\n"));
      if (listed && line.starts_with(' ')) folders.push_back(line.substr(1));
      listed |= line.ends_with("search starts here:");
    }
    sort_unique(folders);
    write_file(output, join(folders, "\n"));
    return Trace{};
  });
  return split(read_file(listing.file), '\n');
}

}  // namespace

Words clang_command() {
  // Without a --cuda-path clang looks for a toolkit and reads its version. Options meant for GCC must not break
  // -Werror.
  return {installation::clang(),
          "--cuda-path=/dev/null",
          "-Qunused-arguments",
          "-Wno-unknown-warning-option",
          "-Wno-ignored-optimization-argument",
          "-fcolor-diagnostics"};
}

Words clang_identity() {
  Words identity = {file_stamp(installation::clang())};
  for (const auto& target : folder_entries("/usr/lib/gcc")) identity += folder_entries("/usr/lib/gcc/" + target);
  for (const char* name : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "CCC_OVERRIDE_OPTIONS"}) {
    identity.push_back(variable(name));
  }
  return identity;
}

Architecture cpu_architecture(const std::vector<Architecture>& requested) {
  // Of several, the default is best supported; after it the newest that an H100 can run, then the nearest.
  const auto preference = [](Architecture candidate) {
    const int capability = candidate.capability;
    return capability == default_cpu_capability ? 1000 : capability <= 90 ? capability : -capability;
  };
  if (requested.empty()) return {default_cpu_capability};
  const Architecture wanted = std::ranges::max(requested, {}, preference);
  const int* nearest =
      std::lower_bound(std::begin(cpu_capabilities), std::end(cpu_capabilities) - 1, wanted.capability);
  if (*nearest == wanted.capability) return {*nearest, wanted.specific && *nearest == 90};
  tell(
      fmt::format("note: the CPU device offers sm_70 to sm_90, so sm_{} is built as sm_{}", wanted.suffix(), *nearest));
  return {*nearest};
}

Clang::Clang(Workspace& workspace, const Options& options, Language language, Architecture architecture) {
  const Words own_folders = {installation::headers(), installation::cccl_headers(), installation::kernel_headers()};
  Words common =
      clang_command() + language_options(options, language, architecture) + Words{"-D__ANYWARP__=1", nvcc_macro};
  for (const auto& folder : own_folders) common += {"-isystem", folder};
  common += options.preprocessor;
  // Build systems name the stand-in's folder. It holds the same headers, which would lose their place as the system's.
  std::erase(common, "-I" + (installation::toolkit_stand_in() / "include").string());

  // Objects may end up in a shared library, whatever their options say.
  host_pass = common + Words{"-fPIC"} + host_contraction(options.host) + options.host;
  // Findings and advice name the lines of host calls.
  if (options.for_checking || options.for_profiling)
    host_pass.insert(host_pass.end() - std::ssize(options.host), {"-gline-tables-only", "-fno-optimize-sibling-calls"});
  if (language == Language::cuda) {
    host_pass += {"--cuda-host-only", fmt::format("-D{}=", inline_on_device)};
    device_pass =
        common + device_view(options.host) +
        Words{"--cuda-device-only", "-O2", "-gline-directives-only", fmt::format("-D{}=inline", inline_on_device)} +
        Words{"-mllvm", printf_in_step} +
        // The back end would crash on a conversion between __int128 and floating point, for want of a library.
        Words{"-mllvm", "-expand-fp-convert-bits=64"} +
        // Else passing a variable that only some lanes have set, as to a shuffle, would prove that all have set it.
        Words{"-Xclang", "-no-enable-noundef-analysis"} +
        // As with nvcc, nearly all is inlined: a lambda that is called keeps what it captured in local memory.
        Words{"-mllvm", "-inline-threshold=1000"} +
        // A loop unrolled for an unknown count has a remainder, which parts lanes and is more code to compile.
        Words{"-mllvm", "-unroll-runtime=false"} +
        // `#pragma unroll` on an outer loop would give far more code than can be compiled in a moment.
        Words{"-mllvm", "-pragma-unroll-threshold=4096"} + options.device;
    // The host may reach a static variable by name, so it must not be taken for a constant.
    if (options.goal == Goal::ptx) device_pass += {"-Xclang", "-fkeep-persistent-storage-variables"};
  }

  Words folders = search_folders(workspace, host_pass);
  hidden_headers = foreign_toolkit::headers(folders);
  const fs::path llvm_prefix = fs::canonical(installation::clang()).parent_path().parent_path();
  for (const auto& folder : folders) {
    const bool system = std::ranges::count(own_folders, folder) || is_within(folder + "/", "/usr/include") ||
                        contains(folder, "/lib/gcc/") || is_within(folder, llvm_prefix / "lib/clang");
    (system ? system_folders : user_folders).push_back(folder);
  }

  key = clang_identity() + host_pass + device_pass + hidden_headers;
  if (std::ranges::any_of(folders, [](const auto& folder) { return !folder.starts_with('/'); })) {
    key.push_back(fs::current_path());
  }
}

}  // namespace anywarp::compiler
