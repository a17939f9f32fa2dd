// What all checks of one worker's share of a launch have in common.
#pragma once

#include "check/run/reporter.hpp"

namespace anywarp::check {

struct Scene {
  const engine::Launch& launch;
  const WatchedKernel& kernel;
  Sites sites;
  Reporter reporter;
  Ordering ordering;
  std::vector<std::unique_ptr<BlockState>> blocks;  // By slot. Some are over, and have no home.
  std::map<std::pair<const Target*, Manner>, std::pair<const Site*, const Site*>> first_races_in_flight;

  const Site& site_of(Record record) const { return sites[ordering.time.site_of(record)]; }
  // "thread (3,0,0) of block (1,0,0)"
  std::string name_thread(Record record) const {
    return reporter.name_thread(ordering.time.block_of(record), record.thread);
  }
};

}  // namespace anywarp::check
