#include "libraries/cufft/transform.hpp"

#include <algorithm>

#include "libraries/common/threads.hpp"

namespace anywarp::libraries {
namespace {

void with_element(const Signals& signals, auto action) {
  if (signals.is_real) return signals.is_double ? action(double{}) : action(float{});
  signals.is_double ? action(Complex{}) : action(std::complex<float>{});
}

// In place: true if no signal's output can land on another's input.
bool keep_apart(const Signals& from, const Signals& to) {
  const auto bytes = [](const Signals& side, int64_t elements) {
    return elements * static_cast<int64_t>(side.element_size());
  };
  const auto stays_within_its_distance = [](const Signals& side) {
    return side.stride > 0 && std::min(side.storage[1], side.storage[2]) >= 0 &&
           side.offset(side.sizes[0] - 1, side.sizes[1] - 1, side.sizes[2] - 1) < std::abs(side.distance);
  };
  return bytes(from, from.distance) == bytes(to, to.distance) && stays_within_its_distance(from) &&
         stays_within_its_distance(to);
}

std::vector<char> packed_copy(const void* input, const Signals& from, int64_t batch) {
  std::vector<char> copy(batch * from.count() * from.element_size());
  with_element(from, [&]<class In>(In) {
    In* next = reinterpret_cast<In*>(copy.data());
    for (int64_t signal = 0; signal < batch; ++signal) {
      for (int64_t row = 0; row < from.sizes[0] * from.sizes[1]; ++row) {
        const In* const first = static_cast<const In*>(input) + signal * from.distance +
                                from.offset(row / from.sizes[1], row % from.sizes[1], 0);
        for (int64_t z = 0; z < from.sizes[2]; ++z) *next++ = first[z * from.stride];
      }
    }
  });
  return copy;
}

// One thread's means to make its share of each pass over a signal.
struct Worker {
  std::array<LineTransform, 3> axes;
  const Signals &from, &to;
  Sizes sizes;
  int64_t kept = std::min(from.sizes[2], to.sizes[2]);
  std::vector<Complex> line = std::vector<Complex>(std::ranges::max(sizes)), transformed = line, tile = {};

  void load_row(const void* input, int64_t start, int64_t row, Complex* data) {
    Complex* const loaded = to.is_real ? data : line.data();
    with_element(from, [&]<class In>(In) {
      const In* const first = static_cast<const In*>(input) + start + from.offset(row / sizes[1], row % sizes[1], 0);
      for (int64_t z = 0; z < from.sizes[2]; ++z) loaded[z] = first[z * from.stride];
    });
    if (to.is_real) return;
    axes[2].run(loaded, from.is_real ? transformed.data() : data);
    if (from.is_real) std::copy_n(transformed.begin(), kept, data);
  }

  void store_row(const Complex* data, void* output, int64_t start, int64_t row) {
    if (to.is_real) {
      for (int64_t z = 0; z < sizes[2]; ++z) line[z] = z < kept ? data[z] : std::conj(data[sizes[2] - z]);
      axes[2].run(line.data(), transformed.data());
    }
    with_element(to, [&]<class Out>(Out) {
      Out* const first = static_cast<Out*>(output) + start + to.offset(row / sizes[1], row % sizes[1], 0);
      for (int64_t z = 0; z < to.sizes[2]; ++z) {
        if constexpr (std::is_floating_point_v<Out>) {
          first[z * to.stride] = static_cast<Out>(transformed[z].real());
        } else {
          first[z * to.stride] = Out(data[z]);
        }
      }
    });
  }

  // Lines along an outer axis are gathered several at a time, so that each cache line is fetched once.
  void transform_columns(size_t axis, Complex* data, int64_t first, int64_t end) {
    constexpr int64_t tile_width = 8;
    const int64_t length = sizes[axis], stride = axis == 1 ? kept : sizes[1] * kept;
    tile.resize(tile_width * length);
    for (int64_t width = 0; first < end; first += width) {
      width = std::min({tile_width, end - first, stride - first % stride});
      Complex* const start = data + first / stride * stride * length + first % stride;
      for (int64_t i = 0; i < length; ++i) {
        for (int64_t column = 0; column < width; ++column) tile[column * length + i] = start[i * stride + column];
      }
      for (int64_t column = 0; column < width; ++column) {
        std::copy_n(&tile[column * length], length, line.begin());
        axes[axis].run(line.data(), &tile[column * length]);
      }
      for (int64_t i = 0; i < length; ++i) {
        for (int64_t column = 0; column < width; ++column) start[i * stride + column] = tile[column * length + i];
      }
    }
  }
};

}  // namespace

Transform::Transform(Sizes sizes, bool inverse)
    : sizes_(sizes), axes_{{{sizes[0], inverse}, {sizes[1], inverse}, {sizes[2], inverse}}} {}

void Transform::run(const void* input, const Signals& from, void* output, const Signals& to, int64_t batch) const {
  if (input == output && batch > 1 && !keep_apart(from, to))
    return run(packed_copy(input, from, batch).data(), from.packed(from.sizes[2]), output, to, batch);
  constexpr int64_t elements_for_a_thread = 16384;
  const ThreadShare share(batch * from.count() / elements_for_a_thread);
  const int64_t threads = share.count();
  const int64_t rows = sizes_[0] * sizes_[1];
  // Threads take whole signals where there are enough, and else share each pass.
  const bool shares_passes = batch < threads && rows > 1;
  in_parallel(shares_passes ? 1 : threads, batch, [&](int64_t first_signal, int64_t end_signal) {
    Worker own{axes_, from, to, sizes_};
    const int64_t kept = own.kept;
    std::vector<Complex> data(rows * kept);
    const auto pass = [&](int64_t count, auto action) {
      if (!shares_passes) return action(own, 0, count);
      in_parallel(threads, count, [&](int64_t first, int64_t end) {
        Worker worker{axes_, from, to, sizes_};
        action(worker, first, end);
      });
    };
    for (int64_t signal = first_signal; signal < end_signal; ++signal) {
      pass(rows, [&](Worker& worker, int64_t row, int64_t end) {
        for (; row < end; ++row) worker.load_row(input, signal * from.distance, row, &data[row * kept]);
      });
      for (const size_t axis : {1, 0}) {
        if (sizes_[axis] == 1) continue;
        pass(rows * kept / sizes_[axis], [&](Worker& worker, int64_t first, int64_t end) {
          worker.transform_columns(axis, data.data(), first, end);
        });
      }
      pass(rows, [&](Worker& worker, int64_t row, int64_t end) {
        for (; row < end; ++row) worker.store_row(&data[row * kept], output, signal * to.distance, row);
      });
    }
  });
}

}  // namespace anywarp::libraries
