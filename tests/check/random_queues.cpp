// Queues random steps, events and waits, and works out their order the slow way. It leaves out every step that would
// race, except that with SEED it ends with one. Usage: PROGRAM [SEED]
#include <cuda_runtime.h>

#include <algorithm>
#include <bitset>
#include <cstdlib>
#include <random>
#include <vector>

constexpr int stream_count = 7, event_count = 4, most_steps = 512, bytes = 24;
using Steps = std::bitset<most_steps>;

struct Use {
  int step, begin, end;
  bool is_write;
};

// Stream 0 is the default one, and the odd ones are non-blocking.
void queue_randomly(unsigned seed, bool ends_with_race) {
  std::mt19937 random(seed);
  cudaStream_t streams[stream_count] = {};
  cudaEvent_t events[event_count];
  for (int k = 1; k < stream_count; ++k) cudaStreamCreateWithFlags(&streams[k], k % 2);
  for (cudaEvent_t& event : events) cudaEventCreate(&event);
  char *data = nullptr, *copies = nullptr;
  cudaMalloc(&data, bytes);
  cudaMalloc(&copies, most_steps * bytes);
  cudaMemset(data, 0, bytes);
  cudaDeviceSynchronize();

  Steps of_stream[stream_count], of_event[event_count], of_host;
  std::vector<Use> uses;
  for (int step = 0; step < most_steps; ++step) {
    const int stream = random() % stream_count, event = random() % event_count, choice = random() % 32;
    Steps known = of_stream[stream];
    for (int other = 0; other < stream_count; other += 2) {
      if (stream == 0 || (stream % 2 == 0 && other == 0)) known |= of_stream[other];
    }
    if (choice == 0) {
      cudaStreamSynchronize(streams[stream]);
      of_host |= stream == 0 ? known : of_stream[stream];
    } else if (choice == 1) {
      cudaEventSynchronize(events[event]);
      of_host |= of_event[event];
    } else if (choice < 8) {
      cudaEventRecord(events[event], streams[stream]);
      of_event[event] = of_stream[stream] = known;
    } else if (choice < 14) {
      cudaStreamWaitEvent(streams[stream], events[event]);
      of_stream[stream] = known | of_event[event];
    } else {
      const int begin = random() % bytes, size = 1 + random() % std::min(6, bytes - begin);
      const Use use{step, begin, begin + size, choice < 22};
      int rivals = 0;
      for (const Use& earlier : uses) {
        rivals += !(known | of_host)[earlier.step] && (use.is_write || earlier.is_write) && use.begin < earlier.end &&
                  earlier.begin < use.end;
      }
      if (rivals > (ends_with_race && step > most_steps / 2)) continue;
      use.is_write ? cudaMemsetAsync(data + begin, 1, size, streams[stream])
                   : cudaMemcpyAsync(copies + step * bytes, data + begin, size, cudaMemcpyDefault, streams[stream]);
      if (rivals != 0) break;
      uses.push_back(use);
      of_stream[stream] = known.set(step);
    }
  }
  cudaFree(data);
  cudaFree(copies);
}

int main(int argc, char** argv) {
  if (argc > 1) return queue_randomly(std::atoi(argv[1]), true), 0;
  for (unsigned seed = 0; seed < 40; ++seed) queue_randomly(seed, false);
}
