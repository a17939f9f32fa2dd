#include "check/memory/runs.hpp"

#include "interpreter/operations/vectors.hpp"

namespace anywarp::check {
namespace {

using ptx::LaneMask;

// The lanes whose address follows their lower neighbour's, and in the upper word those whose address is the same.
uint64_t find_neighbours(const uint64_t* addresses, uint64_t bytes) {
  alignas(64) uint64_t lower[ptx::warp_size + 8];
  lower[7] = addresses[0];
  std::copy_n(addresses, ptx::warp_size, lower + 8);
  uint64_t found = 0;
#pragma omp simd reduction(| : found)
  for (unsigned lane = 0; lane < ptx::warp_size; ++lane) {
    const uint64_t step = addresses[lane] - lower[7 + lane], own = ptx::semantics::lane_bits<uint64_t>[lane];
    found |= (step == bytes ? own : 0) | (step == 0 ? own << ptx::warp_size : 0);
  }
  return found;
}

}  // namespace

Runs::Runs(const interpreter::Access& access, LaneMask lanes) : bytes(access.bytes) {
  static const auto find = interpreter::for_this_processor<find_neighbours>();
  const uint64_t neighbours = find(access.addresses, bytes);
  const uint64_t paired = lanes & lanes << 1, following = neighbours & paired, same = neighbours >> 32 & paired;
  for (uint64_t rest = lanes; rest != 0;) {
    const unsigned lane = std::countr_zero(rest);
    const uint8_t elements = 1 + std::countr_one(following >> (lane + 1));
    const uint8_t count = elements > 1 ? elements : 1 + std::countr_one(same >> (lane + 1));
    add({access.addresses[lane], static_cast<uint8_t>(lane), count, elements});
    rest &= UINT64_MAX << (lane + count);
  }
}

void Runs::add(Run run) {
  const uint64_t last = run.address + uint64_t{run.elements - 1U} * bytes;
  least = std::min({least, run.address, last});
  most = std::max({most, run.address, last});
  is_aligned &= (run.address & (bytes - 1)) == 0;
  if ((run.address ^ last) >= page_bytes && is_aligned) {
    const uint8_t before = (page_bytes - run.address % page_bytes) / bytes, after = run.elements - before;
    runs_[count_++] = {run.address, run.lane, before, before};
    run = {run.address + uint64_t{before} * bytes, static_cast<uint8_t>(run.lane + before), after, after};
  }
  runs_[count_++] = run;
}

}  // namespace anywarp::check
