// Devices, streams and errors, and the hooks by which the rest of PyTorch finds them. A stream's id is its handle.
#include <ATen/cuda/CUDAContextLight.h>
#include <ATen/cuda/CUDAGeneratorImpl.h>
#include <ATen/cuda/Exceptions.h>
#include <ATen/detail/CUDAHooksInterface.h>
#include <c10/cuda/impl/CUDAGuardImpl.h>
#include <dlfcn.h>

#include <thread>

#include "plugin.hpp"

namespace c10::cuda {
namespace {

thread_local std::array<StreamId, anywarp::most_devices> current_streams{};

DeviceIndex checked_or_current(DeviceIndex device) {
  TORCH_CHECK(device < device_count(), "Invalid device index ", int{device}, ": there are ", int{device_count()});
  return device < 0 ? current_device() : device;
}

CUDAStream stream_with_id(StreamId id, DeviceIndex device) {
  return CUDAStream(CUDAStream::UNCHECKED, Stream(Stream::UNSAFE, Device(kCUDA, device), id));
}

}  // namespace

CUDAErrorLogCapture::CUDAErrorLogCapture() noexcept = default;
std::string CUDAErrorLogCapture::get_error_log_suffix() noexcept { return {}; }

void c10_cuda_check_implementation(int32_t error, const char* file, const char* function, uint32_t line, bool,
                                   CUDAErrorLogCapture*) {
  if (error == cudaSuccess) return;
  cudaGetLastError();
  throw AcceleratorError({function, file, line}, error, str("CUDA error: ", cudaGetErrorString(cudaError_t(error))));
}

std::string get_cuda_error_help(cudaError_t) noexcept { return {}; }
const char* get_cuda_check_suffix() noexcept { return ""; }

DeviceIndex device_count() noexcept {
  static const int count = [] {
    int found = 0;
    return cudaGetDeviceCount(&found) == cudaSuccess ? found : 0;
  }();
  return static_cast<DeviceIndex>(count);
}

DeviceIndex device_count_ensure_non_zero() {
  TORCH_CHECK(device_count() > 0, "No CUDA GPUs are available");
  return device_count();
}

cudaError_t GetDeviceCount(int* count) { return cudaGetDeviceCount(count); }

cudaError_t GetDevice(DeviceIndex* device) {
  int ordinal = 0;
  const cudaError_t error = cudaGetDevice(&ordinal);
  *device = static_cast<DeviceIndex>(ordinal);
  return error;
}

cudaError_t SetDevice(DeviceIndex device, bool force) {
  DeviceIndex current = -1;
  return !force && GetDevice(&current) == cudaSuccess && current == device ? cudaSuccess : cudaSetDevice(device);
}

DeviceIndex current_device() {
  DeviceIndex device = 0;
  C10_CUDA_CHECK(GetDevice(&device));
  return device;
}

DeviceIndex ExchangeDevice(DeviceIndex device) {
  const DeviceIndex earlier = current_device();
  if (device != earlier) C10_CUDA_CHECK(cudaSetDevice(device));
  return earlier;
}

cudaError_t MaybeSetDevice(DeviceIndex device) { return SetDevice(device); }
DeviceIndex MaybeExchangeDevice(DeviceIndex device) { return ExchangeDevice(device); }
void set_device(DeviceIndex device, bool force) { C10_CUDA_CHECK(SetDevice(device, force)); }
void SetTargetDevice() {}
bool hasPrimaryContext(DeviceIndex device) { return device < device_count(); }
std::optional<DeviceIndex> getDeviceIndexWithPrimaryContext() { return current_device(); }
void device_synchronize() { C10_CUDA_CHECK(cudaDeviceSynchronize()); }

void warn_or_error_on_sync() {
  const SyncDebugMode mode = warning_state().get_sync_debug_mode();
  TORCH_CHECK(mode != SyncDebugMode::L_ERROR, "called a synchronizing CUDA operation");
  if (mode == SyncDebugMode::L_WARN) TORCH_WARN("called a synchronizing CUDA operation");
}

cudaStream_t CUDAStream::stream() const { return reinterpret_cast<cudaStream_t>(id()); }

bool CUDAStream::query() const {
  const CUDAGuard guard(device_index());
  const cudaError_t status = cudaStreamQuery(stream());
  if (status != cudaErrorNotReady) C10_CUDA_CHECK(status);
  return status == cudaSuccess;
}

void CUDAStream::synchronize() const {
  const CUDAGuard guard(device_index());
  stream_synchronize(stream());
}

CUDAStream getDefaultCUDAStream(DeviceIndex device) { return stream_with_id(0, checked_or_current(device)); }

CUDAStream getCurrentCUDAStream(DeviceIndex device) {
  device = checked_or_current(device);
  return stream_with_id(current_streams[device], device);
}

void setCurrentCUDAStream(CUDAStream stream) { current_streams.at(stream.device_index()) = stream.id(); }

CUDAStream getStreamFromExternal(cudaStream_t stream, DeviceIndex device) {
  return stream_with_id(reinterpret_cast<StreamId>(stream), device);
}

// As in PyTorch, streams are never destroyed, and come round again.
CUDAStream getStreamFromPool(int priority, DeviceIndex device) {
  struct Pool {
    std::array<cudaStream_t, 32> streams{};
    size_t taken = 0;
  };
  static std::mutex mutex;
  static auto& pools = *new std::map<std::pair<DeviceIndex, int>, Pool>;
  device = checked_or_current(device);
  priority = std::clamp(priority, 1 - max_compile_time_stream_priorities, 0);
  const CUDAGuard guard(device);
  cudaStream_t made = nullptr;
  C10_CUDA_CHECK(cudaStreamCreateWithPriority(&made, cudaStreamNonBlocking, priority));
  std::unique_lock lock(mutex);
  Pool& pool = pools[{device, priority}];
  cudaStream_t& place = pool.streams[pool.taken++ % pool.streams.size()];
  if (!place) place = made;
  const cudaStream_t chosen = place;
  lock.unlock();  // Under check, a call of the API takes Python's lock, so no other may be held.
  if (chosen != made) cudaStreamDestroy(made);
  return getStreamFromExternal(chosen, device);
}

CUDAStream getStreamFromPool(bool is_high_priority, DeviceIndex device) {
  return getStreamFromPool(is_high_priority ? 1 - max_compile_time_stream_priorities : 0, device);
}

std::ostream& operator<<(std::ostream& text, const CUDAStream& stream) { return text << stream.unwrap(); }

#if TORCH_VERSION_MINOR >= 16
void stream_wait_stream(CUDAStream waiter, CUDAStream source) { anywarp::order_streams(source, waiter); }

uint64_t impl::CUDAGuardImpl::getStreamCaptureId(const Stream& stream) const {
  const CUDAGuard guard(stream.device());
  return captureIdMayInitCtx(CUDAStream(stream)).value_or(0);
}
#endif

}  // namespace c10::cuda

namespace at::cuda {
namespace {

// cuBLAS is loaded only for an extension that uses it.
template <class Function>
Function* from_library(const char* library, const char* name) {
  void* const handle = dlopen(library, RTLD_NOW | RTLD_GLOBAL);
  TORCH_CHECK(handle, "anywarp: ", dlerror());
  return reinterpret_cast<Function*>(dlsym(handle, name));
}

}  // namespace

cudaDeviceProp* getDeviceProperties(c10::DeviceIndex device) {
  static const auto& all = *[] {
    auto* found = new std::vector<cudaDeviceProp>(c10::cuda::device_count());
    for (int ordinal = 0; cudaDeviceProp& each : *found) C10_CUDA_CHECK(cudaGetDeviceProperties(&each, ordinal++));
    return found;
  }();
  return const_cast<cudaDeviceProp*>(&all[c10::cuda::checked_or_current(device)]);
}

cudaDeviceProp* getCurrentDeviceProperties() { return getDeviceProperties(-1); }
int warp_size() { return getCurrentDeviceProperties()->warpSize; }
c10::Allocator* getCUDADeviceAllocator() { return anywarp::device_allocator(); }
void clearCublasWorkspaces() {}

bool canDeviceAccessPeer(c10::DeviceIndex device, c10::DeviceIndex peer) {
  int can = 0;
  C10_CUDA_CHECK(cudaDeviceCanAccessPeer(&can, device, peer));
  return can != 0;
}

cublasHandle_t getCurrentCUDABlasHandle(bool) {
  constexpr const char* library = "libanywarp_cublas.so.1";
  thread_local std::array<cublasHandle_t, anywarp::most_devices> handles{};
  cublasHandle_t& handle = handles[c10::cuda::current_device()];
  if (!handle) TORCH_CUDABLAS_CHECK(from_library<decltype(cublasCreate_v2)>(library, "cublasCreate_v2")(&handle));
  static auto* const set_stream = from_library<decltype(cublasSetStream_v2)>(library, "cublasSetStream_v2");
  TORCH_CUDABLAS_CHECK(set_stream(handle, anywarp::current_stream()));
  return handle;
}

cublasLtHandle_t getCurrentCUDABlasLtHandle() {
  thread_local std::array<cublasLtHandle_t, anywarp::most_devices> handles{};
  cublasLtHandle_t& handle = handles[c10::cuda::current_device()];
  if (!handle)
    TORCH_CUDABLAS_CHECK(from_library<decltype(cublasLtCreate)>("libanywarp_cublasLt.so.1", "cublasLtCreate")(&handle));
  return handle;
}

const char* blas::_cublasGetErrorEnum(cublasStatus_t status) {
  return from_library<decltype(cublasGetStatusName)>("libanywarp_cublas.so.1", "cublasGetStatusName")(status);
}

}  // namespace at::cuda

namespace anywarp {

bool is_capturing() { return c10::cuda::currentStreamCaptureStatusMayInitCtx() != c10::cuda::CaptureStatus::None; }

void order_streams(c10::cuda::CUDAStream earlier, c10::cuda::CUDAStream later) {
  c10::cuda::CUDAGuard guard(earlier.device());
  cudaEvent_t event = nullptr;
  C10_CUDA_CHECK(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
  const std::unique_ptr<CUevent_st, decltype(&cudaEventDestroy)> owner(event, cudaEventDestroy);
  C10_CUDA_CHECK(cudaEventRecord(event, earlier));
  guard.set_device(later.device());
  C10_CUDA_CHECK(cudaStreamWaitEvent(later, event, 0));
}

void enqueue(const char* name, std::function<void()> work) {
  using Work = decltype(work);
  C10_CUDA_CHECK(anywarp_stream_work(
      name, current_stream(), [](void* data, intptr_t) { (*static_cast<Work*>(data))(); },
      [](void* data) { delete static_cast<Work*>(data); }, new Work(std::move(work))));
}

}  // namespace anywarp

namespace at {

// PyTorch looks it up by this name.
struct CUDAHooks final : CUDAHooksInterface {
  explicit CUDAHooks(CUDAHooksArgs) {}

  void init() const override { c10::cuda::device_count_ensure_non_zero(); }
  bool isBuilt() const override { return true; }
  bool hasCUDART() const override { return true; }
  bool hasCuSOLVER() const override { return true; }
  bool hasCuBLASLt() const override { return true; }
  long versionCUDART() const override { return CUDART_VERSION; }
  std::string showConfig() const override { return "  - CUDA: anywarp's CPU device\n"; }

  bool isAvailable() const override { return hasCUDA(); }
  bool hasCUDA() const override { return deviceCount() > 0; }
  int getNumGPUs() const override { return deviceCount(); }
  DeviceIndex deviceCount() const override { return c10::cuda::device_count(); }
  bool hasPrimaryContext(DeviceIndex device) const override { return c10::cuda::hasPrimaryContext(device); }
  DeviceIndex current_device() const override { return c10::cuda::current_device(); }
  DeviceIndex getCurrentDevice() const override { return c10::cuda::current_device(); }
  void setCurrentDevice(DeviceIndex device) const override { c10::cuda::set_device(device); }
  DeviceIndex exchangeDevice(DeviceIndex device) const override { return c10::cuda::ExchangeDevice(device); }
  DeviceIndex maybeExchangeDevice(DeviceIndex device) const override { return exchangeDevice(device); }

  void deviceSynchronize(DeviceIndex device) const override {
    const c10::cuda::CUDAGuard guard(c10::cuda::checked_or_current(device));
    c10::cuda::device_synchronize();
  }

  Allocator* getCUDADeviceAllocator() const override { return anywarp::device_allocator(); }
  Allocator* getPinnedMemoryAllocator() const override { return anywarp::pinned_allocator(); }
  bool isPinnedPtr(const void* pointer) const override { return attributes(pointer).type == cudaMemoryTypeHost; }

  Device getDeviceFromPtr(void* pointer) const override {
    const cudaPointerAttributes found = attributes(pointer);
    TORCH_CHECK(found.type != cudaMemoryTypeUnregistered,
                "The specified pointer resides on host memory and is not registered with any CUDA device.");
    return {kCUDA, static_cast<DeviceIndex>(found.device)};
  }

  const Generator& getDefaultGenerator(DeviceIndex device) const override {
    return cuda::detail::getDefaultCUDAGenerator(device);
  }
  Generator getNewGenerator(DeviceIndex device) const override { return make_generator<CUDAGeneratorImpl>(device); }

 private:
  static cudaPointerAttributes attributes(const void* pointer) {
    cudaPointerAttributes found{};
    if (cudaPointerGetAttributes(&found, pointer) != cudaSuccess) cudaGetLastError();
    return found;
  }
};

REGISTER_CUDA_HOOKS(CUDAHooks)

}  // namespace at

C10_REGISTER_GUARD_IMPL(CUDA, c10::cuda::impl::CUDAGuardImpl)

// What Python calls must not throw.
extern "C" cudaStream_t anywarp_torch_current_stream(int device) {
  const bool exists = device >= 0 && device < anywarp::most_devices;
  return reinterpret_cast<cudaStream_t>(exists ? c10::cuda::current_streams[device] : 0);
}

extern "C" int anywarp_torch_exchange_sync_debug_mode(int mode) {
  const auto earlier = c10::cuda::warning_state().get_sync_debug_mode();
  if (mode >= 0) c10::cuda::warning_state().set_sync_debug_mode(static_cast<c10::cuda::SyncDebugMode>(mode));
  return static_cast<int>(earlier);
}

TORCH_LIBRARY_FRAGMENT(anywarp, library) {
  library.def("sleep(float seconds) -> ()", [](double seconds) {
    anywarp::enqueue("torch.cuda._sleep", [=] { std::this_thread::sleep_for(std::chrono::duration<double>(seconds)); });
  });
  library.def("blas_handle() -> int", [] { return reinterpret_cast<int64_t>(at::cuda::getCurrentCUDABlasHandle()); });
}
