// NVML's queries. What differs from one machine to the next is compared with CUDA's answer.
// options: -l:libnvidia-ml.so.1 -arch=sm_90
// engines: auto
#include <nvml.h>

#include "../probes.cuh"

void probe_all() {
  unsigned number;
  int major = 0, minor;
  char text[96];
  nvmlDevice_t device, other;
  TRY(nvmlDeviceGetCount_v2(&number));
  TRY(nvmlShutdown());
  TRY(nvmlSystemGetCudaDriverVersion(&major), major / 1000);
  TRY(nvmlInit_v2() || nvmlInitWithFlags(0) || nvmlShutdown());
  for (int status = 0; status < 27; ++status) printf("%s\n", nvmlErrorString(nvmlReturn_t(status < 26 ? status : 999)));
  TRY(nvmlSystemGetCudaDriverVersion_v2(&major), major / 1000);
  TRY(nvmlSystemGetDriverVersion(text, sizeof text), atoi(text));
  TRY(nvmlSystemGetDriverVersion(text, 2));
  TRY(nvmlSystemGetNVMLVersion(text, sizeof text), atoi(text), atoi(text + 3));
  TRY(nvmlDeviceGetCount_v2(nullptr));
  TRY(nvmlDeviceGetCount_v2(&number), number);
  TRY(nvmlDeviceGetHandleByIndex_v2(number, &device));
  TRY(nvmlDeviceGetHandleByIndex_v2(0, &device));
  cudaDeviceProp properties;
  CHECK(cudaGetDeviceProperties(&properties, 0));
  TRY(nvmlDeviceGetIndex(device, &number), number);
  TRY(nvmlDeviceGetIndex(nullptr, &number));
  TRY(nvmlDeviceGetMinorNumber(device, &number));
  TRY(nvmlDeviceGetName(device, text, sizeof text), strcmp(text, properties.name));
  TRY(nvmlDeviceGetName(device, text, 3));
  TRY(nvmlDeviceGetUUID(device, text, sizeof text), strlen(text),
      strtoul(std::string(text + 4, 2).c_str(), nullptr, 16) == (uint8_t)properties.uuid.bytes[0]);
  TRY(nvmlDeviceGetHandleByUUID(text, &other), other == device);
  TRY(nvmlDeviceGetHandleByUUID("GPU-12345678-1234-1234-1234-123456789abc", &other));
  CHECK(cudaDeviceGetPCIBusId(text, sizeof text, 0));
  TRY(nvmlDeviceGetHandleByPciBusId_v2(text, &other), other == device);
  TRY(nvmlDeviceGetHandleByPciBusId_v2("0077:01:00.0", &other));
  TRY(nvmlDeviceGetHandleByPciBusId_v2("none", &other));
  nvmlPciInfo_t pci;
  TRY(nvmlDeviceGetPciInfo_v3(device, &pci), (int)pci.bus == properties.pciBusID, strlen(pci.busId),
      strlen(pci.busIdLegacy), pci.pciDeviceId & 0xffff);
  TRY(nvmlDeviceGetHandleByPciBusId_v2(pci.busId, &other), other == device);
  nvmlBrandType_t brand;
  nvmlComputeMode_t mode;
  TRY(nvmlDeviceGetBrand(device, &brand), brand);
  TRY(nvmlDeviceGetComputeMode(device, &mode), mode);
  TRY(nvmlDeviceGetArchitecture(device, &number), number);
  TRY(nvmlDeviceGetCudaComputeCapability(device, &major, &minor), major, minor);
  nvmlMemory_t memory;
  nvmlMemory_v2_t parts{};
  TRY(nvmlDeviceGetMemoryInfo(device, &memory), memory.total >= properties.totalGlobalMem,
      memory.free + memory.used == memory.total);
  TRY(nvmlDeviceGetMemoryInfo(device, nullptr));
  TRY(nvmlDeviceGetMemoryInfo_v2(device, &parts));
  parts.version = nvmlMemory_v2;
  zeros<char>(64 << 20);
  TRY(nvmlDeviceGetMemoryInfo_v2(device, &parts), parts.total == memory.total, parts.used >= 64 << 20,
      parts.free + parts.used + parts.reserved == parts.total);
  TRY(nvmlShutdown());
  TRY(nvmlDeviceGetIndex(device, &number));
}

int main() { run_probes(probe_all); }

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda -l:libnvidia-ml.so.1
