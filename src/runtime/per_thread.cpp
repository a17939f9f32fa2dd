// The twin entry points of files built with --default-stream per-thread: one for each __ANYWARP_STREAMED declaration.
#include <tuple>

#include "cuda.h"
#include "runtime/call.hpp"

namespace {

template <size_t index, class Result, class... Parameters>
std::tuple_element_t<index, std::tuple<Parameters...>> parameter_of(Result (*)(Parameters...));

template <class Function, class... Arguments>
auto with_per_thread_default(Function function, Arguments... arguments) {
  bool& choice = anywarp::runtime::this_thread().has_per_thread_default;
  choice = true;
  const auto result = function(arguments...);
  choice = false;
  return result;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FIRST_1(each, name) each(name, 0)
#define FIRST_2(each, name) FIRST_1(each, name), each(name, 1)
#define FIRST_3(each, name) FIRST_2(each, name), each(name, 2)
#define FIRST_4(each, name) FIRST_3(each, name), each(name, 3)
#define FIRST_5(each, name) FIRST_4(each, name), each(name, 4)
#define FIRST_6(each, name) FIRST_5(each, name), each(name, 5)
#define FIRST_7(each, name) FIRST_6(each, name), each(name, 6)
#define FIRST_8(each, name) FIRST_7(each, name), each(name, 7)
#define FIRST_9(each, name) FIRST_8(each, name), each(name, 8)
#define FIRST_10(each, name) FIRST_9(each, name), each(name, 9)
#define FIRST_11(each, name) FIRST_10(each, name), each(name, 10)
#define PARAMETER(name, index) decltype(parameter_of<index>(name)) argument##index
#define ARGUMENT(name, index) argument##index
#define TWIN(name, count)                                                \
  ANYWARP_EXPORT auto name##_ptsz(FIRST_##count(PARAMETER, name)) {      \
    return with_per_thread_default(name, FIRST_##count(ARGUMENT, name)); \
  }
// NOLINTEND(bugprone-macro-parentheses)

TWIN(cudaGetDriverEntryPoint, 4)
TWIN(cudaGetDriverEntryPointByVersion, 5)
TWIN(cuGetProcAddress, 5)
TWIN(cuGetProcAddress_v2, 5)
TWIN(cuMemcpyHtoD, 3)
TWIN(cuMemcpyDtoH, 3)
TWIN(cuMemcpyDtoD, 3)
TWIN(cuMemcpy, 3)
TWIN(cuMemcpyPeer, 5)
TWIN(cuMemcpyPeerAsync, 6)
TWIN(cuEventRecordWithFlags, 3)
TWIN(cuStreamBeginCapture_v2, 2)
TWIN(cuStreamEndCapture, 2)
TWIN(cuStreamIsCapturing, 2)
TWIN(cuStreamGetCaptureInfo_v3, 7)
TWIN(cuGraphInstantiateWithParams, 3)
TWIN(cuGraphUpload, 2)
TWIN(cuGraphLaunch, 2)
TWIN(cuMemcpyHtoDAsync, 4)
TWIN(cuMemcpyDtoHAsync, 4)
TWIN(cuMemcpyDtoDAsync, 4)
TWIN(cuMemcpyAsync, 4)
TWIN(cuMemcpyBatchAsync, 8)
TWIN(cuMemsetD8, 3)
TWIN(cuMemsetD16, 3)
TWIN(cuMemsetD32, 3)
TWIN(cuMemsetD8Async, 4)
TWIN(cuMemsetD16Async, 4)
TWIN(cuMemsetD32Async, 4)
TWIN(cuMemAllocFromPoolAsync, 4)
TWIN(cuMemAllocAsync, 3)
TWIN(cuMemFreeAsync, 2)
TWIN(cuStreamQuery, 1)
TWIN(cuStreamSynchronize, 1)
TWIN(cuStreamWaitEvent, 3)
TWIN(cuStreamAddCallback, 4)
TWIN(cuStreamGetCtx, 2)
TWIN(cuStreamGetCtx_v2, 3)
TWIN(cuStreamGetDevice, 2)
TWIN(cuStreamGetPriority, 2)
TWIN(cuStreamGetFlags, 2)
TWIN(cuStreamGetId, 2)
TWIN(cuLaunchHostFunc, 3)
TWIN(cuEventRecord, 2)
TWIN(cuLaunchKernel, 11)
TWIN(cuLaunchCooperativeKernel, 10)
TWIN(cuLaunchKernelEx, 4)
TWIN(cuMemcpy2D, 1)
TWIN(cuMemcpy2DUnaligned, 1)
TWIN(cuMemcpy2DAsync, 2)
TWIN(cuMemcpy3D, 1)
TWIN(cuMemcpy3DAsync, 2)

// By hand, since the name is overloaded.
ANYWARP_EXPORT CUresult cuMemPrefetchAsync_ptsz(CUdeviceptr devPtr, size_t count, CUmemLocation location,
                                                unsigned flags, CUstream hStream) {
  return cuMemPrefetchAsync(devPtr, count, location, flags, hStream ? hStream : CU_STREAM_PER_THREAD);
}

TWIN(cudaMemcpy, 4)
TWIN(cudaMemcpyAsync, 5)
TWIN(cudaMemcpy2D, 7)
TWIN(cudaMemcpy2DAsync, 8)
TWIN(cudaMemcpy3D, 1)
TWIN(cudaMemcpy3DAsync, 2)
TWIN(cudaMemcpyPeerAsync, 6)
TWIN(cudaMemcpy3DPeerAsync, 2)
TWIN(cudaMemcpyBatchAsync, 8)
TWIN(cudaMemcpyToSymbol, 5)
TWIN(cudaMemcpyFromSymbol, 5)
TWIN(cudaMemcpyToSymbolAsync, 6)
TWIN(cudaMemcpyFromSymbolAsync, 6)
TWIN(cudaMemset, 3)
TWIN(cudaMemsetAsync, 4)
TWIN(cudaMemset2D, 5)
TWIN(cudaMemset2DAsync, 6)
TWIN(cudaMemset3D, 3)
TWIN(cudaMemset3DAsync, 4)
TWIN(cudaStreamBeginCapture, 2)
TWIN(cudaStreamBeginCaptureToGraph, 6)
TWIN(cudaStreamUpdateCaptureDependencies, 5)
TWIN(cudaStreamEndCapture, 2)
TWIN(cudaStreamIsCapturing, 2)
TWIN(cudaStreamGetCaptureInfo, 7)
TWIN(cudaGraphUpload, 2)
TWIN(cudaGraphLaunch, 2)
TWIN(__cudaPushCallConfiguration, 4)
TWIN(cudaLaunchKernel, 6)
TWIN(cudaLaunchCooperativeKernel, 6)
TWIN(cudaLaunchKernelExC, 3)
TWIN(cudaStreamSetAttribute, 3)
TWIN(cudaStreamGetAttribute, 3)
TWIN(cudaMemPrefetchAsync, 5)
TWIN(cudaStreamAttachMemAsync, 4)
TWIN(cudaMallocAsync, 3)
TWIN(cudaMallocFromPoolAsync, 4)
TWIN(cudaFreeAsync, 2)
TWIN(cudaStreamGetFlags, 2)
TWIN(cudaStreamGetPriority, 2)
TWIN(cudaStreamGetId, 2)
TWIN(cudaStreamGetDevice, 2)
TWIN(cudaStreamQuery, 1)
TWIN(cudaStreamSynchronize, 1)
TWIN(cudaStreamWaitEvent, 3)
TWIN(cudaStreamAddCallback, 4)
TWIN(cudaLaunchHostFunc, 3)
TWIN(cudaEventRecord, 2)
TWIN(cudaEventRecordWithFlags, 3)
TWIN(cudaMemcpy2DArrayToArray, 9)
TWIN(cudaMemcpyToArray, 6)
TWIN(cudaMemcpyFromArray, 6)
TWIN(cudaMemcpy2DToArray, 8)
TWIN(cudaMemcpy2DFromArray, 8)
TWIN(cudaMemcpy2DToArrayAsync, 9)
TWIN(cudaMemcpy2DFromArrayAsync, 9)
