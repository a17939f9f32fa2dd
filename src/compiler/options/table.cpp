// nvcc's options, as in the "NVCC Command Options" chapter of its manual. Any other option is refused.
#include "compiler/options/table.hpp"

#include "compiler/error.hpp"
#include "compiler/options/warnings.hpp"

namespace anywarp::compiler {
namespace {

using Value = const std::string&;
using enum Takes;
using frontend::Severity;

void require_one_of(Value value, std::string_view option, std::string_view choices) {
  if (!matches_any(value, choices)) throw Error("{} takes one of {}, not '{}'", option, choices, value);
}

bool is_true(Value value, std::string_view option) {
  require_one_of(value, option, "true false");
  return value == "true";
}

template <Goal goal>
void set_goal(Options& options, Value /*value*/) {
  // CMake passes -shared with -dlink, and makefiles pass it with -c.
  if (goal != Goal::shared_library || options.goal == Goal::executable) options.goal = goal;
}

void want_device_code(Options& options, const char* extension) {
  options.goal = Goal::ptx;
  options.device_code_extension = extension;
}

template <bool Options::* flag>
void set_flag(Options& options, Value /*value*/) {
  options.*flag = true;
}

template <bool instead_of_compiling, bool system_headers>
void want_dependencies(Options& options, Value /*value*/) {
  options.dependencies.wanted = true;
  options.dependencies.system_headers = system_headers;
  if (instead_of_compiling) options.goal = Goal::dependencies;
}

void set_language(Options& options, Value name) {
  require_one_of(name, "-x", "cu c++ c");
  options.forced_language = name == "cu" ? Language::cuda : name == "c" ? Language::c : Language::cxx;
}

void set_standard(Options& options, Value name) {
  require_one_of(name, "-std", "c++03 c++11 c++14 c++17 c++20 c++23");
  options.standard = name == "c++03" ? "11" : name.substr(3);
}

void set_optimisation(Options& options, Value level) {
  require_one_of(level, "-O", "[0-9] s g fast");
  options.host.push_back("-O" + (level == "fast" || (level > "3" && level <= "9") ? "3" : level));
}

void add_architecture(Options& options, Value name) {
  if (const auto architecture = parse_architecture(name)) options.architectures.push_back(*architecture);
}

void add_generated_code(Options& options, Value specification) {
  const std::string name(between(specification + ",", "arch=", ","));
  if (name.empty()) throw Error("-gencode needs arch=compute_NN,code=..., not '{}'", specification);
  add_architecture(options, name);
}

void set_architecture(Options& options, Value name) {
  if (name == "all") options.architectures.insert(options.architectures.end(), {{86}, {87}, {89}, {103}, {121}});
  if (name.starts_with("all"))
    options.architectures.insert(options.architectures.end(), {{75}, {80}, {90}, {100}, {110}, {120}});
  add_architecture(options, name);
}

void compile_relocatable(Options& options, Value /*value*/) {
  options.goal = Goal::object;
  options.is_relocatable = true;
}

void limit_registers(Options& options, Value count) {
  options.most_registers = std::strtoul(count.c_str(), nullptr, 10);
}

// Such code keeps its variables in memory.
void debug_device(Options& options, Value /*value*/) {
  options.for_debugging = true;
  options.preprocessor.emplace_back("-D__CUDACC_DEBUG__");
  options.most_registers = 0;
}

void add_assembler_option(Options& options, Value word) {
  if (matches_any(word, "-maxrregcount* --maxrregcount*")) limit_registers(options, word.substr(word.find('=') + 1));
  options.assembler.push_back(word);
  if (matches_any(word, "-fmad=false --fmad=false")) options.fuses = false;
}

void set_default_stream(Options& options, Value kind) {
  require_one_of(kind, "--default-stream", "legacy null per-thread");
  if (kind == "per-thread") options.preprocessor.emplace_back("-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1");
}

// GCC's, which clang refuses. They tune its messages, its debug information or its optimiser.
constexpr std::string_view idle_gcc_options =
    "-fno-gnu-unique -f*var-tracking* -fconcepts* -fdiagnostics-urls=* -fdiagnostics-plain-output -fipa-* -fno-ipa-* "
    "-ftree-loop-* -fno-tree-loop-* -fopt-info* -fvect-cost-model=* -fno-lifetime-dse -m*avx256-split-unaligned-* "
    "-fno-aggressive-loop-optimizations";

void add_linker_option(Options& options, Value word) {
  if (word.starts_with("-l") && word.size() > 2) options.libraries.push_back(word.substr(2));
  if (word.starts_with("-L") && word.size() > 2) options.library_folders.push_back(word.substr(2));
  if (!matches_any(word, "-[lL]?*")) options.linker += {"-Xlinker", word};
}

// clang-format off
constexpr OptionRow rows[] = {
  // What to make.
  {"--compile",                              "-c",        nothing, set_goal<Goal::object>},
  {"--device-c",                             "-dc",       nothing, compile_relocatable},
  {"--device-w",                             "-dw",       nothing, set_goal<Goal::object>},
  {"--device-link",                          "-dlink",    nothing, set_goal<Goal::device_link>},
  {"--link",                                 "-link",     nothing, set_goal<Goal::executable>},
  {"--lib",                                  "-lib",      nothing, set_goal<Goal::static_library>},
  {"--shared",                               "-shared",   nothing, set_goal<Goal::shared_library>},
  {"--ptx",                                  "-ptx",      nothing, set_goal<Goal::ptx>},
  {"--cubin",                                "-cubin",    nothing, [](Options& o, Value) { want_device_code(o, ".cubin"); }},
  {"--fatbin",                               "-fatbin",   nothing, [](Options& o, Value) { want_device_code(o, ".fatbin"); }},
  {"--preprocess",                           "-E",        nothing, set_goal<Goal::preprocessed>},
  {"--output-file",                          "-o",        value,   [](Options& o, Value file) { o.output = file; }},
  {"--output-directory",                     "-odir",     value,   [](Options& o, Value folder) { o.output_folder = folder; }},
  {"--run",                                  "-run",      nothing, set_flag<&Options::runs_result>, false},
  {"--run-args",                             "-run-args", words,   [](Options& o, Value word) { o.run_arguments.push_back(word); }, false},

  // Rules for make.
  {"--generate-dependencies",                "-M",        nothing, want_dependencies<true, true>},
  {"--generate-nonsystem-dependencies",      "-MM",       nothing, want_dependencies<true, false>},
  {"--generate-dependencies-with-compile",   "-MD",       nothing, want_dependencies<false, true>},
  {"--generate-nonsystem-dependencies-with-compile", "-MMD", nothing, want_dependencies<false, false>},
  {"--generate-dependency-targets",          "-MP",       nothing, [](Options& o, Value) { o.dependencies.phony_targets = true; }},
  {"--dependency-output",                    "-MF",       value,   [](Options& o, Value file) { o.dependencies.file = file; }},
  {"--dependency-target-name",               "-MT",       value,   [](Options& o, Value name) { o.dependencies.target = name; }},

  // The language and the preprocessor.
  {"--x",                                    "-x",        value,   set_language, false},
  {"--std",                                  "-std",      value,   set_standard},
  {"--include-path",                         "-I",        list,    [](Options& o, Value folder) { o.preprocessor.push_back("-I" + folder); }},
  {"--system-include",                       "-isystem",  list,    [](Options& o, Value folder) { o.preprocessor += {"-isystem", folder}; }},
  {"--pre-include",                          "-include",  list,    [](Options& o, Value file) { o.preprocessor += {"-include", file}; }},
  {"--define-macro",                         "-D",        list,    [](Options& o, Value macro) { o.preprocessor.push_back("-D" + macro); }},
  {"--undefine-macro",                       "-U",        list,    [](Options& o, Value macro) { o.preprocessor.push_back("-U" + macro); }},
  {"--default-stream",                       "-default-stream", value, set_default_stream},
  {"--extended-lambda",                      "-extended-lambda", nothing, no_effect},
  {"--expt-extended-lambda",                 "-expt-extended-lambda", nothing, no_effect},
  {"--expt-relaxed-constexpr",               "-expt-relaxed-constexpr", nothing, no_effect},
  {"--ftemplate-depth",                      "-ftemplate-depth", value, [](Options& o, Value depth) { o.host.push_back("-ftemplate-depth=" + depth); }},
  {"--ftemplate-backtrace-limit",            "-ftemplate-backtrace-limit", value, [](Options& o, Value limit) { o.host.push_back("-ftemplate-backtrace-limit=" + limit); }},
  {"--no-exceptions",                        "-noeh",     nothing, [](Options& o, Value) { o.host.emplace_back("-fno-exceptions"); }},

  // Host code.
  {"--optimize",                             "-O",        value,   set_optimisation},
  {"--debug",                                "-g",        nothing, [](Options& o, Value) { o.host.emplace_back("-g"); }},
  {"--profile",                              "-pg",       nothing, [](Options& o, Value) { o.host.emplace_back("-pg"); }},
  {"--machine",                              "-m",        value,   [](Options& o, Value name) { add_host_option(o, "-m" + name); }},
  {"--compiler-bindir",                      "-ccbin",    value,   [](Options& o, Value program) { o.host_compiler = program; }},
  {"--compiler-options",                     "-Xcompiler", words,  add_host_option},

  // Device code.
  {"--gpu-architecture",                     "-arch",     value,   set_architecture, false},
  {"--generate-code",                        "-gencode",  value,   add_generated_code, false},
  {"--gpu-code",                             "-code",     value,   no_effect, false},
  {"--use_fast_math",                        "-use_fast_math", nothing, set_flag<&Options::uses_fast_math>},
  {"--ftz",                                  "-ftz",      value,   [](Options& o, Value flushes) { o.flushes_subnormals = is_true(flushes, "-ftz"); }},
  {"--fmad",                                 "-fmad",     value,   [](Options& o, Value fuse) { o.fuses = is_true(fuse, "-fmad"); }},
  {"--prec-div",                             "-prec-div", value,   [](Options& o, Value exact) { o.divides_exactly = is_true(exact, "-prec-div"); }},
  {"--prec-sqrt",                            "-prec-sqrt", value,  [](Options& o, Value exact) { o.takes_exact_roots = is_true(exact, "-prec-sqrt"); }},
  // Device code can always call across files, and always has line numbers.
  {"--relocatable-device-code",              "-rdc",      value,   [](Options& o, Value wanted) { o.is_relocatable = is_true(wanted, "-rdc"); }},
  {"--no-device-link",                       "-nodlink",  nothing, no_effect},
  {"--generate-line-info",                   "-lineinfo", nothing, no_effect},
  {"--Ofast-compile",                        "-Ofc",      value,   [](Options& o, Value level) { o.compiles_fast = level == "max"; }},
  {"--device-debug",                         "-G",        nothing, debug_device},

  // Linking.
  {"--library",                              "-l",        list,    [](Options& o, Value name) { o.libraries.push_back(name); }},
  {"--library-path",                         "-L",        list,    [](Options& o, Value folder) { o.library_folders.push_back(folder); }},
  {"--linker-options",                       "-Xlinker",  words,   add_linker_option},
  {"--cudart",                               "-cudart",   value,   [](Options&, Value kind) { require_one_of(kind, "-cudart", "none shared static"); }},
  {"--cudadevrt",                            "-cudadevrt", value,  no_effect},

  // Messages.
  {"--disable-warnings",                     "-w",        nothing, [](Options& o, Value) { o.warnings.is_silent = true; }},
  {"--Werror",                               "-Werror",   list,    set_warnings_as_errors},
  {"--verbose",                              "-v",        nothing, set_flag<&Options::verbose>, false},
  {"--version",                              "-V",        nothing, set_flag<&Options::show_version>},
  {"--help",                                 "-h",        nothing, set_flag<&Options::show_help>},
  {"--list-gpu-arch",                        "-arch-ls",  nothing, set_flag<&Options::list_architectures>},
  {"--list-gpu-code",                        "-code-ls",  nothing, set_flag<&Options::list_codes>},
  {"--Wno-deprecated-gpu-targets",           "-Wno-deprecated-gpu-targets", nothing, no_effect},
  {"--display-error-number",                 "-err-no",   nothing, no_effect},
  {"--no-display-error-number",              "-no-err-no", nothing, no_effect},
  {"--diag-suppress",                        "-diag-suppress", list, [](Options& o, Value number) { set_severity(o, number, Severity::ignored); }},
  {"--diag-warn",                            "-diag-warn", list,   [](Options& o, Value number) { set_severity(o, number, Severity::warning); }},
  {"--diag-error",                           "-diag-error", list,  [](Options& o, Value number) { set_severity(o, number, Severity::error); }},
  {"--Wreorder",                             "-Wreorder", nothing, [](Options& o, Value) { warn_of_kind(o, "reorder"); }},
  {"--Wno-deprecated-declarations",          "-Wno-deprecated-declarations", nothing, ignore_deprecation},
  {"--Wext-lambda-captures-this",            "-Wext-lambda-captures-this", nothing, [](Options& o, Value) { warn_of_kind(o, "ext-lambda-captures-this"); }},
  {"--Wdefault-stream-launch",               "-Wdefault-stream-launch", nothing, [](Options& o, Value) { warn_of_kind(o, "default-stream-launch"); }},
  {"--Wmissing-launch-bounds",               "-Wmissing-launch-bounds", nothing, [](Options& o, Value) { warn_of_kind(o, "missing-launch-bounds"); }},
  {"--cudafe-options",                       "-Xcudafe",  value,   add_front_end_options},
  {"--ptxas-options",                        "-Xptxas",   words,   add_assembler_option},

  // These steer NVIDIA's own tools or tune GPU machine code, and change no result.
  {"--allow-unsupported-compiler",           "-allow-unsupported-compiler", nothing, no_effect},
  {"--forward-unknown-to-host-compiler",     "-forward-unknown-to-host-compiler", nothing, no_effect},
  {"--forward-unknown-to-host-linker",       "-forward-unknown-to-host-linker", nothing, no_effect},
  {"--forward-unknown-opts",                 "-forward-unknown-opts", nothing, no_effect},
  {"--threads",                              "-t",        value,   no_effect},
  {"--split-compile",                        "-split-compile", value, no_effect},
  {"--keep",                                 "-keep",     nothing, no_effect},
  {"--keep-dir",                             "-keep-dir", value,   no_effect},
  {"--save-temps",                           "-save-temps", nothing, no_effect},
  {"--objdir-as-tempdir",                    "-objtemp",  nothing, no_effect},
  {"--nvlink-options",                       "-Xnvlink",  value,   no_effect},
  {"--fatbin-options",                       "-Xfatbin",  value,   no_effect},
  {"--optimization-info",                    "-opt-info", value,   no_effect},
  {"--jump-table-density",                   "-jtd",      value,   no_effect},
  {"--brief-diagnostics",                    "-brief-diag", value, no_effect},
  {"--frandom-seed",                         "-frandom-seed", value, no_effect},
  {"--keep-device-functions",                "-keep-device-functions", nothing, no_effect},
  {"--split-compile-extended",               "-split-compile-extended", value, no_effect},
  {"--jobserver",                            "-jobserver", nothing, no_effect},
  {"--maxrregcount",                         "-maxrregcount", value, limit_registers},
  {"--dopt",                                 "-dopt",     value,   no_effect},
  {"--dlink-time-opt",                       "-dlto",     nothing, no_effect},
  {"--extra-device-vectorization",           "-extra-device-vectorization", nothing, no_effect},
  {"--restrict",                             "-restrict", nothing, no_effect},
  {"--resource-usage",                       "-res-usage", nothing, no_effect},
  {"--source-in-ptx",                        "-src-in-ptx", nothing, no_effect},
  {"--compress-mode",                        "-compress-mode", value, no_effect},
  {"--no-compress",                          "-no-compress", nothing, no_effect},
  {"--static-global-template-stub",          "-static-global-template-stub", value, no_effect},
  {"--device-entity-has-hidden-visibility",  "-device-entity-has-hidden-visibility", value, no_effect},

  {"--optix-ir",                             "-optix-ir", nothing, unsupported},
  {"--ltoir",                                "-ltoir",    nothing, unsupported},
  {"--cuda",                                 "-cuda",     nothing, unsupported},
  {"--dryrun",                               "-dryrun",   nothing, unsupported},
  {"--entries",                              "-e",        value,   unsupported},
  {"--time",                                 "-time",     value,   unsupported},
  {"--target-directory",                     "-target-dir", value, unsupported},
  {"--archive-options",                      "-Xarchive", value,   unsupported},
};
// clang-format on

}  // namespace

void no_effect(Options& /*options*/, Value /*value*/) {}
void unsupported(Options& /*options*/, Value /*value*/) {}

std::span<const OptionRow> option_table() { return rows; }

void add_host_option(Options& options, Value word) {
  // A comma that was not escaped has cut "-Wl,-z,now" into pieces.
  if (word == "-Wl") throw Error("-Xcompiler splits its value at commas: write -Wl\\,OPTION or -Xlinker OPTION");
  if (word == "-m32") options.cpu_objection = "-m32 is not supported: CUDA programs are 64-bit";
  if (word == "-static") options.cpu_objection = "-static is not supported: the CPU runtime is a shared library";
  if (matches_any(word, "--coverage -coverage -ftest-coverage -fprofile-arcs")) {
    options.cpu_objection = word + " is not supported: gcov cannot read what clang would write";
  }
  if (takes_host_warning_option(options, word) || matches_any(word, idle_gcc_options)) return;
  if (matches_any(word, "-m64 -flto* -f*fat-lto-objects")) return;  // Kernels are embedded in a native object.

  if (word.starts_with("-Wl,")) {
    for (const auto& piece : split(word.substr(4), ',')) add_linker_option(options, piece);
  } else if (matches_any(word, "-[lL]?*")) {
    add_linker_option(options, word);
  } else if (word == "-export-dynamic") {
    options.linker.emplace_back("-rdynamic");
  } else if (word == "-shared") {
    set_goal<Goal::shared_library>(options, word);
  } else if (matches_any(word, "-std=c++* -std=gnu++*")) {
    options.standard = word.substr(word.find("++") + 2);
  } else if (matches_any(word, "-rdynamic -static-lib* -pie -no-pie -s")) {
    options.linker.push_back(word);
  } else {
    options.host.push_back(word);
  }
}

}  // namespace anywarp::compiler
