// OpenGL is found in the running program, so anywarp neither builds nor links with it. Numbers are the specification's.
#include "runtime/graphics/opengl.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <bit>
#include <functional>

#include "runtime/array.hpp"

namespace anywarp::runtime::opengl {
namespace {

constexpr unsigned array_buffer = 0x8892, texture_3d = 0x806f;

// By the library's handle: programs often have variables of the same names.
template <class Result = void, class... Arguments>
Result gl(const char* name, Arguments... arguments) {
  for (const char* file : {"libGL.so.1", "libOpenGL.so.0"}) {
    void* library = dlopen(file, RTLD_LAZY | RTLD_NOLOAD);
    if (void* function = library ? dlsym(library, name) : nullptr)
      return reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...);
  }
  fail(cudaErrorInvalidGraphicsContext, "the program has not loaded OpenGL");
}

int state_of(unsigned name) {
  int value = 0;
  gl("glGetIntegerv", name, &value);
  return value;
}

class Changes {
 public:
  ~Changes() {
    for (const auto& undo : undos_) undo();
  }

  // `query` reads what `function(target, value)` sets.
  void set(const char* function, unsigned target, unsigned query, int value) {
    undos_.emplace_back([=, before = state_of(query)] { gl(function, target, before); });
    gl(function, target, value);
  }

 private:
  std::vector<std::function<void()>> undos_;
};

void bind(Changes& changes, Object object) {
  require_context();
  const unsigned target = object.texture_target;
  if (target == 0x8d41) fail(cudaErrorNotSupported, "renderbuffers are not supported");
  if (!gl<unsigned char>(target ? "glIsTexture" : "glIsBuffer", object.name))
    fail(object.name == 0 ? cudaErrorInvalidValue : cudaErrorInvalidResourceHandle, "{} names no OpenGL {}",
         object.name, target ? "texture" : "buffer");
  if (!target) return changes.set("glBindBuffer", array_buffer, 0x8894, object.name);

  const unsigned binding = target == 0x0de1 ? 0x8069 : target == 0x84f5 ? 0x84f6 : target == texture_3d ? 0x806a : 0;
  const bool is_cudas = target == 0x8513 || target == 0x8c1a;  // A cubemap, or layers.
  if (!binding)
    fail(is_cudas ? cudaErrorNotSupported : cudaErrorInvalidValue,
         "target {:#x} is not supported: 2-D, 3-D and rectangle textures are", target);
  changes.set("glBindTexture", target, binding, object.name);
  // Pixels travel densely, through the host's memory.
  changes.set("glBindBuffer", 0x88eb, 0x88ed, 0);
  changes.set("glBindBuffer", 0x88ec, 0x88ef, 0);
  for (const unsigned alignment : {0x0cf5, 0x0d05}) changes.set("glPixelStorei", alignment, alignment, 1);
  for (const unsigned gap : {0x0cf2, 0x0cf3, 0x0cf4, 0x0d02, 0x0d03, 0x0d04, 0x806b, 0x806c, 0x806d, 0x806e})
    changes.set("glPixelStorei", gap, gap, 0);
}

// The sets of channels that a texture may have, and how OpenGL is asked for them.
struct Layout {
  std::array<unsigned, 4> size_queries;  // In order, and then zeros.
  unsigned type_query, format, integer_format;
};

constexpr unsigned red = 0x805c, green = 0x805d, blue = 0x805e, alpha = 0x805f, luminance = 0x8060, intensity = 0x8061;
constexpr Layout layouts[] = {{{red, green, blue, alpha}, 0x8c10, 0x1908, 0x8d99},
                              {{red, green, blue}, 0x8c10, 0x1908, 0x8d99},
                              {{red, green}, 0x8c10, 0x8227, 0x8228},
                              {{red}, 0x8c10, 0x1903, 0x8d94},
                              {{luminance, alpha}, 0x8c14, 0x190a, 0x8d9d},
                              {{luminance}, 0x8c14, 0x1903, 0x8d94},
                              {{intensity}, 0x8c15, 0x1903, 0x8d94},
                              {{alpha}, 0x8c13, 0x1906, 0x8d97}};

struct Pixels {
  TextureShape shape;
  unsigned format, type;
  bool lacks_alpha;  // Three channels take the room of four. OpenGL would fill the last with 1, and a GPU has 0.
};

int level_property(unsigned target, unsigned level, unsigned name) {
  int value = 0;
  gl("glGetTexLevelParameteriv", target, level, name, &value);
  return value;
}

Pixels pixels_of_bound(unsigned target) {
  const auto property = [&](unsigned name) { return level_property(target, 0, name); };
  const auto* const layout = std::ranges::find_if(layouts, [&](const Layout& each) {
    return std::ranges::all_of(each.size_queries, [&](unsigned query) { return query == 0 || property(query) != 0; });
  });
  const int bits = layout == std::end(layouts) ? 0 : property(layout->size_queries[0]);
  const auto has_other_size = [&](unsigned query) { return query != 0 && property(query) != bits; };
  if ((bits != 8 && bits != 16 && bits != 32) || std::ranges::any_of(layout->size_queries, has_other_size))
    fail(cudaErrorInvalidValue, "the texture's channels must all have 8, 16 or 32 bits");
  const int type = property(layout->type_query);
  const bool is_float = type == 0x1406, is_integer = type == 0x1404 || type == 0x1405;
  const bool is_signed = type == 0x1404 || type == 0x8f9c;
  const auto kind = is_float    ? cudaChannelFormatKindFloat
                    : is_signed ? cudaChannelFormatKindSigned
                                : cudaChannelFormatKindUnsigned;
  const bool is_padded = layout->size_queries[2] != 0 && layout->size_queries[3] == 0;
  if (is_padded && is_float && bits == 16)
    fail(cudaErrorInvalidValue, "three channels of 16-bit floats are not allowed");
  const int second = layout->size_queries[1] ? bits : 0, others = layout->size_queries[2] ? bits : 0;
  const cudaExtent extent{static_cast<size_t>(property(0x1000)), static_cast<size_t>(property(0x1001)),
                          static_cast<size_t>(target == texture_3d ? property(0x8071) : 0)};
  return {{{bits, second, others, others, kind}, extent},
          is_integer ? layout->integer_format : layout->format,
          is_float ? (bits == 16 ? 0x140bU : 0x1406U) : 0x1400U + bits / 16 * 2 + !is_signed,
          is_padded && !is_integer};
}

}  // namespace

void require_context() {
  if (!gl<const char*>("glGetString", 0x1f02U))
    fail(cudaErrorInvalidGraphicsContext, "the thread has no current OpenGL context");
}

TextureShape shape_of(Object texture) {
  Changes changes;
  bind(changes, texture);
  return pixels_of_bound(texture.texture_target).shape;
}

bool has_level(Object texture, unsigned level) {
  Changes changes;
  bind(changes, texture);
  const auto [width, height, depth] = pixels_of_bound(texture.texture_target).shape.extent;
  return level < std::bit_width(std::max({width, height, depth})) &&
         level_property(texture.texture_target, level, 0x1000) != 0;
}

size_t bytes_of(Object object) {
  if (object.texture_target) {
    const auto [channels, extent] = shape_of(object);
    return texel_bytes(channels) * extent.width * extent.height * std::max<size_t>(extent.depth, 1);
  }
  Changes changes;
  bind(changes, object);
  int64_t bytes = 0;
  gl("glGetBufferParameteri64v", array_buffer, 0x8764U, &bytes);
  return bytes;
}

std::vector<std::byte> read(Object object) {
  std::vector<std::byte> bytes(bytes_of(object));
  Changes changes;
  bind(changes, object);
  if (const unsigned target = object.texture_target) {
    const Pixels pixels = pixels_of_bound(target);
    gl("glGetTexImage", target, 0, pixels.format, pixels.type, bytes.data());
    const size_t channel = pixels.shape.channels.x / 8;
    for (size_t last = 3 * channel; pixels.lacks_alpha && last < bytes.size(); last += 4 * channel)
      std::fill_n(&bytes[last], channel, std::byte{});
  } else {
    gl("glGetBufferSubData", array_buffer, size_t{0}, bytes.size(), bytes.data());
  }
  return bytes;
}

void write(Object object, const std::vector<std::byte>& bytes) {
  if (bytes_of(object) != bytes.size()) fail(cudaErrorUnmapBufferObjectFailed, "OpenGL resized it while it was mapped");
  Changes changes;
  bind(changes, object);
  const unsigned target = object.texture_target;
  if (!target) return gl("glBufferSubData", array_buffer, size_t{0}, bytes.size(), bytes.data());
  const auto [shape, format, type, lacks_alpha] = pixels_of_bound(target);
  const int width = shape.extent.width, height = shape.extent.height, depth = shape.extent.depth;
  if (target == texture_3d)
    return gl("glTexSubImage3D", target, 0, 0, 0, 0, width, height, depth, format, type, bytes.data());
  gl("glTexSubImage2D", target, 0, 0, 0, width, height, format, type, bytes.data());
}

}  // namespace anywarp::runtime::opengl
