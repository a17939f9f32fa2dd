#include "check/host/call_mistakes.hpp"

#include "check/host/check.hpp"
#include "check/host/host_heap.hpp"

namespace anywarp::check::host {
namespace {

bool starts_with_any(std::string_view call, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(names, [&](std::string_view name) { return call.starts_with(name); });
}

bool is_free(std::string_view call) { return starts_with_any(call, {"cudaFree", "cuMemFree", "cudaHostUnregister"}); }

void report_bad_copy(const std::string& message, const char* help, const HostStack& site, const report::Sink& sink) {
  sink({.kind = "bad-copy",
        .message = message,
        .locations = {site.location("copied here")},
        .help = help,
        .key = "bad-copy" + site.key()});
}

void check_host_side(const device::Footprint& side, bool is_destination, const HostStack& site,
                     const report::Sink& sink) {
  if (side.address == 0 || device::memory().find(side.address)) return;
  const uint64_t bytes = side.row(side.height * side.depth - 1) + side.width - side.address;
  const bool is_there = is_mapped(side.address, bytes);
  if (is_there && !overruns_heap_block(side.address, bytes)) return;
  report_bad_copy(
      fmt::format("a copy {} {} bytes of host memory, which is more than the buffer holds",
                  is_destination ? "writes" : "reads", bytes),
      "give the host's buffer as many bytes as the copy: malloc counts bytes, and new and std::vector count elements",
      site, sink);
  if (is_destination || !is_there) throw device::Failure{cudaErrorInvalidValue, ""};
}

void report_misuse(std::string_view call, const device::Failure& failure, const Lifetimes& lifetimes,
                   const report::Sink& sink) {
  const HostStack site = HostStack::here();
  report::Finding finding{.kind = "bad-copy",
                          .message = fmt::format("{} failed: {}", call, failure.cause_without_addresses()),
                          .locations = {site.location("called here")},
                          .help =
                              "the call does nothing: give the destination first, a size in bytes that fits both "
                              "sides, and the matching direction"};
  const Lifetime* lifetime = lifetimes.find(reinterpret_cast<uint64_t>(failure.subject.value_or(nullptr)));
  if (lifetime) lifetime->add_locations(finding);
  if (is_free(call)) {
    finding.kind = "bad-free";
    finding.help = "free each allocation once, by its start, with the call that matches the one that made it";
    if (lifetime && lifetime->freed_at)
      finding.message = fmt::format("{} is given memory that was freed already", call);
  } else if (lifetime && lifetime->freed_at) {
    finding.kind = "use-after-free";
    finding.message = fmt::format("{} is given an allocation of {} bytes after it was freed", call, lifetime->bytes);
    finding.help = "free it later, or look for a copy of the pointer that was kept when the memory was freed";
  }
  finding.key = finding.kind + site.key();
  sink(finding);
}

// For what a GPU's runtime lets pass: sides that overlap, and overruns of the host's own memory. Throws Failure if the
// copy would wreck the process.
void check_copy(const device::Footprint& to, const device::Footprint& from, const HostStack& site,
                const report::Sink& sink) {
  check_host_side(to, true, site, sink);
  check_host_side(from, false, site, sink);
  const uint64_t distance = std::max(to.address, from.address) - std::min(to.address, from.address);
  if (distance == 0 || distance >= to.width) return;
  report_bad_copy(fmt::format("the two sides of a copy of {} bytes overlap, so its result is undefined", to.width),
                  "copy through a second buffer", site, sink);
}

class CallMistakes final : public Check {
 public:
  using Check::Check;

  void transfers(const Step& step, const device::Footprint& to, const device::Footprint* from) override {
    if (from) check_copy(to, *from, step.site, program_.sink);
  }

  // A null pointer that a failed allocation explains is an ignored error.
  void call_failed(std::string_view call, const device::Failure& failure) override {
    if (is_misuse(call, failure) && !(failure.subject == nullptr && program_.has_failed_allocation))
      report_misuse(call, failure, program_.lifetimes, program_.sink);
  }
};

const Registration<CallMistakes> call_mistakes;

}  // namespace

bool is_misuse(std::string_view call, const device::Failure& failure) {
  constexpr cudaError_t codes[] = {cudaErrorInvalidValue, cudaErrorInvalidPitchValue, cudaErrorInvalidSymbol,
                                   cudaErrorInvalidMemcpyDirection, cudaErrorHostMemoryNotRegistered};
  return std::ranges::count(codes, failure.code) != 0 &&
         (is_free(call) || starts_with_any(call, {"cudaMemcpy", "cudaMemset", "cuMemcpy", "cuMemset"}));
}

}  // namespace anywarp::check::host
