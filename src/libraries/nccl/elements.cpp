#include "libraries/nccl/elements.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "libraries/common/call.hpp"

namespace anywarp::libraries::nccl {
namespace {

auto with_element(ncclDataType_t type, auto action) {
  switch (type) {
    case ncclInt8: return action(int8_t{});
    case ncclUint8: return action(uint8_t{});
    case ncclInt32: return action(int32_t{});
    case ncclUint32: return action(uint32_t{});
    case ncclInt64: return action(int64_t{});
    case ncclUint64: return action(uint64_t{});
    case ncclFloat16: return action(__half{});
    case ncclFloat32: return action(float{});
    case ncclFloat64: return action(double{});
    case ncclBfloat16: return action(__nv_bfloat16{});
    case ncclFloat8e4m3: return action(__nv_fp8_e4m3{});
    case ncclFloat8e5m2: return action(__nv_fp8_e5m2{});
    default: fail(ncclInvalidArgument, "{} is not an ncclDataType_t", static_cast<int>(type));
  }
}

template <class T>
using Wide = std::conditional_t<std::is_integral_v<T>, uint64_t, std::conditional_t<std::is_class_v<T>, float, T>>;

template <class T>
T extreme(bool is_maximum, T one, T other) {
  if constexpr (std::is_integral_v<T>) {
    return is_maximum ? std::max(one, other) : std::min(one, other);
  } else {
    return T(is_maximum ? std::fmax(Wide<T>(one), Wide<T>(other)) : std::fmin(Wide<T>(one), Wide<T>(other)));
  }
}

}  // namespace

size_t size_of(ncclDataType_t type) {
  return with_element(type, [](auto element) { return sizeof element; });
}

const char* name_of(ncclDataType_t type) {
  constexpr const char* names[] = {"ncclInt8",    "ncclUint8",    "ncclInt32",      "ncclUint32",
                                   "ncclInt64",   "ncclUint64",   "ncclFloat16",    "ncclFloat32",
                                   "ncclFloat64", "ncclBfloat16", "ncclFloat8e4m3", "ncclFloat8e5m2"};
  return names[type];
}

void combine(ncclDataType_t type, ncclRedOp_t operation, void* results, const void* operands, size_t count) {
  with_element(type, [&]<class T>(T) {
    T* const first = static_cast<T*>(results);
    const auto apply = [&](auto step) {
      std::transform(first, first + count, static_cast<const T*>(operands), first, step);
    };
    if (operation == ncclMax || operation == ncclMin)
      return apply([&](T one, T other) { return extreme(operation == ncclMax, one, other); });
    if (operation == ncclProd) return apply([](T one, T other) { return T(Wide<T>(one) * Wide<T>(other)); });
    apply([](T one, T other) { return T(Wide<T>(one) + Wide<T>(other)); });
  });
}

void scale(ncclDataType_t type, void* values, const void* factor, size_t count) {
  with_element(type, [&]<class T>(T) {
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): it is a number.
    const auto by = Wide<T>(*static_cast<const T*>(factor));
    for (T& value : std::span(static_cast<T*>(values), count)) value = T(Wide<T>(value) * by);
  });
}

void divide_terms(ncclDataType_t type, void* values, int ranks, size_t count) {
  with_element(type, [&]<class T>(T) {
    if constexpr (!std::is_integral_v<T>) {
      const T share(Wide<T>(1.0 / ranks));
      scale(type, values, &share, count);
    }
  });
}

void divide_sums(ncclDataType_t type, void* values, int ranks, size_t count) {
  with_element(type, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T>) {
      for (T& value : std::span(static_cast<T*>(values), count)) value = static_cast<T>(value / ranks);
    }
  });
}

}  // namespace anywarp::libraries::nccl
