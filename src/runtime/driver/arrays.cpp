// Arrays, textures and pitched copies. The driver API describes them in other terms than the runtime's.
#include "runtime/driver/arrays.hpp"

#include <algorithm>

#include "runtime/array.hpp"
#include "runtime/driver/call.hpp"

using namespace anywarp;
using namespace anywarp::runtime;

namespace {

constexpr int first_packed_format = 0x50;  // Video and compressed formats begin here.

cudaArray_t as_array(CUarray array) { return reinterpret_cast<cudaArray_t>(array); }

cudaChannelFormatDesc channels_of(CUarray_format format, unsigned count) {
  const bool is_float = format == CU_AD_FORMAT_HALF || format == CU_AD_FORMAT_FLOAT;
  if (!is_float && (format % 8 < 1 || format % 8 > 3 || format > CU_AD_FORMAT_SIGNED_INT32))
    fail(format < first_packed_format ? cudaErrorInvalidValue : cudaErrorNotSupported,
         "array format {:#x} is not supported", int{format});
  if (count != 1 && count != 2 && count != 4) fail(cudaErrorInvalidValue, "{} channels: it must be 1, 2 or 4", count);
  const int bits = is_float ? format : 4 << format % 8;
  return {bits, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 2 ? bits : 0,
          is_float                             ? cudaChannelFormatKindFloat
          : format >= CU_AD_FORMAT_SIGNED_INT8 ? cudaChannelFormatKindSigned
                                               : cudaChannelFormatKindUnsigned};
}

// The runtime counts an array's width in texels.
size_t in_units(size_t bytes, CUarray array) {
  const size_t unit = array ? texel_bytes(array_of(as_array(array)).format) : 1;
  if (bytes % unit != 0) fail(cudaErrorInvalidValue, "{} bytes are no whole number of {}-byte texels", bytes, unit);
  return bytes / unit;
}

cudaMemcpyKind direction_of(CUmemorytype from, CUmemorytype to) {
  for (const CUmemorytype type : {from, to}) {
    if (type < CU_MEMORYTYPE_HOST || type > CU_MEMORYTYPE_UNIFIED)
      fail(cudaErrorInvalidValue, "{} is no CUmemorytype", int{type});
  }
  if (from == CU_MEMORYTYPE_UNIFIED || to == CU_MEMORYTYPE_UNIFIED) return cudaMemcpyDefault;
  if (from == CU_MEMORYTYPE_HOST) return to == CU_MEMORYTYPE_HOST ? cudaMemcpyHostToHost : cudaMemcpyHostToDevice;
  return to == CU_MEMORYTYPE_HOST ? cudaMemcpyDeviceToHost : cudaMemcpyDeviceToDevice;
}

cudaMemcpy3DParms translated(const CUDA_MEMCPY3D& copy) {
  CUarray from = copy.srcMemoryType == CU_MEMORYTYPE_ARRAY ? copy.srcArray : nullptr;
  CUarray to = copy.dstMemoryType == CU_MEMORYTYPE_ARRAY ? copy.dstArray : nullptr;
  const auto pitched = [&](CUmemorytype type, const void* host, CUdeviceptr address, size_t pitch, size_t rows) {
    if (type == CU_MEMORYTYPE_ARRAY) return cudaPitchedPtr{};
    return cudaPitchedPtr{type == CU_MEMORYTYPE_HOST ? const_cast<void*>(host) : pointer_to(address),
                          pitch != 0 ? pitch : copy.WidthInBytes, copy.WidthInBytes, rows != 0 ? rows : copy.Height};
  };
  return {as_array(from),
          {in_units(copy.srcXInBytes, from), copy.srcY, copy.srcZ},
          pitched(copy.srcMemoryType, copy.srcHost, copy.srcDevice, copy.srcPitch, copy.srcHeight),
          as_array(to),
          {in_units(copy.dstXInBytes, to), copy.dstY, copy.dstZ},
          pitched(copy.dstMemoryType, copy.dstHost, copy.dstDevice, copy.dstPitch, copy.dstHeight),
          {in_units(copy.WidthInBytes, from ? from : to), copy.Height, copy.Depth},
          direction_of(copy.srcMemoryType, copy.dstMemoryType)};
}

cudaMemcpy3DParms translated(const CUDA_MEMCPY2D& c) {
  return translated(CUDA_MEMCPY3D{.srcXInBytes = c.srcXInBytes,
                                  .srcY = c.srcY,
                                  .srcMemoryType = c.srcMemoryType,
                                  .srcHost = c.srcHost,
                                  .srcDevice = c.srcDevice,
                                  .srcArray = c.srcArray,
                                  .srcPitch = c.srcPitch,
                                  .srcHeight = c.srcY + c.Height,
                                  .dstXInBytes = c.dstXInBytes,
                                  .dstY = c.dstY,
                                  .dstMemoryType = c.dstMemoryType,
                                  .dstHost = c.dstHost,
                                  .dstDevice = c.dstDevice,
                                  .dstArray = c.dstArray,
                                  .dstPitch = c.dstPitch,
                                  .dstHeight = c.dstY + c.Height,
                                  .WidthInBytes = c.WidthInBytes,
                                  .Height = c.Height,
                                  .Depth = 1});
}

template <class Copy>
CUresult copy_box(const Copy* copy, std::optional<CUstream> stream, const char* name = __builtin_FUNCTION()) {
  cudaMemcpy3DParms box{};
  if (const CUresult status = driver_call([&] { box = translated(required(copy, "pCopy")); }, name)) return status;
  return stream ? forward(cudaMemcpy3DAsync, &box, *stream) : forward(cudaMemcpy3D, &box);
}

struct Resource {
  cudaResourceDesc description;
  cudaChannelFormatDesc format;
};

Resource translated(const CUDA_RESOURCE_DESC& given) {
  check_flags(given.flags, 0);
  Resource result{{static_cast<cudaResourceType>(given.resType)}};
  if (given.resType == CU_RESOURCE_TYPE_ARRAY) {
    result.format = array_of(result.description.res.array.array = as_array(given.res.array.hArray)).format;
  } else if (given.resType == CU_RESOURCE_TYPE_MIPMAPPED_ARRAY) {
    result.description.res.mipmap.mipmap = reinterpret_cast<cudaMipmappedArray_t>(given.res.mipmap.hMipmappedArray);
    result.format = levels_of(result.description.res.mipmap.mipmap)[0].format;
  } else if (given.resType == CU_RESOURCE_TYPE_LINEAR) {
    const auto& [start, format, channels, bytes] = given.res.linear;
    result.description.res.linear = {pointer_to(start), result.format = channels_of(format, channels), bytes};
  } else {
    const auto& [start, format, channels, width, height, pitch] = given.res.pitch2D;
    result.description.res.pitch2D = {pointer_to(start), result.format = channels_of(format, channels), width, height,
                                      pitch};
  }
  return result;
}

cudaTextureDesc translated(const CUDA_TEXTURE_DESC& given, const cudaChannelFormatDesc& format) {
  const bool reads_fractions =
      !(given.flags & CU_TRSF_READ_AS_INTEGER) && format.f != cudaChannelFormatKindFloat && format.x < 32;
  cudaTextureDesc result{.filterMode = static_cast<cudaTextureFilterMode>(given.filterMode),
                         .readMode = reads_fractions ? cudaReadModeNormalizedFloat : cudaReadModeElementType,
                         .sRGB = (given.flags & CU_TRSF_SRGB) != 0,
                         .normalizedCoords = (given.flags & CU_TRSF_NORMALIZED_COORDINATES) != 0,
                         .maxAnisotropy = given.maxAnisotropy,
                         .mipmapFilterMode = static_cast<cudaTextureFilterMode>(given.mipmapFilterMode),
                         .mipmapLevelBias = given.mipmapLevelBias,
                         .minMipmapLevelClamp = given.minMipmapLevelClamp,
                         .maxMipmapLevelClamp = given.maxMipmapLevelClamp,
                         .seamlessCubemap = (given.flags & CU_TRSF_SEAMLESS_CUBEMAP) != 0};
  for (int axis = 0; axis < 3; ++axis)
    result.addressMode[axis] = static_cast<cudaTextureAddressMode>(given.addressMode[axis]);
  std::ranges::copy(given.borderColor, result.borderColor);
  return result;
}

}  // namespace

cudaMemcpy3DParms runtime::runtimes_form(const CUDA_MEMCPY3D& copy) { return translated(copy); }

CUresult cuArray3DCreate(CUarray* pHandle, const CUDA_ARRAY3D_DESCRIPTOR* pAllocateArray) {
  const CUDA_ARRAY3D_DESCRIPTOR* wish = pAllocateArray;
  cudaChannelFormatDesc format{};
  const CUresult status = context_call([&](Context&) {
    const CUarray_format wanted = required(wish, "pAllocateArray").Format;
    format = channels_of(wanted, wish->NumChannels);
  });
  if (status != CUDA_SUCCESS) return status;
  return forward_in_context(cudaMalloc3DArray, reinterpret_cast<cudaArray_t*>(pHandle), &format,
                            cudaExtent{wish->Width, wish->Height, wish->Depth}, wish->Flags);
}

CUresult cuArrayCreate(CUarray* pHandle, const CUDA_ARRAY_DESCRIPTOR* pAllocateArray) {
  if (!pAllocateArray) return cuArray3DCreate(pHandle, nullptr);
  const auto& [width, height, format, channels] = *pAllocateArray;
  const CUDA_ARRAY3D_DESCRIPTOR flat{width, height, 0, format, channels};
  return cuArray3DCreate(pHandle, &flat);
}

CUresult cuArrayDestroy(CUarray hArray) {
  return hArray ? forward(cudaFreeArray, as_array(hArray)) : driver_call([] { array_of(nullptr); });
}

CUresult cuMemcpy2D(const CUDA_MEMCPY2D* pCopy) { return copy_box(pCopy, std::nullopt); }

CUresult cuMemcpy2DUnaligned(const CUDA_MEMCPY2D* pCopy) { return copy_box(pCopy, std::nullopt); }

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D* pCopy, CUstream hStream) { return copy_box(pCopy, hStream); }

CUresult cuMemcpy3D(const CUDA_MEMCPY3D* pCopy) { return copy_box(pCopy, std::nullopt); }

CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D* pCopy, CUstream hStream) { return copy_box(pCopy, hStream); }

CUresult cuTexObjectCreate(CUtexObject* pTexObject, const CUDA_RESOURCE_DESC* pResDesc,
                           const CUDA_TEXTURE_DESC* pTexDesc, const CUDA_RESOURCE_VIEW_DESC* pResViewDesc) {
  Resource resource{};
  cudaTextureDesc sampling{};
  const CUresult status = driver_call([&] {
    if (required(pResDesc, "pResDesc").resType == CU_RESOURCE_TYPE_ARRAY && !pResDesc->res.array.hArray)
      fail(cudaErrorInvalidValue, "the array is null");
    resource = translated(*pResDesc);
    sampling = translated(required(pTexDesc, "pTexDesc"), resource.format);
  });
  if (status != CUDA_SUCCESS) return status;
  return forward(cudaCreateTextureObject, pTexObject, &resource.description, &sampling,
                 reinterpret_cast<const cudaResourceViewDesc*>(pResViewDesc));
}

CUresult cuTexObjectDestroy(CUtexObject texObject) { return forward(cudaDestroyTextureObject, texObject); }

CUresult cuSurfObjectCreate(CUsurfObject* pSurfObject, const CUDA_RESOURCE_DESC* pResDesc) {
  Resource resource{};
  const CUresult status = driver_call([&] { resource = translated(required(pResDesc, "pResDesc")); });
  return status ? status : forward(cudaCreateSurfaceObject, pSurfObject, &resource.description);
}

CUresult cuSurfObjectDestroy(CUsurfObject surfObject) { return forward(cudaDestroySurfaceObject, surfObject); }
