#include "libraries/cublasLt/descriptors.hpp"

#include <cstring>
#include <memory>
#include <span>

#include "libraries/matrix/arguments.hpp"

struct cublasLtContext {};

namespace anywarp::libraries {
namespace {

using Bytes = std::span<std::byte>;

Bytes bytes_of(auto& member) { return std::as_writable_bytes(std::span(&member, 1)); }

[[noreturn]] void refuse_attribute(int attribute) {
  refuse(CUBLAS_STATUS_INVALID_VALUE, "attribute {} is unknown, or not supported on the CPU", attribute);
}

Bytes find(Description& product, cublasLtMatmulDescAttributes_t attribute) {
  switch (attribute) {
    case CUBLASLT_MATMUL_DESC_COMPUTE_TYPE: return bytes_of(product.compute);
    case CUBLASLT_MATMUL_DESC_SCALE_TYPE: return bytes_of(product.scale);
    case CUBLASLT_MATMUL_DESC_POINTER_MODE: return bytes_of(product.pointer_mode);
    case CUBLASLT_MATMUL_DESC_TRANSA: return bytes_of(product.transa);
    case CUBLASLT_MATMUL_DESC_TRANSB: return bytes_of(product.transb);
    case CUBLASLT_MATMUL_DESC_EPILOGUE: return bytes_of(product.epilogue);
    case CUBLASLT_MATMUL_DESC_BIAS_POINTER: return bytes_of(product.bias);
    case CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE: return bytes_of(product.bias_step);
    case CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE: return bytes_of(product.bias_type);
    case CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER: return bytes_of(product.auxiliary);
    case CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD: return bytes_of(product.auxiliary_stride);
    case CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE: return bytes_of(product.auxiliary_step);
    default: break;
  }
  refuse_attribute(attribute);
}

Bytes find(Layout& layout, cublasLtMatrixLayoutAttribute_t attribute) {
  switch (attribute) {
    case CUBLASLT_MATRIX_LAYOUT_TYPE: return bytes_of(layout.type);
    case CUBLASLT_MATRIX_LAYOUT_ORDER: return bytes_of(layout.order);
    case CUBLASLT_MATRIX_LAYOUT_ROWS: return bytes_of(layout.rows);
    case CUBLASLT_MATRIX_LAYOUT_COLS: return bytes_of(layout.columns);
    case CUBLASLT_MATRIX_LAYOUT_LD: return bytes_of(layout.stride);
    case CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT: return bytes_of(layout.count);
    case CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET: return bytes_of(layout.step);
    case CUBLASLT_MATRIX_LAYOUT_BATCH_MODE: return bytes_of(layout.batch_mode);
  }
  refuse_attribute(attribute);
}

Bytes find(TransformDescription& transform, cublasLtMatrixTransformDescAttributes_t attribute) {
  switch (attribute) {
    case CUBLASLT_MATRIX_TRANSFORM_DESC_SCALE_TYPE: return bytes_of(transform.scale);
    case CUBLASLT_MATRIX_TRANSFORM_DESC_POINTER_MODE: return bytes_of(transform.pointer_mode);
    case CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSA: return bytes_of(transform.transa);
    case CUBLASLT_MATRIX_TRANSFORM_DESC_TRANSB: return bytes_of(transform.transb);
  }
  refuse_attribute(attribute);
}

Bytes find(Preference& preference, cublasLtMatmulPreferenceAttributes_t attribute) {
  switch (attribute) {
    case CUBLASLT_MATMUL_PREF_SEARCH_MODE: return bytes_of(preference.search_mode);
    case CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES: return bytes_of(preference.workspace_bytes);
    case CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK: return bytes_of(preference.reduction_schemes);
    case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES: return bytes_of(preference.alignments[0]);
    case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES: return bytes_of(preference.alignments[1]);
    case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES: return bytes_of(preference.alignments[2]);
    case CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES: return bytes_of(preference.alignments[3]);
    case CUBLASLT_MATMUL_PREF_MAX_WAVES_COUNT: return bytes_of(preference.waves);
    case CUBLASLT_MATMUL_PREF_IMPL_MASK: return bytes_of(preference.implementations);
  }
  refuse_attribute(attribute);
}

void require_bytes(Bytes member, const void* value, size_t bytes) {
  required(static_cast<const char*>(value), "the buffer");
  if (bytes != member.size())
    fail(CUBLAS_STATUS_INVALID_VALUE, "the attribute has {} bytes, not {}", member.size(), bytes);
}

cublasStatus_t set(const char* function, auto* object, auto attribute, const void* value, size_t bytes) {
  return blas_call(function, [&] {
    const Bytes member = find(opened(object), attribute);
    require_bytes(member, value, bytes);
    std::memcpy(member.data(), value, bytes);
  });
}

cublasStatus_t get(const char* function, auto* object, auto attribute, void* value, size_t bytes, size_t* written) {
  return blas_call(function, [&] {
    const Bytes member = find(opened(object), attribute);
    if (written) *written = member.size();
    if (bytes == 0 && written) return;
    require_bytes(member, value, bytes);
    std::memcpy(value, member.data(), bytes);
  });
}

template <class Opaque>
cublasStatus_t initialise(const char* function, Opaque* object, Contents<Opaque> initial) {
  return blas_call(function, [&] { std::construct_at(&opened(object), initial); });
}

template <class Opaque>
cublasStatus_t create(const char* function, Opaque** object, Contents<Opaque> initial) {
  return blas_call(function, [&] {
    Opaque*& created = required(object, "the result");
    created = new Opaque;
    std::construct_at(&opened(created), initial);
  });
}

cublasStatus_t destroy(auto* object) {
  delete object;
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace

extern "C" {

cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle) {
  return blas_call(__func__, [&] {
    auto*& created = required(handle, "the result");
    start_blas(false);
    created = new cublasLtContext;
  });
}
cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) {
  return blas_call(__func__, [&] {
    delete &required(handle, "the handle");
    wait_for_device();
  });
}
size_t cublasLtGetVersion() { return CUBLAS_VERSION; }
size_t cublasLtGetCudartVersion() { return CUDART_VERSION; }
cublasStatus_t cublasLtGetProperty(libraryPropertyType part, int* value) {
  return blas_call(__func__, [&] { required(value, "the result") = version_part(part); });
}
const char* cublasLtGetStatusName(cublasStatus_t status) { return status_name(status); }
const char* cublasLtGetStatusString(cublasStatus_t status) { return status_text(status); }

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t* product, cublasComputeType_t compute,
                                        cudaDataType_t scale) {
  return create(__func__, product, {compute, scale});
}
cublasStatus_t cublasLtMatmulDescInit(cublasLtMatmulDesc_t product, cublasComputeType_t compute, cudaDataType_t scale) {
  return initialise(__func__, product, {compute, scale});
}
cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t product) { return destroy(product); }
cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t product, cublasLtMatmulDescAttributes_t attribute,
                                              const void* value, size_t bytes) {
  return set(__func__, product, attribute, value, bytes);
}
cublasStatus_t cublasLtMatmulDescGetAttribute(cublasLtMatmulDesc_t product, cublasLtMatmulDescAttributes_t attribute,
                                              void* value, size_t bytes, size_t* written) {
  return get(__func__, product, attribute, value, bytes, written);
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t* layout, cudaDataType type, uint64_t rows,
                                          uint64_t columns, int64_t ld) {
  return create(__func__, layout, {type, rows, columns, ld});
}
cublasStatus_t cublasLtMatrixLayoutInit(cublasLtMatrixLayout_t layout, cudaDataType type, uint64_t rows,
                                        uint64_t columns, int64_t ld) {
  return initialise(__func__, layout, {type, rows, columns, ld});
}
cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t layout) { return destroy(layout); }
cublasStatus_t cublasLtMatrixLayoutSetAttribute(cublasLtMatrixLayout_t layout,
                                                cublasLtMatrixLayoutAttribute_t attribute, const void* value,
                                                size_t bytes) {
  return set(__func__, layout, attribute, value, bytes);
}
cublasStatus_t cublasLtMatrixLayoutGetAttribute(cublasLtMatrixLayout_t layout,
                                                cublasLtMatrixLayoutAttribute_t attribute, void* value, size_t bytes,
                                                size_t* written) {
  return get(__func__, layout, attribute, value, bytes, written);
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t* preference) {
  return create(__func__, preference, {});
}
cublasStatus_t cublasLtMatmulPreferenceInit(cublasLtMatmulPreference_t preference) {
  return initialise(__func__, preference, {});
}
cublasStatus_t cublasLtMatmulPreferenceDestroy(cublasLtMatmulPreference_t preference) { return destroy(preference); }
cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t preference,
                                                    cublasLtMatmulPreferenceAttributes_t attribute, const void* value,
                                                    size_t bytes) {
  return set(__func__, preference, attribute, value, bytes);
}
cublasStatus_t cublasLtMatmulPreferenceGetAttribute(cublasLtMatmulPreference_t preference,
                                                    cublasLtMatmulPreferenceAttributes_t attribute, void* value,
                                                    size_t bytes, size_t* written) {
  return get(__func__, preference, attribute, value, bytes, written);
}

cublasStatus_t cublasLtMatrixTransformDescCreate(cublasLtMatrixTransformDesc_t* transform, cudaDataType scale) {
  return create(__func__, transform, {scale});
}
cublasStatus_t cublasLtMatrixTransformDescInit(cublasLtMatrixTransformDesc_t transform, cudaDataType scale) {
  return initialise(__func__, transform, {scale});
}
cublasStatus_t cublasLtMatrixTransformDescDestroy(cublasLtMatrixTransformDesc_t transform) {
  return destroy(transform);
}
cublasStatus_t cublasLtMatrixTransformDescSetAttribute(cublasLtMatrixTransformDesc_t transform,
                                                       cublasLtMatrixTransformDescAttributes_t attribute,
                                                       const void* value, size_t bytes) {
  return set(__func__, transform, attribute, value, bytes);
}
cublasStatus_t cublasLtMatrixTransformDescGetAttribute(cublasLtMatrixTransformDesc_t transform,
                                                       cublasLtMatrixTransformDescAttributes_t attribute, void* value,
                                                       size_t bytes, size_t* written) {
  return get(__func__, transform, attribute, value, bytes, written);
}
}

}  // namespace anywarp::libraries
