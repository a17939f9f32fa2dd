// Adding nodes, and changing them in a graph or in an instance of it.
#include <algorithm>

#include "device/streams/capture.hpp"
#include "runtime/copy.hpp"
#include "runtime/graph.hpp"
#include "runtime/launch.hpp"

using namespace anywarp;
using namespace anywarp::runtime;
using device::Action;
using device::Node;
using device::NodePtr;

namespace {

// Each gives a function that makes a node's action, inside the call.

auto described(const cudaKernelNodeParams* parameters, bool is_cooperative = false) {
  return [=](Context& current) {
    const cudaKernelNodeParams& p = required(parameters, "the parameters");
    if (p.extra && p.kernelParams) fail(cudaErrorInvalidValue, "both kernelParams and extra are given");
    std::vector<void*> unpacked;
    if (p.extra) unpacked = unpack_arguments(*current.modules.kernel(p.func), p.extra);
    return kernel_action(current, p.func, {to_dim3(p.gridDim), to_dim3(p.blockDim), p.sharedMemBytes, is_cooperative},
                         p.extra ? unpacked.data() : p.kernelParams);
  };
}

auto described(const cudaMemcpy3DParms* parameters) {
  return [=](Context&) { return action_for(copy_of(parameters)); };
}

auto described(const cudaMemsetParams* parameters) {
  return [=](Context&) {
    const cudaMemsetParams& p = required(parameters, "the parameters");
    if (p.elementSize != 1 && p.elementSize != 2 && p.elementSize != 4)
      fail(cudaErrorInvalidValue, "elementSize is {}: it must be 1, 2 or 4", p.elementSize);
    if (p.width > SIZE_MAX / p.elementSize) fail(cudaErrorInvalidValue, "rows of {} elements fit no memory", p.width);
    if (p.height > 1 && (p.pitch < p.width * p.elementSize || p.pitch % p.elementSize != 0)) {
      fail(cudaErrorInvalidValue, "a pitch of {} bytes does not hold rows of {} elements", p.pitch, p.width);
    }
    return action_for(device::Fill{{p.dst, p.pitch}, {p.width * p.elementSize, p.height}, p.value, p.elementSize});
  };
}

auto described(const cudaHostNodeParams* parameters) {
  return [=](Context&) { return host_action(required(parameters, "the parameters").fn, parameters->userData, true); };
}

auto described(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return [=](Context&) { return action_for(device::Copy{{to}, {from}, {bytes}, kind}); };
}

Action child_action(const device::Graph& original) {
  return {.type = cudaGraphNodeTypeGraph, .children = {original.clone(device::Graph::Role::child)}};
}

auto described(cudaGraph_t child) {
  return [=](Context&) {
    graphs()[child]->refuse_if_unique("a child graph");
    return child_action(*graphs()[child]);
  };
}

auto described(cudaGraphNodeType type, cudaEvent_t event) {
  return [=](Context&) {
    if (!event) fail(cudaErrorInvalidValue, "the event is null");
    return Action{.type = type, .event = event_of(event)};
  };
}

auto described(cudaGraphNodeParams* parameters) {
  return [=](Context& current) {
    cudaGraphNodeParams& p = required(parameters, "the parameters");
    if (p.reserved0[0] != 0 || p.reserved0[1] != 0 || p.reserved0[2] != 0 || p.reserved2 != 0)
      fail(cudaErrorInvalidValue, "the reserved members of the parameters must be 0");
    switch (p.type) {
      case cudaGraphNodeTypeKernel: return described(&p.kernel)(current);
      case cudaGraphNodeTypeMemcpy: return check_flags(p.memcpy.flags, 0), described(&p.memcpy.copyParams)(current);
      case cudaGraphNodeTypeMemset: return described(&p.memset)(current);
      case cudaGraphNodeTypeHost: return described(&p.host)(current);
      case cudaGraphNodeTypeGraph: return described(p.graph.graph)(current);
      case cudaGraphNodeTypeEmpty: return Action{};
      case cudaGraphNodeTypeWaitEvent: return described(p.type, p.eventWait.event)(current);
      case cudaGraphNodeTypeEventRecord: return described(p.type, p.eventRecord.event)(current);
      case cudaGraphNodeTypeMemAlloc: return allocation_action(p.alloc);
      case cudaGraphNodeTypeMemFree: return release_action(p.free.dptr);
      case cudaGraphNodeTypeConditional: return conditional_action(p.conditional);
      case cudaGraphNodeTypeExtSemaphoreSignal:
      case cudaGraphNodeTypeExtSemaphoreWait: fail(cudaErrorNotSupported, "external semaphores are not supported");
      default: fail(cudaErrorInvalidValue, "{} is no cudaGraphNodeType", int{p.type});
    }
  };
}

Action& action_of(cudaGraphNode_t node, cudaGraphNodeType type) {
  Action& action = nodes()[node]->action;
  if (action.type != type) fail(cudaErrorInvalidValue, "the node is of another type");
  return action;
}

bool& switch_of(cudaGraphExec_t handle, cudaGraphNode_t node) {
  Node& instance = graph_execs()[handle]->copy_of(*nodes()[node]);
  if (instance.action.type > cudaGraphNodeTypeMemset)
    fail(cudaErrorInvalidValue, "only launches, copies and fills can be disabled");
  return instance.is_enabled;
}

template <class Describe>
cudaError_t add(cudaGraphNode_t* handle, cudaGraph_t graph, const cudaGraphNode_t* dependencies, size_t count,
                Describe describe, const cudaGraphEdgeData* data = nullptr, const char* name = __builtin_FUNCTION()) {
  return api_call(
      [&](Context& current) {
        cudaGraphNode_t& result = required(handle, "pGraphNode");
        const device::GraphPtr owner = graphs()[graph];
        const auto earlier = dependencies_of(dependencies, data, count);
        result = handle_of(*owner->add(describe(current), earlier));
        publish(owner);
      },
      name);
}

// New parameters leave a launch's attributes as they are.
auto described_for(cudaGraphNode_t node, const cudaKernelNodeParams* parameters) {
  return [=](Context& current) { return described(parameters, is_cooperative(nodes()[node]->action))(current); };
}

template <class Describe>
cudaError_t change(cudaGraphNode_t node, Describe describe, const char* name = __builtin_FUNCTION()) {
  return api_call(
      [&](Context& current) {
        const Action action = describe(current);
        action_of(node, action.type) = action;
      },
      name);
}

template <class Describe>
cudaError_t change(cudaGraphExec_t handle, cudaGraphNode_t node, Describe describe,
                   const char* name = __builtin_FUNCTION()) {
  return api_call([&](Context& current) { graph_execs()[handle]->change(*nodes()[node], describe(current)); }, name);
}

const device::KernelWork* launch_of(cudaGraphNode_t node) {
  const auto* launch = dynamic_cast<const device::KernelWork*>(nodes()[node]->action.work.get());
  if (!launch) fail(cudaErrorInvalidValue, "the node is no launch of the program's");
  return launch;
}

}  // namespace

cudaError_t cudaGraphAddNode(cudaGraphNode_t* pGraphNode, cudaGraph_t graph, const cudaGraphNode_t* pDependencies,
                             const cudaGraphEdgeData* dependencyData, size_t numDependencies,
                             cudaGraphNodeParams* nodeParams) {
  return add(pGraphNode, graph, pDependencies, numDependencies, described(nodeParams), dependencyData);
}

cudaError_t cudaGraphAddEmptyNode(cudaGraphNode_t* pGraphNode, cudaGraph_t graph, const cudaGraphNode_t* pDependencies,
                                  size_t numDependencies) {
  return add(pGraphNode, graph, pDependencies, numDependencies, [](Context&) { return Action{}; });
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* pGraphNode, cudaGraph_t graph, const cudaGraphNode_t* pDependencies,
                                   size_t numDependencies, const cudaKernelNodeParams* pNodeParams) {
  return add(pGraphNode, graph, pDependencies, numDependencies, described(pNodeParams));
}

cudaError_t cudaGraphAddMemcpyNode(cudaGraphNode_t* pGraphNode, cudaGraph_t graph, const cudaGraphNode_t* pDependencies,
                                   size_t numDependencies, const cudaMemcpy3DParms* pCopyParams) {
  return add(pGraphNode, graph, pDependencies, numDependencies, described(pCopyParams));
}

cudaError_t cudaGraphAddMemcpyNode1D(cudaGraphNode_t* pGraphNode, cudaGraph_t graph,
                                     const cudaGraphNode_t* pDependencies, size_t numDependencies, void* dst,
                                     const void* src, size_t count, cudaMemcpyKind kind) {
  return add(pGraphNode, graph, pDependencies, numDependencies, described(dst, src, count, kind));
}

cudaError_t cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t* pGraphNode, cudaGraph_t graph,
                                           const cudaGraphNode_t* pDependencies, size_t numDependencies,
                                           const void* symbol, const void* src, size_t count, size_t offset,
                                           cudaMemcpyKind kind) {
  return add(pGraphNode, graph, pDependencies, numDependencies,
             [&](Context& current) { return action_for(copy_to_symbol(current, symbol, src, count, offset, kind)); });
}

cudaError_t cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t* pGraphNode, cudaGraph_t graph,
                                             const cudaGraphNode_t* pDependencies, size_t numDependencies, void* dst,
                                             const void* symbol, size_t count, size_t offset, cudaMemcpyKind kind) {
  return add(pGraphNode, graph, pDependencies, numDependencies,
             [&](Context& current) { return action_for(copy_from_symbol(current, dst, symbol, count, offset, kind)); });
}

cudaError_t cudaGraphAddMemAllocNode(cudaGraphNode_t* pGraphNode, cudaGraph_t graph,
                                     const cudaGraphNode_t* pDependencies, size_t numDependencies,
                                     cudaMemAllocNodeParams* nodeParams) {
  return add(pGraphNode, graph, pDependencies, numDependencies,
             [&](Context&) { return allocation_action(required(nodeParams, "nodeParams")); });
}

cudaError_t cudaGraphAddMemFreeNode(cudaGraphNode_t* pGraphNode, cudaGraph_t graph,
                                    const cudaGraphNode_t* pDependencies, size_t numDependencies, void* dptr) {
  return add(pGraphNode, graph, pDependencies, numDependencies, [&](Context&) { return release_action(dptr); });
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t* pGraphNode, cudaGraph_t graph, const cudaGraphNode_t* pDependencies,
                                   size_t numDependencies, const cudaMemsetParams* pMemsetParams) {
  return add(pGraphNode, graph, pDependencies, numDependencies, described(pMemsetParams));
}

cudaError_t cudaGraphAddHostNode(cudaGraphNode_t* pGraphNode, cudaGraph_t graph, const cudaGraphNode_t* pDependencies,
                                 size_t numDependencies, const cudaHostNodeParams* pNodeParams) {
  return add(pGraphNode, graph, pDependencies, numDependencies, described(pNodeParams));
}

cudaError_t cudaGraphAddChildGraphNode(cudaGraphNode_t* pGraphNode, cudaGraph_t graph,
                                       const cudaGraphNode_t* pDependencies, size_t numDependencies,
                                       cudaGraph_t childGraph) {
  return add(pGraphNode, graph, pDependencies, numDependencies, [&](Context& current) {
    if (childGraph == graph) fail(cudaErrorInvalidValue, "a graph cannot be its own child");
    return described(childGraph)(current);
  });
}

cudaError_t cudaGraphAddEventRecordNode(cudaGraphNode_t* pGraphNode, cudaGraph_t graph,
                                        const cudaGraphNode_t* pDependencies, size_t numDependencies,
                                        cudaEvent_t event) {
  return add(pGraphNode, graph, pDependencies, numDependencies, described(cudaGraphNodeTypeEventRecord, event));
}

cudaError_t cudaGraphAddEventWaitNode(cudaGraphNode_t* pGraphNode, cudaGraph_t graph,
                                      const cudaGraphNode_t* pDependencies, size_t numDependencies, cudaEvent_t event) {
  return add(pGraphNode, graph, pDependencies, numDependencies, described(cudaGraphNodeTypeWaitEvent, event));
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
  return api_call([&](Context&) {
    const NodePtr found = nodes()[node];
    if (is_being_captured(*found->graph)) fail(cudaErrorIllegalState, "a stream is being captured into its graph");
    found->graph->remove(*found);
    for (const device::GraphPtr& child : found->action.children) withdraw(*child);
    nodes().withdraw(node);
  });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* pType) {
  return api_call([&](Context&) { required(pType, "pType") = nodes()[node]->action.type; });
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* pNodeParams) {
  return api_call([&](Context&) {
    const device::KernelWork* launch = launch_of(node);
    const auto& [grid, block, shared_bytes] =
        std::tie(launch->shape().grid, launch->shape().block, launch->shape().dynamic_shared_bytes);
    required(pNodeParams, "pNodeParams") = {const_cast<void*>(launch->stub()),
                                            {grid.x, grid.y, grid.z},
                                            {block.x, block.y, block.z},
                                            static_cast<unsigned>(shared_bytes),
                                            launch->arguments()};
  });
}

cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t hNode, cudaLaunchAttributeID attr,
                                            cudaLaunchAttributeValue* value_out) {
  return api_call([&](Context&) {
    const device::KernelWork* launch = launch_of(hNode);
    cudaLaunchAttributeValue& value = required(value_out, "value_out");
    if (attr == cudaLaunchAttributeCooperative) {
      value.cooperative = launch->shape().is_cooperative;
    } else if (attr == cudaLaunchAttributeClusterDimension) {
      const engine::Dim3 cluster = launch->shape().cluster.value_or(engine::Dim3{0, 0, 0});
      value.clusterDim = {cluster.x, cluster.y, cluster.z};
    } else {
      fail(cudaErrorNotSupported, "attribute {} of a kernel node is not kept", int{attr});
    }
  });
}

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, cudaMemcpy3DParms* pNodeParams) {
  return api_call([&](Context&) {
    required(pNodeParams, "pNodeParams") = parameters_of(*copy_in(action_of(node, cudaGraphNodeTypeMemcpy)));
  });
}

cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, cudaMemsetParams* pNodeParams) {
  return api_call([&](Context&) {
    const auto& [to, volume, value, element_bytes] = *fill_in(action_of(node, cudaGraphNodeTypeMemset));
    required(pNodeParams, "pNodeParams") = {const_cast<void*>(to.start),  to.row_pitch, value, element_bytes,
                                            volume.width / element_bytes, volume.height};
  });
}

cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, cudaHostNodeParams* pNodeParams) {
  return api_call(
      [&](Context&) { required(pNodeParams, "pNodeParams") = action_of(node, cudaGraphNodeTypeHost).host; });
}

cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t* pGraph) {
  return api_call([&](Context&) {
    required(pGraph, "pGraph") = publish(action_of(node, cudaGraphNodeTypeGraph).children.front());
  });
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t graphExec, cudaGraphNode_t node, unsigned* isEnabled) {
  return api_call([&](Context&) { required(isEnabled, "isEnabled") = switch_of(graphExec, node); });
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t graphExec, cudaGraphNode_t node, unsigned isEnabled) {
  return api_call([&](Context&) { switch_of(graphExec, node) = isEnabled != 0; });
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* pNodeParams) {
  return change(node, described_for(node, pNodeParams));
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t graphExec, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* pNodeParams) {
  return change(graphExec, node, described_for(node, pNodeParams));
}

cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node, const cudaMemcpy3DParms* pNodeParams) {
  return change(node, described(pNodeParams));
}

cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t graphExec, cudaGraphNode_t node,
                                             const cudaMemcpy3DParms* pNodeParams) {
  return change(graphExec, node, described(pNodeParams));
}

cudaError_t cudaGraphMemsetNodeSetParams(cudaGraphNode_t node, const cudaMemsetParams* pNodeParams) {
  return change(node, described(pNodeParams));
}

cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t graphExec, cudaGraphNode_t node,
                                             const cudaMemsetParams* pNodeParams) {
  return change(graphExec, node, described(pNodeParams));
}

cudaError_t cudaGraphHostNodeSetParams(cudaGraphNode_t node, const cudaHostNodeParams* pNodeParams) {
  return change(node, described(pNodeParams));
}

cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t graphExec, cudaGraphNode_t node,
                                           const cudaHostNodeParams* pNodeParams) {
  return change(graphExec, node, described(pNodeParams));
}

cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void* dst, const void* src, size_t count,
                                           cudaMemcpyKind kind) {
  return change(node, described(dst, src, count, kind));
}

cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t graphExec, cudaGraphNode_t node, void* dst,
                                               const void* src, size_t count, cudaMemcpyKind kind) {
  return change(graphExec, node, described(dst, src, count, kind));
}

cudaError_t cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t graphExec, cudaGraphNode_t node,
                                                 cudaGraph_t childGraph) {
  return change(graphExec, node, [&](Context&) { return child_action(*graphs()[childGraph]); });
}

cudaError_t cudaGraphEventRecordNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event) {
  return change(node, described(cudaGraphNodeTypeEventRecord, event));
}

cudaError_t cudaGraphExecEventRecordNodeSetEvent(cudaGraphExec_t graphExec, cudaGraphNode_t node, cudaEvent_t event) {
  return change(graphExec, node, described(cudaGraphNodeTypeEventRecord, event));
}

cudaError_t cudaGraphEventWaitNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event) {
  return change(node, described(cudaGraphNodeTypeWaitEvent, event));
}

cudaError_t cudaGraphExecEventWaitNodeSetEvent(cudaGraphExec_t graphExec, cudaGraphNode_t node, cudaEvent_t event) {
  return change(graphExec, node, described(cudaGraphNodeTypeWaitEvent, event));
}
