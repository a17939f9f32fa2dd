// Accesses whose lanes lie at known distances from each other: whole vectors, and constant shuffles.
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/VectorUtils.h>

#include <bit>
#include <set>

#include "jit/widen/widener.hpp"

namespace anywarp::jit {

using namespace llvm;

namespace {

// For each element of each lane, by its index in Window::places: the vector that has it, and where.
using Whereabouts = std::map<unsigned, std::pair<Value*, int>>;

// Packs the items into as few vectors as will hold them, in order.
Whereabouts pack(IRBuilderBase& ir, const Whereabouts& items, unsigned lanes) {
  Whereabouts packed;
  for (auto next = items.begin(); next != items.end();) {
    const auto row = make_range(next, std::next(next, std::min<size_t>(lanes, items.size() - packed.size())));
    next = row.end();
    SmallSetVector<Value*, 4> sources;
    for (const auto& [item, where] : row) sources.insert(where.first);
    Value* vector = sources.front();
    for (size_t index = std::min<size_t>(1, sources.size() - 1); index < sources.size(); ++index) {
      SmallVector<int, 16> picks(lanes, PoisonMaskElem);
      for (int place = 0; const auto& [item, where] : row) {
        picks[place] = where.first == sources[index] ? lanes + where.second : index <= 1 ? where.second : place;
        ++place;
      }
      vector = ir.CreateShuffleVector(vector, sources[index], picks);
    }
    for (int place = 0; const auto& [item, where] : row) packed[item] = {vector, place++};
  }
  return packed;
}

// A transposition in steps that each join two halves, which takes n log n shuffles in place of n squared.
Whereabouts transpose(IRBuilderBase& ir, ArrayRef<Window> windows, ArrayRef<Value*> sources, unsigned lanes) {
  Whereabouts items;
  if (windows.size() == 1) {
    for (const auto [item, place] : enumerate(windows[0].places)) {
      if (place >= 0) items[item] = {sources[0], place};
    }
    return items;
  }
  const size_t half = windows.size() / 2;
  items = transpose(ir, windows.take_front(half), sources.take_front(half), lanes);
  items.merge(transpose(ir, windows.drop_front(half), sources.drop_front(half), lanes));
  return pack(ir, items, lanes);
}

// Each run of the mask's lanes takes a plain store or a few.
void store_runs(IRBuilderBase& ir, Value* value, Value* address, const Constant& mask) {
  const auto* type = cast<FixedVectorType>(value->getType());
  for (unsigned first = 0; first < type->getNumElements();) {
    unsigned end = first;
    while (end < type->getNumElements() && mask.getAggregateElement(end)->isOneValue()) ++end;
    const unsigned count = std::bit_floor(end - first);
    if (count != 0) {
      ir.CreateAlignedStore(ir.CreateShuffleVector(value, createSequentialMask(first, count, 0)),
                            ir.CreateConstGEP1_32(type->getElementType(), address, first), Align(1));
    }
    first += std::max(count, 1U);
  }
}

bool has_repeats(const Shape& shape, unsigned row) {
  std::set<std::pair<unsigned, int64_t>> seen;
  return !all_of(seq(shape.lanes), [&](unsigned lane) { return seen.emplace(lane / row, shape.offset(lane)).second; });
}

}  // namespace

SmallVector<Window> Widener::cover(const Access& access, unsigned row, unsigned chunk) const {
  const Shape& shape = shapes_.of(access.offset);
  const bool is_in_memory_order = unit_.in_memory_order.contains(&access.call);
  std::multimap<std::pair<unsigned, int64_t>, unsigned> wanted;
  for (unsigned place = 0, lane = chunk * chunk_lanes_; place < chunk_lanes_; ++place, ++lane) {
    if (!may_be_active(lane)) continue;
    const int64_t position = (shape.offset(lane) - shape.offset(lane / row * row)) / int64_t{access.element_bytes()};
    for (unsigned element = 0; element < access.count; ++element)
      wanted.emplace(std::pair(lane / row, position + element),
                     is_in_memory_order ? place * access.count + element : element * chunk_lanes_ + place);
  }
  SmallVector<Window> windows;
  for (const auto& [where, user] : wanted) {
    const auto [own_row, position] = where;
    if (windows.empty() || windows.back().row != own_row || position >= windows.back().start + chunk_lanes_) {
      windows.push_back(
          {.row = own_row, .start = position, .places = SmallVector<int, 16>(access.count * chunk_lanes_, -1)});
    }
    Window& window = windows.back();
    window.places[user] = position - window.start;
    window.length = std::bit_ceil<unsigned>(position - window.start + 1);
  }
  return windows;
}

// How many lanes share one scalar address, or 0 if the access is better done lane by lane.
unsigned Widener::pattern_row(const Access& access) {
  const Shape& shape = shapes_.of(access.offset);
  const auto is_aligned = [&](int64_t offset) {
    return offset % std::max(access.alignment(), access.element_bytes()) == 0 && offset > -(1 << 30) &&
           offset < (1 << 30);
  };
  if (shape.is_varying || access.is_indivisible() || !all_of(shape.offsets, is_aligned)) return 0;
  if (!has_slack(access)) return 0;
  if (cover(access, shape.segment, 0).size() > 4 * access.count && access.is_global())
    unit_.remark(site_of(access.call), "the lanes of an access lie far apart");
  if (is_known(mask_)) return shape.segment;

  if (access.primitive.op == Op::store) {
    const size_t most =
        unit_.target.has_slow_masked_store() && access.is_global() ? 2 * access.count : chunk_lanes_ / 2;
    const auto is_sparse = [&](unsigned chunk) { return cover(access, shape.segment, chunk).size() > most; };
    return has_repeats(shape, shape.segment) || any_of(seq(chunk_count_), is_sparse) ? 0 : shape.segment;
  }
  for (unsigned row = shape.segment; row >= 8; row /= 2) {
    if (stays_within_slack(access, row)) return row;
  }
  return 0;
}

// Whole vectors would be mostly gaps.
bool Widener::has_distant_records(const Access& access, unsigned row) const {
  return moves_records(access) && access.bytes() % 16 == 0 && (!is_known(mask_) || is_full(mask_)) &&
         !unit_.in_memory_order.contains(&access.call) && cover(access, row, 0).size() > access.count;
}

SmallVector<Value*, 16> Widener::addresses_in_rows(const Access& access, ArrayRef<Value*> rows, unsigned chunk) {
  const Shape& shape = shapes_.of(access.offset);
  const unsigned row = unit_.lanes / rows.size();
  return map_to_vector<16>(seq(chunk * chunk_lanes_, (chunk + 1) * chunk_lanes_), [&](unsigned lane) {
    return ir_.CreatePtrAdd(rows[lane / row], ir_.getInt64(shape.offset(lane) - shape.offset(lane / row * row)));
  });
}

bool Widener::stays_within_slack(const Access& access, unsigned row) const {
  return all_of(seq(unit_.lanes / row), [&](unsigned index) {
    const auto [least, greatest] = shapes_.of(access.offset).reach(index * row, row);
    return static_cast<size_t>(greatest - least) + chunk_lanes_ * sizeof(uint64_t) + access.bytes() <=
           engine::read_slack;
  });
}

// Shared and local memory belong to one worker, which may write back what it has read.
bool Widener::stores_by_blending(const Access& access, unsigned row) const {
  return access.primitive.op == Op::store &&
         (access.primitive.space == ptx::Space::shared || access.primitive.space == ptx::Space::local) &&
         !shapes_.of(access.offset).is_uniform() && (is_known(mask_) || stays_within_slack(access, row)) &&
         !unit_.target.has_quick_masked_store();
}

SmallVector<Chunks> Widener::load_pattern(const Access& access, unsigned row) {
  const auto rows =
      map_to_vector(seq(unit_.lanes / row), [&](unsigned index) { return row_address(access, index * row, row); });
  if (has_distant_records(access, row))
    return gather_records(access, [&](unsigned chunk) { return addresses_in_rows(access, rows, chunk); });
  const bool is_in_memory_order = unit_.in_memory_order.contains(&access.call);
  auto* chunk_type = FixedVectorType::get(access.element, chunk_lanes_);
  SmallVector<Chunks> elements(access.count, Chunks(chunk_count_, Constant::getNullValue(chunk_type)));
  for (unsigned chunk = 0; chunk < chunk_count_; ++chunk) {
    const SmallVector<Window> windows = cover(access, row, chunk);
    const auto loads = map_to_vector(windows, [&](const Window& window) -> Value* {
      Value* address = ir_.CreatePtrAdd(rows[window.row], ir_.getInt64(window.start * access.element_bytes()));
      Type* type = window.length == 1 ? access.element : FixedVectorType::get(access.element, window.length);
      return ir_.CreateAlignedLoad(type, address, Align(1), access.primitive.is_volatile);
    });
    const auto sources = map_to_vector(seq(windows.size()), [&](size_t index) {
      const unsigned length = windows[index].length;
      return length == 1
                 ? splat(loads[index])
                 : ir_.CreateShuffleVector(loads[index], createSequentialMask(0, length, chunk_lanes_ - length));
    });
    const bool has_all_lanes = !isa<Constant>(mask_[chunk]) || is_full(mask_[chunk]);
    if (!is_in_memory_order && has_all_lanes && access.count > 2 && windows.size() > 2 &&
        std::has_single_bit(windows.size())) {
      const Whereabouts items = transpose(ir_, windows, sources, chunk_lanes_);
      for (const auto [index, element] : enumerate(elements)) element[chunk] = items.at(index * chunk_lanes_).first;
      continue;
    }
    for (const auto [window, loaded, source] : zip(windows, loads, sources)) {
      const bool is_single = window.length == 1;
      for (const auto [index, element] : enumerate(elements)) {
        const ArrayRef<int> places = ArrayRef(window.places).slice(index * chunk_lanes_, chunk_lanes_);
        const auto is_used = [](int place) { return place >= 0; };
        if (is_single && count_if(places, is_used) == 1) {
          element[chunk] = ir_.CreateInsertElement(element[chunk], loaded, find_if(places, is_used) - places.begin());
        } else if (any_of(places, is_used)) {
          const auto picks = map_to_vector(seq(chunk_lanes_), [&](unsigned lane) -> int {
            return places[lane] < 0 ? lane : chunk_lanes_ + (is_single ? lane : places[lane]);
          });
          element[chunk] = ir_.CreateShuffleVector(element[chunk], source, picks);
        }
      }
    }
  }
  return elements;
}

void Widener::store_pattern(const Access& access, unsigned row, ArrayRef<Chunks> elements) {
  const auto rows =
      map_to_vector(seq(unit_.lanes / row), [&](unsigned index) { return row_address(access, index * row, row); });
  if (has_distant_records(access, row)) {
    const auto at_once = [&] {
      return store_records(
                 access, [&](unsigned chunk) { return addresses_in_rows(access, rows, chunk); }, elements),
             Chunks{};
    };
    return void(choose(all(mask_), Odds::likely, at_once, [&] { return scatter(access, elements, true), Chunks{}; }));
  }
  const bool blends = stores_by_blending(access, row),
             is_in_memory_order = unit_.in_memory_order.contains(&access.call);
  for (unsigned chunk = 0; chunk < chunk_count_; ++chunk) {
    if (isa<ConstantAggregateZero>(mask_[chunk])) continue;
    Value* values = concatenate(map_to_vector(elements, [&](const Chunks& element) { return element[chunk]; }));
    for (const Window& window : cover(access, row, chunk)) {
      // Where lanes share an address, the highest one wins.
      SmallVector<int> picks(window.length, PoisonMaskElem);
      SmallVector<int> lanes(window.length, chunk_lanes_);
      for (const auto [user, place] : enumerate(window.places)) {
        if (place < 0) continue;
        picks[place] = user;
        lanes[place] = is_in_memory_order ? user / access.count : user % chunk_lanes_;
      }
      Value* address = ir_.CreatePtrAdd(rows[window.row], ir_.getInt64(window.start * access.element_bytes()));
      Value* stored = ir_.CreateShuffleVector(values, picks);
      Value* mask = ir_.CreateShuffleVector(mask_[chunk], splat(ir_.getFalse()), lanes);
      if (is_full(mask) || !blends) {
        store_masked(access, stored, address, mask);
      } else {
        // Volatile, or LLVM would make a masked store of it again.
        Value* old = ir_.CreateAlignedLoad(stored->getType(), address, Align(1), true);
        ir_.CreateAlignedStore(ir_.CreateSelect(mask, stored, old), address, Align(1), access.primitive.is_volatile);
      }
    }
  }
}

// For the paths that go lane by lane.
SmallVector<Chunks> Widener::reorder(const Access& access, ArrayRef<Chunks> elements, bool to_memory_order) {
  if (!unit_.in_memory_order.contains(&access.call)) return to_vector_of<Chunks>(elements);
  const SmallVector<int, 16> interleaving = createInterleaveMask(chunk_lanes_, access.count);
  return map_to_vector(seq(access.count), [&](unsigned index) {
    const SmallVector<int, 16> picks =
        to_memory_order ? to_vector<16>(ArrayRef(interleaving).slice(index * chunk_lanes_, chunk_lanes_))
                        : createStrideMask(index, access.count, chunk_lanes_);
    return each_chunk([&](unsigned chunk) {
      return ir_.CreateShuffleVector(
          concatenate(map_to_vector(elements, [&](const Chunks& each) { return each[chunk]; })), picks);
    });
  });
}

void Widener::store_masked(const Access& access, Value* value, Value* address, Value* mask) {
  const auto whole = [&] {
    return ir_.CreateAlignedStore(value, address, Align(1), access.primitive.is_volatile), Chunks{};
  };
  if (is_full(mask)) {
    whole();
  } else if (isa<Constant>(mask) && !unit_.target.has_quick_masked_store()) {
    store_runs(ir_, value, address, *cast<Constant>(mask));
  } else if (unit_.target.has_masked_store(access.element_bytes())) {
    constexpr size_t most_tested_masks = 64;  // Bounds the time to compile.
    choose(unit_.target.has_slow_masked_store() && ++tested_masks_ <= most_tested_masks ? all(mask) : ir_.getFalse(),
           Odds::even, whole, [&] { return ir_.CreateMaskedStore(value, address, Align(1), mask), Chunks{}; });
  } else {
    choose(all(mask), Odds::even, whole, [&] {
      Value* values = spill(value, 0);
      for_each_lane(mask, [&](Value* lane) {
        Value* element = spilled_lane(access.element, values, lane);
        ir_.CreateAlignedStore(element, ir_.CreateGEP(access.element, address, lane), Align(1));
      });
      return Chunks{};
    });
  }
}

}  // namespace anywarp::jit
