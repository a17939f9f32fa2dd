// libcuda.so.1, for programs that load the driver by its own name. The runtime has nearly all of it. But there these
// names mean today's forms, and in NVIDIA's driver the first.
#include <cstddef>
#include <cstdint>

#include "anywarp/api/driver_api_types.h"

extern "C" {

CUresult cuGetProcAddress_v2(const char* symbol, void** function, int version, uint64_t flags, void* outcome);
}

namespace {

template <class... Arguments>
CUresult call_form(const char* name, int version, Arguments... arguments) {
  void* function = nullptr;
  cuGetProcAddress_v2(name, &function, version, CU_GET_PROC_ADDRESS_LEGACY_STREAM, nullptr);
  return reinterpret_cast<CUresult (*)(Arguments...)>(function)(arguments...);
}

}  // namespace

extern "C" {

CUresult cuGetProcAddress(const char* symbol, void** function, int version, uint64_t flags) {
  return call_form("cuGetProcAddress", 11030, symbol, function, version, flags);
}

CUresult cuCtxCreate_v3(CUcontext* context, void* affinities, int count, unsigned flags, CUdevice device) {
  return call_form("cuCtxCreate", 11040, context, affinities, count, flags, device);
}

CUresult cuMemAdvise(CUdeviceptr address, size_t bytes, CUmem_advise advice, CUdevice device) {
  return call_form("cuMemAdvise", 8000, address, bytes, advice, device);
}

CUresult cuMemPrefetchAsync(CUdeviceptr address, size_t bytes, CUdevice device, CUstream stream) {
  return call_form("cuMemPrefetchAsync", 8000, address, bytes, device, stream);
}
}
