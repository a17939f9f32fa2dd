#include "runtime/inventory.hpp"

#include <algorithm>

#include "device/kernels/image.hpp"
#include "device/settings.hpp"
#include "device/visibility.hpp"
#include "runtime/call.hpp"
#include "runtime/process.hpp"

using namespace anywarp;

ANYWARP_EXPORT bool anywarp_take_inventory(int serial, runtime::Inventory* inventory) try {
  // A program may yet set variables before it starts CUDA.
  const bool is_started = runtime::is_initialised() && !runtime::is_forked_from_user();
  const device::Settings settings = is_started ? device::settings() : device::unkept_settings();
  *inventory = {settings.installed_devices, device::compute_capability(), device::device_name,
                settings.device_bytes,      device::uuid_of(serial),      0};
  const auto ordinal = std::ranges::find(settings.device_serials, serial) - settings.device_serials.begin();
  if (is_started && ordinal < settings.devices)
    inventory->used_bytes = settings.device_bytes - device::memory().free_bytes(static_cast<int>(ordinal));
  return true;
} catch (const device::Failure& failure) {
  device::report("NVML", failure);
  return false;
}
