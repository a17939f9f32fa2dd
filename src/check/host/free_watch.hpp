// Tells when the host's own memory is given back, by free, delete, realloc or munmap.
#pragma once

#include "engine/launch.hpp"

namespace anywarp::check::host {

// It is called just before, under no lock of ours, and only for a block in which a watch lies. That ends the watch.
void listen_to_frees(void (*listener)(engine::AddressRange block));

class FreeWatch {
 public:
  explicit FreeWatch(uint64_t address);
  FreeWatch(const FreeWatch&) = delete;
  FreeWatch& operator=(const FreeWatch&) = delete;
  ~FreeWatch();

 private:
  uint64_t address_;
};

}  // namespace anywarp::check::host
