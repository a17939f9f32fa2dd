// A sparse vector with a dense one.
#include "libraries/cusparse/call.hpp"

namespace anywarp::libraries::sparse {
namespace {

struct Pair {
  SparseMatrix x;
  DenseMatrix y;

  Pair(cusparseConstSpVecDescr_t sparse, cusparseConstDnVecDescr_t dense)
      : x(required(sparse, "x")), y(required(dense, "y")) {
    require_shape(y, x.rows, 1, "y");
    const bool is_short = x.type == CUDA_R_16F || x.type == CUDA_R_16BF || x.type == CUDA_R_8I;
    require_types(x.type == y.type && (is_blas_type(x.type) || is_short), {x.type, y.type});
  }

  cudaDataType factor_type() const { return is_blas_type(x.type) ? x.type : CUDA_R_32F; }

  // `action` takes an entry of x and y's element at its index. No other element of y is touched.
  void for_each(const Memory& memory, Use of_x, Use of_y,
                const std::function<void(AnyNumber& entry, AnyNumber& element)>& action) const {
    const size_t size = element_size(x.type);
    const Indices places(memory, x.outer, x.stored, x.base);
    auto* entry = static_cast<char*>(memory.locate(x.values, {x.stored}, size, of_x));
    for (int64_t at = 0; at < x.stored; ++at, entry += size) {
      void* const element =
          memory.locate(y.stored(0).advanced(places.below(x.rows, at, "vector")).data, {}, size, of_y);
      AnyNumber first = load_number(entry, x.type), second = load_number(element, y.type);
      action(first, second);
      if (of_x != Use::read) store_number(entry, x.type, first);
      if (of_y != Use::read) store_number(element, y.type, second);
    }
  }
};

void gather(Call call, cusparseConstDnVecDescr_t y, cusparseSpVecDescr_t x) {
  call.enqueue([pair = Pair(x, y)](const Memory& memory) {
    pair.for_each(memory, Use::write, Use::read, [](AnyNumber& entry, AnyNumber element) { entry = element; });
  });
}

void scatter(Call call, cusparseConstSpVecDescr_t x, cusparseDnVecDescr_t y) {
  call.enqueue([pair = Pair(x, y)](const Memory& memory) {
    pair.for_each(memory, Use::read, Use::write, [](AnyNumber entry, AnyNumber& element) { element = entry; });
  });
}

void axpby(Call call, const void* alpha, cusparseConstSpVecDescr_t x, const void* beta, cusparseDnVecDescr_t y) {
  const Pair pair(x, y);
  call.enqueue([=, scale = call.factor_at(alpha, pair.factor_type(), "alpha"),
                keep = call.factor_at(beta, pair.factor_type(), "beta")](const Memory& memory) {
    with_arithmetic(pair.factor_type(), [&]<class T>(T) {
      const T by = as<T>(scale.value(memory)), kept = as<T>(keep.value(memory));
      Elements<T> entries(memory, pair.x.value_array(), Use::read), sums(memory, pair.y.stored(0), use_with(kept));
      const Indices places(memory, pair.x.outer, pair.x.stored, pair.x.base);
      for (int64_t i = 0; i < pair.y.rows; ++i) sums(i, 0) = kept == T{} ? T{} : kept * sums(i, 0);
      for (int64_t at = 0; at < pair.x.stored; ++at)
        sums(places.below(pair.y.rows, at, "vector"), 0) += by * entries(at, 0);
      sums.store();
    });
  });
}

void rotate(Call call, const void* c, const void* s, cusparseSpVecDescr_t x, cusparseDnVecDescr_t y) {
  const Pair pair(x, y);
  call.enqueue([=, first = call.factor_at(c, pair.factor_type(), "c"),
                second = call.factor_at(s, pair.factor_type(), "s")](const Memory& memory) {
    const AnyNumber cosine = first.value(memory), sine = second.value(memory);
    pair.for_each(memory, Use::update, Use::update, [&](AnyNumber& entry, AnyNumber& element) {
      std::tie(entry, element) = std::pair(cosine * entry + sine * element, cosine * element - sine * entry);
    });
  });
}

template <class Last>
void dot(Call call, cusparseOperation_t operation, cusparseConstSpVecDescr_t x, cusparseConstDnVecDescr_t y,
         const void* result, cudaDataType compute, Last last) {
  const Pair pair(x, y);
  require_operation(operation, x->type);
  if (operation == CUSPARSE_OPERATION_TRANSPOSE) fail(invalid_value, "a vector can be conjugated, but not transposed");
  require_types(compute == pair.factor_type() || (x->type == CUDA_R_8I && compute == CUDA_R_32I), {x->type, compute});
  Call::take_buffer(last);
  if constexpr (std::is_same_v<Last, size_t*>) return;
  call.compute(const_cast<void*>(result), compute, [=](const Memory& memory) {
    AnyNumber sum;
    pair.for_each(memory, Use::read, Use::read, [&](AnyNumber entry, AnyNumber element) {
      sum += (operation == CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE ? std::conj(entry) : entry) * element;
    });
    return sum;
  });
}

}  // namespace

ENTRY(Gather, 2, gather)
ENTRY(Scatter, 2, scatter)
ENTRY(Axpby, 4, axpby)
ENTRY(Rot, 4, rotate)
ENTRY(SpVV_bufferSize, 6, dot<size_t*>)
ENTRY(SpVV, 6, dot<void*>)

}  // namespace anywarp::libraries::sparse
