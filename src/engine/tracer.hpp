// What compiled code that is traced tells of its warps, before they act. Any call may stop the launch by giving false.
// It stops by itself at a collective that is not one of a whole warp.
#pragma once

#include <cstdint>

namespace anywarp::engine {

struct Tracer {
  // A generic address in shared memory is this far above its offset.
  void (*start_block)(Tracer& tracer, uint64_t shared_origin);
  bool (*finish_block)(Tracer& tracer);

  // An instruction's ordinal counts through Kernel::functions. Bit i of `lanes` stands for thread `first + i`.
  // That thread uses `address + i * step`.
  bool (*row)(Tracer& tracer, uint32_t ordinal, uint32_t first, uint32_t lanes, uint64_t address, int64_t step);
  bool (*scatter)(Tracer& tracer, uint32_t ordinal, uint32_t first, uint32_t lanes, const uint64_t* addresses);
  // `point` tells __syncthreads apart, by their callers too.
  bool (*barrier)(Tracer& tracer, uint32_t point, uint32_t first, uint32_t lanes);
};

}  // namespace anywarp::engine
