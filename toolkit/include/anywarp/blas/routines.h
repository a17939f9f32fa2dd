/* The cuBLAS routines that take sizes. cublas_v2.h includes this once for each __BLAS_INT, with its __BLAS_NAME. */

#define __BLAS_ONE(name, ...) cublasStatus_t __BLAS_NAME(name)(cublasHandle_t handle, __VA_ARGS__);
/* The routines of the original BLAS have a second spelling. */
#define __BLAS_V2(name, ...) __BLAS_ONE(name, __VA_ARGS__) __BLAS_ONE(name##_v2, __VA_ARGS__)

/* Parameters that go together. */
#define __BLAS_IN(T, name) const T *name, __BLAS_INT name##_stride
#define __BLAS_OUT(T, name) T *name, __BLAS_INT name##_stride
#define __BLAS_IN_LIST(T, name) const T *const name[], __BLAS_INT name##_stride
#define __BLAS_OUT_LIST(T, name) T *const name[], __BLAS_INT name##_stride
#define __BLAS_ANY(pointer, name) pointer name, cudaDataType name##_type, __BLAS_INT name##_stride
#define __BLAS_SHAPE cublasOperation_t transa, cublasOperation_t transb, __BLAS_INT m, __BLAS_INT n, __BLAS_INT k
#define __BLAS_GEMV cublasOperation_t trans, __BLAS_INT m, __BLAS_INT n
#define __BLAS_HALF cublasFillMode_t uplo, __BLAS_INT n
#define __BLAS_TRIANGLE cublasFillMode_t uplo, cublasOperation_t trans, cublasDiagType_t diag
#define __BLAS_SIDE cublasSideMode_t side, __BLAS_TRIANGLE, __BLAS_INT m, __BLAS_INT n
#define __BLAS_RANK_K cublasFillMode_t uplo, cublasOperation_t trans, __BLAS_INT n, __BLAS_INT k
#define __BLAS_GROUPS(Factor)                                                                                     \
  const cublasOperation_t transa[], const cublasOperation_t transb[], const __BLAS_INT m[], const __BLAS_INT n[], \
      const __BLAS_INT k[], const Factor *alpha

#define __BLAS_TRANSFERS(verb)                                                                                       \
  cublasStatus_t __BLAS_NAME(verb##Vector)(__BLAS_INT n, __BLAS_INT size, __BLAS_IN(void, x), __BLAS_OUT(void, y));  \
  cublasStatus_t __BLAS_NAME(verb##VectorAsync)(__BLAS_INT n, __BLAS_INT size, __BLAS_IN(void, x),                   \
                                                __BLAS_OUT(void, y), cudaStream_t stream);                           \
  cublasStatus_t __BLAS_NAME(verb##Matrix)(__BLAS_INT rows, __BLAS_INT columns, __BLAS_INT size, __BLAS_IN(void, a), \
                                           __BLAS_OUT(void, b));                                                     \
  cublasStatus_t __BLAS_NAME(verb##MatrixAsync)(__BLAS_INT rows, __BLAS_INT columns, __BLAS_INT size,                \
                                                __BLAS_IN(void, a), __BLAS_OUT(void, b), cudaStream_t stream);
__BLAS_TRANSFERS(Set)
__BLAS_TRANSFERS(Get)

#define __BLAS_PRODUCTS(name, T)                                                                                     \
  __BLAS_ONE(name##Batched, __BLAS_SHAPE, const T* alpha, __BLAS_IN_LIST(T, a), __BLAS_IN_LIST(T, b), const T* beta, \
             __BLAS_OUT_LIST(T, c), __BLAS_INT count)                                                                \
  __BLAS_ONE(name##StridedBatched, __BLAS_SHAPE, const T* alpha, __BLAS_IN(T, a), long long a_step, __BLAS_IN(T, b), \
             long long b_step, const T* beta, __BLAS_OUT(T, c), long long c_step, __BLAS_INT count)
#define __BLAS_VECTOR_PRODUCTS(X, In, Factor, Out)                                                           \
  __BLAS_ONE(X##gemvBatched, __BLAS_GEMV, const Factor* alpha, __BLAS_IN_LIST(In, a), __BLAS_IN_LIST(In, x), \
             const Factor* beta, __BLAS_OUT_LIST(Out, y), __BLAS_INT count)                                  \
  __BLAS_ONE(X##gemvStridedBatched, __BLAS_GEMV, const Factor* alpha, __BLAS_IN(In, a), long long a_step,    \
             __BLAS_IN(In, x), long long x_step, const Factor* beta, __BLAS_OUT(Out, y), long long y_step,   \
             __BLAS_INT count)
#define __BLAS_GEMM(T) __BLAS_SHAPE, const T *alpha, __BLAS_IN(T, a), __BLAS_IN(T, b), const T *beta, __BLAS_OUT(T, c)
#define __BLAS_DOT(name, T) __BLAS_V2(name, __BLAS_INT n, __BLAS_IN(T, x), __BLAS_IN(T, y), T* result)
#define __BLAS_GER(name, T) \
  __BLAS_V2(name, __BLAS_INT m, __BLAS_INT n, const T* alpha, __BLAS_IN(T, x), __BLAS_IN(T, y), __BLAS_OUT(T, a))
#define __BLAS_ROT(name, T, Real, Sine) \
  __BLAS_V2(name, __BLAS_INT n, __BLAS_OUT(T, x), __BLAS_OUT(T, y), const Real* cosine, const Sine* sine)

/* `start` ends in sy or he. Some factors of the Hermitian routines are real. */
#define __BLAS_MIRRORED(start, T, Factor)                                                                              \
  __BLAS_V2(start##mv, __BLAS_HALF, const T* alpha, __BLAS_IN(T, a), __BLAS_IN(T, x), const T* beta, __BLAS_OUT(T, y)) \
  __BLAS_V2(start##r, __BLAS_HALF, const Factor* alpha, __BLAS_IN(T, x), __BLAS_OUT(T, a))                             \
  __BLAS_V2(start##r2, __BLAS_HALF, const T* alpha, __BLAS_IN(T, x), __BLAS_IN(T, y), __BLAS_OUT(T, a))                \
  __BLAS_V2(start##mm, cublasSideMode_t side, cublasFillMode_t uplo, __BLAS_INT m, __BLAS_INT n, const T* alpha,       \
            __BLAS_IN(T, a), __BLAS_IN(T, b), const T* beta, __BLAS_OUT(T, c))                                         \
  __BLAS_V2(start##rk, __BLAS_RANK_K, const Factor* alpha, __BLAS_IN(T, a), const Factor* beta, __BLAS_OUT(T, c))      \
  __BLAS_V2(start##r2k, __BLAS_RANK_K, const T* alpha, __BLAS_IN(T, a), __BLAS_IN(T, b), const Factor* beta,           \
            __BLAS_OUT(T, c))                                                                                          \
  __BLAS_ONE(start##rkx, __BLAS_RANK_K, const T* alpha, __BLAS_IN(T, a), __BLAS_IN(T, b), const Factor* beta,          \
             __BLAS_OUT(T, c))
/* `start` ends in s or h. */
#define __BLAS_COMPACT(start, T, Real)                                                                              \
  __BLAS_V2(start##bmv, __BLAS_HALF, __BLAS_INT k, const T* alpha, __BLAS_IN(T, a), __BLAS_IN(T, x), const T* beta, \
            __BLAS_OUT(T, y))                                                                                       \
  __BLAS_V2(start##pmv, __BLAS_HALF, const T* alpha, const T* packed, __BLAS_IN(T, x), const T* beta,               \
            __BLAS_OUT(T, y))                                                                                       \
  __BLAS_V2(start##pr, __BLAS_HALF, const Real* alpha, __BLAS_IN(T, x), T* packed)                                  \
  __BLAS_V2(start##pr2, __BLAS_HALF, const T* alpha, __BLAS_IN(T, x), __BLAS_IN(T, y), T* packed)
/* `end` is mv or sv. */
#define __BLAS_TRIANGULAR(X, end, T)                                                                    \
  __BLAS_V2(X##tr##end, __BLAS_TRIANGLE, __BLAS_INT n, __BLAS_IN(T, a), __BLAS_OUT(T, x))               \
  __BLAS_V2(X##tb##end, __BLAS_TRIANGLE, __BLAS_INT n, __BLAS_INT k, __BLAS_IN(T, a), __BLAS_OUT(T, x)) \
  __BLAS_V2(X##tp##end, __BLAS_TRIANGLE, __BLAS_INT n, const T* packed, __BLAS_OUT(T, x))

/* X and letter are the type's letter in both cases; norm begins the name of a function that gives a Real. */
#define __BLAS_ROUTINES(X, letter, norm, T, Real)                                                                     \
  __BLAS_V2(I##letter##amax, __BLAS_INT n, __BLAS_IN(T, x), __BLAS_INT* result)                                       \
  __BLAS_V2(I##letter##amin, __BLAS_INT n, __BLAS_IN(T, x), __BLAS_INT* result)                                       \
  __BLAS_V2(norm##asum, __BLAS_INT n, __BLAS_IN(T, x), Real* result)                                                  \
  __BLAS_V2(norm##nrm2, __BLAS_INT n, __BLAS_IN(T, x), Real* result)                                                  \
  __BLAS_V2(X##axpy, __BLAS_INT n, const T* alpha, __BLAS_IN(T, x), __BLAS_OUT(T, y))                                 \
  __BLAS_V2(X##copy, __BLAS_INT n, __BLAS_IN(T, x), __BLAS_OUT(T, y))                                                 \
  __BLAS_V2(X##swap, __BLAS_INT n, __BLAS_OUT(T, x), __BLAS_OUT(T, y))                                                \
  __BLAS_V2(X##scal, __BLAS_INT n, const T* alpha, __BLAS_OUT(T, x))                                                  \
  __BLAS_ROT(X##rot, T, Real, T)                                                                                      \
  __BLAS_V2(X##gemv, __BLAS_GEMV, const T* alpha, __BLAS_IN(T, a), __BLAS_IN(T, x), const T* beta, __BLAS_OUT(T, y))  \
  __BLAS_V2(X##gbmv, __BLAS_GEMV, __BLAS_INT below, __BLAS_INT above, const T* alpha, __BLAS_IN(T, a),                \
            __BLAS_IN(T, x), const T* beta, __BLAS_OUT(T, y))                                                         \
  __BLAS_VECTOR_PRODUCTS(X, T, T, T)                                                                                  \
  __BLAS_TRIANGULAR(X, mv, T)                                                                                         \
  __BLAS_TRIANGULAR(X, sv, T)                                                                                         \
  __BLAS_MIRRORED(X##sy, T, T)                                                                                        \
  __BLAS_V2(X##gemm, __BLAS_GEMM(T))                                                                                  \
  __BLAS_PRODUCTS(X##gemm, T)                                                                                         \
  __BLAS_V2(X##trmm, __BLAS_SIDE, const T* alpha, __BLAS_IN(T, a), __BLAS_IN(T, b), __BLAS_OUT(T, c))                 \
  __BLAS_V2(X##trsm, __BLAS_SIDE, const T* alpha, __BLAS_IN(T, a), __BLAS_OUT(T, b))                                  \
  __BLAS_ONE(X##trsmBatched, __BLAS_SIDE, const T* alpha, __BLAS_IN_LIST(T, a), __BLAS_OUT_LIST(T, b),                \
             __BLAS_INT count)                                                                                        \
  __BLAS_ONE(X##geam, cublasOperation_t transa, cublasOperation_t transb, __BLAS_INT m, __BLAS_INT n, const T* alpha, \
             __BLAS_IN(T, a), const T* beta, __BLAS_IN(T, b), __BLAS_OUT(T, c))                                       \
  __BLAS_ONE(X##dgmm, cublasSideMode_t side, __BLAS_INT m, __BLAS_INT n, __BLAS_IN(T, a), __BLAS_IN(T, x),            \
             __BLAS_OUT(T, c))
#define __BLAS_REAL(X, letter, T)                                                                                     \
  __BLAS_ROUTINES(X, letter, X, T, T)                                                                                 \
  __BLAS_DOT(X##dot, T)                                                                                               \
  __BLAS_V2(X##rotm, __BLAS_INT n, __BLAS_OUT(T, x), __BLAS_OUT(T, y), const T* parameters)                           \
  __BLAS_GER(X##ger, T)                                                                                               \
  __BLAS_COMPACT(X##s, T, T)                                                                                          \
  __BLAS_ONE(X##gemmGroupedBatched, __BLAS_GROUPS(T), const T* const a[], const __BLAS_INT lda[], const T* const b[], \
             const __BLAS_INT ldb[], const T* beta, T* const c[], const __BLAS_INT ldc[], __BLAS_INT groups,          \
             const __BLAS_INT counts[])
/* `mixed` begins the name of a function that takes a Real factor. */
#define __BLAS_COMPLEX(X, letter, norm, mixed, T, Real)                     \
  __BLAS_ROUTINES(X, letter, norm, T, Real)                                 \
  __BLAS_DOT(X##dotu, T)                                                    \
  __BLAS_DOT(X##dotc, T)                                                    \
  __BLAS_V2(mixed##scal, __BLAS_INT n, const Real* alpha, __BLAS_OUT(T, x)) \
  __BLAS_ROT(mixed##rot, T, Real, Real)                                     \
  __BLAS_GER(X##geru, T)                                                    \
  __BLAS_GER(X##gerc, T)                                                    \
  __BLAS_MIRRORED(X##he, T, Real)                                           \
  __BLAS_COMPACT(X##h, T, Real)                                             \
  __BLAS_ONE(X##gemm3m, __BLAS_GEMM(T))

__BLAS_REAL(S, s, float)
__BLAS_REAL(D, d, double)
__BLAS_COMPLEX(C, c, Sc, Cs, cuComplex, float)
__BLAS_COMPLEX(Z, z, Dz, Zd, cuDoubleComplex, double)
__BLAS_PRODUCTS(Cgemm3m, cuComplex)
#ifdef __cplusplus
__BLAS_ONE(Hgemm, __BLAS_GEMM(__half))
__BLAS_PRODUCTS(Hgemm, __half)
__BLAS_VECTOR_PRODUCTS(HSH, __half, float, __half)
__BLAS_VECTOR_PRODUCTS(HSS, __half, float, float)
__BLAS_VECTOR_PRODUCTS(TST, __nv_bfloat16, float, __nv_bfloat16)
__BLAS_VECTOR_PRODUCTS(TSS, __nv_bfloat16, float, float)
#endif

__BLAS_ONE(AxpyEx, __BLAS_INT n, const void* alpha, cudaDataType alpha_type, __BLAS_ANY(const void*, x),
           __BLAS_ANY(void*, y), cudaDataType compute)
__BLAS_ONE(ScalEx, __BLAS_INT n, const void* alpha, cudaDataType alpha_type, __BLAS_ANY(void*, x), cudaDataType compute)
__BLAS_ONE(Nrm2Ex, __BLAS_INT n, __BLAS_ANY(const void*, x), void* result, cudaDataType result_type,
           cudaDataType compute)
__BLAS_ONE(DotEx, __BLAS_INT n, __BLAS_ANY(const void*, x), __BLAS_ANY(const void*, y), void* result,
           cudaDataType result_type, cudaDataType compute)
__BLAS_ONE(DotcEx, __BLAS_INT n, __BLAS_ANY(const void*, x), __BLAS_ANY(const void*, y), void* result,
           cudaDataType result_type, cudaDataType compute)
__BLAS_ONE(RotEx, __BLAS_INT n, __BLAS_ANY(void*, x), __BLAS_ANY(void*, y), const void* cosine, const void* sine,
           cudaDataType factor_type, cudaDataType compute)

#define __BLAS_RANK_K_EX(name, Factor)                                                                 \
  __BLAS_ONE(name, __BLAS_RANK_K, const Factor* alpha, __BLAS_ANY(const void*, a), const Factor* beta, \
             __BLAS_ANY(void*, c))
__BLAS_RANK_K_EX(CsyrkEx, cuComplex)
__BLAS_RANK_K_EX(Csyrk3mEx, cuComplex)
__BLAS_RANK_K_EX(CherkEx, float)
__BLAS_RANK_K_EX(Cherk3mEx, float)

#define __BLAS_GEMM_EX(Factor)                                                                                   \
  __BLAS_SHAPE, const Factor *alpha, __BLAS_ANY(const void*, a), __BLAS_ANY(const void*, b), const Factor *beta, \
      __BLAS_ANY(void*, c)
__BLAS_ONE(SgemmEx, __BLAS_GEMM_EX(float))
__BLAS_ONE(CgemmEx, __BLAS_GEMM_EX(cuComplex))
__BLAS_ONE(Cgemm3mEx, __BLAS_GEMM_EX(cuComplex))
__BLAS_ONE(GemmEx, __BLAS_GEMM_EX(void), cublasComputeType_t compute, cublasGemmAlgo_t algorithm)
__BLAS_ONE(GemmBatchedEx, __BLAS_SHAPE, const void* alpha, __BLAS_ANY(const void* const*, a),
           __BLAS_ANY(const void* const*, b), const void* beta, __BLAS_ANY(void* const*, c), __BLAS_INT count,
           cublasComputeType_t compute, cublasGemmAlgo_t algorithm)
__BLAS_ONE(GemmStridedBatchedEx, __BLAS_SHAPE, const void* alpha, __BLAS_ANY(const void*, a), long long a_step,
           __BLAS_ANY(const void*, b), long long b_step, const void* beta, __BLAS_ANY(void*, c), long long c_step,
           __BLAS_INT count, cublasComputeType_t compute, cublasGemmAlgo_t algorithm)
__BLAS_ONE(GemmGroupedBatchedEx, __BLAS_GROUPS(void), const void* const a[], cudaDataType a_type,
           const __BLAS_INT lda[], const void* const b[], cudaDataType b_type, const __BLAS_INT ldb[], const void* beta,
           void* const c[], cudaDataType c_type, const __BLAS_INT ldc[], __BLAS_INT groups, const __BLAS_INT counts[],
           cublasComputeType_t compute)

#undef __BLAS_INT
#undef __BLAS_NAME
#undef __BLAS_ONE
#undef __BLAS_V2
#undef __BLAS_IN
#undef __BLAS_OUT
#undef __BLAS_IN_LIST
#undef __BLAS_OUT_LIST
#undef __BLAS_ANY
#undef __BLAS_SHAPE
#undef __BLAS_GEMV
#undef __BLAS_HALF
#undef __BLAS_TRIANGLE
#undef __BLAS_SIDE
#undef __BLAS_RANK_K
#undef __BLAS_GROUPS
#undef __BLAS_TRANSFERS
#undef __BLAS_PRODUCTS
#undef __BLAS_VECTOR_PRODUCTS
#undef __BLAS_GEMM
#undef __BLAS_DOT
#undef __BLAS_GER
#undef __BLAS_ROT
#undef __BLAS_MIRRORED
#undef __BLAS_COMPACT
#undef __BLAS_TRIANGULAR
#undef __BLAS_ROUTINES
#undef __BLAS_REAL
#undef __BLAS_COMPLEX
#undef __BLAS_RANK_K_EX
#undef __BLAS_GEMM_EX
