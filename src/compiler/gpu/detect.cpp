#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "compiler/error.hpp"
#include "compiler/gpu/gpu.hpp"
#include "compiler/host/installation.hpp"
#include "compiler/host/process.hpp"

namespace anywarp::compiler {
namespace {

struct Answer {
  char name[256];
  int major;
  int minor;
  char failure[256];
};

// The signatures and numbers are those of the CUDA Driver API reference.
void ask_driver(Answer& answer) {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY);
  if (!driver) throw Error("NVIDIA's driver is not installed (no libcuda.so.1)");
  if (dlsym(driver, "anywarp_is_observed")) throw Error("under `anywarp exec`, the driver is anywarp's own");
  const auto call = [&]<typename... Arguments>(const char* name, Arguments... arguments) {
    const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(driver, name));
    if (!function) throw Error("libcuda.so.1 has no {}", name);
    constexpr int no_device = 100;
    const int status = function(arguments...);
    if (status == no_device) throw Error("NVIDIA's driver sees no GPU");
    if (status != 0) throw Error("NVIDIA's driver answers {} with error {}", name, status);
  };
  constexpr int capability_major = 75;
  constexpr int capability_minor = 76;
  int device = 0;
  call("cuInit", 0U);
  call("cuDeviceGet", &device, 0);
  call("cuDeviceGetName", answer.name, static_cast<int>(sizeof answer.name - 1), device);
  call("cuDeviceGetAttribute", &answer.major, capability_major, device);
  call("cuDeviceGetAttribute", &answer.minor, capability_minor, device);
}

}  // namespace

// A child asks, so that a broken driver cannot take us with it and we hold nothing of the GPU while the program runs.
Gpu find_gpu() {
  void* shared = mmap(nullptr, sizeof(Answer), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  const pid_t child = shared == MAP_FAILED ? -1 : fork();
  if (child < 0) throw Error("cannot look for a GPU: {}", std::strerror(errno));
  if (child == 0) {
    auto& answer = *static_cast<Answer*>(shared);
    try {
      ask_driver(answer);
    } catch (const Error& error) {
      std::strncpy(answer.failure, error.what(), sizeof answer.failure - 1);
    }
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  const Answer answer = *static_cast<Answer*>(shared);
  munmap(shared, sizeof answer);
  stop_if_interrupted();
  if (status != 0) throw Error("NVIDIA's driver crashed when asked for a GPU");
  if (answer.failure[0]) throw Error("{}", answer.failure);
  return {answer.name, 10 * answer.major + answer.minor};
}

fs::path find_nvcc() {
  const auto is_real = [](const fs::path& file) {
    return fs::canonical(file).filename() != installation::executable().filename();
  };
  Words candidates = {"nvcc"};
  for (const auto& root : {variable("CUDA_HOME"), variable("CUDA_PATH")}) {
    if (!root.empty()) candidates.push_back(root + "/bin/nvcc");
  }
  candidates.emplace_back("/usr/local/cuda/bin/nvcc");
  for (const auto& candidate : candidates) {
    if (auto found = find_program(candidate, is_real)) return *found;
  }
  throw Error("nvcc is not on PATH, nor in CUDA_HOME or /usr/local/cuda");
}

}  // namespace anywarp::compiler
