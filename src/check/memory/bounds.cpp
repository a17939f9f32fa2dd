#include "check/memory/bounds.hpp"

#include <fmt/core.h>

#include <set>

#include "ptx/semantics/values.hpp"
#include "ptx/spread.hpp"
#include "support/checking_marks.hpp"

namespace anywarp::check {
namespace {

constexpr uint32_t gap_granule = 1024, widest_gap = 16 * gap_granule;
constexpr uint64_t null_page_bytes = 1 << 24, margin_bytes = 1 << 20;
// An address this little below a variable is taken for an underrun of that.
constexpr uint64_t shared_underrun = 512, local_underrun = 64;

// The last that starts at or before the address, or the first.
const Target& at_or_before(const std::map<uint64_t, Target*>& targets, uint64_t address) {
  const auto above = targets.upper_bound(address);
  return *(above == targets.begin() ? above : std::prev(above))->second;
}

Target variable_at(ptx::Space space, uint64_t address, uint64_t bytes, const std::string& name) {
  return {std::make_shared<Region>(Region{{address, bytes, name}}), space};
}

bool reaches(const AccessEvent& event, unsigned lane, const Target& target) {
  const uint64_t offset = event.access.addresses[lane] - target.begin;
  if (offset >= target.bytes) return false;
  const uint64_t room = target.bytes - offset;
  if (event.access.bytes <= room || !event.traits.may_be_widened) return event.access.bytes <= room;
  // An atomic on a byte swaps its whole word, and leaves the rest of that as it was.
  const interpreter::Step& step = event.step;
  return !step.instruction.has("cas") || (step.source(0, lane) ^ step.source(1, lane)) >> 8 * room == 0;
}

// The last local variable that starts at or before the address, and where it starts.
std::pair<const ptx::Variable*, uint64_t> local_at(const interpreter::Step& step, uint64_t address) {
  const auto [function, start] = step.frame_at(address);
  const ptx::Variable* last = nullptr;
  for (const ptx::Variable& variable : function->variables) {
    if (variable.space != ptx::Space::local) continue;
    if (start + variable.address > address) break;
    if (!variable.name.starts_with(checking_marks::gap_prefix)) last = &variable;
  }
  return {last, last ? start + last->address : 0};
}

}  // namespace

uint32_t affordable_gap(const ptx::Kernel& kernel, uint32_t dynamic_bytes) {
  const uint32_t used = std::min(kernel.dynamic_shared_offset + dynamic_bytes, engine::shared_window_bytes);
  const uint32_t share = (engine::shared_window_bytes - used) / (ptx::distinct_offsets(kernel).size() + 1);
  return std::min(share >= gap_granule ? share / gap_granule * gap_granule : share / 128 * 128, widest_gap);
}

void Reached::add(const RegionPtr& region) {
  const std::lock_guard lock(mutex_);
  if (!regions_.insert(region).second) return;
  trusts_host_ ? region->trust_host() : region->note_host_writes();
  region->advance_written_until();
}

void Reached::trust_host() {
  const std::lock_guard lock(mutex_);
  if (std::exchange(trusts_host_, true)) return;
  for (const RegionPtr& region : regions_) region->trust_host();
}

std::map<uint64_t, Target*> list_shared_variables(const engine::Launch& launch, std::deque<Target>& targets) {
  std::map<uint64_t, Target*> by_offset;
  for (const auto& [variable, offset] : launch.kernel->shared_offsets) {
    // All dynamic arrays are the same memory.
    Target*& target = by_offset[offset];
    if (target && target->region->allocation.variable < variable->name) continue;
    target = &targets.emplace_back(variable_at(ptx::Space::shared, offset,
                                               variable->is_extern ? launch.dynamic_shared_bytes : variable->size,
                                               variable->name));
    target->number = targets.size() - 1;
    target->is_dynamic = variable->is_extern;
  }
  return by_offset;
}

Bounds::Bounds(Reached& reached, Reporter& reporter)
    : reached_(reached), reporter_(reporter), shared_(list_shared_variables(reporter.launch(), targets_)) {}

void Bounds::forget(uint64_t allocation) {
  if (const auto known = global_.extract(allocation)) known.mapped()->bytes = 0;
}

std::pair<const Target*, LaneMask> Bounds::search(const AccessEvent& event, LaneMask lanes) {
  const unsigned first = std::countr_zero(lanes);
  const Target* target = event.is_shared()                         ? search_shared(event, first)
                         : event.access.space == ptx::Space::local ? search_local(event, first)
                                                                   : search_global(event, first);
  if (!target) return {nullptr, 1U << first};
  LaneMask inside = 0;
  ptx::semantics::for_each_lane(lanes, [&](unsigned lane) {
    if (!reaches(event, lane, *target)) return;
    if (event.access.addresses[lane] % event.access.bytes != 0) reject_misaligned(event, lane, *target);
    inside |= 1U << lane;
  });
  return {event.site.last_target = target, inside};
}

const Target* Bounds::search_shared(const AccessEvent& event, unsigned lane) {
  const uint64_t address = event.access.addresses[lane];
  if (shared_.empty()) reject_wild(event, lane);
  const bool is_negative = static_cast<int32_t>(address) < 0;
  const Target& target = at_or_before(shared_, is_negative ? 0 : address);
  if (reaches(event, lane, target)) return &target;
  const engine::Launch& launch = reporter_.launch();
  const uint64_t end = launch.kernel->dynamic_shared_offset + launch.dynamic_shared_bytes;
  const bool is_near_end =
      target.offset_of(address) < static_cast<int64_t>(target.region->allocation.bytes + shared_underrun);
  reject_outside(event, lane, is_negative || is_near_end ? target : at_or_before(shared_, address + shared_underrun),
                 !is_negative && address + event.access.bytes <= end);
  return nullptr;
}

const Target* Bounds::search_global(const AccessEvent& event, unsigned lane) {
  const uint64_t address = event.access.addresses[lane];
  if (!global_.empty()) {
    if (const Target& known = at_or_before(global_, address); reaches(event, lane, known)) return &known;
  }
  const RegionPtr region = reached_.allocations.near(address);
  if (!region) reject_wild(event, lane);
  const Target target(region, ptx::Space::global);
  const Allocation& allocation = target.region->allocation;
  const bool is_harmless =
      allocation.has_margins && address - allocation.address + margin_bytes < allocation.bytes + 2 * margin_bytes;
  if (!reaches(event, lane, target)) {
    reject_outside(event, lane, target, is_harmless);
  } else if (!target.region->written) {
    reject_freed(event, lane, target, is_harmless);
  } else {
    reached_.add(region);
    return global_[allocation.address] = &targets_.emplace_back(target);
  }
  return nullptr;
}

// What a lane holds from alloca is nobody's target, since it changes.
const Target* Bounds::search_local(const AccessEvent& event, unsigned lane) {
  const uint64_t address = event.access.addresses[lane];
  if (const auto [variable, start] = local_at(event.step, address); variable) {
    Target*& target = local_[{variable, start}];
    if (!target) {
      target = &targets_.emplace_back(variable_at(ptx::Space::local, start, variable->size, variable->name));
      target->is_printed = short_name(variable->name) == checking_marks::printed_name;
    }
    if (reaches(event, lane, *target)) return target;
  }
  if (!event.step.is_from_alloca(address, event.access.bytes, lane)) reject_local(event, lane);
  return nullptr;
}

void Bounds::reject_local(const AccessEvent& event, unsigned lane) {
  const uint64_t address = event.access.addresses[lane];
  const auto [variable, start] = local_at(event.step, address + local_underrun);
  const bool is_in_use = address < event.step.local_bytes();
  if (is_in_use && variable && short_name(variable->name) != variable->name) {
    return reject_outside(event, lane, variable_at(ptx::Space::local, start, variable->size, variable->name), true);
  }
  if (is_in_use && address % event.access.bytes != 0) {
    return reject_misaligned(event, lane, variable_at(ptx::Space::local, 0, event.step.local_bytes(), "local memory"));
  }
  reject(event, lane, "out-of-bounds", false, [&] {
    return report::Finding{.message = fmt::format("memory outside the thread's local variables is {}", event.verb()),
                           .help =
                               "check the index of the local array, and that the pointer has neither outlived its "
                               "function nor come from another thread"};
  });
}

void Bounds::reject_outside(const AccessEvent& event, unsigned lane, const Target& nearest, bool is_harmless) {
  reject(event, lane, "out-of-bounds", is_harmless, [&] {
    const unsigned bytes = nearest.element_bytes(event.access.bytes);
    const uint64_t address = event.access.addresses[lane], count = nearest.region->allocation.bytes / bytes;
    // A vector may start inside.
    const uint64_t first_outside =
        nearest.region->holds(address, 1) ? nearest.region->allocation.address + count * bytes : address;
    const std::string element = nearest.name_element(first_outside, bytes);
    report::Finding finding{
        .message = fmt::format("{} is {}, but there {} only {} element{} of {} bytes", element, event.verb(),
                               count == 1 ? "is" : "are", count, count == 1 ? "" : "s", bytes),
        .help = "test the index against the array's length, with < and not <="};
    const uint64_t threads = reporter_.launch().grid.count() * reporter_.launch().block.count();
    if (nearest.offset_of(address) < 0) {
      finding.message = fmt::format("{} is {}, before the start of the array", element, event.verb());
      finding.help = "the index is negative: the first element has no neighbour before it";
    } else if (nearest.is_dynamic) {
      finding.help = "the launch's third argument gives the size of this array, in bytes";
    } else if (event.access.space == ptx::Space::global && threads > count) {
      const uint64_t allocated = nearest.region->allocation.bytes;
      const bool fits_bytes =
          bytes > 1 && threads >= allocated && threads - allocated < reporter_.launch().block.count();
      finding.notes.push_back(fmt::format("the grid has {} threads for {} elements", threads, count));
      if (fits_bytes && threads > 2 * count && nearest.region->allocation.variable.empty())
        finding.help = "the allocation seems to be sized in elements: multiply by sizeof";
    }
    nearest.region->add_origin(finding);
    return finding;
  });
}

void Bounds::reject_freed(const AccessEvent& event, unsigned lane, const Target& target, bool is_harmless) {
  reject(event, lane, "use-after-free", is_harmless, [&] {
    report::Finding finding{
        .message = fmt::format("{} is {} after it was freed",
                               target.name_element(event.access.addresses[lane], event.access.bytes), event.verb()),
        .locations = {target.region->freed_at},
        .help = "look for a copy of the pointer that was kept when the memory was freed"};
    finding.locations[0].label = "freed here";
    target.region->add_origin(finding);
    return finding;
  });
}

void Bounds::reject_wild(const AccessEvent& event, unsigned lane) {
  saw_null_pointer_ = event.access.addresses[lane] < null_page_bytes && event.access.space == ptx::Space::global;
  reject(event, lane, "out-of-bounds", false, [&]() -> report::Finding {
    if (saw_null_pointer_) {
      return {.message = fmt::format("memory is {} through a null pointer", event.verb()),
              .help = "check that the allocation was made, and succeeded"};
    }
    return {.message = fmt::format("memory is {} that belongs to no device allocation", event.verb()),
            .help =
                "a kernel cannot use the host's own memory: copy the data to memory from cudaMalloc, or use "
                "cudaMallocManaged; if it is a device pointer, its index is far too large"};
  });
}

void Bounds::reject_misaligned(const AccessEvent& event, unsigned lane, const Target& target) {
  reject(event, lane, "misaligned", false, [&] {
    const unsigned bytes = event.access.bytes;
    report::Finding finding{
        .message =
            fmt::format("{} bytes are {} at byte {} of {}, an address that is no multiple of {}", bytes, event.verb(),
                        target.offset_of(event.access.addresses[lane]), target.region->name(), bytes),
        .help = "pad rows and offsets to a multiple of the access, or use narrower accesses"};
    target.region->add_origin(finding);
    return finding;
  });
}

void Bounds::reject(const AccessEvent& event, unsigned lane, const char* kind, bool is_harmless,
                    const Describe& describe) {
  reporter_.report(kind, &event.site, &event.site, [&] {
    report::Finding finding = describe();
    finding.kind = kind;
    finding.locations.insert(finding.locations.begin(), reporter_.locate(event, lane));
    return finding;
  });
  if (is_harmless && event.access.addresses[lane] % event.access.bytes == 0) return;
  has_stopped_launch_ = true;
  using enum engine::Fault::Kind;
  throw engine::Fault{std::string_view(kind) == "misaligned" ? misaligned_address : illegal_address,
                      engine::cause::ObserversFinding{}, event.step.blame()};
}

}  // namespace anywarp::check
