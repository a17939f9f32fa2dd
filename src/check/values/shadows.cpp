#include "check/values/shadows.hpp"

namespace anywarp::check {

void RegisterShadows::assign(unsigned depth, const ptx::Operand& result, LaneMask lanes, const Bits& bits,
                             const Taint& taint) {
  if (depth >= places_.size()) places_.resize(depth + 1);
  if (result.reg >= places_[depth].size()) places_[depth].resize(result.reg + 1);
  Shadow*& place = places_[depth][result.reg];
  Shadow& shadow = *(place ? place : place = &shadows_.emplace_back());
  const uint64_t all = all_bits_of(result.type);
  LaneMask undefined = 0;
  for (unsigned lane = 0; lane < ptx::warp_size; ++lane) {
    if ((lanes >> lane & 1) == 0) continue;
    shadow.bits[lane] = bits[lane] & all;
    undefined |= LaneMask{shadow.bits[lane] != 0} << lane;
  }
  if (undefined != 0 && (shadow.lanes & ~lanes) == 0) shadow.taint = taint;
  if (undefined != 0) shadow.taint.join(taint);
  shadow.lanes = (shadow.lanes & ~lanes) | undefined;
}

void RegisterShadows::assign(unsigned depth, const ptx::Operand& result, LaneMask lanes, LaneMask undefined,
                             const Taint& taint) {
  if (undefined == 0 && !find(depth, result.reg, lanes)) return;
  Bits bits;
  for (unsigned lane = 0; lane < ptx::warp_size; ++lane) bits[lane] = -uint64_t{undefined >> lane & 1};
  assign(depth, result, lanes, bits, taint);
}

void RegisterShadows::define_results(const interpreter::Step& step) {
  for (const ptx::Operand& result : step.instruction.results) assign(step.depth, result, step.active, 0, {});
}

void RegisterShadows::clear() {
  if (places_.empty()) return;
  places_.clear();
  shadows_.clear();
}

uint32_t PrivateBytes::undefined_of(unsigned lane, uint64_t offset, unsigned bytes) const {
  uint32_t found = 0;
  for (unsigned byte = 0; byte < bytes; ++byte)
    found |= ((offset + byte < undefined.size() ? undefined[offset + byte] : fresh) >> lane & 1) << byte;
  return found;
}

void PrivateBytes::assign(LaneMask lanes, uint64_t offset, unsigned bytes, uint32_t undefined_bytes,
                          const Taint& taint) {
  if (offset + bytes > undefined.size()) undefined.resize(offset + bytes, fresh);
  if (undefined_bytes != 0 && offset + bytes > taints.size()) taints.resize(offset + bytes);
  for (unsigned byte = 0; byte < bytes; ++byte) {
    const bool is_undefined = (undefined_bytes >> byte & 1) != 0;
    undefined[offset + byte] = (undefined[offset + byte] & ~lanes) | (is_undefined ? lanes : 0);
    if (is_undefined) taints[offset + byte] = taint;
  }
}

uint64_t spread_to_bits(uint32_t bytes) {
  uint64_t bits = 0;
  for (unsigned byte = 0; byte < 8; ++byte) bits |= uint64_t{bytes >> byte & 1} * 0xff << 8 * byte;
  return bits;
}

uint32_t gather_to_bytes(uint64_t bits) {
  uint32_t bytes = 0;
  for (unsigned byte = 0; byte < 8; ++byte) bytes |= uint32_t{(bits >> 8 * byte & 0xff) == 0xff} << byte;
  return bytes;
}

}  // namespace anywarp::check
