/* The driver API. Programs test for this guard's name. */
#ifndef __cuda_cuda_h__
#define __cuda_cuda_h__

#include <stdlib.h>

#include "anywarp/api/driver_api_types.h"
#include "anywarp/api/driver_arrays.h"
#include "anywarp/api/driver_graphs.h"
#include "anywarp/api/driver_ipc.h"
#include "anywarp/api/driver_modules.h"
#include "anywarp/api/driver_virtual_memory.h"

#ifndef CUDA_VERSION
#define CUDA_VERSION 13000
#endif
#ifndef CUDAAPI
#define CUDAAPI
#endif
#define CUDA_CB

__ANYWARP_API_BEGIN
CUresult cuInit(unsigned flags);
CUresult cuDriverGetVersion(int* driverVersion);
CUresult cuGetProcAddress(const char* symbol, void** pfn, int cudaVersion, cuuint64_t flags,
                          CUdriverProcAddressQueryResult* symbolStatus) __ANYWARP_STREAMED(cuGetProcAddress);
CUresult cuGetProcAddress_v2(const char* symbol, void** pfn, int cudaVersion, cuuint64_t flags,
                             CUdriverProcAddressQueryResult* symbolStatus) __ANYWARP_STREAMED(cuGetProcAddress_v2);
CUresult cuGetErrorName(CUresult error, const char** pStr);
CUresult cuGetErrorString(CUresult error, const char** pStr);

CUresult cuDeviceGet(CUdevice* device, int ordinal);
CUresult cuDeviceGetCount(int* count);
CUresult cuDeviceGetName(char* name, int len, CUdevice dev);
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attrib, CUdevice dev);
CUresult cuDeviceTotalMem(size_t* bytes, CUdevice dev);
CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice dev);
CUresult cuDeviceGetPCIBusId(char* pciBusId, int len, CUdevice dev);
CUresult cuDeviceGetByPCIBusId(CUdevice* dev, const char* pciBusId);
CUresult cuDeviceCanAccessPeer(int* canAccessPeer, CUdevice dev, CUdevice peerDev);
CUresult cuDevicePrimaryCtxRetain(CUcontext* pctx, CUdevice dev);
CUresult cuDevicePrimaryCtxRelease(CUdevice dev);
CUresult cuDevicePrimaryCtxReset(CUdevice dev);
CUresult cuDevicePrimaryCtxSetFlags(CUdevice dev, unsigned flags);
CUresult cuDevicePrimaryCtxGetState(CUdevice dev, unsigned* flags, int* active);
CUresult cuDeviceComputeCapability(int* major, int* minor, CUdevice dev);
CUresult cuCtxCreate_v2(CUcontext* pctx, unsigned flags, CUdevice dev);
CUresult cuCtxCreate_v4(CUcontext* pctx, CUctxCreateParams* ctxCreateParams, unsigned flags, CUdevice dev);
CUresult cuCtxDestroy(CUcontext ctx);
CUresult cuCtxGetId(CUcontext ctx, unsigned long long* ctxId);
CUresult cuCtxGetApiVersion(CUcontext ctx, unsigned* version);
CUresult cuCtxGetFlags(unsigned* flags);
CUresult cuCtxSetFlags(unsigned flags);
CUresult cuCtxSetLimit(CUlimit limit, size_t value);
CUresult cuCtxGetLimit(size_t* pvalue, CUlimit limit);
CUresult cuCtxSetCacheConfig(CUfunc_cache config);
CUresult cuCtxGetCacheConfig(CUfunc_cache* pconfig);
CUresult cuCtxGetStreamPriorityRange(int* leastPriority, int* greatestPriority);
CUresult cuCtxEnablePeerAccess(CUcontext peerContext, unsigned flags);
CUresult cuCtxDisablePeerAccess(CUcontext peerContext);
CUresult cuCtxPushCurrent(CUcontext ctx);
CUresult cuCtxPopCurrent(CUcontext* pctx);
CUresult cuCtxSetCurrent(CUcontext ctx);
CUresult cuCtxGetCurrent(CUcontext* pctx);
CUresult cuCtxGetDevice(CUdevice* device);
CUresult cuCtxGetDevice_v2(CUdevice* device, CUcontext ctx);
CUresult cuCtxSynchronize(void);
CUresult cuCtxSynchronize_v2(CUcontext ctx);

CUresult cuMemAlloc(CUdeviceptr* dptr, size_t bytesize);
CUresult cuMemAllocManaged(CUdeviceptr* dptr, size_t bytesize, unsigned flags);
CUresult cuMemAllocHost(void** pp, size_t bytesize);
CUresult cuMemAllocPitch(CUdeviceptr* dptr, size_t* pPitch, size_t widthInBytes, size_t height,
                         unsigned elementSizeBytes);
CUresult cuMemHostAlloc(void** pp, size_t bytesize, unsigned flags);
CUresult cuMemHostGetDevicePointer(CUdeviceptr* pdptr, void* p, unsigned flags);
CUresult cuMemHostGetFlags(unsigned* pFlags, void* p);
CUresult cuMemHostRegister(void* p, size_t bytesize, unsigned flags);
CUresult cuMemHostUnregister(void* p);
CUresult cuMemAdvise(CUdeviceptr devPtr, size_t count, CUmem_advise advice, CUmemLocation location);
CUresult cuMemPrefetchAsync(CUdeviceptr devPtr, size_t count, CUmemLocation location, unsigned flags, CUstream hStream)
    __ANYWARP_STREAMED(cuMemPrefetchAsync);
CUresult cuMemFree(CUdeviceptr dptr);
CUresult cuMemFreeHost(void* p);
CUresult cuMemGetAddressRange(CUdeviceptr* pbase, size_t* psize, CUdeviceptr dptr);
CUresult cuMemGetInfo(size_t* free, size_t* total);
CUresult cuPointerGetAttribute(void* data, CUpointer_attribute attribute, CUdeviceptr ptr);
CUresult cuPointerGetAttributes(unsigned numAttributes, CUpointer_attribute* attributes, void** data, CUdeviceptr ptr);
CUresult cuMemcpyHtoD(CUdeviceptr dstDevice, const void* srcHost, size_t byteCount) __ANYWARP_STREAMED(cuMemcpyHtoD);
CUresult cuMemcpyDtoH(void* dstHost, CUdeviceptr srcDevice, size_t byteCount) __ANYWARP_STREAMED(cuMemcpyDtoH);
CUresult cuMemcpyDtoD(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t byteCount) __ANYWARP_STREAMED(cuMemcpyDtoD);
CUresult cuMemcpy(CUdeviceptr dst, CUdeviceptr src, size_t byteCount) __ANYWARP_STREAMED(cuMemcpy);
CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void* srcHost, size_t byteCount, CUstream hStream)
    __ANYWARP_STREAMED(cuMemcpyHtoDAsync);
CUresult cuMemcpyDtoHAsync(void* dstHost, CUdeviceptr srcDevice, size_t byteCount, CUstream hStream)
    __ANYWARP_STREAMED(cuMemcpyDtoHAsync);
CUresult cuMemcpyDtoDAsync(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t byteCount, CUstream hStream)
    __ANYWARP_STREAMED(cuMemcpyDtoDAsync);
CUresult cuMemcpyAsync(CUdeviceptr dst, CUdeviceptr src, size_t byteCount, CUstream hStream)
    __ANYWARP_STREAMED(cuMemcpyAsync);
CUresult cuMemcpyPeer(CUdeviceptr dstDevice, CUcontext dstContext, CUdeviceptr srcDevice, CUcontext srcContext,
                      size_t byteCount) __ANYWARP_STREAMED(cuMemcpyPeer);
CUresult cuMemcpyPeerAsync(CUdeviceptr dstDevice, CUcontext dstContext, CUdeviceptr srcDevice, CUcontext srcContext,
                           size_t byteCount, CUstream hStream) __ANYWARP_STREAMED(cuMemcpyPeerAsync);
CUresult cuMemcpyBatchAsync(CUdeviceptr* dsts, CUdeviceptr* srcs, size_t* sizes, size_t count,
                            CUmemcpyAttributes* attrs, size_t* attrsIdxs, size_t numAttrs, CUstream hStream)
    __ANYWARP_STREAMED(cuMemcpyBatchAsync);
CUresult cuMemsetD8(CUdeviceptr dstDevice, unsigned char value, size_t count) __ANYWARP_STREAMED(cuMemsetD8);
CUresult cuMemsetD16(CUdeviceptr dstDevice, unsigned short value, size_t count) __ANYWARP_STREAMED(cuMemsetD16);
CUresult cuMemsetD32(CUdeviceptr dstDevice, unsigned value, size_t count) __ANYWARP_STREAMED(cuMemsetD32);
CUresult cuMemsetD8Async(CUdeviceptr dstDevice, unsigned char value, size_t count, CUstream hStream)
    __ANYWARP_STREAMED(cuMemsetD8Async);
CUresult cuMemsetD16Async(CUdeviceptr dstDevice, unsigned short value, size_t count, CUstream hStream)
    __ANYWARP_STREAMED(cuMemsetD16Async);
CUresult cuMemsetD32Async(CUdeviceptr dstDevice, unsigned value, size_t count, CUstream hStream)
    __ANYWARP_STREAMED(cuMemsetD32Async);

CUresult cuDeviceGetDefaultMemPool(CUmemoryPool* pool, CUdevice dev);
CUresult cuDeviceGetMemPool(CUmemoryPool* pool, CUdevice dev);
CUresult cuDeviceSetMemPool(CUdevice dev, CUmemoryPool pool);
CUresult cuMemGetDefaultMemPool(CUmemoryPool* pool, CUmemLocation* location, CUmemAllocationType type);
CUresult cuMemPoolCreate(CUmemoryPool* pool, const CUmemPoolProps* poolProps);
CUresult cuMemPoolDestroy(CUmemoryPool pool);
CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t minBytesToKeep);
CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attr, void* value);
CUresult cuMemPoolGetAttribute(CUmemoryPool pool, CUmemPool_attribute attr, void* value);
CUresult cuMemPoolSetAccess(CUmemoryPool pool, const CUmemAccessDesc* map, size_t count);
CUresult cuMemPoolGetAccess(CUmemAccess_flags* flags, CUmemoryPool pool, CUmemLocation* location);
CUresult cuMemAllocFromPoolAsync(CUdeviceptr* dptr, size_t bytesize, CUmemoryPool pool, CUstream hStream)
    __ANYWARP_STREAMED(cuMemAllocFromPoolAsync);
CUresult cuMemAllocAsync(CUdeviceptr* dptr, size_t bytesize, CUstream hStream) __ANYWARP_STREAMED(cuMemAllocAsync);
CUresult cuMemFreeAsync(CUdeviceptr dptr, CUstream hStream) __ANYWARP_STREAMED(cuMemFreeAsync);

CUresult cuStreamCreate(CUstream* phStream, unsigned flags);
CUresult cuStreamCreateWithPriority(CUstream* phStream, unsigned flags, int priority);
CUresult cuStreamDestroy(CUstream hStream);
CUresult cuStreamQuery(CUstream hStream) __ANYWARP_STREAMED(cuStreamQuery);
CUresult cuStreamSynchronize(CUstream hStream) __ANYWARP_STREAMED(cuStreamSynchronize);
CUresult cuStreamWaitEvent(CUstream hStream, CUevent hEvent, unsigned flags) __ANYWARP_STREAMED(cuStreamWaitEvent);
CUresult cuStreamAddCallback(CUstream hStream, CUstreamCallback callback, void* userData, unsigned flags)
    __ANYWARP_STREAMED(cuStreamAddCallback);
CUresult cuStreamGetCtx(CUstream hStream, CUcontext* pctx) __ANYWARP_STREAMED(cuStreamGetCtx);
CUresult cuStreamGetCtx_v2(CUstream hStream, CUcontext* pctx, CUgreenCtx* pGreenCtx)
    __ANYWARP_STREAMED(cuStreamGetCtx_v2);
CUresult cuStreamGetDevice(CUstream hStream, CUdevice* device) __ANYWARP_STREAMED(cuStreamGetDevice);
CUresult cuStreamGetPriority(CUstream hStream, int* priority) __ANYWARP_STREAMED(cuStreamGetPriority);
CUresult cuStreamGetFlags(CUstream hStream, unsigned* flags) __ANYWARP_STREAMED(cuStreamGetFlags);
CUresult cuStreamGetId(CUstream hStream, unsigned long long* streamId) __ANYWARP_STREAMED(cuStreamGetId);
CUresult cuLaunchHostFunc(CUstream hStream, CUhostFn fn, void* userData) __ANYWARP_STREAMED(cuLaunchHostFunc);
CUresult cuEventCreate(CUevent* phEvent, unsigned flags);
CUresult cuEventDestroy(CUevent hEvent);
CUresult cuEventRecord(CUevent hEvent, CUstream hStream) __ANYWARP_STREAMED(cuEventRecord);
CUresult cuEventRecordWithFlags(CUevent hEvent, CUstream hStream, unsigned flags)
    __ANYWARP_STREAMED(cuEventRecordWithFlags);
CUresult cuEventQuery(CUevent hEvent);
CUresult cuEventSynchronize(CUevent hEvent);
CUresult cuEventElapsedTime(float* pMilliseconds, CUevent hStart, CUevent hEnd);

CUresult cuKernelGetFunction(CUfunction* pFunc, CUkernel kernel);
CUresult cuKernelGetAttribute(int* value, CUfunction_attribute attrib, CUkernel kernel, CUdevice dev);
CUresult cuKernelSetAttribute(CUfunction_attribute attrib, int value, CUkernel kernel, CUdevice dev);
CUresult cuKernelSetCacheConfig(CUkernel kernel, CUfunc_cache config, CUdevice dev);
CUresult cuKernelGetName(const char** name, CUkernel kernel);
CUresult cuFuncGetName(const char** name, CUfunction function);
CUresult cuFuncLoad(CUfunction function);
CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attrib, CUfunction function);
CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attrib, int value);
CUresult cuFuncSetCacheConfig(CUfunction function, CUfunc_cache config);
CUresult cuLaunchKernel(CUfunction function, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ, unsigned sharedMemBytes,
                        CUstream hStream, void** kernelParams, void** extra) __ANYWARP_STREAMED(cuLaunchKernel);
CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                                   unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ, unsigned sharedMemBytes,
                                   CUstream hStream, void** kernelParams) __ANYWARP_STREAMED(cuLaunchCooperativeKernel);
CUresult cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** kernelParams, void** extra)
    __ANYWARP_STREAMED(cuLaunchKernelEx);
CUresult cuOccupancyMaxActiveClusters(int* numClusters, CUfunction function, const CUlaunchConfig* config);
CUresult cuOccupancyMaxPotentialClusterSize(int* clusterSize, CUfunction function, const CUlaunchConfig* config);

CUresult cuProfilerStart(void);
CUresult cuProfilerStop(void);

CUresult cuTensorMapEncodeTiled(CUtensorMap* tensorMap, CUtensorMapDataType tensorDataType, cuuint32_t tensorRank,
                                void* globalAddress, const cuuint64_t* globalDim, const cuuint64_t* globalStrides,
                                const cuuint32_t* boxDim, const cuuint32_t* elementStrides,
                                CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                CUtensorMapL2promotion l2Promotion, CUtensorMapFloatOOBfill oobFill);
CUresult cuTensorMapEncodeIm2col(CUtensorMap* tensorMap, CUtensorMapDataType tensorDataType, cuuint32_t tensorRank,
                                 void* globalAddress, const cuuint64_t* globalDim, const cuuint64_t* globalStrides,
                                 const int* pixelBoxLowerCorner, const int* pixelBoxUpperCorner,
                                 cuuint32_t channelsPerPixel, cuuint32_t pixelsPerColumn,
                                 const cuuint32_t* elementStrides, CUtensorMapInterleave interleave,
                                 CUtensorMapSwizzle swizzle, CUtensorMapL2promotion l2Promotion,
                                 CUtensorMapFloatOOBfill oobFill);
CUresult cuTensorMapReplaceAddress(CUtensorMap* tensorMap, void* globalAddress);

/* Not provided. libcu++ needs their types to compile; a call does not link, and through cuGetProcAddress it fails. */
CUresult cuGraphKernelNodeSetAttribute(CUgraphNode hNode, CUkernelNodeAttrID attr, const CUkernelNodeAttrValue* value);
CUresult cuKernelGetLibrary(CUlibrary* pLib, CUkernel kernel);
CUresult cuLibraryGetManaged(CUdeviceptr* dptr, size_t* bytes, CUlibrary library, const char* name);
CUresult cuGreenCtxCreate(CUgreenCtx* phCtx, CUdevResourceDesc desc, CUdevice dev, unsigned flags);
CUresult cuGreenCtxDestroy(CUgreenCtx hCtx);
CUresult cuGreenCtxGetId(CUgreenCtx greenCtx, unsigned long long* greenCtxId);
CUresult cuCtxFromGreenCtx(CUcontext* pContext, CUgreenCtx hCtx);
__ANYWARP_API_END

/* CUDA 13 changed these. Programs written before and after both compile. */
#define __ANYWARP_FIFTH(a, b, c, d, chosen, ...) chosen
#define cuCtxCreate(...) __ANYWARP_FIFTH(__VA_ARGS__, cuCtxCreate_v4, cuCtxCreate_v2, )(__VA_ARGS__)
#ifdef __cplusplus
extern "C++" {
inline CUmemLocation __anywarp_driver_location(CUdevice device) {
  return {device == CU_DEVICE_CPU ? CU_MEM_LOCATION_TYPE_HOST : CU_MEM_LOCATION_TYPE_DEVICE, device};
}
inline CUresult cuMemAdvise(CUdeviceptr devPtr, size_t count, CUmem_advise advice, CUdevice device) {
  return cuMemAdvise(devPtr, count, advice, __anywarp_driver_location(device));
}
inline CUresult cuMemPrefetchAsync(CUdeviceptr devPtr, size_t count, CUdevice device, CUstream hStream) {
  return cuMemPrefetchAsync(devPtr, count, __anywarp_driver_location(device), 0, hStream);
}
}
#endif

#endif
