#include "runtime/driver/versions.hpp"

#include <algorithm>
#include <map>

#include "cuda.h"

namespace anywarp::runtime {
namespace {

struct Release {
  int version;
  std::string_view names;  // Without "cu", and with a space on either side.
};

// What each version brought in the form that the header declares. A suffix marks a later form of the same name.
constexpr Release releases[] = {
    {2000,
     " Init DeviceGet DeviceGetCount DeviceGetName DeviceGetAttribute DeviceComputeCapability CtxDestroy "
     "CtxPushCurrent CtxPopCurrent CtxGetDevice CtxSynchronize MemFreeHost StreamCreate StreamDestroy StreamQuery "
     "StreamSynchronize EventCreate EventDestroy EventRecord EventQuery EventSynchronize EventElapsedTime ArrayDestroy "
     "ModuleLoad ModuleLoadData ModuleLoadFatBinary ModuleUnload ModuleGetFunction "},
    {2010, " ModuleLoadDataEx "},
    {2020, " DriverGetVersion MemHostAlloc FuncGetAttribute "},
    {2030, " MemHostGetFlags "},
    {3000, " FuncSetCacheConfig "},
    {3010, " CtxSetLimit CtxGetLimit "},
    {3020,
     " DeviceTotalMem CtxCreate_v2 CtxGetApiVersion CtxSetCacheConfig CtxGetCacheConfig MemAlloc MemAllocHost "
     "MemAllocPitch MemHostGetDevicePointer MemFree MemGetAddressRange MemGetInfo MemcpyHtoD MemcpyDtoH MemcpyDtoD "
     "MemcpyHtoDAsync MemcpyDtoHAsync MemcpyDtoDAsync MemsetD8 MemsetD16 MemsetD32 MemsetD8Async MemsetD16Async "
     "MemsetD32Async StreamWaitEvent ArrayCreate Array3DCreate Memcpy2D Memcpy2DUnaligned Memcpy2DAsync Memcpy3D "
     "Memcpy3DAsync ModuleGetGlobal "},
    {4000,
     " DeviceCanAccessPeer CtxEnablePeerAccess CtxDisablePeerAccess CtxSetCurrent CtxGetCurrent MemHostRegister "
     "MemHostUnregister PointerGetAttribute Memcpy MemcpyAsync LaunchKernel MemcpyPeer MemcpyPeerAsync ProfilerStart "
     "ProfilerStop "},
    {4010,
     " DeviceGetPCIBusId DeviceGetByPCIBusId IpcCloseMemHandle IpcGetEventHandle IpcGetMemHandle IpcOpenEventHandle "
     "IpcOpenMemHandle "},
    {5000, " StreamAddCallback TexObjectCreate TexObjectDestroy SurfObjectCreate SurfObjectDestroy "},
    {5050,
     " CtxGetStreamPriorityRange StreamCreateWithPriority StreamGetPriority StreamGetFlags LinkCreate LinkAddData "
     "LinkAddFile LinkComplete LinkDestroy "},
    {6000, " GetErrorName GetErrorString MemAllocManaged "},
    {6050, " OccupancyMaxActiveBlocksPerMultiprocessor OccupancyMaxPotentialBlockSize "},
    {7000,
     " DevicePrimaryCtxRetain DevicePrimaryCtxRelease DevicePrimaryCtxReset DevicePrimaryCtxSetFlags "
     "DevicePrimaryCtxGetState CtxGetFlags PointerGetAttributes OccupancyMaxActiveBlocksPerMultiprocessorWithFlags "
     "OccupancyMaxPotentialBlockSizeWithFlags "},
    {9000, " FuncSetAttribute LaunchCooperativeKernel "},
    {9020, " DeviceGetUuid StreamGetCtx "},
    {10000,
     " LaunchHostFunc GraphAddChildGraphNode GraphAddEmptyNode GraphAddHostNode GraphAddMemcpyNode GraphAddMemsetNode "
     "GraphChildGraphNodeGetGraph GraphClone GraphCreate GraphDestroy GraphDestroyNode GraphExecDestroy GraphGetNodes "
     "GraphGetRootNodes GraphHostNodeGetParams GraphHostNodeSetParams GraphLaunch GraphMemcpyNodeSetParams "
     "GraphMemsetNodeGetParams GraphMemsetNodeSetParams GraphNodeFindInClone GraphNodeGetType StreamEndCapture "
     "StreamIsCapturing "},
    {10010, " StreamBeginCapture_v2 ThreadExchangeStreamCaptureMode "},
    {10020,
     " MemGetAllocationGranularity MemAddressReserve MemAddressFree MemCreate MemGetAllocationPropertiesFromHandle "
     "MemRelease MemMap MemSetAccess MemUnmap GraphExecHostNodeSetParams GraphExecMemcpyNodeSetParams "
     "GraphExecMemsetNodeSetParams MemExportToShareableHandle MemImportFromShareableHandle "},
    {11000, " GraphInstantiate_v2 "},
    {11010,
     " EventRecordWithFlags GraphAddEventRecordNode GraphAddEventWaitNode GraphEventRecordNodeSetEvent "
     "GraphEventWaitNodeSetEvent GraphExecChildGraphNodeSetParams GraphExecEventRecordNodeSetEvent "
     "GraphExecEventWaitNodeSetEvent GraphUpload "},
    {11020,
     " DeviceGetDefaultMemPool MemPoolCreate MemPoolDestroy MemPoolTrimTo MemPoolSetAttribute MemPoolGetAttribute "
     "MemPoolSetAccess MemPoolGetAccess MemAllocFromPoolAsync MemAllocAsync MemFreeAsync DeviceGetMemPool "
     "DeviceSetMemPool "},
    {11030, " GraphDebugDotPrint "},
    {11040, " GraphAddMemAllocNode GraphAddMemFreeNode GraphInstantiateWithFlags "},
    {11060, " LaunchKernelEx GraphNodeGetEnabled GraphNodeSetEnabled "},
    {11070, " OccupancyMaxActiveClusters OccupancyMaxPotentialClusterSize "},
    {12000,
     " TensorMapEncodeTiled TensorMapEncodeIm2col TensorMapReplaceAddress GetProcAddress_v2 CtxGetId StreamGetId "
     "GraphAddKernelNode KernelGetFunction KernelGetAttribute LibraryLoadData LibraryLoadFromFile LibraryUnload "
     "LibraryGetKernel LibraryGetGlobal GraphExecKernelNodeSetParams GraphExecUpdate_v2 GraphInstantiateWithParams "
     "GraphKernelNodeGetParams_v2 GraphKernelNodeSetParams KernelSetAttribute KernelSetCacheConfig "},
    {12010, " CtxSetFlags "},
    {12020, " MemAdvise MemPrefetchAsync "},
    {12030,
     " KernelGetName FuncGetName GraphAddDependencies_v2 GraphGetEdges_v2 GraphNodeGetDependencies_v2 "
     "GraphNodeGetDependentNodes_v2 GraphRemoveDependencies_v2 StreamGetCaptureInfo_v3 "},
    {12040, " FuncLoad "},
    {12050, " CtxCreate_v4 StreamGetCtx_v2 "},
    {12080, " StreamGetDevice "},
    {13000, " CtxGetDevice_v2 CtxSynchronize_v2 MemcpyBatchAsync MemGetDefaultMemPool "},
};

CUresult get_address_without_outcome(const char* symbol, void** function, int version, cuuint64_t flags) {
  void* found = nullptr;
  const CUresult status = cuGetProcAddress_v2(symbol, function ? &found : nullptr, version, flags, nullptr);
  if (found) *function = found;
  return status == CUDA_SUCCESS && !found ? CUDA_ERROR_NOT_FOUND : status;
}

CUresult create_with_affinities(CUcontext* context, CUexecAffinityParam_st* affinities, int count, unsigned flags,
                                CUdevice device) {
  CUctxCreateParams parameters{affinities, count};
  return cuCtxCreate_v4(context, &parameters, flags, device);
}

template <class Function>
Form adapted(int version, Function* adaptor) {
  return {.version = version, .adaptor = reinterpret_cast<void*>(adaptor)};
}

// Forms that have no symbol of their own.
std::multimap<std::string, Form> other_forms() {
  return {{"cuGetProcAddress", adapted(11030, get_address_without_outcome)},
          {"cuCtxCreate", adapted(11040, create_with_affinities)},
          {"cuMemAdvise", adapted<CUresult(CUdeviceptr, size_t, CUmem_advise, CUdevice)>(8000, cuMemAdvise)},
          {"cuMemPrefetchAsync", adapted<CUresult(CUdeviceptr, size_t, CUdevice, CUstream)>(8000, cuMemPrefetchAsync)},
          {"cuGraphAddKernelNode", {10000, "cuGraphAddKernelNode"}},
          {"cuGraphKernelNodeSetParams", {10000, "cuGraphKernelNodeSetParams"}},
          {"cuGraphExecKernelNodeSetParams", {10010, "cuGraphExecKernelNodeSetParams"}},
          {"cuStreamGetCaptureInfo", {10010}},
          {"cuMemcpyBatchAsync", {12080}}};
}

}  // namespace

std::vector<Form> forms_of(const std::string& name) {
  std::vector<Form> forms;
  if (!name.starts_with("cu") || name.find_first_of("_ ") != std::string::npos) return forms;
  for (const auto& [version, names] : releases) {
    for (const std::string& symbol : {name, name + "_v2", name + "_v3", name + "_v4"}) {
      if (names.find(" " + symbol.substr(2) + " ") != std::string_view::npos) forms.push_back({version, symbol});
    }
  }
  for (const auto& [other, form] : other_forms()) {
    if (other == name) forms.push_back(form);
  }
  std::ranges::sort(forms, {}, &Form::version);
  return forms;
}

}  // namespace anywarp::runtime
