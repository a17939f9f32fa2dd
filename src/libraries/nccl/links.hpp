// One rank's connections to the others. Sending never waits: what arrives is kept in a mailbox until it is taken.
// Ranks of one process write to each other's mailboxes. Others use a socket, and a thread empties it.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "libraries/nccl/network.hpp"

namespace anywarp::libraries::nccl {

enum class Kind : uint8_t {
  all_reduce,
  reduce,
  reduce_scatter,
  broadcast,
  all_gather,
  all_to_all,
  gather,
  scatter,
  send,
  receive,
  set_up
};

// The arguments of a call that all ranks must agree on.
struct Signature {
  Kind kind{};
  ncclDataType_t type{};
  ncclRedOp_t operation{};
  int root = 0;  // Or the peer.
  uint64_t count = 0;

  bool operator==(const Signature&) const = default;
};

// The first four are queues, whose messages are taken in order.
enum class Channel : uint8_t { collective, sent, awaited, set_up, receipt, probe, confession };

struct Header {
  Channel channel{};
  Signature signature;
  uint64_t seen = 0;  // In a receipt or a probe: how many of the addressee's queued messages have come.
  Secret origin{};    // In a probe: the rank that started it, and which of its waits this is.
  uint64_t wait = 0;
};

struct Message {
  Header header;
  Bytes payload;
};

struct Mailbox {
  struct Peer {
    std::array<std::deque<Message>, 4> queues;
    uint64_t arrived = 0, sent = 0, delivered = 0;
    std::deque<Header> probes;
    std::string confession;  // Its account of the call that cannot go on.
    bool is_gone = false;
  };

  explicit Mailbox(int size) : peers(size) {}

  std::mutex mutex;
  std::condition_variable changed;
  std::vector<Peer> peers;
};

class Links {
 public:
  Links(int rank, int size, bool listens);
  Links(const Links&) = delete;
  ~Links() { close(); }

  // Each rank takes these steps in order. A thread that has several ranks takes each step for all before the next.
  const Member& member() const { return member_; }
  void connect(const std::vector<Member>& members, const Secret& secret);
  void await_connections();

  // Not under the mailbox's lock.
  void send(int peer, Message message);
  void close();

  bool has_sockets() const { return listener_.has_value(); }
  Mailbox& mailbox() const { return *mailbox_; }

  const int rank, size;

 private:
  Bytes name_of(int peer) const;
  static void mark_gone(Mailbox& mailbox, int peer);
  void receive_until(const std::stop_token& stop);

  Member member_;
  Secret secret_{};
  std::shared_ptr<Mailbox> mailbox_;
  std::vector<std::shared_ptr<Mailbox>> neighbours_;  // By rank: null for another process's.
  std::mutex sending_;
  // A rank sends on the connections that the others made to it, so that its end comes after its last message.
  std::optional<Socket> listener_;
  std::vector<std::pair<int, Socket>> sources_;
  std::jthread receiver_;
};

}  // namespace anywarp::libraries::nccl
