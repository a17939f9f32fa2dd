#include <cstring>

#include "device/streams/transfer.hpp"
#include "runtime/driver/call.hpp"
#include "runtime/handles.hpp"

using namespace anywarp;
using namespace anywarp::runtime;
using device::Allocation;
using device::MemoryKind;

namespace {

CUresult fill(CUdeviceptr to, uint32_t value, unsigned element_bytes, size_t count, CUstream stream,
              device::Timing timing = device::Timing::asynchronous, const char* name = __builtin_FUNCTION()) {
  return driver_call(
      [&] {
        if (count > SIZE_MAX / element_bytes) fail(cudaErrorInvalidValue, "{} elements fit in no allocation", count);
        perform(device::Fill{{pointer_to(to)}, {count * element_bytes}, value, element_bytes}, stream_of(stream),
                timing);
      },
      name);
}

bool is_reachable(const Allocation& allocation) {
  return device::memory().is_reachable(allocation, current_device().ordinal);
}

// Where the runtime API gives a null pointer.
CUresult refuse_no_bytes(const char* name = __builtin_FUNCTION()) {
  return context_call([](Context&) { fail(cudaErrorInvalidValue, "the size is 0"); }, name);
}

// Most are zero for a pointer that CUDA does not know.
void give_attribute(void* out, CUpointer_attribute attribute, uint64_t address,
                    const std::optional<Allocation>& found) {
  const Allocation allocation = found.value_or(Allocation{});
  const auto write = [&](auto value) {
    std::memcpy(&required(static_cast<char*>(out), "data"), &value,
                sizeof value);  // NOLINT(bugprone-sizeof-expression)
  };
  const auto give = [&](auto value) { write(found ? value : decltype(value){}); };
  const bool is_on_host = allocation.kind == MemoryKind::pinned || allocation.kind == MemoryKind::registered;
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT: return give(handle_of_context(allocation.context));
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE: return give(is_on_host ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE);
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: return give(is_reachable(allocation) ? address : 0);
    case CU_POINTER_ATTRIBUTE_HOST_POINTER: return write(found && found->kind == MemoryKind::device ? 0 : address);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED: return give(int{allocation.kind == MemoryKind::managed});
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: return write(found ? found->device : cudaInvalidDeviceId);
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: return found ? write(found->address) : void();
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE: return found ? write(found->bytes) : void();
    case CU_POINTER_ATTRIBUTE_MAPPED: return give(1);
    case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE: return give(allocation.pool ? allocation.pool->handle : nullptr);
  }
  if (attribute < CU_POINTER_ATTRIBUTE_CONTEXT)
    fail(cudaErrorInvalidValue, "{} is no pointer attribute", int{attribute});
  fail(cudaErrorNotSupported, "pointer attribute {} is not supported", int{attribute});
}

}  // namespace

CUresult cuMemAlloc(CUdeviceptr* dptr, size_t bytesize) {
  return bytesize == 0 ? refuse_no_bytes() : forward_in_context(cudaMalloc, twin<void*>(dptr), bytesize);
}

CUresult cuMemAllocManaged(CUdeviceptr* dptr, size_t bytesize, unsigned flags) {
  if (bytesize == 0) return refuse_no_bytes();
  return forward_in_context(cudaMallocManaged, twin<void*>(dptr), bytesize, flags);
}

CUresult cuMemAllocHost(void** pp, size_t bytesize) { return forward_in_context(cudaMallocHost, pp, bytesize); }

CUresult cuMemAllocPitch(CUdeviceptr* dptr, size_t* pPitch, size_t widthInBytes, size_t height,
                         unsigned elementSizeBytes) {
  if (elementSizeBytes != 4 && elementSizeBytes != 8 && elementSizeBytes != 16) {
    return context_call([&](Context&) {
      fail(cudaErrorInvalidValue, "elementSizeBytes is {}: it must be 4, 8 or 16", elementSizeBytes);
    });
  }
  if (widthInBytes == 0 || height == 0) return refuse_no_bytes();
  return forward_in_context(cudaMallocPitch, twin<void*>(dptr), pPitch, widthInBytes, height);
}

CUresult cuMemHostAlloc(void** pp, size_t bytesize, unsigned flags) {
  return forward_in_context(cudaHostAlloc, pp, bytesize, flags);
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr* pdptr, void* p, unsigned flags) {
  return forward_in_context(cudaHostGetDevicePointer, twin<void*>(pdptr), p, flags);
}

CUresult cuMemHostGetFlags(unsigned* pFlags, void* p) { return forward_in_context(cudaHostGetFlags, pFlags, p); }

CUresult cuMemHostRegister(void* p, size_t bytesize, unsigned flags) {
  return forward_in_context(cudaHostRegister, p, bytesize, flags);
}

CUresult cuMemHostUnregister(void* p) { return forward(cudaHostUnregister, p); }

CUresult cuMemAdvise(CUdeviceptr devPtr, size_t count, CUmem_advise advice, CUmemLocation location) {
  return forward(cudaMemAdvise, pointer_to(devPtr), count, static_cast<cudaMemoryAdvise>(advice),
                 *twin<cudaMemLocation>(&location));
}

CUresult cuMemPrefetchAsync(CUdeviceptr devPtr, size_t count, CUmemLocation location, unsigned flags,
                            CUstream hStream) {
  return forward(cudaMemPrefetchAsync, pointer_to(devPtr), count, *twin<cudaMemLocation>(&location), flags, hStream);
}

CUresult cuMemFree(CUdeviceptr dptr) { return forward(cudaFree, pointer_to(dptr)); }

CUresult cuMemFreeHost(void* p) { return forward(cudaFreeHost, p); }

CUresult cuMemGetAddressRange(CUdeviceptr* pbase, size_t* psize, CUdeviceptr dptr) {
  return context_call([&](Context&) {
    const auto allocation = device::memory().find(dptr);
    if (!allocation) fail(cudaErrorSymbolNotFound, "{:#x} is in no allocation", dptr);
    if (pbase) *pbase = allocation->address;
    if (psize) *psize = allocation->bytes;
  });
}

CUresult cuMemGetInfo(size_t* free, size_t* total) { return forward_in_context(cudaMemGetInfo, free, total); }

// Failing is how it says "pageable host memory", so that is not reported.
CUresult cuPointerGetAttribute(void* data, CUpointer_attribute attribute, CUdeviceptr ptr) {
  return driver_query([&] {
    const auto allocation = device::memory().find(ptr);
    if (!allocation) return cudaErrorInvalidValue;
    if (attribute == CU_POINTER_ATTRIBUTE_DEVICE_POINTER) need_context();
    give_attribute(data, attribute, ptr, allocation);
    const bool lacks_it = attribute == CU_POINTER_ATTRIBUTE_HOST_POINTER
                              ? allocation->kind == MemoryKind::device
                              : attribute == CU_POINTER_ATTRIBUTE_DEVICE_POINTER && !is_reachable(*allocation);
    return lacks_it ? cudaErrorInvalidValue : cudaSuccess;
  });
}

CUresult cuPointerGetAttributes(unsigned numAttributes, CUpointer_attribute* attributes, void** data, CUdeviceptr ptr) {
  return driver_query([&] {
    if (numAttributes == 0) fail(cudaErrorInvalidValue, "numAttributes is 0");
    const auto allocation = device::memory().find(ptr);
    for (unsigned index = 0; index < numAttributes; ++index)
      give_attribute((&required(data, "data"))[index], (&required(attributes, "attributes"))[index], ptr, allocation);
  });
}

CUresult cuMemcpyHtoD(CUdeviceptr dstDevice, const void* srcHost, size_t byteCount) {
  return forward(cudaMemcpy, pointer_to(dstDevice), srcHost, byteCount, cudaMemcpyHostToDevice);
}

CUresult cuMemcpyDtoH(void* dstHost, CUdeviceptr srcDevice, size_t byteCount) {
  return forward(cudaMemcpy, dstHost, pointer_to(srcDevice), byteCount, cudaMemcpyDeviceToHost);
}

CUresult cuMemcpyDtoD(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t byteCount) {
  return forward(cudaMemcpy, pointer_to(dstDevice), pointer_to(srcDevice), byteCount, cudaMemcpyDeviceToDevice);
}

CUresult cuMemcpy(CUdeviceptr dst, CUdeviceptr src, size_t byteCount) {
  return forward(cudaMemcpy, pointer_to(dst), pointer_to(src), byteCount, cudaMemcpyDefault);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void* srcHost, size_t byteCount, CUstream hStream) {
  return forward(cudaMemcpyAsync, pointer_to(dstDevice), srcHost, byteCount, cudaMemcpyHostToDevice, hStream);
}

CUresult cuMemcpyDtoHAsync(void* dstHost, CUdeviceptr srcDevice, size_t byteCount, CUstream hStream) {
  return forward(cudaMemcpyAsync, dstHost, pointer_to(srcDevice), byteCount, cudaMemcpyDeviceToHost, hStream);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t byteCount, CUstream hStream) {
  return forward(cudaMemcpyAsync, pointer_to(dstDevice), pointer_to(srcDevice), byteCount, cudaMemcpyDeviceToDevice,
                 hStream);
}

CUresult cuMemcpyAsync(CUdeviceptr dst, CUdeviceptr src, size_t byteCount, CUstream hStream) {
  return forward(cudaMemcpyAsync, pointer_to(dst), pointer_to(src), byteCount, cudaMemcpyDefault, hStream);
}

// An address tells its context.
CUresult cuMemcpyPeer(CUdeviceptr dstDevice, CUcontext, CUdeviceptr srcDevice, CUcontext, size_t byteCount) {
  return cuMemcpyDtoD(dstDevice, srcDevice, byteCount);
}

CUresult cuMemcpyPeerAsync(CUdeviceptr dstDevice, CUcontext, CUdeviceptr srcDevice, CUcontext, size_t byteCount,
                           CUstream hStream) {
  return cuMemcpyDtoDAsync(dstDevice, srcDevice, byteCount, hStream);
}

CUresult cuMemcpyBatchAsync(CUdeviceptr* dsts, CUdeviceptr* srcs, size_t* sizes, size_t count,
                            CUmemcpyAttributes* attrs, size_t* attrsIdxs, size_t numAttrs, CUstream hStream) {
  return forward(cudaMemcpyBatchAsync, twin<void*>(dsts), twin<const void*>(srcs), sizes, count,
                 twin<cudaMemcpyAttributes>(attrs), attrsIdxs, numAttrs, hStream);
}

CUresult cuMemsetD8(CUdeviceptr dstDevice, unsigned char value, size_t count) {
  return fill(dstDevice, value, 1, count, nullptr, device::Timing::synchronous);
}

CUresult cuMemsetD16(CUdeviceptr dstDevice, unsigned short value, size_t count) {
  return fill(dstDevice, value, 2, count, nullptr, device::Timing::synchronous);
}

CUresult cuMemsetD32(CUdeviceptr dstDevice, unsigned value, size_t count) {
  return fill(dstDevice, value, 4, count, nullptr, device::Timing::synchronous);
}

CUresult cuMemsetD8Async(CUdeviceptr dstDevice, unsigned char value, size_t count, CUstream hStream) {
  return fill(dstDevice, value, 1, count, hStream);
}

CUresult cuMemsetD16Async(CUdeviceptr dstDevice, unsigned short value, size_t count, CUstream hStream) {
  return fill(dstDevice, value, 2, count, hStream);
}

CUresult cuMemsetD32Async(CUdeviceptr dstDevice, unsigned value, size_t count, CUstream hStream) {
  return fill(dstDevice, value, 4, count, hStream);
}

CUresult cuDeviceGetDefaultMemPool(CUmemoryPool* pool, CUdevice dev) {
  return forward(cudaDeviceGetDefaultMemPool, pool, dev);
}

CUresult cuDeviceGetMemPool(CUmemoryPool* pool, CUdevice dev) { return forward(cudaDeviceGetMemPool, pool, dev); }

CUresult cuDeviceSetMemPool(CUdevice dev, CUmemoryPool pool) { return forward(cudaDeviceSetMemPool, dev, pool); }

CUresult cuMemGetDefaultMemPool(CUmemoryPool* pool, CUmemLocation* location, CUmemAllocationType type) {
  return forward(cudaMemGetDefaultMemPool, pool, twin<cudaMemLocation>(location),
                 static_cast<cudaMemAllocationType>(type));
}

CUresult cuMemPoolCreate(CUmemoryPool* pool, const CUmemPoolProps* poolProps) {
  return forward(cudaMemPoolCreate, pool, twin<const cudaMemPoolProps>(poolProps));
}

CUresult cuMemPoolDestroy(CUmemoryPool pool) { return forward(cudaMemPoolDestroy, pool); }

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t minBytesToKeep) {
  return forward(cudaMemPoolTrimTo, pool, minBytesToKeep);
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attr, void* value) {
  return forward(cudaMemPoolSetAttribute, pool, static_cast<cudaMemPoolAttr>(attr), value);
}

CUresult cuMemPoolGetAttribute(CUmemoryPool pool, CUmemPool_attribute attr, void* value) {
  return forward(cudaMemPoolGetAttribute, pool, static_cast<cudaMemPoolAttr>(attr), value);
}

CUresult cuMemPoolSetAccess(CUmemoryPool pool, const CUmemAccessDesc* map, size_t count) {
  return forward(cudaMemPoolSetAccess, pool, twin<const cudaMemAccessDesc>(map), count);
}

CUresult cuMemPoolGetAccess(CUmemAccess_flags* flags, CUmemoryPool pool, CUmemLocation* location) {
  return forward(cudaMemPoolGetAccess, twin<cudaMemAccessFlags>(flags), pool, twin<cudaMemLocation>(location));
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr* dptr, size_t bytesize, CUmemoryPool pool, CUstream hStream) {
  return forward(cudaMallocFromPoolAsync, twin<void*>(dptr), bytesize, pool, hStream);
}

CUresult cuMemAllocAsync(CUdeviceptr* dptr, size_t bytesize, CUstream hStream) {
  return forward(cudaMallocAsync, twin<void*>(dptr), bytesize, hStream);
}

CUresult cuMemFreeAsync(CUdeviceptr dptr, CUstream hStream) {
  return forward(cudaFreeAsync, pointer_to(dptr), hStream);
}
