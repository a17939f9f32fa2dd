// Saito and Matsumoto's "Variants of Mersenne Twister suitable for graphic processors" (2013), with exponent 11213.
// Sequences with different parameters take turns to give 256 numbers.
#include <array>
#include <vector>

#include "libraries/curand/twisters.hpp"

namespace anywarp::libraries {
namespace {

// A linear map from four bits to a word.
class BitMatrix {
 public:
  constexpr BitMatrix(uint32_t first, uint32_t second, uint32_t third, uint32_t fourth) {
    for (uint32_t bits = 0; bits < sums_.size(); ++bits)
      sums_[bits] = (bits & 1) * first ^ (bits >> 1 & 1) * second ^ (bits >> 2 & 1) * third ^ (bits >> 3) * fourth;
  }

  uint32_t operator()(uint32_t word) const { return sums_[word % sums_.size()]; }

 private:
  std::array<uint32_t, 16> sums_{};
};

struct Parameters {
  int middle, left_shift, right_shift;
  BitMatrix recursion, tempering;
};

constexpr Parameters parameter_sets[] = {
#include "libraries/curand/mtgp32_parameters.inc"
};

class Mtgp32 final : public Twister {
 public:
  Mtgp32(uint64_t seed, unsigned sequences) : rings_(sequences) {
    for (unsigned sequence = 0; sequence < sequences; ++sequence) {
      const BitMatrix& recursion = parameter_sets[sequence].recursion;
      const uint32_t hidden = recursion(4) ^ recursion(8) << 16, folded = hidden + (hidden >> 16);
      Ring& ring = rings_[sequence];
      ring.fill((folded + (folded >> 8)) % 256 * 0x01010101);
      ring[0] = static_cast<uint32_t>(seed ^ seed >> 32) + sequence + 1;
      ring[1] = hidden;
      for (uint32_t i = 1; i < words; ++i) ring[i] ^= 1812433253 * (ring[i - 1] ^ ring[i - 1] >> 30) + i;
    }
  }

  uint32_t next() override {
    const uint64_t turns = position_ / turn, sequence = turns % rings_.size();
    const uint64_t first = turns / rings_.size() * turn + position_++ % turn;
    const Parameters& set = parameter_sets[sequence];
    const auto at = [&](uint64_t offset) -> uint32_t& {
      return rings_[sequence][(first + offset) % std::tuple_size_v<Ring>];
    };
    uint32_t mixed = (at(0) & 0xfff80000) ^ at(1);
    mixed ^= mixed << set.left_shift ^ at(set.middle) >> set.right_shift;
    at(words) = mixed ^ set.recursion(mixed);
    uint32_t chooser = at(set.middle - 1);
    chooser ^= chooser >> 16;
    return at(words) ^ set.tempering(chooser ^ chooser >> 8);
  }

 private:
  static constexpr uint32_t words = 351, turn = 256;
  using Ring = std::array<uint32_t, 512>;

  std::vector<Ring> rings_;
  uint64_t position_ = 0;
};

}  // namespace

std::shared_ptr<Twister> Twister::mtgp32(uint64_t seed, unsigned sequences) {
  return std::make_shared<Mtgp32>(seed, sequences);
}

}  // namespace anywarp::libraries
