// Stream-ordered allocation. A pool keeps accounts and no memory of its own: freed blocks go back to the device.
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "device/streams/capture.hpp"
#include "device/streams/function_work.hpp"
#include "device/streams/graph_memory.hpp"
#include "runtime/graph.hpp"
#include "runtime/memory.hpp"
#include "runtime/sharing.hpp"

using namespace anywarp;
using namespace anywarp::runtime;
using device::MemoryKind;
using device::Pool;
using PoolPtr = std::shared_ptr<Pool>;

namespace {

constexpr int host_location = -1;

// A GPU's pool grows in these steps, and at each wait gives back what is unused and above its release threshold.
constexpr uint64_t reserve_step = 32 << 20;

void trim(Pool& pool, uint64_t kept_bytes) {
  const uint64_t needed = std::max(pool.used_bytes.load(), std::min(kept_bytes, pool.reserved_bytes));
  pool.reserved_bytes = device::round_up(needed, reserve_step);
  pool.peak_reserved_bytes = std::max(pool.peak_reserved_bytes, pool.reserved_bytes);
}

// Before the reserve is read, and around each change of use.
void update_reserve(Pool& pool) {
  const bool has_waited = std::exchange(pool.seen_waits, device::wait_count()) != device::wait_count();
  trim(pool, has_waited ? pool.attributes[cudaMemPoolAttrReleaseThreshold] / reserve_step * reserve_step : UINT64_MAX);
}

// A capture forbids every call about a pool.
template <class Body>
cudaError_t pool_call(Body body, const char* name = __builtin_FUNCTION()) {
  return api_call(
      [&](Context&) {
        device::refuse_unsafe_call();
        body();
      },
      name);
}

auto& pools() {
  static auto& instance = *new Handles<Pool, cudaMemPool_t>("memory pool", cudaErrorInvalidValue);
  return instance;
}

auto& default_pools() {
  static auto& instance = *new std::map<std::pair<MemoryKind, int>, PoolPtr>;
  return instance;
}

cudaMemPool_t handle_of(const PoolPtr& pool) { return static_cast<cudaMemPool_t>(pool->handle); }

int location_of(const cudaMemLocation& location) {
  if (static_cast<unsigned>(location.type) > cudaMemLocationTypeHostNumaCurrent)
    fail(cudaErrorInvalidValue, "{} is no cudaMemLocationType", int{location.type});
  return location.type == cudaMemLocationTypeDevice ? device::device(location.id).ordinal : host_location;
}

void check_exists(const cudaMemLocation& location) {
  if (!exists(location)) fail(cudaErrorInvalidValue, "there is no device or node {}", location.id);
}

MemoryKind kind_for(cudaMemAllocationType type, const cudaMemLocation& location) {
  check_exists(location);
  const auto place = static_cast<unsigned>(location.type);
  if (type == cudaMemAllocationTypeManaged) {
    if (place > cudaMemLocationTypeHostNumaCurrent) fail(cudaErrorNotSupported, "{} is no type of location", place);
    return MemoryKind::managed;
  }
  if (type != cudaMemAllocationTypePinned || place == cudaMemLocationTypeInvalid || place > cudaMemLocationTypeHostNuma)
    fail(cudaErrorInvalidValue, "the pool needs an allocation type and a location");
  return place == cudaMemLocationTypeDevice ? MemoryKind::device : MemoryKind::pinned;
}

PoolPtr make_pool(MemoryKind kind, int location) {
  auto pool = std::make_shared<Pool>();
  pool->kind = kind;
  pool->device = std::max(location, 0);
  pool->is_on_host = location == host_location;
  if (kind != MemoryKind::managed) pool->access[location] = cudaMemAccessFlagsProtReadWrite;
  for (const auto reuse : {cudaMemPoolReuseFollowEventDependencies, cudaMemPoolReuseAllowOpportunistic,
                           cudaMemPoolReuseAllowInternalDependencies})
    pool->attributes[reuse] = 1;
  pool->handle = pools().publish(pool, device::new_id());
  return pool;
}

PoolPtr default_pool(MemoryKind kind, int location) {
  PoolPtr& pool = default_pools()[{kind, location}];
  if (!pool) pool = make_pool(kind, location);
  return pool;
}

PoolPtr current_pool(const Device& owner) {
  return owner.current_pool ? owner.current_pool : default_pool(MemoryKind::device, owner.ordinal);
}

// What a device's graphs allocate is counted apart.
PoolPtr graph_pool(int ordinal) {
  static auto& by_device = *new std::map<int, PoolPtr>;
  PoolPtr& pool = by_device[ordinal];
  if (!pool) {
    pool = make_pool(MemoryKind::device, ordinal);
    pool->is_for_graphs = true;
  }
  return pool;
}

void set_access(Pool& pool, const cudaMemAccessDesc* wishes, size_t count) {
  for (size_t index = 0; index < count; ++index) {
    const auto& [place, flags] = (&required(wishes, "the list of accesses"))[index];
    const int location = location_of(place);
    if (pool.kind == MemoryKind::device && location == host_location)
      fail(cudaErrorNotSupported, "the host cannot reach device memory");
    if (flags == cudaMemAccessFlagsProtRead) fail(cudaErrorNotSupported, "access to a pool cannot be for reading only");
    if (flags != cudaMemAccessFlagsProtNone && flags != cudaMemAccessFlagsProtReadWrite)
      fail(cudaErrorInvalidValue, "{} is no cudaMemAccessFlags", int{flags});
    if (flags == cudaMemAccessFlagsProtNone && pool.kind == MemoryKind::pinned && location == host_location)
      fail(cudaErrorNotSupported, "the host keeps full access to its own memory");
    if (pool.kind == MemoryKind::device) {
      if (location == pool.device && flags == cudaMemAccessFlagsProtNone)
        fail(cudaErrorInvalidDevice, "a device keeps full access to its own memory");
      device::memory().set_grant({location, pool.device, true}, &pool, flags != cudaMemAccessFlagsProtNone);
    }
    pool.access[location] = flags;
  }
}

// The address is settled now, but the memory is the program's only from a launch of the graph on.
device::Action allocation_node(void*& result, size_t bytes, MemoryKind kind, int ordinal) {
  result = allocate({.bytes = bytes, .kind = kind, .device = ordinal, .pool = graph_pool(ordinal)});
  device::Action action{cudaGraphNodeTypeMemAlloc, device::allocation_of(address_of(result))};
  device::memory().free(address_of(result));
  return action;
}

void allocate_in(const device::StreamPtr& stream, void** result, size_t bytes, const PoolPtr& pool) {
  clear_result(result);
  if (pool->is_imported) fail(cudaErrorInvalidValue, "only the process that made the pool can allocate from it");
  const bool is_captured = is_capturing(*stream);
  if (!is_captured) device::refuse_unsafe_call();
  if (bytes == 0) return;
  if (is_captured) return enqueue(stream, allocation_node(*result, bytes, pool->kind, pool->device));
  update_reserve(*pool);
  *result = allocate({.bytes = bytes, .kind = pool->kind, .device = pool->device, .pool = pool});
  update_reserve(*pool);
  allocate_in_order(stream, address_of(*result));
}

void require_descriptor(cudaMemAllocationHandleType type, unsigned flags) {
  check_flags(flags, 0);
  if (type != cudaMemHandleTypePosixFileDescriptor)
    fail(cudaErrorInvalidValue, "the type of handle must be cudaMemHandleTypePosixFileDescriptor");
}

void require_exportable(const Pool* pool) {
  if (!pool || !pool->is_exportable)
    fail(cudaErrorInvalidValue, "that needs a pool that was made with a type of handle");
  if (pool->kind != MemoryKind::device) fail(cudaErrorNotSupported, "only pools of device memory can be shared");
}

bool is_switch(cudaMemPoolAttr attribute) {
  if (attribute < cudaMemPoolReuseFollowEventDependencies || attribute > cudaMemPoolAttrUsedMemHigh)
    fail(cudaErrorInvalidValue, "{} is no cudaMemPoolAttr", int{attribute});
  return attribute < cudaMemPoolAttrReleaseThreshold;
}

}  // namespace

device::Action runtime::allocation_action(cudaMemAllocNodeParams& parameters) {
  const cudaMemPoolProps& wanted = parameters.poolProps;
  kind_for(wanted.allocType, wanted.location);
  if (parameters.bytesize == 0) fail(cudaErrorInvalidValue, "the node must allocate at least a byte");
  if (wanted.location.type != cudaMemLocationTypeDevice || wanted.handleTypes != cudaMemHandleTypeNone)
    fail(cudaErrorNotSupported, "a graph's memory lies on a device, and cannot be shared between processes");
  const int ordinal = wanted.location.id;
  for (size_t index = 0; index < parameters.accessDescCount; ++index) {
    const cudaMemAccessDesc& wish = (&required(parameters.accessDescs, "accessDescs"))[index];
    if (wish.flags != cudaMemAccessFlagsProtReadWrite)
      fail(cudaErrorNotSupported, "access to a graph's memory is for reading and writing");
    if (wish.location.type == cudaMemLocationTypeDevice) set_access(*graph_pool(ordinal), &wish, 1);
  }
  return allocation_node(parameters.dptr, parameters.bytesize, MemoryKind::device, ordinal);
}

device::Action runtime::release_action(void* pointer) {
  const auto allocation = device::memory().find(address_of(pointer));
  if (!allocation || allocation->address != address_of(pointer) || allocation->pool != graph_pool(allocation->device))
    fail_over(pointer, "a graph can free only what a graph allocates, and {} is not that", pointer);
  return {cudaGraphNodeTypeMemFree, device::release_of(allocation->address)};
}

cudaError_t cudaDeviceGetGraphMemAttribute(int device, cudaGraphMemAttributeType attr, void* value) {
  return api_call([&](Context&) {
    if (static_cast<unsigned>(attr) > cudaGraphMemAttrReservedMemHigh)
      fail(cudaErrorInvalidValue, "{} is no cudaGraphMemAttributeType", int{attr});
    const PoolPtr pool = graph_pool(device::device(device).ordinal);
    const bool wants_peak = attr == cudaGraphMemAttrUsedMemHigh || attr == cudaGraphMemAttrReservedMemHigh;
    required(static_cast<uint64_t*>(value), "value") = wants_peak ? pool->peak_bytes.load() : pool->used_bytes.load();
  });
}

// Nothing is kept back that could be trimmed.
cudaError_t cudaDeviceGraphMemTrim(int device) {
  return api_call([&](Context&) { device::device(device); });
}

cudaError_t cudaMallocAsync(void** devPtr, size_t size, cudaStream_t stream) {
  return api_call([&](Context&) {
    const device::StreamPtr found = stream_of(stream);
    allocate_in(found, devPtr, size, current_pool(device::device(found->context.device)));
  });
}

cudaError_t cudaMallocFromPoolAsync(void** ptr, size_t size, cudaMemPool_t memPool, cudaStream_t stream) {
  return api_call([&](Context&) { allocate_in(stream_of(stream), ptr, size, pools()[memPool]); });
}

cudaError_t cudaFreeAsync(void* devPtr, cudaStream_t stream) {
  return api_call([&](Context&) {
    const device::StreamPtr found = stream_of(stream);
    if (is_capturing(*found)) return devPtr ? enqueue(found, release_action(devPtr)) : void();
    device::refuse_unsafe_call();
    if (!devPtr) return;
    const auto doomed = allocation_to_free(devPtr, {MemoryKind::device, MemoryKind::managed, MemoryKind::pinned});
    if (doomed.pool) {
      update_reserve(*doomed.pool);
    } else if (doomed.kind != MemoryKind::device) {
      fail(doomed.kind == MemoryKind::managed ? cudaErrorNotSupported : cudaErrorInvalidValue,
           "{} is managed or pinned memory from no pool: use cudaFree or cudaFreeHost", devPtr);
    }
    free_in_order(found, doomed.address);
  });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* memPool, int device) {
  return api_query([&] {
    required(memPool, "memPool") = handle_of(default_pool(MemoryKind::device, device::device(device).ordinal));
  });
}

cudaError_t cudaMemGetDefaultMemPool(cudaMemPool_t* memPool, cudaMemLocation* location, cudaMemAllocationType type) {
  return api_call([&](Context&) {
    const cudaMemLocation& place = required(location, "location");
    if (static_cast<unsigned>(place.type) > cudaMemLocationTypeHostNuma)
      fail(cudaErrorNotSupported, "a location of type {} has no default pool", int{place.type});
    const MemoryKind kind = kind_for(type, place);
    required(memPool, "memPool") = handle_of(default_pool(kind, location_of(place)));
  });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* memPool, int device) {
  return api_call([&](Context&) {
    check_exists({cudaMemLocationTypeDevice, device});
    required(memPool, "memPool") = handle_of(current_pool(device::device(device)));
  });
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t memPool) {
  return pool_call([&] {
    const PoolPtr pool = pools()[memPool];
    if (pool->is_on_host || pool->device != device)
      fail(cudaErrorInvalidValue, "the pool is not in device {}'s memory", device);
    device::device(device).current_pool = pool;
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* memPool, const cudaMemPoolProps* poolProps) {
  return pool_call([&] {
    cudaMemPool_t& result = required(memPool, "memPool");
    const cudaMemPoolProps& wanted = required(poolProps, "poolProps");
    check_flags(wanted.handleTypes, cudaMemHandleTypePosixFileDescriptor);
    if (std::ranges::any_of(wanted.reserved, std::identity{})) fail(cudaErrorInvalidValue, "a reserved byte is not 0");
    const MemoryKind kind = kind_for(wanted.allocType, wanted.location);
    const PoolPtr pool = make_pool(kind, location_of(wanted.location));
    pool->is_exportable = wanted.handleTypes != cudaMemHandleTypeNone;
    pool->most_bytes = device::round_up(wanted.maxSize, reserve_step);
    result = handle_of(pool);
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t memPool) {
  return pool_call([&] {
    const PoolPtr pool = pools()[memPool];
    for (const auto& entry : default_pools()) {
      if (entry.second == pool) fail(cudaErrorInvalidValue, "a default pool cannot be destroyed");
    }
    if (PoolPtr& current = device::device(pool->device).current_pool; current == pool) current.reset();
    pools().withdraw(memPool);
  });
}

// The descriptor holds only a mark: each exported pointer says where its memory is.
cudaError_t cudaMemPoolExportToShareableHandle(void* shareable, cudaMemPool_t memPool, cudaMemAllocationHandleType type,
                                               unsigned flags) {
  return pool_call([&] {
    int& result = required(static_cast<int*>(shareable), "the handle");
    require_descriptor(type, flags);
    require_exportable(pools()[memPool].get());
    const auto mark = SharedHandle::Kind::pooled_memory;
    const device::sharing::File file(sizeof mark);
    const bool is_marked = pwrite(file.descriptor(), &mark, sizeof mark, 0) == sizeof mark;
    result = is_marked ? fcntl(file.descriptor(), F_DUPFD_CLOEXEC, 0) : -1;
    if (result < 0) fail(cudaErrorOperatingSystem, "cannot make a descriptor (see `ulimit -n`)");
  });
}

cudaError_t cudaMemPoolImportFromShareableHandle(cudaMemPool_t* memPool, void* shareable,
                                                 cudaMemAllocationHandleType type, unsigned flags) {
  return api_call([&](Context& current) {
    cudaMemPool_t& result = required(memPool, "memPool");
    require_descriptor(type, flags);
    SharedHandle::Kind mark{};
    if (pread(static_cast<int>(address_of(shareable)), &mark, sizeof mark, 0) < 0 ||
        mark != SharedHandle::Kind::pooled_memory)
      fail(cudaErrorInvalidValue, "the descriptor did not come from cudaMemPoolExportToShareableHandle");
    const PoolPtr pool = make_pool(MemoryKind::device, current.device);
    pool->is_imported = true;
    result = handle_of(pool);
  });
}

cudaError_t cudaMemPoolExportPointer(cudaMemPoolPtrExportData* exportData, void* ptr) {
  return pool_call([&] {
    cudaMemPoolPtrExportData& result = required(exportData, "exportData");
    const device::Allocation allocation = allocation_to_free(ptr, {MemoryKind::device});
    require_exportable(allocation.pool.get());
    SharedHandle{SharedHandle::Kind::pooled_memory, device::memory().share(allocation.address)}.write_to(result);
  });
}

cudaError_t cudaMemPoolImportPointer(void** ptr, cudaMemPool_t memPool, cudaMemPoolPtrExportData* exportData) {
  return pool_call([&] {
    void*& result = required(ptr, "ptr");
    const PoolPtr pool = pools()[memPool];
    if (!pool->is_imported)
      fail(cudaErrorInvalidValue, "the pool did not come from cudaMemPoolImportFromShareableHandle");
    const SharedHandle handle = SharedHandle::read(&required(exportData, "exportData"),
                                                   SharedHandle::Kind::pooled_memory, cudaErrorInvalidValue);
    result = pointer_to(device::memory().import(handle.block, {.device = pool->device}));
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t memPool, size_t minBytesToKeep) {
  return pool_call([&] {
    const PoolPtr pool = pools()[memPool];
    update_reserve(*pool);
    trim(*pool, minBytesToKeep);
  });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t memPool, cudaMemPoolAttr attr, void* value) {
  return pool_call([&] {
    const PoolPtr pool = pools()[memPool];
    const uint64_t number = is_switch(attr) ? required(static_cast<int*>(value), "value") != 0
                                            : required(static_cast<uint64_t*>(value), "value");
    update_reserve(*pool);
    if (attr <= cudaMemPoolAttrReleaseThreshold) {
      pool->attributes[attr] = number;
    } else if (attr == cudaMemPoolAttrReservedMemHigh && number == 0) {
      pool->peak_reserved_bytes = pool->reserved_bytes;
    } else if (attr == cudaMemPoolAttrUsedMemHigh && number == 0) {
      pool->peak_bytes = pool->used_bytes.load();
    } else {
      fail(cudaErrorInvalidValue, "of the pool's counts only the peaks can be set, and only to 0");
    }
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t memPool, cudaMemPoolAttr attr, void* value) {
  return pool_call([&] {
    const PoolPtr pool = pools()[memPool];
    if (is_switch(attr)) {
      required(static_cast<int*>(value), "value") = pool->attributes[attr];
    } else {
      update_reserve(*pool);
      const uint64_t counts[] = {pool->attributes[cudaMemPoolAttrReleaseThreshold], pool->reserved_bytes,
                                 pool->peak_reserved_bytes, pool->used_bytes, pool->peak_bytes};
      required(static_cast<uint64_t*>(value), "value") = counts[attr - cudaMemPoolAttrReleaseThreshold];
    }
  });
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t memPool, const cudaMemAccessDesc* descList, size_t count) {
  return pool_call([&] { set_access(*pools()[memPool], descList, count); });
}

cudaError_t cudaMemPoolGetAccess(cudaMemAccessFlags* flags, cudaMemPool_t memPool, cudaMemLocation* location) {
  return pool_call([&] {
    check_exists(required(location, "location"));
    if (location->type == cudaMemLocationTypeInvalid) fail(cudaErrorInvalidValue, "the location has no type");
    required(flags, "flags") = static_cast<cudaMemAccessFlags>(pools()[memPool]->access[location_of(*location)]);
  });
}
