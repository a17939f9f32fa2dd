// Device memory that the program maps into reserved addresses itself. Under the API lock. All throw Failure.
#pragma once

#include <cstdint>
#include <memory>

#include "device/memory/memory.hpp"

namespace anywarp::device::mappings {

// Memory without an address. It lasts while it is mapped or held.
class Backing {
 public:
  Backing(int device, uint64_t bytes);
  // Another process's, whose descriptor stays the caller's.
  Backing(int device, int descriptor);
  Backing(const Backing&) = delete;
  ~Backing();

  const int device;
  const uint64_t bytes;
  const sharing::File file;

 private:
  Memory& accounts_ = memory();
};

uint64_t reserve(uint64_t bytes, uint64_t alignment);
void unreserve(uint64_t address, uint64_t bytes);

// A new mapping may not be used until it is given access.
void map(uint64_t address, uint64_t bytes, std::shared_ptr<Backing> backing);
// These take whole mappings, one or several in a row. `protection` is as for mprotect.
void set_access(uint64_t address, uint64_t bytes, int device, int protection);
void unmap(uint64_t address, uint64_t bytes);

}  // namespace anywarp::device::mappings
