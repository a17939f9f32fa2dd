#include "runtime/launch.hpp"

#include <array>
#include <span>
#include <utility>

#include "cuda.h"
#include "device/streams/capture.hpp"
#include "runtime/handles.hpp"

using namespace anywarp;
using namespace anywarp::runtime;

namespace {

struct Configuration {
  engine::Dim3 grid, block;
  size_t shared_bytes = 0;
  cudaStream_t stream = nullptr;
};

// A stack, since a kernel's arguments may launch others. It is a ring with no destructor: static destructors launch
// too, and an argument that throws leaves its entry behind.
thread_local constinit std::array<Configuration, 16> configurations;
thread_local constinit unsigned configuration_count = 0;
thread_local constinit bool is_in_chevrons = false;  // Such a launch has no result that the program could test.

// The events that the attributes ask for. They may come before the kernel ends, but need not.
std::vector<device::EventPtr> events_of(const cudaLaunchConfig_t& config, const Context& context) {
  std::vector<device::EventPtr> events;
  for (const auto& [id, value] : std::span(config.attrs, config.numAttrs)) {
    if (id != cudaLaunchAttributeProgrammaticEvent && id != cudaLaunchAttributeLaunchCompletionEvent) continue;
    check_flags(value.programmaticEvent.flags, cudaEventRecordExternal);  // Both attributes start alike.
    if (value.programmaticEvent.flags != 0) fail(cudaErrorIllegalState, "the launch's event cannot be external");
    const device::EventPtr& event = events.emplace_back(event_of(value.programmaticEvent.event));
    if (event->context != &context) fail(cudaErrorInvalidResourceHandle, "the launch's event is another context's");
    if (!(event->flags & cudaEventDisableTiming))
      fail(cudaErrorNotSupported, "the launch's event needs cudaEventDisableTiming");
  }
  return events;
}

template <class ShapeOf>
cudaError_t launch(const void* kernel, void** arguments, cudaStream_t handle, ShapeOf shape_of,
                   const cudaLaunchConfig_t* config = nullptr) {
  const cudaError_t status = api_call(
      [&](Context& current) {
        const device::StreamPtr stream = stream_of(handle);
        // Unlike the runtime's launch, the driver's takes even the device from the stream.
        if (stream->context.device != current.device && !this_thread().is_in_driver_call) {
          fail(cudaErrorInvalidResourceHandle, "the stream is device {}'s, and the current device is {}",
               stream->context.device, current.device);
        }
        const bool is_captured = is_capturing(*stream);
        try {
          const device::Action action = kernel_action(stream->context, kernel, shape_of(), arguments);
          const auto events = events_of(config ? *config : cudaLaunchConfig_t{}, stream->context);
          enqueue(stream, action);
          for (const device::EventPtr& event : events) record(stream, *event);
        } catch (const device::Failure&) {
          if (is_captured) stream->capture->is_invalidated = true;
          throw;
        }
      },
      std::exchange(is_in_chevrons, false) ? device::launch_by_chevrons : device::launch_by_call);
  if (status != cudaSuccess) device::note_lost_launch();
  return status;
}

void check_hint(int value, int most) {
  if (value > most) fail(cudaErrorInvalidValue, "a launch attribute is {}: its limit is {}", value, most);
}

// All zeros ask for none.
void check_cluster(const auto& size) {
  if ((size.x | size.y | size.z) != 0 && (size.x == 0 || size.y == 0 || size.z == 0))
    fail(cudaErrorInvalidClusterSize, "a cluster has a size of 0");
}

void apply(const cudaLaunchAttribute& attribute, device::LaunchShape& shape) {
  switch (attribute.id) {
    case cudaLaunchAttributeCooperative: shape.is_cooperative = attribute.val.cooperative != 0; return;
    case cudaLaunchAttributeClusterDimension:
      check_cluster(attribute.val.clusterDim);
      if (const auto [x, y, z] = attribute.val.clusterDim; x != 0) shape.cluster = {x, y, z};
      return;
    case cudaLaunchAttributeProgrammaticStreamSerialization:
      shape.may_start_early = attribute.val.programmaticStreamSerializationAllowed != 0;
      return;
    // Hints.
    case cudaLaunchAttributePreferredClusterDimension: return check_cluster(attribute.val.preferredClusterDim);
    case cudaLaunchAttributeClusterSchedulingPolicyPreference:
      return check_hint(attribute.val.clusterSchedulingPolicyPreference, 2);
    case cudaLaunchAttributeMemSyncDomainMap:
      return check_hint(std::max(attribute.val.memSyncDomainMap.default_, attribute.val.memSyncDomainMap.remote), 3);
    case cudaLaunchAttributeMemSyncDomain: return check_hint(attribute.val.memSyncDomain, 1);
    case cudaLaunchAttributePreferredSharedMemoryCarveout: return check_hint(attribute.val.sharedMemCarveout, 100);
    case cudaLaunchAttributeIgnore:
    case cudaLaunchAttributeAccessPolicyWindow:
    case cudaLaunchAttributePriority:
    // See events_of.
    case cudaLaunchAttributeProgrammaticEvent:
    case cudaLaunchAttributeLaunchCompletionEvent: return;
    case cudaLaunchAttributeDeviceUpdatableKernelNode:
      fail(cudaErrorNotSupported, "launch attribute {} is not supported", int{attribute.id});
    default: fail(cudaErrorInvalidValue, "{} is no attribute of a launch", int{attribute.id});
  }
}

}  // namespace

device::LaunchShape runtime::shape_of(const cudaLaunchConfig_t& config) {
  device::LaunchShape shape{to_dim3(config.gridDim), to_dim3(config.blockDim), config.dynamicSmemBytes};
  for (unsigned index = 0; index < config.numAttrs; ++index) apply((&required(config.attrs, "attrs"))[index], shape);
  return shape;
}

std::vector<void*> runtime::unpack_arguments(const device::Kernel& kernel, void** extra) {
  char* buffer = nullptr;
  size_t bytes = 0;
  for (; extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER) {
      buffer = static_cast<char*>(extra[1]);
    } else if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE) {
      // Programs often point at an int, and no size needs more.
      bytes = required(static_cast<uint32_t*>(extra[1]), "the buffer's size");
    } else {
      fail(cudaErrorInvalidValue, "`extra` has the unknown key {}", extra[0]);
    }
  }
  if (const size_t wanted = kernel.code().entry->parameter_bytes; bytes > wanted)
    fail(cudaErrorLaunchOutOfResources, "{}: a buffer of {} bytes for arguments of {}", kernel.name(), bytes, wanted);
  std::vector<void*> arguments;
  for (const ptx::Variable& parameter : kernel.code().entry->parameters) {
    if (!buffer || parameter.address + parameter.size > bytes)
      fail(cudaErrorInvalidValue, "{}: the buffer of {} bytes lacks argument {}", kernel.name(), bytes,
           arguments.size() + 1);
    arguments.push_back(buffer + parameter.address);
  }
  return arguments;
}

unsigned __cudaPushCallConfiguration(dim3 gridDim, dim3 blockDim, size_t sharedMem, cudaStream_t stream) {
  if (!stream && this_thread().has_per_thread_default) stream = cudaStreamPerThread;
  configurations[configuration_count++ % configurations.size()] = {to_dim3(gridDim), to_dim3(blockDim), sharedMem,
                                                                   stream};
  return 0;
}

ANYWARP_EXPORT cudaError_t __cudaPopCallConfiguration(engine::Dim3* grid, engine::Dim3* block, size_t* shared_bytes,
                                                      cudaStream_t* stream) {
  // A kernel called through a pointer with no <<<...>>> gets an empty grid, which is refused.
  const Configuration top = configuration_count == 0 ? Configuration{.grid = {0}}
                                                     : configurations[--configuration_count % configurations.size()];
  is_in_chevrons = true;
  *grid = top.grid;
  *block = top.block;
  *shared_bytes = top.shared_bytes;
  *stream = top.stream;
  return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void* func, dim3 gridDim, dim3 blockDim, void** args, size_t sharedMem,
                             cudaStream_t stream) {
  return launch(func, args, stream,
                [&] { return device::LaunchShape{to_dim3(gridDim), to_dim3(blockDim), sharedMem}; });
}

cudaError_t cudaLaunchCooperativeKernel(const void* func, dim3 gridDim, dim3 blockDim, void** args, size_t sharedMem,
                                        cudaStream_t stream) {
  return launch(func, args, stream,
                [&] { return device::LaunchShape{to_dim3(gridDim), to_dim3(blockDim), sharedMem, true}; });
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* func, void** args) {
  return launch(
      func, args, config ? config->stream : nullptr, [&] { return shape_of(required(config, "config")); }, config);
}
