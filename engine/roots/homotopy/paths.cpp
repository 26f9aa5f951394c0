// The roots of polynomials by homotopy continuation, and the bound that can make their list complete.
//
// Take all the systems with the same terms, and with a constant in each equation. A generic one has as many
// roots as the mixed volume of the supports, none with a zero coordinate (Bernstein, 1975; Li and Wang,
// 1996). The pairs of a system and one of its roots form an irreducible variety, since each constant can be
// solved for. So if that volume is positive, the solutions of any one system have at most so many connected
// parts, by Stein's factorisation. With that many simple roots there is then nothing else: no further root,
// and no curve. The product of the degrees is the same bound for full supports.
//
// The paths only lead to the roots. Whether one is lost, or jumps, decides no verdict.

#include "roots/homotopy/paths.hpp"

#include <algorithm>
#include <numeric>

#include "base/interruption.hpp"
#include "base/parallel.hpp"
#include "model/analytic.hpp"
#include "model/assumed_ranges.hpp"
#include "roots/homotopy/start_system.hpp"
#include "roots/judge/regular.hpp"
#include "roots/ladder.hpp"
#include "roots/root_table.hpp"

namespace rootsweep {
namespace {

// The seconds that a homotopy may be expected to take. Sampling finds real roots in a box without the many
// complex ones.
constexpr double seconds_for_complex_roots = 8;
constexpr double seconds_for_real_roots = 2;
constexpr double seconds_for_a_real_box = 0.5;

/// A polyhedral path takes about so many times as long as one from the total degree.
constexpr double polyhedral_slowdown = 1.5;
/// Where the total degree is affordable, the mixed cells may take this share of its time, or else this long.
constexpr double share_for_cells = 0.15;
constexpr double least_cell_seconds = 0.02;

/// Ends that agree to this share are taken for one root, and an imaginary part below it may be zero.
constexpr double same_end = 1e-6;
/// In the balanced units, a coordinate below this is lost in the rounding of the others.
constexpr double end_dust = 1e-13;
/// The tracker takes a correction near zero for rounding below 1e-11, so paths to a multiple root there end
/// about so far apart, and seem regular.
constexpr double unresolved_gap = 1e-10;
constexpr std::size_t most_precise_judgements = 64;
constexpr int most_homotopies = 3;

double seconds_allowed(const Problem& problem, const Options& options, const Stop& stop) {
    const double usual = is_all_complex(problem.system()) || options.prove ? seconds_for_complex_roots
                         : has_assumed_range(problem.system())             ? seconds_for_real_roots
                                                                           : seconds_for_a_real_box;
    // One who allows more time than the default means it to be used.
    const double asked = std::min(options.time_limit.value_or(0), 3600.0) / seconds_for_complex_roots / 4;
    return std::min(usual * std::max(asked, 1.0), stop.seconds_left() / 2);
}

/// Of one core, with the verdict on its end.
double seconds_a_path(const std::vector<Polynomial>& rows) {
    constexpr double steps_of_a_verdict = 100;
    double terms = 0;
    double factors = 0;
    for (const Polynomial& row : rows) {
        terms += static_cast<double>(row.size());
        for (const PolynomialTerm& term : row)
            factors +=
                static_cast<double>(std::ssize(term.exponents) - std::ranges::count(term.exponents, 0));
    }
    return Homotopy::step_cost(static_cast<double>(rows.size()), terms, factors) *
           (Homotopy::usual_steps + steps_of_a_verdict) / Homotopy::core_speed;
}

class PathSearch {
public:
    PathSearch(Engine& engine, const Problem& problem, PolynomialSystem system, const Options& options,
               Stop stop)
        : engine_(engine),
          problem_(problem),
          is_complex_(system.is_complex),
          rows_(std::move(system.rows)),
          size_(2 * rows_.size()),
          seed_(options.seed),
          random_(options.seed),
          stop_(std::move(stop)),
          core_seconds_(seconds_allowed(problem, options, stop_) * thread_count(engine.threads())) {
        for (Polynomial& row : rows_) {
            add_constant_term(row, rows_.size());
            total_degree_ *= degree_of(row);
        }
        // Low degrees first keep the cells of the early stages few.
        std::ranges::stable_sort(rows_, {},
                                 [](const Polynomial& row) { return std::pair(degree_of(row), row.size()); });
        path_seconds_ = seconds_a_path(rows_);
        most_paths_ = std::min<double>(core_seconds_ / path_seconds_, RootTable::most_roots);
    }

    TrackedPaths run() {
        if (total_degree_ == 0) return {};
        const bool affords_total_degree = total_degree_ <= most_paths_;
        find_cells(affords_total_degree ? share_for_cells * total_degree_ * path_seconds_
                                        : core_seconds_ / 2);
        if (cells_ ? cells_->volume == 0 : !affords_total_degree) return {};
        result_.tally.is_polyhedral =
            cells_ && (!affords_total_degree ||
                       polyhedral_slowdown * static_cast<double>(cells_->volume) < total_degree_);

        units_ = balance(rows_);
        complex_.emplace(is_complex_ ? problem_ : complexified(problem_));
        track_until_settled();
        // Fewer roots than the degrees allow are worth the tighter bound after all.
        if (!cells_ && result_.is_settled && result_.tally.diverged > 0)
            find_cells(std::min(core_seconds_ / 2, 4 * total_degree_ * path_seconds_));
        result_.is_mixed_volume = cells_ && static_cast<double>(cells_->volume) < total_degree_;
        result_.bound = cells_ ? cells_->volume : static_cast<std::uint64_t>(total_degree_);
        sort_out_ends();
        return std::move(result_);
    }

private:
    void find_cells(double seconds) {
        std::vector<Support> supports;
        for (const Polynomial& row : rows_) {
            Support& support = supports.emplace_back();
            for (const PolynomialTerm& term : row) support.push_back(term.exponents);
        }
        cells_ = mixed_subdivision(
            supports, seed_, {std::max(seconds, least_cell_seconds), most_paths_, engine_.threads(), stop_});
    }

    std::span<const double> end(const Ends& ends, std::size_t path) const {
        return std::span(ends.endpoints).subspan(path * size_, size_);
    }

    static std::uint64_t count_of(const Ends& ends, Outcome outcome) {
        return std::ranges::count(ends.fates, outcome, &Fate::outcome);
    }

    /// A path may jump to one that diverges, and leave no trace. So unless the doubtful paths are few enough
    /// to be tracked again with care, another homotopy must find nothing new.
    void track_until_settled() {
        PathTally& tally = result_.tally;
        const Stopwatch clock;
        for (int attempt = 0; attempt < most_homotopies; ++attempt) {
            StartSystem start = tally.is_polyhedral ? polyhedral_start(rows_, *cells_, random_)
                                                    : total_degree_start(rows_, random_);
            tally.count = start.starts.size() / size_;
            Ends ends = follow_paths(engine_, *complex_, start.homotopy, start.starts, 1, Care::usual, stop_);
            mark_shared_ends(ends);
            const bool is_checked = track_doubtful_again(std::move(start), ends);
            const std::uint64_t singular = count_of(ends, Outcome::singular);
            const std::uint64_t diverged = count_of(ends, Outcome::diverged);
            const bool is_whole = count_of(ends, Outcome::root) + diverged == tally.count;
            const std::uint64_t known = tally.regular;
            merge(std::move(ends));
            tally.regular = std::min(count_of(ends_, Outcome::root), tally.count);
            tally.diverged = std::min(std::max(tally.diverged, diverged), tally.count - tally.regular);
            tally.singular = std::min(attempt == 0 ? singular : tally.singular,
                                      tally.count - tally.regular - tally.diverged);
            const bool adds_none = attempt > 0 && tally.regular == known;
            const bool has_them_all = tally.regular >= (cells_ ? cells_->volume : tally.count);
            result_.is_settled =
                has_them_all || (tally.accounts_for_all() && ((is_whole && is_checked) || adds_none));
            if (result_.is_settled || adds_none || clock.seconds() > stop_.seconds_left() / 2) return;
        }
    }

    /// A jump leaves two paths at one end, or both on the way to infinity. Returns whether it was affordable
    /// to track the second kind again too.
    bool track_doubtful_again(StartSystem start, Ends& ends) {
        constexpr std::size_t always_affordable = 256;
        const std::size_t count = result_.tally.count;
        const bool takes_diverged = count_of(ends, Outcome::diverged) <= always_affordable + count / 8;
        if (cells_ && count_of(ends, Outcome::root) >= cells_->volume) return true;
        std::vector<std::size_t> doubtful;
        Points starts;
        const std::vector<double> cells = std::exchange(start.homotopy.cells, {});
        const std::size_t cell_size = cells.size() / count;
        for (std::size_t path = 0; path < ends.fates.size(); ++path) {
            const Outcome outcome = ends.fates[path].outcome;
            if (outcome == Outcome::root || (outcome == Outcome::diverged && !takes_diverged)) continue;
            doubtful.push_back(path);
            std::copy_n(&start.starts[path * size_], size_, std::back_inserter(starts));
            std::copy_n(cells.data() + path * cell_size, cell_size, std::back_inserter(start.homotopy.cells));
        }
        const Ends again =
            follow_paths(engine_, *complex_, std::move(start.homotopy), starts, 1, Care::extra, stop_);
        for (std::size_t k = 0; k < again.fates.size(); ++k) {
            Fate& fate = ends.fates[doubtful[k]];
            // Further out, rounding may blur an escape that was plain.
            if (fate.outcome == Outcome::diverged && again.fates[k].outcome != Outcome::root &&
                largest_magnitude(end(again, k)) > largest_magnitude(end(ends, doubtful[k])) / 2)
                continue;
            fate = again.fates[k];
            std::ranges::copy(end(again, k), &ends.endpoints[doubtful[k] * size_]);
        }
        mark_shared_ends(ends);
        return takes_diverged && again.fates.size() == doubtful.size();
    }

    /// Of a further homotopy, it takes the regular ends that are new.
    void merge(Ends ends) {
        if (ends_.fates.empty()) return void(ends_ = std::move(ends));
        for (std::size_t path = 0; path < ends.fates.size(); ++path) {
            if (ends.fates[path].outcome != Outcome::root) continue;
            ends_.fates.push_back(ends.fates[path]);
            std::ranges::copy(end(ends, path), std::back_inserter(ends_.endpoints));
        }
        for (const auto& [one, other] : shared_ends(ends_))
            ends_.fates[std::max(one, other)].outcome = Outcome::outside;
    }

    static bool is_same_end(std::span<const double> x, std::span<const double> y) {
        for (std::size_t j = 0; j < x.size(); j += 2) {
            const double gap = std::abs(x[j] - y[j]) + std::abs(x[j + 1] - y[j + 1]);
            if (gap > same_end * (std::abs(x[j]) + std::abs(x[j + 1])) + unresolved_gap) return false;
        }
        return true;
    }

    /// Pairs of regular paths that end at one place.
    std::vector<std::pair<std::size_t, std::size_t>> shared_ends(const Ends& ends) const {
        const std::vector<double> direction = generic_direction(size_, 0);
        std::vector<std::pair<double, std::size_t>> order;
        for (std::size_t path = 0; path < ends.fates.size(); ++path) {
            if (ends.fates[path].outcome != Outcome::root) continue;
            const std::span<const double> x = end(ends, path);
            const double length = std::inner_product(direction.begin(), direction.end(), x.begin(), 0.0);
            order.emplace_back(length / (1 + largest_magnitude(x)), path);
        }
        std::ranges::sort(order);
        const double reach = 4 * same_end * static_cast<double>(size_);
        std::vector<std::pair<std::size_t, std::size_t>> pairs;
        for (auto one = order.begin(); one != order.end(); ++one) {
            for (auto other = one + 1; other != order.end() && other->first - one->first <= reach; ++other) {
                if (!is_same_end(end(ends, one->second), end(ends, other->second))) continue;
                pairs.emplace_back(one->second, other->second);
                break;
            }
        }
        return pairs;
    }

    /// A simple root is the end of one path only.
    void mark_shared_ends(Ends& ends) const {
        for (const auto& [one, other] : shared_ends(ends))
            ends.fates[one].outcome = ends.fates[other].outcome = Outcome::singular;
    }

    /// The largest share that an imaginary part has of its coordinate, which counts as `least` at the least.
    double imaginary_share(std::size_t path, double least) const {
        const std::span<const double> x = end(ends_, path);
        double share = 0;
        for (std::size_t j = 0; j < size_; j += 2)
            share = std::max(share, std::abs(x[j + 1]) / (std::abs(x[j]) + std::abs(x[j + 1]) + least));
        return share;
    }

    void add_end(std::size_t path, bool keeps_imaginary, Points& points) const {
        for (std::size_t j = 0; j < size_; j += keeps_imaginary ? 1 : 2)
            points.push_back(end(ends_, path)[j] * units_[j / 2]);
    }

    /// An end that is nearly real may be either, so both tests see it.
    void sort_out_ends() {
        constexpr double surely_real = 1e-11;
        Points not_real;
        for (std::size_t path = 0; path < ends_.fates.size(); ++path) {
            const Outcome outcome = ends_.fates[path].outcome;
            if (outcome == Outcome::singular && result_.tally.singular > 0 &&
                (is_complex_ || imaginary_share(path, 1) < usual_reach))
                add_end(path, is_complex_, result_.doubtful);
            if (outcome != Outcome::root) continue;
            const double share = imaginary_share(path, end_dust / same_end);
            if (is_complex_ || share < same_end) add_end(path, is_complex_, result_.simple);
            if (!is_complex_ && share > surely_real) add_end(path, true, not_real);
        }
        // They serve only the count, which too few roots cannot reach.
        if (result_.tally.regular >= result_.bound) certify_not_real(not_real);
    }

    void certify_not_real(const Points& points) {
        const std::size_t count = points.size() / size_;
        const std::size_t shares =
            std::min<std::size_t>(count, 4 * static_cast<std::size_t>(thread_count(engine_.threads())));
        const JudgeOptions options{.ignore_box = true, .stop = stop_, .to_last_digit = false};
        std::vector<Box> enclosures(count);
        std::atomic<std::size_t> precise = 0;
        parallel_for(shares, engine_.threads(), [&](std::size_t share) {
            RegularJudge judge(*complex_);
            for (std::size_t k = share; k < count && !stop_.due(); k += shares) {
                const std::span<const double> point = std::span(points).subspan(k * size_, size_);
                Points x(point.begin(), point.end());
                std::optional<Judgement> there =
                    judge.polish(x, usual_reach) ? judge.certify(x, options) : std::nullopt;
                if (!there && precise++ < most_precise_judgements)
                    there = judge_point(*complex_, point, options);
                if (there && there->kind == Judgement::Kind::root && there->root.status == Status::certified)
                    enclosures[k] = std::move(there->root.enclosure);
            }
        });
        for (Box& box : enclosures) {
            bool is_off_the_axis = false;
            for (std::size_t j = 1; j < box.size(); j += 2)
                is_off_the_axis |= box[j].low > 0 || box[j].high < 0;
            if (is_off_the_axis) result_.not_real.push_back(std::move(box));
        }
    }

    Engine& engine_;
    const Problem& problem_;
    bool is_complex_;
    std::vector<Polynomial> rows_;
    std::size_t size_;  // Of a point in complex unknowns.
    std::uint64_t seed_;
    Random random_;
    Stop stop_;
    double core_seconds_;
    double total_degree_ = 1;
    double path_seconds_ = 0;
    double most_paths_ = 0;
    std::optional<MixedSubdivision> cells_;
    std::vector<double> units_;
    std::optional<Problem> complex_;
    Ends ends_;  // In the balanced units.
    TrackedPaths result_;
};

}  // namespace

Ends follow_paths(Engine& engine, const Problem& problem, Homotopy homotopy, const Points& starts,
                  double unit, Care care, const Stop& stop) {
    const bool is_usual = care == Care::usual;
    homotopy.rules.smallest_size = 1e-4 * unit;
    homotopy.rules.horizon = is_usual ? 1e8 : 1e30;
    const Job job{.iteration = {.method = Method::newton,
                                .precision = Precision::double_,
                                .tolerance = is_usual ? 0.02 : 0.002,
                                .max_iterations = is_usual ? 1000 : 4000},
                  .starts = Starts::listed(starts),
                  .may_stand_in = true,
                  .homotopy = std::make_shared<const Homotopy>(std::move(homotopy))};
    return run_to_ends(engine, problem, job, {0, starts.size() / problem.unknown_count()}, stop);
}

std::shared_ptr<const TrackedPaths> track_paths(Engine& engine, const Problem& problem,
                                                const Options& options, const Stop& stop) try {
    std::optional<PolynomialSystem> system = as_polynomials(problem, Reduction::of_degrees);
    if (!system) return std::make_shared<const TrackedPaths>();
    const Interruptible interruptible(stop);
    return std::make_shared<const TrackedPaths>(
        PathSearch(engine, problem, *std::move(system), options, stop).run());
} catch (const Cancelled&) {
    return std::make_shared<const TrackedPaths>();
}

}  // namespace rootsweep
