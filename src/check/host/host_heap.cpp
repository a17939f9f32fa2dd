// In glibc's heap, blocks lie end to end, each after a word that gives its size and three flags. A large block has a
// mapping of its own.
#include "check/host/host_heap.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <sstream>
#include <string>

namespace anywarp::check::host {
namespace {

constexpr uint64_t word_bytes = 8, header_bytes = 16, flag_bits = 7, has_own_mapping = 2;

uint64_t word_at(uint64_t address) { return *reinterpret_cast<const volatile uint64_t*>(address); }
uint64_t size_of_block(uint64_t address) { return word_at(address - word_bytes) & ~flag_bits; }

// 0 if it is not known.
uint64_t read_heap_start() {
  constexpr int first_field_after_name = 3, start_brk_field = 47;
  std::string line;
  std::getline(std::ifstream("/proc/self/stat"), line);
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  std::string skipped;
  for (int field = first_field_after_name; field < start_brk_field; ++field) fields >> skipped;
  uint64_t start = 0;
  fields >> start;
  return start;
}

// The word before an address within a block may look like a size too.
bool starts_block(uint64_t address, uint64_t heap_start) {
  uint64_t block = (heap_start + header_bytes - 1) / header_bytes * header_bytes + header_bytes;
  while (block < address) {
    const uint64_t size = size_of_block(block);
    if (size == 0 || size % header_bytes != 0 || size > address - block) return false;
    block += size;
  }
  return block == address;
}

}  // namespace

bool is_mapped(uint64_t address, uint64_t bytes) {
  const uint64_t into_page = address % getpagesize();
  return msync(reinterpret_cast<void*>(address - into_page), bytes + into_page, MS_ASYNC) == 0 || errno != ENOMEM;
}

bool overruns_heap_block(uint64_t address, uint64_t bytes) {
  static const uint64_t heap_start = read_heap_start();
  if (address % header_bytes != 0) return false;
  if (heap_start != 0 && address >= heap_start + header_bytes && address < reinterpret_cast<uint64_t>(sbrk(0))) {
    const uint64_t size = size_of_block(address);
    return size != 0 && size % header_bytes == 0 && bytes > size - word_bytes && starts_block(address, heap_start);
  }
  if (address % getpagesize() != header_bytes || word_at(address - header_bytes) != 0) return false;
  const uint64_t size = size_of_block(address);
  return size != 0 && word_at(address - word_bytes) % getpagesize() == has_own_mapping && bytes > size - header_bytes;
}

}  // namespace anywarp::check::host
