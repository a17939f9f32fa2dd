// The handle, and the descriptor of the routines that take plain arrays.
#include <fmt/ranges.h>

#include <algorithm>

#include "libraries/cusparse/call.hpp"

namespace anywarp::libraries::sparse {

void Call::compute(void* result, cudaDataType type, const std::function<AnyNumber(const Memory&)>& work) const {
  const bool on_device = has_device_factors();
  require_scalar(result, on_device, "the result", invalid_value);
  enqueue([=](const Memory& memory) {
    store_number(on_device ? memory.locate(result, {}, element_size(type), Use::write) : result, type, work(memory));
  });
  if (!on_device && !is_captured(context.stream)) expect_success(cudaStreamSynchronize(context.stream));
}

DenseMatrix DenseMatrix::after(cusparseOperation_t operation) const {
  require_operation(operation, type);
  DenseMatrix turned = *this;
  if (operation == CUSPARSE_OPERATION_NON_TRANSPOSE) return turned;
  std::swap(turned.rows, turned.columns);
  turned.order = order == CUSPARSE_ORDER_ROW ? CUSPARSE_ORDER_COL : CUSPARSE_ORDER_ROW;
  turned.is_conjugated = operation == CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE;
  return turned;
}

void require_operation(cusparseOperation_t operation, cudaDataType type) {
  require_one_of(operation, 0, CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE, "cusparseOperation_t");
  if (operation == CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE && type != CUDA_C_32F && type != CUDA_C_64F)
    fail(invalid_value, "real numbers have no conjugate transpose");
}

bool is_blas_type(cudaDataType type) {
  return type == CUDA_R_32F || type == CUDA_R_64F || type == CUDA_C_32F || type == CUDA_C_64F;
}

void require_types(bool are_supported, std::initializer_list<cudaDataType> types) {
  if (are_supported) return;
  const std::vector<int> numbers(types.begin(), types.end());
  if (std::ranges::count(types, CUDA_C_16F) + std::ranges::count(types, CUDA_C_16BF) > 0)
    refuse(not_supported, "complex numbers of 16 bits are not supported");
  fail(not_supported, "the cudaDataTypes {} do not go together in this operation",
       fmt::format("{}", fmt::join(numbers, ", ")));
}

void require_format(const SparseMatrix& matrix, std::initializer_list<cusparseFormat_t> formats) {
  if (std::ranges::count(formats, matrix.format) == 0)
    fail(not_supported, "this operation does not take a matrix of cusparseFormat_t {}", int{matrix.format});
}

namespace {

struct StatusWords {
  const char *name, *text;
};

StatusWords words_for(cusparseStatus_t status) {
#define STATUS(name, text)         \
  {                                \
    "CUSPARSE_STATUS_" #name, text \
  }
  constexpr StatusWords all[] = {STATUS(SUCCESS, "success"),
                                 STATUS(NOT_INITIALIZED, "initialization error"),
                                 STATUS(ALLOC_FAILED, "out of memory"),
                                 STATUS(INVALID_VALUE, "invalid value"),
                                 STATUS(ARCH_MISMATCH, "architecture mismatch"),
                                 STATUS(MAPPING_ERROR, "texture memory mapping error"),
                                 STATUS(EXECUTION_FAILED, "kernel launch failure"),
                                 STATUS(INTERNAL_ERROR, "internal error"),
                                 STATUS(MATRIX_TYPE_NOT_SUPPORTED, "matrix type not supported"),
                                 STATUS(ZERO_PIVOT, "zero pivot"),
                                 STATUS(NOT_SUPPORTED, "operation not supported"),
                                 STATUS(INSUFFICIENT_RESOURCES, "insufficient resources")};
#undef STATUS
  if (static_cast<size_t>(status) < std::size(all)) return all[status];
  return {"unrecognized error code", "unrecognized error code"};
}

void create_handle(cusparseHandle_t* handle) {
  start_library();
  create(handle);
}

void destroy_handle(cusparseHandle_t handle) {
  if (handle && may_allocate()) wait_for_device();
  delete handle;
}

void get_version(Call, int* version) { required(version, "the result") = CUSPARSE_VERSION; }
void get_property(libraryPropertyType part, int* value) {
  required(value, "the result") = version_part(CUSPARSE_VERSION, part);
}
void set_stream(Call call, cudaStream_t stream) { call.context.stream = stream; }
void get_stream(Call call, cudaStream_t* stream) { required(stream, "the result") = call.context.stream; }
void get_pointer_mode(Call call, cusparsePointerMode_t* mode) {
  required(mode, "the result") = call.context.pointer_mode;
}
void set_pointer_mode(Call call, cusparsePointerMode_t mode) {
  require_one_of(mode, 0, CUSPARSE_POINTER_MODE_DEVICE, "cusparsePointerMode_t");
  call.context.pointer_mode = mode;
}

template <class Choice, Choice cusparseMatDescr::* Member, int Last>
void set_choice(cusparseMatDescr_t kind, Choice choice) {
  require_one_of(choice, 0, Last, "choice");
  required(kind, "the descriptor").*Member = choice;
}

}  // namespace

extern "C" const char* cusparseGetErrorName(cusparseStatus_t status) { return words_for(status).name; }
extern "C" const char* cusparseGetErrorString(cusparseStatus_t status) { return words_for(status).text; }

ENTRY(Create, 0, create_handle)
ENTRY(Destroy, 0, destroy_handle)
ENTRY(GetVersion, 1, get_version)
ENTRY(GetProperty, 1, get_property)
ENTRY(SetStream, 1, set_stream)
ENTRY(GetStream, 1, get_stream)
ENTRY(SetPointerMode, 1, set_pointer_mode)
ENTRY(GetPointerMode, 1, get_pointer_mode)
ENTRY(CreateMatDescr, 0, create<cusparseMatDescr>)
ENTRY(DestroyMatDescr, 0, destroy<cusparseMatDescr>)

#define CHOICE(Name, member, last)                                                                        \
  ENTRY(SetMat##Name, 1, set_choice<decltype(cusparseMatDescr::member), &cusparseMatDescr::member, last>) \
  extern "C" decltype(cusparseMatDescr::member) cusparseGetMat##Name(cusparseMatDescr_t kind) {           \
    return (kind ? *kind : cusparseMatDescr{}).member;                                                    \
  }
CHOICE(Type, type, CUSPARSE_MATRIX_TYPE_TRIANGULAR)
CHOICE(FillMode, half, CUSPARSE_FILL_MODE_UPPER)
CHOICE(DiagType, diagonal, CUSPARSE_DIAG_TYPE_UNIT)
CHOICE(IndexBase, base, CUSPARSE_INDEX_BASE_ONE)

}  // namespace anywarp::libraries::sparse
