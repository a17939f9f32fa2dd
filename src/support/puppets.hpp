// How code built with -G lets gdb see inside kernels. Stored executables hold all this, so it never changes.
//
// Each device function has a *puppet* in the host's code, with the function's name, scopes, types and lines. It
// computes nothing. It is a row of *stubs*, one for each stretch of a line, and each stub asks the runtime where to
// jump next. So gdb sets breakpoints, steps and unwinds as in any program, while the interpreter does the work.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace anywarp::puppets {

// The device function has a local variable of this name, and its puppet reads that.
constexpr std::string_view record_name = "__anywarp_record";

struct Record {
  uint64_t stub;    // Each store to it is a waypoint: the number of the stub that comes next, or `leaving`.
  uint64_t result;  // The addresses of the function's variables follow.
};
constexpr uint32_t leaving = UINT32_MAX;

// What a stub is told. `operand` is the puppet to call, or for one that has just been called its Record.
struct Move {
  const std::byte* target;
  uint64_t operand;
};

// gdb puts a breakpoint for the line at a stub's start, and one of its own where a call that it steps over will return.
namespace stub {
#ifdef __aarch64__
constexpr std::string_view code = "nop; 1: bl __anywarp_advance; br x0; brk #0; b 1b; blr x1; b 1b";
constexpr unsigned asks = 4, after_asking = 8, traps = 12, calls = 20, after_calling = 24, bytes = 28;
constexpr std::string_view breakpoint{"\0\0\x20\xd4", 4};
#else
constexpr std::string_view code = "nop; 1: call __anywarp_advance; jmp *%rax; int3; jmp 1b; call *%rdx; jmp 1b";
constexpr unsigned asks = 1, after_asking = 6, traps = 8, calls = 11, after_calling = 13, bytes = 15;
constexpr std::string_view breakpoint = "\xcc";
#endif
}  // namespace stub

struct Puppet {
  const char* symbol;  // In the PTX.
  void (*entry)();
  const std::byte* stubs;  // A jump to the end of the last one returns.
  uint64_t stub_count;
};

// A variable outside functions, or a static one.
struct Global {
  const char* symbol;
  uint64_t address;  // Set by the runtime.
};

struct Coordinates {
  uint32_t thread[3], block[3], block_size[3], grid_size[3];
};

// Of one object file, which hands it to the runtime beside its PTX. The runtime sets the first three.
struct Table {
  Move (*enter)();
  Move (*advance)();
  Coordinates coordinates;
  const Puppet* puppets;
  uint64_t puppet_count;
  Global* globals;
  uint64_t global_count;
};
// Ends the name of the puppets' compiler, by which gdb_commands.py knows them.
constexpr const char* producer_suffix = " anywarp puppets";
constexpr const char* table_name = "__anywarp_puppets";

}  // namespace anywarp::puppets
