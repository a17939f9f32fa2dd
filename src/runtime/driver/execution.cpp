// Streams, events and kernels.
#include <utility>

#include "cuda_profiler_api.h"
#include "device/kernels/launch_limits.hpp"
#include "runtime/driver/call.hpp"
#include "runtime/handles.hpp"
#include "runtime/launch.hpp"

using namespace anywarp;
using namespace anywarp::runtime;

namespace {

// The one that gave out the function. A kernel, which may be passed for one, takes the current one.
Context& context_of_function(CUfunction function) {
  if (!function) fail(cudaErrorInvalidResourceHandle, "the function is null");
  for (Context* context : device::contexts()) {
    if (context->modules.has_bound(function)) return *context;
  }
  return need_context();
}

template <class Call>
CUresult in_context_of(CUfunction function, Call call, const char* name = __builtin_FUNCTION()) {
  Context* context = nullptr;
  if (const CUresult status = driver_call([&] { context = &context_of_function(function); }, name)) return status;
  const InContext scope(*context);
  return call();
}

template <class... Parameters, class... Arguments>
CUresult forward_for(CUfunction function, cudaError_t (*twin)(Parameters...), Arguments... arguments) {
  return in_context_of(function, [&] { return forward(twin, arguments...); }, "a driver call");
}

// Reads `kern` only if there is no `func`, since the struct had no such member before CUDA 12.
template <class... Parameters, class... Arguments>
CUresult forward_launch(const CUDA_KERNEL_NODE_PARAMS* launch, cudaError_t (*twin)(Parameters...),
                        Arguments... arguments) {
  if (!launch) return driver_call([] { fail(cudaErrorInvalidValue, "nodeParams is a null pointer"); }, "a driver call");
  const cudaKernelNodeParams converted{launch->func ? static_cast<void*>(launch->func) : launch->kern,
                                       {launch->gridDimX, launch->gridDimY, launch->gridDimZ},
                                       {launch->blockDimX, launch->blockDimY, launch->blockDimZ},
                                       launch->sharedMemBytes,
                                       launch->kernelParams,
                                       launch->extra};
  return forward_for(static_cast<CUfunction>(converted.func), twin, arguments..., &converted);
}

void check_kernel(CUkernel kernel) {
  if (!device::is_kernel(kernel))
    fail(cudaErrorInvalidResourceHandle, "the kernel {}", kernel ? "was unloaded, or never loaded" : "is null");
}

// For a question about a kernel, which needs no context to be current or active.
template <class Call>
CUresult on_device(CUdevice ordinal, CUkernel kernel, Call call, const char* name = __builtin_FUNCTION()) {
  Context* primary = nullptr;
  const auto find = [&] {
    check_kernel(kernel);
    primary = &device::device(ordinal).primary;
  };
  if (const CUresult status = driver_call(find, name)) return status;
  const Context* current = this_thread().context;
  if (current && current->device == ordinal) return call();
  const InContext scope(*primary);
  return call();
}

cudaLaunchConfig_t to_runtime(const CUlaunchConfig& config) {
  return {{config.gridDimX, config.gridDimY, config.gridDimZ},
          {config.blockDimX, config.blockDimY, config.blockDimZ},
          config.sharedMemBytes,
          config.hStream,
          twin<cudaLaunchAttribute>(config.attrs),
          config.numAttrs};
}

CUresult give_function_attribute(int* value, CUfunction_attribute attribute, const void* function) {
  cudaFuncAttributes a{};
  if (const CUresult status = forward(cudaFuncGetAttributes, &a, function)) return status;
  const int values[] = {a.maxThreadsPerBlock,
                        static_cast<int>(a.sharedSizeBytes),
                        static_cast<int>(a.constSizeBytes),
                        static_cast<int>(a.localSizeBytes),
                        a.numRegs,
                        a.ptxVersion,
                        a.binaryVersion,
                        a.cacheModeCA,
                        a.maxDynamicSharedSizeBytes,
                        a.preferredShmemCarveout,
                        a.clusterDimMustBeSet,
                        a.requiredClusterWidth,
                        a.requiredClusterHeight,
                        a.requiredClusterDepth,
                        a.nonPortableClusterSizeAllowed,
                        a.clusterSchedulingPolicyPreference};
  if (!value || static_cast<size_t>(attribute) >= std::size(values)) return CUDA_ERROR_INVALID_VALUE;
  *value = values[attribute];
  return CUDA_SUCCESS;
}

}  // namespace

CUresult cuStreamCreate(CUstream* phStream, unsigned flags) {
  return forward_in_context(cudaStreamCreateWithFlags, phStream, flags);
}

CUresult cuStreamCreateWithPriority(CUstream* phStream, unsigned flags, int priority) {
  return forward_in_context(cudaStreamCreateWithPriority, phStream, flags, priority);
}

CUresult cuStreamDestroy(CUstream hStream) { return forward(cudaStreamDestroy, hStream); }

CUresult cuStreamQuery(CUstream hStream) { return forward(cudaStreamQuery, hStream); }

CUresult cuStreamSynchronize(CUstream hStream) { return forward(cudaStreamSynchronize, hStream); }

CUresult cuStreamWaitEvent(CUstream hStream, CUevent hEvent, unsigned flags) {
  return forward(cudaStreamWaitEvent, hStream, hEvent, flags);
}

CUresult cuStreamAddCallback(CUstream hStream, CUstreamCallback callback, void* userData, unsigned flags) {
  return driver_call([&] {
    check_flags(flags, 0);
    required(callback, "callback");
    enqueue_callback(hStream, [=](cudaError_t status) { callback(hStream, static_cast<CUresult>(status), userData); });
  });
}

CUresult cuStreamGetCtx(CUstream hStream, CUcontext* pctx) {
  return driver_call([&] { required(pctx, "pctx") = handle_of_context(stream_of(hStream)->context.id); });
}

CUresult cuStreamGetCtx_v2(CUstream hStream, CUcontext* pctx, CUgreenCtx* pGreenCtx) {
  CUcontext unwanted = nullptr;
  if (pGreenCtx) *pGreenCtx = nullptr;
  return cuStreamGetCtx(hStream, !pctx && pGreenCtx ? &unwanted : pctx);
}

CUresult cuStreamGetDevice(CUstream hStream, CUdevice* device) { return forward(cudaStreamGetDevice, hStream, device); }

CUresult cuStreamGetPriority(CUstream hStream, int* priority) {
  return forward(cudaStreamGetPriority, hStream, priority);
}

CUresult cuStreamGetFlags(CUstream hStream, unsigned* flags) { return forward(cudaStreamGetFlags, hStream, flags); }

CUresult cuStreamGetId(CUstream hStream, unsigned long long* streamId) {
  return forward(cudaStreamGetId, hStream, streamId);
}

CUresult cuLaunchHostFunc(CUstream hStream, CUhostFn fn, void* userData) {
  return forward(cudaLaunchHostFunc, hStream, fn, userData);
}

CUresult cuEventCreate(CUevent* phEvent, unsigned flags) {
  return forward_in_context(cudaEventCreateWithFlags, phEvent, flags);
}

CUresult cuEventDestroy(CUevent hEvent) { return forward(cudaEventDestroy, hEvent); }

CUresult cuEventRecord(CUevent hEvent, CUstream hStream) { return forward(cudaEventRecord, hEvent, hStream); }

CUresult cuEventRecordWithFlags(CUevent hEvent, CUstream hStream, unsigned flags) {
  return forward(cudaEventRecordWithFlags, hEvent, hStream, flags);
}

CUresult cuEventQuery(CUevent hEvent) { return forward(cudaEventQuery, hEvent); }

CUresult cuEventSynchronize(CUevent hEvent) { return forward(cudaEventSynchronize, hEvent); }

CUresult cuEventElapsedTime(float* pMilliseconds, CUevent hStart, CUevent hEnd) {
  if (!pMilliseconds)
    return driver_call([] { fail(cudaErrorInvalidResourceHandle, "pMilliseconds is a null pointer"); });
  return forward(cudaEventElapsedTime, pMilliseconds, hStart, hEnd);
}

CUresult cuKernelGetFunction(CUfunction* pFunc, CUkernel kernel) {
  return context_call([&](Context& current) {
    check_kernel(kernel);
    required(pFunc, "pFunc") = static_cast<CUfunction>(current.modules.bind(kernel));
  });
}

CUresult cuKernelGetAttribute(int* value, CUfunction_attribute attrib, CUkernel kernel, CUdevice dev) {
  return on_device(dev, kernel, [&] { return give_function_attribute(value, attrib, kernel); });
}

CUresult cuKernelSetAttribute(CUfunction_attribute attrib, int value, CUkernel kernel, CUdevice dev) {
  return on_device(dev, kernel, [&] {
    return forward(cudaFuncSetAttribute, kernel, static_cast<cudaFuncAttribute>(attrib), value);
  });
}

CUresult cuKernelSetCacheConfig(CUkernel kernel, CUfunc_cache config, CUdevice dev) {
  return on_device(dev, kernel,
                   [&] { return forward(cudaFuncSetCacheConfig, kernel, static_cast<cudaFuncCache>(config)); });
}

CUresult cuFuncGetName(const char** name, CUfunction function) {
  return forward_for(function, cudaFuncGetName, name, function);
}

CUresult cuKernelGetName(const char** name, CUkernel kernel) {
  if (!kernel) return driver_query([] { fail(cudaErrorInvalidValue, "the kernel is null"); });
  return on_device(0, kernel, [&] { return forward(cudaFuncGetName, name, kernel); });
}

CUresult cuFuncLoad(CUfunction function) {
  return driver_call([&] { context_of_function(function).modules.kernel(function); });
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attrib, CUfunction function) {
  return in_context_of(function, [&] { return give_function_attribute(value, attrib, function); });
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attrib, int value) {
  // Triton tries a later driver's attribute first, and expects this.
  constexpr int shared_memory_mode = 17;
  if (int{attrib} == shared_memory_mode) return CUDA_ERROR_INVALID_VALUE;
  return forward_for(function, cudaFuncSetAttribute, function, static_cast<cudaFuncAttribute>(attrib), value);
}

CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** kernelParams, void** extra) {
  if (!config) {
    device::report("cuLaunchKernelEx", {cudaErrorInvalidValue, "config is a null pointer"});
    return CUDA_ERROR_INVALID_VALUE;
  }
  if (!function) return driver_call([&] { context_of_function(function); });
  std::vector<void*> unpacked;
  const auto unpack = [&] {
    if (kernelParams) fail(cudaErrorInvalidValue, "both kernelParams and extra are given");
    unpacked = unpack_arguments(*stream_of(config->hStream)->context.modules.kernel(function), extra);
    kernelParams = unpacked.data();
  };
  if (const CUresult status = extra ? driver_call(unpack) : CUDA_SUCCESS) return status;
  const cudaLaunchConfig_t converted = to_runtime(*config);
  return forward(cudaLaunchKernelExC, &converted, function, kernelParams);
}

CUresult cuLaunchKernel(CUfunction function, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ, unsigned sharedMemBytes,
                        CUstream hStream, void** kernelParams, void** extra) {
  const CUlaunchConfig config{gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes, hStream};
  return cuLaunchKernelEx(&config, function, kernelParams, extra);
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                                   unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ, unsigned sharedMemBytes,
                                   CUstream hStream, void** kernelParams) {
  CUlaunchAttribute cooperative{CU_LAUNCH_ATTRIBUTE_COOPERATIVE, {.cooperative = 1}};
  const CUlaunchConfig config{gridDimX,  gridDimY,       gridDimZ, blockDimX,    blockDimY,
                              blockDimZ, sharedMemBytes, hStream,  &cooperative, 1};
  return cuLaunchKernelEx(&config, function, kernelParams, nullptr);
}

CUresult cuFuncSetCacheConfig(CUfunction function, CUfunc_cache config) {
  return forward_for(function, cudaFuncSetCacheConfig, function, static_cast<cudaFuncCache>(config));
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* numBlocks, CUfunction function, int blockSize,
                                                     size_t dynamicSMemSize) {
  if (const CUresult status = context_call([](Context&) {})) return status;
  return forward_for(function, cudaOccupancyMaxActiveBlocksPerMultiprocessor, numBlocks, function, blockSize,
                     dynamicSMemSize);
}

CUresult cuOccupancyMaxActiveClusters(int* numClusters, CUfunction function, const CUlaunchConfig* config) {
  const cudaLaunchConfig_t converted = config ? to_runtime(*config) : cudaLaunchConfig_t{};
  return forward_for(function, cudaOccupancyMaxActiveClusters, numClusters, function, config ? &converted : nullptr);
}

CUresult cuOccupancyMaxPotentialClusterSize(int* clusterSize, CUfunction function, const CUlaunchConfig* config) {
  const cudaLaunchConfig_t converted = config ? to_runtime(*config) : cudaLaunchConfig_t{};
  return forward_for(function, cudaOccupancyMaxPotentialClusterSize, clusterSize, function,
                     config ? &converted : nullptr);
}

CUresult cuOccupancyMaxPotentialBlockSize(int* minGridSize, int* blockSize, CUfunction function,
                                          CUoccupancyB2DSize blockSizeToDynamicSMemSize, size_t dynamicSMemSize,
                                          int blockSizeLimit) {
  return driver_call([&] {
    const auto kernel = context_of_function(function).modules.kernel(function);
    if (blockSizeLimit < 0) fail(cudaErrorInvalidValue, "blockSizeLimit is {}", blockSizeLimit);
    const int limit = std::min<int>(kernel->max_threads_for_registers(), blockSizeLimit > 0 ? blockSizeLimit : INT_MAX);
    int &grid = required(minGridSize, "minGridSize") = 0, &block = required(blockSize, "blockSize") = 0;
    for (int whole = (limit + 31) / 32 * 32; whole > 0; whole -= 32) {
      const int threads = std::min(whole, limit);
      const size_t shared_bytes = blockSizeToDynamicSMemSize ? blockSizeToDynamicSMemSize(threads) : dynamicSMemSize;
      const int blocks = resident_blocks(*kernel, threads, shared_bytes) * engine::multiprocessor_count;
      if (blocks * threads > grid * block) grid = blocks, block = threads;
    }
  });
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* numBlocks, CUfunction function, int blockSize,
                                                              size_t dynamicSMemSize, unsigned flags) {
  if (const CUresult status = driver_call([&] { check_flags(flags, cudaOccupancyDisableCachingOverride); }))
    return status;
  return cuOccupancyMaxActiveBlocksPerMultiprocessor(numBlocks, function, blockSize, dynamicSMemSize);
}

CUresult cuOccupancyMaxPotentialBlockSizeWithFlags(int* minGridSize, int* blockSize, CUfunction function,
                                                   CUoccupancyB2DSize blockSizeToDynamicSMemSize,
                                                   size_t dynamicSMemSize, int blockSizeLimit, unsigned flags) {
  if (const CUresult status = driver_call([&] { check_flags(flags, cudaOccupancyDisableCachingOverride); }))
    return status;
  return cuOccupancyMaxPotentialBlockSize(minGridSize, blockSize, function, blockSizeToDynamicSMemSize, dynamicSMemSize,
                                          blockSizeLimit);
}

CUresult cuGraphAddKernelNode(CUgraphNode* phGraphNode, CUgraph hGraph, const CUgraphNode* dependencies,
                              size_t numDependencies, const CUDA_KERNEL_NODE_PARAMS* nodeParams) {
  return forward_launch(nodeParams, cudaGraphAddKernelNode, phGraphNode, hGraph, dependencies, numDependencies);
}

CUresult cuGraphKernelNodeSetParams(CUgraphNode hNode, const CUDA_KERNEL_NODE_PARAMS* nodeParams) {
  return forward_launch(nodeParams, cudaGraphKernelNodeSetParams, hNode);
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec hGraphExec, CUgraphNode hNode,
                                        const CUDA_KERNEL_NODE_PARAMS* nodeParams) {
  return forward_launch(nodeParams, cudaGraphExecKernelNodeSetParams, hGraphExec, hNode);
}

CUresult cuGraphKernelNodeGetParams_v2(CUgraphNode hNode, CUDA_KERNEL_NODE_PARAMS* nodeParams) {
  cudaKernelNodeParams p{};
  if (const CUresult status = forward(cudaGraphKernelNodeGetParams, hNode, nodeParams ? &p : nullptr)) return status;
  *nodeParams = {static_cast<CUfunction>(p.func),
                 p.gridDim.x,
                 p.gridDim.y,
                 p.gridDim.z,
                 p.blockDim.x,
                 p.blockDim.y,
                 p.blockDim.z,
                 p.sharedMemBytes,
                 p.kernelParams};
  return CUDA_SUCCESS;
}

CUresult cuProfilerStart() { return forward_in_context(cudaProfilerStart); }

CUresult cuProfilerStop() { return forward_in_context(cudaProfilerStop); }
