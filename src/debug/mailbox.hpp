// What gdb_commands.py reads and writes while the program is stopped. It knows these as rows of 64-bit words.
#pragma once

#include <array>

#include "debug/debug.hpp"

namespace anywarp::debug {

// To be carried out as soon as the program goes on. It then rings.
enum class Request : uint64_t { none, focus, list, interrupt };

// Why the runtime rings.
enum class Answer : uint64_t {
  done,
  ended,     // The thread has.
  missed,    // It is in focus, but at its end: it never came to the line.
  too_late,  // The launch has failed, and runs no more.
  // Unasked.
  stop_in_host,  // When this call returns to the program.
  pass_faults,
  stop_at_faults
};

// Neighbouring threads at one place.
struct Row {
  enum class State : uint64_t { ready, at_barrier, not_started, ended };

  Thread first;
  uint64_t count;
  State state;
  const std::byte* stub;
};

// The breakpoint at this stub has a condition that holds only for such threads, so the others need not ask gdb.
struct Filter {
  static constexpr uint64_t any = UINT64_MAX;

  const std::byte* stub;
  std::array<uint64_t, 6> thread_and_block;
};

struct Mailbox {
  uint64_t launches_under_way;
  std::array<uint64_t, 3> block_size, grid_size;
  Thread focus;
  uint64_t runs_to_line;  // By `advance` or `until`, whose breakpoint is meant for the focus alone.

  Request request;
  Thread wanted;
  Answer answer;
  const Row* rows;
  uint64_t row_count;

  uint64_t filter_count;
  std::array<Filter, 256> filters;
};

extern "C" [[gnu::visibility("default")]] Mailbox anywarp_mailbox;

// gdb has a breakpoint of its own here.
extern "C" [[gnu::visibility("default")]] void anywarp_rings();

}  // namespace anywarp::debug
