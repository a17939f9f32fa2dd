// cuBLASLt's descriptors, and products and transforms with one doubtful setting each.
// options: -lcublasLt
// engines: auto
#include <cublasLt.h>
#include <cuda_bf16.h>

#include <functional>

#include "managed.cuh"

constexpr auto r8i = CUDA_R_8I, r32i = CUDA_R_32I, r16 = CUDA_R_16F, b16 = CUDA_R_16BF, r32 = CUDA_R_32F,
               r64 = CUDA_R_64F, c32 = CUDA_C_32F, c64 = CUDA_C_64F;
cublasLtHandle_t handle;

#define SET(Kind, object, attribute, Type, ...)                                     \
  [&] {                                                                             \
    Type value_ = __VA_ARGS__;                                                      \
    return cublasLt##Kind##SetAttribute(object, attribute, &value_, sizeof value_); \
  }()
#define PRODUCT(name, ...) SET(MatmulDesc, &p.product, CUBLASLT_MATMUL_DESC_##name, __VA_ARGS__)
#define LAYOUT(index, name, ...) SET(MatrixLayout, &p.layouts[index], CUBLASLT_MATRIX_LAYOUT_##name, __VA_ARGS__)
#define TRANSFORM(name, ...) SET(MatrixTransformDesc, &p.transform, CUBLASLT_MATRIX_TRANSFORM_DESC_##name, __VA_ARGS__)

// Each attribute's size and first value, and what is said to a wrong size and to a wild value.
template <class Object, class Attribute>
void test_attributes(const char* name, Object object, const std::vector<int>& attributes,
                     cublasStatus_t (*get)(Object, Attribute, void*, size_t, size_t*),
                     cublasStatus_t (*set)(Object, Attribute, const void*, size_t)) {
  for (const int number : attributes) {
    if (!is_due()) continue;
    const auto attribute = static_cast<Attribute>(number);
    int64_t value[2] = {}, wild[2] = {999};
    size_t bytes = 0, other = 0;
    printf("%s attribute %d: %d", name, number, get(object, attribute, nullptr, 0, &bytes));
    printf(" %d", get(object, attribute, value, bytes, nullptr));
    printf(", %zu bytes, %ld;", bytes, value[0]);
    printf(" get %d", get(object, attribute, wild + 1, 1, &other));
    printf(" %d", get(object, attribute, value, 16, &other));
    printf(" %d", get(object, attribute, nullptr, 0, nullptr));
    printf(" %d;", get(object, attribute, nullptr, bytes, &other));
    printf(" set %d", set(object, attribute, value, 1));
    printf(" %d", set(object, attribute, value, 16));
    printf(" %d", set(object, attribute, nullptr, bytes));
    printf(" %d\n", set(object, attribute, wild, bytes));
  }
}

void test_descriptors() {
  cublasLtMatmulDesc_t product;
  cublasLtMatrixLayout_t layout;
  cublasLtMatrixTransformDesc_t transform;
  cublasLtMatmulPreference_t preference;
  cublasLtHandle_t other;
  int64_t value[2] = {};
  CHECK(cublasLtMatmulDescCreate(&product, CUBLAS_COMPUTE_32F, r32));
  CHECK(cublasLtMatrixLayoutCreate(&layout, r16, 3, 4, 5));
  CHECK(cublasLtMatrixTransformDescCreate(&transform, r64));
  CHECK(cublasLtMatmulPreferenceCreate(&preference));
  test_attributes("product", product, {0, 1, 2, 3, 4, 7, 8, 10, 11, 12, 13, 26, 999}, cublasLtMatmulDescGetAttribute,
                  cublasLtMatmulDescSetAttribute);
  test_attributes("layout", layout, {0, 1, 2, 3, 4, 5, 6, 8, 999}, cublasLtMatrixLayoutGetAttribute,
                  cublasLtMatrixLayoutSetAttribute);
  test_attributes("transform", transform, {0, 1, 2, 3, 999}, cublasLtMatrixTransformDescGetAttribute,
                  cublasLtMatrixTransformDescSetAttribute);
  test_attributes("preference", preference, {0, 1, 3, 5, 6, 7, 8, 9, 12, 999}, cublasLtMatmulPreferenceGetAttribute,
                  cublasLtMatmulPreferenceSetAttribute);
  TRY_AND_WAIT(cublasLtMatmulDescDestroy(product) | cublasLtMatrixLayoutDestroy(layout));
  TRY_AND_WAIT(cublasLtMatrixTransformDescDestroy(transform) | cublasLtMatmulPreferenceDestroy(preference));
  TRY_AND_WAIT(cublasLtMatmulDescDestroy(nullptr) | cublasLtMatrixLayoutDestroy(nullptr));
  TRY_AND_WAIT(cublasLtMatrixTransformDescDestroy(nullptr) | cublasLtMatmulPreferenceDestroy(nullptr));
  TRY_AND_WAIT(cublasLtMatmulDescCreate(&product, cublasComputeType_t(5), r32));
  TRY_AND_WAIT(cublasLtMatmulDescCreate(&product, CUBLAS_COMPUTE_32F, cudaDataType(99)));
  TRY_AND_WAIT(cublasLtMatrixLayoutCreate(&layout, cudaDataType(99), 3, 4, 5));
  TRY_AND_WAIT(cublasLtMatrixLayoutCreate(&layout, r32, 3, 4, -1));
  TRY_AND_WAIT(cublasLtMatrixTransformDescCreate(&transform, cudaDataType(99)));
  TRY_AND_WAIT(cublasLtMatmulDescSetAttribute(nullptr, CUBLASLT_MATMUL_DESC_TRANSA, value, 4));
  TRY_AND_WAIT(cublasLtMatmulDescCreate(nullptr, CUBLAS_COMPUTE_32F, r32));
  TRY_AND_WAIT(cublasLtCreate(&other) || cublasLtDestroy(other));
  TRY_AND_WAIT(cublasLtDestroy(nullptr));
  TRY_AND_WAIT(cublasLtGetVersion() / 10000 + cublasLtGetCudartVersion() / 1000);
  TRY_AND_WAIT(cublasLtGetProperty(MAJOR_VERSION, (int*)value) || value[0] != 13);
  TRY_AND_WAIT(cublasLtGetProperty(libraryPropertyType(3), (int*)value));
  if (is_due())
    printf("%s: %s\n", cublasLtGetStatusName(CUBLAS_STATUS_INVALID_VALUE),
           cublasLtGetStatusString(CUBLAS_STATUS_INVALID_VALUE));
}

// Matrices of 16 by 16 floats, until a probe changes that.
struct Problem {
  cublasLtMatmulDescOpaque_t product;
  cublasLtMatrixTransformDescOpaque_t transform;
  cublasLtMatmulPreferenceOpaque_t preference;
  cublasLtMatrixLayoutOpaque_t layouts[4];
  cublasLtMatrixLayout_t c_layout = &layouts[2], b_layout = &layouts[1];
  float factors[4] = {2, 0, 3}, *alpha = factors, *beta = factors + 2, *a, *b, *c, *d, *bias, *auxiliary;

  Problem() {
    static float* const memory = managed<float>({}, 6 * 1024);
    for (int i = 0; i < 6 * 1024; ++i) memory[i] = i * 5 % 7 - 3;
    a = memory, b = a + 1024, c = b + 1024, d = c + 1024, bias = d + 1024, auxiliary = bias + 1024;
    CHECK(cublasLtMatmulPreferenceInit(&preference));
    set_types(r32, r32, CUBLAS_COMPUTE_32F, r32);
  }

  void set_types(cudaDataType in, cudaDataType out, cublasComputeType_t compute, cudaDataType scale) {
    CHECK(cublasLtMatmulDescInit(&product, compute, scale));
    CHECK(cublasLtMatrixTransformDescInit(&transform, scale));
    for (int i = 0; i < 4; ++i) CHECK(cublasLtMatrixLayoutInit(&layouts[i], i < 2 ? in : out, 16, 16, 16));
  }

  int search(int wanted = 1) {
    cublasLtMatmulHeuristicResult_t result;
    int found = -1;
    const int status = cublasLtMatmulAlgoGetHeuristic(handle, &product, &layouts[0], b_layout, c_layout, &layouts[3],
                                                      &preference, wanted, &result, &found);
    return status ? status : found - 1;
  }
  int multiply() {
    return cublasLtMatmul(handle, &product, alpha, a, &layouts[0], b, b_layout, beta, c, c_layout, d, &layouts[3],
                          nullptr, nullptr, 0, nullptr);
  }
  int add() {
    return cublasLtMatrixTransform(handle, &transform, alpha, a, &layouts[0], beta, b, b_layout, d, &layouts[3],
                                   nullptr);
  }
};

void test(const char* label, bool multiplies, void (*change)(Problem&)) {
  if (!is_due(label)) return;
  Problem p;
  float* const written = p.d;
  change(p);
  printf("%s %s:", multiplies ? "product" : "transform", label);
  if (multiplies) printf(" %d", p.search());
  printf(" %d", multiplies ? p.multiply() : p.add());
  CHECK(cudaDeviceSynchronize());
  std::vector<float> values(written, written + 3 * 1024);
  for (float& value : values) value = std::isnan(value) ? 0.5f : value;
  printf(" %.1f\n", weighted_sum(values));
}

Problem& changed(void (*change)(Problem&)) {
  Problem& p = *new Problem;
  return change(p), p;
}

#define MULTIPLY(...) test(#__VA_ARGS__, true, [](Problem& p) { __VA_ARGS__; })
#define ADD(...) test(#__VA_ARGS__, false, [](Problem& p) { __VA_ARGS__; })
#define BOTH(...) \
  for (const bool multiplies : {true, false}) test(#__VA_ARGS__, multiplies, [](Problem& p) { __VA_ARGS__; })
#define EACH for (int i = 0; i < 4; ++i)
#define BATCH(count) EACH LAYOUT(i, BATCH_COUNT, int, count), LAYOUT(i, STRIDED_BATCH_OFFSET, long, 256)
#define EPILOGUE(name) PRODUCT(EPILOGUE, int, CUBLASLT_EPILOGUE_##name)
#define BIAS PRODUCT(BIAS_POINTER, void*, p.bias)

void test_settings() {
  BOTH();
  ADD(*p.alpha = 0, p.a[0] = NAN);
  MULTIPLY(*p.alpha = 0);
  BOTH(*p.beta = 0, p.c[0] = p.d[0] = NAN);
  ADD(*p.beta = 0, p.b[0] = NAN);
  UNDEFINED(changed([](Problem& p) { p.alpha = nullptr; }).multiply());
  UNDEFINED(changed([](Problem& p) { p.beta = nullptr; }).multiply());
  UNDEFINED(changed([](Problem& p) { p.alpha = nullptr; }).add());
  UNDEFINED(changed([](Problem& p) { p.beta = nullptr; }).add());
  UNDEFINED(changed([](Problem& p) { p.b = nullptr; }).add());
  UNDEFINED(changed([](Problem& p) { LAYOUT(0, LD, long, -16); }).add());
  ADD(*p.alpha = 0, p.a = nullptr);
  ADD(*p.beta = 0, p.b = nullptr, p.b_layout = nullptr);
  ADD(*p.beta = 0, LAYOUT(1, ROWS, long, 8));
  MULTIPLY(*p.beta = 0, p.c = nullptr);
  MULTIPLY(*p.beta = 0, p.c = nullptr, p.c_layout = nullptr);
  MULTIPLY(p.c = p.d);
  MULTIPLY(PRODUCT(SCALE_TYPE, int, r64));
  MULTIPLY(LAYOUT(2, LD, long, 32));
  MULTIPLY(LAYOUT(2, ORDER, int, 1));
  MULTIPLY(LAYOUT(2, TYPE, int, r16));
  MULTIPLY(LAYOUT(2, ROWS, long, 8));
  BOTH(LAYOUT(0, ORDER, int, 1));
  BOTH(LAYOUT(3, ORDER, int, 1));
  BOTH(EACH LAYOUT(i, ORDER, int, 1));
  BOTH(LAYOUT(0, ORDER, int, 99));
  BOTH(LAYOUT(0, ROWS, long, 8));
  BOTH(LAYOUT(0, COLS, long, 8));
  MULTIPLY(LAYOUT(0, LD, long, 8));
  MULTIPLY(LAYOUT(0, LD, long, 0));
  UNDEFINED(changed([](Problem& p) { LAYOUT(0, LD, long, 8); }).add());
  UNDEFINED(changed([](Problem& p) { LAYOUT(3, LD, long, 8); }).add());
  MULTIPLY(LAYOUT(3, LD, long, 8));
  MULTIPLY(LAYOUT(0, LD, long, -16));
  BOTH(EACH LAYOUT(i, ROWS, long, 0), LAYOUT(i, COLS, long, 0));
  MULTIPLY(EACH LAYOUT(i, ROWS, long, 0), LAYOUT(i, COLS, long, 0), LAYOUT(i, LD, long, 0));
  MULTIPLY(LAYOUT(0, COLS, long, 0), LAYOUT(1, ROWS, long, 0));
  BOTH(BATCH(2));
  BOTH(BATCH(0));
  BOTH(BATCH(-1));
  MULTIPLY(BATCH(2); LAYOUT(0, BATCH_COUNT, int, 1));
  UNDEFINED(changed([](Problem& p) {
              BATCH(2);
              LAYOUT(0, BATCH_COUNT, int, 1);
            }).add());
  BOTH(BATCH(2); LAYOUT(0, STRIDED_BATCH_OFFSET, long, 0));
  BOTH(PRODUCT(TRANSA, int, 2), TRANSFORM(TRANSA, int, 2));
  UNDEFINED(changed([](Problem& p) { PRODUCT(TRANSB, int, 9); }).multiply());
  UNDEFINED(changed([](Problem& p) { TRANSFORM(TRANSB, int, 9); }).add());
  BOTH(PRODUCT(POINTER_MODE, int, 1), TRANSFORM(POINTER_MODE, int, 1), p.alpha = p.bias, p.beta = p.bias + 4);
  MULTIPLY(PRODUCT(POINTER_MODE, int, 9));
  UNDEFINED(changed([](Problem& p) { TRANSFORM(POINTER_MODE, int, 9); }).add());
  ADD(p.a = p.d);
  MULTIPLY(BIAS);
  MULTIPLY(BIAS, EPILOGUE(RELU));
  MULTIPLY(EPILOGUE(RELU), p.c[0] = NAN);
  MULTIPLY(BIAS, EPILOGUE(RELU_BIAS));
  MULTIPLY(BIAS, EPILOGUE(BIAS), *p.alpha = 0);
  MULTIPLY(BIAS, EPILOGUE(BIAS), LAYOUT(0, COLS, long, 0), LAYOUT(1, ROWS, long, 0));
  MULTIPLY(BIAS, EPILOGUE(BIAS), PRODUCT(BIAS_DATA_TYPE, int, r16));
  MULTIPLY(BIAS, EPILOGUE(BIAS), PRODUCT(BIAS_DATA_TYPE, int, r32));
  MULTIPLY(BIAS, EPILOGUE(BIAS); EACH LAYOUT(i, ORDER, int, 1));
  MULTIPLY(EPILOGUE(RELU); EACH LAYOUT(i, ORDER, int, 1));
  MULTIPLY(BIAS, EPILOGUE(BIAS), LAYOUT(0, ORDER, int, 1));
  MULTIPLY(BIAS, EPILOGUE(BIAS), PRODUCT(BIAS_BATCH_STRIDE, long, 16); BATCH(2));
  MULTIPLY(BIAS, EPILOGUE(BGRADA));
  MULTIPLY(BIAS, EPILOGUE(BGRADA), PRODUCT(TRANSA, int, 1));
  MULTIPLY(BIAS, EPILOGUE(BGRADB));
  MULTIPLY(BIAS, EPILOGUE(BGRADB), PRODUCT(TRANSB, int, 1));
  MULTIPLY(PRODUCT(EPILOGUE, int, 3));
  MULTIPLY(PRODUCT(EPILOGUE, int, 0));
  MULTIPLY(PRODUCT(EPILOGUE_AUX_POINTER, void*, p.auxiliary), PRODUCT(EPILOGUE_AUX_LD, long, 16));
  MULTIPLY(PRODUCT(EPILOGUE_AUX_POINTER, void*, p.auxiliary), PRODUCT(EPILOGUE_AUX_LD, long, 17), EPILOGUE(GELU_AUX));
  TRY_AND_WAIT(Problem().search(0));
}

// Prints the combinations that are taken. With TF32, a GPU also takes types that it then ignores.
void test_types() {
  const cudaDataType types[] = {r8i, r32i, r16, b16, r32, r64, c32, c64};
  for (const int compute : {64, 68, 70, 72, 77})
    for (int epilogue : {1, 2, 4}) {
      if (!is_due()) continue;
      printf("compute type %d, epilogue %d:", compute, epilogue);
      Problem p;
      std::string common;
      for (const auto in : types)
        for (const auto out : types)
          for (const auto scale : types) {
            if (compute == 77 && (in == r32 || in == c32) && out != in) continue;
            p.set_types(in, out, cublasComputeType_t(compute), scale);
            PRODUCT(TRANSA, int, 1), PRODUCT(EPILOGUE, int, epilogue);
            if (epilogue == 4) BIAS;
            const int status = p.multiply();
            if (status == 0) printf(" %d/%d/%d", in, out, scale);
          }
      printf("\n");
      CHECK(cudaDeviceSynchronize());
    }
  if (is_due()) {
    Problem p;
    p.set_types(r8i, r32i, CUBLAS_COMPUTE_32I, r32i);
    PRODUCT(TRANSA, int, 1);
    int factors[] = {1, 1}, *const c = (int*)p.c;
    p.alpha = (float*)factors, p.beta = p.alpha + 1, c[0] = 2147483000;
    memset(p.a, 100, 8192);
    show("integers wrap", p.multiply(), (int*)p.d, 1);
    LAYOUT(0, LD, long, 17);
    show("integers in odd columns", p.multiply(), (int*)p.d, 1);
    for (const float alpha : {0.0003f, -0.00078125f, 0.000234375f, 1.f}) {
      p.set_types(r8i, r8i, CUBLAS_COMPUTE_32I, r32);
      PRODUCT(TRANSA, int, 1);
      p.alpha = p.factors, p.beta = p.factors + 1, p.factors[0] = alpha, p.factors[1] = 0;
      show("integers scaled to 8 bits", p.multiply(), (int8_t*)p.d, 1);
    }
  }
}

// With a scale type of 8 or 16 bits, a GPU takes any other types and ignores them.
void test_transform_types() {
  const cudaDataType types[] = {r8i, r32i, r16, b16, r32, r64, c32, c64};
  for (const auto scale : types) {
    if (!is_due()) continue;
    printf("transforms with scale type %d:", scale);
    for (const auto in : types)
      for (const auto out : types) {
        Problem p;
        alignas(16) float factors[8];
        memset(factors, 0x3c, sizeof factors);
        p.alpha = factors, p.beta = factors + 4;
        p.set_types(in, out, CUBLAS_COMPUTE_32F, scale);
        const bool is_undefined = (scale == r8i || scale == r16 || scale == b16) && (in != scale || out != scale);
        if (is_undefined ? !IS_REFUSED(p.add() != 0) : p.add() == 0) printf(" %d/%d", in, out);
        CHECK(cudaDeviceSynchronize());
      }
    printf("\n");
  }
}

void probe_all() {
  CHECK(cublasLtCreate(&handle));
  test_descriptors();
  test_settings();
  test_types();
  test_transform_types();
}

int main() { run_probes(probe_all); }

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda -lcublasLt
