// Where anywarp's own parts are. All are found from the running executable, so an installation can be moved.
#pragma once

#include <optional>

#include "compiler/text.hpp"

namespace anywarp::compiler::installation {

std::string_view version();

// Whether this build has the CPU device.
bool has_cpu_device();

// The command, or the library that this code is in.
const fs::path& executable();
bool is_the_command();

fs::path libraries();
fs::path runtime_library();
// Lets MPI take device pointers, if it is linked ahead of MPI.
fs::path mpi_library();
fs::path headers();
fs::path cccl_headers();
fs::path kernel_headers();

// For PYTHONPATH: it makes Python adapt PyTorch and the like as they are imported.
fs::path python_startup();

fs::path gdb_commands();

// A folder laid out as a CUDA toolkit, whose nvcc is anywarp.
fs::path toolkit_stand_in();

// The folder of clang's own headers, if this installation carries its compiler, as a wheel does.
std::optional<fs::path> carried_clang_resources();

// These throw an Error that says what to install.
const fs::path& clang();
const fs::path& linker();
fs::path symboliser();
fs::path archiver();
void require_cpu_device();

}  // namespace anywarp::compiler::installation
