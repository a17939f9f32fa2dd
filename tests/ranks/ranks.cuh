// Runs a function once for each rank of a new communicator, wherever the command line puts them:
//   threads N | processes N | file PATH RANK N     the last is one rank, which meets the others through that file
#pragma once

#include <nccl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <thread>

#include "../programs/support.cuh"

struct Rank {
  int rank, size;
  ncclComm_t comm;
  cudaStream_t stream;
};

template <class Body>
void run_rank(const ncclUniqueId& id, int rank, int size, Body body) {
  int devices;
  Rank own{rank, size};
  CHECK(cudaGetDeviceCount(&devices) || cudaSetDevice(rank % devices) || cudaStreamCreate(&own.stream));
  CHECK(ncclCommInitRank(&own.comm, size, id, rank));
  body(own);
}

// Gives the exit status.
template <class Body>
int run_ranks(char** words, Body body) {
  setvbuf(stdout, nullptr, _IOLBF, 0);
  const std::string place = words[0];
  ncclUniqueId id;
  if (place == "file") {
    const std::string path = words[1];
    if (atoi(words[2]) == 0) {
      CHECK(ncclGetUniqueId(&id));
      std::ofstream(path + ".new").write(id.internal, sizeof id);
      CHECK(rename((path + ".new").c_str(), path.c_str()));
    }
    while (!std::ifstream(path).read(id.internal, sizeof id)) usleep(10000);
    return run_rank(id, atoi(words[2]), atoi(words[3]), body), 0;
  }
  CHECK(ncclGetUniqueId(&id));
  std::vector<std::thread> threads;
  for (int rank = 0, size = atoi(words[1]); rank < size; ++rank) {
    if (place == "threads") threads.emplace_back(run_rank<Body>, id, rank, size, body);
    if (place == "processes" && fork() == 0) run_rank(id, rank, size, body), exit(0);
  }
  for (std::thread& thread : threads) thread.join();
  int failures = 0;
  for (int status; wait(&status) > 0;) failures += status != 0;
  return failures;
}
