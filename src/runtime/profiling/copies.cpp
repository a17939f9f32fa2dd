#include "runtime/profiling/copies.hpp"

#include <utility>

#include "check/host/host_location.hpp"
#include "report/profile/h100.hpp"
#include "support/cache.hpp"
#include "support/sizes.hpp"

namespace anywarp::runtime::profiling {
namespace {

using device::Footprint;
using device::MemoryKind;

// Fewer bytes may be equal by chance.
constexpr uint64_t least_telling_bytes = 256;
constexpr size_t most_remembered = 4096;

uint64_t bytes_of(const Footprint& place) { return place.width * place.height * place.depth; }

std::optional<MemoryKind> memory_kind_of(const Footprint& place) {
  const auto allocation = device::memory().find(place.address);
  return allocation && !allocation->is_freed ? std::optional(allocation->kind) : std::nullopt;
}

bool is_on_device(const Footprint& place) {
  const auto kind = memory_kind_of(place);
  return kind == MemoryKind::device || kind == MemoryKind::managed;
}

// Empty for contents that say nothing of where they came from, such as zeros.
std::string digest_of(const Footprint& place) {
  if (bytes_of(place) < least_telling_bytes || memory_kind_of(place) != MemoryKind::device) return {};
  std::string digest;
  bool is_constant = true;
  for (uint64_t index = 0; index < place.height * place.depth; ++index) {
    const std::string_view row(reinterpret_cast<char*>(device::address_space().bytes_at(place.row(index))),
                               place.width);
    is_constant = is_constant && row.substr(1) == row.substr(0, row.size() - 1);
    digest = cache::digest({digest, row});
  }
  return is_constant ? "" : digest;
}

}  // namespace

report::TimelineStep Copies::begin(const Footprint& to, const Footprint* from, report::Profile& profile) {
  using namespace report::h100;
  const uint64_t bytes = bytes_of(to);
  const auto step = [&](const char* kind, const char* words, double seconds) {
    return report::TimelineStep{.kind = kind, .name = describe_size(bytes) + words, .seconds = seconds};
  };
  if (!from) return step("fill", " filled", bytes / memory_bytes);
  const bool to_device = is_on_device(to);
  if (to_device == is_on_device(*from)) {
    return to_device ? step("device-copy", " within the device", 2 * bytes / memory_bytes)
                     : step("host-copy", " within the host", 0);
  }
  report::Location site = check::host::HostStack::here().location("copied here");
  profile.add(report::CopyProfile{.site = site, .to_device = to_device, .count = 1, .bytes = bytes});
  if (to_device) {
    const auto earlier = uploads_.find(to.address);
    const bool is_kept = earlier != uploads_.end() && earlier->second == digest_of(to);
    unsettled_ = {to, std::move(site), is_kept ? earlier->second : ""};
    return step("to-device", " to the device", bytes / link_bytes);
  }
  if (downloads_.size() == most_remembered) downloads_.clear();
  if (std::string digest = digest_of(*from); !digest.empty()) downloads_[std::move(digest)] = std::move(site);
  return step("to-host", " to the host", bytes / link_bytes);
}

void Copies::settle(report::Profile& profile) {
  const std::optional<Upload> upload = std::exchange(unsettled_, std::nullopt);
  const std::string digest = upload ? digest_of(upload->to) : "";
  if (digest.empty()) return;
  const uint64_t bytes = bytes_of(upload->to);
  if (const auto fetch = downloads_.find(digest); fetch != downloads_.end()) {
    profile.add(report::CopyProfile{
        .site = upload->site, .round_trips = 1, .round_trip_bytes = bytes, .fetch_site = fetch->second});
    downloads_.erase(fetch);
  } else if (digest == upload->kept) {
    profile.add(report::CopyProfile{.site = upload->site, .repeats = 1, .repeated_bytes = bytes});
  }
  if (uploads_.size() == most_remembered) uploads_.clear();
  uploads_[upload->to.address] = digest;
}

}  // namespace anywarp::runtime::profiling
