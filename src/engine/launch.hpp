// The contract between the device and its two engines.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <typeindex>
#include <unordered_map>

#include "engine/fault.hpp"

namespace anywarp::engine {

// Compiled code loads whole vectors, so this many readable bytes surround all memory that a kernel may use, but
// for Launch::unbiased.
constexpr size_t read_slack = 4096;

// As on an H100, the first kilobyte of a block's shared memory is not the program's.
constexpr uint32_t first_shared_offset = 1024;
constexpr uint32_t shared_window_bytes = 228 * 1024;
constexpr uint32_t shared_granule = 128;

// The windows of a cluster's blocks lie this far apart, in the order of their ranks.
constexpr uint32_t cluster_stride = 1 << 24, most_cluster_blocks = 16;

constexpr uint32_t multiprocessor_count = 132, warps_per_multiprocessor = 64;

// What a kernel asks of the device. Called from any worker, once for each active lane, lowest first.
class Services {
 public:
  virtual ~Services() = default;
  // Takes the callee's arguments, zero-extended, and gives its result. After assert_fail the engine finishes the
  // call's other lanes and stops with an assertion fault.
  virtual uint64_t call(ptx::Service service, std::span<const uint64_t> arguments, const ThreadId& caller) = 0;
};

// How a worker's blocks are getting on, once it can start no more of them.
enum class Standing {
  working,
  busy,       // They have polled for long without ending, and may be waiting in a way that does not show.
  counting,   // They change no memory, but they may yet stop by themselves.
  repeating,  // They seem to go round in circles.
  // They are proved to, until something else writes the memory that they read.
  stuck_on_host_memory,
  stuck,
};

// The rest of the device, and the host.
class Surroundings {
 public:
  struct Outlook {
    // Not 0 while nothing runs but blocks that wait, and the host waits for those. Each such period has its own number.
    uint64_t quiet_period = 0;
    bool is_hopeless = false;  // All of them have been stuck within one period.
  };

  virtual ~Surroundings() = default;
  // Lets other work go first, and may take a while. `known` is the latest outlook that this worker was given.
  virtual Outlook report(Standing standing, Outlook known) = 0;
};

// A launch's overlap with its neighbours in its stream.
class Overlap {
 public:
  virtual ~Overlap() = default;
  // Once for each block of a kernel that releases early.
  virtual void release_block() = 0;
  virtual bool has_earlier_work_ended() const = 0;
};

struct Tracer;

struct AddressRange {
  uint64_t begin = 0, end = 0;
};

struct Launch {
  const ptx::Kernel* kernel = nullptr;
  Dim3 grid, block;
  Dim3 cluster;  // In blocks. It divides the grid.
  bool is_explicit_cluster = false;
  uint32_t dynamic_shared_bytes = 0;
  const std::byte* parameters = nullptr;  // 64-byte aligned, with read_slack.

  // A generic, global or constant address plus this is where the bytes lie in this process. So the host faults on a
  // device pointer and a kernel faults on a host pointer, at no cost to either. A shared address is an offset into
  // the worker's window; as a generic address it is window + offset - address_bias, and so for local and param.
  int64_t address_bias = 0;
  // Host memory that kernels reach with no bias (cudaHostRegister).
  std::span<const AddressRange> unbiased;
  AddressRange device_memory;  // The addresses that the host cannot use.

  uint64_t most_resident_blocks = multiprocessor_count;
  uint32_t stack_bytes = 1024;  // cudaLimitStackSize
  bool is_cooperative = false;
  bool may_start_early = false, starts_early = false;  // Before the end of the launch ahead of it.
  bool is_rehearsal = false;   // Only to learn how long it takes: it changes nothing outside its blocks.
  bool is_repeatable = false;  // Blocks start with zeros, so that even a read of unwritten memory gives the same.
  uint64_t id = 0;             // %gridid
  Services* services = nullptr;
  Surroundings* surroundings = nullptr;
  Overlap* overlap = nullptr;
  Tracer* tracer = nullptr;

  // Where a block's accesses start to fault.
  uint32_t shared_bytes() const {
    return (kernel->dynamic_shared_offset + dynamic_shared_bytes + shared_granule - 1) / shared_granule *
           shared_granule;
  }
  Dim3 clusters() const { return {grid.x / cluster.x, grid.y / cluster.y, grid.z / cluster.z}; }

  // Where the bytes of a generic or global address lie in this process.
  uint64_t locate(uint64_t address) const {
    const auto holds_it = [&](const AddressRange& range) { return range.begin <= address && address < range.end; };
    return std::ranges::any_of(unbiased, holds_it) ? address : address + address_bias;
  }
};

// Hands out a launch's blocks in ascending order, x fastest. Where it has clusters, it counts and hands out those.
class BlockQueue {
 public:
  struct Range {
    uint64_t begin = 0, end = 0;
  };

  BlockQueue(Range blocks, unsigned workers) : next_(blocks.begin), end_(blocks.end), workers_(workers) {}
  virtual ~BlockQueue() = default;

  // At most `most` blocks, and fewer as the end nears, so that workers finish together. Empty when none is left.
  virtual Range take(uint64_t most) {
    const uint64_t count = std::clamp<uint64_t>(BlockQueue::left() / (4 * workers_), 1, most);
    const uint64_t begin = std::min(next_.fetch_add(count, std::memory_order_relaxed), end_);
    return stopped() ? Range{} : Range{begin, std::min(begin + count, end_)};
  }
  // For a worker whose blocks may be waiting for the next one.
  virtual Range take_awaited() { return take(1); }
  // Called every millisecond or so while one block runs.
  virtual void checkpoint() {}

  virtual uint64_t left() const { return end_ - std::min(next_.load(std::memory_order_relaxed), end_); }
  void stop() { common_->is_stopped.store(true, std::memory_order_relaxed); }
  bool stopped() const { return common_->is_stopped.load(std::memory_order_relaxed); }
  // How many blocks all workers together have made room for.
  std::atomic<uint64_t>& residents() { return common_->residents; }
  // For a queue that hands on another's blocks.
  void stand_for(BlockQueue& other) { common_ = other.common_; }

 private:
  struct Common {
    std::atomic<bool> is_stopped{false};
    std::atomic<uint64_t> residents{0};
  };

  alignas(64) std::atomic<uint64_t> next_;
  alignas(64) Common own_;
  Common* common_ = &own_;
  uint64_t end_;
  unsigned workers_;
};

class Runner;

// One worker's memory, kept from launch to launch.
class Workspace {
 public:
  virtual ~Workspace() = default;
  // shared_window_bytes with read_slack, page aligned, for each block of a cluster. Any other 32-bit offset from it,
  // signed or not, faults.
  virtual std::byte* shared_windows(unsigned blocks) = 0;
  // At least this many bytes with read_slack, page aligned, valid until the next call. Throws std::bad_alloc.
  virtual std::byte* scratch(size_t bytes) = 0;

  // The worker's one object of this type. A memory fault skips all destructors, so whatever a run allocates goes here.
  template <class Kept>
  Kept& kept() {
    std::shared_ptr<void>& object = kept_[typeid(Kept)];
    if (!object) object = std::make_shared<Kept>();
    return *static_cast<Kept*>(object.get());
  }

  const Runner* runner = nullptr;  // Of the run under way, if it has one.

 private:
  std::unordered_map<std::type_index, std::shared_ptr<void>> kept_;
};

// A kernel made ready by an engine.
class Executable {
 public:
  virtual ~Executable() = default;
  // Runs blocks until the queue is empty or stopped; several workers call it at once. A memory fault leaves it by
  // siglongjmp, so it touches device memory under no lock.
  virtual std::optional<Fault> run(const Launch& launch, BlockQueue& blocks, Workspace& workspace) const = 0;
};

// Nanoseconds for %globaltimer, and cycles of the advertised 1.98 GHz clock for %clock64.
uint64_t timer_nanoseconds();
uint64_t clock_cycles();

}  // namespace anywarp::engine
