// Turns one thread's code into one gang's: scalars where shapes allow, vectors and lane masks elsewhere.
#pragma once

#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/IR/IRBuilder.h>

#include "jit/analysis/shapes.hpp"

namespace anywarp::jit {

// One vector for each chunk of the gang.
using Chunks = llvm::SmallVector<llvm::Value*, 4>;

// A value of the scalar code, in the gang's.
struct Wide {
  llvm::SmallVector<llvm::Value*, 2> bases;  // Unless it is varying.
  llvm::Value* is_valid = nullptr;           // If it is guarded: whether bases and offsets describe it.
  Chunks chunks;                             // If it is varying or guarded.
};

// A run of memory that one vector access covers, for one chunk.
struct Window {
  unsigned row;   // Which of the gang's rows gives its address.
  int64_t start;  // In elements from that row's first lane.
  unsigned length = 1;
  // For element e of lane l, at [e * chunk_lanes + l] or in memory order [l * count + e]: its place in the window, or
  // -1.
  llvm::SmallVector<int, 16> places;
};

class Widener {
 public:
  Widener(Unit& unit, const Shapes& shapes, llvm::Function& into);

  void widen_function();

 private:
  using Block = llvm::BasicBlock;
  using Value = llvm::Value;
  using Results = llvm::SmallVector<Wide, 1>;

  // The variables through which lanes reach a block.
  struct Arrival {
    Divergence::Lanes lanes = Divergence::Lanes::all;
    llvm::AllocaInst* is_reached = nullptr;
    Chunks mask;
    Block* next_round = nullptr;  // Of a loop: where its lanes go at once if none has left.
    Chunks entered;               // Those lanes.
  };

  // Both are false unless the lanes are known to agree.
  struct Verdict {
    Value* always;
    Value* never;

    Verdict negated() const { return {never, always}; }
  };

  // A load, store or atomic.
  struct Access {
    const llvm::CallInst& call;
    Primitive primitive;
    Value* base;
    const Value* offset;  // In the scalar code.
    llvm::Type* element;
    unsigned count;

    unsigned element_bytes() const { return element->getPrimitiveSizeInBits() / 8; }
    unsigned bytes() const { return element_bytes() * count; }
    // A GPU moves an ordered vector at once, and CUB's blocks pass each other a flag and a value in one.
    bool is_indivisible() const { return primitive.is_volatile && count > 1 && primitive.space != ptx::Space::shared; }
    bool is_global() const { return offset->getType()->isIntegerTy(64); }
    unsigned alignment() const { return primitive.alignment ? primitive.alignment : bytes(); }
  };

  // Each lane's address is base + scale * index, the index being signed.
  struct Addresses {
    Value* base;
    Chunks index;
    uint64_t scale = 1;
    Value* active_index = nullptr;  // For a gather that runs often: one that is safe to read.
  };

  // control.cpp
  void widen_nest(const Block& block, const Chunks& mask);
  void widen_loop(const llvm::Loop& loop, const Chunks& mask);
  void widen_rounds_in_step(const Block& header, const Chunks& mask, Divergence::Lanes lanes);
  void widen_masked_rounds(const Block& header, const Chunks& entering);
  Chunks load_mask(const Chunks& variables);
  void widen_body(const Block& block, const Chunks& mask);
  void widen_branch(const Block& block, const Chunks& mask);
  void part_lanes(const Block& block, const Chunks& mask, const Chunks& holds, bool may_be_full);
  void take_divergent_edge(const Block& from, const Block& to, const Chunks& mask, bool may_be_full);
  void take_edge(const Block& from, const Block& to, const Chunks& mask);
  void pass_phis(const Block& from, const Block& to, const Chunks& mask);
  void expect_arrivals(const Block& block, Divergence::Lanes lanes);
  bool gains_from_full_mask(const Block& block);
  Wide& phi_variables(const llvm::PHINode& phi);

  // verdicts.cpp
  bool can_judge(const Value* condition, unsigned depth = 0) const;
  Verdict judge(const Value* condition);
  Verdict judge_comparison(const llvm::ICmpInst& comparison);
  Chunks undecided_vector(const Value* condition);

  // values.cpp
  void widen(const llvm::Instruction& instruction);
  Value* apply(const llvm::Instruction& instruction, llvm::ArrayRef<Value*> operands);
  Chunks apply_to_chunks(const llvm::Instruction& instruction, llvm::function_ref<Chunks(const Value*)> operand);
  Value* decide(const llvm::Instruction& instruction, unsigned chunk);
  Value* check_wrap(const llvm::Instruction& instruction);
  const Wide& wide(const Value* value);
  Value* scalar(const Value* value) { return in_lane(value, 0); }
  Value* in_lane(const Value* value, unsigned lane);
  Value* validity(const Value* value);
  Chunks vector(const Value* value);
  Chunks seldom_needed_vector(const Value* value, unsigned depth = 0);
  Chunks spread(llvm::ArrayRef<Value*> bases, const Shape& shape);

  // packed.cpp
  Value* apply_packed(const ptx::Instruction& form, llvm::ArrayRef<Value*> words);

  // division.cpp
  Wide divide(const llvm::CallInst& call);
  Value* divide(const ptx::Instruction& form, Value* a, Value* b);
  Chunks divide_vectors(const ptx::Instruction& form, const Chunks& a, const Chunks& b);

  // memory.cpp
  Access access_of(const llvm::CallInst& call);
  bool has_slack(const Access& access) const { return !unit_.geometry.reaches_host || !access.is_global(); }
  Results load(const Access& access);
  Results load_rows(const Access& access);
  void store(const Access& access);
  void prefetch(const llvm::CallInst& call);
  Value* row_address(const Access& access, unsigned first, unsigned count);
  void check_alignment(const Access& access, Value* offset, Value* mask);

  // patterns.cpp
  unsigned pattern_row(const Access& access);
  llvm::SmallVector<Window> cover(const Access& access, unsigned row, unsigned chunk) const;
  bool has_distant_records(const Access& access, unsigned row) const;
  llvm::SmallVector<Value*, 16> addresses_in_rows(const Access& access, llvm::ArrayRef<Value*> rows, unsigned chunk);
  bool stays_within_slack(const Access& access, unsigned row) const;
  bool stores_by_blending(const Access& access, unsigned row) const;
  llvm::SmallVector<Chunks> load_pattern(const Access& access, unsigned row);
  void store_pattern(const Access& access, unsigned row, llvm::ArrayRef<Chunks> elements);
  llvm::SmallVector<Chunks> reorder(const Access& access, llvm::ArrayRef<Chunks> elements, bool to_memory_order);
  void store_masked(const Access& access, Value* value, Value* address, Value* mask);

  llvm::SmallVector<Value*> load_elements(const Access& access, Value* address);
  void store_elements(const Access& access, Value* address, llvm::ArrayRef<Value*> elements);

  // gathers.cpp
  Addresses addresses(const Access& access, bool is_seldom);
  llvm::SmallVector<Chunks> gather(const Access& access, bool is_seldom);
  void scatter(const Access& access, llvm::ArrayRef<Chunks> elements, bool is_seldom);
  llvm::SmallVector<Chunks> gather_by_lane(const Access& access, const Addresses& addresses);
  llvm::SmallVector<Value*, 16> addresses_by_lane(Value* base, const Addresses& addresses, unsigned chunk);
  Value* gather_chunk(const Access& access, Value* base, const Addresses& addresses, unsigned chunk);
  void scatter_chunks(const Access& access, const Addresses& addresses, unsigned first, unsigned count,
                      llvm::ArrayRef<Chunks> elements);
  bool may_be_contiguous(const Access& access, const Addresses& addresses) const;
  unsigned chunks_for_test();
  Value* is_contiguous(const Access& access, const Addresses& addresses, unsigned chunk, unsigned count);
  Value* contiguous_address(const Access& access, const Addresses& addresses, unsigned first, unsigned chunk);
  Value* address_at(Value* base, Value* index, uint64_t scale);

  // records.cpp
  using LaneAddresses = llvm::function_ref<llvm::SmallVector<Value*, 16>(unsigned chunk)>;
  bool moves_records(const Access& access) const;
  llvm::SmallVector<Chunks> gather_records(const Access& access, LaneAddresses addresses_of);
  void store_records(const Access& access, LaneAddresses addresses_of, llvm::ArrayRef<Chunks> elements);
  void scatter_records(const Access& access, const Addresses& addresses, llvm::ArrayRef<Chunks> elements);

  // calls.cpp
  void widen_primitive(const llvm::CallInst& call, const Primitive& primitive);
  Results call_lanes(const llvm::CallInst& call, llvm::ArrayRef<Chunks> sources);
  Wide permute(const llvm::CallInst& call);
  void fault_if_any(const Value* condition, uint64_t status);
  void fault_if(Value* condition, uint64_t status);

  // atomics.cpp
  Results atomic(const Access& access);
  Results add_plainly(const Access& access, const Addresses& addresses);
  void settle_sums_before(const Access& access);
  Chunks host_addresses(const Addresses& where);
  Chunks lie_near_sums(const Chunks& addresses, unsigned bytes_before);
  Value* sums();
  Value* field_of_sums(size_t offset);
  void call_sums(size_t function, llvm::ArrayRef<Value*> more);

  // trace.cpp
  void trace(const llvm::CallInst& call, const Primitive& primitive);
  void trace_access(const Access& access);
  void call_tracer(size_t function, uint32_t instruction, unsigned first_lane, unsigned lanes,
                   llvm::ArrayRef<Value*> more);

  // warp_state.cpp
  Value* warp_number();
  Value* state_field(size_t offset);
  Value* read_state(size_t offset) { return ir_.CreateLoad(ir_.getInt32Ty(), state_field(offset)); }
  void write_state(const llvm::CallInst& call);
  void retire_lanes(const Chunks& mask);
  Value* lacks_members(const llvm::CallInst& call);
  void call_out(const llvm::CallInst& call, Value* rows, Value* active);

  // vectors.cpp
  Value* splat(Value* scalar) { return ir_.CreateVectorSplat(chunk_lanes_, scalar); }
  Chunks full_mask() { return Chunks(chunk_count_, splat(ir_.getTrue())); }
  Chunks each_chunk(llvm::function_ref<Value*(unsigned chunk)> make);
  Value* concatenate(llvm::ArrayRef<Value*> vectors);
  Value* bits_of(llvm::ArrayRef<Value*> mask);
  Value* any(llvm::ArrayRef<Value*> mask);
  Value* all(llvm::ArrayRef<Value*> mask);
  Value* any_among(unsigned first, unsigned count);
  Chunks both(const Chunks& a, const Chunks& b);
  static bool is_full(llvm::ArrayRef<Value*> mask);
  static bool is_known(llvm::ArrayRef<Value*> mask);
  bool may_be_active(unsigned lane) const;
  Value* of_last_lane(const Chunks& values);
  llvm::AllocaInst* variable(llvm::Type* type);
  Value* buffer(unsigned index);
  Value* spill(llvm::ArrayRef<Value*> vectors, unsigned buffer_index);
  Value* spilled_lane(llvm::Type* type, Value* buffer, Value* lane);
  void for_each_lane(llvm::ArrayRef<Value*> mask, llvm::function_ref<void(Value* lane)> body);
  void for_all_lanes(unsigned count, llvm::function_ref<void(Value* lane)> body);
  // Runs one of the two, and merges their results.
  enum class Odds { even, likely };
  using Arm = llvm::function_ref<Chunks()>;
  Chunks choose(Value* condition, Odds odds, Arm if_true, Arm if_false);
  void when(Value* condition, llvm::function_ref<void()> body);
  Block* new_block();

  Unit& unit_;
  const Shapes& shapes_;
  const Structure& structure_;
  llvm::Function& function_;
  llvm::IRBuilder<llvm::InstSimplifyFolder> ir_;
  const unsigned chunk_lanes_, chunk_count_;

  Chunks mask_;  // Of the instruction being widened. At least one lane is active.
  std::unordered_map<const Value*, Wide> values_, phi_variables_;
  std::unordered_map<const Value*, Results> results_;  // Of calls that return a struct.
  std::unordered_map<const Block*, Arrival> arrivals_;
  std::vector<llvm::AllocaInst*> buffers_;
  std::unordered_map<size_t, llvm::AllocaInst*> operand_tables_;  // By length.
  size_t duplicated_ = 0, unrolled_gathers_ = 0, unrolled_loops_ = 0, tested_accesses_ = 0, tested_masks_ = 0;
  bool is_seldom_ = false;  // Of the path being written.
};

}  // namespace anywarp::jit
