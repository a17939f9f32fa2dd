// Events that a launch records through its attributes.
// options: -lcuda
#include <cuda.h>

#include "../probes.cuh"

__global__ void nothing() {}

static void probes() {
  cudaStream_t stream;
  cudaEvent_t timed, untimed;
  cudaGraph_t graph;
  CHECK(cudaStreamCreate(&stream));
  CHECK(cudaEventCreate(&timed));
  CHECK(cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming));
  for (const auto id : {cudaLaunchAttributeProgrammaticEvent, cudaLaunchAttributeLaunchCompletionEvent}) {
    const auto launch = [&](cudaEvent_t event, int flags = 0) {
      cudaLaunchAttribute attribute{id};
      attribute.val.programmaticEvent = {event, flags};
      const cudaLaunchConfig_t config{dim3(1), dim3(1), 0, stream, &attribute, 1};
      return cudaLaunchKernelEx(&config, nothing);
    };
    TRY(launch(untimed));
    TRY(cudaEventSynchronize(untimed));
    TRY(launch(timed));
    TRY(launch(nullptr));
    TRY(launch(untimed, cudaEventRecordExternal));
    TRY(launch(untimed, 2));
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    TRY(launch(untimed));
    TRY(cudaStreamEndCapture(stream, &graph));
    TRY(cudaEventQuery(untimed));
  }
  CUfunction function;
  CHECK(cudaGetFuncBySymbol(&function, (const void*)nothing));
  CUlaunchAttribute attributes[] = {{CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE},
                                    {CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT}};
  attributes[0].value.clusterSchedulingPolicyPreference = CU_CLUSTER_SCHEDULING_POLICY_SPREAD;
  attributes[1].value.launchCompletionEvent = {untimed};
  const CUlaunchConfig config{1, 1, 1, 1, 1, 1, 0, stream, attributes, 2};
  TRY(cuLaunchKernelEx(&config, function, nullptr, nullptr));
  TRY(cudaEventSynchronize(untimed));
}

int main() { run_probes(probes); }

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda -lcuda
