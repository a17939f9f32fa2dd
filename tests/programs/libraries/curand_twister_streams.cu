// The Mersenne Twisters' streams, bit for bit. The expected sums are those of arrays saved from these calls on a GPU.
// options: -lcurand
// engines: auto
#include <curand.h>

#include <numeric>

#include "../support.cuh"

curandGenerator_t make(curandRngType_t type, unsigned long long seed = 777) {
  curandGenerator_t generator;
  CHECK(curandCreateGenerator(&generator, type));
  if (seed != 0) CHECK(curandSetPseudoRandomGeneratorSeed(generator, seed));
  return generator;
}

unsigned* words;

void show_words(const char* label, int status, size_t count) {
  unsigned sum = 0;
  for (const unsigned word : to_host(words, count)) sum = sum * 31 + word;
  printf("%s: %d %08x\n", label, status, sum);
}

template <class T>
void show_normal(const char* label, int status) {
  const std::vector<T> values = to_host(reinterpret_cast<T*>(words), 1024);
  printf("%s: %d %.*f\n", label, status, sizeof(T) == 4 ? 2 : 8, std::accumulate(values.begin(), values.end(), 0.0));
}

int main() {
  constexpr size_t many = 12 << 20;  // Over two states of each of MT19937's copies.
  words = zeros<unsigned>(many);
  float* const floats = reinterpret_cast<float*>(words);
  double* const doubles = reinterpret_cast<double*>(words);
  for (const curandRngType_t type : {CURAND_RNG_PSEUDO_MTGP32, CURAND_RNG_PSEUDO_MT19937}) {
    printf("== %d\n", type);
    show_words("whole", curandGenerate(make(type), words, many), many);
    show_words("unseeded", curandGenerate(make(type, 0), words, 1024), 1024);
    show_words("a wide seed", curandGenerate(make(type, 0x123456789abc), words, 1024), 1024);
    show_words("uniform", curandGenerateUniform(make(type), floats, 1024), 1024);
    show_words("double", curandGenerateUniformDouble(make(type), doubles, 1024), 2048);
    show_normal<float>("normal", curandGenerateNormal(make(type), floats, 1024, 0, 1));
    show_normal<double>("double", curandGenerateNormalDouble(make(type), doubles, 1024, 0, 1));

    const curandGenerator_t generator = make(type);
    CHECK(curandGenerate(generator, words, 100) || curandGenerate(generator, words + 100, 301));
    CHECK(curandGenerate(generator, words + 401, 1000) || curandGenerateUniformDouble(generator, doubles + 701, 10));
    CHECK(curandGenerate(generator, words + 1422, 10));
    show_words("in parts", curandGenerateNormal(generator, floats + 1432, 10, 0, 1), 1401);
    CHECK(curandGenerate(generator, words, 10) || curandSetPseudoRandomGeneratorSeed(generator, 5));
    CHECK(curandGenerate(generator, words + 10, 10) || curandSetPseudoRandomGeneratorSeed(generator, 777));
    show_words("with new seeds", curandGenerate(generator, words + 20, 10), 30);
  }
  const curandGenerator_t legacy = make(CURAND_RNG_PSEUDO_MTGP32);
  CHECK(curandSetGeneratorOrdering(legacy, CURAND_ORDERING_PSEUDO_LEGACY));
  show_words("legacy MTGP32", curandGenerate(legacy, words, many), many);
}

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -O1 -lcurand
