// One call of each routine that works on arrays. Its other types and its 64-bit form share its body.
#pragma once

#include <functional>

#include "operands.hpp"

enum Trait {
  generic = 1,  // It takes indices of 64 bits too.
  host = 2,
  waits = 4,    // For a result on the host, so it cannot be captured.
  pattern = 8,  // It reads no values.
};

struct Routine {
  std::string name;
  std::vector<std::string> formats;
  int traits;
  // Makes the other operands, and gives the call.
  std::function<std::function<int()>(Operands&)> prepare;
  std::string unseen;  // The faults that are in an array that it is not given, or that it cannot tell from sound input.
};

constexpr double one = 1, zero = 0;
constexpr auto real = CUDA_R_64F;
constexpr auto lower = CUBLAS_FILL_MODE_LOWER;
constexpr auto vectors = CUSOLVER_EIG_MODE_VECTOR;
inline size_t bytes = 1 << 12;
inline int found;

template <class Object, class Status>
Object made_by(Status (*create)(Object*)) {
  Object object;
  return create(&object), object;
}

template <class Status, class... Parameters>
std::function<int()> later(Status (*function)(Parameters...), std::decay_t<Parameters>... arguments) {
  return [=] { return function(arguments...); };
}

#define ROUTINE(...) ROUTINE_BUT("", __VA_ARGS__)
#define ROUTINE_BUT(unseen, traits, formats, function, ...) \
  {#function, formats, traits, [](Operands& o) { return later(function, __VA_ARGS__); }, unseen}
#define FORMATS(...) (std::vector<std::string>{__VA_ARGS__})
#define CSR FORMATS("csr")
#define DENSE FORMATS("dense")
#define IN o.vector(o.counting(o.order))
#define OUT o.vector(o.room(o.order))
#define ARRAYS o.count, o.kind, o.values, o.starts, o.places
#define PATTERN o.count, o.kind, o.starts, o.places
#define WORK static_cast<double*>(o.buffer), 128
#define INFO o.room<int>(1)

constexpr auto plain = CUSPARSE_OPERATION_NON_TRANSPOSE, transposed = CUSPARSE_OPERATION_TRANSPOSE;

inline std::function<int()> steps(std::vector<std::function<int()>> all) {
  return [=] {
    int status = 0;
    for (const auto& step : all) status = status != 0 ? status : step();
    return status;
  };
}

// With room for the square of the matrix.
inline cusparseSpMatDescr_t result_for(Operands& o) {
  cusparseSpMatDescr_t c;
  const int size = o.is_wide ? 2 : 1, count = 5 * o.n - 6;
  cusparseCreateCsr(&c, o.n, o.n, 0, o.room<int>(size * (o.n + 1)), o.room<int>(size * count), o.room(count), o.width(),
                    o.width(), cusparseIndexBase_t(o.base), real);
  return c;
}

inline const std::vector<Routine> routines = {
    ROUTINE(generic, FORMATS("csr", "csc", "coo", "bsr", "sliced"), cusparseSpMV, o.handle, plain, &one, o.a, IN, &zero,
            OUT, real, CUSPARSE_SPMV_ALG_DEFAULT, o.buffer),
    ROUTINE(generic, FORMATS("csr", "csc", "coo"), cusparseSpMV, o.handle, transposed, &one, o.a, IN, &one, IN, real,
            CUSPARSE_SPMV_ALG_DEFAULT, o.buffer),
    ROUTINE(0, FORMATS("csr", "csc", "coo", "bsr", "blocked"), cusparseSpMM, o.handle, plain, plain, &one, o.a,
            o.matrix(o.order, 2, o.counting(2 * o.order)), &zero, o.matrix(o.order, 2, o.room(2 * o.order)), real,
            CUSPARSE_SPMM_ALG_DEFAULT, o.buffer),
    ROUTINE(generic, FORMATS("csr", "bsr"), cusparseSDDMM, o.handle, plain, plain, &one,
            o.matrix(o.order, 2, o.counting(2 * o.order)), o.matrix(2, o.order, o.counting(2 * o.order)), &one, o.a, real,
            CUSPARSE_SDDMM_ALG_DEFAULT, o.buffer),
    {"cusparseSpSV", FORMATS("csr", "coo", "sliced"), generic,
     [](Operands& o) {
       const auto plan = made_by(cusparseSpSV_createDescr);
       const auto x = IN, y = OUT;
       constexpr auto usual = CUSPARSE_SPSV_ALG_DEFAULT;
       return steps({later(cusparseSpSV_analysis, o.handle, plain, &one, o.a, x, y, real, usual, plan, o.buffer),
                     later(cusparseSpSV_updateMatrix, o.handle, plan, o.counting(o.n), CUSPARSE_SPSV_UPDATE_DIAGONAL),
                     later(cusparseSpSV_solve, o.handle, plain, &one, o.a, x, y, real, usual, plan)});
     }},
    {"cusparseSpSM", FORMATS("csr", "coo"), generic,
     [](Operands& o) {
       const auto plan = made_by(cusparseSpSM_createDescr);
       const auto b = o.matrix(o.n, 2, o.counting(2 * o.n)), c = o.matrix(o.n, 2, o.room(2 * o.n));
       constexpr auto usual = CUSPARSE_SPSM_ALG_DEFAULT;
       return steps({later(cusparseSpSM_analysis, o.handle, plain, plain, &one, o.a, b, c, real, usual, plan, o.buffer),
                     later(cusparseSpSM_solve, o.handle, plain, plain, &one, o.a, b, c, real, usual, plan)});
     }},
    {"cusparseSpGEMM", CSR, generic | waits,
     [](Operands& o) {
       const auto plan = made_by(cusparseSpGEMM_createDescr);
       const auto c = result_for(o);
#define FACTORS o.handle, plain, plain, &one, o.a, o.a, &zero, c, real, CUSPARSE_SPGEMM_DEFAULT, plan
       return steps({later(cusparseSpGEMM_workEstimation, FACTORS, &bytes, o.buffer),
                     later(cusparseSpGEMM_compute, FACTORS, &bytes, o.buffer), later(cusparseSpGEMM_copy, FACTORS)});
     }},
    {"cusparseSpGEMMreuse", CSR, generic,
     [](Operands& o) {
       const auto plan = made_by(cusparseSpGEMM_createDescr);
       const auto c = result_for(o);
#define PATTERNS o.handle, plain, plain, o.a, o.a, c, CUSPARSE_SPGEMM_DEFAULT, plan, &bytes, o.buffer
       cusparseSpGEMMreuse_nnz(PATTERNS, &bytes, o.buffer, &bytes, o.buffer);
       return steps({later(cusparseSpGEMMreuse_copy, PATTERNS), later(cusparseSpGEMMreuse_compute, FACTORS)});
     }},
    ROUTINE(generic, FORMATS("csr", "csc", "coo"), cusparseSparseToDense, o.handle, o.a,
            o.matrix(o.n, o.n, o.room(o.n * o.n)), CUSPARSE_SPARSETODENSE_ALG_DEFAULT, o.buffer),
    {"cusparseDenseToSparse", FORMATS("blocked"), generic | pattern,
     [](Operands& o) {
       return later(cusparseDenseToSparse_convert, o.handle, o.matrix(o.order, o.order, o.counting(o.order * o.order)), o.a,
                   CUSPARSE_DENSETOSPARSE_ALG_DEFAULT, o.buffer);
     }},
    ROUTINE(generic, FORMATS("vector"), cusparseAxpby, o.handle, &one, o.sparse_vector, &one, IN),
    ROUTINE(generic | pattern, FORMATS("vector"), cusparseGather, o.handle, IN, o.sparse_vector),
    ROUTINE(generic, FORMATS("vector"), cusparseScatter, o.handle, o.sparse_vector, OUT),
    ROUTINE(generic, FORMATS("vector"), cusparseRot, o.handle, &zero, &one, o.sparse_vector, IN),
    {"cusparseSpVV", FORMATS("vector"), generic,
     [](Operands& o) {
       cusparseSetPointerMode(o.handle, CUSPARSE_POINTER_MODE_DEVICE);
       return later(cusparseSpVV, o.handle, plain, o.sparse_vector, IN, o.room(1), real, o.buffer);
     }},
    ROUTINE(0, CSR, cusparseCsr2cscEx2, o.handle, o.n, o.n, o.count, o.values, o.starts, o.places, o.room(o.count),
            o.room<int>(o.n + 1), o.room<int>(o.count), real, CUSPARSE_ACTION_NUMERIC, cusparseIndexBase_t(o.base),
            CUSPARSE_CSR2CSC_ALG1, o.buffer),
    ROUTINE_BUT("far lowest past before", pattern, CSR, cusparseXcsr2coo, o.handle, o.starts, o.count, o.n, o.room<int>(o.count),
            cusparseIndexBase_t(o.base)),
    ROUTINE_BUT("far lowest past before", pattern, FORMATS("coo"), cusparseXcoo2csr, o.handle, o.starts, o.count, o.n, o.room<int>(o.n + 1),
            cusparseIndexBase_t(o.base)),
    // These count the entries by the last offset.
ROUTINE_BUT("last", pattern, CSR, cusparseXcsr2bsrNnz, o.handle, CUSPARSE_DIRECTION_ROW, o.n, o.n, o.kind, o.starts,
            o.places, 1, o.kind, o.room<int>(o.n + 1), nullptr),
    ROUTINE_BUT("last", 0, CSR, cusparseDcsr2bsr, o.handle, CUSPARSE_DIRECTION_ROW, o.n, o.n, o.kind, o.values, o.starts,
            o.places, 1, o.kind, o.room(o.count), o.room<int>(o.n + 1), o.room<int>(o.count)),
    ROUTINE_BUT("last", 0, FORMATS("bsr"), cusparseDbsr2csr, o.handle, CUSPARSE_DIRECTION_ROW, o.n, o.n, o.kind, o.values,
            o.starts, o.places, 2, o.kind, o.room(4 * o.count), o.room<int>(o.order + 1), o.room<int>(4 * o.count)),
    ROUTINE(pattern, CSR, cusparseXcsrsort, o.handle, o.n, o.n, PATTERN, o.counting<int>(o.count), o.buffer),
    ROUTINE(pattern, FORMATS("csc"), cusparseXcscsort, o.handle, o.n, o.n, PATTERN, o.counting<int>(o.count), o.buffer),
    // It is not told the base.
ROUTINE_BUT("past before first last", pattern, FORMATS("coo"), cusparseXcoosortByColumn, o.handle, o.n, o.n, o.count, o.starts, o.places,
            o.counting<int>(o.count), o.buffer),
#define INCOMPLETE(name, Name)                                                                       \
  {"cusparseD" #name, CSR, 0, [](Operands& o) {                                                      \
     const auto info = made_by(cusparseCreate##Name##Info);                                          \
     constexpr auto policy = CUSPARSE_SOLVE_POLICY_USE_LEVEL;                                        \
     return steps({later(cusparseD##name##_analysis, o.handle, o.n, ARRAYS, info, policy, o.buffer), \
                   later(cusparseD##name, o.handle, o.n, ARRAYS, info, policy, o.buffer)});          \
   }}
    INCOMPLETE(csrilu02, Csrilu02),
    INCOMPLETE(csric02, Csric02),

#define SYSTEM o.solver, o.n, ARRAYS, o.counting(o.n), 0.0, 1, o.room(o.n), &found
    ROUTINE(waits, CSR, cusolverSpDcsrlsvchol, SYSTEM),
    ROUTINE(waits, CSR, cusolverSpDcsrlsvqr, SYSTEM),
    ROUTINE(host, CSR, cusolverSpDcsrlsvluHost, SYSTEM),
    ROUTINE(host, CSR, cusolverSpDcsrlsvcholHost, SYSTEM),
    {"cusolverSpDcsrchol", CSR, 0,
     [](Operands& o) {
       const auto info = made_by(cusolverSpCreateCsrcholInfo);
       cusolverSpXcsrcholAnalysis(o.solver, o.n, PATTERN, info);
       return steps({later(cusolverSpDcsrcholFactor, o.solver, o.n, ARRAYS, info, o.buffer),
                     later(cusolverSpDcsrcholSolve, o.solver, o.n, o.counting(o.n), o.room(o.n), info, o.buffer)});
     }},
    {"cusolverSpDcsrqr", CSR, 0,
     [](Operands& o) {
       const auto info = made_by(cusolverSpCreateCsrqrInfo);
       cusolverSpXcsrqrAnalysis(o.solver, o.n, o.n, PATTERN, info);
       return steps({later(cusolverSpDcsrqrSetup, o.solver, o.n, o.n, ARRAYS, 0.0, info),
                     later(cusolverSpDcsrqrSolve, o.solver, o.n, o.n, o.counting(o.n), o.room(o.n), info, o.buffer),
                     later(cusolverSpDcsrqrsvBatched, o.solver, o.n, o.n, ARRAYS, o.counting(o.n), o.room(o.n), 1, info,
                          o.buffer)});
     }},
    ROUTINE(host, CSR, cusolverSpXcsrsymrcmHost, o.solver, o.n, PATTERN, o.room<int>(o.n)),
    ROUTINE(host, CSR, cusolverSpXcsrsymamdHost, o.solver, o.n, PATTERN, o.room<int>(o.n)),
    ROUTINE(host, CSR, cusolverSpXcsrmetisndHost, o.solver, o.n, PATTERN, nullptr, o.room<int>(o.n)),
    ROUTINE(host, CSR, cusolverSpXcsrissymHost, o.solver, o.n, o.count, o.kind, o.starts, o.starts + 1, o.places, &found),
    ROUTINE(host, CSR, cusolverSpXcsrpermHost, o.solver, o.n, o.n, PATTERN, o.counting(o.n, 0), o.counting(o.n, 0),
            o.counting(o.count, 0), o.buffer),

#define BANDS o.counting(o.n), o.counting(o.n, 20.0), o.counting(o.n)
#define SIDE o.numbers(std::vector<double>(o.n, 2))
    ROUTINE(0, DENSE, cusparseDgtsv2, o.handle, o.n, 1, BANDS, SIDE, o.n, o.buffer),
    ROUTINE(0, DENSE, cusparseDgtsv2_nopivot, o.handle, o.n, 1, BANDS, SIDE, o.n, o.buffer),
    ROUTINE(0, DENSE, cusparseDgtsv2StridedBatch, o.handle, 3, BANDS, SIDE, 2, 3, o.buffer),
    ROUTINE(0, DENSE, cusparseDgtsvInterleavedBatch, o.handle, 0, 3, BANDS, SIDE, 2, o.buffer),
    ROUTINE(0, DENSE, cusparseDgpsvInterleavedBatch, o.handle, 0, 3, o.counting(o.n), BANDS, o.counting(o.n), SIDE, 2,
            o.buffer),
    ROUTINE(0, DENSE, cusparseDnnz, o.handle, CUSPARSE_DIRECTION_ROW, o.n, o.n, o.kind, o.square(), o.n, o.room<int>(o.n),
            &found),
    ROUTINE(pattern, DENSE, cusparseCreateIdentityPermutation, o.handle, o.n, o.room<int>(o.n)),

#define SQUARE o.square(), o.n
#define FACTOR o.room(o.n* o.n), o.n
    ROUTINE(0, DENSE, cusolverDnDgetrf, o.dense_solver, o.n, o.n, SQUARE, static_cast<double*>(o.buffer), o.room<int>(o.n),
            INFO),
    ROUTINE(0, DENSE, cusolverDnDgetrs, o.dense_solver, CUBLAS_OP_N, o.n, 1, SQUARE, o.counting<int>(o.n), SIDE, o.n, INFO),
    ROUTINE(0, DENSE, cusolverDnDpotrf, o.dense_solver, lower, o.n, SQUARE, WORK, INFO),
    ROUTINE(0, DENSE, cusolverDnDpotrs, o.dense_solver, lower, o.n, 1, SQUARE, SIDE, o.n, INFO),
    ROUTINE(0, DENSE, cusolverDnDpotri, o.dense_solver, lower, o.n, SQUARE, WORK, INFO),
    ROUTINE(0, DENSE, cusolverDnDpotrfBatched, o.dense_solver, lower, o.n, o.copy(std::vector{o.square()}), o.n, INFO, 1),
    ROUTINE(0, DENSE, cusolverDnXtrtri, o.dense_solver, lower, CUBLAS_DIAG_NON_UNIT, o.n, real, SQUARE, WORK, nullptr, 0,
            INFO),
    ROUTINE(0, DENSE, cusolverDnDgeqrf, o.dense_solver, o.n, o.n, SQUARE, o.room(o.n), WORK, INFO),
    ROUTINE(0, DENSE, cusolverDnDorgqr, o.dense_solver, o.n, o.n, o.n, SQUARE, SIDE, WORK, INFO),
    ROUTINE(0, DENSE, cusolverDnDormqr, o.dense_solver, CUBLAS_SIDE_LEFT, CUBLAS_OP_N, o.n, 1, o.n, SQUARE, SIDE, SIDE, o.n,
            WORK, INFO),
    ROUTINE(0, DENSE, cusolverDnDgesvd, o.dense_solver, 'A', 'A', o.n, o.n, SQUARE, o.room(o.n), FACTOR, FACTOR, WORK,
            nullptr, INFO),
    ROUTINE(0, DENSE, cusolverDnDgesvdj, o.dense_solver, vectors, 0, o.n, o.n, SQUARE, o.room(o.n), FACTOR, FACTOR, WORK,
            INFO, made_by(cusolverDnCreateGesvdjInfo)),
    ROUTINE(0, DENSE, cusolverDnDsyevd, o.dense_solver, vectors, lower, o.n, SQUARE, o.room(o.n), WORK, INFO),
    ROUTINE(0, DENSE, cusolverDnDsygvd, o.dense_solver, CUSOLVER_EIG_TYPE_1, vectors, lower, o.n, SQUARE, SQUARE,
            o.room(o.n), WORK, INFO),
    ROUTINE(waits, DENSE, cusolverDnDsyevdx, o.dense_solver, vectors, CUSOLVER_EIG_RANGE_V, lower, o.n, SQUARE, 0.0, 99.0, 0,
            0, &found, o.room(o.n), WORK, INFO),
};
