// What events and pools need in order to be shared between processes.
#pragma once

#include <cstring>

#include "device/memory/sharing.hpp"
#include "runtime/handles.hpp"

namespace anywarp::device {

// An event's records, counted in memory that all its processes map. Under the API lock.
class SharedEvent {
 public:
  SharedEvent();
  explicit SharedEvent(const sharing::FileName& name);

  sharing::FileName name() const { return file_.name(); }

  void record(const StreamPtr& stream) const;
  // These go by the latest record, in whichever process.
  void wait_in(const StreamPtr& stream) const;
  void synchronize() const;
  bool has_finished() const;

  struct Records;

 private:
  void map();

  sharing::File file_;
  std::shared_ptr<Records> records_;
};

}  // namespace anywarp::device

namespace anywarp::runtime {

// What an opaque handle of 64 bytes holds.
struct SharedHandle {
  enum class Kind : uint64_t { memory = 0x6d656d2070726177, pooled_memory, event };

  template <class Opaque>
  void write_to(Opaque& handle) const {
    static_assert(sizeof *this <= sizeof handle);
    handle = {};
    std::memcpy(&handle, this, sizeof *this);
  }

  // Fails with `error` if it is of another kind.
  static SharedHandle read(const void* handle, Kind kind, cudaError_t error);

  Kind kind;
  device::sharing::Block block;
};

}  // namespace anywarp::runtime
