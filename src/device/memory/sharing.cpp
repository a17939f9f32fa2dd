#include "device/memory/sharing.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <utility>

#include "device/failure.hpp"
#include "device/memory/address_space.hpp"
#include "device/memory/arena.hpp"
#include "device/scheduling/fault_guard.hpp"
#include "device/settings.hpp"

namespace anywarp::device::sharing {
namespace {

std::atomic<bool> is_with_others = false;
std::atomic<uint64_t> moves = 0;  // Odd during one.
[[gnu::tls_model("initial-exec")]] thread_local uint64_t seen_moves = 0;

constexpr int read_write = PROT_READ | PROT_WRITE;

uint64_t page_bytes() { return sysconf(_SC_PAGESIZE); }

// A page lies in it as far in as in the device's range.
const File& device_file() {
  const AddressSpace& space = address_space();
  static const File& instance =
      space.device_file ? *space.device_file : *new File(space.device.end - space.device.begin);
  return instance;
}

// By page of the device's range.
std::vector<bool>& is_in_file() {
  static auto& instance = *new std::vector<bool>;
  return instance;
}

void expect_mapped(const void* result) {
  if (result == MAP_FAILED)
    fail(cudaErrorMemoryAllocation, "the system refused to map shared memory: {}", std::strerror(errno));
}

// Kernels may be at work on them. Those that write fault, wait in the handler, and try again.
void move_to_file(uint64_t offset, uint64_t bytes) {
  std::byte* const pages = address_space().bytes_at(address_space().device.begin + offset);
  auto* const copy = static_cast<std::byte*>(
      mmap(nullptr, bytes, read_write, MAP_SHARED, device_file().descriptor(), static_cast<off_t>(offset)));
  expect_mapped(copy);
  install_fault_handler();
  ++moves;
  mprotect(pages, bytes, PROT_READ);
  const std::vector<std::byte> zeros(page_bytes());
  for (uint64_t at = 0; at < bytes; at += zeros.size()) {
    if (std::memcmp(pages + at, zeros.data(), zeros.size()) != 0) std::memcpy(copy + at, pages + at, zeros.size());
  }
  const void* const moved =
      mmap(pages, bytes, read_write, MAP_SHARED | MAP_FIXED, device_file().descriptor(), static_cast<off_t>(offset));
  ++moves;
  munmap(copy, bytes);
  expect_mapped(moved);
}

// Calls `action` with the offset and size of each run of those pages that is in the file, or is not. Then none is.
void change_runs(uint64_t begin, uint64_t end, bool are_in_file, auto action) {
  const uint64_t base = address_space().device.begin, page = page_bytes();
  std::vector<bool>& marks = is_in_file();
  marks.resize(std::max<uint64_t>(marks.size(), (end - base) / page));
  const auto last = marks.begin() + static_cast<int64_t>((end - base) / page);
  for (auto run = marks.begin() + static_cast<int64_t>((begin - base) / page);
       (run = std::find(run, last, are_in_file)) != last;) {
    const auto stop = std::find(run, last, !are_in_file);
    action((run - marks.begin()) * page, (stop - run) * page);
    std::fill(std::exchange(run, stop), stop, !are_in_file);
  }
}

void for_each_view(uint64_t address, auto action) {
  for (int viewer = -1; viewer < (address_space().has_device_views ? settings().devices : 0); ++viewer)
    action(reinterpret_cast<void*>(address + address_space().bias_for(viewer)));
}

}  // namespace

File::File(uint64_t bytes) : descriptor_(memfd_create("anywarp", MFD_CLOEXEC)) {
  if (descriptor_ >= 0 && ftruncate(descriptor_, static_cast<off_t>(bytes)) == 0) return;
  const int cause = errno;
  close(descriptor_);
  fail(cudaErrorMemoryAllocation, "cannot make a memory file: {} (see `ulimit -n`)", std::strerror(cause));
}

File::File(const FileName& name, cudaError_t error) {
  const std::string path = fmt::format("/proc/{}/fd/{}", name.process, name.descriptor);
  // The number may by now be another file's, which is not even opened.
  struct stat found{};
  const bool exists = stat(path.c_str(), &found) == 0 && S_ISREG(found.st_mode) && found.st_ino == name.inode;
  descriptor_ = exists ? open(path.c_str(), O_RDWR | O_CLOEXEC) : -1;
  if (descriptor_ < 0)
    fail(error, "the handle is not valid, or its process has ended, or is another user's or machine's");
}

File::~File() { close(descriptor_); }

FileName File::name() const {
  struct stat own{};
  fstat(descriptor_, &own);
  return {getpid(), descriptor_, own.st_ino};
}

void note_other_process() { is_with_others = true; }
bool has_other_process() { return is_with_others; }

bool await_moved_pages() {
  while (moves % 2 != 0) sched_yield();
  const uint64_t now = moves;
  return std::exchange(seen_moves, now) != now;
}

Block share(engine::AddressRange block) {
  if (!address_space().device_file)
    change_runs(block.begin / page_bytes() * page_bytes(), round_up(block.end, page_bytes()), false, move_to_file);
  return {device_file().name(), block.begin - address_space().device.begin, block.end - block.begin};
}

void unshare(engine::AddressRange block, const std::function<bool(engine::AddressRange)>& is_used) {
  const AddressSpace& space = address_space();
  if (space.device_file) return;
  const uint64_t page = page_bytes();
  uint64_t begin = block.begin / page * page, end = round_up(block.end, page);
  if (is_used({begin, begin + page})) begin += page;
  if (end > begin && is_used({end - page, end})) end -= page;
  change_runs(begin, end, true, [&](uint64_t offset, uint64_t bytes) {
    std::byte* const pages = space.bytes_at(space.device.begin + offset);
    madvise(pages, bytes, MADV_REMOVE);
    // NOLINTNEXTLINE(bugprone-unused-return-value): freeing must not fail, and the old mapping may stay.
    mmap(pages, bytes, read_write, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
    madvise(pages, bytes, MADV_DONTFORK);
  });
}

uint64_t addresses_for(uint64_t bytes) { return round_up(bytes, huge_page_bytes) + 3 * huge_page_bytes; }

uint64_t map_block(const Block& block, uint64_t place) {
  const File file(block.file, cudaErrorInvalidValue);
  const uint64_t lead = block.offset % page_bytes(), bytes = round_up(lead + block.bytes, page_bytes());
  const uint64_t slack = round_up(engine::read_slack, page_bytes()), first = place + huge_page_bytes;
  for_each_view(first, [&](void* pages) {
    mprotect(static_cast<char*>(pages) - slack, bytes + 2 * slack, read_write);
    expect_mapped(mmap(pages, bytes, read_write, MAP_SHARED | MAP_FIXED, file.descriptor(),
                       static_cast<off_t>(block.offset - lead)));
  });
  return first + lead;
}

uint64_t unmap_block(engine::AddressRange block, bool stays_open) {
  const uint64_t place = block.begin / huge_page_bytes * huge_page_bytes - huge_page_bytes;
  for_each_view(place, [&](void* pages) {
    // NOLINTNEXTLINE(bugprone-unused-return-value): freeing must not fail, and the old mapping may stay.
    mmap(pages, addresses_for(block.end - block.begin), stays_open ? read_write : PROT_NONE,
         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
  });
  return place;
}

}  // namespace anywarp::device::sharing
