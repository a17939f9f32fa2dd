// Making, splitting and ending communicators.
#include "libraries/nccl/communicator.hpp"

#include <algorithm>
#include <numeric>
#include <set>

namespace anywarp::libraries::nccl {
namespace {

std::mutex live_mutex;

auto& live() {
  static auto& instance = *new std::set<ncclComm_t>;
  return instance;
}

ncclComm_t publish(int device) {
  const std::lock_guard lock(live_mutex);
  return *live().insert(new ncclComm{.device = device}).first;
}

ncclComm& existing(ncclComm_t comm) {
  const std::lock_guard lock(live_mutex);
  if (!live().contains(comm))
    fail(ncclInvalidArgument, "the communicator {}", comm ? "was destroyed, or never made" : "is null");
  return *comm;
}

int current_device() {
  int device = 0;
  expect_success(cudaGetDevice(&device));
  return device;
}

void require_initialised(const ncclConfig_t* config) {
  constexpr ncclConfig_t usual = NCCL_CONFIG_INITIALIZER;
  if (config && config->magic != usual.magic)
    fail(ncclInvalidArgument, "the configuration lacks NCCL_CONFIG_INITIALIZER");
}

void tell_all(Rank& rank, const Bytes& payload) {
  for (int peer = 0; peer < rank.size; ++peer) rank.send(peer, {{Channel::set_up, {Kind::set_up}}, payload});
}

std::vector<Message> hear_all(Rank& rank, const CallSite& site) {
  std::vector<int> peers(rank.size);
  std::iota(peers.begin(), peers.end(), 0);
  try {
    return rank.take(Channel::set_up, peers, site, [] { return true; });
  } catch (const Rank::Aborted&) {
    fail(ncclInvalidUsage, "the communicator was aborted");
  }
}

// A communicator on its way.
struct Joining {
  ncclComm_t comm = nullptr;
  std::shared_ptr<Rank> rank;
  CallSite site = CallSite::here({Kind::set_up});
};

// What follows once the rank has connected. No rank is done before all are, since it might end its process at once.
SetUp then_greet(SetUp steps, const std::shared_ptr<Joining>& joining) {
  steps.emplace_back([=] {
    if (!joining->rank) return;
    joining->rank->await_connections();
    tell_all(*joining->rank, {});
  });
  steps.emplace_back([=] {
    if (!joining->rank) return;
    hear_all(*joining->rank, joining->site);
    joining->comm->rank = joining->rank;
  });
  return steps;
}

void init_rank(ncclComm_t* comm, int size, const ncclUniqueId& id, int rank, const ncclConfig_t* config = nullptr) {
  required(comm, "the result") = nullptr;
  require_initialised(config);
  if (rank < 0 || rank >= size) fail(ncclInvalidArgument, "there is no rank {} among {}", rank, size);
  const auto joining = std::make_shared<Joining>();
  joining->rank = std::make_shared<Rank>(rank, size, size > 1);
  const auto attendance = std::make_shared<Attendance>(id, rank, size, joining->rank->member());
  *comm = joining->comm = publish(current_device());
  submit(then_greet({[=] { joining->rank->connect(attendance->members(), attendance->secret()); }}, joining));
}

void init_all(ncclComm_t* comms, int count, const int* devices) {
  required(comms, "the result");
  if (count < 0) fail(ncclInvalidArgument, "the count is {}", count);
  int present = 0;
  expect_success(cudaGetDeviceCount(&present));
  std::vector<std::shared_ptr<Rank>> ranks;
  std::vector<Member> members;
  for (int rank = 0; rank < count; ++rank) {
    const int device = devices ? devices[rank] : rank;
    if (device < 0 || device >= present)
      fail(devices ? ncclInvalidArgument : ncclUnhandledCudaError, "there is no device {}: see ANYWARP_DEVICES",
           device);
    const OnDevice on_device(device);
    members.push_back(ranks.emplace_back(std::make_shared<Rank>(rank, count, false))->member());
  }
  for (const std::shared_ptr<Rank>& rank : ranks) rank->connect(members, {});
  for (int rank = 0; rank < count; ++rank) (comms[rank] = publish(devices ? devices[rank] : rank))->rank = ranks[rank];
}

struct Wish {
  int color, key;
  Secret secret;
};

// The ranks tell each other their wishes, and then where their new selves are.
void split(ncclComm_t comm, int color, int key, ncclComm_t* part, const ncclConfig_t* config) {
  const std::shared_ptr<Rank> parent = opened(comm).rank;
  required(part, "the result") = nullptr;
  require_initialised(config);
  const auto joining = std::make_shared<Joining>();
  if (color != NCCL_SPLIT_NOCOLOR) *part = joining->comm = publish(comm->device);
  const auto companions = std::make_shared<std::vector<std::tuple<int, int, Secret>>>();
  const auto choose = [=] {
    const std::vector<Message> wishes = hear_all(*parent, joining->site);
    for (int peer = 0; peer < parent->size && joining->comm; ++peer) {
      const Wish wish = *value_of<Wish>(wishes[peer].payload);
      if (wish.color == color) companions->emplace_back(wish.key, peer, wish.secret);
    }
    std::ranges::sort(*companions);
    if (joining->comm) {
      const auto own = std::ranges::find(*companions, parent->rank, [](const auto& each) { return std::get<1>(each); });
      const OnDevice on_device(joining->comm->device);
      joining->rank = std::make_shared<Rank>(own - companions->begin(), companions->size(), parent->has_sockets());
    }
    tell_all(*parent, bytes_of(joining->rank ? joining->rank->member() : Member{}));
  };
  const auto connect = [=] {
    const std::vector<Message> places = hear_all(*parent, joining->site);
    std::vector<Member> members;
    for (const auto& each : *companions) members.push_back(*value_of<Member>(places[std::get<1>(each)].payload));
    if (joining->rank) joining->rank->connect(members, std::get<Secret>(companions->front()));
  };
  submit(then_greet({[=] { tell_all(*parent, bytes_of(Wish{color, key, new_secret()})); }, choose, connect}, joining));
}

void finalise(ncclComm_t comm) {
  if (comm && existing(comm).last_call && comm->last_capture == 0)
    expect_success(cudaEventSynchronize(comm->last_call));
}

template <bool Aborts>
void end(ncclComm_t comm) {
  if (!comm) return;
  if (!Aborts) finalise(comm);
  if (const std::shared_ptr<Rank> rank = existing(comm).rank; rank && Aborts) {
    rank->is_aborted = true;
    rank->close();
  }
  if (comm->last_call) cudaEventDestroy(comm->last_call);
  const std::lock_guard lock(live_mutex);
  live().erase(comm);
  delete comm;
}

void get_async_error(ncclComm_t comm, ncclResult_t* error) {
  Rank& rank = *opened(comm).rank;
  required(error, "the result") = rank.error;
  if (*error != ncclSuccess) rank.is_error_seen = true;
}

void get_version(int* version) { required(version, "the result") = NCCL_VERSION_CODE; }
void get_id(ncclUniqueId* id) {
  ncclUniqueId& result = required(id, "the result");
  result = open_meeting();
}
void get_count(ncclComm_t comm, int* count) { required(count, "the result") = opened(comm).rank->size; }
void get_rank(ncclComm_t comm, int* rank) { required(rank, "the result") = opened(comm).rank->rank; }
void get_device(ncclComm_t comm, int* device) { required(device, "the result") = opened(comm).device; }
void allocate(void** pointer, size_t bytes) { expect_success(cudaMalloc(pointer, bytes)); }
void release(void* pointer) { expect_success(cudaFree(pointer)); }

// Registration is a hint.
void register_buffer(ncclComm_t comm, void* buffer, size_t, void** handle) {
  opened(comm);
  required(handle, "the result") = buffer;
}
void deregister_buffer(ncclComm_t comm, void*) { opened(comm); }

}  // namespace

ncclComm& opened(ncclComm_t comm) {
  if (!existing(comm).rank)
    fail(ncclInvalidArgument, "the communicator is not set up: its group has not ended, or has failed");
  return *comm;
}

extern "C" const char* ncclGetErrorString(ncclResult_t result) {
  constexpr const char* texts[] = {"no error",
                                   "unhandled cuda error (run with NCCL_DEBUG=INFO for details)",
                                   "unhandled system error (run with NCCL_DEBUG=INFO for details)",
                                   "internal error - please report this issue to the NCCL developers",
                                   "invalid argument (run with NCCL_DEBUG=WARN for details)",
                                   "invalid usage (run with NCCL_DEBUG=WARN for details)",
                                   "remote process exited or there was a network error",
                                   "NCCL operation in progress"};
  return static_cast<size_t>(result) < std::size(texts) ? texts[result] : "unknown result code";
}

ENTRY(GetVersion, 0, get_version)
ENTRY(GetUniqueId, 0, get_id)
ENTRY(CommInitRank, 3, [](auto... arguments) { init_rank(arguments...); })
ENTRY(CommInitRankConfig, 4, init_rank)
ENTRY(CommInitAll, 2, init_all)
ENTRY(CommSplit, 4, split)
ENTRY(CommFinalize, 0, finalise)
ENTRY(CommDestroy, 0, end<false>)
ENTRY(CommAbort, 0, end<true>)
ENTRY(CommGetAsyncError, 1, get_async_error)
ENTRY(CommCount, 1, get_count)
ENTRY(CommCuDevice, 1, get_device)
ENTRY(CommUserRank, 1, get_rank)
ENTRY(CommRegister, 3, register_buffer)
ENTRY(CommDeregister, 1, deregister_buffer)
ENTRY(MemAlloc, 1, allocate)
ENTRY(MemFree, 0, release)

}  // namespace anywarp::libraries::nccl
