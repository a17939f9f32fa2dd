// The tensor-core kernels of sgemm that split nothing beforehand. They run on a Hopper GPU and on the CPU device.
#include <anywarp/kernels/detail/sgemm_choice.cuh>

#include "special_values.cuh"
#include "structured.cuh"

using namespace test;
using Fused = detail::TilePlan<detail::NarrowFusedShape>;

template <class Plan>
auto sgemm_with(Index slices, bool other_way = false) {
  return [=](float alpha, Matrix<const float> a, Matrix<const float> b, float beta, Matrix<float> c) {
    const detail::Batch batch = detail::with_row_major_c({{alpha, a, b.transposed(), beta, c}});
    Plan(detail::size_of(batch), slices, other_way).run(batch, nullptr);
  };
}

// Ragged tiles and a ring that wraps, in each layout; whole and in slices; packed and not.
template <class Shape, class Plan = detail::TilePlan<Shape>>
void indexing(bool briefly) {
  constexpr Index deep = (Shape::stages + 1) * Shape::depth;
  for (int variant = 0; variant < 16; variant += briefly ? 11 : 1) {
    const Size size = variant & 8 ? Size{detail::greater(Shape::columns - 1, 1), Shape::rows + 3, deep + 1}
                                  : Size{Shape::rows + 4, Shape::columns, deep + 4};
    expect_product("tiles", size, variant, sgemm_with<Plan>(variant % 5 % 2 == 0 ? 1 : 2));
  }
  if (Shape::most_clustered_slices > 0)
    expect_product("slices beyond a cluster", {Shape::rows + 1, Shape::columns, 9 * Shape::depth}, 4,
                   sgemm_with<Plan>(9));
  if (briefly) return;
  for (Index columns = 5; columns < Shape::columns; columns += 8) {
    expect_product("a narrow tile", {Shape::columns, columns, 52}, int(columns), sgemm_with<Plan>(1));
  }
  expect_product("the other way", {Shape::columns + 9, Shape::rows + 1, 70}, 6, sgemm_with<Plan>(2, true));
  expect_product("one term", {1, 1, 1}, 0, sgemm_with<Plan>(1));
  expect_product("many slices", {3, 1, 34 * Shape::depth}, 1, sgemm_with<Plan>(34));
  for (const Index slices : {1, 2}) {
    expect_batch("a batch", {5, 3, 2 * Shape::depth + 3}, 3,
                 [slices](const detail::Batch& batch) { Plan(detail::size_of(batch), slices).run(batch, nullptr); });
  }
}

// More tiles than blocks, so that each block goes on from tile to tile and from product to product.
template <class Plan>
void persistent_blocks(Size size) {
  expect_batch("many tiles", size, detail::multiprocessors() + 2,
               [](const detail::Batch& batch) { Plan(detail::size_of(batch), 1).run(batch, nullptr); });
}

// Every third tile is rejected, and c must be blended with once.
void trusted_tiles_among_others() {
  constexpr Index tile = detail::NarrowFusedShape::rows, n = 17, k = 48;
  const Index m = (detail::multiprocessors() + 4) * tile;
  const auto rejected = [](Index row) { return row / tile % 3 == 1; };
  const auto values = [&](Index row, Index depth) { return rejected(row) ? depth == row % k : noise(1)(row, depth); };
  Mirrored<float> a(m, k, {}, values), b(k, n, {}, noise(2)), c(m, n, {}, constant(1.0F));
  sgemm_with<Fused>(1)(1, a.device(), b.device(), 1, c.device());
  c.download();
  Index wrong = 0, inexact = 0;
  for (Index i = 0; i < m * n; i++) {
    double sum = 0;
    for (Index depth = 0; depth < k; depth++) sum += double(a(i / n, depth)) * b(depth, i % n);
    const float result = c(i / n, i % n), exact = float(sum) + 1;
    wrong += rejected(i / n) ? result != exact : !(std::fabs(result - exact) < 1e-5F);
    inexact += result != exact;
  }
  expect(wrong == 0 && inexact > m, "among rejected tiles, %lld results are wrong and %lld inexact", wrong, inexact);
}

// Only a result that is not exact shows that the split sums were trusted.
void trust(Index slices, bool briefly) {
  constexpr Size size{24, 20, 256};
  const auto multiply = sgemm_with<Fused>(slices);
  const Outcome random = outcome_of(size, noise(1), noise(2), multiply);
  expect(!random.exact && random.error < random.chain_error, "random data in %lld slices", slices);
  expect(!outcome_of({24, 20, 193}, noise(1), noise(2), sgemm_with<Fused>(3)).exact, "a ragged slice");
  const Outcome deep = outcome_of({24, 20, 1500}, noise(1), noise(2), multiply);
  expect(!deep.exact && deep.error < deep.chain_error / (slices == 1 ? 7 : 5),
         "deep random data in %lld slices: %.2e against FP32's %.2e", slices, deep.error, deep.chain_error);
  for (int i = 0; i < (briefly ? 1 : structures); i++) {
    const auto structure = Structure(i);
    const Outcome outcome =
        outcome_of(size, Structured{structure, size, false}, Structured{structure, size, true}, multiply);
    expect(outcome.error <= 1.5 * outcome.chain_error || outcome.exact, "%s in %lld slices: %.2e against FP32's %.2e",
           structure_names[i], slices, outcome.error, outcome.chain_error);
    if (structure == Structure::ramps || structure == Structure::residual || structure == Structure::band) {
      expect(outcome.exact, "%s in %lld slices was trusted", structure_names[i], slices);
    }
  }
}

// "briefly" is for the checkers. "compiled" takes one shape of each kernel, as each is slow to compile for a CPU.
int main(int argc, char** argv) {
  const auto asked = [&](const char* word) { return argc > 1 && std::strcmp(argv[1], word) == 0; };
  const bool briefly = asked("check") || asked("racecheck") || asked("compiled");
  if (asked("compiled")) {
    indexing<detail::DotsShape<4>>(true);
    indexing<detail::TinyExactShape>(true);
    return finish();
  }
  detail::for_each_tile_kernel(
      [&](auto kernel) { indexing<typename decltype(kernel)::Shape, typename decltype(kernel)::Plan>(briefly); });
  persistent_blocks<detail::TilePlan<detail::StreamedShape<64, 4>>>({9, 5, 40});
  persistent_blocks<detail::TilePlan<detail::ShallowShape<32, 32, 2, 1>>>({70, 33, 7});
  persistent_blocks<detail::TilePlan<detail::ShallowShape<32, 32, 2, 1>>>({9, 33, 40});
  persistent_blocks<Fused>({20, 18, 50});
  trusted_tiles_among_others();
  for (const Index slices : {1, 2}) trust(slices, briefly);
  if (!briefly) {
    for (const Index slices : {1, 2}) expect_special_values({40, 36, 130}, sgemm_with<Fused>(slices));
  }
  return finish();
}
