// Runs a cuBLAS routine on small operands of any type, and prints a summary of what it wrote.
#pragma once

#include <cublas_v2.h>
#include <cuda_bf16.h>

#include "numbers.cuh"

constexpr auto N = CUBLAS_OP_N, T = CUBLAS_OP_T, C = CUBLAS_OP_C;
constexpr auto lower = CUBLAS_FILL_MODE_LOWER, upper = CUBLAS_FILL_MODE_UPPER;
constexpr auto left = CUBLAS_SIDE_LEFT, right = CUBLAS_SIDE_RIGHT;
constexpr auto unit = CUBLAS_DIAG_UNIT, non_unit = CUBLAS_DIAG_NON_UNIT;

inline cublasHandle_t handle;

template <class In, class Out = In>
struct Operands {
  OnDevice<In> a{small_numbers<In>(192, 7)}, b{small_numbers<In>(192, 11)};
  OnDevice<Out> c{small_numbers<Out>(192, 13)};
  OnDevice<In*> a_list{{a + 64, a + 0}}, b_list{{b + 0, b + 128}};
  OnDevice<Out*> c_list{{c + 128, c + 64}};
  Out alpha = number<Out>(2, 1), beta = number<Out>(-1, 2);
};

// One function for each pair of types, which keeps the programs quick to build.
template <class In, class Out>
[[gnu::noinline]] void summarise(const char* name, cublasStatus_t (*routine)(Operands<In, Out>&)) {
  Operands<In, Out> operands;
  if (const cublasStatus_t status = routine(operands)) {
    printf("%s %s\n", name, cublasGetStatusName(status));
  } else {
    printf("%s %.2f\n", name, weighted_sum(operands.c.values()));
  }
}

// Runs a routine on fresh operands, and summarises c.
#define MIXED(In, Out, name, ...)                                    \
  summarise<In, Out>(#name, [](Operands<In, Out>& operands) {        \
    auto& [a, b, c, a_list, b_list, c_list, alpha, beta] = operands; \
    return cublas##name(handle, __VA_ARGS__);                        \
  });
#define TEST(Type, name, ...) MIXED(Type, Type, name, __VA_ARGS__)
#define RESULT(Type, Result, name, ...)                                                 \
  {                                                                                     \
    const OnDevice<Type> a(small_numbers<Type>(40, 7)), b(small_numbers<Type>(40, 11)); \
    std::vector<Result> result(1);                                                      \
    CHECK(cublas##name(handle, __VA_ARGS__, result.data()));                            \
    printf(#name " %.3f\n", weighted_sum(result));                                      \
  }
