// The library's entry point: finds a kernel's code in the cache, or else compiles it.
#include <dlfcn.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>

#include <fmt/core.h>

#include <chrono>
#include <filesystem>
#include <mutex>

#include "jit/compiled_kernel.hpp"
#include "jit/jit.hpp"
#include "jit/passes/passes.hpp"
#include "support/cache.hpp"

namespace anywarp::jit {
namespace {

constexpr std::string_view cache_kind = "kernels";

// Changes whenever the library that holds this address is rebuilt.
std::string build_of(const void* address) {
  Dl_info library{};
  if (dladdr(address, &library) == 0) return "";
  std::error_code error;
  const auto changed = std::filesystem::last_write_time(library.dli_fname, error).time_since_epoch().count();
  return fmt::format("{} {}", changed, std::filesystem::file_size(library.dli_fname, error));
}

std::string key_of(const ptx::Kernel& kernel, Geometry geometry, const Target& target) {
  static const int in_this_library = 0;
  static const auto& build = *new std::string(build_of(&in_this_library));
  return cache::digest({identity_of(kernel, geometry), target.cpu, target.features, target.is_amd ? "amd" : "",
                        LLVM_VERSION_STRING, build});
}

class LinkedArtifact final : public Linked {
 public:
  LinkedArtifact(std::string_view bytes, const Target& target) : artifact_(Artifact::decode(bytes)), target_(target) {
    if (!artifact_.object.empty()) image_ = std::make_unique<Image>(std::exchange(artifact_.object, {}));
  }

  Outcome bind(const ptx::Kernel& kernel, Geometry geometry) override {
    if (artifact_.key != key_of(kernel, geometry, target_)) throw std::runtime_error("it made code for another kernel");
    if (!image_) return {.decline_reason = artifact_.decline_reason};
    Outcome outcome{.fused_blocks = static_cast<uint32_t>(artifact_.fused_blocks),
                    .remarks = artifact_.remarks,
                    .seconds = artifact_.seconds};
    outcome.code = std::make_unique<CompiledKernel>(kernel, std::move(artifact_), std::move(image_));
    return outcome;
  }

 private:
  Artifact artifact_;
  const Target& target_;
  std::unique_ptr<Image> image_;
};

class CachingCompiler final : public Compiler {
 public:
  std::optional<std::string> find_in_cache(const ptx::Kernel& kernel, Geometry geometry) override {
    return std::getenv("ANYWARP_DUMP") ? std::nullopt : cache::load(cache_kind, key_of(kernel, geometry, target_));
  }

  std::string compile(const ptx::Kernel& kernel, Geometry geometry) override {
    Artifact artifact = build(kernel, geometry);
    artifact.key = key_of(kernel, geometry, target_);
    std::string bytes = artifact.encode();
    cache::store(cache_kind, artifact.key, bytes);
    return bytes;
  }

  std::unique_ptr<Linked> link(std::string_view bytes) override {
    return std::make_unique<LinkedArtifact>(bytes, target_);
  }

 private:
  Artifact build(const ptx::Kernel& kernel, Geometry geometry) {
    const std::lock_guard lock(mutex_);
    const Imports imports(kernel);
    Unit unit{.kernel = kernel, .geometry = geometry, .target = target_, .imports = imports};
    Artifact artifact;
    try {
      const auto start = std::chrono::steady_clock::now();
      artifact.object = translate(unit, machine());
      artifact.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    } catch (const Declined& declined) {
      return {.decline_reason = declined.what()};
    }
    for (const auto& [remark, count] : unit.remarks) artifact.remarks.push_back(remark);
    artifact.local_bytes = unit.local_bytes;
    artifact.gang_frame_bytes = unit.gang_frame_bytes;
    artifact.gangs = unit.gangs;
    artifact.fused_blocks = unit.fused_blocks;
    artifact.is_scheduled = unit.is_scheduled;
    artifact.interleaves_locals = unit.interleaves_locals;
    if (unit.is_scheduled) artifact.points = unit.points.positions;
    artifact.stops = unit.stops;
    return artifact;
  }

  llvm::TargetMachine& machine() {
    if (machine_) return *machine_;
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
    llvm::InitializeNativeTargetAsmParser();
    const llvm::Triple triple(llvm::sys::getProcessTriple());
    std::string error;
    const llvm::Target* backend = llvm::TargetRegistry::lookupTarget(triple, error);
    if (!backend) throw std::runtime_error(error);
    llvm::TargetOptions options;
    options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
    constexpr auto level = llvm::CodeGenOptLevel::Less;  // The next adds a second scheduler, which gains nothing.
    machine_.reset(backend->createTargetMachine(triple, target_.cpu, target_.features, options, llvm::Reloc::PIC_,
                                                llvm::CodeModel::Small, level));
    return *machine_;
  }

  std::mutex mutex_;
  const Target target_ = host_target();
  std::unique_ptr<llvm::TargetMachine> machine_;
};

}  // namespace
}  // namespace anywarp::jit

extern "C" __attribute__((visibility("default"))) anywarp::jit::Compiler* anywarp_jit_compiler() {
  static auto* const compiler = new anywarp::jit::CachingCompiler;
  return compiler;
}
