// Each storage is one cudaMalloc of its exact size, so that check knows its bounds. Nothing is cached.
#include <ATen/core/CachingHostAllocator.h>
#include <ATen/cuda/CUDAContextLight.h>
#include <c10/cuda/CUDACachingAllocator.h>

#include "plugin.hpp"

namespace anywarp {
namespace {

namespace caching = c10::cuda::CUDACachingAllocator;
using c10::DeviceIndex;
using c10::CachingAllocator::StatType;
using c10::CachingDeviceAllocator::DeviceStats;
using Block = GraphMemory::Block;

constexpr DeviceIndex pinned = -1;

// PyTorch's statistics count in these steps.
size_t rounded(size_t bytes) { return (bytes + 511) / 512 * 512; }

// The lock is never held during a call of the API, which under check takes Python's.
struct Books {
  struct Entry {
    Block block;
    std::weak_ptr<GraphMemory> graph;
  };

  void count(c10::CachingAllocator::StatArray DeviceStats::* row, const Block& block, size_t amount, bool adds) {
    if (block.device == pinned) return;
    const StatType pool = block.bytes <= 1 << 20 ? StatType::SMALL_POOL : StatType::LARGE_POOL;
    for (const StatType type : {StatType::AGGREGATE, pool}) {
      auto& stat = (statistics[block.device].*row)[static_cast<size_t>(type)];
      adds ? stat.increase(amount) : stat.decrease(amount);
    }
  }

  void count_allocated(const Block& block, bool adds) {
    for (const auto row : {&DeviceStats::allocation, &DeviceStats::active}) count(row, block, 1, adds);
    for (const auto row : {&DeviceStats::allocated_bytes, &DeviceStats::active_bytes})
      count(row, block, rounded(block.bytes), adds);
    count(&DeviceStats::requested_bytes, block, block.bytes, adds);
  }

  void count_reserved(const Block& block, bool adds) {
    count(&DeviceStats::segment, block, 1, adds);
    count(&DeviceStats::reserved_bytes, block, rounded(block.bytes), adds);
    if (block.device != pinned)
      ++(statistics[block.device].*(adds ? &DeviceStats::num_device_alloc : &DeviceStats::num_device_free));
  }

  std::mutex mutex;
  std::map<void*, Entry> entries;
  std::array<DeviceStats, most_devices> statistics;
  std::map<DeviceIndex, double> fractions;
  std::shared_ptr<GraphMemory> capturing;
};

// Tensors outlive statics.
Books& books = *new Books;

void give_back(const Block& block) {
  anywarp_free_pooled(block.pointer);
  const std::lock_guard lock(books.mutex);
  books.count_reserved(block, false);
}

bool exceeds_fraction(DeviceIndex device, size_t bytes) {
  std::unique_lock lock(books.mutex);
  if (!books.fractions.contains(device)) return false;
  const double fraction = books.fractions[device];
  const double wanted = books.statistics[device].reserved_bytes[0].current + bytes;
  lock.unlock();
  return wanted > fraction * at::cuda::getDeviceProperties(device)->totalGlobalMem;
}

void* take(size_t bytes, DeviceIndex device) {
  if (bytes == 0) return nullptr;
  void* pointer = nullptr;
  const c10::cuda::CUDAStreamCaptureModeGuard even_in_capture(cudaStreamCaptureModeRelaxed);
  const cudaError_t status = device == pinned                  ? cudaMallocHost(&pointer, bytes)
                             : exceeds_fraction(device, bytes) ? cudaErrorMemoryAllocation
                                                               : cudaMalloc(&pointer, bytes);
  if (status == cudaErrorMemoryAllocation && device != pinned) {
    cudaGetLastError();
    const std::lock_guard lock(books.mutex);
    ++books.statistics[device].num_ooms;
    C10_THROW_ERROR(OutOfMemoryError,
                    c10::str("CUDA out of memory. Tried to allocate ", c10::CachingAllocator::format_size(bytes),
                             " on GPU ", int{device}, ". ANYWARP_MEMORY sets its capacity."));
  }
  C10_CUDA_CHECK(status);
  if (anywarp_is_observed()) {
    const int64_t size = bytes;
    anywarp_name_array(pointer, c10::str(device == pinned ? "a pinned" : "a", " storage of ", size, " bytes").c_str(),
                       0, nullptr, 0, false);
  }
  const Block block{pointer, bytes, device};
  const std::lock_guard lock(books.mutex);
  books.entries[pointer] = {block, books.capturing};
  books.count_allocated(block, true);
  books.count_reserved(block, true);
  return pointer;
}

void release(void* pointer) {
  if (!pointer) return;
  std::shared_ptr<GraphMemory> graph;
  std::unique_lock lock(books.mutex);
  const auto entry = books.entries.extract(pointer);
  TORCH_CHECK(entry, "invalid device pointer: ", pointer);
  const Block block = entry.mapped().block;
  books.count_allocated(block, false);
  graph = books.capturing ? books.capturing : entry.mapped().graph.lock();
  if (graph) return graph->kept.push_back(block);
  lock.unlock();
  give_back(block);
}

template <class Change>
void for_each_stat(DeviceIndex device, Change change) {
  const std::lock_guard lock(books.mutex);
  DeviceStats& all = books.statistics.at(device);
  for (auto* row : {&all.allocation, &all.segment, &all.active, &all.allocated_bytes, &all.reserved_bytes,
                    &all.active_bytes, &all.requested_bytes}) {
    for (auto& stat : *row) change(stat);
  }
}

[[noreturn]] void refuse(const char* feature) {
  TORCH_CHECK_NOT_IMPLEMENTED(false, "anywarp: ", feature, " not supported on the CPU");
}

// Not marked `override`: which of these are virtual differs between releases.
struct DeviceAllocator final : caching::CUDAAllocator {
  c10::DataPtr allocate(size_t bytes) {
    const DeviceIndex device = c10::cuda::current_device();
    void* const pointer = take(bytes, device);
    return {pointer, pointer, release, {c10::kCUDA, device}};
  }
  c10::DeleterFnPtr raw_deleter() const { return release; }
  void* raw_alloc(size_t bytes) { return take(bytes, c10::cuda::current_device()); }
  void* raw_alloc_with_stream(size_t bytes, cudaStream_t) { return raw_alloc(bytes); }
  void raw_delete(void* pointer) { release(pointer); }

  void copy_data(void* to, const void* from, size_t bytes) const {
    C10_CUDA_CHECK(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, current_stream()));
  }
  cudaError_t memcpyAsync(void* to, int, const void* from, int, size_t bytes, cudaStream_t stream, bool) {
    return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream);
  }

  void* getBaseAllocation(void* pointer, size_t* bytes) {
    const std::lock_guard lock(books.mutex);
    TORCH_CHECK(books.entries.contains(pointer), "invalid device pointer: ", pointer);
    if (bytes) *bytes = books.entries[pointer].block.bytes;
    return pointer;
  }

  void enablePeerAccess(DeviceIndex device, DeviceIndex peer) {
    const c10::cuda::CUDAGuard guard(device);
    const cudaError_t status = cudaDeviceEnablePeerAccess(peer, 0);
    if (status == cudaErrorPeerAccessAlreadyEnabled) return static_cast<void>(cudaGetLastError());
    C10_CUDA_CHECK(status);
  }

  DeviceStats getDeviceStats(DeviceIndex device) {
    const std::lock_guard lock(books.mutex);
    return books.statistics.at(device);
  }
  void resetAccumulatedStats(DeviceIndex device) {
    for_each_stat(device, [](auto& stat) { stat.reset_accumulated(); });
  }
  void resetPeakStats(DeviceIndex device) {
    for_each_stat(device, [](auto& stat) { stat.reset_peak(); });
  }

  double getMemoryFraction(DeviceIndex device) {
    const std::lock_guard lock(books.mutex);
    return books.fractions.contains(device) ? books.fractions[device] : 1.0;
  }
  void setMemoryFraction(double fraction, DeviceIndex device) {
    const std::lock_guard lock(books.mutex);
    books.fractions[device] = fraction;
  }

  // Freeing waits for every stream, and there is no cache to manage.
  using caching::CUDAAllocator::recordStream;
  void recordStream(const c10::DataPtr&, c10::cuda::CUDAStream) {}
  void init(int) {}
  bool initialized() { return true; }
  void emptyCache(c10::MempoolId_t) {}
  void enable(bool) {}
  bool isEnabled() const { return true; }
  void cacheInfo(DeviceIndex, size_t*) {}
  std::vector<caching::StreamSegmentSize> getExpandableSegmentSizes(DeviceIndex) { return {}; }
  void beginAllocateToPool(DeviceIndex, c10::MempoolId_t, std::function<bool(cudaStream_t)>) {}
  void endAllocateToPool(DeviceIndex, c10::MempoolId_t) {}
  void releasePool(DeviceIndex, c10::MempoolId_t) {}
  bool isHistoryEnabled() { return false; }
  std::string name() { return "native"; }

  caching::SnapshotInfo snapshot(c10::MempoolId_t, bool) { refuse("memory snapshots are"); }
  void recordHistory(bool, caching::CreateContextFn, size_t, caching::RecordContext, bool,
                     const std::vector<std::string>&) {
    refuse("the history of memory is");
  }
  void attachOutOfMemoryObserver(caching::OutOfMemoryObserver) { refuse("observers of the allocator are"); }
  void attachOomRejectionObserver(caching::OomRejectionObserver) { refuse("observers of the allocator are"); }
  void attachAllocatorTraceTracker(caching::AllocatorTraceTracker) { refuse("observers of the allocator are"); }
  caching::ShareableHandle shareIpcHandle(void*) { refuse("sharing CUDA tensors between processes is"); }
  std::shared_ptr<void> getIpcDevPtr(std::string) { refuse("sharing CUDA tensors between processes is"); }
  std::shared_ptr<caching::AllocatorState> getCheckpointState(DeviceIndex, c10::MempoolId_t) {
    refuse("checkpoints of the allocator are");
  }
  caching::CheckpointDelta setCheckpointPoolState(DeviceIndex, std::shared_ptr<caching::AllocatorState>) {
    refuse("checkpoints of the allocator are");
  }
};

struct PinnedAllocator final : at::HostAllocator {
  c10::DataPtr allocate(size_t bytes) override {
    void* const pointer = take(bytes, pinned);
    return {pointer, pointer, release, c10::kCPU};
  }
  void copy_data(void* to, const void* from, size_t bytes) const override { default_copy_data(to, from, bytes); }
  bool record_event(void*, void*, c10::Stream) override { return true; }
  void empty_cache() override {}
  at::HostStats get_stats() override { return {}; }
  void reset_accumulated_stats() override {}
  void reset_peak_stats() override {}
};

DeviceAllocator& the_device_allocator = *new DeviceAllocator;
PinnedAllocator& the_pinned_allocator = *new PinnedAllocator;

}  // namespace

c10::Allocator* device_allocator() { return &the_device_allocator; }
c10::Allocator* pinned_allocator() { return &the_pinned_allocator; }

GraphMemory::~GraphMemory() {
  for (const Block& block : kept) give_back(block);
}

void allocate_for_graph(std::shared_ptr<GraphMemory> memory) {
  const std::lock_guard lock(books.mutex);
  books.capturing.swap(memory);
}

REGISTER_ALLOCATOR(c10::kCUDA, &the_device_allocator)
REGISTER_HOST_ALLOCATOR(c10::kCUDA, &the_pinned_allocator)

}  // namespace anywarp

std::atomic<c10::cuda::CUDACachingAllocator::CUDAAllocator*> c10::cuda::CUDACachingAllocator::allocator =
    &anywarp::the_device_allocator;

TORCH_LIBRARY_FRAGMENT(anywarp, library) {
  namespace caching = c10::cuda::CUDACachingAllocator;
  library.def("allocate(int bytes) -> int",
              [](int64_t bytes) { return reinterpret_cast<int64_t>(caching::raw_alloc(bytes)); });
  library.def("release(int address) -> ()",
              [](int64_t address) { caching::raw_delete(reinterpret_cast<void*>(address)); });
  library.def("memory_fraction(int device) -> float",
              [](int64_t device) { return caching::getMemoryFraction(device); });
  library.def("set_memory_fraction(float fraction, int device) -> ()",
              [](double fraction, int64_t device) { caching::setMemoryFraction(fraction, device); });
}
