// The twisters' settings, and scrambled Sobol by what any scrambling keeps, since anywarp has another than a GPU.
// stderr: warning: curandCreateGenerator: Sobol's sequence is scrambled, but not as on a GPU
// stderr: warning: curandGetDirectionVectors32: Sobol's sequence is scrambled
// stderr: warning: curandGetDirectionVectors64: Sobol's sequence is scrambled
// stderr: warning: curandGetScrambleConstants32: Sobol's sequence is scrambled
// stderr: warning: curandGetScrambleConstants64: Sobol's sequence is scrambled
// stderr: warning: curandSetGeneratorOrdering: CURAND_ORDERING_PSEUDO_DYNAMIC gives the default order here
// options: -lcurand
// engines: auto
#include <curand_kernel.h>

#include <set>

#include "managed.cuh"

curandGenerator_t make(curandRngType_t type, unsigned long long seed, bool on_host = false) {
  curandGenerator_t generator;
  CHECK(on_host ? curandCreateGeneratorHost(&generator, type) : curandCreateGenerator(&generator, type));
  if (seed != 0) CHECK(curandSetPseudoRandomGeneratorSeed(generator, seed));
  return generator;
}

std::vector<unsigned> draw(curandGenerator_t generator, size_t count) {
  unsigned* const bits = zeros<unsigned>(count);
  CHECK(curandGenerate(generator, bits, count));
  return to_host(bits, count);
}

void show_bits(const char* label, curandGenerator_t generator, size_t count) {
  const std::vector<unsigned> values = draw(generator, count);
  printf("%s: %08x %08x\n", label, values[0], digest(values));
}

void test_settings(curandRngType_t type) {
  TRY(curandSetGeneratorOffset(make(type, 0), 0));
  TRY(curandGenerateLongLong(make(type, 0), zeros<unsigned long long>(2), 2));
  for (int ordering = 100; ordering < 105; ++ordering)
    TRY(curandSetGeneratorOrdering(make(type, 0), curandOrdering_t(ordering)), ordering);
}

void mtgp32() {
  constexpr curandRngType_t type = CURAND_RNG_PSEUDO_MTGP32;
  constexpr size_t count = 150000;
  const curandGenerator_t generator = make(type, 777);
  const std::vector<unsigned> whole = draw(make(type, 777), count), first = draw(generator, 301),
                              rest = draw(generator, count - 301);
  VALUE(std::equal(first.begin(), first.end(), whole.begin()));
  VALUE(std::equal(rest.begin(), rest.end(), whole.begin() + 301));
  VALUE(draw(make(type, 778), 301) == first);
  VALUE(std::set<unsigned>(whole.begin(), whole.end()).size() > count - 20);
  for (const int bit : {0, 15, 31})
    VALUE(lround(20.0 * std::count_if(whole.begin(), whole.end(), [&](unsigned x) { return x >> bit & 1; }) / count));
  std::vector<unsigned> on_host(count);
  TRY(curandGenerate(make(type, 777, true), on_host.data(), count), on_host == whole);
  test_settings(type);
}

void mt19937() {
  constexpr curandRngType_t type = CURAND_RNG_PSEUDO_MT19937;
  constexpr size_t many = 5200000;  // Past the end of each sequence's first state.
  float* const floats = managed<float>({});
  double* const doubles = managed<double>({});
  show_bits("unseeded", make(type, 0), 100);
  show_bits("a wide seed", make(type, 0x123456789abc), 100);
  const curandGenerator_t generator = make(type, 777);
  for (const size_t count : {size_t{3}, size_t{301}, many}) show_bits("in parts", generator, count);
  show("uniform", curandGenerateUniform(generator, floats, 3), floats, 3);
  show("double", curandGenerateUniformDouble(generator, doubles, 3), doubles, 3);
  show("normal", curandGenerateNormal(generator, floats, 3, 100, 2), floats, 3);
  show("double", curandGenerateNormalDouble(generator, doubles, 3, 1, 2), doubles, 3);
  show("log-normal", curandGenerateLogNormal(generator, floats, 2, 1, 0.01), floats, 2);
  CHECK(curandSetPseudoRandomGeneratorSeed(generator, 5));
  show_bits("a new seed", generator, 10);
  TRY(curandGenerateSeeds(generator));
  show_bits("seeded by a call", generator, 10);
  test_settings(type);
  const curandGenerator_t legacy = make(type, 777);
  CHECK(curandSetGeneratorOrdering(legacy, CURAND_ORDERING_PSEUDO_LEGACY));
  show_bits("legacy", legacy, 100);
  unsigned on_host[2];
  TRY(curandGenerate(make(type, 777, true), on_host, 2), on_host[0], on_host[1]);
}

template <class State, class Bits>
__global__ void points(Bits* vectors, Bits constant, Bits* values, float* normal) {
  State state;
  curand_init(vectors, constant, threadIdx.x, &state);
  values[threadIdx.x] = curand(&state);
  normal[threadIdx.x] = curand_normal(&state) + curand_uniform(&state);
}

template <class State, class Bits, class Vectors>
void test_scrambled(curandRngType_t type, curandStatus_t (*generate)(curandGenerator_t, Bits*, size_t),
                    Vectors* vectors, Bits* constants) {
  constexpr int width = 8 * sizeof(Bits);
  Bits *const values = managed<Bits>({}), *const own = managed<Bits>({});
  float* const normal = managed<float>({});
  const curandGenerator_t generator = make(type, 0);
  CHECK(curandSetQuasiRandomGeneratorDimensions(generator, 2) || generate(generator, values, 512));
  points<State><<<1, 256>>>(managed(std::vector<Bits>(vectors[1], vectors[1] + width)), constants[1], own, normal);
  finish();
  printf("== %d\n", type);
  VALUE(values[0] == constants[0] && values[256] == constants[1] && constants[0] != 0);
  VALUE(std::equal(own, own + 256, values + 256));
  VALUE(std::all_of(normal, normal + 256, [](float value) { return fabsf(value) < 8; }));
  // Each box of area 1/256, of any shape, holds one point.
  for (const int bits : {1, 4, 7}) {
    std::set<Bits> boxes;
    for (int i = 0; i < 256; ++i)
      boxes.insert(values[i] >> (width - bits) << 8 | values[256 + i] >> (width - 8 + bits));
    VALUE(boxes.size());
  }
  TRY(curandSetPseudoRandomGeneratorSeed(generator, 1));
}

void scrambled_sobol() {
  curandDirectionVectors32_t* narrow;
  curandDirectionVectors64_t* wide;
  unsigned* narrow_constants;
  unsigned long long* wide_constants;
  CHECK(curandGetDirectionVectors32(&narrow, CURAND_SCRAMBLED_DIRECTION_VECTORS_32_JOEKUO6));
  CHECK(curandGetDirectionVectors64(&wide, CURAND_SCRAMBLED_DIRECTION_VECTORS_64_JOEKUO6));
  CHECK(curandGetScrambleConstants32(&narrow_constants) || curandGetScrambleConstants64(&wide_constants));
  test_scrambled<curandStateScrambledSobol32>(CURAND_RNG_QUASI_SCRAMBLED_SOBOL32, curandGenerate, narrow,
                                              narrow_constants);
  test_scrambled<curandStateScrambledSobol64>(CURAND_RNG_QUASI_SCRAMBLED_SOBOL64, curandGenerateLongLong, wide,
                                              wide_constants);
}

int main() {
  SECTION(mtgp32);
  SECTION(mt19937);
  SECTION(scrambled_sobol);
}

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda -lcurand
