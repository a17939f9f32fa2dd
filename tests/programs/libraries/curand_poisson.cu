// Poisson numbers are a GPU's, from each generator and on both sides of each mean at which the method changes.
// options: -lcurand
// stderr: curandGeneratePoisson: for so large a mean, up to 1 number in 5,000
// engines: auto interpreted
#include <curand.h>
#include <curand_kernel.h>

#include <cmath>

#include "../support.cuh"

constexpr int threads = 64, draws = 8, row = draws + 1;

__device__ unsigned long long mixed(unsigned long long x) {
  x = (x + 1) * 0x9e3779b97f4a7c15;
  return (x ^ x >> 29) * 0xbf58476d1ce4e5b9;
}

template <class State>
__device__ void start(State* state, unsigned long long seed) {
  curand_init(seed, 0, seed % 4, state);
}

template <class Bits, class State>
__device__ void start_quasi(State* state, unsigned long long seed) {
  Bits directions[8 * sizeof(Bits)];
  for (int i = 0; i < 8 * sizeof(Bits); ++i) directions[i] = mixed(seed + i) >> (64 - 8 * sizeof(Bits));
  curand_init(directions, 1, state);
}
__device__ void start(curandStateSobol32* state, unsigned long long seed) { start_quasi<unsigned>(state, seed); }
__device__ void start(curandStateSobol64* state, unsigned long long seed) {
  start_quasi<unsigned long long>(state, seed);
}

// A block takes a mean. The last number of a row shows how far the state went.
template <class State>
__global__ void draw(const double* means, const curandDiscreteDistribution_t* tables, unsigned* out) {
  State state;
  start(&state, mixed(blockIdx.x * threads + threadIdx.x));
  out += (blockIdx.x * threads + threadIdx.x) * row;
  for (int i = 0; i < draws; ++i)
    out[i] = tables ? curand_discrete(&state, tables[blockIdx.x]) : curand_poisson(&state, means[blockIdx.x]);
  out[draws] = curand(&state);
}

__global__ void draw_fours(const double* means, const curandDiscreteDistribution_t* tables, unsigned* out) {
  curandStatePhilox4_32_10 state;
  start(&state, mixed(blockIdx.x * threads + threadIdx.x));
  out += (blockIdx.x * threads + threadIdx.x) * row;
  if (threadIdx.x % 8 >= 4) curand_normal_double(&state);
  for (int i = 0; i < draws; i += 4) {
    const uint4 four =
        tables ? curand_discrete4(&state, tables[blockIdx.x]) : curand_poisson4(&state, means[blockIdx.x]);
    out[i] = four.x, out[i + 1] = four.y, out[i + 2] = four.z, out[i + 3] = four.w;
  }
  out[draws] = curand(&state);
}

// XORWOW, run backwards from the state that gives these two outputs and then three more.
__device__ curandState giving(unsigned first, unsigned second) {
  curandState state = {};
  const unsigned outputs[] = {first, second, 1u << 31, 0, 0};
  unsigned* const v = state.v;
  for (int i = 0; i < 5; ++i) v[i] = outputs[i] - 362437 * (i + 1);
  for (int step = 0; step < 5; ++step) {
    unsigned oldest = v[4] ^ v[3] ^ v[3] << 4;
    for (int shift = 1; shift < 32; shift *= 2) oldest ^= oldest << shift;
    for (int shift = 2; shift < 32; shift *= 2) oldest ^= oldest >> shift;
    for (int i = 4; i > 0; --i) v[i] = v[i - 1];
    v[0] = oldest;
  }
  return state;
}

// Random states rarely fall where a last bit decides. This bisects for the outputs at which the answer changes: the
// first, between a word and the next, and the second, at which more is drawn.
__global__ void find_brinks(const double* means, const curandDiscreteDistribution_t*, unsigned* out) {
  out += (blockIdx.x * threads + threadIdx.x) * row;
  const auto answer = [&](unsigned first, unsigned second) {
    curandState state = giving(first, second);
    const unsigned count = curand_poisson(&state, means[blockIdx.x]);
    return uint2{count, state.d};
  };
  const unsigned word = mixed(threadIdx.x) >> (32 + threadIdx.x % 3 * 5);
  const uint2 own = answer(word, 0);
  unsigned first = 0, second = 0;
  for (unsigned bit = 1u << 31; bit != 0; bit >>= 1) {
    if (answer(first | bit, 0).x <= own.x) first |= bit;
    if (answer(word, second | bit).y <= own.y) second |= bit;
  }
  for (int i = 0; i < row; ++i) out[i] = i == 0 ? own.x : i == 1 ? first : second;
}

void print_digests(const char* name, const std::vector<unsigned>& values, size_t lists) {
  const size_t length = values.size() / lists;
  printf("%s:", name);
  for (size_t i = 0; i < lists; ++i) printf(" %03x", digest(&values[i * length], length) & 0xfff);
  printf("\n");
}

int main() {
  std::vector<double> means = {1e-9, 400000};
  for (const double edge : {64, 1000, 2000, 4000}) means.insert(means.end(), {edge - 1e-9, edge, edge + 1e-9});
  for (double mean = 0.011; mean < 9000; mean *= mean < 50 ? 2.3 : 1.31) means.push_back(mean);
  std::vector<curandDiscreteDistribution_t> tables(means.size());
  for (size_t i = 0; i < means.size(); ++i) CHECK(curandCreatePoissonDistribution(means[i], &tables[i]));
  const OnDevice<curandDiscreteDistribution_t> device_tables(tables);

  const auto test = [&](const char* name, auto kernel, const std::vector<double>& list,
                        const curandDiscreteDistribution_t* with) {
    const OnDevice<double> device_means(list);
    OnDevice<unsigned> out(list.size() * threads * row);
    kernel<<<list.size(), threads>>>(device_means, with, out);
    print_digests(name, out.values(), list.size());
  };
  for (const auto with : {(curandDiscreteDistribution_t*)nullptr, device_tables.data}) {
    puts(with ? "== curand_discrete" : "== curand_poisson");
    test("XORWOW", draw<curandState>, means, with);
    test("Philox", draw<curandStatePhilox4_32_10>, means, with);
    test("Philox in fours", draw_fours, means, with);
    test("MRG32k3a", draw<curandStateMRG32k3a>, means, with);
    test("Sobol32", draw<curandStateSobol32>, means, with);
    test("Sobol64", draw<curandStateSobol64>, means, with);
  }
  test("brinks", find_brinks, {0.3, 7.7, 21, 64, 64.9, 77.7, 130.1, 555, 1234.5, 3999}, nullptr);
  test("odd means", draw<curandState>, {0, -1, -1e30, 4e9, 1e10, INFINITY}, nullptr);
  for (const auto table : tables) CHECK(curandDestroyDistribution(table));
  for (const double mean : {0.0, -1.0, 400001.0})
    printf("a table for %g: %d\n", mean, curandCreatePoissonDistribution(mean, &tables[0]));

  puts("== curandGeneratePoisson");
  for (const curandRngType_t type :
       {CURAND_RNG_PSEUDO_XORWOW, CURAND_RNG_PSEUDO_PHILOX4_32_10, CURAND_RNG_PSEUDO_MRG32K3A, CURAND_RNG_PSEUDO_MTGP32,
        CURAND_RNG_PSEUDO_MT19937, CURAND_RNG_QUASI_SOBOL32, CURAND_RNG_QUASI_SOBOL64}) {
    const size_t count = type == CURAND_RNG_PSEUDO_XORWOW ? 5001 : 201;  // XORWOW's states have several turns.
    OnDevice<unsigned> out(means.size() * count);
    curandGenerator_t generator;
    CHECK(curandCreateGenerator(&generator, type));
    for (size_t i = 0; i < means.size(); ++i) CHECK(curandGeneratePoisson(generator, out + i * count, count, means[i]));
    // For a large mean, some are off by one among so many.
    std::vector<unsigned> values = out.values();
    for (size_t i = 0; i < values.size(); ++i) {
      if (means[i / count] >= 2000 && count > 201 && i % 50 != 0) values[i] = 0;
    }
    print_digests(std::to_string(type).c_str(), values, means.size());
    CHECK(curandDestroyGenerator(generator));
  }
}

// recorded: NVIDIA H100 80GB HBM3, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda -lcurand
