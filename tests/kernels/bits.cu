// The tensor-core kernels give the bits that they gave on an H100. A change to how they sum needs new digests, which a
// run on a GPU prints.
#include <anywarp/kernels/sgemm.cuh>

#include "products.cuh"

using namespace test;
namespace hopper = detail::hopper;

template <class Multiply>
void expect_digest(const char* name, unsigned long long due, Multiply multiply) {
  constexpr Size size{40, 24, 530};
  const auto values = [](unsigned seed) {
    return [seed](Index row, Index column) { return noise(seed)(row, column) / 3; };
  };
  Mirrored<float> a(size.m, size.k, {}, values(1)), b(size.k, size.n, {}, values(2)), c(size.m, size.n, {}, values(3));
  multiply(detail::Batch{{0.7F, a.device(), b.device().transposed(), 0.1F, c.device()}});
  c.download();
  unsigned long long digest = 0;
  for (Index i = 0; i < size.m * size.n; i++) {
    unsigned bits = 0;
    std::memcpy(&bits, &c(i / size.n, i % size.n), sizeof bits);
    digest = digest * 1000003 + bits;
  }
  expect(digest == due, "%s: the digest is 0x%016llx", name, digest);
}

template <class Sum>
void presplit(const detail::Batch& batch) {
  hopper::PresplitPlan<Sum>{hopper::Panels(detail::size_of(batch))}.run(batch, nullptr);
}

template <Index Slices>
void fused(const detail::Batch& batch) {
  detail::TilePlan<detail::NarrowFusedShape>(detail::size_of(batch), Slices).run(batch, nullptr);
}

int main() {
  expect_digest("tensor_cores", 0xe3efff25d63c5dc2, [](const detail::Batch& batch) {
    const auto [alpha, a, b, beta, c] = batch.first;
    sgemm(alpha, a, b.transposed(), beta, c, nullptr, SgemmMethod::tensor_cores);
  });
  expect_digest("fused", 0x6597c84153c88744, fused<1>);
  expect_digest("fused in slices", 0x890f9d770efaf02d, fused<2>);
  expect_digest("quick", 0xadd4270c43d5f5f2, presplit<hopper::QuickSummation>);
  expect_digest("short", 0x885bf2f6370f2cf9, presplit<hopper::ShortSummation>);
  expect_digest("careful", 0xbc56b357bea870da, presplit<hopper::CarefulSummation>);
  release_workspace();
  return finish();
}
