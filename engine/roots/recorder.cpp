#include "roots/recorder.hpp"

#include <cfloat>
#include <cmath>

#include "numeric/linear_model.hpp"
#include "roots/judge/placement.hpp"

namespace rootsweep {
namespace {

/// Iterations in doubles can part roots that are further apart than this.
constexpr double log2_crowded = -27;

/// log2 of the narrowest side of a root's uniqueness box against the scales; minus infinity without one.
double log2_uniqueness(const Root& root, const std::vector<double>& scales) {
    const bool precise = root.precise != nullptr;
    if (precise && root.precise->unique_in.empty()) return -HUGE_VAL;
    double narrowest = 0;
    for (std::size_t i = 0; i < scales.size(); ++i) {
        const double width = precise ? root.precise->unique_in[i].width().log2()
                                     : std::log2(root.unique_in[i].high - root.unique_in[i].low);
        narrowest = std::min(narrowest, width - std::log2(scales[i]));
    }
    return narrowest;
}

/// Whether doubles show that no other root is near. A narrow box may only be due to a kink or to wide
/// intervals. Seen from outside a cluster, Newton's step along the Jacobian's weakest direction goes half of
/// the way back at most.
bool stands_alone(const Problem& problem, const std::vector<double>& x, const std::vector<double>& scales) {
    constexpr double distance = 0x1p-24;
    constexpr double log2_dependent = -48;
    LinearModel model(problem);
    if (!model.linearise(x, scales, log2_dependent) || model.basis().rank() < std::ssize(x)) return false;
    std::vector<double> right = generic_direction(x.size(), 7);
    const std::vector<double> weakest = model.basis().solve(right);
    for (const double side : {distance, -distance}) {
        std::vector<double> point = x;
        for (std::size_t i = 0; i < x.size(); ++i)
            point[i] += side * weakest[i] / largest_magnitude(weakest) * scales[i];
        if (!model.linearise(point, scales, log2_dependent)) return false;
        const std::vector<double> step = model.step();
        for (std::size_t i = 0; i < x.size(); ++i) point[i] += step[i] * scales[i];
        if (!(scaled_distance(point, x, scales) < distance / 8)) return false;
    }
    return true;
}

/// Where roots pile up, as those of sin(1/x) do, each has close neighbours, and starts find them faster.
bool is_only_crowded_by_zero(const Root& root) {
    std::vector<double> sizes = root.x;
    for (double& size : sizes) size = std::max(std::abs(size), DBL_MIN);
    return log2_uniqueness(root, sizes) > log2_crowded;
}

ClusterSearch search_precisely(const Problem& problem, const Root& root, const RefineOptions& options) {
    ClusterSearch result =
        search_cluster(problem, root.precise->limit, options, log2_uniqueness(root, options.scales) - 2);
    // Around a kink, the one line that a cluster search follows says little of the other directions.
    if (!root.precise->limit.smooth && root.x.size() > 1) result.clear_radius /= 64;
    return result;
}

}  // namespace

std::optional<ClusterSearch> cluster_search_if_required(const Problem& problem, const Root& root,
                                                        const Stop& stop) {
    const RefineOptions options = RefineOptions::near(problem, root.x, stop);
    if (log2_uniqueness(root, options.scales) > log2_crowded || is_only_crowded_by_zero(root))
        return std::nullopt;
    return search_precisely(problem, root, options);
}

Label Recorder::record(Judgement judgement, const Stop& stop, std::optional<ClusterSearch> ready) {
    constexpr int largest_cluster = 64;
    std::deque<Limit> neighbours;
    const Label label = record_one(std::move(judgement), neighbours, stop, std::move(ready));
    for (int found = 0; !neighbours.empty() && found < largest_cluster; neighbours.pop_front()) {
        Root sought{.x = to_doubles(neighbours.front().x)};
        sought.precise = std::make_shared<const PreciseRoot>(PreciseRoot{neighbours.front()});
        if (findings_.find(sought)) continue;
        Judgement neighbour = judge_limit(problem_, neighbours.front(), {.stop = stop});
        if (stop.due()) break;
        record_one(std::move(neighbour), neighbours, stop);
        ++found;
    }
    return label;
}

Label Recorder::record_one(Judgement judgement, std::deque<Limit>& neighbours, const Stop& stop,
                           std::optional<ClusterSearch> ready) {
    if (judgement.kind == Judgement::Kind::solution_set)
        return findings_.add_sample(judgement.dimension, judgement.root.x);
    if (judgement.dimension > 0) return {.outcome = Outcome::outside};
    if (const auto label = findings_.find(judgement.root)) return *label;
    if (judgement.kind == Judgement::Kind::root && full()) return {.outcome = Outcome::root};

    ClusterSearch surroundings = ready ? *std::move(ready) : search_around(judgement, stop);
    for (Limit& neighbour : surroundings.neighbours) neighbours.push_back(std::move(neighbour));
    return findings_.add(std::move(judgement), surroundings.clear_radius);
}

ClusterSearch Recorder::search_around(const Judgement& judgement, const Stop& stop) {
    const Root& root = judgement.root;
    const RefineOptions options = RefineOptions::near(problem_, root.x, stop);
    const double log2_unique = log2_uniqueness(root, options.scales);
    if (log2_unique > log2_crowded) return {};
    if (!root.precise && stands_alone(problem_, root.x, options.scales)) return {};
    if (is_only_crowded_by_zero(root) && ++optional_searches_ > allowance_) return {};
    if (root.precise) return search_precisely(problem_, root, options);

    // A cluster search takes some hundred steps in high precision, so a large system can afford few or none.
    const auto work =
        static_cast<double>(problem_.linearization().steps.size()) + std::pow(root.x.size(), 3) / 3;
    if (++regular_searches_ > std::min(8.0 * allowance_, 1e4 / work)) return {};
    const std::optional<Limit> limit = refine(problem_, to_reals(root.x, 53), options);
    return limit ? search_cluster(problem_, *limit, options, log2_unique - 2) : ClusterSearch{};
}

}  // namespace rootsweep
