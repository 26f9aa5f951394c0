#include "roots/proof/prove.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "arithmetic/box_evaluator.hpp"
#include "base/pacer.hpp"
#include "model/assumed_ranges.hpp"
#include "roots/proof/bezout.hpp"
#include "roots/proof/escalating_pruner.hpp"
#include "roots/proof/infinity.hpp"
#include "roots/proof/known_roots.hpp"
#include "roots/proof/poles.hpp"

namespace rootsweep {
namespace {

/// How small a box gets, as a share of each range, before the host looks at it. Boxes that this leaves
/// unsettled go through the next pass, so that one stubborn point cannot hold up the rest of the search box.
constexpr std::array resolutions{0x1p-24, 0x1p-40, 0x1p-100, 0x1p-300, 0x1p-1000};
/// Beyond this width, the shares are of each coordinate's own size.
constexpr double widest_plain_range = 1024;
/// Once no proof can be complete, it remains to fence in what is undecided and to find the other roots.
constexpr double resolution_beside_singular_roots = 0x1p-16;
constexpr double resolution_beside_solution_sets = 0x1p-10;
/// Rounding errors blur anything finer than this share of a coordinate.
constexpr double finest_relative_width = 0x1p-46;

constexpr std::size_t most_unsettled = 1 << 15;
constexpr std::size_t most_pooled_doubles = std::size_t{32} << 20;
constexpr std::size_t most_reported = 64;
constexpr double seconds_between_reports = 0.25;

Box outer_box(const System& system) {
    Box box;
    for (const Unknown& unknown : system.unknowns) {
        box.push_back({bounds_of(unknown.range.low).low, bounds_of(unknown.range.high).high});
    }
    return box;
}

class Prover {
public:
    Prover(Engine& engine, RootTable& table, const Stop& stop)
        : table_(table),
          stop_(stop),
          domain_(outer_box(table.problem().system())),
          record_size_(2 * domain_.size() + 1),
          constraints_(make_constraints(table.problem())),
          pruner_(engine, constraints_),
          known_(table),
          pool_(table.problem().unknown_count()) {
        Records whole;
        append_record(whole, domain_, 0);
        pool_.add(whole);
    }

    /// Does a few milliseconds of work. False when the proof is over.
    bool step() {
        if (stop_.due() || !limit_reached().empty()) return false;
        if (pool_.size() == 0) return begin_next_pass();
        Records small;
        boxes_ += pruner_.advance(pool_, settings(), small, stop_);
        if (small.empty()) return true;
        drop_poles(constraints_, small);
        known_.settle(small, 8, stop_);
        unsettled_.insert(unsettled_.end(), small.begin(), small.end());
        return true;
    }

    Proof progress() const {
        double open = volume_share(unsettled_, domain_);
        for (const Records& level : pool_.levels()) open += volume_share(level, domain_);
        // All of it is cleared only when no box is left, however thin.
        const double most = pool_.size() == 0 && unsettled_.empty() ? 1 : std::nextafter(1.0, 0.0);
        return {.cleared_share = open < 1 ? std::min(1 - open, most) : 0,
                .boxes = boxes_,
                .seconds = watch_.seconds()};
    }

    Proof conclusion() const {
        Proof proof = progress();
        Records open = unsettled_;
        for (const Records& level : pool_.levels()) open.insert(open.end(), level.begin(), level.end());
        proof.undecided = cover(open, domain_, most_reported);
        proof.complete = open.empty() && known_.obstacle().empty();
        proof.cut_short = !open.empty() && !finished_ && limit_reached().empty();
        if (!proof.complete) proof.obstacle = obstacle(proof.cut_short);
        proof.seconds = watch_.seconds();
        return proof;
    }

private:
    PruneSettings settings() const {
        double share = resolutions[pass_];
        if (!known_.obstacle().empty()) {
            share = known_.has_solution_sets() ? resolution_beside_solution_sets
                                               : resolution_beside_singular_roots;
        }
        PruneSettings settings{.regions = known_.regions()};
        for (std::size_t axis = 0; axis < domain_.size(); ++axis) {
            const bool log = table_.problem().system().unknowns[axis].range.log && domain_[axis].low > 0;
            const double range = std::min(domain_[axis].high - domain_[axis].low, interval::largest);
            // In a vast range, a share of it would still hold many roots.
            const bool is_vast = range > widest_plain_range && known_.obstacle().empty();
            settings.resolutions.push_back(
                {.range = range,
                 .absolute = std::max(log ? 0 : share * (is_vast ? widest_plain_range : range), 0x1p-1000),
                 .relative = std::max(log || is_vast ? share : 0, finest_relative_width),
                 .log = log});
        }
        return settings;
    }

    bool begin_next_pass() {
        if (!unsettled_.empty()) known_.settle(unsettled_, pass_ == 0 ? 64 : 8, stop_);
        if (stop_.due()) return false;
        finished_ = unsettled_.empty() || !known_.obstacle().empty() || pass_ + 1 == resolutions.size();
        if (finished_) return false;
        ++pass_;
        for (std::size_t end = record_size_; end <= unsettled_.size(); end += record_size_)
            unsettled_[end - 1] = 0;
        pool_.add(unsettled_);
        unsettled_.clear();
        return true;
    }

    std::string_view limit_reached() const {
        const Problem& problem = table_.problem();
        if (!problem.residuals().loops.empty() || !problem.conditions().loops.empty())
            return "proofs do not cover integrals";
        if (!std::all_of(domain_.begin(), domain_.end(),
                         [](Bounds side) { return is_bounded(as_interval(side)); })) {
            return "a range reaches beyond the largest double";
        }
        if (unsettled_.size() > most_unsettled * record_size_) {
            return "too many small regions cannot be ruled out, as happens along a pole, a jump or a curve "
                   "of "
                   "solutions, or where values underflow";
        }
        if (pool_.size() * record_size_ > most_pooled_doubles)
            return "the waiting boxes outgrew their memory";
        return table_.full() ? "the table of roots is full" : "";
    }

    std::string obstacle(bool cut_short) const {
        if (!known_.obstacle().empty()) return known_.obstacle();
        if (cut_short) return stop_.requested() ? "it was interrupted" : "the time ran out";
        if (!finished_) return std::string(limit_reached());
        return "double precision cannot rule out a root in some tiny regions, as happens at a pole, a jump, "
               "a hole "
               "or the edge of a condition";
    }

    Stopwatch watch_;
    RootTable& table_;
    Stop stop_;
    Box domain_;
    std::size_t record_size_;
    Constraints constraints_;
    EscalatingPruner pruner_;
    KnownRoots known_;
    BoxPool pool_;
    Records unsettled_;  ///< Too small for this pass, and not cleared.
    std::size_t pass_ = 0;
    bool finished_ = false;
    std::uint64_t boxes_ = 0;
};

}  // namespace

Proof proof_by_count(const RootTable& table) {
    const Problem& problem = table.problem();
    const auto is_wanted = [&](const Root& root) { return is_wanted_beyond(problem, root.x); };
    return {.complete = true,
            .cleared_share = 1,
            .by_count = true,
            .leaves_far_values = std::ranges::any_of(table.outside_roots(), is_wanted)};
}

Proof prove(Engine& engine, RootTable& table, const std::function<void(const Proof&)>& progress,
            const Stop& stop) {
    BezoutBound bound(table);
    Prover prover(engine, table, stop);
    for (Pacer pacer(seconds_between_reports, seconds_between_reports); prover.step();) {
        bool has_them_all = false;
        pacer.when_due([&] {
            has_them_all = bound.is_reached();
            if (progress) progress(prover.progress());
        });
        if (has_them_all) return proof_by_count(table);
    }
    Proof proof = prover.conclusion();
    proof.leaves_far_values = proof.complete && !is_confined(table.problem());
    return !proof.covers_all() && bound.is_reached() ? proof_by_count(table) : proof;
}

}  // namespace rootsweep
