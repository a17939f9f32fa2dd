#include <algorithm>

#include "cli/commands.hpp"
#include "cli/launch.hpp"
#include "compiler/error.hpp"
#include "compiler/host/file_io.hpp"
#include "compiler/host/installation.hpp"
#include "compiler/host/process.hpp"

namespace anywarp::cli {
namespace {

using namespace compiler;

std::string debug_help() {
  return R"(Usage: anywarp debug [OPTIONS] [NVCC OPTIONS] FILE... [-- ARGUMENTS]

Builds the sources with -g -G and starts gdb, which can then stop inside kernels on the CPU. FILE may also be an
executable from `anywarp cc -g -G`. The command anywarp-gdb is the same, for editors.

  --check             Also stop at each finding of `anywarp check`. An executable is best built with --check too.
  --batch             These go to gdb.
  -ex COMMAND
  --command FILE
  --interpreter NAME
  --tty DEVICE
  --nx

Besides its own commands, gdb knows:
  cuda thread 5, cuda block 2,1 thread 0   Go to another thread.
  info cuda threads                        Where each thread is.
  cuda print EXPRESSION                    Its value in each thread of the warp.

The exit status is gdb's.

Examples:
  anywarp debug reduce.cu -- 1024
  anywarp debug -ex 'break 12 if threadIdx.x == 5 && blockIdx.x == 2' -ex run reduce.cu
)";
}

fs::path find_gdb() {
  if (const auto found = find_program("gdb")) return *found;
  throw Error(
      "debug needs gdb: install it with `sudo apt install gdb`, `sudo dnf install gdb` or "
      "`conda install -c conda-forge gdb`");
}

int debug(const Words& words) {
  Words gdb = {"gdb", "--quiet", "--init-command", installation::gdb_commands()};
  Words rest = take_options(words, "-ex --eval-command --command --interpreter --tty",
                            [&](const std::string& name, const std::string& value) { gdb += {name, value}; });
  for (const char* flag : {"-batch", "--batch", "-nx", "--nx", "-q", "--quiet"}) {
    if (take_flag(rest, flag)) gdb.emplace_back(flag);
  }
  const bool checks = take_flag(rest, "--check");
  Request request = parse_request(Words{"-g", "-G"} + rest);
  if (request.options.show_help) {
    fmt::print("{}", debug_help());
    return 0;
  }
  request.options.for_checking = checks;
  confine_to_cpu(request, "debug");
  const fs::path program = find_gdb();

  Workspace workspace;
  // An editor names the executable later.
  if (!rest.empty() || std::ranges::count(gdb, "--interpreter") == 0) {
    gdb +=
        Words{"--args", build_program(workspace, request)} + request.options.run_arguments + request.program_arguments;
  }
  setenv("ANYWARP_DEBUG", "1", 1);
  if (!checks) return run_program(program, gdb);

  const fs::path log = workspace.scratch_file(".jsonl");
  write_file(log, "");
  setenv("ANYWARP_CHECK", fs::absolute(log).c_str(), 1);
  const int status = run_program(program, gdb);
  forget_interruption();
  print_findings_so_far(log);
  return status;
}

}  // namespace

const Command debug_command = {"debug", "Step through a CUDA program's kernels in gdb, on the CPU", debug, debug_help};

}  // namespace anywarp::cli
