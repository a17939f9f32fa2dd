#include <dlfcn.h>

#include "cli/commands.hpp"
#include "compiler/error.hpp"
#include "compiler/gpu/gpu.hpp"
#include "compiler/host/file_io.hpp"
#include "compiler/host/installation.hpp"
#include "compiler/host/process.hpp"
#include "support/container.hpp"
#include "support/sizes.hpp"

namespace anywarp::cli {
namespace {

using namespace compiler;

std::string info_help() {
  return "Usage: anywarp info\n\nShows the devices, their limits, and what is missing from this installation.\n";
}

void row(std::string_view label, std::string_view value) { fmt::print("  {:<26} {}\n", label, value); }

// Shows what `find` gives, or why it fails.
template <typename Find>
bool probe(std::string_view label, Find find) {
  try {
    row(label, std::string(find()));
    return true;
  } catch (const Error& error) {
    row(label, fmt::format("MISSING: {}", error.what()));
    return false;
  }
}

fs::path existing(fs::path path) {
  if (!fs::exists(path)) throw Error("there is no {}", path.string());
  return path;
}

Words device_description() {
  void* runtime = dlopen((installation::runtime_library().string() + ".1").c_str(), RTLD_LAZY);
  void* describe = runtime ? dlsym(runtime, "anywarp_describe_device") : nullptr;
  if (!describe) throw Error("{}", dlerror());
  return split(reinterpret_cast<const char* (*)()>(describe)(), '\n');
}

std::string math_libraries() {
  Words names;
  for (const auto& file : folder_entries(installation::libraries())) {
    if (matches_any(file, "libanywarp_cu*.so")) names.emplace_back(between(file, "_", "."));
  }
  return names.empty() ? "none" : join(names, ", ");
}

bool show_cpu() {
  fmt::print("\nCPU\n");
  if (!installation::has_cpu_device()) return probe("device", [] { return installation::require_cpu_device(), ""; });
  Words description;
  bool usable = probe("runtime", [&] { return description = device_description(), installation::runtime_library(); });
  usable &= probe("compiler", installation::clang);
  usable &= probe("linker", installation::linker);
  usable &= probe("headers", [] { return existing(installation::headers()); });
  probe("Thrust, CUB, libcu++", [] { return existing(installation::cccl_headers()); });
  row("libraries", math_libraries());
  for (const auto& line : description) {
    const size_t colon = line.find(": ");
    row(line.substr(0, colon), colon == line.npos ? "" : line.substr(colon + 2));
    usable &= !line.starts_with("error: ");
  }
  return usable;
}

bool show_gpu() {
  fmt::print("\nGPU\n");
  probe("compiler", find_nvcc);
  return probe("device", [] {
    Workspace workspace;
    const Gpu gpu = find_gpu_target(workspace).gpu;
    return fmt::format("{} (sm_{})", gpu.name, gpu.capability);
  });
}

int info(const Words& words) {
  if (!words.empty()) throw Error("info takes no arguments, and was given {}", words[0]);
  fmt::print("anywarp {}\n", installation::version());
  const bool gpu = show_gpu();
  const bool cpu = show_cpu();
  fmt::print("\nBuilds\n");
  row("source size limit", describe_size(largest_source));
  row("PTX size limit", describe_size(container::largest_ptx) + " for each source");
  row("cache", cache_summary());
  fmt::print("\n`anywarp run` {}.\n", gpu ? "uses the GPU" : cpu ? "uses the CPU" : "has no device to use");
  return 0;
}

}  // namespace

const Command info_command = {"info", "Show the devices, their limits, and what is missing", info, info_help};

}  // namespace anywarp::cli
