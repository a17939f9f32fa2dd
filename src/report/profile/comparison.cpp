// A remedy often trades one count for another, as a shared tile trades sectors for wavefronts. So the verdict rests on
// one figure, the *cost*, which weighs them.
#include "report/profile/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <list>

#include "report/formats.hpp"
#include "report/profile/h100.hpp"
#include "report/profile/sources.hpp"
#include "report/profile/words.hpp"

namespace anywarp::report {
namespace {

struct Price {
  const char* label;
  double Counts::* count;
  double cycles;
};

constexpr Price prices[] = {
    {"instructions", &Counts::warp_instructions, h100::instruction_cycles},
    {"load sectors", &Counts::global_load_sectors, 1},
    {"store sectors", &Counts::global_store_sectors, h100::stored_sector_cycles},
    {"shared wavefronts", &Counts::shared_wavefronts, 1},
    {"local requests", &Counts::local_requests, 4},
    {"waiting atomics", &Counts::atomic_conflicts, 2},
    {"bulk load bytes", &Counts::bulk_load_bytes, 1.0 / h100::sector_bytes},
    {"bulk store bytes", &Counts::bulk_store_bytes, h100::stored_sector_cycles / h100::sector_bytes},
    // They show in the instructions.
    {"divergent branches", &Counts::divergent_branches, 0},
};

Change change_of(const Totals::Kernel& before, const Totals::Kernel& after, Change::Presence presence) {
  Change change{presence == Change::Presence::removed ? before.name : after.name, presence, {{"cost"}}};
  change.figures.push_back({"launches", before.launches, after.launches});
  for (const auto& [label, count, cycles] : prices) {
    // As the report has them.
    const Change::Figure figure{label, std::round(before.counts.*count), std::round(after.counts.*count)};
    change.figures[0].before += cycles * figure.before;
    change.figures[0].after += cycles * figure.after;
    change.figures.push_back(figure);
  }
  return change;
}

Totals::Kernel all_kernels(const Totals& totals) {
  Totals::Kernel sum{"all kernels"};
  for (const Totals::Kernel& kernel : totals.kernels) {
    sum.launches += kernel.launches;
    for (const auto& [name, count] : named_counts) sum.counts.*count += std::round(kernel.counts.*count);
  }
  return sum;
}

std::string describe_figure(const Change::Figure& figure) {
  const auto& [label, before, after] = figure;
  return fmt::format("  {:<20}{} -> {}{}\n", label, grouped(before), grouped(after),
                     before == 0 ? "" : fmt::format(" ({:+.1f}%)", 100 * (after / before - 1)));
}

}  // namespace

Totals totals_of(const Profile& profile) {
  Totals totals;
  for (const KernelProfile& kernel : profile.kernels)
    totals.kernels.push_back({kernel.name, static_cast<double>(kernel.launches), kernel.total()});
  for (const CopyProfile& copy : profile.copies) totals.copied_bytes += static_cast<double>(copy.bytes);
  return totals;
}

bool Change::is_worse(double allowed_percent) const {
  return presence == Presence::both && figures[0].after > figures[0].before * (1 + allowed_percent / 100);
}

std::vector<Change> compare(const Totals& before, const Totals& after) {
  std::list<Totals::Kernel> unmatched(before.kernels.begin(), before.kernels.end());
  std::vector<std::optional<Totals::Kernel>> partners(after.kernels.size());
  const auto match_by = [&](auto key) {
    for (size_t index = 0; index < partners.size(); ++index) {
      if (partners[index]) continue;
      const auto partner = std::ranges::find(unmatched, key(after.kernels[index]), key);
      if (partner == unmatched.end()) continue;
      partners[index] = *partner;
      unmatched.erase(partner);
    }
  };
  match_by([](const Totals::Kernel& kernel) { return kernel.name; });
  // A change may have touched the parameters, or the template's arguments.
  match_by([](const Totals::Kernel& kernel) { return without_parameters(kernel.name); });
  match_by([](const Totals::Kernel& kernel) {
    const std::string name = without_parameters(kernel.name);
    return name.substr(0, name.find('<'));
  });

  using enum Change::Presence;
  std::vector<Change> changes;
  changes.reserve(partners.size() + unmatched.size() + 2);
  for (size_t index = 0; const auto& partner : partners)
    changes.push_back(change_of(partner.value_or(Totals::Kernel{}), after.kernels[index++], partner ? both : added));
  for (const Totals::Kernel& kernel : unmatched) changes.push_back(change_of(kernel, {}, removed));
  if (changes.size() > 1 || (changes.size() == 1 && changes[0].presence != both))
    changes.push_back(change_of(all_kernels(before), all_kernels(after), both));
  if (before.copied_bytes > 0 || after.copied_bytes > 0)
    changes.push_back({"copies", both, {{"bytes", before.copied_bytes, after.copied_bytes}}});
  return changes;
}

std::string as_text(const std::vector<Change>& changes, const std::string& old_report) {
  std::string text = fmt::format("\ncompared with {}:\n", printable(old_report));
  for (const Change& change : changes) {
    std::string rows;
    for (const Change::Figure& figure : change.figures) {
      if (figure.before != figure.after) rows += describe_figure(figure);
    }
    const Change::Figure& decisive = change.figures[0];
    const char* verdict = change.presence == Change::Presence::added     ? "new"
                          : change.presence == Change::Presence::removed ? "gone"
                          : decisive.after > decisive.before             ? "worse"
                          : decisive.after < decisive.before             ? "better"
                                                                         : "the same";
    text += fmt::format("{}: {}\n{}", printable(change.name), verdict, rows);
  }
  return text + '\n';
}

}  // namespace anywarp::report
