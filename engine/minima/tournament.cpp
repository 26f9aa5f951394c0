#include "minima/tournament.hpp"

#include <algorithm>
#include <bit>

#include "codegen/objective_text.hpp"
#include "minima/simulated_minimum.hpp"
#include "model/assumed_ranges.hpp"
#include "model/simulation.hpp"
#include "numeric/newton.hpp"
#include "sweep/data_plan.hpp"
#include "sweep/mixed.hpp"
#include "sweep/timetable.hpp"

namespace rootsweep {
namespace {

constexpr int iterations_a_heat = 20;
constexpr double loose_tolerance = 1e-3;
/// Of the runners with as many heats, one in so many goes on.
constexpr double one_in[] = {4, 3, 2};
/// From then on a runner goes on only if this many more heats like its last would take it to the best.
constexpr double hopeful_heats = 10;
/// The leader always has hope. If it never settled, a search of so many starts and no time limit would not
/// end.
constexpr int most_heats_a_runner = 250;
constexpr double share_of_variations = 0.5;
/// In threads for each multiprocessor. A heat ends with its slowest runner, so each team should have several.
constexpr std::size_t gpu_field = 1024;
constexpr std::size_t most_levels = 256;
constexpr std::size_t most_places = 4;
constexpr std::size_t most_finalists = 8;
constexpr std::size_t most_losses_recorded = 2000;
/// In starts times `descent_cost`: one heat of this much takes a core about a third of a second.
constexpr double work_a_heat = 2e8;
constexpr double gpu_speedup = 16;

double loss_of(const Fate& fate) {
    return std::bit_cast<double>(std::uint64_t{static_cast<std::uint32_t>(fate.root)} << 32);
}

bool has_failed(Outcome outcome) {
    return outcome == Outcome::diverged || outcome == Outcome::domain;
}

/// Where the value lies on the axis, from 0 to 1.
double share_on(const Axis& axis, double x) {
    return axis.log ? std::log(x / axis.low) / std::log(axis.high / axis.low)
                    : (x - axis.low) / (axis.high - axis.low);
}

}  // namespace

Tournament::Tournament(Engine& engine, const Problem& problem, const Options& options, Random& random,
                       SearchRecord& record, double share)
    : engine_(engine),
      problem_(problem),
      objective_(*problem.system().objective),
      options_(options),
      random_(random),
      record_(record),
      box_(search_box(problem)),
      suggested_(problem),
      points_(timetable_of(problem).points),
      share_(share),
      step_allowance_(options.iteration.step_allowance) {}

/// A GPU may join in at any heat.
void Tournament::suit_the_device() {
    const DeviceInfo& device = engine_.info();
    const bool on_gpu = device.backend == Backend::cuda;
    // Each two further unknowns double the starts: the share that reaches the best falls about so fast.
    const double dimensions = static_cast<double>(objective_.simulation->dynamic.size());
    least_starts_ = share_ * 256 * std::exp2(std::max(dimensions, 4.0) / 2) * (on_gpu ? gpu_speedup : 1) *
                    (has_assumed_range(problem_.system()) ? 4 : 1);
    const double affordable = device.processors * work_a_heat / descent_cost(problem_);
    largest_field_ = on_gpu
                         ? gpu_field * device.processors / team_size(problem_)
                         : static_cast<std::size_t>(std::clamp(affordable, 64.0 * device.processors, 8192.0));
    const double first_field =
        std::min(least_starts_ / 2, on_gpu ? static_cast<double>(largest_field_) / 4 : 64.0);
    field_ =
        std::max(std::min(2 * field_, largest_field_), static_cast<std::size_t>(std::max(first_field, 16.0)));
}

double Tournament::margin(double loss) const {
    constexpr double share = 2e-3;
    return share * (objective_.is_likelihood ? points_ / 2 : std::abs(loss));
}

bool Tournament::is_near(const Runner& one, const Runner& other, double share) const {
    const std::vector<double> sizes = scales_at(problem_, one.x);
    for (std::size_t i = 0; i < sizes.size(); ++i) {
        const double size = std::min(sizes[i], std::max(std::abs(one.x[i]), 1e-3 * sizes[i]));
        if (std::abs(one.x[i] - other.x[i]) > share * size) return false;
    }
    return true;
}

/// Those whose turn does not come before the stop stay as they are.
void Tournament::run(std::vector<Runner>& runners, int iterations, double tolerance, const Stop& stop) {
    Points points;
    for (const Runner& runner : runners) points.insert(points.end(), runner.x.begin(), runner.x.end());
    Job job = descent_job(problem_, options_.iteration);
    job.starts = Starts::listed(points);
    job.may_stand_in = !options_.starts;
    job.iteration.max_iterations = iterations;
    job.iteration.tolerance = tolerance;
    job.iteration.step_allowance = step_allowance_;
    const Ends ends = run_to_ends(engine_, problem_, job, {0, runners.size()}, stop);
    const bool has_other_conditions = objective_.allowed[Sum::value].tape.steps.size() > 1;
    const Summation sums(problem_, 1);
    for (std::size_t at = 0; at < ends.fates.size(); ++at) {
        Runner& runner = runners[at];
        const auto end = std::span(ends.endpoints).subspan(at * box_.size(), box_.size());
        const Fate& fate = ends.fates[at];
        const bool is_barred =
            has_other_conditions && !(sums.in_doubles({&objective_.allowed, 1}, Sum::value, end).front() > 0);
        runner.outcome = is_barred ? Outcome::outside : fate.outcome;
        ++runner.heats;
        if (has_failed(runner.outcome)) continue;
        runner.x.assign(end.begin(), end.end());
        runner.gain = runner.loss - loss_of(fate);
        runner.loss = loss_of(fate);
    }
}

void Tournament::enter(const Points& starts) {
    for (std::size_t at = 0; at < starts.size(); at += box_.size())
        runners_.push_back({{&starts[at], &starts[at] + box_.size()}});
}

/// A range from zero says little about the size, so half of its starts spread over the decades below its end.
void Tournament::add_sampled(std::size_t count) {
    constexpr double decades = 5;
    const std::size_t first = runners_.size();
    enter(suggested_.draw(count, random_));
    for (Runner& runner : std::span(runners_).subspan(first)) {
        runner.is_sampled = true;
        for (std::size_t i = 0; i < box_.size(); ++i) {
            const Axis& axis = box_[i];
            if (axis.log || axis.low < 0 || problem_.system().unknowns[i].is_open || random_.below(2) == 0)
                continue;
            const double least = std::max(axis.low, axis.high * std::pow(10, -decades));
            runner.x[i] = Axis{least, axis.high, true}.at(random_.share());
        }
    }
}

/// A good fit mostly has some unknowns right. So this keeps most of one, and shakes, redraws or borrows the
/// rest.
std::vector<double> Tournament::variation() {
    const auto parent = [&]() -> const std::vector<double>& {
        const auto rank = static_cast<std::size_t>(std::pow(levels_.size() + 1, random_.share())) - 1;
        const std::vector<Runner>& places = levels_[std::min(rank, levels_.size() - 1)].places;
        return places[random_.below(places.size())].x;
    };
    std::vector<double> x = parent();
    const std::vector<double>& other = parent();
    const std::vector<double> fresh = suggested_.draw(1, random_);
    const std::vector<int>& dynamic = objective_.simulation->dynamic;
    enum Way : std::size_t { shake, redraw, borrow, ways };
    const std::size_t way = random_.below(ways);
    const double strength = std::pow(10, std::lerp(-1.3, -0.3, random_.share()));
    const double chance = way == shake ? std::lerp(0.3, 1.0, random_.share())
                          : way == borrow
                              ? 0.3
                              : std::lerp(1.0, 5.0, random_.share()) / static_cast<double>(dynamic.size());
    for (const int i : dynamic) {
        const bool changes = random_.share() < chance;
        if (changes && way != shake) x[i] = way == redraw ? fresh[i] : other[i];
        if (way == shake ? !changes : way == redraw) continue;
        const double move =
            (random_.share() + random_.share() - 1) * (way == shake ? strength : strength / 4);
        // What leaves the box is reflected, since an end of a range is often a dead end.
        const double share = std::abs(share_on(box_[i], x[i]) + move);
        x[i] = problem_.system().unknowns[i].is_open ? x[i] * std::pow(1e4, move)
                                                     : box_[i].at(1 - std::abs(1 - share));
    }
    return x;
}

void Tournament::add_variations(std::size_t count) {
    for (; count > 0; --count) runners_.push_back({variation()});
}

void Tournament::retire(Runner runner) {
    if (runner.heats == 0) return;
    const bool counts = runner.is_sampled && runner.outcome == Outcome::root;
    if (runner.is_sampled) ++record_.tally.outcomes[static_cast<std::size_t>(runner.outcome)];
    if (!std::isfinite(runner.loss) || runner.outcome == Outcome::outside) return;
    if (runner.is_sampled) {
        ++losses_[runner.loss];
        if (losses_.size() > most_losses_recorded) {
            const std::uint64_t worse = losses_.extract(std::prev(losses_.end())).mapped();
            losses_.rbegin()->second += worse;
        }
    }
    if (levels_.size() == most_levels && runner.loss > levels_.back().loss()) return;
    // Where the model meets the data closely, the errors of the integration are most of the loss.
    auto level = std::ranges::find_if(levels_, [&](const Level& known) {
        return std::abs(known.loss() - runner.loss) <= margin(runner.loss) ||
               (&known < levels_.data() + most_finalists && is_near(known.places.front(), runner));
    });
    if (level == levels_.end()) level = levels_.insert(level, Level());
    level->hits += counts ? 1 : 0;
    std::vector<Runner>& places = level->places;
    if (counts && !places.empty() && is_near(places.front(), runner, 0.2)) ++level->hits_nearby;
    auto place = std::ranges::find_if(places, [&](const Runner& known) { return is_near(known, runner); });
    if (place == places.end() && places.size() < most_places) place = places.insert(place, Runner());
    if (place == places.end()) --place;
    runner.hits = place->hits + (counts ? 1 : 0);
    place->hits = runner.hits;
    if (runner.loss < place->loss) *place = std::move(runner);
    std::ranges::stable_sort(places, {}, &Runner::loss);
    if (!std::ranges::is_sorted(levels_, {}, &Level::loss))
        std::ranges::stable_sort(levels_, {}, &Level::loss);
    levels_.resize(std::min(levels_.size(), most_levels));
}

void Tournament::choose_survivors() {
    std::ranges::stable_sort(runners_, {}, &Runner::loss);
    if (!runners_.empty() && runners_.front().loss < best_) {
        if (runners_.front().loss + margin(runners_.front().loss) < best_)
            starts_at_best_ = record_.tally.starts;
        best_ = runners_.front().loss;
    }
    // Variations begin well, and would crowd out the new starts. So each kind competes apart.
    std::map<std::pair<bool, int>, double> places;
    for (const Runner& runner : runners_) {
        const int heats = std::min<int>(runner.heats, std::size(one_in));
        if (heats > 0) places[{runner.is_sampled, runner.heats}] += 1 / one_in[heats - 1];
    }
    std::vector<Runner> survivors;
    for (Runner& runner : runners_) {
        const bool has_place = runner.heats > 0 && runner.outcome == Outcome::limit &&
                               places[{runner.is_sampled, runner.heats}]-- > 0;
        const bool has_hope = runner.heats <= std::ssize(one_in) ||
                              runner.loss - hopeful_heats * runner.gain <= best_ + margin(best_);
        const bool goes_on = has_place && has_hope && runner.heats < most_heats_a_runner;
        goes_on ? survivors.push_back(std::move(runner)) : retire(std::move(runner));
    }
    runners_ = std::move(survivors);
}

bool Tournament::is_decided() const {
    constexpr std::uint64_t few_hits = 4;
    constexpr std::uint64_t many_hits = 64;
    const auto starts = static_cast<double>(record_.tally.starts);
    if (levels_.empty()) return starts >= least_starts_;
    const Level& first = levels_.front();
    // Many starts also agree on the loss of a model that has collapsed, but they do not agree on its place.
    const bool is_plain = first.hits_nearby >= many_hits && 2 * first.hits_nearby > first.hits;
    const double needed = std::max(
        is_plain
            ? std::max(least_starts_ / 16, std::min(least_starts_, 4.0 * static_cast<double>(largest_field_)))
            : least_starts_,
        4.0 * static_cast<double>(starts_at_best_));
    return first.loss() <= best_ + margin(best_) && starts >= (first.hits >= few_hits ? 1 : 8) * needed;
}

bool Tournament::run_heat(const Stop& stop) {
    suit_the_device();
    const std::size_t free = std::max(field_ - std::min(runners_.size(), field_), field_ / 4);
    const std::size_t variations =
        levels_.empty() || options_.starts
            ? 0
            : static_cast<std::size_t>(share_of_variations * static_cast<double>(free));
    add_variations(variations);
    add_sampled(std::min<std::uint64_t>(free - variations,
                                        options_.starts.value_or(UINT64_MAX) - record_.tally.starts));
    const Stopwatch clock;
    run(runners_, iterations_a_heat, loose_tolerance, stop);
    record_.tally.sweep_seconds += clock.seconds();
    std::size_t begun = 0;
    std::size_t failed = 0;
    for (const Runner& runner : runners_) {
        if (runner.heats != 1) continue;
        ++(runner.is_sampled ? record_.tally.starts : record_.aimed_starts);
        ++begun;
        failed += runner.outcome == Outcome::diverged ? 1 : 0;
    }
    // Then it is the model that needs more steps, and not the starts that are hopeless.
    constexpr double most_allowance = 512;
    if (4 * failed > 3 * begun && step_allowance_ < most_allowance) step_allowance_ *= 4;
    choose_survivors();
    record_.losses.assign(losses_.begin(), losses_.end());
    if (options_.starts) return record_.tally.starts < *options_.starts || !runners_.empty();
    return !is_decided();
}

std::vector<FoundMinimum> Tournament::leaders() const {
    std::vector<FoundMinimum> leaders;
    const auto add = [&](const Runner& runner, std::uint64_t hits) {
        leaders.push_back({static_cast<int>(leaders.size()),
                           {.x = to_reals(runner.x, minimum_bits), .value = runner.loss},
                           hits});
    };
    if (!runners_.empty() && (levels_.empty() || runners_.front().loss < levels_.front().loss()))
        add(runners_.front(), 0);
    for (const Level& level : std::span(levels_).first(std::min(levels_.size(), most_finalists)))
        add(level.places.front(), level.hits);
    return leaders;
}

std::vector<Tournament::Runner> Tournament::finalists() const {
    std::vector<Runner> chosen;
    for (const Level& level : levels_) {
        const bool is_first = &level == levels_.data();
        if (chosen.size() >= most_finalists + most_places) break;
        // The leaders are often variations on one theme, so the last places go to what new starts have
        // reached.
        if (!is_first && chosen.size() >= most_finalists && level.hits == 0) continue;
        for (Runner runner : std::span(level.places).first(is_first ? level.places.size() : 1)) {
            if (!is_first) runner.hits = level.hits;
            chosen.push_back(std::move(runner));
        }
    }
    return chosen;
}

/// Heats are short, so that the stop is met. Those that have settled have the outcome `root`.
void Tournament::settle(std::vector<Runner>& runners, double tolerance, int most_heats, const Stop& stop) {
    constexpr int iterations = 10;
    constexpr double harmless_gain = 1e-3;
    std::vector<Runner> running = std::exchange(runners, {});
    double best = HUGE_VAL;
    for (int heat = 0; heat < most_heats && !running.empty() && !stop.due(); ++heat) {
        run(running, iterations, tolerance, stop);
        best = std::min(best, std::ranges::min(running, {}, &Runner::loss).loss);
        std::erase_if(running, [&](Runner runner) {
            const bool crawls = runner.outcome == Outcome::limit && heat > 0 &&
                                runner.gain < harmless_gain * unit_of_loss(objective_, runner.loss, points_);
            // A finer integration may run out of steps here, which the host's will not.
            if (crawls || runner.outcome == Outcome::diverged) runner.outcome = Outcome::root;
            const bool is_hopeless =
                heat > 2 && runner.loss - 4 * hopeful_heats * runner.gain > best + margin(best);
            const bool ends = runner.outcome != Outcome::limit || is_hopeless;
            if (ends) runners.push_back(std::move(runner));
            return ends;
        });
    }
    runners.insert(runners.end(), running.begin(), running.end());
    std::ranges::stable_sort(runners, {}, &Runner::loss);
    // One of those that have met is enough.
    for (auto one = runners.begin(); one != runners.end(); ++one) {
        const auto is_same = [&](const Runner& other) {
            if (!is_near(*one, other, 1e-3)) return false;
            one->hits += other.hits;
            return true;
        };
        runners.erase(std::remove_if(one + 1, runners.end(), is_same), runners.end());
    }
}

void Tournament::hold_finals(MinimumTable& table, const Stop& stop) {
    for (Runner& runner : std::exchange(runners_, {})) retire(std::move(runner));
    record_.losses.assign(losses_.begin(), losses_.end());
    std::vector<Runner> runners = finalists();
    if (runners.empty()) return;
    step_allowance_ *= 4;
    const Stop in_time = stop.within(0.7 * stop.seconds_left());
    settle(runners, 1e-5, 48, in_time);
    const bool has_settled = runners.front().outcome == Outcome::root;
    runners.erase(std::remove_if(runners.begin() + 1, runners.end(),
                                 [](const Runner& runner) { return runner.outcome != Outcome::root; }),
                  runners.end());
    settle(runners, 1e-7, 2, in_time);

    Points endpoints;
    for (const Runner& runner : runners) endpoints.insert(endpoints.end(), runner.x.begin(), runner.x.end());
    const std::vector<Label> labels = table.absorb(endpoints, stop);
    for (std::size_t at = 0; at < labels.size(); ++at) table.add_hits(labels[at], runners[at].hits);
    if (!has_settled && runners.front().outcome != Outcome::root && !labels.empty() &&
        labels.front().root != no_root)
        table.doubt(labels.front());
}

}  // namespace rootsweep
