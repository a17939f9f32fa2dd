// Most accesses touch consecutive elements, or a single one, in each half of the warp: blocks are often 16 wide.
#include <atomic>
#include <cstring>

#include "interpreter/operations/addresses.hpp"
#include "interpreter/operations/operations.hpp"

namespace anywarp::interpreter {
namespace {

using ptx::Space;
using ptx::Type;

constexpr unsigned half = warp_size / 2;
constexpr LaneMask half_mask = all_lanes >> half;

template <class T>
using Word = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

// Whether each half's active lanes have the addresses start, start + step, and so on.
template <unsigned step, class Base>
bool are_regular(const Base* bases, Base low_start, Base high_start, LaneMask active) {
  Base difference = 0;
  const Base always = active == all_lanes ? ~Base{0} : 0;
#pragma omp simd reduction(| : difference)
  for (unsigned i = 0; i < half; ++i) {
    const Base rise = Base{i} * step;
    difference |= ((bases[i] - rise) ^ low_start) & (always | lane_selector<Base>(active, i));
    difference |= ((bases[half + i] - rise) ^ high_start) & (always | lane_selector<Base>(active >> half, i));
  }
  return difference == 0;
}

// Where the first lane of each half finds its element. Null unless the halves are regular and all is in order.
struct Halves {
  std::byte *low = nullptr, *high = nullptr;

  template <class T>
  T* at(unsigned h) const {
    return reinterpret_cast<T*>(h == 0 ? low : high);
  }
};

template <unsigned bytes, unsigned step, class Base>
Halves find_halves(const Op& op, const Context& context, const Base* bases, LaneMask active) {
  const auto start_from = [&](unsigned lane) { return static_cast<Base>(bases[lane] - lane % half * step); };
  const Base low_start = start_from(lowest_lane(active));
  const Base high_start = active >> half ? start_from(half + lowest_lane(active >> half)) : low_start;
  if (!are_regular<step>(bases, low_start, high_start, active)) return {};
  uint64_t low = low_start + op.constant, high = high_start + op.constant;
  if ((low | high) % bytes != 0) return {};
  const auto shared = reinterpret_cast<uint64_t>(context.shared);
  const auto fits = [&](uint64_t offset) { return offset + (half - 1) * step < context.shared_bytes; };
  if (op.space == Space::shared) {
    low = static_cast<uint32_t>(low);
    high = static_cast<uint32_t>(high);
    return fits(low) && fits(high) ? Halves{context.shared + low, context.shared + high} : Halves{};
  }
  low += context.launch->address_bias;
  high += context.launch->address_bias;
  const auto is_allowed = [&](uint64_t host) { return !is_in_shared_window(context, host) || fits(host - shared); };
  if (!is_allowed(low) || !is_allowed(high) || !context.launch->unbiased.empty()) return {};
  return {reinterpret_cast<std::byte*>(low), reinterpret_cast<std::byte*>(high)};
}

// Calls `move(halves, step)` and gives true if the access is regular. The step is a constant: 0 or `bytes`.
template <unsigned bytes>
bool move_if_regular(const Op& op, const Context& context, unsigned base, LaneMask active, auto move) {
  const auto with = [&](const auto* bases) {
    const auto stepping = [&](auto step) {
      const Halves halves = find_halves<bytes, step()>(op, context, bases, active);
      if (halves.low) move(halves, step);
      return halves.low != nullptr;
    };
    const LaneMask sample = active & half_mask ? active & half_mask : active;
    const bool is_uniform = bases[lowest_lane(sample)] == bases[std::bit_width(sample) - 1];
    return is_uniform ? stepping(std::integral_constant<unsigned, 0>{})
                      : stepping(std::integral_constant<unsigned, bytes>{});
  };
  if (op.space > Space::shared) return false;
  const void* row = base < quick_operand_count ? context.quick_row<void>(op, base) : context.at(op.operands[base]);
  if (op.operands[base].storage == ptx::Storage::wide) return with(static_cast<const uint64_t*>(row));
  return op.space == Space::shared && with(static_cast<const uint32_t*>(row));
}

template <class T, unsigned count>
[[gnu::noinline]] void gather(const Op& op, Context& context, LaneMask active) {
  Word<T>* rows[count];
  for (unsigned k = 0; k < count; ++k) rows[k] = context.row<Word<T>>(op.operands[k]);
  HostAddresses hosts;
  locate(reference_of(op), context, active, hosts);
  for_each_lane(active, [&](unsigned lane) {
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): ld.s8 extends the sign.
    for (unsigned k = 0; k < count; ++k) rows[k][lane] = hosts.at<const T>(lane)[k];
  });
}

// Lanes store in ascending order, so the highest wins.
template <class T, unsigned count>
[[gnu::noinline]] void scatter(const Op& op, Context& context, LaneMask active) {
  const Word<T>* rows[count];
  for (unsigned k = 0; k < count; ++k) rows[k] = context.row<Word<T>>(op.operands[1 + k]);
  HostAddresses hosts;
  locate(reference_of(op), context, active, hosts);
  for_each_lane(active, [&](unsigned lane) {
    for (unsigned k = 0; k < count; ++k) hosts.at<T>(lane)[k] = rows[k][lane];
  });
}

// A half with any active lane is read whole, which engine::read_slack allows.
template <class T, unsigned count>
bool load_if_regular(const Op& op, const Context& context, LaneMask active) {
  Word<T>* rows[count];
  for (unsigned k = 0; k < count; ++k) rows[k] = context.quick_row<Word<T>>(op, k);
  return move_if_regular<sizeof(T) * count>(op, context, count, active, [&](Halves halves, auto step) {
    for (unsigned k = 0; k < count; ++k) {
      for (unsigned h = 0; h < 2; ++h) {
        const LaneMask lanes = active >> h * half & half_mask;
        const T* from = halves.at<const T>(h) + k;
        if (lanes != 0)
          write_row<half>(rows[k] + h * half, lanes, [=](size_t i) { return from[step ? i * count : 0]; });
      }
    }
  });
}

template <class T, unsigned count>
bool store_if_regular(const Op& op, const Context& context, LaneMask active) {
  return move_if_regular<sizeof(T) * count>(op, context, 0, active, [&](Halves halves, auto step) {
    const Word<T>* rows[count];
    for (unsigned k = 0; k < count; ++k) rows[k] = context.row<Word<T>>(op.operands[1 + k]);
    for (size_t h = 0; h < 2; ++h) {
      const LaneMask lanes = active >> h * half & half_mask;
      const auto store_lane = [&, to = halves.at<T>(h)](size_t i) {
        for (unsigned k = 0; k < count; ++k) to[(step ? i * count : 0) + k] = rows[k][h * half + i];
      };
      if (!step) {
        if (lanes != 0) store_lane(std::bit_width(lanes) - 1);
      } else if (lanes == half_mask) {
#pragma omp simd
        for (size_t i = 0; i < half; ++i) store_lane(i);
      } else {
        for_each_lane(lanes, store_lane);
      }
    }
  });
}

// With a constant mask, most of the work on masks folds away.
template <auto move_regular, auto move_any>
void move(const Op& op, Context& context, LaneMask active) {
  const bool is_done = active == all_lanes ? move_regular(op, context, all_lanes) : move_regular(op, context, active);
  if (!is_done) move_any(op, context, active);
}

template <class T, unsigned count>
Handler load() {
  return for_this_processor<move<load_if_regular<T, count>, gather<T, count>>>();
}

template <class T, unsigned count>
Handler store() {
  return for_this_processor<move<store_if_regular<T, count>, scatter<T, count>>>();
}

uint64_t read_element(const std::byte* from, Type type) {
  const auto as = [&]<class T>(T value) {
    std::memcpy(&value, from, sizeof value);
    return static_cast<uint64_t>(value);
  };
  if (bits_of(type) == 64) return as(uint64_t{});
  if (bits_of(type) == 32) return as(uint32_t{});
  if (bits_of(type) == 16) return is_signed(type) ? as(int16_t{}) : as(uint16_t{});
  return is_signed(type) ? as(int8_t{}) : as(uint8_t{});
}

template <class T>
void broadcast_kernel_parameter(const Op& op, Context& context, LaneMask active) {
  T value;
  std::memcpy(&value, context.launch->parameters + op.constant, sizeof value);
  write_row(context.quick_row<T>(op, 0), active, [=](unsigned) { return value; });
}

void load_kernel_parameter(const Op& op, Context& context, LaneMask active) {
  const Type type = op.instruction->types[0];
  const std::byte* from = context.launch->parameters + op.constant;
  for (unsigned k = 0; k < op.result_count; ++k) {
    write_uniform(context, op.operands[k], active, read_element(from + k * bits_of(type) / 8, type));
  }
}

#ifdef __aarch64__
// Before Armv8.4, 16 bytes are read or written at once only by an exclusive load together with its store.
void move_sixteen(void* to, const void* from) {
  uint64_t low = 0, high = 0, old_low = 0, old_high = 0;
  uint32_t failed = 0;
  asm volatile(
      "0: ldxp %0, %1, [%6]\n stxp %w4, %0, %1, [%6]\n cbnz %w4, 0b\n"
      "1: ldxp %2, %3, [%5]\n stxp %w4, %0, %1, [%5]\n cbnz %w4, 1b"
      : "=&r"(low), "=&r"(high), "=&r"(old_low), "=&r"(old_high), "=&r"(failed)
      : "r"(to), "r"(from)
      : "memory");
}
#else
void move_sixteen(void* to, const void* from) {
  using Sixteen [[gnu::vector_size(16), gnu::may_alias]] = uint64_t;
  *static_cast<volatile Sixteen*>(to) = *static_cast<const volatile Sixteen*>(from);
}
#endif

// CUB passes a flag and its value in one 16-byte access.
void move_at_once(void* to, const void* from, unsigned bytes) {
  using Eight [[gnu::may_alias]] = uint64_t;
  using Four [[gnu::may_alias]] = uint32_t;
  using Two [[gnu::may_alias]] = uint16_t;
  if (bytes == 1) *static_cast<volatile std::byte*>(to) = *static_cast<const volatile std::byte*>(from);
  if (bytes == 2) *static_cast<volatile Two*>(to) = *static_cast<const volatile Two*>(from);
  if (bytes == 4) *static_cast<volatile Four*>(to) = *static_cast<const volatile Four*>(from);
  if (bytes == 8) *static_cast<volatile Eight*>(to) = *static_cast<const volatile Eight*>(from);
  for (unsigned at = 0; at + 16 <= bytes; at += 16) {
    move_sixteen(static_cast<std::byte*>(to) + at, static_cast<const std::byte*>(from) + at);
  }
}

}  // namespace

void load_lane_by_lane(const Op& op, Context& context, LaneMask active) {
  HostAddresses hosts;
  locate(reference_of(op), context, active, hosts);
  const Type type = op.instruction->types[0];
  for_each_lane(active, [&](unsigned lane) {
    alignas(32) std::byte bytes[32] = {};
    move_at_once(bytes, hosts.at(lane), op.access_bytes);
    for (unsigned k = 0; k < op.result_count; ++k) {
      context.write(op.operands[k], lane, read_element(bytes + k * bits_of(type) / 8, type));
    }
  });
  std::atomic_thread_fence(std::memory_order_acquire);
  if (op.polls) note_poll(op, context, active, hosts);
}

void store_lane_by_lane(const Op& op, Context& context, LaneMask active) {
  HostAddresses hosts;
  locate(reference_of(op), context, active, hosts);
  const unsigned count = op.operand_count - 1, size = op.access_bytes / count;
  std::atomic_thread_fence(std::memory_order_release);
  for_each_lane(active, [&](unsigned lane) {
    alignas(32) std::byte bytes[32 + sizeof(uint64_t)];
    for (unsigned k = 0; k < count; ++k) {
      const uint64_t value = context.read(op.operands[1 + k], lane);
      std::memcpy(bytes + k * size, &value, sizeof value);
    }
    move_at_once(hosts.at(lane), bytes, op.access_bytes);
  });
}

Handler load_handler(Type type, unsigned count) {
  const unsigned bits = bits_of(type);
  if (bits == 32 && count == 1) return load<uint32_t, 1>();
  if (bits == 32 && count == 2) return load<uint32_t, 2>();
  if (bits == 32 && count == 4) return load<uint32_t, 4>();
  if (bits == 64 && count == 1) return load<uint64_t, 1>();
  if (bits == 64 && count == 2) return load<uint64_t, 2>();
  if (count != 1) return load_lane_by_lane;
  if (type == Type::s16) return load<int16_t, 1>();
  if (type == Type::s8) return load<int8_t, 1>();
  return bits == 16 ? load<uint16_t, 1>() : load<uint8_t, 1>();
}

Handler store_handler(Type type, unsigned count) {
  const unsigned bits = bits_of(type);
  if (bits == 32 && count == 1) return store<uint32_t, 1>();
  if (bits == 32 && count == 2) return store<uint32_t, 2>();
  if (bits == 32 && count == 4) return store<uint32_t, 4>();
  if (bits == 64 && count == 1) return store<uint64_t, 1>();
  if (bits == 64 && count == 2) return store<uint64_t, 2>();
  if (count != 1) return store_lane_by_lane;
  return bits == 16 ? store<uint16_t, 1>() : store<uint8_t, 1>();
}

Handler kernel_parameter_handler(Type type, unsigned count) {
  if (count == 1 && bits_of(type) == 32) return for_this_processor<broadcast_kernel_parameter<uint32_t>>();
  if (count == 1 && bits_of(type) == 64) return for_this_processor<broadcast_kernel_parameter<uint64_t>>();
  return for_this_processor<load_kernel_parameter>();
}

}  // namespace anywarp::interpreter
