// The kernels of sgemm that split operands beforehand: their indexing, and the values that they must mend. They run on
// a Hopper GPU and, on a few small products, on the CPU device.
#include <anywarp/kernels/detail/hopper/plan.cuh>
#include <anywarp/kernels/sgemm.cuh>

#include "special_values.cuh"
#include "structured.cuh"

using namespace test;
namespace hopper = detail::hopper;

template <class Sum, std::size_t Room = max_workspace_bytes / 2>
void sgemm_with(float alpha, Matrix<const float> a, Matrix<const float> b, float beta, Matrix<float> c) {
  const detail::Batch batch = detail::with_row_major_c({{alpha, a, b.transposed(), beta, c}});
  hopper::PresplitPlan<Sum>{hopper::Panels(detail::size_of(batch), Room)}.run(batch, nullptr);
}

// Only a result that is not exact shows that the split sums were trusted.
template <class Sum>
void few_products(const char* name, bool briefly) {
  const Outcome random = outcome_of({20, 24, 300}, noise(1), noise(2), sgemm_with<Sum>);
  expect(!random.exact && random.error < random.chain_error, "%s, random data", name);
  const Structured a{Structure::ramps, {20, 24, 300}, false}, b{Structure::ramps, {20, 24, 300}, true};
  expect(outcome_of(a.size, a, b, sgemm_with<Sum>).exact, "%s, ramps were trusted", name);
  if (briefly) return;
  for (const int variant : {0, 5, 10, 15}) expect_product(name, {132, 68, 268}, variant, sgemm_with<Sum>);
  expect_product(name, {300, 260, 60}, 7, sgemm_with<Sum>);
  expect_product("stretches", {7, 9, (hopper::Strip::stretch_slabs + 1) * hopper::Slab::depth + 3}, 2, sgemm_with<Sum>);
}

void panels_and_batches() {
  using Sum = hopper::CarefulSummation;
  constexpr Index rows = hopper::cluster_rows + 10;
  constexpr std::size_t room = (hopper::cluster_size + 1) * 2 * sizeof(hopper::Slab);
  expect_product("panels both ways", {rows, 140, 100}, 1, sgemm_with<Sum, room>);
  expect_batch("a batch", {40, 50, 100}, 2, [](const detail::Batch& batch) {
    hopper::PresplitPlan<Sum>{hopper::Panels(detail::size_of(batch))}.run(batch, nullptr);
  });
}

template <class Sum>
void many_products(const char* name) {
  expect_products(name, {{1, 1, 1}, {5, 3, 70}, {132, 264, 68}, {132, 264, 268}, {257, 131, 303}, {20, 24, 2500}},
                  sgemm_with<Sum>);
  // Lines of several stretches, more than one panel, and more tiles than blocks.
  for (const Size size :
       {Size{7, 9, 17000}, Size{65000, 3, 70}, Size{3, 65000, 70}, Size{2900, 2000, 9}, Size{4400, 500, 260}}) {
    for (const int variant : {0, 11}) expect_product(name, size, variant, sgemm_with<Sum>);
  }
  expect_special_values({150, 270, 260}, sgemm_with<Sum>);
}

// A split holds 22 bits of 24, so this is exact only if the product is mended.
void permutations_are_exact() {
  constexpr Index n = 1100;
  const auto thirds = scaled(1, 1.0F / 3);
  const auto reversal = [](Index row, Index column) { return row + column == n - 1; };
  Mirrored<float> dense(n, n, {}, thirds), reverser(n, n, {}, reversal), c(n, n, {}, constant(NAN));
  for (const bool on_the_left : {false, true}) {
    const Matrix<float> a = (on_the_left ? reverser : dense).device(), b = (on_the_left ? dense : reverser).device();
    sgemm_with<hopper::CarefulSummation>(1, a, b, 0, c.device());
    c.download();
    Index wrong = 0;
    for (Index i = 0; i < n * n; i++) {
      const Index row = i / n, column = i % n;
      wrong += c(row, column) != (on_the_left ? thirds(n - 1 - row, column) : thirds(row, n - 1 - column));
    }
    expect(wrong == 0, "a permutation changed %lld values", wrong);
  }
}

template <class Multiply>
void runs_in_a_graph_on_a_stream(Size size, Multiply multiply) {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreate(&stream), "creating a stream");
  expect_product("a graph", size, 1, [&](auto... arguments) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), "capturing");
    multiply(arguments..., stream);
    check(cudaStreamEndCapture(stream, &graph), "capturing");
    check(cudaGraphInstantiate(&executable, graph), "instantiating");
    check(cudaGraphLaunch(executable, stream), "launching");
    check(cudaStreamSynchronize(stream), "running");
    cudaGraphExecDestroy(executable);
    cudaGraphDestroy(graph);
  });
  cudaStreamDestroy(stream);
}

void runs_in_graphs() {
  runs_in_a_graph_on_a_stream(
      {200, 300, 100}, [](float alpha, auto a, auto b, float beta, auto c, cudaStream_t stream) {
        const detail::Batch batch{{alpha, a, b.transposed(), beta, c}};
        hopper::PresplitPlan<hopper::CarefulSummation>{hopper::Panels(detail::size_of(batch))}.run(batch, stream);
      });
  for (const Size size : {Size{20, 30, 40}, Size{20, 30, 9000}}) {
    runs_in_a_graph_on_a_stream(size, [](auto... arguments) { sgemm(arguments..., SgemmMethod::tensor_cores); });
  }
}

// Racecheck follows every byte of shared memory, and would take many minutes over the whole test. This part has each
// kind of hand-over: the ring wraps, blocks take a second tile, a split spans a cluster, and a block mends two tiles.
void hand_overs() {
  expect_product("a long ring", {130, 130, 1100}, 1, sgemm_with<hopper::QuickSummation>);
  expect_product("a long ring", {130, 130, 300}, 10, sgemm_with<hopper::CarefulSummation>);
  expect_product("a second tile", {8, 8600, 64}, 0, sgemm_with<hopper::CarefulSummation>);
  constexpr Index columns = 26000;
  Mirrored<float> a(1, 2, {}, constant(1e-35F)), b(2, columns, {}, constant(1e35F)), c(1, columns, {}, constant(NAN));
  sgemm_with<hopper::QuickSummation>(1, a.device(), b.device(), 0, c.device());
  c.download();
  Index wrong = 0;
  for (Index column = 0; column < columns; column++) wrong += !(std::fabs(c(0, column) - 2) < 1e-6F);
  expect(wrong == 0, "%lld mended values are wrong", wrong);
}

int main(int argc, char** argv) {
  const auto asked = [&](const char* word) { return argc > 1 && std::strcmp(argv[1], word) == 0; };
  const bool briefly = asked("check") || asked("racecheck");
  if (!expect(hopper::available(), "this test needs a Hopper device and a build for sm_90a")) return finish();
  if (!detail::on_cpu) {
    runs_in_graphs();  // First, so that the workspace pool is created during a capture.
    hand_overs();
  }
  few_products<hopper::QuickSummation>("quick", briefly);
  few_products<hopper::ShortSummation>("short", briefly);
  few_products<hopper::CarefulSummation>("careful", briefly);
  if (briefly) return finish();
  panels_and_batches();
  expect_special_values({20, 36, 130}, sgemm_with<hopper::CarefulSummation>);
  if (!detail::on_cpu) {
    many_products<hopper::QuickSummation>("quick");
    many_products<hopper::ShortSummation>("short");
    many_products<hopper::CarefulSummation>("careful");
    permutations_are_exact();
  }
  release_workspace();
  return finish();
}
