// Each sum takes k in order, an instruction's depth at a time, as a GPU's kernels do unless they split k.
#include "libraries/matrix/tensor_cores.hpp"

#include <memory>

#include "libraries/common/threads.hpp"
#include "ptx/semantics/simd.hpp"
#include "ptx/semantics/tensor_cores/alignment.hpp"

extern "C" anywarp::ptx::SimdLevel anywarp_simd_level();

namespace anywarp::libraries {
namespace {

namespace semantics = ptx::semantics;
using ptx::Element;

// A tile of C is so many rows and columns. Its factors are taken a few steps at a time, which stay in the cache.
constexpr int tile_side = 64, cached_steps = 4;
constexpr int64_t products_worth_a_thread = 1 << 22;

template <class Narrow>
[[gnu::always_inline]] inline float rounded_to(float value) {
  return semantics::to_float(semantics::nearest<Narrow>(value));
}

[[gnu::always_inline]] inline float rounded_input(float value, Element type) {
  if (type == Element::f16) return rounded_to<semantics::Half>(value);
  if (type == Element::bf16) return rounded_to<semantics::BFloat16>(value);
  const auto bits = std::bit_cast<uint32_t>(value);
  return value != value ? value : std::bit_cast<float>((bits + 0xfff + (bits >> 13 & 1)) & ~0x1fffU);
}

// What one instruction takes from the rows of A, or the columns of B, that a tile needs.
template <int depth>
struct alignas(64) Step {
  float values[depth][tile_side];
  int16_t exponents[depth][tile_side];
  bool is_ordinary;
};

template <int depth>
class TiledProduct {
 public:
  TiledProduct(Precision precision, const WholeProduct& product)
      : precision_(precision),
        product_(product),
        steps_(parts(product.k, depth)),
        tiles_down_(parts(product.m, tile_side)),
        tiles_across_(parts(product.n, tile_side)),
        factors_(std::make_unique_for_overwrite<Step<depth>[]>((tiles_down_ + tiles_across_) * steps_)) {}

  void run() {
    const ThreadShare share(int64_t{product_.m} * product_.n / parts(products_worth_a_thread, product_.k));
    in_parallel(share.count(), tiles_down_ + tiles_across_, std::bind_front(for_level<pack>(), this));
    in_parallel(share.count(), tiles_down_ * tiles_across_, std::bind_front(for_level<multiply>(), this));
  }

 private:
  using Column = float[tile_side];

  static int64_t parts(int64_t whole, int part) { return (whole + part - 1) / part; }

  template <auto body>
  static auto for_level() {
    return ptx::clone_for<body>(anywarp_simd_level());
  }

  static void pack(TiledProduct* self, int64_t band, int64_t end) {
    for (; band < end; ++band) self->pack_band(band);
  }

  static void multiply(const TiledProduct* self, int64_t tile, int64_t end) {
    for (; tile < end; ++tile) self->multiply_tile(tile % self->tiles_down_, tile / self->tiles_down_);
  }

  // The bands of A come first.
  void pack_band(int64_t band) {
    const bool is_of_a = band < tiles_down_;
    Strided<const float> matrix = is_of_a ? product_.a : product_.b;
    if (!is_of_a) std::swap(matrix.down, matrix.across);
    const int64_t first = (is_of_a ? band : band - tiles_down_) * tile_side;
    const int64_t lines = std::min<int64_t>(tile_side, (is_of_a ? product_.m : product_.n) - first);
    const Element type = precision_.inputs;
    for (int64_t index = 0; index < steps_; ++index) {
      Step<depth>& step = factors_[band * steps_ + index];
      int leeway = 0;
      for (int k = 0; k < depth; ++k) {
        float* values = step.values[k];
        std::fill_n(values, tile_side, 0.F);
        for (int line = 0; line < lines && index * depth + k < product_.k; ++line)
          values[line] = matrix.at(first + line, index * depth + k);
        for (int line = 0; line < tile_side; ++line) {
          values[line] = rounded_input(values[line], type);
          const int exponent = semantics::exponent_of(values[line], semantics::least_exponent_of(type));
          step.exponents[k][line] = static_cast<int16_t>(exponent);
          leeway |= semantics::leeway_of(exponent, semantics::ordinary_exponents);
        }
      }
      step.is_ordinary = leeway >= 0;
    }
  }

  void multiply_tile(int64_t down, int64_t across) const {
    const Step<depth>*a = &factors_[down * steps_], *b = &factors_[(tiles_down_ + across) * steps_];
    const int64_t top = down * tile_side, left = across * tile_side;
    const int64_t rows = std::min<int64_t>(tile_side, product_.m - top);
    const int64_t columns = std::min<int64_t>(tile_side, product_.n - left);
    alignas(64) Column sums[tile_side] = {};
    for (int64_t first = 0; first < steps_; first += cached_steps) {
      for (int column = 0; column < columns; ++column) {
        for (int64_t index = first; index < std::min(first + cached_steps, steps_); ++index)
          add(a[index], b[index], column, sums[column]);
      }
    }
    for (int column = 0; column < columns; ++column) {
      for (int row = 0; row < rows; ++row) {
        float& c = product_.c.at(top + row, left + column);
        c = scaled(sums[column][row], c);
      }
    }
  }

  [[gnu::always_inline]] float scaled(float sum, float old) const {
    const float alpha = product_.alpha, beta = product_.beta;
    if (beta == 0) return alpha * sum;
    if (precision_.sums != Element::f16) return std::fma(alpha, sum, beta * old);
    return std::fma(alpha, sum, rounded_to<semantics::Half>(beta * old));
  }

  [[gnu::always_inline]] void add(const Step<depth>& a, const Step<depth>& b, int column, Column& sums) const {
    const int least = semantics::least_exponent_of(precision_.sums);
    const uint32_t marks = precision_.sums == Element::f16 ? ~0U : 0;
    alignas(64) int16_t largest[tile_side];
    alignas(64) int32_t tops[tile_side];
#pragma omp simd
    for (int row = 0; row < tile_side; ++row) {
      int16_t top = semantics::least_top;
#pragma GCC unroll 16
      for (int k = 0; k < depth; ++k)
        top = std::max(top, static_cast<int16_t>(a.exponents[k][row] + b.exponents[k][column]));
      largest[row] = top;
    }
    int leeway = 0;
    for (int row = 0; row < tile_side; ++row) {
      const int exponent = semantics::exponent_of(sums[row], least);
      leeway |= semantics::leeway_of(exponent, 2 * semantics::ordinary_exponents);
      tops[row] = exponent > largest[row] ? exponent : largest[row];
    }
    const bool is_ordinary = a.is_ordinary && b.is_ordinary && leeway >= 0;
    is_ordinary ? add_ordinary_terms(a, b, column, tops, marks, sums) : add_any_terms(a, b, column, tops, marks, sums);
    if (marks == 0) return;
    for (float& sum : sums) sum = rounded_to<semantics::Half>(sum) + 0.F;
  }

  [[gnu::always_inline]] static void add_ordinary_terms(const Step<depth>& a, const Step<depth>& b, int column,
                                                        const int32_t* tops, uint32_t marks, Column& sums) {
#pragma omp simd
    for (int row = 0; row < tile_side; ++row) {
      constexpr int least_ordinary = -2 * semantics::ordinary_exponents;
      const int unit = (tops[row] > least_ordinary ? tops[row] : least_ordinary) - semantics::aligned_bits;
      const auto scale = std::bit_cast<float>((127 - unit) << 23);
      auto first = static_cast<int32_t>(sums[row] * scale), second = 0;
#pragma GCC unroll 8
      for (int k = 0; k < depth; k += 2) {
        first += static_cast<int32_t>(a.values[k][row] * b.values[k][column] * scale);
        second += static_cast<int32_t>(a.values[k + 1][row] * b.values[k + 1][column] * scale);
      }
      sums[row] = semantics::cut_off(first, second, unit, marks);
    }
  }

  [[gnu::always_inline]] static void add_any_terms(const Step<depth>& a, const Step<depth>& b, int column,
                                                   const int32_t* tops, uint32_t marks, Column& sums) {
#pragma omp simd
    for (int row = 0; row < tile_side; ++row) {
      const auto scale = std::bit_cast<double>(int64_t{1023 + semantics::aligned_bits - tops[row]} << 52);
      double sum = std::trunc(sums[row] * scale);
#pragma GCC unroll 16
      for (int k = 0; k < depth; ++k) sum += std::trunc(double{a.values[k][row]} * b.values[k][column] * scale);
      sums[row] = semantics::cut_off(sum / scale, marks) + 0.F;
    }
  }

  const Precision precision_;
  const WholeProduct& product_;
  const int64_t steps_, tiles_down_, tiles_across_;
  std::unique_ptr<Step<depth>[]> factors_;
};

}  // namespace

std::optional<Precision> tensor_core_precision(cublasComputeType_t compute, cudaDataType inputs, int m, int n) {
  if (m == 1 || n == 1) return {};
  if (compute == CUBLAS_COMPUTE_16F) return {{Element::f16, Element::f16}};
  if (compute == CUBLAS_COMPUTE_16F_PEDANTIC || compute == CUBLAS_COMPUTE_32F_PEDANTIC) return {};
  if (inputs == CUDA_R_16F) return {{Element::f16, Element::f32}};
  if (inputs == CUDA_R_16BF) return {{Element::bf16, Element::f32}};
  if (inputs != CUDA_R_32F) return {};
  // An H100 is as quick with TF32, and takes that where it may take less.
  const bool may_round = compute == CUBLAS_COMPUTE_32F_FAST_TF32 || compute == CUBLAS_COMPUTE_32F_FAST_16F ||
                         compute == CUBLAS_COMPUTE_32F_FAST_16BF;
  const char* setting = std::getenv("NVIDIA_TF32_OVERRIDE");
  const bool allows_tf32 = !setting || std::string_view(setting) != "0";
  if (may_round && allows_tf32) return {{Element::tf32, Element::f32}};
  return {};
}

void multiply_on_tensor_cores(Precision precision, const WholeProduct& product) {
  precision.inputs == Element::tf32 ? TiledProduct<8>(precision, product).run()
                                    : TiledProduct<16>(precision, product).run();
}

}  // namespace anywarp::libraries
