// SDDMM loads vectors along k, whose width it chooses without a look at the batch strides. A stride that they do not
// divide faults.
// options: -lcusparse
// engines: auto
// stderr: the batch strides of A and B must be multiples of 16 bytes
#include "sparse.cuh"

template <class T>
void test(int k, int gap, int start, int a_step, int b_step, cusparseOrder_t b_order = by_columns) {
  run_probes([=] {
    CHECK(cusparseCreate(&handle));
    T* const values = counting<T>(128) + start;
    const auto a = dense(2, k, values, by_rows, gap), b = dense(k, 3, values, b_order, gap);
    const auto c = compressed(2, 3, {0, 2, 3}, {0, 2, 1}, counting<T>(6));
    CHECK(cusparseDnMatSetStridedBatch(a, 2, a_step) || cusparseDnMatSetStridedBatch(b, 2, b_step));
    CHECK(cusparseCsrSetStridedBatch(c, 2, 0, 3));
    CHECK(cusparseSDDMM(handle, N, N, factor<T>(2), a, b, factor<T>(3), c, type_of<T>, CUSPARSE_SDDMM_ALG_DEFAULT,
                        workspace()));
    SHOW(label("size, k, gap, start, strides, order", sizeof(T), k, gap, start, a_step, b_step, b_order).c_str(),
         cudaDeviceSynchronize());
  });
}

int main() {
  test<float>(2, 0, 0, 4, 9);
  test<float>(2, 0, 0, 4, 9, by_rows);
  test<float>(3, 1, 0, 9, 13);
  test<float>(4, 0, 0, 10, 12);
  test<float>(4, 2, 0, 14, 18);
  test<float>(4, 0, 2, 10, 14);
  test<double>(2, 0, 0, 5, 6);
}

// recorded: NVIDIA H100 80GB HBM3, driver 580.178.04, nvcc 13.0.88, options -std=c++17 -arch=sm_90 --extended-lambda -lcusparse
