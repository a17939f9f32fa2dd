// The tensor-core kernels of sgemm that split nothing beforehand. They run on a Hopper GPU and on the CPU device.
#include <anywarp/kernels/detail/sgemm_choice.cuh>

#include "special_values.cuh"
#include "structured.cuh"

using namespace test;
using Fused = detail::SlicedPlan<detail::NarrowFusedShape>;

template <class Plan>
auto sgemm_with(Index slices) {
  return [slices](float alpha, Matrix<const float> a, Matrix<const float> b, float beta, Matrix<float> c) {
    const detail::Batch batch = detail::with_row_major_c({{alpha, a, b.transposed(), beta, c}});
    Plan(detail::size_of(batch), slices).run(batch, nullptr);
  };
}

// Ragged tiles and a ring that wraps, in each layout; whole and in slices; packed and not.
template <class Shape, class Plan = detail::SlicedPlan<Shape>>
void indexing(bool briefly) {
  constexpr Index deep = (Shape::stages + 1) * Shape::depth;
  for (int variant = 0; variant < 16; variant += briefly ? 11 : 1) {
    const Size size = variant & 8 ? Size{detail::greater(Shape::columns - 1, 1), Shape::rows + 3, deep + 1}
                                  : Size{Shape::rows + 4, Shape::columns, deep + 4};
    expect_product("tiles", size, variant, sgemm_with<Plan>(variant % 5 % 2 == 0 ? 1 : 2));
  }
  if (briefly) return;
  for (Index columns = 5; columns < Shape::columns; columns += 8) {
    expect_product("a narrow tile", {Shape::columns, columns, 52}, int(columns), sgemm_with<Plan>(1));
  }
  expect_product("one term", {1, 1, 1}, 0, sgemm_with<Plan>(1));
  expect_product("many slices", {3, 1, 34 * Shape::depth}, 1, sgemm_with<Plan>(34));
  for (const Index slices : {1, 2}) {
    expect_batch("a batch", {5, 3, 2 * Shape::depth + 3}, 3,
                 [slices](const detail::Batch& batch) { Plan(detail::size_of(batch), slices).run(batch, nullptr); });
  }
}

// More tiles than blocks, so that each block goes on from tile to tile and from product to product.
void persistent_blocks() {
  using Shape = detail::ShallowShape<32, 32, 2, 1>;
  const Index count = detail::multiprocessors() / 2 + 2;
  for (const Index depth : {7, 40}) {
    expect_batch("many tiles", {70, 33, depth}, count, [](const detail::Batch& batch) {
      detail::ShallowPlan<Shape>(detail::size_of(batch), 1).run(batch, nullptr);
    });
  }
}

// Only a result that is not exact shows that the split sums were trusted.
void trust(Index slices, bool briefly) {
  constexpr Size size{24, 20, 256};
  const auto multiply = sgemm_with<Fused>(slices);
  const Outcome random = outcome_of(size, noise(1), noise(2), multiply);
  expect(!random.exact && random.error < random.chain_error, "random data in %lld slices", slices);
  expect(!outcome_of({24, 20, 193}, noise(1), noise(2), sgemm_with<Fused>(3)).exact, "a ragged slice");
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
  persistent_blocks();
  for (const Index slices : {1, 2}) trust(slices, briefly);
  if (!briefly) {
    for (const Index slices : {1, 2}) expect_special_values({40, 36, 130}, sgemm_with<Fused>(slices));
  }
  return finish();
}
