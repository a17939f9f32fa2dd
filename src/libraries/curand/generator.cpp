// cuRAND's host API.
#include <memory>
#include <span>
#include <utility>
#include <variant>

#include "libraries/common/call.hpp"
#include "libraries/common/stream_work.hpp"
#include "libraries/curand/directions.hpp"
#include "libraries/curand/poisson_table.hpp"
#include "libraries/curand/sequence.hpp"
#include "libraries/curand/twisters.hpp"

namespace anywarp::libraries {
using Xorwow = Sequence<curandStateXORWOW>;
using Philox = Sequence<curandStatePhilox4_32_10>;
using Mrg = Sequence<curandStateMRG32k3a>;
using AnySequence = std::variant<Xorwow, Philox, Mrg>;
}  // namespace anywarp::libraries

struct curandGenerator_st {
  curandRngType_t type;
  bool on_host;
  cudaStream_t stream = nullptr;
  uint64_t seed = 0;
  uint64_t offset = 0;  // Grows by one with each finished turn or point, which shows when a new seed starts from it.
  anywarp::libraries::Place place;
  unsigned dimensions = 1;
  curandOrdering_t ordering = CURAND_ORDERING_PSEUDO_DEFAULT;
  // Made at first use. Queued work and graphs keep it alive.
  std::shared_ptr<anywarp::libraries::AnySequence> sequence;
  std::shared_ptr<anywarp::libraries::Twister> twister;
  bool is_seeded = false, is_used = false;

  bool is_philox() const { return type == CURAND_RNG_PSEUDO_PHILOX4_32_10; }
  bool is_mrg() const { return type == CURAND_RNG_PSEUDO_MRG32K3A; }
  bool is_quasi() const { return type >= CURAND_RNG_QUASI_DEFAULT; }
  bool has_64_bits() const { return type >= CURAND_RNG_QUASI_SOBOL64; }
  bool is_scrambled() const {
    return type == CURAND_RNG_QUASI_SCRAMBLED_SOBOL32 || type == CURAND_RNG_QUASI_SCRAMBLED_SOBOL64;
  }
  bool is_mtgp() const { return type == CURAND_RNG_PSEUDO_MTGP32; }
  bool is_twister() const { return is_mtgp() || type == CURAND_RNG_PSEUDO_MT19937; }
  bool has_normal_pairs() const { return !is_philox() && !is_quasi() && !is_twister(); }
  size_t subsequences() const {
    return is_philox() ? 65536 : is_mrg() && ordering != CURAND_ORDERING_PSEUDO_LEGACY ? 81920 : 4096;
  }
};

namespace anywarp::libraries {
namespace {

using Generator = curandGenerator_st;

curandStatus_t call(const char* function, auto body) {
  return library_call<CURAND_STATUS_ALLOCATION_FAILED, CURAND_STATUS_LAUNCH_FAILURE>(function, body);
}

curandStatus_t with(const char* function, Generator* generator, auto body) {
  return call(function, [&] {
    if (!generator) fail(CURAND_STATUS_NOT_INITIALIZED, "the generator is null");
    body(*generator);
  });
}

template <class T>
T& required(T* result) {
  if (!result) fail(CURAND_STATUS_OUT_OF_RANGE, "the result is null");
  return *result;
}

void require_supported(curandRngType_t type) {
  switch (type) {
    case CURAND_RNG_PSEUDO_DEFAULT:
    case CURAND_RNG_PSEUDO_XORWOW:
    case CURAND_RNG_PSEUDO_PHILOX4_32_10:
    case CURAND_RNG_PSEUDO_MRG32K3A:
    case CURAND_RNG_QUASI_DEFAULT:
    case CURAND_RNG_QUASI_SOBOL32:
    case CURAND_RNG_QUASI_SOBOL64:
    case CURAND_RNG_QUASI_SCRAMBLED_SOBOL32:
    case CURAND_RNG_QUASI_SCRAMBLED_SOBOL64:
    case CURAND_RNG_PSEUDO_MT19937:
    case CURAND_RNG_PSEUDO_MTGP32: return;
    default: fail(CURAND_STATUS_TYPE_ERROR, "{} is not a type of generator", static_cast<int>(type));
  }
}

void warn_of_scrambling() {
  warn(current_function(), "Sobol's sequence is scrambled, but not as on a GPU, whose tables are not published");
}

curandStatus_t create(const char* function, curandGenerator_t* generator, curandRngType_t type, bool on_host) {
  return call(function, [&] {
    if (!generator) fail(CURAND_STATUS_INITIALIZATION_FAILED, "there is nowhere to put the generator");
    require_supported(type);
    if (!on_host && !may_allocate()) fail(CURAND_STATUS_INITIALIZATION_FAILED, "a stream is being captured");
    *generator = new Generator{type, on_host};
    if ((*generator)->is_scrambled()) warn_of_scrambling();
  });
}

// On a GPU, this sets up memory, and waits.
void prepare(Generator& generator) {
  if (!generator.on_host && !may_allocate()) {
    fail(generator.is_used ? CURAND_STATUS_LAUNCH_FAILURE : CURAND_STATUS_ALLOCATION_FAILED,
         "a generator cannot be seeded while a stream is being captured: call curandGenerateSeeds before");
  }
  if (!generator.on_host) wait_for_device();
  generator.is_seeded = generator.is_used = true;
}

void seed_states(Generator& generator) {
  prepare(generator);
  if (generator.is_twister()) {
    const unsigned sequences = generator.ordering == CURAND_ORDERING_PSEUDO_LEGACY ? 64 : 192;
    generator.twister =
        generator.is_mtgp() ? Twister::mtgp32(generator.seed, sequences) : Twister::mt19937(generator.seed);
    return;
  }
  const size_t turn = generator.is_philox() ? 4 : 1, subsequences = generator.subsequences();
  const uint64_t turns = generator.offset / turn;
  generator.place = {turns % subsequences, generator.offset % turn};
  const auto make = [&]<class Typed>(std::in_place_type_t<Typed> type) {
    return std::make_shared<AnySequence>(type, subsequences, generator.seed, turns / subsequences, generator.place);
  };
  const auto made = generator.is_philox() ? make(std::in_place_type<Philox>)
                    : generator.is_mrg()  ? make(std::in_place_type<Mrg>)
                                          : make(std::in_place_type<Xorwow>);
  // XORWOW's states stay where they are, the next one first, so a graph that has them sees the new ones.
  auto* const xorwow = std::get_if<Xorwow>(made.get());
  if (xorwow) xorwow->start_at(std::exchange(generator.place.subsequence, 0));
  if (xorwow && generator.sequence) {
    *generator.sequence = std::move(*made);
  } else {
    generator.sequence = made;
  }
}

template <class T>
void deliver(const Generator& generator, T* output, size_t count, const auto& work) {
  if (generator.on_host) {
    if (count > 0 && (!output || is_hidden_from_host(output)))
      fail(CURAND_STATUS_LAUNCH_FAILURE, "a generator from curandCreateGeneratorHost needs an output in host memory");
    work(output);
  } else {
    enqueue(generator.stream,
            [=](const Memory& memory) { work(memory.writes(output, {static_cast<int64_t>(count)})); });
  }
}

// All points' first coordinates come first.
template <class State, class T>
void fill_with_points(Generator& generator, const auto* directions, const auto* constants, T* output, size_t count,
                      const auto& draw) {
  const size_t dimensions = generator.dimensions, points = count / dimensions;
  if (count % dimensions != 0)
    fail(CURAND_STATUS_LENGTH_NOT_MULTIPLE, "{} values are no whole number of points in {} dimensions", count,
         dimensions);
  deliver(generator, output, count, [=, offset = generator.offset, is_scrambled = generator.is_scrambled()](T* values) {
    for (size_t dimension = 0; dimension < dimensions; ++dimension) {
      State state;
      curand_init(directions[dimension], is_scrambled ? constants[dimension] : 0, offset, &state);
      for (size_t point = 0; point < points; ++point) *values++ = draw(&state)[0];
    }
  });
  generator.offset += points;
}

template <class T>
void fill_in_turns(Generator& generator, T* output, size_t count, const auto& draw) {
  if (!generator.is_seeded) seed_states(generator);
  deliver(generator, output, count, [=, sequence = generator.sequence, place = generator.place](T* values) {
    std::visit([&](auto& typed) { typed.fill(place, values, count, draw); }, *sequence);
  });
  const size_t turn = generator.is_philox() ? 4 : std::tuple_size_v<decltype(draw(std::declval<curandState*>()))>;
  const auto [subsequence, used] = generator.place;
  generator.offset += (used + count) / turn;
  generator.place = {(subsequence + (used + count) / turn) % generator.subsequences(), (used + count) % turn};
}

// A twister's numbers are turned into others as Sobol's points are, so each is passed off as one.
template <class T>
void fill_from_twister(Generator& generator, T* output, size_t count, const auto& draw) {
  if (!generator.is_seeded) seed_states(generator);
  deliver(generator, output, count, [=, twister = generator.twister](T* values) {
    curandStateSobol32 state{};
    for (T& value : std::span(values, count)) {
      state.x = twister->next();
      value = draw(&state)[0];
    }
  });
}

// `draw` takes any state and gives an array of one value or, from a pseudo-random state, two.
template <class T>
void fill(Generator& generator, T* output, size_t count, const auto& draw) {
  if (generator.is_twister()) return fill_from_twister(generator, output, count, draw);
  if (!generator.is_quasi()) return fill_in_turns(generator, output, count, draw);
  const bool is_scrambled = generator.is_scrambled();
  if (generator.has_64_bits())
    return fill_with_points<curandStateSobol64>(generator, directions_64(is_scrambled), scramble_constants_64(), output,
                                                count, draw);
  fill_with_points<curandStateSobol32>(generator, directions_32(is_scrambled), scramble_constants_32(), output, count,
                                       draw);
}

template <class T>
curandStatus_t generate_bits(const char* function, Generator* generator, T* output, size_t count) {
  return with(function, generator, [&](Generator& checked) {
    if (count != 0 && checked.has_64_bits() != (sizeof(T) == 8))
      fail(CURAND_STATUS_TYPE_ERROR, "this generator's integers have {} bits", checked.has_64_bits() ? 64 : 32);
    fill(checked, output, count, [](auto* state) { return std::array{static_cast<T>(curand(state))}; });
  });
}

// MT19937 gives the middle of one of 2^32 cells, rounded once.
template <class T>
void fill_with_middles(Generator& generator, T* output, size_t count) {
  fill_from_twister(generator, output, count,
                    [](auto* state) { return std::array{static_cast<T>(std::ldexp(curand(state) + 0.5, -32))}; });
}

template <class T>
auto draw_normal(auto* state) {
  if constexpr (!requires { state->boxmuller_flag; }) {
    return std::array{static_cast<T>(std::is_same_v<T, float> ? curand_normal(state) : curand_normal_double(state))};
  } else if constexpr (std::is_same_v<T, float>) {
    const float2 pair = curand_normal2(state);
    return std::array{pair.x, pair.y};
  } else {
    const double2 pair = curand_normal2_double(state);
    return std::array{pair.x, pair.y};
  }
}

template <class T>
curandStatus_t generate_normal(const char* function, Generator* generator, T* output, size_t count, T mean, T deviation,
                               bool exponentiate) {
  return with(function, generator, [&](Generator& checked) {
    if (count % 2 != 0 && checked.has_normal_pairs())
      fail(CURAND_STATUS_LENGTH_NOT_MULTIPLE, "normal values come in pairs, and {} is odd", count);
    // A GPU stores each pair at once.
    if (!checked.on_host && checked.has_normal_pairs() && count != 0 &&
        reinterpret_cast<uintptr_t>(output) % (2 * sizeof(T)) != 0) {
      return enqueue(checked.stream, [](const Memory&) {
        fault(cudaErrorMisalignedAddress, "the output is not aligned as pairs are");
      });
    }
    fill(checked, output, count, [=](auto* state) {
      auto values = draw_normal<T>(state);
      for (T& value : values) {
        value = std::fma(value, deviation, mean);
        if (exponentiate) value = std::exp(value);
      }
      return values;
    });
  });
}

enum class PoissonMethod { alias, inversion, normal };

PoissonMethod poisson_method(const Generator& generator, double mean) {
  using enum PoissonMethod;
  if (generator.has_64_bits()) return mean < 2000 ? inversion : normal;
  if (!generator.is_quasi() && !generator.is_mtgp()) return mean < 2000 ? alias : normal;
  return mean < (generator.is_mtgp() ? 32 : 10) ? alias : mean <= 8000 ? inversion : normal;
}

void generate_poisson(Generator& generator, unsigned* output, size_t count, double mean) {
  require_poisson_mean(mean);
  switch (poisson_method(generator, mean)) {
    case PoissonMethod::alias:
      return fill(generator, output, count, [table = std::make_shared<PoissonTable>(mean)](auto* state) {
        curandDiscreteDistribution_st distribution = table->with_cells_at(table->cells().data());
        return std::array{curand_discrete(state, &distribution)};
      });
    case PoissonMethod::inversion:
      return fill(generator, output, count, [mean](auto* state) {
        return std::array{__anywarp::poisson::by_inversion(__anywarp::middle_of_cell(curand(state)), mean)};
      });
    case PoissonMethod::normal:
      warn(current_function(), "for so large a mean, up to 1 number in 5,000 is one more or less than a GPU's");
      return fill(generator, output, count,
                  [mean, is_single = generator.type == CURAND_RNG_PSEUDO_MT19937](auto* state) {
                    const float normal = curand_normal(state);
                    const auto near = static_cast<float>(mean);
                    return std::array{static_cast<unsigned>(is_single ? std::fma(std::sqrt(near), normal, near) + 0.5F
                                                                      : std::sqrt(mean) * normal + mean + 0.5)};
                  });
  }
}

void require_set(curandDirectionVectorSet_t set, curandDirectionVectorSet_t plain) {
  if (set != plain && set != plain + 1)
    fail(CURAND_STATUS_OUT_OF_RANGE, "{} is not a set of direction vectors of this width", static_cast<int>(set));
  if (set != plain) warn_of_scrambling();
}

}  // namespace

extern "C" {

curandStatus_t curandGetVersion(int* version) {
  return call(__func__, [&] { required(version) = CURAND_VERSION; });
}

curandStatus_t curandGetProperty(libraryPropertyType part, int* value) {
  return call(__func__, [&] {
    constexpr std::array parts{CURAND_VER_MAJOR, CURAND_VER_MINOR, CURAND_VER_PATCH};
    if (static_cast<size_t>(part) >= parts.size())
      fail(CURAND_STATUS_OUT_OF_RANGE, "{} is not a libraryPropertyType", static_cast<int>(part));
    required(value) = parts[part];
  });
}

curandStatus_t curandGetDirectionVectors32(curandDirectionVectors32_t** vectors, curandDirectionVectorSet_t set) {
  return call(__func__, [&] {
    require_set(set, CURAND_DIRECTION_VECTORS_32_JOEKUO6);
    required(vectors) = directions_32(set != CURAND_DIRECTION_VECTORS_32_JOEKUO6);
  });
}

curandStatus_t curandGetDirectionVectors64(curandDirectionVectors64_t** vectors, curandDirectionVectorSet_t set) {
  return call(__func__, [&] {
    require_set(set, CURAND_DIRECTION_VECTORS_64_JOEKUO6);
    required(vectors) = directions_64(set != CURAND_DIRECTION_VECTORS_64_JOEKUO6);
  });
}

curandStatus_t curandGetScrambleConstants32(unsigned** constants) {
  return call(__func__, [&] {
    required(constants) = scramble_constants_32();
    warn_of_scrambling();
  });
}

curandStatus_t curandGetScrambleConstants64(unsigned long long** constants) {
  return call(__func__, [&] {
    required(constants) = scramble_constants_64();
    warn_of_scrambling();
  });
}

curandStatus_t curandCreateGenerator(curandGenerator_t* generator, curandRngType_t type) {
  return create(__func__, generator, type, false);
}

curandStatus_t curandCreateGeneratorHost(curandGenerator_t* generator, curandRngType_t type) {
  return create(__func__, generator, type, true);
}

curandStatus_t curandDestroyGenerator(curandGenerator_t generator) {
  return with(__func__, generator, [](Generator& checked) {
    if (!checked.on_host && may_allocate() && checked.is_used) wait_for_device();
    delete &checked;
  });
}

curandStatus_t curandSetStream(curandGenerator_t generator, cudaStream_t stream) {
  return with(__func__, generator, [&](Generator& checked) { checked.stream = stream; });
}

curandStatus_t curandSetPseudoRandomGeneratorSeed(curandGenerator_t generator, unsigned long long seed) {
  return with(__func__, generator, [&](Generator& checked) {
    if (checked.is_quasi()) fail(CURAND_STATUS_TYPE_ERROR, "a quasi-random generator has no seed");
    // A GPU's MTGP32 goes on as it was.
    if (std::exchange(checked.seed, seed) != seed && !checked.is_mtgp()) checked.is_seeded = false;
  });
}

curandStatus_t curandSetQuasiRandomGeneratorDimensions(curandGenerator_t generator, unsigned dimensions) {
  return with(__func__, generator, [&](Generator& checked) {
    if (!checked.is_quasi()) fail(CURAND_STATUS_TYPE_ERROR, "a pseudo-random generator has no dimensions");
    if (dimensions == 0 || dimensions > sobol_dimensions)
      fail(CURAND_STATUS_OUT_OF_RANGE, "{} dimensions were asked for, but there are 1 to {}", dimensions,
           sobol_dimensions);
    checked.dimensions = dimensions;
  });
}

curandStatus_t curandSetGeneratorOffset(curandGenerator_t generator, unsigned long long offset) {
  return with(__func__, generator, [&](Generator& checked) {
    if (checked.is_twister()) fail(CURAND_STATUS_TYPE_ERROR, "a Mersenne Twister has no offset");
    checked.offset = offset;
    checked.is_seeded = false;
  });
}

// DYNAMIC leaves the order to the library: it differs from one GPU to the next.
curandStatus_t curandSetGeneratorOrdering(curandGenerator_t generator, curandOrdering_t ordering) {
  return with(__func__, generator, [&](Generator& checked) {
    if (ordering == CURAND_ORDERING_PSEUDO_SEEDED && checked.type <= CURAND_RNG_PSEUDO_XORWOW)
      refuse(CURAND_STATUS_OUT_OF_RANGE, "CURAND_ORDERING_PSEUDO_SEEDED is not supported");
    if (ordering == CURAND_ORDERING_PSEUDO_DYNAMIC && checked.on_host)
      fail(CURAND_STATUS_OUT_OF_RANGE, "CURAND_ORDERING_PSEUDO_DYNAMIC is not for a generator on the host");
    if (ordering == CURAND_ORDERING_PSEUDO_DYNAMIC && checked.type == CURAND_RNG_PSEUDO_MT19937)
      fail(CURAND_STATUS_OUT_OF_RANGE, "CURAND_ORDERING_PSEUDO_DYNAMIC is not for MT19937");
    const bool is_pseudo = ordering >= CURAND_ORDERING_PSEUDO_BEST && ordering <= CURAND_ORDERING_PSEUDO_DYNAMIC &&
                           ordering != CURAND_ORDERING_PSEUDO_SEEDED;
    if (checked.is_quasi() ? ordering != CURAND_ORDERING_QUASI_DEFAULT : !is_pseudo)
      fail(CURAND_STATUS_OUT_OF_RANGE, "ordering {} is not supported for this generator", static_cast<int>(ordering));
    if (checked.is_mrg() && ordering == CURAND_ORDERING_PSEUDO_DYNAMIC)
      refuse(CURAND_STATUS_OUT_OF_RANGE, "CURAND_ORDERING_PSEUDO_DYNAMIC is not supported for MRG32k3a");
    if (ordering == CURAND_ORDERING_PSEUDO_DYNAMIC)
      warn(current_function(),
           "CURAND_ORDERING_PSEUDO_DYNAMIC gives the default order here, and a GPU may give another");
    if (std::exchange(checked.ordering, ordering) != ordering) checked.is_seeded = false;
  });
}

curandStatus_t curandGenerateSeeds(curandGenerator_t generator) {
  return with(__func__, generator,
              [](Generator& checked) { checked.is_quasi() ? prepare(checked) : seed_states(checked); });
}

curandStatus_t curandGenerate(curandGenerator_t generator, unsigned* output, size_t count) {
  return generate_bits(__func__, generator, output, count);
}

curandStatus_t curandGenerateLongLong(curandGenerator_t generator, unsigned long long* output, size_t count) {
  return generate_bits(__func__, generator, output, count);
}

curandStatus_t curandGenerateUniform(curandGenerator_t generator, float* output, size_t count) {
  return with(__func__, generator, [&](Generator& checked) {
    if (checked.type == CURAND_RNG_PSEUDO_MT19937) return fill_with_middles(checked, output, count);
    fill(checked, output, count, [](auto* state) { return std::array{curand_uniform(state)}; });
  });
}

curandStatus_t curandGenerateUniformDouble(curandGenerator_t generator, double* output, size_t count) {
  return with(__func__, generator, [&](Generator& checked) {
    if (checked.type == CURAND_RNG_PSEUDO_MT19937) return fill_with_middles(checked, output, count);
    fill(checked, output, count, []<class State>(State* state) {
      // In the device API, Philox spends only 32 bits on one.
      if constexpr (std::is_same_v<State, curandStatePhilox4_32_10>) {
        const unsigned low = curand(state);
        return std::array{__anywarp::uniform_double(low, curand(state))};
      } else {
        return std::array{curand_uniform_double(state)};
      }
    });
  });
}

curandStatus_t curandGenerateNormal(curandGenerator_t generator, float* output, size_t count, float mean,
                                    float deviation) {
  return generate_normal(__func__, generator, output, count, mean, deviation, false);
}

curandStatus_t curandGenerateNormalDouble(curandGenerator_t generator, double* output, size_t count, double mean,
                                          double deviation) {
  return generate_normal(__func__, generator, output, count, mean, deviation, false);
}

curandStatus_t curandGenerateLogNormal(curandGenerator_t generator, float* output, size_t count, float mean,
                                       float deviation) {
  return generate_normal(__func__, generator, output, count, mean, deviation, true);
}

curandStatus_t curandGenerateLogNormalDouble(curandGenerator_t generator, double* output, size_t count, double mean,
                                             double deviation) {
  return generate_normal(__func__, generator, output, count, mean, deviation, true);
}

curandStatus_t curandGeneratePoisson(curandGenerator_t generator, unsigned* output, size_t count, double mean) {
  return with(__func__, generator, [&](Generator& checked) { generate_poisson(checked, output, count, mean); });
}

// One allocation holds the description, and then the cells.
curandStatus_t curandCreatePoissonDistribution(double mean, curandDiscreteDistribution_t* distribution) {
  return call(__func__, [&] {
    const PoissonTable table(mean);
    const std::span cells(table.cells());
    if (!distribution) fail(CURAND_STATUS_NOT_INITIALIZED, "there is nowhere to put the distribution");
    curandDiscreteDistribution_t& made = *distribution;
    if (cudaMalloc(&made, sizeof *made + cells.size_bytes()) != cudaSuccess)
      fail(CURAND_STATUS_ALLOCATION_FAILED, "the table could not be allocated on the device");
    auto* const place = reinterpret_cast<__anywarp_alias_cell*>(made + 1);
    const curandDiscreteDistribution_st description = table.with_cells_at(place);
    expect_success(cudaMemcpy(made, &description, sizeof description, cudaMemcpyHostToDevice));
    expect_success(cudaMemcpy(place, cells.data(), cells.size_bytes(), cudaMemcpyHostToDevice));
  });
}

curandStatus_t curandDestroyDistribution(curandDiscreteDistribution_t distribution) {
  return call(__func__, [&] {
    if (!distribution) fail(CURAND_STATUS_NOT_INITIALIZED, "the distribution is null");
    expect_success(cudaFree(distribution));
  });
}
}

}  // namespace anywarp::libraries
