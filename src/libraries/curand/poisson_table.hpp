// The alias table from which a GPU's curandGeneratePoisson and curand_discrete draw.
#pragma once

#include <curand_kernel.h>

#include <vector>

namespace anywarp::libraries {

void require_poisson_mean(double mean);

class PoissonTable {
 public:
  explicit PoissonTable(double mean);

  const std::vector<__anywarp_alias_cell>& cells() const { return cells_; }
  curandDiscreteDistribution_st with_cells_at(const __anywarp_alias_cell* cells) const {
    return {mean_, first_, static_cast<unsigned>(cells_.size()), cells};
  }

 private:
  double mean_;
  unsigned first_ = 0;
  std::vector<__anywarp_alias_cell> cells_;
};

}  // namespace anywarp::libraries
