#include "compiler/cpu/link.hpp"

#include <algorithm>
#include <map>

#include "compiler/cache/dependencies.hpp"
#include "compiler/cpu/clang.hpp"
#include "compiler/cpu/foreign_toolkit.hpp"
#include "compiler/error.hpp"
#include "compiler/host/elf.hpp"
#include "compiler/host/file_io.hpp"
#include "compiler/host/installation.hpp"
#include "compiler/host/process.hpp"

namespace anywarp::compiler {
namespace {

constexpr std::string_view part_of_runtime = "cuda cudart cudadevrt culibos nvToolsExt nvtx3interop";

// Gives `word` back unless `file` names a library that another must stand in for.
Words with_stand_in(const std::string& word, const fs::path& file) {
  // clang's code runs on LLVM's OpenMP library, which serves GCC's code too. Beside it, GCC's would answer
  // omp_get_thread_num, with 0 for every thread.
  if (matches_any(file.filename(), "libgomp.so*")) return {"-fopenmp"};
  const auto name = foreign_toolkit::library_name(file);
  if (!name) return {word};
  if (matches_any(*name, part_of_runtime)) return {};
  const fs::path ours = installation::libraries() / ("libanywarp_" + *name + ".so");
  if (!fs::exists(ours)) throw Error("NVIDIA's library {} ({}) is not supported on the CPU", *name, word);
  return {ours};
}

// So that one command serves every edit of a program.
std::string stand_for_file(size_t index) { return fmt::format("<file-{}>", index); }

Words link_command(const Options& options, const Words& objects) {
  Words command = clang_command() + Words{"--driver-mode=g++", "--ld-path=" + installation::linker().string()};
  if (options.goal == Goal::shared_library) command.emplace_back("-shared");
  for (const auto& word : options.host) {
    if (matches_any(word, "-f* -pthread -pg -stdlib=* --sysroot=* --target=* --gcc-*")) command.push_back(word);
  }
  const auto is_mpi = [](const fs::path& library) { return matches_any(library.filename(), "mpi* libmpi*.so*"); };
  if (std::ranges::any_of(options.libraries + options.linker + objects, is_mpi))
    command.push_back(installation::mpi_library());
  for (const auto& folder : options.library_folders) command.push_back("-L" + folder);
  for (const auto& word : options.linker) {
    const Words instead = with_stand_in(word, word);
    if (instead != Words{word}) command.pop_back();  // Its -Xlinker.
    command += instead;
  }
  for (size_t index = 0; index < objects.size(); ++index) {
    const Words instead = with_stand_in(objects[index], objects[index]);
    command += instead == Words{objects[index]} ? Words{"-Xlinker", stand_for_file(index)} : instead;
  }
  for (const auto& name : options.libraries) {
    command += with_stand_in("-l" + name, name.starts_with(':') ? name.substr(1) : "lib" + name + ".so");
  }
  return command + Words{installation::runtime_library(), "-Xlinker", "-rpath", "-Xlinker", installation::libraries()};
}

// Starting clang takes as long as the link, and all that it does is to write the linker's command.
Words linker_command(Workspace& workspace, const Words& command, const Words& files) {
  const Words key = clang_identity() + command + Words{variable("LIBRARY_PATH")};
  const Product plan = workspace.step(key, [&](const fs::path& output) {
    const auto [succeeded, messages] = run_tool(command + Words{"-###", "-o", stand_for_file(files.size() - 1)});
    const Words lines = split(messages, '\n');
    if (!succeeded && contains(messages, "error")) {
      relay(messages);
      throw Error("the program did not link");
    }
    const auto quoted = std::ranges::find_if(lines, [](const std::string& line) { return line.starts_with(" \""); });
    if (!succeeded || quoted == lines.end())
      throw Error("the program did not link: {} does not work as clang", installation::clang().string());
    write_file(output, *quoted);
    return Trace{};
  });
  std::map<std::string, std::string> stands;
  for (size_t index = 0; index < files.size(); ++index) stands[stand_for_file(index)] = files[index];
  Words words = split_quoted(read_file(plan.file));
  for (std::string& word : words) {
    if (const auto found = stands.find(word); found != stands.end()) word = found->second;
  }
  return words;
}

std::string explain_link_failure(const std::string& messages) {
  Words missing;
  for (const auto& line : split(without_colour(messages), '\n')) {
    const std::string symbol(between(line + '\n', "undefined symbol: ", "\n"));
    if (symbol == "main") return ": no source has a main function";
    if (matches_any(symbol, "cuda[A-Z]* cu[A-Z]* __cuda*")) missing.push_back(symbol);
    if (matches_any(symbol, "nvml[A-Z]*")) return fmt::format(": {} needs -lnvidia-ml", symbol);
    for (const std::string library :
         {"cublasLt", "cublas", "curand", "cufft", "cusolver", "cusparse", "nccl", "nvrtc"}) {
      if (matches_any(symbol, library + "[A-Z]*")) return fmt::format(": {} needs -l{}", symbol, library);
    }
  }
  return missing.empty() ? "" : ": not supported on the CPU: " + join(missing, ", ");
}

// Linker scripts and shared libraries can name further libraries.
void refuse_foreign_inputs(const Words& inputs) {
  for (const fs::path file : inputs) {
    if (is_within(file, installation::libraries()) && file.filename().native().starts_with("libanywarp")) continue;
    if (foreign_toolkit::library_name(file) && !is_within(file, installation::toolkit_stand_in())) {
      throw Error("the link would use NVIDIA's {}, which the CPU path must not", file.string());
    }
    if (matches_any(file.filename(), "*.so *.so.*")) refuse_foreign_binary(file);
  }
}

}  // namespace

void refuse_foreign_binary(const fs::path& file) {
  for (const auto& needed : elf::needed_libraries(read_file(file))) {
    if (foreign_toolkit::library_name(needed)) {
      throw Error("{} was built against NVIDIA's {}; to run on the CPU, build it again with anywarp", file.string(),
                  needed);
    }
  }
}

Product link(Workspace& workspace, const Options& options, const Words& objects) {
  const Words command = link_command(options, objects);
  const Words key = clang_identity() + command + objects +
                    Words{file_stamp(installation::linker()), variable("LIBRARY_PATH"), fs::current_path()};
  return workspace.step(key, [&](const fs::path& output) {
    const fs::path rules = workspace.scratch_file(".d");
    const auto [succeeded, messages] = run_tool(linker_command(workspace, command, objects + Words{output}) +
                                                Words{"--dependency-file=" + rules.string()});
    if (!succeeded) {
      relay(messages);
      throw Error("the program did not link{}", explain_link_failure(messages));
    }
    Trace trace{.messages = messages, .inputs = read_prerequisites(rules)};
    refuse_foreign_inputs(trace.inputs);
    trace_libraries(trace, options.library_folders, options.libraries);
    // A link map is an output that the cache would not bring back.
    trace.repeatable =
        std::ranges::none_of(options.linker, [](const auto& word) { return matches_any(word, "-Map* --Map*"); });
    return trace;
  });
}

}  // namespace anywarp::compiler
