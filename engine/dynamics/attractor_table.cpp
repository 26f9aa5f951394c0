#include "dynamics/attractor_table.hpp"

#include <algorithm>
#include <bit>
#include <tuple>

#include "base/errors.hpp"
#include "base/interruption.hpp"
#include "dynamics/recognition.hpp"

namespace rootsweep {
namespace {

constexpr int first_iterations = 512;
constexpr int most_iterations_of_a_fate = 65'535;
/// Trial starts near an attractor must get all the way into its first, tiny trap.
constexpr int least_iterations_of_trials = 2048;
constexpr int seeds = 24;
constexpr double reach_of_seeds = 1e3;
constexpr int pilots = 2;
constexpr int steps_of_pilot = 200;
constexpr double plain_stiffness = 30;
constexpr double same_place = 1e-7;
constexpr double roundings_in_a_place = 64;
constexpr std::uint64_t usual_scouts = 256;
/// So many undecided starts in a row are examined in vain before only one in ever more is.
constexpr std::uint64_t budget_for_moving = 4;
constexpr std::uint64_t budget_for_resting = 64;
/// Widening the traps takes some thousand trial starts.
constexpr std::uint64_t fewest_starts_to_widen = 4096;

bool breaks_a_condition(const Problem& problem, const Attractor& attractor) {
    Evaluator conditions(problem.conditions());
    const std::size_t n = attractor.x.size();
    for (const std::vector<double>* points : {&attractor.x, &attractor.curve, &attractor.dots}) {
        for (std::size_t first = 0; first < points->size(); first += n) {
            const auto truths = conditions(std::span(*points).subspan(first, n), problem.parameter_values());
            if (std::ranges::any_of(truths, [](double truth) { return truth != 1; })) return true;
        }
    }
    return false;
}

}  // namespace

AttractorTable::AttractorTable(const Problem& problem, const Iteration& iteration)
    : dynamics_(std::make_shared<const DynamicalSystem>(problem, iteration)),
      watch_(dynamics_->watch()),
      most_iterations_(first_iterations) {
    dynamics_->require_attractors();
    if (iteration.until && watch_.rules.blind_until == 0) {
        most_iterations_ = most_iterations_of_a_fate;
        if (!dynamics_->is_continuous())
            most_iterations_ = static_cast<int>(std::clamp<double>(*iteration.until, 1, most_iterations_));
    }
    if (dynamics_->is_continuous() && !dynamics_->has_families()) seed(Interruptible::current());
}

/// A few solves find most steady states, and a few short orbits tell a stiff flow, before any kernel is
/// compiled.
void AttractorTable::seed(const Stop& stop) {
    const auto is_useless = [this](const State& x) {
        const std::vector<Axis> box = search_box(dynamics_->problem());
        for (std::size_t i = 0; i < box.size(); ++i) {
            if (x[i] < box[i].low || x[i] > box[i].high) return true;
        }
        return is_known(x);
    };
    for (int index = 0; index < seeds && !stop.due() && dynamics_->kind() == DynamicalSystem::Kind::flow;
         ++index) {
        if (auto found =
                find_steady_state(*dynamics_, dynamics_->sample(index), reach_of_seeds, is_useless, stop))
            add(*std::move(found));
    }
    for (int index = 0; index < pilots && !watch_.is_stiff; ++index) {
        Orbit orbit(*dynamics_, dynamics_->tolerance(), stop);
        TrapTester caught(watch_);
        bool is_moving = orbit.begin(dynamics_->sample(index));
        while (is_moving && orbit.steps() < steps_of_pilot) is_moving = orbit.step() && !caught(orbit);
        watch_.is_stiff =
            orbit.ending() == Outcome::limit && orbit.integrator().stiffness() > plain_stiffness;
    }
}

bool AttractorTable::is_known(const State& x) const {
    const std::size_t n = dynamics_->unknowns();
    const double same = std::max(same_place, roundings_in_a_place * dynamics_->resolution());
    return std::ranges::any_of(attractors_, [&](const Attractor& known) {
        for (std::size_t first = 0; known.kind == Attractor::Kind::cycle && first < known.dots.size();
             first += n) {
            if (dynamics_->distance(x, std::span(known.dots).subspan(first, n)) < same) return true;
        }
        return dynamics_->distance(x, known.x) < same;
    });
}

void AttractorTable::add(Sighting sighting) {
    Attractor& attractor = sighting.attractor;
    attractor.id = static_cast<int>(attractors_.size());
    for (std::size_t i = 0; const Unknown& unknown : dynamics_->problem().system().unknowns) {
        const Bounds range = attractor.range[i];
        if (watch_.axes[i++].period == 0 &&
            (range.low < unknown.range.low.value || range.high > unknown.range.high.value))
            attractor.is_in_box = false;
    }
    if (watch_.rules.has_conditions && breaks_a_condition(dynamics_->problem(), attractor))
        attractor.is_in_box = false;
    sighting.trap.add_to(watch_, attractor.id);
    attractors_.push_back(std::move(attractor));
}

void AttractorTable::add_root(std::span<const double> x, const Stop& stop) {
    const auto known = [this](const State& point) { return is_known(point); };
    std::optional<Sighting> found;
    if (has_no_room() || dynamics_->has_families()) return;
    if (dynamics_->kind() == DynamicalSystem::Kind::flow) {
        found = find_steady_state(*dynamics_, x, 1, known, stop);
    } else if (dynamics_->kind() != DynamicalSystem::Kind::solver) {
        Trail point(*dynamics_);
        point.add(x);
        found = find_cycle(point, stop).found;
    }
    if (found && !is_known(found->attractor.x)) add(*std::move(found));
}

bool AttractorTable::learn_from(std::span<const double> end, Outcome outcome, const Stop& stop) {
    const std::size_t known = size();
    if (has_no_room() || dynamics_->has_families()) return false;
    if (outcome == Outcome::stalled) {
        add_root(end, stop);
        return size() > known;
    }
    const State start = dynamics_->kind() == DynamicalSystem::Kind::forced ? State(end.begin(), end.end())
                                                                           : dynamics_->state_at(end, true);
    Examination found = examine_orbit(
        *dynamics_, watch_, start, [this](const State& x) { return is_known(x); }, stop);
    if (found.sighting && found.sighting->attractor.kind == Attractor::Kind::cycle) {
        // Newton's method may have jumped ahead to a cycle that is known, before the orbit got there.
        Orbit orbit(*dynamics_, dynamics_->tolerance(), stop);
        TrapTester caught(watch_);
        const Attractor& cycle = found.sighting->attractor;
        bool is_moving = dynamics_->kind() == DynamicalSystem::Kind::flow &&
                         orbit.begin(dynamics_->state_at(cycle.x, true));
        while (is_moving && orbit.time() < 20 * cycle.period)
            is_moving = orbit.advance() && !(found.caught_by = caught(orbit));
        if (found.caught_by) found.sighting.reset();
    }
    if (stop.due()) return false;
    if (found.sighting) add(*std::move(found.sighting));
    if (found.is_stiff && !watch_.is_stiff) return watch_.is_stiff = true;
    if (size() > known) return true;
    const bool is_bounded = most_iterations_ == most_iterations_of_a_fate ||
                            (dynamics_->iteration().until && !dynamics_->is_continuous());
    if (is_bounded || !(found.caught_by || found.escapes)) return false;
    most_iterations_ = std::min(4 * most_iterations_, most_iterations_of_a_fate);
    return true;
}

Job AttractorTable::job(const Sweep& request) const {
    const auto watch = std::make_shared<Watch>(watch_);
    watch->rules.fires_at_start =
        std::ranges::any_of(dynamics_->problem().system().events, &TimeEvent::initially);
    Job job{.iteration = dynamics_->iteration(),
            .starts = request.starts,
            .wants_fates = true,
            .may_stand_in = request.may_stand_in,
            .watch = watch};
    job.iteration.max_iterations = most_iterations_;
    job.iteration.precision = request.iteration.precision;
    job.starts.box.resize(dynamics_->size());
    return job;
}

Preparation AttractorTable::prepare(Engine& engine, const Sweep& request, const Stop& stop) const {
    if (!request.starts.parameters.empty())
        throw InputError(
            "attractors are found in a plane of unknowns, not of parameters. 'scan' follows them along one");
    Preparation preparation = engine.prepare(dynamics_->moving(), job(request), stop);
    const Precision precision = preparation.iteration.precision;
    preparation.iteration = request.iteration;
    preparation.iteration.precision = precision;
    return preparation;
}

std::uint64_t AttractorTable::scouts(const Sweep& request) const {
    return request.range.count >= 4 * usual_scouts && first_iterations_.empty() ? usual_scouts : 0;
}

EndpointTable::Round AttractorTable::next_round(Engine& engine, const Sweep& request, std::uint64_t /*first*/,
                                                std::uint64_t /*previous*/, const Stop& stop) {
    if (request.range.count * request.starts.stride >= fewest_starts_to_widen) {
        Iteration trials = dynamics_->iteration();
        trials.max_iterations =
            std::clamp(most_iterations_, least_iterations_of_trials, 4 * least_iterations_of_trials);
        widen_traps(engine, *dynamics_, {.iteration = trials, .may_stand_in = request.may_stand_in}, watch_,
                    widened_, stop);
        if (!stop.due()) widened_ = watch_.traps.size();
    }
    return {dynamics_->moving(), job(request)};
}

/// Up to the first that must be followed again.
std::uint64_t AttractorTable::final_starts(const LaunchResult& launch, const Stop& stop) {
    const std::size_t size = dynamics_->size();
    for (std::size_t k = 0; k < launch.candidates.size(); ++k) {
        const std::uint64_t offset = launch.candidates[k] - launch.range.first;
        const Outcome outcome = launch.fates[offset].outcome;
        const bool is_resting = outcome == Outcome::stalled;
        const std::uint64_t in_vain = ++(is_resting ? resting_in_vain_ : moving_in_vain_);
        const bool is_power_of_four = std::has_single_bit(in_vain) && std::countr_zero(in_vain) % 2 == 0;
        if (in_vain > (is_resting ? budget_for_resting : budget_for_moving) && !is_power_of_four) continue;
        if (!learn_from(launch.candidate_endpoints.subspan(k * size, size), outcome, stop) && !stop.due())
            continue;
        moving_in_vain_ = resting_in_vain_ = 0;
        return offset;
    }
    return launch.range.count;
}

std::uint64_t AttractorTable::take(const LaunchResult& launch, bool counts_hits, OutcomeCounts& counts,
                                   const Stop& stop) {
    const std::span<const Fate> fates = launch.fates.first(final_starts(launch, stop));
    for (auto run = fates.begin(); run != fates.end();) {
        const Fate fate = *run;
        const auto end = std::find_if(run, fates.end(), [&](const Fate& next) {
            return next.root != fate.root || next.outcome != fate.outcome;
        });
        counts[static_cast<std::size_t>(fate.outcome)] += end - run;
        if (fate.outcome == Outcome::root && counts_hits) add_hits(fate.root, end - run);
        for (; fate.outcome == Outcome::root && run != end && first_iterations_.size() < usual_scouts; ++run)
            first_iterations_.insert(std::ranges::upper_bound(first_iterations_, run->iterations),
                                     run->iterations);
        run = end;
    }
    return fates.size();
}

int AttractorTable::usual_iterations() const {
    return first_iterations_.empty() ? 1 : std::max(1, first_iterations_[first_iterations_.size() / 2]);
}

std::vector<Attractor> AttractorTable::attractors() const {
    std::vector<Attractor> listed;
    for (const Attractor& attractor : attractors_) {
        if (attractor.hits > 0 || (attractor.kind == Attractor::Kind::point && attractor.is_in_box))
            listed.push_back(attractor);
    }
    // Symmetric attractors share coordinates but for rounding, which must not decide their order.
    const auto place = [this](const Attractor& attractor) {
        std::vector<double> ends;
        for (std::size_t i = 0; i < attractor.range.size(); ++i)
            ends.push_back(std::round(attractor.range[i].low / (1e-5 * watch_.axes[i].least_scale)));
        return std::tuple(attractor.kind, ends, attractor.id);
    };
    std::ranges::sort(listed, {}, place);
    return listed;
}

}  // namespace rootsweep
