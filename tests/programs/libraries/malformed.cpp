// Gives the routine that the first argument names a 3 by 3 matrix with the fault that the second names.
#include <cuda_runtime.h>
#include <cusolverSp.h>

#include <cstdio>
#include <string>
#include <vector>

template <class T>
T* managed(const std::vector<T>& values) {
  T* pointer;
  cudaMallocManaged(&pointer, values.size() * sizeof(T));
  std::copy(values.begin(), values.end(), pointer);
  return pointer;
}

int main(int, char** words) {
  const std::string routine = words[1], fault = words[2];
  int *const offsets = managed<int>({0, 2, 3, 5}), *const indices = managed<int>({0, 2, 1, 0, 2}), found;
  int* const rows = managed<int>({0, 0, 1, 2, 2});
  float *const values = managed<float>({4, 1, 5, 1, 6}), *x = managed(std::vector<float>(9, 1)), one = 1;
  float *const y = managed(std::vector<float>(9)), *const buffer = managed(std::vector<float>(64));
  if (fault == "far") indices[3] = 1 << 30;
  if (fault == "negative") indices[1] = -1;
  if (fault == "backwards") offsets[2] = 1;
  if (fault == "long") offsets[3] = 7;
  if (fault == "unsorted") std::swap(indices[3], indices[4]);
  if (fault == "unwritten") cudaMalloc(&x, 9 * sizeof(float));

  cusparseHandle_t handle;
  cusolverSpHandle_t solver;
  cusparseMatDescr_t kind;
  cusparseSpMatDescr_t a;
  cusparseDnVecDescr_t in, out;
  cusparseDnMatDescr_t dense;
  cusparseSpSVDescr_t plan;
  csrilu02Info_t info;
  constexpr auto width = CUSPARSE_INDEX_32I;
  cusparseCreate(&handle), cusolverSpCreate(&solver), cusparseCreateMatDescr(&kind);
  cusparseSpSV_createDescr(&plan), cusparseCreateCsrilu02Info(&info);
  cusparseCreateCsr(&a, 3, 3, 5, offsets, indices, values, width, width, {}, CUDA_R_32F);
  if (routine == "coo") cusparseCreateCoo(&a, 3, 3, 5, rows, indices, values, width, {}, CUDA_R_32F);
  if (routine == "bsr")
    cusparseCreateBsr(&a, 3, 3, 5, 1, 1, offsets, indices, values, width, width, {}, CUDA_R_32F, CUSPARSE_ORDER_ROW);
  cusparseCreateDnVec(&in, 3, x, CUDA_R_32F), cusparseCreateDnVec(&out, 3, y, CUDA_R_32F);
  cusparseCreateDnMat(&dense, 3, 3, 3, y, CUDA_R_32F, CUSPARSE_ORDER_COL);
  const int status =
      routine == "dense"      ? cusparseSparseToDense(handle, a, dense, {}, buffer)
      : routine == "triangle" ? cusparseSpSV_analysis(handle, {}, &one, a, in, out, CUDA_R_32F, {}, plan, buffer)
      : routine == "ilu" ? cusparseScsrilu02_analysis(handle, 3, 5, kind, values, offsets, indices, info, {}, buffer)
      : routine == "host"
          ? int{cusolverSpScsrlsvluHost(solver, 3, 5, kind, values, offsets, indices, x, 0, 0, y, &found)}
      : routine == "cholesky"
          ? int{cusolverSpScsrlsvchol(solver, 3, 5, kind, values, offsets, indices, x, 0, 0, y, &found)}
          : int{cusparseSpMV(handle, {}, &one, a, in, &one, out, CUDA_R_32F, {}, buffer)};
  printf("%d %s\n", status, cudaGetErrorName(cudaDeviceSynchronize()));
}
