// What a change did to each kernel: two JSON reports side by side.
#pragma once

#include <optional>
#include <stdexcept>

#include "report/profile/profile.hpp"

namespace anywarp::report {

// What a JSON report keeps of a run, as far as it is compared.
struct Totals {
  struct Kernel {
    std::string name;
    double launches = 0;
    Counts counts;
  };
  std::vector<Kernel> kernels;
  double copied_bytes = 0;
};

// Throws a std::invalid_argument that says what the text is, if not the report of a complete run.
Totals read_totals(std::string_view json);
Totals totals_of(const Profile& profile);

// Of a kernel, of all kernels, or of the copies.
struct Change {
  struct Figure {
    const char* label;
    double before = 0, after = 0;
  };
  enum class Presence { both, added, removed };

  std::string name;
  Presence presence = Presence::both;
  std::vector<Figure> figures;  // The first decides whether it got worse.

  bool is_worse(double allowed_percent) const;
};

std::vector<Change> compare(const Totals& before, const Totals& after);

std::string as_text(const std::vector<Change>& changes, const std::string& old_report);

}  // namespace anywarp::report
