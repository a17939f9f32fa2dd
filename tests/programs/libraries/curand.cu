// cuRAND gives a GPU's bits and uniform numbers exactly, and its normal ones closely.
// options: -lcurand
// stderr: normal values come in pairs
#include <curand.h>
#include <curand_kernel.h>

#include "../language/table.cuh"

// clang-format off
#define ROWS(ROW) \
  ROW(curand(&state)) ROW(curand_uniform(&state)) ROW(curand_uniform_double(&state)) ROW(curand(&state)) \
  ROW(coarse(curand_normal(&state))) ROW(curand(&state)) ROW(coarse(curand_normal(&state))) \
  ROW(coarse(curand_normal2(&state).y)) ROW(coarse(curand_normal_double(&state))) \
  ROW(coarse(curand_normal_double(&state))) ROW(coarse(curand_normal2_double(&state).x)) \
  ROW(coarse(curand_log_normal(&state, 0.5f, 0.25f))) ROW(coarse(curand_log_normal_double(&state, 0.5, 0.25))) \
  ROW((skipahead(1234567ull, &state), curand(&state))) ROW((skipahead_sequence(3ull, &state), curand(&state)))
#define PHILOX_ROWS(ROW) \
  ROW(curand4(&state).x) ROW(curand4(&state).w) ROW(curand_uniform4(&state).z) ROW(curand_uniform2_double(&state).y) \
  ROW(coarse(curand_normal4(&state).z)) ROW(coarse(curand_log_normal4(&state, 0.5f, 0.25f).w)) ROW(curand(&state))
// The second value of a pair, when the next call asks for another distribution.
#define MIXED_ROWS(ROW) \
  ROW(coarse(curand_normal(&state))) ROW(coarse(curand_log_normal(&state, 0.5f, 0.25f))) \
  ROW(coarse(curand_log_normal(&state, 2.0f, 0.5f))) ROW(coarse(curand_log_normal(&state, 1.0f, 0.5f))) \
  ROW(coarse(curand_normal(&state))) ROW(curand(&state)) ROW(coarse(curand_normal_double(&state))) \
  ROW(coarse(curand_log_normal_double(&state, 0.5, 0.25))) ROW(coarse(curand_log_normal_double(&state, 2.0, 0.5))) \
  ROW(curand(&state))
// clang-format on

// The last bits of a logarithm or a sine differ from one implementation to the next.
__host__ __device__ int coarse(double value) { return (int)floor(value * 16); }

#define KERNEL(name, State, rows)                                                            \
  __global__ void name(uint64_t* out, int threads) {                                         \
    State state;                                                                             \
    curand_init(0x123456789 + threadIdx.x % 2, threadIdx.x * 1001, threadIdx.x * 3, &state); \
    out += threadIdx.x;                                                                      \
    rows(STORE_ROW)                                                                          \
  }
KERNEL(xorwow, curandState, ROWS)
KERNEL(philox, curandStatePhilox4_32_10_t, ROWS)
KERNEL(philox_fours, curandStatePhilox4_32_10_t, PHILOX_ROWS)
KERNEL(xorwow_mixed, curandState, MIXED_ROWS)
KERNEL(philox_mixed, curandStatePhilox4_32_10_t, MIXED_ROWS)
KERNEL(mrg_mixed, curandStateMRG32k3a_t, MIXED_ROWS)

__global__ void poisson(unsigned* out, double mean) {
  curandStatePhilox4_32_10_t state;
  curand_init(1, threadIdx.x, 0, &state);
  for (int i = 0; i < 100; ++i) out[i * blockDim.x + threadIdx.x] = curand_poisson(&state, mean);
}

void print_moments(const std::vector<unsigned>& counts, double mean) {
  double sum = 0, squares = 0;
  for (const unsigned count : counts) sum += count, squares += (count - mean) * (count - mean);
  printf("poisson %g: mean %d, variance %d\n", mean, fabs(sum / counts.size() / mean - 1) < 0.03,
         fabs(squares / counts.size() / mean - 1) < 0.06);
}

template <class T>
void print_coarsely(const char* name, const OnDevice<T>& numbers) {
  const std::vector<T> values = numbers.values();
  printf("%s %d %d %d %d\n", name, coarse(values[0]), coarse(values[1]), coarse(values[9000]), coarse(values.back()));
}

void test_host_api(curandRngType_t type) {
  const size_t count = 300002;
  OnDevice<unsigned> bits(count);
  OnDevice<float> floats(count);
  OnDevice<double> doubles(count);
  cudaStream_t stream;
  curandGenerator_t generator, on_host;
  CHECK(cudaStreamCreate(&stream));
  CHECK(curandCreateGenerator(&generator, type));
  CHECK(curandSetStream(generator, stream));
  CHECK(curandSetPseudoRandomGeneratorSeed(generator, 42));
  CHECK(curandGenerate(generator, bits, count - 1));
  printf("bits %08x\n", digest(bits.values()));

  std::vector<unsigned> host_bits(count);
  CHECK(curandCreateGeneratorHost(&on_host, type));
  CHECK(curandSetPseudoRandomGeneratorSeed(on_host, 42));
  CHECK(curandGenerate(on_host, host_bits.data(), count - 1));
  printf("the host agrees: %d\n", host_bits == bits.values());

  CHECK(curandGenerateUniform(generator, floats, count - 1));
  printf("floats %08x\n", digest(floats.values()));
  CHECK(curandSetPseudoRandomGeneratorSeed(generator, 43));
  CHECK(curandGenerate(generator, bits, count));
  printf("after a new seed %08x\n", digest(bits.values()));
  CHECK(curandSetGeneratorOffset(generator, 5000000004));
  CHECK(curandGenerateUniformDouble(generator, doubles, count));
  printf("doubles %08x\n", digest(doubles.values()));
  CHECK(curandGenerateNormal(generator, floats, count, 1, 20));
  print_coarsely("normal", floats);
  CHECK(curandGenerateLogNormalDouble(generator, doubles, count, 3, 1));
  print_coarsely("log-normal", doubles);
  CHECK(curandGeneratePoisson(generator, bits, count, 30));
  print_moments(bits.values(), 30);
  printf("odd count: %d\n", curandGenerateNormal(generator, floats, 3, 0, 1));
  CHECK(curandDestroyGenerator(generator));
  CHECK(curandDestroyGenerator(on_host));
  CHECK(cudaStreamDestroy(stream));
}

int main() {
  print_table(ROW_NAMES(ROWS), xorwow, 64);
  print_table(ROW_NAMES(ROWS), philox, 64);
  print_table(ROW_NAMES(PHILOX_ROWS), philox_fours, 64);
  for (const auto kernel : {xorwow_mixed, philox_mixed, mrg_mixed}) print_table(ROW_NAMES(MIXED_ROWS), kernel, 64);
  for (const double mean : {2.5, 500.0}) {
    OnDevice<unsigned> counts(12800);
    poisson<<<1, 128>>>(counts, mean);
    print_moments(counts.values(), mean);
  }
  test_host_api(CURAND_RNG_PSEUDO_DEFAULT);
  test_host_api(CURAND_RNG_PSEUDO_PHILOX4_32_10);
}

// recorded: NVIDIA H100 80GB HBM3, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda -lcurand
