// Kernel attributes and occupancy.
#include <utility>

#include "device/kernels/cluster_limits.hpp"
#include "device/kernels/launch_limits.hpp"
#include "device/limits.hpp"
#include "runtime/launch.hpp"

using namespace anywarp;
using namespace anywarp::runtime;

namespace {

size_t constant_bytes(const ptx::Module& module) {
  size_t bytes = 0;
  for (const ptx::Variable& variable : module.variables)
    bytes += variable.space == ptx::Space::constant ? variable.size : 0;
  return bytes;
}

void check_symbol(const void* symbol) {
  if (!device::is_kernel(symbol)) fail(cudaErrorInvalidDeviceFunction, "{} is not the address of a kernel", symbol);
}

void check_range(const char* name, int value, int least, int most) {
  if (value < least || value > most)
    fail(cudaErrorInvalidValue, "{} is {}: it must be from {} to {}", name, value, least, most);
}

}  // namespace

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attr, const void* func) {
  return api_call([&](Context& current) {
    cudaFuncAttributes& result = required(attr, "attr");
    const auto kernel = current.modules.kernel(func);
    const ptx::Function& entry = *kernel->code().entry;
    result = {.sharedSizeBytes = kernel->code().static_shared_bytes,
              .constSizeBytes = constant_bytes(*entry.module),
              .localSizeBytes = entry.local_bytes,
              .maxThreadsPerBlock = static_cast<int>(kernel->max_threads_for_registers()),
              .numRegs = device::registers_per_thread,
              .ptxVersion = static_cast<int>(entry.module->target),
              .binaryVersion = static_cast<int>(entry.module->target),
              .maxDynamicSharedSizeBytes = static_cast<int>(kernel->max_dynamic_shared_bytes),
              .preferredShmemCarveout = kernel->preferred_carveout,
              .clusterDimMustBeSet = entry.needs_cluster,
              .requiredClusterWidth = static_cast<int>(kernel->required_cluster[0]),
              .requiredClusterHeight = static_cast<int>(kernel->required_cluster[1]),
              .requiredClusterDepth = static_cast<int>(kernel->required_cluster[2]),
              .clusterSchedulingPolicyPreference = kernel->cluster_policy,
              .nonPortableClusterSizeAllowed = kernel->allows_large_clusters};
  });
}

cudaError_t cudaFuncSetAttribute(const void* func, cudaFuncAttribute attr, int value) {
  return api_call([&](Context& current) {
    const auto kernel = current.modules.kernel(func);
    if (attr == cudaFuncAttributeMaxDynamicSharedMemorySize) {
      check_range("the size of dynamic shared memory", value, 0,
                  device::limits::opt_in_shared_bytes - kernel->code().static_shared_bytes);
      kernel->max_dynamic_shared_bytes = value;
      if (!this_thread().is_in_driver_call) current.modules.share_limit(func, value);
    } else if (attr == cudaFuncAttributePreferredSharedMemoryCarveout) {
      check_range("the carveout", value, -1, 100);
      kernel->preferred_carveout = value;
    } else if (attr >= cudaFuncAttributeRequiredClusterWidth && attr <= cudaFuncAttributeRequiredClusterDepth) {
      uint32_t& size = kernel->required_cluster[attr - cudaFuncAttributeRequiredClusterWidth];
      if (kernel->code().entry->required_cluster && std::cmp_not_equal(value, size))
        fail(cudaErrorInvalidValue, "the __cluster_dims__ of {} has {} there", kernel->name(), size);
      check_range("the size of the cluster", value, 0, INT_MAX);
      size = value;
    } else if (attr == cudaFuncAttributeNonPortableClusterSizeAllowed) {
      kernel->allows_large_clusters = value;
    } else if (attr == cudaFuncAttributeClusterSchedulingPolicyPreference) {
      check_range("the policy", value, cudaClusterSchedulingPolicyDefault, cudaClusterSchedulingPolicyLoadBalancing);
      kernel->cluster_policy = value;
    } else {
      fail(cudaErrorInvalidValue, "attribute {} cannot be set", int{attr});
    }
  });
}

cudaError_t cudaFuncSetCacheConfig(const void* func, cudaFuncCache cacheConfig) {
  return api_call([&](Context& current) {
    current.modules.kernel(func);
    check_range("cacheConfig", cacheConfig, cudaFuncCachePreferNone, cudaFuncCachePreferEqual);
  });
}

cudaError_t cudaFuncSetSharedMemConfig(const void* func, cudaSharedMemConfig config) {
  return api_call([&](Context& current) {
    current.modules.kernel(func);
    check_range("config", config, cudaSharedMemBankSizeDefault, cudaSharedMemBankSizeEightByte);
  });
}

cudaError_t cudaFuncGetName(const char** name, const void* func) {
  return api_call([&](Context& current) { required(name, "name") = current.modules.kernel(func)->symbol(); });
}

cudaError_t cudaGetFuncBySymbol(cudaFunction_t* functionPtr, const void* symbolPtr) {
  return api_call([&](Context& current) {
    check_symbol(symbolPtr);
    if (functionPtr) *functionPtr = static_cast<cudaFunction_t>(current.modules.bind(symbolPtr));
  });
}

// A kernel's handle is its host address.
cudaError_t cudaGetKernel(cudaKernel_t* kernelPtr, const void* entryFuncAddr) {
  return api_call([&](Context& current) {
    check_symbol(entryFuncAddr);
    current.modules.kernel(entryFuncAddr);
    required(kernelPtr, "kernelPtr") = static_cast<cudaKernel_t>(const_cast<void*>(entryFuncAddr));
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* numBlocks, const void* func, int blockSize,
                                                                   size_t dynamicSMemSize, unsigned flags) {
  return api_call([&](Context& current) {
    check_flags(flags, cudaOccupancyDisableCachingOverride);
    if (blockSize <= 0) fail(cudaErrorInvalidValue, "blockSize is {}", blockSize);
    required(numBlocks, "numBlocks") = resident_blocks(*current.modules.kernel(func), blockSize, dynamicSMemSize);
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* numBlocks, const void* func, int blockSize,
                                                          size_t dynamicSMemSize) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(numBlocks, func, blockSize, dynamicSMemSize, 0);
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* dynamicSmemSize, const void* func, int numBlocks,
                                                      int blockSize) {
  return api_call([&](Context& current) {
    const auto kernel = current.modules.kernel(func);
    check_range("blockSize", blockSize, 1, device::limits::threads_per_block);
    check_range("numBlocks", numBlocks, 1, resident_blocks(*kernel, blockSize, 0));
    const size_t share = engine::shared_window_bytes / numBlocks / 128 * 128;
    required(dynamicSmemSize, "dynamicSmemSize") =
        std::min<size_t>(kernel->max_dynamic_shared_bytes, share - kernel->code().static_shared_bytes);
  });
}

cudaError_t cudaOccupancyMaxActiveClusters(int* numClusters, const void* func, const cudaLaunchConfig_t* launchConfig) {
  return api_call([&](Context& current) {
    const auto kernel = current.modules.kernel(func);
    const device::LaunchShape shape = shape_of(required(launchConfig, "launchConfig"));
    const std::optional<engine::Dim3> cluster = cluster_of(*kernel, shape);
    required(numClusters, "numClusters") = cluster ? resident_clusters(*kernel, shape, cluster->count()) : 0;
  });
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int* clusterSize, const void* func,
                                                 const cudaLaunchConfig_t* launchConfig) {
  return api_call([&](Context& current) {
    const auto kernel = current.modules.kernel(func);
    const device::LaunchShape shape = shape_of(required(launchConfig, "launchConfig"));
    cluster_of(*kernel, shape);
    const bool fits = resident_blocks(*kernel, shape.block.count(), shape.dynamic_shared_bytes) != 0;
    required(clusterSize, "clusterSize") = fits ? static_cast<int>(largest_cluster(*kernel)) : 0;
  });
}
