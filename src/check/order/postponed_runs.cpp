// Most of global memory is only read, or each byte is used by one thread. The bits of the footprint show that, so a
// page just lists its runs, and gets cells when two of them meet.
#include "check/order/races.hpp"

namespace anywarp::check {
namespace {

using Postponed = History::Postponed;

constexpr size_t most_postponed = 256, most_searched = 64;

// Whether the latest run that used any of these bytes is this one's twin, as in `y[i] += x`.
bool repeats_sole_run(const std::vector<Postponed>& runs, const Postponed& own, uint64_t entered) {
  const auto end_of = [](const Postponed& run) { return run.offset + run.elements * run.bytes; };
  for (size_t back = 1; back <= std::min(runs.size(), most_searched); ++back) {
    const Postponed& run = runs[runs.size() - back];
    if (run.offset >= end_of(own) || own.offset >= end_of(run)) continue;
    return run.is_sole && run.first.clock >= entered && run.first.thread == own.first.thread &&
           std::tie(run.offset, run.bytes, run.lanes) == std::tie(own.offset, own.bytes, own.lanes);
  }
  return false;
}

}  // namespace

void RaceCheck::visit(const Run& run, Footprint::Page& page) {
  if (!page.history.uses_cells) {
    if (postpone(run, page)) return;
    fill_cells(page.history);
  }
  visit(run, page.history);
}

bool RaceCheck::postpone(const Run& run, Footprint::Page& page) {
  const bool is_load = event_.is_load(), is_one_each = run.lanes == run.elements;
  if (event_.traits.is_strong || (!is_load && !is_one_each)) return false;
  History& history = page.history;
  const unsigned offset = run.address % page_bytes, bytes = run.elements * event_.access.bytes;
  const bool was_written = page.overlaps(plain_write, offset, bytes);
  const bool was_used = was_written || page.overlaps(plain_read, offset, bytes);
  Postponed own{record_of_lane(run.lane),
                static_cast<uint16_t>(offset),
                static_cast<uint8_t>(event_.access.bytes),
                run.lanes,
                run.elements,
                event_.access.issuer.has_value(),
                !is_load,
                is_one_each && own_.manner == Manner::plain};
  if (was_written || (was_used && !is_load)) {
    const bool is_watched = was_written && onlookers_ != 0;
    if (is_watched || history.has_lost_reads || !own.is_sole ||
        !repeats_sole_run(history.postponed, own, ordering_.time.entered()))
      return false;
  } else {
    own.is_sole &= !was_used;
  }
  if (history.postponed.size() < most_postponed) {
    history.postponed.push_back(own);
    return true;
  }
  // A page that a block reads so often is hardly ever written. A trial can bet on that.
  if (!is_load || page.has(plain_write) || !scene_.reporter.is_trial()) return false;
  history.has_lost_reads = true;
  return true;
}

void RaceCheck::fill_cells(History& history) const {
  if (history.has_lost_reads) give_up_trial();
  history.uses_cells = true;
  for (const Postponed& run : std::exchange(history.postponed, {})) {
    const BlockOrder* block = nullptr;
    const uint64_t number =
        run.is_write || run.first.clock < quick_.since ? UINT64_MAX : ordering_.time.block_of(run.first);
    for (size_t slot = 0; number != UINT64_MAX && !block && slot < scene_.blocks.size(); ++slot) {
      const BlockState* each = scene_.blocks[slot].get();
      if (each && each->home && each->order.number == number) block = &each->order;
    }
    history.fit(run.bytes);
    uint64_t* const cells = history.own_cells(run.is_write) + (run.offset >> history.shift());
    const unsigned cells_of_lane = run.bytes >> history.shift();
    for (unsigned lane = 0; lane < run.lanes; ++lane) {
      Record record = run.first;
      record.thread += run.has_one_thread ? 0 : lane;
      for (uint64_t& cell : std::span(cells + lane % run.elements * cells_of_lane, cells_of_lane))
        cell = word_of(run.is_write ? record : standing_for(record_of(cell), record, block));
    }
  }
}

}  // namespace anywarp::check
