// Shared by the programs that call the driver API.
#pragma once

#include <cuda.h>

#include "show.cuh"

inline void show(const char* label, CUresult status) {
  const char* name = "unknown";
  cuGetErrorName(status, &name);
  printf("%s: %s\n", label, name);
}

#define DRIVER(call)                      \
  do {                                    \
    if (const CUresult status = (call)) { \
      show(#call, status);                \
      exit(1);                            \
    }                                     \
  } while (0)
