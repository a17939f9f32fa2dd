#include "debug/mirror.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <unordered_set>

#include "device/memory/address_space.hpp"

namespace anywarp::debug {
namespace {

void provide_pages(std::span<std::byte> bytes) {
  static auto& mapped = *new std::unordered_set<uint64_t>;
  const uint64_t begin = reinterpret_cast<uint64_t>(bytes.data()), page_bytes = getpagesize();
  for (uint64_t page = begin / page_bytes * page_bytes; page < begin + bytes.size(); page += page_bytes) {
    if (mapped.contains(page)) continue;
    auto* place = reinterpret_cast<void*>(page);
    const int placement = device::is_in_margin(page) ? MAP_FIXED : MAP_FIXED_NOREPLACE;
    if (mmap(place, page_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | placement, -1, 0) != place)
      throw std::runtime_error("the addresses at which gdb would see a thread's variables are taken");
    mapped.insert(page);
  }
}

void protect_device_memory(int protection) {
  const auto [begin, end] = device::address_space().device;
  mprotect(reinterpret_cast<void*>(begin), end - begin, protection);
}

}  // namespace

Mirror::Mirror(std::vector<std::span<std::byte>> parts, int64_t bias) : parts_(std::move(parts)), bias_(bias) {
  if (bias_ == 0) return;
  for (const std::span<std::byte> part : parts_) {
    provide_pages({part.data() - bias_, part.size()});
    std::ranges::copy(part, part.data() - bias_);
  }
  protect_device_memory(PROT_READ | PROT_WRITE);
}

Mirror::~Mirror() {
  if (bias_ == 0) return;
  protect_device_memory(PROT_NONE);
  for (const std::span<std::byte> part : parts_) std::copy_n(part.data() - bias_, part.size(), part.data());
}

}  // namespace anywarp::debug
