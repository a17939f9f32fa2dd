#include "check/host/script_lines.hpp"

#include <atomic>
#include <mutex>
#include <set>

namespace anywarp::check {
namespace {

constinit std::atomic<ScriptWalker*> script_walker = nullptr;

// Never destroyed, since destructors of statics make calls too.
std::vector<ScriptLine>& latest_script_lines() {
  thread_local auto& lines = *new std::vector<ScriptLine>;
  return lines;
}

void add_script_line(const char* file, unsigned line) {
  static constinit std::mutex mutex;
  static auto& files = *new std::set<std::string>;
  const std::lock_guard lock(mutex);
  latest_script_lines().push_back({&*files.emplace(file).first, line});
}

}  // namespace

void set_script_walker(ScriptWalker* walk) { script_walker.store(walk, std::memory_order_release); }

void note_script_lines() {
  ScriptWalker* const walk = script_walker.load(std::memory_order_acquire);
  if (!walk) return;
  latest_script_lines().clear();
  walk(add_script_line);
}

const std::vector<ScriptLine>& script_lines() { return latest_script_lines(); }

}  // namespace anywarp::check
