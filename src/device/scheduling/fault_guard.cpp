#include "device/scheduling/fault_guard.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cfenv>
#include <csetjmp>
#include <csignal>
#include <string_view>

#include "device/memory/address_space.hpp"
#include "device/observer.hpp"
#include "device/scheduling/interrupted.hpp"

namespace anywarp::device {
namespace {

struct Guard {
  sigjmp_buf exit;
  volatile uint64_t address;
  volatile bool has_address;
};

// This model needs no allocation at first use, which a signal handler could not risk.
[[gnu::tls_model("initial-exec")]] thread_local Guard* active_guard = nullptr;

// The program's handler may call the one that it replaced. So each installation has a function of its own, which knows
// what came before it, and the chain cannot loop.
constexpr int generations = 8;
using Handler = void (*)(int, siginfo_t*, void*);
struct sigaction replaced[generations][2];

void explain_host_access() {
  constexpr std::string_view text =
      "anywarp: host code read or wrote device memory, which crashes on a GPU machine too: copy it with cudaMemcpy, or "
      "allocate it with cudaMallocManaged (ANYWARP_HOST_ACCESS=allow permits it, for CUDA-aware MPI)\n";
  [[maybe_unused]] const auto written = write(STDERR_FILENO, text.data(), text.size());
}

void finish_step(int number, siginfo_t* info, void* context) {
  if (end_step(*info, *static_cast<ucontext_t*>(context))) return observer->host_stepped();
  signal(number, SIG_DFL);
  raise(number);
}

// Not if the program has its own use for the signal.
void step_host(ucontext_t& interrupted) {
  struct sigaction action{};
  sigaction(SIGTRAP, nullptr, &action);
  if (sigismember(&interrupted.uc_sigmask, SIGTRAP) ||
      (action.sa_handler != SIG_DFL && action.sa_sigaction != finish_step))
    return;
  action.sa_sigaction = finish_step;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGTRAP, &action, nullptr);
  begin_step(interrupted);
}

bool tell_observer(const siginfo_t& info, void* context) {
  auto* interrupted = static_cast<ucontext_t*>(context);
  const FaultingAccess access = interrupted ? faulting_access(info, *interrupted) : FaultingAccess{};
  if (!observer->host_faulted(reinterpret_cast<uint64_t>(info.si_addr), access.is_write, access.instruction))
    return false;
  if (interrupted && observer->wants_host_step()) step_host(*interrupted);
  return true;
}

void pass_on(const struct sigaction& next, int number, siginfo_t* info, void* context) {
  const bool is_fault = info->si_code > 0;
  if (next.sa_handler == SIG_IGN && !is_fault) return;
  const bool is_default = next.sa_handler == SIG_DFL || next.sa_handler == SIG_IGN;
  if (is_default || (next.sa_flags & SA_RESETHAND)) signal(number, SIG_DFL);
  if (is_default) {
    if (!is_fault) raise(number);  // A fault happens again when we return.
    return;
  }
  sigset_t blocked = next.sa_mask;
  if (!(next.sa_flags & SA_NODEFER)) sigaddset(&blocked, number);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  (next.sa_flags & SA_SIGINFO) ? next.sa_sigaction(number, info, context) : next.sa_handler(number);
}

template <int generation>
void handle(int number, siginfo_t* info, void* context) {
  const bool is_fault = info && info->si_code > 0;
  if (is_fault && sharing::await_moved_pages()) return;
  if (Guard* guard = active_guard; guard && is_fault) {
    guard->address = reinterpret_cast<uint64_t>(info->si_addr);
    guard->has_address = info->si_code != SI_KERNEL;
    siglongjmp(guard->exit, 1);
  }
  if (is_fault && observer && tell_observer(*info, context)) return;
  static const void* explained = nullptr;
  if (is_fault && info->si_addr != explained && is_hidden_from_host(reinterpret_cast<uint64_t>(info->si_addr))) {
    explained = info->si_addr;
    explain_host_access();
  }
  siginfo_t sent{};
  pass_on(replaced[generation][number == SIGBUS], number, info ? info : &sent, context);
}

constexpr std::array<Handler, generations> handlers = {handle<0>, handle<1>, handle<2>, handle<3>,
                                                       handle<4>, handle<5>, handle<6>, handle<7>};

bool is_ours(int number) {
  struct sigaction current{};
  sigaction(number, nullptr, &current);
  return (current.sa_flags & SA_SIGINFO) && std::ranges::count(handlers, current.sa_sigaction) != 0;
}

// A waiting program thread works too, and may have chosen its own rounding or flushing.
class DefaultFloatingPoint {
 public:
#if defined(__x86_64__)
  DefaultFloatingPoint() { __builtin_ia32_ldmxcsr(0x1f80); }
  ~DefaultFloatingPoint() { __builtin_ia32_ldmxcsr(saved_); }

 private:
  unsigned saved_ = __builtin_ia32_stmxcsr();
#else
  DefaultFloatingPoint() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatingPoint() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_;
#endif
};

// It may also have blocked all signals, and a fault that is blocked ends the process.
class FaultsUnblocked {
 public:
  FaultsUnblocked() {
    sigset_t faults;
    sigemptyset(&faults);
    for (const int number : {SIGSEGV, SIGBUS}) sigaddset(&faults, number);
    pthread_sigmask(SIG_UNBLOCK, &faults, &saved_);
  }
  ~FaultsUnblocked() {
    if (sigismember(&saved_, SIGSEGV) || sigismember(&saved_, SIGBUS)) pthread_sigmask(SIG_SETMASK, &saved_, nullptr);
  }

 private:
  sigset_t saved_{};
};

// Guards may nest.
struct Deactivation {
  ~Deactivation() { active_guard = outer; }

  Guard* outer = active_guard;
};

}  // namespace

void install_fault_handler() {
  if (is_ours(SIGSEGV)) return;
  static unsigned installations = 0;
  const unsigned generation = installations++ % generations;
  struct sigaction action{};
  action.sa_sigaction = handlers[generation];
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;  // NODEFER: the jump need not restore a signal mask.
  for (const int number : {SIGSEGV, SIGBUS}) {
    if (!is_ours(number)) sigaction(number, &action, &replaced[generation][number == SIGBUS]);
  }
}

void leave_as_if_faulting(uint64_t address) {
  active_guard->address = address;
  active_guard->has_address = true;
  siglongjmp(active_guard->exit, 1);
}

std::optional<MemoryFault> run_guarded(void (*body)(void*), void* argument) {
  const DefaultFloatingPoint modes;
  const FaultsUnblocked unblocked;
  const Deactivation deactivation;
  Guard guard;
  if (sigsetjmp(guard.exit, 0) != 0) {
    return guard.has_address ? MemoryFault{uint64_t{guard.address}} : MemoryFault{};
  }
  active_guard = &guard;
  body(argument);
  return std::nullopt;
}

}  // namespace anywarp::device
