#include "proof/prover.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "arithmetic/box_evaluator.hpp"
#include "proof/poles.hpp"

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

}  // namespace

Box outer_box(const System& system) {
    Box box;
    for (const Unknown& unknown : system.unknowns) {
        box.push_back({bounds_of(unknown.range.low).low, bounds_of(unknown.range.high).high});
    }
    return box;
}

Prover::Prover(Engine& engine, const System& system, const Constraints& constraints, Box domain,
               KnownPoints& known, Stop stop)
    : system_(system),
      constraints_(constraints),
      domain_(std::move(domain)),
      known_(known),
      stop_(std::move(stop)),
      record_size_(2 * domain_.size() + 1),
      pruner_(engine, constraints_),
      pool_(constraints.sizes.unknowns) {
    Records whole;
    append_record(whole, domain_, 0);
    pool_.add(whole);
}

bool Prover::step() {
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

Proof Prover::progress() const {
    double open = volume_share(unsettled_, domain_);
    for (const Records& level : pool_.levels()) open += volume_share(level, domain_);
    // All of it is cleared only when no box is left, however thin.
    const double most = pool_.size() == 0 && unsettled_.empty() ? 1 : std::nextafter(1.0, 0.0);
    return {.cleared_share = open < 1 ? std::min(1 - open, most) : 0,
            .boxes = boxes_,
            .seconds = watch_.seconds()};
}

Records Prover::open_boxes() const {
    Records open = unsettled_;
    for (const Records& level : pool_.levels()) open.insert(open.end(), level.begin(), level.end());
    return open;
}

Proof Prover::conclusion() const {
    Proof proof = progress();
    const Records open = open_boxes();
    proof.undecided = cover(open, domain_, most_reported);
    proof.complete = open.empty() && known_.obstacle().empty();
    proof.cut_short = !open.empty() && !finished_ && limit_reached().empty();
    if (!proof.complete) proof.obstacle = obstacle(proof.cut_short);
    proof.seconds = watch_.seconds();
    return proof;
}

PruneSettings Prover::settings() const {
    double share = resolutions[pass_];
    if (!known_.obstacle().empty()) {
        share =
            known_.has_solution_sets() ? resolution_beside_solution_sets : resolution_beside_singular_roots;
    }
    PruneSettings settings{.regions = known_.regions()};
    for (std::size_t axis = 0; axis < domain_.size(); ++axis) {
        const bool log = system_.unknowns[axis].range.log && domain_[axis].low > 0;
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

bool Prover::begin_next_pass() {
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

std::string_view Prover::limit_reached() const {
    if (constraints_.has_integrals) return "proofs do not cover integrals";
    if (!std::all_of(domain_.begin(), domain_.end(),
                     [](Bounds side) { return is_bounded(as_interval(side)); })) {
        return "a range reaches beyond the largest double";
    }
    if (pool_.size() * record_size_ > most_pooled_doubles) return "the waiting boxes outgrew their memory";
    return known_.limit_reached(unsettled_.size() > most_unsettled * record_size_);
}

std::string Prover::obstacle(bool cut_short) const {
    if (!known_.obstacle().empty()) return known_.obstacle();
    if (cut_short) return stop_.requested() ? "it was interrupted" : "the time ran out";
    return std::string(finished_ ? known_.why_boxes_remain() : limit_reached());
}

}  // namespace rootsweep
