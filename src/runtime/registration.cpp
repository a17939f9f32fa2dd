// What the constructor and destructor of each compiled object call.
#include "device/api_lock.hpp"
#include "device/kernels/managed_section.hpp"
#include "runtime/call.hpp"
#include "runtime/process.hpp"

using namespace anywarp;
using namespace anywarp::runtime;
using device::Image;

namespace {

struct Wrapper {
  int32_t magic, version;
  const void* container;
  puppets::Table* puppets;
};

// A child of fork may find the lock held for ever, and can run no kernel anyway.
template <class Body>
void with_lock(Body body) {
  if (is_forked_from_user()) return;
  const std::lock_guard lock(device::api_mutex);
  body();
}

}  // namespace

ANYWARP_EXPORT Image* __cudaRegisterFatBinary(const Wrapper* wrapper) {
  Image* image = nullptr;
  with_lock([&] {
    image = &device::images().emplace_back(Image{.container = wrapper->container, .puppets = wrapper->puppets});
  });
  return image;
}

ANYWARP_EXPORT int __cudaRegisterFunction(Image* image, const void* stub, const char*, const char* name, int, void*,
                                          void*, void*, void*, int*) {
  with_lock([&] { image->kernels[stub] = name; });
  return 0;
}

ANYWARP_EXPORT void __cudaRegisterVar(Image* image, const void* host, const char*, const char* name, int, size_t, int,
                                      int) {
  with_lock([&] { image->variables[host] = name; });
}

// The host may read a __managed__ variable before it makes any call, so such an image is loaded at once.
ANYWARP_EXPORT void __cudaRegisterFatBinaryEnd(Image* image) {
  if (!image || !device::find_managed_variables(*image)) return;
  api_query(
      [&] {
        device::share_managed_pages(*image);
        device::device(0).primary.modules.load_new_images();
      },
      "loading __managed__ variables");
}

ANYWARP_EXPORT void __cudaUnregisterFatBinary(Image* image) {
  if (!image) return;
  // Static destructors that run later may still launch its kernels.
  if (is_in_executable(image->container)) return wind_down();
  with_lock([&] {
    for (Context* context : device::contexts()) drain(*context);
    for (Context* context : device::contexts()) context->modules.unload(*image);
    device::unshare_managed_pages(*image);
    device::images().remove_if([&](const Image& other) { return &other == image; });
  });
}
