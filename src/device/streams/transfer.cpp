#include "device/streams/transfer.hpp"

#include <algorithm>
#include <cstring>
#include <utility>
#include <variant>

#include "anywarp/api/memory.h"
#include "device/health.hpp"
#include "device/kernels/managed_section.hpp"
#include "device/memory/memory.hpp"
#include "device/observer.hpp"
#include "device/scheduling/fault_guard.hpp"
#include "device/settings.hpp"
#include "device/streams/capture.hpp"

namespace anywarp::device {
namespace {

// Up to this size, an asynchronous copy from pageable memory takes a snapshot instead of waiting.
constexpr size_t most_staged_bytes = 2 << 20;

// One side of a transfer, as this process reaches it.
struct Side {
  std::byte* start = nullptr;
  size_t row_pitch = 0, slice_pitch = 0;
  std::optional<MemoryKind> kind;  // Empty for pageable host memory.
  uint64_t address = 0;            // The program's.
  bool is_freed = false;           // Though a graph or a queued free still holds its bytes.
  bool is_read_only = false;
  int device = 0;

  Footprint footprint(const Volume& volume) const {
    return {address, volume.width, volume.height, volume.depth, row_pitch, slice_pitch};
  }
  bool is_pageable() const { return !kind; }
  bool is_on_device() const { return kind == MemoryKind::device || kind == MemoryKind::managed; }
  bool is_dense(const Volume& volume) const {
    return (volume.height == 1 || row_pitch == volume.width) &&
           (volume.depth == 1 || slice_pitch == volume.width * volume.height);
  }
  std::byte* row(const Volume& volume, size_t index) const {
    return start + index / volume.height * slice_pitch + index % volume.height * row_pitch;
  }
};

Side locate(const Pitched& place, const Volume& volume, const char* role, bool must_be_device) {
  const auto address = reinterpret_cast<uint64_t>(place.start);
  if (address == 0) fail_over(nullptr, "the {} is a null pointer", role);
  using Wide = unsigned __int128;
  const uint64_t span = std::min<Wide>(
      Wide{volume.depth - 1} * place.slice_pitch + Wide{volume.height - 1} * place.row_pitch + volume.width,
      UINT64_MAX);
  Side side{reinterpret_cast<std::byte*>(address), place.row_pitch, place.slice_pitch, {}, address};

  // A position must not lead into a neighbour.
  const auto allocation = memory().find(reinterpret_cast<uint64_t>(place.origin()));
  if (!allocation) {
    const AddressSpace& space = address_space();
    if (address >= space.device.begin && address < space.host_visible.end) {
      fail_over(place.start, "the {} {} is {}", role, place.start, memory().describe(address));
    }
    if (must_be_device) fail(cudaErrorInvalidValue, "the {} {} is not device memory", role, place.start);
    return side;
  }
  if (!allocation->contains(address, span)) {
    fail_over(place.start, "{} bytes at offset {} of the {} overrun its allocation of {} bytes", span,
              address - allocation->address, role, allocation->bytes);
  }
  side.kind = allocation->kind;
  side.device = allocation->device;
  side.is_freed = allocation->is_freed;
  side.is_read_only = side.kind == MemoryKind::registered && (allocation->flags & cudaHostRegisterReadOnly);
  // The host's view has its pages already, unless an observer closes them.
  if (side.kind == MemoryKind::device || (observer && (!allocation->is_adopted || is_mirrored_variable(address))))
    side.start += address_space().bias;
  return side;
}

Side locate_destination(const Pitched& place, const Volume& volume, bool must_be_device) {
  const Side side = locate(place, volume, "destination", must_be_device);
  if (side.is_read_only) fail_over(place.start, "the destination {} is registered as read-only", place.start);
  return side;
}

class Transfer final : public Work {
 public:
  explicit Transfer(const Copy& copy) : request(copy), volume_(copy.volume) {
    to_ = locate_destination(copy.to, volume_,
                             copy.kind == cudaMemcpyHostToDevice || copy.kind == cudaMemcpyDeviceToDevice);
    from_ = locate(copy.from, volume_, "source",
                   copy.kind == cudaMemcpyDeviceToHost || copy.kind == cudaMemcpyDeviceToDevice);
    if (to_.is_dense(volume_) && from_.is_dense(volume_)) volume_ = {volume_.bytes()};
  }

  explicit Transfer(const Fill& fill)
      : request(fill),
        to_(locate_destination(fill.to, fill.volume, true)),
        volume_(fill.volume),
        value_(fill.value),
        element_bytes_(fill.element_bytes) {
    if (reinterpret_cast<uint64_t>(to_.start) % element_bytes_ != 0) {
      fail(cudaErrorInvalidValue, "the destination is not aligned to its {}-byte elements", element_bytes_);
    }
    if (to_.is_dense(volume_)) volume_ = {volume_.bytes()};
  }

  const Side& to() const { return to_; }
  const Side& from() const { return from_; }
  bool needs_host() const { return to_.is_pageable() || (!to_.is_on_device() && !from_.is_on_device()); }

  void take_snapshot_of_source() {
    snapshot_.resize(volume_.bytes());
    const Side staged{snapshot_.data(), volume_.width, volume_.width * volume_.height, MemoryKind::pinned};
    for (size_t row = 0; row < volume_.height * volume_.depth; ++row) {
      std::memcpy(staged.row(volume_, row), from_.row(volume_, row), volume_.width);
    }
    from_ = staged;
  }

  Action as_node() {
    if (observer) destination_reference_ = observer->refers_to(to_.address, Reference::Purpose::destination);
    if (observer && from_.start) source_reference_ = observer->refers_to(from_.address, Reference::Purpose::source);
    return {from_.start ? cudaGraphNodeTypeMemcpy : cudaGraphNodeTypeMemset, shared_from_this()};
  }

  // The next task copies what the source holds now.
  void stage() const {
    staged_.reset();
    if (source_reference_) source_reference_->follow();
    staged_ = std::make_shared<Transfer>(*this);
    staged_->take_snapshot_of_source();
  }

  TaskPtr make_task() const override {
    install_fault_handler();
    const std::shared_ptr<const Transfer> staged = std::exchange(staged_, nullptr);
    if (destination_reference_) destination_reference_->follow();
    if (source_reference_ && !staged) source_reference_->follow();
    if (observer) {
      const Footprint source = from_.footprint(volume_);
      observer->transfers(to_.footprint(volume_), from_.start ? &source : nullptr);
    }
    return std::make_shared<Run>(staged ? staged : share(this));
  }

  const std::variant<Copy, Fill> request;

 private:
  class Run final : public Task {
   public:
    explicit Run(std::shared_ptr<const Transfer> transfer)
        : Task(Place::workers, std::clamp<size_t>(transfer->volume_.bytes() / transfer->piece_bytes(), 1,
                                                  settings().helping_threads())),
          transfer_(std::move(transfer)) {}

    void run(Worker&) override {
      const size_t total = transfer_->volume_.bytes(), piece = transfer_->piece_bytes();
      const auto fault = run_guarded([&] {
        for (size_t begin = 0; (begin = next_.fetch_add(piece)) < total;)
          transfer_->move(begin, std::min(total, begin + piece));
      });
      if (!fault) return;
      health::break_device(
          "a copy",
          {cudaErrorIllegalAddress,
           fmt::format("its {} bytes run into memory that is freed, read-only or was never allocated", total)});
    }

    void finish() override { transfer_.reset(); }

   private:
    std::shared_ptr<const Transfer> transfer_;
    std::atomic<size_t> next_{0};
  };

  // Two workers that touch one fresh huge page would both clear it.
  size_t piece_bytes() const { return volume_.bytes() >= 8 * huge_page_bytes ? 2 * huge_page_bytes : 128 << 10; }

  // Bytes are numbered as if the volume were dense.
  void move(size_t begin, size_t end) const {
    while (begin < end) {
      const size_t row = begin / volume_.width, column = begin % volume_.width;
      const size_t bytes = std::min(end - begin, volume_.width - column);
      std::byte* to = to_.row(volume_, row) + column;
      if (from_.start) {
        std::memmove(to, from_.row(volume_, row) + column, bytes);
      } else if (element_bytes_ == 4) {
        std::fill_n(reinterpret_cast<uint32_t*>(to), bytes / 4, value_);
      } else if (element_bytes_ == 2) {
        std::fill_n(reinterpret_cast<uint16_t*>(to), bytes / 2, value_);
      } else {
        std::memset(to, value_, bytes);
      }
      begin += bytes;
    }
  }

  Side to_, from_;
  Volume volume_;
  uint32_t value_ = 0;
  unsigned element_bytes_ = 1;
  std::vector<std::byte> snapshot_;
  std::shared_ptr<Reference> destination_reference_, source_reference_;
  mutable std::shared_ptr<Transfer> staged_;
};

void issue(const StreamPtr& stream, const std::shared_ptr<Transfer>& transfer, bool waits) {
  for (const Side* side : {&transfer->to(), &transfer->from()}) {
    const auto* pointer = reinterpret_cast<const void*>(side->address);
    if (side->is_freed && !stream->capture)
      fail_over(pointer, "{} is freed, or belongs to a graph that has not allocated it", pointer);
  }
  if (waits) refuse_capture_of(*stream, "a copy or fill that waits: use its Async form");
  if (stream->capture) return enqueue(stream, transfer->as_node());
  const Side& from = transfer->from();
  enqueue(stream, {from.start ? cudaGraphNodeTypeMemcpy : cudaGraphNodeTypeMemset, transfer});
  const Side& to = transfer->to();
  if (waits)
    complete(stream,
             from.start && from.is_pageable() && to.kind == MemoryKind::device && to.device == stream->context.device);
}

void check_direction(cudaMemcpyKind kind) {
  if (static_cast<unsigned>(kind) > cudaMemcpyDefault)
    fail(cudaErrorInvalidMemcpyDirection, "{} is no cudaMemcpyKind", int{kind});
}

}  // namespace

Action action_for(const Copy& copy) {
  check_direction(copy.kind);
  if (copy.volume.is_empty()) fail(cudaErrorInvalidValue, "a node must copy at least a byte");
  return std::make_shared<Transfer>(copy)->as_node();
}

Action action_for(const Fill& fill) {
  if (fill.volume.is_empty()) fail(cudaErrorInvalidValue, "a node must fill at least a byte");
  return std::make_shared<Transfer>(fill)->as_node();
}

const Copy* copy_in(const Action& action) {
  const auto* transfer = dynamic_cast<const Transfer*>(action.work.get());
  return transfer ? std::get_if<Copy>(&transfer->request) : nullptr;
}

const Fill* fill_in(const Action& action) {
  const auto* transfer = dynamic_cast<const Transfer*>(action.work.get());
  return transfer ? std::get_if<Fill>(&transfer->request) : nullptr;
}

bool stage_sources(std::span<const Action* const> copies) {
  std::vector<const Transfer*> from_pageable;
  for (const Action* action : copies) {
    const auto& transfer = dynamic_cast<const Transfer&>(*action->work);
    if (transfer.needs_host()) return false;
    if (!transfer.from().is_pageable()) continue;
    if (copy_in(*action)->volume.bytes() > most_staged_bytes) return false;
    from_pageable.push_back(&transfer);
  }
  for (const Transfer* transfer : from_pageable) transfer->stage();
  return true;
}

bool copies_pageable_memory(const Action& action) {
  const auto* transfer = dynamic_cast<const Transfer*>(action.work.get());
  return transfer && transfer->from().start && (transfer->to().is_pageable() || transfer->from().is_pageable());
}

void perform(const Copy& copy, const StreamPtr& stream, Timing timing) {
  if (copy.volume.is_empty()) return;
  check_direction(copy.kind);
  const bool is_captured = timing == Timing::asynchronous && is_capturing(*stream);
  const auto transfer = std::make_shared<Transfer>(copy);
  if (is_captured) return enqueue(stream, transfer->as_node());

  const Side &to = transfer->to(), &from = transfer->from();
  const bool may_be_staged = timing != Timing::synchronous && timing != Timing::reads_in_order;
  const bool is_staged =
      may_be_staged && from.is_pageable() && to.is_on_device() && copy.volume.bytes() <= most_staged_bytes;
  if (is_staged) transfer->take_snapshot_of_source();
  const auto waits = [&] {
    switch (timing) {
      case Timing::synchronous: return to.kind != MemoryKind::device || from.kind != MemoryKind::device;
      case Timing::asynchronous: return transfer->needs_host() || from.is_pageable();
      case Timing::reads_now: return !is_staged;
      default: return from.is_pageable();
    }
  };
  issue(stream, transfer, waits());
}

void perform(const Fill& fill, const StreamPtr& stream, Timing timing) {
  if (fill.volume.is_empty()) return;
  is_capturing(*stream);
  const auto transfer = std::make_shared<Transfer>(fill);
  issue(stream, transfer, timing == Timing::synchronous && transfer->to().kind != MemoryKind::device);
}

}  // namespace anywarp::device
