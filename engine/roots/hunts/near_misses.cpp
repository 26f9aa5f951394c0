#include <algorithm>
#include <cmath>
#include <map>

#include "base/parallel.hpp"
#include "numeric/linearization.hpp"
#include "roots/hunts/hunts.hpp"
#include "roots/judge/switching_surfaces.hpp"
#include "roots/speculation.hpp"

namespace rootsweep {
namespace {

/// A closer look may take high precision, which costs as much as thousands of starts.
std::size_t affordable_looks(const Explorer& explorer, int effort) {
    const std::size_t n = explorer.unknown_count();
    return effort * std::clamp<std::size_t>(256 / (n * n), 1, 12);
}

/// Sorts points into the cells of a grid over the box, and keeps the one of least residual in each.
class Suspects {
public:
    explicit Suspects(Explorer& explorer)
        : explorer_(explorer),
          placer_(explorer.problem()),
          parameters_(bounds_of(explorer.problem().parameters())) {}

    void add(std::span<const double> point, int log2_residual) {
        // An iteration that crawls towards a multiple root gets nearer than this, against the scales.
        constexpr double reach = 1e-5;
        if (!explorer_.is_near_box(point) || placer_.breaks_a_condition(point, reach, parameters_)) return;
        Suspect& suspect = cells_[cell_of(point)];
        if (suspect.count++ > 0 && suspect.log2_residual <= log2_residual) return;
        suspect.log2_residual = log2_residual;
        suspect.point.assign(point.begin(), point.end());
    }

    /// Takes turns between the lowest residuals and the fullest cells, since either alone is easily misled.
    void examine(std::size_t most) {
        for (const Root& root : explorer_.table().roots()) cells_.erase(cell_of(root.x));
        std::vector<Suspect> waiting;
        waiting.reserve(cells_.size());
        for (auto& [cell, suspect] : cells_) waiting.push_back(std::move(suspect));
        // More effort buys more looks only while they lead somewhere.
        const std::size_t budget = 2 * affordable_looks(explorer_, 1);
        const std::size_t together =
            std::min<std::size_t>(thread_count(explorer_.threads()), most_speculated);
        for (std::size_t turn = 0, last = budget; turn < std::min(most, last) && !waiting.empty();) {
            Points points;
            for (const std::size_t end = turn + together; turn < end && !waiting.empty(); ++turn) {
                const auto best =
                    std::min_element(waiting.begin(), waiting.end(), [&](const Suspect& a, const Suspect& b) {
                        return turn % 2 == 0 ? a.log2_residual < b.log2_residual : a.count > b.count;
                    });
                points.insert(points.end(), best->point.begin(), best->point.end());
                waiting.erase(best);
            }
            const std::size_t known = explorer_.table().size();
            explorer_.examine(points);
            if (explorer_.table().size() > known) last = turn + 2 * budget;
        }
    }

private:
    struct Suspect {
        Points point;
        int log2_residual = 0;
        int count = 0;
    };

    std::vector<int> cell_of(std::span<const double> point) const {
        constexpr double cells_per_axis = 509;
        std::vector<int> cell(point.size());
        for (std::size_t i = 0; i < point.size(); ++i) {
            const Axis& axis = explorer_.box()[i];
            const double share = axis.high > axis.low ? (point[i] - axis.low) / (axis.high - axis.low) : 0;
            cell[i] = static_cast<int>(std::lround(share * cells_per_axis));
        }
        return cell;
    }

    Explorer& explorer_;
    Placer placer_;
    Box parameters_;
    std::map<std::vector<int>, Suspect> cells_;
};

/// Clamped as a Fate's is, and highest where a residual is undefined.
int log2_residual(std::span<const double> residuals) {
    const double largest = largest_magnitude(residuals);
    return std::isnan(largest) ? 127 : static_cast<int>(std::clamp(std::log2(largest), -127.0, 127.0));
}

}  // namespace

void hunt_near_misses(Explorer& explorer, int effort) {
    const std::size_t n = explorer.unknown_count();
    Suspects suspects(explorer);
    for (const Method method : {Method::newton, Method::damped, Method::lm}) {
        const Points starts = explorer.uniform_points(explorer.affordable(effort) / 2);
        const Ends ends = explorer.run(explorer.problem(), starts, explorer.iteration(method));
        Points converged;
        for (std::size_t k = 0; k < ends.fates.size(); ++k) {
            const std::span<const double> point = std::span(ends.endpoints).subspan(k * n, n);
            if (ends.fates[k].outcome != Outcome::root) {
                suspects.add(point, ends.fates[k].log2_residual);
            } else if (explorer.is_near_box(point)) {
                converged.insert(converged.end(), point.begin(), point.end());
            }
        }
        explorer.table().absorb(converged, explorer.stop());
    }
    suspects.examine(2 * affordable_looks(explorer, effort));
}

void hunt_along_switching_surfaces(Explorer& explorer, int effort) {
    const std::vector<SwitchingSurface> surfaces = switching_surfaces_of(explorer.problem());
    const std::size_t n = explorer.unknown_count();
    const std::size_t visits = std::min<std::size_t>(surfaces.size(), 16 * effort);
    Suspects suspects(explorer);
    for (std::size_t visit = 0; visit < visits && !explorer.stop().due(); ++visit) {
        const SwitchingSurface& surface =
            surfaces[visits == surfaces.size() ? visit : explorer.random().below(surfaces.size())];
        const Problem on_seam = along(explorer.problem(), {&surface, 1});
        Evaluator evaluate_on_seam(on_seam.residuals());
        const Points starts = explorer.uniform_points(explorer.affordable(effort) / 2 / visits + 1);
        const Ends ends =
            explorer.run(on_seam, starts, {.method = Method::lm, .precision = Precision::double_});
        for (std::size_t k = 0; k < ends.fates.size(); ++k) {
            const std::span<const double> point = std::span(ends.endpoints).subspan(k * n, n);
            suspects.add(point, log2_residual(evaluate_on_seam(point, on_seam.parameter_values())));
        }
    }
    suspects.examine(2 * affordable_looks(explorer, effort));
}

void hunt_beyond_doubles(Explorer& explorer, int effort) {
    const Problem& problem = explorer.problem();
    const std::size_t n = explorer.unknown_count();
    Evaluator evaluate(problem.residuals());
    const Points points = explorer.uniform_points(explorer.affordable(effort));
    std::size_t looks = affordable_looks(explorer, effort);
    for (std::size_t first = 0; first < points.size() && looks > 0; first += n) {
        const std::span<const double> point = std::span(points).subspan(first, n);
        const std::span<const double> f = evaluate(point, problem.parameter_values());
        if (std::all_of(f.begin(), f.end(), [](double value) { return std::isnormal(value); })) continue;
        explorer.examine(point);
        --looks;
    }
}

}  // namespace rootsweep
