#include "device/device.hpp"

#include "device/health.hpp"
#include "device/kernels/printf.hpp"
#include "device/scheduling/fault_guard.hpp"
#include "device/settings.hpp"

namespace anywarp::device {
namespace {

std::vector<std::unique_ptr<Device>>& devices() {
  static auto& instance = *new std::vector<std::unique_ptr<Device>>;
  return instance;
}

}  // namespace

Device::Device(int ordinal)
    : ordinal(ordinal),
      modules(ordinal),
      heap(ordinal),
      legacy_stream(std::make_shared<Stream>(Stream{.device = *this, .is_legacy = true})) {}

void Device::reset() {
  drain(*this);
  flush_output();
  memory().free_if([&](const Allocation& each) {
    return each.device == ordinal && each.owner != Owner::module && each.owner != Owner::mapping;
  });
  heap.reset();
  modules.reset();
  options = {};
  health::reset();
}

Device& device(int ordinal) {
  const int count = settings().devices;
  if (ordinal < 0 || ordinal >= count) {
    fail(cudaErrorInvalidDevice,
         "there is no device {}: they are numbered from 0 to {} (ANYWARP_DEVICES sets how many)", ordinal, count - 1);
  }
  if (devices().empty()) install_fault_handler();
  while (std::ssize(devices()) < count) devices().push_back(std::make_unique<Device>(devices().size()));
  return *devices()[ordinal];
}

std::span<const std::unique_ptr<Device>> started_devices() { return devices(); }

}  // namespace anywarp::device
