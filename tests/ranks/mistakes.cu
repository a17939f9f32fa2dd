// What would hang GPUs. The first argument names the mistake, and each rank prints how it ends.
#include <csignal>

#include "ranks.cuh"

std::string mistake;

__global__ void write_to(float* values) { values[0] = 1; }

void make_mistake(const Rank& own) {
  const auto [rank, size, comm, stream] = own;
  float* const values = zeros<float>(64);
  const bool is_odd_one = rank == 1;
  if (mistake == "count") {
    if (is_odd_one) ncclAllReduce(values, values, 9, ncclFloat, ncclSum, comm, stream);   // odd count
    if (!is_odd_one) ncclAllReduce(values, values, 8, ncclFloat, ncclSum, comm, stream);  // usual count
  } else if (mistake == "kind") {
    if (is_odd_one) ncclBroadcast(values, values, 8, ncclFloat, 0, comm, stream);         // odd kind
    if (!is_odd_one) ncclReduce(values, values, 8, ncclFloat, ncclSum, 0, comm, stream);  // usual kind
  } else if (mistake == "ring") {
    ncclSend(values, 8, ncclFloat, (rank + 1) % size, comm, stream);  // odd ring, usual ring
    ncclRecv(values, 8, ncclFloat, (rank + size - 1) % size, comm, stream);
  } else if (mistake == "order") {
    if (is_odd_one) ncclRecv(values, 8, ncclFloat, 0, comm, stream);  // odd order
    ncclAllGather(values, values + 8, 2, ncclFloat, comm, stream);    // usual order
  } else if (mistake == "crossed" || mistake == "apart" || mistake == "late") {
    ncclComm_t twin;
    CHECK(ncclCommSplit(comm, 0, size - rank, &twin, nullptr));
    cudaStream_t other = stream;
    if (mistake == "apart") CHECK(cudaStreamCreate(&other));
    if (mistake == "late" && rank == 0) usleep(600000);  // Long enough for the others to look for a circle.
    const bool starts_with_twin = is_odd_one && mistake != "late";
    if (starts_with_twin) ncclAllReduce(values + 8, values + 8, 8, ncclFloat, ncclSum, twin, other);  // odd crossed
    ncclAllReduce(values, values, 8, ncclFloat, ncclSum, comm, stream);                               // usual crossed
    if (!starts_with_twin) ncclAllReduce(values + 8, values + 8, 8, ncclFloat, ncclSum, twin, other);
  } else if (mistake == "race") {
    cudaStream_t other;
    CHECK(cudaStreamCreate(&other));
    ncclAllReduce(values, values, 8, ncclFloat, ncclSum, comm, stream);
    write_to<<<1, 1, 0, other>>>(values);
  } else {
    if (is_odd_one) mistake == "leave" ? _exit(0) : (void)raise(SIGKILL);
    ncclAllReduce(values, values, 8, ncclFloat, ncclSum, comm, stream);
  }
  ncclResult_t result = ncclSuccess;
  while (mistake == "watched" && result == ncclSuccess) ncclCommGetAsyncError(comm, &result), usleep(1000);
  if (mistake == "watched") CHECK(ncclCommAbort(comm));
  const cudaError_t status = cudaDeviceSynchronize();
  if (mistake != "watched") ncclCommGetAsyncError(comm, &result);
  printf("%s %d\n", cudaGetErrorName(status), result);
}

int main(int, char** words) {
  mistake = words[1];
  return run_ranks(words + 2, make_mistake);
}
