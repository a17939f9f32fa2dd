// The CUDA part of PyTorch's stable C ABI.
#define USE_CUDA
#include <torch/csrc/stable/c/shim.h>
#undef USE_CUDA

#include "plugin.hpp"

namespace anywarp {
namespace {

template <class Body>
AOTITorchError as_status(Body body) try {
  body();
  return AOTI_TORCH_SUCCESS;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return AOTI_TORCH_FAILURE;
}

c10::cuda::CUDAStream wrapped(void* stream, int32_t device) {
  return c10::cuda::getStreamFromExternal(static_cast<cudaStream_t>(stream), device);
}

}  // namespace

extern "C" {

AOTITorchError aoti_torch_create_cuda_guard(int32_t device, CUDAGuardHandle* guard) {
  return as_status([&] { *guard = reinterpret_cast<CUDAGuardHandle>(new c10::cuda::CUDAGuard(device)); });
}

AOTITorchError aoti_torch_cuda_guard_set_index(CUDAGuardHandle guard, int32_t device) {
  return as_status([&] { reinterpret_cast<c10::cuda::CUDAGuard*>(guard)->set_index(device); });
}

AOTITorchError aoti_torch_delete_cuda_guard(CUDAGuardHandle guard) {
  return as_status([&] { delete reinterpret_cast<c10::cuda::CUDAGuard*>(guard); });
}

AOTITorchError aoti_torch_create_cuda_stream_guard(void* stream, int32_t device, CUDAStreamGuardHandle* guard) {
  return as_status([&] {
    *guard = reinterpret_cast<CUDAStreamGuardHandle>(new c10::cuda::CUDAStreamGuard(wrapped(stream, device)));
  });
}

AOTITorchError aoti_torch_delete_cuda_stream_guard(CUDAStreamGuardHandle guard) {
  return as_status([&] { delete reinterpret_cast<c10::cuda::CUDAStreamGuard*>(guard); });
}

AOTITorchError aoti_torch_get_current_cuda_stream(int32_t device, void** stream) {
  return as_status([&] { *stream = c10::cuda::getCurrentCUDAStream(device).stream(); });
}

AOTITorchError torch_set_current_cuda_stream(void* stream, int32_t device) {
  return as_status([&] { c10::cuda::setCurrentCUDAStream(wrapped(stream, device)); });
}

AOTITorchError torch_get_cuda_stream_from_pool(bool is_high_priority, int32_t device, void** stream) {
  return as_status([&] { *stream = c10::cuda::getStreamFromPool(is_high_priority, device).stream(); });
}

AOTITorchError torch_cuda_stream_synchronize(void* stream, int32_t device) {
  return as_status([&] { wrapped(stream, device).synchronize(); });
}

AOTITorchError torch_get_current_cuda_blas_handle_v2(bool, void** handle) {
  return as_status([&] { *handle = at::cuda::getCurrentCUDABlasHandle(); });
}

AOTITorchError torch_get_current_cuda_blas_handle(void** handle) {
  return torch_get_current_cuda_blas_handle_v2(true, handle);
}

AOTITorchError torch_c10_cuda_check_msg(int32_t error, const char*, const char*, uint32_t, bool, char** message) {
  *message = nullptr;
  if (error == cudaSuccess) return AOTI_TORCH_SUCCESS;
  cudaGetLastError();
  *message = strdup(c10::str("CUDA error: ", cudaGetErrorString(static_cast<cudaError_t>(error))).c_str());
  return AOTI_TORCH_SUCCESS;
}

void torch_c10_cuda_free_error_msg(char* message) { std::free(message); }

// For the stand-ins that build.py writes for the rest of PyTorch's CUDA libraries.
[[noreturn]] void anywarp_torch_refuse(const char* symbol) {
  TORCH_CHECK_NOT_IMPLEMENTED(false, "anywarp: ", c10::demangle(symbol), " is not supported on the CPU");
}
}

}  // namespace anywarp
