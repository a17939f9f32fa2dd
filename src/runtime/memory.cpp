// Allocation, and questions about pointers.
#include "runtime/memory.hpp"

#include <algorithm>

#include "check/host/session.hpp"
#include "device/host.hpp"
#include "device/memory/unbiased_ranges.hpp"
#include "device/observer.hpp"
#include "device/settings.hpp"
#include "device/streams/capture.hpp"
#include "runtime/context.hpp"
#include "runtime/handles.hpp"

using namespace anywarp;
using namespace anywarp::runtime;
using device::Allocation;
using device::memory;
using device::MemoryKind;

namespace {

const char* how_to_free(const Allocation& allocation) {
  if (allocation.owner == device::Owner::module) return "is a __device__, __constant__ or __managed__ variable";
  if (allocation.owner == device::Owner::heap) return "came from malloc in a kernel, and only a kernel can free it";
  if (allocation.owner == device::Owner::mapping && allocation.is_imported)
    return "is another process's: use cudaIpcCloseMemHandle";
  if (allocation.owner == device::Owner::mapping) return "was mapped by cuMemMap: use cuMemUnmap";
  if (allocation.owner == device::Owner::graphics) return "belongs to OpenGL: use cudaGraphicsUnregisterResource";
  if (allocation.owner != device::Owner::program) return "belongs to an array, a texture object or a graph";
  if (allocation.kind == MemoryKind::pinned) return "is pinned host memory: use cudaFreeHost";
  if (allocation.kind == MemoryKind::registered) return "is registered host memory: use cudaHostUnregister";
  return "is device or managed memory: use cudaFree";
}

void allocate_now(void** result, const Allocation& request) {
  clear_result(result);
  if (request.bytes != 0) device::refuse_unsafe_call();
  *result = allocate(request);
}

// As on a GPU, there is no wait for what came from a pool: the program has to know that nothing uses it.
void wait_and_free(const Allocation& allocation) {
  device::refuse_unsafe_call();
  if (!allocation.pool) {
    for (Context* context : device::contexts()) {
      const bool is_neighbour = allocation.kind == MemoryKind::device && context->device == allocation.device;
      if (is_neighbour ? context->id == allocation.context : memory().is_reachable(allocation, context->device))
        drain(*context);
    }
    device::after_wait();
  }
  memory().free(allocation.address);
}

size_t checked_product(size_t left, size_t right) {
  size_t product = 0;
  if (__builtin_mul_overflow(left, right, &product)) fail(cudaErrorInvalidValue, "{} x {} is no size", left, right);
  return product;
}

void allocate_rows(Context& current, void** result, size_t& pitch, size_t width, size_t rows) {
  pitch = width == 0 || rows == 0 ? 0 : std::max(width, device::round_up(width, device::Arena::alignment));
  allocate_now(result, {.bytes = checked_product(pitch, rows), .device = current.device});
}

Allocation host_allocation(const void* pointer) {
  const auto allocation = memory().find(address_of(pointer));
  if (!allocation || allocation->kind == MemoryKind::device || allocation->kind == MemoryKind::managed) {
    fail(cudaErrorInvalidValue, "{} is neither pinned nor registered host memory", pointer);
  }
  return *allocation;
}

Allocation check_managed(const void* pointer, size_t bytes) {
  const auto allocation = memory().find(address_of(pointer));
  if (!allocation || allocation->kind != MemoryKind::managed)
    fail(cudaErrorInvalidValue, "{} is not managed memory", pointer);
  if (!allocation->contains(address_of(pointer), bytes)) {
    fail(cudaErrorInvalidValue, "{} bytes overrun the allocation of {} bytes", bytes, allocation->bytes);
  }
  return *allocation;
}

void check_location_type(cudaMemLocation location) {
  if (location.type < cudaMemLocationTypeDevice || location.type > cudaMemLocationTypeHostNumaCurrent)
    fail(cudaErrorInvalidValue, "{} is no type of location", int{location.type});
}

void check_hint(const void* pointer, size_t bytes, cudaMemLocation location) {
  if (bytes == 0) fail(cudaErrorInvalidValue, "count is 0");
  check_managed(pointer, bytes);
  check_location_type(location);
}

}  // namespace

void* runtime::allocate(const Allocation& request) {
  if (request.bytes == 0) return nullptr;
  Device& owner = device::device(request.device);
  if (request.kind != MemoryKind::pinned && request.bytes > memory().free_bytes(request.device) &&
      request.bytes <= device::settings().device_bytes) {
    drain(owner);
  }
  Allocation owned = request;
  if (!request.pool) owned.context = need_context().id;
  return pointer_to(memory().allocate(owned));
}

// The host is one NUMA node.
bool runtime::exists(cudaMemLocation location) {
  if (location.type == cudaMemLocationTypeHostNuma) return location.id == 0;
  return location.type != cudaMemLocationTypeDevice || (location.id >= 0 && location.id < device::settings().devices);
}

void runtime::clear_result(void** result) {
  required(result, "the pointer to set") = nullptr;
  check::host::sets_pointer(result);
}

Allocation runtime::allocation_to_free(const void* pointer, std::initializer_list<MemoryKind> kinds) {
  const auto allocation = memory().find(address_of(pointer));
  if (!allocation || allocation->is_freed)
    fail_over(pointer, "{} was freed already, or was not allocated by CUDA", pointer);
  if (allocation->owner != device::Owner::program || std::ranges::count(kinds, allocation->kind) == 0) {
    fail_over(pointer, "{} {}", pointer, how_to_free(*allocation));
  }
  if (allocation->address != address_of(pointer)) {
    fail_over(pointer, "{} is {} bytes into an allocation, not its start", pointer,
              address_of(pointer) - allocation->address);
  }
  return *allocation;
}

cudaError_t cudaMalloc(void** devPtr, size_t size) {
  if (!devPtr) return api_query([&] { clear_result(devPtr); });
  return api_call([&](Context& current) { allocate_now(devPtr, {.bytes = size, .device = current.device}); });
}

cudaError_t cudaMallocPitch(void** devPtr, size_t* pitch, size_t width, size_t height) {
  return api_call([&](Context& current) { allocate_rows(current, devPtr, required(pitch, "pitch"), width, height); });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pitchedDevPtr, cudaExtent extent) {
  return api_call([&](Context& current) {
    cudaPitchedPtr& result = required(pitchedDevPtr, "pitchedDevPtr") = {.xsize = extent.width, .ysize = extent.height};
    allocate_rows(current, &result.ptr, result.pitch, extent.width, checked_product(extent.height, extent.depth));
  });
}

cudaError_t cudaMallocManaged(void** devPtr, size_t size, unsigned flags) {
  return api_call([&](Context& current) {
    if (size != 0 && flags != cudaMemAttachGlobal && flags != cudaMemAttachHost) {
      fail(cudaErrorInvalidValue, "flags must be cudaMemAttachGlobal or cudaMemAttachHost");
    }
    allocate_now(devPtr, {.bytes = size, .kind = MemoryKind::managed, .device = current.device});
  });
}

cudaError_t cudaFree(void* devPtr) {
  return api_call([&](Context&) {
    if (this_thread().context) need_context();
    device::refuse_unsafe_call();
    if (devPtr) wait_and_free(allocation_to_free(devPtr, {MemoryKind::device, MemoryKind::managed}));
  });
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  return api_call([&](Context& current) {
    if (free) *free = memory().free_bytes(current.device);
    if (total) *total = device::settings().device_bytes;
  });
}

cudaError_t cudaMallocHost(void** ptr, size_t size) {
  return api_call([&](Context& current) {
    allocate_now(ptr, {.bytes = size, .kind = MemoryKind::pinned, .device = current.device});
  });
}

cudaError_t cudaHostAlloc(void** pHost, size_t size, unsigned flags) {
  return api_call([&](Context& current) {
    if (size != 0) check_flags(flags, cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined);
    if (!this_thread().is_in_driver_call) flags &= ~cudaHostAllocPortable;  // A GPU does not report it back.
    allocate_now(pHost, {.bytes = size, .kind = MemoryKind::pinned, .device = current.device, .flags = flags});
  });
}

cudaError_t cudaFreeHost(void* ptr) {
  return api_call([&](Context&) {
    device::refuse_unsafe_call();
    if (ptr) wait_and_free(allocation_to_free(ptr, {MemoryKind::pinned}));
  });
}

cudaError_t cudaHostRegister(void* ptr, size_t size, unsigned flags) {
  return api_call([&](Context& current) {
    check_flags(flags, cudaHostRegisterPortable | cudaHostRegisterMapped | cudaHostRegisterReadOnly);
    device::refuse_unsafe_call();
    const uint64_t address = address_of(ptr);
    if (!ptr || size == 0 || address + size < address)
      fail(cudaErrorInvalidValue, "{} bytes at {} are no range of memory", size, ptr);
    if (const auto known = memory().find(address); known && known->kind != MemoryKind::registered) {
      fail(cudaErrorInvalidValue, "{} was allocated by CUDA", ptr);
    }
    if (memory().overlaps(address, size))
      fail(cudaErrorHostMemoryAlreadyRegistered, "a part of these {} bytes is registered", size);
    if (const bool writes = !(flags & cudaHostRegisterReadOnly);
        !device::host::may_use(address, address + size, writes))
      fail(cudaErrorInvalidValue, "a part of the {} bytes at {} is not {}", size, ptr,
           writes ? "writable" : "readable");
    memory().adopt({.address = address,
                    .bytes = size,
                    .kind = MemoryKind::registered,
                    .device = current.device,
                    .context = need_context().id,
                    .flags = flags});
    device::unbiased_ranges::add({address, address + size});
    if (flags & cudaHostRegisterMapped) device::unbiased_ranges::expose(address);
  });
}

cudaError_t cudaHostUnregister(void* ptr) {
  return api_call([&](Context&) {
    required(static_cast<char*>(ptr), "ptr");
    if (!memory().find(address_of(ptr))) fail(cudaErrorHostMemoryNotRegistered, "{} is not registered", ptr);
    wait_and_free(allocation_to_free(ptr, {MemoryKind::registered}));
    device::unbiased_ranges::remove(address_of(ptr));
  });
}

cudaError_t cudaHostGetDevicePointer(void** pDevice, void* pHost, unsigned flags) {
  return api_call([&](Context&) {
    check_flags(flags, 0);
    device::unbiased_ranges::expose(host_allocation(pHost).address);
    required(pDevice, "pDevice") = pHost;
  });
}

cudaError_t cudaHostGetFlags(unsigned* pFlags, void* pHost) {
  return api_call([&](Context&) {
    const auto found = memory().find(address_of(pHost));
    const unsigned flags = found && found->kind == MemoryKind::managed ? 0 : host_allocation(pHost).flags;
    required(pFlags, "pFlags") = (flags & ~cudaHostRegisterReadOnly) | cudaHostAllocMapped;
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* ptr) {
  return api_query([&] {
    cudaPointerAttributes& result = required(attributes, "attributes") = {.device = cudaInvalidDeviceId};
    void* pointer = const_cast<void*>(ptr);
    auto allocation = memory().find(address_of(ptr));
    if (allocation && allocation->is_freed) allocation.reset();
    if (!allocation || allocation->kind != MemoryKind::device) result.hostPointer = pointer;
    if (!allocation) return;
    result.isManaged = allocation->kind == MemoryKind::managed;
    result.memoryType = result.isManaged || !result.hostPointer ? cudaMemoryTypeDevice : cudaMemoryTypeHost;
    result.type = result.isManaged ? cudaMemoryTypeManaged : result.memoryType;
    result.device = allocation->device;
    result.devicePointer = memory().is_reachable(*allocation, current_device().ordinal) ? pointer : nullptr;
  });
}

cudaError_t cudaGetSymbolAddress(void** devPtr, const void* symbol) {
  return api_call(
      [&](Context& current) { required(devPtr, "devPtr") = pointer_to(current.modules.variable(symbol).address); });
}

cudaError_t cudaGetSymbolSize(size_t* size, const void* symbol) {
  return api_call([&](Context& current) { required(size, "size") = current.modules.variable(symbol).size; });
}

// The last three are hints about where managed memory should lie. Here it has one place, so they are only checked.

cudaError_t cudaMemAdvise(const void* devPtr, size_t count, cudaMemoryAdvise advice, cudaMemLocation location) {
  return api_call([&](Context&) {
    if (advice < cudaMemAdviseSetReadMostly || advice > cudaMemAdviseUnsetAccessedBy)
      fail(cudaErrorInvalidValue, "{} is no advice", int{advice});
    const bool has_location = advice == cudaMemAdviseSetPreferredLocation || advice >= cudaMemAdviseSetAccessedBy;
    if (advice >= cudaMemAdviseSetAccessedBy && location.type > cudaMemLocationTypeHost)
      fail(cudaErrorInvalidValue, "only a device or the host as a whole can be said to access memory");
    need_context();
    device::refuse_unsafe_call();
    check_hint(devPtr, count, location);
    if (has_location && !exists(location)) fail(cudaErrorInvalidValue, "there is no device or node {}", location.id);
  });
}

cudaError_t cudaMemPrefetchAsync(const void* devPtr, size_t count, cudaMemLocation location, unsigned flags,
                                 cudaStream_t stream) {
  return api_call([&](Context&) {
    check_flags(flags, 0);
    refuse_capture_of(*stream_of(stream), "a prefetch");
    check_hint(devPtr, count, location);
    if (location.type == cudaMemLocationTypeDevice) device::device(location.id);
  });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* devPtr, size_t length, unsigned flags) {
  return api_call([&](Context&) {
    if (flags != cudaMemAttachGlobal && flags != cudaMemAttachHost && flags != cudaMemAttachSingle)
      fail(cudaErrorInvalidValue, "flags must be one of the cudaMemAttach values");
    if (stream_of(stream)->is_legacy && flags == cudaMemAttachSingle)
      fail(cudaErrorInvalidValue, "memory cannot be attached to the default stream alone");
    refuse_capture_of(*stream_of(stream), "the attaching of memory");
    device::refuse_unsafe_call();
    const Allocation allocation = check_managed(devPtr, length);
    if (allocation.address != address_of(devPtr) || (length != 0 && length != allocation.bytes))
      fail(cudaErrorInvalidValue, "only a whole allocation can be attached");
  });
}

// For host code that is handed device pointers, such as MPI: where their bytes lie. Any other pointer stays as it is.
ANYWARP_EXPORT void* anywarp_host_address(const void* pointer) {
  const uint64_t address = address_of(pointer);
  if (device::observer) device::observer->lent_to_host(address);
  return device::is_hidden_from_host(address) ? device::address_space().bytes_at(address) : pointer_to(address);
}
