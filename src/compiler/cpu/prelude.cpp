#include "compiler/cpu/prelude.hpp"

#include <algorithm>

#include "compiler/cache/dependencies.hpp"
#include "compiler/cpu/clang.hpp"
#include "compiler/cpu/frontend_call.hpp"
#include "compiler/cpu/shared_headers.hpp"
#include "compiler/host/file_io.hpp"
#include "compiler/host/installation.hpp"
#include "compiler/host/process.hpp"
#include "support/cache.hpp"

namespace anywarp::compiler {
namespace {

Words prelude_option() { return {"-include", installation::headers() / "anywarp/prelude.h"}; }

// It is empty if it cannot stand in for its text. In place of messages, its trace has the folders that were searched.
Product precompile(Workspace& workspace, const Words& options, const fs::path& start = "/dev/null",
                   const frontend::WarningRules& warnings = {}) {
  return workspace.step(clang_identity() + options + Words{start, warnings.key()}, [&](const fs::path& output) {
    frontend::Request request{.goal = frontend::Goal::precompiled_header, .source = start, .warnings = warnings};
    request.host = {options + prelude_option()};
    const frontend::Result result = call_frontend(request);
    write_file(output, result.failure || (start != "/dev/null" && !result.messages.empty()) ? "" : result.product);
    return Trace{.messages = join(result.search_folders, "\n"),
                 .inputs = {result.inputs.begin(), result.inputs.end()},
                 .absent = {result.absent.begin(), result.absent.end()},
                 .repeatable = !result.tells_the_time};
  });
}

// One header serves every folder of a project, unless what -I names would change it.
Product precompiled_prelude(Workspace& workspace, const Words& options) {
  Words general, folders;
  for (const std::string& word : options) {
    const bool is_folder = word.size() > 2 && word.starts_with("-I");
    (is_folder ? folders : general).push_back(word.substr(is_folder ? 2 : 0));
  }
  Product shared = precompile(workspace, general);
  const Words would_shadow = shadowing_paths(folders, shared.trace, split(shared.trace.messages, '\n'));
  const auto exists = [](const std::string& path) { return !file_stamp(path).empty(); };
  if (std::ranges::any_of(would_shadow, exists)) return precompile(workspace, options);
  shared.trace.absent += would_shadow;
  return shared;
}

Trace add_prelude_to(Workspace& workspace, frontend::Pass& pass, const frontend::Request& request,
                     const std::optional<fs::path>& start) {
  const auto takes = [&](const Product& header) {
    if (fs::is_empty(header.file)) return false;
    pass.precompiled_header = header.file;
    return true;
  };
  // The user's -include comes after ours, and is no part of the precompiled header.
  Words own;
  for (size_t at = 0; at < pass.options.size(); ++at) {
    if (pass.options[at] != "-include" && (at == 0 || pass.options[at - 1] != "-include"))
      own.push_back(pass.options[at]);
  }
  // A project's own headers are named in quotes.
  if (start && !contains(read_file(*start), "\"")) std::erase_if(own, is_for_source_alone);
  if (request.goal != frontend::Goal::preprocessed && cache::directory()) {
    if (start) {
      if (const Product header = precompile(workspace, own, *start, request.warnings); takes(header))
        return header.trace;
    }
    // If this fails, the real pass will say why.
    if (const Product header = precompiled_prelude(workspace, own); takes(header)) return header.trace;
  }
  pass.options = prelude_option() + pass.options;
  return {};
}

}  // namespace

Trace add_prelude(Workspace& workspace, frontend::Request& request, const std::string& start) {
  std::vector<frontend::Pass*> passes = {&*request.device};
  if (request.host) passes.push_back(&*request.host);
  for (frontend::Pass& pass : request.other_architectures) passes.push_back(&pass);
  std::vector<Trace> traces(passes.size());
  const auto start_file = start.empty() ? std::nullopt : cache::store_file(start);
  in_parallel(passes.size(),
              [&](size_t at) { traces[at] = add_prelude_to(workspace, *passes[at], request, start_file); });
  Trace all;
  for (const Trace& each : traces) {
    all.inputs += each.inputs;
    all.absent += each.absent;
    all.repeatable &= each.repeatable;
  }
  return all;
}

}  // namespace anywarp::compiler
