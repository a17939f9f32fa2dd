// A check of what the host does is a class in a file of its own, which overrides the events that it wants:
//
//   const Registration<Leaks> leaks;
#pragma once

#include "check/checker.hpp"
#include "check/host/kernel_habits.hpp"
#include "check/host/lifetimes.hpp"
#include "check/host/stream_order.hpp"
#include "device/observer.hpp"

namespace anywarp::check::host {

using engine::AddressRange;

// One thing that a stream does, or an access of the host's.
struct Step {
  enum class Kind { kernel, copy, fill, library_call, allocation, release, host_function, host, host_release };

  Kind kind;
  HostStack site;
  Moment moment;
  Clock clock;  // What it comes after, apart from all that the host has waited for.
  bool is_in_default_stream = false;

  std::string kernel;
  KernelHabits habits;
  bool signals_host = false;
  bool sets_host_flag = false;  // It writes the host's memory with an atomic or volatile access.
  pthread_t thread = pthread_self();

  // "a copy", "kernel scale(int*)"
  std::string name() const;
};

// What all checks know.
struct Program {
  std::recursive_mutex mutex;  // Held during each event. A signal may come while this thread has it.
  report::Sink sink;
  Lifetimes lifetimes;
  StreamOrder order;
  bool has_failed_allocation = false;  // Whose null result may still be about.
  bool is_out_of_order = false;        // Steps may have run that no check has heard of.
};

// Events come one at a time, and to the checks in no particular order.
class Check {
 public:
  explicit Check(Program& program) : program_(program) {}
  virtual ~Check() = default;

  virtual void allocated(const device::Allocation& /*allocation*/) {}
  virtual void freed(const device::Allocation& /*allocation*/) {}
  // Just before free or munmap, of a block in which a FreeWatch lies.
  virtual void host_frees(AddressRange /*block*/) {}

  // These three come before the step touches memory, and may throw Failure.
  virtual void launches(const Step& /*step*/, const device::Kernel& /*kernel*/, const engine::Launch& /*launch*/,
                        std::span<const std::byte> /*parameters*/) {}
  virtual void transfers(const Step& /*step*/, const device::Footprint& /*to*/, const device::Footprint* /*from*/) {}
  virtual void reaches(AddressRange /*range*/) {}
  // The uses of a step that is overtaken are not known, and it has none here.
  virtual void step_ended(const std::shared_ptr<Step>& /*step*/, std::span<const std::shared_ptr<const Use>> /*uses*/) {
  }
  // The host's clocks may have advanced.
  virtual void host_waited() {}

  // As in device::Observer.
  virtual std::shared_ptr<device::Reference> refers_to(uint64_t /*address*/, device::Reference::Purpose /*purpose*/) {
    return nullptr;
  }
  virtual bool host_faulted(uint64_t /*address*/, bool /*is_write*/, const HostStack& /*site*/) { return false; }
  virtual bool wants_host_step() const { return false; }
  virtual void host_stepped() {}

  virtual void call_failed(std::string_view /*call*/, const device::Failure& /*failure*/) {}
  // An allocation begins, whose result goes there.
  virtual void sets_pointer(const void* /*result*/) {}
  virtual void kernel_used_null(const Step& /*step*/) {}
  virtual void program_saw_error() {}
  virtual void program_ends() {}

 protected:
  Program& program_;
};

using CheckMaker = std::unique_ptr<Check> (*)(Program&);
std::vector<CheckMaker>& check_makers();

template <class Kind>
struct Registration {
  Registration() noexcept {
    check_makers().push_back(
        [](Program& program) -> std::unique_ptr<Check> { return std::make_unique<Kind>(program); });
  }
};

}  // namespace anywarp::check::host
