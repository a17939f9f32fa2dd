// A value for each piece of the address space that has been given one.
#pragma once

#include <map>

#include "engine/launch.hpp"

namespace anywarp::check::host {

template <class Value>
class IntervalMap {
 public:
  // `look` gets the part of each piece that lies in the range, and its value.
  void visit(engine::AddressRange range, const auto& look) const {
    auto piece = pieces_.upper_bound(range.begin);
    if (piece != pieces_.begin() && std::prev(piece)->second.end > range.begin) --piece;
    for (; piece != pieces_.end() && piece->first < range.end; ++piece) {
      look(engine::AddressRange{std::max(piece->first, range.begin), std::min(piece->second.end, range.end)},
           piece->second.value);
    }
  }

  // Gaps get a fresh value first. A piece is dropped if `change` returns false.
  void edit(engine::AddressRange range, const auto& change) {
    split(range.end);
    auto piece = split(range.begin);
    for (uint64_t next = range.begin; next < range.end;) {
      if (piece == pieces_.end() || piece->first > next) {
        const uint64_t end = piece == pieces_.end() ? range.end : std::min(range.end, piece->first);
        piece = pieces_.emplace_hint(piece, next, Piece{end});
      }
      next = piece->second.end;
      piece = change(piece->second.value) ? std::next(piece) : pieces_.erase(piece);
    }
  }

  void erase(engine::AddressRange range) {
    split(range.begin);
    const auto end = split(range.end);
    pieces_.erase(pieces_.lower_bound(range.begin), end);
  }

 private:
  struct Piece {
    uint64_t end = 0;
    Value value{};
  };

  // Gives the first piece from the address on.
  auto split(uint64_t address) {
    const auto above = pieces_.lower_bound(address);
    if (above == pieces_.begin() || std::prev(above)->second.end <= address) return above;
    Piece& whole = std::prev(above)->second;
    const auto upper = pieces_.emplace_hint(above, address, whole);
    whole.end = address;
    return upper;
  }

  std::map<uint64_t, Piece> pieces_;
};

}  // namespace anywarp::check::host
