// Memory and events that are shared between processes by cudaIpc*.
#include "runtime/sharing.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <fstream>
#include <thread>

#include "device/api_lock.hpp"
#include "device/scheduling/scheduler.hpp"
#include "device/streams/function_work.hpp"
#include "runtime/driver/call.hpp"

using namespace anywarp;
using namespace anywarp::runtime;
namespace sharing = device::sharing;

struct device::SharedEvent::Records {
  std::atomic<uint64_t> begun, finished;
  std::atomic<int> last_process;

  // Gives up if `pause` says so.
  void await(uint64_t record, int process, const std::function<bool()>& pause) const {
    using namespace std::chrono_literals;
    for (int round = 1; finished < record && pause(); ++round) {
      std::this_thread::sleep_for(round < 20 ? 50us : 1ms);
      if (round % 100 != 0) continue;
      std::string line;
      std::getline(std::ifstream(fmt::format("/proc/{}/stat", process)), line);
      if ((line.empty() || line.find(") Z ") != std::string::npos) && finished < record)
        fail(cudaErrorLaunchFailure, "process {} recorded the event, and has ended before its stream reached it",
             process);
    }
  }
};

namespace anywarp::device {

SharedEvent::SharedEvent() : file_(sizeof(Records)) { map(); }
SharedEvent::SharedEvent(const sharing::FileName& name) : file_(name, cudaErrorInvalidValue) { map(); }

void SharedEvent::map() {
  void* const page = mmap(nullptr, sizeof(Records), PROT_READ | PROT_WRITE, MAP_SHARED, file_.descriptor(), 0);
  if (page == MAP_FAILED) fail(cudaErrorMapBufferObjectFailed, "the system refused to map the event");
  records_ = {static_cast<Records*>(page), [](Records* own) { munmap(own, sizeof *own); }};
}

void SharedEvent::record(const StreamPtr& stream) const {
  records_->last_process = getpid();
  const auto finish = [records = records_, record = ++records_->begun] {
    for (uint64_t seen = records->finished; seen < record && !records->finished.compare_exchange_weak(seen, record);) {
    }
  };
  enqueue(stream, {cudaGraphNodeTypeKernel, library_function("a shared event's record", finish)});
  scheduler().call_deputy();  // The program may now wait for the other process, and not for its stream.
}

void SharedEvent::wait_in(const StreamPtr& stream) const {
  if (has_finished()) return;
  const auto wait = [records = records_, record = records_->begun.load(), process = records_->last_process.load()] {
    records->await(record, process, pause_library_function);
  };
  enqueue(stream, {cudaGraphNodeTypeKernel, library_function("a wait for a shared event", wait, true)});
}

void SharedEvent::synchronize() const {
  const std::shared_ptr<Records> records = records_;
  const ApiUnlocked unlocked;
  records->await(records->begun, records->last_process, [] { return true; });
}

bool SharedEvent::has_finished() const { return records_->finished >= records_->begun; }

}  // namespace anywarp::device

SharedHandle SharedHandle::read(const void* handle, Kind kind, cudaError_t error) {
  SharedHandle contents{};
  std::memcpy(&contents, handle, sizeof contents);
  if (contents.kind != kind) fail(error, "the handle did not come from the call that exports such a thing");
  if (contents.block.file.process == getpid() && kind != Kind::pooled_memory)
    fail(cudaErrorDeviceUninitialized, "the handle is this process's own, and only another may open it");
  return contents;
}

namespace {

// A context maps a block once, however often it is opened.
struct OpenedBlock {
  sharing::Block block;
  uint64_t context;
  int count;
};

std::map<uint64_t, OpenedBlock>& opened_blocks() {
  static auto& instance = *new std::map<uint64_t, OpenedBlock>;
  std::erase_if(instance, [](const auto& entry) {
    const auto allocation = device::memory().find(entry.first);
    return !allocation || allocation->context != entry.second.context;  // It has ended with its context.
  });
  return instance;
}

}  // namespace

cudaError_t cudaIpcGetMemHandle(cudaIpcMemHandle_t* handle, void* devPtr) {
  return api_call([&](Context&) {
    cudaIpcMemHandle_t& result = required(handle, "handle");
    const auto found = device::memory().find(address_of(devPtr));
    if (!found || found->is_freed || found->kind != device::MemoryKind::device ||
        found->owner != device::Owner::program || found->pool || found->is_imported)
      fail_over(devPtr, "{} is not this process's memory from cudaMalloc", devPtr);
    SharedHandle{SharedHandle::Kind::memory, device::memory().share(found->address)}.write_to(result);
  });
}

cudaError_t cudaIpcOpenMemHandle(void** devPtr, cudaIpcMemHandle_t handle, unsigned flags) {
  return api_call([&](Context& current) {
    void*& result = required(devPtr, "devPtr");
    check_flags(flags, cudaIpcMemLazyEnablePeerAccess);
    const sharing::Block block = SharedHandle::read(&handle, SharedHandle::Kind::memory, cudaErrorInvalidValue).block;
    for (auto& [address, opened] : opened_blocks()) {
      if (opened.block != block || opened.context != current.id) continue;
      ++opened.count;
      result = pointer_to(address);
      return;
    }
    const uint64_t address = device::memory().import(
        block, {.owner = device::Owner::mapping, .device = current.device, .context = current.id});
    opened_blocks()[address] = {block, current.id, 1};
    result = pointer_to(address);
  });
}

cudaError_t cudaIpcCloseMemHandle(void* devPtr) {
  return api_call([&](Context& current) {
    const auto found = opened_blocks().find(address_of(devPtr));
    if (found == opened_blocks().end())
      fail_over(devPtr, "{} did not come from cudaIpcOpenMemHandle, or is closed", devPtr);
    if (--found->second.count != 0) return;
    opened_blocks().erase(found);
    drain(current);
    device::memory().free(address_of(devPtr));
  });
}

CUresult cuIpcGetEventHandle(CUipcEventHandle* handle, CUevent event) {
  return forward(cudaIpcGetEventHandle, twin<cudaIpcEventHandle_t>(handle), event);
}

CUresult cuIpcOpenEventHandle(CUevent* event, CUipcEventHandle handle) {
  return forward_in_context(cudaIpcOpenEventHandle, event, *twin<cudaIpcEventHandle_t>(&handle));
}

CUresult cuIpcGetMemHandle(CUipcMemHandle* handle, CUdeviceptr dptr) {
  return forward_in_context(cudaIpcGetMemHandle, twin<cudaIpcMemHandle_t>(handle), pointer_to(dptr));
}

CUresult cuIpcOpenMemHandle(CUdeviceptr* dptr, CUipcMemHandle handle, unsigned flags) {
  return forward_in_context(cudaIpcOpenMemHandle, twin<void*>(dptr), *twin<cudaIpcMemHandle_t>(&handle), flags);
}

CUresult cuIpcCloseMemHandle(CUdeviceptr dptr) { return forward_in_context(cudaIpcCloseMemHandle, pointer_to(dptr)); }
