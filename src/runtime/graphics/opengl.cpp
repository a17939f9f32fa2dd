// OpenGL is found in the running program, so anywarp neither builds nor links with it. Numbers are the specification's.
#include "runtime/graphics/opengl.hpp"

#include <dlfcn.h>

#include <algorithm>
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
  if (!gl<unsigned char>(target ? "glIsTexture" : "glIsBuffer", object.name))
    fail(cudaErrorInvalidValue, "{} names no OpenGL {}", object.name, target ? "texture" : "buffer");
  if (!target) return changes.set("glBindBuffer", array_buffer, 0x8894, object.name);

  const unsigned binding = target == 0x0de1 ? 0x8069 : target == 0x84f5 ? 0x84f6 : target == texture_3d ? 0x806a : 0;
  if (!binding)
    fail(cudaErrorNotSupported, "target {:#x} is not supported: 2-D, 3-D and rectangle textures are", target);
  changes.set("glBindTexture", target, binding, object.name);
  // Pixels travel densely, through the host's memory.
  changes.set("glBindBuffer", 0x88eb, 0x88ed, 0);
  changes.set("glBindBuffer", 0x88ec, 0x88ef, 0);
  for (const unsigned alignment : {0x0cf5, 0x0d05}) changes.set("glPixelStorei", alignment, alignment, 1);
  for (const unsigned gap : {0x0cf2, 0x0cf3, 0x0cf4, 0x0d02, 0x0d03, 0x0d04, 0x806b, 0x806c, 0x806d, 0x806e})
    changes.set("glPixelStorei", gap, gap, 0);
}

struct Pixels {
  TextureShape shape;
  unsigned format, type;
};

Pixels pixels_of_bound(unsigned target) {
  const auto property = [&](unsigned name) {
    int value = 0;
    gl("glGetTexLevelParameteriv", target, 0, name, &value);
    return value;
  };
  const int red = property(0x805c), green = property(0x805d), blue = property(0x805e), alpha = property(0x805f);
  const int count = alpha ? 4 : green ? 2 : 1, red_type = property(0x8c10);
  if ((red != 8 && red != 16 && red != 32) || (count > 1 && green != red) || blue != (alpha ? red : 0) || alpha != blue)
    fail(cudaErrorInvalidValue, "the texture must have 1, 2 or 4 colour channels, all of 8, 16 or 32 bits");
  const bool is_float = red_type == 0x1406, is_integer = red_type == 0x1404 || red_type == 0x1405;
  const bool is_signed = red_type == 0x1404 || red_type == 0x8f9c;
  const auto kind = is_float    ? cudaChannelFormatKindFloat
                    : is_signed ? cudaChannelFormatKindSigned
                                : cudaChannelFormatKindUnsigned;
  constexpr unsigned formats[][3] = {{0x1903, 0x8227, 0x1908}, {0x8d94, 0x8228, 0x8d99}};  // Red, RG and RGBA.
  const cudaExtent extent{static_cast<size_t>(property(0x1000)), static_cast<size_t>(property(0x1001)),
                          static_cast<size_t>(target == texture_3d ? property(0x8071) : 0)};
  return {{{red, green, blue, alpha, kind}, extent},
          formats[is_integer][count / 2],
          is_float ? (red == 16 ? 0x140bU : 0x1406U) : 0x1400U + red / 16 * 2 + !is_signed};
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
  const auto [shape, format, type] = pixels_of_bound(target);
  const int width = shape.extent.width, height = shape.extent.height, depth = shape.extent.depth;
  if (target == texture_3d)
    return gl("glTexSubImage3D", target, 0, 0, 0, 0, width, height, depth, format, type, bytes.data());
  gl("glTexSubImage2D", target, 0, 0, 0, width, height, format, type, bytes.data());
}

}  // namespace anywarp::runtime::opengl
