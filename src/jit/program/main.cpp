// The program that compiles in the background: see request.hpp. A process of its own can outlast a short run, and
// takes LLVM's memory and mistakes with it.
#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <iostream>
#include <thread>

#include "jit/request.hpp"
#include "ptx/program.hpp"
#include "ptx/spread.hpp"
#include "support/cache.hpp"

namespace anywarp::jit {
namespace {

constexpr rlim_t most_processor_seconds = 900;

// One such process at a time works for a cache, however many programs have ended. The others leave it to a later run.
void go_on_unawaited() {
  const std::optional<std::filesystem::path> folder = cache::directory();
  const int lock = folder ? open(folder->c_str(), O_RDONLY) : -1;
  if (flock(lock, LOCK_EX | LOCK_NB) != 0) _exit(0);
  constexpr int lowest_priority = 19;
  setpriority(PRIO_PROCESS, getpid(), lowest_priority);
}

void watch_requester() {
  pollfd output{.fd = STDOUT_FILENO};
  poll(&output, 1, -1);
  go_on_unawaited();
}

std::string compile(Compiler& compiler, const Request& request, const Request::Job& job) {
  static std::map<decltype(job.modules), std::pair<ptx::Program, std::vector<ptx::Module*>>> programs;
  auto& [program, modules] = programs[job.modules];
  for (const auto& [digest, link_group] : std::span(job.modules).subspan(modules.size()))
    modules.emplace_back(&program.add(request.texts.at(digest)))->link_group = link_group;
  const ptx::Kernel kernel = ptx::spread_shared_variables(
      program.link(*program.find_function(*modules.at(job.home), job.kernel)), job.geometry.shared_gap);
  const std::optional<std::string> cached = compiler.find_in_cache(kernel, job.geometry);
  return cached ? *cached : compiler.compile(kernel, job.geometry);
}

void serve() {
  const auto request = nlohmann::json::from_msgpack(stdin).get<Request>();
  request.is_awaited ? std::thread(watch_requester).detach() : go_on_unawaited();
  Compiler& compiler = *reinterpret_cast<Entry>(dlsym(dlopen(library_name, RTLD_LAZY), entry_name))();
  for (const Request::Job& job : request.jobs) {
    try {
      const std::string code = compile(compiler, request, job);
      if (request.is_awaited) nlohmann::json::to_msgpack(code, std::cout);
    } catch (const std::exception&) {
      if (request.is_awaited) throw;
    }
  }
}

}  // namespace
}  // namespace anywarp::jit

int main() try {
  closefrom(STDERR_FILENO + 1);
  std::signal(SIGPIPE, SIG_IGN);
  const rlimit time{anywarp::jit::most_processor_seconds, anywarp::jit::most_processor_seconds}, no_core{};
  setrlimit(RLIMIT_CPU, &time);
  setrlimit(RLIMIT_CORE, &no_core);
  anywarp::jit::serve();
  std::cout.flush();
  _exit(0);
} catch (const std::exception&) {
  _exit(1);
}
