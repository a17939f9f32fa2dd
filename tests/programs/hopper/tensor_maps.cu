// What cuTensorMapEncodeTiled, cuTensorMapEncodeIm2col and cuTensorMapReplaceAddress accept.
// options: -lcuda
#include "../support.cuh"

struct Fields {
  CUtensorMap* map;
  char* address;
  int type = CU_TENSOR_MAP_DATA_TYPE_FLOAT16, rank = 3, interleave = 0, swizzle = 0, promotion = 0, fill = 0;
  cuuint64_t extents[6] = {64, 8, 4, 2, 2, 2}, strides[5] = {128, 1024, 4096, 8192, 16384};
  cuuint32_t box[6] = {16, 4, 2, 1, 1, 1}, steps[6] = {1, 1, 1, 1, 1, 1}, pixels = 8;
  int lower[4] = {}, upper[4] = {};
  int missing = 0;

  template <class T>
  const T* given(int number, const T* array) const {
    return missing == number ? nullptr : array;
  }

  void show(const char* change) const {
    const auto encode = [&](auto function, auto... shape) {
      return function(map, CUtensorMapDataType(type), rank, address, given(1, extents), given(2, strides), shape...,
                      steps, CUtensorMapInterleave(interleave), CUtensorMapSwizzle(swizzle),
                      CUtensorMapL2promotion(promotion), CUtensorMapFloatOOBfill(fill));
    };
    printf("%s: %d %d\n", change, encode(cuTensorMapEncodeTiled, box),
           encode(cuTensorMapEncodeIm2col, lower, upper, box[0], pixels));
    fflush(stdout);
  }
};

#define WITH(...)               \
  do {                          \
    Fields f{&maps[0], memory}; \
    __VA_ARGS__;                \
    f.show(#__VA_ARGS__);       \
  } while (0)

int main() {
  CUtensorMap maps[2] = {};
  alignas(64) static char host[64];
  char* memory = host;
  printf("%zu\n", sizeof(CUtensorMap));
  WITH(puts("before cuInit"));
  CHECK(cuInit(0));
  WITH(puts("with no context"));
  memory = zeros<char>(65536);
  WITH(f.rank = 3);
  for (const int rank : {0, 1, 2, 4, 5, 6}) WITH(printf("%d ", f.rank = rank));
  for (const int type : {-1, 0, 8, 12, 13, 14, 15, 16}) WITH(printf("%d ", f.type = type));
  for (const int offset : {1, 8, 16}) WITH(printf("%d ", offset), f.address += offset);
  WITH(f.address = nullptr);
  WITH(f.address = host);
  WITH(f.address += 1L << 57);
  WITH(f.map = nullptr);
  for (const int offset : {8, 32, 64}) WITH(printf("%d ", offset), f.map = (CUtensorMap*)((char*)maps + offset));
  for (const long extent : {0L, 1L, 1L << 32, (1L << 32) + 1}) WITH(printf("%ld ", extent), f.extents[2] = extent);
  WITH(f.extents[0] = 0);
  WITH(f.extents[0] = 3);
  WITH(f.extents[0] = 4096);
  for (const long stride : {0L, 8L, 16L, (1L << 40) - 16, 1L << 40})
    WITH(printf("%ld ", stride), f.strides[1] = stride);
  WITH(f.strides[0] = 136);
  WITH(f.strides[2] = 3);
  for (const int size : {0, 4, 8, 12, 256, 264}) WITH(printf("%d ", f.box[0] = size));
  for (const int size : {0, 256, 257}) WITH(printf("%d ", f.box[1] = size));
  for (const int size : {113, 114, 115, 128, 256}) WITH(f.box[0] = 256, f.box[1] = 4, printf("%d ", f.box[2] = size));
  WITH(f.box[0] = 256, f.box[1] = 256, f.box[2] = 4, f.steps[1] = 4);
  for (const int step : {0, 2, 8, 9}) WITH(printf("%d ", f.steps[0] = step));
  for (const int step : {0, 8, 9}) WITH(printf("%d ", f.steps[1] = step));
  for (const int swizzle : {-1, 1, 2, 3, 4, 5, 6, 7}) WITH(printf("%d ", f.swizzle = swizzle));
  for (const int swizzle : {1, 2, 3}) WITH(printf("%d ", f.swizzle = swizzle), f.box[0] = (8 << swizzle) + 8);
  for (const int interleave : {1, 2, 3}) {
    for (const int swizzle : {0, 1, 2, 3})
      WITH(printf("%d %d ", interleave, swizzle), f.interleave = interleave, f.swizzle = swizzle);
  }
  WITH(f.interleave = 1, f.rank = 2);
  WITH(f.interleave = 1, f.box[0] = 3);
  WITH(f.interleave = 1, f.swizzle = 1, f.box[0] = 64);
  WITH(f.interleave = 2, f.swizzle = 1, f.address += 16);
  WITH(f.interleave = 2, f.swizzle = 1, f.strides[0] = 144);
  for (const int promotion : {3, 4}) WITH(printf("%d ", f.promotion = promotion));
  for (const int fill : {1, 2}) WITH(printf("%d ", f.fill = fill));
  WITH(f.fill = 1, f.type = CU_TENSOR_MAP_DATA_TYPE_UINT16);
  for (const int pixels : {0, 1, 1024, 1025}) WITH(printf("%d ", f.pixels = pixels));
  for (const int pixels : {454, 456, 457, 1024}) WITH(f.box[0] = 256, printf("%d ", f.pixels = pixels));
  for (const int rank : {3, 4, 5}) {
    const int reach = rank == 3 ? 32768 : rank == 4 ? 128 : 16;
    for (const int lower : {-reach, -reach - 1}) WITH(f.rank = rank, printf("%d ", f.lower[0] = lower));
    for (const int upper : {reach - 1, reach}) WITH(f.rank = rank, printf("%d ", f.upper[0] = upper));
  }
  for (const int upper : {-7, -8, -9}) WITH(printf("%d ", f.upper[0] = upper));
  WITH(f.rank = 4, f.upper[1] = -4);
  WITH(f.rank = 1, f.missing = 2);
  for (const int missing : {1, 2}) WITH(printf("%d ", f.missing = missing));
  WITH(f.rank = 3);
  for (char* address : {memory + 16, memory + 8, (char*)nullptr})
    SHOW("replace", cuTensorMapReplaceAddress(maps, address));
}

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda -lcuda
