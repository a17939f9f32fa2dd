// Arithmetic on NCCL's types. Each step is rounded to the type, as on a GPU, and integers wrap around.
#pragma once

#include <nccl.h>

namespace anywarp::libraries::nccl {

size_t size_of(ncclDataType_t type);
const char* name_of(ncclDataType_t type);

// Any operation but ncclProd, ncclMax and ncclMin adds.
void combine(ncclDataType_t type, ncclRedOp_t operation, void* results, const void* operands, size_t count);
void scale(ncclDataType_t type, void* values, const void* factor, size_t count);

// An average divides floats before they are summed, and integers after.
void divide_terms(ncclDataType_t type, void* values, int ranks, size_t count);
void divide_sums(ncclDataType_t type, void* values, int ranks, size_t count);

}  // namespace anywarp::libraries::nccl
