#include "debug/stage.hpp"

#include <csignal>
#include <cstring>
#include <ranges>

#include "device/failure.hpp"

namespace anywarp::debug {
namespace {

namespace stub = puppets::stub;

// gdb may call functions of the host's on it.
constexpr size_t stage_bytes = 8 << 20;

thread_local Stage* playing = nullptr;

}  // namespace

bool has_breakpoint(const std::byte* code) {
  return std::memcmp(code, stub::breakpoint.data(), stub::breakpoint.size()) == 0;
}

void Stage::connect(puppets::Table& table) {
  table.enter = enter;
  table.advance = advance;
}

// gdb abandons a call of its own at a signal.
puppets::Move Stage::enter() {
  while (!playing || playing->moves_.empty()) {
    device::say("gdb cannot call a device function");
    raise(SIGTRAP);
  }
  return advance();
}

puppets::Move Stage::advance() {
  Stage& stage = *playing;
  if (stage.moves_.empty()) swapcontext(&stage.own_, &stage.interpreters_);
  const puppets::Move move = stage.moves_.front();
  stage.moves_.pop_front();
  if (stage.moves_.empty() && std::exchange(stage.is_to_ring_, false)) anywarp_rings();
  return move;
}

void Stage::add_call(const Position& callee, unsigned offset) {
  if (!calls_.empty())
    moves_.push_back({calls_.back()->stub + stub::calls, reinterpret_cast<uint64_t>(callee.puppet->entry)});
  moves_.push_back({callee.stub + offset, stack_ + callee.record});
  calls_.push_back(&callee);
}

void Stage::play() {
  playing = this;
  swapcontext(&interpreters_, &own_);
  playing = nullptr;
}

void Stage::begin(const Position& position, uint64_t stack, Entrance entrance) {
  stack_ = stack;
  calls_.clear();
  std::vector<const Position*> callers;
  for (const Position* each = position.caller; each; each = each->caller) callers.push_back(each);
  for (const Position* caller : std::views::reverse(callers)) add_call(*caller, stub::asks);
  is_to_ring_ = entrance == Entrance::ring;
  add_call(position, is_to_ring_ ? stub::asks : entrance == Entrance::trap ? stub::traps : 0);
  if (is_to_ring_) moves_.push_back({position.stub + stub::asks, 0});

  if (!memory_) memory_ = std::make_unique_for_overwrite<std::byte[]>(stage_bytes);
  getcontext(&own_);
  own_.uc_stack = {.ss_sp = memory_.get(), .ss_size = stage_bytes};
  makecontext(&own_, calls_.front()->puppet->entry, 0);
  play();
}

void Stage::step_to(const Position& position) {
  if (position.depth > calls_.back()->depth) {
    add_call(position, 0);
  } else {
    moves_.push_back({position.stub, 0});
    calls_.back() = &position;
  }
  play();
}

void Stage::step_out() {
  const puppets::Puppet& puppet = *calls_.back()->puppet;
  moves_.push_back({puppet.stubs + puppet.stub_count * stub::bytes, 0});
  calls_.pop_back();
  play();
}

bool Stage::is_stepped() const { return has_breakpoint(calls_.back()->stub + stub::after_asking); }

bool Stage::is_awaited() const {
  return std::any_of(calls_.begin(), calls_.end() - 1,
                     [](const Position* call) { return has_breakpoint(call->stub + stub::after_calling); });
}

}  // namespace anywarp::debug
