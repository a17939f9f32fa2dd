#include "libraries/nccl/links.hpp"

#include <map>
#include <set>

#include "libraries/common/call.hpp"

namespace anywarp::libraries::nccl {
namespace {

std::mutex mailboxes_mutex;

auto& mailboxes() {
  static auto& instance = *new std::map<uint64_t, std::weak_ptr<Mailbox>>;
  return instance;
}

bool is_queued(Channel channel) { return channel < Channel::receipt; }

void deliver(Mailbox& mailbox, int sender, Message message) {
  const std::lock_guard lock(mailbox.mutex);
  Mailbox::Peer& peer = mailbox.peers[sender];
  const Header header = message.header;
  if (header.channel == Channel::receipt) peer.delivered = header.seen;
  if (header.channel == Channel::confession) peer.confession.assign(message.payload.begin(), message.payload.end());
  if (header.channel == Channel::probe) {
    std::erase_if(peer.probes, [&](const Header& older) { return older.origin == header.origin; });
    peer.probes.push_back(header);
  }
  if (is_queued(header.channel)) {
    peer.queues[static_cast<int>(header.channel)].push_back(std::move(message));
    ++peer.arrived;
  }
  mailbox.changed.notify_all();
}

// The same for two ranks only if they share a GPU. A process's only device is its own, as on a machine to itself.
uint64_t identity_of_device() {
  int device = 0;
  cudaDeviceProp properties{};
  if (cudaGetDevice(&device) != cudaSuccess || cudaGetDeviceProperties(&properties, device) != cudaSuccess)
    throw RuntimeFailure{};
  const char* count = std::getenv("ANYWARP_DEVICES");
  const Bytes place =
      count && std::strtol(count, nullptr, 10) > 1 ? bytes_of(this_machine()) : bytes_of(this_process());
  return std::hash<std::string>()(std::string(place.begin(), place.end()).append(properties.uuid.bytes, 16));
}

}  // namespace

Links::Links(int rank, int size, bool listens)
    : rank(rank), size(size), mailbox_(std::make_shared<Mailbox>(size)), neighbours_(size) {
  member_.process = this_process();
  member_.device = identity_of_device();
  if (listens) listener_ = Socket::listening(member_.endpoint);
  const std::lock_guard lock(mailboxes_mutex);
  static uint64_t last = 0;
  std::erase_if(mailboxes(), [](const auto& entry) { return entry.second.expired(); });
  mailboxes()[member_.mailbox = ++last] = mailbox_;
}

// ZeroMQ keeps names that start with a zero for itself.
Bytes Links::name_of(int peer) const {
  const std::string name = fmt::format("{}:", peer).append(secret_.begin(), secret_.end());
  return {name.begin(), name.end()};
}

void Links::connect(const std::vector<Member>& members, const Secret& secret) {
  secret_ = secret;
  std::map<uint64_t, int> users;
  for (int peer = 0; peer < size; ++peer) {
    if (const auto [user, is_first] = users.emplace(members[peer].device, peer); !is_first)
      fail(ncclInvalidUsage, "ranks {} and {} use the same device: give each its own with cudaSetDevice", user->second,
           peer);
  }
  for (int peer = 0; peer < size; ++peer) {
    if (members[peer].process == member_.process) {
      const std::lock_guard lock(mailboxes_mutex);
      neighbours_[peer] = mailboxes()[members[peer].mailbox].lock();
      if (!neighbours_[peer]) fail(ncclRemoteError, "rank {} has given up", peer);
    } else {
      const Bytes greeting;
      sources_.emplace_back(peer, Socket::connected(members[peer].endpoint, name_of(rank))).second.send({&greeting});
    }
  }
  if (sources_.empty()) listener_.reset();
}

void Links::await_connections() {
  if (sources_.empty()) return;
  std::set<Bytes> missing;
  for (const auto& [peer, socket] : sources_) missing.insert(name_of(peer));
  while (!missing.empty()) {
    for (auto& [peer, socket] : sources_) {
      if (socket.has_lost_peer()) fail(ncclRemoteError, "rank {} has ended, or cannot be reached", peer);
    }
    Socket::wait_for_any({&*listener_}, 100ms);
    if (const std::vector<Bytes> parts = listener_->receive(); !parts.empty()) missing.erase(parts[0]);
  }
  receiver_ = std::jthread([this](const std::stop_token& stop) { receive_until(stop); });
}

void Links::send(int peer, Message message) {
  const std::lock_guard sending(sending_);
  if (is_queued(message.header.channel)) {
    const std::lock_guard lock(mailbox_->mutex);
    ++mailbox_->peers[peer].sent;
    mailbox_->peers[peer].delivered += neighbours_[peer] != nullptr;
  }
  if (neighbours_[peer]) {
    deliver(*neighbours_[peer], rank, std::move(message));
  } else if (listener_) {
    const Bytes name = name_of(peer), header = bytes_of(message.header);
    listener_->send({&name, &header, &message.payload});
  }
}

void Links::mark_gone(Mailbox& mailbox, int peer) {
  const std::lock_guard lock(mailbox.mutex);
  mailbox.peers[peer].is_gone = true;
  mailbox.changed.notify_all();
}

void Links::receive_until(const std::stop_token& stop) try {
  std::vector<const Socket*> sockets;
  sockets.reserve(sources_.size());
  for (const auto& [peer, socket] : sources_) sockets.push_back(&socket);
  for (; !stop.stop_requested(); Socket::wait_for_any(sockets, 50ms)) {
    for (auto& [peer, socket] : sources_) {
      const bool is_lost = socket.has_lost_peer();
      for (std::vector<Bytes> parts; (parts = socket.receive()).size() == 2;) {
        const std::optional<Header> header = value_of<Header>(parts[0]);
        if (!header) continue;
        // The receipt goes first, since this process may end as soon as it has the message.
        if (is_queued(header->channel))
          send(peer, {{.channel = Channel::receipt, .seen = mailbox_->peers[peer].arrived + 1}});
        deliver(*mailbox_, peer, {*header, std::move(parts[1])});
      }
      if (is_lost) mark_gone(*mailbox_, peer);
    }
  }
} catch (...) {
  for (const auto& [peer, socket] : sources_) mark_gone(*mailbox_, peer);
}

void Links::close() {
  receiver_ = {};
  const std::lock_guard sending(sending_);
  for (std::shared_ptr<Mailbox>& neighbour : neighbours_) {
    if (neighbour) mark_gone(*std::exchange(neighbour, nullptr), rank);
  }
  listener_.reset();
  sources_.clear();
}

}  // namespace anywarp::libraries::nccl
