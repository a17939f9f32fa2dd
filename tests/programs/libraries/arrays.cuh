// For the programs that probe cuSPARSE and cuSOLVER: calls printed with the arrays that they leave.
#pragma once

#include <cuda_bf16.h>

#include "managed.cuh"

using std::vector;

template <class T>
using Real = std::conditional_t<std::is_same_v<T, float> || std::is_same_v<T, float2>, float, double>;

template <class T>
constexpr cudaDataType type_of = std::is_same_v<T, __half>          ? CUDA_R_16F
                                 : std::is_same_v<T, __nv_bfloat16> ? CUDA_R_16BF
                                 : std::is_same_v<T, int8_t>        ? CUDA_R_8I
                                 : std::is_same_v<T, int>           ? CUDA_R_32I
                                 : std::is_same_v<T, float>         ? CUDA_R_32F
                                 : std::is_same_v<T, double>        ? CUDA_R_64F
                                 : std::is_same_v<T, float2>        ? CUDA_C_32F
                                                                    : CUDA_C_64F;

// Complex ones get small imaginary parts, unless `twist` is 0.
template <class T>
T* array(const vector<float>& reals, float twist = 0.5f) {
  vector<T> values;
  for (size_t i = 0; i < reals.size(); ++i) values.push_back(number<T>(reals[i], reals[i] ? twist * (i % 3 - 1.f) : 0));
  return managed(values, 256);
}

template <class T>
T* counting(int count) {
  return managed(small_numbers<T>(count, 7), std::max(count, 256));
}

inline int* ints(const vector<int>& values) { return managed(values, 256); }

inline void* workspace() {
  static void* const memory = zeros<char>(16 << 20);
  return memory;
}

// Coarse enough to hide rounding.
inline void print_number(const char* before, double value) {
  printf("%s%.6g", before, std::isnan(value) ? NAN : std::floor(value * 64 + 0.37) / 64 + 0.0);
}

// Vectors whose sign or phase is free are shown by their sizes.
template <class T>
struct Sizes {
  const T* values;
};
template <class T>
Sizes<T> sizes(const T* values) {
  return {values};
}

inline void print_arrays() { puts(""); }

template <class Array, class... Rest>
void print_arrays(Array values, int count, Rest... rest) {
  printf(" |");
  for (int i = 0; i < count; ++i) {
    if constexpr (std::is_pointer_v<Array>) {
      if constexpr (is_complex<std::decay_t<decltype(*values)>>) {
        print_number(" ", values[i].x), print_number(",", values[i].y);
      } else {
        print_number(" ", static_cast<double>(values[i]));
      }
    } else if constexpr (is_complex<std::decay_t<decltype(*values.values)>>) {
      print_number(" ", hypot(values.values[i].x, values.values[i].y));
    } else {
      print_number(" ", fabs(values.values[i]));
    }
  }
  print_arrays(rest...);
}

template <class... Numbers>
std::string label(std::string text, Numbers... numbers) {
  return ((text += " " + std::to_string(numbers)), ..., text);
}

// Prints a label, a call's status, and pairs of an array and its length.
#define SEE(label, call, ...)                              \
  do {                                                     \
    if (!is_due(label)) break;                             \
    const int status_ = (call);                            \
    if (cudaDeviceSynchronize()) exit(1);                  \
    printf("%s: %d", std::string(label).c_str(), status_); \
    print_arrays(__VA_ARGS__);                             \
  } while (0)

// For a call on which a GPU crashes.
#define SEE_UNDEFINED(label, call) \
  printf("%s: %s\n", std::string(label).c_str(), IS_REFUSED((call) != 0) ? "undefined" : "accepted")

#define EACH_TYPE(test) test(S, float) test(D, double) test(C, cuComplex) test(Z, cuDoubleComplex)

// Captures `calls`, and launches the graph after `change`.
template <class Calls, class Change>
int through_graph(cudaStream_t stream, Calls calls, Change change) {
  cudaGraph_t graph;
  cudaGraphExec_t instance;
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  const int status = calls();
  if (cudaStreamEndCapture(stream, &graph)) return cudaGetLastError(), 1000 + status;
  CHECK(cudaGraphInstantiate(&instance, graph, 0));
  change();
  CHECK(cudaGraphLaunch(instance, stream));
  return status;
}
