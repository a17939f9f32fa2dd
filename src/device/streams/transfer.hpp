// Copies and fills of up to three dimensions. Large ones are shared among the workers.
#pragma once

#include <span>

#include "anywarp/api/copy.h"
#include "device/streams/stream.hpp"

namespace anywarp::device {

// In bytes, rows and slices.
struct Volume {
  size_t width = 0, height = 1, depth = 1;

  size_t bytes() const { return width * height * depth; }
  bool is_empty() const { return width == 0 || height == 0 || depth == 0; }
  bool is_one_row() const { return height == 1 && depth == 1; }
  bool operator==(const Volume&) const = default;
};

struct Pitched {
  const void* start = nullptr;
  size_t row_pitch = 0, slice_pitch = 0;
  // How the program named the start. x counts bytes.
  cudaArray_const_t array = nullptr;
  cudaPos position{};

  const char* origin() const {
    return static_cast<const char*>(start) - position.z * slice_pitch - position.y * row_pitch - position.x;
  }
};

struct Copy {
  Pitched to, from;
  Volume volume;
  cudaMemcpyKind kind = cudaMemcpyDefault;
};

struct Fill {
  Pitched to;
  Volume volume;
  uint32_t value = 0;
  unsigned element_bytes = 1;
};

// The last three are a batch's, by when it may read the source: in stream order, before it returns, or at any time.
enum class Timing { synchronous, asynchronous, reads_in_order, reads_now, reads_any_time };

// All throw Failure if a range leaves its allocation or is of the wrong kind. These two refuse an empty one as well.
Action action_for(const Copy& copy);
Action action_for(const Fill& fill);

// What such an action was made from, or null if it is of another kind.
const Copy* copy_in(const Action& action);
const Fill* fill_in(const Action& action);

bool copies_pageable_memory(const Action& action);
// Before a graph with these copies is launched: a GPU reads pageable memory within that call. False if the call has to
// wait for the graph instead, since a source is large, or a copy goes to pageable memory or from host to host.
bool stage_sources(std::span<const Action* const> copies);

// These wait when a GPU's runtime would, which depends on the kinds of memory as well as on `timing`.
void perform(const Copy& copy, const StreamPtr& stream, Timing timing);
void perform(const Fill& fill, const StreamPtr& stream, Timing timing);

}  // namespace anywarp::device
