#include "device/memory/address_space.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstring>
#include <memory>

#include "device/failure.hpp"
#include "device/host.hpp"
#include "device/memory/arena.hpp"
#include "device/settings.hpp"

namespace anywarp::device {
namespace {

constexpr int reserved_flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

std::atomic<const AddressSpace*> reserved{nullptr};

void* pointer(uint64_t address) { return reinterpret_cast<void*>(address); }

// Memory that can be mapped twice.
class SharedFile : public sharing::File {
 public:
  explicit SharedFile(uint64_t bytes) : File(bytes), bytes_(bytes) {}

  bool map(uint64_t address, int protection, int placement) const {
    void* mapped = mmap(pointer(address), bytes_, protection, MAP_SHARED | MAP_NORESERVE | placement, descriptor(), 0);
    if (mapped != MAP_FAILED && mapped != pointer(address)) munmap(mapped, bytes_);
    return mapped == pointer(address);
  }

 private:
  uint64_t bytes_;
};

int device_view_count() {
  return (settings().devices > 1 || settings().is_debugged) && !settings().allows_host_access ? settings().devices : 0;
}

// The range appears at each of these multiples of the bias.
std::unique_ptr<SharedFile> share(engine::AddressRange range, int64_t bias, int first_multiple) {
  auto file = std::make_unique<SharedFile>(range.end - range.begin);
  for (int multiple = first_multiple; multiple < 2 + device_view_count(); ++multiple) {
    const uint64_t view = range.begin + multiple * bias;
    if (!file->map(view, PROT_NONE, MAP_FIXED))
      fail(cudaErrorInitializationError, "cannot map shared memory: {}", std::strerror(errno));
    madvise(pointer(view), range.end - range.begin, MADV_DONTDUMP);
  }
  return file;
}

AddressSpace lay_out(uint64_t base, uint64_t margin, uint64_t arena) {
  AddressSpace space{.device = {base + margin, base + margin + arena},
                     .host_visible = {base + margin + arena, base + margin + 2 * arena},
                     .bias = settings().allows_host_access ? 0 : static_cast<int64_t>(2 * (margin + arena)),
                     .has_device_views = device_view_count() != 0};
  // A debugger can read pages that the program cannot.
  if (space.has_device_views)
    space.device_file = share(space.device, space.bias, settings().is_debugged ? 0 : 1).release();
  // A child cannot use the device, and would make our pages copy on write.
  madvise(space.bytes_at(space.device.begin), arena, MADV_DONTFORK);
  if (space.bias != 0) share(space.host_visible, space.bias, 0);
  return space;
}

AddressSpace reserve() {
  const uint64_t capacity = std::max(settings().device_bytes * settings().devices, host::memory_bytes());
  const uint64_t halves = 2 + device_view_count();
  // The margin catches any 32-bit index into 16-byte elements. A limit on address space gets less of everything.
  // Devices with views divide their range, and any of a device's three parts may have to hold all that it has.
  uint64_t margin = uint64_t{64} << 30, arena = Arena::span_for(capacity) * (device_view_count() != 0 ? 3 : 1);
  for (; arena >= 64 * huge_page_bytes;
       margin = round_up(margin / 4, huge_page_bytes), arena = round_up(arena / 2, huge_page_bytes)) {
    void* base = mmap(nullptr, 2 * halves * (margin + arena) + huge_page_bytes, PROT_NONE, reserved_flags, -1, 0);
    if (base != MAP_FAILED) return lay_out(round_up(reinterpret_cast<uint64_t>(base), huge_page_bytes), margin, arena);
  }
  fail(cudaErrorInitializationError, "cannot reserve addresses for device memory: raise `ulimit -v`");
}

// A library loaded after the reservation lies below it, and its mirror in the margin that ends the first half.
bool is_mirrored_into_reservation(engine::AddressRange pages) {
  const AddressSpace& space = address_space();
  const uint64_t arena = space.device.end - space.device.begin, margin = space.bias / 2 - arena;
  return pages.begin + space.bias >= space.host_visible.end + engine::read_slack &&
         pages.end + space.bias + engine::read_slack <= space.host_visible.end + margin;
}

uint64_t slack_pages() { return round_up(engine::read_slack, sysconf(_SC_PAGESIZE)); }

}  // namespace

const AddressSpace& address_space() {
  static const AddressSpace instance = reserve();
  if (!reserved.load(std::memory_order_relaxed)) reserved = &instance;
  return instance;
}

bool is_hidden_from_host(uint64_t address) {
  const AddressSpace* space = reserved;
  return space && space->bias != 0 && address >= space->device.begin && address < space->device.end;
}

void show_to_debugger(engine::AddressRange range) {
  if (!settings().is_debugged || !is_hidden_from_host(range.begin)) return;
  for (uint64_t page = range.begin / huge_page_bytes * huge_page_bytes; page < range.end; page += huge_page_bytes) {
    mremap(address_space().bytes_at(page), 0, huge_page_bytes, MREMAP_MAYMOVE | MREMAP_FIXED, pointer(page));
    mprotect(pointer(page), huge_page_bytes, PROT_NONE);
  }
}

bool is_in_margin(uint64_t address) {
  const AddressSpace& space = address_space();
  const uint64_t distance = address - space.device.begin, bias = space.bias;
  return distance < (2 + device_view_count()) * bias && distance % bias >= space.host_visible.end - space.device.begin;
}

bool mirror_host_pages(engine::AddressRange pages) {
  const int64_t bias = address_space().bias;
  if (bias == 0) return true;
  if (address_space().has_device_views || (pages.begin | pages.end) % sysconf(_SC_PAGESIZE) != 0) return false;
  const uint64_t bytes = pages.end - pages.begin, mirror = pages.begin + bias, slack = slack_pages();
  const SharedFile file(bytes);

  const int placement = is_mirrored_into_reservation(pages) ? MAP_FIXED : 0;
  void* place = mmap(pointer(mirror - slack), bytes + 2 * slack, PROT_READ, reserved_flags | placement, -1, 0);
  if (place == pointer(mirror - slack) && file.map(mirror, PROT_READ | PROT_WRITE, MAP_FIXED)) {
    // Not memcpy: a sanitizer would object to the padding between variables.
    for (uint64_t offset = 0; offset < bytes; offset += sizeof(uint64_t)) {
      const uint64_t word = *static_cast<const volatile uint64_t*>(pointer(pages.begin + offset));
      if (word != 0) *static_cast<uint64_t*>(pointer(mirror + offset)) = word;
    }
    if (file.map(pages.begin, PROT_READ | PROT_WRITE, MAP_FIXED)) return true;
  }
  if (place != MAP_FAILED && placement == 0) munmap(place, bytes + 2 * slack);
  return false;
}

void unmirror_host_pages(engine::AddressRange pages) {
  if (address_space().bias == 0) return;
  void* place = address_space().bytes_at(pages.begin - slack_pages());
  const uint64_t bytes = pages.end - pages.begin + 2 * slack_pages();
  if (!is_mirrored_into_reservation(pages) ||
      mmap(place, bytes, PROT_NONE, reserved_flags | MAP_FIXED, -1, 0) == MAP_FAILED) {
    munmap(place, bytes);
  }
}

}  // namespace anywarp::device
