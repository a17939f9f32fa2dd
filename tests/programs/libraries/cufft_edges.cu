// cuFFT's invalid plans, calls out of order, and batches in place with any layouts.
// options: -lcufft
// engines: auto
// stderr: in place between two layouts, so a GPU's blocks race
#include <cufftXt.h>

#include <complex>

#include "managed.cuh"

const cufftType all_types[] = {CUFFT_C2C, CUFFT_R2C, CUFFT_C2R, CUFFT_Z2Z, CUFFT_D2Z, CUFFT_Z2D};
float2* data;

struct Request {
  int rank = 2, n[3] = {4, 6, 2}, in[3] = {4, 6, 2}, out[3] = {4, 6, 2}, *sizes = n, *inembed = in, *onembed = out;
  int istride = 1, idist = 24, ostride = 1, odist = 24, batch = 2;
  cufftType type = CUFFT_C2C;

  int plan(cufftHandle* handle) {
    return cufftPlanMany(handle, rank, sizes, inembed, istride, idist, onembed, ostride, odist, type, batch);
  }
};

// What each way of planning says to a request, and what a plan then computes.
void test_request(const char* label, void (*change)(Request&), bool runs) {
  if (!is_due(label)) return;
  Request r;
  change(r);
  cufftHandle plan, made, wide;
  size_t bytes;
  long long lists[3][3];
  for (int i = 0; i < 3; ++i) lists[0][i] = r.n[i], lists[1][i] = r.in[i], lists[2][i] = r.out[i];
  CHECK(cufftCreate(&made) | cufftCreate(&wide));
  const int status = r.plan(&plan);
  printf("%s: %d", label, status);
#define REQUEST r.rank, r.sizes, r.inembed, r.istride, r.idist, r.onembed, r.ostride, r.odist, r.type, r.batch, &bytes
  printf(" %d", cufftEstimateMany(REQUEST));
  printf(" %d", cufftGetSizeMany(made, REQUEST));
  printf(" %d", cufftMakePlanMany(made, REQUEST));
  printf(" %d",
         cufftMakePlanMany64(wide, r.rank, r.sizes ? lists[0] : nullptr, r.inembed ? lists[1] : nullptr, r.istride,
                             r.idist, r.onembed ? lists[2] : nullptr, r.ostride, r.odist, r.type, r.batch, &bytes));
  if (status == 0 && runs) {
    for (int i = 0; i < 2048; ++i) data[i] = number<float2>(i * 5 % 11 - 5, i % 3 - 1);
    printf(", %d", cufftXtExec(plan, data + 512, data + 1536, r.type == CUFFT_C2R ? CUFFT_INVERSE : CUFFT_FORWARD));
    CHECK(cudaDeviceSynchronize());
    printf(" %.1f", weighted_sum(std::vector(data + 1024, data + 2048)));
  }
  printf("\n");
  if (status == 0) cufftDestroy(plan);
  cufftDestroy(made), cufftDestroy(wide);
}

#define RUN(...) test_request(#__VA_ARGS__, [](Request& r) { __VA_ARGS__; }, true)
#define PLAN(...) test_request(#__VA_ARGS__, [](Request& r) { __VA_ARGS__; }, false)
#define PACKED r.inembed = r.onembed = nullptr

void test_requests() {
  RUN();
  RUN(r.rank = 0);
  RUN(r.rank = -1);
  PLAN(r.rank = 4);
  RUN(r.sizes = nullptr);
  RUN(r.n[0] = 0);
  RUN(r.n[0] = -1);
  RUN(r.n[0] = r.n[1] = 1);
  RUN(r.batch = 0);
  RUN(r.batch = -1);
  RUN(r.type = cufftType(0));
  RUN(r.type = cufftType(0x2b));
  RUN(r.type = cufftType(0), r.n[0] = 0);
  RUN(r.istride = 0);
  PLAN(r.ostride = 0);
  RUN(r.istride = -1);
  RUN(r.ostride = -1);
  RUN(r.idist = 0);
  PLAN(r.odist = 0);
  RUN(r.idist = -24);
  RUN(r.odist = -24);
  RUN(r.idist = 5);
  RUN(r.idist = r.odist = 0, r.batch = 1);
  RUN(r.idist = r.odist = -1, r.batch = 1);
  RUN(r.in[0] = 0);
  RUN(r.in[1] = 0);
  PLAN(r.out[1] = 0);
  RUN(r.out[0] = 0);
  RUN(r.in[0] = -1);
  RUN(r.in[1] = -6);
  RUN(r.in[1] = 5);
  RUN(r.in[0] = 1);
  RUN(r.rank = 1, r.in[0] = r.out[0] = 0);
  RUN(r.rank = 1, r.in[0] = r.out[0] = 1);
  RUN(r.rank = 1, r.in[0] = -1);
  RUN(r.rank = 3, r.batch = 1, r.in[1] = 0);
  RUN(r.rank = 3, r.batch = 1, r.in[1] = 7, r.out[2] = 3);
  RUN(r.inembed = nullptr, r.istride = r.ostride = 2, r.idist = r.odist = 50);
  RUN(r.onembed = nullptr, r.istride = r.ostride = 2, r.idist = r.odist = 50);
  RUN(r.inembed = nullptr, r.out[1] = 8, r.odist = 50);
  RUN(r.onembed = nullptr, r.in[1] = 8, r.idist = 50);
  RUN(r.inembed = nullptr, r.istride = r.idist = 0);
  RUN(r.inembed = nullptr, r.ostride = 0);
  RUN(PACKED, r.istride = r.ostride = r.idist = r.odist = 0);
  RUN(PACKED, r.istride = r.ostride = r.idist = r.odist = -1);
  RUN(PACKED, r.istride = r.ostride = 2, r.idist = r.odist = 50);
  RUN(r.type = CUFFT_R2C);
  RUN(r.type = CUFFT_R2C, r.istride = 3, r.idist = 73);
  RUN(r.type = CUFFT_R2C, r.in[1] = 7, r.idist = 29);
  RUN(r.type = CUFFT_R2C, PACKED, r.n[1] = 1);
  RUN(r.type = CUFFT_R2C, PACKED, r.n[1] = 5);
  RUN(r.type = CUFFT_R2C, PACKED, r.rank = 1, r.n[0] = 1);
  RUN(r.type = CUFFT_C2R, PACKED, r.rank = 1, r.n[0] = 1);
  RUN(r.type = CUFFT_C2R, PACKED, r.rank = 1, r.n[0] = 5);
  RUN(r.type = CUFFT_C2R, PACKED, r.rank = 1, r.n[0] = 8);
  PLAN(PACKED, r.n[0] = r.n[1] = 1 << 20);
}

void test_calls() {
  cufftHandle plan, empty, gone;
  size_t bytes;
  int value;
  long long size = 8;
  CHECK(cufftPlan1d(&plan, 8, CUFFT_C2C, 1) | cufftCreate(&empty) | cufftPlan1d(&gone, 8, CUFFT_C2C, 1) |
        cufftDestroy(gone));
  TRY_AND_WAIT(cufftDestroy(gone));
  TRY_AND_WAIT(cufftDestroy(-1));
  TRY_AND_WAIT(cufftDestroy(0));
  TRY_AND_WAIT(cufftSetStream(gone, nullptr));
  TRY_AND_WAIT(cufftSetStream(empty, nullptr));
  TRY_AND_WAIT(cufftExecC2C(gone, data, data, -1));
  TRY_AND_WAIT(cufftExecC2C(empty, data, data, -1));
  TRY_AND_WAIT(cufftGetSize(gone, &bytes));
  TRY_AND_WAIT(cufftGetSize(empty, &bytes));
  TRY_AND_WAIT(cufftGetSize(plan, &bytes));
  TRY_AND_WAIT(cufftGetSize(plan, nullptr));
  TRY_AND_WAIT(cufftSetAutoAllocation(gone, 0));
  TRY_AND_WAIT(cufftSetAutoAllocation(plan, 1));
  TRY_AND_WAIT(cufftSetAutoAllocation(empty, 7));
  TRY_AND_WAIT(cufftSetWorkArea(gone, data));
  TRY_AND_WAIT(cufftSetWorkArea(empty, data));
  TRY_AND_WAIT(cufftSetWorkArea(plan, nullptr));
  TRY_AND_WAIT(cufftSetWorkArea(plan, data));
  TRY_AND_WAIT(cufftXtSetWorkArea(gone, (void**)&data));
  TRY_AND_WAIT(cufftXtSetWorkArea(plan, nullptr));
  TRY_AND_WAIT(cufftXtSetWorkArea(plan, (void**)&data));
  TRY_AND_WAIT(cufftExecC2C(plan, nullptr, data, -1));
  UNDEFINED(cufftExecC2C(plan, data, nullptr, -1));
  TRY_AND_WAIT(cufftExecC2C(plan, data, data, 0));
  TRY_AND_WAIT(cufftExecC2C(plan, data, data, 2));
  TRY_AND_WAIT(cufftXtExec(plan, data, data, 0));
  TRY_AND_WAIT(cufftCreate(nullptr));
  TRY_AND_WAIT(cufftPlan1d(nullptr, 8, CUFFT_C2C, 1));
  TRY_AND_WAIT(cufftPlan1d(&gone, 0, CUFFT_C2C, 1));
  TRY_AND_WAIT(cufftDestroy(gone));
  TRY_AND_WAIT(cufftPlan1d(&gone, 8, CUFFT_C2C, 0));
  TRY_AND_WAIT(cufftPlan1d(&gone, 8, cufftType(1), 1));
  UNDEFINED(cufftPlan3d(&gone, 1 << 30, 1 << 30, 1 << 30, CUFFT_C2C));
  UNDEFINED(cufftExecZ2Z(plan, (double2*)data, (double2*)data, -1));
  UNDEFINED(cufftExecR2C(plan, &data->x, data + 64));
  UNDEFINED(cufftPlan2d(&gone, 8, 0, CUFFT_C2C));
  UNDEFINED(cufftPlan3d(&gone, 8, 8, -1, CUFFT_C2C));
  TRY_AND_WAIT(cufftEstimate1d(8, CUFFT_C2C, 1, &bytes) | cufftEstimate2d(8, 4, CUFFT_R2C, &bytes) |
               cufftEstimate3d(8, 4, 2, CUFFT_Z2D, &bytes));
  TRY_AND_WAIT(cufftEstimate1d(8, CUFFT_C2C, 1, nullptr));
  TRY_AND_WAIT(cufftEstimate1d(0, CUFFT_C2C, 1, &bytes));
  UNDEFINED(cufftEstimate2d(8, 0, CUFFT_C2C, &bytes));
  TRY_AND_WAIT(cufftEstimate3d(8, 8, 8, cufftType(1), &bytes));
  TRY_AND_WAIT(cufftGetSize1d(empty, 8, CUFFT_C2C, 1, &bytes) | cufftGetSize2d(empty, 8, 4, CUFFT_R2C, &bytes) |
               cufftGetSize3d(empty, 8, 4, 2, CUFFT_Z2D, &bytes));
  TRY_AND_WAIT(cufftGetSize1d(plan, 16, CUFFT_C2C, 1, &bytes));
  TRY_AND_WAIT(cufftGetSize1d(-1, 8, CUFFT_C2C, 1, &bytes));
  UNDEFINED(cufftGetSize2d(empty, 8, 0, CUFFT_C2C, &bytes));
  TRY_AND_WAIT(cufftMakePlan1d(-1, 8, CUFFT_C2C, 1, &bytes));
  TRY_AND_WAIT(cufftCreate(&empty) || cufftMakePlan1d(empty, 8, CUFFT_C2C, 1, nullptr));
  TRY_AND_WAIT(cufftCreate(&empty) || cufftMakePlan2d(empty, 8, 4, CUFFT_C2C, &bytes) ||
               cufftExecC2C(empty, data, data, 1));
  TRY_AND_WAIT(cufftCreate(&empty) || cufftMakePlan3d(empty, 8, 4, 2, CUFFT_C2C, &bytes) ||
               cufftExecC2C(empty, data, data, 1));
  TRY_AND_WAIT(cufftCreate(&empty) + cufftMakePlan2d(empty, 0, 8, CUFFT_C2C, &bytes));
  TRY_AND_WAIT(cufftMakePlan2d(empty, 8, 4, CUFFT_C2C, &bytes));
  TRY_AND_WAIT(cufftGetVersion(&value) || value / 1000 != 12);
  TRY_AND_WAIT(cufftGetProperty(MAJOR_VERSION, &value) || value != 12);
  TRY_AND_WAIT(cufftGetProperty(libraryPropertyType(3), &value));
  TRY_AND_WAIT(cufftGetProperty(MAJOR_VERSION, nullptr));
  TRY_AND_WAIT(cufftXtSetCallbackSharedSize(plan, CUFFT_CB_LD_COMPLEX, 16));
  TRY_AND_WAIT(cufftXtFree(nullptr));
  const cudaDataType types[] = {CUDA_R_32F, CUDA_C_32F, CUDA_R_64F, CUDA_C_64F, CUDA_R_32I};
  for (const cudaDataType execution : types) {
    if (!is_due()) continue;
    printf("execution type %d:", execution);
    for (const cudaDataType in : types) {
      for (const cudaDataType out : types) {
        CHECK(cufftCreate(&empty));
        printf(" %d",
               cufftXtMakePlanMany(empty, 1, &size, nullptr, 1, 0, in, nullptr, 1, 0, out, 1, &bytes, execution));
        cufftDestroy(empty);
      }
    }
    printf("\n");
  }
  for (const cufftType type : all_types) {
    if (!is_due()) continue;
    CHECK(cufftPlan1d(&plan, 8, type, 1));
    printf("plan %#x in each direction:", type);
    for (const int direction : {-1, 0, 1}) printf(" %d", cufftXtExec(plan, data, data + 64, direction));
    printf("\n");
    CHECK(cudaDeviceSynchronize());
  }
}

// Compares a batch in place with the same plan out of place. A layout is a stride and a distance.
void test_in_place(cufftType type, int n, int batch, int istride, int idist, int ostride, int odist) {
  if (!is_due()) return;
  constexpr size_t count = 1 << 18;
  static float *const a = managed<float>({}, count), *const b = managed<float>({}, count),
                      *const copy = managed<float>({}, count);
  for (size_t i = 0; i < count; ++i) copy[i] = a[i] = i * 5 % 11;
  cufftHandle plan;
  CHECK(cufftPlanMany(&plan, 1, &n, &n, istride, idist, &n, ostride, odist, type, batch));
  CHECK(cufftXtExec(plan, copy, b, type == CUFFT_C2R ? 1 : -1));
  const int status = cufftXtExec(plan, a, a, type == CUFFT_C2R ? 1 : -1), parts = type == CUFFT_C2R ? 1 : 2;
  CHECK(cudaDeviceSynchronize());
  bool same = true;
  for (int signal = 0; signal < batch; ++signal) {
    for (int i = 0; i < (type == CUFFT_R2C ? n / 2 + 1 : n); ++i) {
      const int at = (signal * odist + i * ostride) * parts;
      same &= fabsf(a[at] - b[at]) < 0.1f;
    }
  }
  // A GPU's blocks race, and it was wrong in some runs. anywarp must be right, and say so.
  const bool races = batch > 4 && (istride != ostride || idist != odist || type != CUFFT_C2C);
  printf("%#x, %d of %d, from %d/%d to %d/%d: %d, %s\n", type, batch, n, istride, idist, ostride, odist, status,
         races && IS_REFUSED(same) ? "undefined"
         : same                    ? "right"
                                   : "wrong");
  CHECK(cufftDestroy(plan));
}

void test_layouts() {
  for (const cufftType type : {CUFFT_C2C, CUFFT_R2C, CUFFT_C2R}) {
    for (const auto [n, batch] : {std::pair{16, 4}, {64, 600}}) {
      test_in_place(type, n, batch, batch, 1, batch, 1);
      test_in_place(type, n, batch, 1, n, 1, n);
      test_in_place(type, n, batch, 1, n, batch, 1);
      test_in_place(type, n, batch, batch, 1, 1, n);
      test_in_place(type, n, batch, 1, n, 2, 2 * n);
      test_in_place(type, n, batch, 1, n + 8, 1, n);
    }
  }
}

// A batch on two GPUs, which are the same one.
template <class Run>
void test_descriptors(cufftType type, Run run) {
  if (!is_due()) return;
  cufftHandle plan;
  cudaLibXtDesc *in, *out;
  int gpus[] = {0, 0};
  size_t bytes[2];
  std::vector<double> wide = small_numbers<double>(256, 7);
  std::vector<float> narrow = small_numbers<float>(256, 7);
  void* const host = type > CUFFT_C2R ? (void*)wide.data() : narrow.data();
  CHECK(cufftCreate(&plan) || cufftXtSetGPUs(plan, 2, gpus) || cufftMakePlan1d(plan, 32, type, 2, bytes));
  CHECK(cufftXtMalloc(plan, &in, CUFFT_XT_FORMAT_INPUT) || cufftXtMalloc(plan, &out, CUFFT_XT_FORMAT_OUTPUT));
  CHECK(cufftXtMemcpy(plan, in, host, CUFFT_COPY_HOST_TO_DEVICE));
  printf("descriptors of %#x: %d", type, run(plan, in, out));
  CHECK(cufftXtMemcpy(plan, host, out, CUFFT_COPY_DEVICE_TO_HOST));
  printf(" %.1f\n", weighted_sum(wide) + weighted_sum(narrow));
  CHECK(cufftXtFree(in) || cufftXtFree(out) || cufftDestroy(plan));
}

void probe_all() {
  data = managed<float2>({}, 2048);
  test_layouts();
  test_calls();
  test_descriptors(CUFFT_C2C, [](auto... arguments) { return cufftXtExecDescriptorC2C(arguments..., 1); });
  test_descriptors(CUFFT_Z2Z, [](auto... arguments) { return cufftXtExecDescriptorZ2Z(arguments..., -1); });
  test_descriptors(CUFFT_R2C, cufftXtExecDescriptorR2C);
  test_descriptors(CUFFT_C2R, cufftXtExecDescriptorC2R);
  test_descriptors(CUFFT_D2Z, cufftXtExecDescriptorD2Z);
  test_descriptors(CUFFT_Z2D, cufftXtExecDescriptorZ2D);
  test_requests();
}

int main() { run_probes(probe_all); }

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda -lcufft
