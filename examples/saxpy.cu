// y = a * x + y on the device, with every element checked on the host.
#include <anywarp/kernels/saxpy.cuh>

#include <cmath>
#include <cstdio>
#include <vector>

#include "support/arguments.hpp"
#include "support/device.cuh"

using namespace example;

constexpr const char* usage = "Usage: saxpy [LENGTH]\nLENGTH is 16777216 unless given.\n";
constexpr float a = 2.5F;
constexpr Noise x_values{1}, y_values{2};

void verify(const DeviceArray<float>& y, Index length) {
  constexpr Index batch = 1 << 20;
  std::vector<float> result(batch);
  for (Index first = 0; first < length; first += batch) {
    const Index count = length - first < batch ? length - first : batch;
    y.read(first, count, result.data());
    for (Index i = 0; i < count; i++) {
      const float expected = std::fma(a, x_values(first + i), y_values(first + i));
      if (result[i] != expected)
        throw Error(cudaErrorUnknown, "y[%lld] is %.9g, not %.9g", first + i, result[i], expected);
    }
  }
}

void saxpy_main(int argc, char** argv) {
  if (argc > 2) throw Error(cudaErrorInvalidValue, "unexpected argument '%s'; see --help", argv[2]);
  const Index length = argc > 1 ? parse_integer("LENGTH", argv[1], 1, 1LL << 38) : 1 << 24;
  require_device_memory("x and y", 2.0 * length * sizeof(float));

  const DeviceArray<float> x(length), y(length);
  fill(x, x_values);
  fill(y, y_values);
  anywarp::kernels::saxpy(a, x.span(), y.span());
  verify(y, length);
  std::printf("saxpy: all %lld elements are correct\n", length);

  const double seconds = device_seconds([&] { anywarp::kernels::saxpy(a, x.span(), y.span()); });
  std::printf("%s: %.3f ms, %.1f GB/s\n", device_properties().name, seconds * 1e3,
              3.0 * length * sizeof(float) / seconds / 1e9);
}

int main(int argc, char** argv) { return run("saxpy", usage, saxpy_main, argc, argv); }
