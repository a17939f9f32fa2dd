// What compiled code that is traced tells of its warps, before they act. Any call may stop the launch by giving false.
// It stops by itself at a collective that is not one of a whole warp.
#pragma once

#include <cstdint>

#include "ptx/module.hpp"

namespace anywarp::engine {

struct Tracer {
  // A generic address in shared memory is this far above its offset.
  void (*start_block)(Tracer& tracer, uint64_t number, uint64_t shared_origin);
  bool (*finish_block)(Tracer& tracer);

  // An instruction's ordinal counts through Kernel::functions. Bit i of `lanes` stands for thread `first + i`.
  // That thread uses `address + i * step`.
  bool (*row)(Tracer& tracer, uint32_t ordinal, uint32_t first, uint32_t lanes, uint64_t address, int64_t step);
  bool (*scatter)(Tracer& tracer, uint32_t ordinal, uint32_t first, uint32_t lanes, const uint64_t* addresses);
  // `point` tells __syncthreads apart, by their callers too.
  bool (*barrier)(Tracer& tracer, uint32_t point, uint32_t first, uint32_t lanes);
  // Code that counts calls this in place of `barrier`, at the last instruction of each stretch. Its guard holds for
  // the `active` lanes. Such code also tells each access in one call.
  bool (*stretch)(Tracer& tracer, uint32_t ordinal, uint32_t first, uint32_t lanes, uint32_t active);
};

inline bool is_return(const ptx::Instruction& instruction) {
  return instruction.kind == ptx::Kind::ret || instruction.kind == ptx::Kind::exit;
}

// The same lanes go through all instructions of a stretch, and all act in each but the last. A return is in none.
std::vector<bool> find_ends_of_stretches(const ptx::Function& function);

}  // namespace anywarp::engine
