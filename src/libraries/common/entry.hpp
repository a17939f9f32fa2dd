// Defines the API's functions from their declarations, which saves repeating each list of parameters.
#pragma once

#include <cstddef>
#include <tuple>

namespace anywarp::libraries {

template <std::size_t Position, class Result, class... Parameters>
std::tuple_element_t<Position, std::tuple<Parameters...>> parameter_of(Result (&)(Parameters...));

template <class Result, class... Parameters>
Result result_of(Result (&)(Parameters...));

#define ARGUMENTS_0(each, function) each(function, 0)
#define ARGUMENTS_1(each, function) ARGUMENTS_0(each, function), each(function, 1)
#define ARGUMENTS_2(each, function) ARGUMENTS_1(each, function), each(function, 2)
#define ARGUMENTS_3(each, function) ARGUMENTS_2(each, function), each(function, 3)
#define ARGUMENTS_4(each, function) ARGUMENTS_3(each, function), each(function, 4)
#define ARGUMENTS_5(each, function) ARGUMENTS_4(each, function), each(function, 5)
#define ARGUMENTS_6(each, function) ARGUMENTS_5(each, function), each(function, 6)
#define ARGUMENTS_7(each, function) ARGUMENTS_6(each, function), each(function, 7)
#define ARGUMENTS_8(each, function) ARGUMENTS_7(each, function), each(function, 8)
#define ARGUMENTS_9(each, function) ARGUMENTS_8(each, function), each(function, 9)
#define ARGUMENTS_10(each, function) ARGUMENTS_9(each, function), each(function, 10)
#define ARGUMENTS_11(each, function) ARGUMENTS_10(each, function), each(function, 11)
#define ARGUMENTS_12(each, function) ARGUMENTS_11(each, function), each(function, 12)
#define ARGUMENTS_13(each, function) ARGUMENTS_12(each, function), each(function, 13)
#define ARGUMENTS_14(each, function) ARGUMENTS_13(each, function), each(function, 14)
#define ARGUMENTS_15(each, function) ARGUMENTS_14(each, function), each(function, 15)
#define ARGUMENTS_16(each, function) ARGUMENTS_15(each, function), each(function, 16)
#define ARGUMENTS_17(each, function) ARGUMENTS_16(each, function), each(function, 17)
#define ARGUMENTS_18(each, function) ARGUMENTS_17(each, function), each(function, 18)
#define ARGUMENTS_19(each, function) ARGUMENTS_18(each, function), each(function, 19)
#define ARGUMENTS_20(each, function) ARGUMENTS_19(each, function), each(function, 20)
#define ARGUMENTS_21(each, function) ARGUMENTS_20(each, function), each(function, 21)
#define ARGUMENTS_22(each, function) ARGUMENTS_21(each, function), each(function, 22)
#define ARGUMENTS_23(each, function) ARGUMENTS_22(each, function), each(function, 23)
#define ARGUMENTS_24(each, function) ARGUMENTS_23(each, function), each(function, 24)
#define ARGUMENTS_25(each, function) ARGUMENTS_24(each, function), each(function, 25)
#define PARAMETER(function, position) decltype(parameter_of<position>(::function)) argument##position
#define ARGUMENT(function, position) argument##position

// `function` has `count` parameters after its first. `enter` gets its name, the routine that follows, and them all.
#define FORWARD(enter, function, count, ...)                                                    \
  extern "C" decltype(result_of(::function)) function(ARGUMENTS_##count(PARAMETER, function)) { \
    return enter(__func__, __VA_ARGS__, ARGUMENTS_##count(ARGUMENT, function));                 \
  }

#define EACH_REAL(define) define(S, float) define(D, double)
#define EACH_COMPLEX(define) define(C, cuComplex) define(Z, cuDoubleComplex)
#define EACH_TYPE(define) EACH_REAL(define) EACH_COMPLEX(define)

}  // namespace anywarp::libraries
