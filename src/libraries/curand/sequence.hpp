// The order in which cuRAND's host API deals out numbers: many subsequences take turns.
//
// A turn yields a few values, however many bits those take. A call that ends within a turn does not use it up: the
// next call makes the turn again, perhaps of another distribution, and skips as many values as were handed out.
#pragma once

#include <curand_kernel.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

namespace anywarp::libraries {

template <class State>
class Sequence {
  static constexpr bool is_philox = std::is_same_v<State, curandStatePhilox4_32_10>;
  static constexpr size_t values_per_turn = is_philox ? 4 : 1;

 public:
  Sequence(size_t subsequences, uint64_t seed, uint64_t offset)
      : states_(subsequences), next_(offset / values_per_turn % subsequences), used_(offset % values_per_turn) {
    State state;
    curand_init(seed, 0, offset / values_per_turn / subsequences * values_per_turn, &state);
    for (size_t i = 0; i < subsequences; ++i, next_subsequence(state)) {
      states_[i] = state;
      if (i < next_) skipahead(values_per_turn, &states_[i]);
    }
  }

  // `draw` takes a state and gives an array of one value or two.
  template <class T>
  void fill(T* output, size_t count, auto draw) {
    constexpr size_t drawn = std::tuple_size_v<decltype(draw(states_.data()))>;
    std::array<T, std::max(values_per_turn, drawn)> turn;
    while (count > 0) {
      State state = states_[next_];
      for (size_t i = 0; i < turn.size(); i += drawn) std::ranges::copy(draw(&state), &turn[i]);
      for (; used_ < turn.size() && count > 0; --count) *output++ = turn[used_++];
      if (used_ < turn.size()) return;
      states_[next_] = state;
      next_ = next_ + 1 == states_.size() ? 0 : next_ + 1;
      used_ = 0;
    }
  }

 private:
  static void next_subsequence(State& state) {
    if constexpr (std::is_same_v<State, curandStateMRG32k3a>) {
      skipahead_subsequence(1, &state);
    } else {
      skipahead_sequence(1, &state);
    }
  }

  std::vector<State> states_;
  size_t next_, used_;
};

}  // namespace anywarp::libraries
