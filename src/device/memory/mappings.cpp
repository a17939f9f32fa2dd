#include "device/memory/mappings.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <bit>
#include <cerrno>
#include <cstring>
#include <ranges>
#include <set>

#include "device/failure.hpp"
#include "device/memory/memory.hpp"
#include "device/observer.hpp"
#include "device/settings.hpp"

namespace anywarp::device::mappings {
namespace {

// The view that copies use, and kernels too where devices have none of their own.
constexpr int any_device = -1;

struct Mapping {
  std::shared_ptr<Backing> backing;
  std::map<int, int> protections;  // By device.

  int protection(int viewer = any_device) const {
    int all = PROT_NONE;
    for (const auto& [device, protection] : protections)
      all |= viewer == any_device || viewer == device ? protection : PROT_NONE;
    return all;
  }
};

auto viewers() { return std::views::iota(any_device, address_space().has_device_views ? settings().devices : 0); }

void* seen_by(int viewer, uint64_t address) {
  return reinterpret_cast<void*>(address + address_space().bias_for(viewer));
}

struct Reservation {
  uint64_t address, bytes;
  engine::AddressRange with_margins;
  std::map<uint64_t, Mapping> mappings;
  std::map<uint64_t, uint64_t> runs;  // Sizes of the usable stretches, which count as one allocation each.
};

std::map<uint64_t, Reservation>& reservations() {
  static auto& instance = *new std::map<uint64_t, Reservation>;
  return instance;
}

void check_granules(uint64_t bytes, const char* name) {
  if (bytes == 0 || bytes % huge_page_bytes != 0 || bytes >> 62 != 0)
    fail(cudaErrorInvalidValue, "{} is {}: it must be a multiple of the granularity, {}", name, bytes, huge_page_bytes);
}

uint64_t checked_size(uint64_t bytes) {
  check_granules(bytes, "the size");
  return bytes;
}

// Only memory files have seals.
struct stat status_of(int descriptor) {
  struct stat status{};
  if (fcntl(descriptor, F_GET_SEALS) < 0 || fstat(descriptor, &status) != 0)
    fail(cudaErrorUnknown, "descriptor {} did not come from cuMemExportToShareableHandle", descriptor);
  return status;
}

Reservation& reservation_of(uint64_t address, uint64_t bytes) {
  check_granules(address, "the address");
  check_granules(bytes, "the size");
  const auto after = reservations().upper_bound(address);
  const auto entry = after == reservations().begin() ? reservations().end() : std::prev(after);
  if (entry == reservations().end() || address + bytes > entry->first + entry->second.bytes)
    fail(cudaErrorInvalidValue, "the {} bytes at {:#x} are not within one reservation", bytes, address);
  return entry->second;
}

auto whole_mappings(Reservation& reservation, uint64_t address, uint64_t bytes) {
  const auto first = reservation.mappings.find(address);
  auto end = first;
  uint64_t reached = address;
  for (; reached < address + bytes && end != reservation.mappings.end() && end->first == reached; ++end)
    reached += end->second.backing->bytes;
  if (reached != address + bytes)
    fail(cudaErrorInvalidValue, "the {} bytes at {:#x} are not exactly what cuMemMap has mapped", bytes, address);
  return std::ranges::subrange(first, end);
}

// As the arena leaves what it has not given out.
void clear_range(uint64_t address, uint64_t bytes) {
  for (const int viewer : viewers()) {
    if (mmap(seen_by(viewer, address), bytes, are_accesses_tested() ? PROT_READ | PROT_WRITE : PROT_NONE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0) == MAP_FAILED) {
      fail(cudaErrorMemoryAllocation, "the system refused to unmap {:#x}: {}", address, std::strerror(errno));
    }
  }
}

int protection_at(const Reservation& reservation, int viewer, uint64_t address) {
  auto entry = reservation.mappings.upper_bound(address);
  if (entry == reservation.mappings.begin()) return PROT_NONE;
  --entry;
  return address < entry->first + entry->second.backing->bytes ? entry->second.protection(viewer) : PROT_NONE;
}

// Kernels may be using the memory on either side, whose access must not lapse even for a moment.
void protect_around(const Reservation& reservation, int viewer, uint64_t begin, uint64_t end) {
  const uint64_t slack = round_up(engine::read_slack, sysconf(_SC_PAGESIZE));
  std::set<uint64_t> cuts;
  const auto cut_near = [&](uint64_t edge) { cuts.insert({edge - slack, edge, edge + slack}); };
  cut_near(begin);
  cut_near(end);
  for (auto entry = reservation.mappings.lower_bound(begin); entry != reservation.mappings.lower_bound(end); ++entry)
    cut_near(entry->first);
  for (auto cut = cuts.begin(); std::next(cut) != cuts.end(); ++cut) {
    const int nearby =
        protection_at(reservation, viewer, *cut - slack) | protection_at(reservation, viewer, *cut + slack);
    mprotect(seen_by(viewer, *cut), *std::next(cut) - *cut,
             protection_at(reservation, viewer, *cut) | (nearby & PROT_READ));
  }
}

void update_runs(Reservation& reservation, uint64_t changed, uint64_t bytes) {
  std::map<uint64_t, uint64_t> runs;
  for (const auto& [address, mapping] : reservation.mappings) {
    if (mapping.protection() == PROT_NONE) continue;
    const bool continues = !runs.empty() && runs.rbegin()->first + runs.rbegin()->second == address;
    runs[continues ? runs.rbegin()->first : address] += mapping.backing->bytes;
  }
  const auto has = [](const auto& among, const auto& run) { return std::ranges::count(among, run) != 0; };
  for (const auto& run : reservation.runs) {
    if (!has(runs, run)) memory().free(run.first);
  }
  for (const auto& run : runs) {
    if (has(reservation.runs, run)) continue;
    memory().adopt({.address = run.first,
                    .bytes = run.second,
                    .owner = Owner::mapping,
                    .device = reservation.mappings.at(run.first).backing->device});
  }
  reservation.runs = runs;
  for (const int viewer : viewers()) {
    // A checker tests every access itself, but not which device makes it.
    if (!are_accesses_tested() || viewer != any_device) protect_around(reservation, viewer, changed, changed + bytes);
  }
}

}  // namespace

Backing::Backing(int device, uint64_t bytes) : device(device), bytes(checked_size(bytes)), file(bytes) {
  accounts_.charge(device, bytes);
}

Backing::Backing(int device, int descriptor)
    : device(device),
      bytes(checked_size(status_of(descriptor).st_size)),
      file({getpid(), descriptor, status_of(descriptor).st_ino}, cudaErrorInvalidValue) {
  sharing::note_other_process();
  accounts_.charge(device, bytes);
}

Backing::~Backing() { accounts_.refund(device, bytes); }

uint64_t reserve(uint64_t bytes, uint64_t alignment) {
  check_granules(bytes, "the size");
  if (std::popcount(alignment) > 1 || alignment >> 62 != 0)
    fail(cudaErrorInvalidValue, "the alignment, {}, is no power of two", alignment);
  alignment = std::max(alignment, huge_page_bytes);
  const uint64_t span = bytes + alignment + huge_page_bytes, begin = memory().reserve_addresses(span);
  const uint64_t address = round_up(begin + huge_page_bytes, alignment);
  reservations()[address] = {address, bytes, {begin, begin + span}};
  return address;
}

void unreserve(uint64_t address, uint64_t bytes) {
  const Reservation& reservation = reservation_of(address, bytes);
  if (reservation.address != address || reservation.bytes != bytes)
    fail(cudaErrorInvalidValue, "the reservation is the {} bytes at {:#x}", reservation.bytes, reservation.address);
  if (!reservation.mappings.empty()) fail(cudaErrorInvalidValue, "memory is still mapped there");
  const auto [begin, end] = reservation.with_margins;
  memory().unreserve_addresses(begin, end - begin);
  reservations().erase(address);
}

void map(uint64_t address, uint64_t bytes, std::shared_ptr<Backing> backing) {
  Reservation& reservation = reservation_of(address, bytes);
  if (bytes != backing->bytes)
    fail(cudaErrorNotSupported, "the size is {}, and the memory's {}: it is mapped whole", bytes, backing->bytes);
  if (const auto after = reservation.mappings.lower_bound(address + bytes); after != reservation.mappings.begin()) {
    const auto& [start, before] = *std::prev(after);
    if (start + before.backing->bytes > address)
      fail(cudaErrorInvalidValue, "{:#x} is mapped already", std::max(address, start));
  }
  for (const int viewer : viewers()) {
    if (mmap(seen_by(viewer, address), bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
             backing->file.descriptor(), 0) == MAP_FAILED) {
      fail(cudaErrorMemoryAllocation, "the system refused to map it: {}", std::strerror(errno));
    }
  }
  reservation.mappings[address] = {std::move(backing)};
  update_runs(reservation, address, bytes);
}

void set_access(uint64_t address, uint64_t bytes, int device, int protection) {
  Reservation& reservation = reservation_of(address, bytes);
  for (auto& [start, mapping] : whole_mappings(reservation, address, bytes)) mapping.protections[device] = protection;
  update_runs(reservation, address, bytes);
}

void unmap(uint64_t address, uint64_t bytes) {
  Reservation& reservation = reservation_of(address, bytes);
  for (const uint64_t edge : {address, address + bytes}) {
    const auto after = reservation.mappings.lower_bound(edge);
    if (after == reservation.mappings.begin()) continue;
    if (const auto& [start, mapping] = *std::prev(after); start + mapping.backing->bytes > edge)
      fail(cudaErrorInvalidValue, "{:#x} is inside a mapping, which can only be unmapped whole", edge);
  }
  reservation.mappings.erase(reservation.mappings.lower_bound(address),
                             reservation.mappings.lower_bound(address + bytes));
  clear_range(address, bytes);
  update_runs(reservation, address, bytes);
}

}  // namespace anywarp::device::mappings
