// Turns a group's calls into steps of their streams, in an order in which no step waits for a later one.
#include <algorithm>
#include <cstring>

#include "libraries/nccl/backlog.hpp"
#include "libraries/nccl/communicator.hpp"
#include "libraries/nccl/elements.hpp"

namespace anywarp::libraries::nccl {
namespace {

struct Group {
  int depth = 0;
  ncclResult_t failure = ncclSuccess;
  std::vector<Operation> operations;
  std::vector<SetUp> set_ups;
};

thread_local Group group;
thread_local std::string last_cause;

// One round of an operation.
struct Step {
  std::shared_ptr<Rank> rank;
  std::shared_ptr<const Operation> operation;
  const Round& round;
  std::shared_ptr<QueuedStep> queued;  // Null in a graph.

  const Signature& signature() const { return operation->site.signature; }

  // A receiver tells its sender that it waits, so each side knows of the other's call.
  Channel channel(bool is_outgoing) const {
    if (operation->is_collective()) return Channel::collective;
    return (signature().kind == Kind::send) == is_outgoing ? Channel::sent : Channel::awaited;
  }

  std::vector<int> sources() const {
    std::vector<int> peers;
    peers.reserve(round.receives.size());
    for (const Transfer& transfer : round.receives) peers.push_back(transfer.peer);
    return peers;
  }

  char* locate(const Memory& memory, const Transfer& transfer, Use use) const {
    return static_cast<char*>(
        memory.locate(transfer.data, {static_cast<int64_t>(transfer.count)}, size_of(signature().type), use));
  }

  void post(const Memory& memory) const {
    const ncclDataType_t type = signature().type;
    for (const Transfer& transfer : round.sends) {
      const char* const first = locate(memory, transfer, Use::read);
      Message message{{channel(true), signature()}, {first, first + transfer.count * size_of(type)}};
      if (const auto& by = operation->multiplier; round.reduces && by) {
        const void* const factor =
            by->on_device ? memory.locate(by->on_device, {}, size_of(type), Use::read) : by->value.data();
        scale(type, message.payload.data(), factor, transfer.count);
      }
      if (round.reduces && signature().operation == ncclAvg)
        divide_terms(type, message.payload.data(), rank->size, transfer.count);
      rank->send(transfer.peer, std::move(message));
    }
  }

  void collect(const Memory& memory) const try {
    std::vector<char*> places;
    places.reserve(round.receives.size());
    for (const Transfer& transfer : round.receives) places.push_back(locate(memory, transfer, Use::write));
    const std::vector<Message> messages = take();
    for (size_t i = 0; i < messages.size(); ++i) {
      const size_t count = round.receives[i].count;
      if (round.reduces && i > 0) {
        combine(signature().type, signature().operation, places[i], messages[i].payload.data(), count);
      } else {
        std::copy_n(messages[i].payload.data(), count * size_of(signature().type), places[i]);
      }
    }
    if (round.reduces && signature().operation == ncclAvg)
      divide_sums(signature().type, places[0], rank->size, round.receives[0].count);
  } catch (const Rank::Aborted&) {  // NOLINT(bugprone-empty-catch): an abort leaves the results as they are.
  }

  // A program that watches ncclCommGetAsyncError gets time to abort. Any other would go on with no result, so its
  // device fails.
  std::vector<Message> take() const try {
    return rank->take(channel(false), sources(), operation->site, pause_work,
                      [&] { return queued ? queued->held_up() : Ranks{}; });
  } catch (const Failure& failure) {
    report(operation->function, failure);
    for (const auto start = Clock::now(); Clock::now() - start < (rank->is_error_seen ? 60s : 1s);
         std::this_thread::sleep_for(1ms)) {
      if (rank->is_aborted || !pause_work()) throw Rank::Aborted{};
    }
    fault(cudaErrorLaunchFailure, "the communicator has failed, and the program has not aborted it");
  }
};

unsigned long long capture_of(cudaStream_t stream) {
  cudaStreamCaptureStatus status{};
  unsigned long long id = 0;
  expect_success(cudaStreamGetCaptureInfo(stream, &status, &id));
  return status == cudaStreamCaptureStatusNone ? 0 : id;
}

void queue(Step step, bool collects) {
  ncclComm& comm = *step.operation->comm;
  cudaStream_t const stream = step.operation->stream;
  const OnDevice on_device(comm.device);
  const unsigned long long capture = capture_of(stream);
  if (!comm.last_call) expect_success(cudaEventCreateWithFlags(&comm.last_call, cudaEventDisableTiming));
  if (std::exchange(comm.last_capture, capture) == capture)
    expect_success(cudaStreamWaitEvent(stream, comm.last_call, 0));
  current_function() = step.operation->function;
  // A checker sees all of a step that runs within its call, and other threads may make calls while this one waits.
  if (collects && capture == 0 && is_observed()) step.rank->expect(step.channel(false), step.sources(), 2s);
  if (capture != 0) {
    step.rank->is_in_graph = true;
  } else {
    unsigned long long id = 0;
    expect_success(cudaStreamGetId(stream, &id));
    step.queued = std::make_shared<QueuedStep>(QueuedStep::Entry{step.rank, comm.device, id});
  }
  const auto work = [=](const Memory& memory) {
    collects ? step.collect(memory) : step.post(memory);
    if (step.queued) step.queued->end();
  };
  enqueue(stream, work, collects);
  expect_success(cudaEventRecord(comm.last_call, stream));
}

void require_partners_in_group(const std::vector<Operation>& operations) {
  std::map<const ncclComm*, int> unmatched;
  for (const Operation& each : operations) {
    if (!each.is_collective() && each.site.signature.root == each.comm->rank->rank)
      unmatched[each.comm] += each.site.signature.kind == Kind::send ? 1 : -1;
  }
  if (std::ranges::any_of(unmatched, [](const auto& entry) { return entry.second != 0; }))
    fail(ncclInvalidUsage, "a rank's sends to itself and receives from itself must pair up within a group");
}

// Sends and receives start first and end last. Each communicator's collectives keep their order, and the first of all
// communicators go side by side, then the second, and so on.
void queue_all(std::vector<Operation> operations) {
  require_partners_in_group(operations);
  std::vector<Step> direct;
  std::map<std::pair<int, size_t>, std::vector<Step>> waves;
  std::map<const ncclComm*, int> counts;
  for (Operation& each : operations) {
    const auto operation = std::make_shared<const Operation>(std::move(each));
    const int place = operation->is_collective() ? counts[operation->comm]++ : 0;
    for (size_t round = 0; round < operation->rounds.size(); ++round) {
      (operation->is_collective() ? waves[{place, round}] : direct)
          .push_back({opened(operation->comm).rank, operation, operation->rounds[round]});
    }
  }
  for (const Step& step : direct) queue(step, false);
  for (const auto& [place, steps] : waves) {
    for (const bool collects : {false, true}) {
      for (const Step& step : steps) queue(step, collects);
    }
  }
  for (const Step& step : direct) queue(step, true);
}

void run_group() {
  Group whole = std::exchange(group, {});
  if (whole.failure != ncclSuccess) fail(whole.failure, "a call in the group has failed, so none is made");
  for (size_t step = 0, left = whole.set_ups.size(); left != 0; ++step) {
    for (const SetUp& steps : whole.set_ups) {
      if (step < steps.size()) steps[step]();
      left -= step + 1 == steps.size();
    }
  }
  queue_all(std::move(whole.operations));
}

}  // namespace

void submit(Operation operation) {
  group.operations.push_back(std::move(operation));
  if (group.depth == 0) run_group();
}

void submit(SetUp steps) {
  group.set_ups.push_back(std::move(steps));
  if (group.depth == 0) run_group();
}

void note_failure(const Failure& failure) {
  last_cause = failure.cause;
  if (group.depth != 0) group.failure = static_cast<ncclResult_t>(failure.status);
}

extern "C" const char* ncclGetLastError(ncclComm_t) { return last_cause.c_str(); }

extern "C" ncclResult_t ncclGroupStart() {
  ++group.depth;
  return ncclSuccess;
}

extern "C" ncclResult_t ncclGroupEnd() {
  return enter(__func__, [] {
    if (group.depth == 0) fail(ncclInvalidUsage, "no group has been started");
    if (--group.depth == 0) run_group();
  });
}

}  // namespace anywarp::libraries::nccl
