// The footprint of a whole launch, to which workers add at once. In a trial it also keeps what the launch overwrites.
#pragma once

#include <atomic>
#include <mutex>

#include "check/checker.hpp"
#include "check/memory/footprint.hpp"

namespace anywarp::check {

class Ledger {
  struct Page;

 public:
  // One worker's way in, which remembers the pages that it has used lately.
  class Clerk {
   public:
    explicit Clerk(Ledger& ledger) : ledger_(ledger) {}

    // Before a block's first write to the page around this address, which lies at `place` in this process.
    void save(uint64_t address, uint64_t place);
    // False if the footprint and an earlier one have bytes in common that they may not both use.
    bool add(const Footprint& footprint);

   private:
    Page& page(uint64_t number);

    Ledger& ledger_;
    std::array<Page*, 128> recent_{};
  };

  // The rest is for when no worker adds any more.
  void restore() const;
  // In ascending order, with ordinals in the place of lines.
  std::vector<Use::Range> ranges_of(Deed deed) const;

 private:
  struct Page {
    ~Page();

    uint64_t number = 0;
    std::mutex mutex;
    std::array<std::unique_ptr<Plane>, deed_count> planes;
    std::byte* place = nullptr;
    std::unique_ptr<std::byte[]> saved;
  };

  struct Shard {
    std::mutex mutex;
    std::unordered_map<uint64_t, Page> pages;
    std::atomic<unsigned> deeds{0};  // A bit for each that some page has.
  };

  Shard& shard_of(uint64_t number) { return shards_[number / 4 % shards_.size()]; }

  std::array<Shard, 16> shards_;
};

}  // namespace anywarp::check
