#include "device/streams/function_work.hpp"

#include "device/health.hpp"
#include "device/kernels/printf.hpp"
#include "device/memory/memory.hpp"
#include "device/observer.hpp"
#include "device/scheduling/fault_guard.hpp"
#include "device/scheduling/scheduler.hpp"

namespace anywarp::device {
namespace {

thread_local constinit Task* running_function = nullptr;

class FunctionWork final : public Work {
 public:
  FunctionWork(Task::Place place, std::function<void()> function, bool is_library = false, bool may_wait = false)
      : place_(place), function_(std::move(function)), is_library_(is_library), may_wait_(may_wait) {}

  TaskPtr make_task() const override {
    if (place_ == Task::Place::workers) install_fault_handler();
    if (argument) argument->follow();
    if (is_library_ && observer) observer->calls_library();
    if (place_ == Task::Place::callback_thread && observer) observer->calls_host();
    return std::make_shared<Run>(share(this));
  }

  std::shared_ptr<Reference> argument;

 private:
  struct Run final : Task {
    explicit Run(std::shared_ptr<const FunctionWork> source) : Task(source->place_), work(std::move(source)) {
      may_wait = work->may_wait_;
    }
    void run(Worker&) override {
      running_function = this;
      work->function_();
    }
    void finish() override { work.reset(); }

    std::shared_ptr<const FunctionWork> work;
  };

  Task::Place place_;
  std::function<void()> function_;
  bool is_library_, may_wait_;
};

// The books change when it is queued, since the program's next call may free the memory again. The task only keeps the
// bytes until the stream has come to it.
class MemoryWork final : public Work {
 public:
  MemoryWork(uint64_t address, void (Memory::*change)(uint64_t)) : address_(address), change_(change) {
    memory().hold(address);
  }
  MemoryWork(const MemoryWork&) = delete;
  MemoryWork& operator=(const MemoryWork&) = delete;
  ~MemoryWork() override { memory().let_go(address_); }

  TaskPtr make_task() const override {
    (memory().*change_)(address_);
    return std::make_shared<FunctionWork>(Task::Place::workers, [hold = share(this)] {})->make_task();
  }

  uint64_t address() const { return address_; }

 private:
  uint64_t address_;
  void (Memory::*change_)(uint64_t);
};

}  // namespace

WorkPtr host_function(std::function<void()> function, const void* kept_argument) {
  const auto work = std::make_shared<FunctionWork>(Task::Place::callback_thread, [function = std::move(function)] {
    flush_output();
    function();
  });
  if (observer && kept_argument)
    work->argument = observer->refers_to(reinterpret_cast<uint64_t>(kept_argument), Reference::Purpose::argument);
  return work;
}

WorkPtr library_function(std::string name, std::function<void()> function, bool may_wait) {
  auto guarded = [name = std::move(name), function = std::move(function)] {
    try {
      if (run_guarded([&] { function(); })) {
        fail(cudaErrorIllegalAddress, "one of its arrays is a host pointer, freed, or smaller than its sizes say");
      }
    } catch (const Failure& failure) {
      health::break_device(name, failure);
    } catch (const std::exception& error) {
      health::break_device(name, {cudaErrorLaunchFailure, error.what()});
    }
  };
  return std::make_shared<FunctionWork>(Task::Place::workers, std::move(guarded), true, may_wait);
}

bool pause_library_function() {
  if (running_function->is_observed) scheduler().overtake(*running_function);
  scheduler().make_room();
  return health::fault() == cudaSuccess;
}

WorkPtr allocation_of(uint64_t address) { return std::make_shared<MemoryWork>(address, &Memory::revive); }

WorkPtr release_of(uint64_t address) { return std::make_shared<MemoryWork>(address, &Memory::free); }

uint64_t memory_of(const Work& allocation_or_release) {
  return dynamic_cast<const MemoryWork&>(allocation_or_release).address();
}

}  // namespace anywarp::device
