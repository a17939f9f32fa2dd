// Digests of texture reads, bit for bit: every format, shape, filter and address mode, at coordinates near the places
// where a texel or a weight changes, and at wild ones.
#include <cmath>
#include <random>

#include "resources.cuh"

enum Shape { line, plane, volume, planes, cube, gathered, levels };

struct Point {
  float x, y, z;
  int layer;
  float level;
};

template <Shape shape>
__global__ void sample(cudaTextureObject_t texture, const Point* points, float4* values) {
  const auto [x, y, z, layer, level] = points[threadIdx.x];
  float4* value = values + threadIdx.x;
  if constexpr (shape == line) tex1D(value, texture, x);
  if constexpr (shape == plane) tex2D(value, texture, x, y);
  if constexpr (shape == volume) tex3D(value, texture, x, y, z);
  if constexpr (shape == planes) tex2DLayered(value, texture, x, y, layer);
  if constexpr (shape == cube) texCubemap(value, texture, x, y, z);
  if constexpr (shape == gathered) tex2Dgather(value, texture, x, y, 0);
  if constexpr (shape == levels) tex2DLod(value, texture, x, y, level);
}

struct Format {
  const char* name;
  cudaChannelFormatDesc channels;
  bool reads_fractions = false;
  unsigned cleared = 0, set = 0;  // Bits of each word, to keep exponents close.
};

constexpr auto floating = cudaChannelFormatKindFloat, natural = cudaChannelFormatKindUnsigned;
constexpr Format formats[] = {
    {"float", {32, 0, 0, 0, floating}, false, 0x7c000000, 0x3c000000},
    {"any float4", {32, 32, 32, 32, floating}},
    {"half2", {16, 16, 0, 0, floating}, false, 0x70007000, 0x30003000},
    {"any half4", {16, 16, 16, 16, floating}},
    {"uchar4 fractions", {8, 8, 8, 8, natural}, true},
    {"char2 fractions", {8, 8}, true},
    {"ushort fractions", {16, 0, 0, 0, natural}, true},
    {"short4 fractions", {16, 16, 16, 16}, true},
    {"char4", {8, 8, 8, 8}},
    {"ushort2", {16, 16, 0, 0, natural}},
    {"int", {32}},
};

constexpr Format rare_formats[] = {
    {"tiny float4", {32, 32, 32, 32, floating}, false, 0x7e000000},
    {"huge float4", {32, 32, 32, 32, floating}, false, 0x007ffffe, 0x7c000000},
    {"tiny half4", {16, 16, 16, 16, floating}, false, 0x78007bfe},
    {"huge half4", {16, 16, 16, 16, floating}, false, 0x03fe03fe, 0x60006000},
};

std::mt19937 random_bits;
constexpr int count = 128;

int below(int limit) { return random_bits() % limit; }

void fill(cudaArray_t array, const Format& format) {
  cudaExtent extent;
  CHECK(cudaArrayGetInfo(nullptr, &extent, nullptr, array));
  extent.height += extent.height == 0, extent.depth += extent.depth == 0;
  const auto [x, y, z, w, kind] = format.channels;
  const size_t pitch = extent.width * (x + y + z + w) / 8;
  std::vector<unsigned> words(pitch * extent.height * extent.depth / 4 + 1);
  for (unsigned& word : words) word = (random_bits() & ~format.cleared) | format.set;
  CHECK(cudaMemcpy3D(at(box_into(array, {words.data(), pitch, extent.width, extent.height}, extent))));
}

float coordinate(int size, bool is_normalized, bool is_wild) {
  constexpr float wild[] = {NAN, INFINITY, -INFINITY, -0.0f, -1e-40f, -1e-9f, 3e38f, -1e10f, 100000.375f, -5000.7f};
  if (is_wild && below(3) == 0) return wild[below(10)];
  const int texel = below(4) == 0 ? below(3 * size) - size : below(size), steps = below(2) == 0 ? 0 : below(512);
  const float exact = (texel * 512 + steps) / (is_normalized ? 512.0 * size : 512.0);
  return below(2) == 0 ? exact : nextafterf(exact, below(2) == 0 ? 1e9f : -1e9f);
}

template <Shape shape>
void probe(const char* name, const Format& format, cudaExtent extent, unsigned flags = 0, bool is_wild = false) {
  static Point* const points = reinterpret_cast<Point*>(new_managed(count * sizeof(Point)));
  static float4* const values = zeros<float4>(count);
  random_bits.seed(extent.width);
  cudaResourceDesc resource{shape == levels ? cudaResourceTypeMipmappedArray : cudaResourceTypeArray};
  if (shape == levels) CHECK(cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &format.channels, extent, 4));
  for (int level = 0; level < (shape == levels ? 4 : 1); ++level) {
    cudaArray_t array;
    CHECK(shape == levels ? cudaGetMipmappedArrayLevel(&array, resource.res.mipmap.mipmap, level)
                          : cudaMalloc3DArray(&array, &format.channels, extent, flags));
    if (shape != levels) resource.res.array.array = array;
    fill(array, format);
  }
  const bool can_filter = format.reads_fractions || format.channels.f == floating;
  for (int filter = 0; filter <= can_filter; ++filter) {
    printf("%s, %s, %s:", format.name, name, filter ? "linear" : "nearest");
    for (int choice = 0; choice < 6; ++choice) {
      const auto mode = cudaTextureAddressMode(choice < 4 ? choice : 2 * choice - 7);
      cudaTextureDesc sampling{
          {mode, mode, mode},          cudaTextureFilterMode(filter), cudaTextureReadMode(format.reads_fractions), 0,
          {0.3f, -0.7f, 1.5f, 0.001f}, choice < 4 || shape == levels};
      sampling.mipmapFilterMode = cudaTextureFilterMode(can_filter && choice % 3 != 0);
      sampling.mipmapLevelBias = choice % 2 * 0.3f;
      sampling.maxMipmapLevelClamp = choice == 5 ? 2.4f : 9;
      sampling.disableTrilinearOptimization = choice % 3 == 1;
      for (int i = 0; i < count; ++i) {
        const auto along = [&](size_t size) {
          return shape == cube && !is_wild ? (below(2001) - 1000) / 512.0f
                                           : coordinate(size + (size == 0), sampling.normalizedCoords, is_wild);
        };
        points[i] = {along(extent.width), along(extent.height), along(extent.depth), below(7) - 2,
                     (below(5000) - 500) / 1024.0f};
      }
      cudaTextureObject_t texture;
      CHECK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
      sample<shape><<<1, count>>>(texture, points, values);
      printf(" %08x", digest(to_host(values, count)));
      CHECK(cudaDestroyTextureObject(texture));
    }
    printf("\n");
  }
}

int main() {
  for (const Format& format : formats) {
    probe<line>("line", format, {100, 0, 0});
    probe<plane>("plane", format, {7, 20, 0});
    probe<volume>("volume", format, {5, 6, 7});
    probe<planes>("layers", format, {9, 4, 3}, cudaArrayLayered);
    probe<cube>("cube", format, {6, 6, 6}, cudaArrayCubemap);
    probe<gathered>("gather", format, {11, 3, 0}, cudaArrayTextureGather);
    probe<levels>("levels", format, {37, 16, 0});
  }
  const Format& floats = formats[0];
  for (const size_t size : {640, 5000, 12000, 20000, 50000}) {
    printf("-- %zu\n", size);
    probe<line>("long line", floats, {size, 0, 0});
    probe<plane>("wide plane", floats, {size, 3, 0});
    probe<plane>("tall plane", floats, {3, size, 0});
    if (size < 16384) probe<volume>("deep volume", floats, {3, 2, size});
  }
  probe<line>("wild line", floats, {100, 0, 0}, 0, true);
  probe<plane>("wild plane", floats, {7, 20, 0}, 0, true);
  probe<volume>("wild volume", floats, {5, 6, 7}, 0, true);
  probe<cube>("wild cube", floats, {6, 6, 6}, cudaArrayCubemap, true);
  for (const Format& format : rare_formats) {
    probe<plane>("plane", format, {7, 20, 0});
    probe<volume>("volume", format, {5, 6, 7});
    probe<gathered>("gather", format, {11, 3, 0}, cudaArrayTextureGather);
  }
  for (const size_t size : {2047, 2049, 4095, 4097, 8191, 8193, 65535, 131071}) {
    printf("-- %zu\n", size);
    probe<line>("long line", floats, {size, 0, 0});
    if (size < 8000) probe<volume>("deep volume", floats, {3, 2, size});
  }
}

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda
