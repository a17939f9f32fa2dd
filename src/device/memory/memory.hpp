// Every allocation of every device, by address. Thread safe.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <set>

#include "device/memory/address_space.hpp"
#include "device/memory/arena.hpp"

namespace anywarp::device {

enum class MemoryKind { device, managed, pinned, registered };

// Who may free it.
enum class Owner { program, module, heap, array, texture, graph, mapping, graphics };

struct Pool {
  MemoryKind kind = MemoryKind::device;
  int device = 0;
  bool is_on_host = false;
  void* handle = nullptr;
  bool is_for_graphs = false;  // Then freed memory counts as used for as long as a node holds it.
  bool is_exportable = false, is_imported = false;
  uint64_t most_bytes = 0;  // 0 for no limit of its own.
  std::atomic<uint64_t> used_bytes{0}, peak_bytes{0};
  uint64_t reserved_bytes = 0, peak_reserved_bytes = 0;  // What a GPU would keep for it: see runtime/memory_pool.cpp.
  uint64_t seen_waits = 0;
  std::map<int, uint64_t> attributes;
  std::map<int, int> access;  // By device, or -1 for the host.
};

struct Allocation {
  uint64_t address = 0, bytes = 0;
  MemoryKind kind = MemoryKind::device;
  Owner owner = Owner::program;
  int device = 0;
  uint64_t context = 0;  // The id of the one that it ends with, if any.
  unsigned flags = 0;
  std::shared_ptr<Pool> pool;
  std::string_view variable;                      // Its symbol, if it is one.
  bool is_adopted = false;                        // The program's own bytes, in no arena.
  bool is_exported = false, is_imported = false;  // To or from another process.
  bool is_freed = false;  // By the program, though work that is queued or in a graph still holds it.
  unsigned holds = 0;

  bool contains(uint64_t begin, uint64_t count) const {
    return begin >= address && count <= bytes && begin - address <= bytes - count;
  }
};

class Memory {
 public:
  Memory();

  // Gives the address. Throws Failure if there is no room.
  uint64_t allocate(Allocation request);
  void adopt(Allocation allocation);
  void free(uint64_t address);
  std::vector<Allocation> owned_by(uint64_t context);

  // Between processes. Both throw Failure.
  sharing::Block share(uint64_t address);
  uint64_t import(const sharing::Block& block, Allocation request);

  // For memory that the program maps itself. Both throw Failure if there is no room.
  uint64_t reserve_addresses(uint64_t bytes);
  void charge(int device, uint64_t bytes);
  void unreserve_addresses(uint64_t address, uint64_t bytes);
  void refund(int device, uint64_t bytes);

  // Lets a device's kernels reach another's memory, for as long as any `grantor` wants it. What comes from pools is
  // granted apart from the rest, and for all of a device's pools at once.
  struct Grant {
    int accessor, owner;
    bool is_for_pools;
    auto operator<=>(const Grant&) const = default;
  };
  void set_grant(Grant grant, const void* grantor, bool is_wanted);
  bool is_reachable(const Allocation& allocation, int accessor);

  // A held allocation keeps its bytes when it is freed.
  void hold(uint64_t address);
  void let_go(uint64_t address);
  void revive(uint64_t address);

  std::optional<Allocation> find(uint64_t address);
  bool overlaps(uint64_t address, uint64_t bytes);
  uint64_t free_bytes(int device);

  // Where an address that faulted lies, for a message.
  std::string describe(uint64_t address);

 private:
  using Table = std::map<uint64_t, Allocation>;

  bool overlaps(engine::AddressRange range) const;
  void release_if_unused(Table::iterator entry);
  Arena& arena_of(const Allocation& allocation);
  Arena& device_arena(int device, bool is_for_pools);
  uint64_t& used_by(const Allocation& allocation);

  std::mutex mutex_;
  Table allocations_;
  // Where devices have views, two for each, and a last one for reserved addresses. Otherwise one serves all.
  std::vector<Arena> device_arenas_;
  Arena host_visible_arena_;
  std::map<Grant, std::set<const void*>> grantors_;
  std::vector<uint64_t> device_bytes_;
  uint64_t pinned_bytes_ = 0;
};

Memory& memory();

}  // namespace anywarp::device
