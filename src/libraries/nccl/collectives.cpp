// Each collective as what a rank sends to each other rank and receives from it. Sums are in the order of the ranks.
#include "libraries/nccl/communicator.hpp"
#include "libraries/nccl/elements.hpp"

namespace anywarp::libraries::nccl {
namespace {

// Elements of a buffer, by their first and their count.
using Part = std::pair<size_t, size_t>;

class Plan {
 public:
  Plan(Signature signature, ncclComm_t comm, cudaStream_t stream)
      : rank(opened(comm).rank->rank), size(comm->rank->size), element_size_(size_of(signature.type)) {
    if (const ncclResult_t error = comm->rank->error) fail(error, "an earlier call of this communicator has failed");
    if (signature.root < 0 || signature.root >= size)
      fail(ncclInvalidArgument, "there is no rank {}: the communicator has {}", signature.root, size);
    std::optional<Multiplier> multiplier;
    if (static_cast<unsigned>(signature.operation) >= ncclNumOps) {
      const auto found = comm->multipliers.find(signature.operation);
      if (found == comm->multipliers.end())
        fail(ncclInvalidArgument, "{} is not an ncclRedOp_t of this communicator",
             static_cast<int>(signature.operation));
      if (found->second.type != signature.type) fail(ncclInvalidArgument, "the operation was made for another type");
      multiplier = found->second;
      signature.operation = ncclNumOps;
    }
    operation_ = {comm, stream, current_function(), CallSite::here(signature), {}, multiplier};
  }

  // `sent` and `received` give the part for a peer. An empty one still tells the peer of the call.
  Plan& with_all(const void* in, auto sent, void* out, auto received, bool reduces = false) {
    Round& round = operation_.rounds.emplace_back(Round{.reduces = reduces});
    for (int peer = 0; peer < size; ++peer) {
      round.sends.push_back(transfer(peer, in, sent(peer)));
      round.receives.push_back(transfer(peer, out, received(peer)));
    }
    return *this;
  }

  Plan& with_one(int peer, const void* in, size_t sent, void* out, size_t received) {
    operation_.rounds.push_back({{{peer, in, sent}}, {{peer, out, received}}});
    return *this;
  }

  // NCCL drops a collective of nothing, so the other ranks need not make it.
  void submit() {
    if (operation_.site.signature.count != 0 || !operation_.is_collective()) nccl::submit(std::move(operation_));
  }

  const int rank, size;

 private:
  Transfer transfer(int peer, const void* buffer, Part part) const {
    return {peer, static_cast<const char*>(buffer) + part.first * element_size_, part.second};
  }

  size_t element_size_;
  Operation operation_;
};

auto whole(size_t count) {
  return [=](int) { return Part{0, count}; };
}
auto whole_for(int root, size_t count) {
  return [=](int peer) { return Part{0, peer == root ? count : 0}; };
}
auto one_each(size_t count) {
  return [=](int peer) { return Part{peer * count, count}; };
}

#define BUFFERS const void *in, void *out, size_t count, ncclDataType_t type
#define PLACE ncclComm_t comm, cudaStream_t stream

// Each rank reduces a share, and then hands it out.
void all_reduce(BUFFERS, ncclRedOp_t operation, PLACE) {
  Plan plan({Kind::all_reduce, type, operation, 0, count}, comm, stream);
  const auto share = [&](int peer) {
    const size_t first = count * peer / plan.size;
    return Part{first, count * (peer + 1) / plan.size - first};
  };
  const auto own_share = [&](int) { return share(plan.rank); };
  plan.with_all(in, share, out, own_share, true).with_all(out, own_share, out, share).submit();
}

void reduce(BUFFERS, ncclRedOp_t operation, int root, PLACE) {
  Plan plan({Kind::reduce, type, operation, root, count}, comm, stream);
  plan.with_all(in, whole_for(root, count), out, whole(plan.rank == root ? count : 0), true).submit();
}

void reduce_scatter(BUFFERS, ncclRedOp_t operation, PLACE) {
  Plan({Kind::reduce_scatter, type, operation, 0, count}, comm, stream)
      .with_all(in, one_each(count), out, whole(count), true)
      .submit();
}

void broadcast(BUFFERS, int root, PLACE) {
  Plan plan({Kind::broadcast, type, ncclSum, root, count}, comm, stream);
  plan.with_all(in, whole(plan.rank == root ? count : 0), out, whole_for(root, count)).submit();
}

void broadcast_in_place(void* buffer, size_t count, ncclDataType_t type, int root, PLACE) {
  broadcast(buffer, buffer, count, type, root, comm, stream);
}

void all_gather(BUFFERS, PLACE) {
  Plan({Kind::all_gather, type, ncclSum, 0, count}, comm, stream)
      .with_all(in, whole(count), out, one_each(count))
      .submit();
}

void all_to_all(BUFFERS, PLACE) {
  Plan({Kind::all_to_all, type, ncclSum, 0, count}, comm, stream)
      .with_all(in, one_each(count), out, one_each(count))
      .submit();
}

void gather(BUFFERS, int root, PLACE) {
  Plan plan({Kind::gather, type, ncclSum, root, count}, comm, stream);
  plan.with_all(in, whole_for(root, count), out, one_each(plan.rank == root ? count : 0)).submit();
}

void scatter(BUFFERS, int root, PLACE) {
  Plan plan({Kind::scatter, type, ncclSum, root, count}, comm, stream);
  plan.with_all(in, one_each(plan.rank == root ? count : 0), out, whole_for(root, count)).submit();
}

void send_to(const void* in, size_t count, ncclDataType_t type, int peer, PLACE) {
  Plan({Kind::send, type, ncclSum, peer, count}, comm, stream).with_one(peer, in, count, nullptr, 0).submit();
}

void receive(void* out, size_t count, ncclDataType_t type, int peer, PLACE) {
  Plan({Kind::receive, type, ncclSum, peer, count}, comm, stream).with_one(peer, nullptr, 0, out, count).submit();
}

void create_operation(ncclRedOp_t* operation, void* scalar, ncclDataType_t type, ncclScalarResidence_t residence,
                      ncclComm_t comm) {
  auto& multipliers = opened(comm).multipliers;
  const size_t size = size_of(type);
  const char* const first = &required(static_cast<const char*>(scalar), "the scalar");
  const bool on_host = residence == ncclScalarHostImmediate;
  if (on_host && is_hidden_from_host(scalar))
    fail(ncclInvalidArgument, "the scalar is in device memory, not the host's");
  static std::atomic<int> last = 1 << 10;
  required(operation, "the result") = static_cast<ncclRedOp_t>(++last);
  multipliers[*operation] = {type, on_host ? nullptr : scalar, {first, first + (on_host ? size : 0)}};
}

void destroy_operation(ncclRedOp_t operation, ncclComm_t comm) {
  if (opened(comm).multipliers.erase(operation) == 0)
    fail(ncclInvalidArgument, "{} did not come from ncclRedOpCreatePreMulSum", static_cast<int>(operation));
}

}  // namespace

ENTRY(AllReduce, 6, all_reduce)
ENTRY(Reduce, 7, reduce)
ENTRY(ReduceScatter, 6, reduce_scatter)
ENTRY(Broadcast, 6, broadcast)
ENTRY(Bcast, 5, broadcast_in_place)
ENTRY(AllGather, 5, all_gather)
ENTRY(AlltoAll, 5, all_to_all)
ENTRY(Gather, 6, gather)
ENTRY(Scatter, 6, scatter)
ENTRY(Send, 5, send_to)
ENTRY(Recv, 5, receive)
ENTRY(RedOpCreatePreMulSum, 4, create_operation)
ENTRY(RedOpDestroy, 1, destroy_operation)

}  // namespace anywarp::libraries::nccl
