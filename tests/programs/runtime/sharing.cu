// Memory and events that two processes share: by cudaIpc*, through a pool, and through cuMemCreate.
// options: -lcuda
// engines: auto
#include <sys/socket.h>

#include "../probes.cuh"

int link_to_other;

template <class T>
void post(const T& value) {
  if (write(link_to_other, &value, sizeof value) != sizeof value) exit(1);
}

template <class T = int>
T take() {
  T value;
  if (read(link_to_other, &value, sizeof value) != sizeof value) exit(1);
  return value;
}

int pass_descriptor(int descriptor) {
  char byte = 0, control[CMSG_SPACE(sizeof(int))] = {};
  iovec data{&byte, 1};
  msghdr message{nullptr, 0, &data, 1, control, sizeof control};
  cmsghdr* const header = CMSG_FIRSTHDR(&message);
  *header = {CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
  memcpy(CMSG_DATA(header), &descriptor, sizeof descriptor);
  if ((descriptor < 0 ? recvmsg(link_to_other, &message, 0) : sendmsg(link_to_other, &message, 0)) != 1) exit(1);
  memcpy(&descriptor, CMSG_DATA(header), sizeof descriptor);
  return descriptor;
}

__global__ void add(int* values, int step) { values[threadIdx.x] += step; }

int at(const void* values, int index = 3) { return to_host(static_cast<const int*>(values) + index, 1)[0]; }

constexpr unsigned lazy = cudaIpcMemLazyEnablePeerAccess;
constexpr size_t granule = 2 << 20;

int* mapped(CUmemGenericAllocationHandle memory) {
  CUdeviceptr address;
  const CUmemAccessDesc access{{CU_MEM_LOCATION_TYPE_DEVICE, 0}, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  CHECK(cuMemAddressReserve(&address, granule, 0, 0, 0) || cuMemMap(address, granule, 0, memory, 0));
  CHECK(cuMemSetAccess(address, granule, &access, 1));
  return reinterpret_cast<int*>(address);
}

void exporter() {
  int *const before = to_device<int>({5, 5, 5, 5}), *const values = to_device<int>({1, 2, 3, 4}), *other, number;
  cudaIpcMemHandle_t handle, again;
  TRY(cudaDeviceGetAttribute(&number, cudaDevAttrIpcEventSupport, 0), number);
  TRY(cudaDeviceGetAttribute(&number, cudaDevAttrMemoryPoolSupportedHandleTypes, 0), number & 1);
  TRY(cuDeviceGetAttribute(&number, CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED, 0), number);
  TRY(cudaIpcGetMemHandle(&handle, nullptr));
  TRY(cudaIpcGetMemHandle(&handle, &number));
  UNDEFINED(cudaIpcGetMemHandle(nullptr, values));
  CHECK(cudaMallocManaged(&other, 16));
  TRY(cudaIpcGetMemHandle(&handle, other));
  CHECK(cudaMallocHost(&other, 16));
  TRY(cudaIpcGetMemHandle(&handle, other));
  CHECK(cudaMallocAsync(&other, 16, 0));
  TRY(cudaIpcGetMemHandle(&handle, other));
  TRY(cudaIpcGetMemHandle(&handle, values), sizeof handle);
  TRY(cuIpcGetMemHandle((CUipcMemHandle*)&again, (CUdeviceptr)values), memcmp(&handle, &again, sizeof again) == 0);
  TRY(cudaIpcGetMemHandle(&again, values + 2), memcmp(&handle, &again, sizeof again) == 0);
  TRY(cudaIpcOpenMemHandle((void**)&other, handle, lazy));
  TRY(cudaIpcCloseMemHandle(values));
  cudaEvent_t event, plain;
  cudaIpcEventHandle_t event_handle;
  TRY(cudaEventCreateWithFlags(&event, cudaEventInterprocess));
  CHECK(cudaEventCreateWithFlags(&plain, cudaEventDisableTiming));
  TRY(cudaIpcGetEventHandle(&event_handle, plain));
  TRY(cudaEventCreateWithFlags(&event, cudaEventInterprocess | cudaEventDisableTiming));
  TRY(cuIpcGetEventHandle((CUipcEventHandle*)&event_handle, event));
  TRY(cudaIpcGetEventHandle(&event_handle, event));
  TRY(cudaIpcOpenEventHandle(&plain, event_handle));
  post(handle), post(event_handle), take();

  // The other process sees the event before the stream has reached it.
  static volatile bool may_go_on;
  add<<<1, 4>>>(values, 0);  // Loading a kernel waits for the device.
  CHECK(cudaLaunchHostFunc(
      0,
      [](void*) {
        while (!may_go_on) usleep(1000);
      },
      nullptr));
  add<<<1, 4>>>(values, 10);
  CHECK(cudaEventRecord(event));
  post(0), take();
  may_go_on = true;
  take();
  TRY(cudaEventSynchronize(event), at(values), at(before));

  cudaMemPool_t pool;
  cudaMemPoolProps properties{
      cudaMemAllocationTypePinned, cudaMemHandleTypePosixFileDescriptor, {cudaMemLocationTypeDevice, 0}};
  cudaMemPoolPtrExportData exported;
  int descriptor;
  CHECK(cudaDeviceGetDefaultMemPool(&pool, 0));
  TRY(cudaMemPoolExportToShareableHandle(&descriptor, pool, cudaMemHandleTypePosixFileDescriptor, 0));
  TRY(cudaMemPoolExportPointer(&exported, values));
  CHECK(cudaMemPoolCreate(&pool, &properties));
  TRY(cudaMallocFromPoolAsync(&other, 16, pool, 0));
  CHECK(cudaMemcpy(other, values, 16, cudaMemcpyDefault) || cudaDeviceSynchronize());
  TRY(cudaMemPoolExportToShareableHandle(&descriptor, pool, cudaMemHandleTypeWin32, 0));
  TRY(cudaMemPoolExportToShareableHandle(&descriptor, pool, cudaMemHandleTypePosixFileDescriptor, 1));
  TRY(cudaMemPoolExportToShareableHandle(&descriptor, pool, cudaMemHandleTypePosixFileDescriptor, 0));
  TRY(cudaMemPoolExportPointer(&exported, other));
  pass_descriptor(descriptor), post(exported), take();
  VALUE(at(other));

  CUmemAllocationProp wanted{CU_MEM_ALLOCATION_TYPE_PINNED, CU_MEM_HANDLE_TYPE_NONE, {CU_MEM_LOCATION_TYPE_DEVICE, 0}};
  CUmemGenericAllocationHandle memory;
  CHECK(cuMemCreate(&memory, granule, &wanted, 0));
  TRY(cuMemExportToShareableHandle(&descriptor, memory, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, 0));
  wanted.requestedHandleTypes = CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR;
  CHECK(cuMemCreate(&memory, granule, &wanted, 0));
  TRY(cuMemExportToShareableHandle(&descriptor, memory, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR, 0));
  other = mapped(memory);
  CHECK(cudaMemcpy(other, before, 16, cudaMemcpyDefault) || cudaDeviceSynchronize());
  pass_descriptor(descriptor), take();
  VALUE(at(other));
  CHECK(cudaFree(values));
  TRY(cudaEventDestroy(event));
}

void importer() {
  const auto handle = take<cudaIpcMemHandle_t>();
  const auto event_handle = take<cudaIpcEventHandle_t>();
  int *values, *again;
  cudaEvent_t event, other;
  cudaPointerAttributes attributes;
  float time;
  puts("== the other process");
  TRY(cudaIpcOpenMemHandle((void**)&values, {}, lazy));
  TRY(cudaIpcOpenMemHandle((void**)&values, handle, 2));
  TRY(cudaIpcOpenMemHandle((void**)&values, handle, lazy), at(values));
  TRY(cuIpcOpenMemHandle((CUdeviceptr*)&again, (const CUipcMemHandle&)handle, CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS),
      again == values);
  TRY(cuIpcCloseMemHandle((CUdeviceptr)again), at(values));
  TRY(cudaPointerGetAttributes(&attributes, values), attributes.type, attributes.device);
  cudaIpcMemHandle_t onward;
  TRY(cudaIpcGetMemHandle(&onward, values));
  TRY(cudaIpcOpenEventHandle(&event, {}));
  TRY(cuIpcOpenEventHandle(&other, (const CUipcEventHandle&)event_handle));
  CHECK(cudaIpcOpenEventHandle(&event, event_handle));
  TRY(cudaEventQuery(event));
  post(0), take();
  TRY(cudaEventQuery(event));
  post(0);
  TRY(cudaStreamWaitEvent(0, event));
  add<<<1, 4>>>(values, 100);
  CHECK(cudaEventRecord(event));
  TRY(cudaEventSynchronize(other), at(values));
  TRY(cudaEventElapsedTime(&time, event, other));
  CHECK(cudaIpcCloseMemHandle(values));
  CHECK(cudaEventDestroy(event));
  TRY(cudaEventDestroy(other));
  TRY(cudaIpcCloseMemHandle(values));
  post(0);

  intptr_t descriptor = pass_descriptor(-1);
  auto exported = take<cudaMemPoolPtrExportData>();
  cudaMemPool_t pool;
  TRY(cudaMemPoolImportFromShareableHandle(&pool, (void*)descriptor, cudaMemHandleTypePosixFileDescriptor, 0));
  const cudaMemAccessDesc access{{cudaMemLocationTypeDevice, 0}, cudaMemAccessFlagsProtReadWrite};
  TRY(cudaMemPoolSetAccess(pool, &access, 1));
  TRY(cudaMallocFromPoolAsync(&again, 16, pool, 0));
  TRY(cudaMemPoolImportPointer((void**)&values, pool, &exported), at(values));
  add<<<1, 4>>>(values, 1000);
  CHECK(cudaFreeAsync(values, 0));
  CHECK(cudaDeviceSynchronize());
  TRY(cudaMemPoolDestroy(pool));
  post(0);

  descriptor = pass_descriptor(-1);
  CUmemGenericAllocationHandle memory;
  TRY(cuMemImportFromShareableHandle(&memory, (void*)(intptr_t)open("/dev/null", O_RDWR),
                                     CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR));
  TRY(cuMemImportFromShareableHandle(&memory, (void*)descriptor, CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR));
  close(descriptor);
  add<<<1, 4>>>(values = mapped(memory), 7);
  TRY(cuMemRelease(memory), at(values));
  post(0);
}

int main() {
  setvbuf(stdout, nullptr, _IOLBF, 0);
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends) != 0) return 1;
  const bool is_child = fork() == 0;
  link_to_other = ends[is_child], close(ends[!is_child]);
  is_child ? importer() : exporter();
  wait(nullptr);
}

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda -lcuda
