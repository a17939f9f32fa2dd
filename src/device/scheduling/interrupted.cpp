#include "device/scheduling/interrupted.hpp"

#include <sys/mman.h>

#include <atomic>
#include <optional>

namespace anywarp::device {

#if defined(__x86_64__)

constexpr greg_t trap_flag = 0x100;

FaultingAccess faulting_access(const siginfo_t& /*info*/, ucontext_t& interrupted) {
  const greg_t* registers = interrupted.uc_mcontext.gregs;
  return {static_cast<uint64_t>(registers[REG_RIP]), (registers[REG_ERR] & 2) != 0};
}

void begin_step(ucontext_t& interrupted) { interrupted.uc_mcontext.gregs[REG_EFL] |= trap_flag; }

bool end_step(const siginfo_t& info, ucontext_t& interrupted) {
  if (info.si_code != TRAP_TRACE) return false;
  interrupted.uc_mcontext.gregs[REG_EFL] &= ~trap_flag;
  return true;
}

#elif defined(__aarch64__)

// Only a debugger can step an Arm processor. So the thread is sent to a copy of its instruction, with a breakpoint
// behind it. Loads and stores of data mean the same at any address.
namespace {

struct Detour {
  uint32_t instruction, breakpoint;
  uint64_t origin;
};

// Used in turn, so that threads and nested handlers need no lock.
constexpr size_t detour_count = 1 << 16;
std::atomic<Detour*> detours = nullptr;
std::atomic<size_t> detours_taken = 0;

// Null if the system forbids code that can be written.
Detour* take_detour() {
  if (!detours) {
    constexpr size_t bytes = detour_count * sizeof(Detour);
    void* mapped = mmap(nullptr, bytes, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) return nullptr;
    if (Detour* none = nullptr; !detours.compare_exchange_strong(none, static_cast<Detour*>(mapped)))
      munmap(mapped, bytes);
  }
  return detours + detours_taken++ % detour_count;
}

bool leave_detour(mcontext_t& machine) {
  const Detour* first = detours;
  const uint64_t offset = machine.pc - reinterpret_cast<uint64_t>(first);
  if (!first || offset >= detour_count * sizeof(Detour)) return false;
  machine.pc = first[offset / sizeof(Detour)].origin + offset % sizeof(Detour);
  return true;
}

// The encodings are those of Arm's A64 manual, under "Loads and Stores".
struct Encoding {
  uint32_t bits;

  bool fits(uint32_t mask, uint32_t value) const { return (bits & mask) == value; }
  bool is_compare_and_swap() const { return fits(0x3fa00000, 0x08a00000) || fits(0xbfa00000, 0x08200000); }
  bool is_exclusive() const { return fits(0x3f800000, 0x08000000) && !is_compare_and_swap(); }

  bool is_atomic_update() const {
    const bool is_ldapr = fits(0xf000, 0xc000);
    return is_compare_and_swap() || (fits(0x3f200c00, 0x38200000) && !is_ldapr);
  }

  bool is_store() const {
    const bool is_dc_zva = fits(0xffffffe0, 0xd50b7420), is_sve_store = fits(0xfe000000, 0xe4000000);
    const bool is_signed_load = fits(0x14800000, 0x10800000);
    return is_dc_zva || is_sve_store || (fits(0x0a400000, 0x08000000) && !is_signed_load);
  }
};

Encoding instruction_at(uint64_t address) { return {*reinterpret_cast<const uint32_t*>(address)}; }

// Linux passes on the processor's own account of a fault. An emulator may not.
std::optional<bool> is_write_by_syndrome(const mcontext_t& machine) {
  constexpr uint64_t write_not_read = 1 << 6;
  for (const unsigned char* next = machine.__reserved;;) {
    const auto& record = *reinterpret_cast<const esr_context*>(next);
    if (record.head.magic == 0) return std::nullopt;
    if (record.head.magic == ESR_MAGIC) return (record.esr & write_not_read) != 0;
    next += record.head.size;
  }
}

}  // namespace

FaultingAccess faulting_access(const siginfo_t& info, ucontext_t& interrupted) {
  mcontext_t& machine = interrupted.uc_mcontext;
  leave_detour(machine);
  const bool is_fetch = reinterpret_cast<uint64_t>(info.si_addr) == machine.pc;
  if (is_fetch) return {machine.pc};
  const Encoding instruction = instruction_at(machine.pc);
  // The syndrome calls an update a read if the page forbids both.
  return {machine.pc, instruction.is_atomic_update() || is_write_by_syndrome(machine).value_or(instruction.is_store())};
}

void begin_step(ucontext_t& interrupted) {
  constexpr uint32_t brk = 0xd4200000;
  mcontext_t& machine = interrupted.uc_mcontext;
  const Encoding instruction = instruction_at(machine.pc);
  // A signal between an exclusive load and its store makes the store fail, in every round of their loop.
  Detour* detour = instruction.is_exclusive() ? nullptr : take_detour();
  if (!detour) return;
  *detour = {instruction.bits, brk, machine.pc};
  __builtin___clear_cache(reinterpret_cast<char*>(detour), reinterpret_cast<char*>(detour + 1));
  machine.pc = reinterpret_cast<uint64_t>(detour);
}

bool end_step(const siginfo_t& info, ucontext_t& interrupted) {
  return info.si_code == TRAP_BRKPT && leave_detour(interrupted.uc_mcontext);
}

#else
#error "The CPU device needs x86-64 or AArch64. Configure with -DANYWARP_CPU=OFF to build for the GPU alone."
#endif

}  // namespace anywarp::device
