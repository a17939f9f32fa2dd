// C = alpha * A * B + beta * C in single precision.
#pragma once

#include "detail/scale.cuh"
#include "detail/sgemm_choice.cuh"
#include "detail/sgemm_fp32.cuh"
#include "detail/validate.cuh"
#ifdef __ANYWARP__
#include "detail/sgemm_cpu.cuh"
#endif

namespace anywarp::kernels {

enum class SgemmMethod {
  automatic,
  fp32,          // Fused multiply-adds, on any device.
  tensor_cores,  // Split operands or float64 on Hopper's tensor cores. Needs a build for sm_90a.
};

// The method that `automatic` takes on the current device, where A is m x k and B is k x n.
inline SgemmMethod sgemm_method([[maybe_unused]] Index m, [[maybe_unused]] Index n, [[maybe_unused]] Index k) {
  // The CPU device has tensor cores too, but they are slow.
  return !detail::on_cpu && detail::hopper::available() ? SgemmMethod::tensor_cores : SgemmMethod::fp32;
}

namespace detail {

// Kernels number the rows, columns and depth of a product in 32 bits, and its elements in 64.
inline constexpr Index max_sgemm_extent = 2'000'000'000;

template <class Use>
void with_sgemm_plan(BatchSize size, SgemmMethod method, Use use) {
  if (method == SgemmMethod::automatic) method = sgemm_method(size.rows, size.columns, size.depth);
#ifdef __ANYWARP__
  if (method == SgemmMethod::fp32) return use(CpuPlan{});
#else
  if (method == SgemmMethod::fp32) return with_fp32_plan(size, use);
#endif
  if (hopper::available()) return with_tensor_plan(size, use);
  throw Error(cudaErrorNotSupported,
              "sgemm: tensor_cores needs a device of compute capability 9.0 and -gencode=arch=compute_90a,code=sm_90a");
}

// A batch runs in the fewest equal parts that fit the rows of a grid.
inline Index part_of_batch(Index count) { return ceil_div(count, ceil_div(count, max_grid_y)); }

}  // namespace detail

// The most temporary device memory that such a call takes, in any layout; never more than max_workspace_bytes. `count`
// is that of a batch.
inline std::size_t sgemm_workspace_bytes(Index m, Index n, Index k, SgemmMethod method = SgemmMethod::automatic,
                                         Index count = 1) {
  if (m <= 0 || n <= 0 || k <= 0 || count <= 0) return 0;
  std::size_t bytes = 0;
  const auto make_room = [&](const auto& plan) { bytes = detail::greater(bytes, plan.workspace_bytes()); };
  const Index part = detail::part_of_batch(count);
  detail::with_sgemm_plan({m, n, k, part}, method, make_room);
  detail::with_sgemm_plan({n, m, k, part}, method, make_room);
  return bytes;
}

// `count` products of one shape. Product i takes the matrices that lie i strides after a, b and c, counted in elements.
// A stride of 0 gives every product the same A or B. No C may overlap another, or any A or B.
inline void sgemm_strided_batched(float alpha, Matrix<const float> a, Index a_stride, Matrix<const float> b,
                                  Index b_stride, float beta, Matrix<float> c, Index c_stride, Index count,
                                  cudaStream_t stream = nullptr, SgemmMethod method = SgemmMethod::automatic) {
  a = detail::validated("sgemm: A", a);
  b = detail::validated("sgemm: B", b);
  c = detail::validated("sgemm: C", c);
  if (a.columns != b.rows || c.rows != a.rows || c.columns != b.columns) {
    throw Error(cudaErrorInvalidValue,
                "sgemm: A is %lld x %lld, B is %lld x %lld and C is %lld x %lld: they must be M x K, K x N and M x N",
                a.rows, a.columns, b.rows, b.columns, c.rows, c.columns);
  }
  if (detail::greater(detail::greater(c.rows, c.columns), a.columns) > detail::max_sgemm_extent) {
    throw Error(cudaErrorInvalidValue, "sgemm: M, N and K are %lld, %lld and %lld: the limit is %lld each", c.rows,
                c.columns, a.columns, detail::max_sgemm_extent);
  }
  if (count < 0 || count > detail::max_sgemm_extent) {
    throw Error(cudaErrorInvalidValue, "sgemm: the batch has %lld products: it must have 0 to %lld", count,
                detail::max_sgemm_extent);
  }
  if (a_stride < 0 || b_stride < 0 || c_stride < 0) {
    throw Error(cudaErrorInvalidValue, "sgemm: the batch's strides are %lld, %lld and %lld: none may be negative",
                a_stride, b_stride, c_stride);
  }
  if (c.empty() || count == 0) return;
  if (detail::overlap<float>(c, c_stride, a, a_stride, count))
    throw Error(cudaErrorInvalidValue, "sgemm: C overlaps A");
  if (detail::overlap<float>(c, c_stride, b, b_stride, count))
    throw Error(cudaErrorInvalidValue, "sgemm: C overlaps B");
  if (detail::overlap_one_another<float>(c, c_stride, count)) {
    throw Error(cudaErrorInvalidValue, "sgemm: the batch's Cs, %lld elements apart, overlap one another", c_stride);
  }

  const detail::Batch batch =
      detail::with_row_major_c({{alpha, a, b.transposed(), beta, c}, count, a_stride, b_stride, c_stride});
  const Index part = detail::part_of_batch(count);
  for (Index first = 0; first < count; first += part) {
    const detail::Batch some = batch.part(first, part);
    if (alpha == 0 || a.columns == 0) {
      detail::launch_scale(some, stream);
    } else {
      detail::with_sgemm_plan(detail::size_of(some), method, [&](const auto& plan) { plan.run(some, stream); });
    }
  }
}

// Each matrix is a Matrix or mdspan in either layout, and C must not overlap A or B. As in BLAS, C is not read when
// beta is 0, nor are A and B when alpha is.
inline void sgemm(float alpha, Matrix<const float> a, Matrix<const float> b, float beta, Matrix<float> c,
                  cudaStream_t stream = nullptr, SgemmMethod method = SgemmMethod::automatic) {
  sgemm_strided_batched(alpha, a, 0, b, 0, beta, c, 0, 1, stream, method);
}

}  // namespace anywarp::kernels
