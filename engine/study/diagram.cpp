#include "study/diagram.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/errors.hpp"
#include "base/pacer.hpp"
#include "roots/sparse/sparse_search.hpp"
#include "study/branches.hpp"
#include "study/hopf.hpp"
#include "study/point_judge.hpp"
#include "study/point_minima.hpp"

namespace rootsweep {
namespace {

constexpr ThoroughSearch::Effort diagram_effort{.seconds = 1, .usual_misses = 0.01, .always_aims = true};
constexpr std::size_t most_guessed_values = 64;
constexpr int most_rounds_between_values = 8;

/// The stages of a diagram. Until `finish`, its roots keep the positions at which they were found.
class Scan {
public:
    Scan(Engine& engine, const Problem& problem, const Options& options, const ParameterAxis& axis,
         std::vector<double> values, const DiagramProgress& progress, const Stop& stop)
        : engine_(engine),
          problem_(problem),
          options_(options),
          progress_(progress),
          stop_(stop),
          diagram_{axis, std::move(values)},
          found_(diagram_.values.size()),
          results_(found_),
          sets_{{axis.parameter}, diagram_.values, diagram_.values.size(), true},
          search_(engine, problem, options, sets_, results_, stop),
          thorough_(engine, problem, options, diagram_.assurance, stop) {}

    void sample() {
        if (problem_.system().is_large) return search_at_few_values();
        const std::size_t done = search_.sample({}, [&](std::size_t so_far) {
            if (!progress_) return;
            pacer_.when_due([&] {
                diagram_.points.insert(diagram_.points.end(), found_.begin() + std::ssize(diagram_.points),
                                       found_.begin() + so_far);
                progress_(diagram_);
            });
        });
        // Moving a vector leaves its entries where they are, so `results_` stays valid.
        diagram_.points = std::move(found_);
        diagram_.points.resize(done);
        if (stop_.due()) return;
        thorough_.look_further({sets_, results_,
                                [&] {
                                    search_.seed_neighbours(results_.size());
                                    join(true);
                                }},
                               diagram_effort);
        if (!options_.starts && problem_.equation_count() == problem_.unknown_count())
            search_between_values();
    }

    /// The fates of the same line of starts at each value.
    std::vector<Fate> sweep(Starts line) {
        const std::size_t length = line.width;
        std::vector<Fate> fates(results_.size() * length);
        for (PointResult& point : diagram_.points) point.outcomes = {};
        for (std::size_t done = 0; done < results_.size() && !stop_.due();) {
            const std::size_t count = std::min(search_.sets_at_a_time(length), results_.size() - done);
            line.height = static_cast<int>(count);
            const std::vector<double> moving =
                line.by_formula.empty() ? std::vector<double>() : starts_by_formulas(line, done);
            done += search_.run({options_.iteration, moving.empty() ? line : Starts::listed(moving), length,
                                 false, std::span(fates).subspan(done * length)},
                                consecutive(done, count));
        }
        join(true);
        return fates;
    }

    void follow_guess() {
        diagram_.points = std::move(found_);
        for (PointResult& point : diagram_.points) point.is_searched = false;
        const Axis& axis = diagram_.axis.range;
        const double own = std::clamp(problem_.parameter_values()[sets_.varied[0]], axis.low, axis.high);
        std::vector<std::size_t> others = coarse_to_fine(sets_.count);
        others.resize(std::min(others.size(), most_guessed_values));
        std::vector<double> tried{own};
        for (const std::size_t level : others) tried.push_back(diagram_.values[level]);
        std::ranges::stable_sort(tried, {}, [own](double value) { return std::abs(value - own); });
        for (const double& value : tried) {
            PointResult reached;
            thorough_.try_guess({{sets_.varied, {&value, 1}, 1, true}, {&reached, 1}}, consecutive(0, 1));
            if (reached.roots.empty() || reached.roots.front().status == Status::singular) continue;
            diagram_.guessed_at = value;
            // The one root sets the curve's scale, and stays only if it lies at one of the values.
            const auto level = std::ranges::lower_bound(diagram_.values, value);
            std::vector<PointRoot>& roots = diagram_.points[level - diagram_.values.begin()].roots;
            roots = reached.roots;
            joiner_.emplace(problem_, sets_, diagram_, stop_);
            if (*level != value) {
                roots.clear();
                joiner_->scout_from(reached.roots.front().x, value);
            }
            return join(false);
        }
    }

    void prove(bool adopts) {
        if (options_.prove && !stop_.due())
            thorough_.prove({sets_, results_, [&] { join(true); }}, proof_seconds(stop_), adopts);
    }

    /// The roots get their last branches and sheets.
    const Diagram& link() {
        if (joiner_ && !stop_.due()) joiner_->link_leftovers();
        diagram_.finished = !stop_.due();
        return diagram_;
    }

    Diagram finish() {
        describe_hopf_points();
        for (PointResult& point : diagram_.points) {
            point.sort_roots();
            if (options_.prove) point.complete = point.complete.value_or(false);
        }
        diagram_.assurance.count(diagram_.points);
        return std::move(diagram_);
    }

private:
    /// A large system is searched at the value that is nearest to its own, at the ends and in between.
    void search_at_few_values() {
        constexpr std::size_t most_searches = 5;
        constexpr double effort = 0.2;
        constexpr double most_seconds = 15;
        diagram_.points = std::move(found_);
        for (PointResult& point : diagram_.points) point.is_searched = false;
        std::vector<std::size_t> levels = coarse_to_fine(sets_.count);
        const double own = problem_.parameter_values()[sets_.varied[0]];
        const auto home = std::ranges::min_element(
            levels, {}, [&](std::size_t level) { return std::abs(diagram_.values[level] - own); });
        std::rotate(levels.begin(), home, home + 1);
        levels.resize(std::min(levels.size(), most_searches));
        PointJudge judge(problem_, sets_);
        for (const std::size_t level : levels) {
            if (stop_.due()) return;
            judge.select(level, diagram_.points[level]);
            Options options = options_;
            options.time_limit = std::min(most_seconds, stop_.seconds_left() / 4);
            Summary summary = solve_sparse(engine_, judge.exact_problem(), options, {}, stop_, effort);
            for (Root& root : summary.roots) judge.merge(std::move(root));
            diagram_.points[level].outcomes = summary.tally.outcomes;
            diagram_.points[level].is_searched = true;
            ++diagram_.assurance.full_searches;
            join(true);
        }
    }

    /// A steep branch spans few values, however long it is. With the parameter as one more unknown, starts
    /// reach a branch in proportion to its length.
    void search_between_values() {
        const Problem curves = with_parameter_as_unknown(problem_, diagram_.axis);
        const std::size_t size = curves.unknown_count();
        const Stop stop = stop_.within(stop_.seconds_left() / 3);
        for (int round = 0; round < most_rounds_between_values && !stop.due(); ++round) {
            const std::size_t known = root_count(results_);
            const std::vector<double> points = thorough_.points_on_curves(curves);
            if (!joiner_ && !points.empty()) joiner_.emplace(problem_, sets_, diagram_, stop_);
            for (std::size_t first = 0; first < points.size() && !stop.due(); first += size)
                joiner_->scout_from({&points[first], size - 1}, points[first + size - 1]);
            if (root_count(results_) == known) return;
            join(true);
        }
    }

    void join(bool switches) {
        const auto is_empty = [](const PointResult& point) { return point.roots.empty(); };
        if (stop_.due() || std::ranges::all_of(diagram_.points, is_empty)) return;
        if (!joiner_) joiner_.emplace(problem_, sets_, diagram_, stop_);
        const auto report = [&] {
            if (progress_) pacer_.when_due([&] { progress_(diagram_); });
        };
        const std::size_t known = diagram_.branches.size();
        joiner_->follow_new_roots(switches, report);
        // The searches that come next may be long.
        if (progress_ && known == 0) progress_(diagram_);
    }

    void describe_hopf_points() {
        std::optional<HopfAnalyser> analyse;
        std::vector<double> parameters(problem_.parameter_values().begin(),
                                       problem_.parameter_values().end());
        for (Event& event : diagram_.events) {
            if (event.type != EventType::hopf) continue;
            if (!analyse) analyse.emplace(problem_);
            parameters[diagram_.axis.parameter] = event.value;
            event.lyapunov_coefficient = (*analyse)(event.x, parameters, event.frequency);
        }
    }

    /// The line at each of `line.height` values from the `first`, where `start` lines move it.
    std::vector<double> starts_by_formulas(const Starts& line, std::size_t first) const {
        std::vector<double> parameters(problem_.parameter_values().begin(),
                                       problem_.parameter_values().end());
        std::vector<double> point;
        for (const Axis& axis : line.box) point.push_back(axis.low);
        std::vector<double> starts;
        for (const double value : std::span(diagram_.values).subspan(first, line.height)) {
            parameters[diagram_.axis.parameter] = value;
            const std::vector<double> start = starting_point(problem_, parameters);
            for (const int position : line.by_formula) point[position] = start[position];
            for (int pixel = 0; pixel < line.width; ++pixel) {
                point[line.x_axis] = line.box[line.x_axis].at((pixel + 0.5) / line.width);
                starts.insert(starts.end(), point.begin(), point.end());
            }
        }
        return starts;
    }

    Engine& engine_;
    const Problem& problem_;
    const Options& options_;
    const DiagramProgress& progress_;
    const Stop& stop_;
    Diagram diagram_;
    std::vector<PointResult> found_;  // Until they become the diagram's points.
    std::span<PointResult> results_;
    ParameterSets sets_;
    PointSearch search_;
    ThoroughSearch thorough_;
    std::optional<BranchJoiner> joiner_;
    Pacer pacer_;
};

}  // namespace

std::string_view name_of(EventType type) {
    constexpr std::array<std::string_view, 13> names{
        "fold",  "hopf",         "branch",     "stability", "cycle_fold", "period_doubling",
        "torus", "cycle_branch", "homoclinic", "box",       "condition",  "domain",
        "lost"};
    return names[static_cast<std::size_t>(type)];
}

Diagram scan_diagram(Engine& engine, const Problem& problem, const Options& options,
                     const ParameterAxis& axis, std::vector<double> values, const DiagramProgress& progress,
                     const Stop& stop) {
    Scan scan(engine, problem, options, axis, std::move(values), progress, stop);
    scan.sample();
    scan.prove(true);
    scan.link();
    return scan.finish();
}

Diagram follow_guess(Engine& engine, const Problem& problem, const Options& options,
                     const ParameterAxis& axis, std::vector<double> values, const DiagramProgress& progress,
                     const Stop& stop) {
    if (problem.equation_count() != problem.unknown_count()) {
        throw InputError(
            fmt::format("following a guess takes as many equations as unknowns, not {} and {}. Scan for all "
                        "roots instead",
                        problem.equation_count(), problem.unknown_count()));
    }
    Scan scan(engine, problem, options, axis, std::move(values), progress, stop);
    scan.follow_guess();
    scan.prove(false);
    scan.link();
    return scan.finish();
}

Diagram scan_minima(Engine& engine, const Problem& problem, const Options& options, const ParameterAxis& axis,
                    std::vector<double> values, const DiagramProgress& progress, const Stop& stop) {
    Diagram diagram{axis, std::move(values)};
    Pacer pacer;
    const auto show = [&](std::span<const PointResult> so_far) {
        if (!progress) return;
        pacer.when_due([&] {
            diagram.points.assign(so_far.begin(), so_far.end());
            progress(diagram);
        });
    };
    const ParameterSets sets{{axis.parameter}, diagram.values, diagram.values.size(), true};
    diagram.points = minima_at_sets(engine, problem, options, sets, {}, show, stop);
    diagram.assurance.count(diagram.points);
    diagram.finished = diagram.points.size() == sets.count;
    return diagram;
}

std::vector<Fate> ParameterBasins::row(int y, bool parameter_is_horizontal) const {
    if (!parameter_is_horizontal) return {fates.end() - (y + 1L) * length, fates.end() - y * 1L * length};
    std::vector<Fate> pixels;
    for (std::size_t pixel = length - 1 - y; pixel < fates.size(); pixel += length)
        pixels.push_back(fates[pixel]);
    return pixels;
}

ParameterBasins scan_basins(Engine& engine, const Problem& problem, const Options& options,
                            const ParameterAxis& axis, int count, const Starts& line,
                            const DiagramProgress& progress, const Stop& stop) {
    if (static_cast<std::size_t>(count) * line.width > ParameterBasins::most_pixels) {
        throw InputError(
            fmt::format("a basin plot along a parameter may have {} pixels at most. Choose a smaller size",
                        ParameterBasins::most_pixels));
    }
    std::vector<double> centres(count);
    for (int pixel = 0; pixel < count; ++pixel) centres[pixel] = axis.range.at((pixel + 0.5) / count);

    Options unproved = options;
    unproved.prove = false;
    Scan scan(engine, problem, unproved, axis, std::move(centres), progress, stop);
    scan.sample();
    ParameterBasins basins{.length = line.width, .fates = scan.sweep(line)};
    const Diagram& diagram = scan.link();
    if (!diagram.finished) basins.fates.clear();
    for (std::size_t pixel = 0; pixel < basins.fates.size(); ++pixel) {
        int& root = basins.fates[pixel].root;
        if (root != no_root) root = diagram.points[pixel / line.width].roots[root].sheet;
    }
    basins.diagram = scan.finish();
    return basins;
}

}  // namespace rootsweep
