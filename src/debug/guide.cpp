#include "debug/guide.hpp"

#include "debug/mirror.hpp"
#include "interpreter/state.hpp"

namespace anywarp::debug {
namespace {

using interpreter::Pace;
using interpreter::Step;
using ptx::LaneMask;
using ptx::warp_size;

// The sought thread may be waiting for a warp that is held.
constexpr unsigned most_holds = 32;
// Blocks that start further ahead of the sought one are not kept.
constexpr uint64_t most_held_blocks = 32;

Mailbox& mailbox = anywarp_mailbox;

template <class Word>
void put(engine::Dim3 value, Word* axes) {
  axes[0] = value.x;
  axes[1] = value.y;
  axes[2] = value.z;
}

uint64_t address_of(std::string_view symbol, const ptx::Module& home, const ptx::Kernel& kernel, uint64_t shared) {
  for (const auto& [variable, offset] : kernel.shared_offsets) {
    if (variable->name == symbol) return shared + offset;
  }
  uint64_t elsewhere = 0;
  for (const ptx::Module* module : kernel.modules) {
    const auto found = std::ranges::find(module->variables, symbol, &ptx::Variable::name);
    if (found == module->variables.end() || found->is_extern || found->space == ptx::Space::shared) continue;
    if (module == &home) return found->address;
    if (found->is_visible) elsewhere = found->address;
  }
  return elsewhere;
}

}  // namespace

Pace Guide::reaching(const Step& waypoint) {
  const auto [block, is_new] = positions_.enter(waypoint);
  block_ = &block;
  kernel_ = waypoint.context.launch->kernel;
  latest_thread_ = waypoint.warp * warp_size + std::countr_zero(waypoint.active);
  if (search_ && is_new) search_->holds.clear();
  if (search_ && positions_.state_of(search_->thread) == Row::State::ended) search_.reset();
  if (search_ && !search_->is_stepping && !search_->goal && search_->thread.block == block.number)
    answer(search_->thread.number, Answer::done);
  if (waypoint.instruction.sources[0].bits == puppets::leaving) return leave(waypoint), Pace::go_on;

  const Position& position = positions_.arrive(block, waypoint);
  if (mailbox.request == Request::interrupt) {
    mailbox.request = Request::none;
    show(latest_thread_, Stage::Entrance::trap);
  }
  if (must_hold(waypoint, position)) return Pace::hold;

  LaneMask arrivals = block.arrivals[waypoint.warp] & waypoint.active;
  block.arrivals[waypoint.warp] &= ~arrivals;
  if (arrivals == 0) return Pace::go_on;
  const LaneMask shown = pursue(waypoint, arrivals);
  const bool is_armed = has_breakpoint(position.stub);
  for (arrivals &= ~shown; arrivals != 0 && !search_ && has_breakpoint(position.stub); arrivals &= arrivals - 1) {
    const unsigned thread = waypoint.warp * warp_size + std::countr_zero(arrivals);
    if (passes_filters(position.stub, thread)) show(thread, Stage::Entrance::line);
  }
  // As on a GPU, the warp is then still here when a later one stops.
  return (is_armed || shown != 0) && sought_lane(waypoint) == 0 ? Pace::give_way : Pace::go_on;
}

void Guide::leave(const Step& waypoint) {
  const bool is_sought = (sought_lane(waypoint) & waypoint.active) != 0;
  const unsigned thread = is_sought ? search_->thread.number : 0;
  const bool ends = is_sought && !block_->threads[thread]->caller;
  if (ends && search_->goal) answer(thread, Answer::missed);
  if (is_sought && search_ && search_->is_stepping && !ends) show(thread, [&] { stage_.step_out(); });
  Positions::leave(*block_, waypoint);
  if (is_sought && !ends && search_->is_stepping) return heed_user(thread);
  if (!ends || (sought_lane(waypoint) & waypoint.active) == 0) return;
  if (search_->is_stepping) owes_stop = true;
  mailbox.runs_to_line = 0;
  search_.reset();
}

LaneMask Guide::sought_lane(const Step& waypoint) const {
  const bool is_here =
      search_ && search_->thread.block == block_->number && search_->thread.number / warp_size == waypoint.warp;
  return is_here ? LaneMask{1} << search_->thread.number % warp_size : 0;
}

bool Guide::must_hold(const Step& waypoint, const Position& position) {
  if (!search_ || sought_lane(waypoint) != 0) return false;
  const Thread sought = search_->thread, warp{block_->number, waypoint.warp};
  if (sought.block == warp.block && block_->state_of(sought.number) == Row::State::at_barrier) return false;
  const bool is_at_goal = position.stub == search_->goal && warp.block + most_held_blocks >= sought.block;
  if (search_->goal && !is_at_goal && !search_->under_way.contains(warp)) return false;
  return search_->holds[warp]++ < most_holds;
}

LaneMask Guide::pursue(const Step& waypoint, LaneMask arrivals) {
  const LaneMask lane = sought_lane(waypoint) & arrivals;
  if (lane == 0) return 0;
  const unsigned thread = search_->thread.number;
  const Position& position = *block_->threads[thread];
  if (search_->is_stepping) {
    show(thread, [&] { stage_.step_to(position); });
    heed_user(thread);
    return lane;
  }
  if (position.stub != search_->goal) return 0;
  answer(thread, Answer::done);
  return lane;
}

bool Guide::passes_filters(const std::byte* stub, unsigned thread) const {
  std::array<uint64_t, 6> own{};
  put(launch_.block.index_of(thread), own.data());
  put(block_->home->index, own.data() + 3);
  const auto fits = [](uint64_t wanted, uint64_t value) { return wanted == Filter::any || wanted == value; };
  bool has_filter = false;
  for (const Filter& filter : std::span(mailbox.filters.data(), mailbox.filter_count)) {
    if (filter.stub != stub) continue;
    if (std::ranges::equal(filter.thread_and_block, own, fits)) return true;
    has_filter = true;
  }
  return !has_filter;
}

void Guide::describe_thread(unsigned thread) const {
  mailbox.focus = {block_->number, thread};
  put(launch_.block, mailbox.block_size.data());
  put(launch_.grid, mailbox.grid_size.data());
  const uint64_t shared = reinterpret_cast<uint64_t>(block_->home->shared) - launch_.address_bias;
  for (const auto& [module, table] : tables_) {
    put(launch_.block.index_of(thread), table->coordinates.thread);
    put(block_->home->index, table->coordinates.block);
    put(launch_.block, table->coordinates.block_size);
    put(launch_.grid, table->coordinates.grid_size);
    for (puppets::Global& global : std::span(table->globals, table->global_count))
      global.address = address_of(global.symbol, *module, *kernel_, shared);
  }
}

void Guide::show(unsigned thread, const std::function<void()>& play) {
  describe_thread(thread);
  std::vector<std::span<std::byte>> parts = {
      {block_->stacks + size_t{block_->stack_bytes} * thread, block_->stack_bytes},
      {const_cast<std::byte*>(launch_.parameters), kernel_->entry->parameter_bytes}};
  for (const engine::Block* each : block_->home->cluster->blocks) parts.emplace_back(each->shared, each->shared_bytes);
  const Mirror mirror(std::move(parts), launch_.address_bias);
  play();
}

void Guide::show(unsigned thread, Stage::Entrance entrance) {
  const uint64_t stack =
      reinterpret_cast<uint64_t>(block_->stacks) + uint64_t{block_->stack_bytes} * thread - launch_.address_bias;
  show(thread, [&] { stage_.begin(*block_->threads[thread], stack, entrance); });
  heed_user(thread);
}

void Guide::answer(unsigned thread, Answer answer) {
  mailbox.answer = answer;
  show(thread, Stage::Entrance::ring);
}

void Guide::heed_user(unsigned thread) {
  const Thread shown{block_->number, thread};
  const Request request = mailbox.request;
  if (request == Request::focus || request == Request::list) {
    mailbox.request = Request::none;
    search_.reset();
    if (request == Request::focus) return change_focus(thread);
    rows_ = positions_.rows();
    mailbox.rows = rows_.data();
    mailbox.row_count = rows_.size();
    return answer(thread, Answer::done);
  }
  if (!stage_.is_stepped() && !stage_.is_awaited() && !mailbox.runs_to_line) return search_.reset();
  if (stage_.is_stepped() || !search_ || search_->thread != shown || !search_->is_stepping) seek(shown, true, nullptr);
}

void Guide::change_focus(unsigned thread) {
  const Thread wanted = mailbox.wanted;
  const Row::State state = positions_.state_of(wanted);
  const bool has_started = state != Row::State::not_started;
  if (state == Row::State::ended) return answer(thread, Answer::ended);
  // A cluster's blocks are at hand together.
  if (BlockPositions* block = positions_.find(wanted.block);
      has_started && block->home->cluster == block_->home->cluster) {
    std::swap(block_, block);
    answer(wanted.number, Answer::done);
    return std::swap(block_, block);
  }
  if (has_failed_) return answer(thread, Answer::too_late);
  seek(wanted, false, has_started ? nullptr : block_->threads[thread]->stub);
}

void Guide::seek(Thread thread, bool is_stepping, const std::byte* goal) {
  search_ = {thread, is_stepping, goal};
  for (const Row& row : goal ? positions_.rows() : std::vector<Row>{}) {
    for (uint64_t number = row.first.number; row.stub && number < row.first.number + row.count; ++number)
      search_->under_way.insert({row.first.block, number / warp_size});
  }
}

bool Guide::stop(std::optional<Thread> culprit, bool has_failed) {
  if (!block_) return false;
  has_failed_ = has_failed;
  // A warp that goes on from a barrier has passed no waypoint yet.
  BlockPositions* running = culprit && culprit->block != block_->number ? positions_.find(culprit->block) : block_;
  if (culprit && running && running->threads[culprit->number]) {
    block_ = running;
    latest_thread_ = culprit->number;
  }
  show(latest_thread_, Stage::Entrance::trap);
  return true;
}

}  // namespace anywarp::debug
