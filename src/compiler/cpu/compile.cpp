#include "compiler/cpu/compile.hpp"

#include "compiler/cpu/clang.hpp"
#include "compiler/cpu/foreign_toolkit.hpp"
#include "compiler/cpu/frontend_call.hpp"
#include "compiler/cpu/prelude.hpp"
#include "compiler/cpu/shared_headers.hpp"
#include "compiler/error.hpp"
#include "compiler/host/file_io.hpp"

namespace anywarp::compiler {
namespace {

frontend::Request request_for(const Options& options, const Input& source) {
  frontend::Request request{.source = source.file,
                            .arithmetic = options.arithmetic(),
                            .warnings = options.warnings,
                            .most_registers = options.most_registers,
                            .is_relocatable = options.is_relocatable,
                            // The profiler is to count what optimised code does.
                            .compiles_fast = options.compiles_fast && !options.for_profiling,
                            .for_checking = options.for_checking,
                            .for_debugging = options.for_debugging,
                            .for_profiling = options.for_profiling,
                            .is_last = options.inputs.size() == 1};
  if (options.goal == Goal::preprocessed || options.goal == Goal::dependencies)
    request.goal = frontend::Goal::preprocessed;
  if (options.goal == Goal::ptx) request.goal = frontend::Goal::ptx;
  if (options.goal != Goal::ptx) request.host = {host_pass(options, source.language)};
  if (source.language != Language::cuda) {
    if (request.host) return request;
    throw Error("-{} needs a CUDA source, and {} is none", options.device_code_extension.substr(1), source.file);
  }
  const Architectures architectures = cpu_architectures(options.architectures);
  request.architecture = "sm_" + architectures.runs.suffix();
  request.device = {device_pass(options, architectures.runs)};
  for (const Architecture& each : architectures.checked)
    request.other_architectures.push_back({device_pass(options, each)});
  return request;
}

Words key_of(const frontend::Request& request) {
  Words key =
      clang_identity() + Words{request.warnings.key(), fs::current_path(), request.source, read_file(request.source)};
  key.push_back(fmt::format("{} {} {} {} {} {} {}", static_cast<int>(request.goal), request.compiles_fast,
                            request.most_registers, request.for_checking, request.for_profiling,
                            request.arithmetic.divides_exactly, request.arithmetic.takes_exact_roots));
  for (const auto& pass : {request.host, request.device}) key += pass.value_or(frontend::Pass{}).options;
  for (const frontend::Pass& pass : request.other_architectures) key += pass.options;
  return key;
}

// ": CAUSE AND REMEDY" if we know more about an error than clang does, or else nothing.
std::string explain(const frontend::Failure& failure) {
  const std::string& header = failure.missing_header;
  if (!failure.cause.empty()) return ": " + failure.cause;
  if (matches_any(header, "cub/* thrust/* cuda/*"))
    return fmt::format(": {} is neither on the include path nor part of today's Thrust, CUB and libcu++", header);
  if (foreign_toolkit::is_header_name(header))
    return fmt::format(": NVIDIA's header {} is not supported on the CPU", header);
  if (!header.starts_with('/') || !foreign_toolkit::is_header(header)) return {};
  return fmt::format(": {} belongs to NVIDIA's toolkit and cannot be used on the CPU; write <{}>", header,
                     fs::path(header).filename().string());
}

frontend::Result compile_after(Workspace& workspace, frontend::Request request, const std::string& start,
                               size_t* files_parsed = nullptr) {
  const Trace prelude = request.device ? add_prelude(workspace, request, start) : Trace{};
  frontend::Result result = call_frontend(std::move(request));
  if (files_parsed) *files_parsed = result.inputs.size();
  result.inputs.insert(prelude.inputs.begin(), prelude.inputs.end());
  result.absent.insert(prelude.absent.begin(), prelude.absent.end());
  result.tells_the_time |= !prelude.repeatable;
  return result;
}

frontend::Result compile_once(Workspace& workspace, const frontend::Request& request) {
  if (!request.device || request.program) return compile_after(workspace, request, "");
  const SharedHeaders shared(request.source, request.device->options);
  const std::string start = shared.known_start();
  size_t files_parsed = 0;
  frontend::Result result = compile_after(workspace, request, start, &files_parsed);
  // Mends and nvcc's pragmas work on tokens, which a precompiled header no longer has.
  if (!start.empty() && result.blames_precompiled_header) result = compile_after(workspace, request, "");
  if (result.failure) return result;
  constexpr size_t files_of_heavy_source = 400, files_worth_saving = 16;
  if (result.inputs.size() >= files_of_heavy_source) {
    shared.remember();
  } else if (start.empty() && files_parsed >= files_worth_saving) {
    shared.count_compilation();
  }
  return result;
}

frontend::Result compile_source(Workspace& workspace, Options options, const Input& source) {
  frontend::Result result = compile_once(workspace, request_for(options, source));
  // Many makefiles date from when Thrust and CUB took C++11.
  if (!result.failure || !result.failure->needs_cxx17 || !matches_any(options.standard, "98 03 0x 11 1y 14"))
    return result;
  options.standard = "17";
  result = compile_once(workspace, request_for(options, source));
  result.messages.insert(
      0, fmt::format("anywarp: note: Thrust, CUB and libcu++ need C++17, so {} is built as that\n", source.file));
  return result;
}

}  // namespace

Product compile(Workspace& workspace, const Options& options, const Input& source) {
  return workspace.step(key_of(request_for(options, source)), [&](const fs::path& output) {
    const frontend::Result result = compile_source(workspace, options, source);
    if (result.failure) {
      relay(result.messages);
      throw Error("{} did not compile{}", source.file, explain(*result.failure));
    }
    write_file(output, result.product);
    return Trace{.messages = result.messages,
                 .inputs = {result.inputs.begin(), result.inputs.end()},
                 .absent = {result.absent.begin(), result.absent.end()},
                 .repeatable = !result.tells_the_time};
  });
}

frontend::Result compile_program(const Options& options, const std::string& name, frontend::Program program) {
  Workspace workspace;
  frontend::Request request = request_for(options, {name, Language::cuda});
  request.program = std::move(program);
  request.other_architectures.clear();
  frontend::Result result = compile_once(workspace, request);
  result.messages = without_colour(result.messages);
  if (result.failure) result.messages += fmt::format("anywarp: {} did not compile{}\n", name, explain(*result.failure));
  return result;
}

}  // namespace anywarp::compiler
