// Calls every routine in the way that the argument names, or the routine that it names with unwritten values.
// Each case prints a line, after any errors of its own.
#include <sys/wait.h>
#include <unistd.h>

#include "routines.hpp"

namespace {

void say(const Routine& routine, const Case& chosen, const std::string& outcome) {
  fprintf(stderr, "case %s %s %s|%s\n", routine.name.c_str(), chosen.format.c_str(), chosen.fault.c_str(),
          outcome.c_str());
}

// In a process of its own, since the device stays broken.
void call_malformed(const Routine& routine, const Case& chosen) {
  if (int status = 0; fork() != 0) {
    if (wait(&status) < 0 || status != 0) say(routine, chosen, "crashed");
    return;
  }
  Operands operands(chosen);
  if (!operands.culprit.empty() && routine.unseen.find(chosen.fault) == std::string::npos) {
    const int status = routine.prepare(operands)();
    const cudaError_t error = cudaDeviceSynchronize();
    say(routine, chosen, (chosen.on_host ? std::to_string(status) : cudaGetErrorName(error)) + "|" + operands.culprit);
  }
  _exit(0);
}

std::string contents_of(const Operands& operands) {
  std::string all;
  cudaDeviceSynchronize();
  for (const auto& [array, size] : operands.arrays) {
    all.resize(all.size() + size);
    cudaMemcpy(&all[all.size() - size], array, size, cudaMemcpyDefault);
  }
  return all;
}

// A captured call must change nothing until its graph runs, and then as much as a plain call.
std::string call_in_graph(const Routine& routine, Case chosen) {
  chosen.fills_results = true;
  Operands operands(chosen);
  const auto call = routine.prepare(operands);
  const std::string before = contents_of(operands);
  cudaGraph_t graph;
  cudaGraphExec_t ready;
  cudaStreamBeginCapture(operands.stream, cudaStreamCaptureModeGlobal);
  const int status = call();
  const bool is_captured = cudaStreamEndCapture(operands.stream, &graph) == cudaSuccess;
  if (contents_of(operands) != before) return "ran at once";
  if (status != 0 || !is_captured) return status != 0 && !is_captured && routine.traits & waits ? "waits" : "failed";
  if (cudaGraphInstantiate(&ready, graph, 0) || cudaGraphLaunch(ready, operands.stream)) return "did not launch";
  const std::string after = contents_of(operands);
  const char* old = before.data();
  for (const auto& [array, size] : operands.arrays) cudaMemcpy(array, old, size, cudaMemcpyDefault), old += size;
  if (cudaDeviceSynchronize() || call() || contents_of(operands) != after) return "differs";
  return after == before ? "did nothing" : "right";
}

// The results are copied to the host, which `check` allows only if they were written.
void call_plainly(const Routine& routine, const Case& chosen) {
  Operands operands(chosen);
  const auto call = routine.prepare(operands);
  cudaDeviceSynchronize();
  const int status = call();
  if (chosen.fault.empty()) contents_of(operands);
  say(routine, chosen, std::to_string(status + cudaDeviceSynchronize()));
}

}  // namespace

int main(int, char** words) {
  const std::string way = words[1];
  bool is_unusual = false;  // Every other case counts from 1, and in 64 bits if it can.
  for (const Routine& routine : routines) {
    for (const std::string& format : routine.formats) {
      const bool on_host = routine.traits & host, is_generic = routine.traits & generic;
      if (way == "malformed" && format != "dense") {
        is_unusual = !is_unusual;
        for (const char* fault :
             {"far", "lowest", "past", "before", "first", "last", "backwards", "high", "negative", "unsorted"}) {
          is_unusual = !is_unusual;
          call_malformed(routine, {format, fault, is_unusual ? 10 : 6, is_unusual, is_unusual && is_generic, on_host});
        }
        // Threads share these rows.
        if (routine.name == "cusparseSpMV" && format == "csr") call_malformed(routine, {format, "past", 200000});
      }
      if (on_host) continue;
      if (way == "graphs")
        say(routine, {format},
            call_in_graph(routine, {format, routine.name.find("sort") == std::string::npos ? "" : "unsorted"}));
      if (way == "plain") call_plainly(routine, {format});
      if (routine.traits & pattern) continue;
      if (way == "readers") say(routine, {format}, "");
      if (way == routine.name) call_plainly(routine, {format, "unwritten"});
    }
  }
}
