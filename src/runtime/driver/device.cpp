#include <cstdio>

#include "device/settings.hpp"
#include "device/visibility.hpp"
#include "runtime/driver/call.hpp"

using namespace anywarp;
using namespace anywarp::runtime;

CUresult cuInit(unsigned flags) {
  if (flags == 0) return as_driver([] { return api_query([] {}, "cuInit"); });
  device::report("cuInit", {cudaErrorInvalidValue, "flags must be 0"});
  return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDriverGetVersion(int* driverVersion) {
  return as_driver([&] { return cudaDriverGetVersion(driverVersion); });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return driver_query([&] { required(device, "device") = device::device(ordinal).ordinal; });
}

CUresult cuDeviceGetCount(int* count) { return forward(cudaGetDeviceCount, count); }

CUresult cuDeviceGetName(char* name, int len, CUdevice dev) {
  return driver_query([&] {
    device::device(dev);
    if (len <= 0) fail(cudaErrorInvalidValue, "len is {}", len);
    std::snprintf(&required(name, "name"), len, "%s", device::device_name);
  });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attrib, CUdevice dev) {
  const CUresult status = forward(cudaDeviceGetAttribute, value, static_cast<cudaDeviceAttr>(attrib), dev);
  const bool is_drivers_own = attrib == CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED ||
                              attrib == CU_DEVICE_ATTRIBUTE_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR_SUPPORTED ||
                              attrib == CU_DEVICE_ATTRIBUTE_GENERIC_COMPRESSION_SUPPORTED ||
                              attrib == CU_DEVICE_ATTRIBUTE_TENSOR_MAP_ACCESS_SUPPORTED;
  if (status == CUDA_SUCCESS && is_drivers_own) *value = 1;
  return status;
}

CUresult cuDeviceComputeCapability(int* major, int* minor, CUdevice dev) {
  const CUresult status = cuDeviceGetAttribute(major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, dev);
  return status ? status : cuDeviceGetAttribute(minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, dev);
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice dev) {
  return driver_query([&] {
    device::device(dev);
    required(bytes, "bytes") = device::settings().device_bytes;
  });
}

CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice dev) {
  return driver_query([&] {
    required(uuid, "uuid") = device::uuid_of(device::settings().device_serials[device::device(dev).ordinal]);
  });
}

CUresult cuDeviceGetPCIBusId(char* pciBusId, int len, CUdevice dev) {
  return forward(cudaDeviceGetPCIBusId, pciBusId, len, dev);
}

CUresult cuDeviceGetByPCIBusId(CUdevice* dev, const char* pciBusId) {
  return forward(cudaDeviceGetByPCIBusId, dev, pciBusId);
}

CUresult cuDeviceCanAccessPeer(int* canAccessPeer, CUdevice dev, CUdevice peerDev) {
  return forward(cudaDeviceCanAccessPeer, canAccessPeer, dev, peerDev);
}
