#include "study/boundary_scan.hpp"

#include <deque>

#include "base/pacer.hpp"
#include "base/parallel.hpp"
#include "dynamics/boundary/boundary_search.hpp"
#include "dynamics/boundary/boundary_solver.hpp"
#include "numeric/varied_problem.hpp"

namespace rootsweep {
namespace {

constexpr double effort_at_each_set = 0.4;
constexpr std::size_t most_searched_values = 9;
constexpr std::size_t most_branches = 200;

BoundaryEquations at_set(const BoundaryEquations& equations, const ParameterSets& sets, std::size_t set) {
    VariedProblem varied(equations.problem());
    varied.set_parameters(sets.varied, sets[set], sets.as_decimals);
    return equations.with_parameters(varied.exact().parameters());
}

class BoundaryScan {
public:
    BoundaryScan(const Problem& problem, Diagram& diagram, const DiagramProgress& progress, const Stop& stop)
        : fixed_(problem),
          varied_(problem, diagram.axis.parameter),
          diagram_(diagram),
          sets_{{diagram.axis.parameter}, diagram.values, diagram.values.size(), true},
          curve_(varied_, {{diagram.axis.range.low}, {diagram.axis.range.high}, diagram.axis.range.log}),
          profiles_(sets_.count),
          progress_(progress),
          stop_(stop) {
        diagram.points.resize(sets_.count, {.is_searched = false});
        for (const double value : diagram.values) levels_.push_back(curve_.level_of(value));
    }

    void run(Engine& engine, const Options& options, bool from_guess) {
        std::vector<std::size_t> order = coarse_to_fine(sets_.count);
        const double own = fixed_.problem().parameter_values()[diagram_.axis.parameter];
        const auto home = std::ranges::min_element(
            order, {}, [&](std::size_t level) { return std::abs(diagram_.values[level] - own); });
        std::rotate(order.begin(), home, home + 1);
        order.resize(std::min(order.size(), most_searched_values));
        switches_ = !from_guess;
        for (const std::size_t level : order) {
            if (stop_.due() || diagram_.guessed_at) break;
            Options own_options = options;
            own_options.seed += level;
            BoundaryFindings found =
                solve_boundary(engine, at_set(fixed_, sets_, level), own_options,
                               {level == order.front() ? 1 : effort_at_each_set, from_guess}, {}, stop_);
            if (from_guess && !found.profiles.empty()) diagram_.guessed_at = diagram_.values[level];
            diagram_.points[level].is_searched = !from_guess;
            diagram_.points[level].outcomes = found.summary.tally.outcomes;
            diagram_.assurance.full_searches += from_guess ? 0 : 1;
            for (Root& root : found.summary.roots) {
                const Piecewise& profile = found.profiles[root.id];
                if (!is_known(level, profile)) follow_through(level, profile, std::move(root));
            }
        }
        for (std::vector<Event>* events : {&diagram_.events, &diagram_.ends})
            std::ranges::stable_sort(*events, {}, &Event::value);
    }

private:
    /// A branch followed one way.
    struct Walk {
        std::vector<Vertex> vertices;
        std::optional<std::size_t> last_level;  ///< Until the branch turns, it cannot come to this one again.
        int sheet = 0;
        bool has_news = false;
        bool is_over = false;
    };

    bool is_known(std::size_t level, const Piecewise& profile) const {
        return std::ranges::any_of(
            profiles_[level], [&](const Piecewise& known) { return same_solution(fixed_, known, profile); });
    }

    void add_root(std::size_t level, Piecewise profile, Root root, int sheet) {
        diagram_.points[level].roots.push_back(
            {std::move(root), {}, NoStability::none, static_cast<int>(diagram_.branches.size()), sheet});
        profiles_[level].push_back(std::move(profile));
    }

    Vertex vertex(const Scaled& u) const { return {curve_.value(u), varied_.point_of(curve_.solution(u))}; }

    void follow_through(std::size_t level, const Piecewise& profile, Root root) {
        const int sheet = sheets_++;
        // At a fold or a branch point, which the branches from other values lead through.
        if (root.status == Status::singular) return;
        add_root(level, profile, std::move(root), sheet);
        Branch branch;
        for (const int direction : {-1, 1}) {
            std::ranges::reverse(branch.vertices);
            const Walk side = walk(BoundaryCurve::seed_from(profile, diagram_.values[level], direction),
                                   {.last_level = level, .sheet = sheet});
            branch.vertices.insert(branch.vertices.end(), side.vertices.begin(), side.vertices.end());
        }
        if (branch.vertices.empty()) {
            branch.vertices = {{diagram_.values[level], fixed_.point_of(profile)}};
            ++diagram_.unfollowed;
        }
        diagram_.branches.push_back(std::move(branch));
        for (; !crossings_.empty() && diagram_.branches.size() < most_branches && !stop_.due();
             crossings_.pop_front()) {
            auto& [origin, seed] = crossings_.front();
            Walk side = walk(std::move(seed), {.vertices = {origin}, .sheet = sheets_++});
            if (side.has_news) diagram_.branches.push_back({std::move(side.vertices)});
        }
        if (progress_) pacer_.when_due([&] { progress_(diagram_); });
    }

    Walk walk(MeshCurve::Seed seed, Walk own) {
        constexpr Pace pace{1.0 / 256, 1.0 / 24, 1e-9, 4000, 1.0 / 50};
        const auto on_leg = [&](const CurvePoint& first) { own.vertices.push_back(vertex(first.u)); };
        const auto visit = [&](const CurvePoint& from, const CurvePoint& to) {
            if (!take_step(own, from, to)) return false;
            if (own.is_over) curve_.finish();
            return true;
        };
        const Walker::End end = curve_.follow(std::move(seed), pace, on_leg, visit, stop_);
        if ((end == Walker::End::lost || end == Walker::End::domain) && !own.vertices.empty() &&
            !is_at_an_end(own))
            diagram_.ends.push_back({end == Walker::End::lost ? EventType::lost : EventType::domain,
                                     own.vertices.back().value, own.vertices.back().x});
        return own;
    }

    bool is_at_an_end(const Walk& own) const {
        const double level = curve_.level_of(own.vertices.back().value);
        return std::min(level - levels_.front(), levels_.back() - level) < 1e-6;
    }

    /// False when the step must be shorter.
    bool take_step(Walk& own, const CurvePoint& from, CurvePoint to) {
        constexpr double far_beyond = 1e9;
        std::optional<int> barrier = varied_.barrier_of(curve_.solution(to.u));
        if (barrier) {
            Bracket<CurvePoint> bracket{from, to};
            bracket.narrow(
                curve_,
                [&](const CurvePoint& point) {
                    return varied_.barrier_of(curve_.solution(point.u)).has_value();
                },
                1e-8);
            to = std::move(bracket.before);
        }
        const Vertex last = vertex(to.u);
        for (int i = 0; i < fixed_.size() && !barrier; ++i) {
            if (std::abs(last.x[i]) > far_beyond * fixed_.typical_size(fixed_.slot_of(i)) +
                                          1e3 * std::abs(own.vertices.front().x[i]))
                barrier = i;
        }
        const bool crosses = from.determinant.sign != to.determinant.sign;
        const bool turns = from.tangent.back() * to.tangent.back() < 0 &&
                           std::abs(from.tangent.back() - to.tangent.back()) > 1e-9;
        if (crosses || turns) {
            const auto gauge = [&](const CurvePoint& point) {
                return crosses ? relative_determinant(point, from) : point.tangent.back();
            };
            Bracket<CurvePoint> bracket{from, to};
            // Beside a branch point the curve is ill-conditioned, and the secant does the rest.
            if (!bracket.home_in(curve_, gauge, crosses ? 1e-6 : 1e-9) && bracket.width() > 1e-3)
                return false;
            extend(own, from, bracket.before);
            const Scaled place = secant_point(bracket, gauge);
            if (!own.is_over && (turns || is_branch_point(from, to)))
                pass_event(own, crosses ? EventType::branch : EventType::fold, place, bracket.before, from);
            if (turns) {
                own.last_level.reset();
                own.sheet = sheets_++;
            }
            extend(own, bracket.before, bracket.after);
            extend(own, bracket.after, to);
        } else {
            extend(own, from, to);
        }
        if (barrier && !own.is_over) {
            const bool is_range = *barrier < fixed_.size();
            diagram_.ends.push_back({is_range ? EventType::box : EventType::condition, last.value, last.x, 0,
                                     is_range ? *barrier : *barrier - fixed_.size()});
            own.is_over = true;
        }
        return true;
    }

    /// A mesh that resolves the solution may not resolve its variations, and the determinant's sign then
    /// means nothing. At a true branch point it changes on finer meshes too.
    bool is_branch_point(const CurvePoint& from, const CurvePoint& to) const {
        const auto sign_at = [&](const CurvePoint& point, int halvings) {
            Piecewise profile = curve_.solution(point.u);
            std::vector<Number> values = fixed_.problem().parameters();
            values[diagram_.axis.parameter] = {profile.x.back()};
            profile.x.pop_back();
            return determinant_sign(fixed_.with_parameters(values), profile, halvings);
        };
        return std::ranges::all_of(std::array{1, 2, 3}, [&](int halvings) {
            return sign_at(from, halvings) * sign_at(to, halvings) <= 0;
        });
    }

    void pass_event(Walk& own, EventType type, const Scaled& u, CurvePoint near, const CurvePoint& from) {
        constexpr double first_step_off = 2e-3;
        const Vertex place = own.vertices.emplace_back(vertex(u));
        const Piecewise profile = curve_.solution(u);
        const auto is_same = [&](const std::pair<EventType, Piecewise>& known) {
            if (known.first != type || std::abs(curve_.level_of(known.second.x.back()) - u.back()) > 1e-6)
                return false;
            // Against the typical sizes too, since the solution may be zero there.
            const std::vector<double> other = varied_.point_of(known.second);
            for (int i = 0; i < fixed_.size(); ++i) {
                if (std::abs(other[i] - place.x[i]) >
                    1e-3 * (std::abs(place.x[i]) + fixed_.typical_size(fixed_.slot_of(i))))
                    return false;
            }
            return true;
        };
        own.is_over = std::ranges::any_of(events_, is_same);
        if (own.is_over) return;
        own.has_news = true;
        events_.emplace_back(type, profile);
        diagram_.events.push_back({type, place.value, place.x});
        if (type != EventType::branch || !switches_) return;
        near.tangent = from.tangent;  // Its own is mostly rounding error.
        for (MeshCurve::Seed& seed : curve_.other_branch(u, near, first_step_off, levels_))
            crossings_.emplace_back(place, std::move(seed));
    }

    /// Adds a stretch along which the parameter does not turn back, and the roots on it.
    void extend(Walk& own, const CurvePoint& from, const CurvePoint& to) {
        if (own.is_over) return;
        // A new mesh has moved the point a little since the last vertex.
        const double last = curve_.level_of(own.vertices.back().value);
        for (const std::size_t level :
             levels_between(levels_, last - std::copysign(1e-8, to.u.back() - last), to.u.back())) {
            if (own.last_level == level) continue;
            const std::optional<Scaled> u = curve_.cut(from, to, levels_[level]);
            if (!u) {
                diagram_.missed_values.insert(diagram_.values[level]);
                continue;
            }
            own.last_level = level;
            Piecewise profile = curve_.solution(*u);
            profile.x.pop_back();
            BoundarySolution solution =
                finish_solution(at_set(fixed_, sets_, level), std::move(profile), 1, stop_);
            if (solution.outcome != Outcome::root) {
                if (solution.outcome != Outcome::outside && !stop_.due())
                    diagram_.missed_values.insert(diagram_.values[level]);
                continue;
            }
            own.vertices.push_back(vertex(*u));
            own.is_over = is_known(level, solution.profile);
            if (own.is_over) return;
            own.has_news = true;
            add_root(level, std::move(solution.profile), std::move(solution.root), own.sheet);
        }
        own.is_over = to.u.back() < levels_.front() || to.u.back() > levels_.back();
        if (!own.is_over) own.vertices.push_back(vertex(to.u));
    }

    BoundaryEquations fixed_;
    BoundaryEquations varied_;
    Diagram& diagram_;
    ParameterSets sets_;
    BoundaryCurve curve_;
    std::vector<double> levels_;
    std::vector<std::vector<Piecewise>> profiles_;  // Of the roots at each value.
    std::vector<std::pair<EventType, Piecewise>> events_;
    std::deque<std::pair<Vertex, MeshCurve::Seed>> crossings_;  // Branches that are yet to be followed.
    bool switches_ = true;
    int sheets_ = 0;
    const DiagramProgress& progress_;
    const Stop& stop_;
    Pacer pacer_;
};

}  // namespace

Diagram scan_boundary(Engine& engine, const Problem& problem, const Options& options,
                      const ParameterAxis& axis, std::vector<double> values, bool from_guess,
                      const DiagramProgress& progress, const Stop& stop) {
    Diagram diagram{axis, std::move(values)};
    BoundaryScan(problem, diagram, progress, stop).run(engine, options, from_guess);
    for (PointResult& point : diagram.points) point.sort_roots();
    diagram.assurance.count(diagram.points);
    diagram.finished = !stop.due();
    return diagram;
}

std::vector<PointResult> solve_boundary_batch(Engine& engine, const Problem& problem, const Options& options,
                                              const ParameterSets& sets, bool from_guess,
                                              std::span<const double> guesses, const Stop& stop) {
    const BoundaryEquations equations(problem);
    const std::vector<double> usual = starting_guess(problem);
    std::vector<PointResult> results(sets.count, {.is_searched = false});
    parallel_for(sets.count, engine.threads(), [&](std::size_t set) {
        if (stop.due()) return;
        BoundaryEffort effort{effort_at_each_set, from_guess};
        if (!guesses.empty())
            effort.guess.assign(&guesses[set * usual.size()], &guesses[set * usual.size()] + usual.size());
        if (effort.guess == usual) effort.guess.clear();
        Summary summary =
            solve_boundary(*open_builtin_engine(), at_set(equations, sets, set), options, effort, {}, stop)
                .summary;
        results[set] = {.outcomes = summary.tally.outcomes, .is_searched = !stop.due()};
        for (Root& root : summary.roots) results[set].roots.push_back({std::move(root)});
    });
    results.erase(std::ranges::find(results, false, &PointResult::is_searched), results.end());
    return results;
}

}  // namespace rootsweep
