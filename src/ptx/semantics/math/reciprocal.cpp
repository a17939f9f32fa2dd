// rcp.approx, with an H100's bits.
//
// As in Oberman and Siu's "A high-performance area-efficient multifunction interpolator" (2005), each of 128 intervals
// has a parabola, whose squarer leaves out the low products. These coefficients fit the card's answers for all 2^23
// significands.
//
// The answer is within one unit of the quotient, so its last two bits tell it. Those take only the low 17 bits of the
// parabola's sum, for which an interval's coefficients fit one word.
#include <algorithm>
#include <array>
#include <cstring>

#include "ptx/semantics/floats.hpp"
#include "ptx/semantics/table.hpp"

namespace anywarp::ptx::semantics {
namespace {

struct Parabola {
  uint32_t constant, slope, curvature;
};

constexpr Parabola parabolas[128] = {
    {67108864, 65534, 1013}, {66588642, 64522, 989}, {66076422, 63533, 966}, {65572021, 62567, 945},
    {65075262, 61622, 923},  {64585976, 60699, 902}, {64103992, 59797, 883}, {63629146, 58914, 863},
    {63161284, 58051, 845},  {62700254, 57207, 827}, {62245905, 56381, 809}, {61798091, 55572, 791},
    {61356677, 54781, 774},  {60921524, 54007, 758}, {60492499, 53249, 742}, {60069474, 52507, 727},
    {59652325, 51780, 711},  {59240930, 51068, 696}, {58835170, 50371, 682}, {58434930, 49688, 669},
    {58040099, 49019, 656},  {57650569, 48363, 642}, {57266231, 47721, 631}, {56886986, 47091, 618},
    {56512729, 46473, 605},  {56143366, 45868, 594}, {55778798, 45274, 582}, {55418934, 44692, 572},
    {55063686, 44121, 561},  {54712961, 43560, 549}, {54366677, 43011, 540}, {54024747, 42471, 529},
    {53687093, 41942, 519},  {53353633, 41423, 510}, {53024288, 40913, 501}, {52698987, 40412, 490},
    {52377651, 39921, 482},  {52060212, 39439, 474}, {51746596, 38965, 465}, {51436737, 38500, 457},
    {51130565, 38043, 449},  {50828017, 37594, 441}, {50529029, 37153, 433}, {50233538, 36720, 426},
    {49941482, 36294, 418},  {49652803, 35876, 412}, {49367442, 35464, 403}, {49085342, 35060, 397},
    {48806449, 34663, 390},  {48530705, 34272, 383}, {48258060, 33888, 377}, {47988464, 33511, 371},
    {47721861, 33140, 366},  {47458204, 32774, 358}, {47197444, 32415, 353}, {46939534, 32062, 348},
    {46684429, 31714, 341},  {46432082, 31373, 337}, {46182446, 31036, 331}, {45935480, 30705, 326},
    {45691143, 30379, 320},  {45449392, 30059, 316}, {45210185, 29743, 310}, {44973481, 29432, 305},
    {44739244, 29127, 302},  {44507436, 28826, 297}, {44278016, 28529, 291}, {44050948, 28237, 287},
    {43826199, 27950, 283},  {43603730, 27667, 279}, {43383510, 27388, 274}, {43165503, 27114, 271},
    {42949675, 26843, 266},  {42735995, 26577, 263}, {42524430, 26314, 258}, {42314950, 26056, 256},
    {42107525, 25801, 251},  {41902122, 25550, 248}, {41698714, 25302, 243}, {41497270, 25058, 240},
    {41297764, 24818, 237},  {41100168, 24581, 233}, {40904453, 24348, 231}, {40710593, 24117, 226},
    {40518561, 23890, 223},  {40328333, 23667, 222}, {40139883, 23446, 218}, {39953186, 23228, 214},
    {39768218, 23014, 212},  {39584955, 22802, 208}, {39403371, 22593, 205}, {39223448, 22388, 204},
    {39045159, 22184, 199},  {38868484, 21984, 197}, {38693401, 21787, 196}, {38519888, 21592, 193},
    {38347924, 21399, 189},  {38177489, 21209, 186}, {38008563, 21022, 184}, {37841123, 20837, 182},
    {37675154, 20655, 180},  {37510633, 20475, 178}, {37347543, 20297, 175}, {37185866, 20122, 173},
    {37025582, 19949, 171},  {36866673, 19778, 169}, {36709124, 19609, 166}, {36552915, 19443, 165},
    {36398030, 19278, 161},  {36244452, 19116, 160}, {36092164, 18956, 159}, {35941151, 18797, 155},
    {35791396, 18641, 154},  {35642884, 18487, 153}, {35495599, 18334, 150}, {35349528, 18184, 149},
    {35204652, 18035, 147},  {35060959, 17888, 145}, {34918436, 17743, 143}, {34777064, 17600, 143},
    {34636835, 17458, 140},  {34497732, 17318, 138}, {34359741, 17180, 137}, {34222849, 17043, 135},
    {34087044, 16908, 133},  {33952313, 16775, 132}, {33818641, 16643, 131}, {33686019, 16513, 130}};

constexpr auto packed_parabolas = [] {
  std::array<uint32_t, 128> words{};
  std::ranges::transform(parabolas, words.begin(),
                         [](Parabola each) { return each.constant << 28 | each.curvature << 16 | each.slope; });
  return words;
}();

// About x^2 / 2^17, for an x of 16 bits.
uint32_t truncated_square(uint32_t x) {
  const uint32_t high = x >> 8;
  uint32_t square = high * high >> 1;
#pragma GCC unroll 7
  for (int bit = 1; bit < 8; ++bit) square += (x >> bit & 1) != 0 ? high >> (8 - bit) : 0;
  return square;
}

// Neither x nor its reciprocal may be subnormal.
float reciprocal(float x, uint32_t packed) {
  const uint32_t rest = to_bits(x) & 0xffff;
  const uint32_t sum =
      (packed >> 28 << 13) + 2023 - (packed & 0xffff) * rest + (packed >> 16 & 0x3ff) * truncated_square(rest);
  const uint32_t below = to_bits(1 / x) - 1;
  return x == x ? from_bits<float>(below + (((sum >> 15) - below) & 3)) : x;
}

void load_parabolas(const uint32_t* numbers, uint32_t* packed) {
  for (unsigned lane = 0; lane < warp_size; ++lane) packed[lane] = packed_parabolas[numbers[lane] >> 16 & 127];
}

// AVX-512 holds the table in eight registers, which is much quicker than a load for each lane.
void permute_parabolas(const uint32_t* numbers, uint32_t* packed) {
#if defined(__x86_64__) && !defined(__clang__)
  using Words [[gnu::vector_size(64)]] = uint32_t;
  Words table[8], index;
  std::memcpy(table, packed_parabolas.data(), sizeof table);
  for (unsigned lane = 0; lane < warp_size; lane += 16) {
    std::memcpy(&index, numbers + lane, sizeof index);
    index >>= 16;
    Words quarters[4];
    for (int i = 0; i < 4; ++i) quarters[i] = __builtin_shuffle(table[2 * i], table[2 * i + 1], index);
    const Words chosen = (index & 64) != 0 ? ((index & 32) != 0 ? quarters[3] : quarters[2])
                                           : ((index & 32) != 0 ? quarters[1] : quarters[0]);
    std::memcpy(packed + lane, &chosen, sizeof chosen);
  }
#else
  load_parabolas(numbers, packed);
#endif
}

// Numbers that are subnormal, or whose reciprocals are, are first brought into range: under .ftz, to zero or infinity.
template <bool flushes>
float scale_of(float x) {
  return std::abs(x) < 0x1p-126F ? (flushes ? 0 : 0x1p24F) : std::abs(x) > 0x1p126F ? (flushes ? INFINITY : 0.25F) : 1;
}

template <bool flushes, auto find_parabolas>
void reciprocal_lanes(void* const* operands, LaneMask active) {
  const Lanes<float> x(operands[1]);
  alignas(64) uint32_t scaled[warp_size], packed[warp_size];
  write_lanes(scaled, all_lanes, [=](unsigned lane) { return x[lane] * scale_of<flushes>(x[lane]); });
  find_parabolas(scaled, packed);
  write_lanes(operands[0], active, [&](unsigned lane) {
    const float result = reciprocal(from_bits<float>(scaled[lane]), packed[lane]);
    return canonical(flushes ? result : result * scale_of<flushes>(x[lane]));
  });
}

template <bool flushes>
Form reciprocal_form() {
  constexpr auto by_loads = reciprocal_lanes<flushes, load_parabolas>;
  return {{Type::f32}, {Type::f32}, cloned<by_loads, by_loads, reciprocal_lanes<flushes, permute_parabolas>>()};
}

// Only the upper word of the number counts, and only that of the result is made.
double coarse_reciprocal(double x) {
  const auto upper_word = [](double value) { return from_bits<double>(to_bits(value) >> 32 << 32); };
  x = upper_word(x);
  if (std::isnan(x)) return from_bits<double>(0x7fffffff00000000);
  if (!std::isnormal(x)) return 1 / x;
  int exponent = 0;
  const auto significand = static_cast<float>(std::frexp(x, &exponent));
  return std::ldexp(upper_word(reciprocal(significand, packed_parabolas[to_bits(significand) >> 16 & 127])), -exponent);
}

}  // namespace

void add_approximate_reciprocals(Table& table) {
  table.add("rcp.approx.f32", reciprocal_form<false>());
  table.add("rcp.approx.ftz.f32", reciprocal_form<true>());
  table.add("rcp.approx.ftz.f64", rare(flushing([](double x) { return coarse_reciprocal(x); })));
}

}  // namespace anywarp::ptx::semantics
