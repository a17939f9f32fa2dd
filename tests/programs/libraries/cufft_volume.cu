// A real transform of three dimensions, in double precision.
// options: -lcufft
// engines: auto
#include <cufft.h>

#include "managed.cuh"

int main() {
  std::vector<double2> spectrum(4 * 2 * 5);
  for (size_t i = 0; i < spectrum.size(); ++i) spectrum[i].x = i % 5 % 4 ? i % 7 : 0;
  double* const values = managed<double>({});
  cufftHandle plan;
  CHECK(cufftPlan3d(&plan, 4, 2, 8, CUFFT_Z2D));
  CHECK(cufftExecZ2D(plan, managed(spectrum), values) || cudaDeviceSynchronize() || cufftDestroy(plan));
  printf("volume: %.1f\n", weighted_sum(std::vector<double>(values, values + 64)));
}

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda -lcufft
