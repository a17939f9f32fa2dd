#include "support/cache.hpp"

#include "cli/commands.hpp"
#include "compiler/error.hpp"
#include "support/sizes.hpp"

namespace anywarp::cli {
namespace {

std::string cache_help() {
  return R"(Usage: anywarp cache [clear | path]

Shows where built programs and compiled kernels are kept and how much room they take, deletes them, or
prints only their folder.
ANYWARP_CACHE_DIR moves the cache, and ANYWARP_CACHE_SIZE (2G unless set) bounds it.
)";
}

int manage_cache(const Words& words) {
  if (words == Words{"path"}) {
    const auto folder = cache::directory();
    if (!folder) throw compiler::Error("the cache is {}", cache_summary());
    fmt::print("{}\n", folder->string());
    return 0;
  }
  if (words == Words{"clear"}) {
    cache::clear();
  } else if (!words.empty()) {
    throw compiler::Error("cache takes `clear`, `path` or nothing, not `{}`", compiler::join(words, " "));
  }
  fmt::print("{}\n", cache_summary());
  return 0;
}

}  // namespace

std::string cache_summary() {
  const auto folder = cache::directory();
  if (!folder) return "none: set ANYWARP_CACHE_DIR to a folder in which you can have a private one";
  return fmt::format("{} of {} in {}", describe_size(cache::size()), describe_size(*cache::size_limit()),
                     folder->string());
}

const Command cache_command = {"cache", "Show or clear the cache of built programs", manage_cache, cache_help};

}  // namespace anywarp::cli
