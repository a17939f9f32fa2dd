// The devices as NVML sees them: all of them, whatever CUDA_VISIBLE_DEVICES hides, and without starting CUDA.
#pragma once

#include <driver_types.h>

#include <cstdint>

namespace anywarp::runtime {

struct Inventory {
  int devices;
  int capability;
  const char* name;
  uint64_t total_bytes;
  // Of one device. Memory is each process's own, so other processes' use does not count.
  CUuuid uuid;
  uint64_t used_bytes;
};

}  // namespace anywarp::runtime

// False, with a message, if a variable has a bad value.
extern "C" bool anywarp_take_inventory(int serial, anywarp::runtime::Inventory* inventory);
