#include "libraries/nccl/network.hpp"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <sys/random.h>
#include <unistd.h>
#include <zmq.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <ranges>
#include <thread>

#include "libraries/common/call.hpp"

namespace anywarp::libraries::nccl {
namespace {

struct Process {
  pid_t id = getpid();
  Secret name = new_secret();
  void* zeromq = nullptr;
};

std::mutex process_mutex;

// A program may fork after ncclGetUniqueId, and the child cannot use its parent's sockets.
Process& process() {
  static Process own;
  if (own.id != getpid()) own = {};
  return own;
}

void expect(bool has_succeeded, const char* action) {
  if (!has_succeeded) fail(ncclSystemError, "cannot {}: {}", action, zmq_strerror(zmq_errno()));
}

void set_option(void* socket, int option, int value) { zmq_setsockopt(socket, option, &value, sizeof value); }

std::shared_ptr<void> open_socket(int type) {
  const std::lock_guard lock(process_mutex);
  void*& context = process().zeromq;
  if (!context) zmq_ctx_set(context = zmq_ctx_new(), ZMQ_MAX_SOCKETS, 1 << 15);
  void* const socket = zmq_socket(context, type);
  expect(socket != nullptr, "open a socket");
  // Queues have no limit, so that sending never waits. A machine that falls silent is given up after half a minute.
  for (const auto& [option, value] : {std::pair{ZMQ_SNDHWM, 0},
                                      {ZMQ_RCVHWM, 0},
                                      {ZMQ_LINGER, 1000},
                                      {ZMQ_TCP_KEEPALIVE, 1},
                                      {ZMQ_TCP_KEEPALIVE_IDLE, 10},
                                      {ZMQ_TCP_KEEPALIVE_INTVL, 5},
                                      {ZMQ_TCP_KEEPALIVE_CNT, 4},
                                      {ZMQ_CONNECT_TIMEOUT, 30000}})
    set_option(socket, option, value);
  return {socket, zmq_close};
}

// As NCCL reads it: starts of names, or with = whole names, which ^ turns into those to avoid.
bool is_chosen(std::string_view name, std::string_view setting) {
  const bool avoids = setting.starts_with('^');
  setting.remove_prefix(avoids);
  const bool is_exact = setting.starts_with('=');
  setting.remove_prefix(is_exact);
  return avoids != std::ranges::any_of(std::views::split(setting, ','), [&](auto part) {
           const std::string_view word(part.begin(), part.end());
           return is_exact ? name == word : name.starts_with(word);
         });
}

std::string own_address() {
  const char* setting = std::getenv("NCCL_SOCKET_IFNAME");
  if (!setting || *setting == '\0') return "127.0.0.1";
  ifaddrs* all = nullptr;
  expect(getifaddrs(&all) == 0, "list the network's interfaces");
  std::string chosen;
  for (const ifaddrs* each = all; each; each = each->ifa_next) {
    if (!each->ifa_addr || each->ifa_addr->sa_family != AF_INET || !(each->ifa_flags & IFF_UP)) continue;
    if (!is_chosen(each->ifa_name, setting) || !(chosen.empty() || chosen.starts_with("127."))) continue;
    std::array<char, INET_ADDRSTRLEN> text{};
    chosen = inet_ntop(AF_INET, &reinterpret_cast<sockaddr_in*>(each->ifa_addr)->sin_addr, text.data(), text.size());
  }
  freeifaddrs(all);
  if (chosen.empty())
    fail(ncclSystemError, "NCCL_SOCKET_IFNAME is '{}', which names no interface with an IPv4 address", setting);
  return chosen;
}

std::vector<Bytes> receive_from(void* socket) {
  std::vector<Bytes> parts;
  zmq_msg_t part;
  zmq_msg_init(&part);
  while (zmq_msg_recv(&part, socket, ZMQ_DONTWAIT) >= 0) {
    const auto* const first = static_cast<const char*>(zmq_msg_data(&part));
    parts.emplace_back(first, first + zmq_msg_size(&part));
    if (zmq_msg_more(&part) == 0) break;
  }
  zmq_msg_close(&part);
  return parts;
}

constexpr uint64_t meeting_mark = 0x7072617779'6e61;

struct Invitation {
  uint64_t mark = meeting_mark;
  Secret secret = new_secret();
  Endpoint endpoint;
};
static_assert(sizeof(Invitation) <= sizeof(ncclUniqueId));

struct Arrival {
  Secret secret;
  int rank, size;
  Member member;
};

// Each guest gets a complaint, which is empty if all is well, and the members.
void hold_meeting(const Socket& socket, const Secret& secret) {
  std::vector<Bytes> guests;
  std::map<int, Arrival> arrivals;
  std::string complaint;
  while (complaint.empty() && (arrivals.empty() || std::ssize(arrivals) < arrivals.begin()->second.size)) {
    Socket::wait_for_any({&socket}, 1h);
    const std::vector<Bytes> parts = socket.receive();
    const auto arrival = parts.size() == 2 ? value_of<Arrival>(parts[1]) : std::nullopt;
    if (!arrival || arrival->secret != secret) continue;
    guests.push_back(parts[0]);
    if (!arrivals.empty() && arrival->size != arrivals.begin()->second.size) {
      complaint = fmt::format("rank {} counts {} ranks, and rank {} counts {}", arrival->rank, arrival->size,
                              arrivals.begin()->first, arrivals.begin()->second.size);
    }
    if (!arrivals.emplace(arrival->rank, *arrival).second)
      complaint = fmt::format("two callers have rank {}", arrival->rank);
  }
  const Bytes text(complaint.begin(), complaint.end());
  Bytes members;
  for (const auto& [rank, arrival] : arrivals) std::ranges::copy(bytes_of(arrival.member), std::back_inserter(members));
  for (const Bytes& guest : guests) socket.send({&guest, &text, &members});
}

}  // namespace

Secret new_secret() {
  Secret secret{};
  expect(getentropy(secret.data(), secret.size()) == 0, "get random bytes");
  return secret;
}

Secret this_process() {
  const std::lock_guard lock(process_mutex);
  return process().name;
}

uint64_t this_machine() {
  std::string boot;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
  std::error_code ignored;
  return std::hash<std::string>()(boot + std::filesystem::read_symlink("/proc/self/ns/net", ignored).string());
}

Socket Socket::listening(Endpoint& endpoint) {
  Socket made;
  made.socket_ = open_socket(ZMQ_ROUTER);
  constexpr int64_t longest_greeting = 4096;  // It is sent nothing else.
  zmq_setsockopt(made.socket_.get(), ZMQ_MAXMSGSIZE, &longest_greeting, sizeof longest_greeting);
  const std::string address = own_address();
  expect(zmq_bind(made.socket_.get(), fmt::format("tcp://{}:*", address).c_str()) == 0, "listen");
  size_t length = endpoint.url.size();
  zmq_getsockopt(made.socket_.get(), ZMQ_LAST_ENDPOINT, endpoint.url.data(), &length);
  endpoint.network = this_machine();
  endpoint.is_loopback = address.starts_with("127.");
  return made;
}

Socket Socket::connected(const Endpoint& endpoint, const Bytes& own_name) {
  if (endpoint.is_loopback && endpoint.network != this_machine()) {
    fail(ncclSystemError,
         "a rank on another machine listens on its loopback address: name an interface in NCCL_SOCKET_IFNAME, for all "
         "ranks");
  }
  Socket made;
  made.socket_ = open_socket(ZMQ_DEALER);
  made.monitor_ = open_socket(ZMQ_PAIR);
  static std::atomic<uint64_t> monitors;
  const std::string watch = fmt::format("inproc://monitor-{}", ++monitors);
  if (!own_name.empty()) zmq_setsockopt(made.socket_.get(), ZMQ_ROUTING_ID, own_name.data(), own_name.size());
  // The first loss ends the connection, so it is hardly ever tried again.
  set_option(made.socket_.get(), ZMQ_RECONNECT_IVL, INT_MAX / 4);
  expect(
      zmq_socket_monitor(made.socket_.get(), watch.c_str(), ZMQ_EVENT_DISCONNECTED | ZMQ_EVENT_CONNECT_RETRIED) == 0 &&
          zmq_connect(made.monitor_.get(), watch.c_str()) == 0 &&
          zmq_connect(made.socket_.get(), std::string(endpoint.url.data(), endpoint.url.size()).c_str()) == 0,
      "connect");
  // ZeroMQ's thread would wait for ever to tell a monitor that has closed.
  made.socket_ = {made.socket_.get(),
                  [socket = made.socket_, monitor = made.monitor_](void* own) { zmq_socket_monitor(own, nullptr, 0); }};
  return made;
}

void Socket::send(std::initializer_list<const Bytes*> parts) const {
  size_t left = parts.size();
  for (const Bytes* part : parts) {
    const int flags = --left != 0 ? ZMQ_SNDMORE : 0;
    while (zmq_send(socket_.get(), part->data(), part->size(), flags) < 0) expect(zmq_errno() == EINTR, "send");
  }
}

std::vector<Bytes> Socket::receive() const { return receive_from(socket_.get()); }

bool Socket::has_lost_peer() { return has_lost_peer_ |= !receive_from(monitor_.get()).empty(); }

void Socket::wait_for_any(const std::vector<const Socket*>& sockets, Clock::duration patience) {
  std::vector<zmq_pollitem_t> items;
  for (const Socket* each : sockets) {
    items.push_back({each->socket_.get(), 0, ZMQ_POLLIN, 0});
    if (each->monitor_) items.push_back({each->monitor_.get(), 0, ZMQ_POLLIN, 0});
  }
  zmq_poll(items.data(), static_cast<int>(items.size()), patience / 1ms);
}

ncclUniqueId open_meeting() {
  Invitation invitation;
  std::thread(hold_meeting, Socket::listening(invitation.endpoint), invitation.secret).detach();
  ncclUniqueId id{};
  std::memcpy(&id, &invitation, sizeof invitation);
  return id;
}

Attendance::Attendance(const ncclUniqueId& id, int rank, int size, const Member& member) {
  const Invitation invitation = *value_of<Invitation>({id.internal, id.internal + sizeof(Invitation)});
  if (invitation.mark != meeting_mark) fail(ncclInvalidArgument, "the id did not come from ncclGetUniqueId");
  secret_ = invitation.secret;
  socket_ = Socket::connected(invitation.endpoint, {});
  const Bytes arrival = bytes_of(Arrival{secret_, rank, size, member});
  socket_.send({&arrival});
}

std::vector<Member> Attendance::members() {
  for (const Clock::time_point start = Clock::now(); Clock::now() - start < 10min;
       Socket::wait_for_any({&socket_}, 1s)) {
    const bool is_lost = socket_.has_lost_peer();
    const std::vector<Bytes> parts = socket_.receive();
    if (parts.size() == 2) {
      if (!parts[0].empty()) fail(ncclInvalidUsage, "{}", std::string_view(parts[0].data(), parts[0].size()));
      std::vector<Member> members(parts[1].size() / sizeof(Member));
      std::copy_n(parts[1].data(), members.size() * sizeof(Member), reinterpret_cast<char*>(members.data()));
      return members;
    }
    if (is_lost)
      fail(ncclRemoteError, "the id has been used, or the process that made it has ended or cannot be reached");
  }
  fail(ncclRemoteError, "not all ranks have come within ten minutes");
}

}  // namespace anywarp::libraries::nccl
