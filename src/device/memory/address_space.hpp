// One reservation in two halves. The program's pointers lie in the first, and their bytes `bias` further on:
//
//   | margin | device (no access) | host-visible | margin | margin | device | host-visible again | margin |
//
// So the host faults on a device pointer, and a kernel, which adds the bias, faults on a host pointer.
//
// With several devices, the second half is repeated for each one's kernels, and shows only what that device may reach.
#pragma once

#include <cstddef>
#include <cstdint>

#include "device/memory/sharing.hpp"
#include "engine/launch.hpp"

namespace anywarp::device {

struct AddressSpace {
  engine::AddressRange device, host_visible;
  int64_t bias = 0;
  bool has_device_views = false;
  const sharing::File* device_file = nullptr;  // Behind those views.

  int64_t bias_for(int ordinal) const { return has_device_views ? (2 + ordinal) * bias : bias; }
  std::byte* bytes_at(uint64_t address) const { return reinterpret_cast<std::byte*>(address + bias); }
};

// Reserved at the first call, which may throw Failure.
const AddressSpace& address_space();

// For signal handlers: false if nothing is reserved yet.
bool is_hidden_from_host(uint64_t address);

// For device memory that no arena has mapped: lets gdb read it at the program's addresses.
void show_to_debugger(engine::AddressRange range);
// Whether it lies between two views.
bool is_in_margin(uint64_t address);

// Makes the program's own pages appear at their address plus the bias too. False if that place is taken.
bool mirror_host_pages(engine::AddressRange pages);
void unmirror_host_pages(engine::AddressRange pages);

}  // namespace anywarp::device
