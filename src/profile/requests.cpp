#include "profile/requests.hpp"

#include <algorithm>
#include <span>

#include "report/profile/h100.hpp"

namespace anywarp::profile {
namespace {

using namespace report::h100;
using ptx::LaneMask;
using ptx::warp_size;

constexpr unsigned wavefront_bytes = bank_count * bank_bytes, sectors_per_cache_line = 4;

unsigned parts_for(unsigned bytes, unsigned part) { return (bytes + part - 1) / part; }

Lanes slice(const Lanes& lanes, unsigned first, unsigned count) {
  return {lanes.mask & (ptx::all_lanes >> (warp_size - count) << first), lanes.addresses, lanes.bytes};
}

// The most words that one bank has to serve. Wide accesses are aligned, so their first words decide.
unsigned deepest_bank(const Lanes& lanes, bool shares_words) {
  LaneMask users[bank_count] = {};
  uint8_t depths[bank_count] = {};
  unsigned deepest = 0;
  lanes.each([&](unsigned lane) {
    const uint64_t word = lanes.addresses[lane] / bank_bytes;
    const unsigned bank = word % bank_count;
    for (LaneMask left = shares_words ? users[bank] : 0; left != 0; left &= left - 1) {
      if (lanes.addresses[std::countr_zero(left)] / bank_bytes == word) return;
    }
    users[bank] |= LaneMask{1} << lane;
    deepest = std::max<unsigned>(deepest, ++depths[bank]);
  });
  return deepest;
}

// A wavefront carries 128 bytes to the registers: a warp of 4-byte lanes, or half or a quarter of a warp of wider ones.
unsigned serve_in_parts(const Lanes& lanes, bool shares_words) {
  const unsigned part = wavefront_bytes / std::max(lanes.bytes, bank_bytes);
  unsigned sum = 0;
  for (unsigned first = 0; first < warp_size; first += part) {
    if (const Lanes some = slice(lanes, first, part); some.mask != 0) sum += deepest_bank(some, shares_words);
  }
  return sum;
}

bool partners_agree(const Lanes& lanes, unsigned distance) {
  bool agree = true;
  lanes.each([&](unsigned lane) {
    const unsigned partner = lane ^ distance;
    agree &= (lanes.mask >> partner & 1) == 0 || lanes.addresses[lane] == lanes.addresses[partner];
  });
  return agree;
}

// Twice as many lanes fit in a wavefront if they load in pairs, and no banks conflict.
unsigned serve_wide_load(const Lanes& lanes) {
  const unsigned part = 2 * wavefront_bytes / lanes.bytes;
  bool is_broadcast = true;
  lanes.each([&](unsigned lane) { is_broadcast &= lanes.addresses[lane] == lanes.first(); });
  if (is_broadcast) return parts_for(lanes.count(), part);
  unsigned sum = 0;
  for (unsigned first = 0; first < warp_size; first += part) {
    const Lanes some = slice(lanes, first, part);
    const bool is_packed = (partners_agree(some, 1) || partners_agree(some, 2)) && deepest_bank(some, true) == 1;
    sum += is_packed ? 1 : serve_in_parts(some, true);
  }
  return sum;
}

}  // namespace

Sectors::Sectors(const Lanes& lanes) {
  uint64_t addresses[warp_size];
  unsigned count = 0;
  lanes.each([&](unsigned lane) { addresses[count++] = lanes.addresses[lane]; });
  if (!std::is_sorted(addresses, addresses + count)) std::sort(addresses, addresses + count);
  uint64_t previous = UINT64_MAX;
  unsigned distinct = 0, sectors = 0, lines = 0;
  for (unsigned index = 0; index < count; ++index) {
    const uint64_t change = addresses[index] ^ previous;
    previous = addresses[index];
    numbers[sectors] = previous / sector_bytes;
    distinct += change != 0;
    sectors += change >= sector_bytes;
    lines += change >= sector_bytes * sectors_per_cache_line;
  }
  distinct_addresses = distinct;
  cache_lines = lines;
  cost = {sectors, std::min(sectors, parts_for(distinct * lanes.bytes, sector_bytes))};
}

Cost wavefronts(const Lanes& lanes, SharedOperation operation) {
  using enum SharedOperation;
  const bool shares_words = operation == load || operation == store || operation == increment;
  const bool is_wide_load = operation == load && (lanes.bytes == 8 || lanes.bytes == 16);
  const unsigned actual = is_wide_load ? serve_wide_load(lanes) : serve_in_parts(lanes, shares_words);
  const unsigned ideal = std::min(actual, parts_for(lanes.count() * lanes.bytes, wavefront_bytes));
  if (operation == emulated_atomic) return {3 * actual, 3 * actual};
  return operation == compare_and_swap ? Cost{2 * actual, 2 * ideal} : Cost{actual, ideal};
}

bool LatestRequest::move_to(const Lanes& lanes, unsigned unit) {
  const uint64_t first = lanes.first();
  uint64_t differences = (first - first_) % unit | (lanes.mask ^ mask_) | (lanes.bytes ^ bytes_);
  const auto move = [&](unsigned lane) {
    const uint64_t distance = lanes.addresses[lane] - first;
    differences |= distance ^ distances_[lane];
    distances_[lane] = distance;
  };
  if (lanes.mask != ptx::all_lanes) {
    lanes.each(move);
  } else {
#pragma omp simd reduction(| : differences)
    for (unsigned lane = 0; lane < warp_size; ++lane) differences |= (lanes.addresses[lane] - first) ^ distances_[lane];
    if (differences != 0) lanes.each(move);
  }
  first_ = first;
  mask_ = lanes.mask;
  bytes_ = lanes.bytes;
  return differences == 0;
}

const Sectors& LatestRequest::sectors(const Lanes& lanes) {
  const uint64_t moved = lanes.first() / sector_bytes - first_ / sector_bytes;
  if (!move_to(lanes, sector_bytes * sectors_per_cache_line)) return sectors_ = Sectors(lanes);
  for (uint64_t& number : std::span(sectors_.numbers, sectors_.cost.actual)) number += moved;
  return sectors_;
}

Cost LatestRequest::wavefronts(const Lanes& lanes, SharedOperation operation) {
  if (!move_to(lanes, bank_bytes)) wavefronts_ = profile::wavefronts(lanes, operation);
  return wavefronts_;
}

}  // namespace anywarp::profile
