// The runtime API as kernels call it. Children run after their parent, one at a time, so all streams but the tail's are
// alike, and events have nothing to do.
#pragma once
#pragma clang system_header

#define cudaStreamTailLaunch ((cudaStream_t)0x3)
#define cudaStreamFireAndForget ((cudaStream_t)0x4)

#ifdef __CUDACC_RDC__
namespace __anywarp {

struct child_launch {
  void *function, *parameters;
  size_t parameter_bytes;
  dim3 grid, block;
  unsigned shared_bytes, is_tail;
};

extern "C" __device__ cudaError_t __anywarp_launch(const child_launch* launch);
extern "C" __device__ cudaError_t __anywarp_swap_error(cudaError_t error);
extern "C" __device__ int __anywarp_attribute(int attribute);  // 0 asks for the device's number.

__ANYWARP_DEVICE cudaError_t noted(cudaError_t status) {
  if (status != cudaSuccess) __anywarp_swap_error(status);
  return status;
}

__ANYWARP_DEVICE cudaError_t valid_if(bool holds) { return noted(holds ? cudaSuccess : cudaErrorInvalidValue); }

struct byte_range {
  char* to;
  const char* from;  // Null for zeros.
  size_t count;
};

// A template, so that only a file that needs it has it.
template <class _Range>
__global__ void write_bytes(_Range range) {
  for (size_t index = threadIdx.x; index < range.count; index += blockDim.x)
    range.to[index] = range.from ? range.from[index] : 0;
}

template <class _Range>
__ANYWARP_DEVICE cudaError_t write_later(_Range range, cudaStream_t stream) {
  const child_launch launch{(void*)write_bytes<_Range>, &range, sizeof range, 1, 32, 0, stream == cudaStreamTailLaunch};
  return noted(__anywarp_launch(&launch));
}

}  // namespace __anywarp

// The buffer lies behind its size.
__ANYWARP_DEVICE void* cudaGetParameterBuffer(size_t, size_t size) {
  size_t* start = (size_t*)malloc(16 + size);
  if (!start) return __anywarp::noted(cudaErrorLaunchPendingCountExceeded), nullptr;
  return *start = size, start + 2;
}

__ANYWARP_DEVICE cudaError_t cudaLaunchDevice(void* func, void* parameterBuffer, dim3 gridDimension,
                                              dim3 blockDimension, unsigned sharedMemSize, cudaStream_t stream) {
  size_t* start = parameterBuffer ? (size_t*)parameterBuffer - 2 : nullptr;
  const __anywarp::child_launch launch{func,
                                       parameterBuffer,
                                       start ? *start : 0,
                                       gridDimension,
                                       blockDimension,
                                       sharedMemSize,
                                       stream == cudaStreamTailLaunch};
  const cudaError_t status = __anywarp::__anywarp_launch(&launch);
  free(start);
  return __anywarp::noted(status);
}

__ANYWARP_DEVICE cudaError_t cudaGetLastError() { return __anywarp::__anywarp_swap_error(cudaSuccess); }
__ANYWARP_DEVICE cudaError_t cudaPeekAtLastError() { return __anywarp::noted(cudaGetLastError()); }

#define __ANYWARP_DEVICE_ERRORS(row)                                           \
  row(cudaSuccess, "no error") row(cudaErrorInvalidValue, "invalid argument")  \
      row(cudaErrorMemoryAllocation, "out of memory")                          \
          row(cudaErrorInvalidConfiguration, "invalid configuration argument") \
              row(cudaErrorInvalidDevice, "invalid device ordinal")            \
                  row(cudaErrorLaunchPendingCountExceeded,                     \
                      "launch failed because launch would exceed cudaLimitDevRuntimePendingLaunchCount")
#define __ANYWARP_NAME(code, text) error == code ? #code:
#define __ANYWARP_TEXT(code, text) error == code ? text:
__ANYWARP_DEVICE const char* cudaGetErrorName(cudaError_t error) {
  return __ANYWARP_DEVICE_ERRORS(__ANYWARP_NAME) "unrecognized error code";
}
__ANYWARP_DEVICE const char* cudaGetErrorString(cudaError_t error) {
  return __ANYWARP_DEVICE_ERRORS(__ANYWARP_TEXT) "unrecognized error code";
}
#undef __ANYWARP_DEVICE_ERRORS
#undef __ANYWARP_NAME
#undef __ANYWARP_TEXT

__ANYWARP_DEVICE cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) {
  return *stream = (cudaStream_t)0x10, cudaSuccess;
}
__ANYWARP_DEVICE cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return __anywarp::valid_if(stream == (cudaStream_t)0x10);
}
__ANYWARP_DEVICE cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return *event = (cudaEvent_t)0x10, __anywarp::valid_if(flags == cudaEventDisableTiming);
}
__ANYWARP_DEVICE cudaError_t cudaEventDestroy(cudaEvent_t event) { return __anywarp::valid_if(event); }
__ANYWARP_DEVICE cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream = 0) {
  return __anywarp::valid_if(event && stream != cudaStreamTailLaunch && stream != cudaStreamFireAndForget);
}
__ANYWARP_DEVICE cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned = 0) {
  return cudaEventRecord(event, stream);
}

__ANYWARP_DEVICE cudaError_t cudaMalloc(void** pointer, size_t size) {
  *pointer = malloc(size);
  asm volatile("" ::"l"(*pointer));  // Memory that nothing uses would be taken to be there.
  return __anywarp::noted(*pointer || size == 0 ? cudaSuccess : cudaErrorMemoryAllocation);
}
template <class _Value>
__ANYWARP_DEVICE cudaError_t cudaMalloc(_Value** pointer, size_t size) {
  return cudaMalloc((void**)pointer, size);
}
__ANYWARP_DEVICE cudaError_t cudaFree(void* pointer) { return free(pointer), cudaSuccess; }

template <class _Range = __anywarp::byte_range>
__ANYWARP_DEVICE cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t count, cudaMemcpyKind kind,
                                             cudaStream_t stream = 0) {
  if (kind != cudaMemcpyDeviceToDevice && kind != cudaMemcpyDefault) return __anywarp::valid_if(false);
  return __anywarp::write_later(_Range{(char*)to, (const char*)from, count}, stream);
}
// With CUDA 13.0, a GPU writes zeros whatever the value.
template <class _Range = __anywarp::byte_range>
__ANYWARP_DEVICE cudaError_t cudaMemsetAsync(void* to, int, size_t count, cudaStream_t stream = 0) {
  return __anywarp::write_later(_Range{(char*)to, nullptr, count}, stream);
}

__ANYWARP_DEVICE cudaError_t cudaGetDevice(int* device) {
  return *device = __anywarp::__anywarp_attribute(0), cudaSuccess;
}
__ANYWARP_DEVICE cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int) {
  return __anywarp::valid_if(attribute > 0 && (*value = __anywarp::__anywarp_attribute(attribute)) >= 0);
}
#endif
