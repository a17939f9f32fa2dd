#include "runtime/driver/refusals.hpp"

#include <array>
#include <mutex>
#include <utility>

#include "runtime/driver/call.hpp"

namespace anywarp::runtime {
namespace {

// The functions of CUDA 13.0's driver that we lack. Without "cu", and with a space on either side.
constexpr std::string_view lacking_functions =
    " Array3DGetDescriptor ArrayGetDescriptor ArrayGetMemoryRequirements ArrayGetPlane ArrayGetSparseProperties "
    "CheckpointProcessCheckpoint CheckpointProcessGetRestoreThreadId CheckpointProcessGetState CheckpointProcessLock "
    "CheckpointProcessRestore CheckpointProcessUnlock CoredumpGetAttribute CoredumpGetAttributeGlobal "
    "CoredumpSetAttribute CoredumpSetAttributeGlobal CtxAttach CtxDetach CtxFromGreenCtx CtxGetDevResource "
    "CtxGetExecAffinity CtxGetSharedMemConfig CtxRecordEvent CtxResetPersistingL2Cache CtxSetSharedMemConfig "
    "CtxWaitEvent DestroyExternalMemory DestroyExternalSemaphore DevResourceGenerateDesc DevSmResourceSplitByCount "
    "DeviceGetDevResource DeviceGetExecAffinitySupport DeviceGetGraphMemAttribute DeviceGetHostAtomicCapabilities "
    "DeviceGetLuid DeviceGetNvSciSyncAttributes DeviceGetP2PAtomicCapabilities DeviceGetP2PAttribute "
    "DeviceGetProperties DeviceGetTexture1DLinearMaxWidth DeviceGraphMemTrim DeviceRegisterAsyncNotification "
    "DeviceSetGraphMemAttribute DeviceUnregisterAsyncNotification EGLStreamConsumerAcquireFrame "
    "EGLStreamConsumerConnect EGLStreamConsumerConnectWithFlags EGLStreamConsumerDisconnect "
    "EGLStreamConsumerReleaseFrame EGLStreamProducerConnect EGLStreamProducerDisconnect EGLStreamProducerPresentFrame "
    "EGLStreamProducerReturnFrame EventCreateFromEGLSync ExternalMemoryGetMappedBuffer "
    "ExternalMemoryGetMappedMipmappedArray FlushGPUDirectRDMAWrites FuncGetModule FuncGetParamInfo FuncIsLoaded "
    "FuncSetBlockShape FuncSetSharedMemConfig FuncSetSharedSize GLCtxCreate GLGetDevices GLInit GLMapBufferObject "
    "GLMapBufferObjectAsync GLRegisterBufferObject GLSetBufferObjectMapFlags GLUnmapBufferObject "
    "GLUnmapBufferObjectAsync GLUnregisterBufferObject GetExportTable GraphAddBatchMemOpNode "
    "GraphAddExternalSemaphoresSignalNode GraphAddExternalSemaphoresWaitNode GraphAddNode GraphBatchMemOpNodeGetParams "
    "GraphBatchMemOpNodeSetParams GraphConditionalHandleCreate GraphEventRecordNodeGetEvent GraphEventWaitNodeGetEvent "
    "GraphExecBatchMemOpNodeSetParams GraphExecExternalSemaphoresSignalNodeSetParams "
    "GraphExecExternalSemaphoresWaitNodeSetParams GraphExecGetFlags GraphExecNodeSetParams "
    "GraphExternalSemaphoresSignalNodeGetParams GraphExternalSemaphoresSignalNodeSetParams "
    "GraphExternalSemaphoresWaitNodeGetParams GraphExternalSemaphoresWaitNodeSetParams GraphKernelNodeCopyAttributes "
    "GraphKernelNodeGetAttribute GraphKernelNodeSetAttribute GraphMemAllocNodeGetParams GraphMemFreeNodeGetParams "
    "GraphMemcpyNodeGetParams GraphNodeSetParams GraphReleaseUserObject GraphRetainUserObject GraphicsEGLRegisterImage "
    "GraphicsGLRegisterBuffer GraphicsGLRegisterImage GraphicsMapResources GraphicsResourceGetMappedEglFrame "
    "GraphicsResourceGetMappedMipmappedArray GraphicsResourceGetMappedPointer GraphicsResourceSetMapFlags "
    "GraphicsSubResourceGetMappedArray GraphicsUnmapResources GraphicsUnregisterResource "
    "GraphicsVDPAURegisterOutputSurface GraphicsVDPAURegisterVideoSurface GreenCtxCreate GreenCtxDestroy "
    "GreenCtxGetDevResource GreenCtxGetId GreenCtxRecordEvent GreenCtxStreamCreate GreenCtxWaitEvent "
    "ImportExternalMemory ImportExternalSemaphore "
    "KernelGetLibrary KernelGetParamInfo Launch LaunchCooperativeKernelMultiDevice "
    "LaunchGrid LaunchGridAsync LibraryEnumerateKernels LibraryGetKernelCount LibraryGetManaged LibraryGetModule "
    "LibraryGetUnifiedFunction LogsCurrent LogsDumpToFile LogsDumpToMemory LogsRegisterCallback LogsUnregisterCallback "
    "MemBatchDecompressAsync MemDiscardAndPrefetchBatchAsync MemDiscardBatchAsync "
    "MemGetAccess MemGetHandleForAddressRange MemGetMemPool MemMapArrayAsync "
    "MemPoolExportPointer MemPoolExportToShareableHandle MemPoolImportFromShareableHandle MemPoolImportPointer "
    "MemPrefetchBatchAsync MemRangeGetAttribute MemRangeGetAttributes MemRetainAllocationHandle MemSetMemPool "
    "Memcpy3DBatchAsync Memcpy3DPeer Memcpy3DPeerAsync MemcpyAtoA MemcpyAtoD MemcpyAtoH MemcpyAtoHAsync MemcpyDtoA "
    "MemcpyHtoA MemcpyHtoAAsync MemsetD2D16 MemsetD2D16Async MemsetD2D32 MemsetD2D32Async MemsetD2D8 MemsetD2D8Async "
    "MipmappedArrayCreate MipmappedArrayDestroy MipmappedArrayGetLevel MipmappedArrayGetMemoryRequirements "
    "MipmappedArrayGetSparseProperties ModuleEnumerateFunctions ModuleGetFunctionCount ModuleGetLoadingMode "
    "ModuleGetSurfRef ModuleGetTexRef MulticastAddDevice MulticastBindAddr MulticastBindMem MulticastCreate "
    "MulticastGetGranularity MulticastUnbind OccupancyAvailableDynamicSMemPerBlock ParamSetSize ParamSetTexRef "
    "ParamSetf ParamSeti ParamSetv PointerSetAttribute ProfilerInitialize SignalExternalSemaphoresAsync "
    "StreamAttachMemAsync StreamBatchMemOp StreamBeginCaptureToGraph StreamCopyAttributes StreamGetAttribute "
    "StreamGetGreenCtx StreamSetAttribute StreamUpdateCaptureDependencies StreamWaitValue32 StreamWaitValue64 "
    "StreamWriteValue32 StreamWriteValue64 SurfObjectGetResourceDesc SurfRefGetArray SurfRefSetArray "
    "TensorMapEncodeIm2colWide TexObjectGetResourceDesc TexObjectGetResourceViewDesc TexObjectGetTextureDesc "
    "TexRefCreate TexRefDestroy TexRefGetAddress TexRefGetAddressMode TexRefGetArray TexRefGetBorderColor "
    "TexRefGetFilterMode TexRefGetFlags TexRefGetFormat TexRefGetMaxAnisotropy TexRefGetMipmapFilterMode "
    "TexRefGetMipmapLevelBias TexRefGetMipmapLevelClamp TexRefGetMipmappedArray TexRefSetAddress TexRefSetAddress2D "
    "TexRefSetAddressMode TexRefSetArray TexRefSetBorderColor TexRefSetFilterMode TexRefSetFlags TexRefSetFormat "
    "TexRefSetMaxAnisotropy TexRefSetMipmapFilterMode TexRefSetMipmapLevelBias TexRefSetMipmapLevelClamp "
    "TexRefSetMipmappedArray UserObjectCreate UserObjectRelease UserObjectRetain VDPAUCtxCreate VDPAUGetDevice "
    "WaitExternalSemaphoresAsync ";

// More than there are functions and forms to refuse.
constexpr size_t most_refusals = 320;

std::array<const std::string*, most_refusals> refused_names;

CUresult refuse_function(size_t index) {
  const std::string& name = *refused_names[index];
  return as_driver(
      [&] { return api_query([] { fail(cudaErrorNotSupported, "it is not supported on the CPU"); }, name.c_str()); });
}

template <size_t... indices>
constexpr auto refusing_functions(std::index_sequence<indices...>) {
  return std::array<CUresult (*)(), sizeof...(indices)>{[] { return refuse_function(indices); }...};
}

}  // namespace

bool is_lacking_function(const std::string& name) {
  return name.starts_with("cu") && name.find(' ') == std::string::npos &&
         lacking_functions.find(" " + name.substr(2) + " ") != std::string_view::npos;
}

void* refusal_of(const std::string& name) {
  static constexpr auto functions = refusing_functions(std::make_index_sequence<most_refusals>());
  static constinit std::mutex mutex;
  const std::lock_guard lock(mutex);
  size_t index = 0;
  while (refused_names.at(index) && *refused_names[index] != name) ++index;
  if (!refused_names[index]) refused_names[index] = new std::string(name);
  return reinterpret_cast<void*>(functions[index]);
}

}  // namespace anywarp::runtime
