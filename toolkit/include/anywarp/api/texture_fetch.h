// Textures and surfaces in device code, as plain loads and arithmetic.
#pragma once

#include "../../vector_types.h"
#include "texture_blend.h"
extern "C++" {

namespace __anywarp_textures {

template <class T>
auto __attribute__((device)) channel_of(T* texel, int) -> decltype(texel->x);
template <class T>
T __attribute__((device)) channel_of(T* texel, long);

// A scalar or a vector as an array.
template <class T>
struct Texel {
  typedef decltype(channel_of((T*)0, 0)) Channel;
  static constexpr int count = sizeof(T) / sizeof(Channel);
  static constexpr bool is_float = __is_same(Channel, float);
  Channel channel[count];

  __ANYWARP_TEXTURE_FUNCTION T value() const { return __builtin_bit_cast(T, *this); }
};

__ANYWARP_TEXTURE_FUNCTION const __anywarp_texture& layout(unsigned long long object) {
  return *(const __anywarp_texture*)object;
}

__ANYWARP_TEXTURE_FUNCTION int clamp(int index, int size) { return index < 0 ? 0 : index >= size ? size - 1 : index; }

// -1 stands for the border.
__ANYWARP_TEXTURE_FUNCTION int resolve(const __anywarp_texture& t, int axis, int index) {
  const int size = t.size[axis];
  if (t.address_mode[axis] == cudaAddressModeClamp) return clamp(index, size);
  if (t.address_mode[axis] == cudaAddressModeBorder) return index < 0 || index >= size ? -1 : index;
  const int period = t.address_mode[axis] == cudaAddressModeMirror ? 2 * size : size;
  index = (index % period + period) % period;
  return index < size ? index : period - 1 - index;
}

// The 32 bits that the hardware would return. A filter sees the most negative integer as a fraction below -1.
__ANYWARP_TEXTURE_FUNCTION unsigned read_channel(const __anywarp_texture& t, const char* place, float least) {
  if (t.channel_bytes == 4) return *(const unsigned*)place;
  const bool is_signed = t.kind == cudaChannelFormatKindSigned;
  const unsigned bits = t.channel_bytes == 1 ? *(const unsigned char*)place : *(const unsigned short*)place;
  if (t.kind == cudaChannelFormatKindFloat && (bits & 0x7c00) == 0x7c00)  // A NaN keeps its bits.
    return bits >> 15 << 31 | 0x7f800000 | (bits & 0x3ff) << 13;
  if (t.kind == cudaChannelFormatKindFloat)
    return __builtin_bit_cast(unsigned, (float)__builtin_bit_cast(_Float16, (unsigned short)bits));
  const int unused = 32 - 8 * t.channel_bytes;
  const int value = is_signed ? (int)(bits << unused) >> unused : (int)bits;
  if (!t.reads_fractions) return value;
  return __builtin_bit_cast(unsigned, __builtin_fmaxf((float)value / whole_of(t), least));
}

__ANYWARP_TEXTURE_FUNCTION void from_bits(float& channel, unsigned bits) { channel = __builtin_bit_cast(float, bits); }
template <class Integer>
__ANYWARP_TEXTURE_FUNCTION void from_bits(Integer& channel, unsigned bits) {
  channel = (Integer)bits;
}

template <class T>
__ANYWARP_TEXTURE_FUNCTION Texel<T> read(const __anywarp_texture& t, int x, int y, int z, float least = -1) {
  const char* place = t.texels + z * t.slice_pitch + y * t.row_pitch + (long)x * (t.channels * t.channel_bytes);
  Texel<T> texel;
#pragma unroll
  for (int c = 0; c < Texel<T>::count; ++c) {
    from_bits(texel.channel[c], c >= t.channels   ? 0
                                : (x | y | z) < 0 ? t.border[c]
                                                  : read_channel(t, place + c * t.channel_bytes, least));
  }
  return texel;
}

__ANYWARP_TEXTURE_FUNCTION int clamp_layer(int layer, int count) { return clamp(layer & 0xffff, count); }

// Hardware reads NaNs and subnormal numbers as 0.
__ANYWARP_TEXTURE_FUNCTION float flushed(float x) { return __builtin_fabsf(x) >= 0x1p-126f ? x : 0; }

// With two dimensions, a layer stands for z. As in hardware, a line is a plane of one row.
struct Point {
  double along[3];
  int layer;
};

// A place along one axis: the texel at or before it, and the weight of the next in 256ths.
struct Place {
  int low, weight;
};

// Hardware cuts a normalized coordinate to 21 bits after the point, or up to 23 in a large texture, so i / width may
// fall just short of texel i.
template <int dimensions>
__ANYWARP_TEXTURE_FUNCTION Place place_of(const __anywarp_texture& t, int axis, double position, bool is_filtered) {
  position = __builtin_fmin(__builtin_fmax(position, -1e9), 1e9);
  if (t.has_normalized_coordinates) {
    const int longest = (t.size[0] - 1) | (t.size[1] - 1) | (dimensions == 3 && t.size[2] > 2049 ? t.size[2] - 1 : 0);
    const double scale = longest < (dimensions == 3 ? 2048 : 8192) ? 0x1p21 : longest < 65536 ? 0x1p22 : 0x1p23;
    position = __builtin_floor(position * scale) / scale;
    const bool repeats = t.address_mode[axis] == cudaAddressModeWrap || t.address_mode[axis] == cudaAddressModeMirror;
    position = repeats ? position - 2 * __builtin_floor(position / 2) : __builtin_fmin(__builtin_fmax(position, -2), 2);
    position *= t.size[axis];
  }
  const long long steps = (long long)__builtin_floor(position * 256 - (is_filtered ? 127.5 : 0));
  return {(int)(steps >> 8), is_filtered ? (int)(steps & 255) : 0};
}

template <class T, int dimensions>
__ANYWARP_TEXTURE_FUNCTION Texel<T> nearest(const __anywarp_texture& t, const Point& point) {
  int index[3] = {0, 0, clamp_layer(point.layer, t.size[2])};
#pragma unroll
  for (int axis = 0; axis < dimensions; ++axis)
    index[axis] = resolve(t, axis, place_of<dimensions>(t, axis, point.along[axis], false).low);
  return read<T>(t, index[0], index[1], index[2]);
}

// Adds the texels around a point, with `share` 256ths between them. The share is split along z, then x, then y, and
// is rounded each time.
template <class T, int dimensions>
__ANYWARP_TEXTURE_FUNCTION void add_around(Blend (&blends)[Texel<T>::count], const __anywarp_texture& t,
                                           const Point& point, int share) {
  Place place[3] = {{}, {}, {clamp_layer(point.layer, t.size[2]), 0}};
#pragma unroll
  for (int axis = 0; axis < dimensions; ++axis) {
    Place& each = place[axis] = place_of<dimensions>(t, axis, point.along[axis], t.is_filtered);
    if (t.address_mode[axis] == cudaAddressModeClamp && (each.low < 0 || each.low >= t.size[axis] - 1)) each.weight = 0;
  }
  const Place x = place[0], y = place[1], z = place[2];
#pragma unroll 1
  for (int is_far = 0; is_far <= (z.weight != 0); ++is_far) {
    const int far_share = part_of(share, z.weight), plane = is_far ? far_share : share - far_share;
    const int right = part_of(plane, x.weight), left = plane - right;
    const int first = part_of(left, 256 - y.weight), last = part_of(right, y.weight);
    const int weights[4] = {first, right - last, left - first, last};
    const int at_x[2] = {resolve(t, 0, x.low), resolve(t, 0, x.low + (x.weight != 0))};
    const int at_y[2] = {resolve(t, 1, y.low), resolve(t, 1, y.low + (y.weight != 0))};
    const int at_z = dimensions == 3 ? resolve(t, 2, z.low + is_far) : z.low;
    float values[Texel<T>::count][4];
#pragma unroll
    for (int corner = 0; corner < 4; ++corner) {
      const Texel<T> texel = read<T>(t, at_x[corner & 1], at_y[corner >> 1], at_z, -2);
#pragma unroll
      for (int c = 0; c < Texel<T>::count; ++c) values[c][corner] = texel.channel[c];
    }
#pragma unroll
    for (int c = 0; c < Texel<T>::count; ++c) blends[c].add(t, values[c], weights);
  }
}

// `level` counts 256ths. Only textures that are read as floats are ever blended.
template <class T, int dimensions, bool has_level>
__ANYWARP_TEXTURE_FUNCTION Texel<T> sample(const __anywarp_texture& t, const Point& point, int level = 0) {
  const __anywarp_texture& finer = has_level ? *t.levels[level >> 8] : t;
  if (!Texel<T>::is_float || !(t.is_filtered || (has_level && t.blends_levels)))
    return nearest<T, dimensions>(finer, point);
  Blend blends[Texel<T>::count];
  const int weight = level & 255;
#pragma unroll 1
  for (int is_coarser = 0; is_coarser <= (weight != 0); ++is_coarser) {
    add_around<T, dimensions>(blends, is_coarser ? *t.levels[(level >> 8) + 1] : finer, point,
                              is_coarser ? weight : 256 - weight);
  }
  Texel<T> texel;
#pragma unroll
  for (int c = 0; c < Texel<T>::count; ++c) texel.channel[c] = blends[c].result(t);
  return texel;
}

__ANYWARP_TEXTURE_FUNCTION int level_steps(float level) {
  return (int)(__builtin_fmaxf(__builtin_fminf(flushed(level), 1024), -1024) * 256);
}

template <class T, int dimensions>
__ANYWARP_TEXTURE_FUNCTION Texel<T> sample_level(const __anywarp_texture& t, const Point& point, float level) {
  const int least = level_steps(t.least_level), most = level_steps(t.most_level);
  int steps = level_steps(level) + level_steps(t.level_bias);
  steps = steps > most ? most : steps;
  steps = clamp(steps < least ? least : steps, (t.level_count - 1) * 256 + 1);
  return sample<T, dimensions, true>(t, point, t.blends_levels ? steps : (steps + 128) & ~255);
}

__ANYWARP_TEXTURE_FUNCTION Point point_at(float x, float y, float z, int layer) {
  return {{flushed(x), flushed(y), flushed(z)}, layer};
}

// From [-1, 1] to [0, 1], never rounding up.
__ANYWARP_TEXTURE_FUNCTION double across_face(float x) {
  return __builtin_floor(__builtin_fminf(__builtin_fmaxf(flushed(x), -1), 1) * 0x1p30) / 0x1p31 + 0.5;
}

// Where a direction meets a cube.
__ANYWARP_TEXTURE_FUNCTION Point on_cube(const __anywarp_texture& t, float x, float y, float z, int cube) {
  const float longest = __builtin_fmaxf(__builtin_fmaxf(__builtin_fabsf(x), __builtin_fabsf(y)), __builtin_fabsf(z));
  const float scale = __nvvm_rcp_approx_ftz_f(longest);
  x *= scale, y *= scale, z *= scale;
  const float size_x = __builtin_fmaxf(__builtin_fabsf(x), -1), size_y = __builtin_fmaxf(__builtin_fabsf(y), -1),
              size_z = __builtin_fmaxf(__builtin_fabsf(z), -1);  // A NaN is the shortest.
  const int axis = size_z >= size_x && size_z >= size_y ? 2 : size_y >= size_x ? 1 : 0;
  const bool is_behind = (axis == 0 ? x : axis == 1 ? y : z) < 0;
  const float sign = is_behind ? -1 : 1;
  return {{across_face(axis == 0   ? -z * sign
                       : axis == 1 ? x
                                   : x * sign),
           across_face(axis == 1 ? z * sign : -y)},
          6 * clamp_layer(cube, t.size[2] / 6) + 2 * axis + is_behind};
}

// One channel of the four texels that a filter would blend, anticlockwise from the one with low x and high y.
template <class T>
__ANYWARP_TEXTURE_FUNCTION Texel<T> gather(const __anywarp_texture& t, float x, float y, int channel) {
  const int low_x = place_of<2>(t, 0, flushed(x), true).low, low_y = place_of<2>(t, 1, flushed(y), true).low;
  Texel<T> result;
#pragma unroll
  for (int corner = 0; corner < 4; ++corner) {
    const int at_x = resolve(t, 0, low_x + (corner == 1 || corner == 2)), at_y = resolve(t, 1, low_y + (corner < 2));
    result.channel[corner] = read<T>(t, at_x, at_y, 0).channel[channel & 3];
    if (Texel<T>::is_float && (t.reads_fractions || t.kind == cudaChannelFormatKindFloat)) {
      Blend alone;
      alone.add(t, {(float)result.channel[corner]}, {256});
      result.channel[corner] = alone.result(t);
    }
  }
  return result;
}

// x counts bytes. Null if the access is to be dropped.
template <class T>
__ANYWARP_TEXTURE_FUNCTION char* locate(unsigned long long object, int x, int y, int z, cudaSurfaceBoundaryMode mode) {
  const __anywarp_texture& t = layout(object);
  const int whole = t.size[0] * t.channels * t.channel_bytes / (int)sizeof(T);
  if (whole == 0 && mode == cudaBoundaryModeClamp) return 0;
  const int inside_x = clamp(x, (whole - 1) * (int)sizeof(T) + 1);
  const int inside_y = clamp(y, t.size[1]), inside_z = clamp(z, t.size[2]);
  if (inside_x != x || inside_y != y || inside_z != z) {
    if (mode == cudaBoundaryModeTrap) return (char*)sizeof(T);  // As on a GPU, the access is then an illegal one.
    if (mode == cudaBoundaryModeZero) return 0;
  }
  return t.texels + inside_z * t.slice_pitch + inside_y * t.row_pitch + inside_x;
}

// Rows lie densely, so those of narrow texels may start out of line with a wider access, which a GPU's never do.
template <class T>
__ANYWARP_TEXTURE_FUNCTION bool has_skewed_rows(unsigned long long object, int x) {
  return layout(object).row_pitch % alignof(T) != 0 && x % (int)alignof(T) == 0;
}

template <class T>
__ANYWARP_TEXTURE_FUNCTION T load(unsigned long long object, int x, int y, int z, cudaSurfaceBoundaryMode mode) {
  T value = T();
  const char* place = locate<T>(object, x, y, z, mode);
  if (!place) return value;
  if (!has_skewed_rows<T>(object, x)) return *(const T*)place;
  for (unsigned i = 0; i < sizeof(T); ++i) ((char*)&value)[i] = place[i];
  return value;
}

template <class T>
__ANYWARP_TEXTURE_FUNCTION void store(T value, unsigned long long object, int x, int y, int z,
                                      cudaSurfaceBoundaryMode mode) {
  char* place = locate<T>(object, x, y, z, mode);
  if (!place) return;
  if (!has_skewed_rows<T>(object, x)) {
    *(T*)place = value;
  } else {
    for (unsigned i = 0; i < sizeof(T); ++i) place[i] = ((const char*)&value)[i];
  }
}

}  // namespace __anywarp_textures

template <class T>
__ANYWARP_TEXTURE_FUNCTION T tex1Dfetch(cudaTextureObject_t texture, int x) {
  const __anywarp_texture& t = __anywarp_textures::layout(texture);
  return x < 0 || x >= t.size[0] ? T() : __anywarp_textures::read<T>(t, x, 0, 0).value();
}

template <class T>
__ANYWARP_TEXTURE_FUNCTION void tex1Dfetch(T* result, cudaTextureObject_t texture, int x) {
  *result = tex1Dfetch<T>(texture, x);
}

// Each function that reads has two forms: one returns the value, and one stores it.
#define __ANYWARP_LIST(...) __VA_ARGS__
#define __ANYWARP_TEXTURE(name, parameters, ...)                                                            \
  template <class T>                                                                                        \
  __ANYWARP_TEXTURE_FUNCTION T name(cudaTextureObject_t texture, __ANYWARP_LIST parameters) {               \
    const __anywarp_texture& t = __anywarp_textures::layout(texture);                                       \
    return __anywarp_textures::__VA_ARGS__.value();                                                         \
  }                                                                                                         \
  template <class T>                                                                                        \
  __ANYWARP_TEXTURE_FUNCTION void name(T* result, cudaTextureObject_t texture, __ANYWARP_LIST parameters) { \
    const __anywarp_texture& t = __anywarp_textures::layout(texture);                                       \
    *result = __anywarp_textures::__VA_ARGS__.value();                                                      \
  }
#define __ANYWARP_LEVELLED(name, dimensions, parameters, point)                                   \
  __ANYWARP_TEXTURE(name, parameters, sample<T, dimensions, false>(t, __anywarp_textures::point)) \
  __ANYWARP_TEXTURE(name##Lod, (__ANYWARP_LIST parameters, float level),                          \
                    sample_level<T, dimensions>(t, __anywarp_textures::point, level))

__ANYWARP_LEVELLED(tex1D, 2, (float x), point_at(x, 0, 0, 0))
__ANYWARP_LEVELLED(tex2D, 2, (float x, float y), point_at(x, y, 0, 0))
__ANYWARP_LEVELLED(tex3D, 3, (float x, float y, float z), point_at(x, y, z, 0))
__ANYWARP_LEVELLED(tex1DLayered, 2, (float x, int layer), point_at(x, 0, 0, layer))
__ANYWARP_LEVELLED(tex2DLayered, 2, (float x, float y, int layer), point_at(x, y, 0, layer))
__ANYWARP_LEVELLED(texCubemap, 2, (float x, float y, float z), on_cube(t, x, y, z, 0))
__ANYWARP_LEVELLED(texCubemapLayered, 2, (float x, float y, float z, int layer), on_cube(t, x, y, z, layer))
__ANYWARP_TEXTURE(tex2Dgather, (float x, float y, int channel = 0), gather<T>(t, x, y, channel))

#define __ANYWARP_SURFACE(name, parameters, arguments)                                                          \
  template <class T>                                                                                            \
  __ANYWARP_TEXTURE_FUNCTION T name##read(cudaSurfaceObject_t surface, __ANYWARP_LIST parameters,               \
                                          cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {                \
    return __anywarp_textures::load<T>(surface, __ANYWARP_LIST arguments, mode);                                \
  }                                                                                                             \
  template <class T>                                                                                            \
  __ANYWARP_TEXTURE_FUNCTION void name##read(T* result, cudaSurfaceObject_t surface, __ANYWARP_LIST parameters, \
                                             cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {             \
    *result = __anywarp_textures::load<T>(surface, __ANYWARP_LIST arguments, mode);                             \
  }                                                                                                             \
  template <class T>                                                                                            \
  __ANYWARP_TEXTURE_FUNCTION void name##write(T value, cudaSurfaceObject_t surface, __ANYWARP_LIST parameters,  \
                                              cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {            \
    __anywarp_textures::store(value, surface, __ANYWARP_LIST arguments, mode);                                  \
  }
// A layer's number has 16 bits.
__ANYWARP_SURFACE(surf1D, (int x), (x, 0, 0))
__ANYWARP_SURFACE(surf2D, (int x, int y), (x, y, 0))
__ANYWARP_SURFACE(surf3D, (int x, int y, int z), (x, y, z))
__ANYWARP_SURFACE(surf1DLayered, (int x, int layer), (x, 0, layer & 0xffff))
__ANYWARP_SURFACE(surf2DLayered, (int x, int y, int layer), (x, y, layer & 0xffff))
__ANYWARP_SURFACE(surfCubemap, (int x, int y, int face), (x, y, face & 0xffff))
__ANYWARP_SURFACE(surfCubemapLayered, (int x, int y, int layer_and_face), (x, y, layer_and_face & 0xffff))

}  // extern "C++"
