#include <fcntl.h>
#include <sys/mman.h>

#include "device/memory/mappings.hpp"
#include "runtime/driver/call.hpp"
#include "runtime/handles.hpp"
#include "runtime/memory.hpp"

using namespace anywarp;
using namespace anywarp::runtime;
namespace mappings = device::mappings;

namespace {

struct CreatedMemory {
  std::shared_ptr<mappings::Backing> backing;
  CUmemAllocationProp properties;
  uint64_t id = device::new_id();
};

Handles<CreatedMemory, void*>& created_memory() {
  static auto& instance = *new Handles<CreatedMemory, void*>("memory handle", cudaErrorInvalidValue);
  return instance;
}

int device_at(CUmemLocation location) {
  if (location.type == CU_MEM_LOCATION_TYPE_INVALID) fail(cudaErrorInvalidValue, "the location has no type");
  if (location.type != CU_MEM_LOCATION_TYPE_DEVICE)
    fail(cudaErrorNotSupported, "only locations of type CU_MEM_LOCATION_TYPE_DEVICE are supported");
  return device::device(location.id).ordinal;
}

}  // namespace

CUresult cuMemGetAllocationGranularity(size_t* granularity, const CUmemAllocationProp* prop,
                                       CUmemAllocationGranularity_flags option) {
  return driver_call([&] {
    check_flags(option, CU_MEM_ALLOC_GRANULARITY_RECOMMENDED);
    device_at({required(prop, "prop").location.type, 0});
    required(granularity, "granularity") = device::huge_page_bytes;
  });
}

// The address that is asked for is a hint.
CUresult cuMemAddressReserve(CUdeviceptr* ptr, size_t size, size_t alignment, CUdeviceptr addr,
                             unsigned long long flags) {
  return driver_call([&] {
    if (addr % 4096 != 0) fail(cudaErrorInvalidValue, "the address {:#x} is not that of a page", addr);
    check_flags(flags, 0);
    CUdeviceptr& result = required(ptr, "ptr");
    result = mappings::reserve(size, alignment);
  });
}

CUresult cuMemAddressFree(CUdeviceptr ptr, size_t size) {
  return driver_call([&] { mappings::unreserve(ptr, size); });
}

CUresult cuMemCreate(CUmemGenericAllocationHandle* handle, size_t size, const CUmemAllocationProp* prop,
                     unsigned long long flags) {
  return driver_call([&] {
    check_flags(flags, 0);
    CUmemGenericAllocationHandle& result = required(handle, "handle");
    if (required(prop, "prop").type != CU_MEM_ALLOCATION_TYPE_PINNED)
      fail(cudaErrorInvalidValue, "the type must be CU_MEM_ALLOCATION_TYPE_PINNED");
    const CreatedMemory created{std::make_shared<mappings::Backing>(device_at(prop->location), size), *prop};
    result = address_of(created_memory().publish(std::make_shared<CreatedMemory>(created)));
  });
}

CUresult cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp* prop, CUmemGenericAllocationHandle handle) {
  return driver_call([&] { required(prop, "prop") = created_memory()[pointer_to(handle)]->properties; });
}

CUresult cuMemExportToShareableHandle(void* shareable, CUmemGenericAllocationHandle handle,
                                      CUmemAllocationHandleType type, unsigned long long flags) {
  return driver_call([&] {
    check_flags(flags, 0);
    int& result = required(static_cast<int*>(shareable), "the handle");
    const auto created = created_memory()[pointer_to(handle)];
    if (type != CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR || !(created->properties.requestedHandleTypes & type))
      fail(cudaErrorInvalidValue, "the memory must be made and exported with CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR");
    device::sharing::note_other_process();
    result = fcntl(created->backing->file.descriptor(), F_DUPFD_CLOEXEC, 0);
    if (result < 0) fail(cudaErrorOperatingSystem, "cannot make a descriptor (see `ulimit -n`)");
  });
}

CUresult cuMemImportFromShareableHandle(CUmemGenericAllocationHandle* handle, void* shareable,
                                        CUmemAllocationHandleType type) {
  return driver_call([&] {
    CUmemGenericAllocationHandle& result = required(handle, "handle");
    if (type != CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR)
      fail(cudaErrorNotSupported, "only handles of CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR are supported");
    const int owner = this_thread().context ? this_thread().context->device : 0;
    const CreatedMemory created{std::make_shared<mappings::Backing>(owner, static_cast<int>(address_of(shareable))),
                                {CU_MEM_ALLOCATION_TYPE_PINNED, type, {CU_MEM_LOCATION_TYPE_DEVICE, owner}}};
    result = address_of(created_memory().publish(std::make_shared<CreatedMemory>(created)));
  });
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
  return driver_call([&] {
    created_memory()[pointer_to(handle)];
    created_memory().withdraw(pointer_to(handle));
  });
}

CUresult cuMemMap(CUdeviceptr ptr, size_t size, size_t offset, CUmemGenericAllocationHandle handle,
                  unsigned long long flags) {
  return driver_call([&] {
    check_flags(flags, 0);
    if (offset != 0) fail(cudaErrorNotSupported, "the offset must be 0");
    mappings::map(ptr, size, created_memory()[pointer_to(handle)]->backing);
  });
}

CUresult cuMemSetAccess(CUdeviceptr ptr, size_t size, const CUmemAccessDesc* desc, size_t count) {
  static_assert(CU_MEM_ACCESS_FLAGS_PROT_READ == PROT_READ &&
                CU_MEM_ACCESS_FLAGS_PROT_READWRITE == (PROT_READ | PROT_WRITE));
  return driver_call([&] {
    if (count == 0) fail(cudaErrorInvalidValue, "count is 0");
    for (const CUmemAccessDesc& access : std::span(&required(desc, "desc"), count)) {
      if (access.flags == PROT_WRITE || static_cast<unsigned>(access.flags) > CU_MEM_ACCESS_FLAGS_PROT_READWRITE)
        fail(cudaErrorInvalidValue, "{} is no CUmemAccess_flags", int{access.flags});
      if (!exists(*twin<const cudaMemLocation>(&access.location)))
        fail(cudaErrorInvalidValue, "there is no device {}", access.location.id);
      mappings::set_access(ptr, size, device_at(access.location), access.flags);
    }
  });
}

CUresult cuMemUnmap(CUdeviceptr ptr, size_t size) {
  return driver_call([&] { mappings::unmap(ptr, size); });
}
