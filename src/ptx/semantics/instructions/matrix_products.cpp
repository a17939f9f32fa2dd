// PTX ISA, "Matrix multiply-accumulate operation using mma instruction": D = A * B + C, with 8 columns.
//
// Four neighbouring lanes share a row of A, C and D and a column of B. A lane's registers hold neighbouring elements;
// further registers go 8 rows down, and then along k. PTX leaves the order and the rounding of the sums open: ours run
// along k, to nearest.
#include <cstring>
#include <utility>

#include "ptx/semantics/floats.hpp"
#include "ptx/semantics/integers.hpp"
#include "ptx/semantics/table.hpp"

namespace anywarp::ptx::semantics {
namespace {

template <class Narrow>
struct PackedFloats {
  static constexpr Type type = std::is_same_v<Narrow, Half> ? Type::f16x2 : Type::bf16x2;
  static constexpr unsigned count = 2;
  static float read(void* operand, unsigned lane, unsigned index) {
    return to_float(Narrow{Lanes<uint32_t>(operand)[lane] >> 16 * index});
  }
};

template <unsigned bits, bool is_signed>
struct PackedIntegers {
  static constexpr Type type = Type::u32;
  static constexpr unsigned count = 32 / bits;
  static int32_t read(void* operand, unsigned lane, unsigned index) {
    const uint32_t at_top = Lanes<uint32_t>(operand)[lane] << (32 - bits - bits * index);
    return static_cast<std::conditional_t<is_signed, int32_t, uint32_t>>(at_top) >> (32 - bits);
  }
};

template <class T>
struct Whole {
  static constexpr Type type = type_of<T>();
  static constexpr unsigned count = 1;
  static T read(void* operand, unsigned lane, unsigned = 0) { return Lanes<T>(operand)[lane]; }
};

struct TensorFloats : Whole<float> {
  static float read(void* operand, unsigned lane, unsigned) {
    return from_bits<float>(Lanes<uint32_t>(operand)[lane] & ~0x1fffU);
  }
};

// A lane's elements of one matrix, each across the warp.
template <class Sum, unsigned count>
struct alignas(64) Fragment {
  Sum elements[count][warp_size];

  template <class Packing>
  void read(void* const* registers) {
#pragma GCC unroll 1
    for (unsigned index = 0; index < count; ++index) {
      void* packed = registers[index / Packing::count];
#pragma omp simd
      for (unsigned lane = 0; lane < warp_size; ++lane) {
        elements[index][lane] = Packing::read(packed, lane, index % Packing::count);
      }
    }
  }
};

// `packed` elements share a register.
template <class Sum, unsigned rows, unsigned depth, unsigned packed>
struct Matrices {
  static constexpr unsigned bands = rows / 8;

  Fragment<Sum, rows * depth / warp_size> a;
  Fragment<Sum, depth * 8 / warp_size> b;
  Fragment<Sum, rows * 8 / warp_size> sums;

  // The sums stay in their lanes. For each k, a lane needs an element of A from its own four, and two of B.
  template <unsigned place, unsigned... lane>
  void add_products_held_by(unsigned group, std::integer_sequence<unsigned, lane...>) {
    constexpr unsigned width = sizeof...(lane);
    using Vector [[gnu::vector_size(width * sizeof(Sum)), gnu::may_alias]] = Sum;
#pragma GCC unroll 2
    for (unsigned part = 0; part < packed; ++part) {
      const Sum* from_b = b.elements[group * packed + part];
      Vector right[2] = {};
      if constexpr (2 * width == warp_size) {
        const auto* halves = reinterpret_cast<const Vector*>(from_b);
        right[0] = __builtin_shufflevector(halves[0], halves[1], (lane % 4 * 8 + place)...);
        right[1] = __builtin_shufflevector(halves[0], halves[1], (lane % 4 * 8 + 4 + place)...);
      } else {
        using Quad [[gnu::vector_size(4 * sizeof(Sum))]] = Sum;
        const Sum* at = from_b + place;
        const Quad even{at[0], at[8], at[16], at[24]}, odd{at[4], at[12], at[20], at[28]};
        right[0] = __builtin_shufflevector(even, even, lane % 4 ...);
        right[1] = __builtin_shufflevector(odd, odd, lane % 4 ...);
      }
#pragma GCC unroll 8
      for (unsigned piece = 0; piece < bands * warp_size / width; ++piece) {
        const unsigned band = piece * width / warp_size, first = piece * width % warp_size;
        Vector left = *reinterpret_cast<const Vector*>(&a.elements[(group * bands + band) * packed + part][first]);
        left = __builtin_shufflevector(left, left, (lane / 4 * 4 + place)...);
        for (unsigned column = 0; column < 2; ++column) {
          Vector& sum = *reinterpret_cast<Vector*>(&sums.elements[2 * band + column][first]);
          if constexpr (std::is_same_v<Sum, double>) {
            sum = Vector{std::fma(left[lane], right[column][lane], sum[lane])...};
          } else {
            sum += left * right[column];
          }
        }
      }
    }
  }

  template <unsigned vector_bytes>
  static void accumulate_with(void* const* self, LaneMask) {
    constexpr auto lanes = std::make_integer_sequence<unsigned, std::max<unsigned>(vector_bytes / sizeof(Sum), 4)>();
    Matrices& matrices = *static_cast<Matrices*>(*self);
#pragma GCC unroll 2
    for (unsigned group = 0; group < depth / packed / 4; ++group) {
      matrices.template add_products_held_by<0>(group, lanes);
      matrices.template add_products_held_by<1>(group, lanes);
      matrices.template add_products_held_by<2>(group, lanes);
      matrices.template add_products_held_by<3>(group, lanes);
    }
  }

  // Compiled once for all the types that have this shape.
  void accumulate() {
    static const LaneFunction best = cloned<accumulate_with<16>, accumulate_with<32>, accumulate_with<64>>();
    void* const self = this;
    best(&self, all_lanes);
  }
};

template <unsigned rows, unsigned depth, class A, class B, class C, bool saturates>
struct Product {
  static constexpr bool is_of_integers = C::type == Type::s32;
  // Singles hold the integer sums exactly, as long as C is added last.
  using Sum = std::conditional_t<C::type == Type::f64, double, float>;
  static constexpr unsigned a_count = rows * depth / warp_size / A::count;
  static constexpr unsigned b_count = depth * 8 / warp_size / B::count;
  static constexpr unsigned c_count = rows * 8 / warp_size / C::count;

  static void run(void* const* operands, LaneMask active) {
    void* const* c_registers = operands + c_count + a_count + b_count;
    Matrices<Sum, rows, depth, A::count> matrices;
    matrices.a.template read<A>(operands + c_count);
    matrices.b.template read<B>(operands + c_count + a_count);
    Fragment<Sum, rows * 8 / warp_size>& sums = matrices.sums;
    Fragment<int32_t, c_count> integer_c;
    if constexpr (is_of_integers) {
      sums = {};
      integer_c.template read<C>(c_registers);
    } else {
      sums.template read<C>(c_registers);
    }
    matrices.accumulate();

#pragma GCC unroll 1
    for (unsigned index = 0; index < c_count; ++index) {
      write_lanes(operands[index], active, [&](unsigned lane) {
        const Sum sum = sums.elements[C::count * index][lane];
        if constexpr (is_of_integers) {
          const int64_t total = int64_t{static_cast<int32_t>(sum)} + integer_c.elements[index][lane];
          return saturates ? clamp_to<int32_t>(total) : static_cast<int32_t>(total);
        } else if constexpr (C::count == 2) {
          return to_bits(nearest<Half>(sums.elements[2 * index + 1][lane])) << 16 | to_bits(nearest<Half>(sum));
        } else {
          return canonical(sum);
        }
      });
    }
  }
};

template <unsigned rows, unsigned depth, class A, class B, class C, bool saturates = false>
void add_product(Table& table, std::string_view types) {
  using Shape = Product<rows, depth, A, B, C, saturates>;
  const std::string shape = 'm' + std::to_string(rows) + "n8k" + std::to_string(depth);
  Form form;
  form.results.append(C::type, Shape::c_count);
  form.sources.append(A::type, Shape::a_count).append(B::type, Shape::b_count).append(C::type, Shape::c_count);
  if constexpr (Shape::is_of_integers) {
    form.lanes = Shape::run;
  } else {
    form.lanes = cloned<Shape::run>();
  }
  const std::string_view rounding = std::is_same_v<typename Shape::Sum, double> ? "[rn]" : "";
  table.add({"mma.sync.aligned.row.col", shape, saturates ? "satfinite" : rounding, types}, form);
}

template <unsigned depth>
void add_float_products(Table& table) {
  using Halves = PackedFloats<Half>;
  using BFloats = PackedFloats<BFloat16>;
  add_product<16, depth, Halves, Halves, Whole<float>>(table, "f32.f16.f16.f32");
  add_product<16, depth, Halves, Halves, Halves>(table, "f16.f16.f16.f16");
  add_product<16, depth, BFloats, BFloats, Whole<float>>(table, "f32.bf16.bf16.f32");
  add_product<16, depth / 2, TensorFloats, TensorFloats, Whole<float>>(table, "f32.tf32.tf32.f32");
}

template <class A, class B, bool saturates>
void add_integer_shapes(Table& table, std::string_view types) {
  add_product<8, 4 * A::count, A, B, Whole<int32_t>, saturates>(table, types);
  add_product<16, 4 * A::count, A, B, Whole<int32_t>, saturates>(table, types);
  add_product<16, 8 * A::count, A, B, Whole<int32_t>, saturates>(table, types);
}

template <unsigned bits, bool a_is_signed, bool b_is_signed>
void add_integer_products(Table& table, std::string_view types) {
  add_integer_shapes<PackedIntegers<bits, a_is_signed>, PackedIntegers<bits, b_is_signed>, false>(table, types);
  add_integer_shapes<PackedIntegers<bits, a_is_signed>, PackedIntegers<bits, b_is_signed>, true>(table, types);
}

// A lane holds two neighbours of a row of an 8 by 8 matrix.
void transpose_halves(void* const* operands, LaneMask active) {
  std::array<uint16_t, 64> halves;
  std::memcpy(halves.data(), operands[1], sizeof halves);
  write_lanes(operands[0], active, [&](unsigned lane) {
    const unsigned first = lane % 4 * 16 + lane / 4;
    return uint32_t{halves[first + 8]} << 16 | halves[first];
  });
}

}  // namespace

void add_matrix_products(Table& table) {
  table.add("movmatrix.sync.aligned.m8n8.trans.b16",
            Form{.results = {Type::b32}, .sources = {Type::b32}, .lanes = transpose_halves});
  add_float_products<8>(table);
  add_float_products<16>(table);
  add_product<8, 4, Whole<double>, Whole<double>, Whole<double>>(table, "f64.f64.f64.f64");
  add_integer_products<8, true, true>(table, "s32.s8.s8.s32");
  add_integer_products<8, true, false>(table, "s32.s8.u8.s32");
  add_integer_products<8, false, true>(table, "s32.u8.s8.s32");
  add_integer_products<8, false, false>(table, "s32.u8.u8.s32");
  add_integer_products<4, true, true>(table, "s32.s4.s4.s32");
  add_integer_products<4, false, false>(table, "s32.u4.u4.s32");
}

}  // namespace anywarp::ptx::semantics
