// What the programs share: calls that must succeed, statuses by name, arrays on the device, and digests of results.
#pragma once

#include <cuda.h>
#include <cuda_runtime.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

inline std::string status_name(cudaError_t status) { return cudaGetErrorName(status); }

// Needs -lcuda.
inline std::string status_name(CUresult status) {
  const char* name = "unknown";
  cuGetErrorName(status, &name);
  return name;
}

// The libraries' statuses go by number.
inline std::string status_name(int status) { return std::to_string(status); }

// Both take a status of any API. SHOW flushes, so that a crash loses no line.
#define SHOW(label, ...) (printf("%s: %s\n", label, status_name(__VA_ARGS__).c_str()), (void)fflush(stdout))
#define CHECK(...)                                                            \
  do {                                                                        \
    if (const auto status_ = (__VA_ARGS__)) {                                 \
      printf("line %d failed: %s\n", __LINE__, status_name(status_).c_str()); \
      exit(1);                                                                \
    }                                                                         \
  } while (0)

// Every launch so far must have started, and must end well.
inline void finish() {
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
}

template <class T>
T* zeros(size_t count) {
  T* pointer = nullptr;
  CHECK(cudaMalloc(&pointer, count * sizeof(T)));
  CHECK(cudaMemset(pointer, 0, count * sizeof(T)));
  CHECK(cudaDeviceSynchronize());
  return pointer;
}

template <class T>
T* to_device(const std::vector<T>& values) {
  T* pointer = nullptr;
  CHECK(cudaMalloc(&pointer, values.size() * sizeof(T)));
  CHECK(cudaMemcpy(pointer, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
  return pointer;
}

template <class T>
std::vector<T> to_host(const T* pointer, size_t count) {
  std::vector<T> values(count);
  CHECK(cudaMemcpy(values.data(), pointer, count * sizeof(T), cudaMemcpyDeviceToHost));
  return values;
}

// An array that frees itself.
template <class T>
struct OnDevice {
  T* data;
  size_t count;

  explicit OnDevice(size_t count) : OnDevice(std::vector<T>(count, T{})) {}
  explicit OnDevice(const std::vector<T>& values) : data(to_device(values)), count(values.size()) {}
  OnDevice(const OnDevice&) = delete;
  ~OnDevice() { cudaFree(data); }

  operator T*() const { return data; }

  std::vector<T> values() const {
    finish();
    return to_host(data, count);
  }
};

template <class T>
unsigned digest(const T* values, size_t count) {
  uint64_t hash = 1;
  for (size_t i = 0; i < count * sizeof(T); ++i) {
    hash = (hash + reinterpret_cast<const unsigned char*>(values)[i]) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 31;
  }
  return static_cast<unsigned>(hash);
}

template <class T>
unsigned digest(const std::vector<T>& values) {
  return digest(values.data(), values.size());
}
