// wgmma. Each of a warpgroup's four warps computes its 16 rows by itself, from the matrices that ldmatrix would load.
// As on the chip, the four start together, from their fence. A wait is for all four too, so one thread may then speak
// for the warpgroup.
#include <cstring>
#include <utility>

#include "engine/operations/matrix.hpp"
#include "engine/operations/operation.hpp"
#include "ptx/semantics/tensor_cores/tensor_cores.hpp"

namespace anywarp::engine {
namespace {

constexpr unsigned warps_of_group = 4, most_unawaited_products = 1024;

// An operand in shared memory, as its descriptor lays it out. It is cut into matrices: by `line`, which counts eight
// rows of A or columns of B, and by `depth`, which counts 16 bytes along k.
class SharedOperand {
 public:
  SharedOperand(const Call& call, const ptx::MatrixProduct& product, uint64_t descriptor, bool is_a, unsigned warp)
      : call_(call),
        descriptor_(descriptor),
        is_a_(is_a),
        is_transposed_(is_a ? product.transposes_a : product.transposes_b),
        span_(descriptor >> 62 == 0 ? 16 : 256 >> (descriptor >> 62)),
        first_line_(is_a ? warp % warps_of_group * 2 : 0),
        count_(!is_a                     ? product.n / 8 * product.b_registers()
               : product.has_a_in_shared ? product.a_registers()
                                         : 0),
        depths_(product.b_registers()) {}

  // In the order of registers.
  unsigned matrix_count() const { return count_; }

  std::array<uint32_t, side> rows_of(unsigned matrix) const {
    const unsigned line = first_line_ + (is_a_ ? matrix % 2 : matrix / depths_),
                   depth = is_a_ ? matrix / 2 : matrix % depths_;
    const auto [along, across] = is_transposed_ && span_ != 16 ? std::pair(line, depth) : std::pair(depth, line);
    const uint32_t first = field(0) + (16 * along & (span_ - 1)) + (16 * along >> std::countr_zero(span_)) * field(16) +
                           across * field(32);
    std::array<uint32_t, side> rows;
    for (unsigned row = 0; row < side; ++row) rows[row] = swizzled(first + row * span_, span_, descriptor_ >> 49 & 7);
    if (first + (side - 1) * span_ >= call_.block.shared_bytes) [[unlikely]]
      call_.fail(Fault::Kind::illegal_address, cause::BadMatrixDescriptor{is_a_, descriptor_, call_.block.shared_bytes},
                 0);
    return rows;
  }

  // Gives Fletcher's checksum, and the matrices if there is a place for them.
  uint64_t read(Matrix* matrices) const {
    using Words [[gnu::vector_size(sizeof(MatrixRow))]] = uint64_t;
    Words sum{}, sum_of_sums{};
    for (unsigned index = 0; index < count_; ++index) {
      const std::array<uint32_t, side> rows = rows_of(index);
#pragma GCC unroll 8
      for (unsigned row = 0; row < side; ++row) {
        Words words;
        std::memcpy(&words, call_.block.shared + rows[row], sizeof words);
        sum_of_sums += sum += words;
        if (matrices) std::memcpy(&matrices[index][row], &words, sizeof words);
      }
      if (matrices && is_transposed_) matrices[index] = transposed(matrices[index]);
    }
    return sum[0] + std::rotl(sum[1], 13) + std::rotl(sum_of_sums[0], 29) + std::rotl(sum_of_sums[1], 47);
  }

  void list(const AccessSink& sink) const {
    Addresses addresses{};
    for (unsigned index = 0; index < count_; ++index) {
      std::ranges::copy(rows_of(index), &addresses[index % 4 * side]);
      if (index % 4 == 3 || index + 1 == count_)
        sink({Access::Kind::load, ptx::Space::shared, sizeof(MatrixRow), ptx::all_lanes >> (3 - index % 4) * side,
              addresses.data(), 0});
    }
  }

 private:
  uint32_t field(unsigned shift) const { return (descriptor_ >> shift & 0x3fff) * 16; }

  const Call& call_;
  uint64_t descriptor_;
  bool is_a_, is_transposed_;
  unsigned span_, first_line_, count_, depths_;
};

std::pair<SharedOperand, SharedOperand> operands_of(const Call& call, const IssuedProduct& issued, unsigned warp) {
  return {{call, *issued.product, issued.a_descriptor, true, warp},
          {call, *issued.product, issued.b_descriptor, false, warp}};
}

IssuedProduct product_of(const Call& call) {
  const ptx::MatrixProduct& product = *call.instruction.product;
  const unsigned b = call.instruction.sources.size() - (product.is_sparse ? 3 : 2);
  return {&product, product.has_a_in_shared ? call.source(b - 1, 0) : 0, call.source(b, 0)};
}

std::span<WarpProducts> warpgroup_of(const Call& call) {
  call.require_whole_warp();
  const unsigned first = call.warp / warps_of_group * warps_of_group;
  if (first + warps_of_group > call.block.warp_count)
    call.fail(Fault::Kind::illegal_instruction, cause::IncompleteWarpgroup{}, 0);
  call.block.in_flight.products.resize(call.block.warp_count);
  return std::span(call.block.in_flight.products).subspan(first, warps_of_group);
}

void issue_product(Call& call) {
  WarpProducts& own = warpgroup_of(call)[call.warp % warps_of_group];
  IssuedProduct issued = product_of(call);
  const ptx::MatrixProduct& product = *issued.product;
  const auto [a, b] = operands_of(call, issued, call.warp);
  constexpr unsigned most_of_a = 4, most_of_b = 128;
  alignas(64) Matrix matrices[most_of_a + most_of_b];
  void* rows[most_of_a + most_of_b];
  for (unsigned index = 0; index < most_of_a + b.matrix_count(); ++index) rows[index] = &matrices[index];
  issued.checksum = a.read(matrices) + b.read(matrices + most_of_a);
  issued.group = own.committed;
  if (own.issued.size() == most_unawaited_products) own.issued.clear();
  own.issued.push_back(issued);

  const unsigned last = call.instruction.sources.size() - 1;
  void* const* c = call.operands + product.d_registers();
  ptx::semantics::multiply(product,
                           {product.has_a_in_shared ? rows : c + product.c_registers(), rows + most_of_a,
                            call.source(last, 0) != 0 ? c : nullptr, call.operands, call.source_row(last - 1)});
}

void list_operands(const Call& call, const AccessSink& sink) {
  if (call.active != ptx::all_lanes) return;
  const auto [a, b] = operands_of(call, product_of(call), call.warp);
  a.list(sink);
  b.list(sink);
}

// Whether a warp of the group that has not exited is still short of `awaited`.
bool has_laggard(const Call& call, uint32_t WarpProducts::* count, int64_t awaited) {
  const unsigned first = call.warp / warps_of_group * warps_of_group;
  for (unsigned warp = first; warp < first + warps_of_group; ++warp) {
    if (call.block.in_flight.products[warp].*count < awaited && (call.block.live_warps >> warp & 1) != 0) return true;
  }
  return false;
}

void test_fence(Call& call) {
  WarpProducts& own = warpgroup_of(call)[call.warp % warps_of_group];
  const bool has_arrived_before = own.is_at_fence;
  own.fences += has_arrived_before ? 0 : 1;
  own.is_at_fence = has_laggard(call, &WarpProducts::fences, own.fences);
  call.has_seen_nothing_new = own.is_at_fence && has_arrived_before;
  *call.result_row(0) = own.is_at_fence ? 0 : ptx::all_lanes;
}

void commit_products(Call& call) { ++warpgroup_of(call)[call.warp % warps_of_group].committed; }

void test_products(Call& call) {
  const std::span<WarpProducts> warps = warpgroup_of(call);
  const int64_t awaited =
      int64_t{warps[call.warp % warps_of_group].committed} - static_cast<int64_t>(call.instruction.sources[0].bits);
  call.has_seen_nothing_new |= has_laggard(call, &WarpProducts::committed, awaited);
  *call.result_row(0) = call.has_seen_nothing_new ? 0 : ptx::all_lanes;
  for (unsigned warp = 0; warp < warps_of_group && !call.has_seen_nothing_new; ++warp) {
    std::erase_if(warps[warp].issued, [&](const IssuedProduct& issued) {
      if (issued.group >= awaited) return false;
      const auto [a, b] = operands_of(call, issued, warp);
      if (a.read(nullptr) + b.read(nullptr) != issued.checksum)
        call.fail(Fault::Kind::illegal_instruction, cause::ChangedOperand{}, 0);
      return true;
    });
  }
}

constexpr Operation for_warpgroups[] = {
    {"wgmma", "mma_async", issue_product, list_operands, true},
    {"wgmma", "fence", test_fence, nullptr, true},
    {"wgmma", "commit_group", commit_products, nullptr, true},
    {"wgmma", "wait_group", test_products, nullptr, true},
};

}  // namespace

std::span<const Operation> warpgroup_operations() { return for_warpgroups; }

}  // namespace anywarp::engine
