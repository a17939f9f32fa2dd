// Functions and errors by name.
#include <dlfcn.h>

#include <string>

#include "runtime/driver/call.hpp"

using namespace anywarp;
using namespace anywarp::runtime;

namespace {

void* own_function(const std::string& name) {
  Dl_info self{};
  static void* const library =
      dladdr(reinterpret_cast<void*>(&own_function), &self) ? dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  return library && name.starts_with("cu") && !name.starts_with("cuda") ? dlsym(library, name.c_str()) : nullptr;
}

#define __ANYWARP_DRIVER_ERROR(name, code) {CUDA_ERROR_##name, "CUDA_ERROR_" #name},
constexpr std::pair<CUresult, const char*> error_names[] = {
#include "anywarp/api/driver_errors.inc"
    {CUDA_SUCCESS, "CUDA_SUCCESS"}};

std::string versioned(const std::string& name, int version) {
  if (name == "cuCtxCreate") return version >= 13000 ? "cuCtxCreate_v4" : "cuCtxCreate_v2";
  return name == "cuStreamGetCtx" && version >= 12050 ? "cuStreamGetCtx_v2" : name;
}

}  // namespace

CUresult cuGetProcAddress_v2(const char* symbol, void** pfn, int cudaVersion, cuuint64_t,
                             CUdriverProcAddressQueryResult* symbolStatus) {
  if (!symbol || !pfn) return CUDA_ERROR_INVALID_VALUE;
  const std::string name = symbol;
  *pfn = own_function(versioned(name, cudaVersion));
  if (symbolStatus) *symbolStatus = *pfn ? CU_GET_PROC_ADDRESS_SUCCESS : CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
  if (!*pfn) device::report("cuGetProcAddress", {cudaErrorSymbolNotFound, name + " is not supported"});
  return CUDA_SUCCESS;
}

CUresult cuGetProcAddress(const char* symbol, void** pfn, int cudaVersion, cuuint64_t flags,
                          CUdriverProcAddressQueryResult* symbolStatus) {
  return cuGetProcAddress_v2(symbol, pfn, cudaVersion, flags, symbolStatus);
}

CUresult cuGetErrorName(CUresult error, const char** pStr) {
  if (!pStr) return CUDA_ERROR_INVALID_VALUE;
  *pStr = cudaGetErrorName(static_cast<cudaError_t>(error));  // For the codes that only the runtime's header names.
  for (const auto& [code, name] : error_names) {
    if (code == error) *pStr = name;
  }
  return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char** pStr) {
  if (!pStr) return CUDA_ERROR_INVALID_VALUE;
  *pStr = cudaGetErrorString(static_cast<cudaError_t>(error));
  return CUDA_SUCCESS;
}
