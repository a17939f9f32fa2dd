// PTX to the LLVM code of one thread. Registers are 1-, 32- or 64-bit integers; floats are cast at each use.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <array>

#include "jit/unit.hpp"
#include "ptx/values.hpp"

namespace anywarp::jit {

class Lowering {
 public:
  explicit Lowering(Unit& unit);

  void lower_kernel();

  // An integer as wide as the operand's type.
  llvm::Value* read(const ptx::Operand& operand);
  void write(const ptx::Operand& operand, llvm::Value* value);

  llvm::CallInst* call(const Primitive& primitive, llvm::Type* result, llvm::ArrayRef<llvm::Value*> arguments = {});
  llvm::Value* field(llvm::Type* type, size_t offset);
  llvm::Value* import(llvm::Type* type, unsigned index);
  llvm::Type* storage_type(ptx::Type type);
  [[noreturn]] void decline(std::string_view reason) const { unit.decline(site_, reason); }

  Unit& unit;
  llvm::IRBuilder<> ir;

 private:
  // Most registers are read only in the block that wrote them, and then need no variable.
  struct Register {
    llvm::AllocaInst* slot = nullptr;
    llvm::StoreInst* last_write = nullptr;
  };
  // One inlined call.
  struct Frame {
    const ptx::Function* function = nullptr;
    uint32_t index = 0;
    Frame* caller = nullptr;
    uint32_t instruction = 0;     // That is being lowered.
    unsigned indirect_depth = 0;  // How many calls through pointers lead here.
    std::vector<Register> registers;
    std::map<const ptx::Variable*, llvm::AllocaInst*> parameters;
    std::map<uint32_t, llvm::BasicBlock*> labels;
    llvm::BasicBlock* after = nullptr;
    uint32_t local_offset = 0;
  };
  struct Place {
    llvm::Value* base;
    llvm::Value* offset;
  };

  // functions.cpp
  void survey();
  void lower_body(Frame& frame);
  llvm::Value* guard_of(const ptx::Instruction& instruction);
  void lower_guarded(const ptx::Instruction& instruction);
  void lower(const ptx::Instruction& instruction);
  void fault(engine::Fault::Kind kind);
  void fault_if(llvm::Value* condition, engine::Fault::Kind kind);
  void start_block(llvm::BasicBlock* block);
  llvm::BasicBlock* new_block();
  llvm::BasicBlock* label(uint32_t index);

  // calls.cpp
  void lower_call(const ptx::Instruction& instruction);
  void lower_indirect_call(const ptx::Instruction& instruction);
  bool can_inline(const ptx::Function& callee) const;
  void inline_call(const ptx::Instruction& instruction, const ptx::Function& callee);
  void interpret_call(const ptx::Instruction& instruction);
  void call_library(const ptx::Instruction& instruction, const ptx::Function& callee);
  void call_service(const ptx::Instruction& instruction, ptx::Service service);

  // operands.cpp
  llvm::AllocaInst* register_slot(uint32_t index);
  llvm::Value* read_register(uint32_t index, llvm::Type* type);
  void drop_unread_registers();
  llvm::AllocaInst* parameter_slot(const ptx::Variable& variable);
  llvm::Value* address_of(const ptx::Variable& variable);
  void call_lanes(Op op, const ptx::Instruction& instruction, llvm::SmallVector<llvm::Value*> arguments);
  llvm::Value* to_storage(llvm::Value* value, ptx::Type type);

  // threads.cpp
  void place_threads();
  llvm::Value* special(ptx::Special which);
  llvm::Value* lane_of_warp();

  // memory.cpp
  void lower_access(const ptx::Instruction& instruction);
  void access_parameter(const ptx::Instruction& instruction);
  void access_interleaved(const ptx::Instruction& instruction);
  void lower_atomic(const ptx::Instruction& instruction);
  void lower_space_conversion(const ptx::Instruction& instruction);
  llvm::Value* address(const ptx::Instruction& instruction);
  Place place(ptx::Space space, llvm::Value* address);
  llvm::Value* without_bias_if_host(llvm::Value* address);
  llvm::Value* load_one(const Primitive& primitive, llvm::Type* type, Place where);
  llvm::Value* generic_start(ptx::Space space);
  void place_locals();

  // collectives.cpp
  void lower_collective(const ptx::Instruction& instruction);
  void lower_shuffle(const ptx::Instruction& instruction);
  void lower_vote(const ptx::Instruction& instruction);

  // waiting.cpp
  bool is_numbered(const ptx::Instruction& barrier) const;
  void lower_barrier(const ptx::Instruction& instruction);
  void meet(llvm::Value* members);
  void await_members(llvm::Value* members, uint32_t point);
  void begin_round();
  void lower_operation(const ptx::Instruction& instruction);
  llvm::Value* read_state(size_t field);
  void write_state(size_t field, llvm::Value* value);
  llvm::Value* ballot(llvm::Value* vote);

  // hand_over.cpp
  uint32_t point_here(Points::Role role = Points::Role::instruction);
  const ptx::Liveness& liveness_of(const ptx::Function& function);
  llvm::Value* value_in(Frame& frame, uint32_t value);
  void hand_over(Points::Role role);
  void hand_over_if(llvm::Value* condition, Points::Role role);

  bool has_local_pointers_ = false;
  std::map<const ptx::Function*, ptx::Liveness> liveness_;
  llvm::IRBuilder<> prologue_;
  Frame* frame_ = nullptr;
  Site site_;
  size_t lowered_count_ = 0, spent_on_indirect_calls_ = 0;
  llvm::Value* lane_ = nullptr;
  llvm::Value* gang_ = nullptr;
  std::array<llvm::Value*, 3> thread_{}, block_{};
  uint32_t thread_local_bytes_ = 0;
  llvm::Value* gang_locals_ = nullptr;
};

}  // namespace anywarp::jit
