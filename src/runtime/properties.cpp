// What the device says of itself: an H100's figures, and only the features that work here.
#include <cstdio>
#include <cstring>

#include "device/kernels/jit_loader.hpp"
#include "device/kernels/printf.hpp"
#include "device/kernels/services.hpp"
#include "device/limits.hpp"
#include "device/settings.hpp"
#include "device/visibility.hpp"
#include "ptx/semantics/simd.hpp"
#include "runtime/call.hpp"
#include "support/sizes.hpp"

using namespace anywarp;
using namespace anywarp::runtime;
namespace limits = device::limits;

namespace {

struct Row {
  cudaDeviceAttr attribute;
  int value;
  void (*store)(cudaDeviceProp&, int);
};

#define ROW(name, field, value) \
  {cudaDevAttr##name, value, [](cudaDeviceProp& prop, int number) { prop.field = number; }}
constexpr Row attribute_rows[] = {
    ROW(MaxThreadsPerBlock, maxThreadsPerBlock, limits::threads_per_block),
    ROW(MaxBlockDimX, maxThreadsDim[0], limits::block.x),
    ROW(MaxBlockDimY, maxThreadsDim[1], limits::block.y),
    ROW(MaxBlockDimZ, maxThreadsDim[2], limits::block.z),
    ROW(MaxGridDimX, maxGridSize[0], limits::grid.x),
    ROW(MaxGridDimY, maxGridSize[1], limits::grid.y),
    ROW(MaxGridDimZ, maxGridSize[2], limits::grid.z),
    ROW(WarpSize, warpSize, 32),
    ROW(MultiProcessorCount, multiProcessorCount, engine::multiprocessor_count),
    ROW(MaxThreadsPerMultiProcessor, maxThreadsPerMultiProcessor, limits::threads_per_multiprocessor),
    ROW(MaxBlocksPerMultiprocessor, maxBlocksPerMultiProcessor, limits::blocks_per_multiprocessor),
    ROW(MaxRegistersPerBlock, regsPerBlock, 65536),
    ROW(MaxRegistersPerMultiprocessor, regsPerMultiprocessor, 65536),
    ROW(MaxSharedMemoryPerBlock, sharedMemPerBlock, limits::shared_bytes),
    ROW(MaxSharedMemoryPerBlockOptin, sharedMemPerBlockOptin, limits::opt_in_shared_bytes),
    ROW(MaxSharedMemoryPerMultiprocessor, sharedMemPerMultiprocessor, engine::shared_window_bytes),
    ROW(ReservedSharedMemoryPerBlock, reservedSharedMemPerBlock, engine::first_shared_offset),
    ROW(TotalConstantMemory, totalConstMem, 65536),
    ROW(MaxPitch, memPitch, limits::pitch_bytes),

    ROW(ClockRate, clockRate, 1980000),
    ROW(MemoryClockRate, memoryClockRate, 2619000),
    ROW(GlobalMemoryBusWidth, memoryBusWidth, 5120),
    ROW(L2CacheSize, l2CacheSize, 52428800),
    ROW(MaxPersistingL2CacheSize, persistingL2CacheMaxSize, 32768000),
    ROW(MaxAccessPolicyWindowSize, accessPolicyMaxWindowSize, limits::access_window_bytes),
    ROW(SingleToDoublePrecisionPerfRatio, singleToDoublePrecisionPerfRatio, 2),
    ROW(GlobalL1CacheSupported, globalL1CacheSupported, 1),
    ROW(LocalL1CacheSupported, localL1CacheSupported, 1),

    ROW(GpuOverlap, deviceOverlap, 1),
    ROW(AsyncEngineCount, asyncEngineCount, 3),
    ROW(ConcurrentKernels, concurrentKernels, 1),
    ROW(StreamPrioritiesSupported, streamPrioritiesSupported, 1),
    ROW(ComputePreemptionSupported, computePreemptionSupported, 1),
    ROW(CooperativeLaunch, cooperativeLaunch, 1),
    ROW(ClusterLaunch, clusterLaunch, 1),
    ROW(UnifiedAddressing, unifiedAddressing, 1),
    ROW(CanMapHostMemory, canMapHostMemory, 1),
    ROW(ManagedMemory, managedMemory, 1),
    ROW(ConcurrentManagedAccess, concurrentManagedAccess, 1),
    ROW(HostRegisterSupported, hostRegisterSupported, 1),
    ROW(HostRegisterReadOnlySupported, hostRegisterReadOnlySupported, 1),
    ROW(CanUseHostPointerForRegisteredMem, canUseHostPointerForRegisteredMem, 1),
    ROW(MemoryPoolsSupported, memoryPoolsSupported, 1),
    {cudaDevAttrHostMemoryPoolsSupported, 1},
    {cudaDevAttrHostNumaMemoryPoolsSupported, 1},
    {cudaDevAttrMemSyncDomainCount, 1},
    ROW(NumaId, deviceNumaId, -1),

    ROW(TextureAlignment, textureAlignment, 512),
    ROW(TexturePitchAlignment, texturePitchAlignment, 32),
    ROW(SurfaceAlignment, surfaceAlignment, 512),
    ROW(MaxTexture1DWidth, maxTexture1D, 131072),
    ROW(MaxTexture1DLinearWidth, maxTexture1DLinear, 1 << 28),
    ROW(MaxTexture1DLayeredWidth, maxTexture1DLayered[0], 32768),
    ROW(MaxTexture1DLayeredLayers, maxTexture1DLayered[1], 2048),
    ROW(IpcEventSupport, ipcEventSupported, 1),
    ROW(MemoryPoolSupportedHandleTypes, memoryPoolSupportedHandleTypes, cudaMemHandleTypePosixFileDescriptor),
    ROW(MaxTexture2DWidth, maxTexture2D[0], 131072),
    ROW(MaxTexture2DHeight, maxTexture2D[1], 65536),
    ROW(MaxTexture2DLinearWidth, maxTexture2DLinear[0], 131072),
    ROW(MaxTexture2DLinearHeight, maxTexture2DLinear[1], 65000),
    ROW(MaxTexture2DLinearPitch, maxTexture2DLinear[2], 2097120),
    ROW(MaxTexture2DLayeredWidth, maxTexture2DLayered[0], 32768),
    ROW(MaxTexture2DLayeredHeight, maxTexture2DLayered[1], 32768),
    ROW(MaxTexture2DLayeredLayers, maxTexture2DLayered[2], 2048),
    ROW(MaxTexture3DWidth, maxTexture3D[0], 16384),
    ROW(MaxTexture3DHeight, maxTexture3D[1], 16384),
    ROW(MaxTexture3DDepth, maxTexture3D[2], 16384),
    ROW(MaxTexture1DMipmappedWidth, maxTexture1DMipmap, 32768),
    ROW(MaxTexture2DMipmappedWidth, maxTexture2DMipmap[0], 32768),
    ROW(MaxTexture2DMipmappedHeight, maxTexture2DMipmap[1], 32768),
    ROW(MaxTexture2DGatherWidth, maxTexture2DGather[0], 32768),
    ROW(MaxTexture2DGatherHeight, maxTexture2DGather[1], 32768),
    ROW(MaxTextureCubemapWidth, maxTextureCubemap, 32768),
    ROW(MaxTextureCubemapLayeredWidth, maxTextureCubemapLayered[0], 32768),
    ROW(MaxTextureCubemapLayeredLayers, maxTextureCubemapLayered[1], 2046),
    ROW(MaxSurfaceCubemapWidth, maxSurfaceCubemap, 32768),
    ROW(MaxSurfaceCubemapLayeredWidth, maxSurfaceCubemapLayered[0], 32768),
    ROW(MaxSurfaceCubemapLayeredLayers, maxSurfaceCubemapLayered[1], 2046),
    ROW(MaxSurface1DWidth, maxSurface1D, 32768),
    ROW(MaxSurface2DWidth, maxSurface2D[0], 131072),
    ROW(MaxSurface2DHeight, maxSurface2D[1], 65536),
    ROW(MaxSurface3DWidth, maxSurface3D[0], 16384),
    ROW(MaxSurface3DHeight, maxSurface3D[1], 16384),
    ROW(MaxSurface3DDepth, maxSurface3D[2], 16384),
    ROW(MaxSurface1DLayeredWidth, maxSurface1DLayered[0], 32768),
    ROW(MaxSurface1DLayeredLayers, maxSurface1DLayered[1], 2048),
    ROW(MaxSurface2DLayeredWidth, maxSurface2DLayered[0], 32768),
    ROW(MaxSurface2DLayeredHeight, maxSurface2DLayered[1], 32768),
    ROW(MaxSurface2DLayeredLayers, maxSurface2DLayered[2], 2048),
};

// Any other is a feature that this device lacks, and 0.
int attribute_of(const Device& subject, cudaDeviceAttr attribute) {
  if (attribute < cudaDevAttrMaxThreadsPerBlock || attribute >= cudaDevAttrMax)
    fail(cudaErrorInvalidValue, "{} is no cudaDeviceAttr", int{attribute});
  if (attribute == cudaDevAttrComputeCapabilityMajor) return device::compute_capability() / 10;
  if (attribute == cudaDevAttrComputeCapabilityMinor) return device::compute_capability() % 10;
  if (attribute == cudaDevAttrPciBusId) return device::settings().device_serials[subject.ordinal] + 1;
  for (const Row& row : attribute_rows) {
    if (row.attribute == attribute) return row.value;
  }
  return 0;
}

std::string description() try {
  const device::Settings& settings = device::settings();
  const std::string jit_problem = device::why_jit_is_missing();
  constexpr const char* engines[] = {"auto", "compiled", "interpreted"};
#ifdef __aarch64__
  constexpr const char* simd_levels[] = {"neon"};
#else
  constexpr const char* simd_levels[] = {"baseline", "avx2", "avx512"};
#endif
  std::string text;
  const auto line = [&](const char* label, const std::string& value) { text += fmt::format("{}: {}\n", label, value); };
  line("name", device::device_name);
  line("devices", std::to_string(settings.devices));
  line("memory", describe_size(settings.device_bytes));
  line("worker threads", std::to_string(settings.threads));
  line("vector instructions", simd_levels[static_cast<int>(ptx::simd_level())]);
  line("engine", engines[static_cast<int>(settings.engine)]);
  line("compiled engine", jit_problem.empty() ? "available" : jit_problem);
  line("block", fmt::format("{} threads, within {} x {} x {}", limits::threads_per_block, limits::block.x,
                            limits::block.y, limits::block.z));
  line("grid", fmt::format("{} x {} x {}", limits::grid.x, limits::grid.y, limits::grid.z));
  line("shared memory", fmt::format("{}, or {} by request", describe_size(limits::shared_bytes),
                                    describe_size(limits::opt_in_shared_bytes)));
  line("kernel arguments", fmt::format("{} bytes", limits::parameter_bytes));
  line("call depth",
       fmt::format("what fits in cudaLimitStackSize, which is under {}", describe_size(limits::stack_bytes)));
  line("printf buffer", fmt::format("{}, written out when full", describe_size(device::output_buffer_bytes)));
  return text;
} catch (const device::Failure& failure) {
  return fmt::format("error: {}\n", failure.cause);
}

int attribute_for_kernel(int attribute, int ordinal) try {
  return attribute_of(device::device(ordinal), static_cast<cudaDeviceAttr>(attribute));
} catch (const device::Failure&) {
  return -1;
}

[[gnu::constructor]] void answer_kernels() { device::attribute_of_device = attribute_for_kernel; }

}  // namespace

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attr, int device) {
  return api_query([&] {
    int& result = required(value, "value");
    result = attribute_of(device::device(device), attr);
  });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* prop, int device) {
  return api_query([&] {
    cudaDeviceProp& result = required(prop, "prop");
    const Device& subject = device::device(device);
    result = {};
    for (const Row& row : attribute_rows) {
      if (row.store) row.store(result, row.value);
    }
    std::snprintf(result.name, sizeof result.name, "%s", device::device_name);
    result.uuid = device::uuid_of(device::settings().device_serials[device]);
    result.totalGlobalMem = device::settings().device_bytes;
    result.major = attribute_of(subject, cudaDevAttrComputeCapabilityMajor);
    result.minor = attribute_of(subject, cudaDevAttrComputeCapabilityMinor);
    result.pciBusID = attribute_of(subject, cudaDevAttrPciBusId);
  });
}

cudaError_t cudaDeviceGetPCIBusId(char* pciBusId, int len, int device) {
  return api_query([&] {
    const int bus = attribute_of(device::device(device), cudaDevAttrPciBusId);
    if (std::snprintf(&required(pciBusId, "pciBusId"), std::max(len, 0), "0000:%02X:00.0", bus) >= len)
      fail(cudaErrorInvalidValue, "{} bytes are too few", len);
  });
}

cudaError_t cudaDeviceGetByPCIBusId(int* device, const char* pciBusId) {
  return api_query([&] {
    int& result = required(device, "device");
    const char* text = &required(pciBusId, "pciBusId");
    // NOLINTBEGIN(bugprone-unchecked-string-to-number-conversion): too large a number names no device either.
    unsigned domain = 0, bus = 0, slot = 0, function = 0;
    if (std::sscanf(text, "%x:%x:%x.%x", &domain, &bus, &slot, &function) < 3) {
      domain = 0;
      if (std::sscanf(text, "%x:%x.%x", &bus, &slot, &function) != 3)
        fail(cudaErrorInvalidValue, "'{}' is no PCI address", text);
    }
    // NOLINTEND(bugprone-unchecked-string-to-number-conversion)
    const std::vector<int>& serials = device::settings().device_serials;
    const auto found = std::ranges::find(serials, static_cast<int>(bus - 1));
    if (domain != 0 || slot != 0 || found == serials.end()) fail(cudaErrorInvalidDevice, "no device is at {}", text);
    result = static_cast<int>(found - serials.begin());
  });
}

// For `anywarp info`: lines of "label: value".
ANYWARP_EXPORT const char* anywarp_describe_device() {
  static const auto& text = *new std::string(description());
  return text.c_str();
}
