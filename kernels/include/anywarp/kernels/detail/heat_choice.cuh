// Chooses the kernel that takes many heat steps, by a model of its time.
//
// Times are in microseconds on an H100, fitted to what `bench/gpu/run.sh tuning` prints.
#pragma once

#include <tuple>

#include "heat_sweep.cuh"
#include "heat_tiles.cuh"

namespace anywarp::kernels::detail {

struct HeatSize {
  Index rows, columns, steps;
};

template <class Shape>
struct HeatTilesPlan {
  using T = typename Shape::T;

  int halo;

  [[nodiscard]] bool run(Matrix<T> field, Matrix<T> scratch, T coefficient, int steps, cudaStream_t stream) const {
    return launch_heat_tiles<Shape>(field, scratch, coefficient, steps, halo, stream);
  }
};

template <class Shape>
struct HeatSweepPlan {
  using T = typename Shape::T;

  int band_rows;

  [[nodiscard]] bool run(Matrix<T> field, Matrix<T> scratch, T coefficient, int steps, cudaStream_t stream) const {
    sweep_heat<Shape>(field, scratch, coefficient, steps, band_rows, stream);
    return true;
  }
};

struct HeatDevice {
  Index multiprocessors = detail::multiprocessors();
  std::size_t shared_bytes = device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  bool cooperative = device_attribute(cudaDevAttrCooperativeLaunch) != 0;
};

template <class KernelShape>
struct TilesKernel {
  using Shape = KernelShape;

  double step, exchange;  // A deeper halo costs more to exchange, but no more for each step.

  // Calls `visit` with each plan that suits the field and the device, and its time.
  template <class Visit>
  void for_each_plan(HeatSize size, const HeatDevice& device, Visit visit) const {
    constexpr int least_halo = 4, greatest_halo = 32;
    if (!device.cooperative || size.rows < Shape::rows || size.columns < Shape::columns) return;
    for (int halo = least_halo; halo <= greatest_halo && 2 * halo < Shape::rows; halo++) {
      const Tiling down(size.rows, Shape::rows, halo), across(size.columns, Shape::columns, halo);
      if (down.count * across.count > device.multiprocessors) return;
      const double passes = ceil_div(size.steps, halo);
      visit(HeatTilesPlan<Shape>{halo}, 5 + size.steps * step + passes * exchange);
    }
  }
};

template <class KernelShape>
struct SweepKernel {
  using Shape = KernelShape;

  double tick;  // Of a full multiprocessor.

  // The bands should fill the device a whole number of times, and tall ones repeat the fewest rows.
  template <class Visit>
  void for_each_plan(HeatSize size, const HeatDevice& device, Visit visit) const {
    constexpr Index lowest_band = 8, tallest_band = 1 << 14;
    const Index strips = Tiling(size.columns, Shape::columns, Shape::steps).count;
    const Index resident = device.multiprocessors * Shape::resident_blocks;
    const Index fewest_waves = ceil_div(strips * ceil_div(size.rows, tallest_band), resident);
    for (Index waves = fewest_waves; waves < fewest_waves + 4; waves++) {
      const Index band_rows =
          greater(ceil_div(size.rows + 2 * Shape::edge_relief, waves * resident / strips), lowest_band);
      const Index ticks = ceil_div(band_rows + 2 * Shape::steps, Shape::tick_rows) + Shape::warps;
      const double pass = 3 + double(waves * ticks) * tick;
      visit(HeatSweepPlan<Shape>{int(band_rows)}, ceil_div(size.steps, Shape::steps) * pass);
    }
  }
};

template <class T, class Visit>
void for_each_heat_kernel(Visit visit) {
  if constexpr (std::is_same_v<T, float>) {
    visit(TilesKernel<HeatTileShape<T, 4, 6>>{0.28, 2.8});
    visit(TilesKernel<HeatTileShape<T, 4, 13>>{0.42, 2.8});
    visit(TilesKernel<HeatTileShape<T, 8, 11>>{0.67, 3.0});
    visit(TilesKernel<HeatTileShape<T, 8, 16>>{1.00, 3.2});
    visit(TilesKernel<HeatTileShape<T, 8, 22>>{1.30, 3.4});
    visit(TilesKernel<HeatTileShape<T, 8, 18, 6>>{1.51, 4.8});
    visit(TilesKernel<HeatTileShape<T, 8, 18, 7>>{1.59, 4.8});
    visit(TilesKernel<HeatTileShape<T, 8, 18, 12>>{1.99, 4.8});
    visit(TilesKernel<HeatTileShape<T, 8, 18, 17>>{2.36, 5.2});
    visit(TilesKernel<HeatTileShape<T, 8, 18, 23>>{2.80, 5.6});
    visit(SweepKernel<SweepShape<T, 4, 3, 4>>{0.72});
    visit(SweepKernel<SweepShape<T, 8, 3, 3>>{0.93});
    visit(SweepKernel<SweepShape<T, 8, 4>>{0.84});
    visit(SweepKernel<SweepShape<T, 12, 4>>{1.14});
    visit(SweepKernel<SweepShape<T, 12, 5>>{1.31});
  } else {
    visit(TilesKernel<HeatTileShape<T, 4, 13>>{0.70, 3.2});
    visit(TilesKernel<HeatTileShape<T, 4, 22>>{1.30, 3.5});
    visit(SweepKernel<SweepShape<T, 4, 3>>{0.68});
    visit(SweepKernel<SweepShape<T, 8, 3>>{1.16});
  }
}

template <class T, class Visit>
void for_each_heat_plan(HeatSize size, const HeatDevice& device, Visit visit) {
  for_each_heat_kernel<T>([&](auto kernel) {
    if (sizeof(typename decltype(kernel)::Shape::Storage) <= device.shared_bytes) {
      kernel.for_each_plan(size, device, visit);
    }
  });
}

// Advances a row-major field by the plan that the model finds fastest.
template <class T>
void advance_heat_quickly(Matrix<T> field, Matrix<T> scratch, T coefficient, Index steps, cudaStream_t stream) {
  constexpr Index longest_launch = 2048;  // Keeps a launch short of a display's watchdog.
  HeatDevice device;
  while (steps > 0) {
    const HeatSize size{field.rows, field.columns, ceil_div(steps, ceil_div(steps, longest_launch))};
    const double bytes = 2.0 * sizeof(T) * double(size.rows * size.columns);
    double best_time = size.steps * (2.5 + bytes / 2.6e6);  // Of one step per pass.
    int best = 0, number = 0;
    for_each_heat_plan<T>(size, device, [&](auto, double time) {
      number++;
      if (time < best_time) std::tie(best, best_time) = std::pair(number, time);
    });
    if (best == 0) return step_heat(field, scratch, coefficient, steps, stream);
    for_each_heat_plan<T>(size, HeatDevice(device), [&](auto plan, double) {
      if (--best != 0) return;
      if (plan.run(field, scratch, coefficient, int(size.steps), stream)) {
        steps -= size.steps;
      } else {
        device.cooperative = false;
      }
    });
  }
}

}  // namespace anywarp::kernels::detail
