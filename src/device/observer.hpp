// Lets a tool watch the device. While there is one, each step of a stream runs to its end inside the call that queues
// it, so the observer sees one step at a time and in the program's order.
//
// Only a launch that waits for the host or for a later step is *overtaken*: its call returns, and it goes on between
// other calls. So are the steps that are queued behind it. The observer hears of those when they are queued.
#pragma once

#include "device/kernels/kernel.hpp"
#include "device/memory/memory.hpp"
#include "device/streams/stream.hpp"

namespace anywarp::device {

// Rows of `width` bytes, as the program addresses them.
struct Footprint {
  uint64_t address = 0, width = 0, height = 1, depth = 1, row_pitch = 0, slice_pitch = 0;

  uint64_t row(uint64_t index) const { return address + index / height * slice_pitch + index % height * row_pitch; }
};

// An address that a graph's node keeps, for as long as the node's work exists.
class Reference {
 public:
  enum class Purpose { source, destination, argument };

  virtual ~Reference() = default;
  // In each step that uses it. May throw Failure.
  virtual void follow() = 0;
};

// Any thread may call it.
class Observer {
 public:
  virtual ~Observer() = default;

  // Whether it would rather find a bad address itself than have it fault.
  virtual bool tests_accesses() const { return true; }

  virtual void allocated(const Allocation& /*allocation*/) {}
  virtual void freed(const Allocation& /*allocation*/) {}

  // The next launch, transfer or function belongs to this stream.
  virtual void step_begins(const Stream& /*stream*/) {}
  // Not for a function of the program's.
  virtual void step_ends(bool /*is_overtaken*/) {}
  // Whether an edge of its graph lets the step start before the kernel ahead has ended.
  virtual bool has_programmatic_edge() { return false; }
  // Gives the code that runs it.
  virtual std::unique_ptr<engine::Executable> launches(const ptx::Kernel& kernel,
                                                       std::span<const std::byte> parameters) = 0;
  // For a tool that wants more say than `launches` gives it.
  virtual Kernel::Plan plans(Kernel& kernel, const engine::Launch& launch, std::span<const std::byte> parameters) {
    return {.workers = kernel.workers_to_observe(launch),
            .own_code = launches(kernel.code(), parameters),
            .runs_alone = true};
  }
  // `from` is null for a fill.
  virtual void transfers(const Footprint& /*to*/, const Footprint* /*from*/) {}
  virtual void calls_library() {}
  // While that call runs, for each of its arrays. May throw Failure.
  virtual void library_accesses(const Footprint& /*array*/, bool /*reads*/, bool /*writes*/) {}
  // The step is a function of the program's.
  virtual void calls_host() {}
  // The step is a stream-ordered allocation, or the free that `freed` is about to tell of.
  virtual void allocates_in_order(uint64_t /*address*/) {}
  virtual void frees_in_order(uint64_t /*address*/) {}
  // Host code such as MPI may now read and write the allocation from this address on.
  virtual void lent_to_host(uint64_t /*address*/) {}

  // The device has failed, and runs nothing more.
  virtual void broke(std::string_view /*subject*/, const Failure& /*failure*/) {}

  // Between these two, the stream's steps are ordered only by the edges of their nodes.
  virtual void graph_begins(const Stream& /*stream*/) {}
  virtual void node_begins(const Stream& /*stream*/, const Node& /*node*/) {}
  virtual void graph_ends(const Stream& /*stream*/) {}
  // May be null.
  virtual std::shared_ptr<Reference> refers_to(uint64_t /*address*/, Reference::Purpose /*purpose*/) { return nullptr; }

  virtual void recorded(const Stream& /*stream*/, const Event& /*event*/) {}
  virtual void stream_waits(const Stream& /*stream*/, const Event& /*event*/) {}
  virtual void host_waited(const Stream& /*stream*/) {}
  virtual void host_waited(const Event& /*event*/) {}
  virtual void host_waited(const Context& /*context*/) {}
  // The stream's last step is a copy from pageable memory. A GPU's runtime waits only until it has read that memory.
  virtual void host_waited_for_staging(const Stream& stream) { host_waited(stream); }

  // From the signal handler, for a fault in the program's own code. True if the access may be tried again.
  virtual bool host_faulted(uint64_t /*address*/, bool /*is_write*/, uint64_t /*instruction*/) { return false; }
  // Asked after that. If so, `host_stepped` follows once the instruction has run, where the processor allows it.
  virtual bool wants_host_step() { return false; }
  virtual void host_stepped() {}
};

// Set before the first device starts, if at all.
inline constinit Observer* observer = nullptr;

inline bool are_accesses_tested() { return observer && observer->tests_accesses(); }

}  // namespace anywarp::device
