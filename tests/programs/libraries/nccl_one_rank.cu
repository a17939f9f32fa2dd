// What NCCL does with one rank: every call, its reductions' scaling, groups, and bad arguments.
// options: -lnccl
// engines: auto
#include <nccl.h>

#include "arrays.cuh"

ncclComm_t comm;
cudaStream_t stream;

void test_communicators() {
  int number;
  ncclUniqueId id;
  ncclComm_t other;
  ncclResult_t result;
  void *memory, *registration;
  ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
  for (int status = 0; status < 9; ++status) printf("%s\n", ncclGetErrorString(ncclResult_t(status)));
  printf("%d %d %d %d %d, %d %d %d %d %d, %zu\n", ncclUint8, ncclUint64, ncclHalf, ncclBfloat16, ncclFloat8e5m2,
         ncclProd, ncclMax, ncclMin, ncclAvg, NCCL_SPLIT_NOCOLOR, sizeof id);
  TRY(ncclGetVersion(&number), number / 10000);
  TRY(ncclGetVersion(nullptr));
  TRY(ncclGetUniqueId(&id));
  TRY(ncclCommInitRank(&other, 0, id, 0));
  TRY(ncclCommInitRank(&other, 1, id, 1));
  TRY(ncclCommInitRank(nullptr, 1, id, 0));
  TRY(ncclCommInitRank(&comm, 1, id, 0));
  TRY(ncclCommCount(comm, &number), number);
  TRY(ncclCommUserRank(comm, &number), number);
  TRY(ncclCommCuDevice(comm, &number), number);
  TRY(ncclCommGetAsyncError(comm, &result), result);
  TRY(ncclCommCount(nullptr, &number));
  TRY(ncclCommCount(comm, nullptr));
  TRY(ncclCommInitAll(&other, -1, nullptr));
  TRY(ncclCommInitAll(&other, 1, &(number = 7)));
  ncclComm_t pair[2];
  const int twice[] = {0, 0};
  TRY(ncclCommInitAll(pair, 2, twice));
  cudaGetLastError();
  TRY(ncclCommInitAll(&other, 1, nullptr) || ncclCommFinalize(other) || ncclCommDestroy(other));
  TRY(ncclGetUniqueId(&id) || ncclCommInitRankConfig(&other, 1, id, 0, &config) || ncclCommAbort(other));
  TRY(ncclCommSplit(comm, NCCL_SPLIT_NOCOLOR, 0, &other, nullptr), other == nullptr);
  TRY(ncclCommSplit(comm, 5, 3, &other, nullptr) || ncclCommUserRank(other, &number) || ncclCommDestroy(other), number);
  TRY(ncclCommDestroy(nullptr));
  TRY(ncclCommAbort(nullptr));
  TRY(ncclMemAlloc(&memory, 1 << 20) || ncclCommRegister(comm, memory, 1 << 20, &registration));
  TRY(ncclCommDeregister(comm, registration) || ncclMemFree(memory));
  TRY(ncclGetLastError(comm) == nullptr);
}

void test_calls() {
  float *const in = array<float>({1, 2, 3, 4}), *out;
  const auto fresh = [&] { return out = array<float>({9, 9, 9, 9}); };
  constexpr auto f = ncclFloat;
#define CALL(...) SEE(unwrapped(#__VA_ARGS__), (__VA_ARGS__), out, 4)
  for (const auto op : {ncclSum, ncclProd, ncclMax, ncclMin, ncclAvg})
    CALL(ncclAllReduce(in, fresh(), 3, f, op, comm, stream));
  CALL(ncclReduce(in, fresh(), 3, f, ncclSum, 0, comm, stream));
  CALL(ncclReduceScatter(in, fresh(), 3, f, ncclSum, comm, stream));
  CALL(ncclBroadcast(in, fresh(), 3, f, 0, comm, stream));
  CALL(ncclBcast(fresh(), 3, f, 0, comm, stream));
  CALL(ncclAllGather(in, fresh(), 3, f, comm, stream));
  CALL(ncclAlltoAll(in, fresh(), 3, f, comm, stream));
  CALL(ncclGather(in, fresh(), 3, f, 0, comm, stream));
  CALL(ncclScatter(in, fresh(), 3, f, 0, comm, stream));
  CALL(ncclAllReduce(in, fresh(), 0, f, ncclSum, comm, stream));
  CALL(ncclAllReduce(nullptr, nullptr, 0, f, ncclSum, comm, stream));
  CALL(ncclAllReduce(in, fresh(), 3, ncclDataType_t(12), ncclSum, comm, stream));
  CALL(ncclAllReduce(in, fresh(), 3, f, ncclRedOp_t(5), comm, stream));
  CALL(ncclAllReduce(in, fresh(), 3, f, ncclSum, nullptr, stream));
  CALL(ncclBroadcast(in, fresh(), 3, f, 1, comm, stream));
  CALL(ncclReduce(in, fresh(), 3, f, ncclSum, -1, comm, stream));
  CALL(ncclSend(in, 3, f, 1, comm, stream));
  CALL(ncclGroupEnd());
  CALL(ncclGroupStart() || ncclSend(in, 2, f, 0, comm, stream) || ncclRecv(fresh(), 2, f, 0, comm, stream) ||
       ncclGroupEnd());
  CALL(ncclGroupStart() || ncclGroupStart() || ncclAllGather(in, fresh(), 2, f, comm, stream) || ncclGroupEnd() ||
       ncclGroupEnd());
  CALL(ncclGroupStart() || ncclGroupEnd());
  CALL(ncclGroupStart(), ncclBroadcast(in, fresh(), 3, f, 1, comm, stream), ncclGroupEnd());

  ncclRedOp_t op;
  float factor = 3;
  CALL(ncclRedOpCreatePreMulSum(&op, &factor, f, ncclScalarHostImmediate, comm) ||
       ncclAllReduce(in, fresh(), 3, f, op, comm, stream));
  CALL(ncclAllReduce(in, fresh(), 3, ncclInt, op, comm, stream));
  CALL(ncclRedOpDestroy(op, comm));
  CALL(ncclAllReduce(in, fresh(), 3, f, op, comm, stream));
  CALL(ncclRedOpDestroy(ncclSum, comm));
  CALL(ncclRedOpCreatePreMulSum(&op, in + 1, f, ncclScalarDevice, comm) ||
       ncclReduceScatter(in, fresh(), 3, f, op, comm, stream));
  fresh();
  SEE("in a graph",
      through_graph(
          stream, [&] { return ncclAllReduce(in, out, 3, f, op, comm, stream); }, [&] { in[1] = 5; }),
      out, 4);
  // The recording's NCCL could not launch its kernels for 8-bit floats.
  for (int type = 0; type <= ncclBfloat16; ++type) {
    uint8_t *const bits = managed<uint8_t>({0x3b, 0x41, 0x9c, 0x40, 0x35, 0xbd, 0x07, 0x40}), *const scaled =
                                                                                                  managed<uint8_t>({});
    SEE(label("squares of type", type),
        ncclRedOpCreatePreMulSum(&op, bits, ncclDataType_t(type), ncclScalarHostImmediate, comm) ||
            ncclAllReduce(bits, scaled, 1, ncclDataType_t(type), op, comm, stream),
        scaled, 8);
  }
  CALL(ncclSend(in, 3, f, 0, comm, stream));
}

int main() {
  run_probes([] {
    CHECK(cudaStreamCreate(&stream));
    test_communicators();
    test_calls();
  });
}

// recorded: NVIDIA H200, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda -lnccl
