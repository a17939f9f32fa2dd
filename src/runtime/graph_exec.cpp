// Instances of graphs. graph_node.cpp changes their nodes one by one.
#include <climits>

#include "device/streams/capture.hpp"
#include "runtime/graph.hpp"

using namespace anywarp;
using namespace anywarp::runtime;
using device::GraphExec;

Handles<GraphExec, cudaGraphExec_t>& runtime::graph_execs() {
  static auto& instance = *new Handles<GraphExec, cudaGraphExec_t>("executable graph", cudaErrorInvalidValue);
  return instance;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* pGraphExec, cudaGraph_t graph, unsigned long long flags) {
  return api_call([&](Context&) {
    if (flags > UINT_MAX) fail(cudaErrorInvalidValue, "unknown flags {:#x}", flags);
    if ((flags & cudaGraphInstantiateFlagDeviceLaunch) && !(flags & cudaGraphInstantiateFlagAutoFreeOnLaunch))
      fail(cudaErrorNotSupported, "graphs cannot be launched from device code");
    check_flags(flags, cudaGraphInstantiateFlagAutoFreeOnLaunch | cudaGraphInstantiateFlagUseNodePriority);
    cudaGraphExec_t& result = required(pGraphExec, "pGraphExec");
    device::refuse_unsafe_call();
    result = graph_execs().publish(std::make_shared<GraphExec>(*graphs()[graph], flags));
  });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* pGraphExec, cudaGraph_t graph, unsigned long long flags) {
  return cudaGraphInstantiate(pGraphExec, graph, flags);
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t graphExec, unsigned long long* flags) {
  return api_call([&](Context&) {
    // A GPU does not give back cudaGraphInstantiateFlagUseNodePriority.
    required(flags, "flags") = graph_execs()[graphExec]->flags & cudaGraphInstantiateFlagAutoFreeOnLaunch;
  });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t graphExec) {
  return api_call([&](Context&) {
    graph_execs()[graphExec];
    device::refuse_unsafe_call();
    graph_execs().withdraw(graphExec);
  });
}

// Programs try this first and instantiate again if it fails, so that failure is not reported.
cudaError_t cudaGraphExecUpdate(cudaGraphExec_t graphExec, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* resultInfo) {
  return api_call([&](Context&) {
    cudaGraphExecUpdateResultInfo unwanted{};
    cudaGraphExecUpdateResultInfo& info = (resultInfo ? *resultInfo : unwanted) = {};
    const device::GraphPtr source = graphs()[graph];
    const auto mismatch = graph_execs()[graphExec]->update(*source);
    info.result = mismatch ? mismatch->result : cudaGraphExecUpdateSuccess;
    if (!mismatch) return;
    if (mismatch->node) info.errorNode = handle_of(*mismatch->node);
    if (mismatch->from) info.errorFromNode = handle_of(*mismatch->from);
    publish(source);
    throw device::Failure{cudaErrorGraphExecUpdateFailure, ""};
  });
}

// The graph is where it runs already.
cudaError_t cudaGraphUpload(cudaGraphExec_t graphExec, cudaStream_t stream) {
  return api_call([&](Context&) {
    graph_execs()[graphExec];
    refuse_capture_of(*stream_of(stream), "the upload of a graph");
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t graphExec, cudaStream_t stream) {
  return api_call([&](Context&) { graph_execs()[graphExec]->launch(stream_of(stream)); });
}
