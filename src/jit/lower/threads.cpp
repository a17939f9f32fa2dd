// Which thread runs in which lane, and the special registers.
//
// A lane number's bits are dealt out to x, y and z, so that each index is a scalar plus the same constant pattern in
// every gang. A 20x20 block thus runs as rows of 32 lanes with 20 in use. Where that would change which threads share
// a warp and the kernel can tell, the indices come from dividing the linear one.
#include <bit>

#include "jit/lower/lowering.hpp"

namespace anywarp::jit {

using namespace llvm;

namespace {

using Extents = std::array<uint32_t, 3>;

struct Tiling {
  Extents lanes{1, 1, 1};  // Of one gang along each axis.
  Extents gangs{1, 1, 1};
  bool keeps_warps = true;

  uint32_t gang_count() const { return gangs[0] * gangs[1] * gangs[2]; }
};

std::array<unsigned, 3> axes_of(bool follows_y) { return {follows_y ? 1U : 0U, follows_y ? 0U : 1U, 2}; }

Tiling tile(const Extents& block, uint32_t lanes, bool follows_y) {
  const unsigned last = block[2] > 1 ? 2 : block[1] > 1 && !follows_y ? 1 : 0;
  Tiling tiling;
  for (const unsigned axis : axes_of(follows_y)) {
    tiling.lanes[axis] = axis == last ? lanes : std::min(lanes, std::bit_ceil(block[axis]));
    tiling.gangs[axis] = divideCeil(block[axis], tiling.lanes[axis]);
    tiling.keeps_warps &= axis == last || tiling.lanes[axis] * tiling.gangs[axis] == block[axis];
    lanes /= tiling.lanes[axis];
  }
  return tiling;
}

}  // namespace

unsigned gang_count(engine::Dim3 block, Layout layout) {
  return tile({block.x * layout.fused_blocks, block.y, block.z}, layout.lanes, layout.follows_y).gang_count();
}

void Lowering::place_threads() {
  const engine::Dim3 size = unit.geometry.block;
  const Extents block{size.x * unit.fused_blocks, size.y, size.z};
  const Tiling tiling = tile(block, unit.lanes, unit.follows_y);
  const bool is_tiled = tiling.keeps_warps || !unit.sees_warps;
  unit.gangs = is_tiled ? tiling.gang_count() : divideCeil(size.count(), unit.lanes);
  lane_ = call({Op::lane}, ir.getInt32Ty());
  gang_ = unit.gangs == 1 ? cast<Value>(ir.getInt32(0)) : call({Op::gang}, ir.getInt32Ty());

  Value* exists = ir.getTrue();
  const auto require_below = [&](Value* index, uint64_t extent, uint64_t covered) {
    if (covered > extent) exists = ir.CreateAnd(exists, ir.CreateICmpULT(index, ir.getInt32(extent)));
  };
  const auto take_digit = [&](Value*& number, uint32_t radix) {
    const bool is_binary = std::has_single_bit(radix);
    Value* digit = is_binary ? ir.CreateAnd(number, radix - 1) : ir.CreateURem(number, ir.getInt32(radix));
    number = is_binary ? ir.CreateLShr(number, std::countr_zero(radix)) : ir.CreateUDiv(number, ir.getInt32(radix));
    return digit;
  };
  if (is_tiled) {
    Value* lane = lane_;
    Value* gang = gang_;
    for (const unsigned axis : axes_of(unit.follows_y)) {
      Value* first = ir.CreateMul(take_digit(gang, tiling.gangs[axis]), ir.getInt32(tiling.lanes[axis]));
      thread_[axis] = ir.CreateAdd(first, take_digit(lane, tiling.lanes[axis]));
      require_below(thread_[axis], block[axis], tiling.lanes[axis] * tiling.gangs[axis]);
    }
  } else {
    Value* linear = ir.CreateAdd(ir.CreateMul(gang_, ir.getInt32(unit.lanes)), lane_);
    require_below(linear, size.count(), unit.gangs * unit.lanes);
    for (unsigned axis = 0; axis < 3; ++axis) thread_[axis] = take_digit(linear, block[axis]);
  }

  for (unsigned axis = 0; axis < 3; ++axis) block_[axis] = unit.function->getArg(1 + axis);
  if (unit.fused_blocks > 1) {
    Value* neighbour = thread_[0];
    thread_[0] = take_digit(neighbour, size.x);
    block_[0] = ir.CreateAdd(block_[0], neighbour);
    exists = ir.CreateAnd(exists, ir.CreateICmpULT(block_[0], special(ptx::Special::nctaid_x)));
  }

  BasicBlock* body = new_block();
  BasicBlock* unused = new_block();
  ir.CreateCondBr(exists, body, unused);
  ir.SetInsertPoint(unused);
  ir.CreateRet(ir.getInt64(0));
  ir.SetInsertPoint(body);
}

Value* Lowering::lane_of_warp() { return ir.CreateAnd(lane_, ptx::warp_size - 1); }

Value* Lowering::special(ptx::Special which) {
  using enum ptx::Special;
  const auto axis = [&](ptx::Special x) { return static_cast<unsigned>(which) - static_cast<unsigned>(x); };
  const auto from_lane = [&](uint32_t bits) { return ir.CreateShl(ir.getInt32(bits), lane_of_warp()); };
  const auto read_clock = [&](unsigned function) {
    return call({Op::clock}, ir.getInt64Ty(), {import(ir.getPtrTy(), function)});
  };
  const auto dynamic_bytes = [&] { return field(ir.getInt32Ty(), offsetof(Context, dynamic_shared_bytes)); };
  switch (which) {
    case tid_x:
    case tid_y:
    case tid_z: return thread_[axis(tid_x)];
    case ntid_x: return ir.getInt32(unit.geometry.block.x);
    case ntid_y: return ir.getInt32(unit.geometry.block.y);
    case ntid_z: return ir.getInt32(unit.geometry.block.z);
    case ctaid_x:
    case ctaid_y:
    case ctaid_z: return block_[axis(ctaid_x)];
    case nctaid_x:
    case nctaid_y:
    case nctaid_z: return field(ir.getInt32Ty(), offsetof(Context, grid) + axis(nctaid_x) * sizeof(uint32_t));
    case laneid: return lane_of_warp();
    case warpid: return ir.CreateLShr(ir.CreateAdd(ir.CreateMul(gang_, ir.getInt32(unit.lanes)), lane_), 5);
    case nwarpid: return ir.getInt32(engine::warps_per_multiprocessor);
    case nsmid: return ir.getInt32(engine::multiprocessor_count);
    case envreg2: return field(ir.getInt32Ty(), offsetof(Context, is_cooperative));
    case gridid: return field(ir.getInt64Ty(), offsetof(Context, launch_id));
    case lanemask_eq: return from_lane(1);
    case lanemask_ge: return from_lane(~0U);
    case lanemask_gt: return from_lane(~1U);
    case lanemask_lt: return ir.CreateNot(from_lane(~0U));
    case lanemask_le: return ir.CreateNot(from_lane(~1U));
    case clock:
    case clock64: return read_clock(Imports::clock_cycles);
    case globaltimer: return read_clock(Imports::timer_nanoseconds);
    case dynamic_smem_size: return dynamic_bytes();
    case total_smem_size: return ir.CreateAdd(dynamic_bytes(), ir.getInt32(unit.kernel.static_shared_bytes));
    case smid: {
      const auto wide = [&](ptx::Special part) { return ir.CreateZExt(special(part), ir.getInt64Ty()); };
      Value* row = ir.CreateAdd(ir.CreateMul(wide(ctaid_z), wide(nctaid_y)), wide(ctaid_y));
      Value* linear = ir.CreateAdd(ir.CreateMul(row, wide(nctaid_x)), wide(ctaid_x));
      return ir.CreateURem(linear, ir.getInt64(engine::multiprocessor_count));
    }
    default:
      return field(ir.getInt32Ty(), offsetof(Context, cluster) + engine::cluster_register_of(which) * sizeof(uint32_t));
  }
}

}  // namespace anywarp::jit
