// The evidence for the models that choose among kernels: each candidate's measured time beside its modelled one.
#pragma once

#include <anywarp/kernels/heat.cuh>
#include <anywarp/kernels/sgemm.cuh>

#include "measure.cuh"
#include "shapes.cuh"

namespace bench {

inline void time_sgemm_candidates(const Shape& shape) {
  constexpr double hopeless = 4;  // Times the best modelled time.
  const Index m = shape.size.m, n = shape.size.n, k = shape.size.k;
  const DeviceProduct p(shape.size, Data::normal, 0, shape.count);
  const detail::Batch batch{{1, p.a, p.b.transposed(), 0, p.c}, p.count, m * k, k * n, m * n};
  const detail::BatchSize size = detail::size_of(batch);
  const detail::TensorChoice choice = detail::choose_tensor_plan(size);
  const auto report = [&](int kernel, Index slices, bool other_way, double modelled, const auto& plan) {
    if (modelled > hopeless * choice.time) return;
    const double measured = 1e6 * median_seconds([&] { plan.run(batch, nullptr); }, 5e-4);
    std::printf("%6lld x%7lld x%6lld x%7lld %6d %6lld %9.1f %9.1f%s\n", p.count, m, n, k, kernel, slices, measured,
                modelled,
                kernel == choice.kernel && slices == choice.slices && other_way == choice.other_way ? "  chosen" : "");
  };
  detail::for_each_tile_plan(size, [&](int kernel, const auto& plan, double time) {
    report(kernel, plan.slices(), plan.other_way(), time, plan);
  });
  if (!detail::may_presplit(size)) return;
  detail::with_presplit_plan(size, [&](const auto& plan) {
    report(detail::TensorChoice::presplit, 1, false, detail::presplit_time(size), plan);
  });
}

template <class Tile>
std::string describe(detail::HeatTilesPlan<Tile> plan) {
  return "tiles of " + std::to_string(Tile::rows) + " x " + std::to_string(Tile::columns) + ", halo " +
         std::to_string(plan.halo);
}

template <class Strip>
std::string describe(detail::HeatSweepPlan<Strip> plan) {
  return "sweep of " + std::to_string(plan.band_rows) + " x " + std::to_string(Strip::columns) + ", " +
         std::to_string(Strip::steps) + " steps";
}

template <class T>
void time_heat_candidates(Index side) {
  constexpr int steps = 480;
  const DeviceArray<T> field(side * side), scratch(side * side);
  fill(field, Noise{1});
  detail::for_each_heat_plan<T>({side, side, steps}, {}, [&](auto plan, double modelled) {
    const auto run = [&] {
      expect(
          plan.run(row_major(field.data(), side, side), row_major(scratch.data(), side, side), T(0.2), steps, nullptr),
          "a launch was refused");
    };
    std::printf("%6lld %-6s %-32s %9.1f %9.1f\n", side, sizeof(T) == 4 ? "float" : "double", describe(plan).c_str(),
                1e6 * median_seconds(run, 1e-3), modelled);
  });
}

inline void benchmark_tuning() {
  if (!detail::hopper::available()) return (void)std::printf("\ntuning: skipped, as it needs a Hopper GPU\n");
  std::printf("\nsgemm's candidates, numbered as in sgemm_choice.cuh: microseconds\n%32s %6s %6s %9s %9s\n",
              "count x M x N x K", "kernel", "slices", "measured", "modelled");
  // The seeds are not that of the sample on which the choices are judged.
  for (const auto& shapes : {chosen_shapes, sampled_shapes(7, 80), sampled_shapes(8, 80), sampled_shapes(9, 80)}) {
    for (const Shape& shape : shapes) time_sgemm_candidates(shape);
  }
  std::printf("\nheat's candidates, 480 steps: microseconds\n%6s %-6s %-32s %9s %9s\n", "N", "type", "plan", "measured",
              "modelled");
  for (const Index side : {512, 1024, 1500, 2048, 2601, 3501, 6001}) {
    time_heat_candidates<float>(side);
    time_heat_candidates<double>(side);
  }
  release_workspace();
}

}  // namespace bench
