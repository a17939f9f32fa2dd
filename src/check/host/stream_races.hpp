// Finds uses of one piece of memory that nothing puts in order: by two streams, or by a stream and the host.
//
// To see the host's accesses, the pages of managed and pinned memory are closed to it while it has not waited for the
// work that used them.
#pragma once

#include "check/checker.hpp"
#include "check/host/host_location.hpp"
#include "check/host/stream_order.hpp"

namespace anywarp::check::host {

class StreamRaces {
 public:
  struct Access : check::Use {
    std::string actor;  // "a copy", or empty for a kernel.
    std::string kernel;
    HostStack queued_at;
    bool host_may_know = false;  // It can learn of the end by a flag or from a host function.
    bool is_hosts = false;
  };

  explicit StreamRaces(report::Sink sink) : sink_(std::move(sink)) {}

  // These two are about the current step.
  void accessed(Access access);
  void calls_host();

  void freed(uint64_t allocation);
  // After `order` has been told.
  void host_waited();
  // False if the page was not closed by us.
  bool host_faulted(uint64_t address, bool is_write, const HostStack& site);

  // A page that was opened for a harmless access is closed again after it, since the next may not be.
  bool has_pages_to_close() const { return !opened_pages_.empty(); }
  void close_pages_again();

  StreamOrder order;

 private:
  // It may stand for many steps of one chain that one call has queued.
  struct Record : Access {
    StreamOrder::Moment moment, earliest;
  };

  // Of one allocation: the accesses that the host has not waited for.
  struct History {
    device::Allocation allocation;
    bool can_be_closed = false;
    std::vector<Record> records;
    size_t most_records = 1024;  // Then they are joined.
  };

  static void open(const History& history);
  // Whether the host must keep off some part of the page.
  bool guards(uint64_t page) const;
  static void close(const History& history);
  static void close(const History& history, const Record& record);
  static void join_records(History& history);
  // `follows_earliest`: whether the later access is known to come after the first step that the record stands for.
  void judge(const History& history, const Record& earlier, const Access& later, bool follows_earliest) const;
  void report(const History& history, const Access& earlier, const Access& later, uint64_t address) const;

  report::Sink sink_;
  std::map<uint64_t, History> histories_;
  std::vector<uint64_t> opened_pages_;
  uint64_t host_steps_ = 0;
};

}  // namespace anywarp::check::host
