#include "compiler/build.hpp"

#include <algorithm>
#include <map>

#include "compiler/cache/dependencies.hpp"
#include "compiler/cpu/compile.hpp"
#include "compiler/cpu/embed.hpp"
#include "compiler/cpu/link.hpp"
#include "compiler/cpu/mpi.hpp"
#include "compiler/error.hpp"
#include "compiler/host/file_io.hpp"
#include "compiler/host/installation.hpp"
#include "compiler/host/process.hpp"

namespace anywarp::compiler {
namespace {

struct Compiled {
  std::string input;
  Product product;  // Of an object or a library, the file itself.
};

Options checked(const Options& options) {
  if (!options.cpu_objection.empty()) throw Error("{}", options.cpu_objection);
  check_inputs(options);
  installation::require_cpu_device();
  return with_mpi_options(options);
}

std::vector<Compiled> compile_all(Workspace& workspace, const Options& options) {
  const auto is_cuda = [](const Input& input) { return input.language == Language::cuda; };
  const Architecture architecture = cpu_architecture(
      std::ranges::any_of(options.inputs, is_cuda) ? options.architectures : std::vector<Architecture>{});
  std::map<Language, Clang> compilers;
  for (const auto& [file, language] : options.inputs) {
    if (language != Language::linked) compilers.try_emplace(language, workspace, options, language, architecture);
  }
  std::vector<Compiled> all(options.inputs.size());
  in_parallel(all.size(), [&](size_t index) {
    const auto& [file, language] = options.inputs[index];
    all[index] = {
        file, language == Language::linked ? Product{file} : compile(workspace, options, compilers.at(language), file)};
    relay(all[index].product.trace.messages);
  });
  return all;
}

fs::path link_all(Workspace& workspace, const Options& options, const std::vector<Compiled>& compiled) {
  Words objects;
  for (const auto& each : compiled) objects.push_back(each.product.file);
  const Product linked = link(workspace, options, objects);
  relay(linked.trace.messages);
  return linked.file;
}

fs::path archive_all(Workspace& workspace, const std::vector<Compiled>& compiled) {
  fs::path archive = workspace.scratch_file(".a");
  Words command = {installation::archiver(), "qcsD", archive};
  for (const auto& [input, product] : compiled) {
    if (input.ends_with(".a")) throw Error("-lib takes sources and objects, and {} is a library", input);
    const fs::path member = workspace.scratch_file("-" + fs::path(input).stem().string() + ".o");
    write_file(member, read_file(product.file));
    command.push_back(member);
  }
  if (const auto [succeeded, messages] = run_tool(command); !succeeded) throw Error("ar failed: {}", messages);
  return archive;
}

// The runtime links device code as it loads it, so nothing is left for nvcc's -dlink step.
fs::path empty_object(Workspace& workspace) {
  const Words command = clang_command() + Words{"-x", "c", "-c", "/dev/null"};
  const auto make = [&](const fs::path& output) {
    const auto [succeeded, messages] = run_tool(command + Words{"-o", output});
    if (!succeeded) throw Error("clang failed: {}", messages);
    return Trace{};
  };
  return workspace.step(clang_identity() + command, make).file;
}

fs::path output_name(const Options& options, const fs::path& by_default) {
  const fs::path name = options.output.empty() ? by_default : fs::path(options.output);
  return name == "-" ? "/dev/stdout" : options.output_folder / name;
}

void deliver(const Options& options, const fs::path& name, std::string_view bytes, bool executable = false) {
  for (const Input& input : options.inputs) {
    if (std::error_code ignored; fs::equivalent(name, input.file, ignored)) {
      throw Error("the output {} would overwrite an input", name.string());
    }
  }
  write_file(name, bytes, executable);
}

std::string make_rule(const DependencyFile& wishes, const Compiled& compiled, const fs::path& target) {
  std::string rule = (wishes.target.empty() ? escaped_for_make(target.native()) : wishes.target) + " : " +
                     escaped_for_make(compiled.input);
  std::string phony;
  for (const auto& file : compiled.product.trace.inputs) {
    const bool system = is_within(file, installation::headers().parent_path()) || is_within(file, "/usr/include") ||
                        is_within(file, "/usr/lib") || contains(file, "/lib/gcc/") || contains(file, "/lib/clang/");
    if (file == compiled.input || (system && !wishes.system_headers)) continue;
    rule += " \\\n    " + escaped_for_make(file);
    if (wishes.phony_targets) phony += "\n" + escaped_for_make(file) + ":\n";
  }
  return rule + "\n" + phony;
}

fs::path named_after(const std::string& source, const char* extension) {
  return fs::path(source).filename().replace_extension(extension);
}

void write_one_for_each_source(Workspace& workspace, const Options& options) {
  const auto is_source = [](const Input& input) { return input.language != Language::linked; };
  const auto sources = std::ranges::count_if(options.inputs, is_source);
  if (sources == 0) throw Error("nothing to compile: {} is no source", options.inputs[0].file);
  if (sources > 1 && (!options.output.empty() || !options.dependencies.file.empty())) {
    throw Error("-o and -MF name one file, but there are {} sources to compile apart", sources);
  }

  const DependencyFile& rules = options.dependencies;
  for (const Compiled& compiled : compile_all(workspace, options)) {
    if (compiled.product.file == compiled.input) continue;
    if (options.goal == Goal::dependencies) {
      const fs::path target = options.output_folder / named_after(compiled.input, ".o");
      const std::string file = !rules.file.empty()      ? rules.file
                               : options.output.empty() ? "/dev/stdout"
                                                        : options.output;
      deliver(options, file, make_rule(rules, compiled, target));
      continue;
    }
    const fs::path name = output_name(
        options,
        options.goal == Goal::preprocessed
            ? "-"
            : named_after(compiled.input, options.goal == Goal::ptx ? options.device_code_extension.c_str() : ".o"));
    if (rules.wanted) {
      deliver(options, rules.file.empty() ? fs::path(name).replace_extension(".d") : fs::path(rules.file),
              make_rule(rules, compiled, name));
    }
    const std::string bytes = read_file(compiled.product.file);
    const bool is_packed = options.goal == Goal::ptx && options.device_code_extension != ".ptx";
    deliver(options, name, is_packed ? ptx_container(bytes, "") : bytes);
  }
}

void write_combined(Workspace& workspace, const Options& options) {
  const bool archive = options.goal == Goal::static_library;
  const fs::path name = output_name(options, archive ? "a.a" : "a.out");
  const auto compiled = compile_all(workspace, options);
  const fs::path result = archive ? archive_all(workspace, compiled) : link_all(workspace, options, compiled);

  std::string rules;
  for (const Compiled& each : compiled) {
    if (options.dependencies.wanted && each.product.file != each.input)
      rules += make_rule(options.dependencies, each, name);
  }
  const std::string& rules_file = options.dependencies.file;
  if (!rules.empty())
    deliver(options, rules_file.empty() ? fs::path(name).replace_extension(".d") : fs::path(rules_file), rules);
  deliver(options, name, read_file(result), !archive);
}

}  // namespace

fs::path build_for_cpu(Workspace& workspace, const Options& requested) {
  const Options options = checked(requested);
  return link_all(workspace, options, compile_all(workspace, options));
}

void write_outputs(Workspace& workspace, const Options& requested) {
  const Options options = checked(requested);
  switch (options.goal) {
    case Goal::executable:
    case Goal::shared_library:
    case Goal::static_library: return write_combined(workspace, options);
    case Goal::device_link:
      return deliver(options, output_name(options, "a_dlink.o"), read_file(empty_object(workspace)));
    default: return write_one_for_each_source(workspace, options);
  }
}

}  // namespace anywarp::compiler
