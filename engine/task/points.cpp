#include "task/points.hpp"

#include <fmt/core.h>

#include <set>

#include "report/summary_json.hpp"
#include "task/root_arrays.hpp"

namespace rootsweep {

static Backend backend_of(const Problem& problem, Engine& engine) {
    return problem.system().boundary ? Backend::cpu : engine.info().backend;
}

PointsReport::PointsReport(const Task& task, Engine& engine, std::vector<int> varied_parameters)
    : Report(task),
      varied(std::move(varied_parameters)),
      backend(backend_of(task.problem, engine)),
      was_asked_to_prove(task.options.prove),
      unprinted_(task.observer.json == nullptr ? task.observer.arrays : nullptr) {
    ending = Ending::interrupted;
    threads = engine.threads();
    if (goal == Goal::minima) nouns = optimum_nouns(*problem.system().objective);
}

StudyLines PointsReport::lines(const ParameterSets& sets, std::span<const PointResult> results,
                               std::size_t first, std::size_t last) const {
    return (goal == Goal::minima ? minimum_lines : root_lines)(problem, sets, results, first, last);
}

std::string PointsReport::line_columns() const {
    return goal == Goal::minima
               ? "number=minimum, " + minimum_figures(*problem.system().objective, ResultTable::Style::exact)
               : "number=root, x, show, status, estimated_error, residual, stability, shape, "
                 "eigenvalues/exact";
}

void PointsReport::end(const Task& task, bool finished) {
    ending = task.ending(finished);
    seconds = task.clock.seconds();
    backend = backend_of(problem, task.engine());
}

void PointsReport::begin_points(JsonWriter& json) const {
    if (json.has_begun()) return;
    const System& system = problem.system();
    const auto name = [&system](int position) { return system.parameters[position].name; };
    json.members({{"unknowns", unknowns_json(system)}, {"parameters", array_of(varied, name)}});
    json.begin_list("points");
}

void PointsReport::write_points(JsonWriter& json, const ParameterSets& sets,
                                std::span<const PointResult> results,
                                const std::function<Json(std::size_t)>& more) const {
    begin_points(json);
    const std::string_view members =
        goal == Goal::minima ? minimum_members
        : is_brief ? "x, show, status, reason, on_boundary, stability, no_stability, estimated_error, profile"
                   : "x, show, status, reason, on_boundary, residual, stability, "
                     "no_stability, shape, eigenvalues, branch, sheet, estimated_error, profile";
    json.items(results.size(), threads, [&](std::size_t first, std::size_t last) {
        return [&, found = lines(sets, results, first, last).pick(members),
                line = std::size_t{0}](std::size_t set) mutable {
            const PointResult& result = results[set];
            Json point = roomy_object();
            point["values"] = array_of(sets[set], std::identity());
            point["roots"] = Json::array();
            Json& list = point[goal == Goal::minima ? "minima" : "roots"] = Json::array();
            for (std::size_t k = 0; k < result.count(); ++k) list.push_back(found.json(line + k));
            line += std::max<std::size_t>(result.count(), 1);
            if (result.non_isolated) point["non_isolated"] = true;
            if (result.complete) point["complete"] = *result.complete;
            if (result.unjudged > 0) point["unjudged"] = result.unjudged;
            if (result.count() == 0) point["outcomes"] = outcomes_json(result.outcomes);
            if (more) point.update(more(set));
            return point;
        };
    });
}

void PointsReport::stream(const Task& task, const ParameterSets& sets,
                          std::span<const PointResult> results) const {
    explain_blanks(task, results);
    if (task.observer.json != nullptr) write_points(*task.observer.json, sets, results);
    if (task.observer.arrays) task.observer.arrays->add(problem, sets, results, threads);
}

void PointsReport::explain_blanks(const Task& task, std::span<const PointResult> results) {
    if (!has_dynamics(task.problem.system())) return;
    std::set<NoStability> reasons;
    for (const PointResult& result : results) {
        for (const PointRoot& root : result.roots) {
            if (root.no_stability != NoStability::none) reasons.insert(root.no_stability);
        }
    }
    for (const NoStability reason : reasons)
        task.note(fmt::format("a root's stability is left blank because {}", phrase_of(reason)));
}

std::string PointsReport::sureness(const Assurance& assurance, std::string_view noun) const {
    const std::string sets = counted(assurance.sets, noun);
    if (assurance.sets == 0) return "Nothing was searched.";
    if (assurance.proved == assurance.sets)
        return fmt::format("Proved complete at all {}: the box holds no other root there.", sets);
    std::string text = "Not proved complete.";
    if (was_asked_to_prove) {
        text = fmt::format("Proved complete at {} of {}. Elsewhere {}.", with_commas(assurance.proved), sets,
                           assurance.obstacle.empty() ? "the scan was stopped first" : assurance.obstacle);
    }
    if (assurance.fewest_starts > 0) {
        text += fmt::format(" Each {} had {} or more", noun, counted(assurance.fewest_starts, "start"));
        if (assurance.full_searches > 0)
            text += fmt::format(", and {} had a full search", assurance.full_searches);
        text += '.';
        // A root that is missed at one set is found from the next, unless its whole branch is missed.
        if (10 * assurance.missed > assurance.roots) {
            text += fmt::format(
                " The starts missed {} of the {}, which were found in other ways, so a branch could have "
                "gone unseen.",
                with_commas(assurance.missed), counted(assurance.roots, "root"));
        } else if (assurance.roots == 0) {
            text += fmt::format(" No {} was found, which is no proof.", nouns.first);
        } else {
            text += fmt::format(" A {} that draws few starts could have gone unseen.",
                                goal == Goal::minima ? nouns.first : "short branch");
        }
    }
    if (assurance.unjudged > 0)
        text += fmt::format(" At {}, some doubtful points took too long to judge.",
                            counted(assurance.unjudged, noun));
    return text;
}

void PointsReport::for_each_unprinted_part(
    const std::function<void(const ParameterSets&, std::span<const PointResult>)>& visit) const {
    constexpr std::size_t sets_at_a_time = 1 << 15;
    for (std::size_t first = 0; unprinted_ && first <= unprinted_->outcomes.size(); first += sets_at_a_time) {
        const std::size_t count = std::min(sets_at_a_time, unprinted_->outcomes.size() - first);
        visit(unprinted_->sets(first, count), unprinted_->results(problem, first, count, threads));
    }
}

void PointsReport::give_table(const std::function<void(const ResultTable&)>& take) const {
    for_each_unprinted_part(
        [&](const auto& sets, auto results) { take(lines(sets, results, 0, sets.count)); });
}

void PointsReport::write_json(JsonWriter& json) const {
    begin_points(json);
    for_each_unprinted_part([&](const auto& sets, auto results) { write_points(json, sets, results); });
    json.members({{"events", Json::array()}});
    write_ending(json);
}

void PointsReport::write_ending(JsonWriter& json) const {
    if (!problem.system().conserved.empty())
        json.members({{"conserved", array_of(problem.system().conserved, &ConservedQuantity::text)}});
    json.members({{"finished", ending == Ending::finished},
                  {"ending", name_of(ending)},
                  {"backend", name_of(backend)},
                  {"seconds", {{"total", seconds}}}});
}

}  // namespace rootsweep
