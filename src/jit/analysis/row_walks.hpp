// Loops in which each thread walks along a row of its own, so that several rounds' elements lie side by side.
#pragma once

#include "jit/analysis/evolution.hpp"
#include "jit/analysis/shapes.hpp"

namespace anywarp::jit {

struct RowWalk {
  struct Access {
    llvm::CallInst* call;
    ptx::Space space;
    bool is_store;
    int64_t bytes;
    const llvm::SCEV* start = nullptr;  // Of its offset. Null unless each round adds `step`.
    int64_t step = 0;
    bool is_joined = false;
  };

  const llvm::Loop* loop;
  const llvm::SCEV* repeats;  // One less than its rounds.
  unsigned joined_rounds;
  std::vector<Access> accesses;  // In the order that they run.

  // Whether joining could change what one of them reads, or which one writes last.
  static bool may_conflict(const Access& a, const Access& b);
};

class RowWalks {
 public:
  RowWalks(const Unit& unit, const Shapes& shapes);

  Evolution evolution;
  std::vector<RowWalk> walks;

 private:
  std::optional<RowWalk> find(const llvm::Loop& loop);
  std::optional<RowWalk::Access> describe(const llvm::Loop& loop, llvm::CallInst& call, const Primitive& primitive);

  const Unit& unit_;
  const Shapes& shapes_;
};

}  // namespace anywarp::jit
