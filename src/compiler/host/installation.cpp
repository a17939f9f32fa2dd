#include "compiler/host/installation.hpp"

#include <dlfcn.h>
#include <link.h>

#include "compiler/error.hpp"
#include "compiler/host/process.hpp"

namespace anywarp::compiler::installation {
namespace {

constexpr std::string_view llvm_version = ANYWARP_LLVM_VERSION;

// Empty in the command, and the file's name in a library.
const char* own_object() {
  Dl_info info{};
  link_map* object = nullptr;
  dladdr1(reinterpret_cast<void*>(&own_object), &info, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP);
  return object ? object->l_name : "";
}

// At load time, since a library's path may be relative and the program may change its directory.
[[gnu::constructor]] void find_self() { executable(); }

fs::path prefix() { return executable().parent_path().parent_path(); }

fs::path find_clang() {
  if (const auto chosen = variable("ANYWARP_CLANG"); !chosen.empty()) {
    if (auto found = find_program(chosen)) return *found;
    throw Error("ANYWARP_CLANG names {}, which is not a program; it should be clang {}", chosen, llvm_version);
  }
  // A wheel carries its own.
  for (const auto& name : Words{prefix() / "libexec/clang", fmt::format("clang-{}", llvm_version), ANYWARP_CLANG}) {
    if (auto found = find_program(name)) return *found;
  }
  throw Error("clang {0} is missing: install clang-{0}, or set ANYWARP_CLANG to its path", llvm_version);
}

// LLVM's tools stand beside the real clang; Debian puts only names with a version on PATH.
std::optional<fs::path> find_llvm_tool(const std::string& name) {
  const fs::path beside_clang = fs::canonical(clang()).parent_path() / name;
  for (const auto& candidate : Words{beside_clang, fmt::format("{}-{}", name, llvm_version), name}) {
    if (auto found = find_program(candidate)) return found;
  }
  return std::nullopt;
}

}  // namespace

std::string_view version() { return ANYWARP_VERSION; }
bool has_cpu_device() { return ANYWARP_CPU; }

const fs::path& executable() {
  std::error_code ignored;
  static const auto& self = *new fs::path(is_the_command() ? fs::read_symlink("/proc/self/exe", ignored)
                                                           : fs::canonical(own_object(), ignored));
  return self;
}

bool is_the_command() { return *own_object() == '\0'; }

fs::path libraries() { return prefix() / "lib"; }
fs::path runtime_library() { return libraries() / "libanywarp_runtime.so"; }
fs::path mpi_library() { return libraries() / "libanywarp_mpi.so"; }
fs::path headers() { return prefix() / "share/anywarp/include"; }
fs::path cccl_headers() { return prefix() / "share/anywarp/cccl"; }
fs::path kernel_headers() { return prefix() / "share/anywarp/kernels"; }
fs::path python_startup() { return prefix() / "share/anywarp/python"; }
fs::path gdb_commands() { return prefix() / "share/anywarp/gdb_commands.py"; }
fs::path toolkit_stand_in() { return prefix() / "share/anywarp/cuda"; }

std::optional<fs::path> carried_clang_resources() {
  return fs::exists(prefix() / "libexec/clang") ? std::optional(libraries() / "clang" / llvm_version) : std::nullopt;
}

const fs::path& clang() {
  static const fs::path found = find_clang();
  return found;
}

const fs::path& linker() {
  static const auto found = find_llvm_tool("ld.lld");
  if (!found) throw Error("the linker lld is missing: install lld-{}", llvm_version);
  return *found;
}

fs::path symboliser() {
  if (auto found = find_llvm_tool("llvm-symbolizer")) return *found;
  throw Error("llvm-symbolizer is missing: install llvm-{}", llvm_version);
}

fs::path archiver() {
  if (auto found = find_program("ar")) return *found;
  if (auto found = find_llvm_tool("llvm-ar")) return *found;
  throw Error("ar is missing: install binutils");
}

void require_cpu_device() {
  if (!has_cpu_device()) {
    throw Error("this anywarp was built without its CPU device, which needs clang and LLVM {}; ./bootstrap adds it",
                llvm_version);
  }
  if (!fs::is_directory(headers())) throw Error("this installation is incomplete: {} is missing", headers().string());
}

}  // namespace anywarp::compiler::installation
