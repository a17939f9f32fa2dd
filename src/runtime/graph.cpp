// Graphs as wholes, and their edges.
#include "runtime/graph.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <span>

#include "device/kernels/kernel_work.hpp"
#include "device/streams/capture.hpp"

using namespace anywarp;
using namespace anywarp::runtime;
using device::Edge;
using device::Graph;
using device::GraphPtr;
using device::Node;
using device::NodePtr;

namespace {

// A capture may have added nodes that have no handles yet.
GraphPtr told(cudaGraph_t handle) { return graphs()[publish(graphs()[handle])]; }

// With no array the count is all of them; with one, as many as fit, and zeros follow.
template <class Item, class Entry, class Project>
size_t give_list(const std::vector<Item>& list, Entry* out, size_t room, Project project) {
  if (out && room == 0) fail(cudaErrorInvalidValue, "the array has room for nothing: to count, pass a null pointer");
  for (size_t index = 0; out && index < room; ++index)
    out[index] = index < list.size() ? project(list[index]) : Entry{};
  return out ? std::min(room, list.size()) : list.size();
}

void give_nodes(const std::vector<NodePtr>& list, cudaGraphNode_t* out, size_t* count) {
  *count = give_list(list, out, required(count, "the count"), [](const NodePtr& node) { return handle_of(*node); });
}

struct Link {
  Edge edge;
  const Node* to;
};

std::vector<Link> links_into(std::span<const NodePtr> ends) {
  std::vector<Link> links;
  for (const NodePtr& node : ends) {
    for (const Edge& edge : node->dependencies) links.push_back({edge, node.get()});
  }
  return links;
}

// By the node that they leave, and then by age.
std::vector<Link> links_of(const Graph& graph) {
  std::vector<Link> links = links_into(graph.nodes);
  std::ranges::sort(links, {}, [](const Link& link) { return std::pair(link.edge.from->id, link.edge.id); });
  return links;
}

void give_links(const std::vector<Link>& links, cudaGraphNode_t* from, cudaGraphNode_t* to, cudaGraphEdgeData* data,
                size_t* count) {
  const size_t room = required(count, "the count");
  if (data && !from && !to) fail(cudaErrorInvalidValue, "the edges' data come only with their nodes");
  const size_t given =
      std::min(give_list(links, from, room, [](const Link& link) { return handle_of(*link.edge.from); }),
               give_list(links, to, room, [](const Link& link) { return handle_of(*link.to); }));
  give_list(links, data, room, [](const Link& link) { return link.edge.data; });
  const auto has_data = [](const Link& link) { return !device::is_plain(link.edge.data); };
  if ((from || to) && !data && std::ranges::any_of(std::span(links).first(given), has_data))
    fail(cudaErrorLossyQuery, "an edge has data, and edgeData is null");
  *count = given;
}

void change_edges(cudaGraph_t handle, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                  const cudaGraphEdgeData* data, size_t count,
                  void (Graph::*change)(const device::Dependency&, Node&) const) {
  const GraphPtr graph = graphs()[handle];
  const auto starts = dependencies_of(from, data, count), ends = dependencies_of(to, nullptr, count);
  for (size_t index = 0; index < count; ++index) std::invoke(change, *graph, starts[index], *ends[index].node);
}

std::string label_of(const Node& node) {
  if (const auto* launch = dynamic_cast<const device::KernelWork*>(node.action.work.get()))
    return launch->kernel().symbol();
  constexpr const char* labels[] = {"library call", "copy", "fill", "host function", "graph", "empty", "wait for event",
                                    "record event", "",     "",     "allocate",      "free",  "",      "condition"};
  return labels[node.action.type];
}

std::string dot_text(const Graph& graph) {
  std::string text = "digraph {\n";
  for (const NodePtr& node : graph.nodes) {
    text += fmt::format("  n{} [label=\"", node->id);
    for (const char letter : label_of(*node))
      text += letter == '"' || letter == '\\' ? std::string{'\\', letter} : std::string{letter};
    text += "\"];\n";
    for (const Edge& edge : node->dependencies) text += fmt::format("  n{} -> n{};\n", edge.from->id, node->id);
  }
  return text + "}\n";
}

}  // namespace

Handles<Graph, cudaGraph_t>& runtime::graphs() {
  static auto& instance = *new Handles<Graph, cudaGraph_t>("graph", cudaErrorInvalidValue);
  return instance;
}

Handles<Node, cudaGraphNode_t>& runtime::nodes() {
  static auto& instance = *new Handles<Node, cudaGraphNode_t>("graph node", cudaErrorInvalidValue);
  return instance;
}

cudaGraph_t runtime::publish(const GraphPtr& graph) {
  for (; graph->told_count < graph->nodes.size(); ++graph->told_count) {
    const NodePtr& node = graph->nodes[graph->told_count];
    nodes().publish(node);
    for (const GraphPtr& child : node->action.children) publish(child);
  }
  return graphs().publish(graph);
}

void runtime::withdraw(const Graph& graph) {
  for (const NodePtr& node : graph.nodes) {
    for (const GraphPtr& child : node->action.children) withdraw(*child);
    nodes().withdraw(handle_of(*node));
  }
  graphs().withdraw(handle_of(graph));
}

std::vector<device::Dependency> runtime::dependencies_of(const cudaGraphNode_t* handles, const cudaGraphEdgeData* data,
                                                         size_t count) {
  std::vector<device::Dependency> found;
  if (handles) found.reserve(count);
  for (size_t index = 0; index < count; ++index)
    found.push_back(
        {nodes()[(&required(handles, "the list of nodes"))[index]], data ? data[index] : cudaGraphEdgeData{}});
  return found;
}

cudaError_t cudaGraphCreate(cudaGraph_t* pGraph, unsigned flags) {
  return api_call([&](Context&) {
    check_flags(flags, 0);
    required(pGraph, "pGraph") = publish(std::make_shared<Graph>());
  });
}

cudaError_t cudaGraphClone(cudaGraph_t* pGraphClone, cudaGraph_t originalGraph) {
  return api_call([&](Context&) {
    cudaGraph_t& result = required(pGraphClone, "pGraphClone");
    const GraphPtr original = graphs()[originalGraph];
    original->refuse_if_unique("cloned");
    result = publish(original->clone(Graph::Role::own));
  });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return api_call([&](Context&) {
    const GraphPtr found = graphs()[graph];
    if (found->role != Graph::Role::own) fail(cudaErrorInvalidValue, "the graph belongs to a node of another graph");
    if (is_being_captured(*found)) fail(cudaErrorIllegalState, "a stream is being captured into the graph");
    withdraw(*found);
  });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* numNodes) {
  return api_call([&](Context&) { give_nodes(told(graph)->nodes, nodes, numNodes); });
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* pRootNodes, size_t* pNumRootNodes) {
  return api_call([&](Context&) {
    std::vector<NodePtr> roots = told(graph)->nodes;
    std::erase_if(roots, [](const NodePtr& node) { return !node->dependencies.empty(); });
    std::ranges::reverse(roots);
    give_nodes(roots, pRootNodes, pNumRootNodes);
  });
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                              cudaGraphEdgeData* edgeData, size_t* numEdges) {
  return api_call([&](Context&) {
    if (!from != !to) fail(cudaErrorInvalidValue, "from and to must both be null, or neither");
    give_links(links_of(*told(graph)), from, to, edgeData, numEdges);
  });
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* pDependencies,
                                         cudaGraphEdgeData* edgeData, size_t* pNumDependencies) {
  return api_call([&](Context&) {
    const NodePtr later = nodes()[node];
    give_links(links_into({&later, 1}), pDependencies, nullptr, edgeData, pNumDependencies);
  });
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* pDependentNodes,
                                           cudaGraphEdgeData* edgeData, size_t* pNumDependentNodes) {
  return api_call([&](Context&) {
    const NodePtr earlier = nodes()[node];
    std::vector<Link> links = links_of(*told(handle_of(*earlier->graph)));
    std::erase_if(links, [&](const Link& link) { return link.edge.from != earlier.get(); });
    give_links(links, nullptr, pDependentNodes, edgeData, pNumDependentNodes);
  });
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* pNode, cudaGraphNode_t originalNode, cudaGraph_t clonedGraph) {
  return api_call([&](Context&) {
    const GraphPtr clone = graphs()[clonedGraph];
    const auto twin = std::ranges::find(clone->nodes, nodes()[originalNode]->id, &Node::original_id);
    if (twin == clone->nodes.end() || (*twin)->id == (*twin)->original_id)
      fail(cudaErrorInvalidValue, "the graph holds no clone of this node");
    required(pNode, "pNode") = nodes().publish(*twin);
  });
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                     const cudaGraphEdgeData* edgeData, size_t numDependencies) {
  return api_call([&](Context&) { change_edges(graph, from, to, edgeData, numDependencies, &Graph::connect); });
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                        const cudaGraphEdgeData* edgeData, size_t numDependencies) {
  return api_call([&](Context&) { change_edges(graph, from, to, edgeData, numDependencies, &Graph::disconnect); });
}

cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char* path, unsigned) {
  return api_call([&](Context&) {
    const std::string text = dot_text(*graphs()[graph]);
    std::FILE* file = std::fopen(&required(path, "path"), "w");
    const bool is_written = file && std::fputs(text.c_str(), file) >= 0;
    if (!file || std::fclose(file) != 0 || !is_written)
      fail(cudaErrorOperatingSystem, "cannot write {}: {}", path, std::strerror(errno));
  });
}
