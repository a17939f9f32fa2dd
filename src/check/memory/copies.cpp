#include "check/memory/copies.hpp"

#include <fmt/core.h>

#include <bit>

namespace anywarp::check {
namespace {

struct Gap {
  uint64_t begin = 0, end = 0;
};

// Padding either is shorter than the member that it aligns, or fills up each of a row of structs with an alignas.
std::optional<Gap> find_missing_results(const Region& region, uint64_t begin, uint64_t end) {
  const WrittenBytes& written = *region.written;
  std::optional<Gap> first;
  uint64_t gaps = 0;
  bool all_end_structs = true;
  for (Gap gap{0, begin}; (gap.begin = written.find(gap.end, end, false)) != end;) {
    gap.end = written.find(gap.begin, end, true);
    const uint64_t length = gap.end - gap.begin, alignment = std::bit_ceil(length + 1);
    if (gap.begin == begin || length >= largest_aligned_struct) return first ? first : gap;
    if (length < region.stores.widest_scalar && gap.end % alignment == 0) continue;
    all_end_structs &= gap.end % std::max<uint64_t>(alignment, 16) == 0;
    if (gaps++ == 0) first = gap;
  }
  const uint64_t largest_struct = gaps == 1 ? longest_padding : largest_aligned_struct;
  return all_end_structs && end - begin <= gaps * largest_struct ? std::nullopt : first;
}

void judge_download(const Region& source, uint64_t begin, uint64_t end, const report::Location& site,
                    const Sink& sink) {
  const std::optional<Gap> gap = find_missing_results(source, begin, end);
  if (!gap) return;
  report::Finding finding{
      .kind = "uninitialized",
      .message = fmt::format("bytes {} to {} of {} are copied to the host, but nothing wrote them", gap->begin,
                             gap->end - 1, source.name()),
      .locations = {site},
      .help = "check that the kernel ran and writes every element, or copy only the part that it fills",
      .key = "uninitialized copy " + report::key_of(site)};
  finding.locations[0].label = "copied here";
  source.add_origin(finding);
  explain_shortfall(source, finding);
  sink(finding);
}

}  // namespace

void explain_shortfall(const Region& region, report::Finding& finding) {
  const WrittenBytes& written = *region.written;
  const uint64_t size = region.allocation.bytes, filled = written.find(0, size, false);
  if (filled == 0 || written.find(filled, size, true) != size) return;
  const Stores& stores = region.stores;
  if (stores.latest_threads * stores.latest_bytes == filled && stores.latest_total == filled) {
    finding.notes.push_back(fmt::format("the grid that wrote it covers {} of {} elements", stores.latest_threads,
                                        size / stores.latest_bytes));
    finding.help = "round the number of blocks up: (n + threads - 1) / threads";
    return;
  }
  finding.notes.push_back(fmt::format("only the first {} of its {} bytes were written", filled, size));
  if (size % filled == 0 && size / filled <= 16 && (size / filled % 4 == 0 || size == 2 * filled) &&
      stores.latest_threads == 0) {
    finding.help = "a copy or fill seems to be sized in elements, not bytes: multiply by sizeof";
  }
}

void follow_copy(Allocations& allocations, uint64_t to, uint64_t from, uint64_t bytes, const report::Location& site,
                 const Sink& sink) {
  const RegionPtr source = allocations.holding(from), destination = allocations.holding(to);
  if (!source || source->allocation.is_written || source->allocation.is_host_visible) {
    if (destination) destination->mark_written(to, bytes);
    return;
  }
  const uint64_t begin = from - source->shadow_start(), end = begin + bytes;
  if (!destination || destination->allocation.is_host_visible) return judge_download(*source, begin, end, site, sink);
  if (destination->allocation.is_written) return;
  destination->stores.widest_scalar = std::max(destination->stores.widest_scalar, source->stores.widest_scalar);
  const WrittenBytes& written = *source->written;
  const uint64_t shift = to - destination->shadow_start() - begin;
  destination->written_until = std::min(destination->written_until, to);
  bool is_written = true;
  for (uint64_t at = begin; at != end; is_written = !is_written) {
    const uint64_t change = written.find(at, end, !is_written);
    destination->written->assign(at + shift, change - at, is_written);
    at = change;
  }
}

}  // namespace anywarp::check
