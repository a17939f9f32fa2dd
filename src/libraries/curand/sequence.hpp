// The order in which cuRAND's host API deals out numbers: many subsequences take turns.
//
// A turn yields a few values, however many bits those take. A call that ends within a turn does not use it up: the
// next call makes the turn again, perhaps of another distribution, and skips as many values as were handed out.
// The host keeps the place and the device the states, so a graph starts at the same subsequence at each launch.
#pragma once

#include <curand_kernel.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

namespace anywarp::libraries {

// Whose turn it is, and how many of the turn's values were handed out.
struct Place {
  size_t subsequence = 0, used = 0;
};

template <class State>
class Sequence {
  static constexpr bool is_philox = std::is_same_v<State, curandStatePhilox4_32_10>;
  static constexpr size_t values_per_turn = is_philox ? 4 : 1;

 public:
  // The subsequences before the one whose turn it is have had one turn more.
  Sequence(size_t subsequences, uint64_t seed, uint64_t rounds, Place place) : states_(subsequences) {
    State state;
    curand_init(seed, 0, rounds * values_per_turn, &state);
    for (size_t i = 0; i < subsequences; ++i, next_subsequence(state)) {
      states_[i] = state;
      if (i < place.subsequence) skipahead(values_per_turn, &states_[i]);
    }
  }

  void start_at(size_t subsequence) { std::ranges::rotate(states_, states_.begin() + subsequence); }

  // `draw` takes a state and gives an array of one value or two.
  template <class T>
  void fill(Place place, T* output, size_t count, const auto& draw) {
    constexpr size_t drawn = std::tuple_size_v<decltype(draw(states_.data()))>;
    std::array<T, std::max(values_per_turn, drawn)> turn;
    for (auto [next, used] = place; count > 0; used = 0) {
      State state = states_[next];
      for (size_t i = 0; i < turn.size(); i += drawn) std::ranges::copy(draw(&state), &turn[i]);
      for (; used < turn.size() && count > 0; --count) *output++ = turn[used++];
      if (used < turn.size()) return;
      states_[next] = state;
      next = next + 1 == states_.size() ? 0 : next + 1;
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
};

}  // namespace anywarp::libraries
