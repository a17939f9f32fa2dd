// Heat spreads through a square plate from its top and bottom edges and from a hot ring. The plate starts as its own
// mirror image, top to bottom, so it must end as one, to the last bit.
#include <unistd.h>

#include <anywarp/kernels/heat.cuh>
#include <anywarp/kernels/symmetry.cuh>

#include <cstdio>
#include <string>
#include <vector>

#include "support/arguments.hpp"
#include "support/device.cuh"
#include "support/field_files.hpp"

using namespace example;
namespace kernels = anywarp::kernels;

constexpr const char* usage =
    "Usage: heat [SIZE [STEPS]] [--coefficient C] [--output NAME | --no-output]\n"
    "Runs STEPS steps (2000) on SIZE x SIZE cells (512) with coefficient C (0.2, at most 0.25),\n"
    "and writes NAME.npy and NAME.png (heat.npy and heat.png).\n";
constexpr float cold = 15, hot = 90;

struct Options {
  Index size = 512;
  Index steps = 2000;
  double coefficient = 0.2;
  const char* output = "heat";
};

Options parse_options(int argc, char** argv) {
  Options options;
  int numbers = 0;
  for (int i = 1; i < argc; i++) {
    const char* argument = argv[i];
    const auto value = [&] {
      if (++i == argc) throw Error(cudaErrorInvalidValue, "%s needs a value", argument);
      return argv[i];
    };
    if (is(argument, "--coefficient")) {
      options.coefficient = parse_real(argument, value());
    } else if (is(argument, "--output")) {
      options.output = value();
    } else if (is(argument, "--no-output")) {
      options.output = nullptr;
    } else if (numbers == 2 || std::strncmp(argument, "--", 2) == 0) {
      throw Error(cudaErrorInvalidValue, "unexpected argument '%s'; see --help", argument);
    } else if (numbers++ == 0) {
      options.size = parse_integer("SIZE", argument, 3, 500'000);
    } else {
      options.steps = parse_integer("STEPS", argument, 0, 1'000'000'000'000);
    }
  }
  return options;
}

struct InitialTemperature {
  Index size;

  __device__ float operator()(Index cell) const {
    const Index row = cell / size, column = cell % size;
    const Index y = 2 * row - (size - 1),
                x = 2 * column - (size - 1) + size / 5;  // In half cells from the ring's centre.
    const Index radius_squared = x * x + y * y;
    const bool on_ring = radius_squared * 16 > size * size && radius_squared * 4 < size * size;
    return row == 0 || row == size - 1 || on_ring ? hot : cold;
  }
};

// Runs in batches that grow to about half a second, to show progress. Returns the device's seconds.
double simulate(kernels::Matrix<float> plate, kernels::Matrix<float> scratch, const Options& options) {
  const bool terminal = isatty(STDERR_FILENO) != 0;
  const double report_interval = terminal ? 0.25 : 5;
  double seconds = 0, next_report = 2;
  bool line_open = false;
  Index batch = 96;
  for (Index done = 0; done < options.steps;) {
    const Index steps = options.steps - done < batch ? options.steps - done : batch;
    const double taken = device_seconds([&] { kernels::heat(plate, scratch, options.coefficient, steps); });
    if (taken < 0.25) batch *= 2;
    seconds += taken;
    done += steps;
    if (seconds >= next_report && done != options.steps) {
      std::fprintf(stderr, "step %lld of %lld, about %.0f s left%s", done, options.steps,
                   seconds * double(options.steps - done) / double(done), terminal ? "\033[K\r" : "\n");
      line_open = terminal;
      next_report = seconds + report_interval;
    }
  }
  if (line_open) std::fputs("\033[K", stderr);
  return seconds;
}

// The array has every cell; the picture has every n-th, to stay within 1024 pixels a side.
void save(const DeviceArray<float>& plate, Index size, OutputFile& array, OutputFile& picture) {
  const Index cells_per_pixel = (size + 1023) / 1024;
  std::vector<float> cells(size);
  std::string levels;
  array.write(npy_header(size, size));
  for (Index row = 0; row < size; row++) {
    plate.read(row * size, size, cells.data());
    array.write(cells.data(), size * sizeof(float));
    if (row % cells_per_pixel == 0) {
      for (Index column = 0; column < size; column += cells_per_pixel) {
        levels += char(int((cells[column] - cold) / (hot - cold) * 255 + 0.5F));
      }
    }
  }
  array.finish();
  picture.write(png_heat_map(levels, (size + cells_per_pixel - 1) / cells_per_pixel));
  picture.finish();
}

void run_and_check(const DeviceArray<float>& cells, const Options& options) {
  const Index size = options.size;
  const DeviceArray<float> scratch_cells(size * size);
  const auto plate = kernels::row_major(cells.data(), size, size);
  const auto scratch = kernels::row_major(scratch_cells.data(), size, size);
  // A first call loads the kernels, which should not be timed.
  fill(cells, InitialTemperature{size});
  kernels::heat(plate, scratch, options.coefficient, 3);
  fill(cells, InitialTemperature{size});

  std::printf("heat: %lld x %lld cells, %lld steps on %s\n", size, size, options.steps, device_properties().name);
  std::fflush(stdout);
  const double seconds = simulate(plate, scratch, options);

  const kernels::Asymmetry asymmetry = kernels::check_symmetry(plate, 0);
  if (asymmetry.count != 0) {
    throw Error(cudaErrorUnknown, "%lld cells differ from their mirror image, first at row %lld, column %lld",
                asymmetry.count, asymmetry.row, asymmetry.column);
  }
  float centre = 0;
  cells.read(size / 2 * size + size / 2, 1, &centre);
  std::printf("symmetric to the last bit; %.4f degrees at the centre\n", centre);
  if (options.steps > 0) {
    std::printf("%.3f s, %.2f Gcell/s\n", seconds, double(size * size) * double(options.steps) / seconds / 1e9);
  }
}

void heat_main(int argc, char** argv) {
  const Options options = parse_options(argc, argv);
  require_device_memory("the plate and its scratch copy", 2.0 * options.size * options.size * sizeof(float));
  const DeviceArray<float> cells(options.size * options.size);
  if (options.output == nullptr) return run_and_check(cells, options);

  const std::string name = options.output;
  OutputFile array(name + ".npy"), picture(name + ".png");  // Opened first: a bad path should not cost a long run.
  run_and_check(cells, options);
  save(cells, options.size, array, picture);
  std::printf("wrote %s.npy and %s.png\n", options.output, options.output);
}

int main(int argc, char** argv) { return run("heat", usage, heat_main, argc, argv); }
