// clang cannot compile CUDA in one call without NVIDIA's assembler, so its host and device passes are run apart. They
// run side by side: the host pass embeds a placeholder, which is then replaced with the device pass's PTX.
#include "compiler/cpu/compile.hpp"

#include <algorithm>
#include <ranges>

#include "compiler/cache/dependencies.hpp"
#include "compiler/cpu/embed.hpp"
#include "compiler/cpu/foreign_toolkit.hpp"
#include "compiler/cpu/overlay.hpp"
#include "compiler/cpu/ptx_from_ir.hpp"
#include "compiler/error.hpp"
#include "compiler/host/file_io.hpp"
#include "compiler/host/installation.hpp"
#include "compiler/host/process.hpp"
#include "compiler/source/diagnostics.hpp"
#include "compiler/source/mends.hpp"
#include "support/cache.hpp"
#include "support/files.hpp"

namespace anywarp::compiler {
namespace {

struct Pass {
  Words command;  // Before the source and the overlay.
  Words action;   // Kept apart because a precompiled header serves any.
  fs::path output;
  ToolResult result;
  Words inputs;
};

void run_pass(Workspace& workspace, Pass& pass, const Words& rest) {
  const fs::path rules = workspace.scratch_file(".d");
  pass.result =
      run_tool(pass.command + pass.action + rest + Words{"-o", pass.output, "-MD", "-MT", "all", "-MF", rules});
  if (fs::exists(rules)) pass.inputs = read_prerequisites(rules);
  std::erase(pass.inputs, "/dev/null");  // The precompiled header's main file.
}

fs::path prelude() { return installation::headers() / "anywarp/prelude.h"; }

struct PreludeFailed {};

Product precompile_prelude(Workspace& workspace, const Clang& clang, const Words& command, const Words& user_folders) {
  Words key = clang_identity() + clang.hidden_headers + command;
  if (std::ranges::any_of(user_folders, [](const auto& folder) { return !folder.starts_with('/'); }))
    key.push_back(fs::current_path());
  return workspace.step(key, [&](const fs::path& output) {
    // The manifest compares contents, so clang need not compare dates.
    Pass pass{command, {"-S", "-Xclang", "-emit-pch", "-Xclang", "-fno-pch-timestamp", "-include", prelude()}, output};
    run_pass(workspace, pass, overlay_options(workspace, clang.hidden_headers, {}) + Words{"/dev/null"});
    if (!pass.result.succeeded) throw PreludeFailed{};

    Trace trace{.inputs = pass.inputs};
    trace_headers(trace, user_folders, clang.system_folders);
    return trace;
  });
}

// One header serves every folder of a project, unless what -I names would change it.
fs::path precompiled_prelude(Workspace& workspace, const Clang& clang, const Words& command) {
  Words general = command, named, unnamed;
  for (const auto& folder : clang.user_folders)
    (std::erase(general, "-I" + folder) ? named : unnamed).push_back(folder);
  const Product shared = precompile_prelude(workspace, clang, general, unnamed);
  if (!could_shadow(named, shared.trace, unnamed + clang.system_folders)) return shared.file;
  return precompile_prelude(workspace, clang, command, clang.user_folders).file;
}

// Most of a small program's compile time would go to the prelude.
Words with_prelude(Workspace& workspace, const Clang& clang, const Words& command) {
  // The user's -include comes after ours, and is no part of the precompiled header.
  Words own;
  Words forced;
  for (size_t at = 0; at < command.size(); ++at) {
    (command[at] == "-include" || (at > 0 && command[at - 1] == "-include") ? forced : own).push_back(command[at]);
  }
  try {
    if (cache::directory()) return own + Words{"-include-pch", precompiled_prelude(workspace, clang, own)} + forced;
  } catch (const PreludeFailed&) {  // NOLINT(bugprone-empty-catch): the real pass will say why, or succeed.
  }
  return own + Words{"-include", prelude()} + forced;
}

class Compilation {
 public:
  Compilation(Workspace& workspace, const Options& options, const Clang& clang, const std::string& source)
      : workspace_(workspace), options_(options), clang_(clang), source_(source) {}

  Trace make(const fs::path& output) {
    if (!compiles(output)) {
      const std::string errors = messages();
      if (!compiles_without_nvcc_macro(output, errors)) {
        relay(errors);
        throw Error("{} did not compile{}", source_, explain_failure(parse_diagnostics(errors)));
      }
    }
    if (passes_.size() > 1 && passes_[0].action[0] == "-c") embed_ptx(output);
    if (options_.goal == Goal::ptx)
      write_file(output, make_loadable_ptx(workspace_, passes_[0].output, clang_.device_pass));

    Trace trace{.messages = messages()};
    for (const Pass& pass : passes_) trace.inputs += pass.inputs;
    sort_unique(trace.inputs);
    refuse_foreign_headers(trace.inputs);
    trace_headers(trace, clang_.user_folders, clang_.system_folders);
    return trace;
  }

 private:
  bool is_cuda() const { return !clang_.device_pass.empty(); }

  bool compiles(const fs::path& output) {
    mends_ = std::make_unique<Mends>(source_, clang_.system_folders);
    plan_passes(output);
    while (!run_passes()) {
      const auto diagnostics = parse_diagnostics(messages());
      if (raise_standard(diagnostics)) {
        plan_passes(output);
      } else if (!mends_->mend(diagnostics)) {
        return false;
      }
    }
    return true;
  }

  // A library may take the macro as leave to use nvcc's own extensions, and have another way for clang.
  bool compiles_without_nvcc_macro(const fs::path& output, const std::string& errors) {
    const auto asks = [](const std::string& file) { return contains(files::read(file).value_or(""), "__NVCC__"); };
    if (std::ranges::none_of(passes_, [&](const Pass& pass) { return std::ranges::any_of(pass.inputs, asks); }))
      return false;
    for (Words* command : {&clang_.host_pass, &clang_.device_pass}) std::erase(*command, nvcc_macro);
    note_ += fmt::format(
        "anywarp: warning: {} compiles only with __NVCC__ undefined, so it is built that way, and may "
        "not do what nvcc's build does. With the macro:\n",
        source_);
    for (const Diagnostic& error : parse_diagnostics(errors) | std::views::take(3))
      note_ += fmt::format("  {}:{}: {}\n", error.file, error.line, error.message);
    return compiles(output) && !has_lost_its_kernels();
  }

  // The other branch is then a CPU version, and the errors are the user's own.
  bool has_lost_its_kernels() const {
    if (!is_cuda() || options_.goal > Goal::ptx) return false;
    const std::string code = read_file(passes_[options_.goal == Goal::ptx ? 0 : 1].output);
    const bool has_kernel = contains(code, ".entry ") || contains(code, " ptx_kernel ");
    return !has_kernel && contains(read_file(source_), "<<<");
  }

  // Many makefiles date from when Thrust and CUB took C++11.
  bool raise_standard(const std::vector<Diagnostic>& errors) {
    const auto wants_17 = [](const Diagnostic& error) { return contains(error.file, "cpp_dialect."); };
    if (contains(note_, "C++17") || std::ranges::none_of(errors, wants_17)) return false;
    note_ += fmt::format("anywarp: note: Thrust, CUB and libcu++ need C++17, so {} is built as that\n", source_);
    for (Words* command : {&clang_.host_pass, &clang_.device_pass}) {
      std::ranges::replace(*command, "-std=gnu++" + options_.standard, std::string("-std=gnu++17"));
    }
    return true;
  }

  void plan_passes(const fs::path& output) {
    passes_.clear();
    if (options_.goal == Goal::preprocessed || options_.goal == Goal::dependencies) {
      passes_.push_back({clang_.host_pass, {"-E"}, output});
      if (is_cuda()) passes_.push_back({clang_.device_pass, {"-E"}, workspace_.scratch_file()});
      for (Pass& pass : passes_) {
        if (is_cuda()) pass.command.insert(pass.command.begin() + 1, {"-include", prelude()});
      }
      return;
    }
    if (options_.goal == Goal::ptx) {
      if (!is_cuda())
        throw Error("-{} needs a CUDA source, and {} is none", options_.device_code_extension.substr(1), source_);
      passes_.push_back({clang_.device_pass, unoptimised_ir_action() + Words{"-fdiscard-value-names"},
                         workspace_.scratch_file(".ll")});
    } else if (is_cuda()) {
      const fs::path placeholder = workspace_.scratch_file();
      write_file(placeholder, "placeholder");
      passes_.push_back(
          {clang_.host_pass, {"-c", "-Xclang", "-fcuda-include-gpubinary", "-Xclang", placeholder}, output});
      const Words action = options_.for_profiling ? unoptimised_ir_action() : Words{"-S"};
      passes_.push_back({clang_.device_pass, action, workspace_.scratch_file()});
    } else {
      passes_.push_back({clang_.host_pass, {"-c"}, output});
      return;
    }
    in_parallel(passes_.size(), [&](size_t index) {
      passes_[index].command = with_prelude(workspace_, clang_, passes_[index].command);
    });
    if (options_.for_checking && passes_.size() == 2) {
      passes_.push_back({passes_[1].command, unoptimised_ir_action(), workspace_.scratch_file(".ll")});
    }
  }

  bool run_passes() {
    // Both passes must give the same names to what is static.
    const Words rest =
        overlay_options(workspace_, clang_.hidden_headers, mends_->texts()) +
        Words{"-cuid=" + cache::digest({fs::absolute(source_).native(), join(options_.preprocessor, " ")}), source_};
    in_parallel(passes_.size(), [&](size_t index) { run_pass(workspace_, passes_[index], rest); });
    return std::ranges::all_of(passes_, [](const Pass& pass) { return pass.result.succeeded; });
  }

  std::string messages() const {
    Words outputs;
    for (const Pass& pass : passes_) outputs.push_back(pass.result.output);
    return note_ + merge_diagnostics(outputs);
  }

  void embed_ptx(const fs::path& output) const {
    const std::string optimised =
        options_.for_profiling ? make_profiling_ptx(workspace_, passes_[1].output) : read_file(passes_[1].output);
    const std::string checking = options_.for_checking ? make_checking_ptx(workspace_, passes_[2].output) : "";
    write_file(output, with_device_code(read_file(output), optimised, checking));
  }

  // The overlay cannot hide what is included by a path of its own.
  void refuse_foreign_headers(const Words& inputs) const {
    Words folders;
    for (const auto& file : inputs) {
      const auto& system = clang_.system_folders;
      if (std::ranges::none_of(system, [&](const auto& folder) { return is_within(file, folder); })) {
        folders.push_back(fs::absolute(file).parent_path());
      }
    }
    const Words foreign = foreign_toolkit::headers(folders);
    for (const auto& file : inputs) {
      if (std::ranges::binary_search(foreign, fs::absolute(file).lexically_normal().native())) {
        throw Error("{} includes {}, which belongs to NVIDIA's toolkit and cannot be used on the CPU; write <{}>",
                    source_, file, fs::path(file).filename().string());
      }
    }
  }

  Workspace& workspace_;
  const Options& options_;
  Clang clang_;
  const std::string& source_;
  std::unique_ptr<Mends> mends_;
  std::string note_;
  std::vector<Pass> passes_;
};

}  // namespace

Product compile(Workspace& workspace, const Options& options, const Clang& clang, const std::string& source) {
  const bool object = options.goal < Goal::ptx;
  const Words key = clang.key + Words{object ? "object" : std::to_string(static_cast<int>(options.goal)),
                                      options.for_checking ? "check" : "",
                                      options.for_profiling ? "profile" : "",
                                      fs::current_path(),
                                      source,
                                      read_file(source)};
  return workspace.step(
      key, [&](const fs::path& output) { return Compilation(workspace, options, clang, source).make(output); });
}

}  // namespace anywarp::compiler
