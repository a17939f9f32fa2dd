// Undefined values on their way to and from memory. Global memory keeps only the unwritten parts of structs.
#include "check/memory/copies.hpp"
#include "check/values/follower.hpp"
#include "ptx/semantics/values.hpp"
#include "support/checking_marks.hpp"

namespace anywarp::check {
namespace {

using interpreter::Step;
using ptx::semantics::for_each_lane;

LaneMask lanes_of(const Runs& runs) {
  LaneMask lanes = 0;
  for (const Run& run : runs) lanes |= run.mask();
  return lanes;
}

// A struct that is copied whole may have padding, or members that are not in use. So some bytes near it are written.
bool is_part_of_struct(const AccessEvent& event, const WrittenBytes& written, uint64_t offset, uint64_t size) {
  const Copy copy = event.traits.copy;
  if (copy == Copy::none) return false;
  const uint64_t reach = copy == Copy::members ? largest_aligned_struct : longest_padding / 2;
  const uint64_t before = offset - std::min(offset, reach), after = std::min(offset + reach, size);
  if (copy == Copy::members) return written.find(before, after, true) != after;
  return event.access.bytes < reach && written.find(before, offset, true) != offset;
}

}  // namespace

Taint Follower::unwritten(const AccessEvent& event, const Target& target, const LaneBytes& undefined,
                          bool may_be_padding) {
  Cause cause{Cause::Kind::unwritten, event.site, event.block.order.number, event.step.warp, 0};
  for (unsigned lane = 0; lane < ptx::warp_size; ++lane) cause.lanes |= LaneMask{undefined[lane] != 0} << lane;
  std::copy_n(event.access.addresses, ptx::warp_size, cause.sources.begin());
  cause.target = &target;
  cause.bytes = event.access.bytes;
  const bool is_partly_written = undefined[std::countr_zero(cause.lanes)] != WrittenBytes::all(cause.bytes);
  return {std::make_shared<Cause>(cause), may_be_padding || is_partly_written};
}

void Follower::load_results(const Step& step, WarpValues& warp, LaneMask lanes, const LaneBytes& undefined,
                            const Taint& taint) {
  const unsigned bytes = bits_of(step.instruction.types[0]) / 8;
  for (unsigned first = 0; const ptx::Operand& result : step.instruction.results) {
    Bits bits{};
    for_each_lane(lanes, [&](unsigned lane) {
      bits[lane] = spread_to_bits(undefined[lane] >> first & WrittenBytes::all(bytes));
    });
    warp.registers.assign(step.depth, result, lanes, bits, taint);
    first += bytes;
  }
}

// `taint` is null if all is defined.
void Follower::loaded(const AccessEvent& event, LaneMask lanes, const LaneBytes& undefined, const Taint& taint) {
  const Step& step = event.step;
  const ptx::Instruction& instruction = step.instruction;
  if (instruction.product) return load_operands(event, undefined, taint);
  if (event.traits.manner_of_read == Manner::copy || event.traits.manner_of_read == Manner::tracked) {
    const auto is_undefined = [&](unsigned lane) { return undefined[lane] == WrittenBytes::all(event.access.bytes); };
    for_each_lane(lanes, [&](unsigned lane) { carried_.has_defined |= !is_undefined(lane); });
    for_each_lane(event.access.issuer ? 0 : lanes,
                  [&](unsigned lane) { carried_.undefined[lane] = is_undefined(lane) ? UINT32_MAX : 0; });
    return carried_.taint.join(taint);
  }
  if (!taint.cause) return;
  if (instruction.kind == ptx::Kind::load)
    return load_results(step, start_following(step, values_of(step, event.block)), lanes, undefined, taint);
  if (instruction.opcode == "ldmatrix") return load_matrices(event, undefined, taint);
  // An atomic or a bulk store puts it where others see it.
  const bool is_harmless = taint.may_be_padding && (event.is_load() || event.traits.may_be_widened);
  if (!is_harmless) reject(step, taint, std::countr_zero(taint.cause->lanes), Effect::stored);
}

Taint Follower::stored(const Step& step, const BlockState& block, LaneBytes& undefined) {
  const ptx::Instruction& instruction = step.instruction;
  const RegisterShadows& registers = values_of(step, block).registers;
  const unsigned bytes = bits_of(instruction.types[0]) / 8;
  Taint taint;
  for (unsigned first = 0; const ptx::Operand& source : instruction.sources) {
    const Shadow* shadow = registers.find(step, source);
    if (shadow && !is_settled(shadow->taint, block, step.warp)) {
      taint.join(shadow->taint);
      for_each_lane(shadow->lanes & step.active, [&](unsigned lane) {
        undefined[lane] |= (gather_to_bytes(shadow->bits[lane]) & WrittenBytes::all(bytes)) << first;
      });
    }
    first += bytes;
  }
  return taint;
}

void Follower::access_local(const AccessEvent& event, const Target& target, const Runs& runs) {
  const Step& step = event.step;
  WarpValues& warp = values_of(step, event.block);
  PrivateBytes& local = warp.local;
  if (!event.is_load()) {
    if (!warp.is_followed || step.instruction.kind != ptx::Kind::store)
      return runs.for_each_address(
          [&](uint64_t address, LaneMask lanes) { local.assign(lanes, address, runs.bytes, 0, {}); });
    for (size_t index = 0; target.is_printed && index < step.instruction.sources.size(); ++index)
      require(step, event.block, warp.registers.find(step, step.instruction.sources[index]), step.active,
              Effect::passed);
    LaneBytes undefined{};
    const Taint taint = stored(step, event.block, undefined);
    return runs.for_each_address([&](uint64_t address, LaneMask lanes) {
      while (lanes != 0) {
        const uint32_t bytes = undefined[std::countr_zero(lanes)];
        LaneMask alike = 0;
        for_each_lane(lanes, [&](unsigned lane) { alike |= LaneMask{undefined[lane] == bytes} << lane; });
        local.assign(alike, address, runs.bytes, bytes, taint);
        lanes &= ~alike;
      }
    });
  }
  LaneMask lacking = 0;
  runs.for_each_address([&](uint64_t address, LaneMask lanes) {
    if (address + runs.bytes > local.undefined.size()) local.undefined.resize(address + runs.bytes, local.fresh);
    for (unsigned byte = 0; byte < runs.bytes; ++byte) lacking |= local.undefined[address + byte] & lanes;
  });
  if (lacking == 0) return;
  LaneBytes undefined{};
  Taint taint;
  for_each_lane(lacking, [&](unsigned lane) {
    const uint64_t address = event.access.addresses[lane];
    undefined[lane] = local.undefined_of(lane, address, runs.bytes);
    if (!taint.cause) taint = local.taint_at(address + std::countr_zero(undefined[lane]));
  });
  // CUB computes with whole arrays, and drops what lies past the end of the data.
  if (!taint.cause && event.traits.is_librarys) return;
  if (!taint.cause) {
    const bool is_member = target.region->allocation.variable.starts_with(checking_marks::member_prefix);
    taint = unwritten(event, target, undefined,
                      is_member || (event.traits.copy != Copy::none && !event.traits.is_assembly));
  }
  loaded(event, lanes_of(runs), undefined, taint);
}

void Follower::access_shared(const AccessEvent& event, const Target& target, const Runs& runs) {
  WrittenBytes& written = event.owner.written;
  uint64_t& written_until = event.owner.written_until[target.number];
  const bool is_operation = event.step.instruction.kind == ptx::Kind::operation;
  if (!event.is_store() && event.traits.needs_old_value && (runs.most + runs.bytes > written_until || is_operation)) {
    written_until = written.find(written_until, target.begin + target.bytes, false);
    const auto& taints = blocks_[event.owner].shared_taints;
    LaneBytes undefined{};
    Taint taint;
    for_each_lane(runs.most + runs.bytes > written_until ? lanes_of(runs) : 0, [&](unsigned lane) {
      const uint64_t address = event.access.addresses[lane];
      undefined[lane] = ~written.of_access(address, runs.bytes) & WrittenBytes::all(runs.bytes);
      if (undefined[lane] == 0 || taint.cause) return;
      const auto known = taints.find((address + std::countr_zero(undefined[lane])) / 4);
      if (known != taints.end()) taint = known->second;
    });
    // CUB reads whole tiles, and drops what lies past the end of the data.
    const auto* first = std::ranges::find_if(undefined, std::identity());
    if (!taint.cause && first != undefined.end() && !event.traits.is_librarys) {
      const uint64_t address = event.access.addresses[first - undefined.begin()];
      taint =
          unwritten(event, target, undefined, is_part_of_struct(event, written, address, target.begin + target.bytes));
    }
    if (taint.cause || is_operation) loaded(event, lanes_of(runs), undefined, taint);
  }
  if (!event.is_load()) store_shared(event, target, runs);
}

void Follower::store_shared(const AccessEvent& event, const Target& target, const Runs& runs) {
  const Step& step = event.step;
  WrittenBytes& written = event.owner.written;
  uint64_t& written_until = event.owner.written_until[target.number];
  if (runs.most + runs.bytes > written_until) {
    for (const Run& run : runs) written.assign(run.address, uint64_t{run.elements} * runs.bytes, true);
  }
  WarpValues& warp = values_of(step, event.block);
  const bool is_copy = step.instruction.opcode == "cp";
  if (is_copy ? !carried_.taint.cause : !warp.is_followed || !event.is_store()) return;
  LaneBytes undefined = is_copy ? carried_.undefined : LaneBytes{};
  Taint taint = is_copy ? carried_.taint : Taint{};
  if (is_copy && event.access.issuer && !carried_.has_defined) undefined.fill(UINT32_MAX);
  for (size_t index = 0; !is_copy && index < step.instruction.sources.size(); ++index) {
    const Shadow* shadow = warp.registers.find(step, step.instruction.sources[index]);
    if (shadow && shadow->taint.cause->kind != Cause::Kind::unwritten)
      require(step, event.block, shadow, step.active, Effect::stored);
  }
  if (step.instruction.kind == ptx::Kind::store) taint = stored(step, event.block, undefined);
  if (!taint.cause || taint.cause->kind != Cause::Kind::unwritten) return;
  for_each_lane(lanes_of(runs), [&](unsigned lane) {
    for_each_lane(undefined[lane] & WrittenBytes::all(runs.bytes), [&](unsigned byte) {
      const uint64_t address = event.access.addresses[lane] + byte;
      written.assign(address, 1, false);
      written_until = std::min(written_until, address);
      if (byte % 4 == 0 || (undefined[lane] >> (byte - 1) & 1) == 0)
        blocks_[event.owner].shared_taints[address / 4] = taint;
    });
  });
}

void Follower::store_global(const AccessEvent& event, const Target& target, const Runs& runs) {
  const Step& step = event.step;
  const WarpValues& warp = values_of(step, event.block);
  const bool is_followed = warp.is_followed && step.instruction.kind == ptx::Kind::store;
  if (!is_followed && hollows.is_empty()) return;
  for (size_t index = 0; is_followed && index < step.instruction.sources.size(); ++index)
    require(step, event.block, warp.registers.find(step, step.instruction.sources[index]), lanes_of(runs),
            Effect::stored);
  LaneBytes undefined{};
  // Any other undefined value has just been reported.
  if (is_followed && !event.traits.is_librarys && !target.region->allocation.is_written &&
      !stored(step, event.block, undefined).may_be_padding)
    undefined = {};
  for_each_lane(lanes_of(runs),
                [&](unsigned lane) { hollows.store(event.access.addresses[lane], runs.bytes, undefined[lane]); });
}

void Follower::access_global(const AccessEvent& event, const Target& target, const Runs& runs, Footprint& footprint) {
  const Region& region = *target.region;
  if (!event.is_load()) store_global(event, target, runs);
  if (event.is_store() || !event.traits.needs_old_value) return;
  if (runs.most + runs.bytes <= region.written_until || region.allocation.is_written) {
    carried_.has_defined = true;
    return;
  }
  LaneBytes undefined{};
  const uint64_t start = region.shadow_start();
  for_each_lane(lanes_of(runs), [&](unsigned lane) {
    const uint64_t address = event.access.addresses[lane];
    undefined[lane] = ~region.written->of_access(address - start, runs.bytes) & WrittenBytes::all(runs.bytes);
    if (undefined[lane] != 0) undefined[lane] &= ~footprint.written_of(address, runs.bytes);
    if (event.traits.may_be_widened && undefined[lane] != WrittenBytes::all(runs.bytes)) undefined[lane] = 0;
  });
  Taint taint;
  if (const auto* first = std::ranges::find_if(undefined, std::identity()); first != undefined.end()) {
    const uint64_t offset = event.access.addresses[first - undefined.begin()] - start;
    taint = unwritten(event, target, undefined,
                      is_part_of_struct(event, *region.written, offset, target.begin + target.bytes - start));
  }
  loaded(event, lanes_of(runs), undefined, taint);
}

}  // namespace anywarp::check
