// Every collective against what it must give. Each rank prints one line, unless something is wrong.
// With "group N", one thread drives all ranks.
#include <functional>

#include "ranks.cuh"

constexpr int count = 1001;  // No multiple of the number of ranks.

__host__ __device__ int input(int rank, int i) { return (i * 7 + rank * 3) % 11 - 4; }

template <class T>
__global__ void fill(T* values, int rank, int length) {
  for (int i = threadIdx.x; i < length; i += blockDim.x) values[i] = input(rank, i);
}

// `call` makes one rank's calls. `wanted` gives element i of its first `length` results, and the rest stay 0.
template <class T>
void test(const std::vector<Rank>& ranks, const char* name, std::function<int(const Rank&, T* in, T* out)> call,
          std::function<int(const Rank&)> length, std::function<double(const Rank&, int i)> wanted) {
  const int whole = count * ranks[0].size;
  std::vector<T*> ins, outs;
  for (const Rank& each : ranks) {
    int device;
    CHECK(ncclCommCuDevice(each.comm, &device) || cudaSetDevice(device));
    outs.push_back(zeros<T>(whole)), ins.push_back(zeros<T>(whole));
    fill<<<1, 64, 0, each.stream>>>(ins.back(), each.rank, whole);
  }
  CHECK(ncclGroupStart());
  for (size_t i = 0; i < ranks.size(); ++i) CHECK(call(ranks[i], ins[i], outs[i]));
  CHECK(ncclGroupEnd());
  for (size_t at = 0; at < ranks.size(); ++at) {
    CHECK(cudaStreamSynchronize(ranks[at].stream));
    const std::vector<T> results = to_host(outs[at], whole);
    for (int i = 0; i < whole; ++i) {
      if (double(results[i]) == (i < length(ranks[at]) ? wanted(ranks[at], i) : 0)) continue;
      printf("%s: rank %d has %g at %d\n", name, ranks[at].rank, double(results[i]), i), exit(1);
    }
    CHECK(cudaFree(ins[at]) || cudaFree(outs[at]));
  }
}

double over_ranks(const Rank& r, int i, ncclRedOp_t op) {
  double result = input(0, i);
  for (int rank = 1; rank < r.size; ++rank) {
    const double term = input(rank, i);
    result = op == ncclProd  ? result * term
             : op == ncclMax ? fmax(result, term)
             : op == ncclMin ? fmin(result, term)
                             : result + term;
  }
  return op == ncclAvg ? trunc(result / r.size) : result;
}

#define TEST(T, call, length, wanted)                                                                                 \
  test<T>(                                                                                                            \
      ranks, #call, [&](const Rank& r, T* in, T* out) -> int { return call; }, [&](const Rank& r) { return length; }, \
      [&](const Rank& r, int i) -> double { return wanted; })
#define ON r.comm, r.stream

void test_calls(const std::vector<Rank>& ranks) {
  const int size = ranks[0].size, root = size - 1;
  for (const auto op : {ncclSum, ncclProd, ncclMax, ncclMin, ncclAvg})
    TEST(int, ncclAllReduce(in, out, count, ncclInt, op, ON), count, over_ranks(r, i, op));
  TEST(__half, ncclAllReduce(in, out, 1, ncclHalf, ncclSum, ON), 1, over_ranks(r, i, ncclSum));
  TEST(double, ncclReduce(in, r.rank == root ? out : nullptr, count, ncclDouble, ncclMax, root, ON),
       r.rank == root ? count : 0, over_ranks(r, i, ncclMax));
  TEST(float, ncclReduceScatter(in, out, count, ncclFloat, ncclSum, ON), count,
       over_ranks(r, r.rank * count + i, ncclSum));
  TEST(int, ncclBroadcast(r.rank == root ? in : nullptr, out, count, ncclInt, root, ON), count, input(root, i));
  TEST(int, ncclAllGather(in, out, count, ncclInt, ON), count* size, input(i / count, i % count));
  TEST(int, ncclAlltoAll(in, out, count, ncclInt, ON), count* size, input(i / count, r.rank * count + i % count));
  TEST(int, ncclGather(in, out, count, ncclInt, root, ON), r.rank == root ? count * size : 0,
       input(i / count, i % count));
  TEST(int, ncclScatter(in, out, count, ncclInt, root, ON), count, input(root, r.rank * count + i));
  TEST(int,
       ncclSend(in, count, ncclInt, (r.rank + 1) % size, ON) ||
           ncclRecv(out, count, ncclInt, (r.rank + root) % size, ON),
       count, input((r.rank + root) % size, i));
  // In place, and then read by the next call.
  TEST(int, ncclAllReduce(in, in, count, ncclInt, ncclSum, ON) || ncclAllGather(in, out, count, ncclInt, ON),
       count * size, over_ranks(r, i % count, ncclSum));
  ncclRedOp_t weighted;
  const auto weigh = [&](const Rank& r) {
    float weight = r.rank == root ? 0.5f : 0;
    return ncclRedOpCreatePreMulSum(&weighted, &weight, ncclFloat, ncclScalarHostImmediate, r.comm);
  };
  TEST(float, weigh(r) || ncclAllReduce(in, out, count, ncclFloat, weighted, ON), count, input(root, i) / 2.0);
}

void test_graph(const std::vector<Rank>& ranks) {
  std::vector<int*> values;
  std::vector<cudaGraphExec_t> instances(ranks.size());
  for (size_t i = 0; i < ranks.size(); ++i) {
    int device;
    cudaGraph_t graph;
    CHECK(ncclCommCuDevice(ranks[i].comm, &device) || cudaSetDevice(device));
    values.push_back(to_device<int>({1, 1, 1}));
    CHECK(cudaStreamBeginCapture(ranks[i].stream, cudaStreamCaptureModeThreadLocal));
    CHECK(ncclAllReduce(values[i], values[i], 3, ncclInt, ncclSum, ranks[i].comm, ranks[i].stream));
    CHECK(cudaStreamEndCapture(ranks[i].stream, &graph) || cudaGraphInstantiate(&instances[i], graph, 0) ||
          cudaGraphDestroy(graph));
  }
  for (size_t i = 0; i < 2 * ranks.size(); ++i)
    CHECK(cudaGraphLaunch(instances[i % ranks.size()], ranks[i % ranks.size()].stream));
  for (size_t i = 0; i < ranks.size(); ++i) {
    CHECK(cudaStreamSynchronize(ranks[i].stream));
    CHECK(to_host(values[i], 3) != std::vector<int>(3, ranks[i].size * ranks[i].size));
    CHECK(cudaGraphExecDestroy(instances[i]) || cudaFree(values[i]));
  }
}

// The even ranks and the odd, each in reverse order.
void test_halves(const std::vector<Rank>& whole) {
  std::vector<Rank> halves = whole;
  CHECK(ncclGroupStart());
  for (Rank& each : halves) CHECK(ncclCommSplit(each.comm, each.rank % 2, -each.rank, &each.comm, nullptr));
  CHECK(ncclGroupEnd());
  for (const int parity : {0, 1}) {
    std::vector<Rank> ranks;
    for (Rank each : halves) {
      const int from_end = (each.size - 1 - each.rank) / 2;
      if (each.rank % 2 != parity) continue;
      CHECK(ncclCommUserRank(each.comm, &each.rank) || ncclCommCount(each.comm, &each.size));
      CHECK(each.rank != from_end || each.size != (whole[0].size + 1 - parity) / 2);
      ranks.push_back(each);
    }
    if (!ranks.empty())
      TEST(int, ncclAllGather(in, out, count, ncclInt, ON), count* r.size, input(i / count, i % count));
  }
  for (const Rank& each : halves) CHECK(ncclCommDestroy(each.comm));
}

void test_all(const std::vector<Rank>& ranks) {
  test_calls(ranks);
  test_graph(ranks);
  test_halves(ranks);
  for (const Rank& each : ranks) {
    CHECK(ncclCommDestroy(each.comm) || cudaStreamDestroy(each.stream));
    printf("rank %d of %d is right\n", each.rank, each.size);
  }
}

int main(int, char** words) {
  if (strcmp(words[1], "group") != 0) return run_ranks(words + 1, [](const Rank& own) { test_all({own}); });
  std::vector<ncclComm_t> comms(atoi(words[2]));
  std::vector<Rank> ranks;
  CHECK(ncclCommInitAll(comms.data(), comms.size(), nullptr));
  for (const ncclComm_t comm : comms) {
    ranks.push_back({(int)ranks.size(), (int)comms.size(), comm});
    CHECK(cudaSetDevice(ranks.back().rank) || cudaStreamCreate(&ranks.back().stream));
  }
  test_all(ranks);
}
