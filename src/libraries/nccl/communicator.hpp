// A communicator as the program's threads see it, and the calls that a group holds back until its end.
#pragma once

#include <map>

#include "libraries/common/call.hpp"
#include "libraries/common/entry.hpp"
#include "libraries/common/stream_work.hpp"
#include "libraries/nccl/rank.hpp"

namespace anywarp::libraries::nccl {

// The factor of a PreMulSum: in device memory, or kept here.
struct Multiplier {
  ncclDataType_t type;
  const void* on_device;
  Bytes value;
};

}  // namespace anywarp::libraries::nccl

struct ncclComm {
  std::shared_ptr<anywarp::libraries::nccl::Rank> rank;  // Null until it is set up.
  int device = 0;
  std::map<int, anywarp::libraries::nccl::Multiplier> multipliers;
  // As in NCCL, a communicator's calls run one after another, whatever their streams.
  cudaEvent_t last_call = nullptr;
  unsigned long long last_capture = 0;
};

namespace anywarp::libraries::nccl {

// A run of elements that goes to a peer or comes from one.
struct Transfer {
  int peer;
  const void* data;
  size_t count;
};

// A rank first posts all that it sends, and then collects all that it receives.
struct Round {
  std::vector<Transfer> sends, receives;
  bool reduces = false;  // All that is received goes to one place.
};

struct Operation {
  ncclComm* comm;
  cudaStream_t stream;
  const char* function;
  CallSite site;
  std::vector<Round> rounds;
  std::optional<Multiplier> multiplier;

  bool is_collective() const { return site.signature.kind < Kind::send; }
};

// Any step may wait for the step before it of another rank, which may be in the same group.
using SetUp = std::vector<std::function<void()>>;

// These run at once, or at the end of the thread's group.
void submit(Operation operation);
void submit(SetUp steps);

// A failed call fails its group too.
void note_failure(const Failure& failure);

// Fails unless it is live, and set up.
ncclComm& opened(ncclComm_t comm);

template <class T>
T& required(T* pointer, const char* name) {
  if (!pointer) fail(ncclInvalidArgument, "{} is null", name);
  return *pointer;
}

class OnDevice {
 public:
  explicit OnDevice(int device) {
    expect_success(cudaGetDevice(&earlier_));
    expect_success(cudaSetDevice(device));
  }
  OnDevice(const OnDevice&) = delete;
  ~OnDevice() { cudaSetDevice(earlier_); }

 private:
  int earlier_ = 0;
};

ncclResult_t enter(const char* function, auto routine, auto... arguments) {
  return library_call<ncclSystemError, ncclUnhandledCudaError>(function, [&] {
    try {
      routine(arguments...);
    } catch (const Failure& failure) {
      note_failure(failure);
      throw;
    }
  });
}

#define ENTRY(name, ...) FORWARD(enter, nccl##name, __VA_ARGS__)

}  // namespace anywarp::libraries::nccl
