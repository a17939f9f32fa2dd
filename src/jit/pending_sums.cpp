#include "jit/pending_sums.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <utility>

namespace anywarp::jit {
namespace {

constexpr uint64_t most_covered_bytes = 1 << 20;
// Going through the copy at the end must cost little beside the additions that came before it.
constexpr uint64_t least_misses = 64, bytes_for_each_miss = 1024;

template <class Counter>
void add_up(const PendingSums& sums) {
  for (uint64_t address = sums.begin; address < sums.begin + sums.bytes; address += sizeof(Counter)) {
    Counter& due = *reinterpret_cast<Counter*>(address + sums.shift);
    if (due != 0) std::atomic_ref(*reinterpret_cast<Counter*>(address)).fetch_add(std::exchange(due, 0));
  }
}

void cover_counters(PendingSums& sums, uint64_t least, uint64_t most, uint64_t counter_bytes) {
  sums.counter_bytes = counter_bytes;
  sums.asked_begin = std::min(sums.asked_begin, least);
  sums.asked_end = std::max(sums.asked_end, most + counter_bytes);
  const uint64_t asked_bytes = sums.asked_end - sums.asked_begin;
  sums.may_grow = asked_bytes <= most_covered_bytes && most + counter_bytes > most;
  if (!sums.may_grow || ++sums.misses < std::max(least_misses, asked_bytes / bytes_for_each_miss)) return;
  if (!sums.copy) sums.copy = std::calloc(2, most_covered_bytes);
  if (!sums.copy) return;
  // It starts in the middle of the copy, to grow either way.
  if (sums.bytes == 0) sums.shift = reinterpret_cast<uint64_t>(sums.copy) + most_covered_bytes - sums.asked_begin;
  sums.begin = sums.asked_begin;
  sums.bytes = asked_bytes;
}

void close_counters(PendingSums& sums) {
  sums.counter_bytes == sizeof(uint64_t) ? add_up<uint64_t>(sums) : add_up<uint32_t>(sums);
  sums.begin = sums.bytes = sums.may_grow = 0;
}

}  // namespace

PendingSums::PendingSums() : cover(cover_counters), close(close_counters) {}

PendingSums::~PendingSums() { std::free(copy); }

void PendingSums::start() {
  if (bytes != 0) std::memset(reinterpret_cast<void*>(begin + shift), 0, bytes);
  begin = bytes = asked_end = misses = 0;
  asked_begin = UINT64_MAX;
  may_grow = 1;
}

}  // namespace anywarp::jit
