// Copies and fills.
#include "runtime/copy.hpp"

#include <span>

#include "device/limits.hpp"
#include "device/streams/capture.hpp"
#include "runtime/array.hpp"
#include "runtime/handles.hpp"

using namespace anywarp;
using namespace anywarp::runtime;
using device::Copy;
using device::Fill;
using device::Pitched;
using device::Timing;

namespace {

template <class Describe>
cudaError_t now(Describe describe, const char* name = __builtin_FUNCTION()) {
  return api_call([&](Context& current) { perform(describe(current), stream_of(nullptr), Timing::synchronous); }, name);
}

template <class Describe>
cudaError_t queued(cudaStream_t stream, Describe describe, const char* name = __builtin_FUNCTION()) {
  return api_call([&](Context& current) { perform(describe(current), stream_of(stream), Timing::asynchronous); }, name);
}

// A pitch or a count of rows may be 0 where there is only one row or slice. `error` is for those that are too small.
Pitched slices(const cudaPitchedPtr& place, cudaPos position, device::Volume volume, cudaError_t error,
               size_t element_bytes = 1) {
  if (volume.is_empty()) return {};
  const bool has_rows = !volume.is_one_row();
  if (has_rows && volume.width / element_bytes > place.pitch)
    fail(error, "rows of {} bytes do not fit a pitch of {}", volume.width, place.pitch);
  if (volume.depth > 1 && volume.height > place.ysize)
    fail(error, "slices of {} rows do not fit a ysize of {}", volume.height, place.ysize);
  const size_t row_end = position.x + volume.width, slice_end = position.y + volume.height;
  if (place.pitch != 0 && row_end > place.pitch)
    fail(cudaErrorInvalidValue, "a row ends at byte {}, past the pitch of {}", row_end, place.pitch);
  if (has_rows && place.pitch > device::limits::pitch_bytes)
    fail(cudaErrorInvalidValue, "a pitch of {} bytes: the limit is {}", place.pitch, device::limits::pitch_bytes);
  if (place.ysize != 0 && slice_end > place.ysize)
    fail(cudaErrorInvalidValue, "a slice ends at row {}, past the ysize of {}", slice_end, place.ysize);
  const size_t pitch = place.pitch == 0 && (position.y != 0 || position.z != 0) ? row_end : place.pitch;
  const size_t slice_pitch = pitch * (place.ysize == 0 && position.z != 0 ? slice_end : place.ysize);
  return {.start = static_cast<const char*>(place.ptr) + position.z * slice_pitch + position.y * pitch + position.x,
          .row_pitch = pitch,
          .slice_pitch = slice_pitch,
          .position = position};
}

auto linear(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return [=](Context&) { return Copy{{to}, {from}, {bytes}, kind}; };
}

auto planar(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
            cudaMemcpyKind kind) {
  return [=](Context&) {
    const device::Volume volume{width, height};
    return Copy{plain_rows(to, to_pitch, volume), plain_rows(from, from_pitch, volume), volume, kind};
  };
}

auto between_devices(void* to, int to_device, const void* from, int from_device, size_t bytes) {
  return [=](Context&) {
    if (bytes == 0) return Copy{};
    device::device(to_device);
    device::device(from_device);
    return Copy{{to}, {from}, {bytes}, cudaMemcpyDeviceToDevice};
  };
}

Copy between_devices(const cudaMemcpy3DPeerParms* parameters) {
  const cudaMemcpy3DPeerParms& p = required(parameters, "the parameters");
  device::device(p.srcDevice);
  device::device(p.dstDevice);
  const cudaMemcpy3DParms plain{p.srcArray, p.srcPos, p.srcPtr, p.dstArray,
                                p.dstPos,   p.dstPtr, p.extent, cudaMemcpyDeviceToDevice};
  return copy_of(&plain);
}

// Where another device takes part, the copy is ordered with all the work of both.
void copy_between_devices(const Context& current, const Copy& copy, int to_device, int from_device) {
  if (copy.volume.is_empty() || (to_device == current.device && from_device == current.device))
    return perform(copy, stream_of(nullptr), Timing::synchronous);
  for (const int ordinal : {from_device, to_device}) drain(device::device(ordinal));
  perform(copy, current.legacy_stream, Timing::synchronous);
  complete(current.legacy_stream);
}

// No node stands for a copy between devices.
template <class Describe>
cudaError_t queued_between_devices(cudaStream_t stream, Describe describe, const char* name = __builtin_FUNCTION()) {
  return queued(
      stream,
      [&](Context& current) {
        refuse_capture_of(*stream_of(stream), "a copy between devices: use cudaMemcpyAsync");
        return describe(current);
      },
      name);
}

// Each set of attributes holds from its index up to the next one's.
void check_batch(size_t count, std::span<const cudaMemcpyAttributes> attributes, const size_t* firsts) {
  if (attributes.empty() || firsts[0] != 0) fail(cudaErrorInvalidValue, "the batch's first copy has no attributes");
  for (size_t index = 0; index < attributes.size(); ++index) {
    if (firsts[index] >= count || (index != 0 && firsts[index] <= firsts[index - 1]))
      fail(cudaErrorInvalidValue, "attrsIdxs must rise, and stay below the count of {} copies", count);
    const cudaMemcpySrcAccessOrder order = attributes[index].srcAccessOrder;
    if (order < cudaMemcpySrcAccessOrderStream || order > cudaMemcpySrcAccessOrderAny)
      fail(cudaErrorInvalidValue, "{} is no cudaMemcpySrcAccessOrder", int{order});
    check_flags(attributes[index].flags, 1);
  }
}

Timing timing_of(cudaMemcpySrcAccessOrder order) {
  return order == cudaMemcpySrcAccessOrderStream ? Timing::reads_in_order
         : order == cudaMemcpySrcAccessOrderAny  ? Timing::reads_any_time
                                                 : Timing::reads_now;
}

Pitched in_symbol(Context& current, const void* symbol, size_t offset, size_t bytes, cudaMemcpyKind kind,
                  cudaMemcpyKind usual_kind) {
  if (bytes == 0) return {};
  const ptx::Variable& variable = current.modules.variable(symbol);
  if (offset > variable.size || bytes > variable.size - offset) {
    fail(cudaErrorInvalidValue, "{} bytes at offset {} overrun {}, which has {}", bytes, offset,
         ptx::readable_name(variable.name), variable.size);
  }
  if (kind != usual_kind && kind != cudaMemcpyDeviceToDevice && kind != cudaMemcpyDefault) {
    fail(cudaErrorInvalidMemcpyDirection, "the kind of copy puts the symbol on the host");
  }
  return {pointer_to(variable.address + offset)};
}

auto to_symbol(const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return [=](Context& current) { return copy_to_symbol(current, symbol, from, bytes, offset, kind); };
}

auto from_symbol(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return [=](Context& current) { return copy_from_symbol(current, to, symbol, bytes, offset, kind); };
}

auto filling(cudaPitchedPtr place, int value, cudaExtent extent) {
  return [=](Context&) {
    const device::Volume volume{extent.width, extent.height, extent.depth};
    return Fill{
        volume.is_one_row() ? Pitched{place.ptr, place.pitch} : slices(place, {}, volume, cudaErrorInvalidValue),
        volume, static_cast<uint8_t>(value)};
  };
}

// A node fills rows at one pitch, so slices with gaps between them take a node each.
void capture_slices(const Fill& whole, const device::StreamPtr& stream) {
  action_for(whole);
  const auto& [to, volume, value, element_bytes] = whole;
  const auto add = [&](size_t slice, size_t pitch, device::Volume part) {
    enqueue(stream, action_for(Fill{{to.origin() + slice * to.slice_pitch, pitch}, part, value}));
  };
  if (to.slice_pitch != to.row_pitch * volume.height) {
    for (size_t slice = 0; slice < volume.depth; ++slice) add(slice, to.row_pitch, {volume.width, volume.height});
  } else if (to.row_pitch != volume.width) {
    add(0, to.row_pitch, {volume.width, volume.height * volume.depth});
  } else {
    add(0, 0, {volume.bytes()});
  }
}

}  // namespace

Pitched runtime::plain_rows(const void* start, size_t pitch, device::Volume volume) {
  return slices({const_cast<void*>(start), pitch}, {}, volume, cudaErrorInvalidPitchValue);
}

Copy runtime::copy_to_symbol(Context& current, const void* symbol, const void* from, size_t bytes, size_t offset,
                             cudaMemcpyKind kind) {
  return {in_symbol(current, symbol, offset, bytes, kind, cudaMemcpyHostToDevice), {from}, {bytes}, kind};
}

Copy runtime::copy_from_symbol(Context& current, void* to, const void* symbol, size_t bytes, size_t offset,
                               cudaMemcpyKind kind) {
  return {{to}, in_symbol(current, symbol, offset, bytes, kind, cudaMemcpyDeviceToHost), {bytes}, kind};
}

Copy runtime::copy_of(const cudaMemcpy3DParms* parameters) {
  const cudaMemcpy3DParms& p = required(parameters, "the parameters");
  Copy copy{.volume = {p.extent.width, p.extent.height, p.extent.depth}, .kind = p.kind};
  if (copy.volume.is_empty()) return copy;
  if (!p.srcArray == !p.srcPtr.ptr || !p.dstArray == !p.dstPtr.ptr)
    fail(cudaErrorInvalidValue, "each side needs either an array or a pointer");
  // With an array on either side, the width counts its elements.
  size_t from_element = 0, to_element = 0;
  if (p.srcArray) std::tie(copy.from, from_element) = locate_in_array(p.srcArray, p.srcPos, p.extent);
  if (p.dstArray) std::tie(copy.to, to_element) = locate_in_array(p.dstArray, p.dstPos, p.extent);
  if (p.srcArray && p.dstArray && from_element != to_element)
    fail(cudaErrorInvalidValue, "the arrays' elements differ in size");
  const size_t element = std::max({from_element, to_element, size_t{1}});
  copy.volume.width *= element;
  if (!p.srcArray) copy.from = slices(p.srcPtr, p.srcPos, copy.volume, cudaErrorInvalidPitchValue, element);
  if (!p.dstArray) copy.to = slices(p.dstPtr, p.dstPos, copy.volume, cudaErrorInvalidPitchValue, element);
  return copy;
}

cudaMemcpy3DParms runtime::parameters_of(const Copy& copy) {
  const auto& [to, from, volume, kind] = copy;
  cudaMemcpy3DParms result{.extent = {volume.width, volume.height, volume.depth}, .kind = kind};
  const auto describe = [&](const Pitched& side, cudaArray_t& array, cudaPos& position, cudaPitchedPtr& rows) {
    position = side.position;
    if (side.array) {
      array = const_cast<cudaArray_t>(side.array);
      const size_t texel = texel_bytes(array_of(array).format);
      position.x /= texel;
      result.extent.width = volume.width / texel;
      return;
    }
    const size_t pitch = side.row_pitch;
    rows = {const_cast<char*>(side.origin()), pitch, 0, pitch == 0 ? 0 : side.slice_pitch / pitch};
  };
  describe(from, result.srcArray, result.srcPos, result.srcPtr);
  describe(to, result.dstArray, result.dstPos, result.dstPtr);
  return result;
}

cudaError_t cudaMemcpy(void* dst, const void* src, size_t count, cudaMemcpyKind kind) {
  return now(linear(dst, src, count, kind));
}

cudaError_t cudaMemcpyAsync(void* dst, const void* src, size_t count, cudaMemcpyKind kind, cudaStream_t stream) {
  return queued(stream, linear(dst, src, count, kind));
}

cudaError_t cudaMemcpy2D(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                         cudaMemcpyKind kind) {
  return now(planar(dst, dpitch, src, spitch, width, height, kind));
}

cudaError_t cudaMemcpy2DAsync(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                              cudaMemcpyKind kind, cudaStream_t stream) {
  return queued(stream, planar(dst, dpitch, src, spitch, width, height, kind));
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* p) {
  return now([&](Context&) { return copy_of(p); });
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* p, cudaStream_t stream) {
  return queued(stream, [&](Context&) { return copy_of(p); });
}

cudaError_t cudaMemcpyPeer(void* dst, int dstDevice, const void* src, int srcDevice, size_t count) {
  return api_call([&](Context& current) {
    copy_between_devices(current, between_devices(dst, dstDevice, src, srcDevice, count)(current), dstDevice,
                         srcDevice);
  });
}

cudaError_t cudaMemcpyPeerAsync(void* dst, int dstDevice, const void* src, int srcDevice, size_t count,
                                cudaStream_t stream) {
  return queued_between_devices(stream, between_devices(dst, dstDevice, src, srcDevice, count));
}

cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms* p) {
  return api_call([&](Context& current) {
    const Copy copy = between_devices(p);
    copy_between_devices(current, copy, p->dstDevice, p->srcDevice);
  });
}

cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms* p, cudaStream_t stream) {
  return queued_between_devices(stream, [&](Context&) { return between_devices(p); });
}

cudaError_t cudaMemcpyBatchAsync(void* const* dsts, const void* const* srcs, const size_t* sizes, size_t count,
                                 cudaMemcpyAttributes* attrs, size_t* attrsIdxs, size_t numAttrs, cudaStream_t stream) {
  return api_call([&](Context&) {
    const device::StreamPtr found = stream_of(stream);
    if (found->is_legacy) fail(cudaErrorInvalidValue, "a batch cannot use the legacy default stream");
    if (is_capturing(*found))
      fail(cudaErrorStreamCaptureUnsupported, "the stream is being captured, and a graph cannot hold a batch");
    if (!dsts || !srcs || !sizes || !attrs || !attrsIdxs)
      fail(cudaErrorInvalidValue, "one of the lists is a null pointer");
    check_batch(count, {attrs, numAttrs}, attrsIdxs);
    // As on a GPU, the copies before a bad one are made.
    for (size_t index = 0, set = 0; index < count; ++index) {
      if (set + 1 < numAttrs && index == attrsIdxs[set + 1]) ++set;
      if (sizes[index] == 0) fail(cudaErrorInvalidValue, "copy {} of the batch is empty", index);
      perform(Copy{{dsts[index]}, {srcs[index]}, {sizes[index]}}, found, timing_of(attrs[set].srcAccessOrder));
    }
  });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* src, size_t count, size_t offset, cudaMemcpyKind kind) {
  return now(to_symbol(symbol, src, count, offset, kind));
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* src, size_t count, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
  return queued(stream, to_symbol(symbol, src, count, offset, kind));
}

cudaError_t cudaMemcpyFromSymbol(void* dst, const void* symbol, size_t count, size_t offset, cudaMemcpyKind kind) {
  return now(from_symbol(dst, symbol, count, offset, kind));
}

cudaError_t cudaMemcpyFromSymbolAsync(void* dst, const void* symbol, size_t count, size_t offset, cudaMemcpyKind kind,
                                      cudaStream_t stream) {
  return queued(stream, from_symbol(dst, symbol, count, offset, kind));
}

cudaError_t cudaMemset(void* devPtr, int value, size_t count) { return now(filling({devPtr}, value, {count, 1, 1})); }

cudaError_t cudaMemsetAsync(void* devPtr, int value, size_t count, cudaStream_t stream) {
  return queued(stream, filling({devPtr}, value, {count, 1, 1}));
}

cudaError_t cudaMemset2D(void* devPtr, size_t pitch, int value, size_t width, size_t height) {
  return now(filling({devPtr, pitch}, value, {width, height, 1}));
}

cudaError_t cudaMemset2DAsync(void* devPtr, size_t pitch, int value, size_t width, size_t height, cudaStream_t stream) {
  return queued(stream, filling({devPtr, pitch}, value, {width, height, 1}));
}

cudaError_t cudaMemset3D(cudaPitchedPtr pitchedDevPtr, int value, cudaExtent extent) {
  return now(filling(pitchedDevPtr, value, extent));
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr pitchedDevPtr, int value, cudaExtent extent, cudaStream_t stream) {
  return api_call([&](Context& current) {
    const Fill fill = filling(pitchedDevPtr, value, extent)(current);
    const device::StreamPtr found = stream_of(stream);
    if (!fill.volume.is_empty() && extent.depth > 1 && is_capturing(*found)) return capture_slices(fill, found);
    perform(fill, found, Timing::asynchronous);
  });
}
