// NVML's queries about devices, memory and versions.
#include <fmt/ranges.h>
#include <nvml.h>

#include <atomic>
#include <cstdio>

#include "libraries/common/call.hpp"
#include "libraries/common/entry.hpp"
#include "runtime/inventory.hpp"

namespace anywarp::libraries {
namespace {

// The first driver of CUDA 13.0.
constexpr const char* driver_version = "580.65.06";
constexpr int cuda_version = 13000;

std::atomic<int> users;

template <class T>
T& required(T* pointer) {
  if (!pointer) fail(NVML_ERROR_INVALID_ARGUMENT, "an argument is null");
  return *pointer;
}

runtime::Inventory inventory(int serial = 0) {
  runtime::Inventory result{};
  if (!anywarp_take_inventory(serial, &result)) throw RuntimeFailure{};
  return result;
}

// A handle is the device's number, plus one.
int serial_of(nvmlDevice_t device) {
  const auto serial = reinterpret_cast<uintptr_t>(device) - 1;
  if (serial >= static_cast<uintptr_t>(inventory().devices))
    fail(NVML_ERROR_INVALID_ARGUMENT, "there is no such device");
  return static_cast<int>(serial);
}

runtime::Inventory inventory(nvmlDevice_t device) { return inventory(serial_of(device)); }

void give_text(const std::string& text, char* result, unsigned length) {
  required(result);
  if (text.size() >= length)
    fail(NVML_ERROR_INSUFFICIENT_SIZE, "the text needs {} bytes, not {}", text.size() + 1, length);
  std::snprintf(result, length, "%s", text.c_str());
}

std::string uuid_text(int serial) {
  const CUuuid uuid = inventory(serial).uuid;
  const auto part = [&](size_t first, size_t count) {
    const auto* const start = reinterpret_cast<const uint8_t*>(uuid.bytes) + first;
    return fmt::join(start, start + count, "");
  };
  return fmt::format("GPU-{:02x}-{:02x}-{:02x}-{:02x}-{:02x}", part(0, 4), part(4, 2), part(6, 2), part(8, 2),
                     part(10, 6));
}

void find(nvmlDevice_t* device, const char* name, auto matches) {
  required(device);
  for (int serial = 0; serial < inventory().devices; ++serial) {
    if (!matches(serial)) continue;
    *device = reinterpret_cast<nvmlDevice_t>(serial + 1L);
    return;
  }
  fail(NVML_ERROR_NOT_FOUND, "there is no device {}", name);
}

void by_index(unsigned index, nvmlDevice_t* device) {
  auto* const found = reinterpret_cast<nvmlDevice_t>(index + 1UL);
  serial_of(found);
  required(device) = found;
}

void by_uuid(const char* uuid, nvmlDevice_t* device) {
  find(device, &required(uuid), [&](int serial) { return uuid_text(serial) == uuid; });
}

void by_bus(const char* id, nvmlDevice_t* device) {
  unsigned domain = 0, bus = 0, slot = 0;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): a number too large names no device either way.
  if (std::sscanf(&required(id), "%x:%x:%x", &domain, &bus, &slot) != 3)
    fail(NVML_ERROR_INVALID_ARGUMENT, "'{}' is not a PCI address", id);
  find(device, id, [&](int serial) { return domain == 0 && slot == 0 && bus == serial + 1U; });
}

void get_pci(nvmlDevice_t device, nvmlPciInfo_t* pci) {
  constexpr unsigned h100 = 0x233010de;
  required(pci) = {.bus = serial_of(device) + 1U, .pciDeviceId = h100};
  give_text(fmt::format("0000:{:02X}:00.0", pci->bus), pci->busIdLegacy, sizeof pci->busIdLegacy);
  give_text(fmt::format("00000000:{:02X}:00.0", pci->bus), pci->busId, sizeof pci->busId);
}

void get_memory(nvmlDevice_t device, nvmlMemory_t* memory) {
  const runtime::Inventory own = inventory(device);
  required(memory) = {own.total_bytes, own.total_bytes - own.used_bytes, own.used_bytes};
}

void get_memory_v2(nvmlDevice_t device, nvmlMemory_v2_t* memory) {
  if (required(memory).version != nvmlMemory_v2)
    fail(NVML_ERROR_FUNCTION_NOT_FOUND, "the version must be nvmlMemory_v2");
  const runtime::Inventory own = inventory(device);
  *memory = {nvmlMemory_v2, own.total_bytes, 0, own.total_bytes - own.used_bytes, own.used_bytes};
}

void get_capability(nvmlDevice_t device, int* major, int* minor) {
  required(major) = inventory(device).capability / 10;
  required(minor) = inventory(device).capability % 10;
}

// Kepler is 2, and each architecture since has the next number.
void get_architecture(nvmlDevice_t device, nvmlDeviceArchitecture_t* architecture) {
  const int capability = inventory(device).capability;
  unsigned& number = required(architecture) = 2;
  for (const int first : {50, 60, 70, 75, 80, 89, 90, 100}) number += capability >= first;
}

void get_count(unsigned* count) { required(count) = inventory().devices; }
void get_index(nvmlDevice_t device, unsigned* index) { required(index) = serial_of(device); }
void get_name(nvmlDevice_t device, char* name, unsigned length) { give_text(inventory(device).name, name, length); }
void get_uuid(nvmlDevice_t device, char* uuid, unsigned length) {
  give_text(uuid_text(serial_of(device)), uuid, length);
}
void get_driver(char* version, unsigned length) { give_text(driver_version, version, length); }
void get_version(char* version, unsigned length) {
  give_text(fmt::format("{}.{}", NVML_API_VERSION, driver_version), version, length);
}
void get_cuda(int* version) { required(version) = cuda_version; }

template <auto Value>
void get_constant(nvmlDevice_t device, decltype(Value)* result) {
  serial_of(device);
  required(result) = Value;
}

void start(unsigned) {
  inventory();
  ++users;
}

nvmlReturn_t enter_any_time(const char* function, auto routine, auto... arguments) {
  return library_call<NVML_ERROR_MEMORY, NVML_ERROR_UNKNOWN>(function, [&] { routine(arguments...); });
}

nvmlReturn_t enter(const char* function, auto routine, auto... arguments) {
  return enter_any_time(function, [&] {
    if (users == 0) fail(NVML_ERROR_UNINITIALIZED, "call nvmlInit first");
    routine(arguments...);
  });
}

}  // namespace

extern "C" nvmlReturn_t nvmlInit_v2() { return enter_any_time(__func__, start, 0); }
extern "C" nvmlReturn_t nvmlShutdown() {
  return enter(__func__, [] { --users; });
}

extern "C" const char* nvmlErrorString(nvmlReturn_t result) {
  constexpr const char* texts[] = {"Success",
                                   "Uninitialized",
                                   "Invalid Argument",
                                   "Not Supported",
                                   "Insufficient Permissions",
                                   "Already Initialized",
                                   "Not Found",
                                   "Insufficient Size",
                                   "Insufficient External Power",
                                   "Driver Not Loaded",
                                   "Timeout",
                                   "Interrupt Request Issue",
                                   "NVML Shared Library Not Found",
                                   "Function Not Found",
                                   "Corrupted infoROM",
                                   "GPU is lost",
                                   "GPU requires reset",
                                   "GPU access blocked by the operating system",
                                   "Driver/library version mismatch",
                                   "In use by another client",
                                   "Insufficient Memory",
                                   "No data",
                                   "vGPU ECC not supported",
                                   "Insufficient Resources",
                                   "Invalid Frequency",
                                   "Argument version mismatch"};
  return static_cast<size_t>(result) < std::size(texts) ? texts[result] : "Unknown Error";
}

#define ENTRY(name, ...) FORWARD(enter, nvml##name, __VA_ARGS__)
FORWARD(enter_any_time, nvmlInitWithFlags, 0, start)
ENTRY(SystemGetCudaDriverVersion, 0, get_cuda)
FORWARD(enter_any_time, nvmlSystemGetCudaDriverVersion_v2, 0, get_cuda)
ENTRY(SystemGetDriverVersion, 1, get_driver)
ENTRY(SystemGetNVMLVersion, 1, get_version)
ENTRY(DeviceGetCount_v2, 0, get_count)
ENTRY(DeviceGetHandleByIndex_v2, 1, by_index)
ENTRY(DeviceGetHandleByUUID, 1, by_uuid)
ENTRY(DeviceGetHandleByPciBusId_v2, 1, by_bus)
ENTRY(DeviceGetIndex, 1, get_index)
ENTRY(DeviceGetMinorNumber, 1, get_index)
ENTRY(DeviceGetName, 2, get_name)
ENTRY(DeviceGetUUID, 2, get_uuid)
ENTRY(DeviceGetBrand, 1, get_constant<NVML_BRAND_NVIDIA>)
ENTRY(DeviceGetComputeMode, 1, get_constant<NVML_COMPUTEMODE_DEFAULT>)
ENTRY(DeviceGetPciInfo_v3, 1, get_pci)
ENTRY(DeviceGetArchitecture, 1, get_architecture)
ENTRY(DeviceGetCudaComputeCapability, 2, get_capability)
ENTRY(DeviceGetMemoryInfo, 1, get_memory)
ENTRY(DeviceGetMemoryInfo_v2, 1, get_memory_v2)

}  // namespace anywarp::libraries
