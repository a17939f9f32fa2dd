#include "device/memory/memory.hpp"

#include "device/failure.hpp"
#include "device/host.hpp"
#include "device/observer.hpp"
#include "device/settings.hpp"
#include "support/sizes.hpp"

namespace anywarp::device {
namespace {

std::vector<int64_t> host_visible_views() {
  if (address_space().bias == 0) return {0};
  std::vector<int64_t> views{0, address_space().bias};
  for (int device = 0; address_space().has_device_views && device < settings().devices; ++device)
    views.push_back(address_space().bias_for(device));
  return views;
}

std::vector<Arena> make_device_arenas() {
  const AddressSpace& space = address_space();
  const int count = space.has_device_views ? 2 * settings().devices + 1 : 1;
  const uint64_t bytes = (space.device.end - space.device.begin) / count / huge_page_bytes * huge_page_bytes;
  std::vector<Arena> arenas;
  for (int index = 0; index < count; ++index) {
    std::vector<int64_t> views{space.bias};
    if (index != count - 1) views.push_back(space.bias_for(index / 2));
    const uint64_t begin = space.device.begin + index * bytes;
    arenas.emplace_back(engine::AddressRange{begin, begin + bytes}, std::move(views), are_accesses_tested());
  }
  return arenas;
}

uint64_t footprint(const Allocation& allocation) { return round_up(allocation.bytes, Arena::alignment); }

void check_room(uint64_t bytes, uint64_t used, bool is_pinned) {
  const uint64_t capacity = is_pinned ? host::memory_bytes() : settings().device_bytes;
  const uint64_t available = capacity - std::min(capacity, used);
  if (bytes > available) {
    const std::string cause = fmt::format("asked for {}, {} free of {}{}", describe_size(bytes),
                                          describe_size(available), describe_size(capacity),
                                          is_pinned ? " of host memory" : " (ANYWARP_MEMORY sets the device's memory)");
    throw Failure{.code = cudaErrorMemoryAllocation, .cause = cause, .wanted_bytes = bytes};
  }
}

}  // namespace

Memory::Memory()
    : device_arenas_(make_device_arenas()),
      host_visible_arena_(address_space().host_visible, host_visible_views(), are_accesses_tested()),
      device_bytes_(settings().devices) {}

Arena& Memory::device_arena(int device, bool is_for_pools) {
  return device_arenas_[address_space().has_device_views ? 2 * device + is_for_pools : 0];
}

Arena& Memory::arena_of(const Allocation& allocation) {
  if (allocation.kind != MemoryKind::device) return host_visible_arena_;
  return device_arena(allocation.device, allocation.pool != nullptr);
}

uint64_t& Memory::used_by(const Allocation& allocation) {
  return allocation.kind == MemoryKind::pinned ? pinned_bytes_ : device_bytes_[allocation.device];
}

uint64_t Memory::allocate(Allocation request) {
  std::unique_lock lock(mutex_);
  check_room(request.bytes, used_by(request), request.kind == MemoryKind::pinned);
  Pool* pool = request.pool.get();
  if (pool && pool->most_bytes != 0 && pool->used_bytes + request.bytes > pool->most_bytes) {
    fail(cudaErrorMemoryAllocation, "asked for {}, {} free in the pool", describe_size(request.bytes),
         describe_size(pool->most_bytes - pool->used_bytes));
  }
  const auto address = arena_of(request).allocate(request.bytes);
  if (!address) {
    fail(cudaErrorMemoryAllocation, "the system refused to map {} (see `ulimit -v` and vm.max_map_count)",
         describe_size(request.bytes));
  }
  used_by(request) += footprint(request);
  if (pool) pool->peak_bytes = std::max<uint64_t>(pool->peak_bytes, pool->used_bytes += request.bytes);
  request.address = *address;
  allocations_.emplace(*address, request);
  lock.unlock();
  if (observer) observer->allocated(request);
  return *address;
}

void Memory::adopt(Allocation allocation) {
  allocation.is_adopted = true;
  show_to_debugger({allocation.address, allocation.address + allocation.bytes});
  if (observer) observer->allocated(allocation);
  const std::lock_guard lock(mutex_);
  allocations_.emplace(allocation.address, allocation);
}

sharing::Block Memory::share(uint64_t address) {
  sharing::note_other_process();
  if (observer) observer->lent_to_host(address);
  const std::lock_guard lock(mutex_);
  Allocation& allocation = allocations_.at(address);
  allocation.is_exported = true;
  return sharing::share({address, address + allocation.bytes});
}

uint64_t Memory::import(const sharing::Block& block, Allocation request) {
  sharing::note_other_process();
  const uint64_t span = sharing::addresses_for(block.bytes), place = reserve_addresses(span);
  try {
    request.address = sharing::map_block(block, place);
  } catch (const Failure&) {
    unreserve_addresses(place, span);
    throw;
  }
  request.bytes = block.bytes;
  request.is_imported = true;
  adopt(request);
  if (observer) observer->lent_to_host(request.address);
  return request.address;
}

void Memory::release_if_unused(Table::iterator entry) {
  if (!entry->second.is_freed || entry->second.holds != 0) return;
  const Allocation allocation = std::move(allocations_.extract(entry).mapped());
  const engine::AddressRange block{allocation.address, allocation.address + allocation.bytes};
  if (allocation.is_exported) sharing::unshare(block, [&](engine::AddressRange page) { return overlaps(page); });
  if (allocation.is_imported)
    device_arenas_.back().unreserve(sharing::unmap_block(block, are_accesses_tested()),
                                    sharing::addresses_for(allocation.bytes));
  if (allocation.is_adopted) return;
  arena_of(allocation).release(allocation.address, allocation.bytes);
  used_by(allocation) -= footprint(allocation);
  if (allocation.pool && allocation.pool->is_for_graphs) allocation.pool->used_bytes -= allocation.bytes;
}

void Memory::free(uint64_t address) {
  if (const auto seen = observer ? find(address) : std::nullopt; seen && !seen->is_freed) observer->freed(*seen);
  const std::lock_guard lock(mutex_);
  if (const auto entry = allocations_.find(address); entry != allocations_.end()) {
    Pool* pool = entry->second.pool.get();
    if (pool && !pool->is_for_graphs && !entry->second.is_freed) pool->used_bytes -= entry->second.bytes;
    entry->second.is_freed = true;
    release_if_unused(entry);
  }
}

std::vector<Allocation> Memory::owned_by(uint64_t context) {
  const std::lock_guard lock(mutex_);
  std::vector<Allocation> owned;
  for (const auto& [address, allocation] : allocations_) {
    if (allocation.context == context) owned.push_back(allocation);
  }
  return owned;
}

uint64_t Memory::reserve_addresses(uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  const auto address = device_arenas_.back().reserve(bytes);
  if (!address)
    fail(cudaErrorMemoryAllocation, "there is no range of {} among the device's addresses", describe_size(bytes));
  return *address;
}

void Memory::unreserve_addresses(uint64_t address, uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  device_arenas_.back().unreserve(address, bytes);
}

void Memory::charge(int device, uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  check_room(bytes, device_bytes_[device], false);
  device_bytes_[device] += bytes;
}

void Memory::refund(int device, uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  device_bytes_[device] -= bytes;
}

void Memory::set_grant(Grant grant, const void* grantor, bool is_wanted) {
  if (grant.accessor == grant.owner) return;
  const std::lock_guard lock(mutex_);
  std::set<const void*>& grantors = grantors_[grant];
  is_wanted ? void(grantors.insert(grantor)) : void(grantors.erase(grantor));
  if (address_space().has_device_views)
    device_arena(grant.owner, grant.is_for_pools).show_at(address_space().bias_for(grant.accessor), !grantors.empty());
}

bool Memory::is_reachable(const Allocation& allocation, int accessor) {
  if (allocation.kind != MemoryKind::device || allocation.device == accessor || allocation.owner == Owner::mapping ||
      allocation.is_imported)
    return true;
  const std::lock_guard lock(mutex_);
  return !grantors_[{accessor, allocation.device, allocation.pool != nullptr}].empty();
}

void Memory::hold(uint64_t address) {
  const std::lock_guard lock(mutex_);
  ++allocations_.at(address).holds;
}

void Memory::let_go(uint64_t address) {
  const std::lock_guard lock(mutex_);
  const auto entry = allocations_.find(address);
  --entry->second.holds;
  release_if_unused(entry);
}

void Memory::revive(uint64_t address) {
  if (const auto seen = observer ? find(address) : std::nullopt; seen && seen->is_freed) observer->allocated(*seen);
  const std::lock_guard lock(mutex_);
  allocations_.at(address).is_freed = false;
}

std::optional<Allocation> Memory::find(uint64_t address) {
  const std::lock_guard lock(mutex_);
  auto entry = allocations_.upper_bound(address);
  if (entry == allocations_.begin() || !std::prev(entry)->second.contains(address, 1)) return std::nullopt;
  return std::prev(entry)->second;
}

bool Memory::overlaps(uint64_t address, uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  return overlaps({address, address + bytes});
}

bool Memory::overlaps(engine::AddressRange range) const {
  auto entry = allocations_.lower_bound(range.end);
  if (entry == allocations_.begin()) return false;
  --entry;
  return entry->first + entry->second.bytes > range.begin;
}

uint64_t Memory::free_bytes(int device) {
  const std::lock_guard lock(mutex_);
  return settings().device_bytes - std::min(settings().device_bytes, device_bytes_[device]);
}

std::string Memory::describe(uint64_t address) {
  if (address < (1 << 20)) return "at or near a null pointer";
  const std::lock_guard lock(mutex_);
  const AddressSpace& space = address_space();
  constexpr uint64_t reach = uint64_t{64} << 30;
  if (address + reach < space.device.begin || address > space.host_visible.end + reach) {
    return "not device memory: a host pointer, or one never set";
  }
  auto entry = allocations_.upper_bound(address);
  const Allocation* const below = entry == allocations_.begin() ? nullptr : &std::prev(entry)->second;
  // Overruns are much more common than underruns, and reach further.
  const uint64_t past_below = below ? address - std::min(address, below->address + below->bytes) : UINT64_MAX;
  if (entry != allocations_.end() && entry->first - address < std::min<uint64_t>(past_below / 8, 1 << 24))
    return fmt::format("freed, or {} bytes before an allocation of {} bytes", entry->first - address,
                       entry->second.bytes);
  if (below && address - below->address < reach / 16) {
    const Allocation& before = *below;
    if (before.contains(address, 1) && before.owner == Owner::mapping) return "closed to that use: see cuMemSetAccess";
    if (before.contains(address, 1) && space.has_device_views) {
      return fmt::format("device {}'s memory: see {}", before.device,
                         before.pool ? "cudaMemPoolSetAccess" : "cudaDeviceEnablePeerAccess");
    }
    return fmt::format("freed, or at offset {} of an allocation of {} bytes", address - before.address, before.bytes);
  }
  return "in no allocation: freed, or far out of bounds";
}

Memory& memory() {
  static auto& instance = *new Memory;
  return instance;
}

}  // namespace anywarp::device
