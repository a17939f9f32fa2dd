// A registered object has a twin in device memory, which holds its contents while it is mapped.
#include <algorithm>
#include <span>

#include "cuda_gl_interop.h"
#include "device/streams/transfer.hpp"
#include "runtime/array.hpp"
#include "runtime/context.hpp"
#include "runtime/graphics/opengl.hpp"
#include "runtime/handles.hpp"
#include "runtime/memory.hpp"

using namespace anywarp;
using namespace anywarp::runtime;

namespace {

struct GraphicsResource {
  opengl::Object object;
  unsigned map_flags = 0, array_flags = 0;
  size_t bytes = 0;
  void* twin = nullptr;
  cudaArray_t array = nullptr;  // Owns the twin of a texture.
  bool is_mapped = false;
  uint64_t id = device::new_id();
};

Handles<GraphicsResource, cudaGraphicsResource_t>& graphics_resources() {
  static auto& instance =
      *new Handles<GraphicsResource, cudaGraphicsResource_t>("resource", cudaErrorInvalidResourceHandle);
  return instance;
}

// A call maps or unmaps all of its resources, or none.
std::vector<std::shared_ptr<GraphicsResource>> resources_in(const cudaGraphicsResource_t* handles, int count,
                                                            bool must_be_mapped) {
  if (count <= 0) fail(count == 0 ? cudaErrorInvalidValue : cudaErrorInvalidResourceHandle, "the count is {}", count);
  std::vector<std::shared_ptr<GraphicsResource>> found;
  for (cudaGraphicsResource_t handle : std::span(&required(handles, "resources"), count)) {
    const auto resource = graphics_resources()[handle];
    if (std::ranges::count(found, resource) != 0) fail(cudaErrorInvalidResourceHandle, "a resource is given twice");
    if (must_be_mapped && !resource->is_mapped) fail(cudaErrorNotMapped, "the resource is not mapped");
    if (!must_be_mapped && resource->is_mapped) fail(cudaErrorAlreadyMapped, "the resource is mapped already");
    found.push_back(resource);
  }
  return found;
}

GraphicsResource& mapped_resource(cudaGraphicsResource_t handle) { return *resources_in(&handle, 1, true).front(); }

void free_twin(Context& current, GraphicsResource& resource) {
  drain(current);
  if (resource.array) {
    free_array(resource.array);
  } else {
    device::memory().free(address_of(resource.twin));
  }
  resource.twin = resource.array = nullptr;
}

void make_twin(Context& current, GraphicsResource& resource) {
  resource.bytes = opengl::bytes_of(resource.object);
  if (!resource.object.texture_target) {
    resource.twin = allocate({.bytes = resource.bytes, .owner = device::Owner::graphics, .device = current.device});
    return;
  }
  const auto [channels, extent] = opengl::shape_of(resource.object);
  resource.array = make_array(current, {channels, extent, resource.array_flags, true});
  resource.twin = pointer_to(array_of(resource.array).address);
}

void register_object(Context& current, cudaGraphicsResource_t* handle, opengl::Object object, unsigned flags) {
  cudaGraphicsResource_t& result = required(handle, "resource");
  check_flags(flags, 0xf);
  const bool is_buffer = object.texture_target == 0;
  if (is_buffer && flags > cudaGraphicsRegisterFlagsWriteDiscard)
    fail(cudaErrorInvalidValue, "flags {} are not for a buffer", flags);
  if (is_buffer && opengl::bytes_of(object) == 0)
    fail(cudaErrorMemoryAllocation, "the buffer is empty: call glBufferData first");
  const unsigned array_flags = (flags & cudaGraphicsRegisterFlagsSurfaceLoadStore ? cudaArraySurfaceLoadStore : 0) |
                               (flags & cudaGraphicsRegisterFlagsTextureGather ? cudaArrayTextureGather : 0);
  const auto resource = std::make_shared<GraphicsResource>(GraphicsResource{object, flags & 3, array_flags});
  make_twin(current, *resource);
  result = graphics_resources().publish(resource);
}

}  // namespace

cudaError_t cudaGraphicsGLRegisterBuffer(cudaGraphicsResource_t* resource, unsigned buffer, unsigned flags) {
  return api_call([&](Context& current) { register_object(current, resource, {buffer}, flags); });
}

cudaError_t cudaGraphicsGLRegisterImage(cudaGraphicsResource_t* resource, unsigned image, unsigned target,
                                        unsigned flags) {
  return api_call([&](Context& current) {
    if (target == 0) fail(cudaErrorInvalidValue, "the target is 0");
    register_object(current, resource, {image, target}, flags);
  });
}

cudaError_t cudaGLGetDevices(unsigned* pCudaDeviceCount, int* pCudaDevices, unsigned cudaDeviceCount,
                             cudaGLDeviceList deviceList) {
  return api_query([&] {
    opengl::require_context();
    if (deviceList < cudaGLDeviceListAll || deviceList > cudaGLDeviceListNextFrame)
      fail(cudaErrorInvalidValue, "{} is no cudaGLDeviceList", static_cast<int>(deviceList));
    required(pCudaDeviceCount, "pCudaDeviceCount") = 1;
    if (cudaDeviceCount != 0) required(pCudaDevices, "pCudaDevices") = current_device().ordinal;
  });
}

cudaError_t cudaGLSetGLDevice(int device) {
  const cudaError_t status = api_query([&] {
    if (device::device(device).primary.is_active())
      fail(cudaErrorSetOnActiveProcess, "device {} is in use already. This call is not needed", device);
  });
  return status != cudaSuccess ? status : cudaSetDevice(device);
}

cudaError_t cudaGraphicsUnregisterResource(cudaGraphicsResource_t resource) {
  return api_call([&](Context& current) {
    free_twin(current, *resources_in(&resource, 1, false).front());
    graphics_resources().withdraw(resource);
  });
}

cudaError_t cudaGraphicsResourceSetMapFlags(cudaGraphicsResource_t resource, unsigned flags) {
  return api_call([&](Context&) { resources_in(&resource, 1, false).front()->map_flags = flags; });
}

cudaError_t cudaGraphicsMapResources(int count, cudaGraphicsResource_t* resources, cudaStream_t stream) {
  return api_call([&](Context& current) {
    for (const auto& resource : resources_in(resources, count, false)) {
      // Even what may be discarded is kept, as programs that write only a part expect.
      const std::vector<std::byte> bytes = opengl::read(resource->object);
      if (bytes.size() != resource->bytes) {
        free_twin(current, *resource);
        make_twin(current, *resource);
      }
      perform(device::Copy{{resource->twin}, {bytes.data()}, {bytes.size()}}, stream_of(stream),
              device::Timing::synchronous);
      resource->is_mapped = true;
    }
  });
}

cudaError_t cudaGraphicsUnmapResources(int count, cudaGraphicsResource_t* resources, cudaStream_t stream) {
  return api_call([&](Context&) {
    for (const auto& each : resources_in(resources, count, true)) {
      GraphicsResource& resource = *each;
      resource.is_mapped = false;
      if (resource.map_flags == cudaGraphicsMapFlagsReadOnly) continue;
      std::vector<std::byte> bytes(resource.bytes);
      perform(device::Copy{{bytes.data()}, {resource.twin}, {bytes.size()}}, stream_of(stream),
              device::Timing::synchronous);
      opengl::write(resource.object, bytes);
    }
  });
}

cudaError_t cudaGraphicsResourceGetMappedPointer(void** devPtr, size_t* size, cudaGraphicsResource_t resource) {
  return api_call([&](Context&) {
    const GraphicsResource& mapped = mapped_resource(resource);
    if (mapped.array) fail(cudaErrorNotMappedAsPointer, "the resource is a texture");
    if (devPtr) *devPtr = mapped.twin;
    if (size) *size = mapped.bytes;
  });
}

cudaError_t cudaGraphicsSubResourceGetMappedArray(cudaArray_t* array, cudaGraphicsResource_t resource,
                                                  unsigned arrayIndex, unsigned mipLevel) {
  return api_call([&](Context&) {
    const GraphicsResource& mapped = mapped_resource(resource);
    if (!mapped.array) fail(cudaErrorNotMappedAsArray, "the resource is a buffer");
    if (arrayIndex != 0) fail(cudaErrorInvalidValue, "layer {} of a texture that has no layers", arrayIndex);
    if (mipLevel != 0 && !opengl::has_level(mapped.object, mipLevel))
      fail(cudaErrorInvalidValue, "the texture has no level {}", mipLevel);
    if (mipLevel != 0) fail(cudaErrorNotSupported, "only a texture's first level is supported");
    required(array, "array") = mapped.array;
  });
}
