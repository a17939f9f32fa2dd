// Which bits of a warp's registers and private memory are undefined, and why.
#pragma once

#include "check/memory/target.hpp"
#include "check/run/event.hpp"

namespace anywarp::check {

// Where undefined bits came into being.
struct Cause {
  enum class Kind : uint8_t { unwritten, absent_lane, pending_product };

  Kind kind;
  const Site& site;
  uint64_t block;
  unsigned warp;
  LaneMask lanes;
  // What each lane read: an address of the target, or a lane.
  engine::Addresses sources{};
  const Target* target = nullptr;
  uint32_t bytes = 0, members = 0;
  Record product;
};

struct Taint {
  std::shared_ptr<const Cause> cause;
  bool may_be_padding = false;  // Of a struct. It has only been copied so far.

  // Keeps the one that is surer to be a mistake.
  void join(const Taint& other) {
    if (!cause || (other.cause && may_be_padding && !other.may_be_padding)) *this = other;
  }
};

using Bits = std::array<uint64_t, ptx::warp_size>;  // By lane. A predicate has bit 0.

struct Shadow {
  Bits bits{};
  LaneMask lanes = 0;  // Whose bits are not 0.
  Taint taint;
};

constexpr uint64_t all_bits_of(ptx::Type type) {
  return type == ptx::Type::pred ? 1 : UINT64_MAX >> (64 - bits_of(type));
}

class RegisterShadows {
 public:
  // Null if it is defined in all of these lanes.
  const Shadow* find(unsigned depth, uint32_t reg, LaneMask lanes) const {
    if (depth >= places_.size() || reg >= places_[depth].size()) return nullptr;
    const Shadow* shadow = places_[depth][reg];
    return shadow && (shadow->lanes & lanes) != 0 ? shadow : nullptr;
  }
  const Shadow* find(const interpreter::Step& step, const ptx::Operand& operand) const {
    return operand.kind == ptx::Operand::Kind::reg ? find(step.depth, operand.reg, step.active) : nullptr;
  }

  void assign(unsigned depth, const ptx::Operand& result, LaneMask lanes, const Bits& bits, const Taint& taint);
  // Each lane becomes wholly undefined, or wholly defined.
  void assign(unsigned depth, const ptx::Operand& result, LaneMask lanes, LaneMask undefined, const Taint& taint);
  void define_results(const interpreter::Step& step);
  void clear();

 private:
  std::vector<std::vector<Shadow*>> places_;  // By depth of calls, and register.
  std::deque<Shadow> shadows_;
};

// Local memory, or a parameter. A byte counts as defined if any of its bits is.
struct PrivateBytes {
  // A bit for each byte.
  uint32_t undefined_of(unsigned lane, uint64_t offset, unsigned bytes) const;
  void assign(LaneMask lanes, uint64_t offset, unsigned bytes, uint32_t undefined_bytes, const Taint& taint);
  Taint taint_at(uint64_t offset) const { return offset < taints.size() ? taints[offset] : Taint{}; }

  LaneMask fresh = 0;  // The lanes in which a byte starts undefined.
  std::vector<LaneMask> undefined;
  std::vector<Taint> taints;  // None for a byte that nothing wrote.
};

// From a bit for each byte to eight, and back.
uint64_t spread_to_bits(uint32_t bytes);
uint32_t gather_to_bytes(uint64_t bits);

}  // namespace anywarp::check
