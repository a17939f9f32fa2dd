// cuRAND runs 8192 copies of MT19937, each a fixed jump ahead of the one before. Its documentation gives the jump as
// 2^1000 numbers, but a GPU's is another.
//
// A step of the generator is linear over GF(2), so a jump is a polynomial in the step (Haramoto et al., 2008): the new
// state is the sum of the later states that its terms name.
#include <algorithm>
#include <array>
#include <vector>

#include "libraries/curand/twisters.hpp"

namespace anywarp::libraries {
namespace {

constexpr size_t state_words = 624, degree = 19937, copies = 8192;
using State = std::array<uint32_t, state_words>;

// The state, and the `count` words that follow it.
std::vector<uint32_t> continued(const State& state, size_t count) {
  std::vector<uint32_t> words(state.begin(), state.end());
  words.resize(state_words + count);
  for (size_t i = 0; i < count; ++i) {
    const uint32_t joined = (words[i] & 0x80000000) | (words[i + 1] & 0x7fffffff);
    words[i + state_words] = words[i + 397] ^ joined >> 1 ^ (joined & 1) * 0x9908b0df;
  }
  return words;
}

State seeded(uint32_t seed) {
  State state{seed};
  for (uint32_t i = 1; i < state_words; ++i) state[i] = 1812433253 * (state[i - 1] ^ state[i - 1] >> 30) + i;
  return state;
}

constexpr uint64_t jump_polynomial[] = {
#include "libraries/curand/mt19937_jump.inc"
};

// The terms are taken six at a time: windows with the same six coefficients are added up first.
State jumped(const State& state) {
  constexpr size_t width = 6;
  using Window = std::array<uint32_t, state_words + 8>;
  static const std::vector<uint8_t> patterns = [] {
    std::vector<uint8_t> packed(degree / width + 1);
    for (size_t i = 0; i < degree; ++i) packed[i / width] |= (jump_polynomial[i / 64] >> i % 64 & 1) << i % width;
    return packed;
  }();
  const std::vector<uint32_t> words = continued(state, degree + 16);
  std::vector<Window> sums(1 << width);
  const auto add = [](auto& to, const uint32_t* __restrict from) {
    for (size_t i = 0; i < to.size(); ++i) to[i] ^= from[i];
  };
  for (size_t i = 0; i < patterns.size(); ++i) add(sums[patterns[i]], &words[i * width]);
  State result{};
  for (size_t pattern = 1; pattern < sums.size(); ++pattern) {
    for (size_t bit = 0; bit < width; ++bit) {
      if ((pattern >> bit & 1) != 0) add(result, &sums[pattern][bit]);
    }
  }
  return result;
}

// Eight threads share a state. First each gives one of these words, and then they deal out the rest in runs of seven.
constexpr size_t threads = 8, steps = state_words / threads;
constexpr auto word_at = [] {
  std::array<uint16_t, state_words> words{0, 113, 170, 283, 340, 397, 510, 567};
  for (uint16_t word = 0, dealt = 0; word < state_words; ++word) {
    if (std::count(words.begin(), words.begin() + threads, word) != 0) continue;
    words[(1 + dealt / 56 * 7 + dealt % 7) * threads + dealt % 56 / 7] = word;
    ++dealt;
  }
  return words;
}();

class Mt19937 final : public Twister {
 public:
  explicit Mt19937(uint32_t seed) : last_start_(seeded(seed)) {}

  uint32_t next() override {
    const size_t thread = position_ % threads, copy = position_ / threads % copies,
                 step = position_ / threads / copies % steps;
    ++position_;
    if (copy == states_.size()) states_.push_back(copy == 0 ? last_start_ : last_start_ = jumped(last_start_));
    State& state = states_[copy];
    if (step == 0 && thread == 0)
      std::copy_n(continued(state, state_words).begin() + state_words, state_words, state.begin());
    uint32_t value = state[word_at[step * threads + thread]];
    value ^= value >> 11;
    value ^= value << 7 & 0x9d2c5680;
    value ^= value << 15 & 0xefc60000;
    return value ^ value >> 18;
  }

 private:
  State last_start_;
  std::vector<State> states_;  // Each is made at its first use.
  uint64_t position_ = 0;
};

}  // namespace

std::shared_ptr<Twister> Twister::mt19937(uint64_t seed) {
  return std::make_shared<Mt19937>(static_cast<uint32_t>(seed));
}

}  // namespace anywarp::libraries
