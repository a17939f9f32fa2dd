// cuBLASXt: host matrices are copied to the current device, where the plain routine runs.
#include <cublasXt.h>

#include <memory>
#include <span>

#include "libraries/cublas/entry.hpp"

struct cublasXtContext {
  ~cublasXtContext() {
    if (plain) cublasDestroy(plain);
  }

  cublasHandle_t plain = nullptr;
  bool has_devices = false;
  // Hints.
  int block_size = 1024;
  cublasXtPinnedMemMode_t pinning = CUBLASXT_PINNING_DISABLED;
};

namespace anywarp::libraries {
namespace {

int xt_size(size_t size) { return narrowed_size(static_cast<int64_t>(size)); }

// The matrices of one call.
class Staging {
 public:
  explicit Staging(cublasXtContext& context) : context_(context) {}

  // A matrix that is `rows` by `columns` after `operation`, in device memory and with the same leading dimension.
  template <class T>
  T* operator()(T* matrix, size_t rows, size_t columns, size_t stride, const char* name,
                cublasOperation_t operation = CUBLAS_OP_N) {
    const Extent extent = stored_extent(operation, xt_size(rows), xt_size(columns), xt_size(stride), name);
    Copy copy{const_cast<std::remove_const_t<T>*>(matrix), extent.rows * sizeof(T), static_cast<size_t>(extent.columns),
              stride * sizeof(T), !std::is_const_v<T>};
    return static_cast<T*>(stage(std::move(copy), name));
  }

  void run(auto routine, auto... arguments) {
    if (!context_.has_devices) fail(CUBLAS_STATUS_NOT_INITIALIZED, "cublasXtDeviceSelect has not been called");
    if (const cublasStatus_t status = routine(context_.plain, arguments...))
      fail(status, "the cuBLAS routine behind it failed");
    for (const Copy& copy : copies_) {
      if (copy.is_result) copy.transfer(copy.original, copy.on_device.get());
    }
    expect_success(cudaStreamSynchronize(nullptr));
  }

 private:
  struct Copy {
    void* original;
    size_t width, height, pitch;
    bool is_result;
    std::unique_ptr<void, decltype(&cudaFree)> on_device{nullptr, cudaFree};

    void transfer(void* to, const void* from) const {
      expect_success(cudaMemcpy2D(to, pitch, from, pitch, width, height, cudaMemcpyDefault));
    }
  };

  void* stage(Copy copy, const char* name) {
    if (copy.width == 0 || copy.height == 0) return copy.original;
    cudaPointerAttributes place{};
    expect_success(cudaPointerGetAttributes(&place, &required(static_cast<char*>(copy.original), name)));
    if (place.devicePointer && place.type != cudaMemoryTypeHost) return copy.original;
    void* on_device = nullptr;
    if (cudaMalloc(&on_device, copy.pitch * copy.height) != cudaSuccess)
      fail(CUBLAS_STATUS_ALLOC_FAILED, "{} does not fit on the device", name);
    copy.on_device.reset(on_device);
    copy.transfer(on_device, copy.original);
    copies_.push_back(std::move(copy));
    return on_device;
  }

  cublasXtContext& context_;
  std::vector<Copy> copies_;
};

cublasStatus_t xt_call(const char* function, cublasXtHandle_t handle, auto body) {
  return blas_call(function, [&] { body(required(handle, "the handle")); });
}

void xt_gemm(Staging stage, auto routine, cublasOperation_t transa, cublasOperation_t transb, size_t m, size_t n,
             size_t k, auto* alpha, auto* a, size_t lda, auto* b, size_t ldb, auto* beta, auto* c, size_t ldc) {
  if (k == 0) m = 0;  // Unlike the plain routine, it then leaves C unscaled.
  stage.run(routine, transa, transb, m, n, k, alpha, stage(a, m, k, lda, "A", transa), lda,
            stage(b, k, n, ldb, "B", transb), ldb, beta, stage(c, m, n, ldc, "C"), ldc);
}

void xt_symm(Staging stage, auto routine, cublasSideMode_t side, cublasFillMode_t uplo, size_t m, size_t n, auto* alpha,
             auto* a, size_t lda, auto* b, size_t ldb, auto* beta, auto* c, size_t ldc) {
  const size_t order = side == CUBLAS_SIDE_LEFT ? m : n;
  stage.run(routine, side, uplo, m, n, alpha, stage(a, order, order, lda, "A"), lda, stage(b, m, n, ldb, "B"), ldb,
            beta, stage(c, m, n, ldc, "C"), ldc);
}

void xt_syrk(Staging stage, auto routine, cublasFillMode_t uplo, cublasOperation_t trans, size_t n, size_t k,
             auto* alpha, auto* a, size_t lda, auto* beta, auto* c, size_t ldc) {
  if (k == 0 && n != 0) fail(CUBLAS_STATUS_INVALID_VALUE, "k is 0, for which a GPU's result is undefined");
  stage.run(routine, uplo, trans, n, k, alpha, stage(a, n, k, lda, "A", trans), lda, beta, stage(c, n, n, ldc, "C"),
            ldc);
}

void xt_syr2k(Staging stage, auto routine, cublasFillMode_t uplo, cublasOperation_t trans, size_t n, size_t k,
              auto* alpha, auto* a, size_t lda, auto* b, size_t ldb, auto* beta, auto* c, size_t ldc) {
  if (k == 0) n = 0;
  stage.run(routine, uplo, trans, n, k, alpha, stage(a, n, k, lda, "A", trans), lda, stage(b, n, k, ldb, "B", trans),
            ldb, beta, stage(c, n, n, ldc, "C"), ldc);
}

void xt_trsm(Staging stage, auto routine, cublasSideMode_t side, cublasFillMode_t uplo, cublasOperation_t trans,
             cublasDiagType_t diag, size_t m, size_t n, auto* alpha, auto* a, size_t lda, auto* b, size_t ldb) {
  const size_t order = side == CUBLAS_SIDE_LEFT ? m : n;
  stage.run(routine, side, uplo, trans, diag, m, n, alpha, stage(a, order, order, lda, "A"), lda,
            stage(b, m, n, ldb, "B"), ldb);
}

void xt_trmm(Staging stage, auto routine, cublasSideMode_t side, cublasFillMode_t uplo, cublasOperation_t trans,
             cublasDiagType_t diag, size_t m, size_t n, auto* alpha, auto* a, size_t lda, auto* b, size_t ldb, auto* c,
             size_t ldc) {
  const size_t order = side == CUBLAS_SIDE_LEFT ? m : n;
  stage.run(routine, side, uplo, trans, diag, m, n, alpha, stage(a, order, order, lda, "A"), lda,
            stage(b, m, n, ldb, "B"), ldb, stage(c, m, n, ldc, "C"), ldc);
}

cublasStatus_t enter_xt(const char* function, auto body, cublasXtHandle_t handle, auto... arguments) {
  return xt_call(function, handle, [&](cublasXtContext& context) { body(Staging(context), arguments...); });
}

}  // namespace

#define XT_ROUTINE(name, count, body)                                                      \
  extern "C" cublasStatus_t cublasXt##name(ARGUMENTS_##count(PARAMETER, cublasXt##name)) { \
    const auto run = [](Staging stage, auto... arguments) {                                \
      body(std::move(stage), ::cublas##name##_64, arguments...);                           \
    };                                                                                     \
    return enter_xt(__func__, run, ARGUMENTS_##count(ARGUMENT, cublasXt##name));           \
  }
#define XT_MIRRORED(start)             \
  XT_ROUTINE(start##mm, 12, xt_symm)   \
  XT_ROUTINE(start##rk, 10, xt_syrk)   \
  XT_ROUTINE(start##r2k, 12, xt_syr2k) \
  XT_ROUTINE(start##rkx, 12, xt_syr2k)
#define XT_ROUTINES(X, T)          \
  XT_ROUTINE(X##gemm, 13, xt_gemm) \
  XT_ROUTINE(X##trsm, 11, xt_trsm) \
  XT_ROUTINE(X##trmm, 13, xt_trmm) \
  XT_MIRRORED(X##sy)
EACH_TYPE(XT_ROUTINES)
XT_MIRRORED(Che)
XT_MIRRORED(Zhe)

extern "C" {

cublasStatus_t cublasXtCreate(cublasXtHandle_t* handle) {
  return blas_call(__func__, [&] {
    auto*& created = required(handle, "handle");
    auto made = std::make_unique<cublasXtContext>();
    if (const cublasStatus_t status = cublasCreate(&made->plain)) fail(status, "cuBLAS did not start");
    created = made.release();
  });
}

cublasStatus_t cublasXtDestroy(cublasXtHandle_t handle) {
  return xt_call(__func__, handle, [](cublasXtContext& context) { delete &context; });
}

cublasStatus_t cublasXtDeviceSelect(cublasXtHandle_t handle, int count, int devices[]) {
  return xt_call(__func__, handle, [&](cublasXtContext& context) {
    int present = 0;
    expect_success(cudaGetDeviceCount(&present));
    if (count < 1) fail(CUBLAS_STATUS_INVALID_VALUE, "the count is {}", count);
    required(devices, "the list");
    if (context.has_devices) fail(CUBLAS_STATUS_INVALID_VALUE, "the handle has its devices already");
    for (const int device : std::span(devices, count)) {
      if (device < 0 || device >= present) fail(CUBLAS_STATUS_INTERNAL_ERROR, "there is no device {}", device);
    }
    context.has_devices = true;
  });
}

cublasStatus_t cublasXtSetBlockDim(cublasXtHandle_t handle, int size) {
  return xt_call(__func__, handle, [&](cublasXtContext& context) {
    if (size < 1) fail(CUBLAS_STATUS_INVALID_VALUE, "the size is {}", size);
    context.block_size = size;
  });
}

cublasStatus_t cublasXtGetBlockDim(cublasXtHandle_t handle, int* size) {
  return xt_call(__func__, handle,
                 [&](cublasXtContext& context) { required(size, "the result") = context.block_size; });
}

cublasStatus_t cublasXtSetPinningMemMode(cublasXtHandle_t handle, cublasXtPinnedMemMode_t mode) {
  return xt_call(__func__, handle, [&](cublasXtContext& context) {
    require_choice(mode, CUBLASXT_PINNING_ENABLED, "cublasXtPinnedMemMode_t");
    context.pinning = mode;
  });
}

cublasStatus_t cublasXtGetPinningMemMode(cublasXtHandle_t handle, cublasXtPinnedMemMode_t* mode) {
  return xt_call(__func__, handle, [&](cublasXtContext& context) { required(mode, "the result") = context.pinning; });
}
}

}  // namespace anywarp::libraries
