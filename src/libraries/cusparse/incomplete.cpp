// Incomplete LU and Cholesky factorisations without fill.
#include "libraries/cusparse/call.hpp"
#include "libraries/sparse/fixed_pattern.hpp"

namespace anywarp::libraries::sparse {

struct IncompleteInfo {
  bool is_analysed = false;
  std::shared_ptr<int64_t> zero_pivot = std::make_shared<int64_t>(-1);  // With the matrix's base.
  std::optional<std::pair<Factor, Factor>> boost;
};

}  // namespace anywarp::libraries::sparse

struct csrilu02Info : anywarp::libraries::sparse::IncompleteInfo {};
struct csric02Info : anywarp::libraries::sparse::IncompleteInfo {};

namespace anywarp::libraries::sparse {
namespace {

#define INCOMPLETE_STEP                                                                                          \
  Call call, int m, int count, cusparseMatDescr_t kind, [[maybe_unused]] const void *values, const int *offsets, \
      const int *indices, IncompleteInfo *info
#define SQUARE                                           \
  (require_at_least(std::min(m, count), 1, "each size"), \
   SparseMatrix::csr(m, m, count, offsets, indices, require_general(kind)))

void size_incomplete([[maybe_unused]] INCOMPLETE_STEP, int* bytes) {
  SQUARE;
  required(info, "info");
  required(bytes, "the buffer's size") = Call::buffer_bytes;
}

// `step` takes the memory and the pattern, and gives a row or -1.
void find_pivot(Call call, const SparseMatrix& a, IncompleteInfo* info, cusparseSolvePolicy_t policy, void* buffer,
                const std::function<int64_t(const Memory&, const FixedPattern&)>& step) {
  require_one_of(policy, 0, CUSPARSE_SOLVE_POLICY_USE_LEVEL, "cusparseSolvePolicy_t");
  call.finish(buffer, [=, pivot = required(info, "info").zero_pivot](const Memory& memory) {
    const int64_t row = step(memory, FixedPattern(a.rows, a.entries(memory)));
    *pivot = row < 0 ? -1 : row + a.base;
  });
}

void analyse_incomplete(INCOMPLETE_STEP, cusparseSolvePolicy_t policy, void* buffer) {
  find_pivot(call, SQUARE, info, policy, buffer,
             [](const Memory&, const FixedPattern& pattern) { return pattern.missing_pivot(); });
  info->is_analysed = true;
}

template <class T, bool IsCholesky>
void factorise_incomplete(INCOMPLETE_STEP, cusparseSolvePolicy_t policy, void* buffer) {
  if (!required(info, "info").is_analysed) fail(invalid_value, "the matrix has not been analysed");
  find_pivot(call, SQUARE, info, policy, buffer,
             [=, factors = info->boost](const Memory& memory, const FixedPattern& pattern) {
               auto* const entries = static_cast<Number<T>*>(memory.locate(values, {count}, sizeof(T), Use::update));
               if (IsCholesky) return pattern.factorise_cholesky(entries);
               std::optional<Boost> boost;
               if (factors) boost = {factors->first.value(memory).real(), factors->second.value(memory)};
               return pattern.factorise_lu(entries, boost);
             });
}

template <class T>
void set_boost(Call call, IncompleteInfo* info, int enables, const double* tolerance, const T* value) {
  required(info, "info").boost.reset();
  if (enables != 0)
    info->boost = {call.factor_at(tolerance, CUDA_R_64F, "tol"), call.factor_at(value, type_of<T>, "boost_val")};
}

// A zero pivot is an answer, not a failure.
cusparseStatus_t zero_pivot(const char* function, std::nullptr_t, cusparseHandle_t handle, IncompleteInfo* info,
                            int* position) {
  int64_t found = -1;
  const cusparseStatus_t status = enter(function, [&] {
    const Call call(handle);
    if (!required(info, "info").is_analysed) fail(invalid_value, "the matrix has not been analysed");
    call.await([&, pivot = info->zero_pivot](const Memory&) { found = *pivot; });
    call.compute(position, CUDA_R_32I, [=](const Memory&) { return static_cast<double>(found); });
  });
  return status == CUSPARSE_STATUS_SUCCESS && found >= 0 ? CUSPARSE_STATUS_ZERO_PIVOT : status;
}

}  // namespace

#define INCOMPLETE_INFO(Name, name)                  \
  ENTRY(Create##Name##Info, 0, create<name##Info>)   \
  ENTRY(Destroy##Name##Info, 0, destroy<name##Info>) \
  FORWARD(zero_pivot, cusparseX##name##_zeroPivot, 2, nullptr)
INCOMPLETE_INFO(Csrilu02, csrilu02)
INCOMPLETE_INFO(Csric02, csric02)

#define INCOMPLETE_STEPS(name, ...)             \
  ENTRY(name##_bufferSize, 8, size_incomplete)  \
  ENTRY(name##_analysis, 9, analyse_incomplete) \
  ENTRY(name, 9, factorise_incomplete<__VA_ARGS__>)
#define INCOMPLETE(X, T)                  \
  INCOMPLETE_STEPS(X##csrilu02, T, false) \
  INCOMPLETE_STEPS(X##csric02, T, true)   \
  ENTRY(X##csrilu02_numericBoost, 4, set_boost<T>)
EACH_TYPE(INCOMPLETE)

}  // namespace anywarp::libraries::sparse
