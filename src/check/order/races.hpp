// Two accesses to a byte race if one writes, nothing orders them, and they are not both strong.
#pragma once

#include "check/check.hpp"
#include "check/order/quick_check.hpp"

namespace anywarp::check {

struct Conflict {
  Record earlier;
  bool is_write = false;
  bool is_with_others = false;  // Not with that access, but with one that it replaced.
};

// For the lanes of one instruction that reach one array.
class RaceCheck {
 public:
  RaceCheck(const AccessEvent& event, const Target& target, Scene& scene,
            std::span<const std::unique_ptr<Check>> checks);

  void visit(const Run& run, History& history);
  // Before the page notes the run. It does without cells for as long as it can.
  void visit(const Run& run, Footprint::Page& page);

  Deed deed() const { return static_cast<Deed>((event_.is_load() ? plain_read : plain_write) + own_.is_strong()); }

 private:
  Record record_of_lane(unsigned lane) const;
  template <bool is_load>
  void visit_cells(History& history, uint64_t address, unsigned lane, unsigned elements);
  void learn(unsigned lane, Record write, Record read);
  void visit_thoroughly(unsigned lane, History& history, unsigned cell);
  void show_write(unsigned lane, Record write) const;
  Need need_of(bool is_write) const;
  bool may_overlap(Record earlier) const;
  std::optional<Conflict> conflict_with(Record earlier, bool is_write, unsigned thread) const;
  std::optional<Conflict> find_conflict(Record write, Record read, unsigned thread) const;
  Spread spread_between(Record earlier, Record later) const;
  Record standing_for(Record earlier, Record later, const BlockOrder* block) const;
  void record_write(History& history, unsigned cell, Record own) const;

  // In postponed_runs.cpp.
  bool postpone(const Run& run, Footprint::Page& page);
  void fill_cells(History& history) const;

  // In race_findings.cpp.
  void report(const Conflict& conflict, unsigned lane);
  bool is_harmless(const Conflict& conflict, unsigned lane) const;
  report::Finding describe(const Conflict& conflict, unsigned lane, Spread spread, bool is_same_value) const;
  std::string advise(const Conflict& conflict, unsigned lane, Spread spread) const;
  std::string advise_barrier(const Site& earlier) const;

  const AccessEvent& event_;
  const Target& target_;
  Scene& scene_;
  Ordering& ordering_;
  const WarpOrder& warp_;
  std::span<const std::unique_ptr<Check>> checks_;
  const CheckSet onlookers_;  // Of earlier writes.
  Record own_;
  QuickCheck quick_;
  LaneMask reported_ = 0;
};

}  // namespace anywarp::check
