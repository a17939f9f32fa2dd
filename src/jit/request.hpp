// What the runtime asks of the program that compiles in the background.
//
// That program reads a Request from standard input. It writes the code of a job that is awaited to standard output, as
// a MessagePack string, and keeps all code in the cache. It goes on after the runtime has ended, at the lowest
// priority.
#pragma once

#include <nlohmann/json.hpp>

#include "jit/jit.hpp"

namespace anywarp::engine {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Dim3, x, y, z)
}

namespace anywarp::jit {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Geometry, block, is_wide, is_huge, reaches_host, starts_early, stack_bytes,
                                   is_traced, is_counted, shared_gap)

struct Request {
  struct Job {
    std::vector<std::pair<std::string, uint64_t>> modules;  // Each one's digest and link group.
    size_t home = 0;                                        // The one that holds the kernel.
    std::string kernel;
    Geometry geometry;

    NLOHMANN_DEFINE_TYPE_INTRUSIVE(Job, modules, home, kernel, geometry)
  };

  void add(const ptx::Kernel& kernel, const Geometry& geometry) {
    Job& job = jobs.emplace_back(Job{.kernel = kernel.entry->name, .geometry = geometry});
    for (const ptx::Module* module : kernel.modules) {
      if (module == kernel.entry->module) job.home = job.modules.size();
      job.modules.emplace_back(module->digest, module->link_group);
      texts.try_emplace(module->digest, module->text);
    }
  }

  std::map<std::string, std::string> texts;  // By digest.
  std::vector<Job> jobs;
  bool is_awaited = false;

  NLOHMANN_DEFINE_TYPE_INTRUSIVE(Request, texts, jobs, is_awaited)
};

}  // namespace anywarp::jit
