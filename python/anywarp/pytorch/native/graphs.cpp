// What a graph of torch.cuda holds besides its nodes: memory, and the generators that it draws from. graphs.py has the
// rest.
#include <ATen/ops/empty.h>

#include "plugin.hpp"

namespace anywarp {
namespace {

struct Graph {
  std::shared_ptr<GraphMemory> memory;
  std::map<uint64_t*, CapturedGenerator> generators;
};

// As in PyTorch, one capture is under way at a time.
Graph* graph_in_capture = nullptr;

int64_t begin_graph(int64_t pool) {
  static auto& pools = *new std::map<int64_t, std::weak_ptr<GraphMemory>>;
  TORCH_CHECK(!graph_in_capture, "anywarp: only one CUDA graph can be captured at a time");
  std::erase_if(pools, [](const auto& entry) { return entry.second.expired(); });
  graph_in_capture = new Graph{pools[pool].lock()};
  if (!graph_in_capture->memory) pools[pool] = graph_in_capture->memory = std::make_shared<GraphMemory>();
  allocate_for_graph(graph_in_capture->memory);
  return reinterpret_cast<int64_t>(graph_in_capture);
}

void end_graph() {
  graph_in_capture = nullptr;
  allocate_for_graph(nullptr);
}

void prepare_replay(int64_t graph) {
  for (auto& [key, generator] : reinterpret_cast<Graph*>(graph)->generators) {
    const uint64_t words[] = {*generator.seed, *generator.offset};
    C10_CUDA_CHECK(
        cudaMemcpyAsync(generator.at_replay.data_ptr(), words, sizeof words, cudaMemcpyDefault, current_stream()));
    *generator.offset += generator.advance;
  }
}

}  // namespace

CapturedGenerator& captured_generator(uint64_t& seed, uint64_t& offset, std::shared_ptr<void> owner) {
  TORCH_CHECK(graph_in_capture, "random numbers can be captured only by torch.cuda.CUDAGraph");
  CapturedGenerator& generator = graph_in_capture->generators[&seed];
  if (!generator.owner)
    generator = {&seed, &offset, std::move(owner), at::empty({2}, at::device(at::kCUDA).dtype(at::kLong))};
  return generator;
}

}  // namespace anywarp

TORCH_LIBRARY_FRAGMENT(anywarp, library) {
  library.def("begin_graph(int pool) -> int", anywarp::begin_graph);
  library.def("end_graph() -> ()", anywarp::end_graph);
  library.def("prepare_replay(int graph) -> ()", anywarp::prepare_replay);
}

extern "C" void anywarp_torch_destroy_graph(void* graph) {
  if (graph == anywarp::graph_in_capture) anywarp::end_graph();
  delete static_cast<anywarp::Graph*>(graph);
}
