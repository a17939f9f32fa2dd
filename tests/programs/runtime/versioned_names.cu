// The driver's functions that a program may call by the name of their latest form.
// options: -lcuda
// engines: auto
#include "../probes.cuh"

int main() {
  CUcontext context;
  CUdevice device = -1;
  void* function = nullptr;
  CUdriverProcAddressQueryResult outcome;
  CHECK(cuInit(0));
  TRY(cuCtxGetDevice_v2(&device, nullptr));
  TRY(cuCtxSynchronize_v2(nullptr));
  TRY(cuCtxCreate_v4(&context, nullptr, 0, 99));
  TRY(cuCtxCreate_v4(&context, nullptr, 0, 0));
  TRY(cuCtxGetDevice_v2(&device, nullptr), device);
  TRY(cuCtxPopCurrent(&context));
  TRY(cuCtxGetDevice_v2(&device, context), device);
  TRY(cuCtxSynchronize_v2(context));
  TRY(cuGetProcAddress_v2("cuInit", &function, 13000, 0, &outcome), function != nullptr, outcome);
  TRY(cuGetProcAddress_v2("cuNothing", &function, 13000, 0, &outcome), function != nullptr, outcome);
}

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda -lcuda
