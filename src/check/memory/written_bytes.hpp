// Which bytes of a piece of memory have been written.
#pragma once

#include <cstdint>
#include <memory>

namespace anywarp::check {

// A bit for each byte.
class WrittenBytes {
 public:
  explicit WrittenBytes(uint64_t bytes);

  // For an aligned access of at most 32 bytes.
  uint32_t of_access(uint64_t offset, unsigned bytes) const { return words_[offset / 32] >> offset % 32 & all(bytes); }
  static uint32_t all(unsigned bytes) { return ~uint32_t{0} >> (32 - bytes); }

  void assign(uint64_t offset, uint64_t bytes, bool is_written);
  // The first offset before `end` whose byte is, or is not, written; or `end`.
  uint64_t find(uint64_t offset, uint64_t end, bool is_written) const;

 private:
  std::unique_ptr<uint32_t[], void (*)(void*)> words_;  // From calloc, so untouched pages cost nothing.
};

}  // namespace anywarp::check
