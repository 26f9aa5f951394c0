#include "task/points.hpp"

#include <fmt/core.h>

#include <set>

#include "report/root_json.hpp"
#include "task/root_arrays.hpp"

namespace rootsweep {

PointsReport::PointsReport(const Task& task, Engine& engine, std::vector<int> varied_parameters)
    : Report(task),
      varied(std::move(varied_parameters)),
      backend(engine.device().info().backend),
      was_asked_to_prove(task.options.prove),
      unprinted_(task.observer.json == nullptr ? task.observer.arrays : nullptr) {
    ending = Ending::interrupted;
    threads = engine.threads();
}

void PointsReport::end(const Task& task, bool finished) {
    ending = task.ending(finished);
    seconds = task.clock.seconds();
    backend = task.engine().device().info().backend;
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
    const RootDetail detail{is_brief ? RootDetail::Level::map : RootDetail::Level::study};
    json.items(results.size(), threads, [&] {
        return [&, describe = RootJson(problem, detail)](std::size_t set) mutable {
            Json point = roomy_object();
            describe.add_point(point, sets, set, results[set]);
            if (more) point.update(more(set));
            return point;
        };
    });
}

void PointsReport::stream(const Task& task, const ParameterSets& sets,
                          std::span<const PointResult> results) const {
    explain_blanks(task, results);
    if (task.observer.json != nullptr) write_points(*task.observer.json, sets, results);
    if (task.observer.arrays) task.observer.arrays->add(sets, results, threads);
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
            text += " No root was found, which is no proof.";
        } else {
            text += " A short branch that draws few starts could have gone unseen.";
        }
    }
    if (assurance.unjudged > 0)
        text += fmt::format(" At {}, some doubtful points took too long to judge.",
                            counted(assurance.unjudged, noun));
    return text;
}

void PointsReport::write_json(JsonWriter& json) const {
    constexpr std::size_t sets_at_a_time = 1 << 15;
    begin_points(json);
    for (std::size_t first = 0; unprinted_ && first < unprinted_->outcomes.size(); first += sets_at_a_time) {
        const std::size_t count = std::min(sets_at_a_time, unprinted_->outcomes.size() - first);
        write_points(json, unprinted_->sets(first, count), unprinted_->results(problem, first, count));
    }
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
