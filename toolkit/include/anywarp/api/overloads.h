// The C++ forms of the API: typed pointers, symbols by reference, and the signatures of releases before CUDA 13.
#pragma once

#include "../../cuda_runtime_api.h"

// Programs include cuda_runtime.h inside extern "C" now and then.
extern "C++" {

template <class T>
cudaError_t cudaMalloc(T** devPtr, size_t size) {
  return ::cudaMalloc((void**)devPtr, size);
}

template <class T>
cudaError_t cudaMallocPitch(T** devPtr, size_t* pitch, size_t width, size_t height) {
  return ::cudaMallocPitch((void**)devPtr, pitch, width, height);
}

template <class T>
cudaError_t cudaMallocManaged(T** devPtr, size_t size, unsigned flags = cudaMemAttachGlobal) {
  return ::cudaMallocManaged((void**)devPtr, size, flags);
}

template <class T>
cudaError_t cudaHostAlloc(T** ptr, size_t size, unsigned flags) {
  return ::cudaHostAlloc((void**)ptr, size, flags);
}

template <class T>
cudaError_t cudaMallocHost(T** ptr, size_t size, unsigned flags = 0) {
  return ::cudaHostAlloc((void**)ptr, size, flags);
}

template <class T>
cudaError_t cudaHostGetDevicePointer(T** pDevice, void* pHost, unsigned flags) {
  return ::cudaHostGetDevicePointer((void**)pDevice, pHost, flags);
}

// Whatever may use stream 0 is static, since its meaning can differ from file to file.
template <class T>
static cudaError_t cudaMallocAsync(T** ptr, size_t size, cudaStream_t stream) {
  return ::cudaMallocAsync((void**)ptr, size, stream);
}

template <class T>
static cudaError_t cudaMallocFromPoolAsync(T** ptr, size_t size, cudaMemPool_t pool, cudaStream_t stream) {
  return ::cudaMallocFromPoolAsync((void**)ptr, size, pool, stream);
}

template <class T>
static cudaError_t cudaMallocAsync(T** ptr, size_t size, cudaMemPool_t pool, cudaStream_t stream) {
  return ::cudaMallocFromPoolAsync((void**)ptr, size, pool, stream);
}

inline cudaMemLocation __anywarp_location(int device) {
  cudaMemLocation location = {device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice, device};
  return location;
}

inline cudaError_t cudaMemAdvise(const void* devPtr, size_t count, cudaMemoryAdvise advice, int device) {
  return ::cudaMemAdvise(devPtr, count, advice, __anywarp_location(device));
}

static inline cudaError_t cudaMemPrefetchAsync(const void* devPtr, size_t count, int device, cudaStream_t stream = 0) {
  return ::cudaMemPrefetchAsync(devPtr, count, __anywarp_location(device), 0, stream);
}

#define __ANYWARP_SYMBOL(symbol) ((const void*)__builtin_addressof(symbol))

template <class T>
cudaError_t cudaGetSymbolAddress(void** devPtr, const T& symbol) {
  return ::cudaGetSymbolAddress(devPtr, __ANYWARP_SYMBOL(symbol));
}

template <class T>
cudaError_t cudaGetSymbolSize(size_t* size, const T& symbol) {
  return ::cudaGetSymbolSize(size, __ANYWARP_SYMBOL(symbol));
}

template <class T>
static cudaError_t cudaMemcpyToSymbol(const T& symbol, const void* src, size_t count, size_t offset = 0,
                                      cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
  return ::cudaMemcpyToSymbol(__ANYWARP_SYMBOL(symbol), src, count, offset, kind);
}

template <class T>
static cudaError_t cudaMemcpyFromSymbol(void* dst, const T& symbol, size_t count, size_t offset = 0,
                                        cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
  return ::cudaMemcpyFromSymbol(dst, __ANYWARP_SYMBOL(symbol), count, offset, kind);
}

template <class T>
static cudaError_t cudaMemcpyToSymbolAsync(const T& symbol, const void* src, size_t count, size_t offset = 0,
                                           cudaMemcpyKind kind = cudaMemcpyHostToDevice, cudaStream_t stream = 0) {
  return ::cudaMemcpyToSymbolAsync(__ANYWARP_SYMBOL(symbol), src, count, offset, kind, stream);
}

template <class T>
static cudaError_t cudaMemcpyFromSymbolAsync(void* dst, const T& symbol, size_t count, size_t offset = 0,
                                             cudaMemcpyKind kind = cudaMemcpyDeviceToHost, cudaStream_t stream = 0) {
  return ::cudaMemcpyFromSymbolAsync(dst, __ANYWARP_SYMBOL(symbol), count, offset, kind, stream);
}

inline cudaError_t cudaEventCreate(cudaEvent_t* event, unsigned flags) {
  return ::cudaEventCreateWithFlags(event, flags);
}

inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t* exec, cudaGraph_t graph, cudaGraphNode_t* errorNode, char* log,
                                        size_t logSize) {
  if (errorNode) *errorNode = 0;
  if (log && logSize) *log = 0;
  return ::cudaGraphInstantiateWithFlags(exec, graph, 0);
}

inline cudaError_t cudaGraphExecUpdate(cudaGraphExec_t exec, cudaGraph_t graph, cudaGraphNode_t* errorNode,
                                       cudaGraphExecUpdateResult* result) {
  cudaGraphExecUpdateResultInfo info = {cudaGraphExecUpdateError, 0, 0};
  const cudaError_t status = ::cudaGraphExecUpdate(exec, graph, &info);
  if (errorNode) *errorNode = info.errorNode;
  if (result) *result = info.result;
  return status;
}

inline cudaError_t cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* dependencies,
                                    size_t count, cudaGraphNodeParams* parameters) {
  return ::cudaGraphAddNode(node, graph, dependencies, 0, count, parameters);
}

template <class T>
cudaError_t cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                           const cudaGraphNode_t* dependencies, size_t numDependencies, const T& symbol,
                                           const void* src, size_t count, size_t offset, cudaMemcpyKind kind) {
  return ::cudaGraphAddMemcpyNodeToSymbol(node, graph, dependencies, numDependencies, __ANYWARP_SYMBOL(symbol), src,
                                          count, offset, kind);
}

template <class T>
cudaError_t cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                             const cudaGraphNode_t* dependencies, size_t numDependencies, void* dst,
                                             const T& symbol, size_t count, size_t offset, cudaMemcpyKind kind) {
  return ::cudaGraphAddMemcpyNodeFromSymbol(node, graph, dependencies, numDependencies, dst, __ANYWARP_SYMBOL(symbol),
                                            count, offset, kind);
}

inline cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* dependencies, size_t* count) {
  return ::cudaGraphNodeGetDependencies(node, dependencies, 0, count);
}

inline cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* dependents, size_t* count) {
  return ::cudaGraphNodeGetDependentNodes(node, dependents, 0, count);
}

inline cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to, size_t* numEdges) {
  return ::cudaGraphGetEdges(graph, from, to, 0, numEdges);
}

inline cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                            size_t count) {
  return ::cudaGraphAddDependencies(graph, from, to, 0, count);
}

inline cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                               const cudaGraphNode_t* to, size_t count) {
  return ::cudaGraphRemoveDependencies(graph, from, to, 0, count);
}

template <class T>
cudaChannelFormatDesc cudaCreateChannelDesc() {
  return ::cudaCreateChannelDesc(0, 0, 0, 0, cudaChannelFormatKindNone);
}

#define __ANYWARP_CHANNELS(type, count, kind)                                                              \
  template <>                                                                                              \
  inline cudaChannelFormatDesc cudaCreateChannelDesc<type>() {                                             \
    const int bits = 8 * sizeof(type) / count;                                                             \
    return ::cudaCreateChannelDesc(bits, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 2 ? bits : 0, \
                                   cudaChannelFormatKind##kind);                                           \
  }
#define __ANYWARP_CHANNEL_FAMILY(scalar, vector, kind) \
  __ANYWARP_CHANNELS(scalar, 1, kind)                  \
  __ANYWARP_CHANNELS(vector##1, 1, kind) __ANYWARP_CHANNELS(vector##2, 2, kind) __ANYWARP_CHANNELS(vector##4, 4, kind)
#ifdef __CHAR_UNSIGNED__
__ANYWARP_CHANNELS(char, 1, Unsigned)
#else
__ANYWARP_CHANNELS(char, 1, Signed)
#endif
__ANYWARP_CHANNEL_FAMILY(signed char, char, Signed)
__ANYWARP_CHANNEL_FAMILY(unsigned char, uchar, Unsigned)
__ANYWARP_CHANNEL_FAMILY(short, short, Signed)
__ANYWARP_CHANNEL_FAMILY(unsigned short, ushort, Unsigned)
__ANYWARP_CHANNEL_FAMILY(int, int, Signed)
__ANYWARP_CHANNEL_FAMILY(unsigned, uint, Unsigned)
__ANYWARP_CHANNEL_FAMILY(float, float, Float)

inline cudaChannelFormatDesc cudaCreateChannelDescHalf() {
  return ::cudaCreateChannelDesc(16, 0, 0, 0, cudaChannelFormatKindFloat);
}

inline cudaChannelFormatDesc cudaCreateChannelDescHalf2() {
  return ::cudaCreateChannelDesc(16, 16, 0, 0, cudaChannelFormatKindFloat);
}

inline cudaChannelFormatDesc cudaCreateChannelDescHalf4() {
  return ::cudaCreateChannelDesc(16, 16, 16, 16, cudaChannelFormatKindFloat);
}

}  // extern "C++"
