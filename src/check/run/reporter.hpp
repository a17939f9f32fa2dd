// Words and places for one launch's findings, and the folding of repeats.
#pragma once

#include <map>
#include <set>

#include "check/checker.hpp"
#include "check/run/event.hpp"
#include "debug/debug.hpp"

namespace anywarp::check {

// Ends a trial, so that the launch is run again with care.
[[noreturn]] void give_up_trial();

class Reporter {
 public:
  using Describe = std::function<report::Finding()>;

  // In a trial there is no sink, and anything to report gives the trial up.
  Reporter(const engine::Launch& launch, const report::Location& launch_site, const Sink* sink)
      : launch_(launch), launch_site_(launch_site), sink_(sink) {}

  bool is_trial() const { return !sink_; }

  static report::Location locate(std::span<const engine::Place> calls, std::string label);
  static report::Location locate(const Site& site, std::string label) { return locate(site.calls, std::move(label)); }
  // "read by thread ..." at its line.
  report::Location locate(const AccessEvent& event, unsigned lane) const;
  // "thread (3,0,0) of block (1,0,0)"
  std::string name_thread(uint64_t block, unsigned thread) const;
  std::string name_thread(const Event& event, unsigned lane) const {
    culprit_.reset();
    return name_thread(event.block.order.number, event.thread(lane));
  }

  // `what` is a literal. Calls `describe` only for the first finding with it, and with the lines of these sites.
  void report(const char* what, const Site* first, const Site* second, const Describe& describe);
  // For what a race at the site would explain.
  void report_unless_raced(const char* what, const Site& site, const Describe& describe);
  void note_race(const Site& site) { raced_.insert(&site); }
  bool has_reported(std::string_view what, const Site* first, const Site* second);
  bool has_reported_race() const { return !raced_.empty(); }
  // For a remark or a gap.
  void say(const report::Finding& about_check) const;
  void finish();

  const engine::Launch& launch() const { return launch_; }
  // Why all blocks do the same, if the kernel ignores their index; or empty.
  std::string hint_at_unread_block_index() const;

 private:
  struct Folded {
    report::Finding finding;
    uint64_t unsent = 0;
    const Site* unless_raced = nullptr;
  };

  using Key = std::tuple<uint32_t, uint32_t, std::string_view>;

  uint32_t number_lines(const Site* site);
  Key key_of(std::string_view what, const Site* first, const Site* second);
  Folded& fold(const char* what, const Site* first, const Site* second, const Describe& describe);
  void add_launch(report::Finding& finding) const;

  const engine::Launch& launch_;
  const report::Location& launch_site_;
  const Sink* sink_;
  // Sites with the same lines have the same number.
  std::unordered_map<const Site*, uint32_t> numbers_by_site_;
  std::map<std::string, uint32_t> numbers_by_lines_;
  std::map<Key, Folded> folded_;
  std::set<const Site*> raced_;
  // Of the threads that a finding names, the one whose event it is, or else the first.
  mutable std::optional<debug::Thread> culprit_;
};

}  // namespace anywarp::check
