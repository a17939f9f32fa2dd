#include "libraries/nccl/call_site.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

#include <filesystem>

#include "compiler/error.hpp"
#include "compiler/host/installation.hpp"
#include "compiler/host/process.hpp"
#include "libraries/common/call.hpp"
#include "libraries/nccl/elements.hpp"

namespace anywarp::libraries::nccl {
namespace {

// A program without line tables gives its function's name.
std::string place_of(const std::string& object, uint64_t offset) {
  const std::string address = fmt::format("{:#x}", offset);
  try {
    const auto lines = compiler::split(
        compiler::run_tool({compiler::installation::symboliser(), "--no-debuginfod", "--obj=" + object, address})
            .output,
        '\n');
    std::string line = lines.size() < 2 ? ":0" : lines[1].substr(0, lines[1].rfind(':'));
    if (!line.ends_with(":0")) return line;
    if (lines.size() >= 2 && lines[0] != "??") return fmt::format("{} in {} (-g gives its line)", lines[0], object);
  } catch (const compiler::Error&) {  // NOLINT(bugprone-empty-catch): the address still helps.
  }
  return fmt::format("{}+{}", object, address);
}

thread_local std::string named_place;

}  // namespace

// For a script, whose lines are in no frame. It holds for the thread's later calls, unless it is empty.
extern "C" void anywarp_name_call_site(const char* place) { named_place = place; }

CallSite CallSite::here(const Signature& signature) {
  if (!named_place.empty()) return {signature, {}, named_place};
  std::vector<void*> frames(12);
  frames.resize(backtrace(frames.data(), static_cast<int>(frames.size())));
  return {signature, frames};
}

std::string CallSite::describe() const {
  if (!place.empty()) return fmt::format("{}, at {}", nccl::describe(signature), place);
  const link_map* own = nullptr;
  for (void* const frame : frames) {
    Dl_info info{};
    link_map* object = nullptr;
    if (dladdr1(frame, &info, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) == 0) continue;
    if (!own) own = object;
    if (object == own) continue;
    std::error_code ignored;
    const std::string path =
        *object->l_name != '\0' ? object->l_name : std::filesystem::read_symlink("/proc/self/exe", ignored);
    // The call lies before the address that it returns to.
    return fmt::format("{}, at {}", nccl::describe(signature),
                       place_of(path, reinterpret_cast<uint64_t>(frame) - object->l_addr - 1));
  }
  return nccl::describe(signature);
}

std::string describe(const Signature& signature) {
  constexpr const char* calls[] = {"ncclAllReduce", "ncclReduce", "ncclReduceScatter", "ncclBroadcast", "ncclAllGather",
                                   "ncclAlltoAll",  "ncclGather", "ncclScatter",       "ncclSend",      "ncclRecv"};
  constexpr const char* operations[] = {"ncclSum", "ncclProd", "ncclMax", "ncclMin", "ncclAvg", "a PreMulSum"};
  const auto& [kind, type, operation, root, count] = signature;
  if (kind == Kind::set_up) return "the making or splitting of a communicator";
  std::string text = fmt::format("{} of {} {}", calls[static_cast<int>(kind)], count, name_of(type));
  if (kind <= Kind::reduce_scatter) text += fmt::format(" with {}", operations[operation]);
  if (kind == Kind::send || kind == Kind::receive)
    return fmt::format("{} {} rank {}", text, kind == Kind::send ? "to" : "from", root);
  const bool has_root =
      kind == Kind::reduce || kind == Kind::broadcast || kind == Kind::gather || kind == Kind::scatter;
  return has_root ? fmt::format("{}, root {}", text, root) : text;
}

}  // namespace anywarp::libraries::nccl
