// ZeroMQ's sockets, and how the ranks of a new communicator find each other.
#pragma once

#include <nccl.h>

#include <array>
#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace anywarp::libraries::nccl {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Bytes = std::vector<char>;

// Only a communicator's ranks know its secret, and a socket heeds nobody else.
using Secret = std::array<char, 16>;
Secret new_secret();

template <class T>
Bytes bytes_of(const T& value) {
  const auto* const first = reinterpret_cast<const char*>(&value);
  return {first, first + sizeof value};
}

// Empty if the size is wrong.
template <class T>
std::optional<T> value_of(const Bytes& bytes) {
  std::optional<T> value;
  if (bytes.size() == sizeof(T)) std::ranges::copy(bytes, reinterpret_cast<char*>(&value.emplace()));
  return value;
}

// Where a socket listens.
struct Endpoint {
  std::array<char, 80> url{};
  uint64_t network = 0;  // Tells one machine's loopback address from another's.
  bool is_loopback = true;
};

class Socket {
 public:
  // On the loopback address, unless NCCL_SOCKET_IFNAME names an interface. Each message starts with its sender's name.
  static Socket listening(Endpoint& endpoint);
  static Socket connected(const Endpoint& endpoint, const Bytes& own_name);

  void send(std::initializer_list<const Bytes*> parts) const;
  // Empty if no message has come.
  std::vector<Bytes> receive() const;
  // For a connected one: whether the other end has closed, died, or never answered. What it sent can still be received.
  bool has_lost_peer();

  static void wait_for_any(const std::vector<const Socket*>& sockets, Clock::duration patience);

 private:
  std::shared_ptr<void> socket_, monitor_;
  bool has_lost_peer_ = false;
};

// What the others need to know of a rank.
struct Member {
  Endpoint endpoint;
  Secret process{};
  uint64_t mailbox = 0, device = 0;
};

Secret this_process();
uint64_t this_machine();

// Starts a thread that collects the members, hands each the whole list, and ends.
ncclUniqueId open_meeting();

class Attendance {
 public:
  Attendance(const ncclUniqueId& id, int rank, int size, const Member& member);

  const Secret& secret() const { return secret_; }
  // By rank. Waits until all have come.
  std::vector<Member> members();

 private:
  Secret secret_;
  Socket socket_;
};

}  // namespace anywarp::libraries::nccl
