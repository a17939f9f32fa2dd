// The interpreter's time for a warp instruction on one thread, and its ratio to the least that one can cost: a call of
// the function that adds two rows of 32 integers.
#include <fmt/core.h>

#include <cmath>
#include <ctime>
#include <fstream>
#include <sstream>

#include "interpreter/interpreter.hpp"
#include "interpreter/observer.hpp"
#include "ptx/program.hpp"
#include "ptx/semantics/semantics.hpp"

namespace anywarp {
namespace {

constexpr uint32_t side = 400;

struct Counter : interpreter::Observer {
  bool wants(const ptx::Function& /*function*/, const ptx::Instruction& /*instruction*/) const override { return true; }
  void executing(const interpreter::Step& /*step*/) override { ++instructions; }

  uint64_t instructions = 0;
};

struct alignas(4096) Page {
  std::byte bytes[engine::read_slack];
};

struct Memory : engine::Workspace {
  std::byte* shared_windows(unsigned /*blocks*/) override { return part(0); }
  std::byte* scratch(size_t /*bytes*/) override { return part(1); }
  std::byte* part(size_t index) { return pages[1 + index * pages_of_part].bytes; }

  static constexpr size_t pages_of_part = 257;
  std::vector<Page> pages{1 + 5 * pages_of_part};
};

double thread_nanoseconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return 1e9 * static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec);
}

double best_nanoseconds(const auto& work) {
  double best = INFINITY;
  for (const double end = thread_nanoseconds() + 2e8; thread_nanoseconds() < end;) {
    const double start = thread_nanoseconds();
    work();
    best = std::min(best, thread_nanoseconds() - start);
  }
  return best;
}

double nanoseconds_of_bare_addition() {
  constexpr int calls = 100000;
  const ptx::Type type = ptx::Type::u32;
  const ptx::LaneFunction add = ptx::find_meaning({"add", {}, {&type, 1}, 1, 2})->lanes;
  alignas(64) uint32_t rows[3][ptx::warp_size] = {};
  void* const operands[] = {rows[0], rows[1], rows[2]};
  const auto work = [&] {
    for (int i = 0; i < calls; ++i) add(operands, ptx::all_lanes);
  };
  return best_nanoseconds(work) / calls;
}

void measure(const ptx::Kernel& kernel, bool is_square, double bare) {
  Memory memory;
  struct {
    std::byte* arrays[3];
    uint32_t n;
  } parameters{{memory.part(2), memory.part(3), memory.part(4)}, side};
  const engine::Launch launch{.kernel = &kernel,
                              .grid = is_square ? engine::Dim3{side / 16, side / 16} : engine::Dim3{side * side / 256},
                              .block = is_square ? engine::Dim3{16, 16} : engine::Dim3{256},
                              .parameters = reinterpret_cast<const std::byte*>(&parameters)};
  const auto run = [&](const engine::Executable& code) {
    engine::BlockQueue blocks({0, launch.grid.count()}, 1);
    if (const auto fault = code.run(launch, blocks, memory)) throw std::runtime_error(describe(*fault));
  };
  Counter counter;
  run(*interpreter::prepare(kernel, &counter));
  const auto code = interpreter::prepare(kernel);
  const double each = best_nanoseconds([&] { run(*code); }) / static_cast<double>(counter.instructions);
  fmt::print("{:<16}{:>18}{:>9.2f}{:>17.1f}x\n", kernel.entry->name, counter.instructions, each, each / bare);
}

}  // namespace
}  // namespace anywarp

// Arguments name the kernels to run; none means all.
int main(int count, char** arguments) try {
  std::ostringstream file;
  file << std::ifstream(KERNELS_PATH).rdbuf();
  const std::string text = file.str();
  anywarp::ptx::Program program;
  const double bare = anywarp::nanoseconds_of_bare_addition();
  fmt::print("{:<16}{:>18}{:>9}{:>18}\n", "kernel", "warp instructions", "ns each", "of a bare add");
  for (anywarp::ptx::Function& entry : program.add(text).functions) {
    if (count > 1 && std::count(arguments + 1, arguments + count, entry.name) == 0) continue;
    const bool is_square = entry.name == "stencil" || entry.name == "tiled_matmul" || entry.name == "transpose";
    anywarp::measure(program.link(entry), is_square, bare);
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
