// Device memory that other processes map too. All throw Failure.
//
// Device memory is private and anonymous, since only that gets huge pages. Exporting a block moves its pages into a
// memory file, at the same addresses. Another process opens that file through /proc, as only the same user may.
#pragma once

#include <cstdint>
#include <functional>

#include "anywarp/api/error.h"
#include "engine/launch.hpp"

namespace anywarp::device::sharing {

// How another process finds one of this one's memory files.
struct FileName {
  int64_t process = 0, descriptor = 0;
  uint64_t inode = 0;

  auto operator<=>(const FileName&) const = default;
};

class File {
 public:
  explicit File(uint64_t bytes);
  // Fails with `error` if the file or its process has gone.
  File(const FileName& name, cudaError_t error);
  File(const File&) = delete;
  ~File();

  FileName name() const;
  int descriptor() const { return descriptor_; }

 private:
  int descriptor_;
};

struct Block {
  FileName file;
  uint64_t offset = 0, bytes = 0;

  auto operator<=>(const Block&) const = default;
};

// From now on another process may write what kernels wait for, so no such wait is a deadlock.
void note_other_process();
bool has_other_process();

// For signal handlers. True if the access may have failed only because its page was being moved, as it now has been.
bool await_moved_pages();

// The rest are for Memory, under its lock.
Block share(engine::AddressRange block);
// For a block that is freed. Pages that `is_used` stay in the file.
void unshare(engine::AddressRange block, const std::function<bool(engine::AddressRange)>& is_used);

// Another process's block takes so many reserved addresses. One gives its address in them, and the other where they
// start.
uint64_t addresses_for(uint64_t bytes);
uint64_t map_block(const Block& block, uint64_t place);
uint64_t unmap_block(engine::AddressRange block, bool stays_open);

}  // namespace anywarp::device::sharing
