// What is remembered of one thread's access.
#pragma once

#include <bit>
#include <cstdint>

namespace anywarp::check {

// How far apart earlier accesses are that a record replaced without being ordered after them.
enum Spread : uint8_t { no_others, in_warp, in_block, in_grid };

enum class Manner : uint8_t {
  plain,
  replaced_write,  // A plain write that a strong one replaced, kept in the place of the read.
  volatile_data,   // A volatile read of something that is no flag.
  // These two are strong: they are meant to meet each other.
  flag,  // A volatile, relaxed, acquiring or releasing load or store.
  atomic,
  // These go on after their instruction, until a wait for their group.
  copy = 8,
  bulk_source,
  bulk_destination,
  product,
  tracked,  // Or until its mbarrier's phase is over.
};

constexpr unsigned clock_bits = 34, site_bits = 13;

// The clock also tells the block, and the upper bits of the site's number.
struct Record {
  uint64_t clock : clock_bits = 0;
  uint64_t site : site_bits = 0;
  uint64_t thread : 10 = 0;
  Manner manner : 4 = Manner::plain;
  uint64_t is_block_scoped : 1 = false;
  uint64_t others : 2 = no_others;

  bool is_strong() const { return manner == Manner::flag || manner == Manner::atomic; }
  bool is_asynchronous() const { return manner >= Manner::copy; }
  unsigned warp() const { return thread / 32; }
  unsigned lane() const { return thread % 32; }
};

// Hot code handles records as words, since compilers assemble bit fields in memory.
inline uint64_t word_of(Record record) { return std::bit_cast<uint64_t>(record); }
inline Record record_of(uint64_t word) { return std::bit_cast<Record>(word); }

}  // namespace anywarp::check
