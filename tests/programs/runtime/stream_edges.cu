// Streams, events and host functions in both APIs, at their edges.
// options: -lcuda -arch=sm_90
// engines: auto
#include "contexts.cuh"

static cudaStream_t stream;
static cudaEvent_t event, later;
static float elapsed;

static void runtime_streams() {
  TRY(cudaStreamCreate(nullptr));
  TRY(cudaStreamCreateWithFlags(&stream, 2));
  TRY(cudaStreamCreateWithPriority(nullptr, 0, 0));
  TRY(cudaStreamCreateWithPriority(&stream, 0, 5));
  TRY(cudaStreamGetPriority(stream, &number), number);
  TRY(cudaDeviceGetStreamPriorityRange(nullptr, nullptr));
  for (cudaStream_t each : {cudaStream_t{}, cudaStreamLegacy, cudaStreamPerThread}) {
    TRY(cudaStreamGetFlags(each, &flags), flags);
    TRY(cudaStreamGetPriority(each, &number), number);
    TRY(cudaStreamGetDevice(each, &number), number);
    TRY(cudaStreamGetId(each, &id), cudaStreamGetId(0, &other_id) == 0 && id == other_id);
    TRY(cudaStreamDestroy(each));
  }
  on_new_thread([] { TRY(cudaStreamGetId(cudaStreamPerThread, &other_id), id == other_id); });
  TRY(cudaStreamGetFlags(stream, nullptr));
  TRY(cudaStreamGetPriority(stream, nullptr));
  TRY(cudaStreamGetId(stream, nullptr));
  UNDEFINED(cudaStreamGetDevice(stream, nullptr));
  TRY(cudaStreamAddCallback(stream, nullptr, nullptr, 0));
  TRY(cudaStreamAddCallback(stream, [](cudaStream_t, cudaError_t, void*) {}, nullptr, 1));
}

static void stream_attributes() {
  cudaStreamAttrValue value = {}, found = {};
  CHECK(cudaStreamCreateWithPriority(&stream, 0, -2));
  TRY(cudaStreamGetAttribute(stream, cudaStreamAttributePriority, &found), found.priority);
  TRY(cudaStreamGetAttribute(stream, cudaStreamAttributeSynchronizationPolicy, &found), found.syncPolicy);
  TRY(cudaStreamGetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &found),
      found.accessPolicyWindow.num_bytes);
  UNDEFINED(cudaStreamGetAttribute(stream, cudaStreamAttributePriority, nullptr));
  UNDEFINED(cudaStreamSetAttribute(stream, cudaStreamAttributePriority, nullptr));
  TRY(cudaStreamGetAttribute(stream, cudaLaunchAttributeCooperative, &found));
  TRY(cudaStreamSetAttribute(stream, cudaLaunchAttributeCooperative, &value));
  for (int priority : {-1, -100, 3}) {
    value.priority = priority;
    TRY(cudaStreamSetAttribute(stream, cudaStreamAttributePriority, &value));
    CHECK(cudaStreamGetPriority(stream, &number));
    TRY(cudaStreamGetAttribute(stream, cudaStreamAttributePriority, &found), found.priority, number);
  }
  for (int policy : {0, 3, 5}) {
    value.syncPolicy = cudaSynchronizationPolicy(policy);
    TRY(cudaStreamSetAttribute(stream, cudaStreamAttributeSynchronizationPolicy, &value), policy);
  }
  TRY(cudaStreamGetAttribute(stream, cudaStreamAttributeSynchronizationPolicy, &found), found.syncPolicy);
  const auto window = [&](size_t size, float ratio, int hit, int miss) {
    value.accessPolicyWindow = {zeros<char>(4096), size, ratio, cudaAccessProperty(hit), cudaAccessProperty(miss)};
    return cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &value);
  };
  TRY(window(4096, 0.5f, 2, 1));
  TRY(cudaStreamGetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &found),
      found.accessPolicyWindow.num_bytes);
  TRY(window(1 << 30, 0.5f, 2, 1));
  TRY(window(4096, 1.5f, 2, 1));
  TRY(window(4096, -1, 2, 1));
  UNDEFINED(window(4096, 0.5f, 3, 1));
  TRY(window(4096, 0.5f, 2, 2));
  TRY(window(0, 0, 0, 0));
}

static void runtime_events() {
  TRY(cudaEventCreate(nullptr));
  for (unsigned wanted : {1, 2, 3, 4, 6, 8}) TRY(cudaEventCreateWithFlags(&event, wanted), wanted);
  CHECK(cudaEventCreate(&event));
  CHECK(cudaEventCreate(&later));
  CHECK(cudaStreamCreate(&stream));
  TRY(cudaEventQuery(nullptr));
  TRY(cudaEventSynchronize(nullptr));
  TRY(cudaStreamWaitEvent(stream, event));
  for (unsigned how : {0, 1, 2}) {
    TRY(cudaEventRecordWithFlags(event, stream, how), how);
    TRY(cudaStreamWaitEvent(stream, event, how), how);
  }
  TRY(cudaEventRecordWithFlags(nullptr, stream, 0));
  TRY(cudaEventSynchronize(event));
  TRY(cudaEventElapsedTime(&elapsed, event, later));
  usleep(2000);
  TRY(cudaEventRecord(later, cudaStreamPerThread));
  TRY(cudaEventSynchronize(later));
  TRY(cudaEventElapsedTime(&elapsed, later, event), elapsed < 0);
  TRY(cudaEventElapsedTime(&elapsed, event, event), elapsed == 0);
  TRY(cudaEventElapsedTime(nullptr, event, later));
  TRY(cudaEventElapsedTime(&elapsed, nullptr, later));
}

static void driver_streams_and_events() {
  CUcontext context = new_context(), found;
  CUgreenCtx green = (CUgreenCtx)8;
  TRY(cuStreamCreate(nullptr, 0));
  TRY(cuStreamCreate(&stream, 2));
  TRY(cuStreamCreateWithPriority(&stream, 1, -100));
  TRY(cuStreamGetPriority(stream, &number), number);
  TRY(cuStreamGetPriority(stream, nullptr));
  TRY(cuStreamGetDevice(stream, &number), number);
  TRY(cuStreamGetDevice(stream, nullptr));
  TRY(cuStreamGetFlags(stream, nullptr));
  TRY(cuStreamGetId(stream, nullptr));
  TRY(cuStreamGetCtx(stream, nullptr));
  TRY(cuStreamGetCtx_v2(stream, &found, &green), found == context, green == nullptr);
  TRY(cuStreamGetCtx_v2(stream, &found, nullptr));
  TRY(cuStreamGetCtx_v2(stream, nullptr, &green));
  TRY(cuStreamDestroy(nullptr));
  TRY(cuStreamDestroy(CU_STREAM_PER_THREAD));
  TRY(cuEventCreate(nullptr, 0));
  TRY(cuEventCreate(&event, 4));
  TRY(cuEventCreate(&event, 0));
  TRY(cuEventCreate(&later, CU_EVENT_DISABLE_TIMING));
  TRY(cuEventQuery(event));
  TRY(cuEventElapsedTime(&elapsed, event, event));
  TRY(cuEventRecord(nullptr, stream));
  TRY(cuEventRecord(event, stream));
  TRY(cuEventRecord(later, stream));
  TRY(cuStreamWaitEvent(nullptr, event, 2));
  TRY(cuStreamWaitEvent(nullptr, nullptr, 0));
  TRY(cuEventSynchronize(later));
  TRY(cuEventElapsedTime(&elapsed, event, later));
  TRY(cuEventElapsedTime(nullptr, event, event));
  TRY(cuEventQuery(nullptr));
  TRY(cuEventDestroy(nullptr));
  TRY(cuEventDestroy(event));
  const auto note = [](CUstream given, CUresult status, void* data) { *(int*)data = 10 * (given == stream) + status; };
  const auto twice = [](void* data) { *(int*)data *= 2; };
  TRY(cuStreamAddCallback(stream, nullptr, nullptr, 0));
  TRY(cuStreamAddCallback(stream, note, &number, 1));
  TRY(cuStreamAddCallback(stream, note, &number, 0));
  TRY(cuLaunchHostFunc(stream, nullptr, nullptr));
  TRY(cuLaunchHostFunc(stream, twice, &number));
  TRY(cuStreamSynchronize(stream), number);
  TRY(cuStreamDestroy(stream));
}

static void calls_from_a_host_function() {
  CHECK(cudaEventCreate(&event));
  CHECK(cudaLaunchHostFunc(
      0,
      [](void*) {
        TRY(cudaGetDeviceCount(&number));
        TRY(cudaGetDevice(&number));
        TRY(cudaMalloc(&pointer, 4));
        UNDEFINED(cudaEventQuery(event));
        TRY(cuDeviceGetCount(&number));
        UNDEFINED(cuEventQuery(event));
        TRY(cuCtxSynchronize());
      },
      nullptr));
  CHECK(cudaDeviceSynchronize());
}

__global__ void store(int* place) { *place = 1; }

static void after_a_fault() {
  cudaFuncAttributes attributes;
  cudaPointerAttributes place;
  int* memory = zeros<int>(1);
  CHECK(cudaStreamCreate(&stream));
  CHECK(cudaEventCreate(&event));
  store<<<1, 1>>>(nullptr);
  TRY(cudaDeviceSynchronize());
  TRY(cudaGetDeviceFlags(&flags));
  TRY(cudaSetDeviceFlags(0));
  TRY(cudaInitDevice(0, 0, 0));
  TRY(cudaDeviceGetLimit(&bytes, cudaLimitStackSize));
  TRY(cudaMemGetInfo(&bytes, &total));
  TRY(cudaPointerGetAttributes(&place, memory));
  TRY(cudaFuncGetAttributes(&attributes, store));
  TRY(cudaStreamGetFlags(stream, &flags));
  TRY(cudaEventQuery(event));
  TRY(cudaMallocHost(&pointer, 4));
  TRY(cudaMalloc((void**)nullptr, 4));
  on_new_thread([] {
    TRY(cudaGetLastError());
    TRY(cudaSetDevice(0));
    TRY(cudaMalloc(&pointer, 4));
  });
  TRY(cudaDeviceReset());
  TRY(cudaSetDevice(0));
  TRY(cudaDeviceSynchronize());
  TRY(cudaGetDeviceCount(&number));
  TRY(cudaDeviceReset());
}

int main() {
  SECTION(runtime_streams);
  SECTION(stream_attributes);
  SECTION(runtime_events);
  SECTION(driver_streams_and_events);
  SECTION(calls_from_a_host_function);
  SECTION(after_a_fault);
}

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda -lcuda
