// Level 1: operations on vectors, apart from rotations.
#include "libraries/cublas/vector.hpp"

#include <array>
#include <numeric>

#include "libraries/cublas/entry.hpp"

namespace anywarp::libraries {
namespace {

void axpy_ex(Call call, int n, const void* alpha, cudaDataType alpha_type, const void* x, cudaDataType type, int incx,
             void* y, cudaDataType y_type, int incy, cudaDataType compute) {
  require_type(compute, execution_type(type), "the computation");
  require_type(alpha_type, compute, "alpha");
  require_type(y_type, type, "y");
  if (n <= 0) return;
  call.enqueue([=, scale = call.factor_at(alpha, alpha_type, "alpha")](const Memory& memory) {
    with_arithmetic(type, [&]<class T>(T) {
      VectorElements<T> term(memory, {x, type, n, incx}, Use::read), sum(memory, {y, type, n, incy}, Use::update);
      BLAS(T, axpy)(n, factor(as<T>(scale.value(memory))), term.data(), term.step(), sum.data(), sum.step());
      sum.store();
    });
  });
}

template <class T>
void axpy(Call call, int n, const T* alpha, const T* x, int incx, T* y, int incy) {
  axpy_ex(call, n, alpha, type_of<T>, x, type_of<T>, incx, y, type_of<T>, incy, type_of<T>);
}

// C++ mends the NaNs of an infinite complex product, and a GPU does not.
template <class T>
T plain_product(T a, T b) {
  if constexpr (is_complex<T>) {
    return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
  } else {
    return a * b;
  }
}

// OpenBLAS would store zeros for a factor of 0, where cuBLAS multiplies and keeps NaN.
template <bool allows_real_factor>
void scal_ex(Call call, int n, const void* alpha, cudaDataType alpha_type, void* x, cudaDataType type, int incx,
             cudaDataType compute) {
  require_type(compute, execution_type(type), "the computation");
  if (!allows_real_factor) require_type(alpha_type, compute, "alpha");
  if (n <= 0 || incx <= 0) return;
  call.enqueue([=, scale = call.factor_at(alpha, alpha_type, "alpha")](const Memory& memory) {
    with_arithmetic(type, [&]<class T>(T) {
      VectorElements<T> elements(memory, {x, type, n, incx}, Use::update);
      const T by = as<T>(scale.value(memory));
      for (int64_t i = 0; i < n; ++i) elements[i] = plain_product(elements[i], by);
      elements.store();
    });
  });
}

template <class T, class Alpha>
void scal(Call call, int n, const Alpha* alpha, T* x, int incx) {
  scal_ex<true>(call, n, alpha, type_of<Alpha>, x, type_of<T>, incx, type_of<T>);
}

template <class T>
void copy_vector(Call call, int n, const T* x, int incx, T* y, int incy) {
  call.enqueue([=](const Memory& memory) {
    VectorElements<Number<T>> from(memory, x, n, incx, Use::read), to(memory, y, n, incy, Use::write);
    BLAS(T, copy)(n, from.data(), from.step(), to.data(), to.step());
    to.store();
  });
}

template <class T>
void swap_vectors(Call call, int n, T* x, int incx, T* y, int incy) {
  call.enqueue([=](const Memory& memory) {
    VectorElements<Number<T>> first(memory, x, n, incx, Use::update), second(memory, y, n, incy, Use::update);
    BLAS(T, swap)(n, first.data(), first.step(), second.data(), second.step());
    first.store();
    second.store();
  });
}

// Each product overflows in its own type, as on a GPU. Their sum is in double precision: a GPU sums as a tree, which
// loses far less than one long sum of floats would.
template <class T>
AnyNumber sum_of_products(const Memory& memory, const Vector& x, const Vector& y, bool conjugates) {
  VectorElements<T> left(memory, x, Use::read), right(memory, y, Use::read);
  std::array<std::conditional_t<is_complex<T>, AnyNumber, double>, 8> sums{};  // Several, so that they can be a vector.
  const auto add = [&](int64_t first, int64_t count) {
    for (int64_t i = 0; i < count; ++i) {
      const T factor = left[first + i];
      sums[i] += (conjugates ? conjugate(factor) : factor) * right[first + i];
    }
  };
  int64_t done = 0;
  for (; done + std::ssize(sums) <= x.count; done += std::ssize(sums)) add(done, sums.size());
  add(done, x.count - done);
  return std::reduce(sums.begin(), sums.end());
}

template <bool Conjugates>
void dot_ex(Call call, int n, const void* x, cudaDataType type, int incx, const void* y, cudaDataType y_type, int incy,
            void* result, cudaDataType result_type, cudaDataType compute) {
  require_type(compute, execution_type(type), "the computation");
  require_type(y_type, type, "y");
  require_type(result_type, type, "the result");
  const auto sum = with_arithmetic(execution_type(type), []<class T>(T) { return &sum_of_products<T>; });
  call.compute(result, type, n <= 0,
               [=](const Memory& memory) { return sum(memory, {x, type, n, incx}, {y, type, n, incy}, Conjugates); });
}

template <class T, bool Conjugates>
void dot(Call call, int n, const T* x, int incx, const T* y, int incy, T* result) {
  dot_ex<Conjugates>(call, n, x, type_of<T>, incx, y, type_of<T>, incy, result, type_of<T>, type_of<T>);
}

// A GPU scales by the least normal number where the largest element is less, and scales back by that element. It does
// so for each element, and for the sum.
template <class T>
double faint_length(VectorElements<T>& elements, int n) {
  constexpr double least = std::numeric_limits<RealPart<T>>::min();
  const auto shrunk = [](double size) { return size < 1 ? size * size : size; };
  double sum = 0;
  for (int64_t i = 0; i < n; ++i) {
    for (const double part : std::array<double, 2>{std::real(elements[i]), std::imag(elements[i])})
      sum += std::pow(shrunk(std::abs(part) / least), 2);
  }
  return shrunk(std::sqrt(sum)) * least;
}

void nrm2_ex(Call call, int n, const void* x, cudaDataType type, int incx, void* result, cudaDataType result_type,
             cudaDataType compute) {
  require_type(compute, real_type(execution_type(type)), "the computation");
  require_type(result_type, real_type(type), "the result");
  call.compute(result, result_type, n <= 0 || incx <= 0, [=](const Memory& memory) -> AnyNumber {
    return with_arithmetic(type, [&]<class T>(T) -> double {
      VectorElements<T> elements(memory, {x, type, n, incx}, Use::read);
      const double length =
          by_type<T>(cblas_snrm2, cblas_dnrm2, cblas_scnrm2, cblas_dznrm2)(n, elements.data(), elements.step());
      // As in hypot, an infinite element outweighs a NaN.
      for (int64_t i = 0; std::isnan(length) && i < n; ++i) {
        if (std::isinf(std::real(elements[i]) + std::imag(elements[i]))) return INFINITY;
      }
      return length < 0x1p30 * std::numeric_limits<RealPart<T>>::min() ? faint_length(elements, n) : length;
    });
  });
}

template <class T>
void nrm2(Call call, int n, const T* x, int incx, RealPart<T>* result) {
  nrm2_ex(call, n, x, type_of<T>, incx, result, type_of<RealPart<T>>, type_of<RealPart<T>>);
}

// What BLAS takes as the size of an element.
double magnitude(auto value) { return std::abs(std::real(value)) + std::abs(std::imag(value)); }

template <class T>
void asum(Call call, int n, const T* x, int incx, RealPart<T>* result) {
  call.compute(result, type_of<RealPart<T>>, n <= 0 || incx <= 0, [=](const Memory& memory) -> AnyNumber {
    const auto* const elements = numbers(memory.reads(x, strided(n, incx)));
    double sum = 0;
    for (int64_t i = 0; i < n; ++i) sum += magnitude(elements[i * incx]);
    return sum;
  });
}

// The position, counted from 1, of the first largest element or, with a sign of -1, smallest.
template <class T, int Sign, class Int>
void extreme(Call call, int n, const T* x, int incx, Int* result) {
  call.compute(result, std::is_same_v<Int, int> ? CUDA_R_32I : CUDA_R_64I, n <= 0 || incx <= 0,
               [=](const Memory& memory) -> AnyNumber {
                 const auto* const elements = numbers(memory.reads(x, strided(n, incx)));
                 // NaN never wins.
                 int64_t best = 0;
                 double record = Sign > 0 ? 0 : -INFINITY;
                 for (int64_t i = 0; i < n; ++i) {
                   const double size = Sign * magnitude(elements[i * incx]);
                   if (size > record) std::tie(best, record) = std::pair{i, size};
                 }
                 return static_cast<double>(best + 1);
               });
}

}  // namespace

#define UPDATES(X, T)                    \
  ROUTINE_V2(X##axpy, 6, axpy<T>)        \
  ROUTINE_V2(X##scal, 4, scal<T, T>)     \
  ROUTINE_V2(X##copy, 5, copy_vector<T>) \
  ROUTINE_V2(X##swap, 5, swap_vectors<T>)
EACH_TYPE(UPDATES)
ROUTINE_V2(Csscal, 4, scal<cuComplex, float>)
ROUTINE_V2(Zdscal, 4, scal<cuDoubleComplex, double>)

#define MEASURES(letter, norm, T)                      \
  ROUTINE_V2(norm##nrm2, 4, nrm2<T>)                   \
  ROUTINE_V2(norm##asum, 4, asum<T>)                   \
  ROUTINE_V2(I##letter##amax, 4, extreme<T, 1, Index>) \
  ROUTINE_V2(I##letter##amin, 4, extreme<T, -1, Index>)
MEASURES(s, S, float)
MEASURES(d, D, double)
MEASURES(c, Sc, cuComplex)
MEASURES(z, Dz, cuDoubleComplex)

#define REAL_DOT(X, T) ROUTINE_V2(X##dot, 6, dot<T, false>)
#define COMPLEX_DOTS(X, T) ROUTINE_V2(X##dotu, 6, dot<T, false>) ROUTINE_V2(X##dotc, 6, dot<T, true>)
EACH_REAL(REAL_DOT)
EACH_COMPLEX(COMPLEX_DOTS)

ROUTINE(AxpyEx, 10, axpy_ex)
ROUTINE(ScalEx, 7, scal_ex<false>)
ROUTINE(DotEx, 10, dot_ex<false>)
ROUTINE(DotcEx, 10, dot_ex<true>)
ROUTINE(Nrm2Ex, 7, nrm2_ex)

}  // namespace anywarp::libraries
