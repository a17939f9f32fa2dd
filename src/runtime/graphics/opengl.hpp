// Moves bytes to and from objects of the thread's OpenGL context, and leaves its state as it was. All throw Failure.
#pragma once

#include <cstddef>
#include <vector>

#include "cuda_runtime_api.h"

namespace anywarp::runtime::opengl {

struct Object {
  unsigned name = 0;
  unsigned texture_target = 0;  // 0 for a buffer.
};

struct TextureShape {
  cudaChannelFormatDesc channels;
  cudaExtent extent;  // As for an array.
};

void require_context();
size_t bytes_of(Object object);
// Of its first level.
TextureShape shape_of(Object texture);
bool has_level(Object texture, unsigned level);

std::vector<std::byte> read(Object object);
void write(Object object, const std::vector<std::byte>& bytes);

}  // namespace anywarp::runtime::opengl
