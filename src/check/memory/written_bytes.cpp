#include "check/memory/written_bytes.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace anywarp::check {

WrittenBytes::WrittenBytes(uint64_t bytes)
    : words_(static_cast<uint32_t*>(std::calloc(bytes / 32 + 1, sizeof(uint32_t))), std::free) {
  if (!words_) throw std::bad_alloc();
}

void WrittenBytes::assign(uint64_t offset, uint64_t bytes, bool is_written) {
  for (const uint64_t end = offset + bytes; offset < end;) {
    const unsigned count = std::min(32 - offset % 32, end - offset);
    const uint32_t bits = all(count) << offset % 32;
    words_[offset / 32] = is_written ? words_[offset / 32] | bits : words_[offset / 32] & ~bits;
    offset += count;
  }
}

uint64_t WrittenBytes::find(uint64_t offset, uint64_t end, bool is_written) const {
  for (; offset < end; offset += 32 - offset % 32) {
    const uint32_t bits = (is_written ? words_[offset / 32] : ~words_[offset / 32]) >> offset % 32;
    if (bits != 0) return std::min(offset + std::countr_zero(bits), end);
  }
  return end;
}

}  // namespace anywarp::check
