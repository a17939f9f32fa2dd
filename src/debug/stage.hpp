// Plays the puppets of one thread, on a stack of their own, so that they can wait there while the interpreter goes on.
#pragma once

#include <ucontext.h>

#include "debug/positions.hpp"

namespace anywarp::debug {

bool has_breakpoint(const std::byte* code);

class Stage {
 public:
  enum class Entrance {
    line,  // gdb stops there if it has a breakpoint, or is stepping.
    trap,  // It stops in any case.
    ring,  // gdb_commands.py decides.
  };

  static void connect(puppets::Table& table);

  // `stack` is the thread's, as its pointers have it. These return when gdb lets the program go on.
  void begin(const Position& position, uint64_t stack, Entrance entrance);
  // These go on with the same thread.
  void step_to(const Position& position);
  void step_out();

  // Whether gdb has set a breakpoint of its own to get the thread back: on its next line, or after a call.
  bool is_stepped() const;
  bool is_awaited() const;

 private:
  static puppets::Move enter();
  static puppets::Move advance();
  void add_call(const Position& callee, unsigned offset);
  void play();

  std::vector<const Position*> calls_;  // The kernel first.
  uint64_t stack_ = 0;
  std::deque<puppets::Move> moves_;
  bool is_to_ring_ = false;
  ucontext_t own_{}, interpreters_{};
  std::unique_ptr<std::byte[]> memory_;
};

}  // namespace anywarp::debug
