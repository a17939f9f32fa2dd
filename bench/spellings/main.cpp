#include <cuda_runtime.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <map>
#include <random>
#include <string>

#include "spellings.hpp"

namespace spellings {
namespace {

std::map<std::string, void (*)()>& jobs() {
  static std::map<std::string, void (*)()> known;
  return known;
}

template <class T>
T* filled(size_t count, auto draw) {
  T* data = nullptr;
  if (cudaMallocManaged(&data, count * sizeof(T)) != cudaSuccess) std::abort();
  std::mt19937 generator(count);
  std::generate_n(data, count, [&] { return draw(generator); });
  return data;
}

double least_milliseconds(float* out, size_t count, const std::function<void()>& work) {
  constexpr int rounds = 25;
  double least = INFINITY;
  for (int round = 0; round < rounds; ++round) {
    std::fill_n(out, count, 0);
    const auto start = std::chrono::steady_clock::now();
    work();
    if (cudaDeviceSynchronize() != cudaSuccess) std::abort();
    least =
        std::min(least, std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  return least;
}

}  // namespace

Job::Job(const char* name, void (*run)()) noexcept { jobs()[name] = run; }

float* zeros(size_t count) {
  return filled<float>(count, [](std::mt19937&) { return 0; });
}
float* random_floats(size_t count) { return filled<float>(count, std::uniform_real_distribution<float>()); }
unsigned* random_integers(size_t count, unsigned limit) {
  return filled<unsigned>(count, std::uniform_int_distribution<unsigned>(0, limit - 1));
}

void compare(float* out, size_t count, const std::function<void()>& on_host, const std::vector<Spelling>& kernels) {
  std::printf("host %f\n", least_milliseconds(out, count, on_host));
  const std::vector<float> expected(out, out + count);
  const auto is_close = [](float a, float b) { return std::abs(a - b) <= 2e-3F * (1 + std::abs(a)); };
  for (const Spelling& spelling : kernels) {
    std::printf("%s %f\n", spelling.name, least_milliseconds(out, count, spelling.launch));
    if (std::equal(expected.begin(), expected.end(), out, is_close)) continue;
    std::fprintf(stderr, "%s gives a wrong result\n", spelling.name);
    std::exit(1);
  }
}

}  // namespace spellings

// Runs the job that is named, or lists them.
int main(int count, char** arguments) {
  if (count > 1) spellings::jobs().at(arguments[1])();
  if (count > 1) return 0;
  for (const auto& [name, run] : spellings::jobs()) std::puts(name.c_str());
}
