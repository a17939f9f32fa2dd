// Functions and errors by name.
#include <dlfcn.h>

#include <algorithm>
#include <ranges>
#include <string>

#include "device/error_names.hpp"
#include "runtime/driver/call.hpp"
#include "runtime/driver/refusals.hpp"
#include "runtime/driver/versions.hpp"

using namespace anywarp;
using namespace anywarp::runtime;

namespace {

void* own_function(const std::string& symbol) {
  Dl_info self{};
  static void* const library =
      dladdr(reinterpret_cast<void*>(&own_function), &self) ? dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  return library ? dlsym(library, symbol.c_str()) : nullptr;
}

CUdriverProcAddressQueryResult find_function(void*& function, const std::string& name, int version,
                                             bool is_per_thread) {
  const auto refuse = [&](CUdriverProcAddressQueryResult outcome, const std::string& cause) {
    device::report("cuGetProcAddress", {cudaErrorSymbolNotFound, cause});
    return outcome;
  };
  function = nullptr;
  const std::vector<Form> forms = forms_of(name);
  if (forms.empty()) {
    if (!is_lacking_function(name)) return refuse(CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND, "the driver has no " + name);
    function = refusal_of(name);
    return CU_GET_PROC_ADDRESS_SUCCESS;
  }
  const auto newer = std::ranges::upper_bound(forms, version, {}, &Form::version);
  if (newer == forms.begin()) {
    return refuse(CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT,
                  fmt::format("{} came with version {}, and {} was asked for", name, newer->version, version));
  }
  const Form& form = *std::prev(newer);
  function = form.adaptor;
  if (!function && !form.symbol.empty() && is_per_thread && name != "cuGetProcAddress")
    function = own_function(form.symbol + "_ptsz");
  if (!function && !form.symbol.empty()) function = own_function(form.symbol);
  if (!function) function = refusal_of(fmt::format("{} in its form of version {}", name, form.version));
  return CU_GET_PROC_ADDRESS_SUCCESS;
}

#define __ANYWARP_DRIVER_ERROR(name, code) {CUDA_ERROR_##name, "CUDA_ERROR_" #name},
constexpr std::pair<CUresult, const char*> error_names[] = {
#include "anywarp/api/driver_errors.inc"
    {CUDA_SUCCESS, "CUDA_SUCCESS"}};

const char* name_of_error(CUresult error) {
  const auto* found = std::ranges::find(error_names, error, &std::pair<CUresult, const char*>::first);
  cudaGetErrorName(static_cast<cudaError_t>(error));  // Notes that the program has seen the error.
  return found == std::end(error_names) ? nullptr : found->second;
}

}  // namespace

CUresult cuGetProcAddress_v2(const char* symbol, void** pfn, int cudaVersion, cuuint64_t flags,
                             CUdriverProcAddressQueryResult* symbolStatus) try {
  const std::string name = &required(symbol, "symbol");
  void*& function = required(pfn, "pfn");
  if (flags > (CU_GET_PROC_ADDRESS_LEGACY_STREAM | CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM))
    fail(cudaErrorInvalidValue, "unknown flags {:#x}", flags);
  // This is how bindings learn what the driver has, so it is not worth a message.
  if (cudaVersion > CUDA_VERSION) return CUDA_ERROR_INVALID_VALUE;
  const bool is_per_thread = flags == CU_GET_PROC_ADDRESS_DEFAULT
                                 ? this_thread().has_per_thread_default
                                 : flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;
  const CUdriverProcAddressQueryResult outcome = find_function(function, name, cudaVersion, is_per_thread);
  if (symbolStatus) *symbolStatus = outcome;
  return CUDA_SUCCESS;
} catch (const device::Failure& failure) {
  device::report("cuGetProcAddress", failure);
  return static_cast<CUresult>(failure.code);
}

CUresult cuGetProcAddress(const char* symbol, void** pfn, int cudaVersion, cuuint64_t flags,
                          CUdriverProcAddressQueryResult* symbolStatus) {
  return cuGetProcAddress_v2(symbol, pfn, cudaVersion, flags, symbolStatus);
}

cudaError_t cudaGetDriverEntryPointByVersion(const char* symbol, void** funcPtr, unsigned cudaVersion,
                                             unsigned long long flags, cudaDriverEntryPointQueryResult* driverStatus) {
  return api_query([&] {
    const auto status = static_cast<cudaError_t>(cuGetProcAddress_v2(
        symbol, funcPtr, static_cast<int>(cudaVersion), flags, twin<CUdriverProcAddressQueryResult>(driverStatus)));
    if (status != cudaSuccess) throw device::Failure{status, ""};
  });
}

cudaError_t cudaGetDriverEntryPoint(const char* symbol, void** funcPtr, unsigned long long flags,
                                    cudaDriverEntryPointQueryResult* driverStatus) {
  return cudaGetDriverEntryPointByVersion(symbol, funcPtr, CUDART_VERSION, flags, driverStatus);
}

CUresult cuGetErrorName(CUresult error, const char** pStr) {
  return pStr && (*pStr = name_of_error(error)) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult error, const char** pStr) {
  const CUresult status = cuGetErrorName(error, pStr);
  if (status != CUDA_SUCCESS) return status;
  *pStr = error == CUDA_ERROR_CONTEXT_ALREADY_CURRENT ? "context already current"
          : error == CUDA_ERROR_KEY_ROTATION          ? "an error happened during the key rotation sequence"
                                                      : device::error_text(static_cast<cudaError_t>(error));
  return status;
}
