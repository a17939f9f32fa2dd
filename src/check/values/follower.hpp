// Follows undefined values, as Valgrind's Memcheck does: what nothing wrote, what a shuffle takes from an absent lane,
// and the sums of a wgmma that has not been waited for. Correct kernels compute with such values and drop them, so one
// is a mistake only where it matters. A warp is followed, an instruction at a time, once it has met the first.
#pragma once

#include <bitset>

#include "check/check.hpp"
#include "check/values/hollows.hpp"
#include "check/values/shadows.hpp"

namespace anywarp::check {

class Follower {
 public:
  explicit Follower(Scene& scene) : scene_(scene) {}

  void start_block(const BlockState& block);
  void follow(const interpreter::Step& step, BlockState& block);

  // In memory.cpp. Each is for the lanes of an access that reach one array.
  void access_local(const AccessEvent& event, const Target& target, const Runs& runs);
  void access_shared(const AccessEvent& event, const Target& target, const Runs& runs);
  // Before the footprint notes it.
  void access_global(const AccessEvent& event, const Target& target, const Runs& runs, Footprint& footprint);
  void start_operation() { carried_ = {}; }

  // In collectives.cpp.
  void arrive_at_shuffle(const Event& event);
  void meet(const interpreter::Step& step, BlockState& block);

  // In products.cpp.
  void finish_product(const interpreter::Step& step, BlockState& block);

  Hollows hollows;

 private:
  // How a value matters.
  enum class Effect : uint8_t { stored, steers, addresses, passed, computed };

  struct Offer {
    const Site* site = nullptr;  // Null if the lane is at no shuffle.
    unsigned depth = 0, source = 0;
    LaneMask members = 0;
    uint64_t bits = 0;
    Taint taint;
  };

  struct WarpValues {
    bool is_followed = false;
    RegisterShadows registers;
    PrivateBytes local{ptx::all_lanes};
    std::map<std::pair<unsigned, int>, PrivateBytes> parameters;  // By the callee's depth, and Parameter::index.
    std::vector<Offer> offers;                                    // By lane.
  };

  struct BlockValues {
    std::vector<WarpValues> warps;
    std::unordered_map<uint32_t, Taint> shared_taints;  // By word, where an undefined value was stored.
  };

  using LaneBytes = std::array<uint32_t, ptx::warp_size>;  // A bit for each byte of each lane's access.

  // What the operation under way has read.
  struct Carried {
    LaneBytes undefined{};
    Taint taint;
    bool has_defined = false;
    unsigned matrices = 0;
    std::bitset<256> rows, columns;  // Of a product.
  };

  WarpValues& values_of(const interpreter::Step& step, const BlockState& block) {
    return blocks_[block].warps[step.warp];
  }
  static WarpValues& start_following(const interpreter::Step& step, WarpValues& warp);
  bool is_settled(const Taint& taint, const BlockState& block, unsigned warp) const;
  // In findings.cpp.
  void require(const interpreter::Step& step, const BlockState& block, const Shadow* shadow, LaneMask lanes,
               Effect effect);
  void reject(const interpreter::Step& step, const Taint& taint, unsigned lane, Effect effect);

  void follow_parameter(const interpreter::Step& step, BlockState& block);
  void follow_call(const interpreter::Step& step, BlockState& block);
  // In arithmetic.cpp.
  void compute(const interpreter::Step& step, BlockState& block);
  void follow_collective(const interpreter::Step& step, WarpValues& warp);

  Taint unwritten(const AccessEvent& event, const Target& target, const LaneBytes& undefined, bool may_be_padding);
  void loaded(const AccessEvent& event, LaneMask lanes, const LaneBytes& undefined, const Taint& taint);
  static void load_results(const interpreter::Step& step, WarpValues& warp, LaneMask lanes, const LaneBytes& undefined,
                           const Taint& taint);
  // Null if all is defined.
  Taint stored(const interpreter::Step& step, const BlockState& block, LaneBytes& undefined);
  void store_global(const AccessEvent& event, const Target& target, const Runs& runs);
  void store_shared(const AccessEvent& event, const Target& target, const Runs& runs);
  void load_matrices(const AccessEvent& event, const LaneBytes& undefined, const Taint& taint);
  void load_operands(const AccessEvent& event, const LaneBytes& undefined, const Taint& taint);

  Scene& scene_;
  ByBlock<BlockValues> blocks_;
  Carried carried_;
};

}  // namespace anywarp::check
