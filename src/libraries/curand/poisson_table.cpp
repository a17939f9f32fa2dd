// Vose's construction of Walker's table: each count that is less likely than a cell is wide fills its own cell from a
// likelier one. The order decides the numbers. A GPU sweeps upwards over the open cells, again and again, and
// takes from the greatest likely count.
#include "libraries/curand/poisson_table.hpp"

#include <cmath>
#include <utility>

#include "libraries/common/call.hpp"

namespace anywarp::libraries {

void require_poisson_mean(double mean) {
  if (!(mean > 0 && mean <= 400000))
    fail(CURAND_STATUS_OUT_OF_RANGE, "the mean is {}: it must be above 0 and at most 400000", mean);
}

PoissonTable::PoissonTable(double mean) : mean_(mean) {
  require_poisson_mean(mean);
  if (mean >= 2000) return;

  // There is a cell for each count whose probability is not too small for a double.
  std::vector<double> shares;
  for (unsigned count = 0;; ++count) {
    int sign = 0;
    const double probability = std::exp(count * std::log(mean) - mean - lgamma_r(count + 1, &sign));
    if (probability == 0 && count > mean) break;
    if (probability == 0) first_ = count + 1;
    if (probability != 0) shares.push_back(probability);
  }

  const auto length = static_cast<double>(shares.size());
  std::vector<unsigned> open, likely;
  for (unsigned place = 0; place < shares.size(); ++place) {
    shares[place] *= length;
    if (shares[place] >= 1) likely.push_back(place);
    open.push_back(place);
    cells_.push_back({(place + 1) / length, place});
  }
  const auto fill = [&](unsigned place) {
    if (shares[place] >= 1 || likely.empty()) return false;
    const unsigned giver = likely.back();
    cells_[place] = {(place + shares[place]) / length, giver};
    shares[giver] -= 1 - shares[place];
    if (shares[giver] < 1) likely.pop_back();
    return true;
  };
  for (size_t before = 0; open.size() != before;) {
    before = open.size();
    for (const unsigned place : std::exchange(open, {})) {
      if (!fill(place)) open.push_back(place);
    }
  }
}

}  // namespace anywarp::libraries
