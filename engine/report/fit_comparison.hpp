#pragma once

#include "minima/minimum.hpp"
#include "report/table.hpp"

namespace rootsweep {

/// The best minimum of one model.
struct NamedFit {
    std::string name;
    Minimum best;
};

/// A fit beside those of other models. What does not apply is NaN, or -1.
struct ComparedFit : NamedFit {
    bool has_same_data = false;  ///< As the fit that all are compared with. If not, the rest does not apply.
    double excess = NAN;         ///< Its AICc less the lowest.
    double weight = NAN;         ///< Akaike's: the share of the evidence that is for this model.
    int simpler = -1;            ///< The position of the fit that it is tested against.
    /// F from the extra sum of squares, or for counts the fall in the deviance. It holds only if the simpler
    /// model is a special case of this one.
    double statistic = NAN;
    double p_value = NAN;

    std::int64_t unknowns() const { return best.points - best.dof; }
};

/// Compares those that have the data of the last. Each is tested against the best of those with the next
/// fewer unknowns.
std::vector<ComparedFit> compare_fits(const std::vector<NamedFit>& fits);

/// The fits must outlive it.
ResultTable comparison_table(const std::vector<ComparedFit>& fits);

}  // namespace rootsweep
