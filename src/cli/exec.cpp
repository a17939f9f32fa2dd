#include <cstdlib>

#include "cli/commands.hpp"
#include "cli/launch.hpp"
#include "compiler/error.hpp"
#include "compiler/host/installation.hpp"
#include "compiler/host/process.hpp"

namespace anywarp::cli {
namespace {

using namespace compiler;

std::string exec_help() {
  return R"(Usage: anywarp exec [--check] [--profile] -- COMMAND...

Runs a command for which anywarp is the CUDA toolkit, so that an existing build makes programs for the CPU,
and PyTorch, Triton, CuPy, Numba and tinygrad see a CUDA device. With --check, programs also hold what
`anywarp check` needs to see every access; --profile is the same for `anywarp profile`.

Examples:
  anywarp exec -- make test
  anywarp exec -- cmake -B build-cpu
  anywarp exec -- cmake --build build-cpu
  anywarp exec -- python train.py
  anywarp exec -- bash
)";
}

void set(const char* name, const std::string& value) { setenv(name, value.c_str(), 1); }

void prepend(const char* name, const std::string& value, char separator = ':') {
  const std::string earlier = variable(name);
  set(name, earlier.empty() ? value : value + separator + earlier);
}

int exec(const Words& words) {
  if (!words.empty() && matches_any(words[0], "--check --profile")) {
    prepend("NVCC_APPEND_FLAGS", words[0], ' ');
    return exec({words.begin() + 1, words.end()});
  }
  const bool separated = !words.empty() && words[0] == "--";
  const Words command(words.begin() + separated, words.end());
  if (command.empty()) throw Error("no command to run; try `anywarp exec -- make`");
  if (!separated && command[0].starts_with('-')) throw Error("unknown option {}", command[0]);
  installation::require_cpu_device();

  const fs::path root = installation::toolkit_stand_in();
  for (const char* name :
       {"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDA_BIN_PATH", "CUDA_INSTALL_PATH", "CUDAToolkit_ROOT"}) {
    set(name, root);
  }
  set("CUDACXX", root / "bin/nvcc");
  prepend("PATH", root / "bin");
  adapt_python();
  // A wheel's compiler serves where the machine has none.
  if (const fs::path host = installation::libraries().parent_path() / "libexec/host"; fs::exists(host))
    set("PATH", variable("PATH") + ':' + host.string());
  // make cannot name a file with a space.
  if (!contains(root.native(), " ")) prepend("MAKEFILES", root.string() + ".mk", ' ');
  // For the host compiler, ahead of any toolkit in its own folders. CMake leaves folders that the environment names
  // off its command lines, so these are not the ones that it is told of, and its builds also work without exec.
  for (const char* name : {"C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"}) {
    prepend(name, join({installation::headers(), installation::cccl_headers(), root / "unsupported"}, ":"));
  }
  prepend("LIBRARY_PATH", join({root / "lib", root / "unsupported"}, ":"));
  if (variable("CMAKE_TOOLCHAIN_FILE").empty()) set("CMAKE_TOOLCHAIN_FILE", root.string() + ".cmake");
  prepend("CMAKE_LIBRARY_PATH", join({root / "lib", root / "unsupported"}, ":"));
  // What the host compiler links must find the runtime later. The linker reads LD_RUN_PATH only if it gets no -rpath.
  prepend("LD_RUN_PATH", installation::libraries());
  prepend("LD_LIBRARY_PATH", root / "lib");
  Words link_options = {"-Wl,-rpath," + installation::libraries().string()};
  if (find_program("mpicc")) {
    link_options.push_back("-Wl,--push-state,--no-as-needed," + installation::mpi_library().string() + ",--pop-state");
  }
  prepend("LDFLAGS", shell_line(link_options), ' ');
  replace_process(command);
}

}  // namespace

void adapt_python() { prepend("PYTHONPATH", installation::python_startup()); }

const Command exec_command = {"exec", "Run make, cmake or any command with anywarp as its nvcc", exec, exec_help};

}  // namespace anywarp::cli
