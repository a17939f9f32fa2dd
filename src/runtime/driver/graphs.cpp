// Graphs and captures. Their launches are with the other launches, in execution.cpp.
#include "runtime/driver/arrays.hpp"
#include "runtime/driver/call.hpp"

using namespace anywarp;
using namespace anywarp::runtime;

namespace {

// A null context stands for the current one.
template <class Call>
CUresult with_context(CUcontext context, Call call) {
  if (!context) return call();
  if (const CUresult status = cuCtxPushCurrent(context)) return status;
  const CUresult status = call();
  cuCtxPopCurrent(nullptr);
  return status;
}

template <class Call>
CUresult with_copy(const CUDA_MEMCPY3D* copy, CUcontext context, Call call, const char* name = __builtin_FUNCTION()) {
  cudaMemcpy3DParms box{};
  if (const CUresult status = driver_call([&] { box = runtimes_form(required(copy, "the parameters")); }, name))
    return status;
  return with_context(context, [&] { return call(&box); });
}

}  // namespace

CUresult cuStreamBeginCapture_v2(CUstream hStream, CUstreamCaptureMode mode) {
  return forward(cudaStreamBeginCapture, hStream, static_cast<cudaStreamCaptureMode>(mode));
}

CUresult cuStreamEndCapture(CUstream hStream, CUgraph* phGraph) {
  return forward(cudaStreamEndCapture, hStream, phGraph);
}

CUresult cuStreamIsCapturing(CUstream hStream, CUstreamCaptureStatus* captureStatus) {
  return forward(cudaStreamIsCapturing, hStream, twin<cudaStreamCaptureStatus>(captureStatus));
}

CUresult cuStreamGetCaptureInfo_v3(CUstream hStream, CUstreamCaptureStatus* captureStatus, cuuint64_t* id,
                                   CUgraph* graph, const CUgraphNode** dependencies, const CUgraphEdgeData** edgeData,
                                   size_t* numDependencies) {
  return forward(cudaStreamGetCaptureInfo, hStream, twin<cudaStreamCaptureStatus>(captureStatus),
                 twin<unsigned long long>(id), graph, dependencies, twin<const cudaGraphEdgeData*>(edgeData),
                 numDependencies);
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  return forward(cudaThreadExchangeStreamCaptureMode, twin<cudaStreamCaptureMode>(mode));
}

CUresult cuGraphCreate(CUgraph* phGraph, unsigned flags) { return forward(cudaGraphCreate, phGraph, flags); }

CUresult cuGraphClone(CUgraph* phGraphClone, CUgraph originalGraph) {
  return forward(cudaGraphClone, phGraphClone, originalGraph);
}

CUresult cuGraphDestroy(CUgraph hGraph) { return forward(cudaGraphDestroy, hGraph); }

CUresult cuGraphDebugDotPrint(CUgraph hGraph, const char* path, unsigned flags) {
  return forward(cudaGraphDebugDotPrint, hGraph, path, flags);
}

CUresult cuGraphGetNodes(CUgraph hGraph, CUgraphNode* nodes, size_t* numNodes) {
  return forward(cudaGraphGetNodes, hGraph, nodes, numNodes);
}

CUresult cuGraphGetRootNodes(CUgraph hGraph, CUgraphNode* rootNodes, size_t* numRootNodes) {
  return forward(cudaGraphGetRootNodes, hGraph, rootNodes, numRootNodes);
}

CUresult cuGraphGetEdges_v2(CUgraph hGraph, CUgraphNode* from, CUgraphNode* to, CUgraphEdgeData* edgeData,
                            size_t* numEdges) {
  return forward(cudaGraphGetEdges, hGraph, from, to, twin<cudaGraphEdgeData>(edgeData), numEdges);
}

CUresult cuGraphAddDependencies_v2(CUgraph hGraph, const CUgraphNode* from, const CUgraphNode* to,
                                   const CUgraphEdgeData* edgeData, size_t numDependencies) {
  return forward(cudaGraphAddDependencies, hGraph, from, to, twin<const cudaGraphEdgeData>(edgeData), numDependencies);
}

CUresult cuGraphRemoveDependencies_v2(CUgraph hGraph, const CUgraphNode* from, const CUgraphNode* to,
                                      const CUgraphEdgeData* edgeData, size_t numDependencies) {
  return forward(cudaGraphRemoveDependencies, hGraph, from, to, twin<const cudaGraphEdgeData>(edgeData),
                 numDependencies);
}

CUresult cuGraphNodeGetDependencies_v2(CUgraphNode hNode, CUgraphNode* dependencies, CUgraphEdgeData* edgeData,
                                       size_t* numDependencies) {
  return forward(cudaGraphNodeGetDependencies, hNode, dependencies, twin<cudaGraphEdgeData>(edgeData), numDependencies);
}

CUresult cuGraphNodeGetDependentNodes_v2(CUgraphNode hNode, CUgraphNode* dependentNodes, CUgraphEdgeData* edgeData,
                                         size_t* numDependentNodes) {
  return forward(cudaGraphNodeGetDependentNodes, hNode, dependentNodes, twin<cudaGraphEdgeData>(edgeData),
                 numDependentNodes);
}

CUresult cuGraphNodeGetType(CUgraphNode hNode, CUgraphNodeType* type) {
  return forward(cudaGraphNodeGetType, hNode, twin<cudaGraphNodeType>(type));
}

CUresult cuGraphNodeFindInClone(CUgraphNode* phNode, CUgraphNode hOriginalNode, CUgraph hClonedGraph) {
  return forward(cudaGraphNodeFindInClone, phNode, hOriginalNode, hClonedGraph);
}

CUresult cuGraphDestroyNode(CUgraphNode hNode) { return forward(cudaGraphDestroyNode, hNode); }

CUresult cuGraphAddEmptyNode(CUgraphNode* phGraphNode, CUgraph hGraph, const CUgraphNode* dependencies,
                             size_t numDependencies) {
  return forward(cudaGraphAddEmptyNode, phGraphNode, hGraph, dependencies, numDependencies);
}

CUresult cuGraphAddHostNode(CUgraphNode* phGraphNode, CUgraph hGraph, const CUgraphNode* dependencies,
                            size_t numDependencies, const CUDA_HOST_NODE_PARAMS* nodeParams) {
  return forward(cudaGraphAddHostNode, phGraphNode, hGraph, dependencies, numDependencies,
                 twin<const cudaHostNodeParams>(nodeParams));
}

CUresult cuGraphAddChildGraphNode(CUgraphNode* phGraphNode, CUgraph hGraph, const CUgraphNode* dependencies,
                                  size_t numDependencies, CUgraph childGraph) {
  return forward(cudaGraphAddChildGraphNode, phGraphNode, hGraph, dependencies, numDependencies, childGraph);
}

CUresult cuGraphAddEventRecordNode(CUgraphNode* phGraphNode, CUgraph hGraph, const CUgraphNode* dependencies,
                                   size_t numDependencies, CUevent event) {
  return forward(cudaGraphAddEventRecordNode, phGraphNode, hGraph, dependencies, numDependencies, event);
}

CUresult cuGraphAddEventWaitNode(CUgraphNode* phGraphNode, CUgraph hGraph, const CUgraphNode* dependencies,
                                 size_t numDependencies, CUevent event) {
  return forward(cudaGraphAddEventWaitNode, phGraphNode, hGraph, dependencies, numDependencies, event);
}

CUresult cuGraphAddMemAllocNode(CUgraphNode* phGraphNode, CUgraph hGraph, const CUgraphNode* dependencies,
                                size_t numDependencies, CUDA_MEM_ALLOC_NODE_PARAMS* nodeParams) {
  return forward(cudaGraphAddMemAllocNode, phGraphNode, hGraph, dependencies, numDependencies,
                 twin<cudaMemAllocNodeParams>(nodeParams));
}

CUresult cuGraphAddMemFreeNode(CUgraphNode* phGraphNode, CUgraph hGraph, const CUgraphNode* dependencies,
                               size_t numDependencies, CUdeviceptr dptr) {
  return forward(cudaGraphAddMemFreeNode, phGraphNode, hGraph, dependencies, numDependencies, pointer_to(dptr));
}

CUresult cuGraphMemsetNodeGetParams(CUgraphNode hNode, CUDA_MEMSET_NODE_PARAMS* nodeParams) {
  return forward(cudaGraphMemsetNodeGetParams, hNode, twin<cudaMemsetParams>(nodeParams));
}

CUresult cuGraphHostNodeGetParams(CUgraphNode hNode, CUDA_HOST_NODE_PARAMS* nodeParams) {
  return forward(cudaGraphHostNodeGetParams, hNode, twin<cudaHostNodeParams>(nodeParams));
}

CUresult cuGraphChildGraphNodeGetGraph(CUgraphNode hNode, CUgraph* phGraph) {
  return forward(cudaGraphChildGraphNodeGetGraph, hNode, phGraph);
}

CUresult cuGraphMemsetNodeSetParams(CUgraphNode hNode, const CUDA_MEMSET_NODE_PARAMS* nodeParams) {
  return forward(cudaGraphMemsetNodeSetParams, hNode, twin<const cudaMemsetParams>(nodeParams));
}

CUresult cuGraphHostNodeSetParams(CUgraphNode hNode, const CUDA_HOST_NODE_PARAMS* nodeParams) {
  return forward(cudaGraphHostNodeSetParams, hNode, twin<const cudaHostNodeParams>(nodeParams));
}

CUresult cuGraphEventRecordNodeSetEvent(CUgraphNode hNode, CUevent event) {
  return forward(cudaGraphEventRecordNodeSetEvent, hNode, event);
}

CUresult cuGraphEventWaitNodeSetEvent(CUgraphNode hNode, CUevent event) {
  return forward(cudaGraphEventWaitNodeSetEvent, hNode, event);
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* phGraphExec, CUgraph hGraph, unsigned long long flags) {
  return forward(cudaGraphInstantiateWithFlags, phGraphExec, hGraph, flags);
}

CUresult cuGraphExecDestroy(CUgraphExec hGraphExec) { return forward(cudaGraphExecDestroy, hGraphExec); }

CUresult cuGraphExecUpdate_v2(CUgraphExec hGraphExec, CUgraph hGraph, CUgraphExecUpdateResultInfo* resultInfo) {
  return forward(cudaGraphExecUpdate, hGraphExec, hGraph, twin<cudaGraphExecUpdateResultInfo>(resultInfo));
}

CUresult cuGraphExecHostNodeSetParams(CUgraphExec hGraphExec, CUgraphNode hNode,
                                      const CUDA_HOST_NODE_PARAMS* nodeParams) {
  return forward(cudaGraphExecHostNodeSetParams, hGraphExec, hNode, twin<const cudaHostNodeParams>(nodeParams));
}

CUresult cuGraphExecChildGraphNodeSetParams(CUgraphExec hGraphExec, CUgraphNode hNode, CUgraph childGraph) {
  return forward(cudaGraphExecChildGraphNodeSetParams, hGraphExec, hNode, childGraph);
}

CUresult cuGraphExecEventRecordNodeSetEvent(CUgraphExec hGraphExec, CUgraphNode hNode, CUevent event) {
  return forward(cudaGraphExecEventRecordNodeSetEvent, hGraphExec, hNode, event);
}

CUresult cuGraphExecEventWaitNodeSetEvent(CUgraphExec hGraphExec, CUgraphNode hNode, CUevent event) {
  return forward(cudaGraphExecEventWaitNodeSetEvent, hGraphExec, hNode, event);
}

CUresult cuGraphNodeSetEnabled(CUgraphExec hGraphExec, CUgraphNode hNode, unsigned isEnabled) {
  return forward(cudaGraphNodeSetEnabled, hGraphExec, hNode, isEnabled);
}

CUresult cuGraphNodeGetEnabled(CUgraphExec hGraphExec, CUgraphNode hNode, unsigned* isEnabled) {
  return forward(cudaGraphNodeGetEnabled, hGraphExec, hNode, isEnabled);
}

CUresult cuGraphUpload(CUgraphExec hGraphExec, CUstream hStream) {
  return forward(cudaGraphUpload, hGraphExec, hStream);
}

CUresult cuGraphLaunch(CUgraphExec hGraphExec, CUstream hStream) {
  return forward(cudaGraphLaunch, hGraphExec, hStream);
}

CUresult cuGraphAddMemcpyNode(CUgraphNode* phGraphNode, CUgraph hGraph, const CUgraphNode* dependencies,
                              size_t numDependencies, const CUDA_MEMCPY3D* copyParams, CUcontext ctx) {
  return with_copy(copyParams, ctx, [&](const cudaMemcpy3DParms* box) {
    return forward(cudaGraphAddMemcpyNode, phGraphNode, hGraph, dependencies, numDependencies, box);
  });
}

CUresult cuGraphMemcpyNodeSetParams(CUgraphNode hNode, const CUDA_MEMCPY3D* nodeParams) {
  return with_copy(nodeParams, nullptr,
                   [&](const cudaMemcpy3DParms* box) { return forward(cudaGraphMemcpyNodeSetParams, hNode, box); });
}

CUresult cuGraphExecMemcpyNodeSetParams(CUgraphExec hGraphExec, CUgraphNode hNode, const CUDA_MEMCPY3D* copyParams,
                                        CUcontext ctx) {
  return with_copy(copyParams, ctx, [&](const cudaMemcpy3DParms* box) {
    return forward(cudaGraphExecMemcpyNodeSetParams, hGraphExec, hNode, box);
  });
}

CUresult cuGraphAddMemsetNode(CUgraphNode* phGraphNode, CUgraph hGraph, const CUgraphNode* dependencies,
                              size_t numDependencies, const CUDA_MEMSET_NODE_PARAMS* memsetParams, CUcontext ctx) {
  return with_context(ctx, [&] {
    return forward(cudaGraphAddMemsetNode, phGraphNode, hGraph, dependencies, numDependencies,
                   twin<const cudaMemsetParams>(memsetParams));
  });
}

CUresult cuGraphExecMemsetNodeSetParams(CUgraphExec hGraphExec, CUgraphNode hNode,
                                        const CUDA_MEMSET_NODE_PARAMS* memsetParams, CUcontext ctx) {
  return with_context(ctx, [&] {
    return forward(cudaGraphExecMemsetNodeSetParams, hGraphExec, hNode, twin<const cudaMemsetParams>(memsetParams));
  });
}

CUresult cuGraphInstantiateWithParams(CUgraphExec* phGraphExec, CUgraph hGraph,
                                      CUDA_GRAPH_INSTANTIATE_PARAMS* instantiateParams) {
  if (const CUresult status = driver_call([&] { required(instantiateParams, "instantiateParams"); })) return status;
  const cuuint64_t uploads = instantiateParams->flags & CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD;
  CUresult status = cuGraphInstantiateWithFlags(phGraphExec, hGraph, instantiateParams->flags - uploads);
  if (status == CUDA_SUCCESS && uploads) status = cuGraphUpload(*phGraphExec, instantiateParams->hUploadStream);
  instantiateParams->hErrNode_out = nullptr;
  instantiateParams->result_out =
      status == CUDA_SUCCESS ? CUDA_GRAPH_INSTANTIATE_SUCCESS : CUDA_GRAPH_INSTANTIATE_ERROR;
  return status;
}

CUresult cuGraphInstantiate_v2(CUgraphExec* phGraphExec, CUgraph hGraph, CUgraphNode* phErrorNode, char* logBuffer,
                               size_t bufferSize) {
  if (phErrorNode) *phErrorNode = nullptr;
  if (logBuffer && bufferSize != 0) *logBuffer = '\0';
  return cuGraphInstantiateWithFlags(phGraphExec, hGraph, 0);
}
