#include "libraries/cufft/pieces.hpp"

#include <algorithm>
#include <bit>

namespace anywarp::libraries {
namespace {

// Divides the middle dimension of an array of `outer` by `size` by `inner` bytes. The first GPUs take what is over.
std::vector<Piece> slabs(size_t gpus, size_t outer, size_t size, size_t inner) {
  std::vector<Piece> pieces;
  for (size_t gpu = 0, first = 0; gpu < gpus; ++gpu) {
    const size_t share = size / gpus + (gpu < size % gpus);
    pieces.push_back({{first * inner, share * inner, outer, size * inner}});
    first += share;
  }
  return pieces;
}

// Each GPU gets its share of the `strings` column bands of a matrix with `rows` rows of `row_bytes`.
std::vector<Piece> bands(size_t gpus, size_t strings, size_t rows, size_t row_bytes) {
  std::vector<Piece> pieces(gpus);
  const size_t width = row_bytes / strings;
  for (size_t string = 0; string < strings; ++string)
    pieces[string * gpus / strings].push_back({string * width, width, rows, row_bytes});
  return pieces;
}

}  // namespace

size_t bytes_in(const Piece& piece) {
  size_t bytes = 0;
  for (const Runs& runs : piece) bytes += runs.bytes * runs.count;
  return bytes;
}

cufftXt1dFactors factors_of(const Plan& plan) {
  const auto size = static_cast<uint64_t>(plan.sizes[2]);
  const size_t gpus = plan.gpus.size();
  if (!plan.is_complex() || !std::has_single_bit(size) || !std::has_single_bit(gpus) || size < (gpus == 8 ? 128 : 64))
    fail(CUFFT_INVALID_SIZE, "a single line on {} GPUs must be complex, and its length a large enough power of two",
         gpus);
  // cuFFT's own choices, which decide the order of the output.
  const int bits = std::countr_zero(size), gpu_bits = std::countr_zero(gpus);
  const int second = bits < 20 ? (bits + 2) / 3 : bits == 20 || bits == 24 ? 8 : 9, first = bits - second;
  const int strings = gpu_bits + (bits >= 3 * gpu_bits + 4 ? 2 : 0), string = bits - strings,
            substring = first - strings;
  const auto power = [](int shift) { return 1LL << shift; };
  return {power(bits),
          power(strings),
          power(string),
          power(substring),
          power(first),
          power(second),
          power(string) - 1,
          power(substring) - 1,
          power(first) - 1,
          power(second) - 1,
          string,
          substring,
          first,
          second};
}

void require_divisible(const Plan& plan) {
  const auto is_packed = [](const Signals& side) { return side.stride == 1 && side.storage == side.sizes; };
  if (plan.input && !(plan.is_complex() && is_packed(plan.inputs(true)) && is_packed(plan.outputs(true)) &&
                      (plan.batch == 1 || (plan.input->distance == plan.inputs(true).count() &&
                                           plan.output->distance == plan.input->distance))))
    fail(CUFFT_NOT_SUPPORTED, "strides and embeddings are not supported on several GPUs");
  if (plan.batch > 1) return;
  if (plan.rank == 1) {
    factors_of(plan);
  } else if (std::min(plan.sizes[3 - plan.rank], plan.sizes[4 - plan.rank]) < 32) {
    fail(CUFFT_INVALID_SIZE, "on several GPUs, the first two dimensions must be at least 32");
  }
}

std::vector<Piece> pieces_of(const Plan& plan, int format) {
  const size_t gpus = plan.gpus.size();
  if (gpus == 0) fail(CUFFT_INVALID_PLAN, "the plan is not one for several GPUs");
  const Signals spectrum = plan.has_real_input() ? plan.outputs(true) : plan.inputs(true);
  const size_t element = spectrum.element_size(), bytes = spectrum.count() * element;
  if (plan.batch > 1) {
    const Signals side = format == CUFFT_XT_FORMAT_INPUT    ? plan.inputs(false)
                         : format == CUFFT_XT_FORMAT_OUTPUT ? plan.outputs(false)
                                                            : spectrum;
    if (format >= 0 && format <= CUFFT_XT_FORMAT_INPLACE)
      return slabs(gpus, 1, plan.batch, side.count() * side.element_size());
  } else if (plan.rank == 1) {
    const cufftXt1dFactors factors = factors_of(plan);
    if (format == CUFFT_XT_FORMAT_INPLACE) return slabs(gpus, 1, factors.size, element);
    if (format == CUFFT_XT_FORMAT_INPLACE_SHUFFLED)
      return bands(gpus, factors.stringCount, factors.factor2, factors.factor1 * element);
    if (format == CUFFT_XT_FORMAT_1D_INPUT_SHUFFLED)
      return bands(gpus, factors.factor2, factors.factor1, factors.factor2 * element);
  } else {
    const size_t x = spectrum.sizes[3 - plan.rank], y = spectrum.sizes[4 - plan.rank];
    if (format == CUFFT_XT_FORMAT_INPLACE) return slabs(gpus, 1, x, bytes / x);
    if (format == CUFFT_XT_FORMAT_INPLACE_SHUFFLED) return slabs(gpus, x, y, bytes / x / y);
  }
  fail(CUFFT_INVALID_VALUE, "cufftXtSubFormat {} does not go with this plan", format);
}

}  // namespace anywarp::libraries
