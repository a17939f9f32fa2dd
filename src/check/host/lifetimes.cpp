#include "check/host/lifetimes.hpp"

#include "check/array_names.hpp"

namespace anywarp::check::host {

void Lifetime::add_locations(report::Finding& finding) const {
  if (freed_at) finding.locations.push_back(freed_at->location("freed here"));
  finding.locations.push_back(allocated_at.location("allocated here"));
}

void Lifetimes::allocated(const device::Allocation& allocation, const HostStack& site) {
  const bool is_programs = allocation.owner == device::Owner::program || allocation.owner == device::Owner::array;
  if (!is_programs || allocation.is_adopted) return;
  check::forget_array(allocation.address);
  by_address_.erase(by_address_.lower_bound(allocation.address),
                    by_address_.lower_bound(allocation.address + allocation.bytes));
  by_address_[allocation.address] = {allocation.address, allocation.bytes, site};
}

void Lifetimes::freed(uint64_t address, const HostStack& site) {
  constexpr size_t most_remembered = 1 << 16;
  const auto known = by_address_.find(address);
  if (known == by_address_.end()) return;
  known->second.freed_at = site;
  freed_.push_back(address);
  if (freed_.size() <= most_remembered) return;
  const auto oldest = by_address_.find(freed_.front());
  if (oldest != by_address_.end() && oldest->second.freed_at) {
    check::forget_array(oldest->first);
    by_address_.erase(oldest);
  }
  freed_.pop_front();
}

const Lifetime* Lifetimes::find(uint64_t address, uint64_t margin) const {
  const auto above = by_address_.upper_bound(address + margin);
  if (above == by_address_.begin()) return nullptr;
  const Lifetime& lifetime = std::prev(above)->second;
  return address < lifetime.address + lifetime.bytes + margin ? &lifetime : nullptr;
}

}  // namespace anywarp::check::host
