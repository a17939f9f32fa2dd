// A static member is a constant through any object, also one in parentheses.
// clang-format off
#include <cstdio>

#define WIDTH(object) (object).width
#define TWICE(object) (2 * WIDTH((object)))

template <int n> __device__ int constant() { return n; }

template <int n> struct Tile {
  static constexpr int width = n;
  enum { height = n + 1 };
  __host__ __device__ static constexpr int size() { return width * height; }
  __device__ int bytes() const {
    char row[(*this).width], column[(*this).height], all[(this)->size()];
    return 1000 * sizeof row + 100 * sizeof column + sizeof all;
  }
};
struct Pair { Tile<2> tiles[2]; };

template <class T> __device__ int widths(const T& tile, const T* pointer, const Pair& pair) {
  static_assert(WIDTH(tile) == WIDTH(*pointer));
  constexpr int twice = TWICE(tile);
  return 100 * twice + 10 * constant<WIDTH(pair.tiles[1])>() + constant<WIDTH(*pointer)>();
}

__global__ void show(Tile<4> tile, Pair pair) { printf("%d %d\n", tile.bytes(), widths(tile, &tile, pair)); }

int main() {
  show<<<1, 1>>>({}, {});
  cudaDeviceSynchronize();
}

// recorded: NVIDIA H100 80GB HBM3, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda
