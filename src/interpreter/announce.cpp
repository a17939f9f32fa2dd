#include "interpreter/announce.hpp"

#include <cstring>

#include "interpreter/lanes/rendezvous.hpp"
#include "interpreter/operations/addresses.hpp"
#include "interpreter/operations/operations.hpp"
#include "interpreter/operations/stack.hpp"
#include "support/puppets.hpp"

namespace anywarp::interpreter {
namespace {

using ptx::Kind;
using ptx::Space;

// A generic address this near to shared memory or to the block's stacks was meant for them.
constexpr uint64_t shared_surroundings = uint64_t{1} << 30, stack_surroundings = engine::read_slack;

// Tells which space a generic address is in.
class Spaces {
 public:
  explicit Spaces(const Context& context) {
    const uint64_t bias = context.launch->address_bias;
    const uint64_t all_stacks = uint64_t{context.stack_bytes} * warp_size * context.block->warp_count;
    shared_ = {reinterpret_cast<uint64_t>(context.shared) - bias - shared_surroundings, 2 * shared_surroundings};
    local_ = {reinterpret_cast<uint64_t>(context.stacks) - bias - stack_surroundings,
              all_stacks + 2 * stack_surroundings};
    param_ = {reinterpret_cast<uint64_t>(context.launch->parameters) - bias,
              context.code->kernel->entry->parameter_bytes};
  }

  // As a number, for vector code.
  uint64_t of(uint64_t address) const {
    auto space = static_cast<uint64_t>(Space::global);
    space = address - param_.begin < param_.bytes ? static_cast<uint64_t>(Space::param) : space;
    space = address - shared_.begin < shared_.bytes ? static_cast<uint64_t>(Space::shared) : space;
    return address - local_.begin < local_.bytes ? static_cast<uint64_t>(Space::local) : space;
  }

 private:
  struct Range {
    uint64_t begin, bytes;
  };
  Range shared_{}, local_{}, param_{};
};

struct Located {
  Space space;
  LaneMask lanes;
};

// Gives the space that the first lane reaches, those of the lanes that reach it too, and their addresses there.
Located locate_in_space(const Op& op, const Context& context, LaneMask lanes, HostAddresses& found) {
  const Reference reference = reference_of(op);
  uint64_t* const addresses = found.of_lane;
  if (reference.base.storage == ptx::Storage::narrow || reference.space >= Space::shared) {
    const auto cut = [&, offset = static_cast<uint32_t>(reference.offset)](const auto* bases) {
      write_row(addresses, all_lanes, [=](unsigned lane) { return static_cast<uint32_t>(bases[lane] + offset); });
    };
    reference.base.storage == ptx::Storage::narrow ? cut(context.row<uint32_t>(reference.base))
                                                   : cut(context.row<uint64_t>(reference.base));
    return {reference.space >= Space::shared ? reference.space : Space::global, lanes};
  }
  const uint64_t* bases = context.row<uint64_t>(reference.base);
  write_row(addresses, all_lanes, [=](unsigned lane) { return bases[lane] + reference.offset; });
  if (reference.space != Space::generic) return {Space::global, lanes};

  const Spaces spaces(context);
  const uint64_t first = spaces.of(addresses[lowest_lane(lanes)]);
  uint64_t alike = 0;
#pragma omp simd reduction(| : alike)
  for (unsigned lane = 0; lane < warp_size; ++lane)
    alike |= spaces.of(addresses[lane]) == first ? lane_bits<uint64_t>[lane] : 0;
  const Located located{static_cast<Space>(first), lanes & static_cast<LaneMask>(alike)};
  if (located.space == Space::global) return located;
  const Window window = window_of(located.space, context);
  const uint64_t origin = window.origin - context.launch->address_bias;
  const auto stride = static_cast<uint32_t>(window.stride);
  write_row(addresses, all_lanes, [=](unsigned lane) { return addresses[lane] - origin - lane * stride; });
  return located;
}

// Lanes that reach different blocks' shared memory are told apart.
void tell_observer(const Step& step, Access access) {
  Observer& observer = *step.context.code->observer;
  const bool may_be_remote = step.context.code->kernel->sees_cluster || step.instruction.kind == Kind::operation;
  if (access.space != Space::shared || !may_be_remote) return observer.accessing(step, access);
  const engine::Block& own = step.block;
  const uint64_t* addresses = access.addresses;
  uint64_t top_bytes = 0;
  for_each_lane(access.lanes, [&](unsigned lane) { top_bytes |= addresses[lane] / engine::cluster_stride; });
  if (top_bytes == 0) return observer.accessing(step, access);
  const auto owner_of = [&](unsigned lane) -> const engine::Block* {
    return engine::block_of_rank(own, engine::ClusterAddress(own, addresses[lane]).rank);
  };
  uint64_t offsets[warp_size];
  for (unsigned lane = 0; lane < warp_size; ++lane)
    offsets[lane] = owner_of(lane) ? engine::ClusterAddress(own, addresses[lane]).offset : addresses[lane];
  access.addresses = offsets;
  for (LaneMask rest = access.lanes; rest != 0; rest &= ~access.lanes) {
    const engine::Block* owner = owner_of(lowest_lane(rest));
    access.owner = owner ? owner : &own;
    access.lanes = 0;
    for_each_lane(rest, [&](unsigned lane) { access.lanes |= LaneMask{owner_of(lane) == owner} << lane; });
    observer.accessing(step, access);
  }
}

void announce_memory(const Step& step, const Op& op) {
  static const auto locate_first = for_this_processor<locate_in_space>();
  const Kind kind = step.instruction.kind;
  const auto what = kind == Kind::load    ? Access::Kind::load
                    : kind == Kind::store ? Access::Kind::store
                                          : Access::Kind::atomic;
  HostAddresses addresses;
  for (LaneMask rest = step.active; rest != 0;) {
    const auto [space, lanes] = locate_first(op, step.context, rest, addresses);
    tell_observer(step, {{what, space, op.access_bytes, lanes, addresses.of_lane}, &step.block});
    rest &= ~lanes;
  }
}

void announce_operation(const Step& step, const Op& op) {
  list_accesses_of_operation(op, step.context, step.active, [&](const engine::Access& access) {
    if (access.lanes != 0) tell_observer(step, {access, &step.block});
  });
}

bool reaches_memory(const Op& op) {
  return op.access_bytes != 0 && !(op.space == Space::param && op.instruction->address->base.variable);
}

Slot source_slot(const Step& step, unsigned index) {
  const Op& op = *step.context.op;
  return op.operands[op.result_count + (step.instruction.address ? 1 : 0) + index];
}

}  // namespace

void choose_announcements(Code& code, Observer& observer) {
  code.observer = &observer;
  for (Routine& routine : code.routines) {
    for (Op& op : routine.ops) {
      if (!op.is_principal) continue;
      op.is_wanted = observer.wants(*routine.function, *op.instruction);
      const auto& address = op.instruction->address;
      op.is_waypoint = address && address->offset == 0 && address->base.variable &&
                       address->base.variable->name == puppets::record_name;
      op.is_announced = op.is_wanted || reaches_memory(op) || op.instruction->kind == Kind::operation ||
                        op.action == Action::rendezvous;
    }
  }
}

void announce(const Op& op, Context& context, LaneMask present, LaneMask active) {
  Observer& observer = *context.code->observer;
  context.op = &op;
  const Step step = step_of(op, context, present, active);
  if (context.warp->is_followed) observer.following(step);
  if (op.is_wanted) observer.executing(step);
  if (active == 0) return;
  if (reaches_memory(op)) return announce_memory(step, op);
  if (step.instruction.kind == Kind::operation) announce_operation(step, op);
  if (op.action != Action::rendezvous || !has_all_members(op, context, active)) return;
  if (step.instruction.kind == Kind::collective) return observer.lanes_met(step);
  // Lanes with different masks pass a barrier together, but do not meet.
  for (LaneMask rest = active, party = 0; rest != 0; rest &= ~party) {
    party = rest & (step.members()[std::countr_zero(rest)] | (rest & -rest));
    observer.lanes_met(step_of(op, context, party, party));
  }
}

const ptx::Function& Step::function() const { return *context.frame->routine->function; }

Place Step::blame() const { return interpreter::blame(*context.op, *context.frame); }

uint64_t Step::call_path() const {
  uint64_t path = 0;
  for (const Frame* frame = context.frame; frame->caller; frame = frame->caller) {
    path = path * 0x9e3779b97f4a7c15 + reinterpret_cast<uint64_t>(frame->call);
  }
  return path;
}

std::vector<Place> Step::calls() const {
  std::vector<Place> places{{&function(), &instruction}};
  for (const Frame* frame = context.frame; frame->caller; frame = frame->caller)
    places.push_back({frame->caller->routine->function, frame->call->instruction});
  return places;
}

void* Step::source_row(unsigned index) const { return context.at(source_slot(*this, index)); }

const void* Step::result_row(unsigned index) const { return context.at(context.op->operands[index]); }

uint64_t Step::source(unsigned index, unsigned lane) const { return context.read(source_slot(*this, index), lane); }

const LaneMask* Step::members() const {
  return context.row<LaneMask>(context.op->operands[context.op->operand_count - 1]);
}

uint64_t Step::local_bytes() const { return context.frame->stack_offset + function().local_bytes; }

void Step::follow(bool follows) const { context.warp->is_followed = follows; }

std::pair<const ptx::Function*, uint32_t> Step::frame_at(uint64_t local_address) const {
  const Frame* frame = context.frame;
  while (frame->caller && frame->stack_offset > local_address) frame = frame->caller;
  return {frame->routine->function, frame->stack_offset};
}

bool Step::is_from_alloca(uint64_t local_address, unsigned bytes, unsigned lane) const {
  const uint64_t to_end = context.stack_bytes - local_address;
  return context.code->stack.allocates && bytes <= to_end && to_end <= allocated_bytes(context, *context.frame, lane);
}

bool Access::changes_nothing(const Step& step, unsigned lane) const {
  const Context& context = step.context;
  if (step.instruction.kind != ptx::Kind::store) return false;
  HostAddresses hosts;
  locate(reference_of(*context.op), context, LaneMask{1} << lane, hosts);
  const size_t count = step.instruction.sources.size(), size = bytes / count;
  for (size_t k = 0; k < count; ++k) {
    const uint64_t value = context.read(context.op->operands[1 + k], lane);
    if (std::memcmp(&value, hosts.at(lane) + k * size, size) != 0) return false;
  }
  return true;
}

bool Access::stores_alike(const Step& step, unsigned lane, unsigned other_lane) const {
  if (step.instruction.kind != ptx::Kind::store) return false;
  const std::span values(step.context.op->operands + 1, step.instruction.sources.size());
  const unsigned unused_bits = 64 - 8 * bytes / values.size();
  return std::ranges::all_of(values, [&](Slot value) {
    return (step.context.read(value, lane) ^ step.context.read(value, other_lane)) << unused_bits == 0;
  });
}

}  // namespace anywarp::interpreter
