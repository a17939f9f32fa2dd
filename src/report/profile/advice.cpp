// Each rule looks for one kind of waste, and prices it in cycles of a multiprocessor. It becomes advice only if that is
// a fair part of what the kernel's busiest resource takes. The prices were fitted to the timings in tests/profile.
#include "report/profile/advice.hpp"

#include <fmt/core.h>

#include <cmath>

#include "report/profile/h100.hpp"
#include "report/profile/words.hpp"
#include "report/python_terms.hpp"
#include "support/sizes.hpp"

namespace anywarp::report {
namespace {

using Kind = AccessProfile::Kind;

using h100::instruction_cycles, h100::stored_sector_cycles;
constexpr double idle_warp_cycles = 8;
// While one address is updated, or a copy is set up, every multiprocessor waits.
constexpr double serial_atomic_cycles = 460, copy_cycles = 5e-6 * h100::multiprocessor_cycles;
constexpr double least_share = 0.12;

constexpr const char* sequential_reduction =
    "in a reduction, halve the stride and let thread t add element t + stride to element t";

double cycles_of(const AccessProfile& access) {
  if (access.is_shared) return access.cost;
  return access.kind == Kind::load ? access.cache_lines : access.cost * stored_sector_cycles;
}

double serial_cycles_of(const AccessProfile& access) { return access.hottest * serial_atomic_cycles; }

double wasted_sector_cycles(const AccessProfile& access) {
  if (access.is_shared || access.cost < 1.75 * access.ideal) return 0;
  return (access.cost - access.ideal) * (access.kind == Kind::load ? 1 : stored_sector_cycles);
}

bool is_regular(int64_t stride) { return stride != AccessProfile::irregular; }

bool is_dense(int64_t stride, const AccessProfile& access) {
  return is_regular(stride) && std::abs(stride) <= access.bytes;
}

const char* verb_of(const AccessProfile& access) {
  if (access.kind == Kind::atomic) return "updated";
  return access.kind == Kind::load ? "read" : "written";
}

class KernelAdviser {
 public:
  KernelAdviser(const KernelProfile& kernel, Sources& sources, std::vector<Advice>& advice)
      : kernel_(kernel), sources_(sources), advice_(advice), total_(kernel.total()), shape_(main_shape(kernel)) {
    double cache_cycles = 0;
    for (const AccessProfile& access : kernel.accesses) {
      cache_cycles += cycles_of(access);
      cycles_ = std::max(cycles_, serial_cycles_of(access));
    }
    cycles_ = std::max({cycles_, cache_cycles, total_.warp_instructions * instruction_cycles,
                        h100::Roofline(kernel).seconds() * h100::multiprocessor_cycles});
    slowdown_ = std::max(1.0, h100::multiprocessors / shape_.blocks());
  }

  void run() {
    uncoalesced_accesses();
    bank_conflicts();
    repeated_loads();
    repeated_stores();
    contended_atomics();
    divergence();
    too_few_blocks();
    ragged_blocks();
    idle_threads();
  }

 private:
  // Accesses that share a cause and a remedy.
  struct Group {
    void add(const AccessProfile& access, double cycles) {
      if (cycles <= 0) return;
      if (cycles > most) worst = &access;
      most = std::max(most, cycles);
      saving += cycles;
    }

    const AccessProfile* worst = nullptr;
    double most = 0, saving = 0;
  };

  // Quoted, since arrays have names such as in and out.
  std::string name_of(const AccessProfile& access) {
    const std::string name = sources_.array_name(kernel_, access);
    return name.find(' ') == std::string::npos ? fmt::format("`{}`", name) : name;
  }

  bool is_worthwhile(double saving, double share = least_share) const {
    return saving > 0 && saving >= share * cycles_;
  }

  void give(double saving, const char* kind, std::string message, Location place, std::string help) {
    advice_.push_back({{.kind = kind,
                        .is_error = false,
                        .message = std::move(message),
                        .kernel = kernel_.name,
                        .locations = {std::move(place)},
                        .help = std::move(help)},
                       saving * slowdown_});
  }

  Location at_launch() const {
    Location place = kernel_.launch_site.file.empty() ? kernel_.definition : kernel_.launch_site;
    place.label = "launched with " + spelled(shape_);
    return place;
  }

  static Location at_cost(const AccessProfile& access, const char* unit) {
    return {access.file, access.line,
            fmt::format("{} {}s for each warp, where {} would do", briefly(access.cost / access.requests), unit,
                        briefly(access.ideal / access.requests))};
  }

  bool would_gain_from_swapping_axes() const {
    double now = 0, swapped = 0;
    for (const AccessProfile& access : kernel_.accesses) {
      if (access.is_shared) continue;
      now += access.cost;
      swapped += is_dense(access.stride_y, access) ? access.ideal : access.requests * std::min(shape_.block[0], 32U);
    }
    return swapped < now / 2;
  }

  std::string coalescing_remedy(const AccessProfile& access) {
    const std::string name = name_of(access);
    if (would_gain_from_swapping_axes()) {
      return "swap the roles of x and y: take the column, the index that moves through memory, from threadIdx.x";
    }
    if (is_dense(access.stride_x, access))
      return "make the block 32 threads wide, so that each warp stays within one row";
    if (access.stride_y == access.bytes) {
      return fmt::format("pass the data through a __shared__ tile[32][33], so that {} is {} along rows too", name,
                         verb_of(access));
    }
    if (!is_regular(access.stride_x)) {
      return fmt::format(
          "order the work so that neighbouring threads use neighbouring elements of {}, or let a whole warp share each "
          "run of them",
          name);
    }
    if (std::abs(access.stride_x) <= h100::sector_bytes) {
      return "let neighbouring threads use neighbouring elements: keep each field of a struct in an array of its own, "
             "and drop any factor on the thread's index";
    }
    if (access.requests * 32 < 2 * kernel_.threads) {
      return fmt::format(
          "lay out {} so that neighbouring threads use neighbouring elements; to transpose, pass the data through a "
          "__shared__ tile[32][33]",
          name);
    }
    return "let neighbouring threads use neighbouring elements: in place of a run for each thread, step by the number "
           "of "
           "threads (i += blockDim.x * gridDim.x), or give each row a warp";
  }

  // How wmma spreads those over lanes is not the program's choice, and on a GPU it differs.
  bool moves_a_fragment(const AccessProfile& access) {
    return sources_.line(access.file, access.line).find("_matrix_sync") != std::string::npos;
  }

  // Such gaps are a matter of divergence.
  bool has_only_idle_gaps(const AccessProfile& access) const {
    return is_dense(access.stride_x, access) && shape_.block[0] >= 8;
  }

  void uncoalesced_accesses() {
    Group group;
    for (const AccessProfile& access : kernel_.accesses) {
      // A shifted or two-row access takes one sector more, and is as good as it gets.
      const bool is_nearly_ideal = access.cost - access.ideal < 2 * access.requests;
      if (!is_nearly_ideal && !has_only_idle_gaps(access) && !moves_a_fragment(access))
        group.add(access, wasted_sector_cycles(access));
    }
    if (!is_worthwhile(group.saving)) return;
    const AccessProfile& worst = *group.worst;
    const std::string how =
        is_regular(worst.stride_x) && !is_dense(worst.stride_x, worst)
            ? fmt::format("with {} bytes between neighbouring threads", grouped(std::abs(worst.stride_x)))
            : "at scattered places";
    give(group.saving, "uncoalesced", fmt::format("{} is {} {}", name_of(worst), verb_of(worst), how),
         at_cost(worst, "sector"), coalescing_remedy(worst));
  }

  bool has_two_indices(const AccessProfile& access) {
    std::string text = sources_.line(access.file, access.line);
    std::erase(text, ' ');
    return text.find(access.variable + '[') != std::string::npos && text.find("][") != std::string::npos;
  }

  std::string conflict_remedy(const AccessProfile& access) {
    const auto [rows, columns, better] = access.padding;
    const std::string name = name_of(access);
    if (rows != 0 && has_two_indices(access)) return fmt::format("pad {} to [{}][{}]", access.variable, rows, better);
    const std::string neighbours = fmt::format("let neighbouring threads use neighbouring elements of {}", name);
    if (rows != 0)
      return fmt::format("pad the rows of {} from {} elements to {}, or {}", name, columns, better, neighbours);
    if (has_two_indices(access)) return neighbours + ", with threadIdx.x as the last index";
    const bool is_steady = access.cost >= 0.75 * access.requests * access.example.cost;
    return is_steady ? neighbours : neighbours + ": " + sequential_reduction;
  }

  void bank_conflicts() {
    std::map<std::string, Group> by_array;
    for (const AccessProfile& access : kernel_.accesses) {
      // Scattered lanes collide by chance, which no layout mends.
      if (!access.is_shared || !is_regular(access.stride_x) || access.stride_x == 0 || moves_a_fragment(access))
        continue;
      // Nor does any mend the overlap of two rows in one warp.
      if (std::abs(access.stride_x) <= access.bytes || access.cost < 1.5 * access.ideal) continue;
      by_array[access.variable].add(access, access.cost - access.ideal);
    }
    for (const auto& [variable, group] : by_array) {
      if (!is_worthwhile(group.saving)) continue;
      const AccessProfile& worst = *group.worst;
      const std::string ways = briefly(1.0 * worst.example.cost / worst.example.ideal);
      give(group.saving, "bank-conflict",
           fmt::format("{}-way bank conflict where {} is {}", ways, name_of(worst), verb_of(worst)),
           at_cost(worst, "wavefront"), conflict_remedy(worst));
    }
  }

  void repeated_loads() {
    Group group;
    double loaded = 0, loaded_first = 0;
    for (const AccessProfile& access : kernel_.accesses) {
      if (access.is_shared || access.kind != Kind::load) continue;
      // What coalescing would leave.
      group.add(access, std::min(access.cache_lines, 2 * access.requests));
      loaded += access.loaded;
      loaded_first += access.loaded_first;
    }
    // The cache serves a stencil's few repeats as fast as shared memory would.
    const double reuse = loaded / std::max(loaded_first, 1.0);
    const h100::Roofline roofline(kernel_);
    const bool loads_dominate = group.saving >= 2 * roofline.seconds() * h100::multiprocessor_cycles;
    const double saving = group.saving / 3;
    if (reuse < 7 || !loads_dominate || total_.global_load_requests < kernel_.threads / 2 ||
        !is_worthwhile(saving, least_share / 2))
      return;
    give(saving, "repeated-loads",
         fmt::format("each block loads the same global elements {} times over", briefly(reuse)),
         {group.worst->file, group.worst->line,
          fmt::format("each thread makes {} loads",
                      grouped(total_.global_load_requests * 32 * total_.active_share() / kernel_.threads))},
         "let the block load each tile once into __shared__ memory, call __syncthreads(), and compute from there");
  }

  void repeated_stores() {
    Group group;
    for (const AccessProfile& access : kernel_.accesses) {
      if (access.rewrites < 0.75 * access.requests) continue;
      group.add(access, access.ideal * stored_sector_cycles * access.rewrites / access.requests);
    }
    if (!is_worthwhile(group.saving)) return;
    const AccessProfile& worst = *group.worst;
    give(group.saving, "repeated-stores",
         fmt::format("a loop writes the same element of {} over and over", name_of(worst)),
         {worst.file, worst.line,
          percent(worst.rewrites / worst.requests) + " of these stores overwrite the thread's last"},
         "accumulate in a local variable, and store it once after the loop");
  }

  void contended_atomics() {
    const char* const reduce =
        "combine the values within each warp first (__shfl_down_sync), and then within the block, so that one thread "
        "of each block makes the atomic call";
    Group global, shared;
    for (const AccessProfile& access : kernel_.accesses) {
      if (access.kind != Kind::atomic) continue;
      // One update of an address from each block is what the remedy leaves.
      if (access.hottest >= 2 * kernel_.blocks)
        global.add(access, (access.hottest - kernel_.blocks) * serial_atomic_cycles / slowdown_);
      if (access.is_shared && access.stride_x == 0 && access.cost >= 8 * access.requests)
        shared.add(access, access.cost - access.requests);
    }
    if (is_worthwhile(global.saving * slowdown_)) {
      const AccessProfile& worst = *global.worst;
      give(global.saving, "atomic-contention",
           fmt::format("atomics queue up for the same element of {}", name_of(worst)),
           {worst.file, worst.line,
            fmt::format("{} updates of one address run one after another", grouped(worst.hottest / kernel_.launches))},
           worst.addresses <= 4.0 * kernel_.launches ? reduce
                                                     : fmt::format("give each block its own copy of {} in __shared__ "
                                                                   "memory, and add that to the global one at the end",
                                                                   name_of(worst)));
    }
    if (is_worthwhile(shared.saving)) {
      const AccessProfile& worst = *shared.worst;
      give(shared.saving, "atomic-contention",
           fmt::format("a warp's atomics queue up for the same element of {}", name_of(worst)),
           {worst.file, worst.line, briefly(worst.cost / worst.requests) + " wavefronts for each warp"},
           "combine the values within each warp first (__shfl_down_sync), so that one lane makes the atomic call");
    }
  }

  std::string divergence_remedy(const LineProfile& line) {
    const std::string text = sources_.line(line.file, line.line);
    const auto has = [&](const char* part) { return text.find(part) != std::string::npos; };
    if (!has("if (") && !has("if(") && (has("for") || has("while"))) {
      return "neighbouring threads loop for different numbers of rounds: group items of like size, or let a warp share "
             "each item";
    }
    std::string whole_warps =
        "choose the threads so that whole warps go the same way, with t < count in place of a test of t's low bits";
    if (!has("%") && (!has("&") || has("&&")))
      return "order the work so that the 32 threads of a warp take the same side, or spread this side's work over all "
             "of them";
    if (!has("2 *") && !has("2*") && !has("<<")) return whole_warps;
    return whole_warps + ": " + sequential_reduction;
  }

  void divergence() {
    double saving = total_.waiting_lanes / 32 * instruction_cycles;
    for (const AccessProfile& access : kernel_.accesses) {
      if (access.stride_x != 0 && has_only_idle_gaps(access)) saving += wasted_sector_cycles(access);
    }
    // Where a bound ends inside a warp, or one lane writes its warp's result, a few lanes have to wait.
    if (!is_worthwhile(saving, 0.2) || total_.divergent_branches < 8 || total_.active_share() > 0.85) return;
    const LineProfile& worst =
        *std::ranges::max_element(kernel_.lines, {}, [](const LineProfile& line) { return line.counts.waiting_lanes; });
    give(saving, "divergence",
         fmt::format("lanes of a warp go different ways, so only {} are active", percent(total_.active_share())),
         {worst.file, worst.line,
          fmt::format("{} of {} branches here diverge", grouped(worst.counts.divergent_branches),
                      grouped(worst.counts.branches))},
         divergence_remedy(worst));
  }

  // A small problem needs no more blocks. One whose threads each work through a lot does.
  void too_few_blocks() {
    const double bytes = kernel_.bytes() / kernel_.threads, instructions = total_.thread_instructions / kernel_.threads;
    const bool has_much_data = bytes >= 128 && kernel_.bytes() >= 4096.0 * kernel_.launches;
    if (slowdown_ < 2 || (!has_much_data && instructions < 10000)) return;
    give(cycles_ * (1 - 1 / slowdown_), "few-blocks",
         fmt::format("only {} of an H100's {} multiprocessors would have work", shape_.blocks(), h100::multiprocessors),
         at_launch(),
         fmt::format("launch {} blocks or more, of 128 to 256 threads, and divide the work by blockIdx: each thread "
                     "now runs {} instructions",
                     4 * h100::multiprocessors, grouped(instructions)));
  }

  void ragged_blocks() {
    const uint32_t threads = shape_.block_threads(), lanes = (threads + 31) / 32 * 32;
    const double saving = cycles_ * (lanes - threads) / lanes;
    if (shape_.blocks() < 2 || !is_worthwhile(saving)) return;
    give(saving, "block-size",
         fmt::format("with {} in a block, {} of the lanes of its warps are empty", times(threads, "thread"),
                     percent(1 - 1.0 * threads / lanes)),
         at_launch(),
         fmt::format("use a multiple of 32 threads in each block, such as {}",
                     shape_.block[1] > 1 ? "(32,8)" : std::to_string(std::max(lanes, 128U))));
  }

  void idle_threads() {
    const double saving = kernel_.idle_threads / 32 * idle_warp_cycles;
    const double spare_blocks = kernel_.idle_threads / kernel_.launches / shape_.block_threads();
    if (kernel_.idle_threads < 0.45 * kernel_.threads || spare_blocks < 2 || kernel_.accesses.empty() ||
        !is_worthwhile(saving))
      return;
    give(saving, "idle-threads",
         fmt::format("{} of the threads do nothing", percent(kernel_.idle_threads / kernel_.threads)), at_launch(),
         fmt::format("number the items of work without gaps, and launch only a thread for each, about {}: n items need "
                     "(n + blockDim - 1) / blockDim blocks",
                     grouped((kernel_.threads - kernel_.idle_threads) / kernel_.launches)));
  }

  const KernelProfile& kernel_;
  Sources& sources_;
  std::vector<Advice>& advice_;
  const Counts total_;
  const Shape& shape_;
  double cycles_ = 0;    // Of its busiest resource.
  double slowdown_ = 1;  // From multiprocessors that have no block.
};

double cycles_to_copy(uint64_t count, uint64_t bytes) {
  return count * copy_cycles + bytes / h100::link_bytes * h100::multiprocessor_cycles;
}

void advise_on_copies(const CopyProfile& copy, uint64_t launches, std::vector<Advice>& advice) {
  const auto give = [&](double saving, const char* kind, std::string message, std::string label, std::string help) {
    advice.push_back({{kind,
                       false,
                       std::move(message),
                       "",
                       {{copy.site.file, copy.site.line, std::move(label)}},
                       {},
                       std::move(help)},
                      saving});
  };
  if (copy.round_trips != 0) {
    give(2 * cycles_to_copy(copy.round_trips, copy.round_trip_bytes), "round-trip",
         fmt::format("data goes to the host and comes back unchanged: {} in all", describe_size(copy.round_trip_bytes)),
         "sent back here " + times(copy.round_trips, "time"),
         "leave it on the device between the kernels, and fetch it only when the host needs it");
    advice.back().locations.push_back({copy.fetch_site.file, copy.fetch_site.line, "fetched here"});
  }
  if (copy.repeats != 0) {
    give(cycles_to_copy(copy.repeats, copy.repeated_bytes), "repeated-copy",
         fmt::format("data is sent that the device still holds: {} in all", describe_size(copy.repeated_bytes)),
         "sent again here " + times(copy.repeats, "time"), "copy it once, before the loop");
  }
  if (copy.count >= 64 && copy.count >= 8 * launches && copy.bytes / copy.count < 16384) {
    give(cycles_to_copy(copy.count - 1, 0), "small-copies", "many small copies each pay the full cost of starting one",
         fmt::format("{} copies of about {}", grouped(copy.count), describe_size(copy.bytes / copy.count)),
         "put the pieces side by side, and move them with one cudaMemcpy or cudaMemcpy2D");
  }
}

}  // namespace

std::vector<Advice> advise(const Profile& profile, Sources& sources) {
  std::vector<Advice> advice;
  uint64_t launches = profile.library_calls;
  for (const KernelProfile& kernel : profile.kernels) {
    if (kernel.is_users && kernel.failed_launches == 0) KernelAdviser(kernel, sources, advice).run();
    launches += kernel.launches;
  }
  std::erase_if(advice, is_for_tritons_compiler);
  std::ranges::for_each(advice, use_pythons_terms);
  for (const CopyProfile& copy : profile.copies) advise_on_copies(copy, launches, advice);
  std::ranges::stable_sort(advice, std::greater(), &Advice::saving);
  return advice;
}

}  // namespace anywarp::report
