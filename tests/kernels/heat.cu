#include <anywarp/kernels/heat.cuh>

#include <cmath>

#include "expect.cuh"

using namespace test;

constexpr double coefficient = 0.23;

template <class T, class Start>
std::vector<T> heat_on_host(Index rows, Index columns, int steps, Start start) {
  std::vector<T> now(rows * columns);
  for (Index i = 0; i < rows * columns; i++) now[i] = start(i / columns, i % columns);
  std::vector<T> next = now;
  for (int step = 0; step < steps; step++, now.swap(next)) {
    for (Index row = 1; row < rows - 1; row++) {
      for (Index i = row * columns + 1; i < (row + 1) * columns - 1; i++) {
        const T around = (now[i - columns] + now[i + columns]) + (now[i - 1] + now[i + 1]);
        next[i] = std::fma(T(coefficient), std::fma(T(-4), now[i], around), now[i]);
      }
    }
  }
  return now;
}

template <class T, class Start, class Advance>
void expect_hosts_bits(const char* name, Index rows, Index columns, int steps, Layout layout, Start start,
                       Advance advance) {
  Mirrored<T> field(rows, columns, layout, start), scratch(rows, columns, layout, constant(T(NAN)));
  advance(field.device(), scratch.device(), steps);
  field.download();
  scratch.download();
  const std::vector<T> due = heat_on_host<T>(rows, columns, steps, start);
  Index wrong = 0;
  for (Index i = 0; i < rows * columns; i++) {
    const T found = field(i / columns, i % columns);
    wrong += !(std::isnan(due[i]) ? std::isnan(found) : same_bits(found, due[i]));
  }
  expect(wrong == 0, "%s, %zu bytes, %lld x %lld, %d steps: %lld cells differ", name, sizeof(T), rows, columns, steps,
         wrong);
}

template <class T, HeatMethod Method, class Start>
void expect_hosts_bits(Index rows, Index columns, int steps, Layout layout, Start start) {
  const char* name = Method == HeatMethod::one_step_per_pass ? "one step" : "many steps";
  expect_hosts_bits<T>(name, rows, columns, steps, layout, start, [](Matrix<T> field, Matrix<T> scratch, int count) {
    heat<Method>(field, scratch, coefficient, count);
  });
}

// Values that are not numbers, beside the fixed corners of a field of negative zeros.
auto spoilt_corners(Index rows, Index columns) {
  return [=](Index row, Index column) {
    return row == 1 && column == 1 ? INFINITY : row == rows - 2 && column == columns - 2 ? NAN : -0.0F;
  };
}

template <class Plan, class Start>
void expect_plan(const char* name, Plan plan, Index rows, Index columns, int steps, Start start) {
  using T = typename Plan::T;
  expect_hosts_bits<T>(name, rows, columns, steps, columns % 4 == 0 ? Layout{} : Layout{false, 3, 1}, start,
                       [&](auto field, auto scratch, int count) {
                         expect(plan.run(field, scratch, T(coefficient), count, nullptr), "a launch was refused");
                       });
}

template <class Shape>
void kernel_matches_the_host(detail::TilesKernel<Shape>, bool briefly) {
  using Plan = detail::HeatTilesPlan<Shape>;
  expect_plan("tiles", Plan{4}, 2 * Shape::rows + 1, 2 * Shape::columns + 30, 9, noise(1));
  if (briefly) return;
  for (const int steps : {1, 7, 13})
    expect_plan("tiles", Plan{6}, Shape::rows + 1, Shape::columns + 2, steps, noise(2));
  expect_plan("tiles", Plan{13}, 2 * Shape::rows - 25, 2 * Shape::columns - 25, 40, noise(3));
  expect_plan("tiles", Plan{4}, Shape::rows, Shape::columns, 5, spoilt_corners(Shape::rows, Shape::columns));
}

// Only a band that is tall enough reaches the code that ignores the edges.
template <class Shape>
void kernel_matches_the_host(detail::SweepKernel<Shape>, bool briefly) {
  using Plan = detail::HeatSweepPlan<Shape>;
  constexpr int tall = 2 * Shape::steps + 20;
  expect_plan("sweep", Plan{tall + 20}, tall + 21, Shape::columns + 1, Shape::steps + 3, noise(1));
  if (briefly) return;
  expect_plan("sweep", Plan{tall}, 2 * tall + 2, 2 * Shape::columns + 7, 2 * Shape::steps, noise(2));
  expect_plan("sweep", Plan{tall}, tall + 30, 2 * Shape::columns + 4, 2 * Shape::steps, noise(2));
  expect_plan("sweep", Plan{9}, 20, 12, Shape::steps + 2, noise(3));
  expect_plan("sweep", Plan{8}, 25, Shape::columns - 1, Shape::steps + 2, noise(3));
  expect_plan("sweep", Plan{tall}, tall, Shape::columns, Shape::steps + 1, spoilt_corners(tall, Shape::columns));
}

template <class T, HeatMethod Method>
void matches_the_host() {
  for (int steps = 0; steps <= 34; steps++) expect_hosts_bits<T, Method>(9, 12, steps, {}, noise(1));
  const Extents shapes[] = {{1, 5}, {2, 2}, {3, 3}, {3, 700}, {130, 3}, {70, 520}, {61, 523}, {300, 324}};
  for (const auto [rows, columns] : shapes) {
    for (const Layout layout : {Layout{}, Layout{false, 4, 1}, Layout{true, 2, 0}}) {
      expect_hosts_bits<T, Method>(rows, columns, 27, layout, noise(2));
    }
  }
  // Fixed edges stay fixed, sign and all, beside values that are not numbers.
  expect_hosts_bits<T, Method>(40, 60, 14, {}, spoilt_corners(40, 60));
}

// A product of sines is an eigenvector of the step: it only shrinks, by a known factor.
template <class T>
void sine_mode_decays(double tolerance) {
  constexpr Index rows = 65, columns = 129, steps = 200;
  const double down = 2 * M_PI / (rows - 1), across = 3 * M_PI / (columns - 1);
  const auto mode = [&](Index row, Index column) { return std::sin(down * row) * std::sin(across * column); };
  Mirrored<T> field(rows, columns, {}, mode), scratch(rows, columns, {}, constant(T(0)));
  heat(field.device(), scratch.device(), coefficient, steps);
  field.download();
  const double decay = std::pow(1 - 2 * coefficient * (2 - std::cos(down) - std::cos(across)), steps);
  Index wrong = 0;
  for (Index row = 0; row < rows; row++) {
    for (Index column = 0; column < columns; column++) {
      wrong += !(std::fabs(field(row, column) - decay * mode(row, column)) <= tolerance);
    }
  }
  expect(wrong == 0, "%zu bytes: %lld cells stray from the analytic decay", sizeof(T), wrong);
}

void refusals() {
  const DeviceArray<float> memory(200);
  const auto field = row_major(memory.data(), 8, 10), scratch = row_major(memory.data() + 100, 8, 10);
  expect_error("coefficient 0.2501 is unstable", [&] { heat(field, scratch, 0.2501, 1); });
  expect_error("coefficient -0.1 is unstable", [&] { heat(field, scratch, -0.1, 1); });
  expect_error("coefficient nan is unstable", [&] { heat(field, scratch, NAN, 1); });
  expect_error("steps is negative, -1", [&] { heat(field, scratch, 0.1, -1); });
  expect_error("is 8 x 10 but the scratch field is 10 x 8", [&] { heat(field, scratch.transposed(), 0.1, 1); });
  expect_error("only one is row-major", [&] { heat(field, column_major(scratch.data, 8, 10), 0.1, 1); });
  expect_error("overlaps", [&] { heat(field, row_major(memory.data() + 79, 8, 10), 0.1, 1); });
}

// "check" and "racecheck" ask for a short run, and "compiled" for the smallest shapes alone: each is slow to compile
// for a CPU.
int main(int argc, char** argv) {
  const auto asked = [&](const char* word) { return argc > 1 && std::strcmp(argv[1], word) == 0; };
  const bool briefly = asked("check") || asked("racecheck");
  kernel_matches_the_host(detail::TilesKernel<detail::HeatTileShape<float, 8, 4, 5>>{}, briefly);
  kernel_matches_the_host(detail::SweepKernel<detail::SweepShape<float, 4, 3>>{}, briefly);
  if (asked("check")) {
    kernel_matches_the_host(detail::TilesKernel<detail::HeatTileShape<double, 4, 4>>{}, briefly);
    return finish();
  }
  if (!asked("compiled")) {
    const auto fits_and_matches = [&](auto kernel) {
      constexpr std::size_t bytes = sizeof(typename decltype(kernel)::Shape::Storage), room_on_h100 = 227 << 10;
      static_assert(bytes <= room_on_h100);
      if (bytes > detail::HeatDevice().shared_bytes) return;
      kernel_matches_the_host(kernel, briefly || detail::on_cpu);
    };
    detail::for_each_heat_kernel<float>(fits_and_matches);
    detail::for_each_heat_kernel<double>(fits_and_matches);
  }
  if (briefly) return finish();
  matches_the_host<float, HeatMethod::one_step_per_pass>();
  matches_the_host<float, HeatMethod::many_steps_per_pass>();
  matches_the_host<double, HeatMethod::one_step_per_pass>();
  matches_the_host<double, HeatMethod::many_steps_per_pass>();
  sine_mode_decays<float>(2e-6);
  sine_mode_decays<double>(1e-13);
  refusals();
  return finish();
}
